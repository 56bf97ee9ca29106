//! The JSON of `grader stress`.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use oj_sandbox::Level;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Escaping, SCHEMA, sandbox};
use crate::judge::{Seed, Verdict};
use crate::stress::{Finding, Outcome};

/// A whole run of the command.
pub(crate) struct StressReport<'a> {
    pub outcome: &'a Outcome,
    pub level: Option<Level>,
    /// Why the program couldn't be tested.
    pub unready: Option<String>,
    pub interrupted: bool,
    /// The case file that holds the finding's input.
    pub saved: Option<&'a Path>,
}

#[derive(Serialize)]
struct StressJson<'a> {
    kind: &'static str,
    schema: u32,
    sandbox: Value,
    interrupted: bool,
    timed_out: bool,
    runs: usize,
    error: Option<String>,
    finding: Option<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    seed: Option<Seed>,
    verdict: Verdict,
    message: &'a str,
    #[serde(flatten)]
    streams: Map<String, Value>,
    saved: Option<String>,
}

pub(crate) fn write(report: &StressReport, out: &mut dyn Write) -> io::Result<()> {
    let outcome = report.outcome;
    let fault = outcome.fault.as_ref().map(|fault| match fault.seed {
        Some(seed) => format!("seed {seed}: {}", fault.message),
        None => fault.message.clone(),
    });
    let json = StressJson {
        kind: "stress",
        schema: SCHEMA,
        sandbox: sandbox(report.level),
        interrupted: report.interrupted,
        timed_out: outcome.timed_out,
        runs: outcome.runs,
        error: fault.or_else(|| report.unready.clone()),
        finding: outcome.finding.as_ref().map(|finding| FindingJson {
            seed: finding.seed,
            verdict: finding.verdict,
            message: &finding.message,
            streams: streams(finding),
            saved: report.saved.map(|path| path.display().to_string()),
        }),
    };
    serde_json::to_writer_pretty(Escaping(out), &json)?;
    writeln!(out)
}

fn streams(finding: &Finding) -> Map<String, Value> {
    let mut fields = Map::new();
    for (name, bytes) in [
        ("input", &finding.input),
        ("expected", &finding.expected),
        ("actual", &finding.actual),
    ] {
        fields.insert(name.into(), String::from_utf8_lossy(bytes).into());
        if str::from_utf8(bytes).is_err() {
            fields.insert(
                format!("{name}_base64"),
                BASE64_STANDARD.encode(bytes).into(),
            );
        }
    }
    fields
}
