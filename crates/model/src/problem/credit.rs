//! What a case earns, and how much of its worth that is.

use serde::{Deserialize, Serialize};

use super::{Case, Problem, Scoring};
use crate::tree::{CaseScoring, ReportedScore};

/// Checkers print about ten decimals, so a third of 100 is never exact.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// The case failed, or was skipped.
    #[default]
    Nothing,
    /// The case passed, and no score was reported.
    Full,
    /// The case passed with this fraction, from 0 to 1.
    Share(f64),
    /// The case passed with this many points, a finite number.
    Points(f64),
}

/// A score that the problem rules out, which is JE. Each message completes "the checker ...".
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CreditError {
    #[error("gave {points} points to a case that is worth {worth}")]
    OutOfRange { points: f64, worth: f64 },
    #[error("gave a score to a case in a pass-fail group, which takes none")]
    PassFailGroup,
    #[error(
        "accepted an output without giving its score, which `better` in problem.toml calls for"
    )]
    NoObjective,
}

impl Problem {
    /// The fraction of its worth that a case earns: below 1, a pass is PA. `None` stands for an
    /// input that is no case.
    pub fn share(&self, case: Option<&Case>, credit: Credit) -> Result<f64, CreditError> {
        if self.better.is_some() && case.is_none_or(|case| case.kind.has_outputs()) {
            return match credit {
                Credit::Nothing => Ok(0.0),
                Credit::Points(_) => Ok(1.0),
                Credit::Full | Credit::Share(_) => Err(CreditError::NoObjective),
            };
        }
        self.share_of_worth(case, credit)
    }

    pub(super) fn share_of_worth(
        &self,
        case: Option<&Case>,
        credit: Credit,
    ) -> Result<f64, CreditError> {
        if let Some(scoring) = self.case_scoring(case) {
            return scoring.share(credit);
        }
        let points = match credit {
            Credit::Nothing => return Ok(0.0),
            Credit::Full => return Ok(1.0),
            Credit::Share(share) => return Ok(share),
            Credit::Points(points) => points,
        };
        // With no worth to measure them by, points say only that the output is acceptable.
        match case.map(|case| self.worth(case)) {
            Some(worth) if worth > 0.0 => share_of(points, worth),
            _ => Ok(1.0),
        }
    }

    /// Whether it is JE if a checker rejects an output and also reports a score for it.
    pub fn forbids_scoring_a_failure(&self, case: Option<&Case>) -> bool {
        let scoring = self.case_scoring(case);
        (self.package.as_ref()).is_some_and(|package| package.forbids_scoring_a_failure)
            && scoring.is_some_and(|scoring| scoring.reported != ReportedScore::Ignored)
    }

    fn case_scoring(&self, case: Option<&Case>) -> Option<&CaseScoring> {
        self.weights.case_scorings.get(case?.index)
    }

    fn worth(&self, case: &Case) -> f64 {
        let Some(index) = case.group else {
            return case.points.unwrap_or(self.weights.ungrouped_case);
        };
        let (group, shared) = (&self.groups[index], self.weights.shared[index]);
        match group.scoring {
            Scoring::Each => case.points.unwrap_or(shared.points / shared.cases as f64),
            Scoring::All | Scoring::Product => group.points,
        }
    }
}

pub(crate) fn share_of(points: f64, worth: f64) -> Result<f64, CreditError> {
    match points / worth {
        share if points == worth || (share - 1.0).abs() <= ROUNDING => Ok(1.0),
        share if (0.0..1.0).contains(&share) => Ok(share),
        _ => Err(CreditError::OutOfRange { points, worth }),
    }
}
