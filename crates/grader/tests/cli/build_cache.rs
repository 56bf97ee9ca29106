//! A build is reused exactly when nothing that matters has changed.

use std::process::Stdio;

use crate::desk::{Desk, GRADER, Run};
use crate::programs::{C, desk_with, every_level, script, shell, test_with, test_with_tools};

const PRINTS_N: &str =
    "#include <stdio.h>\n#include \"n.h\"\nint main(void) { printf(\"%d\", N); }";

fn kept(desk: &Desk) -> usize {
    desk.root
        .join("cache/v1/builds")
        .read_dir()
        .unwrap()
        .count()
}

#[test]
fn a_build_is_reused_unless_the_cache_is_bypassed() {
    // Each build prints a number of its own.
    let desk = desk_with(&[(
        "sol.x",
        "{ echo '#!/bin/sh'; echo echo $(od -An -N8 -tu8 /dev/urandom); } >$1",
    )]);
    desk.write(
        "problem.toml",
        "[languages.x]\nextensions = ['x']\nbuild = 'sh {source} {exe}'\nrun = '{exe}'",
    );
    let build = |args: &[&str]| desk.test(args).is("WA").case(0)["message"].take();
    let first = build(&["sol.x"]);
    shell(&desk, "touch sol.x");
    assert_eq!(build(&["sol.x"]), first);
    assert_ne!(build(&["sol.x", "--no-cache"]), first);
    assert_eq!(kept(&desk), 1);
    assert_eq!(shell(&desk, "ls -A ../tmp"), "");
}

#[test]
fn an_edit_to_a_header_or_an_extra_source_rebuilds() {
    let desk = desk_with(&[("p/sol.c", PRINTS_N), ("p/n.h", "#include \"deep/n.h\"")]);
    for program in ["p", "p/sol.c"] {
        for (file, content, verdict) in [
            ("p/deep/n.h", "#define N 42", "AC"),
            ("p/deep/n.h", "#define N 43", "WA"),
            ("p/deep/n.h", "int N;", "WA"),
            ("p/deep/n.h", "extern int N;", "CE"),
            ("p/n.c", "int N = 42;", "AC"),
            ("p/n.c", "int N = 43;", "WA"),
        ] {
            desk.write(file, content);
            desk.test(&[program]).is(verdict);
        }
        std::fs::remove_file(desk.path("p/n.c")).unwrap();
    }
}

#[test]
fn a_change_of_flags_or_compiler_rebuilds() {
    let desk = desk_with(&[("sol.c", PRINTS_N), ("n.h", "")]);
    let cc = shell(&desk, "command -v cc");
    for (n, verdict) in [(42, "AC"), (43, "WA")] {
        script(
            &desk,
            "../tools/bin/gcc",
            &format!("exec {cc} -DN={n} \"$@\""),
        );
        test_with_tools(&desk, &desk.root.join("tools/bin"), &["sol.c"]).is(verdict);
    }
    for (n, verdict) in [(42, "AC"), (43, "WA")] {
        desk.write(
            "problem.toml",
            format!("[languages.c]\nbuild = 'cc -DN={n} -o {{exe}} {{sources}}'"),
        );
        desk.test(&["sol.c"]).is(verdict);
    }
}

#[test]
fn a_build_depends_on_what_the_sandbox_let_it_read() {
    let desk = desk_with(&[
        ("p/sol.c", PRINTS_N),
        ("p/n.h", "#include \"../lib/n.h\""),
        ("lib/n.h", "#define N 42"),
    ]);
    desk.test(&["p/sol.c", "--sandbox", "off"]).is("AC");
    for level in every_level().iter().filter(|level| **level != "off") {
        let open = ["p/sol.c", "--sandbox", level, "--allow-read", "lib"];
        for (n, verdict) in [(43, "WA"), (42, "AC")] {
            desk.write("lib/n.h", format!("#define N {n}"));
            desk.test(&open).is(verdict);
        }
        desk.test(&open[..3]).is("CE").says("--allow-read");
    }
}

#[test]
fn a_failed_build_is_not_kept() {
    let desk = desk_with(&[("sol.c", "int main(")]);
    desk.test(&["sol.c"]).is("CE");
    assert_eq!(kept(&desk), 0);
}

#[test]
fn concurrent_runs_share_one_entry() {
    let desk = desk_with(&[("sol.c", C)]);
    let start = || {
        let mut command = desk.command(GRADER);
        command
            .args(["test", "sol.c", "--json", "-"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().unwrap()
    };
    for child in [(); 6].map(|()| start()) {
        Run::from(child.wait_with_output().unwrap()).is("AC");
    }
    assert_eq!(kept(&desk), 1);
}

#[test]
fn the_cache_stays_within_its_size() {
    let desk = desk_with(&[]);
    for n in 0..4 {
        desk.write(
            "sol.c",
            format!("char padding[400000] = {{ 1, {n} }};\n{C}"),
        );
        test_with(&desk, &["sol.c"], |command| {
            command.env("GRADER_CACHE_SIZE", "1MB")
        })
        .is("AC");
    }
    assert_eq!(kept(&desk), 2);
}

#[test]
fn a_home_that_cannot_be_written_is_no_obstacle() {
    let desk = desk_with(&[("sol.c", C)]);
    // A file in the way stops root too, as permissions would not.
    desk.write("../home/.cache", "");
    test_with(&desk, &["sol.c"], |command| {
        command
            .env_remove("GRADER_CACHE_DIR")
            .env_remove("XDG_CACHE_HOME")
            .env("HOME", desk.root.join("home"))
    })
    .is("AC");
}
