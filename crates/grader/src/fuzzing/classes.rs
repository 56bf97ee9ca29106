//! What comes from a course system, and what an earlier grading left.

use std::collections::HashSet;
use std::io;
use std::path::Component;
use std::sync::LazyLock;

use grader_class::{Download, Merge, Overrides, Roster, Sheet, student_marks};
use grader_model::{
    Lateness, MarkingRules, ProblemSummary, Report, Student, Submission, TimeReader, Verdict,
    show_date_time,
};
use grader_report::{feedback, gradebook, html, json};

use super::scratch::{Scratch, sections};
use super::texts::LANGUAGES;

/// A download's files, as sections. Every clean copy can be written to a folder.
pub(super) fn download(data: &[u8]) {
    let mut tarball = tar::Builder::new(Vec::new());
    for (name, content) in sections(data).1 {
        let mut header = tar::Header::new_gnu();
        let room = header.as_old_mut().name.iter_mut();
        room.zip(name).for_each(|(place, byte)| *place = *byte);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tarball.append(&header, content).unwrap();
    }
    let scratch = Scratch::of("");
    let path = scratch.put("class.tar", &tarball.into_inner().unwrap());
    let Ok(download) = Download::open(&path, &LANGUAGES, &[]) else {
        return;
    };
    check_ids(download.hand_ins.iter().map(|hand_in| &hand_in.student));
    for hand_in in &download.hand_ins {
        let Ok(work) = download.unpack(hand_in) else {
            continue;
        };
        assert!(!work.files.is_empty());
        for file in work.files.keys() {
            assert!(
                file.components()
                    .all(|part| matches!(part, Component::Normal(_)))
            );
            assert!(
                file.ancestors()
                    .skip(1)
                    .all(|above| !work.files.contains_key(above))
            );
        }
    }
}

/// Ids name files, on systems that may ignore case.
fn check_ids<'a>(students: impl Iterator<Item = &'a Student>) {
    let mut taken = HashSet::new();
    for Student { id, .. } in students {
        assert!(
            !id.is_empty() && id.len() < 200 && !id.starts_with(['.', '-']),
            "{id:?}"
        );
        assert!(
            !id.contains(['/', '\\', '\0']) && taken.insert(id.to_lowercase()),
            "{id:?}"
        );
    }
}

/// One CSV file, read as a roster, as overrides for that roster, and as a sheet to fill.
pub(super) fn sheet(data: &[u8]) {
    static PROBLEM: LazyLock<ProblemSummary> = LazyLock::new(|| {
        let problem = super::problems::load(&Scratch::of("1.in 1.out")).unwrap();
        ProblemSummary::of(&problem)
    });
    let scratch = Scratch::of("");
    let path = scratch.put("sheet.csv", data);
    let Ok(roster) = Roster::read(&path) else {
        return;
    };
    let students = roster.match_up(&mut []).missing;
    check_ids(students.iter());
    let adjustments = Overrides::read(&path).and_then(|overrides| overrides.resolve(&students));
    for adjustment in adjustments.iter().flatten().flatten() {
        let mark = adjustment.apply(Some(50.0)).unwrap();
        assert!(mark.is_finite() && mark >= 0.0, "{adjustment:?}");
    }

    let graded = |student| {
        let mut row = Submission::of_student(student, &PROBLEM);
        (row.verdict, row.score.points) = (Verdict::WrongAnswer, 62.5);
        row
    };
    let report = Report {
        submissions: students.into_iter().map(graded).collect(),
        ..Report::of_summary(PROBLEM.clone(), Vec::new())
    };
    let Ok(filled) = Sheet::read(&path, None).and_then(|sheet| sheet.fill(&student_marks(&report)))
    else {
        return;
    };
    let table = grader_class::Table::read(&path, grader_class::count_headings).unwrap();
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader
        .has_headers(false)
        .flexible(true)
        .delimiter(table.delimiter);
    let written = Vec::from_iter(reader.from_reader(&filled.csv[..]).into_records().flatten());
    assert_eq!(written.len(), 1 + table.rows.len());
    let mut changed = HashSet::new();
    for (old, new) in table.rows.iter().zip(&written[1..]) {
        let old = |column| old.cells.get(column).map_or("", String::as_str);
        changed.extend((0..new.len()).filter(|&column| old(column) != &new[column]));
    }
    assert!(changed.len() <= 1, "{changed:?}");
}

/// A review.csv. Each of its cells is also read as a time, which must read back from its standard spelling.
pub(super) fn review(data: &[u8]) {
    static RULES: LazyLock<MarkingRules> = LazyLock::new(|| {
        let scratch = Scratch::of("1.in 1.out");
        let settings = "manual.style.points = 10\nlate = { due = '2026-03-01 23:59 Europe/Berlin', penalty = 1, per = '1s' }";
        scratch.put("problem.toml", settings.as_bytes());
        super::problems::load(&scratch).unwrap().marking
    });
    let scratch = Scratch::of("");
    scratch.put("review.csv", data);
    grader_class::fuzzing::check_review(&scratch.root, &RULES);
    let (policy, text) = (RULES.late.as_ref().unwrap(), String::from_utf8_lossy(data));
    let times = TimeReader::new(&policy.due, []);
    for time in text
        .split([';', '\n'])
        .flat_map(|cell| times.recorded(cell))
    {
        let is_on_time = policy.lateness(&time, &policy.due) == Lateness::OnTime;
        assert_eq!(is_on_time, time <= policy.due);
        assert!(time.year() < 1970 || times.typed(&show_date_time(&time)) == Ok(time));
    }
}

/// A shard's rows, and then its manifest or saved results as sections. `HASH` is that of the rows.
pub(super) fn shard(data: &[u8]) {
    let (rows, files) = sections(data);
    let scratch = Scratch::of("");
    scratch.put("results.jsonl", rows);
    for (name, content) in files {
        if name == b"saved" {
            grader_class::fuzzing::check_saved_results(&scratch.root.join("marks"), content);
        } else {
            let text = String::from_utf8_lossy(content);
            let text = text.replace("HASH", &blake3::hash(rows).to_hex());
            scratch.put("shard.json", text.as_bytes());
        }
    }
    let Ok(merger) = Merge::read(
        std::slice::from_ref(&scratch.root),
        &scratch.root.join("merged"),
    ) else {
        return;
    };
    let class = &merger.report;
    let mut report = Vec::new();
    json::write(class, &mut report).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert_eq!(
        report["submissions"].as_array().unwrap().len(),
        class.submissions.len()
    );
    gradebook::write(class, &mut io::sink()).unwrap();
    html::write(class, &mut io::sink()).unwrap();
    for row in &class.submissions {
        assert!(feedback::page(&class.problem, row).contains("Mark: "));
    }
}
