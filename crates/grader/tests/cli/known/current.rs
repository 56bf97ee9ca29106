//! 2025-09 packages, and their submissions.yaml.

use super::{echo_but, ids, remarks, solution, verify};
use crate::desk::Desk;

const CASES: [&str; 4] = ["sample/1", "secret/a/2", "secret/b/3", "secret/b/4"];
const WRONG: &str = "echo no";
const CRASH: &str = "exit 1";
const RULES: &str = "submissions/submissions.yaml";

fn package(more: &str) -> Desk {
    let metadata = format!("problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n{more}");
    super::package(&metadata, &CASES)
}

#[test]
fn every_case_counts_and_a_folder_s_own_entry_replaces_its_default() {
    let desk = package("");
    let mixed = [("2", WRONG), ("3", CRASH)];
    for folder in [
        "rejected",
        "wrong_answer",
        "run_time_error",
        "brute_force",
        "other",
    ] {
        solution(&desk, &format!("{folder}/mixed.sh"), &mixed);
    }
    solution(&desk, "brute_force/crash.sh", &[("3", CRASH)]);
    solution(&desk, "rejected/right.sh", &[]);
    let mut failures = vec![
        "failed wrong_answer/mixed.sh",
        "failed run_time_error/mixed.sh",
        "failed brute_force/mixed.sh",
        "failed rejected/right.sh",
    ];
    let run = verify(&desk, &[]);
    assert_eq!(
        remarks(run.exits(1).says("not checked: other in"), "solutions"),
        failures
    );
    let wider = "{permitted: [AC, WA, RTE]}";
    desk.write(
        RULES,
        format!("wrong_answer: {wider}\nrun_time_error/*: {wider}"),
    );
    failures.remove(0);
    assert_eq!(remarks(&verify(&desk, &[]), "solutions"), failures);
}

#[test]
fn verdicts_and_scores_can_be_demanded_of_groups() {
    let desk = package("type: scoring");
    desk.write("data/secret/a/test_group.yaml", "max_score: 40");
    desk.write(
        "data/secret/b/test_group.yaml",
        "max_score: 60\nscore_aggregation: sum",
    );
    for name in ["fits", "total", "group", "early", "unseen"] {
        solution(&desk, &format!("some/{name}.sh"), &[("4", WRONG)]);
    }
    desk.write(
        RULES,
        "some/{fits,total}.sh:
  '{sample,secret/a}': {permitted: [AC]}
  secret/*/4: {required: [WA]}
  secret/b: {score: 30}
  secret: {score: [69, 70]}
some/total.sh: {score: 100}
some/group.sh:
  secret/*: {score: [35, 60]}
some/early.sh:
  secret/b: {permitted: [AC]}
some/unseen.sh:
  secret/*/3: {required: [WA]}
",
    );
    let run = verify(&desk, &[]);
    assert_eq!(
        remarks(run.exits(1).says("earns 70 points"), "solutions"),
        ["early", "group", "total", "unseen"].map(|name| format!("failed some/{name}.sh"))
    );
    solution(&desk, "partially_accepted/part.sh", &[("4", WRONG)]);
    solution(&desk, "partially_accepted/all.sh", &[]);
    assert_eq!(
        remarks(&verify(&desk, &[]), "solutions")[..2],
        ["failed partially_accepted/all.sh", "failed some/early.sh"]
    );
    // The case that would show the fault may be one of those left out.
    let run = verify(&desk, &["--filter", "secret/a"]);
    assert!(!remarks(run.exits(0), "solutions").is_empty());
}

#[test]
fn a_message_is_sought_in_all_that_the_validator_says() {
    let desk = package("");
    desk.write(
        "output_validator/check.sh",
        "read n; printf 'first line\\nsaw %s\\n' $n > $3/judgemessage.txt; exit 42",
    );
    for name in ["said", "elsewhere", "unsaid"] {
        solution(&desk, &format!("accepted/{name}.sh"), &[]);
    }
    desk.write(
        RULES,
        "'*/said.sh': {message: saw 3}\n'*/unsaid.sh': {message: Saw 3}\n\
         '*/elsewhere.sh': {sample: {message: saw 3}}",
    );
    assert_eq!(
        remarks(verify(&desk, &[]).exits(1), "solutions"),
        ["failed accepted/elsewhere.sh", "failed accepted/unsaid.sh"]
    );
}

#[test]
fn the_model_solution_is_the_reference_in_its_stated_language() {
    let desk = package("");
    solution(&desk, "accepted/a.sh", &[("*", "echo first")]);
    desk.write("submissions/accepted/model/main.sh", "echo main");
    desk.write("submissions/accepted/model/start.sh", echo_but(&[]));
    desk.write("submissions/accepted/plain", echo_but(&[]));
    desk.write(
        RULES,
        "accepted/model: {model_solution: true, entrypoint: start.sh}\n\
         accepted/plain: {language: bash, authors: A. Setter}",
    );
    desk.grader(&["expect", "--check"]).exits(0);
    let run = verify(&desk, &[]);
    assert_eq!(remarks(run.exits(1), "solutions"), ["failed accepted/a.sh"]);
    assert_eq!(ids(&run).len(), 3);
}

#[test]
fn a_rule_that_cannot_hold_or_applies_to_nothing_is_an_error() {
    let desk = package("");
    solution(&desk, "accepted/a.sh", &[]);
    for (rules, code, words) in [
        (
            "accepted/*: {secret/b: {permitted: [WA]}}",
            2,
            "no verdict is permitted to accepted/a.sh on secret/b/3",
        ),
        (
            "accepted/*: {use_for_time_limit: upper}",
            2,
            "requires TLE of accepted/a.sh",
        ),
        (
            "accepted: {language: c}\n'*': {language: bash}",
            2,
            "language `c` and also `bash`",
        ),
        (
            "accepted:\n  permited: [AC]",
            2,
            "line 2: unknown key `permited`; did you mean `permitted`?",
        ),
        ("accepted: {required: [MLE]}", 2, "one of AC, WA, TLE, RTE"),
        ("accepted: {score: [2, 1]}", 2, "`score` must be a number"),
        ("'**/a.sh': {required: [AC]}", 2, "the pattern `**/a.sh`"),
        (
            "a.sh: {required: [AC]}",
            1,
            "`a.sh` in submissions.yaml matches no solution",
        ),
        ("accepted: {b: {required: [AC]}}", 1, "matches no case"),
        ("accepted: {secret/b/3: {score: 1}}", 1, "names no group"),
    ] {
        desk.write(RULES, rules);
        verify(&desk, &[]).exits(code).says(words);
        // With a stated limit, judging a program depends on none of it.
        desk.test(&["cat"]).is("AC");
    }
}

#[test]
fn the_validators_are_tried_on_the_package_s_own_examples() {
    let desk = package("");
    desk.write(
        "input_validators/range.sh",
        "read n; [ $n -le ${1:-9} ] && exit 42",
    );
    desk.write("data/invalid_input/large.in", "10\n");
    desk.write("data/invalid_input/narrow.in", "5\n");
    desk.write(
        "data/invalid_input/narrow.yaml",
        "input_validator_args: ['4']",
    );
    let example = |name: &str, input: &str, output: &str| {
        for (extension, text) in [("in", input), ("ans", "1.0"), ("out", output)] {
            desk.write(format!("data/{name}.{extension}"), format!("{text}\n"));
        }
    };
    example("invalid_output/off", "1", "2");
    example("valid_output/near", "1", "1.01");
    desk.write(
        "data/valid_output/test_group.yaml",
        "output_validator_args: [float_tolerance, 0.1]",
    );
    assert_eq!(remarks(verify(&desk, &[]).exits(0), "validators"), [""; 0]);

    desk.write("data/invalid_input/fine.in", "5\n");
    example("invalid_output/right", "1", "1.0");
    example("valid_output/far", "1", "2");
    example("valid_output/input", "10", "1");
    let expected = [
        "invalid_input/fine",
        "invalid_output/right",
        "valid_output/far",
        "valid_output/input",
    ];
    let expected = expected.map(|name| format!("failed {name}"));
    assert_eq!(remarks(verify(&desk, &[]).exits(1), "validators"), expected);

    std::fs::remove_file(desk.path("data/valid_output/test_group.yaml")).unwrap();
    desk.write(
        "output_validator/check.sh",
        "read n; case $n in 1*) exit 42; esac; exit 43",
    );
    assert_eq!(remarks(verify(&desk, &[]).exits(1), "validators"), expected);
}
