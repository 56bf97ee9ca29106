//! A class graded in parts, on as many machines, and joined again.
//!
//! A `share` says whose work a shard grades. Its `folder` holds finished `rows` and a `manifest`,
//! with the `terms` that all shards must have in common and the `setup` in which they may differ.
//! `check` refuses a set that is no whole class, and `merge` joins one that is.

mod check;
mod folder;
mod manifest;
mod merge;
mod rows;
mod setup;
mod share;
mod terms;

pub(crate) use folder::{ShardWriter, check_purpose};
pub(crate) use merge::Merger;
pub(crate) use share::Share;
pub(crate) use terms::{Register, Terms};
