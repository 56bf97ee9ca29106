//! `grader similar`, and `grade --similar`.

use serde_json::Value;

use crate::desk::Desk;

const ORIGINAL: &str = "\
def digits(n):
    total = 0
    while n > 9:
        total += n % 10
        n //= 10
    return total

number = int(input())
print(digits(number) * 3 if number % 7 else digits(number + 100))
";

/// A class of five, in which `bo` has disguised `ada`'s wrong program.
pub(crate) fn class() -> Desk {
    let desk = Desk::with_case("1234\n", "10\n");
    desk.case("2", "5\n", "5\n");
    desk.write("class/ada/main.py", ORIGINAL);
    desk.write(
        "class/bo/<b>.py",
        format!(
            "# </script><img src=x>\n{}",
            ORIGINAL.replace("digits", "f").replace("total", "t")
        ),
    );
    desk.write("class/cy/a.py", "print(sum(map(int, input())))\n");
    desk.write(
        "class/di/a.py",
        "s = 0\nfor c in input():\n    s += ord(c) - 48\nprint(s)\n",
    );
    desk.write("class/ed/notes.txt", "Sorry.\n");
    desk
}

fn found(desk: &Desk, folder: &str) -> Value {
    let json: Value =
        serde_json::from_str(&desk.read(format!("{folder}/similarity.json"))).unwrap();
    assert_eq!(
        (json["kind"].as_str(), json["schema"].as_u64()),
        (Some("similarity"), Some(1))
    );
    json
}

fn close_pairs(json: &Value) -> Vec<String> {
    let close = json["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| pair["similarity"].as_f64().unwrap() > 0.5);
    close
        .map(|pair| {
            format!(
                "{} {}",
                pair["a"].as_str().unwrap(),
                pair["b"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_class_is_compared_with_itself_and_an_earlier_one_less_the_starter_code() {
    let desk = class();
    desk.grader(&["similar", "class"])
        .exits(0)
        .says("100%  ada and bo")
        .says("1 submission not compared");
    let json = found(&desk, "similarity");
    assert_eq!(close_pairs(&json), ["ada bo"]);
    assert_eq!(
        json["pairs"][0]["regions"][0]["b"],
        serde_json::json!({"file": "<b>.py", "first_line": 2, "last_line": 7})
    );

    desk.write("class/2025/x.py", ORIGINAL);
    desk.write("class/2025/y.py", ORIGINAL);
    desk.grader(&["similar", "class", "--earlier", "class/2025"])
        .exits(0)
        .says("A cluster of 4");
    assert_eq!(
        close_pairs(&found(&desk, "similarity")),
        [
            "ada bo",
            "ada earlier/x",
            "ada earlier/y",
            "bo earlier/x",
            "bo earlier/y"
        ]
    );
    desk.grader(&["similar", "class", "--starter", "class/2025", "-o", "out"])
        .exits(0)
        .says("No two of the 5 submissions");
}

#[test]
fn a_mistake_is_named_and_nothing_is_replaced() {
    let desk = class();
    desk.write("out/similarity.json", "mine");
    for (flags, words) in [
        ("-o out", "wasn't written by grader"),
        ("--starter nope", "starter code nope"),
        ("--starter class/ed", "has no source"),
        ("--earlier nope", "nope can't be read"),
    ] {
        desk.grader(&Vec::from_iter(
            ["similar", "class"].into_iter().chain(flags.split(' ')),
        ))
        .exits(2)
        .says(words);
    }
    assert!(desk.read("out/similarity.json") == "mine" && !desk.path("similarity").exists());
}

#[test]
fn grading_adds_the_same_wrong_outputs_and_changes_no_mark_or_feedback() {
    let desk = class();
    let results = || {
        ["gradebook.csv", "feedback/ada.txt", "feedback/bo.txt"]
            .map(|name| desk.read(format!("graded/{name}")))
    };
    desk.grader(&["grade", "class", "-o", "graded"]).exits(0);
    let before = results();
    desk.grader(&["grade", "class", "-o", "graded", "--similar"])
        .exits(0)
        .says("the same rare wrong output on 2 cases");
    assert_eq!(
        found(&desk, "graded")["pairs"][0]["same_wrong_outputs"],
        serde_json::json!(["1", "2"])
    );
    assert_eq!(results(), before);

    // An included file is everyone's, whatever a student has done to their copy.
    desk.write("problem.toml", "include = ['given.py']");
    desk.write("given.py", ORIGINAL);
    desk.grader(&["grade", "-o", "graded"]).exits(0);
    assert_eq!(close_pairs(&found(&desk, "graded")), [""; 0]);
}
