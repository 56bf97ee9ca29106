//! Finding a student or a failure: links, search, outputs and paper.

use serde_json::json;

use super::{NAMES, RIGHT, classroom, doubling, edit_students, grade, open, program};

const PANES: &str = "#case .panes td";

#[test]
fn the_address_holds_the_view_through_back_and_reload() {
    let Some(desk) = classroom() else { return };
    grade(&desk, &[], 0);
    let mut page = open(&desk);
    page.click(".ranking li:nth-child(2) a");
    page.press("/ c a t");
    assert_eq!(page.texts("#count"), ["1 of 3 in this list"]);
    page.press("Enter Enter");
    assert_eq!(
        page.eval("location.hash"),
        "#list=failed%3A4&q=cat&student=cat&case=4"
    );
    page.reload();
    page.shows("dialog[open] h2", "cat");
    assert_eq!(page.texts(PANES), ["8", "9"]);
    page.press("k");
    assert_eq!(page.texts(PANES), ["6", "7"]);
    page.press("Escape");
    page.back();
    page.shows("dialog[open] h2", "cat");

    page.press("Escape");
    page.click("#same-files h3 a");
    assert_eq!(page.texts(NAMES), ["bob", "cat"]);
    assert_eq!(page.eval("search.value"), "");
    page.back();
    assert_eq!(
        (page.texts(NAMES), page.eval("search.value")),
        (vec!["cat".into()], json!("cat"))
    );
    let alt_left =
        "new KeyboardEvent('keydown', { key: 'ArrowLeft', altKey: true, cancelable: true })";
    assert_eq!(
        page.eval(&format!(
            "document.getElementById('matrix').dispatchEvent({alt_left})"
        )),
        true
    );
}

#[test]
fn search_knows_verdicts_from_names_and_namesakes_get_their_ids() {
    let Some(desk) = classroom() else { return };
    desk.write("roster.csv", "login,name\nann,Grace Sample\nbob,Søren Mock\ncat,Łukasz Mock\ndan,Grace Sample\neve,Eve\nfay,Fay\n");
    grade(&desk, &["--roster", "roster.csv"], 0);
    edit_students(&desk, |students| students[2]["letters"] = "AAWR".into());
    let mut page = open(&desk);
    for (query, name) in [
        ("re", "Łukasz Mock"),
        ("ce", "Eve"),
        ("soren", "Søren Mock"),
        ("Mock, Lukasz", "Łukasz Mock"),
    ] {
        page.click("h1");
        page.press("/");
        page.type_text(query);
        assert_eq!(page.texts(NAMES), [name], "{query}");
    }
    page.shows("#same-failures", "Grace Sample (dan)");
}

#[test]
fn every_verdict_shows_what_was_expected_and_a_scored_failure_comes_first() {
    let Some(desk) = doubling(0) else { return };
    for (name, n) in [
        ("sample/1", 1),
        ("secret/1", 2),
        ("secret/2", 3),
        ("secret/3", 4),
    ] {
        desk.case(name, format!("{n}\n"), format!("{}\n", 2 * n));
    }
    desk.write(
        "cases/problem.toml",
        "groups.sample.points = 0\ngroups.secret.points = 9\nlimits.time = '200ms'\n",
    );
    let failing = "if (n < 4) puts(\"so far\"), fflush(stdout); if (n < 3) return 1; if (n == 3) for (volatile long i = 0; i < 5e9; i++); printf";
    desk.write("class/ann.c", program(RIGHT).replace("printf", failing));
    desk.write("class/bob/hw.txt", "my essay");
    desk.write("class/cat/hw.pdf", "%PDF-1.4");
    grade(&desk, &[], 0);
    let mut page = open(&desk);
    page.press("/ Enter Enter");
    page.shows(".case-title", "REsecret/1");
    assert_eq!(page.texts(PANES), ["4", "so far"]);
    page.press("j");
    page.shows(".case-title", "TLEsecret/2");
    assert_eq!(page.texts(PANES), ["6", "so far"]);
    page.press("ArrowRight");
    assert_eq!(page.texts(PANES), ["8", "(accepted, and so not kept)"]);
    assert_eq!(page.texts(".line .keyword")[..2], ["#include", "int"]);
    page.press("n");
    page.shows(".sources", "my essay");
    page.press("n");
    assert_eq!(
        page.eval("document.querySelector('.sources a').getAttribute('href')"),
        "sources/cat/hw.pdf"
    );
    assert!(desk.path("out/sources/cat/hw.pdf").exists());
}

#[test]
fn a_counterexample_is_shown_with_its_outputs() {
    let Some(desk) = doubling(3) else { return };
    desk.write("class/bob.c", program("n > 2 ? -1 : 2 * n"));
    desk.write("right.c", program(RIGHT));
    desk.write("forty.c", program("40"));
    grade(
        &desk,
        &[
            "--counterexamples",
            "--reference",
            "right.c",
            "--generator",
            "forty.c",
        ],
        0,
    );
    let mut page = open(&desk);
    page.press("/ Enter Enter");
    assert_eq!(
        page.texts(".counterexample :is(td, pre)"),
        ["80", "-1", "40"]
    );
}

#[test]
fn long_names_keep_their_difference_and_paper_gets_every_student() {
    let Some(desk) = doubling(0) else { return };
    for name in [
        "a_long_name_for_small_random_input_values",
        "a_long_name_for_large_random_input_values",
    ] {
        desk.case(name, "1\n", "2\n");
    }
    desk.write("class/ann.c", program(RIGHT));
    grade(&desk, &[], 0);
    edit_students(&desk, |students| *students = vec![students[0].clone(); 200]);
    let mut page = open(&desk);
    assert_eq!(
        page.texts("#head .case"),
        ["…ame_for_large_ra…", "…ame_for_small_ra…"]
    );
    page.call("Emulation.setEmulatedMedia", json!({ "media": "print" }));
    page.eval("0");
    assert_eq!(page.eval("[...document.querySelectorAll('#printed tbody tr')].filter((row) => row.offsetHeight).length"), 200);
}

#[test]
fn a_homework_shows_which_part_is_missing_or_does_not_compile() {
    let Some(desk) = doubling(0) else { return };
    for part in ["q1", "q2", "q3"] {
        desk.case(&format!("{part}/1"), "1\n", "2\n");
    }
    desk.write("class/ann/q2.c", program("missing_name"));
    desk.write("class/ann/q3.c", program("3"));
    desk.write("class/bob/notes.txt", "");
    grade(&desk, &["--all", "-p", "cases"], 0);
    let mut page = open(&desk);
    assert_eq!(page.texts("#rows .cell").concat(), "NCW");
    assert_eq!(page.texts(".entry"), ["q3/11 of 1"]);
    page.press("/ Enter Enter");
    assert_eq!(page.texts(PANES), ["2", "3"]);
    for words in ["q1 earns 0", "Compiler, on q2", "missing_name"] {
        page.shows(".results", words);
    }
}
