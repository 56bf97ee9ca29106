//! `grader run`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::desk::{Desk, GRADER, contained_levels};

#[test]
fn both_streams_come_while_the_input_is_still_open() {
    let desk = Desk::new();
    desk.write("sol.py", "import sys\nprint('ready', file=sys.stderr)\nfor line in sys.stdin:\n  print(int(line) * 2, flush=True)\n");
    let mut command = desk.command(GRADER);
    command
        .args(["run", "sol.py"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut grader = command.spawn().unwrap();
    let mut stderr = BufReader::new(grader.stderr.take().unwrap()).lines();
    assert_eq!(stderr.next().unwrap().unwrap(), "ready");
    writeln!(grader.stdin.as_ref().unwrap(), "21").unwrap();
    assert_eq!(
        BufReader::new(grader.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap(),
        "42"
    );
    assert!(grader.wait().unwrap().success());
}

#[test]
fn a_case_or_a_file_is_the_input_and_the_run_is_contained_and_limited() {
    let desk = Desk::with_case("from the case\n", "secret\n");
    desk.write("mine.txt", "from a file\n");
    desk.write("sol.py", "print(input())");
    assert_eq!(
        desk.grader(&["run", "sol.py", "1"]).exits(0).stdout,
        "from the case\n"
    );
    assert_eq!(
        desk.grader(&["run", "sol.py", "mine.txt"]).exits(0).stdout,
        "from a file\n"
    );
    desk.grader(&["run", "sol.py", "nope"])
        .exits(2)
        .says("neither a case");

    desk.write(
        "peek.py",
        format!("print(open({:?}).read())", desk.path("cases/1.out")),
    );
    for level in contained_levels() {
        assert_eq!(
            desk.grader(&["run", "peek.py", "--sandbox", level])
                .exits(1)
                .stdout,
            ""
        );
    }
    desk.write("slow.py", "for _ in range(10**8): pass");
    desk.grader(&["run", "slow.py", "-t", "100ms"])
        .exits(1)
        .says("TLE");
    desk.write("broken.c", "oops");
    desk.grader(&["run", "broken.c"])
        .exits(1)
        .says("CE broken.c");
}
