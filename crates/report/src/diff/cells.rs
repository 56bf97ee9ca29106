//! Lays one line out in terminal columns.

use anstyle::Style;
use grader_model::glyph::{Glyph, glyphs};
use grader_model::scan::{is_blank, trim_end};
use grader_model::{Line, LineEnd, Mode};

use super::highlight::Highlights;
use crate::terminal::DIM;

/// Columns that must show after the difference for a line not to be scrolled.
const MARGIN: usize = 10;

struct MarkedGlyph {
    glyph: Glyph,
    marked: bool,
}

pub(super) struct Cells {
    cells: Vec<MarkedGlyph>,
    /// The index of the first difference, if this line has it. It may be one past the end.
    focus: Option<usize>,
    cut_before: bool,
    cut_after: bool,
}

/// Styled text, and the column of the first difference in it.
pub(super) struct Drawing {
    pub text: String,
    pub caret: Option<usize>,
}

impl Cells {
    pub(super) fn new(line: &Line, mode: Mode, marks: &Highlights, offset: Option<usize>) -> Self {
        let cut_after = line.end == LineEnd::Cut;
        let mut content = line.bytes.len();
        if !cut_after {
            content = trim_end(&line.bytes, is_blank).len();
        }
        // Blanks that the mode ignores would only look like a difference.
        let shown = if mode == Mode::Exact {
            line.bytes.len()
        } else {
            content.max(offset.unwrap_or(0))
        };
        let (mut cells, mut at, mut before) = (Vec::new(), 0, 0);
        for glyph in glyphs(&line.bytes[..shown]) {
            let marked = marks.iter().any(|mark| mark.contains(&at));
            let reveal =
                at >= content || offset == Some(at) || (marked && glyph == Glyph::Plain(' '));
            let glyph = if reveal { glyph.revealed() } else { glyph };
            cells.push(MarkedGlyph { glyph, marked });
            at += glyph.source_len();
            before += usize::from(Some(at) <= offset);
        }
        Self {
            cells,
            focus: offset.map(|_| before),
            cut_before: line.skipped > 0,
            cut_after,
        }
    }

    /// Whether the difference is in good view when the line is drawn from its start.
    pub(super) fn shows_focus_within(&self, room: usize) -> bool {
        self.focus.is_none_or(|focus| {
            let (before, rest) = self.cells.split_at(focus);
            !self.cut_before && width(before) + width(rest).min(MARGIN) < room
        })
    }

    /// The whole line as plain text, with `mark` before and after each part that differs.
    pub(super) fn delimited(&self, mark: char) -> String {
        let mut text = String::from(if self.cut_before { "…" } else { "" });
        for run in self.cells.chunk_by(|a, b| a.marked == b.marked) {
            let mark = run[0].marked.then_some(mark);
            text.extend(mark);
            text.extend(run.iter().map(|cell| cell.glyph.to_string()));
            text.extend(mark);
        }
        text + if self.cut_after { "…" } else { "" }
    }

    /// Draws at most `room` columns, of which at most `lead` come before the difference.
    pub(super) fn draw(&self, lead: usize, room: usize, style: Style) -> Drawing {
        let focus = self.focus.unwrap_or(0);
        let mut start = 0;
        let scrolled = self.cut_before || width(&self.cells[..focus]) > lead;
        if scrolled {
            start = focus - fitting(self.cells[..focus].iter().rev(), lead.saturating_sub(1));
        }
        let (rest, room) = (&self.cells[start..], room - usize::from(scrolled));
        let clipped = self.cut_after || width(rest) > room;
        let shown = &rest[..fitting(rest.iter(), room - usize::from(clipped))];

        let ellipsis = |cut: bool| match cut {
            true => format!("{DIM}…{DIM:#}"),
            false => String::new(),
        };
        let mut text = ellipsis(scrolled);
        for run in shown.chunk_by(|a, b| a.marked == b.marked) {
            let style = if run[0].marked { style.invert() } else { style };
            let glyphs: String = run.iter().map(|cell| cell.glyph.to_string()).collect();
            text += &format!("{style}{glyphs}{style:#}");
        }
        text += &ellipsis(clipped);
        let caret = usize::from(scrolled) + width(&self.cells[start..focus]);
        let caret = self.focus.map(|_| caret);
        Drawing { text, caret }
    }
}

fn width(cells: &[MarkedGlyph]) -> usize {
    cells.iter().map(|cell| cell.glyph.width()).sum()
}

/// How many of `cells` fit in `room` columns.
fn fitting<'a>(cells: impl Iterator<Item = &'a MarkedGlyph>, mut room: usize) -> usize {
    let fits = |cell: &MarkedGlyph| room.checked_sub(cell.glyph.width()).map(|left| room = left);
    cells.map_while(fits).count()
}
