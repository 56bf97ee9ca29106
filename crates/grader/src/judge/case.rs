//! Judges one case: gets its answer, runs the candidate, compares, and explains a failure.

use std::io::{self, Read, Seek};

use oj_sandbox::{Bytes, Captured, Outcome};
use tempfile::SpooledTempFile;

use super::record::{Evidence, Usage};
use super::runner::{Attempt, Call, Fault, Feed, Job, Runner};
use super::{CaseResult, Judge, Limits, Verdict};
use crate::compare::{self, CompareError};
use crate::problem::{Case, Credit};

/// A live answer larger than this waits on disk.
const ANSWER_IN_MEMORY: usize = 1 << 20;
/// The share of a limit above which a pass is called a near miss.
const NEAR_MISS: f64 = 0.8;

impl Runner<'_> {
    /// The reference's output for a case, positioned at its start. Any failure is a fault.
    pub(crate) fn answer(
        &mut self,
        case: &Case,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(SpooledTempFile, Bytes), Fault> {
        let stored = self
            .judge
            .problem
            .answer_path(case)
            .and_then(|path| path.metadata().ok());
        let answer_size = Bytes(stored.map_or(0, |file| file.len()));
        self.spooled_answer(Feed::Case(case), answer_size, cancelled)
    }

    /// Like [`Self::answer`], for an input that is no case.
    pub(crate) fn answer_to(
        &mut self,
        input: &[u8],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Fault> {
        let (mut kept, _) = self.spooled_answer(Feed::Bytes(input), Bytes(0), cancelled)?;
        read_all(&mut kept)
    }

    /// Judges the program on an input that is no case. Also gives its output.
    pub(crate) fn try_on(
        &mut self,
        input: &[u8],
        answer: &[u8],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(CaseResult, Vec<u8>), Fault> {
        let (judge, feed) = (self.judge, Feed::Bytes(input));
        let attempt = self.run(Job {
            feed,
            call: Call::Solution,
            answer_size: Bytes(answer.len() as u64),
            cancelled,
            read: &mut read_all,
        })?;
        let compare = |output: &[u8]| {
            compare::compare(judge.problem.common_rules().comparison, answer, output)
                .expect("memory can be read")
        };
        let compared = Attempt {
            outcome: attempt.outcome,
            failure: attempt.failure,
            output: attempt.output.as_deref().map(compare),
            rerun: attempt.rerun,
        };
        let result = conclude(judge, feed, self, compared);
        Ok((result, attempt.output.unwrap_or_default()))
    }

    fn spooled_answer(
        &mut self,
        feed: Feed,
        answer_size: Bytes,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(SpooledTempFile, Bytes), Fault> {
        let judge = self.judge;
        let read = &mut |output: &mut dyn Read| {
            let mut kept = SpooledTempFile::new(ANSWER_IN_MEMORY);
            let size = io::copy(output, &mut kept).and_then(|size| kept.rewind().map(|()| size));
            Ok((kept, Bytes(size.map_err(Fault::Output)?)))
        };
        let Attempt {
            outcome,
            failure,
            output,
            ..
        } = self.run(Job {
            feed,
            call: Call::Solution,
            answer_size,
            cancelled,
            read,
        })?;
        let (verdict, message) = match (failure, output) {
            (None, Some(answer)) => return Ok(answer),
            (None, None) => (Verdict::WrongAnswer, no_output_file(judge)),
            (Some(failure), _) => (failure.verdict, failure.message),
        };
        Err(Fault::Reference {
            verdict,
            message,
            stderr: outcome.stderr,
        })
    }
}

/// `None` if the case was cancelled.
pub(super) fn judge(
    judge: &Judge,
    case: &Case,
    live: bool,
    candidate: &mut Runner,
    reference: Option<&mut Runner>,
    cancelled: &dyn Fn() -> bool,
) -> Option<CaseResult> {
    match attempt(judge, case, live, candidate, reference, cancelled) {
        Ok(attempt) => Some(conclude(judge, Feed::Case(case), candidate, attempt)),
        Err(Fault::Cancelled) => None,
        Err(fault) => Some(CaseResult::faulted(judge, case, fault)),
    }
}

fn attempt(
    judge: &Judge,
    case: &Case,
    live: bool,
    candidate: &mut Runner,
    reference: Option<&mut Runner>,
    cancelled: &dyn Fn() -> bool,
) -> Result<Attempt<compare::Outcome>, Fault> {
    let problem = judge.problem;
    let compare = |answer: &mut dyn Read, output: &mut dyn Read| {
        compare::compare(problem.common_rules().comparison, answer, output).map_err(|error| {
            match error {
                CompareError::Answer(cause) => {
                    judge.unreadable(&problem.new_answer_path(case), cause)
                }
                CompareError::Output(cause) => Fault::Output(cause),
            }
        })
    };
    if let Some(reference) = reference.filter(|_| live || !case.has_answer()) {
        let (mut answer, answer_size) = reference.answer(case, cancelled)?;
        let read = &mut |output: &mut dyn Read| {
            answer.rewind().map_err(Fault::Output)?;
            compare(&mut answer, output)
        };
        return candidate.run(Job {
            feed: Feed::Case(case),
            call: Call::Solution,
            answer_size,
            cancelled,
            read,
        });
    }
    // With no answer and no reference this fails to open, so the case can't pass.
    let path = problem.new_answer_path(case);
    let answer = judge.open(&path)?;
    let answer_size = Bytes(answer.len_hint());
    let mut unread = Some(answer);
    let read = &mut |output: &mut dyn Read| {
        compare(
            &mut unread.take().map_or_else(|| judge.open(&path), Ok)?,
            output,
        )
    };
    candidate.run(Job {
        feed: Feed::Case(case),
        call: Call::Solution,
        answer_size,
        cancelled,
        read,
    })
}

fn conclude(
    judge: &Judge,
    feed: Feed,
    candidate: &Runner,
    attempt: Attempt<compare::Outcome>,
) -> CaseResult {
    let Attempt {
        outcome,
        failure,
        output,
        rerun,
    } = attempt;
    let mut result = match feed {
        Feed::Case(case) => CaseResult::skipped(case),
        Feed::Bytes(_) => CaseResult::unnamed(),
    };
    result.usage = Some(Usage {
        cpu: outcome.cpu,
        wall: outcome.wall,
        memory: outcome.memory,
    });
    result.rerun = rerun;
    let (verdict, message, mismatch) = match (failure, output) {
        (None, Some(compare::Outcome::Match { largest_error })) => {
            (result.verdict, result.credit, result.share) = (Verdict::Accepted, Credit::Full, 1.0);
            result.largest_error = largest_error;
            result.message = result
                .usage
                .and_then(|usage| near_miss(usage, candidate.entrant.limits));
            return result;
        }
        (None, Some(compare::Outcome::Mismatch(mismatch))) => {
            (Verdict::WrongAnswer, mismatch.summary(), Some(mismatch))
        }
        (None, None) => (Verdict::WrongAnswer, no_output_file(judge), None),
        (Some(failure), output) => {
            if failure.verdict == Verdict::RuntimeError
                && matches!(output, Some(compare::Outcome::Match { .. }))
            {
                result.hints.push(
                    "the output is right, but a program must also end with exit code 0".into(),
                );
            }
            (failure.verdict, failure.message, None)
        }
    };
    result.hints.extend(
        mismatch
            .iter()
            .flat_map(|mismatch| &mismatch.hints)
            .map(ToString::to_string),
    );
    result
        .hints
        .extend(hints(judge, candidate, verdict, &outcome));
    (result.verdict, result.message) = (verdict, Some(message));
    result.evidence = Some(match feed {
        Feed::Case(case) => Evidence::gather(judge, case, mismatch, outcome.stderr),
        Feed::Bytes(input) => Evidence::of_bytes(input, mismatch, outcome.stderr),
    });
    result
}

pub(super) fn read_all(output: &mut dyn Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    output.read_to_end(&mut bytes).map_err(Fault::Output)?;
    Ok(bytes)
}

fn no_output_file(judge: &Judge) -> String {
    format!(
        "it didn't write the file {}",
        judge.problem.files.output.as_deref().unwrap_or_default()
    )
}

pub(crate) fn near_miss(usage: Usage, limits: Limits) -> Option<String> {
    let time = usage.cpu.as_secs_f64() / limits.time.as_secs_f64();
    let memory = usage.memory.0 as f64 / limits.memory.0 as f64;
    let (share, limit) = if time >= memory {
        (time, "time")
    } else {
        (memory, "memory")
    };
    (share >= NEAR_MISS)
        .then(|| format!("used {:.0}% of the {limit} limit", (share * 100.0).floor()))
}

/// Likely causes that the output alone doesn't show.
fn hints(judge: &Judge, candidate: &Runner, verdict: Verdict, outcome: &Outcome) -> Vec<String> {
    let (files, diagnosis) = (&judge.problem.files, candidate.diagnosis());
    let mut hints = Vec::new();
    if let Some(name) = diagnosis.input_file.filter(|_| files.input.is_none()) {
        hints.push(format!(
            "the program seems to open {name}, but this problem's input comes on standard input"
        ));
    }
    if let Some(name) = diagnosis
        .output_file
        .filter(|_| files.output.is_none() && verdict == Verdict::WrongAnswer)
    {
        hints.push(format!(
            "the program seems to write {name}, but this problem's output goes to standard output"
        ));
    }
    // An exception that ends only one thread leaves the exit code at 0.
    if verdict == Verdict::WrongAnswer
        && let Some(exception) = diagnosis.exception(&outcome.stderr)
    {
        hints.push(format!("standard error shows an exception: {exception}"));
    }
    if verdict == Verdict::TimeLimit && outcome.cpu < outcome.wall / 10 {
        hints.push(
            "it was mostly idle: asleep, deadlocked, or waiting for something that never comes"
                .into(),
        );
    }
    if verdict == Verdict::RuntimeError
        && judge.level != oj_sandbox::Level::Off
        && met_the_sandbox(&outcome.stderr)
    {
        hints.push(
            "in the sandbox a program reads only its own files, and writes only new files in its \
             working folder and TMPDIR; --allow-read PATH shows it more"
                .into(),
        );
    }
    hints
}

fn met_the_sandbox(stderr: &Captured) -> bool {
    let signs = [
        "Permission denied",
        "Read-only file system",
        "error while loading shared libraries",
    ];
    signs
        .iter()
        .any(|sign| memchr::memmem::find(stderr.tail(), sign.as_bytes()).is_some())
}
