//! The one way in: from the command line's options to a problem that needs no further change.

mod answers;
mod choice;
mod find;
mod labels;
mod loader;
mod parts;
mod program;
mod tree;

use std::path::{Path, PathBuf};

use grader_files::is_one_of;
use grader_model::{Problem, ReportedTest};
use tracing::debug;

pub use self::find::{FoundProblem, SharedFolderPart, find_problems};
use crate::error::{ProblemError, Result};
use crate::readers::course::cargo_compete;
use crate::scan::kinds::SUBMISSIONS;
use crate::scan::locate::{holds_problem_file, name_of};
use crate::settings::{JudgingFlags, ProblemToml, fit_to_task_type};
use crate::{filter, readers};

/// What to load, and what the flags change in it.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// A folder, a problem.toml, a zip or one input. Without it, the current folder is searched.
    pub path: Option<PathBuf>,
    /// The PROGRAM to be judged, or else the `--reference`, as typed. It chooses among problems.
    pub program: Option<PathBuf>,
    /// The cases to take, if `path` holds those of several problems side by side.
    pub part: Option<SharedFolderPart>,
    /// Canonical paths at and below which nothing is a case.
    pub skipped: Vec<PathBuf>,
    /// Whether the problem may have no cases yet, or none in some group.
    pub allow_no_cases: bool,
    /// Whether answers will be replaced. A folder that only may hold several problems is then
    /// refused.
    pub replaces_answers: bool,
    /// `--bare-cases`: judge the inputs and answers of a format that isn't read, without its
    /// settings.
    pub bare_cases: bool,
    /// The patterns of `--filter`.
    pub filter: Vec<String>,
    /// The flags that replace the problem's way of judging outputs.
    pub overrides: JudgingFlags,
    /// The tests of `[unit]`'s command, once a run has listed them.
    pub reported_tests: Option<Vec<ReportedTest>>,
}

/// What every step of loading needs.
struct Loader<'a> {
    options: &'a LoadOptions,
    /// The files and folders that the program names.
    program: Vec<PathBuf>,
    /// Whether a folder with no cases and no `[unit]` is searched for unit tests.
    finds_unit_tests: bool,
}

/// Finds and reads a problem. The flags win over problem.toml, which wins over a package's
/// settings.
pub fn load_problem(options: &LoadOptions) -> Result<Problem> {
    // An absolute path is still usable if the current folder has been removed.
    let current = match &options.path {
        Some(_) => std::env::current_dir().unwrap_or_default(),
        None => std::env::current_dir().map_err(ProblemError::unreadable(Path::new(".")))?,
    };
    load_from(&current, options)
}

/// Loads a problem as if `current` were the current folder.
pub(crate) fn load_from(current: &Path, options: &LoadOptions) -> Result<Problem> {
    let program = options.program.as_deref().unwrap_or(Path::new(""));
    let program = program::paths_in(program.as_os_str(), current);
    let loader = Loader {
        options,
        program,
        finds_unit_tests: !options.allow_no_cases,
    };
    let suite = loader
        .program
        .iter()
        .find_map(|source| cargo_compete::suite_of(source));
    let holds_suite = |path: &PathBuf, suite: &Path| {
        path.canonicalize()
            .is_ok_and(|real| suite.starts_with(real))
    };
    let suite = suite.filter(|suite| options.path.iter().all(|path| holds_suite(path, suite)));
    let (mut problem, settings) = match suite.as_ref().or(options.path.as_ref()) {
        Some(path) => loader.load_path(path)?,
        None => loader.search(current)?,
    };
    (settings.apply(&mut problem)).map_err(|error| error.for_problem(&problem))?;
    let is_unlisted = problem.unit.as_ref().is_some_and(|it| it.is_unlisted);
    if !options.filter.is_empty() && !is_unlisted {
        let is_selected = filter::matcher(
            &options.filter,
            &problem.root,
            &problem.cases,
            &problem.groups,
        )?;
        problem.retain_cases(is_selected);
    }
    options.overrides.apply(&mut problem)?;
    fit_to_task_type(&mut problem)?;

    let format = readers::format_of(&problem);
    if let Some(format) = format
        && !(problem.all_checkers()).all(|checker| format.passes_args_to(checker.protocol))
    {
        (problem.rules.iter_mut()).for_each(|rules| rules.checker_args.clear());
    }
    let holds_programs = |path: &&PathBuf| match format {
        _ if problem.zipped.is_some() && problem.folder.starts_with(path) => true,
        Some(format) if path.starts_with(&problem.folder) => format.holds_programs(&problem, path),
        _ => is_one_of(name_of(path), SUBMISSIONS),
    };
    let programs = problem.private.iter().filter(holds_programs);
    problem.private_programs = programs.cloned().collect();
    debug!(
        name = problem.name,
        folder = ?problem.folder,
        format = problem.package.as_ref().map_or("plain", |package| package.format),
        cases = problem.cases.len(),
        left_out = problem.left_out.len(),
        reference = problem.reference.as_ref().map(|program| &program.origin),
        "loaded the problem"
    );
    Ok(problem)
}

/// Loads all of the problem that this one is a part of, if it has a problem file to say so.
pub fn whole_problem(problem: &Problem) -> Option<Problem> {
    if !holds_problem_file(&problem.folder) {
        return None;
    }
    let options = LoadOptions {
        path: Some(problem.folder.clone()),
        allow_no_cases: true,
        bare_cases: problem.package.is_none(),
        ..LoadOptions::default()
    };
    load_problem(&options).ok()
}

/// A problem with the settings that hold in the canonical `folder`, and with no cases.
pub fn settings_alone(folder: &Path, options: &LoadOptions) -> Result<Problem> {
    let mut problem = Problem::blank(loader::folder_title(folder), folder.into());
    ProblemToml::read(folder, false)?.apply(&mut problem)?;
    options.overrides.apply(&mut problem).map(|()| problem)
}
