//! Which cases run, and what they are worth: order, filters, --fail-fast, groups and zips.

use serde_json::json;

use crate::desk::{Desk, GRADER, Run, have};
use crate::fixtures::{column, echo_cases, names_in, script, zip};

#[test]
fn the_first_failure_in_natural_order_decides_and_fail_fast_skips_the_rest() {
    let desk = echo_cases(&["1", "2", "3", "10", "11"]);
    script(
        &desk,
        "sol",
        "read n; case $n in 1) sleep 0.3;; 2) sleep 0.2; n=0;; 3) exit 1;; esac; echo $n",
    );
    let run = desk.test(&["./sol", "-j4"]);
    assert_eq!(column(run.is("WA"), "name"), "1 2 3 10 11");
    assert_eq!(column(&run, "verdict"), "AC WA RE AC AC");
    for jobs in ["1", "2", "5"] {
        let run = desk.test(&["./sol", "--fail-fast", "-j", jobs]);
        assert_eq!(column(run.is("WA"), "verdict"), "AC WA SKIP SKIP SKIP");
        assert_eq!(run.submission()["score"], 20.0);
        assert_eq!(run.case(2)["cpu_ms"], json!(null));
    }
}

#[test]
fn a_filter_takes_its_narrowest_reading() {
    let desk = echo_cases(&["1", "10", "big/1", "big/2", "bigger/1"]);
    for (patterns, names) in [
        (&["1"][..], "1"),
        (&["1.in"], "1"),
        (&["big"], "big/1 big/2"),
        (&["big/[2-9]"], "big/2"),
        (&["big/[!2]"], "big/1"),
        (&["igg"], "bigger/1"),
        (&["big*/1"], "big/1 bigger/1"),
        (&["10", "big/2"], "10 big/2"),
        (&["cases/big/2.in"], "big/2"),
        (&["./cases/10.out"], "10"),
        (&["cases/big/"], "big/1 big/2"),
    ] {
        let mut args = vec!["cat"];
        args.extend(patterns.iter().flat_map(|pattern| ["--filter", pattern]));
        assert_eq!(column(desk.test(&args).is("AC"), "name"), names);
    }
    desk.test(&["cat", "--filter", "1", "--filter", "nope"])
        .exits(2)
        .says("--filter nope matches no case");
}

#[test]
fn the_printed_command_reruns_just_the_failing_case() {
    if !have(&["bash"]) {
        return;
    }
    for name in ["1", "-x", "it's $a *", "tab\there", "한글"] {
        let desk = echo_cases(&[&format!("{name}0"), &format!("{name}1")]);
        desk.case(name, "wrong\n", "right\n");
        let program = "sh -c 'true\ncat'";
        let first = desk.grader(&[
            "test",
            "--fail-fast",
            "--json=r.json",
            "--filter",
            "*",
            "--",
            program,
        ]);
        let line = first.exits(1).stdout.lines().last().unwrap();
        let command = line.trim().strip_prefix("rerun").unwrap();
        std::fs::remove_file(desk.path("r.json")).unwrap();
        let again = Run::of(desk.command("bash").args(["-c", command]));
        again
            .exits(1)
            .says("0 of 1 passed (1 WA)")
            .says(r#"got "wrong""#);
        assert!(!desk.path("r.json").exists());
    }
}

#[test]
fn groups_score_by_their_rules() {
    let desk = echo_cases(&["sample/1", "each/1", "each/2", "all/1", "all/2", "secret/1"]);
    desk.write(
        "problem.toml",
        r#"[groups]
        sample = { points = 0 }
        each = { points = 20, requires = ["sample"] }
        all = { points = 30, scoring = "all" }
        secret = { points = 50, requires = ["all"] }"#,
    );
    assert_eq!(desk.test(&["cat"]).is("AC").submission()["score"], 100.0);
    let run = desk.test(&["tr 2 x"]);
    let submission = run
        .is("WA")
        .says("10 of 100 points")
        .says("needs all")
        .submission();
    let groups = submission["groups"].as_array().unwrap();
    let group = |name: &str| groups.iter().find(|group| group["name"] == name).unwrap();
    assert_eq!(
        [&group("each")["score"], &group("all")["score"]],
        [10.0, 0.0]
    );
    assert_eq!(
        *group("secret"),
        json!({"name": "secret", "score": 0.0, "max_score": 50.0, "hidden": true, "blocked_by": "all"})
    );
    desk.test(&["cat", "--filter", "each"])
        .is("AC")
        .says("20 of 20 points");
}

#[test]
fn a_zip_from_a_mac_is_judged_and_cleared_away() {
    let desk = Desk::new();
    let entries = [
        ("set/1.in", "a\r\n"),
        ("set/1.ans", "a\n"),
        ("__MACOSX/set/._1.in", "x"),
        ("set/.DS_Store", "x"),
    ];
    zip(&desk, "set.zip", &entries);
    let run = desk.test(&["cat"]);
    assert_eq!(
        column(run.is("AC").says("such as set.zip/set/1.in"), "name"),
        "1"
    );
    assert_eq!(names_in(&desk.root.join("tmp")), [""; 0]);
}

#[test]
fn a_bad_zip_is_named_with_its_fault() {
    let desk = Desk::new();
    zip(&desk, "short.zip", &[("1.in", "a\n")]);
    zip(&desk, "climbs.zip", &[("../1.in", "a\n")]);
    desk.write("cut.zip", "PK");
    for (name, fault) in [
        ("short.zip", "such as short.zip/1.in"),
        ("climbs.zip", "leads out"),
        ("cut.zip", "pack it again"),
    ] {
        desk.test(&["cat", "-p", name])
            .exits(2)
            .says(name)
            .says(fault);
    }
}

#[test]
fn no_cases_or_ambiguous_ones_are_an_error() {
    let desk = Desk::new();
    desk.test(&["cat"])
        .exits(2)
        .says("no cases")
        .says("input/ beside output/");
    desk.case("1", "", "");
    desk.write("cases/1.ans", "");
    desk.test(&["cat"]).exits(2).says("two answers");
}

#[test]
fn a_program_inside_one_of_several_problems_chooses_it() {
    let desk = Desk::new();
    for name in ["a", "b"] {
        desk.case(&format!("{name}/1"), "", name);
        desk.write(format!("cases/{name}/problem.toml"), "");
    }
    for program in ["cases/b/submissions/accepted/prog", "prog"] {
        crate::fixtures::script(&desk, program, "echo b");
    }
    let inside = "cases/b/submissions/accepted/prog";
    desk.test(&[inside]).is("AC");
    desk.test(&[inside, "-p", "cases/a"]).is("WA");
    desk.test(&["./prog"])
        .exits(2)
        .says("more than one problem");
}

#[test]
fn a_problem_is_found_from_any_folder_in_it() {
    let desk = echo_cases(&["sample/1", "secret/1"]);
    desk.write("problem.toml", "reference = 'cat'\ngenerator = 'echo'");
    desk.write("submissions/accepted/notes", "");
    let from = |folder: &str, args: &[&str]| {
        Run::of(
            desk.command(GRADER)
                .current_dir(desk.path(folder))
                .args(args),
        )
    };
    from("submissions/accepted", &["test", "cat"])
        .exits(0)
        .says("secret/1");
    for folder in ["submissions/accepted", "cases/sample"] {
        from(folder, &["generate", "--count", "1"])
            .exits(0)
            .says("secret/generated");
    }
}

#[test]
fn slips_in_names_are_pointed_out() {
    let desk = echo_cases(&["1"]);
    desk.write("problem.toml.txt", "");
    desk.test(&["cat"])
        .is("AC")
        .says("ignored the settings in problem.toml.txt");
    desk.test(&["cat", "-p", "case"])
        .exits(2)
        .says("did you mean cases?");
    desk.write("problem.toml", "[groups.secret/a]");
    desk.test(&["cat"])
        .exits(2)
        .says(r#"write [groups."secret/a"]"#);
    desk.write("problem.toml", "[[groups]]");
    desk.test(&["cat"]).exits(2).says("such as [groups.sample]");
}

#[test]
fn first_guesses_at_the_command_line_are_led_to_the_right_one() {
    let desk = echo_cases(&["1"]);
    for name in ["brute.py", "gen.py"] {
        desk.write(name, "");
    }
    for (line, advice) in [
        ("sol.cpp", "'grader test PROGRAM'"),
        ("judge sol.cpp", "'grader test PROGRAM'"),
        ("stress cat --brute brute.py", "called '--reference'"),
        (
            "stress cat brute.py gen.py",
            "--reference brute.py --generator gen.py",
        ),
        ("grade class -o out --rejudge ann", "'--rejudge=ann'"),
    ] {
        desk.grader(&Vec::from_iter(line.split(' ')))
            .exits(2)
            .says(advice);
    }
}
