//! Polygon packages. The programs speak testlib's protocol without its header.

use serde_json::json;

use crate::desk::{Desk, contained_levels};
use crate::fixtures::script;
use crate::known::{SPIN, echo_but, ids, remarks, verify};

/// Accepts the answer, and gives `p N` that many points.
const CHECKER: &str = r#"read got points < $2; read want < $3
[ "$got" = p ] && { echo points $points >&2; exit 7; }
[ "$got" = "$want" ] && exit 0; echo wrong answer it is not $want >&2; exit 1"#;
const PLAIN: &str = r#"<tests><test sample="true"/><test/><test/></tests>"#;

fn source(path: &str) -> String {
    format!(r#"<source path="{path}" type="bash"/><binary path="a.exe" type="exe.win32"/>"#)
}

/// Each test's input and answer is its number.
fn package(tests: &str, solutions: &[(&str, &str, String)]) -> Desk {
    let desk = Desk::new();
    let count = tests.matches("<test").count() - 1;
    for number in 1..=count {
        desk.write(format!("tests/{number:02}"), format!("{number}\n"));
        desk.write(format!("tests/{number:02}.a"), format!("{number}\n"));
    }
    desk.write("files/check.sh", CHECKER);
    let listed = solutions.iter().map(|(tag, name, text)| {
        let path = format!("solutions/{name}");
        desk.write(&path, text);
        format!(r#"<solution tag="{tag}">{}</solution>"#, source(&path))
    });
    let description = format!(
        r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="echo">
  <names><name language="russian" value="Эхо"/><name language="english" value="Echo &amp; more"/></names>
  <judging input-file="" output-file="" run-count="1">
    <testset name="tests">
      <time-limit>1500</time-limit><memory-limit>268435456</memory-limit>
      <test-count>{count}</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      {tests}
    </testset>
  </judging>
  <assets>
    <checker type="testlib">{}</checker>
    <solutions>{}</solutions>
  </assets>
</problem>"#,
        source("files/check.sh"),
        listed.collect::<String>()
    );
    desk.write("problem.xml", description);
    desk
}

#[track_caller]
fn amend(desk: &Desk, old: &str, new: &str) {
    let text = std::fs::read_to_string(desk.path("problem.xml")).unwrap();
    assert!(text.contains(old), "no {old}");
    desk.write("problem.xml", text.replacen(old, new, 1));
}

fn try_out(desk: &Desk, slips: &[(&str, &str)]) -> crate::desk::Run {
    script(desk, "try.sh", &echo_but(slips));
    desk.test(&["try.sh"])
}

#[test]
fn a_package_gives_its_name_limits_checker_and_samples() {
    let desk = package(PLAIN, &[]);
    let run = try_out(&desk, &[("3", "echo no")]);
    let (problem, submission) = (&run.json()["problem"], run.submission());
    run.is("WA").says("it is not 3");
    assert_eq!(problem["name"], "Echo & more");
    assert_eq!(submission["limits"]["cpu_ms"], 1500.0);
    assert_eq!(submission["limits"]["memory_bytes"], 256 << 20);
    assert_eq!(submission["score"], 50.0);
    let cases = [0, 1].map(|index| json!([run.case(index)["name"], run.case(index)["group"]]));
    assert_eq!(cases, [json!(["01", "sample"]), json!(["02", "secret"])]);

    desk.write("class/ann.c", "int main(void) {}");
    desk.grader(&["grade", "class", "-o", "marks"])
        .exits(0)
        .says("3 cases, 2 of them hidden");
}

#[test]
fn a_zip_is_read_like_its_folder() {
    let desk = package(PLAIN, &[("main", "main.sh", echo_but(&[]))]);
    let elsewhere = Desk::new();
    let file = std::fs::File::create(elsewhere.path("echo-3$linux.zip")).unwrap();
    let mut zip = zip::ZipWriter::new(file);
    for entry in walkdir::WalkDir::new(desk.path("")).into_iter().flatten() {
        if let Ok(content) = std::fs::read(entry.path()) {
            let name = entry.path().strip_prefix(desk.path("")).unwrap();
            let options = zip::write::SimpleFileOptions::default();
            zip.start_file(name.to_str().unwrap(), options).unwrap();
            std::io::Write::write_all(&mut zip, &content).unwrap();
        }
    }
    zip.finish().unwrap();
    let run = verify(&elsewhere, &["-p", "echo-3$linux.zip"]);
    assert_eq!(ids(run.exits(0)), ["main/main.sh"]);
}

#[test]
fn groups_points_and_dependencies_make_the_mark() {
    let desk = package(
        r#"<tests>
          <test sample="true" group="0"/>
          <test group="easy" points="10.0"/><test group="easy" points="20.0"/>
          <test group="hard" points="0.0"/><test group="hard" points="60.0"/>
          <test points="10"/>
        </tests><groups>
          <group name="hard" points="60.0" points-policy="complete-group">
            <dependencies><dependency group="easy"/></dependencies></group>
          <group name="easy" points-policy="each-test">
            <dependencies><dependency group="0"/></dependencies></group>
          <group name="0" points="0.0" points-policy="complete-group"/>
        </groups>"#,
        &[],
    );
    let score = |input, slip| try_out(&desk, &[(input, slip)]).submission()["score"].take();
    let scores = ["9", "1", "2", "3", "4", "6"].map(|input| score(input, "echo no"));
    assert_eq!(scores, [100.0, 10.0, 30.0, 20.0, 40.0, 90.0]);
    assert_eq!(score("6", "echo p 4"), 94.0);
    try_out(&desk, &[("5", "echo p 30")]).is("JE");
    // Points on a test that is worth none are ignored, under either policy.
    assert_eq!(score("1", "echo p 4"), 100.0);
    amend(
        &desk,
        r#"points="0.0" points-policy="complete-group""#,
        r#"points-policy="each-test""#,
    );
    assert_eq!(score("1", "echo p 4"), 100.0);
    amend(
        &desk,
        "run-count",
        r#"treat-points-from-checker-as-percent="true" run-count"#,
    );
    assert_eq!(
        [score("6", "echo p 40"), score("4", "echo p 50")],
        [94.0, 70.0]
    );
}

#[test]
fn each_tag_allows_only_its_own_verdict() {
    let (wrong, crash) = (("2", "echo no"), ("3", "exit 1"));
    let desk = package(
        PLAIN,
        &[
            ("wrong-answer", "crashes.sh", echo_but(&[wrong, crash])),
            ("main", "main.sh", echo_but(&[])),
            ("accepted", "wrong.sh", echo_but(&[wrong])),
            ("presentation-error", "wrong2.sh", echo_but(&[wrong])),
            ("time-limit-exceeded", "slow.sh", echo_but(&[("1", SPIN)])),
            ("time-limit-exceeded-or-accepted", "right.sh", echo_but(&[])),
            ("memory-limit-exceeded", "crash.sh", echo_but(&[crash])),
            ("rejected", "both.sh", echo_but(&[wrong, crash])),
            ("rejected", "right2.sh", echo_but(&[])),
            ("do-not-run", "draft.sh", String::new()),
        ],
    );
    let run = verify(&desk, &["-t", "0.5"]);
    assert_eq!(
        remarks(
            run.exits(1).says("not checked: do-not-run/draft.sh"),
            "solutions"
        ),
        [
            "failed accepted/wrong.sh",
            "failed wrong-answer/crashes.sh",
            "failed memory-limit-exceeded/crash.sh",
            "failed rejected/right2.sh"
        ]
    );
}

#[test]
fn validators_and_a_checker_that_asks_are_told_the_group() {
    let desk = package(
        r#"<tests><test group="small"/><test group="small"/><test/></tests>"#,
        &[],
    );
    let validators = format!(
        "<validators><validator>{}</validator></validators>",
        source("files/v.sh")
    );
    amend(&desk, "<solutions>", &format!("{validators}<solutions>"));
    desk.write(
        "files/v.sh",
        r#"read n; case "$n $*" in "1 --testset tests --group small" | "3 --testset tests") ;; *) exit 42; esac"#,
    );
    assert_eq!(
        remarks(verify(&desk, &[]).exits(1), "inputs_valid"),
        ["failed 02"]
    );

    desk.write("files/check.sh", "[ $# = 3 ]");
    desk.test(&["cat"]).is("AC");
    desk.write(
        "files/check.sh",
        "# checker.group()\ncase \"$*\" in *'--group small'*) ;; *) exit 1; esac",
    );
    let run = desk.test(&["cat"]);
    assert_eq!(
        [1, 2].map(|index| run.case(index)["verdict"].take()),
        ["AC", "WA"]
    );
}

#[test]
fn named_files_and_an_interactor_are_used() {
    let desk = package(PLAIN, &[]);
    amend(
        &desk,
        r#"input-file="" output-file="""#,
        r#"input-file="e.in" output-file="e.out""#,
    );
    desk.test(&["cp e.in e.out"]).is("AC");
    desk.test(&["cat"]).is("WA");

    let desk = package(PLAIN, &[]);
    let interactor = format!(
        "<interactor>{}</interactor><solutions>",
        source("files/i.sh")
    );
    amend(&desk, "<solutions>", &interactor);
    desk.write(
        "files/i.sh",
        "read n < $1; echo ${n}0; read reply; echo ${reply%0} > $2",
    );
    try_out(&desk, &[]).is("AC");
    try_out(&desk, &[("20", "echo 70")])
        .is("WA")
        .says("it is not 2");
}

#[test]
fn missing_answers_come_from_main_and_missing_inputs_are_refused() {
    let desk = package(PLAIN, &[("main", "main.sh", echo_but(&[]))]);
    std::fs::remove_file(desk.path("tests/02.a")).unwrap();
    desk.test(&["cat"]).is("AC");
    try_out(&desk, &[("2", "echo no")]).is("WA");
    assert_eq!(
        remarks(verify(&desk, &[]).exits(0), "answers_current"),
        ["warning 02"]
    );
    desk.grader(&["generate", "--count", "1", "--generator", "echo"])
        .exits(2)
        .says("problem.xml lists");
    std::fs::remove_file(desk.path("tests/03")).unwrap();
    desk.test(&["cat"])
        .exits(2)
        .says("tests/03 is missing")
        .says("full Linux package");
}

#[test]
fn a_candidate_sees_no_test_solution_or_checker() {
    let desk = package(PLAIN, &[("main", "main.sh", echo_but(&[]))]);
    desk.write("statements/english/tutorial.tex", "Print it.");
    desk.write("notes.txt", "mine");
    let secrets =
        "tests/02.a solutions/main.sh files/check.sh statements/english/tutorial.tex problem.xml";
    script(
        &desk,
        "pry.sh",
        &format!("for f in {secrets}; do cat $f && exit 1; done; grep -q mine notes.txt && cat"),
    );
    for level in contained_levels() {
        desk.test(&["pry.sh", "--sandbox", level]).is("AC");
    }
}

#[test]
fn what_is_wrong_or_unsupported_is_refused_by_name() {
    let grader = r#"<files><resources><file path="files/grader.cpp"><assets><asset name="solution"/></assets></file></resources></files><assets>"#;
    let circle = r#"<test group="a" points="1"/></tests><groups><group name="a"><dependencies><dependency group="a"/></dependencies></group></groups>"#;
    for (old, new, words) in [
        (
            r#"run-count="1""#,
            r#"run-count="2""#,
            "line 4: problems that run a solution more than once",
        ),
        ("<assets>", grader, "graders and other resources"),
        ("<solutions>", "<scorer/><solutions>", "scorers"),
        (
            "</judging>",
            r#"<testset name="extra"/></judging>"#,
            "several testsets (tests, extra)",
        ),
        (
            r#"type="testlib""#,
            r#"type="ejudge""#,
            "other than testlib",
        ),
        ("files/check.sh", "../check.sh", "leads out of the package"),
        ("files/check.sh", "/bin/true", "leads out of the package"),
        (
            "files/check.sh",
            "link/check.sh",
            "leads out of the package",
        ),
        ("tests/%02d.a", "link/%02d.a", "leads out of the package"),
        ("tests/%02d<", "tests/%s<", "one place for the number"),
        (
            r#"input-file="""#,
            r#"input-file="../a""#,
            "not a plain file name",
        ),
        ("1500", "1.5s", "whole number of milliseconds"),
        ("<test/>", "", "the number of <test> elements"),
        ("<test/>", r#"<test points="-1"/>"#, "`points` is `-1`"),
        ("<test/></tests>", circle, "go in a circle"),
        (
            "<problem ",
            r#"<!DOCTYPE p [<!ENTITY a "b">]><problem "#,
            "DOCTYPE",
        ),
        ("</assets>", "", "not well-formed"),
        ("<assets>", &"<a>".repeat(100_000), "nest over 64 deep"),
        ("<assets>", &" ".repeat(1 << 20), "over 1 MB"),
        ("files/check.sh", &"a/".repeat(257), "over 512 bytes"),
    ] {
        let desk = package(PLAIN, &[]);
        std::os::unix::fs::symlink(desk.root.join("tmp"), desk.path("link")).unwrap();
        amend(&desk, old, new);
        desk.test(&["cat"]).exits(2).says(words);
    }
    // Its tests must not be taken for plain cases, and judged without the checker.
    let desk = package(PLAIN, &[]);
    desk.write("problem.xml", "");
    desk.test(&["cat"]).exits(2).says("not well-formed");
}

#[test]
fn tests_and_groups_are_counted() {
    let desk = package("<tests></tests>", &[]);
    amend(&desk, "<test-count>0", "<test-count>100001");
    desk.test(&["cat"]).exits(2).says("from 1 to 100000");
    let tests = (0..1001).map(|group| format!(r#"<test points="1" group="{group}"/>"#));
    let desk = package(&format!("<tests>{}</tests>", String::from_iter(tests)), &[]);
    desk.test(&["cat"]).exits(2).says("over 1000 groups");
}
