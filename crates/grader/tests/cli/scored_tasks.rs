//! Groups with limits and shared cases, output-only problems, and scores with no maximum.

use std::fs;

use crate::desk::Desk;

#[test]
fn a_groups_memory_limit_gives_way_only_to_the_flag() {
    let desk = Desk::new();
    desk.case("loose/1", "", "");
    desk.case("tight/1", "", "");
    desk.write(
        "problem.toml",
        "[groups.tight]\nmemory = 32\npoints = 1\ncases = ['loose']\n[groups.loose]\npoints = 2",
    );
    desk.write("a.py", "x = b'x' * (64 << 20)");
    let run = desk.test(&["a.py"]);
    run.is("MLE").says("32 MB to 512 MB");
    assert_eq!(
        (&run.case(0)["verdict"], &run.case(0)["also_in"][0]),
        (&"AC".into(), &"tight".into())
    );
    assert_eq!(run.submission()["score"], 2.5);
    desk.test(&["a.py", "-m", "256"]).is("AC");
}

#[test]
fn a_class_hands_in_outputs_and_no_program_is_run() {
    let desk = Desk::new();
    for name in ["1", "2"] {
        desk.write(format!("p/{name}.in"), "");
        desk.write(format!("p/{name}.out"), "yes\n");
    }
    desk.write("p/problem.toml", "output_only = true");
    desk.write("class/a/1.out", "yes");
    desk.write("class/a/Output_02.txt", b"\xff\xfey\0e\0s\0\r\0\n\0");
    desk.write("class/b/out/2.txt", "yes");
    desk.write("class/b/out/1.txt", "no");
    desk.write("class/c/main.py", "print('yes')");
    desk.write("class/d/1.out", "yes");
    desk.write("class/d/1.txt", "no");
    for _ in ["judged", "restored"] {
        let run = desk.grader(&["grade", "class", "-p", "p", "-o", "marks"]);
        let book = fs::read_to_string(desk.path("marks/gradebook.csv"))
            .unwrap_or_else(|_| panic!("{}", run.text()));
        for row in ["a,,,AC,100,", "b,,,WA,50,", "c,,,NS,,", "d,,,JE,,"] {
            assert!(book.contains(row), "{book}");
        }
    }
    desk.grader(&["run", "class/a", "1", "-p", "p"])
        .exits(2)
        .says("can't be run");
    // Outputs may lie in the problem's folder without being taken for answers.
    desk.write("p/mine/1.out", "yes");
    assert_eq!(
        desk.test(&["p/mine", "-p", "p"]).submission()["score"],
        50.0
    );
    // Whoever tests may still name a program, which is run on the inputs.
    desk.test(&["class/c/main.py", "-p", "p"]).is("AC");
}

#[test]
fn an_objective_is_totalled_only_if_every_case_passes() {
    let desk = Desk::new();
    desk.write("cases/1.in", "0");
    desk.write("cases/2.in", "2500.5");
    desk.write("check.py", "import sys\ncost = open(sys.argv[2]).read()\nif not cost: sys.exit(1)\nprint('points', cost, file=sys.stderr)\nsys.exit(7)");
    desk.write(
        "problem.toml",
        "[checker]\nprogram = 'check.py'\nprotocol = 'testlib'\nbetter = 'lower'",
    );
    desk.write("a.py", "print(input())");
    let run = desk.test(&["a.py"]);
    run.is("AC").says("2500.5 in all, and lower is better");
    assert_eq!(
        (&run.case(0)["objective"], &run.submission()["objective"]),
        (&0.0.into(), &2500.5.into())
    );
    assert_eq!(run.submission()["score"], 100.0);

    desk.write("b.py", "if input() == '0': print(1)");
    assert!(desk.test(&["b.py"]).is("WA").submission()["objective"].is_null());
    desk.write("check.py", "");
    desk.test(&["a.py"])
        .is("JE")
        .says("without giving its score");
}

#[test]
fn against_a_baseline_only_a_worse_total_fails() {
    let desk = Desk::new();
    desk.write("cases/1.in", "10");
    desk.write("cases/2.in", "30");
    desk.write("check.sh", "#!/bin/sh\ncat \"$3\"");
    for (better, on_less, on_more) in [("lower", 0, 1), ("higher", 1, 0)] {
        desk.write(
            "problem.toml",
            format!("[checker]\nprogram = 'check.sh'\nprotocol = 'cms'\nbetter = '{better}'"),
        );
        desk.grader(&["test", "cat", "--json", "before.json"])
            .exits(0);
        let against = |program| desk.test(&[program, "--baseline", "before.json"]);
        against("echo 20").exits(0).says("score the same");
        against("echo 25").exits(on_more).says("by 25.00%");
        let run = against("echo 15");
        run.exits(on_less).says("40 → 30 on 2 cases");
        let change = &run.json()["baseline"]["objectives"][0];
        assert_eq!(
            change["worse"][0],
            if better == "lower" { "1" } else { "2" }
        );
    }
}
