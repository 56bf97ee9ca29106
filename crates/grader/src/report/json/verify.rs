//! The JSON of `grader verify`: the usual report, and the checks.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use super::{Escaping, ReportJson, millis, of_report};
use crate::authoring::verify::{Check, Standing, Topic};
use crate::judge::Report;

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
    name: Topic,
    status: Standing,
    remarks: Vec<RemarkJson<'a>>,
}

/// Something that a check found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RemarkJson<'a> {
    status: Standing,
    /// A case or a solution.
    subject: Option<&'a str>,
    /// Its wording may change.
    message: &'a str,
}

pub(crate) fn write(
    report: &Report,
    checks: &[Check],
    suggestion: Option<Duration>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let json = VerifyJson {
        checks: checks.iter().map(check).collect(),
        suggested_time_limit_ms: suggestion.map(millis),
        report: of_report(report),
    };
    serde_json::to_writer_pretty(Escaping(out), &json)?;
    writeln!(out)
}

fn check(check: &Check) -> CheckJson<'_> {
    let remarks = check.remarks.iter().map(|remark| RemarkJson {
        status: remark.standing,
        subject: remark.subject.as_deref(),
        message: &remark.message,
    });
    CheckJson {
        name: check.topic,
        status: check.standing(),
        remarks: remarks.collect(),
    }
}
