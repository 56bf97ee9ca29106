//! A class: from a download and a roster to one graded row for each student.

// What was handed in, and by whom.
mod doubts;
mod download;
mod figure;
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
mod choice;
mod counterexamples;
mod folder;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod grading;
mod keys;
mod outline;
mod pool;
mod results;
mod row;
mod shard;
mod stage;
mod store;

pub(crate) use answers::make_missing;
pub(crate) use counterexamples::{Counterexample, Hunter};
pub(crate) use download::{Download, HandIn};
pub(crate) use figure::{Figure, Reading};
pub(crate) use folder::OutputFolder;
use folder::sources_of;
pub(crate) use grading::{Graded, Grading};
pub(crate) use identity::Identity;
pub(crate) use keys::of_tools as tools_key;
pub(crate) use matching::{Pairing, pair};
pub(crate) use outline::Outline;
pub(crate) use overrides::Overrides;
pub(crate) use people::{Columns, Person, count_headings, is_canvas_assignment};
pub(crate) use roster::Roster;
pub(crate) use row::{Class, Detail, Judged, Remarks, Row};
pub(crate) use shard::{Merger, Register, ShardWriter, Share, Terms, check_purpose};
pub(crate) use stage::Stage;
pub(crate) use store::{Marks, Store};
pub(crate) use student::{Adjustment, Change, Student};
pub(crate) use table::{Record, Table, TableError};
