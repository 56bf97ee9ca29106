//! Where the time of hand-in comes from.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use super::{RULES, class, column, marks, moodle_class, run};
use crate::desk::have;

#[test]
fn each_course_systems_own_time_is_used() {
    let metadata = "\
submission_1:
  :submitters: [{ :name: Ada }]
  :created_at: 2026-03-01 23:15:00.123456000 Z
submission_2:
  :submitters: [{ :name: Bo }]
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2026-03-01 23:14:00.000000000 Z
    zone: &2 !ruby/object:ActiveSupport::TimeZone
      name: Etc/UTC
    time: *1
";
    for (source, files) in [
        (
            "Blackboard",
            [
                "HW_ada_attempt_2026-03-02-00-15-00_a.c",
                "HW_bo_attempt_2026-03-02-00-14-00_a.c",
            ],
        ),
        (
            "Brightspace",
            [
                "1-7 - Ada - Mar 2, 2026 1215 AM/a.c",
                "2-7 - Bo - 2 mars 2026 00h14/a.c",
            ],
        ),
        ("Gradescope", ["submission_1/a.c", "submission_2/a.c"]),
    ] {
        let desk = class(RULES, &files);
        if source == "Gradescope" {
            desk.write("class/submission_metadata.yml", metadata);
        }
        run(&desk, "grade class -o out")
            .exits(0)
            .says(&format!("{source} (2)"));
        assert_eq!(
            column(&desk, "out/gradebook.csv", "submitted"),
            ["2026-03-02 00:15", "2026-03-02 00:14"]
        );
        assert_eq!(marks(&desk), ["90", "100"], "{source}");
    }
}

#[test]
fn a_translated_worksheet_gives_times_and_an_unreadable_one_holds_the_mark() {
    let desk = moodle_class();
    desk.write("cases/problem.toml", RULES);
    let sheet = "\
ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar
Teilnehmer/in11,Ada Example,Abgegeben,,100,\"Montag, 2. März 2026, 09:00\",-,
Teilnehmer/in12,Bo Sample,Abgegeben,,100,gestern,-,
";
    desk.write("sheet.csv", sheet);
    for flag in ["--roster", "--gradebook"] {
        run(&desk, &format!("grade class -o out {flag} sheet.csv"))
            .exits(0)
            .says("\"gestern\" is no date and time");
        assert_eq!(marks(&desk), ["90", ""]);
    }
    assert!(
        column(&desk, "out/upload.csv", "Feedback als Kommentar")[0]
            .starts_with("Mark: 90 of 100<br>")
    );
}

#[test]
fn a_late_student_with_no_time_waits_for_the_teacher() {
    let desk = class(RULES, &["ada_LATE_501_9001_main.c", "bo_502_9002_main.c"]);
    run(&desk, "grade class -o out")
        .exits(0)
        .says("no mark yet for ada_501: marked as late");
    assert_eq!(marks(&desk), ["", "100"]);
    for (due, mark) in [
        ("", "0"),
        ("2026-03-05 12:00", "90"),
        ("2026-03-06 12:00", "100"),
    ] {
        desk.write(
            "out/review.csv",
            format!("student,submitted,due\nada_501,2026-03-06 10:00,{due}\n"),
        );
        run(&desk, "grade -o out").exits(0).says("review.csv (1)");
        assert_eq!(marks(&desk), [mark, "100"]);
    }
}

#[test]
fn times_that_a_student_sets_count_only_when_trusted() {
    if !have(&["git"]) {
        return;
    }
    let desk = class(RULES, &["ada/a.c", "bo/a.c"]);
    for words in [
        "init -q",
        "add .",
        "-c user.name=A -c user.email=a@example.org commit -qm done",
    ] {
        let mut git = desk.command("git");
        git.args(["-C", "class/ada"]).args(words.split(' '));
        assert!(
            git.env("GIT_COMMITTER_DATE", "2026-03-03T09:00:00Z")
                .status()
                .unwrap()
                .success()
        );
    }
    let on_march_2 = UNIX_EPOCH + Duration::from_secs(1_772_445_600);
    for file in ["class/ada/a.c", "class/bo/a.c"] {
        File::open(desk.path(file))
            .unwrap()
            .set_modified(on_march_2)
            .unwrap();
    }
    for (trust, expected) in [
        ("", ["100", "100"]),
        ("trust = 'commits'", ["80", "100"]),
        ("trust = 'files'", ["90", "90"]),
    ] {
        desk.write("cases/problem.toml", format!("{RULES}{trust}"));
        run(&desk, "grade class -o out").exits(0);
        assert_eq!(marks(&desk), expected, "{trust}");
    }
}

#[test]
fn a_worksheet_without_its_dates_still_says_who_is_late() {
    let desk = moodle_class();
    desk.write("cases/problem.toml", RULES);
    let sheet = "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 11,Ada Example,Submitted - 2 hours late,,100\nParticipant 12,Bo Sample,Submitted,,100\n";
    desk.write("sheet.csv", sheet);
    run(&desk, "grade class -o out --gradebook sheet.csv")
        .exits(0)
        .says("Ada_Example_11: marked as late");
    assert_eq!(marks(&desk), ["", "100"]);
}
