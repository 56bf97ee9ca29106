//! A stress test's finding, or what kept it from making one.

use grader_engine::{Finding, Setup, Slowest, ToolFailure};
use grader_model::{Audience, CaseResult, Sample, Verdict, escape_control, show_time};

use super::failure::{case_details, hints, section, stderr};
use super::summary::conditions;
use super::{DIM, bold, labelled, verdict_code};
use crate::{diff, visible};

/// This many lines hold any input that is small enough to study.
const INPUT_LINES: usize = 40;
/// An input of up to so many bytes is shown whole, however many and however long its lines are.
const WHOLE_INPUT: usize = 1000;
const OUTPUT_LINES: usize = 10;
/// The indentation of a section's lines.
const MARGIN: usize = 4;

/// The lines above a stress test. `scope` says which inputs will be tried.
pub fn header(id: &str, scope: &str, setup: &Setup, width: usize) -> String {
    let (id, name, scope) = (bold(id), bold(&setup.problem.name), escape_control(scope));
    format!("{id} on {name}, {scope}\n{}", conditions(setup, width))
}

/// Shows a finding's input and both outputs.
pub fn finding(finding: &Finding, title: &str, width: usize) -> String {
    let (result, inner) = (&finding.result, width.saturating_sub(MARGIN));
    let evidence = result.evidence.as_deref();
    let mut body = input_section(&finding.input, inner);
    if evidence.is_none_or(|evidence| evidence.transcript.is_none() && evidence.output.is_none()) {
        body.extend(
            finding
                .expected
                .iter()
                .map(|expected| stream("expected", expected, OUTPUT_LINES, inner)),
        );
        body += &stream("got", &finding.actual, OUTPUT_LINES, inner);
    }
    body += &super::checker::sections(result, Audience::Judge, inner);
    // Two short words are their own diff.
    let is_short_word = |output: &[u8]| {
        let word = output.strip_suffix(b"\n").unwrap_or_default();
        (1..=12).contains(&word.len()) && word.iter().all(u8::is_ascii_graphic)
    };
    if let Some(mismatch) = evidence.and_then(|evidence| evidence.mismatch.as_ref())
        && !(finding.expected.as_deref().is_some_and(is_short_word)
            && is_short_word(&finding.actual))
    {
        body += &section("difference", &diff::render(mismatch, inner));
    }
    block(result, title, body, width)
}

pub fn tool_failure(failure: &ToolFailure, title: &str, width: usize) -> String {
    let inner = width.saturating_sub(MARGIN);
    let input = failure.input.as_ref();
    let input = input.map(|input| input_section(input, inner));
    block(&failure.result, title, input.unwrap_or_default(), width)
}

/// Puts a title above `body`, and standard error and the hints below it.
fn block(result: &CaseResult, title: &str, mut body: String, width: usize) -> String {
    if let Some(evidence) = &result.evidence
        && let Some(text) = stderr(evidence, width.saturating_sub(MARGIN))
    {
        body += &section("stderr", &text);
    }
    body += &hints(&result.hints, Audience::Judge);
    case_details(title, result, &body, width)
}

/// The closing verdict, and labelled rows under it.
pub fn closing(verdict: Verdict, sentence: &str, rows: &[(&str, String)]) -> String {
    let mut text = format!("{} {}\n", verdict_code(verdict), bold(sentence));
    for (label, row) in rows {
        text += &labelled(label, &escape_control(row));
    }
    text
}

fn stream(title: &str, bytes: &[u8], lines: usize, width: usize) -> String {
    let text = visible::head_or_empty(&Sample::whole(bytes), lines, width, DIM);
    section(title, &text)
}

pub(super) fn input_section(input: &[u8], width: usize) -> String {
    match input.len() <= WHOLE_INPUT {
        true => stream("input", input, WHOLE_INPUT, usize::MAX),
        false => stream("input", input, INPUT_LINES, width),
    }
}

/// How the time grows with the size, and the slowest input unless a failure shows it already.
pub fn slowest(slowest: &Slowest, shows_input: bool, width: usize) -> String {
    const LONGEST_BAR: f64 = 30.0;
    let mut text = format!(
        "{DIM}{:>12}  {:>10}  {:>9}{DIM:#}\n",
        "size", "bytes", "time"
    );
    for run in &slowest.growth {
        let share = run.cpu.as_secs_f64() / slowest.cpu().as_secs_f64().max(f64::MIN_POSITIVE);
        let (bar, time) = (
            "█".repeat((share * LONGEST_BAR).round() as usize),
            show_time(run.cpu),
        );
        let time = if run.is_over_limit {
            format!("≥{time}")
        } else {
            time
        };
        text += format!("{:>12}  {:>10}  {time:>9}  {bar}", run.size, run.bytes).trim_end();
        text.push('\n');
    }
    if shows_input {
        text.push('\n');
        text += &match slowest.input.input.len() <= WHOLE_INPUT {
            true => input_section(&slowest.input.input, width),
            false => stream(
                "input",
                &slowest.input.input,
                OUTPUT_LINES / 2,
                width.saturating_sub(MARGIN),
            ),
        };
    }
    text
}
