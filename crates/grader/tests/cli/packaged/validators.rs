use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::{CURRENT, DOUBLE, package};
use crate::desk::{Desk, GRADER, Run};

fn with_validators(validators: &[(&str, &str)]) -> Desk {
    let desk = package(CURRENT);
    desk.write("pkg/submissions/accepted/a.py", DOUBLE);
    for (name, source) in validators {
        desk.write(format!("pkg/input_validators/{name}"), source);
    }
    desk
}

fn verify(desk: &Desk, more: &[&str]) -> Run {
    desk.grader(&[&["verify", "-p", "pkg", "--json", "-"], more].concat())
}

/// The first check is that of the inputs.
fn inputs_check(run: &Run) -> Value {
    run.json()["checks"][0].take()
}

#[test]
fn all_must_accept_with_42_unless_a_flag_replaces_them() {
    let desk = with_validators(&[("a.sh", "exit 42"), ("b.py", "exit(42)")]);
    verify(&desk, &[]).exits(0).says("all 2 validators accept");
    desk.write("pkg/input_validators/b.py", "exit('too large')");
    verify(&desk, &[]).exits(1).says("b.py: too large");
    desk.write("pkg/input_validators/b.py", "");
    verify(&desk, &[])
        .exits(1)
        .says("b.py: exit code 0, but only 42");
    verify(&desk, &["--validator", "true"]).exits(0);
}

#[test]
fn each_gets_its_own_arguments_and_then_those_of_the_case() {
    let wants =
        |args| format!("import sys\nexit(42 if sys.argv[1:] == {args} else repr(sys.argv))");
    let (strict, loose) = (wants("['--max', '2', 'x']"), wants("['x']"));
    let desk = with_validators(&[("strict.py", &strict), ("loose/__main__.py", &loose)]);
    let settings = "args: [x]\ninput_validator_args:\n  strict: [--max, '{{factor}}']\n";
    desk.write("pkg/data/secret/test_group.yaml", settings);
    verify(&desk, &[]).exits(0).says("all 2 validators accept");
}

#[test]
fn one_that_cannot_run_never_passes_and_nothing_is_shrunk_without_one() {
    let desk = with_validators(&[("v.viva", "<x>")]);
    let run = verify(&desk, &[]);
    run.exits(0).says("the validator v.viva is not run: VIVA");
    assert_eq!(inputs_check(&run)["status"], "skipped");

    desk.write("wrong.py", "print(0)");
    let found = || {
        let stress = [
            "stress", "wrong.py", "-p", "pkg", "--from", "secret/1", "--json", "-",
        ];
        desk.grader(&stress)
            .exits(1)
            .says("v.viva is not run")
            .json()["finding"]["input"]
            .take()
    };
    assert_eq!(found(), "21\n");
    desk.write(
        "pkg/input_validators/v.py",
        "exit(42 if int(input()) > 0 else 43)",
    );
    assert_eq!(found(), "1\n");
    assert_eq!(inputs_check(&verify(&desk, &[]))["status"], "skipped");
}

#[test]
fn a_checktestdata_file_is_run_by_the_tool_on_path() {
    let desk = with_validators(&[("v.ctd", "21\n")]);
    desk.write("pkg/data/secret/test_group.yaml", "args: [x]\n");
    let stand_in = "#!/bin/sh\n[ $# = 1 ] && [ \"$(cat)\" = \"$(cat \"$1\")\" ]\n";
    let tool = desk.write("../tools/bin/checktestdata", stand_in);
    std::fs::set_permissions(&tool, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        desk.root.join("tools/bin").display(),
        std::env::var("PATH").unwrap()
    );
    let verify = || {
        Run::of(
            desk.command(GRADER)
                .env("PATH", &path)
                .args(["verify", "-p", "pkg"]),
        )
    };
    verify().exits(0).says("the validator accepts every input");
    desk.write("pkg/input_validators/v.ctd", "20\n");
    verify().exits(1).says("v.ctd: exit code 1");
}
