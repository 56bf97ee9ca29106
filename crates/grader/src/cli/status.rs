//! Exit codes.

use std::process::ExitCode;

use grader_engine::{EngineError, Responsibility};
use grader_model::{CaseResult, Submission, Verdict};
use grader_report::baseline::Changes;

pub(super) const HELP: &str = "\
Exit codes:
  0    Everything asked for holds
  1    The program failed a case or didn't compile, or a check or a stress test found something
  2    The call, the problem or a file is wrong
  3    Judge error: one of the problem's programs, a toolchain or the sandbox failed
  130  Interrupted";

/// Where several apply, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Success,
    Failed,
    JudgeError,
    Usage,
    Interrupted,
}

impl Status {
    /// The status that a judged program gives.
    pub(super) fn of_submission(submission: &Submission) -> Self {
        match submission.verdict {
            _ if submission.cases.iter().any(CaseResult::has_bad_file) => Self::Usage,
            Verdict::Accepted => Self::Success,
            Verdict::JudgeError => Self::JudgeError,
            _ => Self::Failed,
        }
    }

    /// The status under `--baseline`, where only what is worse than before counts.
    pub(super) fn of_changes(changes: &Changes) -> Self {
        match changes.has_regression() {
            _ if changes.has_new_judge_error => Self::JudgeError,
            false => Self::Success,
            true => Self::Failed,
        }
    }

    pub(super) fn of(error: &anyhow::Error) -> Self {
        let of_engine = error.downcast_ref().map(EngineError::responsibility);
        of_engine
            .or_else(|| error.downcast_ref().map(Responsibility::of))
            .map_or(Self::Usage, Self::from)
    }
}

impl From<Responsibility> for Status {
    fn from(responsibility: Responsibility) -> Self {
        match responsibility {
            Responsibility::User => Self::Usage,
            Responsibility::Program => Self::Failed,
            Responsibility::Judge => Self::JudgeError,
            Responsibility::Interruption => Self::Interrupted,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failed => 1,
            Status::Usage => 2,
            Status::JudgeError => 3,
            Status::Interrupted => 130,
        })
    }
}
