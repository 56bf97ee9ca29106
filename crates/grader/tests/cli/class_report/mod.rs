//! report.html, in a real browser.

mod browser;
mod finding;
mod reviewing;
mod similar;

use std::fs;

use browser::Browser;
use serde_json::{Value, json};

use crate::desk::{Desk, have};

const NAMES: &str = "#rows bdi";
const RIGHT: &str = "2 * n";
const WRONG_FROM_3: &str = "2 * n + (n > 2)";

fn program(answer: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", {answer}); }}\n"
    )
}

/// Cases that ask for twice their number. `None` if there is no browser.
fn doubling(cases: u32) -> Option<Desk> {
    let desk = have(&["chromium"]).then(Desk::new)?;
    for n in 1..=cases {
        desk.case(&n.to_string(), format!("{n}\n"), format!("{}\n", 2 * n));
    }
    Some(desk)
}

/// `bob` and `cat` hand in the same file, and `dan` has their mistake in words of his own.
fn classroom() -> Option<Desk> {
    let desk = doubling(4)?;
    desk.write("class/ann.c", program(RIGHT));
    desk.write("class/bob.c", program(WRONG_FROM_3));
    desk.write("class/cat.c", program(WRONG_FROM_3));
    desk.write("class/dan.c", program("n + n + (n >= 3)"));
    desk.write("class/eve.c", program("missing_name"));
    desk.write("class/fay/essay.pdf", "%PDF-1.4");
    Some(desk)
}

fn grade(desk: &Desk, args: &[&str], code: i32) {
    desk.grader(&[&["grade", "class", "-o", "out"], args].concat())
        .exits(code);
}

fn open(desk: &Desk) -> Browser {
    Browser::open(desk, &desk.path("out/report.html"))
}

/// Changes the page's data, to get a class that would be slow or chancy to grade.
fn edit_students(desk: &Desk, edit: impl FnOnce(&mut Vec<Value>)) {
    let page = fs::read_to_string(desk.path("out/report.html")).unwrap();
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    let (json, _) = rest.split_once("</script>").unwrap();
    let mut data: Value = serde_json::from_str(json).unwrap();
    edit(data["students"].as_array_mut().unwrap());
    desk.write("out/report.html", page.replace(json, &data.to_string()));
}

#[test]
fn a_teacher_finds_their_way_with_the_mouse() {
    let Some(desk) = classroom() else { return };
    grade(&desk, &[], 0);
    let mut page = open(&desk);
    assert_eq!(
        page.texts("#figures dd"),
        ["50 of 100", "50 of 100", "1", "1"]
    );
    page.shows(".about-NS", "fay");
    assert_eq!(page.texts(".entry"), ["33 of 4", "43 of 4"]);
    assert_eq!(
        page.texts("#same-failures .names li"),
        ["bob", "cat", "dan"]
    );
    page.shows("#same-failures", "3, 4, with the same output");
    assert_eq!(page.texts("#same-files .names li"), ["bob", "cat"]);
    assert_eq!(page.texts("[aria-rowindex='3'] .cell").concat(), "✓✓WW");

    page.click("#head [aria-colindex='2']");
    assert_eq!(
        page.texts(NAMES),
        ["fay", "eve", "bob", "cat", "dan", "ann"]
    );
    page.click("#head [aria-colindex='2']");
    assert_eq!(
        page.texts(NAMES),
        ["ann", "bob", "cat", "dan", "eve", "fay"]
    );

    page.click("[aria-rowindex='6'] .reason");
    page.shows("dialog[open] .results", "missing_name");
    page.click("dialog .close");
    page.click("[aria-rowindex='3'] [aria-colindex='7']");
    assert_eq!(page.texts("dialog[open] :is(.expected, .got)"), ["8", "9"]);
    page.shows("dialog code", WRONG_FROM_3);
    page.click("dialog .close");

    page.click(".bin:nth-child(6)");
    assert_eq!(page.texts(NAMES), ["bob", "cat", "dan"]);
    page.click("#selection");
    assert_eq!(page.texts(NAMES).len(), 6);
}

#[test]
fn a_teacher_finds_their_way_by_keyboard_on_a_narrow_dark_screen() {
    let Some(desk) = classroom() else { return };
    grade(&desk, &[], 0);
    let mut page = open(&desk);
    let background = "getComputedStyle(document.body).backgroundColor";
    let light = page.eval(background);
    let dark = json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] });
    page.call("Emulation.setEmulatedMedia", dark);
    page.resize(360, 740);
    assert_ne!(page.eval(background), light);
    assert_eq!(
        page.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );

    page.press("/ w a");
    assert_eq!(page.texts(NAMES), ["bob", "cat", "dan"]);
    page.press("Enter ArrowDown End Enter");
    page.shows("dialog[open] h2", "cat");
    page.shows("dialog .got", "9");
    page.press("ArrowLeft");
    page.shows("dialog .got", "7");
    page.press("Escape Home ArrowUp ArrowUp Enter");
    assert_eq!(page.texts(NAMES), ["dan", "cat", "bob"]);
}

#[test]
fn students_text_stays_text_and_the_policy_backs_that_up() {
    let Some(desk) = doubling(1) else { return };
    let markup = "</script><!--<script><img/src='x'/onerror=close()>";
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ puts({markup:?}); fputs({markup:?}, stderr); }}\n"
    );
    desk.write("class/ann/<img src=x>.c", source);
    desk.write("roster.csv", format!("Login,Name\nann,{markup}\n"));
    grade(&desk, &["--roster", "roster.csv"], 0);
    let mut page = open(&desk);
    assert_eq!(page.texts(NAMES), [markup]);
    page.click("#rows .cell");
    for place in ["dialog h2", "dialog .got", "#case pre", "dialog code"] {
        page.shows(place, markup);
    }
    assert_eq!(
        page.eval("[document.images.length, document.scripts.length]"),
        json!([0, 2])
    );
    drop(page);

    let html = fs::read_to_string(desk.path("out/report.html")).unwrap();
    desk.write(
        "out/report.html",
        html.replace("<main>", "<script>window.ran = true</script><main>"),
    );
    let mut page = open(&desk);
    assert_eq!(page.eval("'ran' in window"), false);
    assert!(
        page.complaints
            .pop()
            .unwrap()
            .contains("Content Security Policy")
    );
}

#[test]
fn a_judge_error_comes_first_and_is_no_zero() {
    let Some(desk) = doubling(1) else { return };
    desk.write("class/ann.c", program(RIGHT));
    desk.write(
        "cases/problem.toml",
        "[languages.c]\nbuild = \"no-such-compiler {exe}\"\n",
    );
    grade(&desk, &[], 3);
    let mut page = open(&desk);
    page.shows("#alerts > :first-child", "1 student hit a judge error");
    page.shows("#alerts > :first-child", "no-such-compiler");
    page.shows(".card", "Nobody has a mark.");
    assert_eq!(page.texts("#rows [aria-colindex='2']"), ["–"]);
}

#[test]
fn runs_on_either_side_of_a_limit_are_listed() {
    let Some(desk) = classroom() else { return };
    grade(&desk, &[], 0);
    edit_students(&desk, |students| {
        let runs = [
            ("AAAA", 1_700_000),
            ("ATAA", 2_100_000),
            ("ATAA", 2_500_000),
            ("AAAA", 1_500_000),
        ];
        for (student, (letters, micros)) in students.iter_mut().zip(runs) {
            (student["letters"], student["cpu"][1]) = (letters.into(), micros.into());
        }
    });
    assert_eq!(
        open(&desk).texts("#close li"),
        ["bobTLE2.1 s of 2 s on 2", "annAC1.7 s of 2 s on 2"]
    );
}

#[test]
fn of_1000_students_by_150_cases_only_those_in_view_are_drawn() {
    let Some(desk) = doubling(150) else { return };
    desk.write("class/bob.c", program(WRONG_FROM_3));
    grade(&desk, &[], 0);
    edit_students(&desk, |students| {
        *students = vec![students[0].clone(); 1000];
        for (number, student) in (1..).zip(students) {
            student["id"] = format!("student{number}").into();
        }
    });
    let mut page = open(&desk);
    page.press("/ Enter Ctrl+End End");
    assert!(page.texts("*").len() < 4000);
    let is_in_view = "((cell, { x, y } = cell.getBoundingClientRect()) => document.elementFromPoint(x + 5, y + 5) === cell)";
    assert_eq!(
        page.eval(&format!("{is_in_view}(document.getElementById('cursor'))")),
        true
    );
    page.press("Enter");
    page.shows("dialog[open] h2", "student1000");
    page.shows("dialog .got", "301");
    page.press("Escape / t 7 7 7");
    assert_eq!(page.texts(NAMES), ["student777"]);
}
