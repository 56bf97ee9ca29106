//! CMS tasks, with real checkers, graders and managers.

use crate::desk::{Desk, contained_levels};

/// Two subtasks, of 30 and 70 points, in which a number is to be doubled.
fn task(settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "task/task.yaml",
        format!("name: twice\ntime_limit: 1\nmemory_limit: 128\nn_input: 2\n{settings}"),
    );
    desk.write("task/gen/GEN", "#ST: 30\n1\n#ST: 70\n2\n");
    for (index, number) in [1, 50].into_iter().enumerate() {
        desk.write(
            format!("task/input/input{index}.txt"),
            format!("{number}\n"),
        );
        desk.write(
            format!("task/output/output{index}.txt"),
            format!("{}\n", 2 * number),
        );
    }
    desk
}

fn score(desk: &Desk, args: &[&str]) -> f64 {
    let run = desk.test(&[args, &["-p", "task"]].concat());
    run.submission()["score"]
        .as_f64()
        .unwrap_or_else(|| panic!("{}", run.text()))
}

#[test]
fn a_batch_task_has_files_and_defines_eval() {
    let desk = task("");
    desk.write(
        "a.c",
        r#"#include <stdio.h>
int main(void) {
#ifdef EVAL
    freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout);
#endif
    int n; scanf("%d", &n); printf("  %d \n\n", n + 1);
}"#,
    );
    assert_eq!(score(&desk, &["a.c"]), 30.0);
}

#[test]
fn a_grader_calls_the_submission_and_a_checker_scores_it() {
    let desk = task("infile: ''\noutfile: ''\n");
    desk.write(
        "task/sol/grader.py",
        "import twice\nprint(twice.twice(int(input())))",
    );
    desk.write("task/sol/solution.py", "def twice(n): return 2 * n");
    desk.write("task/check/checker.py", "import sys\nanswer, got = (int(open(f).read()) for f in sys.argv[2:])\nprint(1 if got == answer else 0.5)");
    desk.write("mine.py", "def twice(n): return n + 1");
    assert_eq!(score(&desk, &["mine.py"]), 65.0);
    desk.grader(&["verify", "-p", "task"])
        .exits(0)
        .says("solution.py");
    desk.write("a.c", "int main(void) {}");
    desk.test(&["a.c", "-p", "task"]).is("CE");
}

const MANAGER: &str = r#"#include <stdio.h>
int main(int argc, char **argv) {
    FILE *to = fopen(argv[2], "w"), *from = fopen(argv[1], "r");
    int n, got = 0;
    fscanf(fopen("input.txt", "r"), "%d", &n);
    fprintf(to, "%d\n", n); fflush(to);
    fscanf(from, "%d", &got);
    puts(got == 2 * n ? "1" : "0");
    fputs(got == 2 * n ? "translate:success" : "not twice", stderr);
}"#;

#[test]
fn a_manager_talks_to_a_stub_through_named_pipes_at_every_level() {
    let desk = task("");
    desk.write("task/check/manager.c", MANAGER);
    desk.write("task/sol/stub.py", "import sys, twice\nr = open(sys.argv[1])\nw = open(sys.argv[2], 'w')\nprint(twice.twice(int(r.readline())), file=w, flush=True)");
    desk.write("a.py", "def twice(n): return n + 1");
    for level in contained_levels().into_iter().chain(["off"]) {
        assert_eq!(score(&desk, &["a.py", "--sandbox", level]), 30.0, "{level}");
    }
    // These end before they open a pipe, which must not leave the manager waiting.
    for (source, verdict) in [("raise ValueError", "RE"), ("import os\nos._exit(0)", "WA")] {
        desk.write("a.py", source);
        desk.test(&["a.py", "-p", "task"]).is(verdict);
    }
}

#[test]
fn without_a_stub_the_program_uses_its_standard_streams() {
    let desk = task("");
    desk.write("task/check/manager.c", MANAGER);
    desk.write("a.py", "print(2 * int(input()))");
    assert_eq!(score(&desk, &["a.py"]), 100.0);
    desk.write("a.py", "input()\ninput()");
    desk.test(&["a.py", "-p", "task", "-t", "0.3", "--fail-fast"])
        .is("TLE")
        .says("flush");
    desk.write("task/check/manager.c", "int main(void) { return 1; }");
    desk.write("a.py", "pass");
    desk.test(&["a.py", "-p", "task"]).is("JE");
}

#[test]
fn an_output_only_task_takes_files_under_their_cms_names() {
    let desk = task("output_only: true\n");
    desk.write("mine/output_001.txt", "100");
    assert_eq!(score(&desk, &["mine"]), 70.0);
    assert_eq!(score(&desk, &["mine/output_001.txt"]), 70.0);
    assert_eq!(score(&desk, &["task/output"]), 100.0);
}
