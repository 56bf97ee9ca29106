//! A class: from a download and a roster to submissions, marks, saved results and shards.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod doubts;
mod download;
mod error;
mod explanation;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod grading;
mod homework;
mod identity;
mod lateness;
mod lookup;
mod marking;
mod matching;
mod number;
mod output_folder;
mod overrides;
mod pattern;
mod people;
mod review;
mod roster;
mod shard;
mod sheet;
mod similarity;
mod spreadsheet;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod v1;
mod worksheet;

pub use doubts::wrong_despite_full_marks;
pub use download::{Download, DownloadError, HandIn};
pub use error::ClassError;
pub use explanation::{explain_mark, hand_in_time};
pub use grading::{Grading, GradingOptions};
pub use marking::{MarkingFiles, MarkingInputs, OVERRIDES_FILE, student_marks};
pub use output_folder::{FolderError, OutputFolder};
pub use overrides::Overrides;
pub use people::count_headings;
pub use review::{REVIEW_FILE, review_headings};
pub use roster::Roster;
pub use shard::{Merge, MergeError, SHARD_FILES, ShardId};
pub use sheet::{Filled, Sheet, StudentMark};
pub use similarity::{Comparer, SimilarityError};
pub use spreadsheet::{as_text, without_formulas};
pub use store::{Rejudge, ResultsFolder};
pub use table::{Table, TableError};
