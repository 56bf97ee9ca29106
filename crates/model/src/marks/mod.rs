//! From a judged score to a mark: manual points, lateness and the teacher's override.

mod late;
#[cfg(test)]
mod tests;
mod time;

use std::collections::BTreeMap;

use jiff::ZonedDateTime;
pub use late::{LatePolicy, Lateness, Penalty, Period, TimeSource, TrustedTimes};
use serde::{Deserialize, Serialize};
pub use time::{TimeError, TimeReader, parse_deadline, show_date_time, wall_clock_time};

use crate::problem::round_points;
use crate::report::{ProblemSummary, Submission};

/// The settings that bear on marks and on no verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkingRules {
    pub late: Option<LatePolicy>,
    pub manual: Vec<ManualItem>,
}

/// Something that a person gives points for, such as style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManualItem {
    pub name: String,
    pub points: f64,
}

/// What the teacher and the course system say of one student's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The points for each manual item, where they have been given.
    pub manual: Vec<Option<f64>>,
    pub comment: Option<String>,
    /// The time of hand-in, in the deadline's zone.
    pub submitted: Option<(ZonedDateTime, TimeSource)>,
    /// The student's own deadline.
    pub extension: Option<(ZonedDateTime, TimeSource)>,
    /// It is absent if there is no deadline, or nothing is known of when the work came.
    pub lateness: Option<Lateness>,
    /// The student's filled cells of review.csv by heading, each in its standard spelling.
    pub cells: BTreeMap<String, String>,
}

impl MarkingRules {
    pub fn is_empty(&self) -> bool {
        self.late.is_none() && self.manual.is_empty()
    }

    /// Adds the tables of another part of a homework that these rules lack.
    pub(crate) fn add(&mut self, mut other: Self) {
        self.late = self.late.take().or(other.late);
        other
            .manual
            .retain(|item| self.manual.iter().all(|own| own.key() != item.key()));
        self.manual.extend(other.manual);
    }

    /// The name of a table that both rules have, with different contents.
    pub fn disagreement(&self, other: &Self) -> Option<String> {
        if self.late.is_some() && other.late.is_some() && self.late != other.late {
            return Some("late".into());
        }
        let differs = |own: &&ManualItem| {
            other
                .manual
                .iter()
                .any(|item| item.key() == own.key() && item != *own)
        };
        Some(format!("manual.{}", self.manual.iter().find(differs)?.name))
    }
}

impl ManualItem {
    /// The name without case or punctuation, which don't count in a heading of review.csv.
    pub fn key(&self) -> String {
        self.name
            .to_lowercase()
            .replace(|letter: char| !letter.is_alphanumeric(), "")
    }

    /// The item's column in review.csv and in the gradebook.
    pub fn heading(&self) -> String {
        format!("manual:{}", self.name)
    }
}

impl ProblemSummary {
    /// The judged maximum with the manual items on top.
    pub fn max_mark(&self) -> f64 {
        let manual: f64 = self.marking.manual.iter().map(|item| item.points).sum();
        round_points(self.unearned.max_points + manual)
    }
}

impl Submission {
    /// The judged and the manual points, once all of them are known.
    pub fn earned(&self) -> Option<f64> {
        let manual = self.review.iter().flat_map(|review| &review.manual);
        Some(round_points(
            self.points()? + manual.copied().sum::<Option<f64>>()?,
        ))
    }

    pub fn lateness(&self) -> Option<Lateness> {
        self.review.as_ref()?.lateness
    }

    /// Whether the work missed its deadline or, where we can't tell, the course system says so.
    pub fn is_late(&self) -> bool {
        match self.lateness() {
            Some(Lateness::OnTime) => false,
            Some(Lateness::Late { .. } | Lateness::PastCutoff) => true,
            Some(Lateness::Unknown) | None => self.student.as_ref().is_some_and(|it| it.late),
        }
    }

    /// The points that lateness costs, once they are known. They never exceed what was earned.
    pub fn late_penalty(&self) -> Option<f64> {
        let earned = self.earned()?;
        let penalty = match self.lateness() {
            None | Some(Lateness::OnTime) => 0.0,
            Some(Lateness::Unknown) => return None,
            Some(Lateness::PastCutoff) => earned,
            Some(Lateness::Late { periods, penalty }) => periods as f64 * penalty.points_of(earned),
        };
        Some(round_points(penalty.min(earned).max(0.0)))
    }

    /// The judged and manual points, less the late penalty, and then with the teacher's override.
    /// Every mark is made here.
    pub fn mark(&self) -> Option<f64> {
        let both = self.earned().zip(self.late_penalty());
        let mark = both.map(|(earned, penalty)| round_points(earned - penalty));
        match &self.adjustment {
            Some(adjustment) => adjustment.apply(mark),
            None => mark,
        }
    }

    pub fn comment(&self) -> Option<&str> {
        self.review.as_ref()?.comment.as_deref()
    }
}
