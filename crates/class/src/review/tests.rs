use std::fs;
use std::path::PathBuf;

use grader_model::{MarkingRules, Student};
use serde_json::{Value, json};

use super::CurrentReview;
use crate::tests::TestFolder;

fn read(folder: &TestFolder, saved: &[PathBuf]) -> Result<CurrentReview, String> {
    let rules: MarkingRules = serde_json::from_value(json!({
        "late": { "due": "2026-03-01T23:59+01:00[Europe/Berlin]", "penalty": { "percent": 10 } },
        "manual": [{ "name": "style", "points": 10 }],
    }))
    .unwrap();
    let students = [("ada", "Ada Example"), ("007", "Bo Sample")].map(|(id, name)| Student {
        id: id.into(),
        name: Some(name.into()),
        ..Student::default()
    });
    CurrentReview::read(&folder.path(""), saved, &rules, &students)
        .map_err(|error| error.to_string())
}

fn entries(csv: &str) -> Result<Value, String> {
    let folder = TestFolder::new();
    folder.put("review.csv", csv);
    read(&folder, &[]).map(|review| json!(review.entries))
}

/// Grades with `csv` as review.csv, and gives the revision that the report then shows.
fn applied(folder: &TestFolder, csv: &str) -> String {
    folder.put("review.csv", csv);
    let review = read(folder, &[]).unwrap();
    review.save(&folder.path("")).unwrap();
    review.revision()
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = json!({
        "007": { "due": "2026-03-13 23:59", "manual:style": "7.5" },
        "ada": { "comment": "- one\n- two", "submitted": "2026-03-02 10:00" },
    });
    for csv in [
        "student,submitted,due,comment,manual:style\nada,2026-03-02 10:00,,\"- one\n- two\",\n007,,2026-03-13 23:59,,7.5\n",
        "Week 3\r\n\r\nManual: Style;Student;Extension;Submitted;Comments\r\n7,50;7;13.03.2026 23:59;;\r\n;Example, Ada;;02.03.2026 10:00;\"'- one\r\n- two\"\r\n;gone;;;\r\n",
        "id\tstyle\tdue\tsubmitted\tcomment\nBo Sample\t7.500\t3/13/26 11:59 PM\t-\t\nADA\t\t\t3/2/26 10:00 AM\t\"- one\n- two\"\nada\t\t\t\t\n",
    ] {
        assert_eq!(entries(csv).as_ref(), Ok(&clean), "{csv}");
    }
    assert_eq!(entries(""), Ok(json!({})));
}

#[test]
fn a_bad_row_is_an_error_with_its_line() {
    for (rows, words) in [
        ("ada,,good,", "line 2: good is not a number"),
        (
            "ada,,11,",
            "line 2: under manual:style, 11 is not from 0 to 10",
        ),
        ("ada,,-1,", "is not from 0 to 10"),
        (
            "ada,,1,\"a\nb\"\n007,02/03/2026 10:00,,",
            "line 4: under due, 02/03/2026 10:00 is ambiguous",
        ),
        (
            "ada,,1,\nAda Example,,,x",
            "line 3: Ada Example already has a row on line 2",
        ),
        ("cy,,1,", "line 2: cy is not in the class"),
        (",,1,", "line 2: it names no student"),
        ("ada,,,#NAME?", "took it for a formula"),
        ("ada,,,well, done", "more cells than headings"),
    ] {
        let error = entries(&format!("student,due,manual:style,comment\n{rows}\n")).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    for (csv, words) in [
        ("student,manual:stile\nada,1", "head it manual:style"),
        ("student,style,manual:style\n", "both manual:style"),
        ("ada,1\n", "give it a student column"),
        ("student,version\nada,2", "needs a newer grader"),
    ] {
        let error = entries(csv).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn edits_from_an_older_report_join_the_newer_rows() {
    for is_moved_into_place in [false, true] {
        let folder = TestFolder::new();
        let revision = applied(&folder, "student,manual:style,comment\nada,3,old\n");
        applied(
            &folder,
            "student;manual:style;comment;seat\nada;4,5;old;12\n",
        );
        let saved = format!(
            "student,manual:style,comment,based_on\nada,3,,{revision}\n7,,=new,{revision}\n"
        );
        let saved = match is_moved_into_place {
            true => folder.put("review.csv", saved),
            false => folder.put("downloads/review.csv", saved),
        };
        read(&folder, &[saved])
            .unwrap()
            .save(&folder.path(""))
            .unwrap();
        assert_eq!(
            fs::read_to_string(folder.path("review.csv")).unwrap(),
            "\u{feff}student;manual:style;comment;seat\r\nada;4,5;;12\r\n\"=\"\"007\"\"\";;'=new;\r\n"
        );
    }
}

#[test]
fn an_edit_never_replaces_a_newer_entry() {
    let folder = TestFolder::new();
    let revision = applied(&folder, "student,manual:style\nada,3\n");
    folder.put("review.csv", "student,manual:style\nada,4\n");
    for revision in [&revision, "unknown"] {
        let saved = folder.put(
            "saved.csv",
            format!("student,manual:style,based_on\nada,5,{revision}\n"),
        );
        let error = read(&folder, &[saved]).err().unwrap();
        assert!(
            error.contains("manual:style of ada (\"4\", not \"5\")"),
            "{error}"
        );
    }
}
