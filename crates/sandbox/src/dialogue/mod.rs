//! Two programs, each reading what the other writes.
//!
//! We carry every byte, so neither meets a broken pipe by chance, and we decide when each meets the
//! end of its input. That makes "who ended first" a matter of cause, and never of timing.

mod side;

use std::io;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, poll};
use rustix::io::Errno;

use crate::error::{Result, Step};
use crate::running::HEARTBEAT;
use crate::{Command, Exit, Limits, Outcome, Sandbox, Stop};
use side::Side;

/// How soon a side is looked at again, while we wait for it to come to rest.
const GLANCE: Duration = Duration::from_millis(2);
/// A leader that is still writing this long after the follower's end gets a broken pipe.
const LONGEST_MONOLOGUE: Duration = Duration::from_secs(2);

/// One of the two programs of a [`Dialogue`].
pub struct Party<'a> {
    sandbox: &'a mut Sandbox,
    command: &'a Command,
    limits: Limits,
}

impl<'a> Party<'a> {
    /// `command`, to be started in `sandbox`.
    pub fn new(sandbox: &'a mut Sandbox, command: &'a Command, limits: Limits) -> Self {
        Self {
            sandbox,
            command,
            limits,
        }
    }
}

/// Who wrote something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    /// The program that conducts the dialogue.
    Leader,
    /// The program that is put to the test.
    Follower,
}

/// The caller's part in a [`Dialogue`].
pub trait Listener {
    /// Hears what is written, in the order in which it is passed on. Once the leader's output has
    /// closed, that is only what the leader goes on to read.
    fn hear(&mut self, speaker: Speaker, bytes: &[u8]);
    /// Whether the follower may run on after the leader has ended in this way.
    fn lets_follower_finish(&self, leader: &Outcome) -> bool;
    /// Whether to kill both.
    fn is_cancelled(&self) -> bool;
}

/// Why a follower ran into its wall limit, as far as the dialogue shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stall {
    /// Each was waiting for the other.
    Deadlock,
    /// It had not read what it was sent.
    Unread,
    /// The leader, or the exchange itself, took much of the time.
    HeldUp,
}

/// The facts of a finished dialogue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dialogue {
    /// The leader's run.
    pub leader: Outcome,
    /// The follower's run. It is [`Stop::Cancelled`] if it wasn't let finish.
    pub follower: Outcome,
    /// The leader ended knowing nothing of the follower's end. If the follower fails, the leader
    /// meets the end of its input only once it has dealt with all the rest and waits for more.
    pub leader_ended_first: bool,
    /// The leader wrote on and on after the follower's end, so its output was closed.
    pub leader_was_cut_off: bool,
    /// Present if the follower ran into its wall limit before the leader had ended.
    pub stall: Option<Stall>,
}

impl Dialogue {
    /// Starts both programs, and carries their words until both have ended.
    pub fn hold(leader: Party, follower: Party, listener: &mut dyn Listener) -> Result<Self> {
        let wall = follower.limits.wall;
        let mut relay = Relay {
            leader: Side::start(leader)?,
            follower: Side::start(follower)?,
            last_word: Instant::now(),
            parting: None,
            was_asked: false,
            afterwords: Vec::new(),
        };
        while !(relay.leader.is_over() && relay.follower.is_over()) {
            relay.step(listener).step("carry the dialogue")?;
        }
        let parting = relay.parting.expect("the follower has ended");
        let (leader, follower) = (relay.leader.finish()?, relay.follower.finish()?);
        let is_held_up = !parting.is_known
            || parting.late_words
            || parting.silence < wall / 4
            || leader.cpu > wall / 4;
        let stall = match (parting.unread, is_held_up) {
            (true, _) if parting.silence >= wall / 4 => Stall::Unread,
            (_, true) => Stall::HeldUp,
            _ => Stall::Deadlock,
        };
        let is_late = matches!(follower.stop, Some(Stop::Wall | Stop::Delayed));
        Ok(Self {
            leader_ended_first: !parting.is_known,
            leader_was_cut_off: parting.cut_off,
            stall: (is_late && parting.leader_was_live).then_some(stall),
            leader,
            follower,
        })
    }
}

struct Relay<'a> {
    leader: Side<'a>,
    follower: Side<'a>,
    last_word: Instant,
    parting: Option<Parting>,
    /// Whether the follower may finish.
    was_asked: bool,
    /// What the follower wrote after the leader's output had closed, and the leader has yet to read.
    afterwords: Vec<u8>,
}

/// The follower's end, and what has happened since.
struct Parting {
    at: Instant,
    /// How long nothing had been written.
    silence: Duration,
    unread: bool,
    leader_was_live: bool,
    /// The leader has been told.
    is_known: bool,
    /// The leader wrote more before it was told.
    late_words: bool,
    cut_off: bool,
}

impl Relay<'_> {
    fn step(&mut self, listener: &mut dyn Listener) -> io::Result<()> {
        if listener.is_cancelled() {
            self.leader.kill()?;
            self.follower.kill()?;
        }
        let [leader_ready, follower_ready] = self.wait()?;
        let (is_afterword, can_be_read) = (self.leader.has_said_all(), self.leader.is_live());
        let overhear = &mut |bytes: &[u8]| match (is_afterword, can_be_read) {
            (false, _) => listener.hear(Speaker::Follower, bytes),
            (true, true) => self.afterwords.extend(bytes),
            (true, false) => {}
        };
        if (self.follower).pass_on(follower_ready, &mut self.leader, overhear)? {
            self.last_word = Instant::now();
        }
        if !self.afterwords.is_empty() && !self.leader.has_unread_input() {
            listener.hear(Speaker::Follower, &std::mem::take(&mut self.afterwords));
        }
        let is_heard = self.parting.is_none();
        if self
            .leader
            .pass_on(leader_ready, &mut self.follower, &mut |bytes| {
                if is_heard {
                    listener.hear(Speaker::Leader, bytes)
                }
            })?
        {
            self.last_word = Instant::now();
            if let Some(parting) = &mut self.parting {
                parting.late_words |= !parting.is_known;
                if parting.at.elapsed() > LONGEST_MONOLOGUE && self.leader.is_mid_flow() {
                    parting.cut_off = true;
                    self.leader.close_output();
                }
            }
        }
        if self.parting.is_none() && self.follower.is_over() {
            self.parting = Some(Parting {
                at: Instant::now(),
                silence: self.last_word.elapsed(),
                unread: self.follower.has_unread_input(),
                leader_was_live: self.leader.is_live(),
                is_known: false,
                late_words: false,
                cut_off: false,
            });
        }
        self.end_inputs(listener)
    }

    fn end_inputs(&mut self, listener: &dyn Listener) -> io::Result<()> {
        if self.leader.is_over()
            && !self.follower.is_over()
            && !std::mem::replace(&mut self.was_asked, true)
            && !self
                .leader
                .outcome()
                .is_some_and(|end| listener.lets_follower_finish(&end))
        {
            self.follower.kill()?;
        }
        if self.leader.has_said_all() {
            self.follower.end_input();
        }
        if !self.is_withholding_end() {
            return Ok(());
        }
        let is_due = match &self.parting {
            Some(_) => {
                let is_clean = |end: Outcome| (end.exit, end.stop) == (Exit::Code(0), None);
                self.follower.outcome().is_some_and(is_clean) || self.leader.awaits_input()
            }
            // A program's output closes a moment before it ends, too.
            None => self.follower.awaits_input(),
        };
        if is_due {
            self.leader.end_input();
            self.parting
                .iter_mut()
                .for_each(|parting| parting.is_known = true);
        }
        Ok(())
    }

    fn is_withholding_end(&self) -> bool {
        self.follower.has_said_all() && self.leader.takes_input() && self.leader.is_live()
    }

    fn wait(&mut self) -> io::Result<[side::Ready; 2]> {
        let is_draining = |side: &Side| !side.is_live() && !side.is_over();
        let timeout = if is_draining(&self.leader) || is_draining(&self.follower) {
            Duration::ZERO
        } else if self.is_withholding_end() {
            GLANCE
        } else {
            HEARTBEAT
        };
        let wanted = [
            self.leader.interests(&self.follower),
            self.follower.interests(&self.leader),
        ];
        let mut fds: Vec<PollFd> = wanted.iter().flatten().flatten().cloned().collect();
        let (began, timeout) = (
            Instant::now(),
            timeout.try_into().map_err(io::Error::other)?,
        );
        while let Err(error) = poll(&mut fds, Some(&timeout)) {
            if error != Errno::INTR {
                return Err(error.into());
            }
        }
        let mut events = fds.iter().map(|fd| !fd.revents().is_empty());
        let ready = wanted.map(|side| side.map(|fd| fd.is_some() && events.next() == Some(true)));
        self.follower.note_wait(began.elapsed());
        Ok(ready.map(side::Ready::from))
    }
}
