//! JSON and JUnit.

use crate::desk::{Desk, GRADER, Run, have};
use crate::fixtures::{echo_cases, read, script};

/// Every kind of text that a program or a file's name can bring into a report.
fn hostile() -> Desk {
    let text = b"\x1b[2J\x1b]0;x\x07]]><b>&\"\0\xFF\x7F\xC2\x9B\xE2\x80\xAE\xEF\xBF\xBF\n";
    let desk = Desk::new();
    desk.case("1<&\x1b\u{9b}\u{202e}\u{e0001}", text, "plain\n");
    desk.case("2", text, "plain\n");
    script(&desk, "sol", "tee /dev/stderr");
    desk
}

#[track_caller]
fn assert_inert(text: &str) {
    let is_live = |c: &char| (c.is_control() && *c != '\n') || ['\u{202e}', '\u{ffff}'].contains(c);
    assert_eq!(text.chars().find(is_live), None, "{text}");
}

#[test]
fn json_has_the_promised_shape() {
    let desk = echo_cases(&["sample/1", "sample/2", "sample/3"]);
    let run = desk.test(&["tr 2 x", "--fail-fast", "--sandbox", "off"]);
    // Those of a case, which lie deepest.
    let measured =
        regex_lite::Regex::new(r#"(?m)^( {10}"(?:cpu_ms|wall_ms|memory_bytes)": )[\d.]+"#).unwrap();
    insta::assert_snapshot!(measured.replace_all(&run.is("WA").stdout, "${1}N"));
}

#[test]
fn junit_has_the_promised_shape() {
    let desk = echo_cases(&["1", "2", "3"]);
    let run = desk.grader(&[
        "test",
        "tr 2 x",
        "--fail-fast",
        "--sandbox",
        "off",
        "--junit",
        "-",
    ]);
    let times = regex_lite::Regex::new(r#"time="[\d.]+""#).unwrap();
    insta::assert_snapshot!(times.replace_all(&run.exits(1).stdout, r#"time="N""#));
}

#[test]
fn every_format_is_inert_whatever_the_program_prints() {
    let desk = hostile();
    let run = desk.test(&["./sol", "--junit", "r.xml"]);
    assert_eq!(
        run.is("WA").case(0)["name"],
        "1<&\x1b\u{9b}\u{202e}\u{e0001}"
    );
    let xml = read(&desk, "r.xml");
    assert!(
        !xml.contains("<b>") && xml.contains("&lt;ESC&gt;[2J"),
        "{xml}"
    );
    [&run.stdout, &run.stderr, &xml]
        .into_iter()
        .for_each(|text| assert_inert(text));
    if have(&["python3"]) {
        let parse = "import xml.dom.minidom as x; x.parse('r.xml')";
        Run::of(desk.command("python3").args(["-c", parse])).exits(0);
    }
}

#[test]
fn a_compile_error_fails_both_reports() {
    let desk = echo_cases(&["1"]);
    desk.write("sol.c", "#error <oops>\n");
    let submission = desk
        .test(&["sol.c", "--junit", "out/r.xml"])
        .is("CE")
        .submission();
    assert!(
        submission["compiler_output"]
            .as_str()
            .unwrap()
            .contains("<oops>")
    );
    assert_eq!(submission["score"], 0.0);
    let xml = read(&desk, "out/r.xml");
    assert!(
        xml.contains(r#"type="CE""#) && xml.contains("&lt;oops&gt;"),
        "{xml}"
    );
}

#[test]
fn a_report_overwrites_only_an_earlier_report() {
    let desk = echo_cases(&["1"]);
    script(&desk, "sol", "cat");
    for precious in ["sol", "cases/1.out"] {
        let before = read(&desk, precious);
        desk.grader(&["test", "./sol", "--json", precious])
            .exits(2)
            .says("write the report elsewhere");
        assert_eq!(read(&desk, precious), before);
    }
    for (json, junit) in [("r", "./r"), ("r", "cases/../r"), ("-", "/dev/stdout")] {
        desk.grader(&["test", "./sol", "--json", json, "--junit", junit])
            .exits(2)
            .says("give each its own file");
    }
    for _ in 0..2 {
        desk.grader(&["test", "./sol", "--json", "cases/r.json"])
            .exits(0);
    }
}

#[test]
fn an_unwritable_report_is_exit_2_and_spares_the_other() {
    let desk = echo_cases(&["1"]);
    desk.grader(&["test", "cat", "--json", "cases"])
        .exits(2)
        .says("can't write the report cases");
    if cfg!(target_os = "linux") {
        desk.grader(&["test", "cat", "--json", "/dev/full", "--junit", "r.xml"])
            .exits(2)
            .says("free some space");
        assert!(read(&desk, "r.xml").contains("</testsuites>"));
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_files() {
    let desk = Desk::new();
    // Enough failures for the XML to overflow any buffer.
    for case in 0..80 {
        desk.case(&case.to_string(), "wrong\n", "right\n");
    }
    for reports in [
        ["--json", "r", "--junit", "-"],
        ["--json", "-", "--junit", "r"],
        ["--json", "r", "--junit", "x"],
    ] {
        desk.write("r", "");
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = desk.command(GRADER);
        command
            .args(["test", "cat"])
            .args(reports)
            .stdout(closed.try_clone().unwrap())
            .stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(1), "{reports:?}");
        assert!(
            read(&desk, "r").contains(r#"name="79""#)
                || read(&desk, "r").contains(r#""name": "79""#)
        );
    }
}

#[test]
fn a_folder_with_no_program_is_ns_in_the_reports_and_still_a_wrong_call() {
    let desk = Desk::with_case("", "");
    desk.write("hand-in/essay.pdf", "%PDF-1.4");
    let run = desk.test(&["hand-in", "--junit", "junit.xml"]);
    let submission = run.exits(2).says("/hand-in holds no ").submission();
    assert_eq!(submission["verdict"], "NS");
    assert!(submission["score"].is_null());
    assert_eq!(run.case(0)["verdict"], "SKIP");
    let junit = std::fs::read_to_string(desk.path("junit.xml")).unwrap();
    assert!(junit.contains("<failure message=\"NS: the submission holds no "));
}

#[test]
fn the_rerun_command_writes_no_report() {
    let desk = echo_cases(&["1"]);
    let reports = ["--json=a", "--junit", "b", "--gradescope", "c"];
    desk.grader(&[&["test", "true", "--fail-fast"], &reports[..]].concat())
        .exits(1)
        .says(" test true --filter 1\n");
}
