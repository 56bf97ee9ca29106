//! Gives out the paths of new cases.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use crate::error::{ProblemError, Result};
use crate::scan::kinds::is_skipped_folder;
use crate::scan::locate::{entries_in, name_of};
use crate::scan::names::{fold_case, folder_role};

/// Where the two files of a new case go.
pub struct CasePaths {
    /// The input's path.
    pub input: PathBuf,
    /// The answer's path.
    pub answer: PathBuf,
}

/// Hands out names that no file has.
pub struct NewCases {
    input: NamePattern,
    answer: NamePattern,
    /// The names in the two folders, in lower case and up to their first dot.
    taken: HashSet<Vec<u8>>,
}

/// A file's path, less the label that tells it from its neighbours.
pub(super) struct NamePattern {
    pub folder: PathBuf,
    pub prefix: Vec<u8>,
    pub suffix: Vec<u8>,
}

impl NewCases {
    pub(super) fn new(input: NamePattern, answer: NamePattern) -> Self {
        let entries = entries_in(&input.folder).chain(entries_in(&answer.folder));
        let keys = entries.map(|entry| key(entry.file_name().as_bytes()));
        Self {
            taken: keys.collect(),
            input,
            answer,
        }
    }

    /// Paths for a case called `label`, with a number added if that is taken.
    pub fn reserve(&mut self, label: &str) -> CasePaths {
        let numbered = (2..).map(|number| format!("{label}-{number}"));
        self.reserve_first([label.to_owned()].into_iter().chain(numbered))
    }

    /// Paths for a case that is called by the first free number from `least` on.
    pub fn reserve_numbered(&mut self, least: usize) -> CasePaths {
        self.reserve_first((least..).map(|number| number.to_string()))
    }

    fn reserve_first(&mut self, mut labels: impl Iterator<Item = String>) -> CasePaths {
        loop {
            let label = labels.next().expect("numbers don't run out");
            let [input, answer] = [&self.input, &self.answer].map(|side| side.path(&label));
            let keys = [&input, &answer].map(|path| key(name_of(path)));
            if keys.iter().all(|key| !self.taken.contains(key)) {
                self.taken.extend(keys);
                return CasePaths { input, answer };
            }
        }
    }

    /// The folder that new inputs go into.
    pub fn folder(&self) -> &Path {
        &self.input.folder
    }
}

impl NamePattern {
    fn path(&self, label: &str) -> PathBuf {
        let name = [&self.prefix, label.as_bytes(), &self.suffix].concat();
        self.folder.join(OsStr::from_bytes(&name))
    }
}

fn key(name: &[u8]) -> Vec<u8> {
    let stem = name.split(|&byte| byte == b'.').next();
    fold_case(stem.unwrap_or(name).to_vec())
}

/// Resolves `--into`, which may be a group's name or a path, to a path from the cases' `root`.
pub(super) fn folder_below(folder: &Path, root: &Path) -> Result<PathBuf> {
    let absolute = (folder.canonicalize()).or_else(|_| std::path::absolute(folder));
    let within = absolute.iter().find_map(|it| it.strip_prefix(root).ok());
    let parts = within.unwrap_or(folder).components();
    let (shown, root) = (folder.display(), root.display());
    let refuse = |why| Err(ProblemError::Flag(format!("--into {shown}: {why}")));
    let mut below = PathBuf::new();
    for part in parts.filter(|&part| part != Component::CurDir) {
        let Component::Normal(name) = part else {
            let why = format!("that is outside the cases; name a folder under {root}");
            return refuse(why);
        };
        if is_skipped_folder(name.as_bytes()) || folder_role(name.as_bytes()).is_some() {
            return refuse(format!(
                "cases in a folder called {} would be misread or never found; choose another name",
                name.display()
            ));
        }
        below.push(name);
    }
    Ok(below)
}
