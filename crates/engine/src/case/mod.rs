//! From one case to its verdict: get the answer, run the solution, and judge what came out.

mod answer;
mod attached;
mod check;
mod checker;
mod command_faults;
mod dialogue;
mod handed_in;
mod hints;
mod interaction;
mod line_credit;
mod manager;
mod other_outputs;
mod passes;
mod patterns;
mod recording;
mod summary;
mod terminal;
mod transcript;
mod typed;
mod unit;
mod unjudged;
mod validators;

use std::io::Read;
use std::path::Path;

pub(crate) use answer::{Answers, rejection_of_file};
pub(crate) use attached::Streams;
pub(crate) use check::{CheckError, check_tools_and_driver};
use grader_compare::protocol::Decision;
use grader_compare::{CompareError, Compared, compare};
use grader_files::CaseFile;
use grader_model::{
    Answer, Case, CaseKind, CaseResult, Cause, Comment, Comparison, Credit, ExpectedExit, Hint,
    Mismatch, Problem, Sample, Stream, Usage, Verdict,
};
use oj_sandbox::{Bytes, Exit};
use passes::Pass;
pub(crate) use patterns::check_answers;
pub use summary::FailedCase;
pub(crate) use summary::summary_of;
use unjudged::Sampled;
pub(crate) use validators::{
    DescribedValidator, InputRejection, ValidatorInfo, ValidatorRunners, Validators,
};

use crate::run::{
    Context, Execution, Invocation, RunError, RunInput, Runnable, Runner, Spool, Text, evidence_of,
    failed, judge_error, read_all,
};
use crate::scheduler::Cancelled;

/// One worker's runners for a solution and for the problem's checkers.
pub(crate) struct CaseJudge<'a> {
    context: &'a Context<'a>,
    problem: &'a Problem,
    submitted: &'a Runnable,
    /// The runner of the build that the current case needs.
    pub solution: Runner<'a>,
    /// The runners of the solution's other builds, which keep their sandboxes.
    idle: Vec<Runner<'a>>,
    /// One for each of the context's checkers.
    checkers: Vec<Runner<'a>>,
    /// Multiplies each case's time limit.
    pub time_factor: f64,
}

impl<'a> CaseJudge<'a> {
    pub(crate) fn new(context: &'a Context<'a>, solution: &'a Runnable) -> Self {
        let runner = |program| Runner::new(context, program);
        let checkers = context.checkers.iter().map(|each| runner(&each.runnable));
        Self {
            context,
            problem: context.problem,
            submitted: solution,
            solution: runner(solution),
            idle: Vec::new(),
            checkers: checkers.collect(),
            time_factor: 1.0,
        }
    }

    /// Judges the solution on a case. If there is a `reference`, its outputs serve as the answer.
    /// Gives `None` if the case was cancelled.
    pub(crate) fn judge_case(
        &mut self,
        case: &Case,
        reference: Option<&mut CaseJudge>,
        cancelled: Cancelled,
    ) -> Option<CaseResult> {
        let judged = self
            .select_build(case)
            .and_then(|()| self.judge_kind(case, reference, cancelled));
        let result = match judged {
            Ok(result) => result,
            Err(RunError::Cancelled) => return None,
            Err(error) => error.into_result(),
        };
        tracing::debug!(program = self.solution.runnable.name, case = &*case.name, verdict = %result.verdict, "judged");
        Some(result)
    }

    /// Judges a case on the build that has been selected.
    fn judge_kind(
        &mut self,
        case: &Case,
        reference: Option<&mut CaseJudge>,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        match &case.kind {
            CaseKind::Typed if self.checkers.is_empty() => self.judge_typed(case, cancelled),
            CaseKind::Run | CaseKind::Typed | CaseKind::Command => {
                self.judge_run(case, reference, cancelled)
            }
            CaseKind::Dialogue(steps) => self.judge_dialogue(case, steps, cancelled),
            CaseKind::UnitTest(test) => self.judge_unit_test(case, test, cancelled),
            CaseKind::Check(check) => self.judge_check(case, check, cancelled),
        }
    }

    /// Makes `self.solution` the runner of the build that `case` needs, under that case's limits.
    fn select_build(&mut self, case: &Case) -> Result<(), RunError> {
        let build = self.submitted.for_purpose(case.purpose());
        let build = build.map_err(|why| RunError::NotBuilt(why.clone()))?;
        let runs_it = |runner: &Runner| std::ptr::eq(runner.runnable, build);
        if !runs_it(&self.solution) {
            let runner = match self.idle.iter().position(runs_it) {
                Some(index) => self.idle.swap_remove(index),
                None => Runner::new(self.context, build),
            };
            self.idle
                .push(std::mem::replace(&mut self.solution, runner));
        }
        let mut limits = self.context.limits_on(case, build.limits);
        limits.time = limits.time.mul_f64(self.time_factor);
        self.solution.set_limits(limits);
        Ok(())
    }

    /// Runs the solution once, and judges its outputs.
    fn judge_run(
        &mut self,
        case: &Case,
        reference: Option<&mut CaseJudge>,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        let live = reference.map(|reference| reference.answers(case, cancelled));
        let live = live.transpose()?;
        let case = live.as_ref().map_or(case, |live| &live.case);
        let (input, has_checkers) = (RunInput::Case(case), !self.checkers.is_empty());
        let answer = match (&case.expected.stdout, &live) {
            (Answer::Ignored, _) if self.problem.interactor.is_none() => {
                return self.run_ignoring_output(input, cancelled);
            }
            (_, Some(live)) => Text::Spool(&live.stdout),
            // A missing answer fails to open, so such a case can never pass.
            (Answer::Missing(path), None) if !has_checkers => {
                Text::File(path.as_deref().unwrap_or(Path::new("")))
            }
            _ => Text::answer_of(case),
        };
        if let Some(outputs) = &self.submitted.outputs {
            return self.judge_handed_in(case, outputs, answer, cancelled);
        }
        match has_checkers {
            false if self.problem.rules(case).line_weights.is_some() => {
                self.judge_by_lines(case, answer, cancelled)
            }
            true => Ok(self.check(input, answer, cancelled)?.0),
            false => self.compare_while_running(input, answer, cancelled),
        }
    }

    fn run_ignoring_output(
        &mut self,
        input: RunInput,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        let invocation = Invocation::solution(self.problem, input, input.stdin(), Bytes(0));
        let (mut run, output) = self.solution.run(&invocation, cancelled, Spool::read)?;
        let mut result = run.failure.take().map_or(accepted(Credit::Full), failed);
        // A command that is judged by its exit code, such as `make test`, says here what went wrong.
        if let (true, Some(output)) = (result.verdict.is_failure(), &output) {
            evidence_of(&mut result).output = Some(Text::Spool(output).sample(self.context));
        }
        self.complete(input, result, &run, None)
    }

    /// Judges the solution on an input that is no case, and also gives its output.
    pub(crate) fn judge_input(
        &mut self,
        input: &[u8],
        answer: &[u8],
        cancelled: Cancelled,
    ) -> Result<(CaseResult, Vec<u8>), RunError> {
        let (input, size) = (RunInput::Bytes(input), Bytes(answer.len() as u64));
        if !self.checkers.is_empty() {
            let (result, output) = self.check(input, Text::Bytes(answer), cancelled)?;
            return Ok((result, output.unwrap_or(Spool::EMPTY).into_bytes()?));
        }
        let invocation = Invocation::solution(self.problem, input, input.stdin(), size);
        let (run, output) = self.solution.run(&invocation, cancelled, read_all)?;
        let comparison = input.rules(self.problem).comparison;
        let answer = Text::Bytes(answer);
        let against = |output| compare_as_saved(self.context, comparison, answer, || Ok(output));
        let compared = output.as_deref().map(against).transpose()?;
        let result = self.result_of_comparison(input, run, compared)?;
        let output = output.unwrap_or_default();
        let start = || Text::Bytes(&output).sample(self.context);
        Ok((
            unjudged::keep(result, start, || Some(answer.sample(self.context))),
            output,
        ))
    }

    /// Judges the solution on an input that has no answer. Only a crash, a limit or a checker can fail it.
    pub(crate) fn judge_without_answer(
        &mut self,
        input: &[u8],
        cancelled: Cancelled,
    ) -> Result<(CaseResult, Vec<u8>), RunError> {
        if self.problem.interactor.is_some() || self.problem.passes.get() > 1 {
            return self.judge_input(input, &[], cancelled);
        }
        let given = RunInput::Bytes(input);
        let invocation = Invocation::solution(self.problem, given, given.stdin(), Bytes(0));
        let (mut run, output) = self.solution.run(&invocation, cancelled, read_all)?;
        let result = match (run.failure.take(), &output) {
            (Some(cause), _) => failed(cause),
            (None, None) => failed(missing_output_file(self.problem)),
            // A checker that reads the answer gets the program's own output, which it can still find invalid.
            (None, Some(output)) if !self.checkers.is_empty() => {
                return self.judge_input(input, output, cancelled);
            }
            (None, Some(_)) => accepted(Credit::Full),
        };
        Ok((
            self.complete(given, result, &run, None)?,
            output.unwrap_or_default(),
        ))
    }

    fn compare_while_running(
        &mut self,
        input: RunInput,
        answer: Text,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        let context = self.context;
        let opened = answer.open(context)?;
        let size = Bytes(opened.len_hint());
        let invocation = Invocation::solution(self.problem, input, input.stdin(), size);
        // Fixtures are copied as they were saved, so a right output may have their CRLF too.
        let has_fixtures = !invocation.case_files.is_empty();
        if has_fixtures && opened.saved_as().is_some() {
            let (run, output) = self.solution.run(&invocation, cancelled, Spool::read)?;
            let comparison = input.rules(self.problem).comparison;
            let against =
                |output: &Spool| compare_as_saved(context, comparison, answer, || output.open());
            let result =
                self.result_of_comparison(input, run, output.as_ref().map(against).transpose()?)?;
            let start = || Text::Spool(&output.unwrap_or(Spool::EMPTY)).sample(context);
            return Ok(unjudged::keep(result, start, || None));
        }
        let (mut unread, mut printed) = (Some(opened), Sample::default());
        let (run, compared) = self.solution.run(&invocation, cancelled, |output| {
            let opened = unread.take().map_or_else(|| answer.open(context), Ok)?;
            compare_with(
                context,
                input.rules(context.problem).comparison,
                answer,
                opened,
                Sampled::new(output, &mut printed),
            )
        })?;
        let result = self.result_of_comparison(input, run, compared)?;
        Ok(unjudged::keep(result, || printed, || None))
    }

    fn result_of_comparison(
        &self,
        input: RunInput,
        mut run: Execution,
        compared: Option<Compared>,
    ) -> Result<CaseResult, RunError> {
        let result = match (run.failure.take(), compared) {
            (None, Some(Compared::Match { largest_error })) => CaseResult {
                largest_error,
                ..accepted(Credit::Full)
            },
            (None, Some(Compared::Mismatch(mismatch, hints))) => CaseResult {
                hints: hints.iter().map(Hint::from).collect(),
                ..different(Stream::Output, *mismatch)
            },
            (None, None) => failed(missing_output_file(self.problem)),
            (Some(cause), compared) => {
                let mut result = failed(cause);
                let is_right = matches!(compared, Some(Compared::Match { .. }));
                let expects_zero = input
                    .case()
                    .is_none_or(|case| case.expected.exit.code() == Some(0));
                if is_right && expects_zero && result.verdict == Verdict::RuntimeError {
                    let hint = "the output is right, but a program must also end with exit code 0";
                    result.hints.push(Hint::new(hint));
                }
                result
            }
        };
        self.complete(input, result, &run, None)
    }

    /// Has the interactor and the checkers judge a run, and also gives the output that they judged.
    fn check(
        &mut self,
        input: RunInput,
        answer: Text,
        cancelled: Cancelled,
    ) -> Result<(CaseResult, Option<Spool>), RunError> {
        let (context, problem) = (self.context, self.problem);
        let answer_size = Bytes(answer.open(context)?.len_hint());
        let (mut run, checked) =
            self.run_passes(Pass::first(input, answer, cancelled), answer_size)?;
        let (decision, share) = (checked.result.map(|result| result.decision), checked.share);
        let credit = decision.as_ref().map(|decision| decision.credit);
        let mut result = match (run.failure.take(), credit) {
            (Some(cause), _) => failed(cause),
            (None, None) => failed(missing_output_file(problem)),
            (None, Some(credit)) => credited(problem, credit, share),
        };
        if result.verdict.is_failure() {
            let (evidence, later_input) = (evidence_of(&mut result), checked.later_input);
            if let (Some(output), Some(_), None) = (&checked.output, &decision, &checked.transcript)
            {
                evidence.output = Some(Text::Spool(output).sample(context));
                // The stored answer goes with the first pass's input, and with no later one.
                evidence.answer = later_input.is_none().then(|| answer.sample(context));
            }
            evidence.transcript = checked.transcript;
            evidence.later_input = later_input.map(|input| Text::Spool(&input).sample(context));
            if problem.passes.get() > 1 && result.verdict != Verdict::Partial {
                result.pass = checked.pass;
            }
        }
        result.comment = decision.and_then(comment_of);
        let result = self.complete(input, result, &run, checked.hint)?;
        let start =
            || Text::Spool(checked.output.as_ref().unwrap_or(&Spool::EMPTY)).sample(context);
        let own_answer = || input.case().is_none().then(|| answer.sample(context));
        Ok((unjudged::keep(result, start, own_answer), checked.output))
    }

    /// Checks what else the case expects of a run whose output passed, and adds the run's measurements.
    /// A failure also gets its standard error, and `hint` or else the usual hints.
    fn complete(
        &self,
        input: RunInput,
        mut result: CaseResult,
        run: &Execution,
        hint: Option<Hint>,
    ) -> Result<CaseResult, RunError> {
        let outcome = &run.outcome;
        if result.verdict == Verdict::WrongAnswer
            && let (Some(case), Exit::Code(code)) = (input.case(), outcome.exit)
        {
            match case.expected.exit {
                ExpectedExit::Suffices(enough) if code == enough => result = accepted(Credit::Full),
                // An uncaught exception explains a wrong output better than a diff does.
                ExpectedExit::Suffices(_) | ExpectedExit::AnyCode if code != 0 => {
                    let cause = self.solution.crash(outcome, self.solution.limits);
                    if !matches!(
                        cause,
                        Cause::Crash {
                            exception: None,
                            ..
                        }
                    ) {
                        result = failed(cause);
                    }
                }
                _ => {}
            }
        }
        if result.credit != Credit::Nothing
            && let Some(case) = input.case()
            && let Some(failure) = other_outputs::first_failure(&self.solution, case, outcome)?
        {
            result = failure;
        }
        if result.verdict.is_failure()
            && let Some(denial) = outcome.denial
        {
            let remedy = "grade where the `namespaces` sandbox works (see `grader doctor`)";
            result = judge_error(format!("{denial}; {remedy}"));
        }
        if result.verdict.is_failure()
            && let Some(fault) = input
                .case()
                .and_then(|it| self.fault_in_command(it, outcome))
        {
            result = judge_error(fault);
        }
        let usage = Usage {
            cpu: outcome.cpu,
            wall: outcome.wall,
            memory: outcome.memory,
        };
        (result.usage, result.rerun) = (Some(usage), run.rerun);
        if result.verdict.is_failure() {
            let usual = || hints::of_run(&self.solution, result.verdict, outcome);
            let hints = hint.map_or_else(usual, |hint| vec![hint]);
            result.hints.extend(hints);
            evidence_of(&mut result).stderr = self.solution.runnable.stderr_sample(&outcome.stderr);
        } else {
            result.cause = Cause::near_limit(usage, self.solution.limits).map(Box::new);
            if self.context.keeps_stderr && outcome.stderr.total() > 0 {
                evidence_of(&mut result).stderr =
                    self.solution.runnable.stderr_sample(&outcome.stderr);
            }
        }
        Ok(result)
    }
}

pub(crate) fn accepted(credit: Credit) -> CaseResult {
    CaseResult {
        verdict: Verdict::Accepted,
        credit,
        share: 1.0,
        ..CaseResult::default()
    }
}

/// The result of an output that earns `credit`, which is this `share` of its case.
fn credited(problem: &Problem, credit: Credit, share: f64) -> CaseResult {
    match credit {
        Credit::Nothing => rejected(problem),
        _ if share >= 1.0 => accepted(credit),
        _ => CaseResult {
            credit,
            share,
            ..failed(Cause::PartialCredit { share })
        },
    }
}

/// The result of a run in which `stream` differs from what is expected.
fn different(stream: Stream, mismatch: Mismatch) -> CaseResult {
    let difference = mismatch.difference();
    let mut result = failed(Cause::Different { stream, difference });
    evidence_of(&mut result).mismatch = Some(mismatch);
    result
}

fn rejected(problem: &Problem) -> CaseResult {
    let interactive = problem.interactor.is_some();
    failed(Cause::Rejected { interactive })
}

fn missing_output_file(problem: &Problem) -> Cause {
    let name = problem.files.output.clone().unwrap_or_default();
    Cause::MissingFile { name }
}

fn comment_of(decision: Decision) -> Option<Box<Comment>> {
    (decision.comment != Comment::default()).then(|| Box::new(decision.comment))
}

/// Compares `output` with the text `answer`, which the caller has `opened`.
fn compare_with(
    context: &Context,
    comparison: Comparison,
    answer: Text,
    opened: CaseFile,
    output: impl Read,
) -> Result<Compared, RunError> {
    compare(comparison, opened, output).map_err(|error| match error {
        CompareError::Answer(cause) => answer.unreadable(context, cause),
        CompareError::Output(cause) => RunError::Output(cause),
        CompareError::BadAnswer(cause) => RunError::BadAnswer(cause),
    })
}

/// Compares an output with `answer` as plain text. One that equals the answer as it was saved matches too.
fn compare_as_saved<R: Read>(
    context: &Context,
    comparison: Comparison,
    answer: Text,
    mut open_output: impl FnMut() -> Result<R, RunError>,
) -> Result<Compared, RunError> {
    let plain = answer.open(context)?;
    let was_converted = plain.saved_as().is_some();
    let compared = compare_with(context, comparison, answer, plain, open_output()?)?;
    if was_converted && matches!(compared, Compared::Mismatch(..)) {
        let raw = answer.open_raw(context)?;
        let as_saved = compare_with(context, comparison, answer, raw, open_output()?)?;
        if matches!(as_saved, Compared::Match { .. }) {
            return Ok(as_saved);
        }
    }
    Ok(compared)
}

/// The result of a comparison that failed, without its hints, which speak of a solution's standard output.
fn difference(stream: Stream, compared: Compared) -> Option<CaseResult> {
    match compared {
        Compared::Match { .. } => None,
        Compared::Mismatch(mismatch, _) => Some(different(stream, *mismatch)),
    }
}
