//! A problem's cases as the tests of a Cargo package.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use grader_engine::{Engine, EngineError, Job, JudgeOptions, NamedProgram, Options, Writes};
use grader_formats::{LoadOptions, load_problem};
use grader_model::{Case, Report, Verdict};
use grader_report::terminal;
use libtest_mimic::{Arguments, Failed, Trial};

const UPDATE: &str = "GRADER_UPDATE";
const WIDTH: usize = 100;

/// Makes each case of some problems a test of its own, under `cargo test` and cargo-nextest.
///
/// Give the test target `harness = false` in Cargo.toml, and this as its `main`:
///
/// ```no_run
/// # const SOLVER: &str = "";
/// // SOLVER is env!("CARGO_BIN_EXE_solver").
/// fn main() -> std::process::ExitCode {
///     oj_grader::Suite::new().problem("tests/cases", [SOLVER]).run()
/// }
/// ```
///
/// Cases are judged as `grader test` judges them: contained, and under the problem's settings. With
/// `GRADER_UPDATE=1`, the program's outputs replace the answers that are missing or differ.
#[derive(Debug, Default)]
pub struct Suite {
    problems: Vec<(PathBuf, Vec<OsString>)>,
}

impl Suite {
    /// A suite with no problems yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a test named `PROBLEM/CASE` for each case at `path`, which is what `grader test -p` takes.
    /// `command` is a source file or an executable, and then its arguments.
    #[must_use]
    pub fn problem(
        mut self,
        path: impl Into<PathBuf>,
        command: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        self.problems
            .push((path.into(), command.into_iter().map(Into::into).collect()));
        self
    }

    /// Runs the tests that this process's arguments select.
    ///
    /// Call it before `main` does anything else: sandboxes start the running executable again, and rely on reaching it.
    pub fn run(self) -> ExitCode {
        oj_sandbox::supervise_if_asked();
        if std::env::var_os(grader_build::AS_GRADER).is_some() {
            return crate::cli::run();
        }
        let updates =
            std::env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0");
        let shared = Options {
            jobs: Some(NonZeroUsize::MIN),
            machine: Some(Arc::default()),
            ..Options::default()
        };
        let trials = self
            .problems
            .into_iter()
            .flat_map(|(path, command)| trials(path, &command, updates, &shared));
        libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
    }
}

/// A problem that can't be read is one test that fails, so that the others still run.
fn trials(path: PathBuf, command: &[OsString], updates: bool, shared: &Options) -> Vec<Trial> {
    let words = shlex::bytes::try_join(command.iter().map(|word| word.as_encoded_bytes()));
    let program = OsString::from_vec(words.unwrap_or_default());
    let load = LoadOptions {
        path: Some(path.clone()),
        program: Some(program.clone().into()),
        ..LoadOptions::default()
    };
    let problem = match load_problem(&load) {
        Ok(problem) => problem,
        Err(error) => {
            let message = error.to_string();
            return vec![Trial::test(path.display().to_string(), || {
                Err(message.into())
            })];
        }
    };
    let folder = problem
        .folder
        .file_name()
        .filter(|_| problem.name.contains(char::is_whitespace));
    let name = folder.map_or(problem.name.as_str().into(), OsStr::to_string_lossy);
    let trial = |case: &Case| {
        let problem_options = LoadOptions {
            filter: vec![case.name.to_string()],
            ..load.clone()
        };
        let (options, program) = (
            Options {
                problem: problem_options,
                ..shared.clone()
            },
            program.clone(),
        );
        let lock = (updates && case.kind.has_outputs()).then(|| problem.folder.clone());
        Trial::test(format!("{name}/{}", case.name), move || match lock {
            Some(folder) => update(options, program, &folder),
            None => judge(options, &program),
        })
    };
    problem.cases.iter().map(trial).collect()
}

fn judge(options: Options, program: &OsStr) -> Result<(), Failed> {
    let engine =
        Engine::new(options, Job::Test { live: false }, &|_| {}, || false).map_err(|error| {
            match error {
                EngineError::MissingAnswers { case, .. } => {
                    format!("{case} has no answer; {UPDATE}=1 takes the program's output as that")
                }
                other => other.to_string(),
            }
        })?;
    let program = NamedProgram {
        id: program.to_string_lossy().into(),
        spec: engine.settings().program(program)?,
    };
    let advice = |report: &Report| match report.submissions[0].verdict {
        Verdict::WrongAnswer => {
            format!("If the output is right, {UPDATE}=1 takes it as the answer.")
        }
        _ => String::new(),
    };
    let report = engine.judge(&program, None, JudgeOptions::default())?;
    explain(&report).map_or(Ok(()), |text| Err((text + &advice(&report)).into()))
}

fn update(options: Options, program: OsString, folder: &Path) -> Result<(), Failed> {
    // nextest runs each test in a process of its own, and several may rewrite one problem.toml.
    let lock = File::open(folder)?;
    let _ = lock.lock();
    let options = Options {
        reference: Some(program),
        ..options
    };
    let report = Engine::new(
        options,
        Job::Expect(Writes::MissingAndStale),
        &|_| {},
        || false,
    )?
    .expect()?;
    explain(&report).map_or(Ok(()), |text| Err(text.into()))
}

/// Why the report's one program has failed, if it has.
fn explain(report: &Report) -> Option<String> {
    let submission = Some(&report.submissions[0]).filter(|it| it.verdict != Verdict::Accepted)?;
    Some(
        anstream::adapter::strip_str(&terminal::first_failure(report, submission, WIDTH))
            .to_string(),
    )
}
