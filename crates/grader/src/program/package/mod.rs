//! Programs in ICPC and Polygon packages, and the files that a package adds to every solution.

mod dialect;
mod names;

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::spec::Head;
use super::{Languages, ProgramError, Spec};
use crate::problem::{Packaged, Problem};

impl Spec {
    /// One of a package's known solutions.
    ///
    /// Both this and [`Workshop::prepare`](super::Workshop::prepare) may find that its language is
    /// [`ProgramError::NotInstalled`].
    pub(crate) fn packaged(
        program: &Packaged,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, ProgramError> {
        let path = &program.path;
        let unreadable = |cause| ProgramError::unreadable(&problem.shown(path), cause);
        let real = path.canonicalize().map_err(unreadable)?;
        let format = problem.package.as_ref().map(|package| package.format);
        let language = match &program.language {
            Some(stated) => names::stated(stated, languages)?,
            None => dialect::of_files(path, &files_of(path), format, languages)?,
        };
        let language = Box::new(language);
        Ok(Self {
            head: match real.is_dir() {
                true => Head::Folder {
                    folder: real,
                    language: Some(language),
                },
                false => Head::Source {
                    file: real,
                    language,
                },
            },
            args: Vec::new(),
            base: problem.folder.clone(),
            of_problem: false,
        })
    }
}

/// The file at `path`, or those below it but for dot-files. Links keep their own names.
fn files_of(path: &Path) -> Vec<PathBuf> {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}
