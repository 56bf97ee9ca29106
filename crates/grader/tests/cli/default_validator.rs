//! The ICPC default validator, from a package's flags to the verdict.

use serde_json::json;

use crate::desk::Desk;

/// A legacy package with one case, on which `cat` prints `output`.
fn package(flags: &str, answer: &str, output: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "problem.yaml",
        format!("name: Echo\nvalidator_flags: '{flags}'\n"),
    );
    desk.write("data/secret/1.in", output);
    desk.write("data/secret/1.ans", answer);
    desk
}

#[test]
fn the_flags_reach_the_verdict_the_header_and_the_report() {
    let flags = "float_absolute_tolerance 2 float_relative_tolerance 1e-3";
    let run = package(flags, "Yes 10\n", "YES\n12").test(&["cat"]);
    run.is("AC")
        .says("compare tokens (ICPC)")
        .says("absolute tolerance 2e0");
    let rules = json!({
        "mode": "tokens", "ignore_case": true, "float_tolerance": null,
        "dialect": "icpc", "absolute_tolerance": 2.0, "relative_tolerance": 1e-3,
    });
    assert_eq!(run.json()["problem"]["compare"], rules);
    package(flags, "Yes 10\n", "YES 13\n")
        .test(&["cat"])
        .is("WA");
}

#[test]
fn options_override_a_package() {
    let spaces = "space_change_sensitive";
    let absolute = "float_absolute_tolerance 1";
    for (flags, output, options, verdicts) in [
        ("case_sensitive", "A 1\n", "--ignore-case", ["WA", "AC"]),
        (spaces, "a  1\n", "--compare tokens", ["WA", "AC"]),
        (spaces, "a 1.0\n", "--float-tolerance 0", ["WA", "AC"]),
        ("", "a\n1\n", "--compare lines", ["AC", "WA"]),
        ("", "A 1\n", "--compare lines", ["AC", "AC"]),
        ("", "A 1\n", "--compare exact", ["AC", "WA"]),
        (absolute, "a 2\n", "--compare exact", ["AC", "WA"]),
        (absolute, "a 2\n", "--float-tolerance 0.1", ["AC", "WA"]),
    ] {
        let desk = package(flags, "a 1\n", output);
        desk.test(&["cat"]).is(verdicts[0]);
        desk.test(&Vec::from_iter(
            ["cat"].into_iter().chain(options.split(' ')),
        ))
        .is(verdicts[1]);
    }
}

#[test]
fn a_bad_flag_names_its_file() {
    package("float_tolerance", "", "")
        .grader(&["test", "cat"])
        .exits(2)
        .says("problem.yaml")
        .says("float_tolerance has no value");
}

#[test]
fn problem_toml_has_no_keys_for_these_rules() {
    for key in ["dialect = 'icpc'", "absolute_tolerance = 1.0"] {
        let desk = Desk::with_case("", "");
        desk.write("problem.toml", format!("[compare]\n{key}\n"));
        desk.grader(&["test", "cat"]).exits(2);
    }
}
