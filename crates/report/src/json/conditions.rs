//! What programs were judged on and under.

use grader_model::{Better, Limits, PROTECTIONS, ProblemSummary, Protocol, Tolerance};
use oj_sandbox::{Bytes, Level};
use serde::Serialize;

use super::millis;

/// The problem, with the flags applied.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct ProblemJson<'a> {
    /// `lower` or `higher`, if the checker gives scores that have no maximum.
    #[serde(skip_serializing_if = "Option::is_none")]
    better: Option<&'static str>,
    /// The protocol of the checker, if one judges in place of `compare`.
    #[serde(skip_serializing_if = "Option::is_none")]
    checker: Option<&'static str>,
    compare: CompareJson,
    /// The protocol of the interactor, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    interactor: Option<&'static str>,
    name: &'a str,
    /// Where the problem lies in the folder that `--all` searched. Present only then.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
}

/// How outputs are compared with answers.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CompareJson {
    /// The E in |out - ans| <= E, if it differs from the relative tolerance.
    #[serde(skip_serializing_if = "Option::is_none")]
    absolute_tolerance: Option<f64>,
    /// The format whose rules apply, such as `icpc`. Absent under the grader's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    dialect: Option<&'static str>,
    /// The E in |out - ans| <= E * max(1, |ans|).
    float_tolerance: Option<f64>,
    ignore_case: bool,
    /// The mode, such as `exact`, `lines` or `tokens`.
    mode: &'static str,
    /// The E in |out - ans| <= E * |ans|, if it differs from the absolute tolerance.
    #[serde(skip_serializing_if = "Option::is_none")]
    relative_tolerance: Option<f64>,
}

/// How programs were contained.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct SandboxJson {
    /// The level, such as `namespaces`, `landlock` or `off`. Null if none could be set up.
    level: Option<&'static str>,
    /// What the memory figures count, such as `resident`.
    memory_measure: &'static str,
    /// The protections that held. `grader doctor` describes them.
    protections: Vec<&'static str>,
}

/// The limits applied to each case.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct LimitsJson {
    cpu_ms: f64,
    memory_bytes: u64,
    /// By default, a case may exceed this up to twice its answer's size.
    output_bytes: u64,
    wall_ms: f64,
}

impl<'a> ProblemJson<'a> {
    pub(super) fn new(problem: &'a ProblemSummary) -> Self {
        let (comparison, protocols) = (problem.comparison, problem.protocols);
        let compare = CompareJson {
            absolute_tolerance: comparison.absolute_tolerance.map(Tolerance::get),
            dialect: comparison.dialect.name(),
            float_tolerance: comparison.float_tolerance.map(Tolerance::get),
            ignore_case: comparison.ignore_case,
            mode: comparison.mode.name(),
            relative_tolerance: comparison.relative_tolerance.map(Tolerance::get),
        };
        Self {
            better: problem.better.map(Better::name),
            checker: protocols.checker.map(Protocol::name),
            compare,
            interactor: protocols.interactor.map(Protocol::name),
            name: &problem.name,
            path: problem.path.as_deref(),
        }
    }
}

impl SandboxJson {
    pub(super) fn at(level: Option<Level>) -> Self {
        let all = PROTECTIONS.iter();
        let held = all.filter(|each| level.is_some_and(|level| each.holds_at(level)));
        Self {
            level: level.map(Level::name),
            memory_measure: "resident",
            protections: held.map(|protection| protection.key).collect(),
        }
    }
}

impl LimitsJson {
    pub(super) fn of(limits: Limits) -> Self {
        Self {
            cpu_ms: millis(limits.time),
            memory_bytes: limits.memory.0,
            output_bytes: limits.output_for(Bytes(0)).0,
            wall_ms: millis(limits.wall()),
        }
    }
}
