//! Why a hand-in can't be graded, and the limits on what one may hold.

use std::collections::BTreeMap;
use std::path::PathBuf;

use oj_sandbox::Bytes;

/// The limit on all that is read of one hand-in: its files, its archives, and the files in those.
pub(super) const MOST_BYTES: Bytes = Bytes::mib(64);
/// A tarball has no index, so even what is left out of it must be inflated.
pub(super) const MOST_TAR_BYTES: Bytes = Bytes::mib(256);
pub(super) const MOST_FILES: usize = 2000;
/// Documents and libraries have limits of their own, and those that exceed them are only left out.
pub(super) const MOST_OPTIONAL_BYTES: Bytes = Bytes::mib(32);
pub(super) const MOST_OPTIONAL_FILES: usize = 500;
/// Entries that are left out count too.
pub(super) const MOST_ENTRIES: usize = 100_000;
pub(super) const DEEPEST_ARCHIVE: usize = 3;
pub(super) const DEEPEST_FOLDER: usize = 32;
/// A path's bytes are limited so that the copy fits under any output folder.
pub(super) const LONGEST_PATH: usize = 512;
pub(super) const LONGEST_NAME: usize = 255;

#[derive(Debug, thiserror::Error)]
pub enum NotGradable {
    #[error(
        "{name} could not be read from the download ({cause}); fetch it again or check its permissions"
    )]
    Unreadable { name: String, cause: String },
    /// The text lists what was handed in instead, and the files are those of it that can be kept.
    #[error("no source in a known language was handed in{0}")]
    NoSource(String, BTreeMap<PathBuf, Vec<u8>>),
    #[error("{0} is damaged, or is not the archive that its name says")]
    Damaged(String),
    #[error("{0} needs a password")]
    Encrypted(String),
    #[error("{0} is packed in a way that can't be opened; a plain zip or a tarball can")]
    Unsupported(String),
    #[error("the path \"{0}\" leads out of the hand-in")]
    Escapes(String),
    #[error("{0} is a link or a special file, and only plain files are accepted")]
    Link(String),
    #[error("two different files are both called {0}")]
    Clash(String),
    #[error(
        "the path \"{0}\" is over {LONGEST_PATH} bytes or {DEEPEST_FOLDER} folders, or can't be a file's name"
    )]
    BadPath(String),
    #[error("the hand-in unpacks to more than the limit of {0}")]
    TooLarge(Bytes),
    #[error("the hand-in has more than the limit of {0} files")]
    TooMany(usize),
    #[error("the hand-in has archives nested more than {DEEPEST_ARCHIVE} deep")]
    TooDeep,
}

impl NotGradable {
    /// Whether the failure is no fault of the student's.
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Unreadable { .. })
    }
}
