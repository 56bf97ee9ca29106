//! The report: everything that judging found. Every output is a function of it.
//!
//! The report holds facts and never drawn text, and its parts are what saved results and shards store. A new
//! field therefore needs a default, and a field or variant that has been released is never renamed.

mod case_result;
mod cause;
mod dialogue;
mod evidence;
mod homework;
mod mismatch;
mod provenance;
mod similarity;
mod submission;
mod summary;
mod violation;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use case_result::{Audience, CaseResult, Comment, Usage};
pub use cause::{Cause, Resource, Stream};
pub use dialogue::{FailedStep, Wanted};
pub use evidence::{Evidence, Party, Rendered, Sample, Transcript, TranscriptLine, Unjudged};
pub use mismatch::{Difference, Excerpt, Line, LineEnd, Mismatch, MismatchKind, Quote};
use oj_sandbox::Level;
pub use provenance::{Conditions, Provenance};
use serde::{Deserialize, Serialize};
pub use similarity::*;
pub use submission::{Counterexample, ManualCommands, NotRun, Sources, Submission};
pub use summary::{CaseCommand, CaseSummary, ProblemSummary};
pub use violation::{MemoryFault, SourceLine, Violation};

use crate::{Problem, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub problem: ProblemSummary,
    /// The problem's folder on each machine that judged.
    pub problem_folders: Vec<PathBuf>,
    /// The level of containment, if a sandbox could be set up.
    pub sandbox: Option<Level>,
    /// How a class's download was laid out, such as "a Canvas download".
    pub layout: Option<String>,
    pub submissions: Vec<Submission>,
    pub notices: Notices,
    pub interrupted: bool,
    pub cases_run: usize,
    /// The number of results that were taken from the store.
    pub cases_kept: usize,
    /// What the results depend on, if that was asked for, as it is for a shard.
    pub provenance: Option<Provenance>,
    /// Names the state of review.csv that the marks were made from.
    #[serde(default)]
    pub review_revision: Option<String>,
    /// Present if the class's submissions were compared with each other.
    #[serde(skip)]
    pub similarity: Option<Similarity>,
    /// Why one of many problems couldn't be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// What the user should know besides the results, by when it arose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notices {
    /// Notices about the problem, the programs and the download.
    pub opening: Vec<String>,
    /// Failures of ours that left the marks standing.
    #[serde(rename = "setbacks")]
    pub errors: Vec<String>,
    /// Notices about the results and how the cases were run.
    pub closing: Vec<String>,
}

pub type CaseAndResult<'a> = (&'a CaseSummary, &'a CaseResult);

/// Each student's mark, by id.
pub type Marks = BTreeMap<String, Option<f64>>;

impl Report {
    /// A report with no submissions yet.
    pub fn new(problem: &Problem) -> Self {
        Self::of_summary(ProblemSummary::of(problem), vec![problem.folder.clone()])
    }

    pub fn of_summary(problem: ProblemSummary, problem_folders: Vec<PathBuf>) -> Self {
        Self {
            problem,
            problem_folders,
            ..Self::default()
        }
    }

    /// A submission's results, each beside its case.
    pub fn cases<'a>(
        &'a self,
        submission: &'a Submission,
    ) -> impl DoubleEndedIterator<Item = CaseAndResult<'a>> + Clone {
        self.problem.cases.iter().zip(&submission.cases)
    }

    /// The first of a submission's cases on which the judge failed.
    pub fn first_judge_error<'a>(
        &'a self,
        submission: &'a Submission,
    ) -> Option<CaseAndResult<'a>> {
        let mut cases = self.cases(submission);
        cases.find(|(_, result)| result.verdict == Verdict::JudgeError)
    }

    pub fn marks(&self) -> Marks {
        let mark = |each: &Submission| (each.id.clone(), each.mark());
        self.submissions.iter().map(mark).collect()
    }
}

impl Notices {
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.opening.iter().chain(&self.errors).chain(&self.closing)
    }
}
