//! The lines after a run that isn't judged.

use grader_model::{Audience, CaseResult, Verdict, escape_control, show_time};

use super::failure::hints;
use super::{DIM, verdict_code};

pub fn closing(result: &CaseResult) -> String {
    let usage = result.usage.map(|it| {
        format!(
            "{} CPU, {} wall, {} peak resident",
            show_time(it.cpu),
            show_time(it.wall),
            it.memory
        )
    });
    let usage = usage.unwrap_or_default();
    let message = escape_control(&result.message(Audience::Judge).unwrap_or_default());
    match result.verdict {
        Verdict::Accepted if message.is_empty() => format!("{DIM}── {usage}{DIM:#}\n"),
        Verdict::Accepted => format!("{DIM}── {usage} · {message}{DIM:#}\n"),
        verdict => format!(
            "{DIM}── {usage}{DIM:#}\n{} {message}\n{}",
            verdict_code(verdict),
            hints(&result.hints, Audience::Judge)
        ),
    }
}
