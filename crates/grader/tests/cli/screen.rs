//! What people read.

use regex_lite::Regex;

use crate::desk::{Desk, GRADER, Run};
use crate::fixtures::{echo_cases, script};

/// Without what differs from run to run.
fn steady(text: &str) -> String {
    [
        (r" +[\d.]+ m?s +[\d.]+ [KM]?B", "  TIME  MEMORY"),
        (r"(?m)(slowest|memory) .*$", "$1 …"),
        (r"(rerun +).* test ", "${1}grader test "),
    ]
    .iter()
    .fold(text.into(), |text, (pattern, stand_in)| {
        Regex::new(pattern)
            .unwrap()
            .replace_all(&text, *stand_in)
            .into()
    })
}

#[test]
fn failures_are_listed_detailed_and_summed_up() {
    let desk = echo_cases(&[
        "large/1", "large/2", "large/3", "large/4", "small/1", "tiny/1",
    ]);
    let body =
        "read n; case $n in large/4) echo oops >&2; exit 3;; large/*) echo debug;; esac; echo $n";
    script(&desk, "sol", body);
    let run = desk.grader(&["test", "./sol", "-j1", "--sandbox", "off"]);
    insta::assert_snapshot!(steady(&run.exits(1).text()));
}

#[test]
fn groups_that_never_ran_are_not_called_failures() {
    let desk = echo_cases(&["a/1", "b/1"]);
    desk.test(&["true", "--fail-fast"])
        .is("WA")
        .says("✗    a")
        .says("-    b");
}

#[test]
fn a_verdict_first_met_after_hundreds_of_failures_has_its_evidence() {
    let desk = Desk::new();
    for case in 1..=202 {
        desk.case(&case.to_string(), format!("{case}\n"), "right\n");
    }
    script(
        &desk,
        "sol",
        "read n; [ $n != 202 ] || { echo 'last words' >&2; exit 1; }",
    );
    desk.test(&["./sol"])
        .is("WA")
        .says("last words")
        .says("199 more failures");
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced() {
    let desk = echo_cases(&["1"]);
    assert!(
        !desk
            .grader(&["test", "cat"])
            .exits(0)
            .text()
            .contains('\x1b')
    );
    let mut forced = desk.command(GRADER);
    forced
        .args(["test", "cat"])
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR");
    Run::of(&mut forced).says("\x1b[32mAC");
}

#[test]
fn words_after_the_program_get_a_remedy() {
    let desk = echo_cases(&["1"]);
    desk.grader(&["test", "sh", "sol.sh"])
        .exits(2)
        .says("in quotes, as in 'sh sol.sh'");
    desk.grader(&["test", "cat", "cases"])
        .exits(2)
        .says("name the cases with -p cases");
}

#[test]
fn expect_shows_a_stale_answer_as_a_diff() {
    let desk = echo_cases(&["1"]);
    desk.case("2", "new\n", "old\n");
    desk.write("cases/3.in", "3\n");
    let run = desk.grader(&[
        "expect",
        "--check",
        "--reference",
        "cat",
        "--sandbox",
        "off",
    ]);
    insta::assert_snapshot!(run.exits(1).text());
}
