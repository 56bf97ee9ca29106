//! review.csv: manual points, comments, times of hand-in and extensions.
//!
//! This is version 1 of the format. As with the overrides, a later one must say so in a `version` column.

mod file;
mod merge;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use grader_model::MarkingRules;
pub(crate) use merge::CurrentReview;

pub const REVIEW_FILE: &str = "review.csv";

const STUDENT: &str = "student";
pub(crate) const SUBMITTED: &str = "submitted";
pub(crate) const DUE: &str = "due";
pub(crate) const COMMENT: &str = "comment";
/// In a file that report.html saved, this column names the revision that the page was showing.
const BASED_ON: &str = "based_on";

/// One student's filled cells by heading. Each is in its standard spelling, so equal values have equal text.
pub(crate) type Cells = BTreeMap<String, String>;

/// The cells of each student who has any, by id.
type Entries = BTreeMap<String, Cells>;

/// The columns that a teacher can fill in under these rules.
pub fn review_headings(rules: &MarkingRules) -> Vec<String> {
    let times = rules.late.iter().flat_map(|_| [SUBMITTED, DUE]);
    let manual = rules.manual.iter().map(|item| item.heading());
    manual
        .chain(times.chain([COMMENT]).map(String::from))
        .collect()
}
