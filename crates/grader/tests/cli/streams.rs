//! Floods, full pipes and orphans, at every sandbox level.

use crate::desk::Desk;
use crate::fixtures::{
    c_program, can_list_processes, levels, names_in, script, tag, tagged_processes,
};

#[test]
fn a_flood_is_ole() {
    let desk = Desk::with_case("", "y\n");
    c_program(
        &desk,
        "char block[1 << 16];",
        "memset(block, 'y', sizeof block); for (int i = 0; i < 16000; i++) write(1, block, sizeof block);",
    );
    for level in levels() {
        let run = desk.test(&["./prog", "--sandbox", level, "--output-limit", "2"]);
        run.is("OLE").says("more than 2 MB of output");
    }
}

#[test]
fn the_output_limit_is_exact() {
    let desk = Desk::with_case("123456789\n", "123456789\n");
    desk.test(&["cat", "--output-limit", "10B"]).is("AC");
    desk.test(&["cat", "--output-limit", "9B"]).is("OLE");
}

#[test]
fn the_default_output_limit_grows_with_the_answer() {
    let desk = Desk::with_case("", "");
    let answer = std::fs::File::create(desk.path("cases/1.out")).unwrap();
    answer.set_len(65 << 20).unwrap();
    c_program(
        &desk,
        "char block[1 << 20];",
        "for (int i = 0; i < 65; i++) fwrite(block, 1, sizeof block, stdout);",
    );
    desk.test(&["./prog", "-t", "10"]).is("AC");
}

#[test]
fn echoing_megabytes_to_both_outputs_does_not_deadlock() {
    let text = "a line of some length\n".repeat(200_000);
    let desk = Desk::with_case(&text, &text);
    c_program(
        &desk,
        "",
        "char b[4096]; for (int n; (n = read(0, b, sizeof b)) > 0;) { write(2, b, n); write(1, b, n); }",
    );
    for level in levels() {
        desk.test(&["./prog", "--sandbox", level, "-t", "10"])
            .is("AC");
    }
}

#[test]
fn input_need_not_be_read() {
    let desk = Desk::with_case(&"1\n".repeat(1 << 20), "ok\n");
    for level in levels() {
        desk.test(&["echo ok", "--sandbox", level]).is("AC");
    }
}

#[test]
fn a_mismatch_does_not_end_the_run() {
    let desk = Desk::with_case("", "right\n");
    script(&desk, "sol", "echo wrong; sleep 0.2; exit 9");
    desk.test(&["./sol"]).is("RE").says("exit code 9");
}

#[test]
fn orphans_neither_delay_the_verdict_nor_survive_it() {
    if !can_list_processes() {
        return;
    }
    let desk = Desk::with_case("", "ok\n");
    // Both keep standard output open, and would spoil it if they lived to wake.
    let body = r#"for (int i = 0; i < 2; i++) if (!fork()) { if (i) setsid(); sleep(25); puts("late"); return 0; }
        usleep(50000); puts("ok");"#;
    c_program(&desk, "", body);
    for level in levels() {
        desk.test(&[&format!("./prog {}", tag(&desk)), "--sandbox", level])
            .is("AC");
        assert_eq!(tagged_processes(&desk), 0, "{level}");
        assert_eq!(names_in(&desk.root.join("tmp")), [""; 0], "{level}");
    }
}

#[test]
fn an_orphan_is_gone_before_the_next_case() {
    let desk = Desk::with_case("1\n", "");
    desk.case("2", "2\n", "");
    // With no sandbox, the first case can leave its orphan's pid on the desk for the second.
    let body = format!(
        r#"chdir({:?}); int pid;
        if (number() == 2) return fscanf(fopen("pid", "r"), "%d", &pid) != 1 || !kill(pid, 0);
        if ((pid = fork())) fprintf(fopen("pid", "w"), "%d", pid); else sleep(25);"#,
        desk.path("")
    );
    c_program(&desk, "", &body);
    desk.test(&["./prog", "--sandbox", "off", "-j1"]).is("AC");
}

#[test]
fn a_program_behind_a_wrapper_is_timed_and_killed() {
    if !can_list_processes() {
        return;
    }
    let desk = Desk::with_case("", "");
    c_program(&desk, "", "burn(20000);");
    script(&desk, "wrapper", &format!("./prog {}; exit 0", tag(&desk)));
    for level in levels() {
        desk.test(&["./wrapper", "--sandbox", level, "-t", "100ms"])
            .is("TLE");
        assert_eq!(tagged_processes(&desk), 0, "{level}");
    }
}

#[test]
fn named_files_take_the_place_of_the_streams() {
    let desk = Desk::with_case("5\n", "5\n");
    desk.write(
        "problem.toml",
        "[files]\ninput = \"sum.in\"\noutput = \"sum.out\"\n",
    );
    for level in levels() {
        desk.test(&["cp sum.in sum.out", "--sandbox", level])
            .is("AC");
        desk.test(&["echo 5", "--sandbox", level])
            .is("WA")
            .says("didn't write the file sum.out");
    }
}
