//! The teacher's adjustments to marks: a CSV file that outlives every regrade.
//!
//! Columns are found by their headings, and others are ignored. This is version 1 of the format.
//! A later one that changes what a row means must say so in a `version` column, which is refused here.

use std::collections::HashMap;
use std::path::Path;

use grader_model::{Adjustment, Change, Student};
use itertools::Itertools;

use crate::lookup::find_students;
use crate::number::ParsedNumber;
use crate::table::{Record, Table, TableError, TableErrorKind, heading_key};

const STUDENT: &[&str] = &["student", "id", "studentid"];
const MARK: &[&str] = &["mark", "setmark", "set"];
const ADD: &[&str] = &["add", "addpoints", "addedpoints"];
const REASON: &[&str] = &["reason"];
const VERSION: &[&str] = &["version"];

#[derive(Debug)]
pub struct Overrides {
    table: Table,
    /// For each of the table's rows, the student as written and their adjustment.
    entries: Vec<(String, Adjustment)>,
}

/// The columns with one of these headings.
fn columns(header: &Record, headings: &[&str]) -> Vec<usize> {
    let is_wanted = |text| headings.contains(&&*heading_key(text));
    header.texts().positions(is_wanted).collect()
}

fn count_headings(row: &Record) -> usize {
    let known = [STUDENT, MARK, ADD, REASON].concat();
    let keys = row.first_texts().map(heading_key);
    keys.filter(|key| known.contains(&key.as_str())).count()
}

impl Overrides {
    /// The byte-order mark makes Excel save the file as UTF-8 again.
    pub const TEMPLATE: &str = "\u{feff}student,mark,add,reason\r\n";

    pub fn read(path: &Path) -> Result<Self, TableError> {
        let table = Table::read(path, count_headings)?;
        let mut entries = Vec::new();
        if table.header.cells.is_empty() {
            return Ok(Self { table, entries });
        }
        let [student, mark, add, reason, version] =
            [STUDENT, MARK, ADD, REASON, VERSION].map(|headings| columns(&table.header, headings));
        let (&[student], &[reason], (1, 0) | (0, 1) | (1, 1)) =
            (&student[..], &reason[..], (mark.len(), add.len()))
        else {
            return Err(table.error(TableErrorKind::NotOverrides));
        };
        for row in &table.rows {
            let cell =
                |columns: &[usize]| columns.first().map_or(Ok(""), |&at| table.value(row, at));
            let error = |kind| table.error_at(row, kind);
            let version = cell(&version)?;
            if !matches!(version, "" | "1") {
                return Err(error(TableErrorKind::NewerVersion(version.into())));
            }
            let change = change(cell(&mark)?, cell(&add)?, table.delimiter).map_err(error)?;
            let (who, reason) = (table.id(row, student)?, row.text(reason).to_owned());
            if who.is_empty() {
                return Err(error(TableErrorKind::NoStudent));
            }
            if reason.is_empty() {
                return Err(error(TableErrorKind::NoReason(who)));
            }
            entries.push((who, Adjustment { change, reason }));
        }
        Ok(Self { table, entries })
    }

    /// The adjustment of each student.
    pub fn resolve(&self, students: &[Student]) -> Result<Vec<Option<Adjustment>>, TableError> {
        let found = find_students(students, self.entries.iter().map(|(who, _)| who.as_str()));
        let mut adjustments = vec![None; students.len()];
        let mut lines = HashMap::new();
        for ((row, (who, adjustment)), found) in
            self.table.rows.iter().zip(&self.entries).zip(found)
        {
            let index = found.map_err(|kind| self.table.error_at(row, kind))?;
            if let Some(line) = lines.insert(index, row.line) {
                let who = who.clone();
                return Err(self
                    .table
                    .error_at(row, TableErrorKind::RepeatedOverride { who, line }));
            }
            tracing::debug!(who, student = students[index].id, "matched an override");
            adjustments[index] = Some(adjustment.clone());
        }
        Ok(adjustments)
    }
}

fn change(mark: &str, add: &str, delimiter: u8) -> Result<Change, TableErrorKind> {
    match (mark, add) {
        ("", "") => Err(TableErrorKind::NoChange),
        (mark, "") => match points(mark, delimiter)? {
            set if set.is_sign_negative() || mark.starts_with('+') => {
                Err(TableErrorKind::SignedMark(mark.into()))
            }
            set => Ok(Change::Set(set)),
        },
        ("", add) => points(add, delimiter).map(Change::Add),
        _ => Err(TableErrorKind::TwoChanges),
    }
}

fn points(text: &str, delimiter: u8) -> Result<f64, TableErrorKind> {
    match ParsedNumber::parse(text).map(|parsed| parsed.in_cell(delimiter)) {
        Some(Some(number)) => Ok(number.value),
        Some(None) => Err(TableErrorKind::AmbiguousNumber(text.into())),
        None => Err(TableErrorKind::NotANumber(text.into())),
    }
}
