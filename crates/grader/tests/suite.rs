//! `oj_grader::Suite` as Cargo and nextest drive it. This executable starts itself as the suite under test.

use std::env;
use std::fs;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

const IS_SUITE: &str = "GRADER_TEST_IS_SUITE";

fn main() -> ExitCode {
    oj_sandbox::supervise_if_asked();
    if env::var_os(IS_SUITE).is_some() {
        return oj_grader::Suite::new()
            .problem("echo", ["cat"])
            .problem("gone", ["cat"])
            .run();
    }
    let test = Trial::test(
        "each_case_is_a_test_that_can_be_listed_chosen_and_updated",
        || {
            each_case_is_a_test();
            Ok(())
        },
    );
    libtest_mimic::run(&Arguments::from_args(), vec![test]).exit_code()
}

fn each_case_is_a_test() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join("echo").join(name);
    fs::create_dir(path("")).unwrap();
    for (name, text) in [
        ("1.in", "a\n"),
        ("1.out", "a\n"),
        ("10.in", "b\n"),
        ("10.out", "stale\n"),
        ("2.in", "c\n"),
    ] {
        fs::write(path(name), text).unwrap();
    }
    let check = |args: &str, update: &str, passes: bool, words: &[&str]| {
        let mut suite = Command::new(env::current_exe().unwrap());
        suite
            .current_dir(&folder)
            .args(args.split_whitespace())
            .env(IS_SUITE, "1");
        let output = suite
            .env("GRADER_UPDATE", update)
            .env("GRADER_CACHE_DIR", folder.path().join("cache"))
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success() == passes && words.iter().all(|it| text.contains(it)),
            "{args}: {text}"
        );
    };
    check(
        "--list --format terse",
        "",
        true,
        &["echo/1: test\necho/2: test\necho/10: test\ngone: test\n"],
    );
    check("--exact echo/1 --nocapture", "", true, &["1 passed"]);
    check(
        "",
        "0",
        false,
        &[
            "1 passed; 3 failed",
            "expected \"stale\", got \"b\"",
            "2.in has no answer",
        ],
    );
    assert!(!path("2.out").exists());
    check("echo", "1", true, &["3 passed"]);
    assert_eq!(
        ["10.out", "2.out"].map(|name| fs::read_to_string(path(name)).unwrap()),
        ["b\n", "c\n"]
    );
    check("echo", "", true, &["3 passed"]);
}
