//! Runs a problem's generators, to make the case files that it doesn't store.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use grader_build::{BuildError, ProgramSpec};
use grader_files::with_unix_lines;
use grader_model::{GeneratorRun, Limits, escape_control};
use oj_sandbox::Bytes;

use crate::error::EngineError;
use crate::run::{Invocation, Role, RunArgs, RunError, Runnable, Runner, Spool, Text, read_all};
use crate::scheduler::{Cancelled, Tasks};
use crate::session::Session;

/// The most that a generator may print as one input.
const LARGEST_INPUT: Bytes = Bytes::mib(1024);
/// Where a generator's standard error goes, since a sandbox keeps only the ends of that stream.
const ANSWER_FILE: &str = ".answer";

/// Makes the files of the cases that will be judged, unless an earlier session has.
pub(crate) fn generate(session: &Session) -> Result<(), EngineError> {
    let (problem, context) = (session.problem, &session.context);
    for generator in &problem.case_generators {
        let wanted = HashSet::<_>::from_iter(problem.cases.iter().map(|case| &case.name));
        let is_missing =
            |run: &GeneratorRun| run.input.iter().chain(&run.answer).any(|it| !it.exists());
        let runs = generator
            .runs
            .iter()
            .filter(|run| wanted.contains(&run.case) && is_missing(run));
        let runs = Vec::from_iter(runs);
        if runs.is_empty() {
            continue;
        }
        let spec = ProgramSpec::own(&generator.program, problem, context.languages)?;
        let program = session.build_tool(Role::Generator, &spec)?;
        let limits = Limits {
            output: Some(LARGEST_INPUT),
            ..Limits::resolve(&[generator.limits])
        };
        let runnable = Runnable::checker(
            context,
            program,
            spec.display_name(),
            limits,
            Limits::default(),
        )?;
        let results = session.scheduler_for(Some(runs.len())).collect(
            Tasks::until(runs.len(), Result::is_err),
            || Runner::new(context, &runnable),
            |runner, task, cancelled| match make(runner, runs[task], cancelled) {
                Err(RunError::Cancelled) => None,
                result => Some(result.map_err(|error| error.to_string())),
            },
        );
        if (context.interrupted)() {
            return Err(BuildError::Interrupted.into());
        }
        for (run, result) in runs.iter().zip(results) {
            if let Some(Err(why)) = result {
                return Err(EngineError::CaseNotMade(run.case.clone(), why));
            }
        }
    }
    Ok(())
}

fn make(runner: &mut Runner, run: &GeneratorRun, cancelled: Cancelled) -> Result<(), RunError> {
    let mut invocation = Invocation::new(RunArgs::Words(&run.args, &[]), Text::of(&run.stdin));
    invocation.streams.stderr = Some(ANSWER_FILE);
    let (ended, input) = runner.run(&invocation, cancelled, Spool::read)?;
    let written = runner
        .file(Path::new(ANSWER_FILE))?
        .map(|mut file| read_all(&mut file));
    let mut answer = written.transpose()?.unwrap_or_default();
    if let Some(cause) = ended.failure {
        let last_line = answer.trim_ascii().rsplit(|&byte| byte == b'\n').next();
        let said = escape_control(&String::from_utf8_lossy(last_line.unwrap_or_default()));
        let after = if said.is_empty() {
            said
        } else {
            format!(", after writing `{said:.200}`")
        };
        return Err(RunError::Tool {
            role: Role::Generator,
            program: runner.runnable.name.clone(),
            verdict: crate::run::verdict_of(&cause),
            message: format!("{cause}{after}; mend it, or raise its limits"),
            stderr: Default::default(),
        });
    }
    if let (Some(path), Some(input)) = (&run.input, input) {
        let mut input = input.open()?;
        let written = fs::File::create(path).and_then(|mut file| io::copy(&mut input, &mut file));
        written.map_err(RunError::Output)?;
    }
    if let Some(path) = &run.answer {
        if !run.is_binary {
            answer = with_unix_lines(&answer).unwrap_or(answer);
        }
        fs::write(path, answer).map_err(RunError::Output)?;
    }
    Ok(())
}
