//! Programs in ICPC and Polygon packages, and the files that a package adds to every solution.

mod admission;
mod assemble;
mod bundle;
mod dialect;
mod names;
mod outline;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub(super) use admission::admit;
pub(super) use assemble::{assemble, unincluded};

use super::spec::Head;
use super::{Languages, ProgramError, Spec};
use crate::problem::{Format, Packaged, Problem};

/// A link can lead a walk out of the package, and through a whole disk.
const MOST_FILES: usize = 10_000;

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
        let mut language = match &program.language {
            Some(stated) => names::stated(stated, languages)?,
            None => dialect::of_files(path, &files_of(path)?, format, languages)?,
        };
        if language.name == "cpp" {
            // The format's `.C`. It takes in the program's `.c` files too.
            language.extensions.push("C".into());
        }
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
            is_solution: true,
            packaged: Some(program.clone()),
            outline: None,
        })
    }

    /// Like [`Self::parse`] from the current folder, but a package's own solution is built by the
    /// package's rules however it is named.
    pub(crate) fn candidate(
        text: &OsStr,
        language: Option<&str>,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, ProgramError> {
        let known = known_solution(text.as_ref(), problem).filter(|_| language.is_none());
        let Some(path) = known else {
            let spec = Self::parse(text, Path::new("."), language, languages)?;
            return Ok(spec.with_workspace(languages));
        };
        let program = Packaged {
            path,
            language: None,
            entry_point: None,
        };
        Self::packaged(&program, problem, languages)
    }
}

/// The absolute path of submissions/FOLDER/NAME in an ICPC package, if `path` is such a one.
fn known_solution(path: &Path, problem: &Problem) -> Option<PathBuf> {
    problem
        .package
        .as_ref()
        .filter(|it| it.format != Format::Polygon)?;
    let path = std::path::absolute(path)
        .ok()
        .filter(|path| path.exists())?;
    let folder = path.parent()?.canonicalize().ok()?;
    let submissions = problem.folder.join("submissions").canonicalize().ok()?;
    (folder.parent()? == submissions).then_some(folder.join(path.file_name()?))
}

/// The file at `path`, or those below it but for dot-files. Links keep their own names.
fn files_of(path: &Path) -> Result<Vec<PathBuf>, ProgramError> {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let files: Vec<_> = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .take(MOST_FILES + 1)
        .collect();
    if files.len() > MOST_FILES {
        return Err(ProgramError::NoProgram {
            folder: path.into(),
            holds: format!("more than {MOST_FILES} files"),
            remedy: "keep only the program there, and check where its links lead",
        });
    }
    Ok(files)
}
