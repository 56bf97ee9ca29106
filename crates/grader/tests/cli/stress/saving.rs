//! `--save` and `--from`.

use super::{finding, input, stress};
use crate::fixtures::{names_in, read};
use crate::setter::{echo_problem, follow_advice, wrong_from};

#[test]
fn a_saved_finding_is_a_case_and_is_saved_once() {
    let desk = echo_problem();
    desk.case("stress-1", "5\n", "5\n");
    wrong_from(&desk, "sol", 200, "echo no");
    desk.test(&["./sol"]).is("AC");
    let run = stress(
        &desk,
        &[
            "./sol",
            "--runs=1",
            "--save",
            "-p.",
            "--validator",
            "./check",
        ],
    );
    assert_eq!(finding(&run)["saved"], "cases/stress-1-2.in");
    assert_eq!(read(&desk, "cases/stress-1-2.out"), "200\n");
    assert_eq!(read(&desk, "cases/stress-1.in"), "5\n");
    follow_advice(&desk, &run).exits(1).says("0 of 1 passed");
    desk.test(&["./sol"]).is("WA");

    stress(&desk, &["./sol", "--runs", "1", "--save"]).says("has this input already");
    assert_eq!(names_in(&desk.path("cases")).len(), 4);
}

#[test]
fn a_case_or_a_file_is_shrunk_with_no_generator() {
    let desk = echo_problem();
    std::fs::remove_file(desk.path("gen")).unwrap();
    desk.case("big/7", "987\r\n", "987\r\n");
    desk.case("big/8", "12\n", "12\n");
    desk.write("tried", "654\n");
    wrong_from(&desk, "sol", 200, "echo no");
    for case in ["big/7", "cases/big/7.in", "tried"] {
        let run = stress(&desk, &["./sol", "--from", case]);
        assert_eq!(input(&run), "200\n");
        assert!(finding(&run)["seed"].is_null());
    }
    stress(&desk, &["./sol", "--from", "big/8"])
        .exits(0)
        .says("nothing to shrink");
    stress(&desk, &["./sol", "--from", "big"])
        .exits(2)
        .says("fits 2 cases");
    desk.write("tried", "x\n");
    stress(&desk, &["./sol", "--from", "tried"])
        .exits(2)
        .says("the validator refuses");
}
