//! Searching, budgets, faults and interruption.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{finding, input, stress};
use crate::desk::{Desk, GRADER, Run, contained_levels};
use crate::fixtures::{can_list_processes, read, script, tag, tagged_processes, wait_until};
use crate::setter::{echo_problem, wrong_from};

#[test]
fn a_right_program_passes_its_runs_or_its_time() {
    let desk = echo_problem();
    let run = stress(&desk, &["cat", "--runs", "25"]);
    run.exits(0).says("no difference in 25 runs");
    let json = run.json();
    assert_eq!(
        (&json["kind"], &json["schema"], &json["runs"]),
        (&"stress".into(), &1.into(), &25.into())
    );
    assert!(json["finding"].is_null() && json["timed_out"] == false);

    let run = stress(&desk, &["cat", "--duration", "1ms"]);
    run.exits(0).says("the time ran out");
    assert!(run.json()["runs"].as_u64() > Some(0) && run.json()["timed_out"] == true);
}

#[test]
fn a_smaller_input_must_fail_in_the_same_way() {
    let desk = echo_problem();
    script(
        &desk,
        "sol",
        "read n; [ $n -ge 300 ] && exit 3; [ $n -ge 100 ] && exit 4; echo wrong",
    );
    let found = finding(&stress(&desk, &["./sol", "--runs", "9"]));
    assert_eq!(
        [&found["verdict"], &found["message"], &found["input"]],
        ["RE", "exit code 3", "300\n"]
    );
}

#[test]
fn a_stall_is_escaped_by_starting_from_another_seed() {
    let desk = echo_problem();
    // Seeds 1 and 36 give these. No single edit leads from one to the other.
    script(
        &desk,
        "sol",
        "read n; case $n in 337 | 132) ;; *) echo $n; esac",
    );
    assert_eq!(input(&stress(&desk, &["./sol", "--runs", "1"])), "337\n");
    let found = finding(&stress(&desk, &["./sol", "--runs", "40"]));
    assert_eq!(
        (&found["seed"], &found["input"]),
        (&36.into(), &"132\n".into())
    );
}

#[test]
fn without_a_validator_the_smallest_generated_failure_is_shown() {
    let desk = echo_problem();
    desk.write(
        "problem.toml",
        "reference = './ref'\ngenerator = './gen {seed}'\n",
    );
    wrong_from(&desk, "sol", 20, "echo no");
    let run = stress(&desk, &["./sol", "--runs", "10"]);
    assert_eq!(input(run.says("with no validator")), "22\n");
}

#[test]
fn the_problems_own_failures_are_judge_errors() {
    for (program, body, words) in [
        (
            "gen",
            "[ $1 = 3 ] && exit 9; echo 1",
            "seed 3: gen: the generator failed (RE): exit code 9",
        ),
        (
            "gen",
            "echo x",
            "seed 1: the validator refuses the input: not a number",
        ),
        (
            "ref",
            "exit 5",
            "seed 1: ref: the reference failed (RE): exit code 5",
        ),
        (
            "check",
            "kill -SEGV $$",
            "seed 1: check: the validator failed (RE): SIGSEGV",
        ),
    ] {
        let desk = echo_problem();
        script(&desk, program, body);
        let json = stress(&desk, &["cat", "--runs", "5"]).exits(3).json();
        assert!(
            json["finding"].is_null() && json["error"].as_str().unwrap().starts_with(words),
            "{json}"
        );
    }
}

#[test]
fn a_validator_may_accept_with_42_and_refuse_by_aborting() {
    let desk = echo_problem();
    script(
        &desk,
        "check",
        "read n; [ \"$n\" -ge 50 ] && exit 42; kill -ABRT $$",
    );
    let run = stress(&desk, &["true", "--runs", "1"]);
    assert_eq!(input(&run), "50\n");
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn bytes_that_are_not_text_are_kept_whole() {
    let desk = echo_problem();
    script(&desk, "sol", r"printf '\377\n'");
    let found = finding(&stress(&desk, &["./sol", "--runs", "1"]));
    assert_eq!(found["actual_base64"], "/wo=");
    assert!(found.get("input_base64").is_none());
}

#[test]
fn named_files_are_for_solutions_alone() {
    let desk = echo_problem();
    let settings = read(&desk, "problem.toml");
    desk.write(
        "problem.toml",
        settings + "[files]\ninput = 'a.txt'\noutput = 'b.txt'\n",
    );
    script(&desk, "ref", "cat a.txt >b.txt");
    script(&desk, "sol", "tr 7 8 <a.txt >b.txt");
    let found = finding(&stress(&desk, &["./sol", "--runs", "1"]));
    assert_eq!([&found["input"], &found["actual"]], ["7\n", "8\n"]);
}

#[test]
fn a_candidate_sees_none_of_the_problems_programs() {
    let desk = echo_problem();
    desk.write("problem.toml", "");
    desk.write("notes", "its own\n");
    script(&desk, "sol", "cat notes ref gen check 2>/dev/null; true");
    for level in contained_levels() {
        let tools = [
            "--reference",
            "./ref",
            "--generator",
            "./gen",
            "--validator",
            "./check",
        ];
        let run = stress(
            &desk,
            &[&["./sol", "--runs", "1", "--sandbox", level], &tools[..]].concat(),
        );
        assert_eq!(finding(&run)["actual"], "its own\n");
    }
}

#[test]
fn mistakes_in_the_call_name_their_remedy() {
    let desk = Desk::new();
    desk.grader(&["stress", "cat", "--reference", "cat"])
        .exits(2)
        .says("pass --generator PROGRAM");
    desk.grader(&["generate", "--count", "1", "--generator", "echo"])
        .exits(2)
        .says("pass --reference PROGRAM");
    let desk = echo_problem();
    desk.grader(&["stress", "cat", "--seed", "2147483648"])
        .exits(2)
        .says("0 to 2147483647");
    desk.grader(&["stress", "cat", "--from", "nothing"])
        .exits(2)
        .says("neither a case nor a file");
    desk.grader(&["stress", "cat", "--json", "gen"])
        .exits(2)
        .says("write the report elsewhere");
    desk.write("given.txt", "1\n");
    desk.grader(&[
        "stress",
        "cat",
        "--from",
        "given.txt",
        "--json",
        "given.txt",
    ])
    .exits(2)
    .says("write the report elsewhere");
    desk.grader(&["stress", "sh", "sol"])
        .exits(2)
        .says("put a command line in quotes");
    desk.grader(&["stress", "cat", "--filter", "1"])
        .exits(2)
        .says("--from CASE");
    desk.write("bad.c", "int main(");
    desk.grader(&["stress", "bad.c"]).exits(1).says("CE");
}

#[test]
fn an_interruption_keeps_and_saves_the_best_so_far() {
    if !can_list_processes() {
        return;
    }
    let desk = echo_problem();
    // Wrong from 100 up. It hangs on 99, and only then has the whole tag as an argument.
    script(
        &desk,
        "sol",
        "read n; [ $n = 99 ] && exec sh -c 'sleep 28; true' tag-$1; [ $n -ge 100 ] || echo $n",
    );
    let program = format!("./sol {}", &tag(&desk)["tag-".len()..]);
    let mut command = desk.command(GRADER);
    command.args([
        "stress",
        &program,
        "--save",
        "--json",
        "-",
        "-j1",
        "-t",
        "20",
        "--shrink-time",
        "60",
    ]);
    let grader = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the program hangs", || tagged_processes(&desk) > 0);
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    let run = Run::from(grader.wait_with_output().unwrap());
    let json = run.exits(130).says("smallest so far").json();
    assert_eq!(json["interrupted"], true);
    let best = json["finding"]["input"].as_str().unwrap();
    assert!((100..337).contains(&best.trim().parse().unwrap()), "{best}");
    assert_eq!(read(&desk, "cases/stress-1.in"), best);
}

#[test]
fn shrinking_says_when_its_time_ran_out() {
    let desk = echo_problem();
    script(&desk, "sol", "read n; [ $n = 337 ] || sleep 28");
    let run = desk.grader(&[
        "stress",
        "./sol",
        "--json",
        "-",
        "-t",
        "20",
        "--shrink-time",
        "0.2",
    ]);
    assert_eq!(input(run.says("the time ran out")), "337\n");
    assert_eq!(run.json()["timed_out"], true);
}

#[test]
fn a_generator_that_ignores_its_seed_is_pointed_out() {
    let desk = Desk::new();
    for (generator, is_warned) in [("sh -c 'od -N8 /dev/urandom'", true), ("echo", false)] {
        let run = desk.grader(&[
            "stress",
            "true",
            "--reference",
            "cat",
            "--generator",
            generator,
            "--runs",
            "1",
        ]);
        assert_eq!(
            run.exits(1).text().contains("two inputs for one seed"),
            is_warned
        );
    }
}
