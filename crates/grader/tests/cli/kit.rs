//! `grader kit`. Whatever is hidden holds the word SECRET, and every kit is searched for it.

use walkdir::WalkDir;

use crate::desk::{Desk, have};
use crate::fixtures::column;

const ECHO: &str = "print(input())\n";

fn problem(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    files
        .iter()
        .for_each(|(name, text)| _ = desk.write(name, text));
    desk
}

/// Writes the kit of `hw`, searches it, and gives its files and what was said.
#[track_caller]
fn kit(desk: &Desk, flags: &[&str]) -> (String, String) {
    let run = desk.grader(&[&["kit", "kit", "-p", "hw"], flags].concat());
    run.exits(0);
    let files = WalkDir::new(desk.path("kit"))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file());
    let names = Vec::from_iter(files.map(|file| {
        file.path()
            .strip_prefix(desk.path("kit"))
            .unwrap()
            .display()
            .to_string()
    }));
    for name in &names {
        let text = format!("{name}\n{}", desk.read(format!("kit/{name}")));
        assert!(!text.to_lowercase().contains("secret"), "{text}");
    }
    (names.join(" "), run.text())
}

/// The verdicts on the kit, which must be those that the problem gives for the same cases.
#[track_caller]
fn verdicts(desk: &Desk, program: &str) -> String {
    let results = |problem| {
        let run = desk.test(&[program, "-p", problem]);
        let all = run.submission()["cases"].as_array().unwrap().clone();
        (
            Vec::from_iter(
                all.into_iter()
                    .filter(|case| case["hidden"] != true)
                    .map(|case| (case["name"].clone(), case["verdict"].clone())),
            ),
            column(&run, "verdict"),
        )
    };
    let (on_kit, on_problem) = (results("kit"), results("hw"));
    assert!(
        on_kit.0.iter().all(|case| on_problem.0.contains(case)),
        "{on_kit:?} {on_problem:?}"
    );
    on_kit.1
}

#[test]
fn a_kit_has_the_visible_cases_and_nothing_that_is_hidden() {
    let settings = r#"# SECRET: the trick is to echo.
reference = "model.py"
generator = "gen.py"
include = ["words.txt"]
limits.time = "1.5s"
checker = { program = "check.py", protocol = "testlib" }
groups.sample = { points = 10, requires = ["secret"] }
groups.secret.points = 90
[[case]]
name = "listed"
stdin = "c\n"
[[case]]
name = "SECRET-listed"
stdin = "SECRET\n"
stdout = { path = "expected.txt" }
hidden = true
[[case]]
name = "sample/2"
hidden = true
hint = "SECRET"
[[check]]
name = "no-eval"
forbid = ["eval"]
points = 1
[[check]]
name = "other"
forbid = ["SECRET"]
hidden = true
"#;
    let desk = problem(&[
        ("hw/problem.toml", settings),
        ("hw/model.py", "print(input())  # SECRET\n"),
        ("hw/gen.py", "print('SECRET')\n"),
        ("hw/draft.py", "# SECRET\n"),
        ("hw/expected.txt", "SECRET\n"),
        ("hw/words.txt", "a\n"),
        (
            "hw/check.py",
            "import sys, same\n# The draft is wrong.\nsys.exit(same.differ(*sys.argv[2:4]))\n",
        ),
        (
            "hw/same.py",
            "def differ(a, b): return open(a).read() != open(b).read()\n",
        ),
        (
            "hw/submissions/accepted/other.py",
            "print(input())  # SECRET\n",
        ),
        ("hw/sample/1.in", "a\n"),
        ("hw/sample/1.args", "-n"),
        ("hw/sample/2.in", "SECRET\n"),
        ("hw/sample/2.args", "SECRET"),
        ("hw/secret/1.in", "SECRET\n"),
        ("mine.py", "print(open('words.txt').read(), end='')\n"),
    ]);
    let (files, said) = kit(&desk, &[]);
    assert_eq!(
        files,
        "check.py problem.toml same.py sample/1.args sample/1.in sample/1.out words.txt"
    );
    for words in [
        "3 cases, 1.5 s",
        "3 hidden cases",
        "1 hidden check",
        "the reference: model.py",
        "submissions/accepted/other.py",
        "draft.py",
        "can read the checker",
    ] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(verdicts(&desk, "mine.py"), "AC WA AC");
    assert!(!desk.path("hw/sample/1.out").exists() && desk.read("hw/problem.toml") == settings);
    desk.grader(&["kit", "kit", "-p", "hw"])
        .exits(2)
        .says("nothing is ever overwritten");

    desk.write("hw/problem.toml", settings.replace("words.txt", "gen.py"));
    desk.grader(&["kit", "other", "-p", "hw"])
        .exits(2)
        .says("`include` needs")
        .says("hw/gen.py");
    desk.write("hw/problem.toml", format!("library = ['.']\n{settings}"));
    desk.grader(&["kit", "other", "-p", "hw"])
        .exits(2)
        .says("`library` needs");
    assert!(!desk.path("other").exists());
}

#[test]
fn hidden_unit_tests_are_cut_out_of_their_files() {
    let tests = "import unittest\nfrom calc import double\n\nclass T(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(double(1), 2)\n\n    def test_secret(self):\n        self.assertEqual(double(7), 14, open('secret.txt').read())\n";
    let desk = problem(&[
        (
            "hw/problem.toml",
            "reference = 'solution/calc.py'\n[unit]\nhidden = ['T.test_secret']",
        ),
        ("hw/test_calc.py", tests),
        ("hw/secret.txt", "SECRET"),
        (
            "hw/hidden/test_more.py",
            &tests.replace("class T", "class SECRET"),
        ),
        (
            "hw/solution/calc.py",
            "def double(n): return 2 * n  # SECRET\n",
        ),
        ("calc.py", "def double(n): return n + 1\n"),
    ]);
    let (files, said) = kit(&desk, &[]);
    assert!(
        files == "problem.toml test_calc.py"
            && said.contains("3 hidden tests")
            && said.contains("so read: test_calc.py"),
        "{files} {said}"
    );
    assert_eq!(verdicts(&desk, "calc.py"), "AC");
}

#[test]
fn each_part_of_a_homework_gets_what_it_shares_with_the_others() {
    let desk = problem(&[
        (
            "hw/grader.toml",
            "library = ['lib']\ninclude = ['common/words.txt']\nlimits.memory = '300MB'",
        ),
        ("hw/lib/tools.py", "A = 'a'\n"),
        ("hw/common/words.txt", ""),
        ("hw/q1/1.in", "a\n"),
        ("hw/q1/1.out", "a\n"),
        ("hw/q1/sol.py", "# SECRET"),
        (
            "hw/q2/vpl_evaluate.cases",
            "case = one\ninput = a\noutput = a\n\nCase = SECRET\nfail message = no\ninput = SECRET\noutput = b\n\ncase = three\noutput = 3\n",
        ),
        ("q1.py", "import tools\nopen('words.txt')\nprint(tools.A)\n"),
    ]);
    assert!(kit(&desk, &["--all"]).0.starts_with(
        "q1/1.in q1/1.out q1/problem.toml q1/shared/common/words.txt q1/shared/lib/tools.py q2/"
    ));
    assert_eq!(
        desk.test(&["q1.py", "-p", "kit/q1"]).is("AC").submission()["limits"]["memory_bytes"],
        300 << 20
    );
    assert_eq!(
        column(&desk.test(&["q1.py", "-p", "kit/q2"]), "verdict"),
        "AC WA"
    );
}

#[test]
fn an_icpc_package_keeps_its_comparison_and_its_inferred_time_limit() {
    let desk = problem(&[
        ("hw/problem.yaml", "validator_flags: float_tolerance 0.1\n"),
        ("hw/data/sample/1.in", "1.05\n"),
        ("hw/data/sample/1.ans", "1\n"),
        ("hw/data/secret/1.in", "SECRET\n"),
        ("hw/data/secret/1.ans", "SECRET\n"),
        (
            "hw/submissions/accepted/a.py",
            "#!/usr/bin/env python3\nprint(input())  # SECRET\n",
        ),
        ("mine.py", ECHO),
    ]);
    assert_eq!(
        kit(&desk, &[]).0,
        "data/sample/1.ans data/sample/1.in problem.toml problem.yaml"
    );
    assert!(desk.read("kit/problem.toml").contains("time = "));
    assert_eq!(verdicts(&desk, "mine.py"), "AC");
}

#[test]
fn a_polygon_package_becomes_a_plain_problem() {
    if !have(&["g++"]) {
        return;
    }
    let xml = r#"<problem short-name="echo"><judging><testset name="tests"><time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
<test-count>2</test-count><input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual" sample="true"/><test method="generated" cmd="gen SECRET"/></tests></testset></judging>
<assets><checker type="testlib"><source path="files/check.cpp" type="cpp.g++17"/></checker></assets></problem>"#;
    let checker = "#include <stdio.h>\nint main(int, char **v) { return fgetc(fopen(v[2], \"r\")) != fgetc(fopen(v[3], \"r\")); }\n";
    let desk = problem(&[
        ("hw/problem.xml", xml),
        ("hw/files/check.cpp", checker),
        ("hw/files/gen.cpp", "// SECRET"),
        ("hw/tests/01", "abc\n"),
        ("hw/tests/01.a", "a\n"),
        ("hw/tests/02", "SECRET\n"),
        ("hw/tests/02.a", "SECRET\n"),
        ("mine.py", ECHO),
    ]);
    assert_eq!(
        kit(&desk, &[]).0,
        "files/check.cpp problem.toml tests/01 tests/01.a"
    );
    assert_eq!(
        desk.test(&["mine.py", "-p", "kit"]).is("AC").submission()["limits"]["cpu_ms"],
        1000.0
    );
}

#[test]
fn a_kit_that_would_be_empty_or_would_leak_is_refused() {
    let desk = problem(&[
        ("hw/secret/1.in", "a\n"),
        ("hw/secret/1.out", "a\n"),
        ("hw/problem.toml", ""),
    ]);
    desk.grader(&["kit", "kit", "-p", "hw"])
        .exits(2)
        .says("every case of hw is hidden");
    let tests = r#"{"tests": [{"name": "a", "run": "true"}, {"name": "b", "run": "echo SECRET"}]}"#;
    let desk = problem(&[
        ("hw/.github/classroom/autograding.json", tests),
        ("hw/problem.toml", "[[case]]\nname = 'b'\nhidden = true"),
    ]);
    desk.grader(&["kit", "kit", "-p", "hw"])
        .exits(2)
        .says("autograding.json lists visible and hidden cases together");
    assert!(!desk.path("kit").exists());
}
