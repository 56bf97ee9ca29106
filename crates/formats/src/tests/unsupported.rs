//! Formats that are recognised and not read.

use super::zips::zip_of;
use super::{Fixture, assert_notice};
use crate::LoadOptions;

const HYDRO: &str = "subtasks: []\n";
const DMOJ: &str = "test_cases:\n- {in: 1.in, out: 1.out, points: 25}\n";

/// Each format's name, its settings file, that file's text, and its cases.
const FORMATS: [(&str, &str, &str, &str); 9] = [
    ("DMOJ", "init.yaml", "\u{feff}archive: a.zip\r\n", "1.in"),
    (
        "TPS",
        "problem.json",
        r#"{"name": "sum", "type": "Batch", "time_limit": 1}"#,
        "tests/0-01.in tests/0-01.out",
    ),
    (
        "TPS",
        "subtasks.json",
        r#"{"subtasks": {}}"#,
        "tests/0-01.in",
    ),
    (
        "Library Checker",
        "info.toml",
        "title = 'Sum'\ntimelimit = 2.0\n[[tests]]\n    number = 2\n",
        "in/example_00.in out/example_00.out",
    ),
    (
        "CMS",
        "task.yml",
        "name: sum\ntime_limit: 1\n",
        "input/input0.txt output/output0.txt",
    ),
    (
        "Sinol",
        "config.yml",
        "title: Sum\nscores:\n  1: 40\n",
        "in/sum1a.in out/sum1a.out",
    ),
    (
        "Hydro",
        "testdata/config.yaml",
        "time: 1s\n",
        "problem.yaml testdata/1.in",
    ),
    (
        "Hydro",
        "config.yml",
        "{\n  \"subtasks\": []\n}\n",
        "1.in 1.out",
    ),
    (
        "Gradescope",
        "suite/1/run.sh",
        "./sum 2",
        "suite/1/input suite/1/output",
    ),
];

#[test]
fn each_is_refused_by_name_from_anywhere_in_it() {
    for (format, file, text, cases) in FORMATS {
        let fixture = Fixture::of(cases).with(file, text);
        let input = cases.split(' ').find(|name| name.contains("in")).unwrap();
        for path in ["", input, input.rsplit_once('/').map_or("", |(top, _)| top)] {
            fixture.refuses(path, &format!("{file} belongs to"));
            fixture.refuses(path, format);
        }
        let unfinished = LoadOptions {
            allow_no_cases: true,
            ..LoadOptions::default()
        };
        let error = fixture.load_here(&unfinished).unwrap_err();
        assert!(error.to_string().contains(format), "{error}");
    }
}

#[test]
fn the_format_is_named_even_if_its_cases_dont_pair() {
    Fixture::of("gen.cpp")
        .with("config.yml", HYDRO)
        .refuses("", "Hydro");
}

#[test]
fn settings_are_found_in_a_zip_and_beside_it() {
    let inside = zip_of(&[("sum/config.yml", HYDRO), ("sum/1.in", "")]);
    Fixture::of("")
        .with("a.zip", inside)
        .refuses("", "a.zip/sum/config.yml belongs to a Hydro");
    let beside = Fixture::of("")
        .with("config.yml", HYDRO)
        .with("a.zip", zip_of(&[("1.in", "")]));
    beside.refuses("", "Hydro");
    beside.refuses("a.zip", "Hydro");
}

#[test]
fn the_flag_or_a_problem_toml_judges_the_bare_cases_with_a_notice() {
    let fixture = Fixture::of("1.in 1.out").with("init.yml", DMOJ);
    let bare = LoadOptions {
        bare_cases: true,
        ..LoadOptions::default()
    };
    assert_notice(
        &fixture.load_here(&bare).unwrap(),
        "init.yml belongs to a DMOJ",
    );
    let fixture = Fixture::of("1.in 1.out").with("config.yml", HYDRO);
    assert_notice(&fixture.toml("").load(""), "judged the bare cases");
}

#[test]
fn a_projects_own_files_are_no_format() {
    for (files, file, text) in [
        (
            "tests/1.in",
            "config.yaml",
            "name: app\nmemory: 1g\nport: 80\n",
        ),
        ("1.in", "config.yml", "server:\n  time: 5s\n  memory: 1g\n"),
        ("1.in", "config.yml", "title: My notes\n"),
        ("1.in", "deploy/config.yaml", "memory: 1g\n"),
        ("1.in", "task.yaml", "version: 3\ntasks:\n  test: {}\n"),
        ("1.in", "init.yml", "- hosts: all\n  points: 1\n"),
        ("1.in 1.out", "run.sh", ""),
        ("input.txt output.txt", "run.sh", ""),
        ("tests/1.in tests/1.out", "tests/run.sh", ""),
        ("more/1.in more/2.in", "more/run.sh", ""),
        ("hw/main.c hw/input hw/output", "hw/run.sh", ""),
        ("1.in 1.out", "app.rc", ""),
        (
            "1.in",
            "problem.json",
            r#"{"name": "A", "url": "u", "timeLimit": 1000}"#,
        ),
        ("1.in", "info.toml", "title = 'Notes'\n"),
    ] {
        let problem = Fixture::of(files).with(file, text).load("");
        assert_eq!(problem.notices, [""; 0], "{file} beside {files}");
    }
}
