//! Points, comments and extensions, from the page to the marks.

use std::fs;
use std::time::{Duration, Instant};

use super::browser::Browser;
use super::{classroom, grade, open};
use crate::desk::{Desk, Run};
use crate::fixtures::read;

const SETTINGS: &str =
    "manual.style.points = 10\nlate = { due = '2026-03-01 23:59 UTC', penalty = '50%' }\n";

fn marked_class(review: &str) -> Option<Desk> {
    let desk = classroom()?;
    desk.write("cases/problem.toml", SETTINGS);
    desk.write("out/review.csv", review);
    grade(&desk, &[], 0);
    Some(desk)
}

/// Saves from the page, and gives the file to the grader.
fn apply(desk: &Desk, page: &mut Browser) -> Run {
    page.press("Ctrl+s");
    let (saved, start) = (desk.path("downloads/review.csv"), Instant::now());
    while !fs::metadata(&saved).is_ok_and(|file| file.len() > 0) {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "nothing was saved"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    let run = desk.grader(&["grade", "-o", "out", "--review", "downloads/review.csv"]);
    fs::remove_file(saved).unwrap();
    run
}

#[test]
fn a_class_is_reviewed_by_keyboard_and_the_edits_become_marks() {
    let Some(desk) =
        marked_class("student,submitted\nann,2026-03-02 12:00\nbob,2026-03-02 12:00\n")
    else {
        return;
    };
    let mut page = open(&desk);
    page.shows(".about-review", "5 marks waiting");
    page.press("/ Enter Enter m 1 1 Enter");
    page.shows(".invalid", "Give 0 to 10 points.");
    page.press("Escape m 9 , 5 Tab");
    page.type_text("2026-03-03 9:00");
    page.press("Escape m Enter 4 Escape c");
    page.shows("dialog[open] h2", "bob");
    page.type_text("=off by one, \"again\"\nSee n > 2");
    page.press("Tab Enter");
    page.shows(".comments", "Added for 2 students.");

    page.reload();
    page.shows(".pending", "not yet applied");
    page.shows("#edit-bar", "6 edits not yet applied");
    page.shows("dialog header", "No mark");
    apply(&desk, &mut page)
        .exits(0)
        .says("took 6 edits")
        .says("0 run");
    page.shows(".edits pre", "/out --review");
    assert!(read(&desk, "out/feedback/ann.txt").contains("Mark: 109.5 of 110"));
    assert!(read(&desk, "out/feedback/bob.txt").contains("Mark: 27 of 110"));
    assert!(
        read(&desk, "out/feedback/dan.txt").contains("  =off by one, \"again\"\n  See n > 2\n")
    );

    page.reload();
    page.shows(".edits", "There are no edits");
    assert_eq!(page.eval("localStorage.length"), 0);
}

#[test]
fn an_edit_in_an_old_page_never_replaces_a_newer_row_unasked() {
    let Some(desk) = marked_class("student,manual:style\nann,1\n") else {
        return;
    };
    let mut page = open(&desk);
    page.press("/ Enter Enter m 2");
    let newer = "student,manual:style\nann,3\nbob,7\n";
    desk.write("out/review.csv", newer);
    apply(&desk, &mut page)
        .exits(2)
        .says("manual:style of ann (\"3\", not \"2\")");
    assert_eq!(read(&desk, "out/review.csv"), newer);

    grade(&desk, &[], 0);
    page.reload();
    page.shows(".conflict", "review.csv has since changed to “3”");
    page.shows(".blocked", "Nothing can be saved");
    page.click(".conflict small button");
    apply(&desk, &mut page).exits(0);
    assert_eq!(
        read(&desk, "out/review.csv"),
        "\u{feff}student,manual:style\r\nann,2\r\nbob,7\r\n"
    );
}
