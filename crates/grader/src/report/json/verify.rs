//! The JSON of `grader verify`: the usual report, and the checks.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::{Escaping, millis};
use crate::authoring::verify::{Check, Standing, Topic};
use crate::judge::Report;

#[derive(Serialize)]
struct VerifyJson<'a> {
    checks: Vec<CheckJson<'a>>,
    suggested_time_limit_ms: Option<f64>,
    #[serde(flatten)]
    report: Value,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    name: Topic,
    status: Standing,
    remarks: Vec<RemarkJson<'a>>,
}

#[derive(Serialize)]
struct RemarkJson<'a> {
    status: Standing,
    subject: Option<&'a str>,
    message: &'a str,
}

pub(crate) fn write(
    report: &Report,
    checks: &[Check],
    suggestion: Option<Duration>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut usual = Vec::new();
    super::write(report, &mut usual)?;
    let json = VerifyJson {
        checks: checks.iter().map(check).collect(),
        suggested_time_limit_ms: suggestion.map(millis),
        report: serde_json::from_slice(&usual)?,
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
