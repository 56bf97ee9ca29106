//! A student's saved results and review.csv, from any bytes.

use std::path::{Path, PathBuf};

use grader_engine::Store;
use grader_model::{MarkingRules, Protocols, Student};

use crate::review::{COMMENT, CurrentReview};
use crate::store::{Rejudge, ResultsFolder};

/// Whatever is loaded is the same once it has been saved again.
pub fn check_saved_results(folder: &Path, lines: &[u8]) {
    let files = ResultsFolder::open(folder, None, Protocols::default(), Rejudge::Nobody).unwrap();
    let Some(saved) = files.parse(lines) else {
        return;
    };
    files.begin("a", &saved).unwrap();
    assert_eq!(files.load("a").unwrap(), saved);
}

/// A review file in `folder` that is read, and then merged from the report, keeps its points and times.
pub fn check_review(folder: &Path, rules: &MarkingRules) {
    let students = ["ada", "007"].map(|id| Student {
        id: id.into(),
        ..Student::default()
    });
    let read = |saved: &[PathBuf]| CurrentReview::read(folder, saved, rules, &students);
    let without_comments = |review: &CurrentReview| {
        let mut cells = students.each_ref().map(|student| review.cells(&student.id));
        cells.iter_mut().for_each(|own| drop(own.remove(COMMENT)));
        cells
    };
    let Ok(review) = read(&[]) else { return };
    review.save(folder).unwrap();
    let saved = folder.join("saved.csv");
    std::fs::write(&saved, "student,based_on\nada,unknown\n").unwrap();
    read(&[saved]).unwrap().save(folder).unwrap();
    if let Ok(again) = read(&[]) {
        assert_eq!(without_comments(&again), without_comments(&review));
    }
}
