//! A class: from a download and a roster to one graded row for each student.

// What was handed in, and by whom.
mod student;

// Grading it.
mod answers;
mod folder;
mod grading;
mod keys;
mod pool;
mod results;
mod row;
mod stage;
mod store;

pub(crate) use {answers::make_missing, folder::OutputFolder, grading::{Graded, Grading}, stage::Stage, store::{Marks, Store}};

pub(crate) use row::{Class, Detail, Row};
pub(crate) use student::{Adjustment, Change, Student};
