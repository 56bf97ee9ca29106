//! An online judge for your own machine: it finds the cases in a folder, runs a program on them in
//! parallel, contained and under limits, and compares its output with the answers.
//!
//! The interface that is promised is the command line, its JSON report, and [`Suite`] for `cargo test`.

mod cli;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod suite;

pub use suite::Suite;

/// Runs the `grader` command with this process's arguments.
///
/// Call it first in `main`: sandboxes start the running executable again, and rely on reaching it.
pub fn main() -> std::process::ExitCode {
    oj_sandbox::supervise_if_asked();
    cli::run()
}
