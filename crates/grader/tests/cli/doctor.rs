//! `grader doctor`.

use crate::desk::{Desk, GRADER, Run, have};
use crate::programs::{desk_with, script};

#[test]
fn every_installed_language_is_tried() {
    if have(&[
        "g++", "javac", "go", "python3", "pypy3", "node", "make", "valgrind",
    ]) {
        let run = Desk::new().grader(&["doctor"]);
        run.exits(0).says("Protections").says("builds are kept in");
        for name in [
            "c",
            "cargo",
            "cpp",
            "go",
            "java",
            "javascript",
            "make",
            "memory",
            "pypy",
            "python",
            "rust",
        ] {
            run.says(&format!("✓ {name} "));
        }
    }
}

#[test]
fn each_gap_comes_with_its_remedy() {
    let desk = desk_with(&[(
        "problem.toml",
        "[languages.ruby]\nextensions = ['rb']\nrun = 'ruby {source}'\n[[check]]\nname = 'style'\ncommand = 'ktlint'",
    )]);
    script(&desk, "../tools/bin/gcc", "echo out of order >&2; exit 1");
    let mut command = desk.command(GRADER);
    command
        .args(["doctor", "-p", ".", "--sandbox", "off"])
        .env("PATH", desk.root.join("tools/bin"));
    Run::of(&mut command)
        .exits(0)
        .says("needs the `")
        .says("✗ c ")
        .says("out of order")
        .says("apt install default-jdk")
        .says("✗ pytest ")
        .says("✗ junit5 ")
        .says("apt install valgrind")
        .says("check/style `ktlint` is not on PATH")
        .says("`ruby` is not on PATH");
}
