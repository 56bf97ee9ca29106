//! `--debug`, and the line that is found after a crash.

use crate::desk::{Desk, contained_levels, have};

const NULL_WRITE: &str = "#include <stdio.h>\nint *volatile p;\nint main(void) {\n#ifndef ONLINE_JUDGE\n  return 0;\n#endif\n  *p = 1;\n}\n";

#[test]
fn a_crash_is_run_again_with_sanitizers_and_keeps_its_verdict() {
    let desk = Desk::with_case("1\n", "1\n");
    desk.case("2", "2\n", "2\n");
    desk.write("sol.c", NULL_WRITE);
    for level in contained_levels() {
        let run = desk.test(&["sol.c", "--sandbox", level]);
        run.is("RE")
            .says("in a debug build: store to null pointer of type 'int' at sol.c:7: *p = 1;");
        assert!(
            run.case(0)["message"]
                .as_str()
                .unwrap()
                .starts_with("SIGSEGV")
        );
        assert_eq!(run.case(1)["hints"].as_array().unwrap().len(), 0);
    }
}

#[test]
fn a_student_is_shown_the_line_on_a_visible_case_also_after_a_regrade() {
    let desk = Desk::new();
    desk.case("hidden/1", "1\n", "1\n");
    desk.case("shown/1", "2\n", "2\n");
    desk.write("class/ada.c", NULL_WRITE);
    for counts in ["2 run", "0 run"] {
        desk.grader(&["grade", "class", "-o", "out"])
            .exits(0)
            .says(counts);
        assert!(
            desk.read("out/feedback/ada.txt")
                .contains("at ada.c:7: *p = 1;")
        );
    }
}

#[test]
fn debug_finds_what_the_judges_build_lets_through() {
    let desk = Desk::with_case("3\n", "ok\n");
    let source = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n  int unused, n; scanf(\"%d\", &n);\n  volatile int *a = malloc(n * sizeof(int));\n  a[n] = 1;\n  puts(\"ok\");\n}\n";
    desk.write("sol.c", source);
    desk.test(&["sol.c"]).is("AC");
    let run = desk.test(&["sol.c", "--debug"]);
    run.is("RE")
        .says("heap-buffer-overflow")
        .says("it crashed at sol.c:6: a[n] = 1;")
        .says("unused variable");
    assert_eq!(run.submission()["limits"]["cpu_ms"], 10_000.0);
    desk.write("local.c", NULL_WRITE);
    desk.grader(&["run", "local.c", "--debug"]).exits(0);
    desk.grader(&["run", "local.c"]).exits(1);

    // A sanitizer that the user has asked for has its report shown from the start.
    desk.write(
        "problem.toml",
        "languages.c.build = 'gcc -g -no-pie -fsanitize=address -o {exe} {sources}'",
    );
    desk.test(&["sol.c"])
        .is("RE")
        .says("WRITE of size 4")
        .says("sol.c:6");
}

#[test]
fn debug_turns_on_each_languages_own_checks() {
    let desk = Desk::with_case("", "");
    for (tool, file, source, words) in [
        (
            "g++",
            "v.cpp",
            "#include <vector>\nint main() {\n  std::vector<int> v(3);\n  v.reserve(9);\n  v[5] = 1;\n}\n",
            ["out-of-bounds index 5", "v.cpp:5: v[5] = 1;"],
        ),
        (
            "rustc",
            "o.rs",
            "fn main() {\n  let n = std::hint::black_box(0u8);\n  std::hint::black_box(n - 1);\n}\n",
            ["subtract with overflow", "o.rs:3: std::hint"],
        ),
        (
            "javac",
            "Main.java",
            "class Main { public static void main(String[] a) {\n  assert a.length > 0;\n} }\n",
            ["AssertionError", "Main.java:2: assert"],
        ),
        (
            "python3",
            "e.py",
            "import os\ndef f():\n  os.environ['ONLINE_JUDGE']\nf()\n",
            ["KeyError", "e.py:3: os.environ"],
        ),
    ] {
        if have(&[tool]) {
            desk.write(file, source);
            desk.test(&[file]).is("AC");
            desk.test(&[file, "--debug"])
                .is("RE")
                .says(words[0])
                .says(words[1]);
        }
    }
}

#[test]
fn standard_error_of_a_passing_case_is_shown_on_request() {
    let desk = Desk::with_case("", "1\n");
    desk.write(
        "sol.py",
        "import sys\nprint('thinking', file=sys.stderr)\nprint(1)\n",
    );
    assert!(!desk.test(&["sol.py"]).is("AC").text().contains("thinking"));
    let run = desk.test(&["sol.py", "--stderr"]);
    assert!(run.is("AC").stderr.contains("thinking"));
    assert_eq!(run.case(0)["stderr"], "thinking\n");
}

#[test]
fn a_program_that_uses_the_tasks_files_is_pointed_to_the_flags() {
    let desk = Desk::with_case("7\n", "7\n");
    let source = "#include <stdio.h>\nint main(void) {\n  int n = 0;\n  freopen(\"paint.in\", \"r\", stdin);\n  freopen(\"paint.out\", \"w\", stdout);\n  scanf(\"%d\", &n); printf(\"%d\\n\", n);\n}\n";
    desk.write("sol.c", source);
    desk.test(&["sol.c"])
        .is("WA")
        .says("--input-file paint.in")
        .says("--output-file paint.out");
    desk.test(&[
        "sol.c",
        "--input-file",
        "paint.in",
        "--output-file",
        "paint.out",
    ])
    .is("AC");
    desk.test(&["sol.c", "--input-file", "../x"])
        .exits(2)
        .says("not a plain file name");
}
