//! A graded class, from which the gradebook, the feedback and the reports are made.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use oj_sandbox::Level;

use super::{Adjustment, Marks, Student};
use crate::judge::{Submission, Verdict};
use crate::problem::Problem;

pub(crate) struct Class<'a> {
    pub problem: &'a Problem,
    pub level: Level,
    /// How the download was laid out, such as "a Canvas download".
    pub layout: String,
    /// One for each student, in a fixed order.
    pub rows: Vec<Row>,
    /// The start of each case's input, and its whole size.
    pub inputs: Vec<(Vec<u8>, u64)>,
    pub notices: Vec<String>,
}

pub(crate) struct Row {
    pub student: Student,
    /// Its cases carry no evidence: see `details`.
    pub submission: Submission,
    pub adjustment: Option<Adjustment>,
    /// For failed cases, by index.
    pub details: BTreeMap<usize, Detail>,
    /// Their clean copy: its folder, and its files from there.
    pub sources: Option<(PathBuf, Vec<PathBuf>)>,
    /// The same for students whose files have the same content, whatever their names.
    pub fingerprint: Option<blake3::Hash>,
    /// What the student and the teacher should know of the hand-in, such as a file that was ignored.
    pub notes: Vec<String>,
}

/// What a failed run showed, as inert plain text. Equal texts are shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Detail {
    pub diff: Option<Arc<str>>,
    pub stderr: Option<Arc<str>>,
}

impl Class<'_> {
    pub(crate) fn marks(&self) -> Marks {
        self.rows
            .iter()
            .map(|row| (row.student.id.clone(), row.mark()))
            .collect()
    }
}

impl Row {
    /// A student with nothing to grade.
    pub(crate) fn without_work(student: Student, problem: &Problem, reason: String) -> Self {
        Self {
            submission: Submission::unrun(&student.id, problem, Verdict::NoSubmission, reason),
            student,
            adjustment: None,
            details: BTreeMap::new(),
            sources: None,
            fingerprint: None,
            notes: Vec::new(),
        }
    }

    /// The judged score. There is none under JE and NS.
    pub(crate) fn score(&self) -> Option<f64> {
        self.submission.mark(self.submission.score.points)
    }

    /// The score with the teacher's adjustment.
    pub(crate) fn mark(&self) -> Option<f64> {
        self.adjustment
            .as_ref()
            .map_or(self.score(), |adjustment| adjustment.apply(self.score()))
    }
}
