//! The parts of a student's mark besides the judged score.

use grader_model::{ProblemSummary, Submission, TimeSource};
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct ReviewJson<'a> {
    /// `max_score` with the manual items on top.
    max_mark: f64,
    /// One for each `[manual.NAME]` table.
    manual: Vec<ManualJson<'a>>,
    /// The time of hand-in, as in `2026-03-01T23:59:00+01:00`. Null if it is unknown or there is no deadline.
    submitted: Option<String>,
    /// Such as blackboard, brightspace, gradescope, moodle_worksheet, commit, file or review.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    submitted_from: Option<TimeSource>,
    /// The student's deadline, with any extension.
    due: Option<String>,
    /// The points that lateness costs. Null until they are known.
    late_penalty: Option<f64>,
    /// The teacher's comment.
    comment: Option<&'a str>,
}

/// Points that a person gives.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ManualJson<'a> {
    name: &'a str,
    /// Null until they are given.
    score: Option<f64>,
    max_score: f64,
}

impl<'a> ReviewJson<'a> {
    pub(super) fn new(problem: &'a ProblemSummary, submission: &'a Submission) -> Self {
        const RFC_3339: &str = "%Y-%m-%dT%H:%M:%S%:z";
        let (rules, review) = (&problem.marking, submission.review.as_deref());
        let manual = rules
            .manual
            .iter()
            .enumerate()
            .map(|(index, item)| ManualJson {
                name: &item.name,
                score: review.and_then(|review| review.manual[index]),
                max_score: item.points,
            });
        let submitted = review.and_then(|review| review.submitted.as_ref());
        Self {
            max_mark: problem.max_mark(),
            manual: manual.collect(),
            submitted: submitted.map(|(time, _)| time.strftime(RFC_3339).to_string()),
            submitted_from: submitted.map(|(_, source)| *source),
            due: rules
                .late
                .as_ref()
                .map(|policy| policy.due_for(submission).strftime(RFC_3339).to_string()),
            late_penalty: submission.late_penalty(),
            comment: submission.comment(),
        }
    }
}
