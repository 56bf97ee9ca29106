//! Version 1 of the format. The shards in `v1` were written by its first release, and never change.

use super::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/shards/v1");

#[test]
fn shards_of_the_first_version_merge() {
    let desk = Desk::new();
    desk.write(
        "roster.csv",
        "Student,ID,SIS Login ID\nAda Example,501,ada\nGus Absent,509,gus\n",
    );
    let [one, two] = [1, 2].map(|k| format!("{FIXTURE}/{k}"));
    desk.grader(&[
        "merge",
        &one,
        &two,
        "-o",
        "merged",
        "--roster",
        "roster.csv",
    ])
    .exits(0);
    let files = contents(&desk, "merged");
    let shown = files
        .iter()
        .filter(|(name, _)| name.file_stem().unwrap() != "report");
    let shown =
        shown.map(|(name, text)| format!("== {}\n{}\n", name.display(), text.replace('\r', "")));
    insta::assert_snapshot!(String::from_iter(shown));
    let stored = fs::read_to_string(format!("{two}/results.jsonl")).unwrap();
    let stored: Value = serde_json::from_str(stored.lines().next().unwrap()).unwrap();
    let case = &json(&desk, "merged/report.json")["submissions"][0]["cases"][0];
    assert_eq!(
        case["memory_bytes"],
        stored["cases"][0]["usage"][2].as_u64().unwrap()
    );
    assert_eq!(case["score"], 1.0);
}

/// A release that keyed the same files differently could not be mixed with this one.
#[test]
fn todays_shard_merges_with_one_of_the_first_version() {
    let desk = Desk::new();
    let [class, problem, other] = ["class", "problem", "2"].map(|name| format!("{FIXTURE}/{name}"));
    desk.grader(&[
        "grade", &class, "-p", &problem, "--shard", "1/2", "-o", "new",
    ])
    .exits(0);
    desk.grader(&["merge", "new", &other, "-o", "mixed"])
        .exits(0);
    desk.grader(&["merge", &format!("{FIXTURE}/1"), &other, "-o", "old"])
        .exits(0);
    assert_eq!(
        read(&desk, "mixed/gradebook.csv"),
        read(&desk, "old/gradebook.csv")
    );
}
