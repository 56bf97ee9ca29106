//! Files for the rest of the grader: atomic writes, archives, paths that stay inside, and bytes to text.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

pub mod archive;
pub mod atomic;
mod case_file;
mod converter;
mod digest;
mod encoding;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod line_ends;
mod magic;
mod paths;
mod source;
mod stamp;
mod temporary;
mod text_format;

pub use case_file::{CaseFile, CaseFileError, Content};
pub use digest::{Key, digest, digest_tree};
pub use encoding::{decode_table, to_utf8};
pub use line_ends::with_unix_lines;
pub use magic::{is_compiled, is_native};
pub use paths::{
    from_current_folder, is_one_of, near_name, resolved, stays_inside, without_dots, write_remedy,
};
pub use source::{LARGEST_SOURCE, read_source};
pub use stamp::Stamp;
pub use temporary::TempFolder;
pub use text_format::{SavedAs, is_binary};

/// The folder in which `grade` keeps its state. A folder that holds one holds no cases.
pub const GRADING_STATE: &str = ".grader";
