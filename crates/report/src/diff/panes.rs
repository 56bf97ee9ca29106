//! An answer and an output as two texts that a page shows side by side.
//!
//! Lines at the same place in both belong together. A line is its number, a `!` if it differs, a tab
//! and its text, in which [`MARK`] stands around what differs. A line with no tab is a remark, or
//! if it is empty a gap. The text itself has no control characters, since they are spelled out.

use grader_model::{Excerpt, Line, LineEnd, Mismatch, MismatchKind, Mode, Sample, counted};

use super::align::{self, Row};
use super::cells::Cells;
use super::highlight::{self, Highlights};
use crate::visible;

const MARK: char = '\u{1}';
const SAMPLE_LINES: usize = 40;
const SAMPLE_WIDTH: usize = 300;

/// The start of a text that wasn't compared.
pub(crate) fn of_sample(sample: &Sample) -> String {
    if sample.size == 0 {
        return "nothing".into();
    }
    let numbered = sample
        .bytes
        .split_inclusive(|&byte| byte == b'\n')
        .take(SAMPLE_LINES)
        .count();
    let text = visible::head(&sample.bytes, sample.size, SAMPLE_LINES, SAMPLE_WIDTH);
    let line = |(number, line)| {
        if number <= numbered {
            format!("{number}\t{line}")
        } else {
            String::from(line)
        }
    };
    Vec::from_iter((1..).zip(text.split('\n')).map(line)).join("\n")
}

/// The lines around the first difference, of the answer and then of the output.
pub(crate) fn of_mismatch(mismatch: &Mismatch) -> [String; 2] {
    let (sides, rules) = ([&mismatch.answer, &mismatch.output], mismatch.rules);
    let rows = rows(mismatch);
    let mut panes = [Vec::new(), Vec::new()];
    for &(lines, differs) in &rows {
        let offsets = [0, 1].map(|side| {
            let is_focus = lines[side]?.number == sides[side].focus.number;
            (differs && is_focus).then_some(sides[side].offset)
        });
        let marks = match (lines, mismatch.kind) {
            _ if !differs => Default::default(),
            ([Some(a), Some(b)], MismatchKind::Gap | MismatchKind::Token) => {
                highlight::marks(rules, [a, b], offsets)
            }
            (_, MismatchKind::Number { lengths, .. }) => [0, 1].map(|side| {
                Highlights::from_iter(offsets[side].map(|at| at..at.saturating_add(lengths[side])))
            }),
            _ => Default::default(),
        };
        for side in [0, 1] {
            panes[side].push(match lines[side] {
                None => String::new(),
                Some(line) if line.is_past_end() => if line.number == 1 {
                    "nothing"
                } else {
                    "the end"
                }
                .into(),
                Some(line) => {
                    let text =
                        Cells::new(line, rules.mode, &marks[side], offsets[side]).delimited(MARK);
                    let is_unended =
                        differs && rules.mode == Mode::Exact && line.end == LineEnd::EndOfStream;
                    let note = if is_unended {
                        " (no final newline)"
                    } else {
                        ""
                    };
                    format!(
                        "{}{}\t{text}{note}",
                        line.number,
                        if differs { "!" } else { "" }
                    )
                }
            });
        }
    }
    [0, 1].map(|side| {
        let last = rows
            .iter()
            .filter_map(|(lines, _)| Some(lines[side]?.number))
            .max();
        if let more @ 1.. = sides[side].total_lines.saturating_sub(last.unwrap_or(0)) {
            panes[side].push(format!("… {}", counted(more as usize, "more line")));
        }
        panes[side].join("\n")
    })
}

/// The lines that stand beside each other, and whether they differ.
fn rows(mismatch: &Mismatch) -> Vec<([Option<&Line>; 2], bool)> {
    let sides = [&mismatch.answer, &mismatch.output];
    let longest =
        |lines: fn(&Excerpt) -> &Vec<Line>| lines(sides[0]).len().max(lines(sides[1]).len());
    let before = (0..longest(|side| &side.before)).rev();
    let mut rows = Vec::from_iter(
        before.map(|back| (sides.map(|side| side.before.iter().rev().nth(back)), false)),
    );
    if let MismatchKind::Gap | MismatchKind::Token = mismatch.kind {
        let aligned = align::rows(mismatch);
        rows.extend(aligned.iter().map(|row| {
            (
                [row.expected(), row.got()],
                matches!(row, Row::Changed { .. }),
            )
        }));
    } else {
        rows.push((sides.map(|side| Some(&side.focus)), true));
        let after = 0..longest(|side| &side.after);
        rows.extend(after.map(|index| (sides.map(|side| side.after.get(index)), false)));
    }
    rows
}
