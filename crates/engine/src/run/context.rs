//! What all the runs on one problem share.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use grader_build::{Languages, ProgramSpec};
use grader_files::{CaseFile, CaseFileError, SavedAs};
use grader_model::{Case, Check, Checker, Content, FileSet, Limits, Problem};
use oj_sandbox::{Bytes, Level};
use walkdir::WalkDir;

use super::error::{Role, RunError};
use super::executor::OpenExecutor;
use super::rerun::Machine;
use super::runnable::Runnable;
use crate::scheduler::lock;

/// The memory limit of a check's command.
const COMMAND_MEMORY: Bytes = Bytes::mib(2048);

pub(crate) struct Context<'a> {
    pub problem: &'a Problem,
    pub languages: &'a Languages,
    /// The problem's interactor first, and then its checkers.
    pub checkers: Vec<ReadyChecker>,
    pub level: Level,
    /// Whether case files are used byte for byte.
    pub raw: bool,
    pub has_time_flag: bool,
    pub has_memory_flag: bool,
    /// Whether every program starts afresh, with nothing prepared ahead.
    pub cold: bool,
    pub interrupted: fn() -> bool,
    pub open_executor: &'a OpenExecutor,
    pub machine: Arc<Machine>,
    /// Whether a case that passes keeps its standard error too.
    pub keeps_stderr: bool,
    /// The first case file that was converted from each encoding.
    pub conversions: Mutex<BTreeMap<SavedAs, PathBuf>>,
}

/// A checker or an interactor that has been built.
pub(crate) struct ReadyChecker {
    pub role: Role,
    pub settings: Checker,
    pub spec: ProgramSpec,
    pub runnable: Runnable,
}

impl Context<'_> {
    /// Opens an input or an answer as plain text. A relative path starts at the problem's root.
    pub(crate) fn open(&self, path: &Path) -> Result<CaseFile, RunError> {
        let path = self.problem.root.join(path);
        let file =
            CaseFile::open(&path, self.raw).map_err(|error| self.unreadable(&path, error.cause))?;
        if let Some(encoding) = file.saved_as() {
            let mut conversions = lock(&self.conversions);
            let first = conversions.entry(encoding).or_insert_with(|| path.clone());
            if path < *first {
                *first = path;
            }
        }
        Ok(file)
    }

    /// All that is in a set of files, in order, each with its path in the working folder. A folder has no content.
    pub(crate) fn list(
        &self,
        files: &FileSet,
    ) -> Result<Vec<(PathBuf, Option<Content>)>, RunError> {
        let folder = match files {
            FileSet::None => return Ok(Vec::new()),
            FileSet::Listed(files) => {
                let entry = |(name, content): &(PathBuf, Content)| {
                    let is_folder = name.as_os_str().as_encoded_bytes().ends_with(b"/");
                    (name.clone(), (!is_folder).then(|| content.clone()))
                };
                return Ok(files.iter().map(entry).collect());
            }
            FileSet::Folder(folder) => self.problem.root.join(folder),
        };
        let mut entries = Vec::new();
        for entry in WalkDir::new(&folder)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name()
        {
            let entry = entry.map_err(|error| self.unreadable(&folder, error.into()))?;
            let name = entry
                .path()
                .strip_prefix(&folder)
                .expect("it was found there");
            if entry.file_type().is_dir() {
                entries.push((name.into(), None));
            } else if entry.file_type().is_file() {
                entries.push((name.into(), Some(Content::File(entry.path().into()))));
            }
        }
        Ok(entries)
    }

    /// The size of a content as it is stored, or 0 if it can't be read.
    pub(crate) fn size_of(&self, content: &Content) -> Bytes {
        Bytes(match content {
            Content::File(path) => self
                .problem
                .root
                .join(path)
                .metadata()
                .map_or(0, |file| file.len()),
            Content::Inline(bytes) => bytes.len() as u64,
        })
    }

    /// A program's limits on one case.
    pub(crate) fn limits_on(&self, case: &Case, limits: Limits) -> Limits {
        let time = self
            .problem
            .own_time(case, self.has_time_flag)
            .unwrap_or(limits.time);
        let own_memory = self.problem.own_memory(case, self.has_memory_flag);
        match case.check() {
            Some(Check::Command) => Limits {
                time,
                memory: COMMAND_MEMORY,
                output: None,
            },
            _ => Limits {
                time,
                memory: own_memory.unwrap_or(limits.memory),
                ..limits
            },
        }
    }

    /// The error for a case file, under the name that its owner knows.
    pub(crate) fn unreadable(&self, path: &Path, cause: io::Error) -> RunError {
        let path = self.problem.shown(&self.problem.root.join(path));
        CaseFileError { path, cause }.into()
    }

    /// One notice for all the case files that were converted.
    pub(crate) fn conversion_notice(&self) -> Option<String> {
        let conversions = lock(&self.conversions);
        let example = self.problem.shown(conversions.values().min()?);
        let encodings = Vec::from_iter(conversions.keys().map(SavedAs::to_string)).join(" or ");
        Some(format!(
            "case files saved with {encodings} (such as {}) were read as UTF-8 with LF; --raw leaves them alone",
            example.display()
        ))
    }
}
