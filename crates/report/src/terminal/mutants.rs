//! The mutants that no case kills.

use grader_engine::{Mutants, Survivor};
use grader_model::{Audience, counted, escape_control};

use super::failure::section;
use super::stress::input_section;
use super::{BAD, DIM, bold};
use crate::visible;

/// How many survivors with no input are listed.
const LISTED: usize = 20;

/// Each wrong survivor with its input, and then a line for each of the others.
pub(super) fn survivors(mutants: &Mutants, width: usize) -> Vec<String> {
    let (wrong, others): (Vec<_>, Vec<_>) = mutants
        .survivors
        .iter()
        .partition(|each| each.finding.is_some());
    let mut blocks = Vec::from_iter(
        wrong
            .into_iter()
            .map(|survivor| with_input(survivor, width)),
    );
    if !others.is_empty() {
        let remark = if mutants.inputs_tried.is_some() {
            "that no generated input tells from the reference"
        } else {
            "that no case kills"
        };
        let mut text = format!("{} {remark}:\n", counted(others.len(), "mutant"));
        for survivor in others.iter().take(LISTED) {
            text += &format!(
                "  {DIM}{}:{}{DIM:#}  {}\n",
                escape_control(&survivor.place()),
                survivor.column,
                escape_control(&survivor.change)
            );
        }
        if let more @ 1.. = others.len().saturating_sub(LISTED) {
            text += &format!("  {DIM}… and {more} more, which --json lists{DIM:#}\n");
        }
        blocks.push(text);
    }
    blocks
}

fn with_input(survivor: &Survivor, width: usize) -> String {
    let inner = width.saturating_sub(4);
    let mut text = format!(
        "{BAD}survived{BAD:#} {}  {}\n",
        bold(&survivor.place()),
        escape_control(&survivor.change)
    );
    text += &section(
        "original",
        &visible::head(
            survivor.code.as_bytes(),
            survivor.code.len() as u64,
            1,
            inner,
        ),
    );
    if let Some(finding) = &survivor.finding {
        let message = finding.result.message(Audience::Judge).unwrap_or_default();
        text += &input_section(&finding.input, inner);
        text += &section(
            "mutant",
            &escape_control(&format!("{}: {message}", finding.result.verdict)),
        );
    }
    text.extend(
        survivor
            .saved
            .iter()
            .map(|path| section("saved", &escape_control(&path.to_string_lossy()))),
    );
    text
}
