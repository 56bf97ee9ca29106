//! The bundled problem, judged as its users would.

use std::path::{Path, PathBuf};

use crate::desk::{Desk, have};

fn problem() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases/marble-escape-2")
}

fn submissions(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(problem().join("submissions").join(folder)).unwrap();
    let paths: Vec<_> = entries
        .map(|entry| entry.unwrap().path().display().to_string())
        .collect();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn the_stored_answers_are_the_references() {
    let problem = problem();
    Desk::new()
        .grader(&["expect", "--check", "-p", problem.to_str().unwrap()])
        .exits(0)
        .says("144 current");
}

#[test]
fn every_accepted_solution_gets_full_marks() {
    let (desk, problem) = (Desk::new(), problem());
    for solution in submissions("accepted") {
        let tool = match solution.rsplit('.').next().unwrap() {
            "cpp" => "g++",
            "go" => "go",
            "java" => "javac",
            "js" => "node",
            "py" => "python3",
            _ => "cc",
        };
        if have(&[tool]) {
            let run = desk.test(&[&solution, "-p", problem.to_str().unwrap()]);
            assert_eq!(run.is("AC").submission()["score"], 100.0);
        }
    }
}

#[test]
fn the_cases_catch_every_wrong_solution() {
    let (desk, problem) = (Desk::new(), problem());
    for (folder, verdict) in [("wrong_answer", "WA"), ("time_limit_exceeded", "TLE")] {
        for solution in submissions(folder) {
            desk.test(&[&solution, "-p", problem.to_str().unwrap(), "--fail-fast"])
                .is(verdict);
        }
    }
}

#[test]
fn debug_output_is_pointed_out() {
    let problem = problem();
    let solution = problem.join("submissions/wrong_answer/red_only_walk_with_debug_output.c");
    let run = Desk::new().test(&[solution.to_str().unwrap(), "-p", problem.to_str().unwrap()]);
    run.is("WA")
        .says("your last line is the answer: debug output?");
}
