//! The solutions under `submissions/`, and the verdicts that their folders claim for them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::judge::{CaseResult, Submission, Verdict};
use crate::problem::Problem;

/// Of notes, headers and settings that lie among solutions.
const NO_PROGRAM: [&str; 8] = ["bak", "h", "hpp", "md", "orig", "txt", "yaml", "yml"];

/// The meanings are those of the legacy ICPC package format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    Accepted,
    PartiallyAccepted,
    WrongAnswer,
    TimeLimit,
    RuntimeError,
}

pub(crate) struct Known {
    /// Its path from `submissions/`.
    pub id: String,
    pub path: PathBuf,
    pub claim: Claim,
}

impl Claim {
    const ALL: [Self; 5] = [
        Self::Accepted,
        Self::PartiallyAccepted,
        Self::WrongAnswer,
        Self::TimeLimit,
        Self::RuntimeError,
    ];

    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::PartiallyAccepted => "partially_accepted",
            Self::WrongAnswer => "wrong_answer",
            Self::TimeLimit => "time_limit_exceeded",
            Self::RuntimeError => "run_time_error",
        }
    }

    /// Whether a case with this verdict shows the fault that is claimed.
    pub(super) fn is_shown_by(self, verdict: Verdict) -> bool {
        match self {
            Self::Accepted => false,
            Self::PartiallyAccepted => verdict.is_failure(),
            Self::WrongAnswer => verdict == Verdict::WrongAnswer,
            Self::TimeLimit => verdict == Verdict::TimeLimit,
            Self::RuntimeError => matches!(
                verdict,
                Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit
            ),
        }
    }

    fn allows(self, verdict: Verdict) -> bool {
        !verdict.is_failure()
            || self.is_shown_by(verdict)
            || self == Self::RuntimeError
            || (self == Self::TimeLimit && verdict == Verdict::WrongAnswer)
    }

    /// How a solution that ran on every case belies its folder, if it does.
    pub(super) fn breach(self, submission: &Submission) -> Option<String> {
        let got = |case: &CaseResult| {
            let message = case.message.as_deref().unwrap_or_default();
            format!("gets {} on {} ({message})", case.verdict, case.name)
        };
        let mut cases = submission.cases.iter();
        if let Some(case) = cases.clone().find(|case| !self.allows(case.verdict)) {
            return Some(format!(
                "{}, which {}/ doesn't allow",
                got(case),
                self.folder()
            ));
        }
        let is_shown = cases.clone().any(|case| self.is_shown_by(case.verdict));
        match (self, cases.find(|case| case.verdict.is_failure())) {
            (Self::Accepted, _) => None,
            (_, None) => Some("passes every case".into()),
            (Self::PartiallyAccepted, Some(case)) if submission.score.points == 0.0 => {
                Some(format!("{}, and earns no points", got(case)))
            }
            _ if is_shown => None,
            (_, Some(case)) => Some(format!(
                "{}, but never the verdict of {}/",
                got(case),
                self.folder()
            )),
        }
    }
}

/// In the problem's folder, or beside it if that is only a folder of cases such as `tests`.
pub(crate) fn submissions_folder(problem: &Problem) -> Option<PathBuf> {
    let homes = [Some(&*problem.folder), problem.project_folder()];
    let mut folders = homes
        .into_iter()
        .flatten()
        .map(|home| home.join("submissions"));
    folders.find(|folder| folder.is_dir())?.canonicalize().ok()
}

/// The solutions in `submissions`, and the names in it that claim no verdict.
pub(crate) fn known_solutions(submissions: &Path) -> io::Result<(Vec<Known>, Vec<String>)> {
    let (mut known, mut unclaimed) = (Vec::new(), Vec::new());
    for (folder, path) in programs_in(submissions)? {
        let claim = Claim::ALL
            .into_iter()
            .find(|claim| claim.folder() == folder);
        let Some(claim) = claim.filter(|_| path.is_dir()) else {
            unclaimed.push(folder);
            continue;
        };
        known.extend(programs_in(&path)?.into_iter().map(|(name, path)| Known {
            id: format!("{folder}/{name}"),
            path,
            claim,
        }));
    }
    known.sort_by_key(|solution| solution.claim);
    Ok((known, unclaimed))
}

fn programs_in(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().display().to_string(), entry.path());
        let is_litter = name.starts_with(['.', '#'])
            || name.ends_with('~')
            || ["README", "__pycache__"].contains(&&*name);
        if !is_litter
            && !path
                .extension()
                .is_some_and(|found| NO_PROGRAM.iter().any(|other| found == *other))
        {
            entries.push((name, path));
        }
    }
    entries.sort();
    Ok(entries)
}
