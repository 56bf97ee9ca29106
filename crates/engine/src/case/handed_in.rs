//! Judges an output that was handed in, where no program is run.

use grader_compare::Compared;
use grader_files::CaseFile;
use grader_model::{Case, CaseResult, Credit, Stream};
use oj_sandbox::Bytes;

use super::passes::Pass;
use super::{CaseJudge, accepted, comment_of, compare_as_saved, credited, different};
use crate::run::{RunError, RunInput, Spool, SubmittedOutputs, Text, evidence_of, failed};
use crate::scheduler::Cancelled;

impl CaseJudge<'_> {
    pub(super) fn judge_handed_in(
        &mut self,
        case: &Case,
        outputs: &SubmittedOutputs,
        answer: Text,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        let (context, input) = (self.context, RunInput::Case(case));
        let limit = self
            .solution
            .limits
            .output_for(Bytes(answer.open(context)?.len_hint()));
        let output = match outputs.read(case, limit)? {
            Ok(bytes) => CaseFile::plain(bytes, context.raw),
            Err(cause) => return Ok(failed(cause)),
        };
        if self.checkers.is_empty() {
            let comparison = self.problem.rules(case).comparison;
            let result = match compare_as_saved(context, comparison, answer, || Ok(&output[..]))? {
                Compared::Match { largest_error } => CaseResult {
                    largest_error,
                    ..accepted(Credit::Full)
                },
                Compared::Mismatch(mismatch, _) => different(Stream::Output, *mismatch),
            };
            return self.with_credit_for_lines(case, result, answer, &output);
        }
        let output = Spool::Memory(output);
        let checked = self.run_checkers(Pass::first(input, answer, cancelled), &output)?;
        let decision = checked.expect("there is a checker").decision;
        let share = self
            .share(input, &decision)
            .map_err(|error| self.broken(error))?;
        let mut result = credited(self.problem, decision.credit, share);
        if result.verdict.is_failure() {
            let evidence = evidence_of(&mut result);
            evidence.output = Some(Text::Spool(&output).sample(context));
            evidence.answer = Some(answer.sample(context));
        }
        result.comment = comment_of(decision);
        Ok(result)
    }
}
