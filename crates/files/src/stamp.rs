//! Tells whether a file has changed, without reading it.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// What changes whenever a file's content does, or a folder's list of names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The file's number in its file system.
    pub inode: u64,
    size: u64,
    /// Unlike the time of modification, this can't be put back.
    changed: (i64, i64),
}

impl Stamp {
    /// The stamp of the file at `path`, if there is one.
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            inode: file.ino(),
            size: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }

    /// Whether the file's last change surely came before `time`, however coarse the file system's clock is.
    pub fn is_before(&self, time: SystemTime) -> bool {
        let (seconds, nanos) = self.changed;
        let tick = Duration::from_millis(if nanos == 0 { 2000 } else { 20 });
        SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanos as u32) + tick < time
    }
}
