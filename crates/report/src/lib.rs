//! Every way of showing results. Each is a function of the engine's report or of its events.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

pub mod baseline;
pub mod class_files;
pub mod diff;
pub mod feedback;
#[cfg(test)]
mod fixture;
pub mod gradebook;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
mod repeat;
pub mod terminal;
mod visible;

use std::io::{self, Write};

use grader_model::Report;

/// Writes a report in one format.
pub type Writer = fn(&Report, &mut dyn Write) -> io::Result<()>;
