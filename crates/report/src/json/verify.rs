//! The JSON of `grader verify`: the usual report, and the checks.

use std::io::{self, Write};

use grader_engine::{Check, CheckStatus, Topic, Verification};
use serde::Serialize;

use super::{ReportJson, millis, write_value};

/// The JSON of `grader test`, `grade`, `merge` and `verify`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct VerifyJson<'a> {
    #[serde(flatten)]
    report: ReportJson<'a>,
    /// Only from `verify`.
    checks: Vec<CheckJson<'a>>,
    /// Only from `verify`. Null if no right solution was timed.
    suggested_time_limit_ms: Option<f64>,
}

/// One of the checks on a problem.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CheckJson<'a> {
    #[cfg_attr(test, schemars(with = "super::schema::TopicJson"))]
    name: Topic,
    #[cfg_attr(test, schemars(with = "super::schema::StandingJson"))]
    status: CheckStatus,
    remarks: Vec<RemarkJson<'a>>,
}

/// Something that a check found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RemarkJson<'a> {
    #[cfg_attr(test, schemars(with = "super::schema::StandingJson"))]
    status: CheckStatus,
    /// A case or a solution.
    subject: Option<&'a str>,
    /// What was found. The wording may change.
    message: &'a str,
}

impl<'a> VerifyJson<'a> {
    pub(super) fn new(verification: &'a Verification) -> Self {
        let solutions = verification.solutions.iter();
        Self {
            checks: verification.checks.iter().map(check).collect(),
            suggested_time_limit_ms: verification.suggested_time_limit.map(millis),
            report: ReportJson::new(&verification.report, solutions.map(|each| &each.submission)),
        }
    }
}

pub fn write(verification: &Verification, out: &mut dyn Write) -> io::Result<()> {
    write_value(&VerifyJson::new(verification), true, out)
}

fn check(check: &Check) -> CheckJson<'_> {
    let remarks = check.remarks.iter().map(|remark| RemarkJson {
        status: remark.status,
        subject: remark.subject.as_deref(),
        message: &remark.message,
    });
    CheckJson {
        name: check.topic,
        status: check.status(),
        remarks: remarks.collect(),
    }
}
