//! Tries a program on one input, and decides whether it has failed there.

use std::time::Duration;

use grader_model::{Better, CaseResult, Cause, Credit, Verdict};

use super::finding::Finding;
use crate::case::CaseJudge;
use crate::jobs::tools::{Answered, NoVerdict, ToolRunners};
use crate::scheduler::Cancelled;

/// Checkers print about ten decimals.
const SCORE_SLACK: f64 = 1e-9;

pub(super) struct Worker<'a> {
    pub tools: ToolRunners<'a>,
    pub candidate: CaseJudge<'a>,
    pub time_rule: Option<TimeRule>,
}

/// A time limit that follows the reference's own time, so that an endless loop costs little.
#[derive(Clone, Copy, Default)]
pub(crate) struct TimeRule {
    /// What the reference took when it started cold.
    pub start_up: Duration,
}

impl TimeRule {
    const FACTOR: u32 = 5;
    const SLACK: Duration = Duration::from_millis(100);

    pub(crate) fn limit(self, reference: Duration, most: Duration) -> Duration {
        (reference * Self::FACTOR + self.start_up * 2 + Self::SLACK).min(most)
    }
}

impl Worker<'_> {
    /// How the program fails on an input, if it does.
    pub(super) fn try_input(
        &mut self,
        input: Vec<u8>,
        cancelled: Cancelled,
    ) -> Result<Option<Finding>, NoVerdict> {
        let (input, expected) = if self.tools.has_reference() {
            let Answered {
                input,
                answer,
                time,
            } = self.tools.answered(input, cancelled)?;
            if let Some(rule) = self.time_rule {
                let solution = &mut self.candidate.solution;
                solution.limits.time = rule.limit(time, solution.runnable.limits.time);
            }
            (input, Some(answer))
        } else {
            self.tools.validate(&input, cancelled)?;
            (input, None)
        };
        let judged = match &expected {
            Some(expected) => self.candidate.judge_input(&input, expected, cancelled),
            None => self.candidate.judge_without_answer(&input, cancelled),
        };
        let (mut result, actual) = judged.map_err(|error| NoVerdict::of(error, Some(&input)))?;
        NoVerdict::unless_judged(&result, &input)?;
        let is_scored =
            result.verdict == Verdict::Partial || matches!(result.credit, Credit::Points(_));
        if let (Some(expected), true) = (&expected, is_scored) {
            let best = self
                .tools
                .credit_of_reference(&input, expected, cancelled)?;
            result =
                against_reference(result, best, self.candidate.solution.context.problem.better);
        }
        let (seed, original_size) = (None, input.len());
        Ok((result.verdict != Verdict::Accepted).then_some(Finding {
            seed,
            input,
            expected,
            actual,
            result,
            original_size,
        }))
    }
}

/// A generated input has no worth to measure points by, and on it even the reference may earn only a
/// part. So a score is a failure if it falls short of the reference's.
fn against_reference(result: CaseResult, reference: Credit, better: Option<Better>) -> CaseResult {
    let (own, best) = match (result.credit, reference) {
        (Credit::Points(own), Credit::Points(best)) if better == Some(Better::Lower) => (best, own),
        (Credit::Points(own), Credit::Points(best)) | (Credit::Share(own), Credit::Share(best)) => {
            (own, best)
        }
        (Credit::Points(own), Credit::Full) if own <= 0.0 && better.is_none() => (0.0, 1.0),
        _ => return result,
    };
    if own >= best - SCORE_SLACK * best.abs().max(1.0) {
        return CaseResult {
            verdict: Verdict::Accepted,
            ..result
        };
    }
    if result.verdict == Verdict::Partial {
        return result;
    }
    let share = if best > 0.0 {
        (own / best).max(0.0)
    } else {
        0.0
    };
    CaseResult {
        verdict: Verdict::Partial,
        share,
        cause: Some(Box::new(Cause::PartialCredit { share })),
        ..result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_fails_only_below_the_references() {
        let judged = |verdict, credit, reference| {
            let result = against_reference(
                CaseResult {
                    verdict,
                    credit,
                    ..CaseResult::default()
                },
                reference,
                None,
            );
            (result.verdict, result.share)
        };
        assert_eq!(
            judged(Verdict::Accepted, Credit::Points(3.0), Credit::Points(12.0)),
            (Verdict::Partial, 0.25)
        );
        assert_eq!(
            judged(
                Verdict::Accepted,
                Credit::Points(13.0),
                Credit::Points(12.0)
            )
            .0,
            Verdict::Accepted
        );
        assert_eq!(
            judged(Verdict::Partial, Credit::Share(0.5), Credit::Share(0.5)).0,
            Verdict::Accepted
        );
        assert_eq!(
            judged(Verdict::Partial, Credit::Share(0.5), Credit::Full).0,
            Verdict::Partial
        );
    }

    #[test]
    fn an_objective_to_minimise_fails_above_the_references() {
        let result = CaseResult {
            verdict: Verdict::Accepted,
            credit: Credit::Points(8.0),
            ..CaseResult::default()
        };
        let verdict = |best| {
            against_reference(result.clone(), Credit::Points(best), Some(Better::Lower)).verdict
        };
        assert_eq!(
            [verdict(4.0), verdict(9.0)],
            [Verdict::Partial, Verdict::Accepted]
        );
    }
}
