//! Who a submission is from, and what the teacher has decided about their mark.

use serde::{Deserialize, Serialize};

use super::Identity;
use crate::problem::without_dust;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Student {
    /// Unique in the class even without regard to case, the same in every regrade, and safe as a
    /// file's name.
    pub id: String,
    pub name: Option<String>,
    /// The roster's id for them.
    pub roster_id: Option<String>,
    /// The course system marked the work as late.
    pub late: bool,
    /// All that the download and the roster know them by.
    pub identity: Identity,
}

/// The teacher's change to a mark.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Adjustment {
    pub change: Change,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    /// In place of the judged score, even if there is none.
    Set(f64),
    /// On top of the judged score.
    Add(f64),
}

impl Adjustment {
    /// Adding to an unknown score leaves it unknown, and no mark goes below zero.
    pub(crate) fn apply(&self, judged: Option<f64>) -> Option<f64> {
        match self.change {
            Change::Set(mark) => Some(mark),
            Change::Add(points) => judged.map(|score| without_dust((score + points).max(0.0))),
        }
    }
}
