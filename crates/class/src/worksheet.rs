//! Recognises a Moodle grading worksheet. Its headings follow the interface language, so its columns
//! are found by their shape and order.

use std::collections::HashSet;

use itertools::Itertools;

use crate::identity::is_digits;
use crate::number::ParsedNumber;
use crate::table::{Record, Table};

/// The columns of a worksheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Worksheet {
    /// The column of cells such as "Participant 12".
    pub identifier: usize,
    pub name: Option<usize>,
    pub grade_and_maximum: Option<(usize, usize)>,
}

/// Splits "Participant 12", in any language, into its word and its number.
pub(crate) fn participant(text: &str) -> Option<(&str, &str)> {
    let word = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &text[word.len()..];
    (is_digits(number) && word.chars().any(char::is_alphabetic)).then_some((word, number))
}

/// In every language, the headings of the two dates end in brackets, as in "Last modified (grade)".
fn is_date(heading: &str) -> bool {
    heading.ends_with([')', '）'])
}

impl Worksheet {
    pub(crate) fn recognise(table: &Table) -> Option<Self> {
        let mut sheet = Self {
            identifier: table.column("Identifier").unwrap_or(0),
            name: None,
            grade_and_maximum: None,
        };
        let rows = Vec::from_iter(sheet.participants(table));
        let word_of = |row: &Record| Some(participant(row.text(sheet.identifier))?.0.to_owned());
        let word = word_of(rows.first()?)?;
        let has_dates = table.header.texts().filter(|text| is_date(text)).count() >= 2;
        // A teacher may have added a row or two, such as one of totals.
        let is_worksheet = rows.len() * 2 > table.rows.len()
            && rows.iter().all(|row| word_of(row).as_ref() == Some(&word))
            && (word.trim() == "Participant" || (has_dates && word.len() > 3));
        if !is_worksheet {
            return None;
        }
        if holds_names(&rows, sheet.identifier + 1) {
            sheet.name = Some(sheet.identifier + 1);
        }
        let by_heading = table.column("Grade").zip(table.column("Maximum grade"));
        let by_order = (2..table.header.cells.len()).rev();
        let by_order = by_order.map(|maximum| (maximum - 1, maximum));
        let fits = |&(grade, maximum): &(usize, usize)| {
            let points = rows[0].text(maximum);
            !(is_date(table.header.text(grade)) || is_date(table.header.text(maximum)))
                && ParsedNumber::parse(points).is_some()
                && (rows.iter()).all(|row| row.text(maximum) == points && row.may_take_mark(grade))
        };
        sheet.grade_and_maximum = by_heading.into_iter().chain(by_order).find(fits);
        Some(sheet)
    }

    pub(crate) fn participants(self, table: &Table) -> impl Iterator<Item = &Record> {
        (table.rows.iter()).filter(move |row| participant(row.text(self.identifier)).is_some())
    }

    /// The column of "Last modified (submission)", which is the first of the two dates.
    pub(crate) fn submitted_column(self, table: &Table) -> Option<usize> {
        table
            .column("Last modified (submission)")
            .or_else(|| Some(self.translated_dates(table)?.0))
    }

    /// The column of "Feedback comments", which is the last and follows the second date.
    pub(crate) fn comment_column(self, table: &Table) -> Option<usize> {
        let by_order = || {
            Some(self.translated_dates(table)?.1 + 1)
                .filter(|column| column + 1 == table.header.cells.len())
        };
        table.column("Feedback comments").or_else(by_order)
    }

    /// The columns of the two dates, unless the sheet is in English and so can be read by its headings.
    fn translated_dates(self, table: &Table) -> Option<(usize, usize)> {
        let (_, maximum) = self
            .grade_and_maximum
            .filter(|_| table.column("Identifier").is_none())?;
        let dates = table.header.texts().positions(is_date);
        dates.filter(|&column| column > maximum).collect_tuple()
    }

    /// The group follows the status, and only the marker can come between it and the grade.
    pub(crate) fn may_be_group(self, column: usize) -> bool {
        let precedes = |(grade, _)| grade == column + 1 || grade == column + 2;
        column > self.identifier + 1 && self.grade_and_maximum.is_some_and(precedes)
    }
}

/// The column after the identifier holds names, or statuses if marking is anonymous. Moodle has four
/// statuses, and puts details such as lateness after a dash.
fn holds_names(rows: &[&Record], column: usize) -> bool {
    const STATUSES: usize = 4;
    let cells = rows.iter().map(|row| row.text(column));
    let without_details =
        cells.filter(|text| !text.contains(" - ") && !text.contains(char::is_numeric));
    let distinct = HashSet::<_>::from_iter(without_details).len();
    distinct > STATUSES && distinct * 2 > rows.len()
}
