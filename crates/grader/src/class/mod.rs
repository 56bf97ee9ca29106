//! A class: from a download and a roster to one graded row for each student.

// What was handed in, and by whom.
mod student;

// Grading it.
mod row;

pub(crate) use row::{Class, Detail, Row};
pub(crate) use student::{Adjustment, Change, Student};
