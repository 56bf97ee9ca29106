//! Marble Escape 3, whose checker is the grader's own `marble check`.

use std::path::Path;

use crate::desk::{Desk, Run};

const PROBLEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../cases/marble-escape-3");

fn solution(name: &str) -> String {
    format!("{PROBLEM}/submissions/{name}")
}

fn test(name: &str, filter: &str) -> Run {
    Desk::new().test(&[&solution(name), "-p", PROBLEM, "--filter", filter])
}

fn stress(name: &str) -> Run {
    let limits = ["--runs", "60", "--shrink-time", "5min", "--json", "-"];
    Desk::new().grader(&[&["stress", &solution(name), "-p", PROBLEM], &limits[..]].concat())
}

/// The sample with two routes, under the problem's own settings for a checker or under none.
fn two_routes(settings: &str, answer: &str) -> Desk {
    let board = std::fs::read_to_string(Path::new(PROBLEM).join("sample/2-two-routes.in"));
    let desk = Desk::with_case(&board.unwrap(), answer);
    desk.write("problem.toml", settings);
    desk
}

const CHECKER: &str = "checker = { program = 'grader marble check', protocol = 'testlib' }";

#[test]
fn another_shortest_route_passes_only_with_the_checker() {
    for (settings, verdict) in [(CHECKER, "AC"), ("", "WA")] {
        two_routes(settings, "2\nRD\n")
            .test(&[&solution("accepted/down_first.c")])
            .is(verdict);
    }
}

#[test]
fn the_checker_says_what_is_wrong() {
    for (name, words) in [
        ("route_backwards.c", "the red marble is still on the board"),
        (
            "last_tilt_missing.c",
            "the count is 2, but the route has 1 tilt",
        ),
        ("first_route_found.c", "but the shortest has 2"),
    ] {
        test(&format!("wrong_answer/{name}"), "sample")
            .is("WA")
            .says(words);
    }
}

#[test]
fn a_stored_answer_that_can_be_beaten_is_a_judge_error() {
    two_routes(CHECKER, "3\nURD\n")
        .test(&["echo 2 RD"])
        .is("JE")
        .says("the jury's answer is wrong");
}

#[test]
fn stress_tells_other_routes_from_wrong_ones() {
    let right = stress("accepted/down_first.c");
    assert!(right.exits(0).json()["finding"].is_null());

    let wrong = stress("wrong_answer/up_and_down_swapped.c");
    let finding = wrong.exits(1).json()["finding"].take();
    let [expected, actual] = ["expected", "actual"].map(|side| finding[side].as_str().unwrap());
    assert_eq!(expected.lines().next(), actual.lines().next());
    assert_ne!(expected, actual);
}
