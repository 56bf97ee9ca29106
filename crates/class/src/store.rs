//! Finished work, saved as it comes: one file of JSON lines for each student.
//!
//! The first line says which program the results belong to, and each later line is one case. A line
//! that a crash cut short is ignored.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use grader_engine::{Journal, KeyedResult, SavedResults, SavedSearch, Store, StoreError};
use grader_files::atomic::replace_file;
use grader_model::{Marks, Protocols, Report};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::ClassError;
use crate::output_folder::{FolderError, OutputFolder, at, state_in};
use crate::shard::{ShardId, check_folder_use};
use crate::v1::Upgrade;

const RESULTS: &str = "results";
const SEARCHES: &str = "searches";
/// What follows a student's id in the name of the folder for their results on a homework.
const PARTS: &str = ".parts";
const MARKS: &str = "marks.json";
/// This file is there from the moment that `--rejudge` has forgotten everything until that grading ends.
const REJUDGING: &str = "rejudging";
/// The version of a file of results or of a search. Files of version 1 don't state theirs.
const SCHEMA: u32 = 2;

/// The saved results that `--rejudge` discards.
pub enum Rejudge {
    Nobody,
    Everyone,
    Students(Vec<String>),
}

/// An output folder with the results that are saved in it.
pub struct ResultsFolder {
    pub output: OutputFolder,
    state: PathBuf,
    rejudge: Rejudge,
    upgrade: Upgrade,
    /// Whether `rejudge` has been carried out, which must happen once however many problems there are.
    has_forgotten: AtomicBool,
}

impl ResultsFolder {
    /// Opens the folder for one shard, or with `None` for a whole class.
    pub(crate) fn open(
        path: &Path,
        shard: Option<ShardId>,
        protocols: Protocols,
        rejudge: Rejudge,
    ) -> Result<Self, ClassError> {
        let output = OutputFolder::open(path)?;
        check_folder_use(path, shard)?;
        let state = output.state();
        fs::create_dir_all(state.join(RESULTS)).map_err(at(&state))?;
        Ok(Self {
            output,
            state,
            rejudge,
            upgrade: Upgrade::new(protocols),
            has_forgotten: AtomicBool::new(false),
        })
    }

    /// Copies whatever the output folder at `root` has saved of a student.
    pub(crate) fn copy_from(&self, root: &Path, id: &str) -> Result<(), FolderError> {
        let Some(other) = state_in(root) else {
            return Ok(());
        };
        for name in files_of(&other, id) {
            if let Ok(content) = fs::read(other.join(&name)) {
                self.write(&name, &content)?;
            }
        }
        Ok(())
    }

    /// The store for one problem of a homework.
    pub(crate) fn of_part(&self, label: &str) -> PartStore<'_> {
        PartStore {
            folder: self,
            name: blake3::hash(label.as_bytes()).to_hex()[..16].into(),
        }
    }

    /// Whether this grading carries on with a `--rejudge` that was interrupted.
    pub(crate) fn resumes_rejudge(&self) -> bool {
        matches!(self.rejudge, Rejudge::Everyone) && self.state.join(REJUDGING).exists()
    }

    /// Records the marks, and removes what earlier gradings wrote and this one didn't. Gives the marks
    /// of the grading before, and a notice for each edited file that was moved out of the way.
    pub fn close(self, report: &Report) -> Result<(Option<Marks>, Vec<String>), ClassError> {
        let before = fs::read(self.state.join(MARKS)).unwrap_or_default();
        let _ = fs::remove_file(self.state.join(REJUDGING));
        self.write(MARKS.as_ref(), &json_line(&report.marks()))?;
        Ok((serde_json::from_slice(&before).ok(), self.output.close()?))
    }

    fn write(&self, name: &Path, content: &[u8]) -> Result<(), FolderError> {
        let path = self.state.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.state))
            .and_then(|()| replace_file(&path, content))
            .map_err(at(&self.state))
    }

    fn forget(&self) -> io::Result<()> {
        if self.has_forgotten.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        match &self.rejudge {
            Rejudge::Everyone if !self.resumes_rejudge() => {
                let _ = fs::remove_dir_all(self.state.join(SEARCHES));
                fs::remove_dir_all(self.state.join(RESULTS))?;
                fs::write(self.state.join(REJUDGING), "")
            }
            Rejudge::Students(ids) => ids
                .iter()
                .flat_map(|id| files_of(&self.state, id))
                .map(|name| self.state.join(name))
                .filter(|path| path.exists())
                .try_for_each(fs::remove_file),
            Rejudge::Everyone | Rejudge::Nobody => Ok(()),
        }
    }

    /// Reads a file of results in either version.
    pub(crate) fn parse(&self, text: &[u8]) -> Option<SavedResults> {
        let mut lines = text.split(|&byte| byte == b'\n');
        let first = lines.next()?;
        let (program, cases): (_, Vec<KeyedResult>) = match parse_versioned(first) {
            Some(program) => (program, lines.flat_map(serde_json::from_slice).collect()),
            None => (
                self.upgrade.program(first)?,
                lines.filter_map(|line| self.upgrade.result(line)).collect(),
            ),
        };
        let valid = cases.into_iter().filter(|case| case.result.is_valid());
        let cases = valid.map(|case| (case.key.clone(), case)).collect();
        Some(SavedResults { program, cases })
    }
}

impl Store for ResultsFolder {
    fn prepare(&self) -> Result<(), StoreError> {
        Ok(self.forget().map_err(at(&self.state))?)
    }

    fn work_folder(&self) -> PathBuf {
        self.output.work()
    }

    fn load(&self, id: &str) -> Option<SavedResults> {
        self.parse(&fs::read(self.state.join(results_file(id))).ok()?)
    }

    fn begin(&self, id: &str, saved: &SavedResults) -> Result<Box<dyn Journal>, StoreError> {
        let mut text = versioned_line(&saved.program);
        text.extend(saved.cases.values().flat_map(json_line));
        self.write(&results_file(id), &text)?;
        let path = self.state.join(results_file(id));
        let file = File::options().append(true).open(&path);
        let file = file.map_err(at(&path))?;
        Ok(Box::new(JournalFile { file, path }))
    }

    fn load_search(&self, id: &str) -> Option<SavedSearch> {
        let text = fs::read(self.state.join(search_file(id))).ok()?;
        parse_versioned(&text).or_else(|| self.upgrade.search(&text))
    }

    fn save_search(&self, id: &str, search: &SavedSearch) -> Result<(), StoreError> {
        Ok(self.write(&search_file(id), &versioned_line(search))?)
    }
}

/// Keeps each student's results on one problem in a file of their own folder.
pub(crate) struct PartStore<'a> {
    folder: &'a ResultsFolder,
    name: String,
}

impl PartStore<'_> {
    fn id(&self, student: &str) -> String {
        format!("{student}{PARTS}/{}", self.name)
    }
}

impl Store for PartStore<'_> {
    fn prepare(&self) -> Result<(), StoreError> {
        self.folder.prepare()
    }

    fn work_folder(&self) -> PathBuf {
        self.folder.work_folder()
    }

    fn load(&self, id: &str) -> Option<SavedResults> {
        self.folder.load(&self.id(id))
    }

    fn begin(&self, id: &str, saved: &SavedResults) -> Result<Box<dyn Journal>, StoreError> {
        self.folder.begin(&self.id(id), saved)
    }

    fn load_search(&self, id: &str) -> Option<SavedSearch> {
        self.folder.load_search(&self.id(id))
    }

    fn save_search(&self, id: &str, search: &SavedSearch) -> Result<(), StoreError> {
        self.folder.save_search(&self.id(id), search)
    }
}

struct JournalFile {
    file: File,
    path: PathBuf,
}

impl Journal for JournalFile {
    /// Each result is one write to a file in append mode, so workers need no lock.
    fn append(&self, result: &KeyedResult) -> Result<(), StoreError> {
        let written = (&self.file).write_all(&json_line(result));
        Ok(written.map_err(at(&self.path))?)
    }
}

/// Whether a grading has saved anything in the output folder at `root`.
pub(crate) fn has_results(root: &Path) -> bool {
    state_in(root).is_some_and(|state| {
        let results = fs::read_dir(state.join(RESULTS));
        state.join(MARKS).exists() || results.is_ok_and(|mut files| files.next().is_some())
    })
}

/// The files in which the `state` folder has or could have a student's results, by their paths from there.
fn files_of(state: &Path, id: &str) -> Vec<PathBuf> {
    let mut files = vec![results_file(id), search_file(id)];
    for folder in [RESULTS, SEARCHES].map(|kind| Path::new(kind).join(format!("{id}{PARTS}"))) {
        let entries = fs::read_dir(state.join(&folder))
            .into_iter()
            .flatten()
            .flatten();
        files.extend(entries.map(|entry| folder.join(entry.file_name())));
    }
    files
}

fn results_file(id: &str) -> PathBuf {
    Path::new(RESULTS).join(format!("{id}.jsonl"))
}

fn search_file(id: &str) -> PathBuf {
    Path::new(SEARCHES).join(format!("{id}.json"))
}

/// The first line of a file, with the file's version.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    schema: u32,
    saved: T,
}

fn parse_versioned<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let Versioned { schema, saved } = serde_json::from_slice(line).ok()?;
    (schema == SCHEMA).then_some(saved)
}

fn versioned_line(saved: impl Serialize) -> Vec<u8> {
    let schema = SCHEMA;
    json_line(&Versioned { schema, saved })
}

fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("results are plain data");
    line.push(b'\n');
    line
}
