//! Shards of problems with a checker, or with a package's own rules.

use super::*;
use crate::fixtures::script;

#[test]
fn partial_credit_and_a_checkers_words_are_merged() {
    let desk = classroom();
    let ruling = "if [ \"$(cat \"$2\")\" = \"$(cat \"$3\")\" ]; then echo 1; echo exact >&2; else echo 0.3333333; echo close >&2; fi";
    script(&desk, "check", ruling);
    let args = ["--checker", "./check", "--protocol", "cms"];
    all_shards(&desk, &args);
    merge(&desk, &[]).exits(0).says("3 PA");
    whole(&desk, &args).exits(0);
    assert_same_results(&desk, "merged", "whole");
    assert!(read(&desk, "merged/report.json").contains("exact"));

    script(&desk, "check", "echo 1");
    shard(&desk, 3, &args).exits(0);
    merge(&desk, &[])
        .exits(2)
        .says("other rules for judging them");
}

#[test]
fn a_packages_own_comparison_and_scoring_are_merged_and_held_to() {
    let desk = classroom();
    fs::remove_dir_all(desk.path("cases")).unwrap();
    desk.write(
        "package/problem.yaml",
        "name: Doubling\ntype: scoring\nvalidator_flags: float_absolute_tolerance 0.5\n",
    );
    for n in 1..=4 {
        desk.write(format!("package/data/secret/{n}.in"), format!("{n}\n"));
        desk.write(
            format!("package/data/secret/{n}.ans"),
            format!("{}\n", 2 * n),
        );
    }
    let scoring = |rules| desk.write("package/data/secret/testdata.yaml", rules);
    scoring("on_reject: continue\naccept_score: 5\n");
    let args = ["-p", "package", "-t", "2"];
    all_shards(&desk, &args);
    merge(&desk, &[]).exits(0);
    whole(&desk, &args).exits(0);
    assert_same_results(&desk, "merged", "whole");

    // The groups and their points are as they were.
    scoring("on_reject: break\naccept_score: 5\n");
    shard(&desk, 3, &args).exits(0);
    merge(&desk, &[]).exits(2).says("other groups or points");
}
