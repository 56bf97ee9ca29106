//! gradebook.csv, which has one row for each student.

use std::io::{self, Write};
use std::sync::LazyLock;

use grader_class::{as_text, without_formulas};
use grader_model::{Change, ProblemSummary, Report, Submission, points, show_date_time};
use regex_lite::Regex;

/// The folders of an absolute path, which differ from one machine to the next.
static FOLDERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|[\s'"`(=])(?:/[^\s/]+)+/"#).expect("a valid pattern"));

/// Writes one row for each student.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Excel needs this mark to read UTF-8. It would take a file that starts with "ID" for SYLK.
    out.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    let before = "id,name,roster_id,verdict,mark,score,max_score";
    let after = "set_mark,added_points,adjustment_reason,reason,late";
    let mut header = Vec::from_iter(before.split(',').map(String::from));
    header.extend(
        part_columns(&report.problem)
            .iter()
            .map(|name| as_text(name)),
    );
    header.extend(after.split(',').map(String::from));
    let marking = marking_columns(report);
    csv.write_record(
        header
            .iter()
            .chain(marking.iter().map(|(heading, _)| heading)),
    )?;
    for submission in &report.submissions {
        let cells = marking
            .iter()
            .map(|(_, cell)| cell(submission).unwrap_or_default());
        csv.write_record(row(report, submission).into_iter().chain(cells))?;
    }
    csv.flush()
}

/// The headings of the columns that the score is the sum of: a homework's problems, or else the groups.
fn part_columns(problem: &ProblemSummary) -> Vec<String> {
    if problem.parts.is_empty() {
        return Vec::from_iter(
            problem
                .groups
                .iter()
                .map(|group| format!("group:{}", group.name)),
        );
    }
    let is_unique = |name: &str| {
        problem
            .parts
            .iter()
            .filter(|part| part.name == name)
            .count()
            == 1
    };
    let heading = |part: &ProblemSummary| {
        format!(
            "problem:{}",
            if is_unique(&part.name) {
                &part.name
            } else {
                part.label()
            }
        )
    };
    problem.parts.iter().map(heading).collect()
}

fn row(report: &Report, submission: &Submission) -> Vec<String> {
    let (student, score) = (
        submission.student.clone().unwrap_or_default(),
        &submission.score,
    );
    let text = |text: Option<&str>| text.map(as_text).unwrap_or_default();
    let number = |number: Option<f64>| number.map(points::decimal).unwrap_or_default();
    let (set, added) = match submission.adjustment.as_ref().map(|each| each.change) {
        Some(Change::Set(mark)) => (Some(mark), None),
        Some(Change::Add(points)) => (None, Some(points)),
        None => (None, None),
    };
    let of_group = |group| {
        let earned = score.groups.iter().find(|each| each.group == group)?;
        submission.is_scored().then_some(earned.points)
    };
    let mut cells = vec![
        // The key that scripts and --rejudge go by, so it is spelled as it is everywhere else.
        without_formulas(&submission.id),
        text(student.name.as_deref()),
        text(student.roster_id.as_deref()),
        submission.verdict.code().into(),
        number(submission.mark()),
        number(submission.points()),
        number(Some(score.max_points)),
    ];
    match report.problem.parts.len() {
        0 => cells.extend((0..report.problem.groups.len()).map(of_group).map(number)),
        parts => cells.extend(
            (0..parts)
                .map(|part| submission.points_for_part(part))
                .map(number),
        ),
    }
    cells.extend([
        number(set),
        number(added),
        text(submission.adjustment_reason()),
        as_text(&FOLDERS.replace_all(&reason(report, submission), "$1")),
        if submission.is_late() { "yes" } else { "" }.into(),
    ]);
    cells
}

/// A heading, and the way to each student's cell.
type Column<'a> = (String, Box<dyn Fn(&Submission) -> Option<String> + 'a>);

/// The columns for an objective, manual points, lateness and comments. Each is there only if the class uses it.
fn marking_columns(report: &Report) -> Vec<Column<'_>> {
    fn column<'a>(heading: &str, cell: impl Fn(&Submission) -> Option<String> + 'a) -> Column<'a> {
        (as_text(heading), Box::new(cell))
    }
    let (rules, mut columns) = (&report.problem.marking, Vec::new());
    if report.problem.better.is_some() {
        columns.push(column("objective", |each| {
            report.problem.total_objective(each).map(points::decimal)
        }));
    }
    for (index, item) in rules.manual.iter().enumerate() {
        columns.push(column(&item.heading(), move |each| {
            each.review.as_ref()?.manual[index].map(points::decimal)
        }));
    }
    if !rules.manual.is_empty() {
        columns.push(column("max_mark", |_| {
            Some(points::decimal(report.problem.max_mark()))
        }));
    }
    if let Some(policy) = &rules.late {
        let submitted = |each: &Submission| each.review.as_ref()?.submitted.clone();
        columns.extend([
            column("submitted", move |each| {
                Some(show_date_time(&submitted(each)?.0))
            }),
            column("submitted_from", move |each| {
                Some(submitted(each)?.1.to_string())
            }),
            column("due", |each| Some(show_date_time(policy.due_for(each)))),
            column("late_penalty", |each| {
                each.late_penalty().map(points::decimal)
            }),
        ]);
    }
    if report
        .submissions
        .iter()
        .any(|each| each.comment().is_some())
    {
        columns.push(column("comment", |each| each.comment().map(as_text)));
    }
    columns
}

/// Why the row has no ordinary result, without the folders that differ from run to run.
fn reason(report: &Report, submission: &Submission) -> String {
    let failed = report.first_judge_error(submission);
    let mut reason = (submission.reason.clone())
        .or_else(|| Some(submission.compile_error.as_ref()?.summary.clone()))
        .or_else(|| Some(format!("judge error on case {}", failed?.0.name)))
        .unwrap_or_else(|| {
            let parts = report.problem.parts.iter().zip(&submission.parts);
            let reasons = parts.filter_map(|(problem, part)| {
                Some(format!("{}: {}", problem.label(), part.reason.as_ref()?))
            });
            Vec::from_iter(reasons).join(". ")
        });
    let own = submission.sources.as_ref().map(|sources| &sources.folder);
    for folder in own.into_iter().chain(&report.problem_folders) {
        if let Some(name) = folder.file_name()
            && folder.is_absolute()
        {
            reason = reason.replace(&*folder.to_string_lossy(), &name.to_string_lossy());
        }
    }
    reason
}

#[cfg(test)]
mod tests {
    use grader_model::{Adjustment, NotRun};

    use super::*;
    use crate::fixture::Course;

    #[test]
    fn there_is_no_mark_where_nothing_was_judged_unless_one_is_set() {
        let course = Course::new(1);
        let mut rows = vec![
            course.judged("a", "AWA"),
            course.judged("b", "AAA"),
            course.not_run("c", NotRun::JudgeError("/tmp/x1/cc is broken".into())),
            course.not_run("d", NotRun::NoProgram("only a PDF".into())),
        ];
        let first = rows[0].student.as_mut().unwrap();
        (first.name, first.roster_id) = (Some("홍길동".into()), Some("007".into()));
        rows[1].student.as_mut().unwrap().late = true;
        for (row, change) in [
            (0, Change::Add(-2.5)),
            (2, Change::Add(5.0)),
            (3, Change::Set(40.0)),
        ] {
            rows[row].adjustment = Some(Adjustment {
                change,
                reason: "=why".into(),
            });
        }
        let mut csv = Vec::new();
        write(&course.report(rows), &mut csv).unwrap();
        let expected = "\u{feff}id,name,roster_id,verdict,mark,score,max_score,group:sample,group:secret,group:small,\
            set_mark,added_points,adjustment_reason,reason,late\r\n\
            a,홍길동,\"=\"\"007\"\"\",WA,37.5,40,100,0,0,40,,-2.5,'=why,,\r\n\
            b,,,AC,100,100,100,0,60,40,,,,,yes\r\n\
            c,,,JE,,,100,,,,,5,'=why,cc is broken,\r\n\
            d,,,NS,40,,100,,,,40,,'=why,only a PDF,\r\n";
        assert_eq!(String::from_utf8(csv).unwrap(), expected);
    }
}
