//! A program that is ready to run.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::take;
use std::path::{Path, PathBuf};

use grader_model::{ManualCommands, Purpose};
use oj_sandbox::{Bytes, Command, Level, Policy};

use crate::cache::CacheEntry;
use crate::compile::Build;
use crate::invocation::{CommandBuilder, CommandSpec};
use crate::memcheck::is_c_or_cpp;
use crate::paths::files_at;
use crate::shell::Shell;
use crate::sources::OwnFiles;
use crate::user_paths::UserPaths;
use crate::working_folder::WorkingFolder;
use crate::{Builder, Language, Languages};

/// The scratch space and the processes that commands get for a build of their own.
const ROOM_TO_BUILD: Bytes = Bytes::mib(2048);
const TASKS_TO_BUILD: u32 = 1024;

/// A built program, with the command and the sandbox policy that run it.
pub struct Program {
    /// Absent for an executable or a command in no known language.
    pub language: Option<Language>,
    /// What the user should know about how the program was prepared.
    pub notices: Vec<String>,
    pub(crate) invocation: CommandSpec,
    pub(crate) languages: Languages,
    pub(crate) level: Level,
    pub(crate) build: Build,
    /// The program is a whole folder, not a file among others.
    pub(crate) is_folder: bool,
    pub(crate) paths: UserPaths,
    pub(crate) purpose: Purpose,
    pub(crate) working_folder: WorkingFolder,
    /// Present if cases run shell lines on the program.
    pub(crate) shell: Option<Shell>,
    /// Keeps the folder that a package's rules assembled from being evicted.
    pub(crate) assembled: Option<CacheEntry>,
    /// Does the same for the jars of unit tests.
    pub(crate) libraries: Option<CacheEntry>,
}

impl Program {
    pub(crate) fn new(builder: &Builder, mut build: Build, run: CommandBuilder) -> Self {
        let language = build.language.take();
        let invocation = run.finish(take(&mut build.command), language.as_ref());
        tracing::debug!(command = %invocation, "prepared a program");
        Self {
            language,
            notices: take(&mut build.notices),
            invocation,
            languages: builder.languages.clone(),
            level: builder.level,
            build,
            is_folder: false,
            paths: UserPaths::default(),
            purpose: Purpose::default(),
            working_folder: WorkingFolder::default(),
            shell: None,
            assembled: None,
            libraries: None,
        }
    }

    /// Whether the program is a Checktestdata grammar, which takes no arguments.
    pub fn is_checktestdata(&self) -> bool {
        (self.language.as_ref()).is_some_and(|language| language.name == "checktestdata")
    }

    /// Whether the program was built from source, and so runs by its language's commands.
    pub fn is_built(&self) -> bool {
        self.build.entry.is_some()
    }

    /// Whether the program was built as `--debug` asks.
    pub fn is_debug(&self) -> bool {
        self.language
            .as_ref()
            .is_some_and(|language| language.is_debug)
    }

    /// Whether a debug build of the program would have sanitizers.
    pub fn is_c_or_cpp(&self) -> bool {
        self.is_built()
            && self
                .sources()
                .iter()
                .any(|file| is_c_or_cpp(file, &self.languages))
    }

    /// The compiler's likeliest warning, or for a debug build all its warnings, one on each line.
    pub fn compiler_warning(&self) -> Option<&str> {
        self.build.entry.as_ref()?.manifest.warning.as_deref()
    }

    /// How to build and start the program by hand. Absent if it wasn't built from source.
    pub fn manual_commands(&self) -> Option<&ManualCommands> {
        self.build.manual.as_ref()
    }

    /// The files that the toolchain was given.
    pub fn sources(&self) -> &[PathBuf] {
        &self.build.sources
    }

    /// Rewrites the paths of the cache and the sandbox in `text` to the user's own.
    pub fn with_user_paths<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        self.paths.rewrite(text)
    }

    pub fn command(&self, memory: Bytes, temp_dir: &Path) -> Command {
        self.invocation.command(memory, temp_dir)
    }

    /// An option that starts the runtime sooner, but may change the time that a long run takes.
    pub fn quick_start_option(&self) -> Option<String> {
        let language = self.language.as_ref().filter(|it| !it.has_overrides())?;
        let is_plain = self.is_built() && self.purpose == Purpose::Program;
        language.quick_start.clone().filter(|_| is_plain)
    }

    pub fn policy(&self, level: Level) -> Policy {
        let mut policy = self.invocation.view.policy(level);
        let is_command_of_tests =
            matches!(self.purpose, Purpose::UnitTests(_)) && self.shell.is_some();
        if self.purpose == Purpose::Files || is_command_of_tests {
            (policy.scratch, policy.tasks) = (ROOM_TO_BUILD, TASKS_TO_BUILD);
        }
        self.working_folder.apply_to(&mut policy);
        policy
    }

    /// The name and the real path of each submitted file, included file and product of the build.
    pub fn submitted_files(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut files = BTreeMap::new();
        let mut add = |folder: &Path, paths: Vec<PathBuf>| {
            for path in paths {
                if let Ok(name) = path.strip_prefix(folder) {
                    files.insert(name.to_owned(), path);
                }
            }
        };
        if let Some(folder) = &self.invocation.view.own_folder {
            let mut own = match self.is_folder {
                true => self.own_files().below(folder),
                false => self.dependencies(),
            };
            // Data that merely lies beside a source, such as input.txt, was not handed in with it.
            if !self.is_folder {
                own.retain(|path| self.is_code(path) || path.parent() != Some(folder));
            }
            add(folder, own);
        }
        if let Some(entry) = &self.build.entry {
            add(&entry.files, files_at(&entry.files));
        }
        files.into_iter().collect()
    }

    pub(crate) fn own_files(&self) -> OwnFiles<'_> {
        self.invocation.view.own_files(self.level)
    }

    pub(crate) fn is_code(&self, path: &Path) -> bool {
        let is_like = |source: &PathBuf| source.extension() == path.extension();
        self.languages.is_code(path) || self.build.sources.iter().any(is_like)
    }
}
