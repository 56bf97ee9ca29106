//! ICPC packages, from their files to verdicts and marks.

use serde_json::json;

use crate::desk::{Desk, contained_levels, have};
use crate::fixtures::{column, read, script, zip};

const NEW: &str = "problem_format_version: 2025-09\n";

/// A package in the working folder. Each case's input and answer are its own file name.
fn package(yaml: &str, cases: &str) -> Desk {
    let desk = Desk::new();
    desk.write("problem.yaml", yaml);
    desk.write(".timelimit", "5\n");
    for case in cases.split(' ') {
        let text = format!("{}\n", case.rsplit('/').next().unwrap());
        desk.write(format!("data/{case}.in"), &text);
        desk.write(format!("data/{case}.ans"), &text);
    }
    desk
}

/// A validator that obeys the output: an exit code, then files to write, each with its content.
fn obedient_validator(desk: &Desk, folder: &str) {
    desk.write(
        format!("{folder}/check.py"),
        "import sys\n\
         code, *rest = sys.stdin.read().split()\n\
         for name, text in zip(rest[::2], rest[1::2]):\n    \
             with open(sys.argv[3] + name, 'w') as file: file.write(text)\n\
         sys.exit(int(code))\n",
    );
}

#[test]
fn the_default_validator_judges_the_bytes_as_they_are() {
    let desk = package("name: Echo", "sample/a secret/10 secret/2 invalid_input/x");
    let run = desk.test(&["tr 'a\n' 'A '"]);
    assert_eq!(column(run.is("AC"), "name"), "sample/a secret/10 secret/2");
    assert_eq!(run.json()["problem"]["name"], "Echo");
    let run = desk.test(&["tr 2 3"]);
    assert_eq!(run.is("WA").submission()["score"], 50.0);

    desk.write("data/sample/a.in", "\u{feff}a\r\n");
    desk.write("data/sample/a.ans", "6\n");
    desk.test(&["wc -c", "-p", "data/sample"]).is("AC");
}

#[test]
fn an_archive_is_judged_by_its_own_validator() {
    let desk = Desk::new();
    let check = "import sys\nsys.exit(42 if input() == sys.argv[4] else 43)\n";
    let files = [
        (
            "p/problem.yaml",
            "validation: custom\nvalidator_flags: word\n",
        ),
        ("p/.timelimit", "5"),
        ("p/data/secret/1.in", "word\n"),
        ("p/data/secret/1.ans", ""),
        ("p/output_validators/check/check.py", check),
    ];
    zip(&desk, "p.kpp", &files);
    desk.test(&["cat", "-p", "p.kpp"]).is("AC");
    desk.test(&["echo other", "-p", "p.kpp"]).is("WA");
}

#[test]
fn a_candidate_in_the_package_sees_none_of_its_secrets() {
    let desk = package(NEW, "secret/1");
    let secrets = "data/secret/1.ans generators/g.py submissions/accepted/a.py solution/s.tex \
                   output_validator/check.py problem.yaml";
    for file in [
        "generators/g.py",
        "submissions/accepted/a.py",
        "solution/s.tex",
        "notes.txt",
    ] {
        desk.write(file, "print(input())\n");
    }
    obedient_validator(&desk, "output_validator");
    let here = desk.path("").display().to_string();
    let reads =
        |files| format!("for f in {files}; do cat $f || cat {here}$f; done >/dev/null 2>&1");
    let peek = |file| format!("{} && exit 1\n", reads(file));
    let body = String::from_iter(secrets.split_whitespace().map(peek));
    script(
        &desk,
        "sol",
        &format!("{body}{} && echo 42", reads("notes.txt")),
    );
    for level in contained_levels() {
        desk.test(&["./sol", "--sandbox", level]).is("AC");
    }
    desk.test(&["./sol", "--sandbox", "off"]).is("RE");
}

#[test]
fn a_validators_scores_become_marks_or_judge_errors() {
    let desk = package(
        &format!("{NEW}type: scoring"),
        "sample/s secret/a/1 secret/b/2 secret/b/3",
    );
    desk.write("data/secret/a/test_group.yaml", "max_score: 20");
    desk.write(
        "data/secret/b/test_group.yaml",
        "max_score: 80\nscore_aggregation: sum\nrequire_pass: secret/a",
    );
    obedient_validator(&desk, "output_validator");
    let run = |case: &str, output: &str| {
        desk.test(&[&format!("sed -e 's/^{case}$/{output}/' -e t -e 's/.*/42/'")])
    };
    for (case, output, verdict, score) in [
        ("s", "42 score.txt 999", "AC", 100.0),
        ("s", "43 score.txt 0", "WA", 100.0),
        ("2", "42 score.txt 10", "PA", 70.0),
        ("2", "42 score_multiplier.txt 0.5", "PA", 80.0),
        ("2", "43", "WA", 60.0),
        ("1", "43", "WA", 0.0),
    ] {
        let submission = run(case, output).is(verdict).submission();
        assert_eq!(submission["score"], score, "{case}: {output}");
        assert_eq!(submission["max_score"], 100.0);
    }
    for (case, output, words) in [
        ("1", "42 score.txt 20", "pass-fail group"),
        ("2", "42 score.txt 41", "worth 40"),
        ("2", "42 score.txt -1", "-1"),
        ("2", "42 score.txt many", "not a number"),
        ("2", "42 score_multiplier.txt 1.5", "0 to 1"),
        ("2", "42 score.txt 1 score_multiplier.txt 1", "wrote both"),
        ("2", "43 score.txt 0", "an output that it rejects"),
    ] {
        let submission = run(case, output).is("JE").says(words).submission();
        assert_eq!(submission["score"], json!(null));
    }
}

#[test]
fn a_legacy_score_outside_its_range_is_a_judge_error() {
    let desk = package(
        "type: scoring\nvalidation: custom score",
        "secret/1 secret/2",
    );
    desk.write("data/testdata.yaml", "range: 0 10");
    obedient_validator(&desk, "output_validators");
    let run = desk.test(&["echo 42 score.txt 3.5"]);
    assert_eq!(run.is("AC").submission()["score"], 7.0);
    desk.test(&["echo 43 score.txt 0"]).is("WA");
    let run = desk.test(&["echo 42 score.txt 6"]);
    run.is("JE").says("secret scores 12, outside its range");
    assert_eq!(run.submission()["score"], json!(null));
}

#[test]
fn a_class_gets_subtask_marks_and_no_secret_case() {
    let desk = package("type: scoring", "sample/open secret/a/plum secret/b/quince");
    desk.write(
        "data/testdata.yaml",
        "on_reject: continue\ngrader_flags: ignore_sample",
    );
    desk.write("data/secret/testdata.yaml", "grader_flags: always_accept");
    for (group, points) in [("a", 30), ("b", 70)] {
        let keys = format!("accept_score: {points}\ngrader_flags: min");
        desk.write(format!("data/secret/{group}/testdata.yaml"), keys);
    }
    desk.write("class/all.py", "print(input())\n");
    desk.write("class/some.py", "print(input().replace('n', 'x'))\n");
    desk.grader(&["grade", "class", "-o", "marks"]).exits(0);
    let report: serde_json::Value =
        serde_json::from_str(&read(&desk, "marks/report.json")).unwrap();
    let scores = [0, 1].map(|index| &report["submissions"][index]["score"]);
    assert_eq!(scores, [100.0, 30.0]);
    let feedback = std::fs::read_dir(desk.path("marks/feedback"))
        .unwrap()
        .flatten();
    let pages =
        String::from_iter(feedback.map(|page| std::fs::read_to_string(page.path()).unwrap()));
    assert!(pages.contains("opex") && !pages.contains("qui"), "{pages}");
}

#[test]
fn new_cases_and_answers_go_where_the_format_wants_them() {
    let desk = package(NEW, "sample/1");
    desk.write(
        "submissions/accepted/double.py",
        "print(2 * int(input()))\n",
    );
    desk.write("problem.toml", "generator = 'echo'");
    desk.grader(&["generate", "--count", "1", "--seed", "4"])
        .exits(0);
    assert_eq!(read(&desk, "data/secret/seed-4.ans"), "8\n");
    desk.write("data/secret/more/5.in", "5\n");
    desk.grader(&["expect"]).exits(0);
    assert_eq!(read(&desk, "data/secret/more/5.ans"), "10\n");
}

#[test]
fn languages_and_the_code_limit_are_enforced() {
    let yaml = format!("{NEW}languages: [python3, java]\nlimits: {{code: 1}}");
    let desk = package(&yaml, "secret/1");
    let python = |size: usize| format!("{:#<size$}", "print(1)");
    desk.write("fits.py", python(1024));
    desk.write("long.py", python(1025));
    desk.write("one.c", "#include <stdio.h>\nint main() { puts(\"1\"); }");
    desk.test(&["fits.py"]).is("AC");
    desk.test(&["python3 fits.py"]).is("AC");
    desk.test(&["long.py"]).is("CE").says("1025 bytes");
    desk.test(&["one.c"])
        .is("CE")
        .says("allows only python3, java");
    desk.test(&["cat"]).is("CE").says("name its source");
    desk.write("problem.toml", "[languages.c]");
    desk.test(&["one.c"]).is("AC");
}

#[test]
fn a_program_is_admitted_by_what_its_sources_are() {
    if !have(&["g++", "make"]) {
        return;
    }
    let desk = package(&format!("{NEW}languages: cpp"), "secret/1");
    let cpp = "#include <cstdio>\nint main() { std::puts(\"1\"); }";
    desk.write("one.C", cpp);
    desk.test(&["one.C"]).is("AC");
    desk.write("made/one.cpp", cpp);
    desk.write("made/Makefile", "one: one.cpp\n\tg++ -o one one.cpp\n");
    desk.test(&["made"]).is("AC");
    desk.write("problem.yaml", format!("{NEW}languages: java"));
    desk.test(&["made"]).is("CE").says("allows only java");
}

#[test]
fn a_validator_that_is_only_compiled_is_never_skipped() {
    for folder in ["output_validator", "output_validators"] {
        let desk = package(NEW, "secret/1");
        desk.write(format!("{folder}/check.jar"), "PK");
        let run = desk.grader(&["test", "cat"]);
        run.exits(3).says(".jar");
    }
}

#[test]
fn a_change_of_languages_regrades_a_class() {
    let desk = package(NEW, "secret/1");
    desk.write("class/one.py", "print(1)\n");
    for (languages, verdict) in [("c", "CE"), ("python3", "AC"), ("cpp", "CE")] {
        desk.write("problem.yaml", format!("{NEW}languages: {languages}"));
        let run = desk.grader(&["grade", "class", "-o", "marks", "--json", "-"]);
        assert_eq!(run.exits(0).submission()["verdict"], verdict, "{languages}");
    }
}

#[test]
fn an_unsupported_feature_stops_every_command() {
    let desk = package(&format!("{NEW}type: submit-answer"), "secret/1");
    for command in [
        &["test", "cat"][..],
        &["verify"],
        &["expect"],
        &["generate", "--count", "1"],
    ] {
        let run = desk.grader(command);
        run.exits(2).says("problem.yaml, line 2: submit-answer");
    }
}

#[test]
fn a_student_is_told_when_the_mark_is_not_the_sum_of_the_groups() {
    let desk = Desk::new();
    desk.write(
        "problem.yaml",
        "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 5}",
    );
    desk.write("data/secret/test_group.yaml", "score_aggregation: min");
    for (group, answer) in [("a", "1"), ("b", "2")] {
        desk.write(
            format!("data/secret/{group}/test_group.yaml"),
            "max_score: 100",
        );
        desk.write(format!("data/secret/{group}/1.in"), "1");
        desk.write(format!("data/secret/{group}/1.ans"), answer);
    }
    let run = desk.grader(&["test", "cat", "--gradescope", "-"]);
    assert_eq!(run.says("the mark is not the sum").json()["score"], 0.0);
}
