//! DMOJ problems.

use std::fs;

use grader_model::{Credit, Dialect, LineRule};

use super::zips::zip_of;
use super::{Fixture, assert_notice, names, points_failing, points_with};

fn problem(yaml: &str) -> Fixture {
    Fixture::of("a b c d e check.cpp").with("init.yml", yaml)
}

fn archived(yaml: &str, files: &str) -> Fixture {
    let files = Vec::from_iter(files.split(' ').map(|name| (name, name)));
    problem(&format!("archive: data.zip\n{yaml}")).with("data.zip", zip_of(&files))
}

#[test]
fn listed_cases_come_from_the_folder_or_the_archive_with_unix_line_ends() {
    let yaml = "points: 5\nout: x.out\ntest_cases:\n- {in: 1.in}\n- {in: 2.in, points: 20}\n- {in: 3.in, binary-data: yes}";
    let fixture = archived(yaml, "1.in 2.in x.out")
        .with("2.in", "own\r\nfile")
        .with("3.in", "\r");
    let problem = fixture.load("");
    let inputs = problem
        .cases
        .iter()
        .map(|case| fs::read_to_string(problem.input_path(case).unwrap()).unwrap());
    assert_eq!(Vec::from_iter(inputs), ["1.in\n", "own\nfile\n", "\r"]);
    assert_eq!(
        fs::read(problem.answer_path(&problem.cases[1]).unwrap()).unwrap(),
        b"x.out\n"
    );
    assert_eq!(
        ["", "2"].map(|it| points_failing(&problem, it)),
        [30.0, 10.0]
    );
    assert_notice(&problem, "so the defaults apply (2 s and 512 MB)");
    for file in problem.cases.iter().flat_map(|case| case.paths()) {
        let file = problem.root.join(file);
        assert!(
            problem.private.iter().any(|it| file.starts_with(it)),
            "{file:?}"
        );
    }
    assert_eq!(points_failing(&fixture.load("data.zip"), ""), 5.0);
    assert!(
        fixture
            .toml("[limits]\ntime = 1\nmemory = 64")
            .load("")
            .notices
            .is_empty()
    );
}

#[test]
fn cases_are_found_by_their_names() {
    let files = "p.10.in p.10.out p.2.1.in p.2.1.out p.2.2.in p.2.2.out p.1.IN p.1.out notes1.txt __MACOSX/._p.1.in";
    let problem = archived("test_cases: {case_points: [1, 2, 4]}", files).load("");
    assert_eq!(names(&problem), "p.1.IN batch1/p.2.1 batch1/p.2.2 p.10");
    assert_eq!(points_failing(&problem, "batch1/p.2.2"), 5.0);

    let formats = r"test_cases: {input_format: '(?P<batch>\w)-(?P<case>\d)\.q', output_format: '(?P<batch>\w)-(?P<case>\d)\.a'}";
    let problem = archived(formats, "1-1.q 1-1.a z-1.q z-1.a").load("");
    assert_eq!(names(&problem), "batch1/z-1.q batch2/1-1.q");
}

#[test]
fn a_batch_earns_its_worst_case_once_its_dependencies_pass() {
    let problem = problem(
        "test_cases:
- {batched: [{in: a}, {in: b}], points: 10}
- {in: c, points: 1}
- {batched: [{in: d}], points: 20, dependencies: [1]}
- {batched: [{in: e}], points: 40, dependencies: [2]}",
    )
    .load("");
    let failing = ["batch1/b", "c", "batch2/d", "batch3/e"].map(|it| points_failing(&problem, it));
    assert_eq!(failing, [1.0, 70.0, 11.0, 31.0]);
    assert_eq!(points_with(&problem, "batch1/a", Credit::Points(0.0)), 61.0);
    assert_eq!(
        points_with(&problem, "batch1/a batch1/b", Credit::Share(0.5)),
        66.0
    );
}

#[test]
fn a_failed_case_of_no_points_stops_what_follows() {
    let yaml = "pretest_test_cases: [{in: a, points: 7}]\ntest_cases: [{in: b}, {in: c, points: 0}, {in: d, points: 2}, {in: e, points: 4}]";
    let problem = problem(yaml).load("");
    assert_eq!(
        ["", "a", "b", "c", "d"].map(|it| points_failing(&problem, it)),
        [7.0, 0.0, 6.0, 1.0, 5.0]
    );
    let groups = Vec::from_iter(problem.groups.iter().map(|group| &*group.name));
    assert_eq!(groups, ["case1", "case2", "case3", "cases4-5"]);
}

#[test]
fn each_case_may_have_a_built_in_checker_of_its_own() {
    let yaml = "checker: {name: floatsabs, args: {precision: 3}}\ntest_cases: [{}, {checker: sorted}, {checker: linecount, batched: [{}, {}]}]";
    let problem = problem(yaml).load("");
    let rules = Vec::from_iter(problem.cases.iter().map(|case| problem.rules(case)));
    assert_eq!(names(&problem), "1 2 batch1/3 batch1/4");
    assert_eq!(
        rules[0].comparison.absolute_tolerance.map(|it| it.get()),
        Some(1e-3)
    );
    assert_eq!(
        rules[1].comparison.dialect,
        Dialect::Dmoj(LineRule::SortedLines)
    );
    assert!(rules[2].line_weights.is_none() && rules[3].line_weights.is_some());
}

#[test]
fn what_would_change_a_mark_is_refused_by_name() {
    let bridged = "checker: {name: bridged, args: {files: check.cpp}}";
    for (yaml, words) in [
        (
            "custom_judge: a\ntest_cases: [{}]",
            "(`custom_judge`) is not supported",
        ),
        (
            "checker: check.py\ntest_cases: [{}]",
            "line 1: a checker in Python",
        ),
        (
            "checker: float\ntest_cases: [{}]",
            "must be standard, easy, floats",
        ),
        (
            "test_cases: [{points+: 1 + 1}]",
            "computed by Python (`points+`)",
        ),
        (
            "wall_time_factor: 10\ntest_cases: [{}]",
            "`wall_time_factor`",
        ),
        ("hints: [unicode, nobigmath]\ntest_cases: [{}]", "nobigmath"),
        ("file_io: {input: a}\ntest_cases: [{}]", "`file_io`"),
        (
            "symlinks: {x: /etc/passwd}\ntest_cases: [{}]",
            "a link in `symlinks`",
        ),
        (
            &format!("test_cases: [{{}}, {{{bridged}}}]"),
            "differs between cases",
        ),
        (
            "test_cases: [{batched: [{points: 1}, {points: 2}]}]",
            "different `points`",
        ),
        (
            "test_cases: [{batched: [{}], dependencies: [1]}]",
            "no earlier batch",
        ),
        (
            "test_cases: [{batched: [{batched: [{}]}]}]",
            "can't hold another",
        ),
        (
            "test_cases: [{in: ../a}]",
            "leads out of the problem's folder",
        ),
        (
            "test_cases: [{in: /etc/passwd}]",
            "leads out of the problem's folder",
        ),
        ("test_cases: [{in: out}]", "leads out of the package"),
        ("test_cases: [{in: z}]", "there is no \"z\""),
        (
            "generator: check.cpp\ntest_cases: [{in: a, generator_args: [1]}]",
            "both `in` and",
        ),
        ("points: 1", "no `archive`"),
    ] {
        problem(yaml).link("out", "/bin/sh").refuses("", words);
    }
    archived("test_cases: {case_points: [1]}", "1.in 2.in")
        .refuses("", "`case_points` is too short");
    archived("", "../1.in").refuses("", "leads out of the archive");
}

#[test]
fn problem_toml_can_replace_what_is_refused() {
    let fixture = problem("checker: check.py\ntest_cases: [{in: a, points: 3}]");
    assert_eq!(
        points_failing(&fixture.toml("[compare]\nmode = 'tokens'").load(""), ""),
        3.0
    );
}
