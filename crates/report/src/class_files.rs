//! The files that `grade` and `merge` write into the output folder.

use std::path::{Path, PathBuf};

use grader_class::{
    Filled, FolderError, MarkingInputs, OVERRIDES_FILE, OutputFolder, Overrides, REVIEW_FILE,
    as_text, review_headings,
};
use grader_model::Report;
use rayon::prelude::*;

use crate::{Writer, feedback, gradebook, html, json};

const UPLOAD: &str = "upload.csv";
const FEEDBACK: &str = "feedback";
const FEEDBACK_ZIP: &str = "feedback.zip";
pub const REPORT_JSON: &str = "report.json";
pub const SIMILARITY_JSON: &str = "similarity.json";
/// The files on the whole class. A new one needs only a row here.
const WHOLE_CLASS: [(&str, Writer); 3] = [
    ("report.html", html::write),
    ("gradebook.csv", gradebook::write),
    (REPORT_JSON, json::write),
];

fn whole_class_names() -> impl Iterator<Item = &'static str> {
    WHOLE_CLASS.iter().map(|&(name, _)| name)
}

fn feedback_file(id: &str) -> PathBuf {
    Path::new(FEEDBACK).join(format!("{id}.txt"))
}

/// Whether the results need this path from the output folder's root.
pub fn is_reserved(path: &Path) -> bool {
    let others = [
        SIMILARITY_JSON,
        UPLOAD,
        OVERRIDES_FILE,
        REVIEW_FILE,
        FEEDBACK,
        FEEDBACK_ZIP,
    ];
    let mut names = whole_class_names()
        .chain(others)
        .chain(OutputFolder::OWN_FOLDERS);
    names.any(|name| path.starts_with(name))
}

/// Fails now if one of the files could not be written after the slow work.
pub fn reserve(marking: &MarkingInputs, output: &OutputFolder) -> Result<(), FolderError> {
    let names = whole_class_names().chain(marking.has_sheet().then_some(UPLOAD));
    let pages = marking.ids().map(feedback_file);
    let mut paths = names.map(PathBuf::from).chain(pages);
    paths.try_for_each(|path| output.reserve(&path))
}

/// The files that were written, and what the user should know of them.
pub struct Written {
    /// The names that a teacher should open.
    pub names: Vec<&'static str>,
    pub notices: Vec<String>,
}

/// Writes every file. With `offer_overrides`, an empty overrides file is added if there is none.
pub fn write(
    report: &Report,
    sheet: Option<&Filled>,
    offer_overrides: bool,
    output: &OutputFolder,
) -> Result<Written, FolderError> {
    WHOLE_CLASS
        .par_iter()
        .try_for_each(|(name, writer)| output.stream(name.as_ref(), |out| writer(report, out)))?;
    for submission in &report.submissions {
        let page = feedback::page(&report.problem, submission);
        output.write(&feedback_file(&submission.id), page.as_bytes())?;
    }
    let (mut names, mut notices) = (Vec::from_iter(whole_class_names()), Vec::new());
    // The files that people open come before the JSON.
    names.splice(2..2, ["feedback/", "sources/"]);
    if let Some(found) = &report.similarity {
        output.stream(SIMILARITY_JSON.as_ref(), |out| {
            json::similarity::write(found, out)
        })?;
        names.push(SIMILARITY_JSON);
    }
    if let Some(zip) = feedback::zip::pack(report) {
        // Teachers have long made a zip of this name themselves, and theirs must not stop the grading.
        if output.reserve(FEEDBACK_ZIP.as_ref()).is_ok() {
            output.stream(FEEDBACK_ZIP.as_ref(), |out| out.write_all(&zip?))?;
            names.insert(2, FEEDBACK_ZIP);
        } else {
            notices.push(format!("{FEEDBACK_ZIP} isn't ours, and is left as it is; move it to get one that Moodle takes"));
        }
    }
    if let Some(sheet) = sheet {
        output.write(UPLOAD.as_ref(), &sheet.csv)?;
        names.insert(2, UPLOAD);
        notices.extend_from_slice(&sheet.notices);
    } else if output.root().join(UPLOAD).exists() && output.reserve(UPLOAD.as_ref()).is_ok() {
        notices.push(format!(
            "{UPLOAD} would be out of date, and is removed; --gradebook FILE writes it again"
        ));
    }
    if offer_overrides {
        output.write_if_absent(OVERRIDES_FILE.as_ref(), Overrides::TEMPLATE.as_bytes())?;
        names.push(OVERRIDES_FILE);
    }
    if !report.problem.marking.is_empty() {
        let blank = blank_review(report).expect("writing to memory can't fail");
        output.write_if_absent(REVIEW_FILE.as_ref(), &blank)?;
        names.push(REVIEW_FILE);
    }
    Ok(Written { names, notices })
}

/// A review.csv with a row for each student, to fill in.
fn blank_review(report: &Report) -> csv::Result<Vec<u8>> {
    let headings = review_headings(&report.problem.marking);
    let mut csv = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    csv.write_record(
        ["student", "name"]
            .into_iter()
            .chain(headings.iter().map(String::as_str)),
    )?;
    for student in report.submissions.iter().flat_map(|each| &each.student) {
        let who = [&student.id, student.name.as_deref().unwrap_or_default()].map(as_text);
        csv.write_record(
            who.into_iter()
                .chain(headings.iter().map(|_| String::new())),
        )?;
    }
    Ok(csv.into_inner().map_err(|error| error.into_error())?)
}
