//! A run in progress, from the caller's side: both outputs drained at once, under the output limit.

use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};

use crate::error::{Error, Result, Step};
use crate::wire::{Channel, Reply, Request};
use crate::{Captured, Exit, Limits, Outcome, Sandbox, Stop};

/// Gets a stream's bytes as they come.
type Watcher<'a> = &'a dyn Fn(&[u8]);

/// How often a silent run looks at its cancel condition.
pub(crate) const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(20);
const LONGEST_POLL: Duration = Duration::from_millis(100);
pub(crate) const CHUNK: usize = 64 * 1024;

/// A started program. Reading gives its standard output, which ends when the run does.
///
/// Dropping it kills the program.
pub struct Running<'a> {
    sandbox: &'a mut Sandbox,
    /// The executable, which names the run in the log.
    program: PathBuf,
    limits: Limits,
    pub(crate) stdout: Option<OwnedFd>,
    pub(crate) stderr: Option<OwnedFd>,
    stdout_total: u64,
    pub(crate) captured: Captured,
    cancelled: Option<&'a dyn Fn() -> bool>,
    on_stderr: Option<Watcher<'a>>,
    /// Why this side asked the supervisor for a kill, if it did.
    killed: Option<Stop>,
    /// How long the reader has kept the program's output waiting.
    reader_delay: Duration,
    pub(crate) last_read: Instant,
    pub(crate) ended: Option<Result<Outcome>>,
    finished: bool,
}

#[derive(Default)]
struct Ready {
    stdout: bool,
    stderr: bool,
    supervisor: bool,
}

impl<'a> Running<'a> {
    pub(crate) fn new(
        sandbox: &'a mut Sandbox,
        program: PathBuf,
        [stdout, stderr]: [Option<OwnedFd>; 2],
        limits: Limits,
    ) -> Self {
        Self {
            sandbox,
            program,
            limits,
            stdout,
            stderr,
            stdout_total: 0,
            captured: Captured::default(),
            cancelled: None,
            on_stderr: None,
            killed: None,
            reader_delay: Duration::ZERO,
            last_read: Instant::now(),
            ended: None,
            finished: false,
        }
    }

    /// Kills the run soon after `condition` first holds, with [`Stop::Cancelled`].
    pub fn cancel_when(mut self, condition: &'a dyn Fn() -> bool) -> Self {
        self.cancelled = Some(condition);
        self
    }

    /// Also gives `watcher` the standard error as it comes.
    #[doc(hidden)]
    pub fn watch_stderr(mut self, watcher: &'a dyn Fn(&[u8])) -> Self {
        self.on_stderr = Some(watcher);
        self
    }

    /// Discards the rest of the output and waits for the end.
    pub fn finish(mut self) -> Result<Outcome> {
        let result = self.final_outcome();
        match &result {
            Ok(outcome) => tracing::debug!(
                program = ?self.program,
                exit = ?outcome.exit,
                stop = ?outcome.stop,
                denial = ?outcome.denial,
                cpu = ?outcome.cpu,
                wall = ?outcome.wall,
                memory = %outcome.memory,
                "a command ended"
            ),
            Err(error) => {
                tracing::debug!(program = ?self.program, %error, "a command could not be run")
            }
        }
        result
    }

    fn final_outcome(&mut self) -> Result<Outcome> {
        let ended = self.wait().step("follow the run")?;
        let mut outcome = ended?;
        outcome.stderr = std::mem::take(&mut self.captured);
        outcome.stop = match (outcome.stop, self.killed) {
            (None | Some(Stop::Cancelled), Some(reason)) => Some(reason),
            (Some(Stop::Wall), _) if self.reader_delay > self.limits.wall / 10 => {
                Some(Stop::Delayed)
            }
            (stop, _) => stop,
        };
        // A fork server is killed along with its run.
        self.sandbox.has_fork_server &= outcome.stop.is_none();
        // A full scratch folder explains the crash or the spin that follows it.
        if matches!(
            outcome.stop,
            None | Some(Stop::Cpu | Stop::Wall | Stop::Delayed)
        ) && self
            .sandbox
            .scratch
            .overflowed()
            .step("measure the scratch folder")?
        {
            outcome.stop = Some(Stop::Scratch);
        }
        if outcome.stop.is_none()
            && outcome.exit != Exit::Code(0)
            && self.sandbox.scratch.is_on_a_full_disk()
        {
            return Err(Errno::NOSPC).step("give the program scratch space in TMPDIR");
        }
        Ok(outcome)
    }

    fn wait(&mut self) -> io::Result<Result<Outcome>> {
        let mut discarded = [MaybeUninit::uninit(); CHUNK];
        loop {
            let read = self.next(|fd| Ok(rustix::io::read(fd, &mut discarded)?.0.len()))?;
            if read == 0
                && let Some(ended) = self.ended.take()
            {
                self.finished = true;
                return Ok(ended);
            }
        }
    }

    /// Serves the run until `read` has taken some output. Zero means that the run has ended.
    fn next(
        &mut self,
        mut read: impl FnMut(&OwnedFd) -> rustix::io::Result<usize>,
    ) -> io::Result<usize> {
        self.reader_delay += self.last_read.elapsed();
        let count = loop {
            let polled = Instant::now();
            let ready = self.poll()?;
            self.note_poll(polled.elapsed());
            if ready.stderr {
                self.drain_stderr()?;
            }
            if ready.stdout
                && let Some(stdout) = &self.stdout
            {
                match retry_on_intr(|| read(stdout))? {
                    0 => self.stdout = None,
                    count if self.count_output(count)? => break count,
                    _ => {}
                }
            }
            if ready.supervisor {
                self.receive_end()?;
            } else if self.ended.is_some() && !ready.stdout && !ready.stderr {
                break 0;
            }
        };
        self.last_read = Instant::now();
        Ok(count)
    }

    /// Counts an overlong poll as the reader's delay, since this process was suspended, as by Ctrl-Z.
    pub(crate) fn note_poll(&mut self, length: Duration) {
        self.reader_delay += length.saturating_sub(LONGEST_POLL);
    }

    pub(crate) fn channel(&self) -> &Channel {
        &self.sandbox.supervisor.channel
    }

    pub(crate) fn receive_end(&mut self) -> io::Result<()> {
        let (reply, _) = self.channel().receive::<Reply>()?;
        self.ended = Some(reply.map_err(Error::from));
        Ok(())
    }

    /// How the run ended, without what [`Self::finish`] finds in the scratch folder.
    pub(crate) fn outcome_so_far(&self) -> Option<Outcome> {
        let mut outcome = self.ended.as_ref()?.as_ref().ok()?.clone();
        outcome.stop = self.killed.or(outcome.stop);
        outcome.stderr = self.captured.clone();
        Some(outcome)
    }

    /// Counts output, and says whether it is within the limit.
    pub(crate) fn count_output(&mut self, count: usize) -> io::Result<bool> {
        let before = self.stdout_total;
        self.stdout_total += count as u64;
        if self.stdout_total > self.limits.output.0 {
            self.kill(Stop::Output)?;
            return Ok(false);
        }
        if before < CHUNK as u64 && self.stdout_total >= CHUNK as u64 {
            self.widen_stdout();
        }
        Ok(true)
    }

    /// Enlarges the output pipe if the kernel allows, so that a large output needs fewer context
    /// switches.
    fn widen_stdout(&self) {
        #[cfg(target_os = "linux")]
        if let Some(stdout) = &self.stdout {
            let _ = rustix::pipe::fcntl_setpipe_size(stdout, 1 << 20);
        }
    }

    pub(crate) fn kill_if_cancelled(&mut self) -> io::Result<()> {
        if self.cancelled.is_some_and(|cancelled| cancelled()) {
            self.kill(Stop::Cancelled)?;
        }
        Ok(())
    }

    fn poll(&mut self) -> io::Result<Ready> {
        self.kill_if_cancelled()?;
        let live = self.ended.is_none();
        if !live && self.stdout.is_none() && self.stderr.is_none() {
            return Ok(Ready::default());
        }
        let channel = || PollFd::new(self.channel(), PollFlags::IN);
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|pipe| {
            pipe.as_ref()
                .map_or_else(channel, |fd| PollFd::new(fd, PollFlags::IN))
        });
        let mut fds = [stdout, stderr, channel()];
        // After the end we take what the pipes hold, and never wait for one to be closed.
        let timeout = if live {
            CANCEL_CHECK_INTERVAL
        } else {
            Duration::ZERO
        };
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match poll(&mut fds, Some(&timeout)) {
            Err(Errno::INTR) => return self.poll(),
            result => result?,
        };
        let [stdout, stderr, supervisor] = fds.map(|fd| !fd.revents().is_empty());
        Ok(Ready {
            stdout: stdout && self.stdout.is_some(),
            stderr: stderr && self.stderr.is_some(),
            supervisor: supervisor && live,
        })
    }

    pub(crate) fn drain_stderr(&mut self) -> io::Result<()> {
        let Some(stderr) = &self.stderr else {
            return Ok(());
        };
        let mut buffer = [MaybeUninit::uninit(); CHUNK];
        match rustix::io::read(stderr, &mut buffer) {
            Ok(([], _)) => self.stderr = None,
            Ok((bytes, _)) => {
                self.captured.push(bytes);
                self.on_stderr.inspect(|watcher| watcher(bytes));
            }
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub(crate) fn kill(&mut self, reason: Stop) -> io::Result<()> {
        if self.killed.is_none() {
            self.killed = Some(reason);
            if self.ended.is_none() {
                self.channel().send(&Request::Kill, &[])?;
            }
        }
        Ok(())
    }
}

impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.next(|fd| rustix::io::read(fd, &mut *buffer))
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        // The reply must be taken, or the next run would get it.
        if !self.finished && self.kill(Stop::Cancelled).is_ok() {
            let _ = self.wait();
            self.sandbox.has_fork_server = false;
            tracing::debug!(program = ?self.program, "a command was abandoned and killed");
        }
    }
}
