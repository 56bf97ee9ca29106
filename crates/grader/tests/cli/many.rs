//! `--all`, `--changed` and `--baseline` on a repository of problems.

use serde_json::Value;

use crate::desk::{Desk, Run};

pub(crate) const SUM: &str = "print(sum(map(int, input().split())))\n";
const SUM_IN_C: &str = "#include <stdio.h>\n#include <HEADER>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";

fn add_case(desk: &Desk, stem: &str, answer: &str) {
    desk.write(format!("{stem}.in"), "2 3\n");
    desk.write(format!("{stem}.out"), format!("{answer}\n"));
}

/// The problems a, b and c, whose solution fails.
fn repository() -> Desk {
    let desk = Desk::new();
    for (name, answer) in [("a", "5"), ("b", "5"), ("c", "6")] {
        desk.write(format!("{name}/main.py"), SUM);
        add_case(&desk, &format!("{name}/test/1"), answer);
    }
    desk
}

/// Each problem's path, and its verdicts or `error`.
fn verdicts(run: &Run) -> String {
    let line = |report: &Value| {
        let all = report["submissions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["verdict"].as_str().unwrap());
        let all = Vec::from_iter(all.chain(report.get("error").map(|_| "error")));
        format!(
            "{}:{}",
            report["problem"]["path"].as_str().unwrap(),
            all.join(",")
        )
    };
    assert_eq!(run.json()["kind"], "suite");
    Vec::from_iter(run.json()["reports"].as_array().unwrap().iter().map(line)).join(" ")
}

#[test]
fn every_layout_is_judged_in_one_run_that_a_broken_problem_does_not_stop() {
    let desk = repository();
    desk.write("a/util.py", "");
    desk.write("a/second.py", format!("import util\n{SUM}"));
    desk.write("b/problem.toml", "limits.tiem = 1");
    desk.write("flat/A.py", SUM);
    desk.write("flat/B.c", "oops");
    desk.write("icpc/problem.yaml", "name: Sum\n");
    desk.write("icpc/submissions/accepted/sum.py", SUM);
    desk.write("icpc/submissions/wrong_answer/zero.py", "print(0)");
    desk.write("icpc/data/secret/1.in", "2 3\n");
    desk.write("icpc/data/secret/1.ans", "5\n");
    for stem in ["flat/A_1", "flat/B_1", "flat/C_1"] {
        add_case(&desk, stem, "5");
    }
    let run = desk.test(&["--all", "--junit", "junit.xml"]);
    run.exits(2)
        .says("unknown key `tiem`")
        .says("4 of 6 programs passed")
        .says("--filter c/test/1");
    assert_eq!(
        verdicts(&run),
        "a:AC,AC b:error c:WA flat/A:AC flat/B:CE flat/C:NS icpc:AC"
    );
    let xml = desk.read("junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        ["failures", "errors"].map(|name| xml.root_element().attribute(name)),
        [Some("2"), Some("1")]
    );

    assert_eq!(
        verdicts(
            desk.test(&["--all", "--filter", "c/test/1", "--filter", "flat/A"])
                .exits(1)
        ),
        "c:WA flat/A:AC"
    );
    assert_eq!(
        verdicts(&desk.test(&["--all", "--filter", "fl*"])),
        "flat/A:AC flat/B:CE flat/C:NS"
    );
    desk.grader(&["test", "--all", "--json", "a/main.py"])
        .exits(2)
        .says("write the report elsewhere");
    desk.grader(&["test", "--all", "a"])
        .exits(2)
        .says("takes no PROGRAM");
}

#[test]
fn changed_reruns_only_the_cases_that_a_change_bears_on() {
    let desk = repository();
    let changed = |counts: &str| {
        desk.test(&["--all", "--changed"])
            .exits(1)
            .says(counts)
            .text()
    };
    desk.test(&["--all"]).says("3 run, 0 kept");
    changed("0 run, 3 kept");
    desk.write("a/main.py", SUM);
    add_case(&desk, "b/test/2", "7");
    changed("1 run, 3 kept");

    desk.write("a/main.py", "print(open('five.txt').read())");
    desk.write("a/five.txt", "5");
    changed("1 run, 3 kept");
    // The second run finds every file at rest, so the third needs only their stamps.
    changed("0 run, 4 kept");
    desk.write("a/five.txt", "4");
    assert!(changed("1 run, 3 kept").contains("0 of 3 programs passed"));
    changed("0 run, 4 kept");
    desk.write("grader.toml", "compare.mode = 'tokens'");
    changed("4 run, 0 kept");
    desk.test(&["--all"]).says("4 run, 0 kept");

    desk.test(&["b/main.py", "--changed"]).is("WA");
    desk.test(&["b/main.py", "--changed"])
        .is("WA")
        .says("0 run, 2 kept");
}

#[test]
fn a_shared_header_rebuilds_exactly_what_includes_it() {
    for settings in [
        "library = ['lib']",
        "languages.c.build = 'gcc -I lib -o {exe} {sources}'",
    ] {
        let desk = Desk::new();
        desk.write("grader.toml", settings);
        desk.write("lib/a.h", "#include \"deep/add.h\"\n");
        for header in ["lib/deep/add.h", "lib/b.h"] {
            desk.write(header, "static int add(int a, int b) { return a + b; }\n");
        }
        for name in ["a", "b"] {
            desk.write(
                format!("{name}/sol.c"),
                SUM_IN_C.replace("HEADER", &format!("{name}.h")),
            );
            add_case(&desk, &format!("{name}/1"), "5");
        }
        assert_eq!(verdicts(desk.test(&["--all"]).exits(0)), "a:AC b:AC");
        desk.write(
            "lib/deep/add.h",
            "static int add(int a, int b) { return a - b; }\n",
        );
        let run = desk.test(&["--all", "--changed", "-v"]);
        assert_eq!(verdicts(run.says("1 run, 1 kept")), "a:WA b:AC");
        assert_eq!(
            run.stderr
                .lines()
                .filter(|line| line.contains("building command") && line.contains("sol.c"))
                .count(),
            1,
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_library_serves_python_modules_and_the_sources_beside_its_headers() {
    let desk = Desk::new();
    desk.write("grader.toml", "library = ['lib']");
    desk.write("lib/add.h", "int add(int, int);\n");
    desk.write("lib/add.c", "int add(int a, int b) { return a + b; }\n");
    desk.write("lib/tools/five.py", "FIVE = 5\n");
    desk.write("a/sol.c", SUM_IN_C.replace("HEADER", "add.h"));
    desk.write("a/sol.py", "from tools.five import FIVE\nprint(FIVE)\n");
    add_case(&desk, "a/1", "5");
    assert_eq!(verdicts(&desk.test(&["--all"])), "a:AC,AC");
    desk.write("lib/add.c", "int add(int a, int b) { return 0; }\n");
    desk.write("lib/tools/five.py", "FIVE = 6\n");
    assert_eq!(verdicts(&desk.test(&["--all", "--changed"])), "a:WA,WA");
}

#[test]
fn against_a_baseline_only_a_case_that_passed_there_fails_the_run() {
    let desk = repository();
    desk.grader(&["test", "--all", "--json", "before.json"])
        .exits(1);
    let compare = || desk.test(&["--all", "--baseline", "before.json"]);
    compare()
        .exits(0)
        .says("No case that passed in the baseline fails now");
    desk.write("a/main.py", "print(");
    desk.write("c/main.py", "print(6)");
    let run = compare();
    run.exits(1)
        .says("1 case regressed")
        .says("test/1 (AC → CE)")
        .says("1 case mended");
    assert_eq!(run.json()["baseline"]["mended"][0]["program"], "c/main.py");

    desk.test(&["--all", "--baseline", "nope.json"])
        .exits(2)
        .says("can't read the baseline nope.json");
    desk.test(&["b/main.py", "--baseline", "before.json"])
        .exits(2)
        .says("of the kind `suite`");
    desk.grader(&["test", "b/main.py", "--json", "one.json"])
        .exits(0);
    desk.write("b/main.py", "print(0)");
    desk.grader(&[
        "test",
        "b/main.py",
        "--baseline",
        "one.json",
        "--json",
        "one.json",
    ])
    .exits(1)
    .says("1 case regressed");
}

#[test]
fn expect_and_verify_take_every_problem_with_its_own_reference() {
    let desk = repository();
    desk.write("a/test/2.in", "1 1\n");
    desk.write("b/main.py", "print(len(input()) + 2)");
    desk.write("b/test/2.in", "1 10\n");
    desk.grader(&["expect", "--all"])
        .exits(0)
        .says("2 written")
        .says("1 stale");
    assert_eq!(
        [desk.read("a/test/2.out"), desk.read("b/test/2.out")],
        ["2\n", "6\n"]
    );
    assert_eq!(
        verdicts(
            desk.grader(&["expect", "--all", "--check", "--json", "-"])
                .exits(1)
        ),
        "a:AC b:AC c:WA"
    );
    // An attempt that merely lies in the folder never replaces an answer.
    desk.grader(&["expect", "--all", "--update"])
        .exits(2)
        .says("set `reference`");
    assert_eq!(desk.read("c/test/1.out"), "6\n");

    desk.write("grader.toml", "reference = 'main.py'");
    let run = desk.grader(&["verify", "--all", "--json", "-", "--junit", "checks.xml"]);
    run.exits(1).says("2 of 3 problems passed");
    assert!(
        run.json()["reports"][2]["checks"]
            .as_array()
            .unwrap()
            .iter()
            .any(|check| check["status"] == "failed")
    );
    assert_eq!(desk.read("checks.xml").matches("<failure").count(), 1);
    desk.grader(&["expect", "--all", "--update"])
        .exits(0)
        .says("1 updated");
    desk.grader(&["verify", "--all"]).exits(0);
}

#[test]
fn a_golden_test_hands_its_input_to_the_program_by_name() {
    let desk = Desk::new();
    desk.write(
        "problem.toml",
        "[cases]\ninput = 'tests/*.c'\nanswer = 'tests/*.c.expected'\nargs = ['{input}']",
    );
    desk.write(
        "cc.py",
        "import sys\nprint(sys.argv[1], len(open(sys.argv[1]).read()))",
    );
    desk.write("tests/00001.c", "int x;");
    desk.grader(&["expect", "--reference", "cc.py"]).exits(0);
    assert_eq!(desk.read("tests/00001.c.expected"), "00001.c 6\n");
    assert_eq!(verdicts(&desk.test(&["--all"])), "work:AC");
}

#[test]
fn a_solution_that_fails_a_stored_answer_writes_no_other() {
    let desk = repository();
    desk.write("b/test/2.in", "1 1\n");
    desk.write("c/test/2.in", "1 1\n");
    desk.grader(&["expect", "--all"])
        .exits(2)
        .says("fails the case test/1, so it writes no answers");
    assert!(desk.read("b/test/2.out") == "2\n" && !desk.path("c/test/2.out").exists());
}
