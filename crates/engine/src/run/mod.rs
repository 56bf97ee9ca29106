//! Runs one program on one input, and says how it ended. Nothing here looks at whether output is right.

mod context;
mod ending;
mod error;
mod executor;
#[cfg(test)]
pub(crate) mod fake;
mod outputs;
mod pipes;
mod rerun;
mod runnable;
mod runner;
mod sandboxed;
mod streams;
mod text;
mod warm;

pub(crate) use context::{Context, ReadyChecker};
pub(crate) use ending::{evidence_of, failed, judge_error, verdict_of};
pub use error::Role;
pub(crate) use error::RunError;
pub(crate) use executor::{CHECKER_FOLDER, Invocation, OpenExecutor, RunArgs};
pub(crate) use outputs::SubmittedOutputs;
pub(crate) use pipes::Pipes;
pub use rerun::Machine;
pub use runnable::Runnable;
pub(crate) use runner::{CommandRun, Execution, Runner};
pub(crate) use sandboxed::{Sandboxed, kill_limits};
pub(crate) use text::{RunInput, Spool, Text, read_all};
