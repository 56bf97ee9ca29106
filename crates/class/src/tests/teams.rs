//! A team's hand-in on its way through the roster and the overrides to the sheet.

use grader_model::{Student, Verdict};

use super::{TestFolder, download_of};
use crate::{Overrides, Roster, Sheet, StudentMark, TableError};

/// Each group's number is that of a participant in the other group.
const TEAMS: [&str; 2] = [
    "Group A_5_assignsubmission_file/a.py",
    "Group B_6_assignsubmission_file/a.py",
];
const WORKSHEET: &str = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n\
                         Participant 5,Ada A. Example,Sent,Group B,,100\n\
                         Participant 6,Bo B. Sample,Sent,Group A,,100\n\
                         Participant 7,Cy Mock,Sent,Group A,,100\n";
const NAMES: &str = "id,name\n5,Ada A. Example\n6,Bo B. Sample\n7,Cy Mock\n";
const GROUPS: &str =
    "id,name,team\n5,Ada A. Example,Group B\n6,Bo B. Sample,Group A\n7,Cy Mock,Group A\n";

#[derive(Debug)]
struct Graded {
    students: Vec<Student>,
    /// The marks in the sheet's order, with `-` for an empty cell.
    marks: String,
    notices: String,
}

/// In the order of their ids, the hand-ins score 10, 20 and so on.
fn grade(
    files: &[&str],
    roster: Option<&str>,
    overrides: &str,
    sheet: &str,
) -> Result<Graded, TableError> {
    let folder = TestFolder::new();
    let mut download = download_of(files);
    let mut matched = Default::default();
    if let Some(roster) = roster {
        matched =
            Roster::read(&folder.put("roster.csv", roster))?.match_up(&mut download.students_mut());
    }
    let handed_in = download.hand_ins.len();
    let students = download.hand_ins.into_iter().map(|hand_in| hand_in.student);
    let students: Vec<_> = students.chain(matched.missing).collect();
    let overrides = folder.put("overrides.csv", Overrides::TEMPLATE.to_owned() + overrides);
    let adjustments = Overrides::read(&overrides)?.resolve(&students)?;
    let mut marks = Vec::new();
    for (index, (student, adjustment)) in students.iter().zip(adjustments).enumerate() {
        let score = (index < handed_in).then(|| 10.0 * (index + 1) as f64);
        marks.push(StudentMark {
            student,
            mark: adjustment.map_or(score, |adjustment| adjustment.apply(score)),
            max_points: 100.0,
            feedback: Vec::new(),
            verdict: score.map_or(Verdict::NoSubmission, |_| Verdict::WrongAnswer),
        });
    }
    let filled = Sheet::read(&folder.put("sheet.csv", sheet), None)?.fill(&marks)?;
    let csv = String::from_utf8(filled.csv).unwrap();
    let changes = sheet.lines().zip(csv.lines()).skip(1).map(|(old, new)| {
        let mut cells = old.split(',').zip(new.split(','));
        cells
            .find(|(old, new)| old != new)
            .map_or("-", |(_, new)| new)
    });
    Ok(Graded {
        marks: Vec::from_iter(changes).join(" "),
        notices: [matched.notices, filled.notices].concat().join("\n"),
        students,
    })
}

#[test]
fn every_member_gets_the_mark_of_the_group_on_their_row() {
    let anonymous = "Identifier,Status,Group,Grade,Maximum Grade\nParticipant 5,Sent,Group B,,100\n\
                     Participant 6,Sent,Group A,,100\nParticipant 7,Sent,Group A,,100\n";
    let finnish = "Tunniste,Koko nimi,Tila,Ryhmä,Arvioija,Arvosana,Maksimi,M (palautus),M (arvosana)\n\
                   Osallistuja5,Ada A. Example,x,Group B,Di,,100,-,-\n\
                   Osallistuja6,Bo B. Sample,x,Group A,Di,,100,-,-\nOsallistuja7,Cy Mock,x,Group A,Di,,100,-,-\n";
    for sheet in [WORKSHEET, anonymous, finnish] {
        for roster in [None, Some(NAMES), Some(GROUPS), Some(sheet)] {
            let graded = grade(&TEAMS, roster, "", sheet).unwrap();
            assert_eq!(graded.marks, "20 10 10", "{sheet}{graded:?}");
            assert!(
                graded
                    .notices
                    .contains("every member gets the mark: Group_A_5; Group_B_6")
            );
            assert!(!graded.notices.contains("left as they were"), "{graded:?}");
        }
    }
}

#[test]
fn a_groups_number_is_never_taken_for_a_participants() {
    let renamed = WORKSHEET.replace("Group ", "Team ");
    let anonymous = "Identifier,Status,Grade,Maximum Grade\nParticipant 5,Sent,,100\n";
    for sheet in [&renamed, anonymous] {
        let error = grade(&TEAMS, None, "", sheet).unwrap_err();
        assert!(error.to_string().contains("none of the students"));
    }
}

#[test]
fn teams_that_cant_be_told_apart_get_no_marks() {
    let namesakes = [TEAMS[0], "Group A_8_assignsubmission_file/a.py", TEAMS[1]];
    let graded = grade(&namesakes, None, "", WORKSHEET).unwrap();
    assert_eq!(graded.marks, "30 - -");
    assert!(
        graded
            .notices
            .contains("which row is theirs: Group_A_5; Group_A_8")
    );

    let alike = WORKSHEET.replace("Mock,Sent,Group A", "Mock,Sent,Group/A");
    assert_eq!(grade(&TEAMS, None, "", &alike).unwrap().marks, "20 - -");
}

#[test]
fn a_roster_with_groups_gives_one_row_a_team_and_fills_a_sheet_without_groups() {
    let canvas = "Student,ID,SIS Login ID,HW (7)\nAda A. Example,501,ada,\nBo B. Sample,502,bo,\nCy Mock,503,cy,\n";
    let files = ["groupa_503_9001_a.py", "groupb_501_9002_a.py"];
    let graded = grade(&files, Some(GROUPS), "", canvas).unwrap();
    assert_eq!(graded.marks, "20 10 10");
    let names = graded.students.iter().flat_map(|student| &student.name);
    assert_eq!(
        Vec::from_iter(names),
        [
            "groupa_503: Bo B. Sample (6); Cy Mock (7)",
            "groupb_501: Ada A. Example (5)"
        ]
    );

    let without_roster = grade(&files, None, "", canvas).unwrap();
    assert_eq!(without_roster.marks, "20 - 10");
    assert!(
        without_roster
            .notices
            .contains("so check: groupa_503 as Cy Mock")
    );
}

#[test]
fn an_override_reaches_the_whole_team_or_a_member_with_a_row() {
    for team in ["Group_A_5", "group a"] {
        let graded = grade(
            &TEAMS,
            Some(GROUPS),
            &format!("{team},,5,bonus\n"),
            WORKSHEET,
        );
        assert_eq!(graded.unwrap().marks, "20 15 15");
    }
    let graded = grade(&TEAMS, Some(NAMES), "Cy Mock,3,,absent\n", WORKSHEET).unwrap();
    assert_eq!(graded.marks, "20 10 3");
    assert!(graded.notices.contains("in place of their team's: 7"));

    for (who, words) in [
        ("Cy Mock", "is in the team Group_A_5"),
        ("5", "may be Group_A_5 or Group_B_6"),
    ] {
        let error = grade(
            &TEAMS,
            Some(GROUPS),
            &format!("{who},3,,absent\n"),
            WORKSHEET,
        )
        .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_group_column_doesnt_change_individual_hand_ins() {
    let roster = "id,name,group\n1,Ada A. Example,2\n2,Bo B. Sample,1\n3,Cy Mock,1\n";
    let graded = grade(&["1.py", "2.py"], Some(roster), "", WORKSHEET).unwrap();
    assert_eq!(graded.marks, "10 20 -");

    // Moodle before 4.1 gives each member a copy of the team's folder.
    let copies = [
        "Group A-Cy Mock_7_assignsubmission_file_/a.py",
        "Group B-Ada A. Example_5_assignsubmission_file_/a.py",
    ];
    let graded = grade(&copies, None, "", WORKSHEET).unwrap();
    assert_eq!(graded.marks, "20 - 10");
    assert!(!graded.notices.contains("names differ"));
}
