//! What a caller asks for: the containment, the command and its limits.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Bytes;

/// How a program is kept from the rest of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// A private file tree, process table and network. Needs Linux 5.12 and user namespaces.
    Namespaces,
    /// The host's file tree behind Landlock rules. Needs Linux 5.13.
    Landlock,
    /// Limits, a scratch folder and a clean environment only.
    Off,
}

impl Level {
    /// Every level, the strongest first.
    pub const ALL: &[Self] = &[Self::Namespaces, Self::Landlock, Self::Off];

    /// The level's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Off => "off",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What holds for every run in one sandbox.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Policy {
    /// The means of containment.
    pub level: Level,
    /// Files and whole folders that programs may read and execute, at the paths they have outside.
    /// Each path's parent must be canonical. A symbolic link grants only itself, not its target.
    pub readable: Vec<PathBuf>,
    /// Folders that are partly readable, and whose listing programs therefore need.
    pub listable: Vec<PathBuf>,
    /// Names in the working folder, each a link to a readable path.
    pub links: Vec<(OsString, PathBuf)>,
    /// Named pipes that programs may read and write, at the canonical paths that they have outside.
    pub pipes: Vec<PathBuf>,
    /// The most that a run may keep in its scratch space.
    pub scratch: Bytes,
    /// The most processes and threads that a run may have at once.
    pub tasks: u32,
    /// Under [`Level::Landlock`], whether paths in /tmp and /dev/shm lead to scratch space.
    ///
    /// This slows every path lookup and lets a signal interrupt it, so set it only for a program that
    /// has met [`Denial::TmpNotRedirected`](crate::Denial::TmpNotRedirected). Other levels ignore it.
    pub redirect_tmp: bool,
}

impl Policy {
    /// Makes a policy with nothing readable, 128 MB of scratch space and 256 tasks.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            readable: Vec::new(),
            listable: Vec::new(),
            links: Vec::new(),
            pipes: Vec::new(),
            scratch: Bytes::mib(128),
            tasks: 256,
            redirect_tmp: false,
        }
    }
}

/// A program to start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// The executable. No search path is consulted.
    pub program: PathBuf,
    /// The arguments after the program's name.
    pub args: Vec<OsString>,
    /// The whole environment, apart from `HOME` and `TMPDIR`, which default to scratch space.
    pub env: Vec<(OsString, OsString)>,
}

impl Command {
    /// Makes a command with no arguments and an empty environment.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            env: Vec::new(),
        }
    }
}

/// The points at which a run is killed. Each covers the whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// User and system time.
    pub cpu: Duration,
    /// Elapsed real time.
    pub wall: Duration,
    /// Resident memory, with shared pages counted once. The stack may grow to this size.
    pub memory: Bytes,
    /// The size of standard output.
    pub output: Bytes,
}

impl Limits {
    /// Makes these limits, with 64 MB as the limit on output.
    pub fn new(cpu: Duration, wall: Duration, memory: Bytes) -> Self {
        Self {
            cpu,
            wall,
            memory,
            output: Bytes::mib(64),
        }
    }
}
