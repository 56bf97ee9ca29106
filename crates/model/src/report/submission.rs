//! One program's results on a problem.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::case_result::CaseResult;
use super::evidence::Sample;
use super::summary::ProblemSummary;
use crate::compile_error::CompileError;
use crate::limits::Limits;
use crate::marks::Review;
use crate::problem::{Problem, Score};
use crate::seed::Seed;
use crate::student::{Adjustment, Student};
use crate::verdict::Verdict;

/// A judged program. Unknown fields are refused, since a later release's might bear on a mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// The program as it was given, or the student's id.
    pub id: String,
    pub language: Option<String>,
    pub verdict: Verdict,
    /// Under JE and NS this is no mark, whatever it holds. See [`Self::points`].
    pub score: Score,
    /// Why the program wasn't run at all, or why its score is ruled out.
    pub reason: Option<String>,
    pub compile_error: Option<CompileError>,
    /// The limits in force, if the program was run.
    pub limits: Option<Limits>,
    /// One result for each of the problem's cases, in order.
    pub cases: Vec<CaseResult>,
    /// Set only if some case is more than an input and an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commands: Option<ManualCommands>,

    // The fields from here on are set only for a class.
    pub student: Option<Student>,
    pub adjustment: Option<Adjustment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Box<Review>>,
    /// What the student and the teacher should know of the hand-in, such as a file that was ignored.
    pub notes: Vec<String>,
    pub sources: Option<Sources>,
    /// A hash that is the same for hand-ins with the same contents, whatever their files' names.
    pub fingerprint: Option<String>,
    pub counterexample: Option<Box<Counterexample>>,
    /// The result on each problem of a homework, less its cases, which are in `cases`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Submission>,
}

/// The shell lines by which a program's author builds and starts it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ManualCommands {
    pub build: Option<String>,
    pub run: String,
    /// The command by which the cases' shell lines start the program, such as `./wcat`.
    pub called_as: Option<String>,
    /// A script or class that the lines start and the program lacks, and the one that it stands for.
    pub renamed: Option<(String, String)>,
    /// The problem's files that the program is built or run with.
    pub included: Vec<String>,
}

/// The copy of a student's files in the output folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    pub folder: PathBuf,
    /// The path of each file from `folder`.
    pub files: Vec<PathBuf>,
}

/// A generated input on which a program fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub seed: Option<Seed>,
    pub input: Sample,
    pub result: CaseResult,
}

/// Why a program was never run. Each text becomes the submission's reason.
#[derive(Clone, Debug)]
pub enum NotRun {
    NoProgram(String),
    CompileError(Box<CompileError>),
    JudgeError(String),
    Skipped(String),
}

impl NotRun {
    pub fn reason(&self) -> &str {
        match self {
            Self::NoProgram(reason) | Self::JudgeError(reason) | Self::Skipped(reason) => reason,
            Self::CompileError(error) => &error.summary,
        }
    }
}

impl Submission {
    /// A submission on which no case has been run yet.
    pub fn new(id: &str, problem: &ProblemSummary) -> Self {
        Self {
            id: id.into(),
            score: problem.unearned.clone(),
            cases: vec![CaseResult::default(); problem.cases.len()],
            ..Self::default()
        }
    }

    pub fn of_student(student: Student, problem: &ProblemSummary) -> Self {
        let blank = Self::new(&student.id, problem);
        Self {
            student: Some(student),
            ..blank
        }
    }

    /// Gives a new submission the verdict of a program that never ran.
    pub fn not_run(mut self, why: NotRun) -> Self {
        let (verdict, reason) = match why {
            NotRun::NoProgram(reason) => (Verdict::NoSubmission, reason),
            NotRun::JudgeError(reason) => (Verdict::JudgeError, reason),
            NotRun::Skipped(reason) => (Verdict::Skipped, reason),
            NotRun::CompileError(error) => {
                self.language.clone_from(&error.language);
                let error = self.compile_error.insert(*error);
                (Verdict::CompileError, error.summary.clone())
            }
        };
        (self.verdict, self.reason) = (verdict, Some(reason));
        self
    }

    /// Gives a new submission its cases' results, with the verdict and score that follow from them.
    /// Every score of a program that ran is made here.
    pub fn scored(self, problem: &Problem, cases: Vec<CaseResult>) -> Self {
        let score = problem.score(|index| Some(cases[index].credit));
        let ruled_out = score.fault.as_ref().map(|_| Verdict::JudgeError);
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict).chain(ruled_out));
        Self {
            verdict,
            reason: score.fault.clone(),
            score,
            cases,
            ..self
        }
    }

    /// Whether the points in `score` count. They don't after a judge error, or with nothing handed in.
    pub fn is_scored(&self) -> bool {
        !matches!(self.verdict, Verdict::JudgeError | Verdict::NoSubmission)
    }

    /// The judged points, if they count.
    pub fn points(&self) -> Option<f64> {
        self.is_scored().then_some(self.score.points)
    }

    pub fn adjustment_reason(&self) -> Option<&str> {
        Some(&self.adjustment.as_ref()?.reason)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        let cases = self.cases.iter();
        cases.filter(|case| case.verdict == verdict).count()
    }
}
