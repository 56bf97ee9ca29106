//! Problems that run the program several times on one case.

use crate::desk::Desk;
use crate::fixtures::script;

/// The first pass encodes the input, and the second must decode that.
const SECOND_PASS: &str = r#"
    if [ ! -e $3original ]; then
        cut -d' ' -f2 $1 >$3original; echo decode $reply >$3nextpass.in; exit 42
    fi
    [ "$reply" = $(cat $3original) ] && exit 42
    echo decoded as $reply >$3judgemessage.txt; exit 43"#;

fn coding(table: &str, referee: &str) -> Desk {
    let desk = Desk::with_case("encode 5\n", "");
    script(&desk, "referee", referee);
    desk.write(
        "problem.toml",
        format!("[{table}]\nprogram = './referee'\nprotocol = 'kattis'\npasses = 2\n"),
    );
    desk
}

#[test]
fn the_feedback_folder_lasts_and_the_programs_own_does_not() {
    for (table, start) in [
        ("checker", "read reply"),
        ("interactor", "cat $1; read reply"),
    ] {
        let desk = coding(table, &format!("{start}{SECOND_PASS}"));
        script(&desk, "right", "read step n; echo $((9 - n))");
        script(
            &desk,
            "cheat",
            "read step n; [ -e kept ] && cat kept || { echo $n >kept; echo 0; }",
        );
        script(&desk, "crash", "read step n; echo $n; [ $step = encode ]");
        desk.test(&["./right"]).is("AC");
        desk.test(&["./cheat"])
            .is("WA")
            .says("pass 2: decoded as 0")
            .says("this pass's input\n    decode 0");
        desk.test(&["./crash"]).is("RE").says("pass 2: exit code 1");
    }
}

#[test]
fn a_pass_too_many_or_after_a_rejection_is_our_fault() {
    for (code, words) in [
        (42, "in pass 2, which is the last"),
        (43, "that it rejects"),
    ] {
        let desk = coding("checker", &format!("touch $3nextpass.in; exit {code}"));
        desk.test(&["cat"]).is("JE").says(words);
    }
}
