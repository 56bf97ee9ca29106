//! grader.toml.

use std::time::Duration;

use grader_model::ProgramSource;

use super::*;

#[test]
fn the_nearest_file_wins_key_by_key_up_to_the_root_of_the_repository() {
    let tree = Fixture::of("repo/.git/HEAD repo/week/a/1.in repo/week/a/1.out")
.with("grader.toml", "limits.output = 1")
.with("repo/grader.toml", "limits = { time = 5, memory = 64 }\ncompare.ignore_case = true\ngroups.sample.points = 0")
.with("repo/week/grader.toml", "limits.time = 3")
.with("repo/week/a/problem.toml", "limits.memory = 32\ncompare.float_tolerance = 0.1");
    let problem = tree.load("repo/week/a");
    let limits = problem.limits;
    assert_eq!(
        (
            limits.time,
            limits.memory.map(|it| it.0 >> 20),
            limits.output
        ),
        (Some(Duration::from_secs(3)), Some(32), None)
    );
    let comparison = problem.common_rules().comparison;
    assert!(comparison.ignore_case && comparison.float_tolerance.is_some());
}

#[test]
fn a_path_is_the_problems_own_file_or_else_the_one_beside_the_defaults() {
    let settings = "reference = 'ref.py'\ngenerator = 'python3 tools/gen.py 5'\nlibrary = ['lib']\nlanguages.go.build = 'go build -Ilib -L lib {sources}'";
    let tree = Fixture::of("ref.py tools/gen.py lib/a.h build/x w/a/ref.py w/a/1.in")
        .with("grader.toml", settings);
    let problem = tree.load("w/a");
    let written = |text: &str| ProgramSource::Written(text.into());
    assert_eq!(problem.reference.unwrap().source, written("ref.py"));
    let generator = problem.generator.unwrap();
    assert_eq!(generator.source, written("python3 ../../tools/gen.py 5"));
    assert!(generator.origin.ends_with("/grader.toml"));
    assert_eq!(
        problem.languages["go"].build.as_deref(),
        Some("go build -I../../lib -L ../../lib {sources}")
    );
    assert_eq!(tree.relative(&problem.library[0]), "lib");
}

#[test]
fn a_problems_own_way_of_judging_replaces_the_default() {
    let tree = Fixture::of("a/1.in a/c.py b/1.in")
        .with("grader.toml", "compare.float_tolerance = 0.1")
        .with(
            "a/problem.toml",
            "checker = { program = 'c.py', protocol = 'testlib' }",
        )
        .with("b/problem.toml", "compare.mode = 'exact'");
    assert_eq!(tree.load("a").checkers.len(), 1);
    assert_eq!(
        tree.load("b").common_rules().comparison.float_tolerance,
        None
    );
}

#[test]
fn a_package_keeps_its_own_limits() {
    let tree = Fixture::of("p/data/secret/1.in p/data/secret/1.ans")
        .with("p/problem.yaml", "limits:\n  memory: 100\n")
        .with("grader.toml", "limits.memory = 64\ncompare.mode = 'exact'");
    let problem = tree.load("p");
    assert_eq!(problem.limits.memory.map(|it| it.0 >> 20), Some(100));
    assert_ne!(
        problem.common_rules().comparison.mode,
        grader_model::Mode::Exact
    );
}

#[test]
fn a_mistake_is_reported_in_the_file_that_has_it() {
    for (settings, words) in [
        (
            "\n[limits]\ntiem = 1",
            "grader.toml, line 3: unknown key `tiem`",
        ),
        ("name = 'x'", "grader.toml: `name` belongs to one problem"),
        (
            "library = ['nope']",
            "grader.toml: `library` names nope, which is no folder",
        ),
    ] {
        Fixture::of("a/1.in")
            .with("grader.toml", settings)
            .refuses("a", words);
    }
}
