//! The JSON report. Its fields are a contract: add to them, but never change or remove one.
//!
//! The schemas under docs/ are derived from these types, doc comments included.

mod conditions;
mod marks;
#[cfg(test)]
mod schema;
pub mod similarity;
pub mod stress;
pub mod suite;
pub mod verify;

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use conditions::{LimitsJson, ProblemJson, SandboxJson};
use grader_model::glyph::{Glyph, glyphs};
use grader_model::{Audience, Counterexample, Hint, Report, Seed, Submission, Verdict};
use marks::ReviewJson;
use oj_sandbox::Bytes;
use serde::{Serialize, Serializer};

use crate::baseline::Changes;
use crate::repeat::Repeat;
use crate::terminal::PlainEvidence;

const SCHEMA: u32 = 1;

/// What became of each submission on one problem.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ReportJson<'a> {
    #[cfg_attr(test, schemars(extend("const" = "report")))]
    kind: &'static str,
    #[cfg_attr(test, schemars(extend("const" = SCHEMA)))]
    schema: u32,
    problem: ProblemJson<'a>,
    sandbox: SandboxJson,
    /// True after Ctrl-C or SIGTERM. Unfinished cases are then SKIP, and no score is final.
    interrupted: bool,
    /// The notes and warnings that were shown.
    notices: Vec<&'a String>,
    /// One for `test`, each solution for `verify`, and each student for `grade` and `merge`.
    submissions: Vec<SubmissionJson<'a>>,
    /// Why one of many problems couldn't be judged. Present only then.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    /// How many results were taken from an earlier run. Present only for `test`, and only if any were.
    #[serde(skip_serializing_if = "Option::is_none")]
    cases_kept: Option<usize>,
    /// Present only for one problem under `--baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Changes>,
}

/// One program, or one student.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SubmissionJson<'a> {
    /// The program as it was given, or the student's id.
    id: &'a str,
    /// Null if the program has no language or never ran.
    language: Option<&'a str>,
    #[cfg_attr(test, schemars(with = "schema::VerdictJson"))]
    verdict: Verdict,
    /// Points earned. Null under JE and NS.
    score: Option<f64>,
    /// What the selected cases are worth.
    max_score: f64,
    /// The sum of the cases' `objective`. Present only if every case that is run has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    objective: Option<f64>,
    /// Why the program never ran.
    reason: Option<&'a str>,
    /// The start of the compiler's log, under CE.
    compiler_output: Option<String>,
    /// Null if the program never ran.
    limits: Option<LimitsJson>,
    #[serde(flatten)]
    student: Option<StudentJson<'a>>,
    /// The groups that have a selected case.
    groups: Vec<GroupJson<'a>>,
    /// Every selected case, in case order.
    #[cfg_attr(test, schemars(with = "Vec<CaseJson>"))]
    cases: Cases<'a>,
}

/// What `grade` adds to a submission.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct StudentJson<'a> {
    /// From the download or the roster.
    name: Option<&'a str>,
    /// From the roster.
    roster_id: Option<&'a str>,
    /// Whether the work missed its deadline or, with no time to go by, the course system says so.
    late: bool,
    /// `score` plus `manual`, less `late_penalty`, with the teacher's adjustment. Null while any is unknown.
    mark: Option<f64>,
    #[serde(flatten)]
    review: ReviewJson<'a>,
    /// The teacher's reason.
    adjustment_reason: Option<&'a str>,
    /// Remarks on the hand-in.
    notes: &'a [String],
    counterexample: Option<CounterexampleJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CounterexampleJson<'a> {
    #[cfg_attr(test, schemars(with = "Option<schema::SeedJson>"))]
    seed: Option<Seed>,
    #[cfg_attr(test, schemars(with = "schema::VerdictJson"))]
    verdict: Verdict,
    message: String,
    hints: Vec<String>,
    /// The input, or its start if it is long.
    input: Cow<'a, str>,
    input_bytes: u64,
    diff: Option<String>,
    stderr: Option<String>,
}

/// A folder of cases that is scored as one.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct GroupJson<'a> {
    name: &'a str,
    /// Points earned. Null under JE and NS.
    score: Option<f64>,
    max_score: f64,
    /// Whether the group is kept from students. The report itself hides nothing.
    hidden: bool,
    /// A required group that didn't pass.
    blocked_by: Option<&'a str>,
}

/// One case. Measurements are null if it wasn't run, or the judge failed.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CaseJson<'a> {
    /// The input's path from the cases' root, with `/` and no extension, or the name that a setting gives.
    name: &'a str,
    group: Option<&'a str>,
    /// The further groups that the case counts in. Present only if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, schemars(default))]
    also_in: Vec<&'a str>,
    /// The checker's score, in a problem with `better`. Present only if the case passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    objective: Option<f64>,
    #[cfg_attr(test, schemars(with = "schema::VerdictJson"))]
    verdict: Verdict,
    /// The fraction earned. Null under JE.
    score: Option<f64>,
    /// CPU time of the whole process tree.
    cpu_ms: Option<f64>,
    wall_ms: Option<f64>,
    /// Peak resident memory.
    #[cfg_attr(test, schemars(with = "Option<u64>"))]
    memory_bytes: Option<Bytes>,
    /// One line on the failure or near miss, or from the checker. The wording may change.
    message: Option<String>,
    /// Likely causes. The wording may change.
    hints: Vec<String>,
    /// Whether the case was run again alone.
    rerun: bool,
    /// Whether the case is kept from students. Present only if the case overrules its group.
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<bool>,
    /// Shell lines that repeat a failed case. Present only if it has arguments, a shell line or files.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// The end of standard error. Present only for a case that passed under `--stderr`.
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<String>,
}

/// A submission's cases. They are written one at a time, since there may be very many.
struct Cases<'a>(&'a Report, &'a Submission);

impl Serialize for Cases<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report, submission) = self;
        serializer.collect_seq(report.cases(submission).map(|(case, result)| {
            let message = result.message(Audience::Judge);
            let repeat = result
                .verdict
                .is_failure()
                .then(|| Repeat::of(case, submission.commands.as_ref()));
            CaseJson {
                name: &case.name,
                group: report.problem.group_of(case).map(|group| &*group.name),
                also_in: case
                    .also_in
                    .iter()
                    .map(|&it| &*report.problem.groups[it].name)
                    .collect(),
                objective: report.problem.objective(result),
                verdict: result.verdict,
                score: result.score(),
                cpu_ms: result.usage.map(|usage| millis(usage.cpu)),
                wall_ms: result.usage.map(|usage| millis(usage.wall)),
                memory_bytes: result.usage.map(|usage| usage.memory),
                message: message.or_else(|| result.headline(Audience::Judge)),
                hints: result.hints.iter().map(Hint::to_string).collect(),
                rerun: result.rerun,
                hidden: case.hidden,
                command: repeat.flatten().map(|repeat| repeat.script),
                stderr: result
                    .evidence
                    .as_ref()
                    .filter(|_| result.verdict == Verdict::Accepted)
                    .map(|it| String::from_utf8_lossy(it.stderr_text()).into()),
            }
        }))
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    match report.problem.parts.is_empty() {
        true => write_compared(report, None, out),
        false => suite::write_homework(report, out),
    }
}

/// Writes one problem's report, with how it differs from a baseline.
pub fn write_compared(
    report: &Report,
    baseline: Option<&Changes>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let json = ReportJson {
        baseline,
        ..ReportJson::new(report, report.submissions.iter())
    };
    // Indentation would double the size of a class's report.
    write_value(&json, report.layout.is_none(), out)
}

fn write_value(json: &impl Serialize, is_indented: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::new(Escaping(out));
    match is_indented {
        true => serde_json::to_writer_pretty(&mut out, json)?,
        false => serde_json::to_writer(&mut out, json)?,
    }
    writeln!(out)?;
    out.flush()
}

impl<'a> ReportJson<'a> {
    fn new(report: &'a Report, submissions: impl Iterator<Item = &'a Submission>) -> Self {
        let submissions = submissions.map(|each| SubmissionJson::new(report, each));
        Self {
            kind: "report",
            schema: SCHEMA,
            problem: ProblemJson::new(&report.problem),
            sandbox: SandboxJson::at(report.sandbox),
            interrupted: report.interrupted,
            notices: report.notices.iter().collect(),
            submissions: submissions.collect(),
            error: report.error.as_deref(),
            cases_kept: Some(report.cases_kept).filter(|&kept| kept > 0 && report.layout.is_none()),
            baseline: None,
        }
    }
}

impl<'a> SubmissionJson<'a> {
    fn new(report: &'a Report, submission: &'a Submission) -> Self {
        let groups = &report.problem.groups;
        let scores = submission.score.groups.iter().map(|score| GroupJson {
            name: &groups[score.group].name,
            score: submission.is_scored().then_some(score.points),
            max_score: score.max_points,
            hidden: groups[score.group].hidden,
            blocked_by: score.blocked_by.map(|group| groups[group].name.as_str()),
        });
        let counterexample = submission.counterexample.as_deref();
        let compile_error = submission.compile_error.as_ref();
        let student = submission.student.as_ref().map(|student| StudentJson {
            name: student.name.as_deref(),
            roster_id: student.roster_id.as_deref(),
            late: submission.is_late(),
            review: ReviewJson::new(&report.problem, submission),
            mark: submission.mark(),
            adjustment_reason: submission.adjustment_reason(),
            notes: &submission.notes,
            counterexample: counterexample.map(CounterexampleJson::new),
        });
        Self {
            id: &submission.id,
            language: submission.language.as_deref(),
            verdict: submission.verdict,
            score: submission.points(),
            max_score: submission.score.max_points,
            objective: report.problem.total_objective(submission),
            reason: submission.reason.as_deref(),
            compiler_output: compile_error.map(|error| String::from_utf8_lossy(&error.log).into()),
            limits: submission.limits.map(LimitsJson::of),
            student,
            groups: scores.collect(),
            cases: Cases(report, submission),
        }
    }
}

impl<'a> CounterexampleJson<'a> {
    fn new(found: &'a Counterexample) -> Self {
        let (input, result) = (&found.input, &found.result);
        let PlainEvidence { diff, stderr } = PlainEvidence::of(result, Audience::Judge);
        Self {
            seed: found.seed,
            verdict: result.verdict,
            message: result.message(Audience::Judge).unwrap_or_default(),
            hints: result.hints.iter().map(Hint::to_string).collect(),
            input: String::from_utf8_lossy(&input.bytes),
            input_bytes: input.size,
            diff,
            stderr,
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

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
