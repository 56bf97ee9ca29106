//! `--gradescope`, and the autograder in docs/gradescope.md.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::desk::{Desk, GRADER, Run, contained_levels};

const GUIDE: &str = include_str!("../../../../docs/gradescope.md");
const GROUPS: &str = r#"
groups.sample.points = 10
groups.each.points = 20
groups.strict = { points = 30, scoring = "all" }
groups.locked = { points = 40, requires = ["strict"] }
"#;

fn test(desk: &Desk, args: &[&str]) -> Run {
    desk.grader(&[&["test", "--gradescope", "-"], args].concat())
}

/// The name, score and most of each test that has points.
fn scored(results: &Value) -> Value {
    let tests = results["tests"].as_array().unwrap().iter();
    tests
        .filter(|test| test.get("score").is_some())
        .map(|test| json!([test["name"], test["score"], test["max_score"]]))
        .collect()
}

#[test]
fn scores_add_up_under_all_groups_and_prerequisites() {
    let desk = Desk::new();
    desk.write("cases/problem.toml", GROUPS);
    for name in ["sample/1", "each/1", "strict/1", "locked/1"] {
        desk.case(name, "same\n", "same\n");
    }
    for name in ["each/2", "strict/2"] {
        desk.case(name, "<b>in</b>\n", "out\n");
    }
    let results = test(&desk, &["cat"]).exits(1).json();
    let groups = json!([
        ["sample", 10.0, 10.0],
        ["each", 10.0, 20.0],
        ["locked", 0.0, 40.0],
        ["strict", 0.0, 30.0]
    ]);
    assert_eq!(scored(&results), groups);
    assert_eq!(results["score"], 20.0);
    insta::assert_snapshot!(serde_json::to_string_pretty(&results).unwrap());
}

#[test]
fn cases_without_a_group_have_their_share() {
    let desk = Desk::with_case("a\n", "a\n");
    desk.case("2", "a\n", "b\n");
    assert_eq!(
        scored(&test(&desk, &["cat"]).json()),
        json!([["all cases", 50.0, 100.0]])
    );
    desk.case("more/1", "a\n", "a\n");
    desk.case("more/2", "a\n", "a\n");
    assert_eq!(
        scored(&test(&desk, &["cat"]).json()),
        json!([["more", 50.0, 50.0], ["other cases", 25.0, 50.0]])
    );
}

#[test]
fn a_hidden_case_shows_only_its_verdict_and_leaves_the_total_in_view() {
    let desk = Desk::new();
    desk.case("sample/1", "open\n", "open\n");
    desk.case(
        "secret/classified-name",
        "classified input\n",
        "classified answer\n",
    );
    let run = test(&desk, &["tee /dev/stderr"]);
    assert!(run.stderr.contains("classified input"), "{}", run.stderr);
    assert!(!run.stdout.contains("classified"), "{}", run.stdout);
    assert!(
        run.stdout.contains("hidden case 1: wrong answer"),
        "{}",
        run.stdout
    );
    let results = run.json();
    assert_eq!(
        (&results["visibility"], &results["stdout_visibility"]),
        (&json!("visible"), &json!("hidden"))
    );
    assert!(!results["tests"].to_string().contains("visibility"));
}

#[test]
fn a_compile_error_earns_nothing_and_has_the_compilers_message() {
    let desk = Desk::with_case("", "");
    desk.write("a.c", "int main(void) { return missing_name; }\n");
    let results = test(&desk, &["a.c"]).exits(1).json();
    assert_eq!(
        (&results["score"], &results["output_format"]),
        (&json!(0.0), &json!("text"))
    );
    assert!(results["output"].as_str().unwrap().contains("missing_name"));
    assert_eq!(scored(&results), json!([["all cases", 0.0, 100.0]]));
}

#[test]
fn a_judge_error_has_no_score_anywhere() {
    let desk = Desk::with_case("a\n", "a\n");
    desk.write("cases/2.in", "b\n");
    let run = test(&desk, &["cat", "--reference", "false"]);
    run.exits(3);
    assert!(
        !run.stdout.contains("score") && !run.stdout.contains("reference"),
        "{}",
        run.stdout
    );
    assert!(
        run.json()["output"]
            .as_str()
            .unwrap()
            .contains("The fault is ours")
    );
}

#[test]
fn it_needs_a_file_of_its_own() {
    let desk = Desk::with_case("", "");
    test(&desk, &["cat", "--json", "-"])
        .exits(2)
        .says("--json and --gradescope both name -");
}

/// The guide's autograder, set up in a folder that stands for `/autograder`.
struct Autograder(Desk);

impl Autograder {
    fn new() -> Option<Self> {
        if !cfg!(target_os = "linux") || !contained_levels().contains(&"landlock") {
            return None;
        }
        let desk = Desk::new();
        desk.write("source/problem/1.in", "21\n");
        desk.write("source/problem/1.out", "42\n");
        symlink(GRADER, desk.path("source/grader")).unwrap();
        fs::create_dir(desk.path("results")).unwrap();
        let apt = desk.write("mock/apt-get", "#!/bin/sh\n");
        fs::set_permissions(apt, fs::Permissions::from_mode(0o755)).unwrap();
        let autograder = Self(desk);
        autograder.run("setup.sh").exits(0);
        Some(autograder)
    }

    fn run(&self, name: &str) -> Run {
        let Self(desk) = self;
        let (_, section) = GUIDE.split_once(&format!("### {name}\n")).unwrap();
        let script = section
            .split("```")
            .nth(1)
            .unwrap()
            .strip_prefix("sh\n")
            .unwrap();
        let script = desk.write(
            format!("source/{name}"),
            script.replace("/autograder", desk.path("").to_str().unwrap()),
        );
        let path = format!(
            "{}:{}",
            desk.path("mock").display(),
            std::env::var("PATH").unwrap()
        );
        Run::of(desk.command("bash").arg(script).env("PATH", path))
    }

    /// The script's exit code, and the results if it left any.
    fn submit(&self, files: &[(&str, &str)]) -> (i32, Value) {
        let Self(desk) = self;
        let _ = fs::remove_dir_all(desk.path("submission"));
        fs::create_dir(desk.path("submission")).unwrap();
        for (name, content) in files {
            desk.write(format!("submission/{name}"), content);
        }
        let code = self.run("run_autograder").code;
        let results = fs::read(desk.path("results/results.json"));
        (
            code,
            results.map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap()),
        )
    }
}

const RIGHT: &str = "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n";
const WRONG: &str = "int main(void) {}\n";

#[test]
fn the_guides_autograder_marks_whatever_is_handed_in() {
    let Some(autograder) = Autograder::new() else {
        return;
    };
    let submissions: [(&[_], _, _); 6] = [
        (
            &[("week1/a.c", RIGHT), ("essay.pdf", "%PDF-1.4")],
            100.0,
            "1 of 1 case passed",
        ),
        (&[("a.c", WRONG)], 0.0, "0 of 1 case passed"),
        (&[("a.c", "int main( {")], 0.0, "couldn't be built"),
        (&[("essay.pdf", "%PDF-1.4")], 0.0, "no program to grade"),
        (
            &[("one.c", RIGHT), ("two.c", WRONG)],
            0.0,
            "several programs (one.c, two.c)",
        ),
        (&[], 0.0, "no program to grade"),
    ];
    for (files, score, words) in submissions {
        let (code, results) = autograder.submit(files);
        assert_eq!(
            (code, results["score"].as_f64()),
            (0, Some(score)),
            "{files:?}: {results}"
        );
        assert!(
            results["output"].as_str().unwrap().contains(words),
            "{results}"
        );
    }
}

#[test]
fn the_guides_autograder_gives_no_mark_for_the_teachers_mistakes() {
    let Some(autograder) = Autograder::new() else {
        return;
    };
    let settings = "source/problem/problem.toml";
    autograder.0.write(settings, "tiem = 1\n");
    assert_eq!(autograder.submit(&[("a.c", RIGHT)]), (2, Value::Null));
    // A reference with no program in it is no fault of the student's.
    autograder.0.write(settings, "reference = \"model\"\n");
    autograder.0.write("source/problem/model/notes.txt", "");
    let unanswered = autograder.0.write("source/problem/2.in", "21\n");
    assert_eq!(autograder.submit(&[("a.c", RIGHT)]), (2, Value::Null));
    fs::remove_file(unanswered).unwrap();
    autograder.0.write(
        settings,
        "[languages.c]\nbuild = \"no-such-compiler {exe}\"\n",
    );
    let (code, results) = autograder.submit(&[("a.c", RIGHT)]);
    assert_eq!((code, results.get("score")), (3, None), "{results}");
}
