//! Rarer names for cases, and `[cases]`.

use super::*;

/// Each case as `name=answer`, in order.
fn answers(tree: &Fixture) -> String {
    let problem = tree.load("");
    let answer = |case| {
        problem
            .answer_path(case)
            .map(|path| tree.relative(&path))
            .unwrap_or_default()
    };
    Vec::from_iter(
        problem
            .cases
            .iter()
            .map(|case| format!("{}={}", case.name, answer(case))),
    )
    .join(" ")
}

#[test]
fn the_names_of_older_contests_are_paired() {
    for (files, expected) in [
        ("I.1 O.1 I.10 O.10", "I.1=O.1 I.10=O.10"),
        ("1.inp 1.out 2.inp mesh.inp", "1=1.out 2="),
        ("SUM.INP SUM.OUT", "SUM=SUM.OUT"),
        ("1.in 1.ok done.ok", "1=1.ok"),
        ("A.in1 A.out1 A.in2 A.out2 log.out3", "A1=A.out1 A2=A.out2"),
    ] {
        assert_eq!(answers(&Fixture::of(files)), expected);
    }
}

#[test]
fn samples_come_first() {
    assert_eq!(
        answers(&Fixture::of("s1/1.in sample/1.in random-1.in sample-1.in")),
        "sample/1= sample-1= random-1= s1/1="
    );
}

#[test]
fn a_golden_test_gets_its_input_as_an_argument() {
    let settings =
        "[cases]\ninput = 'tests/*.c'\nanswer = 'tests/*.c.expected'\nargs = ['-run', '{input}']";
    let tree =
        Fixture::of("cc.c tests/00001.c tests/00001.c.expected tests/00002.c").toml(settings);
    assert_eq!(answers(&tree), "00001=tests/00001.c.expected 00002=");
    let input = &tree.load("").cases[0].input;
    assert_eq!(*input.args, ["-run", "00001.c"]);
    assert_eq!((input.stdin.path(), input.files.paths().count()), (None, 1));
    tree.with("tests/3.c.expected", "")
        .refuses("", "has no input");
}

#[test]
fn a_pattern_may_have_a_prefix_and_serves_in_every_folder() {
    let tree = Fixture::of("q1.txt a1.txt secret/q2.txt secret/a2.txt")
        .toml("cases = { input = 'q*.txt', answer = 'a*.txt' }");
    assert_eq!(answers(&tree), "1=a1.txt secret/2=secret/a2.txt");
    let problem = tree.load("");
    assert!(problem.is_hidden(&problem.cases[1]));
    tree.toml("cases = { input = '../*', answer = '*.a' }")
        .refuses("", "needs one `*`");
}
