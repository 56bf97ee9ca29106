//! Marks that a teacher should look at again before handing them out.

use std::collections::HashMap;

use grader_model::{Change, Lateness, Report, Submission, Verdict, escape_control, some_of};
use itertools::Itertools;

use crate::review::REVIEW_FILE;

/// With fewer students than this, a case that all of them fail is no surprise.
const FEW_STUDENTS: usize = 3;

/// One sentence for each kind of doubt.
pub(crate) fn doubts(report: &Report) -> Vec<String> {
    let most = report.problem.max_mark();
    let adjusted = |holds: &dyn Fn(&Submission, Change) -> bool| {
        let has = |each: &&Submission| each.adjustment.iter().any(|own| holds(each, own.change));
        let found = report.submissions.iter().filter(has);
        Vec::from_iter(found.map(|each| each.id.clone()))
    };
    let parts = report.parts();
    let parts_where = |holds: &dyn Fn(&Report) -> bool| {
        Vec::from_iter(
            parts
                .iter()
                .filter(|part| holds(part))
                .map(|part| part.problem.label().to_owned()),
        )
    };
    let kinds = [
        (
            "no one's program could be built:".into(),
            Vec::from_iter(shared_build_failure(report)),
            "check problem.toml and the included files by running `grader test` on a right solution",
        ),
        (
            "no one's program could be built for".into(),
            parts_where(&|part| shared_build_failure(part).is_some()),
            "check that problem by running `grader test` on a right solution",
        ),
        (
            "no one handed in more than one of".into(),
            parts_where(&|_| has_one_part_each(report)),
            "if each file is only a part of someone's work, give each student a folder",
        ),
        (
            "no one handed in".into(),
            parts_where(&|part| {
                part.submissions
                    .iter()
                    .all(|each| each.verdict == Verdict::NoSubmission)
            }),
            "name the problem's folder as students name their files, or set `entry` in its problem.toml",
        ),
        (
            format!("an override gives more than the maximum of {most} to"),
            adjusted(&|each, _| each.mark().is_some_and(|mark| mark > most)),
            "overrides are in points",
        ),
        (
            "there is no mark to add points to for".into(),
            adjusted(&|each, change| matches!(change, Change::Add(_)) && !each.is_scored()),
            "put their points under `mark`",
        ),
        (
            "no one passed".into(),
            cases_that_none_pass(report),
            "check the input and the answer, as `grader verify` does",
        ),
    ];
    let found = kinds.into_iter().filter(|(_, names, _)| !names.is_empty());
    found
        .map(|(what, names, remedy)| format!("{what} {}; {remedy}", some_of(&names)))
        .collect()
}

/// Whether several students have one part of a homework, and none has more.
fn has_one_part_each(report: &Report) -> bool {
    let handed_in = |each: &Submission| {
        each.parts
            .iter()
            .filter(|part| part.verdict != Verdict::NoSubmission)
            .count()
    };
    let counts = report
        .submissions
        .iter()
        .map(handed_in)
        .filter(|&count| count > 0);
    report.problem.parts.len() > 1
        && counts.clone().count() >= FEW_STUDENTS
        && counts.max() == Some(1)
}

/// The first reason, if everyone who handed in a program got CE.
fn shared_build_failure(report: &Report) -> Option<String> {
    let has_program = |each: &&Submission| each.verdict != Verdict::NoSubmission;
    let all = Vec::from_iter(report.submissions.iter().filter(has_program));
    let is_shared = all.len() >= FEW_STUDENTS && all.iter().all(|it| it.compile_error.is_some());
    is_shared.then(|| all[0].reason.as_deref().map(escape_control))?
}

fn cases_that_none_pass(report: &Report) -> Vec<String> {
    let none_pass = |index: usize| {
        let mut run = (report
            .submissions
            .iter()
            .map(|each| each.cases[index].verdict))
        .filter(|verdict| !matches!(verdict, Verdict::Skipped | Verdict::JudgeError));
        run.clone().count() >= FEW_STUDENTS
            && run.all(|verdict| !matches!(verdict, Verdict::Accepted | Verdict::Partial))
    };
    let cases = &report.problem.cases;
    let failed = (0..cases.len()).filter(|&index| none_pass(index));
    failed.map(|index| cases[index].name.to_string()).collect()
}

/// Names the students who passed every case but fail on a generated input. That shows a gap in the
/// cases, so it is for the teacher alone.
pub fn wrong_despite_full_marks(report: &Report) -> Option<String> {
    let describe = |each: &Submission| {
        let failure = each.counterexample.as_ref()?.result.verdict;
        (each.verdict == Verdict::Accepted).then(|| format!("{} ({failure})", each.id))
    };
    let wrong = report.submissions.iter().filter_map(describe).join(", ");
    (!wrong.is_empty()).then(|| {
        format!(
            "passed every case, but failed on a generated input: {wrong}; no mark was changed, the inputs are in \
             report.json, and `grader stress --save` on a folder under sources/ adds such a case"
        )
    })
}

/// One sentence for each reason why marks wait for the teacher. `unreadable` has the students whose time
/// of hand-in can't be read, each with the reason.
pub(crate) fn unfinished_marks(report: &Report, unreadable: &[(String, String)]) -> Vec<String> {
    let waiting = report
        .submissions
        .iter()
        .filter(|each| each.is_scored() && each.mark().is_none());
    let ids = |holds: &dyn Fn(&Submission) -> bool| {
        Vec::from_iter(
            waiting
                .clone()
                .filter(|each| holds(each))
                .map(|each| &each.id),
        )
    };
    let mut sentences = Vec::new();
    for (index, item) in report.problem.marking.manual.iter().enumerate() {
        let unmarked = ids(&|each| {
            each.review
                .iter()
                .any(|review| review.manual[index].is_none())
        });
        if !unmarked.is_empty() {
            sentences.push(format!(
                "no mark yet for {}: {} is empty; fill it in, in report.html or {REVIEW_FILE}",
                some_of(&unmarked),
                item.heading()
            ));
        }
    }
    let reasons = HashMap::<_, _>::from_iter(unreadable.iter().map(|(id, reason)| (id, reason)));
    let unknown = ids(&|each| each.lateness() == Some(Lateness::Unknown));
    let (unread, flagged): (Vec<&String>, Vec<_>) =
        unknown.into_iter().partition(|id| reasons.contains_key(id));
    // The teacher has to look each of these up, so the list is never cut.
    if !flagged.is_empty() {
        sentences.push(format!(
"no mark yet for {}: marked as late, with no time of hand-in; give it as `submitted`, in report.html or {REVIEW_FILE}",
flagged.iter().join(", ")
));
    }
    if let Some(first) = unread.first() {
        sentences.push(format!("no mark yet for {}: a time can't be read, so give it in {REVIEW_FILE}. For {first}, {}", some_of(&unread), reasons[first]));
    }
    let has_unused_points = |each: &&Submission| {
        let mut manual = each.review.iter().flat_map(|review| &review.manual);
        each.verdict == Verdict::NoSubmission
            && each.mark().is_none()
            && manual.any(|points| points > &Some(0.0))
    };
    let unused = Vec::from_iter(
        report
            .submissions
            .iter()
            .filter(has_unused_points)
            .map(|each| &each.id),
    );
    if !unused.is_empty() {
        sentences.push(format!("there is no judged score to add manual points to for {}; set their mark in the overrides", some_of(&unused)));
    }
    sentences
}
