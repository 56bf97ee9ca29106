//! Makes the stored answers agree with the reference.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use grader_files::digest;
use grader_formats::{WriteError, write_answers};
use grader_model::{
    Case, CaseKind, CaseResult, Cause, Credit, Expected, Mode, Problem, Report, Stream, Submission,
    Verdict,
};
use oj_sandbox::Bytes;

use super::case_writer::remove_abandoned_files;
use crate::Engine;
use crate::case::{CaseJudge, FailedCase, accepted, summary_of};
use crate::error::EngineError;
use crate::event::Event;
use crate::run::RunError;
use crate::scheduler::{Cancelled, Tasks};
use crate::settings::Job;

/// Which answers may be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writes {
    Nothing,
    Missing,
    MissingAndStale,
}

/// What `expect` found of one case's answer, and did about it.
pub enum AnswerStatus {
    Current,
    Missing,
    /// The size of the output that was written, and what else the case now expects.
    Written(Bytes, Box<Expected>),
    Stale(Box<FailedCase>),
    Updated(Box<FailedCase>),
    /// The reference failed, or a file can't be read. Nothing was written.
    Failed(Box<FailedCase>),
    Unwritable(EngineError),
    /// The answer is stale, but through a link it is also the answer of the case with this name.
    Linked(Arc<str>),
    /// The answer is stale, but in this mode the reference's output may not mean what it does.
    Handwritten(Mode),
    /// The job was interrupted first.
    Skipped,
}

impl AnswerStatus {
    fn as_result(&self) -> CaseResult {
        let failed = |verdict, message: &str| {
            CaseResult::failed(
                verdict,
                Cause::Other {
                    message: message.into(),
                },
            )
        };
        match self {
            Self::Current | Self::Written(..) | Self::Updated(_) => accepted(Credit::Full),
            Self::Stale(failure) | Self::Failed(failure) => failure.result.clone(),
            Self::Missing => failed(Verdict::WrongAnswer, "the answer is missing"),
            Self::Unwritable(error) => failed(Verdict::JudgeError, &error.to_string()),
            Self::Linked(_) | Self::Handwritten(_) => failed(
                Verdict::JudgeError,
                "the answer is stale, and can't be replaced",
            ),
            Self::Skipped => CaseResult::default(),
        }
    }
}

impl Engine<'_> {
    /// Runs the reference on every case, and emits [`Event::AnswerSettled`] for each in order.
    /// In the report, the reference passes each case whose answer is now current.
    pub fn expect(&self) -> Result<Report, EngineError> {
        let Job::Expect(writes) = self.settings.job else {
            unreachable!("the engine was made for another job")
        };
        let count = self.settings.problem.cases.len();
        self.in_session(&[], &[], Some(count), |session| {
            let (context, problem) = (&session.context, session.problem);
            let reference = session.reference()?.expect("`expect` has a reference");
            if writes != Writes::Nothing {
                remove_abandoned_files(problem);
            }
            let owners = match writes {
                Writes::MissingAndStale => AnswerOwners::of(problem),
                _ => AnswerOwners::default(),
            };
            if writes == Writes::Missing
                && self.settings.reference_is_a_guess
                && problem.cases.iter().any(|case| !case.has_answer())
            {
                let mut judge = CaseJudge::new(context, &reference);
                let mut fails = |case: &&Case| {
                    !matches!(
                        update(
                            &mut judge,
                            case,
                            Writes::Nothing,
                            &owners,
                            &self.interrupted
                        ),
                        Ok(AnswerStatus::Current)
                    )
                };
                if let Some(case) = problem
                    .cases
                    .iter()
                    .filter(|case| case.has_answer())
                    .find(&mut fails)
                {
                    return Err(EngineError::DoubtfulReference(
                        reference.name.clone(),
                        case.name.clone(),
                    ));
                }
            }
            let work = |judge: &mut CaseJudge, index: usize, cancelled: Cancelled| {
                let case = &problem.cases[index];
                let status = match update(judge, case, writes, &owners, cancelled) {
                    Ok(status) => status,
                    Err(RunError::Cancelled) => return None,
                    Err(error) => {
                        AnswerStatus::Failed(FailedCase::new(context, case, error.into_result()))
                    }
                };
                self.emit(Event::CaseFinished);
                Some(status)
            };
            let mut results = Vec::with_capacity(count);
            let settle = |index: usize, status: Option<AnswerStatus>| {
                let case = &problem.cases[index];
                let status = &status.unwrap_or(AnswerStatus::Skipped);
                self.emit(Event::AnswerSettled { case, status });
                results.push(status.as_result());
            };
            session.announce(reference.limits, 1);
            let judge = || CaseJudge::new(context, &reference);
            session
                .scheduler
                .in_order(Tasks::all(count), judge, work, settle);
            session.finish();
            let mut report = self.report();
            let mut submission = Submission::new(&reference.name, &report.problem);
            (submission.language, submission.limits) =
                (reference.language_name(), Some(reference.limits));
            for (index, result) in results.iter().enumerate() {
                if result.evidence.is_some() {
                    report.problem.cases[index] = summary_of(context, &problem.cases[index]);
                }
            }
            report.submissions.push(submission.scored(problem, results));
            Ok(report)
        })
    }
}

/// Runs the reference on a case, and writes its answer if that is needed and allowed.
fn update(
    reference: &mut CaseJudge,
    case: &Case,
    writes: Writes,
    owners: &AnswerOwners,
    cancelled: Cancelled,
) -> Result<AnswerStatus, RunError> {
    if matches!(case.kind, CaseKind::UnitTest(_)) {
        return Ok(AnswerStatus::Current);
    }
    let (answers, stale) = reference.review_answer(case, cancelled)?;
    let (context, new) = (reference.solution.context, answers.case.expected);
    let (problem, comparison) = (context.problem, context.problem.rules(case).comparison);
    let is_output_stale = stale.as_ref().is_some_and(|result| {
        matches!(
            result.cause.as_deref(),
            Some(
                Cause::Rejected { .. }
                    | Cause::Different {
                        stream: Stream::Output,
                        ..
                    }
            )
        )
    });
    let status = match stale.map(|result| FailedCase::new(context, case, result)) {
        Some(stale) if writes != Writes::MissingAndStale => return Ok(AnswerStatus::Stale(stale)),
        Some(_) if comparison.has_handwritten_answers() && context.checkers.is_empty() => {
            return Ok(AnswerStatus::Handwritten(comparison.mode));
        }
        Some(stale) => match owners.other(problem, case) {
            Some(other) if is_output_stale => {
                return Ok(AnswerStatus::Linked(Arc::clone(&other.name)));
            }
            _ => AnswerStatus::Updated(stale),
        },
        None if case.has_answer() || !problem.takes_answers_from_reference() => {
            return Ok(AnswerStatus::Current);
        }
        None if writes == Writes::Nothing => return Ok(AnswerStatus::Missing),
        None => AnswerStatus::Written(answers.stdout.size(), Box::new(new.clone())),
    };
    let mut stdout = answers.stdout.open()?;
    let stdout = (is_output_stale || !case.has_answer()).then_some(&mut stdout as &mut dyn Read);
    Ok(match write_answers(problem, case, &new, stdout) {
        Ok(()) => status,
        Err(WriteError { path, cause }) => {
            AnswerStatus::Unwritable(EngineError::Unwritable(problem.shown(&path), cause))
        }
    })
}

/// The cases that each stored answer belongs to, by its canonical path.
#[derive(Default)]
struct AnswerOwners<'a>(HashMap<PathBuf, Vec<&'a Case>>);

impl<'a> AnswerOwners<'a> {
    fn of(problem: &'a Problem) -> Self {
        let mut owners = Self::default();
        for case in problem.cases.iter().chain(&problem.left_out) {
            if let Some(real) = real_answer(problem, case) {
                owners.0.entry(real).or_default().push(case);
            }
        }
        owners
    }

    /// A case with another input, whose answer would change with that of `case`.
    fn other(&self, problem: &Problem, case: &Case) -> Option<&'a Case> {
        let input = |case| File::open(problem.case_path(case)).and_then(digest).ok();
        let owners = self.0.get(&real_answer(problem, case)?)?;
        (owners.iter().copied())
            .find(|other| *other.name != *case.name && input(other) != input(case))
    }
}

fn real_answer(problem: &Problem, case: &Case) -> Option<PathBuf> {
    problem.answer_path(case)?.canonicalize().ok()
}
