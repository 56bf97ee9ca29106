//! One walk over a problem's folder. Ordinary files cost no system call of their own.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_files::GRADING_STATE;
use walkdir::{DirEntry, WalkDir};

use crate::error::{ProblemError, Result};
use crate::scan::kinds::{is_problem_file, is_skipped_folder};
use crate::scan::markers::{is_marked_by_keys, may_mark_by_keys};
use crate::scan::names::{FileName, folder_role, natural_key, readable};

const MAX_ENTRIES: usize = 5_000_000;
const MAX_VISITS: usize = 1000;

/// How often a walk has come to each folder. Links can multiply a few folders into any number.
#[derive(Default)]
pub(crate) struct Visits(HashMap<PathBuf, usize>);

impl Visits {
    /// Counts a visit to the canonical folder `real`.
    pub(crate) fn add(&mut self, real: &Path) -> Result<()> {
        let count = self.0.entry(real.to_owned()).or_default();
        *count += 1;
        if *count > MAX_VISITS {
            let cause =
                format!("is reached through links in over {MAX_VISITS} ways; remove some of them");
            return Err(ProblemError::layout(real.to_owned(), cause));
        }
        Ok(())
    }
}

/// Where to look, and which part of what is found the user asked for.
#[derive(Default)]
pub(crate) struct Location {
    /// The canonical folder that is listed.
    pub root: PathBuf,
    /// The folder or file that was asked for, relative to `root`. An empty path stands for all.
    pub scope: PathBuf,
    /// Whether only the subfolders named for inputs or answers are entered. This is set when
    /// `root` merely happens to hold the scope, and may be as large as a home folder.
    pub shallow: bool,
    /// Canonical files and folders that are no part of the problem, though they may lie in it.
    pub skipped: Vec<PathBuf>,
}

impl Location {
    pub(crate) fn whole(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    pub(crate) fn covers(&self, relative: &Path) -> bool {
        self.scope.as_os_str().is_empty() || relative.starts_with(&self.scope)
    }

    /// The path that the user asked for.
    pub(crate) fn target(&self) -> PathBuf {
        self.root.iter().chain(&self.scope).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListedKind {
    File,
    LinkToFile,
    BrokenLink,
    /// A FIFO, socket or device.
    Special,
    /// A folder that was not entered.
    Skipped,
}

pub(crate) struct Entry {
    pub name: OsString,
    pub kind: ListedKind,
}

impl Entry {
    pub(crate) fn is_file(&self) -> bool {
        matches!(self.kind, ListedKind::File | ListedKind::LinkToFile)
    }
}

pub(crate) struct ListedDir {
    /// The path from the root, through any links.
    pub path: PathBuf,
    /// The canonical path.
    pub real: PathBuf,
    pub parent: Option<usize>,
    pub entries: Vec<Entry>,
    /// Whether the folder belongs to a problem of its own, in which case its entries are left out.
    pub is_other_problem: bool,
}

impl ListedDir {
    pub(crate) fn name(&self) -> &[u8] {
        self.path.file_name().unwrap_or_default().as_bytes()
    }

    /// The names of all the entries.
    pub(crate) fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|entry| entry.name.as_bytes())
    }

    /// The names of the regular files, and of the links to such files.
    pub(crate) fn file_names(&self) -> impl Iterator<Item = &[u8]> {
        let files = self.entries.iter().filter(|entry| entry.is_file());
        files.map(|entry| entry.name.as_bytes())
    }

    /// The files that are named like inputs or answers, whatever the folder's own name.
    pub(crate) fn case_names(&self) -> impl Iterator<Item = FileName<'_>> {
        (self.file_names()).filter_map(|name| FileName::parse(name, None))
    }
}

#[derive(Default)]
pub(crate) struct Listing {
    /// The root comes first, and every folder after its parent.
    pub folders: Vec<ListedDir>,
}

impl Listing {
    pub(crate) fn read(location: &Location) -> Result<Self> {
        Self::read_at_most(location, MAX_ENTRIES)
    }

    pub(crate) fn read_at_most(location: &Location, limit: usize) -> Result<Self> {
        let mut visits = Visits::default();
        let mut listing = Self::default();
        // The index of the folder being read at each depth.
        let mut open = vec![listing.add_folder(PathBuf::new(), location.root.clone(), None)];
        let walk = WalkDir::new(&location.root).follow_links(true);
        let mut walk = walk.min_depth(1).into_iter();
        for _ in 0..=limit {
            let entry = match walk.next() {
                Some(Ok(entry)) => entry,
                Some(Err(error)) => {
                    listing.add_failure(error, &open, location)?;
                    continue;
                }
                None => {
                    listing.leave_out_other_problems();
                    return Ok(listing);
                }
            };
            open.truncate(entry.depth());
            let parent = open[entry.depth() - 1];
            let kind = if entry.file_type().is_dir() {
                if let Some(index) = listing.enter(&entry, parent, location)? {
                    if entry.path_is_symlink() {
                        visits.add(&listing.folders[index].real)?;
                    }
                    open.push(index);
                    continue;
                }
                walk.skip_current_dir();
                ListedKind::Skipped
            } else if !entry.file_type().is_file() {
                ListedKind::Special
            } else if entry.path_is_symlink() {
                ListedKind::LinkToFile
            } else {
                ListedKind::File
            };
            listing.add_entry(parent, entry.file_name(), kind);
        }
        let path = location.root.clone();
        Err(ProblemError::TooManyFiles { path, limit })
    }

    fn enter(
        &mut self,
        entry: &DirEntry,
        parent: usize,
        location: &Location,
    ) -> Result<Option<usize>> {
        let name = entry.file_name();
        let above = &self.folders[parent];
        let path = above.path.join(name);
        let unwanted = is_skipped_folder(name.as_bytes())
            || (location.shallow && parent == 0 && folder_role(name.as_bytes()).is_none());
        if unwanted && !location.scope.starts_with(&path) {
            return Ok(None);
        }
        let mut real = above.real.join(name);
        if entry.path_is_symlink() {
            real = fs::canonicalize(&real).map_err(ProblemError::unreadable(&real))?;
            // The walker sees a loop only on its second lap if the link leads above the root.
            if above.real.starts_with(&real) || location.root.starts_with(&real) {
                return Ok(None);
            }
        }
        // Students' files, as handed in or as `grade` has copied them, may look like cases.
        let is_excluded = location.skipped.contains(&real) || real.join(GRADING_STATE).is_dir();
        if is_excluded && !location.scope.starts_with(&path) {
            return Ok(None);
        }
        Ok(Some(self.add_folder(path, real, Some(parent))))
    }

    /// Records a loop or a broken link. An unreadable folder may hold cases, so it is an error.
    fn add_failure(
        &mut self,
        error: walkdir::Error,
        open: &[usize],
        location: &Location,
    ) -> Result<()> {
        let path = error.path().unwrap_or(&location.root).to_owned();
        let parent = error.depth().checked_sub(1).and_then(|up| open.get(up));
        let kind = match error.loop_ancestor() {
            Some(_) => Some(ListedKind::Skipped),
            None => (path.is_symlink() && !path.exists()).then_some(ListedKind::BrokenLink),
        };
        if let (Some(&parent), Some(name), Some(kind)) = (parent, path.file_name(), kind) {
            self.add_entry(parent, name, kind);
            return Ok(());
        }
        let cause =
            (error.into_io_error()).unwrap_or_else(|| io::Error::other("links form a loop"));
        Err(ProblemError::Unreadable(path, cause))
    }

    fn add_folder(&mut self, path: PathBuf, real: PathBuf, parent: Option<usize>) -> usize {
        self.folders.push(ListedDir {
            path,
            real,
            parent,
            entries: Vec::new(),
            is_other_problem: false,
        });
        self.folders.len() - 1
    }

    fn add_entry(&mut self, folder: usize, name: &OsStr, kind: ListedKind) {
        let name = name.to_owned();
        self.folders[folder].entries.push(Entry { name, kind });
    }

    fn leave_out_other_problems(&mut self) {
        // An old CMS contest holds its tasks' settings itself.
        let holds_contest = |folder: &ListedDir| folder.names().any(|name| name == b"contest.yaml");
        let is_contest = Vec::from_iter(self.folders.iter().map(holds_contest));
        for index in 1..self.folders.len() {
            let inherited = self.is_in_other_problem(&self.folders[index]);
            let folder = &mut self.folders[index];
            let may_be_marked = folder.names().any(may_mark_by_keys)
                || folder.parent.is_some_and(|up| is_contest[up]);
            if inherited
                || folder.names().any(is_problem_file)
                || (may_be_marked && is_marked_by_keys(&folder.real))
            {
                folder.is_other_problem = true;
                folder.entries.clear();
            }
        }
    }

    fn is_in_other_problem(&self, folder: &ListedDir) -> bool {
        (folder.parent).is_some_and(|up| self.folders[up].is_other_problem)
    }

    /// The folders below the root that are problems of their own.
    pub(crate) fn other_problems(&self) -> impl Iterator<Item = &ListedDir> {
        (self.folders.iter())
            .filter(|folder| folder.is_other_problem && !self.is_in_other_problem(folder))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&ListedDir, &Entry)> {
        (self.folders.iter()).flat_map(|at| at.entries.iter().map(move |entry| (at, entry)))
    }
}

/// Turns paths into text, in natural order, for a message.
pub(crate) fn sorted_names(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<String> {
    let text = |path: &Path| readable(path.as_os_str().as_bytes());
    let mut names = Vec::from_iter(paths.into_iter().map(|path| text(path.as_ref())));
    names.sort_by_cached_key(|name| natural_key(name));
    names
}
