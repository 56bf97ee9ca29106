//! The two named pipes through which a program and a manager talk.

use std::path::PathBuf;

use grader_files::TempFolder;
use oj_sandbox::Policy;
use rustix::fs::{Mode, OFlags};

use super::error::RunError;

/// One worker's pipes, which no other worker's sandbox can reach.
pub(crate) struct Pipes(TempFolder);

impl Pipes {
    /// The names in the working folder. Some programs use each the other way round, so both go both ways.
    pub(crate) const TO_MANAGER: &str = ".to-manager";
    pub(crate) const TO_PROGRAM: &str = ".to-program";

    pub(crate) fn new() -> Result<Self, RunError> {
        let pipes = Self(TempFolder::new().map_err(RunError::Pipes)?);
        for (_, path) in pipes.paths() {
            oj_sandbox::host::make_pipe(&path).map_err(RunError::Pipes)?;
        }
        Ok(pipes)
    }

    fn paths(&self) -> [(&'static str, PathBuf); 2] {
        [Self::TO_MANAGER, Self::TO_PROGRAM].map(|name| (name, self.0.folder.join(name)))
    }

    pub(super) fn add_to(&self, policy: &mut Policy) {
        for (name, path) in self.paths() {
            policy.links.push((name.into(), path.clone()));
            policy.pipes.push(path);
        }
    }

    /// Wakes whoever waits to open a pipe whose other end will never be opened.
    pub(crate) fn wake(&self) {
        for (_, path) in self.paths() {
            let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
            drop(rustix::fs::open(path, flags, Mode::empty()));
        }
    }
}
