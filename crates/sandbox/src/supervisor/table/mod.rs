//! The system's table of processes, behind one face for Linux and macOS.

#[cfg(target_os = "macos")]
mod libproc;
#[cfg(target_os = "linux")]
mod procfs;

use std::time::Duration;

use rustix::process::Pid;

use crate::Bytes;
#[cfg(target_os = "macos")]
pub(super) use libproc::{Table, shared_once, unlinked_files, waited};
#[cfg(target_os = "linux")]
pub(crate) use procfs::is_descendant;
#[cfg(target_os = "linux")]
pub(super) use procfs::{Sleep, Table, shared_once, sleeps, unlinked_files, waited};

/// One reading of one process.
pub(super) struct Process {
    pub pid: Pid,
    #[cfg(target_os = "linux")]
    pub parent: Option<Pid>,
    /// A thread that is still alive, through which the process's memory and files can be seen.
    #[cfg(target_os = "linux")]
    pub live_thread: Pid,
    pub group: Option<Pid>,
    /// Tells apart two processes that had the same pid.
    pub started: u64,
    pub threads: u32,
    pub own_cpu: Duration,
    /// The time of the children that it has waited for.
    pub reaped_cpu: Duration,
    pub resident: Bytes,
}
