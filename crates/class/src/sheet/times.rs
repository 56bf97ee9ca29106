//! The times of hand-in and the extensions in a Moodle worksheet.

use std::collections::HashMap;

use grader_model::{Student, Verdict, wall_clock_time};

use super::{Sheet, StudentMark};
use crate::lateness::SheetTimes;
use crate::people::Export;

impl Sheet {
    /// The times of each of `students`, if the sheet is a worksheet. A team has those of its first member.
    pub(crate) fn times(&self, students: &[Student]) -> Option<Vec<SheetTimes>> {
        let Export::Worksheet(sheet) = self.export else {
            return None;
        };
        let submitted = sheet.submitted_column(&self.table);
        // The rows are found just as they will be for the marks.
        let marks = Vec::from_iter(students.iter().map(|student| StudentMark {
            student,
            mark: None,
            max_points: 0.0,
            verdict: Verdict::NoSubmission,
            feedback: Vec::new(),
        }));
        let allocations = self.assign(&marks, &mut Vec::new()).ok()?;
        let mut times = HashMap::<_, SheetTimes>::new();
        for (allocation, &row) in allocations.iter().zip(&self.rows) {
            let Some((result, _)) = allocation else {
                continue;
            };
            let (own, row) = (
                times.entry(&result.student.id).or_default(),
                &self.table.rows[row],
            );
            if let Some(submitted) = submitted
                && own.submitted.is_none()
                && !matches!(row.text(submitted), "" | "-")
            {
                own.submitted = self.table.value(row, submitted).ok().map(String::from);
            }
            let details = || {
                row.texts()
                    .take(self.column.index)
                    .flat_map(|text| text.split(" - ").skip(1))
            };
            own.extension = own
                .extension
                .take()
                .or_else(|| details().find_map(extension));
            own.is_late |= details().any(|detail| detail.ends_with(" late"));
        }
        Some(
            students
                .iter()
                .map(|student| times.remove(&student.id).unwrap_or_default())
                .collect(),
        )
    }
}

/// The only detail of a status that has a date is as in "Extension granted until: DATE".
fn extension(detail: &str) -> Option<String> {
    let text = detail.split_once([':', '：'])?.1.trim();
    wall_clock_time(text).map(|_| text.into())
}
