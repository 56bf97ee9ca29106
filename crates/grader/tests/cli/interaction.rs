//! Interactive problems: both protocols, and every race between the two sides.

use crate::desk::{Desk, Run, have};
use crate::fixtures::{c_program, column, levels, named_c_program, read, script};

const REPETITIONS: usize = 200;

/// Sends the input's number, and accepts its double. It is written for the kattis protocol.
const DOUBLING: &str = r#"
    int n, reply;
    fscanf(fopen(argv[1], "r"), "%d", &n);
    printf("%d\n", n); fflush(stdout);
    if (scanf("%d", &reply) != 1) { fputs("no reply", stderr); return 43; }
    if (reply != 2 * n) { fputs("not the double", stderr); return 43; }
    return 42;"#;
const RIGHT: &str = r#"printf("%d\n", 2 * number()); fflush(stdout);"#;
const WRONG: &str = r#"printf("%d\n", number() + 100); fflush(stdout);"#;

fn talk(cases: usize, interactor: &str, program: &str, flags: &[&str]) -> Run {
    let desk = Desk::new();
    for case in 0..cases {
        desk.write(format!("cases/{case}.in"), "21\n");
    }
    named_c_program(&desk, "interactor", "", interactor);
    c_program(&desk, "", program);
    let settings = "[interactor]\nprogram = './interactor'\nprotocol = 'kattis'\ntime = '1s'\n";
    desk.write("problem.toml", settings);
    desk.test(&[&["./prog"], flags].concat())
}

#[track_caller]
fn always(verdict: &str, interactor: &str, program: &str) {
    // More jobs than cores, so that both sides are held up at every point.
    let run = talk(REPETITIONS, interactor, program, &["-j", "6"]);
    assert_eq!(column(&run, "verdict"), [verdict; REPETITIONS].join(" "));
}

#[test]
fn both_sides_are_heard_at_each_level() {
    for level in levels() {
        talk(3, DOUBLING, RIGHT, &["--sandbox", level]).is("AC");
        talk(3, DOUBLING, "number(); abort();", &["--sandbox", level]).is("RE");
        talk(
            3,
            DOUBLING,
            &format!("{WRONG} abort();"),
            &["--sandbox", level],
        )
        .is("WA")
        .says("not the double")
        .says("interactor │ 21\n       program │ 121\n");
    }
}

#[test]
fn a_rejection_stands_if_the_program_then_crashes() {
    always(
        "WA",
        DOUBLING,
        &format!("{WRONG} while (getchar() != EOF); abort();"),
    );
}

#[test]
fn a_rejection_stands_if_the_program_then_spins() {
    always("WA", DOUBLING, &format!("{WRONG} for (;;) getchar();"));
}

#[test]
fn a_wrong_reply_outranks_the_crash_that_follows_at_once() {
    always("WA", DOUBLING, &format!("{WRONG} abort();"));
}

#[test]
fn a_wrong_reply_outranks_the_crash_though_the_interactor_is_slow() {
    let slow = r#"number(); burn(300); usleep(300000); return 43;"#;
    talk(2, slow, r#"puts("1"); fflush(stdout); abort();"#, &[]).is("WA");
}

#[test]
fn a_crash_stands_though_the_interactor_rejects_the_end_of_input() {
    always("RE", DOUBLING, "number(); abort();");
}

#[test]
fn a_crash_after_acceptance_is_a_crash() {
    always("RE", DOUBLING, &format!("{RIGHT} abort();"));
}

#[test]
fn a_crash_stands_though_the_end_of_input_crashes_the_interactor() {
    always("RE", "getchar(); abort();", "return 1;");
}

#[test]
fn a_timeout_stands_though_the_interactor_rejects_the_end_of_input() {
    let run = talk(REPETITIONS, DOUBLING, "for (;;);", &["-t", "10ms"]);
    assert_eq!(column(&run, "verdict"), ["TLE"; REPETITIONS].join(" "));
}

#[test]
fn an_early_exit_is_wrong_though_the_interactor_is_writing() {
    let talkative = format!(
        r#"static char text[300000]; memset(text, ' ', sizeof text); fwrite(text, 1, sizeof text, stdout); {DOUBLING}"#
    );
    always("WA", &talkative, "");
}

#[test]
fn an_interactor_that_writes_until_the_pipe_breaks_is_not_at_fault() {
    talk(
        1,
        r#"for (;;) { puts("more"); fflush(stdout); usleep(100); }"#,
        "",
        &[],
    )
    .is("WA")
    .says("still writing");
}

#[test]
fn an_interactor_that_crashes_first_is_our_fault_whatever_follows() {
    always("JE", "abort();", "while (getchar() != EOF); abort();");
}

#[test]
fn an_interactor_that_hangs_or_leaves_its_protocol_is_our_fault() {
    for interactor in ["pause();", "for (;;);", "return 0;"] {
        talk(1, interactor, RIGHT, &["-t", "100ms"])
            .is("JE")
            .says("the interactor");
    }
}

#[test]
fn a_program_that_forgets_to_flush_is_told_so() {
    let run = talk(
        1,
        DOUBLING,
        r#"printf("%d\n", 2 * number()); number();"#,
        &["-t", "200ms"],
    );
    run.is("TLE").says("flush it");
    let run = talk(1, DOUBLING, "pause();", &["-t", "200ms"]);
    assert!(!run.is("TLE").text().contains("flush"));
}

#[test]
fn the_advice_on_flushing_is_in_the_programs_language() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::with_case("21\n", "");
    named_c_program(&desk, "interactor", "", DOUBLING);
    desk.write(
        "sol.py",
        "import sys\nprint(2 * int(sys.stdin.readline()))\nsys.stdin.readline()\n",
    );
    let run = desk.test(&[
        "sol.py",
        "--interactor",
        "./interactor",
        "--protocol",
        "kattis",
        "-t",
        "500ms",
    ]);
    run.is("TLE").says("flush=True");
}

#[test]
fn a_program_that_never_reads_fails_and_the_transcript_is_capped() {
    let replying = r#"for (int n; scanf("%d", &n) == 1;) printf("%0100d\n", n); return 43;"#;
    let run = talk(
        1,
        replying,
        r#"for (;;) puts("12345678");"#,
        &["-t", "300ms"],
    );
    run.is("TLE").says("more lines");
    assert!(run.stderr.lines().count() < 60, "{}", run.stderr);
}

#[test]
fn the_programs_own_limits_hold() {
    let listening = "while (getchar() != EOF); return 43;";
    talk(
        1,
        listening,
        r#"for (;;) puts("flood");"#,
        &["--output-limit", "1MB"],
    )
    .is("OLE");
    talk(
        1,
        listening,
        "touch(malloc(200 << 20), 200); pause();",
        &["-m", "64MB"],
    )
    .is("MLE");
}

#[test]
fn a_slow_interactor_costs_the_program_nothing() {
    let run = talk(
        1,
        &format!("usleep(1600000); {DOUBLING}"),
        RIGHT,
        &["-t", "100ms"],
    );
    assert_eq!(run.is("AC").case(0)["rerun"], true);
}

#[test]
fn either_side_may_close_its_output_and_wait() {
    let sum = "int sum = 0; for (int n; scanf(\"%d\", &n) == 1;) sum += n;";
    let interactor = r#"puts("1 2"); fclose(stdout); return number() == 3 ? 42 : 43;"#;
    talk(
        1,
        interactor,
        &format!(r#"{sum} printf("%d\n", sum);"#),
        &[],
    )
    .is("AC");
    let interactor = format!(r#"{sum} printf("%d\n", sum); return 42;"#);
    talk(
        1,
        &interactor,
        r#"puts("1 2"); fclose(stdout); return number() != 3;"#,
        &[],
    )
    .is("AC");
}

#[test]
fn a_testlib_interactor_hands_its_file_to_the_checker() {
    let desk = Desk::new();
    desk.write("cases/1.in", "21\n");
    script(
        &desk,
        "interactor",
        "cat $1; read reply; [ $reply != 0 ] || exit 1; echo $reply >$2",
    );
    script(
        &desk,
        "check",
        "cmp -s $2 $3 || { echo wrong answer not as the jury >&2; exit 1; }",
    );
    script(&desk, "right", "read n; echo $((2 * n))");
    desk.write(
        "problem.toml",
        "reference = './right'\n\
         interactor = { program = './interactor', protocol = 'testlib' }\n\
         checker = { program = './check', protocol = 'testlib' }\n",
    );
    desk.grader(&["expect"]).exits(0);
    assert_eq!(read(&desk, "cases/1.out"), "42\n");
    desk.test(&["./right"]).is("AC");
    desk.test(&["echo 0"])
        .is("WA")
        .says("the interaction was rejected");
    desk.test(&["echo 7"]).is("WA").says("not as the jury");
}

#[test]
fn every_command_works_on_an_interactive_problem() {
    let desk = Desk::new();
    desk.write("cases/1.in", "1\n");
    named_c_program(&desk, "interactor", "", DOUBLING);
    script(
        &desk,
        "submissions/accepted/right",
        "read n; echo $((2 * n))",
    );
    script(
        &desk,
        "class/ann/small.sh",
        "read n; echo $((n < 5 ? 2 * n : 0))",
    );
    desk.write(
        "problem.toml",
        "reference = 'submissions/accepted/right'\ngenerator = 'echo'\n\
         interactor = { program = './interactor', protocol = 'kattis' }\n",
    );
    let stress = desk.grader(&["stress", "class/ann/small.sh", "--json", "-"]);
    assert_eq!(
        stress.exits(1).says("program │ 0").json()["finding"]["seed"],
        5
    );
    desk.grader(&["generate", "--count", "4"]).exits(0);
    desk.grader(&["verify"]).exits(0);
    desk.grader(&["expect"]).exits(2).says("none to write");
    desk.write(
        "class/ann/small.c",
        "#include <stdio.h>\nint main(void) { puts(\"2\"); }\n",
    );
    std::fs::remove_file(desk.path("class/ann/small.sh")).unwrap();
    let grade = desk.grader(&["grade", "class", "-o", "out", "--json", "-"]);
    assert_eq!(grade.exits(0).submission()["score"], 20.0);
    assert!(read(&desk, "out/feedback/ann.txt").contains("program │ 2"));
}

#[test]
fn the_transcript_ends_with_what_the_interactor_read() {
    let lingers = r#"number(); fclose(stdout); usleep(200000); return 43;"#;
    let babbles = r#"puts("7"); fflush(stdout); getchar(); for (;;) puts("babble");"#;
    let run = talk(1, lingers, babbles, &["--output-limit", "1GB"]);
    run.is("WA").says("program │ 7\n");
    assert!(!run.text().contains("babble"), "{}", run.text());

    let listens = r#"fclose(stdout); number(); return 43;"#;
    let replies = r#"getchar(); puts("7"); fflush(stdout); pause();"#;
    talk(1, listens, replies, &[])
        .is("WA")
        .says("program │ 7\n");
}

#[test]
fn the_transcript_shows_what_crashed_the_interactor() {
    let run = talk(
        1,
        "number(); abort();",
        r#"puts("7"); fflush(stdout); pause();"#,
        &[],
    );
    run.is("JE").says("program │ 7\n");
}
