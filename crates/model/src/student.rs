//! Who a submission is from, and what the teacher has decided about their mark.

use serde::{Deserialize, Serialize};

use crate::marks::TimeSource;
use crate::problem::round_points;

/// One row of the gradebook: a person, or a team that handed in together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Student {
    /// The id is unique in the class whatever its case, stays the same in every regrade, and is safe
    /// as a file name.
    pub id: String,
    pub name: Option<String>,
    /// The student's id on the roster.
    pub roster_id: Option<String>,
    /// The course system marked the work as late.
    pub late: bool,
    pub identity: Identity,
    /// When the work was handed in, as its source writes it. It is kept only where there is a deadline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted: Option<(String, TimeSource)>,
    /// The path in a zip under which the course system takes this student's feedback back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback_path: Option<String>,
}

/// The teacher's change to a mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub change: Change,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Replaces the judged score, even if there is none.
    Set(f64),
    /// Adds to the judged score.
    Add(f64),
}

impl Adjustment {
    /// Adding to an unknown score leaves it unknown, and no mark goes below zero.
    pub fn apply(&self, judged: Option<f64>) -> Option<f64> {
        match self.change {
            Change::Set(mark) => Some(mark),
            Change::Add(points) => judged.map(|score| round_points((score + points).max(0.0))),
        }
    }
}

/// Everything by which the download and the roster know a student.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub account: Option<Account>,
    /// The institution's student number.
    pub number: Option<String>,
    /// Logins, email addresses and further ids.
    pub handles: Vec<String>,
    pub names: Vec<String>,
    /// Parts of a file's name that may be a number, a login or a name.
    pub hints: Vec<String>,
    /// The people whom the roster puts in this team. An individual has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Identity>,
}

/// A course system's own number for a person. It means nothing outside that system.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Account {
    CanvasUser(String),
    /// Moodle numbers participants anew for each assignment. A team's folder has the group's number
    /// in the same place, so this number alone proves nothing.
    MoodleParticipant(String),
}

impl Account {
    pub fn number(&self) -> &str {
        let (Self::CanvasUser(number) | Self::MoodleParticipant(number)) = self;
        number
    }
}

impl Identity {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.number.iter().chain(&self.handles).map(String::as_str)
    }

    /// Adds what another source knows of the same person.
    pub fn merge(&mut self, other: &Self) {
        self.account = self.account.take().or_else(|| other.account.clone());
        if other.number.is_some() {
            self.handles.extend(self.number.take());
            self.number.clone_from(&other.number);
        }
        self.handles.extend_from_slice(&other.handles);
        self.names.extend_from_slice(&other.names);
        self.hints.clear();
    }
}
