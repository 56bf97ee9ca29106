//! The programs that belong to one of many problems, when none is named.

use std::path::{Path, PathBuf};

use grader_formats::{FoundProblem, known_solutions};

use super::{Job, Settings};
use crate::NamedProgram;
use crate::error::EngineError;
use crate::jobs::expect::Writes;
use grader_build::{BuildError, Languages, ProgramSpec, programs_among};
use grader_files::resolved;
use grader_model::{KnownSolution, Problem, ProblemProgram, ProgramSource, some_of};

/// Names the problem by its path unless it has a name of its own, and gives it its solutions.
/// Gives whether one of them became the reference, for want of another.
pub(super) fn adopt(
    found: &FoundProblem,
    problem: &mut Problem,
    languages: &Languages,
    job: Job,
) -> Result<bool, EngineError> {
    if Path::new(&found.label).ends_with(&problem.name) {
        problem.name.clone_from(&found.label);
    }
    let are_stated = problem.solutions.is_some();
    if !are_stated && matches!(job, Job::Test { .. } | Job::Expect(_)) {
        problem.solutions = Some(lying_in(found, problem, languages)?);
    }
    if let (Job::Expect(writes), None) = (job, &problem.reference) {
        let solutions = problem.solutions.as_deref().unwrap_or_default();
        let names = Vec::from_iter(
            solutions
                .iter()
                .map(|it| path_of(it, problem))
                .map(|it| problem.shown(&it).display().to_string()),
        );
        match solutions {
            [] => {}
            // An attempt that merely lies there must not replace the statement's own answers.
            [only] if are_stated || writes != Writes::MissingAndStale => {
                problem.reference = Some(only.clone());
                return Ok(!are_stated);
            }
            _ => return Err(EngineError::UnnamedReference(some_of(&names))),
        }
    }
    Ok(false)
}

/// The programs among the sources in a problem's folder, and its known right solutions.
fn lying_in(
    found: &FoundProblem,
    problem: &Problem,
    languages: &Languages,
) -> Result<Vec<ProblemProgram>, EngineError> {
    let tools = problem
        .own_programs()
        .filter(|own| Some(*own) != problem.reference.as_ref());
    let tools = tools.flat_map(|own| ProgramSpec::own(own, problem, languages));
    let mut others = Vec::from_iter(tools.flat_map(|spec| spec.named_paths()));
    others.extend(
        problem
            .submission_rules
            .include
            .iter()
            .map(|file| file.path.clone()),
    );
    others.extend(
        problem
            .library
            .iter()
            .filter(|folder| !problem.folder.starts_with(folder))
            .cloned(),
    );
    let is_candidate = |path: &PathBuf| {
        problem.package.is_none()
            && !problem
                .private_paths()
                .iter()
                .chain(&others)
                .any(|other| path.starts_with(other))
    };
    let (mut paths, files): (Vec<_>, Vec<_>) = found
        .sources
        .iter()
        .filter(|path| is_candidate(path))
        .cloned()
        .partition(|path| path.is_dir());
    paths.extend(programs_among(files, languages));
    let given = |path: PathBuf| ProblemProgram {
        source: ProgramSource::Given(path.into()),
        origin: "--all".into(),
    };
    let mut solutions = Vec::from_iter(paths.into_iter().map(given));
    for known in known_solutions(problem)?
        .solutions
        .into_iter()
        .filter(KnownSolution::is_right)
    {
        solutions.push(match problem.package {
            Some(_) => ProblemProgram {
                source: ProgramSource::Packaged(known.program),
                origin: known.id,
            },
            None => given(known.program.path),
        });
    }
    Ok(solutions)
}

/// A program's path, or its command after the folder that it starts from.
fn path_of(program: &ProblemProgram, problem: &Problem) -> PathBuf {
    match &program.source {
        ProgramSource::Written(text) => resolved(&problem.folder.join(text)),
        ProgramSource::Given(path) => path.into(),
        ProgramSource::Packaged(packaged) => packaged.path.clone(),
    }
}

impl Settings {
    /// The problem's solutions, each named by its path from the canonical `root`.
    pub(crate) fn solutions(&self, root: &Path) -> Result<Vec<NamedProgram>, EngineError> {
        let (problem, mut programs) = (&self.problem, Vec::new());
        for program in problem.solutions.iter().flatten() {
            let spec = match ProgramSpec::listed(program, problem, &self.languages) {
                // A package has solutions in many languages, and few machines have them all.
                Err(BuildError::NotInstalled { .. }) if problem.package.is_some() => continue,
                Ok(spec) if problem.package.is_some() && !spec.has_toolchain(&self.languages) => {
                    continue;
                }
                spec => spec?,
            };
            let path = path_of(program, problem);
            let is_known = problem
                .private_programs
                .iter()
                .any(|folder| path.starts_with(folder));
            let path = resolved(&problem.shown(&path));
            let id = path.strip_prefix(root).unwrap_or(&path).to_string_lossy();
            programs.push(NamedProgram {
                id: if id.is_empty() { ".".into() } else { id.into() },
                spec: self.as_asked(if is_known { spec.known() } else { spec }),
            });
        }
        Ok(programs)
    }
}
