//! Accounts for, and kills, all the descendants of this process.

use std::collections::HashMap;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::process::{self, Pid};

use super::table::{self, Process, Table};
use crate::{Bytes, Exit, Signal};

#[cfg(target_os = "linux")]
pub(crate) use super::table::is_descendant;

const APPRECIABLE: Duration = Duration::from_millis(100);
/// How many milliseconds we go on trying to kill a child that we may not signal, such as `sudo`'s.
const PATIENCE: u32 = 2000;

/// Makes orphans our children, so that none can leave the tree. macOS has no such thing.
pub(super) fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;
    Ok(())
}

#[derive(Default)]
pub(super) struct Tree {
    table: Table,
    run: Run,
}

#[derive(Default)]
struct Run {
    first: Option<Pid>,
    exit: Option<Exit>,
    /// Set when `wait4` last said that we have no children.
    childless: bool,
    members: Vec<Process>,
    /// Exact, but blind to children whose parent had the kernel reap them.
    reaped_cpu: Duration,
    /// The last reading of each process ever sampled, by pid and start time. It sees those children.
    own_cpu: HashMap<(Pid, u64), Duration>,
    sampled_cpu: Duration,
    peak: Bytes,
}

impl Tree {
    pub(super) fn begin(&mut self, first: Pid) {
        self.run = Run {
            first: Some(first),
            ..Run::default()
        };
    }

    /// Collects whatever has ended. Gives the first process's exit, once there is one.
    pub(super) fn reap(&mut self) -> Option<Exit> {
        while !self.run.childless && self.wait(libc::WNOHANG) {}
        self.run.exit
    }

    fn wait(&mut self, flags: libc::c_int) -> bool {
        #[cfg(target_os = "linux")]
        let flags = flags | libc::__WALL;
        let mut status = 0;
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: both pointers are valid for writes, and all zeroes is a valid rusage.
        let (pid, usage) = unsafe {
            (
                libc::wait4(-1, &mut status, flags, usage.as_mut_ptr()),
                usage.assume_init(),
            )
        };
        self.run.childless = pid < 0;
        if pid <= 0 {
            return false;
        }
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.run.reaped_cpu += time(usage.ru_utime) + time(usage.ru_stime);
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        self.run.peak = self.run.peak.max(Bytes(usage.ru_maxrss as u64 * unit));
        if self.run.exit.is_none() && Pid::from_raw(pid) == self.run.first {
            self.run.exit = Some(match libc::WIFSIGNALED(status) {
                true => Exit::Signal(Signal(libc::WTERMSIG(status))),
                false => Exit::Code(libc::WEXITSTATUS(status)),
            });
        }
        true
    }

    /// Reads the members' figures.
    pub(super) fn sample(&mut self) {
        let run = &mut self.run;
        run.members = self.table.descendants(run.first);
        for member in &run.members {
            run.own_cpu
                .insert((member.pid, member.started), member.own_cpu);
        }
        // Parents are read before their children, so one that is reaped meanwhile isn't counted twice.
        let live = run
            .members
            .iter()
            .map(|member| member.own_cpu + member.reaped_cpu);
        let accounted = run.reaped_cpu + live.sum::<Duration>();
        run.sampled_cpu = run
            .sampled_cpu
            .max(accounted)
            .max(run.own_cpu.values().sum());
    }

    /// Raises the peak to the memory that the sampled members hold together.
    pub(super) fn weigh(&mut self) {
        let members = &self.run.members;
        let mut memory = Bytes(members.iter().map(|member| member.resident.0).sum());
        if members.len() > 1 && memory > self.run.peak {
            // Shares move as processes end between our reads, so a new peak must be seen twice.
            memory = table::shared_once(members);
            if memory > self.run.peak {
                memory = memory.min(table::shared_once(members));
            }
        }
        self.run.peak = self.run.peak.max(memory);
    }

    pub(super) fn cpu(&self) -> Duration {
        self.run.reaped_cpu.max(self.run.sampled_cpu)
    }

    pub(super) fn peak_memory(&self) -> Bytes {
        self.run.peak
    }

    pub(super) fn tasks(&self) -> u32 {
        self.run.members.iter().map(|member| member.threads).sum()
    }

    /// The longest that a sampled member has waited for a core, if that can be told.
    pub(super) fn longest_wait(&self) -> Option<Duration> {
        // The waits of processes that have ended went with them.
        let live: Duration = self.run.members.iter().map(|member| member.own_cpu).sum();
        if self.cpu().saturating_sub(live) > APPRECIABLE {
            return None;
        }
        let mut waits = self.run.members.iter().map(table::waited);
        waits.try_fold(Duration::ZERO, |longest, wait| Some(longest.max(wait?)))
    }

    /// The space of files that are open but have no name, in the folder `below`.
    pub(super) fn unlinked_files(&self, below: BorrowedFd) -> Bytes {
        table::unlinked_files(&self.run.members, below)
    }

    /// Returns when no descendant that we can kill is left. After a run that left nothing, it makes no system call.
    pub(super) fn kill_all(&mut self) {
        #[cfg(not(target_os = "linux"))]
        self.kill_members();
        let mut pauses = 0;
        while pauses < PATIENCE {
            self.reap();
            if self.run.childless {
                return;
            }
            if self.kill_members() {
                self.wait(0);
            } else {
                pauses += 1;
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// True if something was signalled.
    fn kill_members(&mut self) -> bool {
        if cfg!(target_os = "linux") && process::getpid().is_init() {
            // SAFETY: as init of our own PID namespace, "every process" is the program's tree.
            return unsafe { libc::kill(-1, libc::SIGKILL) } == 0;
        }
        let ours = process::getpgrp();
        let mut signalled = false;
        for member in self.table.descendants(self.run.first) {
            // A group also takes in what was forked since we looked. Programs start in a session of
            // their own, so no outsider is in one.
            if let Some(group) = member.group.filter(|&group| group != ours) {
                let _ = process::kill_process_group(group, process::Signal::KILL);
            }
            signalled |= process::kill_process(member.pid, process::Signal::KILL).is_ok();
        }
        signalled
    }
}
