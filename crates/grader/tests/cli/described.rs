//! `[input]` as the generator, the validator and the shrinker, and `stress` with less than all three.

use crate::desk::Desk;
use crate::fixtures::{names_in, read, script};
use crate::setter::echo_problem;

pub(crate) const LIST: &str = "[input]\nformat = '''\nN\nA_1 ... A_N\n'''\nconstraints = ['1 <= N <= 2000', '-10^9 <= A_i <= 10^9']\n";

/// A program that reads the list into `a`, runs `work`, and prints `s`.
fn list_program(desk: &Desk, name: &str, work: &str) {
    let body = format!(
        "int n; scanf(\"%d\", &n); for (int i = 0; i < n; i++) scanf(\"%lld\", a + i); long long s = 0; {work} printf(\"%lld\\n\", s);"
    );
    desk.write(
        name,
        format!("#include <stdio.h>\nlong long a[2000];\nint main(void) {{ {body} }}\n"),
    );
}

/// The sum of a list, with a reference and a solution that overflows.
fn sums() -> Desk {
    let desk = Desk::new();
    desk.write("problem.toml", format!("reference = 'sum.c'\n{LIST}"));
    list_program(&desk, "sum.c", "for (int i = 0; i < n; i++) s += a[i];");
    list_program(
        &desk,
        "narrow.c",
        "for (int i = 0; i < n; i++) s = (int)(s + a[i]);",
    );
    desk
}

#[test]
fn stress_finds_an_overflow_and_shrinks_it_to_three_numbers() {
    let run = sums().grader(&["stress", "narrow.c", "--runs", "60", "--json", "-"]);
    let finding = &run.exits(1).json()["finding"];
    assert!(
        finding["input"].as_str().unwrap().starts_with("3\n"),
        "{finding}"
    );
    assert!(
        ["2147483648\n", "-2147483649\n"].contains(&finding["expected"].as_str().unwrap()),
        "{finding}"
    );
}

#[test]
fn generate_writes_a_suite_that_verify_accepts_and_a_group_keeps_its_constraints() {
    let desk = sums();
    let groups =
        "[groups.small]\npoints = 30\nconstraints = ['N <= 5']\n[groups.large]\npoints = 70\n";
    desk.write("problem.toml", read(&desk, "problem.toml") + groups);
    for group in ["small", "large"] {
        desk.grader(&["generate", "--count", "4", "--into", group])
            .exits(0);
    }
    let counts = |group: &str| {
        let names = names_in(&desk.path(format!("cases/{group}")))
            .into_iter()
            .filter(|name| name.ends_with(".in"));
        Vec::from_iter(names.map(|name| {
            read(&desk, &format!("cases/{group}/{name}"))
                .lines()
                .next()
                .unwrap()
                .parse::<u32>()
                .unwrap()
        }))
    };
    let (small, large) = (counts("small"), counts("large"));
    assert_eq!((small[0], small[3], large[3]), (1, 5, 2000));
    desk.grader(&["verify"])
        .exits(0)
        .says("every input fits [input]");

    desk.case("small/long", "6\n1 1 1 1 1 1\n", "6\n");
    desk.case("large/big", "1\n1000000001\n", "1000000001\n");
    let run = desk.grader(&["verify"]);
    run.exits(1)
        .says("small/long: in group `small`: line 1: N is 6, which breaks `N <= 5`");
    run.says("large/big: line 2: A_1 is 1000000001, which breaks");
}

#[test]
fn a_student_gets_a_counterexample_from_the_description() {
    let desk = sums();
    desk.case(
        "secret/1",
        "3\n1000000000 1000000000 1000000000\n",
        "3000000000\n",
    );
    desk.write("class/one.c", read(&desk, "narrow.c"));
    desk.grader(&[
        "grade",
        "class",
        "-o",
        "graded",
        "--counterexamples",
        "--duration",
        "60s",
    ])
    .exits(0);
    assert!(read(&desk, "graded/feedback/one.txt").contains("An input made for your program"));
}

#[test]
fn a_faulty_description_is_refused_with_its_place() {
    let desk = sums();
    for (constraints, words) in [
        ("['1 <= N <= 9']", "A_i has no bounds"),
        ("['1 <= N <= 9', '1 <= A_i <= M']", "problem.toml, line 7"),
        (
            "['3 <= N <= 9', '1 <= A_i <= 2', 'distinct(A)']",
            "no input can meet",
        ),
        (
            "['1 <= N <= 9', '24 <= A_i <= 28', 'prime(A_i)']",
            "no input was found that meets `prime(A_i)`",
        ),
        (r#"["1 \leq N \leq 9"]"#, "single quotes"),
    ] {
        let format = LIST.split("constraints").next().unwrap();
        desk.write(
            "problem.toml",
            format!("reference = 'sum.c'\n{format}constraints = {constraints}\n"),
        );
        desk.grader(&["stress", "narrow.c"]).exits(2).says(words);
    }
}

#[test]
fn a_reference_that_is_too_slow_for_large_inputs_is_spared_them() {
    let desk = sums();
    list_program(
        &desk,
        "brute.c",
        "for (volatile long long i = 0; n > 40 && i < 20000000000; i++); for (int i = 0; i < n; i++) s += a[i];",
    );
    desk.write(
        "problem.toml",
        format!("reference = 'brute.c'\nlimits.time = '0.2s'\n{LIST}"),
    );
    desk.grader(&["stress", "sum.c", "--runs", "130"])
        .exits(0)
        .says("those were left out");
}

#[test]
fn with_no_reference_crashes_are_found_and_a_checker_is_used() {
    let desk = sums();
    desk.write("problem.toml", LIST);
    desk.grader(&["stress", "narrow.c", "--runs", "40"])
        .exits(0)
        .says("no failure in 40 runs")
        .says("with no reference");
    list_program(&desk, "crash.c", "if (n > 2 && a[1] < 0) return 1;");
    let json = desk
        .grader(&["stress", "crash.c", "--runs", "40", "--json", "-"])
        .exits(1)
        .json();
    assert_eq!(
        [&json["finding"]["verdict"], &json["finding"]["input"]],
        ["RE", "3\n0 -1 0\n"]
    );

    script(&desk, "positive", "read s < $2; [ $s -ge 0 ]");
    let run = desk.grader(&[
        "stress",
        "sum.c",
        "--checker",
        "./positive",
        "--protocol",
        "testlib",
        "--runs",
        "20",
        "--json",
        "-",
    ]);
    assert_eq!(run.exits(1).json()["finding"]["input"], "1\n-1\n");
}

#[test]
fn a_generator_that_ignores_its_seed_is_found_out() {
    let desk = echo_problem();
    script(&desk, "gen", "echo 7");
    desk.grader(&["stress", "cat", "--runs", "12"])
        .exits(2)
        .says("all 12 seeds gave the same input");
    script(&desk, "gen", "echo $(($1 % 3))");
    let run = desk.grader(&["stress", "cat", "--runs", "12", "--json", "-"]);
    assert_eq!(
        run.exits(0)
            .says("12 seeds gave only 3 distinct inputs")
            .json()["distinct_inputs"],
        3
    );
}

#[test]
fn fewer_points_than_the_references_are_a_failure() {
    let desk = echo_problem();
    script(
        &desk,
        "score",
        "read own < $2; echo points $own >&2; exit 7",
    );
    let checker = "[checker]\nprogram = './score'\nprotocol = 'testlib'\nscale = 'points'\n";
    desk.write("problem.toml", read(&desk, "problem.toml") + checker);
    desk.grader(&["stress", "cat", "--runs", "3"]).exits(0);
    script(&desk, "half", "read n; echo $((n / 2))");
    let run = desk.grader(&["stress", "./half", "--runs", "1", "--json", "-"]);
    assert_eq!(run.exits(1).json()["finding"]["verdict"], "PA");
}

#[test]
fn a_small_input_is_shown_whole() {
    let desk = echo_problem();
    script(&desk, "gen", "seq 60; seq -s ' ' 100 150");
    let run = desk.grader(&[
        "stress",
        "true",
        "--validator",
        "sh -c 'test $(wc -w) = 111'",
        "--runs",
        "1",
        "--shrink-time",
        "1ms",
    ]);
    run.exits(1).says("\n    59\n").says(" 149 150\n");
}

#[test]
fn slowest_climbs_to_the_largest_size_and_saves_that_input() {
    let desk = sums();
    list_program(
        &desk,
        "square.c",
        "for (volatile long long i = 0; i < 20LL * n * n; i++);",
    );
    let run = desk.grader(&[
        "stress",
        "square.c",
        "--slowest",
        "--runs",
        "30",
        "--save",
        "-t",
        "20",
        "--json",
        "-",
    ]);
    let slowest = &run.exits(0).says("growth").json()["slowest"];
    assert!(slowest["input"].as_str().unwrap().starts_with("2000\n"));
    assert_eq!(
        slowest["growth"].as_array().unwrap().last().unwrap()["size"],
        2000
    );
    assert_eq!(
        slowest["input"],
        read(&desk, slowest["saved"].as_str().unwrap())
    );
    desk.test(&["sum.c"]).is("AC");
}

#[test]
fn init_drafts_a_description_that_the_cases_fit() {
    let desk = Desk::new();
    desk.write("problem.toml", "name = 'Kept' # as it is");
    for (name, input) in [
        ("1", "2\r\n5 -7\r\n"),
        ("2", "4\n1 2 3 900"),
        ("3", "1\n0\n"),
    ] {
        desk.case(name, input, "0\n");
    }
    desk.grader(&["init", "--from-cases"])
        .exits(0)
        .says("A_1 ... A_N")
        .says("-10 <= A_i <= 1000");
    assert!(read(&desk, "problem.toml").starts_with("name = 'Kept' # as it is\n\n"));
    desk.grader(&["verify"])
        .exits(0)
        .says("every input fits [input]");
    desk.grader(&["init", "--from-cases"])
        .exits(2)
        .says("has an [input] already");
}
