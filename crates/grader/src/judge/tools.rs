//! Runs a problem's generator and validator.

use std::fmt;
use std::io::Read;

use oj_sandbox::{Bytes, Captured, Command, Exit, Signal};

use super::case::read_all;
use super::ending::Failure;
use super::runner::{Call, Job};
use super::{Fault, Feed, Runner, Seed, Verdict};
use crate::problem::CaseFile;

/// How ICPC validators say that an input is valid.
const ICPC_VALID: i32 = 42;
/// A failed `assert`.
const ABORT: Signal = Signal(rustix::process::Signal::ABORT.as_raw());
/// How much of a validator's standard output is kept as its reason.
const REASON_KEPT: u64 = 4096;

/// The part that one of the problem's own programs plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    Generator,
    Validator,
}

/// A validator's refusal.
pub(crate) struct Objection {
    /// How the validator ended.
    pub ending: String,
    /// Its standard error, or else its standard output.
    pub said: Captured,
}

impl Runner<'_> {
    /// The input that a generator makes from `seed`, as a program would read it from a case file.
    pub(crate) fn generate(
        &mut self,
        seed: Seed,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Fault> {
        let attempt = self.run(Job {
            feed: Feed::Bytes(&[]),
            call: Call::Generator(seed),
            answer_size: Bytes(0),
            cancelled,
            read: &mut read_all,
        })?;
        match attempt.failure {
            Some(failure) => Err(Role::Generator.failed(failure, attempt.outcome.stderr)),
            None => Ok(CaseFile::plain(
                attempt.output.unwrap_or_default(),
                self.judge.raw,
            )),
        }
    }

    /// What a validator has against an input, if anything.
    pub(crate) fn objection_to(
        &mut self,
        feed: Feed,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Objection>, Fault> {
        let attempt = self.run(Job {
            feed,
            call: Call::Validator,
            answer_size: Bytes(0),
            cancelled,
            read: &mut |output| read_all(&mut output.take(REASON_KEPT)),
        })?;
        let Some(failure) = attempt.failure else {
            return Ok(None);
        };
        let (outcome, output) = (attempt.outcome, attempt.output.unwrap_or_default());
        let within_limits = failure.verdict == Verdict::RuntimeError && outcome.stop.is_none();
        match outcome.exit {
            Exit::Code(ICPC_VALID) if within_limits => Ok(None),
            Exit::Code(_) | Exit::Signal(ABORT) if within_limits => {
                let mut said = outcome.stderr;
                if said.total() == 0 {
                    said.push(&output);
                }
                Ok(Some(Objection {
                    ending: failure.message,
                    said,
                }))
            }
            _ => Err(Role::Validator.failed(failure, outcome.stderr)),
        }
    }
}

impl Objection {
    /// The validator's last line, which is where a traceback has its point.
    pub(crate) fn reason(&self) -> String {
        let said = String::from_utf8_lossy(self.said.tail());
        let last = said.lines().map(str::trim).rfind(|line| !line.is_empty());
        last.map_or_else(|| self.ending.clone(), Into::into)
    }
}

impl Call {
    /// The command for this call, if it isn't the usual one.
    pub(super) fn seeded(self, command: &Command) -> Option<Command> {
        let Self::Generator(seed) = self else {
            return None;
        };
        let mut command = command.clone();
        seed.pass_in(&mut command.args);
        Some(command)
    }
}

impl Role {
    fn failed(self, Failure { verdict, message }: Failure, stderr: Captured) -> Fault {
        Fault::Tool {
            role: self,
            verdict,
            message,
            stderr,
        }
    }
}

/// Also its key in problem.toml, and its flag.
impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
        })
    }
}
