//! From a download to final marks: lateness, manual points and what goes back to the course system.

mod remembered;
mod times;

use std::fs::File;
use std::io::Read;

use serde_json::{Value, json};

use crate::desk::{Desk, Run};
use crate::fixtures::read;

const RULES: &str = r#"
[late]
due = "2026-03-01 23:59 Europe/Berlin"
penalty = "10%"
per = "1 day"
grace = "15min"
cutoff = "3 days"
"#;
const STYLE: &str = "[manual.style]\npoints = 10\n";
const RIGHT: &str = "#include <stdio.h>\nint main(void) { puts(\"1\"); }\n";

/// A class in which each of `files` is a right program.
fn class(settings: &str, files: &[&str]) -> Desk {
    let desk = Desk::with_case("", "1\n");
    desk.write("cases/problem.toml", settings);
    for file in files {
        desk.write(format!("class/{file}"), RIGHT);
    }
    desk
}

fn run(desk: &Desk, words: &str) -> Run {
    desk.grader(&Vec::from_iter(words.split(' ')))
}

/// One column of a CSV file.
fn column(desk: &Desk, file: &str, heading: &str) -> Vec<String> {
    let mut csv = csv::Reader::from_path(desk.path(file)).unwrap();
    let at = csv.headers().unwrap().iter().position(|own| own == heading);
    Vec::from_iter(
        csv.records()
            .map(|row| row.unwrap()[at.unwrap()].to_owned()),
    )
}

fn marks(desk: &Desk) -> Vec<String> {
    column(desk, "out/gradebook.csv", "mark")
}

const WORKSHEET: &str = "\
Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ada Example,Submitted,,22.00,\"Tuesday, 3 March 2026, 9:00 AM\",-,Seen in the lab
Participant 12,Bo Sample,\"Submitted - Extension granted until: Tuesday, 3 March 2026, 11:59 PM\",,22.00,\"Tuesday, 3 March 2026, 9:00 AM\",-,
";

fn moodle_class() -> Desk {
    let files = [
        "Ada Example_11_assignsubmission_file/a.c",
        "Bo Sample_12_assignsubmission_file/a.c",
    ];
    let desk = class(&format!("{RULES}{STYLE}"), &files);
    desk.write("sheet.csv", WORKSHEET);
    desk
}

#[test]
fn every_output_shows_the_same_sum_and_editing_it_reruns_nothing() {
    let desk = moodle_class();
    run(&desk, "grade class -o out --gradebook sheet.csv")
        .exits(0)
        .says("manual:style is empty");
    assert_eq!(marks(&desk), ["", ""]);
    assert_eq!(read(&desk, "out/upload.csv"), WORKSHEET);
    assert_eq!(
        column(&desk, "out/review.csv", "name"),
        ["Ada Example", "Bo Sample"]
    );

    desk.write(
        "out/review.csv",
        "student,manual:style,comment\nAda Example,5,\"Use i < n\nThanks\"\nBo Sample,10,\n",
    );
    desk.write(
        "out/overrides.csv",
        "student,add,reason\nAda Example,1,Found a typo\n",
    );
    run(&desk, "grade -o out").exits(0).says("0 run, 2 kept");
    assert_eq!(marks(&desk), ["85", "110"]);
    assert_eq!(column(&desk, "out/gradebook.csv", "late"), ["yes", ""]);
    assert_eq!(
        column(&desk, "out/gradebook.csv", "late_penalty"),
        ["21", "0"]
    );
    assert_eq!(column(&desk, "out/upload.csv", "Grade"), ["17", "22"]);
    let sum = [
        "Mark: 85 of 110",
        "The cases earned 100 of 100.",
        "Your teacher gave 5 of 10 for style.",
        "Lateness took off 21: 2 × 10%, once for each started period of 1 day.",
        "Your teacher added 1: Found a typo",
        "Handed in 2026-03-03 09:00 (from Moodle's worksheet), due 2026-03-01 23:59, in Europe/Berlin.",
    ];
    let page = read(&desk, "out/feedback/Ada_Example_11.txt");
    assert!(
        page.contains(&format!(
            "{}\n\nFrom your teacher\n  Use i < n\n  Thanks\n",
            sum.join("\n  ")
        )),
        "{page}"
    );
    assert_eq!(
        column(&desk, "out/upload.csv", "Feedback comments")[0],
        format!(
            "Seen in the lab<br>{}<br>Use i &lt; n<br>Thanks",
            sum.join("<br>")
        )
    );
    let report: Value = serde_json::from_str(&read(&desk, "out/report.json")).unwrap();
    let fields = [
        "mark",
        "max_mark",
        "late_penalty",
        "submitted",
        "submitted_from",
    ];
    assert_eq!(
        json!(fields.map(|field| &report["submissions"][0][field])),
        json!([
            85.0,
            110.0,
            21.0,
            "2026-03-03T09:00:00+01:00",
            "moodle_worksheet"
        ])
    );

    let mut zip = zip::ZipArchive::new(File::open(desk.path("out/feedback.zip")).unwrap()).unwrap();
    let mut packed = String::new();
    let name = "Ada Example_11_assignsubmission_file/feedback.txt";
    zip.by_name(name)
        .unwrap()
        .read_to_string(&mut packed)
        .unwrap();
    assert_eq!((packed, zip.len()), (page, 2));

    // A worksheet that is exported after the upload has our comment already.
    let uploaded = read(&desk, "out/upload.csv");
    desk.write("sheet.csv", &uploaded);
    run(&desk, "grade -o out").exits(0);
    assert_eq!(read(&desk, "out/upload.csv"), uploaded);

    desk.write(
        "cases/problem.toml",
        format!("{}{STYLE}", RULES.replace("\"10%\"", "3")),
    );
    run(&desk, "grade -o out").exits(0).says("0 run, 2 kept");
    assert_eq!(marks(&desk), ["100", "110"]);
}

#[test]
fn a_bad_row_stops_the_grading_and_changes_nothing() {
    let desk = class(RULES, &["ada.c"]);
    run(&desk, "grade class -o out")
        .exits(0)
        .says("no penalty for 1 student");
    let (before, review) = (
        read(&desk, "out/gradebook.csv"),
        "student,submitted\nada,02/03/2026 10:00\n",
    );
    desk.write("out/review.csv", review);
    run(&desk, "grade -o out")
        .exits(2)
        .says("review.csv, line 2")
        .says("ambiguous");
    assert_eq!(
        (
            read(&desk, "out/gradebook.csv"),
            &*read(&desk, "out/review.csv")
        ),
        (before, review)
    );
}

#[test]
fn merged_shards_give_what_one_grading_gives() {
    let desk = class(
        &format!("{RULES}{STYLE}"),
        &[
            "HW_ada_attempt_2026-03-02-10-00-00_a.c",
            "HW_bo_attempt_2026-03-01-10-00-00_a.c",
        ],
    );
    for folder in ["out", "merged"] {
        desk.write(
            format!("{folder}/review.csv"),
            "student,manual:style\nada,10\nbo,0\n",
        );
    }
    for words in [
        "grade class -o out",
        "grade class -o 1 --shard 1/2",
        "grade class -o 2 --shard 2/2",
        "merge 1 2 -o merged",
        "grade -o merged",
    ] {
        run(&desk, words).exits(0);
    }
    assert_eq!(marks(&desk), ["99", "100"]);
    for file in ["gradebook.csv", "feedback/ada.txt"] {
        assert_eq!(
            read(&desk, &format!("merged/{file}")),
            read(&desk, &format!("out/{file}"))
        );
    }
    desk.write("cases/problem.toml", RULES);
    run(&desk, "grade -o 2").exits(0).says("Shard 2/2");
    run(&desk, "merge -o merged")
        .exits(2)
        .says("other [late] or [manual] tables");
}

#[test]
fn a_homework_has_one_deadline_and_one_set_of_manual_points() {
    let desk = Desk::new();
    for part in ["q1", "q2"] {
        desk.write(format!("hw/{part}/1.in"), "");
        desk.write(format!("hw/{part}/1.out"), "1\n");
        desk.write(format!("class/ada/{part}.c"), RIGHT);
    }
    desk.write("class/bo/notes.txt", "");
    desk.write("hw/grader.toml", format!("{RULES}{STYLE}"));
    desk.write("hw/q2/problem.toml", "manual.proof.points = 5");
    desk.write(
        "out/review.csv",
        "student,submitted,manual:style,manual:proof\nada,2026-03-02 12:00,6,4\n",
    );
    for words in [
        "grade class -p hw --all -o out",
        "grade -o out",
        "grade class -p hw --all -o 1 --shard 1/1",
        "merge 1 -o out",
    ] {
        run(&desk, words).exits(0);
        assert_eq!(marks(&desk), ["189", ""], "{words}");
    }
    assert!(read(&desk, "out/feedback/ada.txt").contains("Mark: 189 of 215"));
    let report: Value = serde_json::from_str(&read(&desk, "out/report.json")).unwrap();
    assert_eq!(report["students"][0]["late_penalty"], 21.0);
    assert_eq!(report["reports"][0]["submissions"][0]["max_mark"], 100.0);

    for (line, table) in [
        ("late.penalty = 1", "[late]"),
        ("manual.style.points = 5", "[manual.style]"),
    ] {
        desk.write("hw/q2/problem.toml", line);
        run(&desk, "grade class -p hw --all -o out")
            .exits(2)
            .says(&format!("q1 and q2 have different {table} tables"));
    }
}
