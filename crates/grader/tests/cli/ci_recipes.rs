//! The recipes under recipes/ci, on a project that passes and then regresses.

use std::fs;

use crate::desk::{Desk, GRADER, Run};

const RECIPES: [&str; 2] = [
    include_str!("../../../../recipes/ci/github.yml"),
    include_str!("../../../../recipes/ci/gitlab.yml"),
];

#[test]
fn a_regression_fails_the_job_and_is_in_the_file_that_the_job_keeps() {
    for recipe in RECIPES {
        // The last, since the report is kept at the end.
        let value = |key: &str| {
            recipe
                .lines()
                .rev()
                .find_map(|line| Some(line.split_once(key)?.1))
        };
        let arguments = value(" grader test ").unwrap();
        let kept = value(" junit: ").or(value(" path: "));
        let desk = Desk::new();
        desk.write("tests/1.in", "");
        desk.write("tests/1.out", "42\n");
        for (answer, code, failures) in [(42, 0, 0), (41, 1, 1)] {
            let source = format!("#include <stdio.h>\nint main(void) {{ puts(\"{answer}\"); }}");
            desk.write("src/main.c", source);
            let mut job = desk.command("sh");
            job.args(["-c", &format!("\"$0\" test {arguments}"), GRADER]);
            job.env("PROGRAM", value(" PROGRAM: ").unwrap());
            Run::of(job.env("CASES", value(" CASES: ").unwrap())).exits(code);
            let junit = fs::read_to_string(desk.path(kept.unwrap())).unwrap();
            let totals = format!("tests=\"1\" skipped=\"0\" failures=\"{failures}\"");
            assert!(junit.contains(&totals), "{junit}");
        }
    }
}
