//! Time, memory and stack, at every sandbox level.

use crate::desk::{Desk, Run};
use crate::fixtures::{c_program, column, levels};

fn desk_with(definitions: &str, body: &str) -> Desk {
    let desk = Desk::with_case("", "ok\n");
    c_program(&desk, definitions, &format!(r#"{body} puts("ok");"#));
    desk
}

fn at_each_level(desk: &Desk, flags: &[&str], check: impl Fn(&Run)) {
    for level in levels() {
        check(&desk.test(&[&["./prog", "--sandbox", level], flags].concat()));
    }
}

fn megabytes(run: &Run, case: usize) -> u64 {
    run.case(case)["memory_bytes"].as_u64().unwrap() >> 20
}

fn cpu_ms(run: &Run) -> f64 {
    run.case(0)["cpu_ms"].as_f64().unwrap()
}

#[test]
fn a_spin_is_stopped_on_cpu_time_and_not_rerun() {
    at_each_level(&desk_with("", "burn(20000);"), &["-t", "100ms"], |run| {
        run.is("TLE").says("more than 100 ms of CPU time");
        assert!(cpu_ms(run) >= 125.0);
        assert_eq!(column(run, "rerun"), "false");
    });
}

#[test]
fn sleeping_or_stopping_oneself_meets_the_wall_limit() {
    // The child wakes its parent in the end, should the sandbox fail.
    let stop = "if (!fork()) { sleep(25); kill(getppid(), SIGCONT); _exit(0); } raise(SIGSTOP);";
    let desk = desk_with("", &format!("if (number()) {{ {stop} }} else sleep(25);"));
    desk.case("2", "1\n", "ok\n");
    at_each_level(&desk, &["-t", "100ms", "-j2"], |run| {
        run.is("TLE")
            .says("wall limit of 1.3 s")
            .says("mostly idle");
        assert_eq!(column(run, "verdict"), "TLE TLE");
    });
}

#[test]
fn sleep_is_not_cpu_time() {
    at_each_level(&desk_with("", "usleep(300000);"), &["-t", "200ms"], |run| {
        assert!(run.is("AC").case(0)["wall_ms"].as_f64().unwrap() >= 300.0);
    });
}

/// Three children work for 60 ms each, and the program learns of their end through a pipe.
fn assert_children_are_timed(before: &str, child: &str, after: &str) {
    let body = format!(
        "int p[2]; char c; pipe(p); {before}
         for (int i = 0; i < 3; i++) if (!fork()) {{ {child} burn(60); usleep(150000); _exit(0); }}
         close(p[1]); read(p[0], &c, 1); {after}"
    );
    at_each_level(&desk_with("", &body), &[], |run| {
        let is_counted_once = (140.0..350.0).contains(&cpu_ms(run.is("AC")));
        assert!(is_counted_once, "{body}\n{}", run.stderr);
    });
}

#[test]
fn every_child_counts_whether_or_not_it_is_waited_for() {
    assert_children_are_timed("", "", "while (wait(0) > 0);");
    assert_children_are_timed("", "", "");
    assert_children_are_timed("signal(SIGCHLD, SIG_IGN);", "", "");
}

#[test]
#[cfg(target_os = "linux")]
fn an_orphans_time_counts() {
    assert_children_are_timed("", "if (fork()) _exit(0); setsid();", "");
}

#[test]
#[cfg(target_os = "linux")]
fn an_orphans_memory_counts() {
    let body = "int p[2]; char c; pipe(p);
        if (!fork()) { if (!fork()) { touch(malloc(100 << 20), 100); usleep(300000); } _exit(0); }
        close(p[1]); read(p[0], &c, 1);";
    at_each_level(&desk_with("", body), &["-m", "64"], |run| {
        run.is("MLE");
    });
}

#[test]
fn growing_or_filling_memory_is_mle() {
    for (definitions, body) in [
        ("char all[200 << 20];", "touch(all, 200);"),
        (
            "",
            "for (int i = 0; i < 1000; i++) touch(malloc(1 << 20), 1);",
        ),
        (
            "",
            "for (int i = 0; i < 4; i++) if (!fork()) { touch(malloc(30 << 20), 30); sleep(20); _exit(0); } wait(0);",
        ),
    ] {
        at_each_level(
            &desk_with(definitions, body),
            &["-m", "64", "-t", "5"],
            |run| {
                run.is("MLE").says("more than 64 MB");
            },
        );
    }
}

#[test]
fn only_touched_memory_counts_and_each_case_starts_afresh() {
    let desk = desk_with("", "touch(malloc(600 << 20), number());");
    desk.case("1", "40\n", "ok\n");
    desk.case("2", "0\n", "ok\n");
    at_each_level(&desk, &["-m", "64", "-j1"], |run| {
        assert!((40..50).contains(&megabytes(run.is("AC"), 0)));
        assert!(megabytes(run, 1) < 10);
    });
}

#[test]
fn memory_shared_by_forks_counts_once() {
    let body = "touch(malloc(40 << 20), 40);
        for (int i = 0; i < 8; i++) if (!fork()) { usleep(200000); _exit(0); }
        while (wait(0) > 0);";
    at_each_level(&desk_with("", body), &["-m", "64"], |run| {
        assert!(megabytes(run.is("AC"), 0) >= 40);
    });
}

#[test]
fn reading_a_large_input_is_not_memory() {
    let desk = desk_with(
        "",
        "char block[4096]; while (read(0, block, sizeof block) > 0);",
    );
    desk.case("1", "1234567\n".repeat(4 << 20), "ok\n");
    at_each_level(&desk, &["-m", "16"], |run| {
        run.is("AC");
    });
}

#[test]
fn a_crash_is_re_with_its_cause_and_the_end_of_stderr() {
    let body = r#"fputs("last words\n", stderr);
        switch (number()) { case 1: abort(); case 2: raise(SIGSEGV); }
        puts("ok"); return 7;"#;
    let desk = desk_with("", body);
    for case in ["1", "2", "3"] {
        desk.case(case, case, "ok\n");
    }
    at_each_level(&desk, &[], |run| {
        run.is("RE")
            .says("last words")
            .says("the output is right, but");
        assert_eq!(
            column(run, "message"),
            "SIGABRT (aborted) SIGSEGV (segmentation fault) exit code 7"
        );
    });
}

#[cfg(target_os = "linux")]
const RECURSION: &str = "int down(long n) { volatile char frame[64]; frame[0] = 1; return n ? down(n - 1) + frame[0] : 0; }";

#[test]
#[cfg(target_os = "linux")]
fn the_stack_may_grow_to_the_memory_limit_and_no_further() {
    let desk = desk_with(RECURSION, "down(number());");
    desk.case("1", "1000000\n", "ok\n");
    desk.case("2", "10000000\n", "ok\n");
    at_each_level(&desk, &["-m", "160", "-t", "10"], |run| {
        assert_eq!(column(run, "verdict"), "AC MLE", "{}", run.stderr);
    });
}

#[test]
fn many_threads_start_under_a_large_stack_limit() {
    let body = "pthread_t t[32];
        for (int i = 0; i < 32; i++) if (pthread_create(t + i, 0, idle, 0)) return 1;
        for (int i = 0; i < 32; i++) pthread_join(t[i], 0);";
    let desk = desk_with("void *idle(void *_) { usleep(50000); return 0; }", body);
    at_each_level(&desk, &["-m", "1GB"], |run| {
        run.is("AC");
    });
}

#[test]
fn a_low_hard_limit_on_the_stack_gets_one_notice() {
    let desk = desk_with("", "");
    let line = r#"ulimit -s 8192 && exec "$0" test ./prog --json -"#;
    let run = Run::of(desk.command("sh").args(["-c", line, crate::desk::GRADER]));
    assert_eq!(
        run.is("AC")
            .stderr
            .matches("the stack is held to 8 MB")
            .count(),
        1
    );
}

#[test]
fn flags_override_the_problems_limits_and_the_report_records_them() {
    let desk = Desk::with_case("", "");
    desk.write(
        "problem.toml",
        "[limits]\ntime = 1.5\nmemory = 100\noutput = \"1KB\"\n",
    );
    let run = desk.test(&["cat", "-m", "1GB"]);
    assert_eq!(
        run.is("AC").says("1.5 s CPU · 1 GB").submission()["limits"],
        serde_json::json!({"cpu_ms": 1500.0, "wall_ms": 5500.0, "memory_bytes": 1 << 30, "output_bytes": 1024})
    );
}
