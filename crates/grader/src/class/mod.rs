//! A class: from a download and a roster to one graded row for each student.

// What was handed in, and by whom.
mod download;
mod identity;
mod matching;
mod overrides;
mod people;
mod roster;
mod student;
mod table;
#[cfg(test)]
pub(crate) mod tests;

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

pub(crate) use {
    answers::make_missing,
    folder::OutputFolder,
    grading::{Graded, Grading},
    stage::Stage,
    store::{Marks, Store},
};

pub(crate) use download::{Download, HandIn};
pub(crate) use identity::Identity;
pub(crate) use matching::{Pairing, pair};
pub(crate) use overrides::Overrides;
pub(crate) use people::{Columns, Person, count_headings};
pub(crate) use roster::Roster;
pub(crate) use row::{Class, Detail, Row};
pub(crate) use student::{Adjustment, Change, Student};
pub(crate) use table::{Record, Table, TableError, number};
