//! A program's own files: those in its folder, less dot-files and secrets.

use std::fs::{self, DirEntry};
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};

use super::secrets::{is_grader, is_grader_inode};
use super::{Secrets, View, is_shared_folder, is_system};
use crate::paths::{entries, is_hidden};
use crate::spec::SpecKind;
use crate::{Languages, ProgramSpec};

/// The most entries that are examined below one subfolder.
const SUBFOLDER_BUDGET: usize = 10_000;
/// The most entries that are examined below all the subfolders together.
const TOTAL_BUDGET: usize = 50_000;
const DEEPEST: usize = 64;
const LIBRARY_EXTENSIONS: [&str; 6] = ["a", "class", "dylib", "jar", "node", "so"];

struct TooLarge;

impl View {
    /// Shows a program's own files and the paths that it names.
    pub(crate) fn show_program(
        &mut self,
        spec: &ProgramSpec,
        languages: &Languages,
        secrets: &Secrets,
    ) {
        // In a folder of submissions, the files around a candidate are other candidates.
        let is_closed = |folder: &Path| match spec.of_problem {
            true => secrets.covers_data(folder),
            false => secrets.covers(folder),
        };
        let own = (!matches!(spec.target, SpecKind::Grader)).then(|| spec.own_folder());
        self.own_folder = own.map(Path::to_owned);
        let open_own = own.filter(|own| !is_closed(own));
        if let Some(own) = open_own {
            self.show_folder(own, languages, secrets);
        }
        let target = spec.target.path().map(Path::to_owned);
        for path in target.into_iter().chain(spec.argument_paths()) {
            let Some(real) = self.follow(&path) else {
                continue;
            };
            if secrets.covers_data(&real)
                || is_grader(&real)
                || self.shows(&real)
                || open_own == Some(&real)
            {
                continue;
            }
            if real.is_dir() {
                self.show_folder(&real, languages, secrets);
            } else if real.is_file()
                && let Some(folder) = real.parent()
            {
                if open_own != Some(folder) && !is_closed(folder) {
                    self.show_entries(folder, secrets, Some(languages));
                }
                self.listable.insert(folder.to_owned());
                self.readable.insert(real);
            }
        }
    }

    /// Shows the `files` of an entry in the cache, with those in `own` as the program's own.
    pub(crate) fn show_cached(&mut self, files: &Path, own: &Path) {
        self.readable.extend(entries(own).map(|entry| entry.path()));
        self.readable.insert(files.to_owned());
        self.own_folder = Some(own.to_owned());
    }

    pub(crate) fn show_folder(&mut self, folder: &Path, languages: &Languages, secrets: &Secrets) {
        // A folder such as target/release holds every other product of a build as well.
        let in_build_output = || folder.ancestors().take(4).any(is_build_output);
        if is_system(folder) && self.shows(folder) {
            return;
        }
        let only_code = is_shared_folder(folder) || in_build_output();
        self.show_entries(folder, secrets, only_code.then_some(languages));
    }

    /// Shows a folder's entries, or with `code_in` only those that are code or libraries.
    fn show_entries(&mut self, folder: &Path, secrets: &Secrets, code_in: Option<&Languages>) {
        self.listable.insert(folder.to_owned());
        let mut entries = Vec::from_iter(entries(folder));
        let wanted = |entry: &DirEntry| code_in.is_none_or(|table| is_code(entry, table));
        entries.retain(|entry| is_admissible(entry, secrets) && wanted(entry));
        // The budget must run out at the same place every time.
        entries.sort_by_cached_key(DirEntry::file_name);
        let mut remaining = TOTAL_BUDGET;
        for entry in entries {
            let allowed = remaining.min(SUBFOLDER_BUDGET);
            let mut walk = EntryWalk {
                secrets,
                budget: allowed,
                shown: Vec::new(),
            };
            match walk.enter(&entry, 0) {
                Ok(_) => self.readable.extend(walk.shown),
                Err(TooLarge) => self.left_out.push(entry.path()),
            }
            remaining -= allowed - walk.budget;
        }
    }
}

struct EntryWalk<'a> {
    secrets: &'a Secrets,
    budget: usize,
    shown: Vec<PathBuf>,
}

impl EntryWalk<'_> {
    /// Adds what may be shown of `entry`, and says whether that is all of it.
    fn enter(&mut self, entry: &DirEntry, depth: usize) -> Result<bool, TooLarge> {
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder || (is_library_store(&path) && !self.secrets.lie_below(&path)) {
            self.shown.push(path);
            return Ok(true);
        }
        if is_build_output(&path) {
            return Ok(false);
        }
        let before = self.shown.len();
        let Ok(entries) = fs::read_dir(&path) else {
            return Ok(false);
        };
        let mut whole = true;
        for inner in entries.flatten() {
            // Secrets are free, so that a folder of many cases doesn't use up the budget.
            if !is_admissible(&inner, self.secrets) {
                whole = false;
                continue;
            }
            if self.budget == 0 || depth >= DEEPEST {
                return Err(TooLarge);
            }
            self.budget -= 1;
            whole &= self.enter(&inner, depth + 1)?;
        }
        if whole {
            self.shown.truncate(before);
            self.shown.push(path);
        }
        Ok(whole)
    }
}

/// Whether an entry may be shown. Sockets, pipes and devices would be ways out of the sandbox.
fn is_admissible(entry: &DirEntry, secrets: &Secrets) -> bool {
    let path = entry.path();
    let is_ours = is_grader_inode(entry.ino()) && is_grader(&path);
    (entry.file_type()).is_ok_and(|kind| kind.is_file() || kind.is_dir() || kind.is_symlink())
        && !is_hidden(&entry.file_name())
        && !secrets.include(&path)
        && !is_ours
}

fn is_code(entry: &DirEntry, languages: &Languages) -> bool {
    let path = entry.path();
    if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
        return path.ends_with("node_modules") || path.join("__init__.py").exists();
    }
    let name = entry.file_name();
    let mut beside = languages.iter().flat_map(|language| &language.beside);
    languages.is_code(&path)
        || beside.any(|beside| name == **beside)
        || (path.extension()).is_some_and(|found| LIBRARY_EXTENSIONS.iter().any(|e| found == *e))
        || name.to_str().is_some_and(|name| name.contains(".so."))
}

/// Whether a folder holds installed packages, which are too many to examine and not the user's.
fn is_library_store(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.ends_with("site-packages")
}

fn is_build_output(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}
