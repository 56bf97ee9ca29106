//! The boundary between deciding what to run and starting processes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use grader_build::Program;
use grader_model::{ExpectedExit, FileSet, Problem, Seed};
use oj_sandbox::{Bytes, Outcome, Policy};

use super::context::{Context, ReadyChecker};
use super::error::RunError;
use super::runnable::Runnable;
use super::sandboxed::Sandboxed;
use super::streams::Streams;
use super::text::{RunInput, Text};
use crate::scheduler::Cancelled;

/// Where a checker's files lie in its working folder. A program's own files never have such a name.
pub(crate) const CHECKER_FOLDER: &str = ".case";

/// Everything that one run is given.
pub(crate) struct Invocation<'a> {
    pub args: RunArgs<'a>,
    pub stdin: Text<'a>,
    /// Texts to write into the working folder, by name.
    pub files: Vec<(PathBuf, Text<'a>)>,
    /// A case's files to copy into the working folder.
    pub case_files: &'a FileSet,
    /// Whether [`Executor::written_files`] will be called after the run.
    pub tracks_files: bool,
    /// A submission's files to copy into a checker's working folder, by name.
    pub submitted_files: &'a [(PathBuf, PathBuf)],
    /// The file that is read in place of standard output.
    pub output_file: Option<&'a str>,
    pub exit: ExpectedExit,
    /// The output limit follows this, unless one is set.
    pub answer_size: Bytes,
    pub streams: Streams,
}

/// The arguments that are added to a program's own.
#[derive(Clone, Copy)]
pub(crate) enum RunArgs<'a> {
    /// A validator's own arguments, if any, and then those of the case.
    Words(&'a [String], &'a [String]),
    /// A shell line, which is run in place of the program.
    Shell(&'a str),
    Seed(Seed),
    Checker(&'a ReadyChecker, &'a [String]),
}

/// Runs one program again and again, each time in a fresh working folder.
///
/// The real one is a sandbox. Tests of the engine's logic put a fake in its place.
pub(crate) trait Executor: Send {
    /// Runs the program, and gives `read` its standard output as it arrives.
    fn execute(
        &mut self,
        context: &Context,
        program: &Runnable,
        invocation: &Invocation,
        limits: oj_sandbox::Limits,
        cancelled: Cancelled,
        read: ReadOutput,
    ) -> Result<Outcome, RunError>;

    /// Opens a file that the last run left in its working folder.
    fn file(&self, name: &Path) -> Result<Option<File>, RunError>;

    /// The names of the files that the last run made or changed, if its invocation tracked files.
    fn written_files(&self) -> Result<Vec<PathBuf>, RunError>;

    /// The sandbox itself, for dialogues and checkers.
    fn sandboxed(&mut self) -> &mut Sandboxed;
}

pub(crate) type ReadOutput<'a> = &'a mut dyn FnMut(&mut dyn Read) -> Result<(), RunError>;

/// Makes an executor for a program under a policy and a memory limit.
pub(crate) type OpenExecutor =
    dyn Fn(Policy, &Program, Bytes) -> Result<Box<dyn Executor>, oj_sandbox::Error> + Sync;

impl<'a> Invocation<'a> {
    pub(crate) fn new(args: RunArgs<'a>, stdin: Text<'a>) -> Self {
        Self {
            args,
            stdin,
            files: Vec::new(),
            case_files: &FileSet::None,
            tracks_files: false,
            submitted_files: &[],
            output_file: None,
            exit: ExpectedExit::Success,
            answer_size: Bytes(0),
            streams: Streams::default(),
        }
    }

    /// Gives a program an input's arguments, standard input and files. `own_args` come first.
    pub(crate) fn on(problem: &'a Problem, input: RunInput<'a>, own_args: &'a [String]) -> Self {
        let case = input.case();
        let args = case.map_or(&problem.default_args[..], |case| &case.input.args);
        Self {
            case_files: case.map_or(&FileSet::None, |case| &case.input.files),
            ..Self::new(RunArgs::Words(own_args, args), input.stdin())
        }
    }

    /// Runs a solution on `input`, through the problem's named files if it has any. In a later pass,
    /// `stdin` differs from the input's own.
    pub(crate) fn solution(
        problem: &'a Problem,
        input: RunInput<'a>,
        stdin: Text<'a>,
        answer_size: Bytes,
    ) -> Self {
        let mut invocation = Self {
            stdin,
            output_file: problem.files.output.as_deref(),
            exit: input
                .case()
                .map(|case| case.expected.exit)
                .unwrap_or_default(),
            answer_size,
            ..Self::on(problem, input, &[])
        };
        if let Some(line) = input.case().and_then(|case| case.input.shell.as_deref()) {
            invocation.args = RunArgs::Shell(line);
        }
        if let Some(name) = &problem.files.input {
            invocation.stdin = Text::EMPTY;
            invocation.files.push((name.into(), stdin));
        }
        invocation
    }
}
