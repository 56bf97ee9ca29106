//! The problems that build.rs packs into the executable.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

/// Each folder under `cases`, by name.
const EXAMPLES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// A problem's files as a gzipped tar, which costs nothing until it is unpacked.
pub(super) struct Bundle(&'static [u8]);

impl Bundle {
    pub(super) const STARTER: Self =
        Self(include_bytes!(concat!(env!("OUT_DIR"), "/starter.tar.gz")));

    pub(super) fn example_names() -> impl Iterator<Item = &'static str> {
        EXAMPLES.iter().map(|&(name, _)| name)
    }

    pub(super) fn example(name: &str) -> Option<Self> {
        let (_, archive) = EXAMPLES.iter().find(|&&(known, _)| known == name)?;
        Some(Self(archive))
    }

    /// Writes the files as the user's own, under their umask, and gives their paths from `folder`.
    pub(super) fn unpack(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut names = Vec::new();
        for entry in tar::Archive::new(GzDecoder::new(self.0)).entries()? {
            let mut entry = entry?;
            let name = entry.path()?.into_owned();
            let path = folder.join(&name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(entry.header().mode()?)
                .open(path)?;
            io::copy(&mut entry, &mut file)?;
            names.push(name);
        }
        Ok(names)
    }
}
