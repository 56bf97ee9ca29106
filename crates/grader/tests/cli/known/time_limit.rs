//! The limit of a package that states none.
//!
//! The programs spin until their own CPU clock shows a time, and the steps between limits are far
//! larger than any overhead, so load changes nothing.

use serde_json::Value;

use super::{package, solution, verify};
use crate::desk::{Desk, Run};

/// A limit is ten seconds for every 400 ms of the slowest run.
const LEGACY: &str = "limits:\n  time_multiplier: 25\n  time_resolution: 10";
const CURRENT: &str = "problem_format_version: 2025-09
limits:\n  time_resolution: 10\n  time_multipliers: {ac_to_time_limit: 25}";
const CASES: [&str; 2] = ["sample/0", "secret/1"];

/// C that echoes its input, after that many times `ms` of CPU time.
pub(super) fn burning(ms: u32) -> String {
    format!(
        "#include <stdio.h>\n#include <time.h>\nint main(void) {{ int n; scanf(\"%d\", &n);
        while (clock() < n * {ms}L * (CLOCKS_PER_SEC / 1000)); printf(\"%d\\n\", n); }}"
    )
}

fn limit(run: &Run) -> Value {
    run.submission()["limits"]["cpu_ms"].take()
}

fn inference(run: &Run) -> String {
    let line = run
        .stderr
        .lines()
        .find(|line| line.contains("states no time limit"));
    line.unwrap_or_default().into()
}

fn records(desk: &Desk) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(desk.root.join("cache/v1/measurements"));
    Vec::from_iter(
        entries
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path()),
    )
}

#[test]
fn it_is_measured_once_on_all_the_cases_and_again_when_they_change() {
    let desk = package(LEGACY, &CASES);
    desk.write("submissions/accepted/slow.c", burning(450));
    desk.write("submissions/wrong_answer/slower.c", burning(900));
    let first = desk.test(&["cat", "--filter", "sample"]);
    assert_eq!(
        limit(first.is("AC").says("by accepted/slow.c on secret/1")),
        20_000.0
    );
    assert!(
        first.json()["notices"]
            .to_string()
            .contains("so it is 20 s")
    );

    // Only a record that is read back can make the same program seem slower.
    let [record] = &records(&desk)[..] else {
        panic!("there is one measurement");
    };
    let mut kept: Value = serde_json::from_slice(&std::fs::read(record).unwrap()).unwrap();
    kept["slowest"]["cpu"] = serde_json::json!({"secs": 2, "nanos": 0});
    std::fs::write(record, kept.to_string()).unwrap();
    assert_eq!(limit(&desk.test(&["cat"])), 50_000.0);
    desk.write("class/ann.c", burning(0));
    let graded = desk.grader(&["grade", "class", "-o", "marks", "--json", "-"]);
    assert_eq!(limit(graded.exits(0)), 50_000.0);
    assert_eq!(
        limit(verify(&desk, &[]).says("other commands keep to 50 s")),
        20_000.0
    );
    assert_eq!(limit(&desk.test(&["cat"])), 50_000.0);

    desk.write("data/secret/1.in", "0\n");
    assert_eq!(limit(&desk.test(&["cat"])), 10_000.0);
    desk.write("submissions/accepted/slow.c", burning(1));
    desk.test(&["cat"]);
    assert_eq!(records(&desk).len(), 3);
}

#[test]
fn a_stated_limit_needs_no_measurement() {
    let desk = package(LEGACY, &CASES);
    solution(&desk, "accepted/a.sh", &[]);
    let flagged = desk.test(&["cat", "-t", "3"]);
    desk.write("problem.toml", "[limits]\ntime = 3");
    for run in [flagged, desk.test(&["cat"])] {
        assert_eq!(
            (limit(&run), inference(&run)),
            (3000.0.into(), String::new())
        );
    }
    assert_eq!(records(&desk).len(), 0);
}

#[test]
fn in_2025_every_run_that_may_not_time_out_counts() {
    let desk = package(CURRENT, &CASES);
    solution(&desk, "accepted/a.sh", &[]);
    desk.write("submissions/wrong_answer/slow.c", burning(450));
    for (rules, expected) in [
        ("", 20_000.0),
        ("wrong_answer: {use_for_time_limit: false}", 10_000.0),
        (
            "wrong_answer: {permitted: [AC, WA, TLE], sample: {permitted: [AC]}}",
            10_000.0,
        ),
        (
            "wrong_answer: {permitted: [AC, WA, TLE], secret: {use_for_time_limit: lower}}",
            20_000.0,
        ),
    ] {
        desk.write("submissions/submissions.yaml", rules);
        assert_eq!(limit(&desk.test(&["cat"])), expected, "{rules}");
    }
}

#[test]
fn the_default_applies_until_a_solution_can_run() {
    let desk = package(LEGACY, &CASES);
    let language = "[languages.rare]\nextensions = ['rare']\nrun = 'rare-shell {source}'";
    desk.write("problem.toml", language);
    desk.write("submissions/accepted/a.rare", "read n; echo $n");
    desk.write("submissions/accepted/broken.c", "int main(");
    let run = desk.test(&["cat"]);
    assert_eq!(limit(run.is("AC").says("the default of 2 s")), 2000.0);

    solution(&desk, "accepted/b.sh", &[]);
    let run = desk.test(&["cat"]);
    assert_eq!(
        limit(run.says("(language not installed): accepted/a.rare")),
        10_000.0
    );

    let tools = desk.root.join("tools/bin");
    std::fs::create_dir_all(&tools).unwrap();
    std::fs::copy("/bin/sh", tools.join("rare-shell")).unwrap();
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let mut command = desk.command(crate::desk::GRADER);
    let run = Run::of(command.env("PATH", path).args(["test", "cat"]));
    assert!(!inference(run.says("so it is 10 s")).contains("not installed"));
}
