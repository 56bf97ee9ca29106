//! Groups of cases, which are scored as one.

use serde::{Deserialize, Serialize};

/// A folder of cases that is scored as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// The groups that must pass in full before this one earns anything.
    pub requires: Vec<usize>,
    /// Whether the cases are kept out of students' feedback.
    pub hidden: bool,
}

impl Group {
    /// A visible group that is worth nothing.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// Each case earns its share.
    #[default]
    Each,
    /// The worst case decides for the whole group.
    All,
    /// The group earns the product of the fractions that its cases earn.
    Product,
}
