//! The pages that students get, from real runs.

use std::fs;

use crate::desk::{Desk, have};

/// Echoes its input wherever it can, and then ends as the input says.
const ECHO: &str = r#"
import sys
text = sys.stdin.read()
print(text, end="", flush=True)
print(text, end="", file=sys.stderr, flush=True)
if "raise" in text:
    raise ValueError(text)
if "exit" in text:
    sys.exit(int(text.split()[-1]))
while "spin" in text:
    pass
"#;

fn page(desk: &Desk, args: &[&str], code: i32) -> String {
    desk.grader(&[&["grade", "class", "-o", "out"], args].concat())
        .exits(code);
    fs::read_to_string(desk.path("out/feedback/ann.txt")).unwrap()
}

#[test]
fn a_program_that_echoes_hidden_input_leaks_nothing() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::new();
    desk.write("class/ann.py", ECHO);
    desk.case("sample/1", "in the open\n", "an answer\n");
    for ending in ["plain", "raise", "exit 77", "spin"] {
        desk.case(
            &format!("secret/classified {ending}"),
            format!("classified {ending}\n"),
            "CLASSIFIED PLAIN\n",
        );
    }
    let page = page(&desk, &["-t", "0.5"], 0);
    insta::assert_snapshot!(page);
    for secret in ["classified", "77", "valueerror", "letter case"] {
        assert!(!page.to_lowercase().contains(secret), "{page}");
    }
    let for_the_teacher = fs::read_to_string(desk.path("out/report.html")).unwrap();
    assert!(for_the_teacher.contains("ValueError: classified raise"));
}

#[test]
fn the_same_verdicts_give_the_same_page_in_any_folder() {
    if !have(&["python3"]) {
        return;
    }
    let [first, second] = [(); 2].map(|()| {
        let desk = Desk::with_case("raise\n", "");
        desk.case("2", "spin\n", "");
        desk.write("class/ann.py", ECHO);
        page(&desk, &["-t", "0.5"], 0)
    });
    assert_eq!(first, second);
    assert!(first.contains("File \"ann.py\", line 7"), "{first}");
    assert!(
        first.contains("didn't finish within the limit of 500 ms"),
        "{first}"
    );
}

#[test]
fn a_judge_error_tells_a_student_nothing_of_the_set_up() {
    let desk = Desk::with_case("", "");
    desk.write("class/ann.c", "int main(void) {}\n");
    desk.write(
        "cases/problem.toml",
        "[languages.c]\nbuild = \"no-such-compiler {exe}\"\n",
    );
    let page = page(&desk, &[], 3);
    assert!(
        page.contains("Mark: none yet") && page.contains("The fault is ours"),
        "{page}"
    );
    assert!(!page.contains("compiler"), "{page}");
}
