//! Judges a run by the problem's interactor and checkers, over as many passes as they ask for.

use std::num::NonZeroU32;
use std::path::PathBuf;

use grader_compare::protocol::{Decision, ProtocolError};
use grader_model::{Credit, Hint, Protocol, Sample, Transcript};
use oj_sandbox::Bytes;

use super::checker::{self, CheckerResult, Feedback, MESSAGE_BYTES};
use super::{CaseJudge, interaction, manager};
use crate::run::{Execution, Invocation, Role, RunError, RunInput, Spool, Text};
use crate::scheduler::Cancelled;

/// What the interactor and the checkers made of a case's last pass.
#[derive(Default)]
pub(super) struct Checked {
    /// Absent if the program failed, or wrote no output file.
    pub result: Option<CheckerResult>,
    /// The fraction of the case that the decision gives.
    pub share: f64,
    /// The program's output, or else what a testlib interactor wrote.
    pub output: Option<Spool>,
    pub transcript: Option<Transcript>,
    pub hint: Option<Hint>,
    pub pass: Option<NonZeroU32>,
    /// The input of this pass, unless that is the case's own.
    pub later_input: Option<Spool>,
}

/// What one pass starts from.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub input: RunInput<'a>,
    pub stdin: Text<'a>,
    pub answer: Text<'a>,
    pub feedback: &'a [(PathBuf, Spool)],
    pub cancelled: Cancelled<'a>,
    /// Whether the files that the solution writes will be listed.
    pub tracks_files: bool,
}

impl<'a> Pass<'a> {
    pub(super) fn first(input: RunInput<'a>, answer: Text<'a>, cancelled: Cancelled<'a>) -> Self {
        Self {
            input,
            stdin: input.stdin(),
            answer,
            feedback: &[],
            cancelled,
            tracks_files: false,
        }
    }
}

impl CaseJudge<'_> {
    /// Runs passes from the `first` until one ends the case. The run has the greatest time and memory of any.
    pub(super) fn run_passes(
        &mut self,
        first: Pass,
        answer_size: Bytes,
    ) -> Result<(Execution, Checked), RunError> {
        let (last, input) = (self.problem.passes, first.input);
        let (mut later_input, mut feedback, mut earlier) =
            (None, Feedback::new(), None::<Execution>);
        for number in 1..=last.get() {
            let pass = Pass {
                stdin: later_input.as_ref().map_or(first.stdin, Text::Spool),
                feedback: &feedback,
                ..first
            };
            let (mut run, mut checked) = self.run_solution(pass, answer_size)?;
            if let Some(output) = &checked.output
                && run.failure.is_none()
                && !checked.result.as_ref().is_some_and(CheckerResult::rejects)
            {
                let of_checkers = self.run_checkers(pass, output)?;
                checked.result = stricter(checked.result, of_checkers);
            }
            if let Some(earlier) = earlier {
                let outcome = &mut run.outcome;
                outcome.cpu = outcome.cpu.max(earlier.outcome.cpu);
                outcome.wall = outcome.wall.max(earlier.outcome.wall);
                outcome.memory = outcome.memory.max(earlier.outcome.memory);
                run.rerun |= earlier.rerun;
            }
            (checked.pass, checked.later_input) = (NonZeroU32::new(number), later_input.take());
            let Some(result) = &mut checked.result else {
                return Ok((run, checked));
            };
            let Some((next_input, next_feedback)) = result.next_pass.take() else {
                let share = self.share(input, &result.decision);
                checked.share = share.map_err(|error| self.broken(error))?;
                return Ok((run, checked));
            };
            (later_input, feedback, earlier) = (Some(next_input), next_feedback, Some(run));
        }
        let is_setting = self.problem.package.is_none();
        Err(self.broken(ProtocolError::TooManyPasses { last, is_setting }))
    }

    /// Runs the solution, against the interactor if there is one. No checker has run yet.
    pub(super) fn run_solution(
        &mut self,
        pass: Pass,
        answer_size: Bytes,
    ) -> Result<(Execution, Checked), RunError> {
        let (solution, first) = (&mut self.solution, self.context.checkers.first());
        let Some(interactor) = first.filter(|first| first.role == Role::Interactor) else {
            let invocation = Invocation {
                tracks_files: pass.tracks_files,
                ..Invocation::solution(self.problem, pass.input, pass.stdin, answer_size)
            };
            let (run, output) = solution.run(&invocation, pass.cancelled, Spool::read)?;
            let checked = Checked {
                output,
                ..Checked::default()
            };
            return Ok((run, checked));
        };
        let partner = &mut self.checkers[0];
        let (run, mut checked) = match interactor.settings.protocol {
            Protocol::Cms => manager::run(solution, partner, interactor, pass)?,
            _ => interaction::run(solution, partner, interactor, pass)?,
        };
        if interactor.settings.protocol == Protocol::Testlib {
            checked.output = Some(checker::interactor_output(partner)?);
        }
        if run.failure.is_some() {
            checked.result = None;
        }
        Ok((run, checked))
    }

    /// The checkers' result for an output. Absent if there is no checker.
    pub(super) fn run_checkers(
        &mut self,
        pass: Pass,
        output: &Spool,
    ) -> Result<Option<CheckerResult>, RunError> {
        let mut strictest = None;
        for (checker, runner) in self.context.checkers.iter().zip(&mut self.checkers) {
            if checker.role != Role::Checker {
                continue;
            }
            let invocation = checker::invocation(checker, &self.solution, pass, Some(output));
            let (run, stdout) = runner.capture(&invocation, MESSAGE_BYTES, pass.cancelled)?;
            let result = checker::read_result(runner, checker, &run.outcome, run.failure, &stdout)?;
            if result.rejects() {
                return Ok(Some(result));
            }
            strictest = stricter(strictest, Some(result));
        }
        Ok(strictest)
    }

    pub(super) fn share(&self, input: RunInput, decision: &Decision) -> Result<f64, ProtocolError> {
        if decision.scored_a_failure && self.problem.forbids_scoring_a_failure(input.case()) {
            return Err(ProtocolError::ScoredAFailure);
        }
        Ok(self.problem.share(input.case(), decision.credit)?)
    }

    pub(super) fn broken(&self, error: ProtocolError) -> RunError {
        let last = self.context.checkers.last().expect("a checker has decided");
        RunError::Protocol(last.role, error, Sample::default())
    }
}

/// Of two checkers, the later decides, unless it merely accepts what the earlier scored or continued.
fn stricter(earlier: Option<CheckerResult>, later: Option<CheckerResult>) -> Option<CheckerResult> {
    let merely_accepts = |result: &CheckerResult| {
        result.decision.credit == Credit::Full && result.next_pass.is_none()
    };
    match (earlier, later) {
        (Some(earlier), Some(later)) if merely_accepts(&later) && !merely_accepts(&earlier) => {
            Some(earlier)
        }
        (earlier, later) => later.or(earlier),
    }
}
