//! The output folder. We keep a list of the files that we have written there, and touch no others.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use grader_engine::StoreError;
use grader_files::atomic::{replace_file, temp_file_in};
use grader_files::{GRADING_STATE, digest, stays_inside};
use grader_model::Sources;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// The version of everything in the state folder.
const SCHEMA: u32 = 2;
const VERSION: &str = "version";
const LEDGER: &str = "files.jsonl";
/// The subfolder with the students' clean copies.
pub(crate) const SOURCES: &str = "sources";
const WORK: &str = "work";
/// Where a file of ours goes if someone has changed it.
const EDITED: &str = "edited";

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("can't write {}: {cause}; check the folder's permissions and its free space", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("can't read {}: {cause}; check that it is still there, and try again", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} wasn't written by grader, and is in the way; move it, or name another folder with -o", .0.display())]
    Foreign(PathBuf),
    #[error("another grader is at work in {}; wait for it, or name another folder with -o", .0.display())]
    Busy(PathBuf),
    #[error("{} was written by a newer grader; upgrade, or name another folder with -o", .0.display())]
    Newer(PathBuf),
}

impl From<FolderError> for StoreError {
    fn from(error: FolderError) -> Self {
        Self(Box::new(error))
    }
}

/// Turns a failure to write at `path` into an error that names it.
pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> FolderError {
    move |cause| FolderError::Io {
        path: path.to_owned(),
        cause,
    }
}

/// One line of the ledger. It is written before its file, so a crash leaves no file of ours unrecorded.
#[derive(Serialize, Deserialize)]
struct LedgerEntry {
    path: PathBuf,
    hash: String,
}

pub struct OutputFolder {
    /// The canonical path of the folder.
    root: PathBuf,
    /// The contents that each file of ours may have, from earlier runs.
    recorded: HashMap<PathBuf, HashSet<String>>,
    ledger: File,
    this_run: Mutex<FolderChanges>,
    _lock: File,
}

#[derive(Default)]
struct FolderChanges {
    written: BTreeMap<PathBuf, LedgerEntry>,
    /// A notice for each edited file that was moved out of the way.
    moved: Vec<String>,
}

impl OutputFolder {
    /// The subfolders that this type fills by itself.
    pub const OWN_FOLDERS: [&str; 3] = [GRADING_STATE, SOURCES, EDITED];

    pub fn open(path: &Path) -> Result<Self, FolderError> {
        fs::create_dir_all(path.join(GRADING_STATE)).map_err(at(path))?;
        let root = path.canonicalize().map_err(at(path))?;
        let state = root.join(GRADING_STATE);
        let mut options = File::options();
        options.create(true).append(true);
        let append = |name| options.open(state.join(name)).map_err(at(&state));
        let lock = append("lock")?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(FolderError::Busy(path.into()));
        }
        match version_of(&state) {
            Some(SCHEMA) => {}
            Some(version) if version > SCHEMA => return Err(FolderError::Newer(path.into())),
            // Each file of results says which version it is in, so older files can stay as they are.
            _ => replace_file(&state.join(VERSION), format!("{SCHEMA}\n").as_bytes())
                .map_err(at(&state))?,
        }
        // A killed grader leaves its work here.
        let _ = fs::remove_dir_all(state.join(WORK));
        fs::create_dir_all(state.join(WORK)).map_err(at(&state))?;

        let mut recorded = HashMap::<_, HashSet<_>>::new();
        let ledger = fs::read(state.join(LEDGER)).unwrap_or_default();
        for line in ledger.split(|&byte| byte == b'\n') {
            if let Ok(LedgerEntry { path, hash }) = serde_json::from_slice(line)
                && stays_inside(&path)
            {
                recorded.entry(path).or_default().insert(hash);
            }
        }
        Ok(Self {
            recorded,
            ledger: append(LEDGER)?,
            this_run: Mutex::default(),
            _lock: lock,
            root,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn state(&self) -> PathBuf {
        self.root.join(GRADING_STATE)
    }

    /// Keeps a file of the caller's among the folder's state.
    pub fn write_state(&self, name: &str, content: &[u8]) -> Result<(), FolderError> {
        let path = self.state().join(name);
        replace_file(&path, content).map_err(at(&path))
    }

    /// The folder for files that are needed only while we run.
    pub(crate) fn work(&self) -> PathBuf {
        self.state().join(WORK)
    }

    /// Fails if someone else's file has this name. Call it before the slow work.
    pub fn reserve(&self, name: &Path) -> Result<(), FolderError> {
        let path = self.root.join(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if !found.is_file() || !self.is_ours(name) => Err(FolderError::Foreign(path)),
            _ => Ok(()),
        }
    }

    /// Whether this run or an earlier one wrote a file of this name.
    fn is_ours(&self, name: &Path) -> bool {
        self.recorded.contains_key(name) || self.this_run().written.contains_key(name)
    }

    fn this_run(&self) -> MutexGuard<'_, FolderChanges> {
        self.this_run.lock().expect("no worker panics")
    }

    pub fn write(&self, name: &Path, content: &[u8]) -> Result<(), FolderError> {
        let fill = || {
            let mut temp_file = temp_file_in(&self.work())?;
            temp_file.write_all(content).map(|()| temp_file)
        };
        self.install(name, blake3::hash(content), fill)
    }

    /// Writes a file that may be too large to hold.
    pub fn stream(
        &self,
        name: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FolderError> {
        let make = || {
            let mut out = BufWriter::with_capacity(1 << 16, temp_file_in(&self.work())?);
            fill(&mut out)?;
            let temp_file = out.into_inner()?;
            Ok((hash_file(temp_file.path())?, temp_file))
        };
        let (hash, temp_file) = make().map_err(at(&self.root.join(name)))?;
        self.install(name, hash, || Ok(temp_file))
    }

    /// Writes a student's clean copy.
    pub(crate) fn copy_sources(
        &self,
        id: &str,
        files: &BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<Sources, FolderError> {
        let folder = sources_of(id);
        // An earlier attempt may have had a file where this one has a folder, or the reverse.
        let in_the_way = |name: &PathBuf| {
            let path = self.root.join(&folder).join(name);
            fs::symlink_metadata(path)
                .map_or_else(|e| e.kind() == io::ErrorKind::NotADirectory, |f| f.is_dir())
        };
        if files.keys().any(in_the_way) {
            self.prune(|name| name.starts_with(&folder))?;
        }
        for (name, content) in files {
            self.write(&folder.join(name), content)?;
        }
        Ok(Sources {
            folder: self.root.join(folder),
            files: files.keys().cloned().collect(),
        })
    }

    fn install(
        &self,
        name: &Path,
        hash: blake3::Hash,
        temp_file: impl FnOnce() -> io::Result<NamedTempFile>,
    ) -> Result<(), FolderError> {
        let path = self.root.join(name);
        let entry = LedgerEntry {
            path: name.into(),
            hash: hash.to_string(),
        };
        self.reserve(name)?;
        let found = hash_file(&path).ok();
        if found != Some(hash) {
            let replace = || {
                let temp_file = temp_file()?;
                self.keep_if_edited(name, found)?;
                // The line break comes first, in case a crash cut the last line short.
                (&self.ledger).write_all(&[b"\n", &serde_json::to_vec(&entry)?[..]].concat())?;
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                temp_file.persist(&path)?;
                Ok(())
            };
            replace().map_err(at(&path))?;
        }
        self.this_run().written.insert(name.into(), entry);
        Ok(())
    }

    fn keep_if_edited(&self, name: &Path, found: Option<blake3::Hash>) -> io::Result<()> {
        let ours = self.recorded.get(name);
        let is_ours = |hash: blake3::Hash| ours.is_some_and(|ours| ours.contains(&*hash.to_hex()));
        if found.is_none_or(is_ours) {
            return Ok(());
        }
        let place = |round: u32| Path::new(EDITED).join(round.to_string()).join(name);
        let is_free = |kept: &PathBuf| !self.root.join(kept).exists();
        let kept = (1..).map(place).find(is_free).unwrap_or_default();
        fs::create_dir_all(self.root.join(kept.parent().unwrap_or(&kept)))?;
        fs::rename(self.root.join(name), self.root.join(&kept))?;
        let (name, kept) = (name.display(), kept.display());
        let notice = format!("{name} had been edited, so that version is now {kept}");
        self.this_run().moved.push(notice);
        Ok(())
    }

    /// Writes a file that is the user's from then on, unless there is one already.
    pub fn write_if_absent(&self, name: &Path, content: &[u8]) -> Result<(), FolderError> {
        let path = self.root.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(content)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            other => other.map_err(at(&path)),
        }
    }

    /// Removes files that earlier runs wrote, and the folders that this empties.
    fn prune(&self, is_obsolete: impl Fn(&Path) -> bool) -> Result<(), FolderError> {
        for name in self.recorded.keys().filter(|name| is_obsolete(name)) {
            let path = self.root.join(name);
            self.keep_if_edited(name, hash_file(&path).ok())
                .map_err(at(&path))?;
            let _ = fs::remove_file(&path);
            for folder in name.ancestors().skip(1) {
                if folder.as_os_str().is_empty() || fs::remove_dir(self.root.join(folder)).is_err()
                {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Removes what earlier runs wrote and this one didn't. Gives a notice for each file that was moved.
    pub(crate) fn close(self) -> Result<Vec<String>, FolderError> {
        let written = std::mem::take(&mut self.this_run().written);
        self.prune(|name| !written.contains_key(name))?;
        let lines = written.values().flat_map(serde_json::to_string).join("\n");
        let ledger = self.state().join(LEDGER);
        replace_file(&ledger, lines.as_bytes()).map_err(at(&ledger))?;
        let _ = fs::remove_dir_all(self.work());
        Ok(std::mem::take(&mut self.this_run().moved))
    }
}

/// Where a student's clean copy lies, from an output folder's root.
pub(crate) fn sources_of(id: &str) -> PathBuf {
    Path::new(SOURCES).join(id)
}

fn version_of(state: &Path) -> Option<u32> {
    let text = fs::read_to_string(state.join(VERSION)).ok()?;
    text.trim().parse().ok()
}

/// The state of another output folder, if it has any that we can read.
pub(crate) fn state_in(root: &Path) -> Option<PathBuf> {
    Some(root.join(GRADING_STATE)).filter(|state| matches!(version_of(state), Some(1..=SCHEMA)))
}

pub(crate) fn hash_file(path: &Path) -> io::Result<blake3::Hash> {
    digest(File::open(path)?)
}
