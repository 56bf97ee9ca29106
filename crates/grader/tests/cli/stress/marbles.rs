//! Stress tests of the bundled problem's wrong solutions.

use std::path::Path;

use super::{finding, input, stress};
use crate::desk::{Desk, Run};
use crate::setter::follow_advice;

fn marbles(desk: &Desk, solution: &str, args: &[&str]) -> Run {
    let problem = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases/marble-escape-2");
    let solution = problem.join("submissions/wrong_answer").join(solution);
    let named = [solution.to_str().unwrap(), "-p", problem.to_str().unwrap()];
    stress(desk, &[&named, args].concat())
}

fn cells(board: &str) -> usize {
    board.lines().skip(1).map(str::len).sum()
}

#[test]
fn both_dropping_comes_down_to_the_same_small_board_at_any_number_of_jobs() {
    let desk = Desk::new();
    let run = |jobs| marbles(&desk, "both_dropping_wins.c", &["--runs", "30", "-j", jobs]);
    let first = run("1");
    assert!(cells(&input(&first)) <= 20, "{}", first.text());
    assert_eq!(first.json()["timed_out"], false);
    for jobs in ["2", "5"] {
        assert_eq!(run(jobs).json(), first.json());
    }
    let replayed = follow_advice(&desk, &first);
    let board = input(&first).replace('\n', "\n    ");
    replayed.exits(1).says(board.trim_end());
}

#[test]
fn a_slip_at_the_eleventh_tilt_is_found() {
    let run = marbles(
        &Desk::new(),
        "eleven_in_first_direction.c",
        &["--seed", "230", "--runs", "20"],
    );
    let finding = finding(&run);
    assert_eq!([&finding["expected"], &finding["actual"]], ["-1\n", "11\n"]);
}
