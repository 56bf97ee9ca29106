use oj_sandbox::Level;

use super::{Sheet, as_text, write};
use crate::class::tests::{Shelf, download_of};
use crate::class::{Adjustment, Change, Class, Outline, Row};
use crate::judge::{Submission, Verdict};
use crate::problem::Problem;

const CANVAS_FILES: [&str; 4] = [
    "a_1_11_a.py",
    "b_LATE_2_12_a.py",
    "c_3_13_a.py",
    "d_4_14_a.py",
];
const MOODLE_FILES: [&str; 3] = [
    "Ada Example_11_assignsubmission_file/a.py",
    "Ada Example_12_assignsubmission_file/a.py",
    "Cy Mock_13_assignsubmission_file/a.py",
];

/// In the order of their ids, the students get 75 of 100, full marks, JE and NS.
fn with_class<T>(files: &[&str], then: impl FnOnce(Class) -> T) -> T {
    let shelf = Shelf::new();
    for case in ["easy/1.in", "easy/1.out", "hard/1.in", "hard/1.out"] {
        shelf.put(format!("p/{case}"), "1");
    }
    shelf.put(
        "p/problem.toml",
        "[groups.easy]\npoints = 75\n[groups.hard]\npoints = 25\n",
    );
    let problem = Problem::load(Some(&shelf.path("p"))).unwrap();
    let verdicts = [
        Verdict::WrongAnswer,
        Verdict::Accepted,
        Verdict::JudgeError,
        Verdict::NoSubmission,
    ];
    let rows = download_of(files)
        .hand_ins
        .into_iter()
        .zip(verdicts)
        .map(|(hand_in, verdict)| {
            let mut submission =
                Submission::unrun("", &problem, verdict, "/tmp/x1/cc is broken".into());
            submission.score = problem.score(|case| {
                Some(if case == 0 || verdict == Verdict::Accepted {
                    crate::problem::Credit::Full
                } else {
                    crate::problem::Credit::Nothing
                })
            });
            submission
                .reason
                .take_if(|_| verdict != Verdict::JudgeError);
            Row {
                student: hand_in.student,
                submission,
                adjustment: None,
                details: Default::default(),
                sources: None,
                counterexample: None,
                fingerprint: None,
                notes: Vec::new(),
            }
        });
    then(Class {
        problem: Outline::of(&problem, |_| Default::default()),
        problem_folders: vec![problem.folder.clone()],
        level: Level::Off,
        layout: String::new(),
        rows: rows.collect(),
        notices: Vec::new(),
    })
}

fn filled(
    sheet: &str,
    column: Option<&str>,
    files: &[&str],
) -> Result<(String, Vec<String>), String> {
    let sheet = Sheet::read(&Shelf::new().put("sheet.csv", sheet), column);
    let filled = sheet.and_then(|sheet| with_class(files, |class| sheet.fill(&class)));
    let filled = filled.map_err(|error| error.to_string())?;
    Ok((String::from_utf8(filled.csv).unwrap(), filled.notices))
}

#[test]
fn the_gradebook_has_no_mark_where_nothing_was_judged_unless_one_is_set() {
    let mut csv = Vec::new();
    with_class(&CANVAS_FILES, |mut class| {
        class.rows[0].student.name = Some("홍길동".into());
        class.rows[0].student.roster_id = Some("007".into());
        for (row, change) in [
            (0, Change::Add(-2.5)),
            (2, Change::Add(5.0)),
            (3, Change::Set(40.0)),
        ] {
            class.rows[row].adjustment = Some(Adjustment {
                change,
                reason: "=why".into(),
            });
        }
        write(&class, &mut csv).unwrap();
    });
    let expected = "\u{feff}id,name,roster_id,verdict,mark,score,max_score,group:easy,group:hard,\
                    set_mark,added_points,adjustment_reason,reason,late\r\n\
                    a_1,홍길동,\"=\"\"007\"\"\",WA,72.5,75,100,75,0,,-2.5,'=why,,\r\n\
                    b_2,,,AC,100,100,100,75,25,,,,,yes\r\n\
                    c_3,,,JE,,,100,,,,5,'=why,cc is broken,\r\n\
                    d_4,,,NS,40,,100,,,40,,'=why,,\r\n";
    assert_eq!(String::from_utf8(csv).unwrap(), expected);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    for (text, cell) in [
        ("20260001", "20260001"),
        ("202600010001", "=\"202600010001\""),
        ("3-14", "=\"3-14\""),
        ("1+1", "1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t-1+1", "' -1+1"),
        ("a;=1\n=2", "a;'=1 =2"),
    ] {
        assert_eq!(as_text(text), cell);
    }
}

const CANVAS: &str = "Student,ID,SIS Login ID,Section,Quiz (70),Marbles (71),Final Score\n\
                      ,,,,,Manual Posting,\n    Points Possible,,,,5.00,10.00,(read only)\n\
                      \"Sample, Bo\",2,007,A,1.50,<b>,80\nA,1,a,A,EX,<a>,\nC,3,c,A,,4.00,\nE,5,e,A,,,\n";

#[test]
fn a_canvas_sheet_changes_in_one_column_only() {
    let sheet = CANVAS.replace("<a>", "").replace("<b>", "3.00");
    for column in ["marbles", "Marbles (71)", "71"] {
        let (csv, notices) = filled(&sheet, Some(column), &CANVAS_FILES).unwrap();
        assert_eq!(csv, CANVAS.replace("<a>", "7.5").replace("<b>", "10"));
        assert_eq!(
            notices,
            [
                "marks out of 100 are scaled to the 10 of \"Marbles (71)\"",
                "graded, but not on the sheet: d_4",
                "on the sheet, but matched to no hand-in, so left as they were: E (e)",
                "left as they were because of a judge error: c_3",
                "had another mark on the sheet, which is replaced: b_2",
            ]
        );
    }
    assert!(
        filled(&sheet, Some("Quiz"), &CANVAS_FILES)
            .unwrap()
            .0
            .contains("A,1,a,A,EX,")
    );
}

#[test]
fn the_column_is_never_guessed() {
    for column in [None, Some("Final Score")] {
        let error = filled(CANVAS, column, &CANVAS_FILES).unwrap_err();
        assert!(
            error.ends_with("--gradebook-column one of \"Quiz (70)\", \"Marbles (71)\""),
            "{error}"
        );
    }
}

#[test]
fn a_moodle_worksheet_is_filled_in_any_language() {
    let english = "\u{feff}Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n\
                   Participant 12,Ada Example,Sent,<b>,50.00,-,-\nParticipant 11,Ada Example,Sent,<a>,50.00,-,-\n\
                   Participant 13,Cy Mock,Sent,,50.00,-,-\n";
    let finnish = "Tunniste;Koko nimi;Ryhmä;Arvosana;Maksimi;Muutettu (palautus);Muutettu (arvosana)\r\n\
                   Osallistuja12;Ada Example;1;<b>;50,00;-;-\r\nOsallistuja11;Ada Example;1;<a>;50,00;-;-\r\n";
    for (sheet, mark) in [(english, "37.5"), (finnish, "37,5")] {
        let blank = sheet.replace("<a>", "").replace("<b>", "");
        let (csv, _) = filled(&blank, None, &MOODLE_FILES).unwrap();
        assert_eq!(csv, sheet.replace("<a>", mark).replace("<b>", "50"));
    }
    let blank = english.replace("<a>", "").replace("<b>", "");
    for other in [
        blank.replace("Participant 1", "Participant 2"),
        blank
            .replace("Ada Example", "Di Dummy")
            .replace("Cy Mock", "Ed Fake"),
    ] {
        assert!(
            filled(&other, None, &MOODLE_FILES)
                .unwrap_err()
                .contains("none of the students")
        );
    }
}

#[test]
fn a_moodle_export_is_matched_by_name_but_not_between_namesakes() {
    let sheet = "First name,Last name,ID number,Institution,Assignment: Marbles (Real),Course total (Real),\
                 Last downloaded from this course\nAda,Example,01,,-,-,1700000000\nBo,Sample,02,,-,-,1700000000\n";
    let (csv, notices) = filled(sheet, None, &["Ada Example.py", "Sample_Bo.py"]).unwrap();
    assert_eq!(
        csv,
        sheet.replace("01,,-", "01,,75").replace("02,,-", "02,,100")
    );
    assert!(notices[0].contains("its marks are out of 100"));

    let (csv, notices) = filled(sheet, Some("Marbles"), &MOODLE_FILES).unwrap();
    assert_eq!(csv, sheet);
    assert!(notices[2].ends_with("which row is theirs: Ada_Example_11; Ada_Example_12"));
}
