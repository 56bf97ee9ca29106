//! Decides how late each student is, from the best time that is known.

use grader_model::{
    LatePolicy, Lateness, Review, Student, TimeReader, TimeSource, counted, some_of,
};
use itertools::Itertools;

use crate::review::{DUE, REVIEW_FILE, SUBMITTED};

/// What a course system's sheet says of one student, as it is written there.
#[derive(Clone, Default)]
pub(crate) struct SheetTimes {
    pub submitted: Option<String>,
    pub extension: Option<String>,
    pub is_late: bool,
}

/// What the teacher should know of the times.
#[derive(Default)]
pub(crate) struct TimeNotices {
    pub notices: Vec<String>,
    /// The students whose time can't be read, with the text and the reason.
    pub unreadable: Vec<(String, String)>,
}

/// Gives each review its times and its lateness. The three lists have the same order, and only the
/// first `present` students have handed something in.
pub(crate) fn settle(
    policy: &LatePolicy,
    students: &[Student],
    sheet: &[SheetTimes],
    reviews: &mut [Review],
    present: usize,
) -> TimeNotices {
    let recorded = Vec::from_iter(students.iter().zip(sheet).map(|(student, row)| {
        let of_sheet = row
            .submitted
            .as_ref()
            .map(|text| (text.as_str(), TimeSource::MoodleWorksheet));
        of_sheet.or(student
            .submitted
            .as_ref()
            .map(|(text, source)| (text.as_str(), *source)))
    }));
    let times = TimeReader::new(
        &policy.due,
        recorded.iter().flatten().map(|(text, _)| *text),
    );
    let (mut found, mut untimed) = (TimeNotices::default(), Vec::new());
    for (index, (student, review)) in students.iter().zip(&mut *reviews).enumerate().take(present) {
        let mut is_unreadable = false;
        let mut read = |heading: &str, recorded: Option<(&str, TimeSource)>| {
            let typed = review
                .cells
                .get(heading)
                .map(|text| (text.as_str(), TimeSource::Review));
            let (text, source) = typed.or(recorded)?;
            let time = times.recorded(text).inspect_err(|cause| {
                is_unreadable = true;
                found.unreadable.push((
                    student.id.clone(),
                    format!("from {source}, \"{text}\" {cause}"),
                ));
            });
            Some((time.ok()?, source))
        };
        let submitted = read(SUBMITTED, recorded[index]);
        let extension = sheet[index].extension.as_deref();
        let extension = read(
            DUE,
            extension.map(|text| (text, TimeSource::MoodleWorksheet)),
        );
        let due = extension.as_ref().map_or(&policy.due, |(time, _)| time);
        review.lateness = match &submitted {
            _ if is_unreadable => Some(Lateness::Unknown),
            Some((time, _)) => Some(policy.lateness(time, due)),
            None if student.late || sheet[index].is_late => Some(Lateness::Unknown),
            None => None,
        };
        if review.lateness.is_none() {
            untimed.push(&student.id);
        }
        if *due < policy.due {
            found.notices.push(format!(
                "the extension of {} ends before the deadline itself, so check it",
                student.id
            ));
        }
        (review.submitted, review.extension) = (submitted, extension);
    }
    let sources = reviews
        .iter()
        .filter_map(|review| Some(review.submitted.as_ref()?.1));
    let counts = sources.sorted().dedup_with_count();
    let sources = counts
        .map(|(count, source)| format!("{source} ({count})"))
        .join(", ");
    if !sources.is_empty() {
        let zone = policy.zone_name();
        found.notices.push(format!(
            "times of hand-in come from {sources}; one with no zone is in {zone}"
        ));
    }
    if !untimed.is_empty() {
        found.notices.push(format!(
            "no penalty for {} with no time of hand-in and no late flag: {}; times can come from `submitted` in \
             {REVIEW_FILE}, or from a Moodle worksheet as --gradebook",
            counted(untimed.len(), "student"),
            some_of(&untimed)
        ));
    }
    found
}
