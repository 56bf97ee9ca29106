//! Draws a mismatch as a short diff that reads as well without colour as with it.

mod align;
mod cells;
mod highlight;
mod listing;
pub(crate) mod panes;
#[cfg(test)]
mod tests;

use align::Row;
use anstyle::{AnsiColor, Style};
use cells::Cells;
use grader_model::{Excerpt, Line, LineEnd, Mismatch, MismatchKind, Mode, counted};
use highlight::Highlights;

use super::terminal::DIM;

const EXPECTED: Style = AnsiColor::Green.on_default();
const GOT: Style = AnsiColor::Red.on_default();
const LABEL_WIDTH: usize = "expected".len();
/// The least room for text, however narrow the terminal.
const NARROWEST: usize = 20;

/// The lines around the first difference, within `width` columns, with no final newline.
pub fn render(mismatch: &Mismatch, width: usize) -> String {
    let last_numbers = [&mismatch.answer, &mismatch.output]
        .map(|side| side.after.last().unwrap_or(&side.focus).number);
    let digits = last_numbers[0].max(last_numbers[1]).to_string().len();
    let room = width.saturating_sub(LABEL_WIDTH + digits + 4);
    let mut page = Page {
        mismatch,
        digits,
        room: room.max(NARROWEST),
        rows: Vec::new(),
    };
    match mismatch.kind {
        MismatchKind::Gap | MismatchKind::Token => page.aligned(),
        _ => page.listed(),
    }
    page.rows.join("\n")
}

struct Page<'a> {
    mismatch: &'a Mismatch,
    /// Columns for a line number.
    digits: usize,
    /// Columns for a line's text.
    room: usize,
    rows: Vec<String>,
}

impl Page<'_> {
    /// Draws each line of the answer above the line of the output that stands in its place.
    fn aligned(&mut self) {
        let mismatch = self.mismatch;
        for line in &mismatch.output.before {
            self.context(line);
        }
        let rows = align::rows(mismatch);
        for row in &rows {
            match *row {
                Row::Same { got, .. } => self.context(got),
                Row::Changed { expected, got } => self.change(expected, got),
            }
        }
        let expected = rows.iter().filter_map(Row::expected);
        self.omitted("expected", &mismatch.answer, expected);
        self.omitted("output", &mismatch.output, rows.iter().filter_map(Row::got));
    }

    fn context(&mut self, line: &Line) {
        let cells = Cells::new(line, self.mismatch.rules.mode, &Highlights::new(), None);
        let text = cells.draw(0, self.room, Style::new()).text;
        self.push("", DIM, Some(line.number), &text);
    }

    fn change(&mut self, expected: Option<&Line>, got: Option<&Line>) {
        let (answer, output) = (&self.mismatch.answer, &self.mismatch.output);
        let rules = self.mismatch.rules;
        let offset = |line: Option<&Line>, side: &Excerpt| {
            (line?.number == side.focus.number).then_some(side.offset)
        };
        let offsets = [offset(expected, answer), offset(got, output)];
        let marks = match (expected, got) {
            (Some(a), Some(b)) => highlight::marks(rules, [a, b], offsets),
            _ => Default::default(),
        };
        let lines = [expected, got];
        let cells = [0, 1].map(|i| Some(Cells::new(lines[i]?, rules.mode, &marks[i], offsets[i])));

        // Both sides keep the same room before the difference, so that they stay aligned.
        let mut sides = cells.iter().flatten();
        let fits = sides.all(|side| side.shows_focus_within(self.room));
        let lead = if fits { self.room } else { self.room / 2 };
        let drawn = [(0, EXPECTED), (1, GOT)]
            .map(|(i, style)| Some(cells[i].as_ref()?.draw(lead, self.room, style)));
        let carets = [0, 1].map(|i| drawn[i].as_ref()?.caret);

        for (i, label, style, end) in [
            (0, "expected", EXPECTED, "end of answer"),
            (1, "got", GOT, "end of output"),
        ] {
            let (Some(line), Some(drawn)) = (lines[i], &drawn[i]) else {
                continue;
            };
            let note = self.note(line, lines[1 - i], end);
            let note = note.map(|note| format!("{DIM}({note}){DIM:#}"));
            if let Some(note) = &note
                && drawn.text.is_empty()
            {
                self.push(label, style, Some(line.number), note);
                continue;
            }
            self.push(label, style, Some(line.number), &drawn.text);
            if let Some(column) = carets[i]
                && (i == 1 || carets[0] != carets[1])
            {
                self.caret(column, style, i == 1 && !fits);
            }
            if let Some(note) = &note {
                self.push("", DIM, None, note);
            }
        }
    }

    /// What a line's text can't show. `end` stands for a line past the last.
    fn note(&self, line: &Line, other: Option<&Line>, end: &'static str) -> Option<&'static str> {
        let exact = self.mismatch.rules.mode == Mode::Exact;
        if line.is_past_end() {
            Some(end)
        } else if line.is_blank() && (!exact || line.bytes.is_empty()) {
            Some("blank line")
        } else {
            let unterminated = line.end == LineEnd::EndOfStream
                && other.is_some_and(|other| other.end == LineEnd::Newline);
            (exact && unterminated).then_some("no final newline")
        }
    }

    fn caret(&mut self, column: usize, style: Style, scrolled: bool) {
        let bold = style.bold();
        let mut text = format!("{:column$}{bold}^{bold:#}", "");
        let place = format!(" column {}", self.mismatch.column);
        if scrolled && column + place.len() < self.room {
            text += &format!("{DIM}{place}{DIM:#}");
        }
        self.push("", DIM, None, &text);
    }

    fn omitted<'a>(&mut self, name: &str, side: &Excerpt, shown: impl Iterator<Item = &'a Line>) {
        let last = shown
            .last()
            .map_or(side.focus.number - 1, |line| line.number);
        let count = side.total_lines.saturating_sub(last);
        let mut unshown = side.lines().filter(|line| line.number > last);
        let ignored = self.mismatch.rules.mode != Mode::Exact
            && !side.goes_on()
            && unshown.all(Line::is_blank);
        if count > 0 && !ignored {
            let text = counted(count as usize, &format!("more {name} line"));
            let indent = LABEL_WIDTH + self.digits + 2;
            self.rows
                .push(format!("{:indent$}{DIM}⋮ {text}{DIM:#}", ""));
        }
    }

    fn push(&mut self, label: &str, style: Style, number: Option<u64>, text: &str) {
        let number = number.map_or(String::new(), |number| number.to_string());
        let digits = self.digits;
        let gap = if text.is_empty() { "" } else { " " };
        self.rows.push(format!(
            "{style}{label:>LABEL_WIDTH$} {number:>digits$}{style:#} {DIM}│{DIM:#}{gap}{text}"
        ));
    }
}
