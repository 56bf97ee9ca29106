//! One program of a dialogue: its run, and the words on their way to it.

use std::collections::VecDeque;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;

use super::{GLANCE, Party};
use crate::error::Result;
use crate::running::CHUNK;
use crate::supervisor::{Activity, Onlooker};
use crate::{Outcome, Running, Stop};

/// Beyond this much that its listener hasn't read, a speaker has to wait.
const BACKLOG: usize = 1 << 20;
/// How long a side must sleep to count as waiting for input, if it can't be seen reading.
const REST: Duration = Duration::from_millis(200);
/// Likewise, if it can't be seen at all.
const BLIND_REST: Duration = Duration::from_secs(1);
/// More writes than this after the other side's end are no parting words.
const FEW_WRITES: u32 = 100;

pub(super) struct Side<'a> {
    running: Running<'a>,
    /// Absent once its input has ended.
    stdin: Option<OwnedFd>,
    /// Held so that no write of ours can fail, and to see what is unread.
    stdin_reader: OwnedFd,
    backlog: VecDeque<u8>,
    /// Its input ends when the backlog is through.
    is_ending: bool,
    is_over: bool,
    unheard_writes: u32,
    onlooker: Onlooker,
    first_asked: Option<Instant>,
    resting_since: Option<Instant>,
}

pub(super) struct Ready {
    stdout: bool,
    stderr: bool,
    supervisor: bool,
    stdin: bool,
}

impl From<[bool; 4]> for Ready {
    fn from([stdout, stderr, supervisor, stdin]: [bool; 4]) -> Self {
        Self {
            stdout,
            stderr,
            supervisor,
            stdin,
        }
    }
}

impl<'a> Side<'a> {
    pub(super) fn start(
        Party {
            sandbox,
            command,
            limits,
        }: Party<'a>,
    ) -> Result<Self> {
        let onlooker = sandbox.onlooker();
        let (running, [stdin_reader, stdin]) = sandbox.start_on_pipe(command, limits)?;
        Ok(Self {
            running,
            stdin: Some(stdin),
            stdin_reader,
            backlog: VecDeque::new(),
            is_ending: false,
            is_over: false,
            unheard_writes: 0,
            onlooker,
            first_asked: None,
            resting_since: None,
        })
    }

    pub(super) fn is_live(&self) -> bool {
        self.running.ended.is_none()
    }

    /// It has ended, and all that it wrote has been taken.
    pub(super) fn is_over(&self) -> bool {
        self.is_over
    }

    pub(super) fn has_said_all(&self) -> bool {
        self.is_over || self.running.stdout.is_none()
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.running.outcome_so_far()
    }

    /// What to wait for, in the order of [`Ready`].
    pub(super) fn interests(&self, listener: &Self) -> [Option<PollFd<'_>>; 4] {
        let readable = |fd| PollFd::new(fd, PollFlags::IN);
        let has_room = listener.backlog.len() < BACKLOG || !listener.is_live() || !self.is_live();
        let Running { stdout, stderr, .. } = &self.running;
        [
            stdout
                .as_ref()
                .filter(|_| has_room && !self.is_over)
                .map(readable),
            stderr.as_ref().filter(|_| !self.is_over).map(readable),
            self.is_live()
                .then(|| PollFd::new(self.running.channel(), PollFlags::IN)),
            (self.stdin.as_ref())
                .filter(|_| self.is_live() && !self.backlog.is_empty())
                .map(|fd| PollFd::new(fd, PollFlags::OUT)),
        ]
    }

    /// Serves what is ready. True if it wrote something.
    pub(super) fn pass_on(
        &mut self,
        ready: Ready,
        listener: &mut Self,
        overhear: &mut dyn FnMut(&[u8]),
    ) -> io::Result<bool> {
        self.is_over |= !self.is_live() && !ready.stdout && !ready.stderr;
        if ready.stdin {
            self.flush()?;
        }
        if ready.stderr {
            self.running.drain_stderr()?;
        }
        if ready.supervisor {
            self.running.receive_end()?;
        }
        let Some(stdout) = self.running.stdout.as_ref().filter(|_| ready.stdout) else {
            return Ok(false);
        };
        let mut buffer = [MaybeUninit::uninit(); CHUNK];
        match rustix::io::read(stdout, &mut buffer) {
            Ok(([], _)) => self.running.stdout = None,
            Ok((bytes, _)) if self.running.admit(bytes.len())? => {
                overhear(bytes);
                if listener.is_live() {
                    listener.backlog.extend(&*bytes);
                    listener.flush()?;
                } else {
                    self.unheard_writes += 1;
                }
                return Ok(true);
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(false)
    }

    fn flush(&mut self) -> io::Result<()> {
        while let Some(stdin) = self.stdin.as_ref().filter(|_| !self.backlog.is_empty()) {
            match rustix::io::write(stdin, self.backlog.as_slices().0) {
                Ok(count) => drop(self.backlog.drain(..count)),
                Err(Errno::AGAIN | Errno::INTR) => return Ok(()),
                Err(error) => return Err(error.into()),
            }
        }
        self.stdin.take_if(|_| self.is_ending);
        Ok(())
    }

    pub(super) fn takes_input(&self) -> bool {
        !self.is_ending
    }

    pub(super) fn end_input(&mut self) {
        self.is_ending = true;
        self.stdin.take_if(|_| self.backlog.is_empty());
    }

    pub(super) fn has_unread_input(&self) -> bool {
        !self.backlog.is_empty()
            || rustix::io::ioctl_fionread(&self.stdin_reader).is_ok_and(|count| count > 0)
    }

    /// Whether it has dealt with all its input, and can do nothing until there is more.
    pub(super) fn awaits_input(&mut self) -> bool {
        // Most sides that are asked are about to end, and a look is dear.
        let is_early = self.first_asked.get_or_insert_with(Instant::now).elapsed() < GLANCE;
        let activity = match is_early || self.has_unread_input() || !self.is_live() {
            true => Activity::Busy,
            false => self.onlooker.look(),
        };
        let rest = match activity {
            Activity::Busy => {
                self.resting_since = None;
                return false;
            }
            // Seen twice all the same, since its processes are read one after another.
            Activity::Reading => Duration::ZERO,
            Activity::Asleep => REST,
            Activity::Unknown => BLIND_REST,
        };
        let has_rested = self
            .resting_since
            .is_some_and(|since| since.elapsed() >= rest);
        self.resting_since.get_or_insert_with(Instant::now);
        has_rested
    }

    pub(super) fn is_mid_flow(&self) -> bool {
        self.unheard_writes > FEW_WRITES
    }

    pub(super) fn close_output(&mut self) {
        self.running.stdout = None;
    }

    pub(super) fn note_wait(&mut self, wait: Duration) {
        self.running.note_poll(wait);
    }

    pub(super) fn kill(&mut self) -> io::Result<()> {
        match self.is_live() {
            true => self.running.kill(Stop::Cancelled),
            false => Ok(()),
        }
    }

    pub(super) fn finish(mut self) -> Result<Outcome> {
        self.running.last_read = Instant::now();
        self.running.finish()
    }
}
