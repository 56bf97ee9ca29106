//! `grader init`: what it writes works at once, and what was there stays.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::desk::{Desk, GRADER, Run, have};

/// Each file's content, and whether it is executable. Folders have no content.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<(Vec<u8>, bool)>> {
    let entry = |entry: walkdir::DirEntry| {
        let is_executable = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
        let content = fs::read(entry.path()).ok();
        let name = entry.path().strip_prefix(folder).unwrap().into();
        (name, content.map(|content| (content, is_executable)))
    };
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    entries.map(Result::unwrap).map(entry).collect()
}

/// Runs each `grader` command that `init` suggests, where its `cd` leads.
fn follow(desk: &Desk, init: &Run) -> BTreeMap<String, Run> {
    let mut folder = desk.path("");
    let mut runs = BTreeMap::new();
    for line in init.stdout.lines().filter(|line| line.starts_with("  ")) {
        match &shlex::split(line).unwrap()[..] {
            [cd, place] if cd == "cd" => folder.push(place),
            [grader, args @ ..] if grader == "grader" => {
                let run = Run::of(desk.command(GRADER).current_dir(&folder).args(args));
                runs.insert(args[0].clone(), run);
            }
            _ => {}
        }
    }
    runs
}

#[test]
fn the_suggested_commands_do_what_is_said_of_them() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::new();
    let init = desk.grader(&["init", "course/week 1"]);
    let runs = follow(&desk, init.exits(0));
    runs["test"].exits(0).says("5 of 5 passed");
    runs["stress"].exits(1).says("got \"0\"");
    runs["generate"].exits(0);
    runs["verify"].exits(0).says("15 cases");
    assert_eq!(runs.len(), 4);
}

#[test]
fn the_starter_passes_every_check_and_its_comments_are_true() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::new();
    desk.write(".git/HEAD", "theirs");
    desk.grader(&["init", "."]).exits(0);
    assert_eq!(fs::read(desk.path(".git/HEAD")).unwrap(), b"theirs");
    let verify = desk.grader(&["verify", "--json", "-"]);
    for check in verify.exits(0).json()["checks"].as_array().unwrap() {
        assert_eq!(check["status"], "passed", "{}", verify.stderr);
    }
    desk.grader(&["expect", "--check"]).exits(0);
    let right = "submissions/accepted/one_pass.py";
    desk.grader(&["stress", right, "--runs", "10"]).exits(0);

    // Every setting that is commented out is one that works.
    let settings = fs::read_to_string(desk.path("problem.toml")).unwrap();
    let enabled = settings.lines().map(|line| {
        let setting = line.strip_prefix("# ");
        let setting = setting.filter(|text| text.starts_with('[') || text.contains(" = "));
        format!("{}\n", setting.unwrap_or(line))
    });
    desk.write("problem.toml", String::from_iter(enabled));
    desk.test(&[right]).is("AC").says("tolerance 1e-6");

    desk.write("cases/secret/short.in", "3\n1 2\n");
    let verify = desk.grader(&["verify", "--filter", "short"]);
    verify.says("line 2: the line ends before a_3");
}

#[test]
fn every_bundled_problem_comes_out_as_it_is_kept() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases");
    let kept = fs::read_dir(cases).unwrap().map(Result::unwrap);
    let kept: Vec<_> = kept.filter(|entry| entry.path().is_dir()).collect();
    assert!(!kept.is_empty());
    for problem in kept {
        let (desk, name) = (Desk::new(), problem.file_name().into_string().unwrap());
        desk.grader(&["init", "demo", "--example", &name]).exits(0);
        assert!(tree(&desk.path("demo")) == tree(&problem.path()), "{name}");
        desk.grader(&["init", "other", "--example", "none"])
            .exits(2)
            .says(&name);
    }
}

#[test]
fn a_place_that_is_taken_is_refused_and_left_as_it_was() {
    let desk = Desk::new();
    desk.write("taken/problem.toml", "mine");
    desk.write("notes/todo.txt", "mine");
    symlink("nowhere", desk.path("broken")).unwrap();
    let before = tree(&desk.path(""));
    for (folder, words) in [
        ("taken", "taken already holds problem.toml"),
        ("notes", "notes already holds todo.txt"),
        ("notes/todo.txt", "is not a folder"),
        (
            "notes/todo.txt/below",
            "todo.txt exists and is not a folder",
        ),
        ("broken", "is not a folder"),
        ("absent/../taken", "without `..`"),
        (
            &format!("new/{}", "long".repeat(99)),
            "can't write a problem",
        ),
    ] {
        desk.grader(&["init", folder]).exits(2).says(words);
        assert_eq!(tree(&desk.path("")), before, "{folder}");
    }
}

#[test]
fn files_follow_the_umask() {
    let desk = Desk::new();
    let script = "umask 027 && \"$0\" init new";
    Run::of(desk.command("sh").args(["-c", script, GRADER])).exits(0);
    let mode = |name| desk.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("new"), mode("new/problem.toml")), (0o750, 0o640));
}
