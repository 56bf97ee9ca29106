//! Reads a CSV file however a spreadsheet saved it.

mod error;

use std::cmp::Reverse;
use std::fs::File;
use std::io::Read;
use std::iter;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
pub use error::TableError;
pub(crate) use error::TableErrorKind;
use grader_files::decode_table;
use oj_sandbox::Bytes;

use crate::identity::{is_digits, words};
use crate::number::ParsedNumber;

/// The header is among this many rows, since titles may stand above it.
const TITLE_ROWS: usize = 30;
/// The delimiter is chosen from this many rows.
const SAMPLE_ROWS: usize = 100;
const LARGEST: Bytes = Bytes::mib(64);
/// A Moodle worksheet has each student's whole online text in a cell, so lines can be long.
const LONGEST_LINE: Bytes = Bytes::mib(8);
/// Ids, names and marks are normalised, which is slow, so their bytes are limited.
const LONGEST_VALUE: usize = 1000;
const LONGEST_HEADING: usize = 100;
const MOST_ROWS: usize = 200_000;
/// No spreadsheet has more columns than this.
const MOST_COLUMNS: usize = 16_384;
const MOST_CELLS: usize = 5_000_000;

#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    pub(crate) header: Record,
    /// The rows under the header that hold any data.
    pub rows: Vec<Record>,
    pub delimiter: u8,
    pub(crate) has_bom: bool,
    pub(crate) has_crlf: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(crate) line: usize,
    /// The cells exactly as they were saved.
    pub cells: Vec<String>,
    has_open_quote: bool,
}

impl Record {
    /// A cell without the padding and the wrappers that keep a spreadsheet from changing it.
    pub(crate) fn text(&self, column: usize) -> &str {
        // Copying from a web page or a contact card brings invisible marks along.
        const INVISIBLE: &str = "\u{200b}\u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\u{202d}\u{feff}";
        let is_padding = |c: char| c.is_whitespace() || (!c.is_ascii() && INVISIBLE.contains(c));
        let cell = (self.cells.get(column)).map_or("", |cell| cell.trim_matches(is_padding));
        let quoted = cell.strip_prefix("=\"").and_then(|c| c.strip_suffix('"'));
        let marked = cell
            .strip_prefix('\'')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || "=+-@".contains(c)));
        quoted.or(marked).unwrap_or(cell)
    }

    pub(crate) fn set(&mut self, column: usize, text: String) {
        let width = self.cells.len().max(column + 1);
        self.cells.resize(width, String::new());
        self.cells[column] = text;
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.text(column))
    }

    /// The cells that decide whether the row is the header. More would make wide rows slow.
    pub(crate) fn first_texts(&self) -> impl Iterator<Item = &str> {
        const COLUMNS_SEARCHED: usize = 64;
        self.texts().take(COLUMNS_SEARCHED)
    }

    /// Whether a cell is empty or has a mark.
    pub(crate) fn may_take_mark(&self, column: usize) -> bool {
        let text = self.text(column);
        matches!(text, "" | "-") || ParsedNumber::parse(text).is_some()
    }

    fn filled(&self) -> usize {
        self.texts().filter(|text| !text.is_empty()).count()
    }

    /// Whether the row is empty, a rule such as `|---|`, or the fence of a Markdown code block.
    fn is_decoration(&self) -> bool {
        let is_blank = |byte: u8| byte.is_ascii_punctuation() || byte == b' ';
        let is_fence = matches!(self.text(0).get(..3), Some("```" | "~~~"));
        (is_fence && self.filled() == 1) || self.texts().all(|text| text.bytes().all(is_blank))
    }
}

/// A heading in lower case with its words run together. Text too long for a heading gives nothing.
pub(crate) fn heading_key(text: &str) -> String {
    match text.len() {
        0..=LONGEST_HEADING => words(text).concat(),
        _ => String::new(),
    }
}

impl Table {
    /// The header is the row in which `known_headings` counts the most, or else the fullest.
    pub fn read(path: &Path, known_headings: fn(&Record) -> usize) -> Result<Self, TableError> {
        let failure = |kind| TableError::new(path, None, kind);
        let table = Self::parse(path, known_headings).map_err(failure)?;
        for row in &table.rows {
            if row.has_open_quote {
                return Err(table.error_at(row, TableErrorKind::OpenQuote));
            }
            let mut beyond_header = row.texts().skip(table.header.cells.len());
            if beyond_header.any(|text| !text.is_empty()) {
                return Err(table.error_at(row, TableErrorKind::ExtraCells(table.delimiter.into())));
            }
        }
        tracing::debug!(
            path = %path.display(),
            delimiter = ?char::from(table.delimiter),
            header_line = table.header.line,
            rows = table.rows.len(),
            "read a table"
        );
        Ok(table)
    }

    fn parse(path: &Path, known_headings: fn(&Record) -> usize) -> Result<Self, TableErrorKind> {
        let file = File::open(path)?;
        if file.metadata()?.len() > LARGEST.0 {
            return Err(TableErrorKind::TooLarge(LARGEST));
        }
        let bytes = read_within_limits(file)?;
        let text = decode_table(&bytes).ok_or(TableErrorKind::NotText)?;

        let layouts = b",;\t|".iter().map(|&delimiter| {
            let sample: Vec<_> = records(&text, delimiter).take(SAMPLE_ROWS).collect();
            let ranks =
                (sample.iter().take(TITLE_ROWS)).map(|row| (known_headings(row), row.filled()));
            let (rank, header) = ranks.map(Reverse).zip(0..).min().unwrap_or_default();
            let is_regular = |row: &&Record| row.cells.len() == sample[header].cells.len();
            let regular = sample.iter().skip(header + 1).filter(is_regular).count();
            ((rank, Reverse(regular)), delimiter, header)
        });
        let (_, delimiter, header) =
            (layouts.min_by_key(|layout| layout.0)).expect("there are delimiters");

        let (mut rows, mut cells) = (Vec::new(), 0);
        for row in records(&text, delimiter) {
            cells += row.cells.len();
            for (count, most, unit) in [
                (row.cells.len(), MOST_COLUMNS, "columns"),
                (rows.len() + 1, MOST_ROWS, "rows"),
                (cells, MOST_CELLS, "cells"),
            ] {
                if count > most {
                    return Err(TableErrorKind::TooMany(most, unit));
                }
            }
            rows.push(row);
        }
        let header = rows.drain(..rows.len().min(header + 1)).next_back();
        let header = header.unwrap_or_default();
        // Lists that were pasted together repeat their header.
        rows.retain(|row| !row.texts().eq(header.texts()));
        Ok(Self {
            path: path.to_owned(),
            header,
            rows,
            delimiter,
            has_bom: Encoding::for_bom(&bytes).is_some(),
            has_crlf: text.contains("\r\n"),
        })
    }

    /// The column with this heading, in any letter case.
    pub(crate) fn column(&self, heading: &str) -> Option<usize> {
        (self.header.texts()).position(|text| text.eq_ignore_ascii_case(heading))
    }

    /// A cell that holds an id, a name or a mark, and so must be short.
    pub(crate) fn value<'a>(&self, row: &'a Record, column: usize) -> Result<&'a str, TableError> {
        match row.text(column) {
            text if text.len() <= LONGEST_VALUE => Ok(text),
            _ => Err(self.error_at(row, TableErrorKind::LongValue(LONGEST_VALUE))),
        }
    }

    /// An id as it was before a spreadsheet took it for a number.
    pub(crate) fn id(&self, row: &Record, column: usize) -> Result<String, TableError> {
        let text = self.value(row, column)?;
        let is_scientific = |fraction: &str| {
            let parts = fraction.split_once("E+").or(fraction.split_once("e+"));
            parts.is_some_and(|(digits, exponent)| is_digits(digits) && is_digits(exponent))
        };
        match text.split_once(['.', ',']) {
            Some((whole, "0" | "00")) if is_digits(whole) => Ok(whole.to_owned()),
            Some((whole, fraction)) if is_digits(whole) && is_scientific(fraction) => {
                Err(self.error_at(row, TableErrorKind::RoundedId(text.to_owned())))
            }
            _ => Ok(text.to_owned()),
        }
    }

    pub(crate) fn error(&self, kind: TableErrorKind) -> TableError {
        TableError::new(&self.path, None, kind)
    }

    pub(crate) fn error_at(&self, row: &Record, kind: TableErrorKind) -> TableError {
        TableError::new(&self.path, Some(row.line), kind)
    }
}

/// Stops at the first line that is too long, so that a file that is no table is refused at once.
fn read_within_limits(mut source: impl Read) -> Result<Vec<u8>, TableErrorKind> {
    let (mut bytes, mut line_start) = (Vec::new(), 0);
    loop {
        let room = LONGEST_LINE.0 + 1 - (bytes.len() - line_start) as u64;
        let count = source.by_ref().take(room).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST.0 {
            return Err(TableErrorKind::TooLarge(LARGEST));
        }
        if (count as u64) < room {
            return Ok(bytes);
        }
        let line_end = memchr::memrchr2(b'\n', b'\r', &bytes[line_start..]);
        line_start += line_end.ok_or(TableErrorKind::LongLine(LONGEST_LINE))? + 1;
    }
}

/// The rows that hold data. A row that is too wide is cut off just past the limit.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = (csv::ReaderBuilder::new().has_headers(false).flexible(true))
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let mut cells = csv::StringRecord::new();
    let (mut line, mut start) = (1, 0);
    iter::from_fn(move || {
        // The reader can't fail on valid text in memory when rows may have any width.
        while let Ok(true) = reader.read_record(&mut cells) {
            let raw = &text[start..reader.position().byte() as usize];
            let body = raw.trim_start_matches(['\r', '\n']);
            let kept = cells.iter().take(MOST_COLUMNS + 1);
            let row = Record {
                line: line + raw[..raw.len() - body.len()].matches(line_end).count(),
                cells: kept.map(str::to_owned).collect(),
                has_open_quote: body.trim_end().contains(line_end)
                    && body.matches('"').count() % 2 == 1,
            };
            let names_delimiter = start == 0 && row.text(0).starts_with("sep=");
            line += raw.matches(line_end).count();
            start += raw.len();
            if row.cells.len() > MOST_COLUMNS || !(names_delimiter || row.is_decoration()) {
                return Some(row);
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_long_line_is_refused_without_reading_the_rest() {
        const SIZE: u64 = 60 << 20;
        let mut line = io::repeat(b'a').take(SIZE);
        let refusal = read_within_limits(b"id,name\n".chain(&mut line));
        assert!(matches!(refusal, Err(TableErrorKind::LongLine(_))));
        assert_eq!(SIZE - line.limit(), LONGEST_LINE.0 + 1);
    }

    #[test]
    fn lines_at_the_limit_are_read_whole() {
        let line = "a".repeat(LONGEST_LINE.0 as usize);
        let text = format!("id\r{line}\n{line}");
        assert!(read_within_limits(text.as_bytes()).unwrap() == text.as_bytes());
    }
}
