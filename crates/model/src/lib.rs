//! The grader's data: problems, cases, limits, verdicts, scoring and the report. Nothing here runs a
//! program or reads a file.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod compile_error;
mod encoding;
pub mod glyph;
mod hint;
mod limits;
mod marks;
pub mod points;
mod problem;
mod protection;
mod report;
pub mod scan;
mod seed;
mod student;
mod text;
pub mod tree;
mod units;
mod verdict;

pub use compile_error::CompileError;
pub use hint::Hint;
pub use limits::Limits;
pub use marks::*;
pub use problem::*;
pub use protection::PROTECTIONS;
pub use report::*;
pub use seed::Seed;
pub use student::{Account, Adjustment, Change, Identity, Student};
pub use text::{counted, escape_control, first_line, show_excess, show_limit, show_time, some_of};
pub use units::{UnitError, deserialize_size, deserialize_time, parse_size, parse_time};
pub use verdict::Verdict;
