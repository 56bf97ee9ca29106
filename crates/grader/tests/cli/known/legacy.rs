//! Legacy packages, and DOMjudge's additions to them.

use super::{SPIN, echo_but, ids, package, remarks, solution, verify};
use crate::desk::Desk;

const CASES: [&str; 3] = ["sample/1", "secret/2", "secret/3"];
const WRONG: &str = "echo no";
const CRASH: &str = "exit 1";

#[test]
fn a_label_is_that_of_the_first_failure_unless_judging_goes_on() {
    let desk = package("name: Echo", &CASES);
    solution(&desk, "accepted/right.sh", &[]);
    solution(
        &desk,
        "wrong_answer/wrong_first.sh",
        &[("2", WRONG), ("3", CRASH)],
    );
    solution(
        &desk,
        "wrong_answer/crash_first.sh",
        &[("2", CRASH), ("3", WRONG)],
    );
    solution(
        &desk,
        "run_time_error/wrong_first.sh",
        &[("2", WRONG), ("3", CRASH)],
    );
    solution(&desk, "run_time_error/right.sh", &[]);
    assert_eq!(
        remarks(verify(&desk, &["-t", "5"]).exits(1), "solutions"),
        [
            "failed wrong_answer/crash_first.sh",
            "failed run_time_error/right.sh",
            "warning run_time_error/wrong_first.sh"
        ]
    );
    desk.write("data/testdata.yaml", "on_reject: continue");
    assert_eq!(
        remarks(verify(&desk, &["-t", "5"]).exits(1), "solutions"),
        [
            "failed wrong_answer/crash_first.sh",
            "failed wrong_answer/wrong_first.sh",
            "failed run_time_error/right.sh"
        ]
    );
}

#[test]
fn a_partial_solution_is_accepted_as_a_whole_for_less_than_the_best_score() {
    let desk = package("type: scoring", &CASES);
    desk.write(
        "data/secret/testdata.yaml",
        "on_reject: continue\ngrader_flags: always_accept",
    );
    solution(&desk, "partially_accepted/half.sh", &[("2", WRONG)]);
    solution(&desk, "partially_accepted/right.sh", &[]);
    solution(&desk, "partially_accepted/sample.sh", &[("1", WRONG)]);
    let run = verify(&desk, &["-t", "5"]);
    assert_eq!(
        remarks(run.exits(1).says("earns the best score"), "solutions"),
        [
            "failed partially_accepted/right.sh",
            "failed partially_accepted/sample.sh"
        ]
    );
}

#[test]
fn other_folders_go_by_their_name_or_by_a_comment() {
    let desk = package("name: Echo", &CASES);
    let tagged = |id: &str, results: &str, slips: &[(&str, &str)]| {
        let text = format!("# @EXPECTED_RESULTS@: {results}\r\n{}", echo_but(slips));
        desk.write(format!("submissions/{id}"), text);
    };
    tagged("accepted/folder_wins.sh", "WRONG-ANSWER", &[]);
    tagged("mixed/either.sh", "correct, TIMELIMIT", &[]);
    tagged(
        "mixed/crash.sh",
        "RUN_TIME_ERROR,NO-OUTPUT",
        &[("3", CRASH)],
    );
    tagged("mixed/neither.sh", "CORRECT,RUN-ERROR", &[("3", WRONG)]);
    tagged("mixed/unsure.sh", "CHECK-MANUALLY", &[]);
    solution(&desk, "mixed/untagged.sh", &[]);
    solution(&desk, "no_output/mute.sh", &[("*", "true")]);
    solution(&desk, "compiler_error/builds.sh", &[]);
    desk.write("submissions/compiler_error/broken.c", "int main(");
    let run = verify(&desk, &["-t", "5"]);
    run.says("not checked: mixed/unsure.sh, mixed/untagged.sh in");
    assert_eq!(
        remarks(run.exits(1), "solutions"),
        ["failed compiler_error/builds.sh", "failed mixed/neither.sh"]
    );
    assert_eq!(ids(&run).len(), 7);
}

#[test]
fn a_solution_in_a_language_that_is_not_installed_is_not_run() {
    let native = Desk::with_case("1\n", "1\n");
    for desk in [package("name: Echo", &CASES), native] {
        let language = "[languages.rare]\nextensions = ['rare']\nrun = 'no-such-tool {source}'";
        desk.write("problem.toml", language);
        desk.write("submissions/accepted/a.rare", "");
        let run = verify(&desk, &[]);
        assert_eq!(
            remarks(run.exits(0).says("not run: "), "solutions"),
            ["warning accepted/a.rare"]
        );
        assert_eq!(run.submission()["verdict"], "SKIP");
    }
}

#[test]
fn a_sample_may_be_a_secret_case_too() {
    let desk = package("name: Echo", &["sample/1", "secret/1", "secret/2"]);
    let run = verify(&desk, &[]);
    assert_eq!(remarks(run.exits(0), "inputs_distinct"), [""; 0]);
    desk.write("data/secret/2.in", "1\n");
    let run = verify(&desk, &[]);
    assert_eq!(
        remarks(run.exits(0), "inputs_distinct"),
        ["warning secret/2"]
    );
}

#[test]
fn a_slow_solution_must_be_slow_by_a_margin() {
    let desk = package("limits:\n  time_safety_margin: 5", &["secret/1"]);
    solution(&desk, "time_limit_exceeded/endless.sh", &[("1", SPIN)]);
    desk.write(
        "submissions/time_limit_exceeded/near.c",
        super::time_limit::burning(400),
    );
    let run = verify(&desk, &["-t", "0.2"]);
    assert_eq!(remarks(run.exits(0), "solutions"), [""; 0]);
    assert_eq!(
        remarks(&run, "time_limit"),
        ["warning time_limit_exceeded/near.c"]
    );
}
