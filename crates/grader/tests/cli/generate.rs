//! `grader generate`.

use crate::desk::Desk;
use crate::fixtures::{column, names_in, read, script, zip};
use crate::setter::echo_problem;

#[test]
fn cases_are_distinct_and_the_same_at_any_number_of_jobs() {
    for jobs in ["1", "5"] {
        let desk = echo_problem();
        script(&desk, "gen", "echo $(($1 / 2))");
        desk.grader(&["generate", "--count", "3", "--seed", "10", "-j", jobs])
            .exits(0)
            .says("2 repeated inputs");
        assert_eq!(
            column(desk.test(&["cat"]).is("AC"), "name"),
            "seed-10 seed-12 seed-14"
        );
        assert_eq!(read(&desk, "cases/seed-14.out"), "7\n");
    }
}

#[test]
fn flags_are_enough_and_nothing_is_overwritten() {
    let desk = Desk::new();
    let generate = |generator| {
        desk.grader(&[
            "generate",
            "--count",
            "1",
            "--reference",
            "cat",
            "--generator",
            generator,
        ])
    };
    generate("echo").exits(0).says("the inputs aren't checked");
    generate("echo").exits(0);
    generate("echo n={seed}").exits(0);
    let inputs =
        ["seed-1", "seed-2", "seed-1-2"].map(|name| read(&desk, &format!("cases/{name}.in")));
    assert_eq!(inputs, ["1\n", "2\n", "n=1\n"]);
}

#[test]
fn new_cases_follow_the_layout() {
    for (old, new) in [
        (
            ["tests/1.in", "tests/1.ans"],
            ["tests/seed-1.in", "tests/seed-1.ans"],
        ),
        (
            ["input/1.txt", "output/1.txt"],
            ["input/seed-1.txt", "output/seed-1.txt"],
        ),
        (
            ["input1.txt", "output1.txt"],
            ["input-seed-1.txt", "output-seed-1.txt"],
        ),
        (["t/01", "t/01.a"], ["t/seed-1.in", "t/seed-1.out"]),
        (
            ["data/sample/1.in", "data/sample/1.out"],
            ["data/generated/seed-1.in", "data/generated/seed-1.out"],
        ),
    ] {
        let desk = echo_problem();
        old.iter().for_each(|name| drop(desk.write(name, "5\n")));
        desk.grader(&["generate", "--count", "1"]).exits(0);
        assert_eq!(new.map(|name| read(&desk, name)), ["337\n"; 2]);
        desk.grader(&["expect", "--check"])
            .exits(0)
            .says("2 current");
    }
}

#[test]
fn declared_groups_can_be_filled_one_by_one() {
    let desk = echo_problem();
    let groups = "[groups.sample]\npoints = 0\n[groups.'secret/all']\npoints = 100\n";
    desk.write("problem.toml", read(&desk, "problem.toml") + groups);
    for folder in ["sample", "cases/secret/all"] {
        desk.grader(&["generate", "--count", "1", "--into", folder])
            .exits(0);
    }
    // Only a part is named, but the whole problem's inputs count as known.
    desk.grader(&["generate", "--count", "1", "-p", "cases/secret/all"])
        .exits(0);
    desk.grader(&["generate", "--count", "1"])
        .exits(0)
        .says("earn nothing");
    assert_eq!(
        column(desk.test(&["cat"]).is("AC"), "name"),
        "sample/seed-1 secret/all/seed-2 secret/all/seed-3 secret/generated/seed-4"
    );
}

#[test]
fn an_invalid_input_ends_it_and_is_not_written() {
    let desk = echo_problem();
    desk.grader(&[
        "generate",
        "--count",
        "5",
        "--seed",
        "999",
        "-j",
        "3",
        "--generator",
        "echo",
    ])
    .exits(3)
    .says("seed 1000")
    .says("1 case added");
    assert_eq!(
        names_in(&desk.path("cases")),
        ["seed-999.in", "seed-999.out"]
    );
}

#[test]
fn what_cannot_be_done_is_explained() {
    let desk = echo_problem();
    let generate = |args: &[&str]| desk.grader(&[&["generate", "--count", "2"], args].concat());
    generate(&["--into", "../elsewhere"])
        .exits(2)
        .says("outside the cases");
    generate(&["--into", "submissions"])
        .exits(2)
        .says("never found");
    generate(&["--seed", "2147483647"])
        .exits(2)
        .says("the seeds ran out after 1 of 2");
    script(&desk, "gen", "echo 7");
    generate(&[])
        .exits(2)
        .says("check that the generator uses its seed");
    zip(&desk, "all.zip", &[("1.in", "1\n"), ("1.out", "1\n")]);
    generate(&["-p", "all.zip"])
        .exits(2)
        .says("unpack it first");
}
