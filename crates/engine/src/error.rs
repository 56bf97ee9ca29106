//! Why a job couldn't be done. Each message names the cause and the remedy.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use grader_build::BuildError;
use grader_compare::AnswerError;
use grader_files::CaseFileError;
use grader_files::archive::ArchiveError;
use grader_formats::{KitError, ProblemError};
use grader_input::Unsatisfied;
use grader_model::{NotRun, UnitError, counted};
use oj_sandbox::Bytes;

use crate::containment::Unavailable;
use crate::jobs::unit_listing::CommandError;
use crate::run::Role;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    CaseFile(#[from] CaseFileError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Kit(#[from] KitError),
    #[error("the command under [unit] in problem.toml {0}")]
    UnitCommand(#[from] CommandError),

    #[error("{}: case `{case}`: {cause}", file.display())]
    BadAnswer {
        file: PathBuf,
        case: Arc<str>,
        cause: AnswerError,
    },
    #[error("the {0} {1} can't be used: {2}; mend it, or pass another with --{0}")]
    ToolCompileError(Role, String, String),
    #[error(
        "no sandbox works here, so students' programs could read the answers and all your files; `grader doctor` says why, and --sandbox off grades anyway"
    )]
    NoSandbox,
    #[error("{0}: {1}")]
    Unsatisfied(String, Unsatisfied),
    #[error(
        "this needs a generator, and there is none; describe the [input] in problem.toml, or pass --generator PROGRAM"
    )]
    MissingGenerator,
    #[error(
        "--mutants changes the reference's source, and {0} has none to change; pass --reference with a source in C, C++, Go, Java, JavaScript, Python or Rust"
    )]
    NoSourceToMutate(String),
    #[error("{path} {1}; pass --reference with a smaller source", path = .0.display())]
    Unparsed(PathBuf, grader_syntax::ParseError),
    #[error("`{0}` is not one of the problem's known solutions; {1}")]
    NoSuchSolution(String, String),
    #[error("this needs a {0}, and there is none; pass --{0} PROGRAM or set `{0}` in problem.toml")]
    MissingTool(Role),
    #[error(
        "{0} fails the case {1}, so it writes no answers; mend it, or name a `reference` in problem.toml"
    )]
    DoubtfulReference(String, Arc<str>),
    #[error("{0}, and there is none; {NAME_A_REFERENCE}")]
    MissingReference(&'static str),
    #[error("no answer and no reference for {count} of {}, such as {}; add {}, or {NAME_A_REFERENCE}", counted(*.total, "case"), .case, .answer)]
    MissingAnswers {
        count: usize,
        total: usize,
        case: String,
        answer: String,
    },
    #[error(
        "--live has nothing to compare, since this problem's answers aren't a program's output; leave it out"
    )]
    NothingToCompare,
    #[error(
        "this problem's answers aren't a program's output, so there are none to write; `grader verify` checks it"
    )]
    NothingToWrite,
    #[error("answers can't be written into {}; unpack it first, or pass --check", .0.display())]
    Zipped(PathBuf),
    #[error(
        "some of this package's cases are unpacked, converted, generated or have no answer file, so answers can't be written; pass --check to compare them with the reference"
    )]
    NoAnswerFiles,
    #[error(
        "{0} holds outputs, which can't be run; name a program, or judge them with `grader test`"
    )]
    OutputsCannotRun(String),
    #[error("case `{0}` can't be made: {1}")]
    CaseNotMade(Arc<str>, String),
    #[error("the outputs in {path} can't be read: {1}; name a folder, a zip or one file", path = .0.display())]
    UnreadableOutputs(PathBuf, ArchiveError),
    #[error(
        "--filter chooses among the cases, and this command makes its own inputs; leave it out (`stress --from CASE` starts from a case)"
    )]
    FilterWithoutCases,
    #[error(
        "this problem's cases are unit tests or commands, so there is no program to give a new input to; add a case that has an input, or leave out `stress`, `generate` and --counterexamples"
    )]
    NoProgramForInputs,
    #[error(
        "answers come from the reference, and none is named; set `reference` in problem.toml or grader.toml to the one to trust, such as {0}"
    )]
    UnnamedReference(String),
    #[error(
        "{0} names one problem's program, so it can't go with --all; set it in problem.toml or grader.toml"
    )]
    FlagForOneProblem(&'static str),
    #[error("{0}: {1}")]
    InProblem(String, Box<EngineError>),
    #[error("--filter {0} matches no problem and no case; the problems look like {1}")]
    FilterMatchesNothing(String, String),
    #[error(
        "`{0}` is neither a case that can be run by itself nor a file; give a case's name as `grader test` shows it, or the path of an input"
    )]
    NoSuchCase(String),
    #[error("`{0}` fits {1} cases, such as {2}; name one")]
    SeveralCases(String, usize, String),
    #[error(
        "`{0}` can't be a case's name; use letters, digits, `-` and `_`, and choose a folder with --into"
    )]
    BadCaseName(String),
    #[error(
        "the validator refuses this input, so it was not added: {0}; mend the input, or the validator if it is in fact valid"
    )]
    InvalidInput(String),
    #[error("the case was not added: {0}")]
    ToolFailed(String),
    #[error("--allow-read {path}: {1}; name a file or folder that exists", path = .0.display())]
    AllowRead(PathBuf, io::Error),
    #[error("GRADER_CACHE_SIZE: {0}")]
    CacheSize(UnitError),
    #[error(
        "--from {0} is neither a case nor a file; give a case's name as `grader test` shows it, or the path of an input"
    )]
    NoSuchInput(String),
    #[error(
        "--from {0} has arguments or files, and only standard input can be shrunk; start from a case that is one input file"
    )]
    NotPlainInput(String),
    #[error("--from {0} fits {1} cases, such as {2}; name one")]
    SeveralInputs(String, usize, String),
    #[error("--from {0} is over {1}, which is too large to shrink; start from a smaller input")]
    InputTooLarge(String, Bytes),
    #[error("can't write {path}: {1}{remedy}", path = .0.display(), remedy = remedy_for(.1))]
    Unwritable(PathBuf, io::Error),
    #[error("the seeds ran out after {added} of {wanted} cases; start from a lower --seed")]
    SeedsRanOut { added: usize, wanted: usize },
    #[error("{} gave only {added} of {wanted} new inputs; check that the generator uses its seed and that so many inputs exist, or lower --count, or start from another --seed", counted(*.seeds, "seed"))]
    TooFewInputs {
        seeds: usize,
        added: usize,
        wanted: usize,
    },
}

const NAME_A_REFERENCE: &str = "pass --reference PROGRAM or set `reference` in problem.toml";

/// An error that the system didn't raise is our own, and names its remedy.
fn remedy_for(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::Other => "",
        _ => "; check the folder's permissions and free space",
    }
}

/// Who or what an error is due to, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Responsibility {
    /// The call, the problem or one of the user's files is wrong.
    User,
    /// The program under test doesn't compile.
    Program,
    /// One of the problem's programs, a toolchain or the sandbox failed.
    Judge,
    Interruption,
}

impl EngineError {
    pub fn responsibility(&self) -> Responsibility {
        match self {
            Self::Build(error) => Responsibility::of(error),
            Self::InProblem(_, error) => error.responsibility(),
            Self::Unavailable(_)
            | Self::ToolFailed(_)
            | Self::ToolCompileError(..)
            | Self::CaseNotMade(..)
            | Self::NoSandbox => Responsibility::Judge,
            _ => Responsibility::User,
        }
    }

    /// The verdict of a submission that this error kept from running.
    pub fn not_run(&self) -> NotRun {
        match self {
            Self::Build(BuildError::Compile(error)) => NotRun::CompileError(error.clone()),
            Self::Build(BuildError::NoProgram { holds, .. }) => {
                NotRun::NoProgram(format!("the submission holds {holds}"))
            }
            Self::Build(BuildError::Interrupted) => NotRun::Skipped(self.to_string()),
            _ => NotRun::JudgeError(self.to_string()),
        }
    }
}

impl Responsibility {
    pub fn of(error: &BuildError) -> Self {
        match error {
            BuildError::Usage(_) | BuildError::NoProgram { .. } => Self::User,
            BuildError::Compile(_) => Self::Program,
            BuildError::Interrupted => Self::Interruption,
            _ => Self::Judge,
        }
    }
}

impl From<oj_sandbox::Error> for EngineError {
    fn from(error: oj_sandbox::Error) -> Self {
        BuildError::from(error).into()
    }
}
