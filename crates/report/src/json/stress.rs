//! The JSON of `grader stress`.

use std::borrow::Cow;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use grader_engine::StressReport;
use grader_model::{Audience, Seed, Verdict};
use serde::Serialize;

use super::conditions::SandboxJson;
use super::{Escaping, SCHEMA, millis};

/// The JSON of `grader stress`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct StressJson<'a> {
    #[cfg_attr(test, schemars(extend("const" = "stress")))]
    kind: &'static str,
    #[cfg_attr(test, schemars(extend("const" = SCHEMA)))]
    schema: u32,
    sandbox: SandboxJson,
    /// True after Ctrl-C or SIGTERM.
    interrupted: bool,
    /// Whether a time budget ended the work, so that another run may give another result.
    timed_out: bool,
    /// The number of seeds tried.
    runs: usize,
    /// How many different inputs those seeds gave.
    distinct_inputs: usize,
    /// Without a reference, only a crash, a limit or a checker can fail the program.
    has_reference: bool,
    /// A judge error or a compile error. A null `finding` is a pass only without one.
    error: Option<String>,
    finding: Option<FindingJson<'a>>,
    /// Only under `--slowest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    slowest: Option<SlowestJson<'a>>,
}

/// The input that took the program longest.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SlowestJson<'a> {
    input: Cow<'a, str>,
    cpu_ms: f64,
    /// The slowest run at each size, the smallest size first.
    growth: Vec<MeasurementJson>,
    /// The power of the size that the time grows as. Null if the runs were too quick to tell.
    exponent: Option<f64>,
    /// The case file that `--save` wrote.
    saved: Option<String>,
}

/// One run.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MeasurementJson {
    /// The greatest size in `[input]`, counted from 1 at its least value, or else the input's bytes.
    size: u64,
    bytes: usize,
    cpu_ms: f64,
}

/// An input that the program fails.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FindingJson<'a> {
    /// Null under `--from`.
    #[cfg_attr(test, schemars(with = "Option<super::schema::SeedJson>"))]
    seed: Option<Seed>,
    #[cfg_attr(test, schemars(with = "super::schema::VerdictJson"))]
    verdict: Verdict,
    /// One line on the failure. The wording may change.
    message: String,
    /// The input, after shrinking.
    input: Cow<'a, str>,
    /// The exact bytes, if they aren't UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_base64: Option<String>,
    /// The reference's output. Empty if none was run.
    expected: Cow<'a, str>,
    /// The exact bytes, if they aren't UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_base64: Option<String>,
    /// The program's output.
    actual: Cow<'a, str>,
    /// The exact bytes, if they aren't UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    actual_base64: Option<String>,
    /// The case file that `--save` wrote.
    saved: Option<String>,
}

pub fn write(report: &StressReport, out: &mut dyn Write) -> io::Result<()> {
    let result = &report.result;
    let failure = result.tool_failure.as_ref();
    let failure = failure.map(|failure| match failure.seed {
        Some(seed) => format!("seed {seed}: {}", failure.message()),
        None => failure.message(),
    });
    let saved = report.saved.iter().flatten().next();
    let json = StressJson {
        kind: "stress",
        schema: SCHEMA,
        sandbox: SandboxJson::at(report.sandbox),
        interrupted: report.interrupted,
        timed_out: result.timed_out,
        runs: result.runs,
        distinct_inputs: result.distinct_inputs,
        has_reference: report.has_reference,
        slowest: result.slowest.as_ref().map(|slowest| SlowestJson {
            input: String::from_utf8_lossy(&slowest.input.input),
            cpu_ms: millis(slowest.cpu()),
            growth: Vec::from_iter(slowest.growth.iter().map(|run| MeasurementJson {
                size: run.size,
                bytes: run.bytes,
                cpu_ms: millis(run.cpu),
            })),
            exponent: slowest.exponent(),
            saved: saved.map(|saved| saved.path.display().to_string()),
        }),
        error: failure
            .or_else(|| Some(report.not_run.as_ref()?.to_string()))
            .or_else(|| report.lone_input()),
        finding: result.finding.as_ref().map(|finding| FindingJson {
            seed: finding.seed,
            verdict: finding.result.verdict,
            message: finding.result.message(Audience::Judge).unwrap_or_default(),
            input: String::from_utf8_lossy(&finding.input),
            input_base64: exact(&finding.input),
            expected: String::from_utf8_lossy(finding.expected.as_deref().unwrap_or_default()),
            expected_base64: finding.expected.as_deref().and_then(exact),
            actual: String::from_utf8_lossy(&finding.actual),
            actual_base64: exact(&finding.actual),
            saved: saved.map(|saved| saved.path.display().to_string()),
        }),
    };
    serde_json::to_writer_pretty(Escaping(out), &json)?;
    writeln!(out)
}

fn exact(bytes: &[u8]) -> Option<String> {
    let is_text = str::from_utf8(bytes).is_ok();
    (!is_text).then(|| BASE64_STANDARD.encode(bytes))
}
