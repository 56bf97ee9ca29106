//! `grader add`.

use crate::desk::Desk;
use crate::many::SUM;

#[test]
fn a_case_comes_from_a_pipe_with_a_given_answer_or_the_references() {
    let desk = Desk::with_case("2 3\n", "5\n");
    desk.write("sum.py", SUM);
    desk.write(
        "valid.py",
        "assert len(input().split()) == 2, 'two numbers'",
    );
    desk.piped("1 -2\n", &["add", "negative", "--answer", "-1"])
        .exits(0);
    desk.piped("4 4\r\n", &["add", "--reference", "sum.py"])
        .exits(0);
    assert_eq!(
        ["negative.out", "3.in", "3.out"].map(|name| desk.read(format!("cases/{name}"))),
        ["-1\n", "4 4\n", "8\n"]
    );

    desk.piped("2 3\n", &["add", "--answer", "6"])
        .exits(0)
        .says("has this input already");
    desk.piped("1\n", &["add", "--validator", "valid.py"])
        .exits(2)
        .says("two numbers");
    desk.piped("1 1\n", &["add", "../x"])
        .exits(2)
        .says("can't be a case's name");
    desk.piped("", &["add"]).exits(2).says("the input is empty");
    desk.piped("9 9\n", &["add", "1", "--answer", "18"])
        .exits(0);
    desk.test(&["sum.py"]).is("AC").says("4 of 4 passed");
    desk.piped("1 1\n", &["add"]).exits(0).says("no answer yet");
}

#[test]
fn the_last_run_becomes_a_case_of_its_programs_problem() {
    let desk = Desk::new();
    for name in ["A", "B"] {
        desk.write(format!("{name}.py"), SUM);
        desk.write(format!("{name}_1.in"), "2 3\n");
        desk.write(format!("{name}_1.out"), "5\n");
    }
    desk.grader(&["add", "--last"])
        .exits(2)
        .says("there is none");
    desk.piped("x\n", &["run", "B.py"]).exits(1);
    desk.grader(&["add", "--last", "--accept"])
        .exits(2)
        .says("the last run failed");
    desk.piped("20 22\n", &["run", "B.py"]).exits(0);
    desk.grader(&["add", "--last", "--accept"]).exits(0);
    assert_eq!(
        [desk.read("B_2.in"), desk.read("B_2.out")],
        ["20 22\n", "42\n"]
    );
}
