//! Small programs that print 42, and ways to set them out, for the tests of sources and builds.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::desk::{Desk, GRADER, Run, contained_levels};

pub(crate) const C: &str = "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n";
pub(crate) const PYTHON: &str = "print(42)\n";

/// A desk with these files, and one case whose input is 21 and whose answer is 42.
pub(crate) fn desk_with(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::with_case("21\n", "42\n");
    for (name, content) in files {
        desk.write(name, content);
    }
    desk
}

/// A Java class whose `main` is `body`. `head` is such as `public class Foo`.
pub(crate) fn java(head: &str, body: &str) -> String {
    format!("{head} {{ public static void main(String[] args) throws Exception {{ {body} }} }}\n")
}

pub(crate) fn every_level() -> &'static [&'static str] {
    static LEVELS: LazyLock<Vec<&str>> =
        LazyLock::new(|| [contained_levels(), vec!["off"]].concat());
    &LEVELS
}

#[track_caller]
pub(crate) fn accepted_at_every_level(desk: &Desk, args: &[&str]) {
    for level in every_level() {
        println!("{args:?} at {level}");
        desk.test(&[args, &["--sandbox", level]].concat()).is("AC");
    }
}

/// Like [`Desk::test`], after a change to the command's environment or folder.
pub(crate) fn test_with(
    desk: &Desk,
    args: &[&str],
    change: impl FnOnce(&mut Command) -> &mut Command,
) -> Run {
    Run::of(change(
        desk.command(GRADER)
            .args(["test", "--json", "-"])
            .args(args),
    ))
}

/// Like [`Desk::test`], with `folder` at the front of PATH.
pub(crate) fn test_with_tools(desk: &Desk, folder: &Path, args: &[&str]) -> Run {
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    test_with(desk, args, |command| command.env("PATH", path))
}

/// Writes an executable shell script.
pub(crate) fn script(desk: &Desk, name: &str, body: &str) -> PathBuf {
    let path = desk.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// Runs a set-up command outside the grader.
#[track_caller]
pub(crate) fn shell(desk: &Desk, line: &str) -> String {
    Run::of(desk.command("sh").args(["-c", line]))
        .exits(0)
        .stdout
        .trim()
        .into()
}
