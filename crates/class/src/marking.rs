//! The roster, the overrides, review.csv and the sheet to fill in: all that bears on marks but runs nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use grader_files::resolved;
use grader_model::points::out_of;
use grader_model::{
    Adjustment, ManualItem, MarkingRules, NotRun, ProblemSummary, Report, Review, Student,
    Submission,
};

use crate::doubts::{doubts, unfinished_marks, wrong_despite_full_marks};
use crate::error::ClassError;
use crate::explanation::{explain_mark, hand_in_time};
use crate::lateness::{self, SheetTimes, TimeNotices};
use crate::output_folder::{FolderError, OutputFolder};
use crate::overrides::Overrides;
use crate::review::{COMMENT, Cells, CurrentReview};
use crate::roster::Roster;
use crate::sheet::{Filled, Sheet, StudentMark};
use crate::table::TableError;

/// The overrides file in an output folder.
pub const OVERRIDES_FILE: &str = "overrides.csv";

#[derive(Clone, Default)]
pub struct MarkingFiles {
    pub roster: Option<PathBuf>,
    /// The overrides to read in place of the output folder's own file.
    pub overrides: Option<PathBuf>,
    /// A course system's sheet to fill in.
    pub sheet: Option<PathBuf>,
    pub sheet_column: Option<String>,
    /// Files that report.html saved, whose edits go into review.csv.
    pub reviews: Vec<PathBuf>,
}

/// The contents of the marking files. They are read before any slow work, so that a mistake in them costs nothing.
pub struct MarkingInputs {
    /// The students on the roster who handed nothing in.
    absent: Vec<Student>,
    /// The override of every student, absent or not, by id.
    adjustments: BTreeMap<String, Option<Adjustment>>,
    /// The review of each student, by id. It is empty if there are no rules and no entries.
    reviews: BTreeMap<String, Review>,
    review_file: CurrentReview,
    /// The students whose time of hand-in can't be read, each with the reason.
    unreadable_times: Vec<(String, String)>,
    sheet: Option<Sheet>,
    pub notices: Vec<String>,
}

/// What marking adds besides its changes to the report.
pub struct Marked {
    /// The filled sheet. One that fits no one is an error to report once all else is written.
    pub sheet: Option<Result<Filled, TableError>>,
    pub doubts: Vec<String>,
}

impl MarkingFiles {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let paths = [&self.roster, &self.sheet, &self.overrides];
        paths
            .into_iter()
            .filter_map(Option::as_deref)
            .chain(self.reviews.iter().map(PathBuf::as_path))
    }
}

impl MarkingInputs {
    /// Reads the files, and tells `students`, who have handed something in, what the roster knows of them.
    pub(crate) fn read(
        files: &MarkingFiles,
        output: &Path,
        problem: &ProblemSummary,
        mut students: Vec<&mut Student>,
    ) -> Result<Self, ClassError> {
        if problem.left_out > 0 && files.sheet.is_some() {
            return Err(ClassError::PartialMarksForSheet);
        }
        let own = output.join(OVERRIDES_FILE);
        let overrides = files.overrides.as_deref().or(own.exists().then_some(&own));
        let (mut notices, mut absent) = (Vec::new(), Vec::new());
        let is_filled_in = fs::read(&own).is_ok_and(|text| text != Overrides::TEMPLATE.as_bytes());
        if is_filled_in && overrides.map(resolved) != Some(resolved(&own)) {
            let own = own.display();
            notices.push(format!(
                "{own} isn't used, since --overrides names another file"
            ));
        }
        if let Some(path) = &files.roster {
            let matched = Roster::read(path)?.match_up(&mut students);
            notices.extend(matched.notices);
            if !matched.unknown.is_empty() {
                let unknown = matched.unknown.join(", ");
                notices.push(format!("not on the roster, but graded: {unknown}"));
            }
            absent = matched.missing;
        }
        let present = students.into_iter().map(|student| student.clone());
        let everyone = Vec::from_iter(present.chain(absent.clone()));
        let adjustments = match overrides {
            Some(path) => Overrides::read(path)?.resolve(&everyone)?,
            None => vec![None; everyone.len()],
        };
        let read_sheet = |path| Sheet::read(path, files.sheet_column.as_deref());
        let sheet = files.sheet.as_deref().map(read_sheet).transpose()?;

        let rules = &problem.marking;
        let review_file = CurrentReview::read(output, &files.reviews, rules, &everyone)?;
        notices.extend(review_file.notices.clone());
        let mut reviews = Vec::new();
        if !rules.is_empty() || !review_file.entries.is_empty() {
            reviews.extend(
                everyone
                    .iter()
                    .map(|each| review_of(review_file.cells(&each.id), rules)),
            );
        }
        let mut times = TimeNotices::default();
        if let Some(policy) = &rules.late {
            // A Moodle worksheet has its times whichever flag names it.
            let roster = files
                .roster
                .as_deref()
                .and_then(|path| Sheet::read(path, None).ok());
            let on_sheet = sheet
                .iter()
                .chain(&roster)
                .find_map(|sheet| sheet.times(&everyone));
            let on_sheet = on_sheet.unwrap_or_else(|| vec![SheetTimes::default(); everyone.len()]);
            times = lateness::settle(
                policy,
                &everyone,
                &on_sheet,
                &mut reviews,
                everyone.len() - absent.len(),
            );
        }
        notices.extend(times.notices);
        let ids = everyone.into_iter().map(|student| student.id);
        Ok(Self {
            absent,
            adjustments: ids.clone().zip(adjustments).collect(),
            reviews: ids.zip(reviews).collect(),
            review_file,
            unreadable_times: times.unreadable,
            sheet,
            notices,
        })
    }

    /// Stores what was read of review.csv, with any edits from the report. Call it before the slow work,
    /// during which the teacher may edit that file.
    pub(crate) fn save_review(&self, output: &OutputFolder) -> Result<(), FolderError> {
        self.review_file.save(output.root())
    }

    /// The ids of everyone who will have a row.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.adjustments.keys().map(String::as_str)
    }

    pub fn has_sheet(&self) -> bool {
        self.sheet.is_some()
    }

    /// Adds the absent students, the reviews, the overrides and the notices to a judged class.
    pub fn apply(mut self, report: &mut Report) -> Marked {
        for student in self.absent {
            let why = NotRun::NoProgram("nothing was handed in".into());
            let submission = Submission::of_student(student, &report.problem).not_run(why);
            report.submissions.push(submission);
        }
        for submission in &mut report.submissions {
            submission.adjustment = self.adjustments.remove(&submission.id).flatten();
            submission.review = self.reviews.remove(&submission.id).map(Box::new);
        }
        report.review_revision = Some(self.review_file.revision());
        let mut doubts = doubts(report);
        doubts.extend(unfinished_marks(report, &self.unreadable_times));
        let gaps = wrong_despite_full_marks(report).into_iter();
        report.notices.opening.extend(self.notices);
        report
            .notices
            .closing
            .splice(..0, gaps.chain(doubts.clone()));
        let sheet = self.sheet.map(|sheet| sheet.fill(&student_marks(report)));
        Marked { sheet, doubts }
    }
}

pub fn student_marks(report: &Report) -> Vec<StudentMark<'_>> {
    let marks = report.submissions.iter().filter_map(|each| {
        Some(StudentMark {
            student: each.student.as_ref()?,
            mark: each.mark(),
            max_points: report.problem.max_mark(),
            feedback: short_feedback(&report.problem, each),
            verdict: each.verdict,
        })
    });
    marks.collect()
}

fn review_of(cells: Cells, rules: &MarkingRules) -> Review {
    let points = |item: &ManualItem| cells.get(&item.heading())?.parse().ok();
    Review {
        manual: rules.manual.iter().map(points).collect(),
        comment: cells.get(COMMENT).cloned(),
        cells,
        ..Review::default()
    }
}

/// The lines for a sheet's comment column. There are none if the sheet's mark says it all.
fn short_feedback(problem: &ProblemSummary, submission: &Submission) -> Vec<String> {
    let mut lines = explain_mark(problem, submission);
    if submission.is_late() {
        lines.extend(hand_in_time(problem, submission));
    }
    lines.extend(
        submission
            .comment()
            .into_iter()
            .flat_map(str::lines)
            .map(String::from),
    );
    if let Some(mark) = submission.mark().filter(|_| !lines.is_empty()) {
        lines.insert(0, format!("Mark: {}", out_of(mark, problem.max_mark())));
    }
    lines
}
