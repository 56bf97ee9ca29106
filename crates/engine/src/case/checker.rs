//! Gives a checker or an interactor its files, and reads its decision.

use std::io::Read;
use std::path::{Path, PathBuf};

use grader_compare::protocol::{self, CheckerOutput, Decision, ProtocolError};
use grader_model::{Cause, Credit, Protocol};
use oj_sandbox::{Exit, Outcome};

use super::other_outputs::both_ends;
use super::passes::Pass;
use crate::run::{
    CHECKER_FOLDER, Invocation, ReadyChecker, RunArgs, RunError, Runner, Spool, Text, read_all,
};

/// How much is read of each thing that a checker writes.
pub(super) const MESSAGE_BYTES: u64 = 4096;

/// The files of the kattis protocol's feedback folder, which lasts from pass to pass.
pub(super) type Feedback = Vec<(PathBuf, Spool)>;

/// What a checker or an interactor made of one run.
pub(super) struct CheckerResult {
    pub decision: Decision,
    /// The input of another pass, and the feedback folder for it.
    pub next_pass: Option<(Spool, Feedback)>,
}

impl CheckerResult {
    pub(super) fn rejects(&self) -> bool {
        self.decision.credit == Credit::Nothing
    }
}

/// What a checker is given for a pass. An interactor has no `output`.
pub(super) fn invocation<'a>(
    checker: &'a ReadyChecker,
    solution: &Runner<'a>,
    pass: Pass<'a>,
    output: Option<&'a Spool>,
) -> Invocation<'a> {
    let (kind, folder) = (checker.settings.protocol, Path::new(CHECKER_FOLDER));
    let problem = solution.context.problem;
    let args = RunArgs::Checker(checker, &pass.input.rules(problem).checker_args);
    let mut invocation = Invocation::new(args, Text::EMPTY);
    invocation.streams.is_unbuffered = checker.settings.is_unbuffered;
    invocation.submitted_files = solution.runnable.files_for_checkers(problem);
    let files = &mut invocation.files;
    files.push((folder.join(protocol::INPUT), pass.stdin));
    files.push((folder.join(protocol::ANSWER), pass.answer));
    match output.map(Text::Spool) {
        Some(output) if kind == Protocol::Kattis => invocation.stdin = output,
        Some(output) => files.push((folder.join(protocol::OUTPUT), output)),
        None => {}
    }
    for (name, content) in pass.feedback {
        files.push((name.clone(), Text::Spool(content)));
    }
    invocation
}

/// Reads the decision of the checker that `runner` has just run.
pub(super) fn read_result(
    runner: &mut Runner,
    checker: &ReadyChecker,
    outcome: &Outcome,
    failure: Option<Cause>,
    stdout: &[u8],
) -> Result<CheckerResult, RunError> {
    let (role, settings, runnable) = (checker.role, &checker.settings, &checker.runnable);
    let code = match (failure, outcome.exit) {
        // Protocols give meanings to nonzero exit codes, so those are no crash.
        (None | Some(Cause::Crash { .. }), Exit::Code(code)) => code,
        (Some(cause), _) => return Err(runnable.failed_as(role, cause, outcome)),
        (None, _) => unreachable!("a signal is a failure"),
    };
    let is_kattis = settings.protocol == Protocol::Kattis;
    let feedback = |name| match is_kattis {
        true => feedback_text(runner, name),
        false => Ok(None),
    };
    let [team, judge] = protocol::MESSAGES.map(feedback);
    let (team, judge) = (team?.unwrap_or_default(), judge?.unwrap_or_default());
    let (score, multiplier) = (feedback(protocol::SCORE)?, feedback(protocol::MULTIPLIER)?);
    let judge_error = feedback(protocol::JUDGE_ERROR)?.unwrap_or_default();
    let broken = |error| {
        let mut stderr = outcome.stderr.clone();
        stderr.push(format!("{team}{judge}{judge_error}").as_bytes());
        RunError::Protocol(role, error, runnable.stderr_sample(&stderr))
    };

    let may_have_crashed = code != 0 && outcome.stderr.total() > 0;
    let exception = may_have_crashed
        .then(|| runnable.diagnosis(runner.context).crash(&outcome.stderr))
        .flatten();
    let stderr = both_ends(&outcome.stderr);
    let output = CheckerOutput {
        code,
        stdout: &String::from_utf8_lossy(stdout),
        stderr: &String::from_utf8_lossy(&stderr),
        exception: exception.as_deref(),
        team_message: &team,
        judge_message: &judge,
        score: score.as_deref(),
        multiplier: multiplier.as_deref(),
    };
    let decision = protocol::decide(settings.protocol, settings.scale, output).map_err(broken)?;
    // A checker that the sandbox got in the way of may have rejected a right output.
    if let Some(denial) = outcome.denial
        && decision.credit != Credit::Full
    {
        let message = denial.to_string();
        return Err(runnable.failed_as(role, Cause::Other { message }, outcome));
    }
    let next_pass = if is_kattis { next_pass(runner)? } else { None };
    if decision.credit == Credit::Nothing && next_pass.is_some() {
        return Err(broken(ProtocolError::PassAfterRejection));
    }
    Ok(CheckerResult {
        decision,
        next_pass,
    })
}

/// What a testlib interactor wrote for the checker.
pub(super) fn interactor_output(runner: &Runner) -> Result<Spool, RunError> {
    Ok(spool(runner, &Path::new(CHECKER_FOLDER).join(protocol::OUTPUT))?.unwrap_or(Spool::EMPTY))
}

fn feedback_folder() -> PathBuf {
    Path::new(CHECKER_FOLDER).join(protocol::FEEDBACK)
}

fn feedback_text(runner: &Runner, name: &str) -> Result<Option<String>, RunError> {
    let Some(file) = runner.file(&feedback_folder().join(name))? else {
        return Ok(None);
    };
    let text = read_all(&mut file.take(MESSAGE_BYTES))?;
    Ok(Some(String::from_utf8_lossy(&text).into()))
}

fn next_pass(runner: &mut Runner) -> Result<Option<(Spool, Feedback)>, RunError> {
    let (folder, mut feedback) = (feedback_folder(), Feedback::new());
    let next = folder.join(protocol::NEXT_PASS);
    let Some(input) = spool(runner, &next)? else {
        return Ok(None);
    };
    for path in runner.with_executor(|executor| Ok(executor.sandboxed().sandbox.files()?))? {
        if path.starts_with(&folder)
            && path != next
            && let Some(content) = spool(runner, &path)?
        {
            feedback.push((path, content));
        }
    }
    Ok(Some((input, feedback)))
}

fn spool(runner: &Runner, path: &Path) -> Result<Option<Spool>, RunError> {
    let file = runner.file(path)?;
    file.map(|mut file| Spool::read(&mut file)).transpose()
}
