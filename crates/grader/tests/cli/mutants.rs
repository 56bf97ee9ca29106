//! `verify --mutants`, and what `verify` says of single solutions and of scores.

use serde_json::Value;

use crate::described::LIST;
use crate::desk::{Desk, have};
use crate::fixtures::{read, script};
use crate::setter::{echo_problem, wrong_from};

/// Each prints how many numbers of a list are positive.
const REFERENCES: [(&str, &str, &str); 5] = [
    (
        "cc",
        "count.c",
        "#include <stdio.h>\nint main(void) {\n  int n, a, c = 0; scanf(\"%d\", &n);\n  while (scanf(\"%d\", &a) != EOF) c += a > 0;\n  printf(\"%d\\n\", c);\n}\n",
    ),
    (
        "g++",
        "count.cpp",
        "#include <cstdio>\nint main() {\n  int n, a, c{}; scanf(\"%d\", &n);\n  while (~scanf(\"%d\", &a)) c += a > 0;\n  printf(\"%d\\n\", c);\n}\n",
    ),
    (
        "python3",
        "count.py",
        "input()\n\n\nprint(sum(int(a) > 0 for a in input().split()))\n",
    ),
    (
        "javac",
        "Count.java",
        "public class Count { public static void main(String[] args) {\n  var in = new java.util.Scanner(System.in);\n  int n = in.nextInt();\n  System.out.println(in.tokens().filter(a -> Integer.parseInt(a) > 0).count());\n} }\n",
    ),
    (
        "rustc",
        "count.rs",
        "fn main() {\n    let text = std::io::read_to_string(std::io::stdin()).unwrap();\n    let words = text.lines().last().unwrap().split(' ');\n    let count = words.filter(|a| a.parse::<i32>().unwrap() > 0).count();\n    println!(\"{count}\");\n}\n",
    ),
];

fn survivors(mutants: &Value) -> Vec<(u64, &str, Option<&str>)> {
    let all = mutants["survivors"].as_array().unwrap().iter();
    all.map(|it| {
        (
            it["line"].as_u64().unwrap(),
            it["change"].as_str().unwrap(),
            it["input"].as_str(),
        )
    })
    .collect()
}

#[test]
fn a_gap_in_the_cases_is_found_in_each_language_and_save_closes_it() {
    for (tool, name, source) in REFERENCES.into_iter().filter(|(tool, ..)| have(&[tool])) {
        let desk = Desk::with_case("3\n1 -4 2\n", "2\n");
        desk.write("problem.toml", format!("reference = '{name}'\n{LIST}"));
        desk.write(name, source);
        let verify = |more: &[&str]| {
            desk.grader(&[&["verify", "--mutants", "--runs", "3", "--json", "-"], more].concat())
        };
        let mutants = verify(&["--save"]).exits(1).says("survived").json()["mutants"].take();
        assert!(
            survivors(&mutants).contains(&(4, "> to >=", Some("1\n0\n"))),
            "{tool}: {mutants}"
        );
        assert_eq!(
            mutants["total"].as_u64(),
            mutants["killed"]
                .as_u64()
                .map(|killed| killed + survivors(&mutants).len() as u64)
        );
        assert_eq!(read(&desk, "cases/mutant-line-4.out"), "0\n");

        let mutants = verify(&[]).exits(0).json()["mutants"].take();
        assert!(
            survivors(&mutants)
                .iter()
                .all(|(.., input)| input.is_none()),
            "{tool}: {mutants}"
        );
        assert_eq!(read(&desk, name), source);
    }
}

#[test]
fn endless_mutants_are_killed_and_those_that_do_not_compile_are_not_counted() {
    let desk = Desk::with_case("3\n", "3\n");
    // The loop ends by itself, long after its mutant's limit.
    desk.write("loop.c", "#include <stdio.h>\n#include <time.h>\n#include \"word.h\"\nint main(void) {\n  volatile int i; int n; enum { A = 0 }; struct { int bit : 1; } s; scanf(WORD, &n);\n  for (i = A; i != n && time(NULL) && clock() / CLOCKS_PER_SEC < 20;) i++;\n  printf(WORD \"\\n\", i);\n}\n");
    desk.write("word.h", "#define WORD \"%d\"\n");
    let run = desk.grader(&[
        "verify",
        "--mutants",
        "--reference",
        "loop.c",
        "-t",
        "60",
        "--json",
        "-",
    ]);
    let mutants = run.exits(0).says("describe the [input]").json()["mutants"].take();
    assert_eq!(mutants["not_compiled"], 1, "{mutants}");
    assert!(
        !survivors(&mutants)
            .iter()
            .any(|(_, change, _)| *change == "drop i++;"),
        "{mutants}"
    );

    desk.grader(&["verify", "--mutants", "--reference", "cat"])
        .exits(2)
        .says("pass --reference with a source");
}

/// Groups of small and of large numbers, and a solution that is right only on the first.
fn with_groups(settings: &str) -> Desk {
    let desk = echo_problem();
    let groups = "[groups.small]\npoints = 30\n[groups.large]\npoints = 70\n";
    desk.write(
        "problem.toml",
        read(&desk, "problem.toml") + groups + settings,
    );
    for (group, number) in [
        ("small", 1),
        ("small", 2),
        ("large", 50),
        ("large", 60),
        ("large", 70),
        ("large", 80),
    ] {
        desk.case(
            &format!("{group}/{number}"),
            format!("{number}\n"),
            format!("{number}\n"),
        );
    }
    script(&desk, "submissions/accepted/cat", "cat");
    wrong_from(
        &desk,
        "submissions/partially_accepted/easy.sh",
        50,
        "echo no",
    );
    desk
}

#[test]
fn scores_are_shown_by_group_and_held_to_what_is_declared() {
    let run = with_groups("[scores]\n'easy.sh' = 30\n'accepted/cat' = { large = [60, 70] }\n")
        .grader(&["verify"]);
    let rows = Vec::from_iter(
        run.exits(0)
            .text()
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    for row in [
        "points large small total",
        "of 70 of 30 of 100",
        "cat 70 30 100",
        "easy.sh WA 0 30 30",
    ] {
        assert!(rows.iter().any(|own| own == row), "{row}: {rows:#?}");
    }
    let run = with_groups("[scores]\neasy = { large = 35 }\nhard = 100\n").grader(&["verify"]);
    run.exits(1)
        .says("earns 0 points in large, and [scores] requires 35")
        .says("`hard` under [scores]");
    with_groups("[scores]\neasy = { tiny = 1 }\n")
        .grader(&["verify"])
        .exits(2)
        .says("`tiny`, which is not a group");
}

#[test]
fn a_slow_solution_stops_once_its_label_is_proved_unless_it_is_named() {
    let desk = with_groups("");
    wrong_from(
        &desk,
        "submissions/time_limit_exceeded/spin",
        50,
        "ulimit -t 20; while :; do :; done",
    );
    let verdicts = |more: &[&str]| {
        let json = desk
            .grader(&[&["verify", "-t", "0.2", "--json", "-"], more].concat())
            .exits(0)
            .json();
        let all = json["submissions"].as_array().unwrap();
        let cases = all.last().unwrap()["cases"].as_array().unwrap().iter();
        (
            all.len(),
            Vec::from_iter(cases.map(|case| case["verdict"].as_str().unwrap())).join(" "),
        )
    };
    assert_eq!(verdicts(&[]), (3, "TLE TLE SKIP SKIP AC AC".into()));
    assert_eq!(verdicts(&["spin"]), (1, "TLE TLE TLE TLE AC AC".into()));
    desk.grader(&["verify", "spun"])
        .exits(2)
        .says("name one of accepted/cat");
}
