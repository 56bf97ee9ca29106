//! Fills one column of the sheet that a course system exported, for the teacher to upload again.

mod column;
mod feedback;
#[cfg(test)]
mod tests;
mod times;

use std::collections::HashSet;
use std::path::Path;

use column::MarkColumn;
use grader_model::points::{self, decimal};
use grader_model::{Student, Verdict};
use itertools::Itertools;

use crate::matching::{PersonIndex, PersonMatch};
use crate::number::ParsedNumber;
use crate::people::{Export, Person, PersonColumns, count_headings};
use crate::table::{Record, Table, TableError, TableErrorKind};

#[derive(Debug)]
pub struct Sheet {
    table: Table,
    column: MarkColumn,
    export: Export,
    people: Vec<Person>,
    /// For each of `people`, the index of their row in the table.
    rows: Vec<usize>,
}

#[derive(Debug)]
pub struct Filled {
    pub csv: Vec<u8>,
    pub notices: Vec<String>,
}

/// What the teacher should know about some students. Notices are given in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SheetNotice {
    NotOnSheet,
    Ambiguous,
    NamesDiffer,
    Team,
    OwnMark,
    NotInClass,
    JudgeError,
    NothingGradable,
    Unfinished,
    Excused,
    Replaced,
    OverMaximum,
}

impl SheetNotice {
    fn text(self) -> &'static str {
        match self {
            Self::NotOnSheet => "graded, but not on the sheet",
            Self::Ambiguous => "not filled in, since it is unclear which row is theirs",
            Self::NamesDiffer => {
                "matched to the sheet by number although the names differ, so check"
            }
            Self::Team => "named as groups on the sheet, so every member gets the mark",
            Self::OwnMark => "given their own result in place of their team's",
            Self::NotInClass => "on the sheet, but matched to no hand-in, so left as they were",
            Self::JudgeError => "left as they were because of a judge error",
            Self::NothingGradable => "left as they were, since nothing gradable was handed in",
            Self::Unfinished => "left as they were until review.csv settles their marks",
            Self::Excused => "excused on the sheet, so left as they were",
            Self::Replaced => "had another mark on the sheet, which is replaced",
            Self::OverMaximum => "above the sheet's maximum, which the course system may refuse",
        }
    }
}

/// Each notice with a student whom it is about.
type SheetNotices = Vec<(SheetNotice, String)>;

/// What a sheet needs to know of one student.
pub struct StudentMark<'a> {
    pub student: &'a Student,
    /// The mark with the teacher's override, if there is any mark.
    pub mark: Option<f64>,
    pub max_points: f64,
    pub verdict: Verdict,
    /// The lines for the sheet's comment column.
    pub feedback: Vec<String>,
}

/// The result that one person on the sheet gets, and what notices call them.
type Allocation<'a> = (&'a StudentMark<'a>, String);

impl Sheet {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self, TableError> {
        let table = Table::read(path, count_headings)?;
        let columns = PersonColumns::of(&table)?;
        let (rows, people): (Vec<_>, Vec<_>) =
            columns.people(&table).process_results(|all| all.unzip())?;
        if people.is_empty() {
            return Err(table.error(TableErrorKind::EmptySheet));
        }
        let column = column::choose(&table, &columns, column).map_err(|kind| table.error(kind))?;
        Ok(Self {
            table,
            column,
            export: columns.export,
            people,
            rows,
        })
    }

    pub fn fill(&self, marks: &[StudentMark]) -> Result<Filled, TableError> {
        let mut notices = SheetNotices::default();
        let mut records = self.table.rows.clone();
        for (index, allocation) in self.assign(marks, &mut notices)?.into_iter().enumerate() {
            match allocation {
                Some((result, who)) => {
                    for notice in self.enter(result, &mut records[self.rows[index]]) {
                        notices.push((notice, who.clone()));
                    }
                }
                None => notices.push((SheetNotice::NotInClass, self.people[index].label())),
            }
        }
        notices.sort_by_key(|(notice, _)| *notice);
        let notices = notices.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            let who = alike.iter().map(|(_, who)| who).join("; ");
            format!("{}: {who}", alike[0].0.text())
        });
        let scale = self.scale_notice(marks);
        Ok(Filled {
            csv: self.to_csv(&records).expect("writing to memory can't fail"),
            notices: scale.into_iter().chain(notices).collect(),
        })
    }

    /// Finds the result of each person on the sheet.
    fn assign<'a>(
        &self,
        marks: &'a [StudentMark<'a>],
        notices: &mut SheetNotices,
    ) -> Result<Vec<Option<Allocation<'a>>>, TableError> {
        let _span = tracing::debug_span!("sheet").entered();
        let list = PersonIndex::new(&self.people);
        let (mut identities, mut results) = (Vec::new(), Vec::new());
        for result in marks {
            let Student { id, identity, .. } = result.student;
            // The roster says who is in a team only if the sheet doesn't.
            if identity.members.is_empty() || !list.teams_named_as(identity).is_empty() {
                identities.push(identity);
                results.push((result, id.clone()));
                continue;
            }
            for member in &identity.members {
                let name = member.names.first().map(String::as_str);
                let name = name.or(member.ids().next());
                identities.push(member);
                results.push((
                    result,
                    name.map_or(id.clone(), |name| format!("{name} in {id}")),
                ));
            }
        }
        let pairings = list.pair(&identities);
        if pairings.iter().all(|each| *each == PersonMatch::Nobody) {
            return Err(self.table.error(TableErrorKind::NobodyOnSheet));
        }

        let mut allocations = vec![None; self.people.len()];
        let mut in_teams = HashSet::new();
        for ((result, id), pairing) in results.iter().zip(&pairings) {
            if let PersonMatch::Team(members) = pairing {
                notices.push((SheetNotice::Team, id.clone()));
                for (&index, name) in members.iter().zip(list.labels(members)) {
                    allocations[index] = Some((*result, format!("{name} in {id}")));
                    in_teams.insert(index);
                }
            }
        }
        for ((result, id), pairing) in results.into_iter().zip(pairings) {
            // A roster without groups lists a team's members as having handed in nothing.
            let is_absent = result.mark.is_none() && result.verdict == Verdict::NoSubmission;
            let is_in_team = pairing.people().iter().all(|at| in_teams.contains(at));
            match pairing {
                PersonMatch::Nobody => notices.push((SheetNotice::NotOnSheet, id)),
                PersonMatch::Team(_) => {}
                _ if is_absent && is_in_team => {}
                PersonMatch::Ambiguous(_) => notices.push((SheetNotice::Ambiguous, id)),
                PersonMatch::Person {
                    index,
                    names_differ,
                } => {
                    if names_differ {
                        let pair = format!("{id} as {}", self.people[index].label());
                        notices.push((SheetNotice::NamesDiffer, pair));
                    }
                    if is_in_team {
                        notices.push((SheetNotice::OwnMark, id.clone()));
                    }
                    allocations[index] = Some((result, id));
                }
            }
        }
        Ok(allocations)
    }

    /// The maximum to which marks out of `max_points` are scaled, if they can be.
    fn maximum(&self, max_points: f64) -> Option<f64> {
        let maximum = self.column.maximum?.value;
        (maximum > 0.0 && max_points > 0.0).then_some(maximum)
    }

    fn enter(&self, result: &StudentMark, record: &mut Record) -> Vec<SheetNotice> {
        let (index, old) = (self.column.index, record.text(self.column.index));
        let mark = match result.mark {
            _ if old.eq_ignore_ascii_case("EX") => return vec![SheetNotice::Excused],
            Some(mark) => mark,
            None if result.verdict == Verdict::JudgeError => return vec![SheetNotice::JudgeError],
            None if result.verdict == Verdict::NoSubmission => {
                return vec![SheetNotice::NothingGradable];
            }
            None => return vec![SheetNotice::Unfinished],
        };
        let max_points = result.max_points;
        let maximum = self.maximum(max_points);
        let mut text = match maximum {
            Some(maximum) => points::earned(mark * maximum / max_points, maximum),
            None => points::earned(mark, max_points),
        };
        let sign = self.column.maximum.and_then(|maximum| maximum.decimal_sign);
        let old = ParsedNumber::parse(old).map(|old| old.resolve(sign).unwrap_or(old.ungrouped()));
        let mut notices = Vec::new();
        if old.is_some_and(|old| Ok(old.value) != text.parse()) {
            notices.push(SheetNotice::Replaced);
        }
        if maximum.is_some() && mark > max_points {
            notices.push(SheetNotice::OverMaximum);
        }
        if sign == Some(',') {
            text = text.replace('.', ",");
        }
        record.set(index, text);
        self.enter_feedback(&result.feedback, record);
        notices
    }

    fn scale_notice(&self, marks: &[StudentMark]) -> Option<String> {
        let max_points = marks.first()?.max_points;
        let heading = self.table.header.text(self.column.index);
        let out_of = decimal(max_points);
        match self.maximum(max_points) {
            Some(maximum) if maximum == max_points => None,
            Some(maximum) => Some(format!(
                "marks out of {out_of} are scaled to the {} of \"{heading}\"",
                decimal(maximum)
            )),
            None => Some(format!(
                "\"{heading}\" has no maximum to scale to, so its marks are out of {out_of}"
            )),
        }
    }

    /// Writes UTF-8 with no title rows, which is all that the course systems take. Cells are not
    /// escaped, since the system finds its students by them.
    fn to_csv(&self, records: &[Record]) -> csv::Result<Vec<u8>> {
        let table = &self.table;
        let bom = Vec::from(if table.has_bom { "\u{feff}" } else { "" });
        let line_end = match table.has_crlf {
            true => csv::Terminator::CRLF,
            false => csv::Terminator::Any(b'\n'),
        };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(table.delimiter)
            .terminator(line_end)
            .flexible(true)
            .from_writer(bom);
        for record in [&table.header].into_iter().chain(records) {
            writer.write_record(&record.cells)?;
        }
        Ok(writer.into_inner().map_err(|error| error.into_error())?)
    }
}
