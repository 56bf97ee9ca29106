use grader_model::Verdict;

use super::{Sheet, StudentMark};
use crate::TableError;
use crate::tests::{TestFolder, download_of};

const MOODLE_FILES: [&str; 3] = [
    "Ada Example_11_assignsubmission_file/a.py",
    "Ada Example_12_assignsubmission_file/a.py",
    "Cy Mock_13_assignsubmission_file/a.py",
];

/// In the order of their ids, the students get 75 of 100, full marks, JE and NS.
fn filled(
    sheet: &str,
    column: Option<&str>,
    files: &[&str],
) -> Result<(String, Vec<String>), TableError> {
    let results = [
        (Verdict::WrongAnswer, Some(75.0)),
        (Verdict::Accepted, Some(100.0)),
        (Verdict::JudgeError, None),
        (Verdict::NoSubmission, None),
    ];
    let download = download_of(files);
    let marks = download
        .hand_ins
        .iter()
        .zip(results)
        .map(|(hand_in, (verdict, mark))| StudentMark {
            student: &hand_in.student,
            mark,
            max_points: 100.0,
            feedback: Vec::new(),
            verdict,
        });
    let marks = Vec::from_iter(marks);
    let sheet = Sheet::read(&TestFolder::new().put("sheet.csv", sheet), column);
    let filled = sheet?.fill(&marks)?;
    Ok((String::from_utf8(filled.csv).unwrap(), filled.notices))
}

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
                "matched to the sheet by number although the names differ, so check: b_2 as Sample, Bo (007)",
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
        let error = filled(CANVAS, column, &CANVAS_FILES)
            .unwrap_err()
            .to_string();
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
                .to_string()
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

#[test]
fn a_worksheet_that_was_edited_in_a_spreadsheet_takes_marks_in_its_grade_column() {
    for sheet in [
        // The dates have become serial numbers.
        "Tunniste,Nimi,Arvosana,Maksimi,Muutettu (palautus),Muutettu (arvosana)\n\
         Osallistuja11,Ada Example,<a>,50,46082,46083\n",
        // A row of totals was added.
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n\
         Participant 11,Ada Example,<a>,50,-\nParticipant 12,Bo Sample,,50,-\nTotal,,0,100,\n",
        // The columns were rearranged.
        "Last modified (grade),Maximum grade,Grade,Full name,Identifier\n\
         -,50,<a>,Ada Example,Participant 11\n",
    ] {
        let (csv, _) = filled(&sheet.replace("<a>", ""), None, &MOODLE_FILES[..1]).unwrap();
        assert_eq!(csv, sheet.replace("<a>", "37.5"));
    }
}

#[test]
fn an_anonymous_worksheet_is_filled_whatever_its_statuses() {
    let files = [11, 12].map(|number| format!("Participant_{number}_assignsubmission_file/a.py"));
    let files = files.each_ref().map(String::as_str);
    // A teacher who may see the names gets them on the worksheet, but not in the download.
    for second_heading in ["Status", "Tila", "Full name"] {
        let mut sheet = format!("Identifier,{second_heading},Grade,Maximum Grade\n");
        for number in 11..18 {
            sheet += &format!("Participant {number},Submitted - {number} hours late,,100.00\n");
        }
        let (csv, notices) = filled(&sheet, None, &files).unwrap();
        let expected = sheet.replace("11 hours late,", "11 hours late,75");
        assert_eq!(csv, expected.replace("12 hours late,", "12 hours late,100"));
        assert_eq!(notices.len(), 1, "{notices:?}");
        assert_eq!(notices[0].contains("late"), second_heading == "Full name");
    }
}

#[test]
fn a_number_with_a_partly_different_name_is_filled_with_a_notice() {
    let sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Ada Renamed,,100\n";
    let (csv, notices) = filled(sheet, None, &MOODLE_FILES[..1]).unwrap();
    assert_eq!(csv, sheet.replace(",,", ",75,"));
    assert!(notices[0].ends_with("so check: Ada_Example_11 as Ada Renamed (11)"));
}

#[test]
fn only_a_column_of_points_takes_marks() {
    let sheet = |heading: &str| format!("Username,{heading}\nada,\n");
    for heading in [
        "HW [Total Pts: 20 Percentage] |7",
        "HW [Total Pts: 20 Letter] |7",
        "HW [Total Pts: 20 Complete/Incomplete] |7",
        "HW [Total Pts: 20 Our Own Scheme] |7",
        "HW [Points : 20 Pourcentage] |7",
        "Aufgabe: HW (Prozentsatz)",
    ] {
        let error = filled(&sheet(heading), None, &["ada.py"]).unwrap_err();
        assert!(error.to_string().contains("doesn't hold points"), "{error}");
    }
    let with_total =
        "Username,Overall [Total Pts: up to 20 Score] |1,HW [Total Pts: 20 Score] |7\nada,,\n";
    assert!(
        filled(with_total, None, &["ada.py"])
            .unwrap()
            .0
            .ends_with("ada,,15\n")
    );

    let with_quiz = sheet("HW [Total Pts: 20 Percentage] |7,Quiz [Total Pts: 5 Score] |8");
    let error = filled(&with_quiz, None, &["ada.py"]).unwrap_err();
    assert!(error.to_string().contains("several columns"), "{error}");
}

#[test]
fn the_upload_and_the_notices_have_names_as_they_were_written() {
    let sheet = "name,HW\u{202e}\nAda\u{202e} Example,\n=Bo\u{202e},\n";
    let (csv, notices) =
        filled(&format!("```csv\n{sheet}```\n"), None, &["Ada Example.py"]).unwrap();
    assert_eq!(csv, sheet.replace("Example,", "Example,75"));
    assert!(notices[0].starts_with("\"HW\u{202e}\"") && notices[1].ends_with("=Bo\u{202e}"));
}

const CANVAS_FILES: [&str; 4] = [
    "a_1_11_a.py",
    "b_LATE_2_12_a.py",
    "c_3_13_a.py",
    "d_4_14_a.py",
];

const CANVAS: &str = "Student,ID,SIS Login ID,Section,Quiz (70),Marbles (71),Final Score\n\
                      ,,,,,Manual Posting,\n    Points Possible,,,,5.00,10.00,(read only)\n\
                      \"Sample, Bo\",2,007,A,1.50,<b>,80\nA,1,a,A,EX,<a>,\nC,3,c,A,,4.00,\nE,5,e,A,,,\n";
