//! Why a case got its verdict.

use std::fmt;
use std::time::Duration;

use oj_sandbox::{Bytes, Exit};
use serde::{Deserialize, Serialize};

use super::case_result::Usage;
use super::dialogue::FailedStep;
use super::mismatch::Difference;
use super::violation::Violation;
use crate::limits::Limits;
use crate::text::{show_excess, show_limit, show_time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The case passed, but came close to a limit.
    NearLimit {
        resource: Resource,
        percent: u8,
    },
    /// The program was killed for its CPU time.
    CpuKilled {
        #[serde(with = "crate::encoding::microseconds")]
        limit: Duration,
    },
    /// The program ended by itself, but too late.
    CpuExceeded {
        #[serde(with = "crate::encoding::microseconds")]
        limit: Duration,
        #[serde(with = "crate::encoding::microseconds")]
        cpu: Duration,
    },
    WallTime {
        #[serde(with = "crate::encoding::microseconds")]
        limit: Duration,
        #[serde(with = "crate::encoding::microseconds")]
        cpu: Duration,
    },
    /// The wall limit passed while the machine was too busy to run the program.
    Starved {
        #[serde(with = "crate::encoding::microseconds")]
        limit: Duration,
        #[serde(with = "crate::encoding::microseconds")]
        cpu: Duration,
    },
    Memory {
        limit: Bytes,
    },
    /// The language's runtime reported that it had no heap left.
    Heap {
        limit: Bytes,
    },
    HostOutOfMemory,
    Output {
        limit: Bytes,
    },
    ScratchFull,
    TooManyTasks,
    Crash {
        exit: Exit,
        exception: Option<String>,
    },
    /// The case expects a nonzero exit code, and the program gave another.
    WrongExitCode {
        expected: i32,
        got: i32,
    },
    Different {
        stream: Stream,
        difference: Difference,
    },
    MissingFile {
        name: String,
    },
    /// A submission of outputs has none for the case.
    NotHandedIn,
    Dialogue(FailedStep),
    /// A checker or an interactor rejected the run. The result's comment has its words.
    Rejected {
        interactive: bool,
    },
    PartialCredit {
        share: f64,
    },
    /// The submission fails a check.
    Violation(Violation),
    /// The case needs a build of its own, which failed. The evidence has the compiler's output.
    NotBuilt {
        summary: String,
    },
    /// An assertion of a unit test failed. The result's comment has the rest of a long message.
    TestFailed {
        location: String,
        message: String,
    },
    /// A unit test ended with an exception that it didn't expect.
    TestRaised {
        location: String,
        message: String,
    },
    /// A unit test was skipped as it ran, which the submission may have caused.
    TestSkipped {
        message: String,
    },
    /// The timeout that a unit test's own source sets ran out.
    TestTimedOut {
        message: String,
    },
    NoTestResult,
    /// One of the problem's files can't be read.
    BadFile {
        message: String,
    },
    /// Any other judge error, or the message of a result that was saved in version 1.
    Other {
        message: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Time,
    Memory,
}

/// One of the things that a program writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    /// Standard output, or the file that the problem names in its place.
    Output,
    Stderr,
    File(String),
}

impl Cause {
    /// The share of a limit above which a pass is called a near miss.
    const NEAR_MISS: f64 = 0.8;

    /// The limit that a passing run came close to, if any.
    pub fn near_limit(usage: Usage, limits: Limits) -> Option<Self> {
        let time = usage.cpu.as_secs_f64() / limits.time.as_secs_f64();
        let memory = usage.memory.0 as f64 / limits.memory.0 as f64;
        let (share, resource) = if time >= memory {
            (time, Resource::Time)
        } else {
            (memory, Resource::Memory)
        };
        let percent = (share * 100.0) as u8;
        (share >= Self::NEAR_MISS).then_some(Self::NearLimit { resource, percent })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NearLimit { resource, percent } => match resource {
                Resource::Time => write!(f, "used {percent}% of the time limit"),
                Resource::Memory => write!(f, "used {percent}% of the memory limit"),
            },
            Self::CpuKilled { limit } => {
                let limit = show_limit(*limit);
                write!(f, "stopped after more than {limit} of CPU time")
            }
            Self::CpuExceeded { limit, cpu } => {
                let (cpu, limit) = (show_excess(*cpu), show_limit(*limit));
                write!(f, "took {cpu} of CPU time, over the limit of {limit}")
            }
            Self::WallTime { limit, cpu } => {
                let (limit, cpu) = (show_limit(*limit), show_time(*cpu));
                write!(f, "hit the wall limit of {limit} with {cpu} of CPU time")
            }
            &Self::Starved { limit, cpu } => write!(
                f,
                "{}, mostly waiting for a core; try again when the machine is less busy",
                Self::WallTime { limit, cpu }
            ),
            Self::Memory { limit } => write!(f, "used more than {limit} of resident memory"),
            Self::Heap { limit } => write!(f, "ran out of heap under a limit of {limit}"),
            Self::HostOutOfMemory => f.write_str(
                "was killed because this machine ran out of memory; free some, or lower --jobs",
            ),
            Self::Output { limit } => write!(f, "wrote more than {limit} of output"),
            Self::ScratchFull => f.write_str("filled its scratch folder"),
            Self::TooManyTasks => f.write_str("started too many processes or threads"),
            Self::Crash { exit, exception } => {
                match exit {
                    Exit::Code(code) => write!(f, "exit code {code}")?,
                    Exit::Signal(signal) => write!(f, "{signal}")?,
                }
                exception.iter().try_for_each(|name| write!(f, ": {name}"))
            }
            Self::WrongExitCode { expected, got } => {
                write!(f, "expected exit code {expected}, got {got}")
            }
            Self::Different { stream, difference } => match stream {
                Stream::Output => write!(f, "{difference}"),
                Stream::Stderr => write!(f, "standard error: {difference}"),
                Stream::File(name) => write!(f, "{name}: {difference}"),
            },
            Self::MissingFile { name } => write!(f, "it didn't write the file {name}"),
            Self::NotHandedIn => f.write_str("no output was handed in for this case"),
            Self::Violation(violation) => violation.fmt(f),
            Self::Dialogue(step) => step.fmt(f),
            Self::Rejected { interactive: true } => f.write_str("the interaction was rejected"),
            Self::Rejected { interactive: false } => f.write_str("the checker rejects the output"),
            // Rounded down, so that less than full credit never reads as 100%.
            Self::PartialCredit { share } => {
                write!(f, "{}% credit", (share * 1e4 + 1e-6).floor() / 1e2)
            }
            Self::NotBuilt { summary } => f.write_str(summary),
            Self::TestFailed { location, message } | Self::TestRaised { location, message } => {
                let colon = if location.is_empty() { "" } else { ": " };
                let message = if message.is_empty() {
                    "the test failed"
                } else {
                    message
                };
                write!(f, "{location}{colon}{message}")
            }
            Self::TestSkipped { message } => {
                let colon = if message.is_empty() { "" } else { ": " };
                write!(
                    f,
                    "the test was skipped, and so earns nothing{colon}{message}"
                )
            }
            Self::TestTimedOut { message } => f.write_str(message),
            Self::NoTestResult => f.write_str("the run ended without a result for this test"),
            Self::BadFile { message } | Self::Other { message } => f.write_str(message),
        }
    }
}
