//! Runs a problem's generator.

use std::fmt;

use oj_sandbox::{Bytes, Captured, Command};

use super::case::read_all;
use super::ending::Failure;
use super::runner::{Call, Job};
use super::{Fault, Feed, Runner, Seed};
use crate::problem::CaseFile;

/// The part that one of the problem's own programs plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    Generator,
    Validator,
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
    pub(super) fn failed(self, Failure { verdict, message }: Failure, stderr: Captured) -> Fault {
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
