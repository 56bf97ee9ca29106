//! The checks of inputs and answers.

use std::collections::HashMap;

use grader_files::digest;
use grader_model::{Case, CaseResult};

use super::{Check, CheckStatus, Remark, Topic};
use crate::case::{CaseJudge, FailedCase, ValidatorRunners, Validators};
use crate::event::Event;
use crate::keys;
use crate::run::{Context, RunError, RunInput, Runnable};
use crate::scheduler::{Cancelled, Tasks};
use crate::session::Session;

/// What the reference made of one case.
pub(super) struct ReferenceOutput {
    digest: blake3::Hash,
    /// How the output fails against the stored answer, if it does.
    stale: Option<CaseResult>,
}

/// One result for each case. A case that wasn't reached is cancelled.
type ReferenceRun = Vec<Result<ReferenceOutput, RunError>>;

/// A package's format may allow what fails a check in our own problems.
fn status_of_bad_practice(context: &Context) -> CheckStatus {
    match context.problem.package {
        Some(_) => CheckStatus::Warning,
        None => CheckStatus::Failed,
    }
}

/// Whether the inputs are valid, and whether they are distinct.
pub(super) fn inputs(session: &Session, validators: &Validators) -> [Check; 2] {
    let (context, is_package) = (&session.context, session.problem.package.is_some());
    let mut first_with = HashMap::new();
    let repeats = session
        .problem
        .cases
        .iter()
        .filter(|case| case.kind.has_outputs())
        .filter_map(|case| {
            let digest = match keys::of_input(context, case) {
                Ok(digest) => digest,
                Err(error) => return Remark::of_error(context, case, error),
            };
            // Packages link samples into `secret`, and one group's cases into the next.
            let place = case.name.rsplit_once('/').map(|(folder, _)| folder);
            let scope = is_package.then_some((place, case.group));
            let first = *first_with.entry((digest, scope)).or_insert(&*case.name);
            let message = format!("has the same input as {first}; remove one of them");
            (first != &*case.name)
                .then(|| Remark::on(&case.name, status_of_bad_practice(context), message))
        });
    let summary = "no input is repeated";
    let distinct = Check::made(Topic::InputsDistinct, summary, repeats.collect());
    [validity(session, validators), distinct]
}

fn validity(session: &Session, validators: &Validators) -> Check {
    let context = &session.context;
    let mut remarks = Vec::new();
    if validators.can_run() || validators.described.is_some() {
        let runners = || ValidatorRunners::new(context, validators);
        let rejections = each_case(session, runners, |runners, case, cancelled| {
            match case.kind.has_outputs() {
                true => runners.rejection_of(RunInput::Case(case), cancelled),
                false => Ok(None),
            }
        });
        for (case, rejection) in context.problem.cases.iter().zip(rejections) {
            remarks.extend(match rejection {
                Ok(why) => why.map(|why| Remark::on(&case.name, CheckStatus::Failed, why.reason())),
                Err(error) => Remark::of_error(context, case, error),
            });
        }
    }
    for (name, why) in &validators.skipped {
        let message = format!("not run: {why}");
        remarks.push(Remark::on(name, CheckStatus::Skipped, message));
    }
    let summary = match (validators.runnable.len(), validators.skipped.len()) {
        (0, 0) if validators.can_run() => "every input fits [input]".into(),
        (0, 0) => {
            let why = "no validator; describe the [input] in problem.toml, or pass --validator";
            return Check::skipped(Topic::InputsValid, why);
        }
        (0, _) => "no validator can be run here".into(),
        (1, 0) => "the validator accepts every input".into(),
        (all, 0) => format!("all {all} validators accept every input"),
        (run, skipped) => format!("checked by {run} of {} validators", run + skipped),
    };
    Check::made(Topic::InputsValid, summary, remarks)
}

/// Whether the answers are current, and whether the reference repeats itself, from two runs of it.
pub(super) fn answers(context: &Context, runs: Option<(ReferenceRun, ReferenceRun)>) -> [Check; 2] {
    let Some((firsts, seconds)) = runs else {
        let why = "no reference; pass --reference or set `reference` in problem.toml";
        return [Topic::AnswersCurrent, Topic::ReferenceRepeatable]
            .map(|topic| Check::skipped(topic, why));
    };
    let (problem, mut stale, mut unrepeatable) = (context.problem, Vec::new(), Vec::new());
    for ((case, first), second) in problem.cases.iter().zip(firsts).zip(seconds) {
        let remark = |status, message: &str| Remark::on(&case.name, status, message);
        let first = match first {
            Ok(first) => first,
            Err(RunError::Cancelled) => continue,
            Err(error) => {
                stale.extend(Remark::of_error(context, case, error));
                let message = "the reference gave no answer to repeat";
                unrepeatable.push(remark(CheckStatus::Skipped, message));
                continue;
            }
        };
        // Outputs may differ in ways that the comparison excuses.
        let is_judged = case.has_answer() || !context.checkers.is_empty();
        let is_right = |answer: &ReferenceOutput| is_judged && answer.stale.is_none();
        match second {
            Ok(second) if second.digest == first.digest => {}
            Ok(second) if is_right(&first) && is_right(&second) => {}
            Ok(_) => {
                let message = "two runs gave different outputs; look for randomness, a clock or memory that is never set";
                unrepeatable.push(remark(CheckStatus::Failed, message));
            }
            Err(error) => unrepeatable.extend(Remark::of_error(context, case, error)),
        }
        if let Some(result) = first.stale {
            let message =
                "the stored answer isn't the reference's; `grader expect --update` replaces it";
            stale.push(Remark {
                failure: Some(FailedCase::new(context, case, result)),
                ..remark(CheckStatus::Failed, message)
            });
        } else if !case.has_answer() && problem.takes_answers_from_reference() {
            let message = "has no answer; `grader expect` writes it";
            stale.push(remark(status_of_bad_practice(context), message));
        }
    }
    let needs_answers = problem.takes_answers_from_reference();
    let current = match (needs_answers, &context.checkers[..]) {
        (false, _) => "none are needed, and the reference is accepted on every case",
        (true, []) => "every stored answer is the reference's",
        (true, _) => "the checker accepts the reference against every stored answer",
    };
    let repeatable = "a second run gives the same answers";
    [
        Check::made(Topic::AnswersCurrent, current, stale),
        Check::made(Topic::ReferenceRepeatable, repeatable, unrepeatable),
    ]
}

/// Runs the reference on every case.
pub(super) fn run_reference(session: &Session, reference: &Runnable) -> ReferenceRun {
    let judge = || CaseJudge::new(&session.context, reference);
    each_case(session, judge, |judge, case, cancelled| {
        let (answers, stale) = judge.review_answer(case, cancelled)?;
        let digest = digest(&mut answers.stdout.open()?).map_err(RunError::Output)?;
        Ok(ReferenceOutput { digest, stale })
    })
}

fn each_case<S, T: Send>(
    session: &Session,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &Case, Cancelled) -> Result<T, RunError> + Sync,
) -> Vec<Result<T, RunError>> {
    let cases = &session.problem.cases;
    let (scheduler, tasks) = (&session.scheduler, Tasks::all(cases.len()));
    let results = scheduler.collect(tasks, state, |state, index, cancelled| {
        let result = work(state, &cases[index], cancelled);
        session.engine.emit(Event::CaseFinished);
        Some(result)
    });
    let or_cancelled = |result: Option<_>| result.unwrap_or(Err(RunError::Cancelled));
    results.into_iter().map(or_cancelled).collect()
}
