//! Reads version 1 of saved results and of shards' rows into today's types.
//!
//! Version 1 kept messages, hints and diffs only as finished text, which is carried over as it is.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use grader_engine::{KeyedResult, SavedProgram, SavedSearch};
use grader_model::{
    CaseResult, Cause, Comment, CompileError, Counterexample, Credit, Evidence, Hint, Limits,
    Protocol, Protocols, Rendered, Sample, Score, Seed, Student, Submission, Usage, Verdict,
};
use oj_sandbox::Bytes;
use serde::Deserialize;

use crate::shard::ShardRow;

#[derive(Clone, Copy)]
pub(crate) struct Upgrade {
    /// Under the kattis protocol, version 1 didn't record whether a comment was for the student or
    /// for the judges. All of them are then kept from students.
    comments_are_private: bool,
}

#[derive(Deserialize)]
struct ProgramV1 {
    key: String,
    language: Option<String>,
    compile_error: Option<CompileErrorV1>,
    #[serde(default)]
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct CompileErrorV1 {
    summary: String,
    log: String,
    log_bytes: u64,
    hint: Option<String>,
}

/// The fields that a saved result, a shard's case and a counterexample have in common.
#[derive(Deserialize)]
struct CaseV1 {
    verdict: Verdict,
    /// The credit and its share of the case, unless the verdict implies them.
    award: Option<(Credit, f64)>,
    /// CPU and wall time in microseconds, and memory. Only a shard has them in this form.
    usage: Option<(u64, u64, Bytes)>,
    #[serde(default)]
    rerun: bool,
    message: Option<String>,
    /// A checker's comment on a pass.
    said: Option<String>,
    #[serde(default)]
    hints: Vec<String>,
    diff: Option<String>,
    stderr: Option<String>,
}

#[derive(Deserialize)]
struct SavedCaseV1 {
    key: String,
    time_limit_us: u64,
    memory_limit: Bytes,
    output_limit: Option<Bytes>,
    #[serde(flatten)]
    usage: Usage,
    #[serde(flatten)]
    case: CaseV1,
}

#[derive(Deserialize)]
struct CounterexampleV1 {
    seed: Option<Seed>,
    input: String,
    input_bytes: u64,
    #[serde(flatten)]
    case: CaseV1,
}

#[derive(Deserialize)]
struct SearchV1 {
    key: String,
    found: Option<CounterexampleV1>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RowV1 {
    student: Student,
    language: Option<String>,
    verdict: Verdict,
    score: Score,
    reason: Option<String>,
    compile_error: Option<CompileErrorV1>,
    limits: Option<Limits>,
    sources: Option<BTreeMap<PathBuf, String>>,
    fingerprint: Option<String>,
    notes: Vec<String>,
    counterexample: Option<CounterexampleV1>,
    cases: Vec<CaseV1>,
}

impl Upgrade {
    pub(crate) fn new(protocols: Protocols) -> Self {
        let both = [protocols.checker, protocols.interactor];
        Self {
            comments_are_private: both.contains(&Some(Protocol::Kattis)),
        }
    }

    pub(crate) fn program(self, line: &[u8]) -> Option<SavedProgram> {
        let saved: ProgramV1 = serde_json::from_slice(line).ok()?;
        Some(SavedProgram {
            key: saved.key,
            had_whole_tree: false,
            commands: None,
            compile_error: compile_error(saved.compile_error, &saved.language),
            language: saved.language,
            notes: saved.notes,
        })
    }

    pub(crate) fn result(self, line: &[u8]) -> Option<KeyedResult> {
        let saved: SavedCaseV1 = serde_json::from_slice(line).ok()?;
        let limits = Limits {
            time: Duration::from_micros(saved.time_limit_us),
            memory: saved.memory_limit,
            output: saved.output_limit,
        };
        let (key, mut result) = (saved.key, self.case(saved.case));
        result.usage = Some(saved.usage);
        Some(KeyedResult {
            key,
            limits,
            result,
        })
    }

    pub(crate) fn search(self, text: &[u8]) -> Option<SavedSearch> {
        let SearchV1 { key, found } = serde_json::from_slice(text).ok()?;
        let found = found.map(|found| self.counterexample(found));
        Some(SavedSearch { key, found })
    }

    pub(crate) fn row(self, line: &str) -> serde_json::Result<ShardRow> {
        let row: RowV1 = serde_json::from_str(line)?;
        let submission = Submission {
            review: None,
            id: row.student.id.clone(),
            compile_error: compile_error(row.compile_error, &row.language),
            language: row.language,
            verdict: row.verdict,
            score: row.score,
            reason: row.reason,
            limits: row.limits,
            cases: row.cases.into_iter().map(|case| self.case(case)).collect(),
            student: Some(row.student),
            parts: Vec::new(),
            commands: None,
            adjustment: None,
            notes: row.notes,
            sources: None,
            fingerprint: row.fingerprint,
            counterexample: row.counterexample.map(|found| self.counterexample(found)),
        };
        Ok(ShardRow {
            submission,
            source_hashes: row.sources,
        })
    }

    fn counterexample(self, found: CounterexampleV1) -> Box<Counterexample> {
        let input = Sample {
            bytes: found.input.into(),
            size: found.input_bytes,
        };
        Box::new(Counterexample {
            seed: found.seed,
            input,
            result: self.case(found.case),
        })
    }

    fn case(self, case: CaseV1) -> CaseResult {
        let implied = match case.verdict {
            Verdict::Accepted => (Credit::Full, 1.0),
            _ => (Credit::Nothing, 0.0),
        };
        let (credit, share) = case.award.unwrap_or(implied);
        let (cause, comment) = match (case.verdict, case.message) {
            (Verdict::WrongAnswer, message) if self.comments_are_private => {
                (Some(Cause::Rejected { interactive: false }), message)
            }
            (Verdict::Partial, Some(message)) if self.comments_are_private => (
                Some(Cause::PartialCredit { share }),
                message.split_once(": ").map(|(_, comment)| comment.into()),
            ),
            (_, message) => (message.map(|message| Cause::Other { message }), case.said),
        };
        let comment = comment.map(|text| {
            let (public, private) = match self.comments_are_private {
                true => (String::new(), text),
                false => (text, String::new()),
            };
            Box::new(Comment { public, private })
        });
        let rendered = (case.diff.is_some() || case.stderr.is_some()).then_some(Rendered {
            diff: case.diff,
            stderr: case.stderr,
            is_private: self.comments_are_private,
        });
        CaseResult {
            verdict: case.verdict,
            credit,
            share,
            usage: case.usage.map(|(cpu, wall, memory)| Usage {
                cpu: Duration::from_micros(cpu),
                wall: Duration::from_micros(wall),
                memory,
            }),
            rerun: case.rerun,
            cause: cause.map(Box::new),
            comment,
            hints: case.hints.into_iter().map(hint).collect(),
            evidence: rendered.is_some().then(|| {
                Arc::new(Evidence {
                    rendered,
                    ..Evidence::default()
                })
            }),
            ..CaseResult::default()
        }
    }
}

fn compile_error(error: Option<CompileErrorV1>, language: &Option<String>) -> Option<CompileError> {
    error.map(|error| CompileError {
        summary: error.summary,
        log: error.log.into(),
        log_total: error.log_bytes,
        hint: error.hint.map(hint),
        language: language.clone(),
    })
}

/// Version 1 joined a hint to the flag that would help, which is no remedy for a student.
fn hint(text: String) -> Hint {
    match text.split_once("; --") {
        Some((cause, flag)) => Hint::with_remedy(cause, format!("--{flag}")),
        None => Hint::new(text),
    }
}
