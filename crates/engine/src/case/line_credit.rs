//! Cases in which each right line of the output earns a part.

use grader_compare::share_of_lines;
use grader_model::{Case, CaseResult, Credit, Dialect, LineRule, Verdict};
use oj_sandbox::Bytes;

use super::{CaseJudge, compare_as_saved, credited};
use crate::run::{Invocation, RunError, RunInput, Text, read_all};
use crate::scheduler::Cancelled;

impl CaseJudge<'_> {
    pub(super) fn judge_by_lines(
        &mut self,
        case: &Case,
        answer: Text,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        let (context, input) = (self.context, RunInput::Case(case));
        let size = Bytes(answer.open(context)?.len_hint());
        let invocation = Invocation::solution(self.problem, input, input.stdin(), size);
        let (run, output) = self.solution.run(&invocation, cancelled, read_all)?;
        let comparison = self.problem.rules(case).comparison;
        let against = |output| compare_as_saved(context, comparison, answer, || Ok(output));
        let compared = output.as_deref().map(against).transpose()?;
        let result = self.result_of_comparison(input, run, compared)?;
        self.with_credit_for_lines(case, result, answer, &output.unwrap_or_default())
    }

    /// Gives a failed result what its right lines earn, if the case has such credit.
    pub(super) fn with_credit_for_lines(
        &self,
        case: &Case,
        result: CaseResult,
        answer: Text,
        output: &[u8],
    ) -> Result<CaseResult, RunError> {
        let rules = self.problem.rules(case);
        let Some(weights) = &rules.line_weights else {
            return Ok(result);
        };
        let answer = read_all(&mut answer.open(self.context)?)?;
        let share = share_of_lines(rules.comparison, weights, &answer, output)?;
        let Some(share) = share.filter(|&share| share > 0.0) else {
            return Ok(result);
        };
        let credit = Credit::Share(share);
        Ok(match result.verdict {
            Verdict::WrongAnswer => {
                let credited = credited(self.problem, credit, share);
                let evidence = result.evidence.filter(|_| credited.verdict.is_failure());
                CaseResult {
                    usage: result.usage,
                    rerun: result.rerun,
                    evidence,
                    ..credited
                }
            }
            // This one rule also pays for the lines that a program printed before it failed.
            Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::RuntimeError
                if rules.comparison.dialect == Dialect::Dmoj(LineRule::LineCount) =>
            {
                CaseResult {
                    credit,
                    share,
                    ..result
                }
            }
            _ => result,
        })
    }
}
