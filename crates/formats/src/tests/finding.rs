//! `--all`: which problems a folder holds, and which sources go with each.

use super::*;
use crate::{find_problems, load_problem};

/// Each problem as `label: sources: cases`.
fn found(tree: &Fixture) -> Vec<String> {
    let (_, problems) = find_problems(&tree.options("")).unwrap();
    let describe = |found: &crate::FoundProblem| {
        let problem = load_problem(&found.options(&LoadOptions::default())).unwrap();
        let sources = found
            .sources
            .iter()
            .filter(|it| it.extension().is_some_and(|it| it != "toml"));
        let sources = Vec::from_iter(sources.map(|path| tree.relative(path))).join(" ");
        let cases = Vec::from_iter(problem.cases.iter().map(|case| &*case.name)).join(" ");
        format!("{}: {sources}: {cases}", found.label)
    };
    problems.iter().map(describe).collect()
}

#[test]
fn each_common_layout_is_split_into_its_problems() {
    for (files, expected) in [
        (
            "template.cpp c1/a/main.py c1/a/gen.py c1/a/test/1.in c1/b/test/1.in",
            &["c1/a: c1/a/main.py: test/1", "c1/b: : test/1"][..],
        ),
        (
            "A/sol.cpp A/1.in B/sol.cpp B/1.in C/1.in",
            &["A: A/sol.cpp: 1", "B: B/sol.cpp: 1", "C: : 1"],
        ),
        (
            "A.cpp A_fast.cpp A_gen.py B.cpp A_1.in A_2.in B_1.in C_1.in",
            &["A: A.cpp A_fast.cpp: A_1 A_2", "B: B.cpp: B_1", "C: : C_1"],
        ),
        ("A.cpp B.cpp A.in1 A.out1", &["A: A.cpp: A1"]),
        (
            "p1.py p10.py tests/p1_1.in tests/p10_1.in",
            &["p1: p1.py: tests/p1_1", "p10: p10.py: tests/p10_1"],
        ),
        (
            "src/A.py src/B.py tests/A/1.in tests/B/1.in",
            &["A: src/A.py: 1", "B: src/B.py: 1"],
        ),
        (
            "q1/sample/1.in q1/edge/1.in q2/tests/big/1.in q2/tests/edge/1.in",
            &["q1: : sample/1 edge/1", "q2: : tests/big/1 tests/edge/1"],
        ),
        ("q1_1.in q2_1.in", &["q1: : q1_1", "q2: : q2_1"]),
        (
            "x/sol.py x/edge/1.in x/big/1.in x/input.txt y/input.txt y/sol.py",
            &["x: x/input.txt x/sol.py: big/1 edge/1"],
        ),
        (
            "x/sum.py x/sum_1.in x/edge_1.in",
            &["x: x/sum.py: edge_1 sum_1"],
        ),
        (
            "check/check.py check/1.in b/problem.toml b/A/1.in b/B/1.in",
            &["b: : A/1 B/1", "check: check/check.py: 1"],
        ),
        (
            "x/sol.py x/1/input.txt x/1/output.txt x/2/input.txt x/2/output.txt",
            &["x: x/sol.py: 1/input 2/input"],
        ),
    ] {
        assert_eq!(found(&Fixture::of(files)), expected, "{files}");
    }
}

#[test]
fn a_folder_with_no_problem_is_an_error() {
    let tree = Fixture::of("a/main.py README.md");
    let error = find_problems(&tree.options("")).unwrap_err().to_string();
    assert!(error.starts_with("no problem in or under"), "{error}");
}

#[test]
fn a_suite_of_cargo_compete_is_one_problem_with_its_limits_and_its_comparison() {
    let suite = "type: Batch\ntimelimit: 2s 500ms\nmatch:\n  Float:\n    relative_error: 1e-8\n    absolute_error: ~\ncases:\n  - name: sample1\n    in: |\n      1\n    out: |\n      2\nextend:\n  - type: Text\n    path: ./a\n    in: /in/*.txt\n    out: /out/*.txt\n";
    let tree = Fixture::of("abc/Cargo.toml abc/src/bin/a.rs abc/src/bin/b.rs abc/testcases/a/in/big.txt abc/testcases/a/out/big.txt").with("abc/testcases/a.yml", suite);
    assert_eq!(found(&tree), ["abc/a: abc/src/bin/a.rs: sample1 big"]);

    let program = Some("abc/src/bin/a.rs".into());
    let problem = tree
        .load_here(&LoadOptions {
            program,
            ..LoadOptions::default()
        })
        .unwrap();
    assert_eq!(
        (&*problem.name, problem.limits.time),
        ("a", Some(std::time::Duration::from_millis(2500)))
    );
    let comparison = problem.rules(&problem.cases[1]).comparison;
    assert_eq!(comparison.relative_tolerance.map(|it| it.get()), Some(1e-8));
    let added = crate::new_cases(&problem, None, "added")
        .unwrap()
        .reserve("x");
    assert_eq!(tree.relative(&added.answer), "abc/testcases/a/out/x.txt");

    let tree = tree.with(
        "abc/testcases/a.yml",
        "type: Batch\nmatch:\n  Checker: { cmd: x, shell: Bash }\n",
    );
    tree.refuses("abc/testcases/a.yml", "a `Checker` that is a shell line");
}
