use std::os::unix::fs::symlink;

use super::{CURRENT, DOUBLE, LEGACY, package, test};
use crate::desk::{Desk, have};

const ACCEPTED: &str = "pkg/submissions/accepted";

fn solution(desk: &Desk, name: &str, source: &str) -> String {
    desk.write(format!("{ACCEPTED}/{name}"), source);
    format!("{ACCEPTED}/{}", name.split('/').next().unwrap())
}

#[test]
fn a_solution_has_its_constants_and_none_of_its_neighbours() {
    let desk = package(CURRENT);
    solution(&desk, "fractions.py", "raise SystemExit(1)");
    let source = "import fractions\nprint(int(input()) * {{factor}})";
    test(&desk, &solution(&desk, "a.py", source)).is("AC");
}

#[test]
fn a_folder_starts_at_the_default_entry_point_and_all_its_sources_count() {
    let desk = package(CURRENT);
    solution(&desk, "py/solution.py", "print(input())");
    test(&desk, &solution(&desk, "py/__main__.py", DOUBLE)).is("AC");

    let main = "#include <cstdio>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", n * 2); }";
    test(&desk, &solution(&desk, "cc/main.C", main)).is("AC");
    let run = test(&desk, &solution(&desk, "cc/part.cc", "not C++"));
    assert_eq!(run.is("CE").submission()["language"], "cpp");
}

#[test]
fn headers_are_shared_by_link_and_by_path() {
    let desk = package(CURRENT);
    desk.write("pkg/lib/factor.h", "#define FACTOR {{factor}}\n");
    desk.write("pkg/lib/io.h", "#include <stdio.h>\n");
    let source = "#include \"factor.h\"\n#include \"../../../lib/io.h\"\n\
                  int main() { int n; scanf(\"%d\", &n); printf(\"%d\", n * FACTOR); }";
    let folder = solution(&desk, "a/a.c", source);
    symlink("../../../lib/factor.h", desk.path(&folder).join("factor.h")).unwrap();
    test(&desk, &folder).is("AC");
    desk.write("pkg/lib/factor.h", "#define FACTOR 3\n");
    test(&desk, &folder).is("WA");
}

#[test]
fn a_header_outside_the_package_is_not_fetched() {
    let desk = package(CURRENT);
    desk.write("mine.h", "int main() {}");
    let path = solution(&desk, "a.c", "#include \"../../../mine.h\"\n");
    let run = test(&desk, &path);
    if run.json()["sandbox"]["level"] != "off" {
        run.is("CE").says("mine.h");
    }
}

#[test]
fn an_unknown_language_is_named_and_is_no_compile_error() {
    let desk = package(LEGACY);
    for (name, title) in [
        ("a.scala", "Scala"),
        ("b/main.hs", "Haskell"),
        ("c.pl", "Prolog"),
    ] {
        let path = solution(&desk, name, "anything");
        test(&desk, &path).exits(3).says(title);
    }
}

#[test]
fn python_2_never_runs_under_python_3() {
    let desk = package(LEGACY);
    let declared = "#!/usr/bin/env python2\nprint(int(input()) * 85 / 42)\n";
    for (name, source) in [("a.py", declared), ("b.py", "print input() * 2\n")] {
        let run = test(&desk, &solution(&desk, name, source));
        match run.code {
            0 => assert_eq!(run.submission()["language"], "python2"),
            _ => drop(run.is("JE").says("`python2`")),
        }
    }
    test(&desk, &solution(&desk, "c.py", DOUBLE)).is("AC");
}

#[test]
fn scripts_build_a_checker_though_they_are_not_executable() {
    let desk = package(CURRENT);
    desk.write("sol.py", DOUBLE);
    let checker = |name: &str, text: &str| desk.write(format!("pkg/output_validator/{name}"), text);
    checker("build", "#!/bin/sh\r\ncc judge.c -o judge\r\n");
    checker("run", "exec \"$(dirname \"$0\")/judge\" \"$@\"\n");
    let judge = "#include <stdio.h>\n\
                 int main() { int n = 0; scanf(\"%d\", &n); return n == 21 * {{factor}} ? 42 : 43; }";
    checker("judge.c", judge);
    test(&desk, "sol.py").is("AC");
    test(&desk, "cat").is("WA");

    checker("build", "no-such-compiler judge.c\n");
    test(&desk, "sol.py")
        .is("JE")
        .says("`no-such-compiler` is not on PATH");
    checker("build", "rm run\n");
    test(&desk, "sol.py").is("JE").says("no file called `run`");
}

#[test]
fn testlib_is_found_beside_a_program_among_others() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_case("1\n", "1\n");
    desk.write("tools/gen.cpp", "#include \"testlib.h\"\nint main() {}");
    desk.write(
        "tools/a.cpp",
        "#include <testlib.h>\nint main() { return VALID; }",
    );
    desk.write(
        "tools/q.cpp",
        "#include \"testlib.h\"\nint main() { return VALID; }",
    );
    let verify = |validator| desk.grader(&["verify", "--validator", validator]);
    verify("tools/a.cpp")
        .exits(3)
        .says("put it beside the source");
    desk.write("tools/testlib.h", "const int VALID = 0;");
    verify("tools/a.cpp").exits(0);
    desk.write("tools/testlib.h", "const int VALID = 3;");
    verify("tools/a.cpp").exits(1);
    verify("tools/q.cpp").exits(1);
}

#[test]
fn a_solution_cant_include_an_answer() {
    let desk = package(CURRENT);
    let source = "int printf(const char *, ...);\nint main() { printf(\"%d\",\n#include \"../../data/secret/1.ans\"\n); }";
    let run = test(&desk, &solution(&desk, "a.c", source));
    if run.json()["sandbox"]["level"] != "off" {
        run.is("CE").says("1.ans");
    }
}

#[test]
fn the_reference_is_a_right_solution_that_can_be_run_here() {
    for settings in [LEGACY, CURRENT] {
        let desk = package(settings);
        desk.write("pkg/data/secret/2.in", "4\n");
        solution(&desk, "a.hs", "main = return ()");
        solution(&desk, "b.py", DOUBLE);
        desk.grader(&["expect", "-p", "pkg", "-t", "10"]).exits(0);
        assert_eq!(crate::fixtures::read(&desk, "pkg/data/secret/2.ans"), "8\n");
    }
}
