//! Reads a review file however a spreadsheet saved it, and writes it again with other entries.

use std::collections::HashMap;
use std::path::Path;

use grader_model::points::decimal;
use grader_model::{ManualItem, MarkingRules, Student, TimeReader, round_points, show_date_time};
use itertools::Itertools;

use super::{BASED_ON, COMMENT, Cells, DUE, Entries, STUDENT, SUBMITTED};
use crate::lookup::find_students;
use crate::number::ParsedNumber;
use crate::spreadsheet::as_text;
use crate::table::{Record, Table, TableError, TableErrorKind, heading_key};

const VERSION: &str = "version";
/// This column only helps a person to find a row.
const NAME: &str = "name";
const LONGEST_COMMENT: usize = 20_000;
const FORMULA_ERRORS: [&str; 5] = ["#NAME?", "#VALUE!", "#ERROR!", "#REF!", "#N/A"];

/// Each standard heading, and the keys of the headings that stand for it.
const HEADINGS: [(&str, &str); 7] = [
    (STUDENT, "student id studentid"),
    (SUBMITTED, "submitted submittedat submissiontime handedin"),
    (DUE, "due duedate extension deadline"),
    (COMMENT, "comment comments feedback"),
    (BASED_ON, "basedon"),
    (VERSION, "version"),
    (NAME, "name"),
];

pub(super) struct ReviewFile {
    pub table: Table,
    /// The standard heading of each column that has one.
    headings: Vec<Option<String>>,
    /// The id of each row's student. A row with nothing filled in may be anyone's.
    owners: Vec<Option<String>>,
    pub entries: Entries,
    pub based_on: Option<String>,
    pub notices: Vec<String>,
}

fn fixed_heading(text: &str) -> Option<&'static str> {
    let key = heading_key(text);
    let found = HEADINGS
        .iter()
        .find(|(_, keys)| keys.split(' ').any(|known| known == key));
    found.map(|(heading, _)| *heading)
}

fn count_headings(row: &Record) -> usize {
    let is_known = |text: &&str| fixed_heading(text).is_some() || is_manual(text);
    // Under the wrong separator the whole header is one cell, which may still start with "manual".
    match row.first_texts().any(|text| fixed_heading(text).is_some()) {
        true => row.first_texts().filter(is_known).count(),
        false => 0,
    }
}

fn is_manual(heading: &str) -> bool {
    heading_key(heading).starts_with("manual")
}

impl ReviewFile {
    pub(super) fn read(
        path: &Path,
        rules: &MarkingRules,
        students: &[Student],
    ) -> Result<Self, TableError> {
        let table = Table::read(path, count_headings)?;
        let mut file = Self {
            headings: standard_headings(&table, rules)?,
            table,
            owners: Vec::new(),
            entries: Entries::new(),
            based_on: None,
            notices: Vec::new(),
        };
        if !file.table.header.cells.is_empty() {
            file.read_rows(rules, students)?;
            file.note_unused_columns(path, rules);
        }
        Ok(file)
    }

    fn column(&self, heading: &str) -> Option<usize> {
        self.headings
            .iter()
            .position(|own| own.as_deref() == Some(heading))
    }

    fn texts(&self, heading: &str) -> impl Iterator<Item = &str> {
        let cells = |column| self.table.rows.iter().map(move |row| row.text(column));
        self.column(heading)
            .into_iter()
            .flat_map(cells)
            .filter(|text| !is_blank(text))
    }

    fn read_rows(&mut self, rules: &MarkingRules, students: &[Student]) -> Result<(), TableError> {
        let table = &self.table;
        let student = self
            .column(STUDENT)
            .ok_or_else(|| table.error(TableErrorKind::NotReview))?;
        let names: Vec<_> = table
            .rows
            .iter()
            .map(|row| table.id(row, student))
            .try_collect()?;
        let found = find_students(students, names.iter().map(String::as_str));
        let all_times = self.texts(SUBMITTED).chain(self.texts(DUE));
        let times = rules
            .late
            .as_ref()
            .map(|late| TimeReader::new(&late.due, all_times));
        let (mut entries, mut owners, mut lines) = (Entries::new(), Vec::new(), HashMap::new());
        for ((row, who), found) in table.rows.iter().zip(names).zip(found) {
            let error = |kind| table.error_at(row, kind);
            let cells = self.cells(row, rules, times.as_ref())?;
            let id = found.map(|index| students[index].id.clone());
            owners.push(id.as_ref().ok().cloned());
            if cells.is_empty() {
                continue;
            }
            if who.is_empty() {
                return Err(error(TableErrorKind::NoStudent));
            }
            let id = id.map_err(error)?;
            if let Some(line) = lines.insert(id.clone(), row.line) {
                return Err(error(TableErrorKind::RepeatedRow { who, line }));
            }
            entries.insert(id, cells);
        }
        let based_on = self.texts(BASED_ON).next().map(String::from);
        (self.entries, self.owners, self.based_on) = (entries, owners, based_on);
        Ok(())
    }

    fn cells(
        &self,
        row: &Record,
        rules: &MarkingRules,
        times: Option<&TimeReader>,
    ) -> Result<Cells, TableError> {
        let mut cells = Cells::new();
        for (column, heading) in self.headings.iter().enumerate() {
            let Some(heading) = heading.as_deref().filter(|_| !is_blank(row.text(column))) else {
                continue;
            };
            let text = match heading {
                COMMENT => row.text(column),
                _ => self.table.value(row, column)?,
            };
            let item = rules.manual.iter().find(|item| item.heading() == heading);
            let value = match (heading, item, times) {
                (_, Some(item), _) => points(text, item, self.table.delimiter),
                (COMMENT, ..) => comment(text),
                (SUBMITTED | DUE, _, None) => Ok(text.into()),
                (SUBMITTED | DUE, _, Some(times)) => match times.typed(text) {
                    Ok(time) => Ok(show_date_time(&time)),
                    Err(cause) => Err(TableErrorKind::BadTime {
                        heading: heading.into(),
                        text: text.into(),
                        cause,
                    }),
                },
                (VERSION, ..) if text != "1" => Err(TableErrorKind::NewerVersion(text.into())),
                _ => continue,
            };
            cells.insert(
                heading.into(),
                value.map_err(|kind| self.table.error_at(row, kind))?,
            );
        }
        Ok(cells)
    }

    fn note_unused_columns(&mut self, path: &Path, rules: &MarkingRules) {
        let is_unused =
            |&column: &usize| self.headings[column].is_none() && is_filled(&self.table, column);
        let unused = (0..self.headings.len()).filter(is_unused);
        let names = unused
            .map(|column| format!("\"{}\"", self.table.header.text(column)))
            .collect_vec();
        let path = path.display();
        if !names.is_empty() {
            let names = grader_model::some_of(&names);
            self.notices
                .push(format!("these columns of {path} have no effect: {names}"));
        }
        if rules.late.is_none()
            && self
                .texts(SUBMITTED)
                .chain(self.texts(DUE))
                .next()
                .is_some()
        {
            self.notices.push(format!(
                "the times in {path} have no effect, since problem.toml has no [late] table"
            ));
        }
    }

    /// The file with `entries` in place of its own. The teacher's other columns and rows stay.
    pub(super) fn with_entries(&self, entries: &Entries) -> csv::Result<Vec<u8>> {
        let (mut header, mut headings) = (self.table.header.cells.clone(), self.headings.clone());
        let used = entries.values().flat_map(Cells::keys).map(String::as_str);
        for heading in [STUDENT].into_iter().chain(used).unique() {
            if self.column(heading).is_none() {
                header.push(heading.into());
                headings.push(Some(heading.into()));
            }
        }
        let old_rows = self.table.rows.iter().map(|row| row.cells.clone());
        let mut rows = Vec::from_iter(old_rows.zip(self.owners.iter().map(Option::as_ref)));
        rows.extend(entries.keys().map(|id| (Vec::new(), Some(id))));

        let delimiter = self.table.delimiter;
        let mut csv = csv::WriterBuilder::new();
        let csv = csv.delimiter(delimiter).terminator(csv::Terminator::CRLF);
        let mut csv = csv.from_writer(Vec::from("\u{feff}"));
        let is_kept = |column: &usize| headings[*column].as_deref() != Some(BASED_ON);
        let columns = Vec::from_iter((0..header.len()).filter(is_kept));
        csv.write_record(columns.iter().map(|&column| &header[column]))?;
        let mut unwritten = entries.clone();
        for (old, id) in rows {
            let cells = id.and_then(|id| unwritten.remove(id)).unwrap_or_default();
            if old.is_empty() && cells.is_empty() {
                continue;
            }
            csv.write_record(columns.iter().map(|&column| {
                match headings[column].as_deref() {
                    Some(STUDENT) if old.is_empty() => id.map(|id| as_text(id)).unwrap_or_default(),
                    None | Some(STUDENT | NAME | VERSION) => {
                        old.get(column).cloned().unwrap_or_default()
                    }
                    Some(heading) => cells
                        .get(heading)
                        .map(|value| spelling(heading, value, delimiter))
                        .unwrap_or_default(),
                }
            }))?;
        }
        Ok(csv.into_inner().map_err(|error| error.into_error())?)
    }
}

fn is_blank(text: &str) -> bool {
    matches!(text, "" | "-")
}

fn is_filled(table: &Table, column: usize) -> bool {
    table.rows.iter().any(|row| !is_blank(row.text(column)))
}

fn standard_headings(
    table: &Table,
    rules: &MarkingRules,
) -> Result<Vec<Option<String>>, TableError> {
    let error = |kind| table.error_at(&table.header, kind);
    let mut headings = Vec::new();
    for (column, text) in table.header.texts().enumerate() {
        let key = heading_key(text);
        let named = |spell: fn(&ManualItem) -> String| {
            let item = rules
                .manual
                .iter()
                .find(|item| heading_key(&spell(item)) == key);
            item.map(ManualItem::heading)
        };
        let heading = named(ManualItem::heading)
            .or_else(|| fixed_heading(text).map(String::from))
            .or_else(|| named(|item| item.name.clone()));
        if heading.is_none() && is_manual(text) && is_filled(table, column) {
            let remedy = match rules.manual.iter().map(ManualItem::heading).join(" or ") {
                known if known.is_empty() => "add one with its points, or remove the column".into(),
                known => format!("head it {known}, or add the table"),
            };
            return Err(error(TableErrorKind::UnknownManualItem {
                heading: text.into(),
                remedy,
            }));
        }
        if let Some(repeated) = heading.as_ref().filter(|_| headings.contains(&heading)) {
            return Err(error(TableErrorKind::RepeatedColumn(repeated.clone())));
        }
        headings.push(heading);
    }
    Ok(headings)
}

fn points(text: &str, item: &ManualItem, delimiter: u8) -> Result<String, TableErrorKind> {
    let parsed =
        ParsedNumber::parse(text).ok_or_else(|| TableErrorKind::NotANumber(text.into()))?;
    let number = match item.points {
        // Under such a maximum, 1,250 can only be a fraction.
        ..1000.0 => Some(parsed.ungrouped()),
        _ => parsed.in_cell(delimiter),
    };
    let points = round_points(
        number
            .ok_or_else(|| TableErrorKind::AmbiguousNumber(text.into()))?
            .value,
    );
    if !(0.0..=round_points(item.points)).contains(&points) {
        return Err(TableErrorKind::PointsOutOfRange {
            heading: item.heading(),
            text: text.into(),
            most: decimal(item.points),
        });
    }
    Ok(decimal(points))
}

fn comment(text: &str) -> Result<String, TableErrorKind> {
    if text.len() > LONGEST_COMMENT {
        return Err(TableErrorKind::LongComment(LONGEST_COMMENT));
    }
    if FORMULA_ERRORS.contains(&text) {
        return Err(TableErrorKind::LostComment(text.into()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A value as a spreadsheet that uses `delimiter` will keep it.
fn spelling(heading: &str, value: &str, delimiter: u8) -> String {
    match heading {
        COMMENT if value.starts_with(['=', '+', '-', '@']) => format!("'{value}"),
        COMMENT | SUBMITTED | DUE => value.into(),
        _ if delimiter == b';' => value.replace('.', ","),
        _ => value.into(),
    }
}
