//! `grader grade --shard` and `grader merge`.

mod format;
mod packages;
#[cfg(target_os = "linux")]
mod recipes;
mod refusals;
mod results;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::desk::{Desk, Run};
use crate::fixtures::read;

const SETTINGS: &str = r#"
name = "Doubling"
groups.sample.points = 10
groups.secret = { points = 61, requires = ["sample"] }
"#;

/// Doubles its input after `first`, wrongly where `bug` holds.
fn doubler(first: &str, bug: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <unistd.h>\n\
         int main(void) {{ int n; scanf(\"%d\", &n); {first}; printf(\"%d\\n\", 2 * n + ({bug})); }}\n"
    )
}

/// Four cases, and a student of each kind. `SHARES` says who is in which shard of three.
fn classroom() -> Desk {
    let desk = Desk::new();
    for (n, group) in (1..).zip(["sample", "secret", "secret", "secret"]) {
        desk.case(
            &format!("{group}/{n}"),
            format!("{n}\n"),
            format!("{}\n", 2 * n),
        );
    }
    desk.write("cases/problem.toml", SETTINGS);
    desk.write("class/ann.c", doubler("", "0"));
    desk.write("class/Boyd.c", doubler("", "n > 2"));
    desk.write("class/cat.c", "int main( {\n");
    desk.write("class/dan/essay.pdf", "%PDF-1.4");
    desk.write(
        "class/eve/src/main.c",
        doubler("fputs(\"oops\", stderr)", "n == 1"),
    );
    desk.write("class/eve/notes.pdf", "%PDF-1.4");
    desk.write("class/fay.c", doubler("", "n > 2"));
    desk
}

const SHARES: [&[&str]; 3] = [&["cat", "eve", "fay"], &["ann", "dan"], &["Boyd"]];
/// Each handed in one file that compiles.
const IN_FIRST: &str = "fay";
const IN_SECOND: &str = "ann";

/// Grades shard `k` of three into `s1`, `s2` or `s3`.
fn shard(desk: &Desk, k: usize, args: &[&str]) -> Run {
    let (share, folder) = (format!("{k}/3"), format!("s{k}"));
    desk.grader(&[&["grade", "class", "--shard", &share, "-o", &folder], args].concat())
}

fn all_shards(desk: &Desk, args: &[&str]) {
    for k in 1..=3 {
        shard(desk, k, args).exits(0);
    }
}

fn merge(desk: &Desk, args: &[&str]) -> Run {
    desk.grader(&[&["merge", "s3", "s1", "s2", "-o", "merged"], args].concat())
}

fn whole(desk: &Desk, args: &[&str]) -> Run {
    desk.grader(&[&["grade", "class", "-o", "whole"], args].concat())
}

fn json(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&read(desk, name)).unwrap()
}

/// As if the shard had been graded elsewhere.
fn edit_manifest(desk: &Desk, shard: &str, edit: impl FnOnce(&mut Value)) {
    let name = format!("{shard}/shard.json");
    let mut manifest = json(desk, &name);
    edit(&mut manifest);
    desk.write(name, manifest.to_string());
}

/// Everything in an output folder but our state.
fn contents(desk: &Desk, folder: &str) -> BTreeMap<PathBuf, String> {
    let root = desk.path(folder);
    let entries = walkdir::WalkDir::new(&root).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != ".grader");
    let files = entries
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let file = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(&root).unwrap().to_owned();
        (name, fs::read_to_string(entry.path()).unwrap())
    };
    files.map(file).collect()
}

/// But for the times and memory in the reports, which no two runs share.
#[track_caller]
fn assert_same_results(desk: &Desk, one: &str, other: &str) {
    let measured = r#""(cpu_ms|wall_ms|memory_bytes)":[\d.]+|"(cpu|memory)":\[[\d,]*\]"#;
    let measured = regex_lite::Regex::new(measured).unwrap();
    let [one, other] = [one, other].map(|folder| contents(desk, folder));
    assert_eq!(Vec::from_iter(one.keys()), Vec::from_iter(other.keys()));
    assert!(one.contains_key(&PathBuf::from("gradebook.csv")));
    for (name, text) in &one {
        let [text, other] =
            [text, &other[name]].map(|text| match name.file_stem().unwrap() == "report" {
                true => measured.replace_all(text, ""),
                false => text.into(),
            });
        assert_eq!(text, other, "in {}", name.display());
    }
}
