//! What a teacher reads when a class has been graded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use grader_class::wrong_despite_full_marks;
use grader_model::points::{earned, worth};
use grader_model::{
    Audience, Marks, ProblemSummary, Report, Submission, Verdict, counted, escape_control,
};
use regex_lite::Regex;

use super::{
    BOLD, DIM, WARNING, bold, labelled, padded, style_of, verdict_code, verdict_counts, widest,
};

/// A larger class gets a line only for those who need the teacher's attention.
const LISTED_IN_FULL: usize = 40;
const MOST_CAUSES: usize = 40;
const WIDEST_ID: usize = 32;

/// What a run of `grade` or `merge` did, besides its report.
pub struct Run<'a> {
    /// The marks of the last grading into this folder.
    pub marks_before: Option<Marks>,
    pub folder: &'a Path,
    pub files: &'a [&'a str],
    /// What to do about a judge error.
    pub remedy: &'a str,
}

pub fn class_heading(students: &str, layout: &str, problem: &ProblemSummary) -> String {
    let (layout, name, cases) = (escape_control(layout), bold(&problem.name), &problem.cases);
    let all = counted(cases.len(), "case");
    let hidden = cases.iter().filter(|case| problem.is_hidden(case)).count();
    format!(
        "{BOLD}{students}{BOLD:#} ({layout}) on {name}, {all}, {hidden} of them hidden from students\n"
    )
}

pub fn class_summary(report: &Report, run: &Run, width: usize) -> String {
    let all = &report.submissions;
    let id_width = widest(all.iter().map(|each| &each.id)).min(WIDEST_ID);
    let is_listed = |each: &&Submission| {
        all.len() <= LISTED_IN_FULL
            || each.points().is_none()
            || (each.verdict.is_failure() && !each.notes.is_empty())
    };
    let line = |each| student_line(each, report.problem.max_mark(), id_width, width);
    let mut blocks = vec![
        all.iter().filter(is_listed).map(line).collect(),
        judge_errors(report, run.remedy),
    ];
    if let Some(text) = wrong_despite_full_marks(report) {
        let text = escape_control(&text);
        blocks.push(format!("{WARNING}warning:{WARNING:#} {text}\n"));
    }
    if let Some(before) = &run.marks_before {
        blocks.push(changes(before, report, id_width));
    }
    blocks.push(totals(report, run));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn show(mark: Option<f64>, most: f64) -> String {
    mark.map_or_else(|| "–".into(), |mark| earned(mark, most))
}

fn student_line(submission: &Submission, most: f64, id_width: usize, width: usize) -> String {
    let passed = submission.count(Verdict::Accepted);
    let mut remark = match &submission.reason {
        _ if submission.verdict == Verdict::JudgeError => "the judge failed".into(),
        Some(reason) => escape_control(reason),
        None => format!("{passed} of {} passed", submission.cases.len()),
    };
    if submission.lateness().is_some() && submission.is_late() {
        remark += " · late";
        remark.extend(
            submission
                .late_penalty()
                .map(|points| format!(", -{}", worth(points))),
        );
    }
    if let Some(reason) = submission.adjustment_reason() {
        remark += &format!(" · adjusted: {}", escape_control(reason));
    }
    if submission.verdict.is_failure() {
        for note in &submission.notes {
            remark += &format!(" · {}", escape_control(note));
        }
    }
    // Why there is no mark is worth a second line.
    let room = width.saturating_sub(id_width + 15).max(40);
    if remark.chars().count() > room && submission.verdict != Verdict::NoSubmission {
        remark = remark.chars().take(room - 1).chain(['…']).collect();
    }
    let verdict = verdict_code(submission.verdict);
    let id = padded(&submission.id, id_width);
    let mark = show(submission.mark(), most);
    format!("{verdict} {id}  {mark:>6}  {DIM}{remark}{DIM:#}\n")
}

/// Lists each cause once, since one broken toolchain fails many students.
fn judge_errors(report: &Report, remedy: &str) -> String {
    let measured = Regex::new(r"[\d.]+ m?s\b").expect("the pattern is valid");
    // Causes that differ only in a measured time are one, and the first stands for them all.
    let mut causes = BTreeMap::<(bool, String), (String, usize)>::new();
    let all = report.submissions.iter();
    for submission in all.filter(|each| each.verdict == Verdict::JudgeError) {
        let on_case = report.first_judge_error(submission).map(|(case, result)| {
            let message = result.message(Audience::Judge).unwrap_or_default();
            format!("{}: {message}", case.name)
        });
        let cause = submission.reason.clone().or(on_case).unwrap_or_default();
        let key = measured.replace_all(&cause, "").into_owned();
        causes
            .entry((submission.mark().is_some(), key))
            .or_insert((cause, 0))
            .1 += 1;
    }
    let (style, mut text) = (style_of(Verdict::JudgeError), String::new());
    for ((is_overridden, _), (cause, count)) in causes.iter().take(MOST_CAUSES) {
        let what = if *is_overridden {
            "Only an override"
        } else {
            "No mark"
        };
        let (students, cause) = (counted(*count, "student"), escape_control(cause));
        text += &format!("{style}{what} for {students}:{style:#} {cause}\n");
    }
    if !causes.is_empty() {
        text += &format!("{remedy} Only what is unsettled will be run.\n");
        if !report.problem.parts.is_empty() {
            text += "Where a file is in doubt, rename or remove files in the hand-in, or set the mark in overrides.csv.\n";
        }
    }
    text
}

fn changes(before: &Marks, report: &Report, id_width: usize) -> String {
    let (after, most) = (&report.marks(), report.problem.max_mark());
    let mut changed = BTreeSet::from_iter(before.keys().chain(after.keys()));
    changed.retain(|&id| before.get(id).copied().flatten() != after.get(id).copied().flatten());
    if changed.is_empty() {
        return "No mark changed.\n".into();
    }
    let marks = counted(changed.len(), "mark");
    let mut text = format!("{WARNING}{marks} changed{WARNING:#}\n");
    // A teacher must be able to tell each of these students, so the list is never cut.
    for id in changed {
        let was = before.get(id).map_or("new".into(), |&was| show(was, most));
        let is = after.get(id).map_or("gone".into(), |&is| show(is, most));
        text += &format!("     {}  {was:>6} → {is}\n", padded(id, id_width));
    }
    text
}

fn totals(report: &Report, run: &Run) -> String {
    let all = &report.submissions;
    let verdicts = verdict_counts(all.iter().map(|each| each.verdict));
    let mut text = format!("{}{verdicts}\n", bold(&counted(all.len(), "student")));
    let mut marks = Vec::from_iter(all.iter().filter_map(Submission::mark));
    marks.sort_by(f64::total_cmp);
    if !marks.is_empty() {
        let most = report.problem.max_mark();
        let mean = marks.iter().sum::<f64>() / marks.len() as f64;
        let median = f64::midpoint(marks[(marks.len() - 1) / 2], marks[marks.len() / 2]);
        let (median, mean, most) = (earned(median, most), earned(mean, most), worth(most));
        text += &labelled("marks", &format!("median {median}, mean {mean}, of {most}"));
    }
    let (new, kept) = (report.cases_run, report.cases_kept);
    text += &labelled("cases", &format!("{new} run, {kept} kept from before"));
    let folder = escape_control(&run.folder.display().to_string());
    text + &labelled("wrote", &format!("{} in {folder}", run.files.join(", ")))
}
