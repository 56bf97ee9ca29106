//! Results in doubt are run again, alone.
//!
//! With no sandbox, a program can keep notes on the desk and so act differently the second time.

use crate::desk::Desk;
use crate::fixtures::{c_program, column, echo_cases, read};

/// Kills come at 250 ms, so `burn(205)` is over the limit and yet ends by itself.
const FLAGS: [&str; 5] = ["./prog", "-t", "200ms", "--sandbox", "off"];

/// `body` sees its case as `n`, and `again` if it has run on it before. The log gets `(` and `)`
/// around a first run, and `[` and `]` around a second.
fn noting(cases: &[&str], body: &str) -> Desk {
    let desk = echo_cases(cases);
    let note = r#"void note(char *text) { FILE *log = fopen("log", "a"); fputs(text, log); fclose(log); }"#;
    let main = format!(
        r#"chdir({:?}); int n = number(); char seen[20]; sprintf(seen, "seen-%d", n);
        int again = !access(seen, F_OK); fclose(fopen(seen, "w"));
        note(again ? "[" : "("); {body} note(again ? "]" : ")"); printf("%d\n", n);"#,
        desk.path("")
    );
    c_program(&desk, note, &main);
    desk
}

#[test]
fn a_borderline_run_is_repeated_alone_and_the_better_result_counts() {
    let cases = ["1", "2", "3", "4", "5", "6", "7", "8"];
    let desk = noting(
        &cases,
        "if (n == 1 && !again) burn(205); else usleep(200000);",
    );
    let run = desk.test(&[&FLAGS[..], &["-j3"]].concat());
    assert_eq!(run.is("AC").says("(rerun alone)").case(0)["rerun"], true);
    let log = read(&desk, "log");
    let (before, _) = log
        .split_once("[]")
        .expect("nothing starts or ends during the rerun");
    assert_eq!(
        before.matches('(').count(),
        before.matches(')').count(),
        "{log}"
    );
}

#[test]
fn a_slower_rerun_does_not_replace_the_first_result() {
    let run = noting(&["1"], "burn(again ? 5000 : 205);").test(&FLAGS);
    run.is("TLE").says("over the limit of 200 ms");
    assert_eq!(column(&run, "rerun"), "true");
}

#[test]
fn after_three_failed_reruns_only_a_killed_case_gets_another() {
    let body = "if (n < 5) burn(205); else if (!again) raise(SIGKILL);";
    let run = noting(&["1", "2", "3", "4", "5"], body).test(&[&FLAGS[..], &["-j1"]].concat());
    assert_eq!(column(run.is("TLE"), "verdict"), "TLE TLE TLE TLE AC");
    assert_eq!(column(&run, "rerun"), "true true true false true");
}

#[test]
fn reruns_that_pass_are_not_capped() {
    let desk = noting(&["1", "2", "3", "4"], "if (!again) burn(205);");
    let run = desk.test(&[&FLAGS[..], &["-j1"]].concat());
    assert_eq!(column(run.is("AC"), "rerun"), "true true true true");
}

#[test]
fn a_program_that_is_killed_alone_too_has_crashed() {
    let desk = noting(&["1"], "raise(SIGKILL);");
    desk.test(&FLAGS).is("RE").says("SIGKILL");
    assert_eq!(read(&desk, "log"), "([");
}

#[test]
fn a_near_miss_passes_with_a_remark() {
    let run = noting(&["1"], "burn(410);").test(&["./prog", "-t", "0.5", "--sandbox", "off"]);
    run.is("AC").says("% of the time limit");
}
