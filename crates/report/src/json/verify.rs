//! The JSON of `grader verify`: the usual report, and the checks.

use std::borrow::Cow;
use std::io::{self, Write};

use grader_engine::{Check, CheckStatus, Mutants, Topic, Verification};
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
    /// Only from `verify --mutants`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mutants: Option<MutantsJson<'a>>,
}

/// How the cases did against small changes to the reference.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MutantsJson<'a> {
    /// Those that were killed, and the survivors.
    total: usize,
    killed: usize,
    survivors: Vec<SurvivorJson<'a>>,
    /// These are no part of `total`.
    not_compiled: usize,
}

/// A change that every case lets through.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SurvivorJson<'a> {
    file: String,
    line: usize,
    column: usize,
    /// The change in words, such as `< to <=`.
    change: &'a str,
    /// A small input that tells the mutant from the reference. Null if none was found.
    input: Option<Cow<'a, str>>,
    /// The case file that `--save` wrote.
    saved: Option<String>,
}

fn mutants(mutants: &Mutants) -> MutantsJson<'_> {
    let survivors = mutants.survivors.iter().map(|each| SurvivorJson {
        file: each.file.display().to_string(),
        line: each.line,
        column: each.column,
        change: &each.change,
        input: each
            .finding
            .as_ref()
            .map(|finding| String::from_utf8_lossy(&finding.input)),
        saved: each.saved.as_ref().map(|path| path.display().to_string()),
    });
    MutantsJson {
        total: mutants.total(),
        killed: mutants.killed,
        survivors: survivors.collect(),
        not_compiled: mutants.not_compiled,
    }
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
            mutants: verification.mutants.as_ref().map(mutants),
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
