//! What a problem adds to every solution and asks of it, and the programs in ICPC and Polygon packages.

mod assemble;
mod bundle;
mod detect;
mod entry_point;
mod included;
mod names;
mod outputs;
mod required;
mod submission_rules;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub(crate) use assemble::{assemble, notice_of_missing_includes};
use grader_model::{PackagedProgram, Problem};
pub(crate) use included::{GUARDED_MAIN, UNUSED_MAIN, without_main};
pub(crate) use names::has_source_extension;
pub(crate) use required::{apply_rules, describe_missing};
pub(crate) use submission_rules::check_submission;
use walkdir::WalkDir;

use crate::paths::is_hidden;
use crate::spec::SpecKind;
use crate::{BuildError, Languages, ProgramSpec};

/// The most files in a program, since a link can lead a walk through a whole disk.
const MOST_FILES: usize = 10_000;

impl ProgramSpec {
    /// One of a package's known solutions.
    ///
    /// Both this and [`Builder::prepare`](crate::Builder::prepare) may find that its language is
    /// [`BuildError::NotInstalled`].
    pub fn packaged(
        program: &PackagedProgram,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        let path = &program.path;
        let unreadable = |cause| BuildError::unreadable(&problem.shown(path), cause);
        let real = path.canonicalize().map_err(unreadable)?;
        let may_be_python2 = problem.package.iter().any(|package| package.may_be_python2);
        let mut language = match &program.language {
            Some(stated) => names::stated(stated, languages)?,
            None => detect::of_files(path, &files_of(path)?, may_be_python2, languages)?,
        };
        if language.name == "cpp" {
            // The format counts `.C` as C++. Extensions match in any case, so `.c` files join in.
            language.extensions.push("C".into());
        }
        language.add_compiler_flags(&program.compiler_flags);
        let target = match real.is_dir() {
            true => SpecKind::folder(&real, Some(language)),
            false => SpecKind::Source {
                file: real,
                language: Box::new(language),
            },
        };
        let mut spec = Self::solution(target, Vec::new(), problem.folder.clone());
        spec.packaged = Some(program.clone());
        spec.shown_as = Some(problem.shown(spec.own_folder()));
        Ok(spec)
    }

    /// Reads a PROGRAM string from the current folder. A package's own solution is built by the
    /// package's rules however it is named.
    pub fn candidate(
        text: &OsStr,
        language: Option<&str>,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        if let Some(outputs) = Self::of_outputs(text.as_ref(), problem, languages) {
            return Ok(outputs);
        }
        let (Some(path), None) = (known_solution(text.as_ref(), problem), language) else {
            let spec = Self::parse(text, Path::new("."), language, languages)?;
            // `--language rust` asks for the file alone.
            let is_alone = language.is_some() && matches!(spec.target, SpecKind::Source { .. });
            return Ok(if is_alone {
                spec
            } else {
                spec.in_cargo_project(languages)
            });
        };
        let program = PackagedProgram {
            path,
            ..PackagedProgram::default()
        };
        Self::packaged(&program, problem, languages)
    }
}

/// The absolute path of submissions/FOLDER/NAME in an ICPC package, if `path` is such a one.
fn known_solution(path: &Path, problem: &Problem) -> Option<PathBuf> {
    let submissions = problem.package.as_ref()?.solutions_folder.as_ref()?;
    let path = std::path::absolute(path).ok().filter(|it| it.exists())?;
    let folder = path.parent()?.canonicalize().ok()?;
    let submissions = submissions.canonicalize().ok()?;
    (folder.parent()? == submissions).then_some(folder.join(path.file_name()?))
}

/// The file at `path`, or the files below it less dot-files. Links keep their own names.
fn files_of(path: &Path) -> Result<Vec<PathBuf>, BuildError> {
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
        let holds = format!("more than {MOST_FILES} files");
        let remedy = "keep only the program there, and check where its links lead";
        return Err(BuildError::no_program(path, holds, remedy));
    }
    Ok(files)
}
