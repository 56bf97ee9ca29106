//! The JSON of `--all`: a report for each problem.

use std::io;
use std::io::Write;

use grader_engine::Verification;
use grader_model::{Report, Submission, Verdict};
use serde::Serialize;

use super::verify::VerifyJson;
use super::{ReportJson, SCHEMA, StudentJson, SubmissionJson, write_value};
use crate::baseline::Changes;

/// The JSON of `grader test`, `expect`, `verify`, `grade` and `merge` on many problems.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(bound = ""))]
pub(super) struct SuiteJson<'a, T> {
    #[cfg_attr(test, schemars(extend("const" = "suite")))]
    kind: &'static str,
    #[cfg_attr(test, schemars(extend("const" = SCHEMA)))]
    schema: u32,
    /// True after Ctrl-C or SIGTERM. The problems that weren't begun are then left out.
    interrupted: bool,
    /// One for each problem, as report.schema.json describes it.
    #[cfg_attr(
        test,
        schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")
    )]
    reports: Vec<T>,
    /// Present only under `--baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Changes>,
    /// The notes and warnings on a whole homework. Present only for `grade` and `merge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    notices: Option<Vec<&'a String>>,
    /// The mark of each student for the whole homework. Present only for `grade` and `merge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    students: Option<Vec<TotalJson<'a>>>,
}

/// One student's result on a whole homework.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TotalJson<'a> {
    id: &'a str,
    #[cfg_attr(test, schemars(with = "super::schema::VerdictJson"))]
    verdict: Verdict,
    /// The sum of the problems' points. Null under JE and NS.
    score: Option<f64>,
    max_score: f64,
    /// The points for each problem, in the order of `reports`. A missing problem earns 0.
    problems: Vec<Option<f64>>,
    #[serde(flatten)]
    student: Option<StudentJson<'a>>,
}

impl<T> SuiteJson<'_, T> {
    fn of(reports: impl Iterator<Item = T>, interrupted: bool) -> Self {
        Self {
            kind: "suite",
            schema: SCHEMA,
            interrupted,
            reports: reports.collect(),
            baseline: None,
            notices: None,
            students: None,
        }
    }
}

fn whole(report: &Report) -> ReportJson<'_> {
    ReportJson::new(report, report.submissions.iter())
}

pub fn write(
    reports: &[Report],
    interrupted: bool,
    baseline: Option<&Changes>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_value(
        &SuiteJson {
            baseline,
            ..SuiteJson::of(reports.iter().map(whole), interrupted)
        },
        true,
        out,
    )
}

pub fn write_verifications(
    all: &[Verification],
    interrupted: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_value(
        &SuiteJson::of(all.iter().map(VerifyJson::new), interrupted),
        true,
        out,
    )
}

pub(super) fn write_homework<'a>(report: &'a Report, out: &mut dyn Write) -> io::Result<()> {
    let total = |each: &'a Submission| TotalJson {
        id: &each.id,
        verdict: each.verdict,
        score: each.points(),
        max_score: each.score.max_points,
        problems: (0..report.problem.parts.len())
            .map(|index| each.points_for_part(index))
            .collect(),
        student: SubmissionJson::new(report, each).student,
    };
    let parts = report.parts();
    let json = SuiteJson {
        notices: Some(report.notices.iter().collect()),
        students: Some(report.submissions.iter().map(total).collect()),
        ..SuiteJson::of(parts.iter().map(whole), report.interrupted)
    };
    write_value(&json, false, out)
}
