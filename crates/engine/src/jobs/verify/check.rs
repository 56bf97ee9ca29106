//! The result of one of `verify`'s checks.

use grader_model::{Audience, Case};
use serde::Serialize;

use crate::case::FailedCase;
use crate::run::{Context, RunError};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    InputsValid,
    InputsDistinct,
    Validators,
    AnswersCurrent,
    ReferenceRepeatable,
    Points,
    Solutions,
    Coverage,
    TimeLimit,
    Mutants,
}

/// Where several apply, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Skipped,
    Warning,
    Failed,
    JudgeError,
    /// A case file can't be read.
    BadFile,
}

pub struct Check {
    pub topic: Topic,
    /// What holds if there is nothing to remark, or why it wasn't checked.
    pub summary: String,
    pub remarks: Vec<Remark>,
    /// The status if there are no remarks.
    least_status: CheckStatus,
}

pub struct Remark {
    pub status: CheckStatus,
    /// The name of a case or a solution.
    pub subject: Option<String>,
    /// The finding, in one line.
    pub message: String,
    pub failure: Option<Box<FailedCase>>,
}

impl Check {
    pub(super) fn made(topic: Topic, summary: impl Into<String>, remarks: Vec<Remark>) -> Self {
        Self {
            topic,
            summary: summary.into(),
            remarks,
            least_status: CheckStatus::Passed,
        }
    }

    pub(super) fn skipped(topic: Topic, why: &str) -> Self {
        Self {
            least_status: CheckStatus::Skipped,
            ..Self::made(topic, why, Vec::new())
        }
    }

    /// Marks a check that was interrupted. What it found stands, but it can't be said to have passed.
    pub(super) fn cut_short(&mut self) {
        (self.summary, self.least_status) = ("interrupted".into(), CheckStatus::Skipped);
    }

    /// Makes failures warnings, for a program whose failures another check already reports.
    pub(super) fn downgrade_to_warnings(&mut self) {
        for remark in &mut self.remarks {
            if matches!(remark.status, CheckStatus::Failed | CheckStatus::JudgeError) {
                (remark.status, remark.failure) = (CheckStatus::Warning, None);
            }
        }
    }

    pub fn status(&self) -> CheckStatus {
        let statuses = self.remarks.iter().map(|remark| remark.status);
        statuses.fold(self.least_status, Ord::max)
    }
}

impl Remark {
    /// The remark on a case that couldn't be checked. There is none if it was only cancelled.
    pub(super) fn of_error(context: &Context, case: &Case, error: RunError) -> Option<Self> {
        if let RunError::Cancelled = error {
            return None;
        }
        let mut result = error.into_result();
        let status = match result.has_bad_file() {
            true => CheckStatus::BadFile,
            false => CheckStatus::JudgeError,
        };
        let mut words = Vec::from_iter(result.message(Audience::Judge));
        words.extend(result.hints.drain(..).map(|hint| hint.to_string()));
        let mut remark = Self::on(&case.name, status, words.join("; "));
        if result.evidence.is_some() {
            remark.failure = Some(FailedCase::new(context, case, result));
        }
        Some(remark)
    }

    pub(super) fn on(subject: &str, status: CheckStatus, message: impl Into<String>) -> Self {
        Self {
            subject: Some(subject.into()),
            ..Self::general(status, message)
        }
    }

    pub(super) fn general(status: CheckStatus, message: impl Into<String>) -> Self {
        Self {
            status,
            subject: None,
            message: message.into(),
            failure: None,
        }
    }
}
