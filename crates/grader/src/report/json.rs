//! The JSON report. Its fields are a contract: add to them, but never change or remove one.

pub(crate) mod stress;
pub(crate) mod verify;

use std::io::{self, Write};
use std::time::Duration;

use oj_sandbox::{Bytes, Level};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::class::{Class, Counterexample};
use crate::compare::glyph::{Glyph, glyphs};
use crate::judge::containment::PROTECTIONS;
use crate::judge::{CaseResult, Limits, Report, Submission, Verdict};
use crate::problem::Problem;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct ReportJson<'a> {
    kind: &'static str,
    schema: u32,
    problem: Value,
    sandbox: Value,
    interrupted: bool,
    notices: &'a [String],
    submissions: Vec<SubmissionJson<'a>>,
}

#[derive(Serialize)]
struct SubmissionJson<'a> {
    id: &'a str,
    language: Option<&'a str>,
    verdict: Verdict,
    score: Option<f64>,
    max_score: f64,
    reason: Option<&'a str>,
    compiler_output: Option<String>,
    limits: Option<Value>,
    #[serde(flatten)]
    student: Option<StudentJson<'a>>,
    groups: Vec<GroupJson<'a>>,
    cases: Cases<'a>,
}

/// What `grade` adds to a submission.
#[derive(Serialize)]
struct StudentJson<'a> {
    name: Option<&'a str>,
    roster_id: Option<&'a str>,
    late: bool,
    mark: Option<f64>,
    adjustment_reason: Option<&'a str>,
    notes: &'a [String],
    counterexample: Option<&'a Counterexample>,
}

#[derive(Serialize)]
struct GroupJson<'a> {
    name: &'a str,
    score: Option<f64>,
    max_score: f64,
    hidden: bool,
    blocked_by: Option<&'a str>,
}

#[derive(Serialize)]
struct CaseJson<'a> {
    name: &'a str,
    group: Option<&'a str>,
    verdict: Verdict,
    score: Option<f64>,
    cpu_ms: Option<f64>,
    wall_ms: Option<f64>,
    memory_bytes: Option<Bytes>,
    message: Option<&'a str>,
    hints: &'a [String],
    rerun: bool,
}

/// Written one at a time, since there may be very many.
struct Cases<'a>(&'a Problem, &'a [CaseResult]);

impl Serialize for Cases<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(problem, cases) = self;
        serializer.collect_seq(cases.iter().map(|case| CaseJson {
            name: &case.name,
            group: case.group.map(|group| problem.groups[group].name.as_str()),
            verdict: case.verdict,
            score: case.score(),
            cpu_ms: case.usage.map(|usage| millis(usage.cpu)),
            wall_ms: case.usage.map(|usage| millis(usage.wall)),
            memory_bytes: case.usage.map(|usage| usage.memory),
            message: case.message.as_deref(),
            hints: &case.hints,
            rerun: case.rerun,
        }))
    }
}

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let submissions = report
        .submissions
        .iter()
        .map(|each| submission(report.problem, each));
    let json = ReportJson {
        interrupted: report.interrupted,
        ..ReportJson::new(
            report.problem,
            report.level,
            &report.notices,
            submissions.collect(),
        )
    };
    serde_json::to_writer_pretty(Escaping(out), &json)?;
    writeln!(out)
}

/// The same report for a class, without the indentation that would double its size.
pub(crate) fn write_class(class: &Class, out: &mut dyn Write) -> io::Result<()> {
    let submissions = class.rows.iter().map(|row| SubmissionJson {
        student: Some(StudentJson {
            name: row.student.name.as_deref(),
            roster_id: row.student.roster_id.as_deref(),
            late: row.student.late,
            mark: row.mark(),
            adjustment_reason: row
                .adjustment
                .as_ref()
                .map(|adjustment| adjustment.reason.as_str()),
            notes: &row.notes,
            counterexample: row.counterexample.as_ref(),
        }),
        ..submission(class.problem, &row.submission)
    });
    let json = ReportJson::new(
        class.problem,
        Some(class.level),
        &class.notices,
        submissions.collect(),
    );
    let mut out = io::BufWriter::new(Escaping(out));
    serde_json::to_writer(&mut out, &json)?;
    writeln!(out)?;
    out.flush()
}

impl<'a> ReportJson<'a> {
    fn new(
        problem: &Problem,
        level: Option<Level>,
        notices: &'a [String],
        submissions: Vec<SubmissionJson<'a>>,
    ) -> Self {
        Self {
            kind: "report",
            schema: SCHEMA,
            problem: json!({ "name": problem.name, "compare": problem.common_rules().comparison }),
            sandbox: sandbox(level),
            interrupted: false,
            notices,
            submissions,
        }
    }
}

/// Escapes what JSON allows in a string but a terminal would obey or hide, such as C1 controls.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        const DELETE: char = '\x7f';
        if json.iter().fold(0, |most, &byte| byte.max(most)) < DELETE as u8 {
            return self.0.write_all(json).map(|()| json.len());
        }
        let mut rest = json;
        let mut plain = 0;
        for glyph in glyphs(json) {
            match glyph {
                Glyph::Drawn(character @ DELETE..) => {
                    self.0.write_all(&rest[..plain])?;
                    for unit in character.encode_utf16(&mut [0; 2]) {
                        write!(self.0, "\\u{unit:04x}")?;
                    }
                    (rest, plain) = (&rest[plain + glyph.source_len()..], 0);
                }
                _ => plain += glyph.source_len(),
            }
        }
        self.0.write_all(rest).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn sandbox(level: Option<Level>) -> Value {
    let held = PROTECTIONS
        .iter()
        .filter(|protection| level.is_some_and(|level| protection.holds_at(level)));
    let held: Vec<_> = held.map(|protection| protection.key).collect();
    json!({ "level": level, "protections": held, "memory_measure": "resident" })
}

fn submission<'a>(problem: &'a Problem, submission: &'a Submission) -> SubmissionJson<'a> {
    let groups = submission.score.groups.iter().map(|score| GroupJson {
        name: &problem.groups[score.group].name,
        score: submission.mark(score.points),
        max_score: score.max_points,
        hidden: problem.groups[score.group].hidden,
        blocked_by: score
            .blocked_by
            .map(|group| problem.groups[group].name.as_str()),
    });
    SubmissionJson {
        id: &submission.id,
        language: submission.language.as_deref(),
        verdict: submission.verdict,
        score: submission.mark(submission.score.points),
        max_score: submission.score.max_points,
        reason: submission.reason.as_deref(),
        compiler_output: submission
            .compile_error
            .as_ref()
            .map(|error| String::from_utf8_lossy(&error.log).into()),
        limits: submission.limits.map(limits),
        student: None,
        groups: groups.collect(),
        cases: Cases(problem, &submission.cases),
    }
}

fn limits(limits: Limits) -> Value {
    json!({
        "cpu_ms": millis(limits.time),
        "wall_ms": millis(limits.wall()),
        "memory_bytes": limits.memory,
        "output_bytes": limits.output_for(Bytes(0)),
    })
}

fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
