//! `grader test --watch`.

use std::fs::File;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use crate::desk::{Desk, GRADER};
use crate::fixtures::{echo_cases, read, script, wait_until};

const RESTING: &str = "watching for changes";

struct Watcher<'a> {
    desk: &'a Desk,
    grader: Child,
    rounds: usize,
}

impl<'a> Watcher<'a> {
    /// Starts a watcher whose output and report go among the files that it watches.
    fn start(desk: &'a Desk, program: &str) -> Self {
        let log = File::create(desk.path("log")).unwrap();
        let mut command = desk.command(GRADER);
        command.args(["test", program, "--watch", "--json", "report.json"]);
        let grader = command
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        Self {
            desk,
            grader,
            rounds: 0,
        }
    }

    /// The text of the next round that says `words`. A slow write may cause one before it.
    #[track_caller]
    fn round(&mut self, words: &str) -> String {
        loop {
            self.rounds += 1;
            wait_until(words, || {
                read(self.desk, "log").matches(RESTING).count() >= self.rounds
            });
            let log = read(self.desk, "log");
            let round = log.split(RESTING).nth(self.rounds - 1).unwrap();
            if round.contains(words) {
                return round.into();
            }
        }
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let _ = self.grader.kill();
        let _ = self.grader.wait();
    }
}

#[test]
fn changes_rerun_the_last_failures_first() {
    let desk = echo_cases(&["1", "2", "3"]);
    script(&desk, "sol", "tr 3 x");
    let mut watcher = Watcher::start(&desk, "./sol");
    watcher.round("2 of 3 passed");

    script(
        &desk,
        "sol",
        "read n; [ $n = 1 ] && exit 1; [ $n = 3 ] || echo $n",
    );
    let round = watcher.round("1 of 3 passed");
    assert!(
        round.find("WA   3").unwrap() < round.find("RE   1").unwrap(),
        "{round}"
    );
    // The verdict is still that of the first case that fails.
    assert!(
        round.contains("RE   1 of 3 passed") && round.contains("sol changed"),
        "{round}"
    );

    desk.write("cases/9.out", "9\n");
    watcher.round("has no input");
    desk.write("cases/9.in", "9\n");
    watcher.round("2 of 4 passed");

    kill_process(Pid::from_child(&watcher.grader), Signal::INT).unwrap();
    assert_eq!(watcher.grader.wait().unwrap().code(), Some(130));
}

#[test]
fn a_header_is_watched_through_a_compile_error() {
    let desk = echo_cases(&["1"]);
    desk.write(
        "sol.c",
        "#include <stdio.h>\n#include \"answer.h\"\nint main() { puts(ANSWER); }",
    );
    desk.write("answer.h", "#error unfinished");
    let mut watcher = Watcher::start(&desk, "sol.c");
    watcher.round("unfinished");
    desk.write("answer.h", "#define ANSWER \"1\"");
    assert!(watcher.round("1 of 1 passed").contains("answer.h changed"));
}

#[test]
fn a_packages_settings_are_watched() {
    let desk = Desk::new();
    desk.write("problem.yaml", "");
    desk.write("data/secret/1.in", "yes\n");
    desk.write("data/secret/1.ans", "YES\n");
    let mut watcher = Watcher::start(&desk, "cat");
    watcher.round("1 of 1 passed");
    desk.write("problem.yaml", "validator_flags: case_sensitive");
    assert!(
        watcher
            .round("0 of 1 passed")
            .contains("problem.yaml changed")
    );
    desk.write("data/secret/testdata.yaml", "grading: custom");
    watcher.round("custom graders are not supported");
}

#[test]
fn a_checkers_data_and_a_shared_header_are_watched() {
    let desk = echo_cases(&["1"]);
    desk.write("problem.toml", "library = ['lib']\nchecker = { program = 'tools/check.sh tools/wanted.txt', protocol = 'testlib' }");
    script(&desk, "tools/check.sh", "cmp -s \"$1\" \"$3\"");
    desk.write("tools/wanted.txt", "a\n");
    desk.write("lib/answer.h", "#define ANSWER \"a\"");
    desk.write(
        "src/sol.c",
        "#include <stdio.h>\n#include <answer.h>\nint main() { puts(ANSWER); }",
    );
    let mut watcher = Watcher::start(&desk, "src/sol.c");
    watcher.round("1 of 1 passed");
    desk.write("tools/wanted.txt", "b\n");
    assert!(
        watcher
            .round("0 of 1 passed")
            .contains("wanted.txt changed")
    );
    desk.write("lib/answer.h", "#define ANSWER \"b\"");
    assert!(watcher.round("1 of 1 passed").contains("answer.h changed"));
}
