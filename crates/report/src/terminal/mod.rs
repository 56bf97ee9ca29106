//! Text for people, styled with escape codes that the caller strips where they don't belong.
//! Whatever came from a program or a file's name is escaped here.

mod checker;
mod class;
pub mod expect;
mod failure;
mod matrix;
mod mutants;
pub mod run;
mod scores;
pub mod similarity;
pub mod stress;
pub mod suite;
mod summary;
pub mod verify;

use std::collections::BTreeMap;

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
pub use class::{Run, class_heading, class_summary};
pub use failure::compile_failure;
pub(crate) use failure::{
    PlainEvidence, compared_part, compiler_output, explanation, is_unbuilt, shows_input,
};
use grader_model::{
    Audience, CaseResult, Credit, Problem, Verdict, escape_control, points, show_time,
};
pub use summary::{conditions, first_failure, header, summary};
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
/// A longer name pushes its own line out of column, and no other.
const WIDEST_NAME: usize = 48;
/// The columns that a case's verdict, time and memory take.
const BESIDE_NAME: usize = 24;

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::CompileError => BAD,
        Verdict::Partial | Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit => {
            WARNING
        }
        Verdict::JudgeError => AnsiColor::Magenta.on_default().bold(),
        Verdict::Skipped | Verdict::NoSubmission => DIM,
    }
}

/// Escapes `text`, and pads it to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    let text = escape_control(text);
    let padding = width.saturating_sub(text.width());
    format!("{text}{:padding$}", "")
}

/// The width of the column of case names.
pub fn name_width(problem: &Problem) -> usize {
    widest(problem.cases.iter().map(|case| &case.name)).min(WIDEST_NAME)
}

/// The columns that the widest of the texts takes.
pub(crate) fn widest(texts: impl Iterator<Item = impl AsRef<str>>) -> usize {
    texts.map(|text| text.as_ref().width()).max().unwrap_or(0)
}

/// Escapes `text`, and makes it bold.
fn bold(text: &str) -> String {
    format!("{BOLD}{}{BOLD:#}", escape_control(text))
}

/// A verdict's code in its colour, padded to the longest code.
fn verdict_code(verdict: Verdict) -> String {
    let style = style_of(verdict);
    format!("{style}{verdict:<4}{style:#}")
}

/// A labelled line under a closing verdict.
fn labelled(label: &str, value: &str) -> String {
    format!("     {DIM}{label:<8}{DIM:#} {value}\n")
}

pub(crate) fn count_verdicts(all: impl Iterator<Item = Verdict>) -> BTreeMap<Verdict, usize> {
    let mut counts = BTreeMap::new();
    all.for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    counts
}

/// Counts verdicts, as in " (2 WA, 1 TLE)". With none, the text is empty.
fn verdict_counts(all: impl Iterator<Item = Verdict>) -> String {
    let counts = count_verdicts(all).into_iter();
    parenthesised(counts.map(|(verdict, count)| format!("{count} {verdict}")))
}

/// Lists items in parentheses, after a space. With none, the text is empty.
pub(crate) fn parenthesised(items: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [] => String::new(),
        items => format!(" ({})", items.join(", ")),
    }
}

/// Shows a case on one line, or on two if it is wider than a `window`.
pub fn case_line(
    name: &str,
    case: &CaseResult,
    has_objective: bool,
    name_width: usize,
    window: Option<usize>,
) -> String {
    let window = window.unwrap_or(usize::MAX);

    let name = padded(name, name_width.min(window.saturating_sub(BESIDE_NAME)));
    let mut line = format!("{} {name}", verdict_code(case.verdict));
    if let Some(usage) = case.usage {
        let (cpu, memory) = (show_time(usage.cpu), usage.memory);
        line += &format!("  {DIM}{cpu:>7}  {memory:>8}{DIM:#}");
    }
    let message = case.message(Audience::Judge);
    let mut remarks = Vec::from_iter(message.as_deref().map(escape_control));
    if let (true, Credit::Points(value)) = (has_objective, case.credit) {
        remarks.insert(0, format!("score {}", points::decimal(value)));
    }
    if case.rerun {
        remarks.push(format!("{DIM}(rerun alone){DIM:#}"));
    }
    let remarks = remarks.join("  ");
    let whole = format!("{line}  {remarks}");
    if remarks.is_empty() {
        line.trim_end().into()
    } else if strip_str(&whole).to_string().width() <= window {
        whole
    } else {
        format!("{}\n     {remarks}", line.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use grader_model::Cause;

    use super::*;

    #[test]
    fn a_message_too_wide_for_the_window_gets_a_line_of_its_own() {
        let cause = Cause::Crash {
            exit: oj_sandbox::Exit::Code(3),
            exception: None,
        };
        let case = CaseResult::failed(Verdict::RuntimeError, cause);
        let line = |window| strip_str(&case_line("1", &case, false, 1, window)).to_string();
        assert_eq!(line(None), "RE   1  exit code 3");
        assert_eq!(line(Some(19)), "RE   1  exit code 3");
        assert_eq!(line(Some(18)), "RE   1\n     exit code 3");
    }
}
