//! The solutions under `submissions/`, and what their folders' names require.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, iter};

use grader_model::{
    Bound, KnownSolution, KnownSolutions, PackagedProgram, Problem, Requirement, ScoreRequirement,
    VerdictSet, some_of,
};

use crate::error::{ProblemError, Result};
use crate::scan::kinds::{SUBMISSIONS, programs_among};
use crate::scan::locate::project_folder;

/// The folders with a known meaning, in the order in which they are shown. Any others follow.
const LABELS: [&str; 5] = [
    "accepted",
    "partially_accepted",
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
];

/// A file or folder in a folder of `submissions/`.
pub(crate) struct SolutionFile {
    /// The name of the folder in `submissions/`.
    pub label: String,
    /// The path from `submissions/`.
    pub id: String,
    pub path: PathBuf,
}

/// What `submissions/` holds.
#[derive(Default)]
pub(crate) struct SolutionFiles {
    /// The canonical path of `submissions/`, if it exists.
    pub folder: Option<PathBuf>,
    pub solutions: Vec<SolutionFile>,
    /// The files that are in no folder.
    pub loose: Vec<String>,
}

/// A program whose language and entry point aren't stated.
pub(crate) fn program_at(path: PathBuf) -> PackagedProgram {
    PackagedProgram {
        path,
        ..PackagedProgram::default()
    }
}

impl SolutionFile {
    pub(crate) fn known(&self, requirements: Vec<Requirement>) -> KnownSolution {
        KnownSolution {
            id: self.id.clone(),
            program: program_at(self.path.clone()),
            requirements,
            overall: None,
        }
    }
}

impl SolutionFiles {
    /// Asks `read` what each solution must get. Those for which it gives `None` are reported as
    /// unchecked, with the reason `why`.
    pub(crate) fn classify(
        self,
        problem: &Problem,
        why: &str,
        mut read: impl FnMut(&SolutionFile) -> Result<Option<KnownSolution>>,
    ) -> Result<KnownSolutions> {
        let (mut solutions, mut unchecked) = (Vec::new(), self.loose);
        for folder in self.solutions.chunk_by(|a, b| a.label == b.label) {
            let mut left = Vec::new();
            for found in folder {
                match read(found)? {
                    Some(known) => solutions.push(known),
                    None => left.push(found.id.clone()),
                }
            }
            if left.len() == folder.len() {
                left = vec![folder[0].label.clone()];
            }
            unchecked.extend(left);
        }
        unchecked.sort();
        let unchecked = (!unchecked.is_empty()).then(|| {
            let folder = problem.shown(self.folder.as_ref()?);
            let (names, folder) = (some_of(&unchecked), folder.display());
            Some(format!("not checked: {names} in {folder}; {why}"))
        });
        Ok(KnownSolutions {
            solutions,
            unchecked: unchecked.flatten(),
            folder: self.folder,
            ..KnownSolutions::default()
        })
    }
}

pub(crate) const WHERE_KNOWN: &str = "a solution's verdict is known only in accepted, partially_accepted, \
     wrong_answer, time_limit_exceeded or run_time_error";

/// The known solutions of a plain folder. The legacy ICPC format's rules apply, except that every
/// case counts and PA is a failure.
pub(crate) fn plain(problem: &Problem) -> Result<KnownSolutions> {
    list_submissions(problem)?.classify(problem, WHERE_KNOWN, |found| {
        let requirement = requirement_of(&found.label).map(|requirement| match &*found.label {
            "accepted" => Requirement {
                permitted: VerdictSet::ACCEPTED,
                ..requirement
            },
            "partially_accepted" => Requirement {
                required: VerdictSet::ANY.without(VerdictSet::ACCEPTED),
                score: Some(ScoreRequirement::AboveZero),
                ..requirement
            },
            _ => requirement,
        });
        Ok(requirement.map(|it| found.known(vec![it])))
    })
}

/// What the legacy ICPC format requires of the solutions in the folder `label`.
pub(crate) fn requirement_of(label: &str) -> Option<Requirement> {
    let requirement =
        |permitted, required| Requirement::new(format!("{label}/"), permitted, required);
    let finished = VerdictSet::PASSED.or(VerdictSet::WRONG);
    Some(match label {
        "accepted" => Requirement {
            bound: Some(Bound::Lower),
            ..requirement(VerdictSet::PASSED, VerdictSet::ANY)
        },
        "partially_accepted" => Requirement {
            score: Some(ScoreRequirement::ShortOfBest),
            ..requirement(VerdictSet::ANY, VerdictSet::ANY)
        },
        "wrong_answer" => requirement(finished, VerdictSet::WRONG),
        "time_limit_exceeded" => Requirement {
            bound: Some(Bound::Upper),
            ..requirement(finished.or(VerdictSet::TIME), VerdictSet::TIME)
        },
        "run_time_error" => requirement(VerdictSet::ANY, VerdictSet::RUN_ERROR),
        _ => return None,
    })
}

/// Lists `submissions/` in the problem's folder, or beside it if that is a folder such as `tests`.
pub(crate) fn list_submissions(problem: &Problem) -> Result<SolutionFiles> {
    let parents = iter::once(&*problem.folder).chain(project_folder(problem));
    let found = parents.map(|up| up.join(SUBMISSIONS)).find(|f| f.is_dir());
    let Some(folder) = found.and_then(|folder| folder.canonicalize().ok()) else {
        return Ok(SolutionFiles::default());
    };
    let mut submissions = SolutionFiles::default();
    for (label, path) in programs_in(problem, &folder)? {
        if !path.is_dir() {
            submissions.loose.push(label);
            continue;
        }
        for (name, path) in programs_in(problem, &path)? {
            let (id, label) = (format!("{label}/{name}"), label.clone());
            submissions.solutions.push(SolutionFile { label, id, path });
        }
    }
    let rank = |label: &str| LABELS.iter().take_while(|&&each| each != label).count();
    (submissions.solutions).sort_by_key(|found| rank(&found.label));
    submissions.folder = Some(folder);
    Ok(submissions)
}

fn programs_in(problem: &Problem, folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let shown = problem.shown(folder);
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(ProblemError::unreadable(&shown))? {
        let entry = entry.map_err(ProblemError::unreadable(&shown))?;
        entries.insert(entry.file_name().display().to_string(), entry.path());
    }
    let names = programs_among(entries.keys().cloned().collect());
    entries.retain(|name, _| names.binary_search(name).is_ok());
    Ok(entries)
}
