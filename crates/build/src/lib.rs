//! Turns a PROGRAM string into something that a sandbox can start.
//!
//! A [`ProgramSpec`] says what the string names. [`Builder::prepare`] then takes these steps:
//!
//! 1. `package` holds it to the problem's rules, and adds the problem's included files.
//! 2. `view` works out the part of the machine that the program may read.
//! 3. `sources` chooses its language, its entry point and the files to build.
//! 4. `compile` finds the build in the [`Cache`], or runs the compiler in a sandbox.
//! 5. `shell` and `working_folder` lay out what each run starts with.
//!
//! For unit tests, `unit` takes the place of steps 2 and 3.
//!
//! The result is a [`Program`]. The languages themselves are data, in languages.toml.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod builder;
mod cache;
mod command_files;
mod compile;
mod dependencies;
mod diagnosis;
mod driver_check;
mod error;
mod fork_server;
mod health;
mod invocation;
mod language;
mod memcheck;
mod own_code;
mod package;
mod paths;
mod pattern;
mod program;
mod shell;
mod sources;
mod spec;
#[cfg(test)]
mod tests;
mod toolchain;
pub mod unit;
mod user_paths;
mod view;
mod working_folder;

pub use builder::{AS_GRADER, Builder};
pub use cache::Cache;
pub use command_files::paths_named_by;
pub use diagnosis::{Diagnosis, sanitizer_excerpt};
pub use error::{BuildError, Explanation};
pub use fork_server::ForkServer;
pub use health::{HelloError, expect_hello};
pub use language::{Language, Languages};
pub use memcheck::{Finding, MemoryLog, MemoryManagement};
pub use own_code::OwnSource;
pub use program::Program;
#[cfg(any(test, feature = "fuzzing"))]
pub use sources::fuzzing;
pub use sources::{imports_package, is_own_jar, programs_among};
pub use spec::{DebugBuild, ProgramSpec};
pub use toolchain::toolchain_key;
pub use view::Secrets;
