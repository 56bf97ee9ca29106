//! CMS tasks.

use std::time::Duration;

use grader_model::{Credit, ProgramSource, Protocol};
use oj_sandbox::Bytes;

use super::{ELF, Fixture, assert_notice, names, points_failing, points_with};
use crate::LoadOptions;

const HEAD: &str = "name: sum\ntitle: Sum\ntime_limit: 1.5\nmemory_limit: 64\n";

/// A task of four cases.
fn task(yaml: &str) -> Fixture {
    let files = (0..4).map(|n| format!("input/input{n}.txt output/output{n}.txt "));
    Fixture::of(&String::from_iter(files)).with("task.yaml", format!("{HEAD}{yaml}"))
}

fn scored(kind: &str, parameters: &str) -> Fixture {
    task(&format!(
        "n_input: 4\nscore_precision: 2\nscore_type: {kind}\nscore_type_parameters: {parameters}\n"
    ))
}

#[test]
fn gen_gives_the_subtasks_and_task_yaml_the_limits() {
    let lines =
        "\u{feff}# samples\r\n#ST: 30\r\n#COPY: a.txt\r\n\r\n5 # small\r\n # ST: 70\r\n6\r\n7";
    let fixture = task("").with("gen/GEN", lines);
    let problem = fixture.load("task.yaml");
    assert_eq!(
        (&*problem.name, &*names(&problem)),
        ("Sum", "000 001 002 003")
    );
    assert_eq!(problem.limits.time, Some(Duration::from_millis(1500)));
    assert_eq!(problem.limits.memory, Some(Bytes::mib(64)));
    assert_eq!(problem.files.input.as_deref(), Some("input.txt"));
    assert_eq!(
        ["", "001", "003"].map(|it| points_failing(&problem, it)),
        [100.0, 70.0, 30.0]
    );
    assert!(problem.cases.iter().all(|case| problem.is_hidden(case)));
    assert_eq!(names(&fixture.load("input/input2.txt")), "002");
}

#[test]
fn without_subtasks_the_total_is_shared_and_rounded_as_cms_rounds() {
    let problem = task("n_input: 3\ninfile: ''\noutfile:\n").load("");
    assert_eq!(
        (points_failing(&problem, "000"), &problem.files),
        (67.0, &Default::default())
    );
    assert_eq!(
        points_failing(&task("n_input: 3\nscore_precision: 1\n").load(""), "000"),
        66.7
    );
    assert_eq!(
        points_failing(
            &task("n_input: 4\ntotal_value: 10\n").load(""),
            "000 001 002"
        ),
        2.0
    );
    assert_eq!(points_failing(&scored("Sum", "2.5").load(""), "000"), 7.5);
}

#[test]
fn a_subtask_takes_the_least_or_the_product_of_its_cases() {
    let half = |kind| {
        points_with(
            &scored(kind, "[[40, 1], [60, 3]]").load(""),
            "001 002",
            Credit::Share(0.5),
        )
    };
    assert_eq!((half("GroupMin"), half("GroupMul")), (70.0, 55.0));
}

#[test]
fn patterns_and_lists_put_a_case_in_several_subtasks() {
    for parameters in [
        r#"[[20, "000"], [30, "00[01]"], [50, "00[0-2]"]]"#,
        r#"[{max_score: 20, testcases: ["000"]}, [30, ["000", "001"]], [50, ["002", "000", "001"]]]"#,
    ] {
        let fixture = scored("GroupMin", parameters);
        let problem = fixture.load("");
        let failing = ["000", "001", "002", "003"].map(|it| points_failing(&problem, it));
        assert_eq!(failing, [0.0, 20.0, 50.0, 100.0]);
        let options = LoadOptions {
            filter: vec!["subtask2".into()],
            ..LoadOptions::default()
        };
        assert_eq!(names(&fixture.load_here(&options).unwrap()), "000 001");
    }
}

#[test]
fn a_source_is_preferred_to_an_executable_and_a_manager_to_a_checker() {
    let fixture = task("n_input: 4\n")
        .with("check/checker", ELF)
        .with("sol/grader.c", "")
        .with("sol/sum.h", "");
    let checker = |fixture: &Fixture| match &fixture.load("").checkers[0].program.source {
        ProgramSource::Packaged(program) => fixture.relative(&program.path),
        other => panic!("{other:?}"),
    };
    assert_eq!(checker(&fixture), "check/checker");
    let fixture = fixture.with("check/checker.cpp", "");
    assert_eq!(checker(&fixture), "check/checker.cpp");
    assert_eq!(fixture.load("").submission_rules.include.len(), 2);

    let problem = fixture
        .with("cor/manager.cpp", "")
        .with("sol/stub.c", "")
        .load("");
    assert_eq!(
        problem.interactor.map(|it| it.protocol),
        Some(Protocol::Cms)
    );
    assert!(problem.checkers.is_empty() && problem.submission_rules.takes_pipe_names);
    assert_eq!(problem.submission_rules.entry, Some("stub".into()));
}

#[test]
fn what_would_change_a_mark_is_refused_by_name() {
    for (fixture, words) in [
        (
            scored("GroupThreshold", "[[100, 4, 0.5]]"),
            "\"GroupThreshold\" is not supported",
        ),
        (
            task("n_input: 4\nnum_processes: 2\n"),
            "line 6: a communication task with several",
        ),
        (
            task("n_input: 4\noutput_only_testcases: 0, 1\n"),
            "`output_only_testcases`",
        ),
        (
            task("n_input: 4\n").with("check/controller.cpp", ""),
            "controller",
        ),
        (task("n_input: 5\n"), "input/input4.txt is missing"),
        (task(""), "no `n_input` and no gen/GEN"),
        (
            task("n_input: 4\n").with("gen/GEN", "1\n"),
            "`n_input` must be 1",
        ),
        (
            task("").with("gen/GEN", "1\n#ST: 100\n2\n"),
            "GEN, line 2: there are cases before",
        ),
        (
            task("").with("gen/GEN", "#ST: many\n"),
            "starts with its points",
        ),
        (
            scored("GroupMin", "[[50, 4], [50, 1]]"),
            "no cases for subtask 2",
        ),
        (scored("GroupMin", "[[100, ['009']]]"), "the name of a case"),
        (task("n_input: 4\ninfile: ../x\n"), "not a plain file name"),
        (
            task("n_input: 4\n")
                .with("check/x", "")
                .link("check/checker", "/bin/sh"),
            "leads out of the package",
        ),
    ] {
        fixture.refuses("", words);
    }
}

#[test]
fn an_incomplete_score_type_is_ignored_with_a_notice() {
    assert_notice(
        &task("n_input: 4\nscore_type: GroupMin\n").load(""),
        "ignored the score type",
    );
}

#[test]
fn a_contest_is_several_problems_wherever_their_settings_lie() {
    let yaml = format!("{HEAD}n_input: 1\n");
    let contest = Fixture::of("contest.yaml a/input/input0.txt b/input/input0.txt")
        .with("a/task.yaml", &yaml)
        .with("b.yaml", &yaml);
    contest.refuses("", "more than one problem: a, b");
    assert_eq!(names(&contest.load("b")), "000");
}

#[test]
fn problem_toml_changes_a_subtasks_limits_or_the_marks() {
    let fixture = scored("GroupMin", "[[40, '000'], [60, '00']]")
        .toml("[groups.subtask2]\ntime = 3\nhidden = false\n");
    let problem = fixture.load("");
    let times = Vec::from_iter(
        problem
            .cases
            .iter()
            .map(|case| problem.rules(case).time.is_some()),
    );
    assert_eq!(
        (times, points_failing(&problem, "001")),
        (vec![false, true, true, true], 40.0)
    );
    let problem = fixture
        .toml("[groups.subtask1]\npoints = 1\n[groups.subtask2]\npoints = 8\n")
        .load("");
    assert_eq!(points_failing(&problem, "000"), 6.0);
}
