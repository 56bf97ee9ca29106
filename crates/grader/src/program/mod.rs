//! From a PROGRAM string to something that a sandbox can start.
//!
//! A [`Spec`] says what the string names. The [`Workshop`] finds its toolchain, builds it into the
//! cache if it is source, and works out the `view` of the machine that it may have.

mod arguments;
mod build;
mod cache;
mod diagnosis;
mod draft;
mod error;
mod habits;
mod ingredients;
mod language;
mod package;
mod spec;
mod table;
mod template;
mod toolchain;
mod version;
mod view;
mod workshop;
mod workspace;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use oj_sandbox::{Bytes, Command, Level, Policy};

#[cfg(any(test, fuzzing))]
pub(crate) use build::fuzzing;
pub(crate) use build::{imports_package, paths_named_by, to_utf8};
pub(crate) use cache::Cache;
pub(crate) use diagnosis::Diagnosis;
pub(crate) use error::{CompileError, ProgramError};
pub(crate) use language::Language;
pub(crate) use spec::Spec;
pub(crate) use table::Languages;
pub(crate) use view::Secrets;
pub(crate) use workshop::Workshop;

use template::{RunValues, Word};
use view::View;

/// A program that is ready to run.
pub(crate) struct Program {
    /// Absent for an executable or a command in no language that we know.
    pub language: Option<Language>,
    /// What the user should know about how it was prepared.
    pub notices: Vec<String>,
    invocation: Invocation,
    /// The files in which to look for clues to a failure.
    sources: Vec<PathBuf>,
    /// Keeps its build in the cache.
    build: Option<cache::Entry>,
    /// Likewise for the folder that a package's rules made of it.
    _assembled: Option<cache::Entry>,
}

impl Program {
    /// Whether it is a Checktestdata file, which takes no arguments.
    pub(crate) fn is_grammar(&self) -> bool {
        (self.language.as_ref()).is_some_and(|language| language.name == "checktestdata")
    }

    /// The files that its toolchain was given.
    pub(crate) fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    pub(crate) fn policy(&self, level: Level) -> Policy {
        self.invocation.view.policy(level)
    }

    pub(crate) fn command(&self, memory: Bytes, temp_dir: &Path) -> Command {
        self.invocation.command(memory, temp_dir)
    }
}

/// A command with all that it needs, short of the values that depend on its limits.
struct Invocation {
    executable: PathBuf,
    args: Vec<Word>,
    env: BTreeMap<OsString, Word>,
    view: View,
}

impl Invocation {
    fn command(&self, memory: Bytes, temp_dir: &Path) -> Command {
        let values = RunValues::new(memory, temp_dir);
        let mut command = Command::new(&self.executable);
        command.args = self.args.iter().map(|word| word.fill(&values)).collect();
        command.env = self
            .env
            .iter()
            .map(|(name, word)| (name.clone(), word.fill(&values)))
            .collect();
        command
    }
}
