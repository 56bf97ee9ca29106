//! Scores with no maximum, which the checker of an optimisation task gives.

use serde::{Deserialize, Serialize};

use super::Credit;
use crate::report::{CaseResult, ProblemSummary, Submission};

/// The relative error that adding up scores, or reading them back, may cause.
const ROUNDING: f64 = 1e-14;

/// Which way an objective improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    Lower,
    Higher,
}

impl Better {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Higher => "higher",
        }
    }

    /// By how much `now` is better than `before`. It is negative if `now` is worse, and 0 if
    /// they differ only by floating-point error.
    pub fn gain(self, before: f64, now: f64) -> f64 {
        match self {
            _ if (now - before).abs() <= ROUNDING * now.abs().max(before.abs()) => 0.0,
            Self::Lower => before - now,
            Self::Higher => now - before,
        }
    }
}

impl ProblemSummary {
    /// The objective's value on a case that passed, if the problem has an objective.
    pub fn objective(&self, result: &CaseResult) -> Option<f64> {
        match (self.better, result.credit) {
            (Some(_), Credit::Points(value)) => Some(value),
            _ => None,
        }
    }

    /// The sum of the objective's values. There is none unless every run has one, since a failure
    /// must never make a total look better.
    pub fn total_objective(&self, submission: &Submission) -> Option<f64> {
        self.better?;
        let results = self.cases.iter().zip(&submission.cases);
        let runs = results.filter(|(case, _)| !case.has_no_input);
        runs.map(|(_, result)| self.objective(result)).sum()
    }
}
