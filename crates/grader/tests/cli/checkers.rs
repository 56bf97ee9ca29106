//! Checkers: each protocol, partial credit, and a checker that is at fault.

use serde_json::{Value, json};

use crate::desk::{Desk, Run, have};
use crate::fixtures::{column, levels, read, script};

/// Each reads the three texts from where its protocol puts them, and rules by `$right`.
const PROTOCOLS: [(&str, &str, &str, &str); 5] = [
    (
        "testlib",
        "$1 $3 $2",
        "echo ok fine >&2",
        "echo wrong answer no good >&2; exit 1",
    ),
    (
        "kattis",
        "$1 $2 /dev/stdin",
        "echo fine >$3judgemessage.txt; exit 42",
        "echo no good >$3judgemessage.txt; exit 43",
    ),
    (
        "cms",
        "$1 $2 $3",
        "echo 1.0; echo fine >&2",
        "echo 0.0; echo no good >&2",
    ),
    ("boj", "$1 $2 $3", "echo fine", "echo no good; exit 255"),
    ("oj", "$1 $3 $2", "echo fine", "echo no good; exit 1"),
];

/// Any two numbers with the input's sum are right. The answer holds one such pair.
fn sums() -> Desk {
    let desk = Desk::with_case("10\n", "3 7\n");
    script(&desk, "right", "read n; echo 1 $((n - 1))");
    script(&desk, "wrong", "read n; echo 1 $n");
    desk
}

/// A testlib checker for [`sums`], in problem.toml, that gives up on an answer that is wrong.
fn declare_sum_checker(desk: &Desk) {
    let body = r#"read n <$1; read a b <$2; read c d <$3
        [ -z "$c" ] || [ $((c + d)) = $n ] || { echo FAIL bad answer >&2; exit 3; }
        [ $((a + b)) = $n ] || { echo wrong answer the sum is $((a + b)) >&2; exit 1; }"#;
    script(desk, "check", body);
    desk.write(
        "problem.toml",
        "[checker]\nprogram = './check'\nprotocol = 'testlib'\n",
    );
}

fn checked_by(desk: &Desk, protocol: &str, body: &str) -> Run {
    script(desk, "check", body);
    desk.test(&["./right", "--checker", "./check", "--protocol", protocol])
}

#[test]
fn each_protocol_gets_its_files_and_is_understood_at_each_level() {
    let desk = sums();
    for (protocol, files, accept, reject) in PROTOCOLS {
        let body = format!(
            "set -f; texts=$(echo $(cat {files}))\n\
             if [ \"$texts\" = '10 3 7 1 9' ]; then {accept}; else {reject}; fi"
        );
        script(&desk, "check", &body);
        for level in levels() {
            for (program, verdict, words) in
                [("./right", "AC", "fine"), ("./wrong", "WA", "no good")]
            {
                let run = desk.test(&[
                    program,
                    "--checker",
                    "./check",
                    "--protocol",
                    protocol,
                    "--sandbox",
                    level,
                ]);
                assert_eq!(run.is(verdict).case(0)["message"], words, "{protocol}");
                assert_eq!(run.json()["problem"]["checker"], protocol);
            }
        }
    }
}

#[test]
fn partial_scores_reach_the_case_and_the_mark() {
    let desk = sums();
    for (protocol, body) in [
        ("testlib", "echo points 0.25 a start >&2; exit 7"),
        (
            "testlib",
            "echo 'partially correct (25) a start' >&2; exit 25",
        ),
        ("cms", "echo 0.25; echo a start >&2"),
        (
            "kattis",
            "echo 25 >$3score.txt; echo a start >$3teammessage.txt; exit 42",
        ),
        (
            "kattis",
            "echo .25 >$3score_multiplier.txt; echo a start >&2; exit 42",
        ),
    ] {
        let run = checked_by(&desk, protocol, body);
        let case = run.is("PA").case(0);
        let found = json!([case["score"], case["message"], run.submission()["score"]]);
        assert_eq!(found, json!([0.25, "25% credit: a start", 25.0]), "{body}");
    }
}

#[test]
fn a_checker_that_breaks_its_protocol_is_our_fault() {
    let desk = sums();
    for (protocol, body, words) in [
        (
            "testlib",
            "echo FAIL the jury is beaten >&2; exit 3",
            "the jury is beaten",
        ),
        ("testlib", "exit 42", "exited with 42"),
        (
            "testlib",
            "echo points 30 >&2; exit 7",
            "`scale` in problem.toml",
        ),
        ("kattis", "exit 0", "exited with 0"),
        ("kattis", "echo 101 >$3score.txt; exit 42", "worth 100"),
        ("kattis", "echo many >$3score.txt; exit 42", "not a number"),
        (
            "kattis",
            "echo 1 | tee $3score.txt >$3score_multiplier.txt; exit 42",
            "both",
        ),
        (
            "kattis",
            "touch $3nextpass.in; exit 42",
            "`passes` in problem.toml",
        ),
        ("cms", "echo 1.0; exit 1", "exited with 1"),
        ("cms", "true", "not a number"),
        ("boj", "kill -SEGV $$", "SIGSEGV"),
        ("oj", "no-such-command", "exited with 127"),
    ] {
        let run = checked_by(&desk, protocol, body);
        run.is("JE").says(words);
        assert_eq!(run.submission()["score"], Value::Null);
    }
}

#[test]
fn a_checker_that_hangs_is_stopped_by_its_own_limit() {
    let desk = sums();
    script(&desk, "check", "sleep 25");
    desk.write(
        "problem.toml",
        "[checker]\nprogram = './check'\nprotocol = 'oj'\ntime = '100ms'\n",
    );
    desk.test(&["./right"])
        .is("JE")
        .says("the checker failed (TLE)")
        .says("raise `time`");
}

#[test]
fn an_exception_is_no_rejection_but_a_printed_error_is() {
    if !have(&["python3"]) {
        return;
    }
    let desk = sums();
    desk.write("crash.py", "int('x')\n");
    desk.write("reject.py", "import sys\nsys.exit('Error: bad sum')\n");
    for protocol in ["testlib", "oj", "hustoj"] {
        let run = |checker| desk.test(&["./right", "--checker", checker, "--protocol", protocol]);
        run("crash.py").is("JE").says("crashed with ValueError");
        run("reject.py").is("WA").says("Error: bad sum");
    }
}

#[test]
fn a_checker_that_doesnt_compile_is_our_fault() {
    let desk = sums();
    desk.write("check.c", "int main( {");
    let run = desk.test(&["./right", "--checker", "check.c", "--protocol", "oj"]);
    run.is("JE").says("the checker check.c can't be used");
}

#[test]
fn a_failed_run_is_never_shown_to_the_checker() {
    let desk = sums();
    script(&desk, "right", "echo 1 9; exit 5");
    checked_by(&desk, "oj", "kill -SEGV $$").is("RE");
}

#[test]
fn large_texts_reach_the_checker_whole() {
    let text = "123456789\n".repeat(400_000);
    let desk = Desk::with_case(&text, &text);
    script(&desk, "right", "cat");
    checked_by(
        &desk,
        "oj",
        "cmp $1 $2 && cmp $2 $3 && [ $(wc -c <$2) -eq 4000000 ]",
    )
    .is("AC");
    checked_by(&desk, "kattis", "cmp $1 - && exit 42").is("AC");
}

#[test]
fn the_program_cant_read_the_checker() {
    let desk = sums();
    declare_sum_checker(&desk);
    let path = desk.path("check");
    script(
        &desk,
        "spy",
        &format!("cat check {} | grep -q FAIL && echo 1 9", path.display()),
    );
    for &level in levels() {
        desk.test(&["./spy", "--sandbox", level])
            .is(if level == "off" { "AC" } else { "RE" });
    }
}

#[test]
fn flags_that_cant_apply_are_refused() {
    let desk = sums();
    for (flags, words) in [
        ("--checker ./right", "--checker needs --protocol"),
        ("--protocol oj", "there is none"),
        ("--interactor ./right --protocol oj", "has no interactors"),
        ("--checker ./absent --protocol oj", "--checker: can't find"),
        (
            "--checker ./right --protocol oj --compare tokens",
            "can't apply",
        ),
    ] {
        let args: Vec<_> = ["./right"].into_iter().chain(flags.split(' ')).collect();
        desk.test(&args).exits(2).says(words);
    }
    declare_sum_checker(&desk);
    desk.test(&["./right", "--ignore-case"])
        .exits(2)
        .says("can't apply");
    desk.test(&["./right", "--compare", "tokens"])
        .is("WA")
        .says("takes the place");
}

#[test]
fn a_checker_may_go_without_answers_only_if_all_are_missing() {
    let desk = sums();
    declare_sum_checker(&desk);
    desk.write("cases/2.in", "4\n");
    desk.test(&["./right"])
        .exits(2)
        .says("no answer and no reference");
    std::fs::remove_file(desk.path("cases/1.out")).unwrap();
    desk.test(&["./right"])
        .is("AC")
        .says("gets an empty answer");
    assert_eq!(column(&desk.test(&["./wrong"]), "verdict"), "WA WA");
}

#[test]
fn expect_keeps_any_answer_that_the_checker_stands_by() {
    let desk = sums();
    declare_sum_checker(&desk);
    desk.case("2", "4\n", "9 9\n");
    desk.write("cases/3.in", "5\n");
    let expect = |reference| desk.grader(&["expect", "--update", "--reference", reference]);
    expect("./wrong")
        .exits(3)
        .says("the reference failed (WA): given its output as the answer");
    assert!(!desk.path("cases/3.out").exists());
    expect("./right").exits(0);
    let answers = ["1", "2", "3"].map(|name| read(&desk, &format!("cases/{name}.out")));
    assert_eq!(answers, ["3 7\n", "1 3\n", "1 4\n"]);
}

#[test]
fn stress_asks_the_checker() {
    let desk = sums();
    declare_sum_checker(&desk);
    script(&desk, "other", "read n; echo 2 $((n < 6 ? n - 2 : n))");
    let run = desk.grader(&[
        "stress",
        "./other",
        "--reference",
        "./right",
        "--generator",
        "echo",
        "--json",
        "-",
    ]);
    assert_eq!(
        run.exits(1).says("the sum is 8").json()["finding"]["seed"],
        6
    );
}

#[test]
fn a_class_is_regraded_when_the_checker_or_a_cases_worth_changes() {
    let desk = Desk::new();
    desk.case("a/1", "10\n", "");
    desk.write(
        "class/ann.c",
        "#include <stdio.h>\nint main(void) { puts(\"5\"); }\n",
    );
    let grade = |points: u32, checker: &str| {
        script(&desk, "check", checker);
        let table = "checker = { program = './check', protocol = 'testlib', scale = 'points' }";
        desk.write(
            "problem.toml",
            format!("{table}\ngroups.a.points = {points}\n"),
        );
        let run = desk.grader(&["grade", "class", "-o", "out", "--json", "-"]);
        let ann = run.exits(0).submission();
        json!([ann["verdict"], ann["score"], ann["cases"][0]["message"]])
    };
    let checker = "echo points $(cat $2) so far >&2; exit 7";
    for _ in 0..2 {
        assert_eq!(grade(20, checker), json!(["PA", 5.0, "25% credit: so far"]));
        assert!(read(&desk, "out/feedback/ann.txt").contains("25% credit: so far"));
    }
    for _ in 0..2 {
        assert_eq!(grade(5, checker), json!(["AC", 5.0, "so far"]));
    }
    assert_eq!(
        grade(5, "echo too short >&2; exit 1"),
        json!(["WA", 0.0, "too short"])
    );
}

#[test]
fn a_class_is_regraded_for_what_the_checker_names_and_for_nothing_else_beside_it() {
    if !have(&["python3"]) {
        return;
    }
    for program in ["check.py", "python3 check.py"] {
        let desk = Desk::with_case("", "");
        desk.write("class/ann.py", "print(5)");
        desk.write("check.py", "import rules.helper\nexit(rules.helper.code())");
        desk.write(
            "problem.toml",
            format!("checker = {{ program = '{program}', protocol = 'oj' }}"),
        );
        let grade_after = |name: &str, content: &str, verdict: &str, count: &str| {
            desk.write(name, content);
            let run = desk.grader(&["grade", "class", "-o", "out", "--json", "-"]);
            assert_eq!(run.exits(0).says(count).submission()["verdict"], verdict);
        };
        desk.write("code.txt", "0");
        let reads = "def code(): return int(open('code.txt').read())";
        grade_after("rules/helper.py", reads, "AC", "1 run");
        grade_after("notes.txt", "to do", "AC", "0 run");
        grade_after("code.txt", "1", "WA", "1 run");
        grade_after("rules/helper.py", "def code(): return 0", "AC", "1 run");
    }
}

#[test]
fn a_class_is_regraded_when_the_checkers_build_command_changes() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::with_case("", "");
    desk.write("class/ann.py", "print(5)");
    desk.write("check.c", "int main(void) { return CODE; }");
    for (code, verdict) in [(0, "AC"), (1, "WA")] {
        let build = format!("languages.c.build = 'cc -DCODE={code} -o {{exe}} {{sources}}'");
        let checker = "checker = { program = 'check.c', protocol = 'oj' }";
        desk.write("problem.toml", format!("{checker}\n{build}"));
        let run = desk.grader(&["grade", "class", "-o", "out", "--json", "-"]);
        assert_eq!(run.exits(0).submission()["verdict"], verdict);
    }
}

#[test]
fn words_for_the_judges_never_reach_a_student_who_has_words_of_their_own() {
    let desk = Desk::with_case("", "");
    let words = "echo try again >$3teammessage.txt; echo between us >$3judgemessage.txt; exit 43";
    script(&desk, "check", words);
    desk.write("class/ann.c", "int main(void) {}");
    desk.write(
        "problem.toml",
        "checker = { program = './check', protocol = 'kattis' }",
    );
    desk.grader(&["test", "class/ann.c", "--gradescope", "results.json"])
        .exits(1)
        .says("between us");
    desk.grader(&["grade", "class", "-o", "out"]).exits(0);
    for page in ["results.json", "out/feedback/ann.txt"].map(|name| read(&desk, name)) {
        assert!(
            page.contains("try again") && !page.contains("between us"),
            "{page}"
        );
    }
}
