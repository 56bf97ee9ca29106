//! Fills the column of a sheet whose text the course system shows to the student.

use itertools::Itertools;

use super::Sheet;
use crate::pattern::LazyRegex;
use crate::people::Export;
use crate::table::Record;

const BLACKBOARD_HEADING: &str = "Feedback to Learner";
const LINE_BREAK: &str = "<br>";
/// What an earlier upload of ours put in the cell, up to its end.
static EARLIER: LazyRegex = LazyRegex::new(
    r"(?s)(?:<br ?/?>|\s)*Mark: [\d.]+ of [\d.]+(?:<br|\s*The cases|\s*Your teacher).*",
);

impl Sheet {
    /// Adds `lines` after whatever the teacher wrote in the course system. Both systems take HTML.
    pub(super) fn enter_feedback(&self, lines: &[String], record: &mut Record) {
        let column = match self.export {
            Export::Worksheet(sheet) => sheet.comment_column(&self.table),
            _ => self.table.column(BLACKBOARD_HEADING),
        };
        let Some(column) = column else { return };
        if lines.is_empty() && !EARLIER.is_match(record.text(column)) {
            return;
        }
        let own = EARLIER.replace(record.text(column), "").into_owned();
        let escape = |line: &String| {
            line.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
        };
        let kept = Some(own).filter(|own| !own.is_empty());
        record.set(
            column,
            kept.into_iter()
                .chain(lines.iter().map(escape))
                .join(LINE_BREAK),
        );
    }
}
