//! A student's page of feedback, in plain text. Of a hidden case it tells only the verdict.

pub(super) mod group;
#[cfg(test)]
mod tests;
pub(super) mod words;
pub(super) mod zip;

use anstyle::Style;
use grader_class::{explain_mark, hand_in_time};
use grader_model::{
    Audience, CaseResult, CaseSummary, Evidence, ProblemSummary, Submission, Verdict, counted,
    escape_control, points,
};
use group::GroupResults;

use crate::repeat::Repeat;
use crate::terminal::{PlainEvidence, compared_part, is_unbuilt, padded, shows_input, widest};
use crate::visible;

const FAILURES_SHOWN: usize = 3;
const INPUT_LINES: usize = 20;

pub fn page(problem: &ProblemSummary, submission: &Submission) -> String {
    let mut sections = vec![
        title(problem, submission),
        mark(problem, submission),
        comment(submission),
        notes(submission),
    ];
    match submission.parts.is_empty() || submission.verdict == Verdict::NoSubmission {
        true => sections.extend(results(problem, submission)),
        false => sections
            .extend((0..problem.parts.len()).flat_map(|index| part(problem, submission, index))),
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// The sections on one problem of a homework.
fn part(homework: &ProblemSummary, whole: &Submission, index: usize) -> Vec<String> {
    let (problem, submission) = (&homework.parts[index], whole.part(homework, index));
    let earned = whole
        .points_for_part(index)
        .map(|earned| points::out_of(earned, submission.score.max_points));
    let heading = format!(
        "== {}: {} ==\n",
        escape_control(&problem.name),
        earned.as_deref().unwrap_or("no mark yet")
    );
    [vec![heading], results(problem, &submission)].concat()
}

/// The sections on how a program did on one problem.
fn results(problem: &ProblemSummary, submission: &Submission) -> Vec<String> {
    let mut sections = Vec::new();
    match (submission.verdict, &submission.compile_error) {
        (Verdict::JudgeError, _) => sections.push(format!("{}\n", words::OUR_FAULT)),
        (Verdict::NoSubmission, _) => sections.push(nothing_to_grade(submission)),
        (_, Some(error)) => sections.push(words::compile_error(error)),
        (_, None) => {
            let groups = GroupResults::all_of(problem, submission);
            sections.push(group_table(&groups));
            sections.extend(failures(problem, submission, &groups));
            sections.push(hidden_hints(&groups));
            // A student with full marks isn't told of a gap in the cases.
            if let Some(found) = &submission.counterexample
                && submission.verdict.is_failure()
            {
                let (case, result) = (CaseSummary::of_input(found.input.clone()), &found.result);
                let title = "An input made for your program";
                let cause = result.message(Audience::Student);
                let cause = cause.as_deref().map(escape_control);
                sections.push(failure(problem, submission, title, cause, &case, result));
            }
            sections.push(closing(submission, &groups));
        }
    }
    sections
}

fn title(problem: &ProblemSummary, submission: &Submission) -> String {
    let (problem, id) = (
        escape_control(&problem.name),
        escape_control(&submission.id),
    );
    let student = submission.student.as_ref();
    let student = match student.and_then(|student| student.name.as_ref()) {
        Some(name) if *name != submission.id => format!("{} ({id})", words::name(name)),
        _ => id,
    };
    format!("{problem}\nFeedback for {student}\n")
}

fn mark(problem: &ProblemSummary, submission: &Submission) -> String {
    let mut text = match submission.mark() {
        Some(mark) => format!("Mark: {}\n", points::out_of(mark, problem.max_mark())),
        None => "Mark: none yet\n".into(),
    };
    let steps = explain_mark(problem, submission).into_iter();
    text.extend(
        steps
            .chain(hand_in_time(problem, submission))
            .map(|step| format!("  {step}\n")),
    );
    text
}

fn comment(submission: &Submission) -> String {
    let Some(comment) = submission.comment() else {
        return String::new();
    };
    let lines = comment
        .lines()
        .map(|line| format!("  {}\n", escape_control(&line.replace('\t', "    "))));
    format!("From your teacher\n{}", String::from_iter(lines))
}

fn notes(submission: &Submission) -> String {
    if submission.notes.is_empty() {
        return String::new();
    }
    let line = |note: &String| format!("  - {}\n", escape_control(note));
    let notes = String::from_iter(submission.notes.iter().map(line));
    format!("About what you handed in\n{notes}")
}

fn nothing_to_grade(submission: &Submission) -> String {
    let reason = submission.reason.as_deref();
    let reason = reason.map(|reason| format!(": {}", escape_control(reason)));
    format!(
        "We found nothing to grade{}.\nIf that surprises you, please tell your teacher.\n",
        reason.unwrap_or_default()
    )
}

fn group_table(groups: &[GroupResults]) -> String {
    let earned = |group: &GroupResults| match group.max_points {
        0.0 => "no points".into(),
        most => points::out_of(group.points, most),
    };
    let name_width = widest(groups.iter().map(|group| &group.name));
    let earned_width = widest(groups.iter().map(earned));
    let mut text = String::from("Mark by group\n");
    for group in groups {
        let (name, earned) = (padded(&group.name, name_width), earned(group));
        text += &format!("  {name}  {earned:>earned_width$}  {}\n", group.tally());
        if let Some(rule) = &group.rule {
            let indent = name_width + earned_width + 6;
            text += &format!("{:indent$}{rule}\n", "");
        }
    }
    text
}

fn failures(
    problem: &ProblemSummary,
    submission: &Submission,
    groups: &[GroupResults],
) -> Vec<String> {
    let visible = groups.iter().flat_map(|group| &group.visible_cases);
    let mut failed = Vec::from_iter(visible.filter(|(_, case)| case.verdict.is_failure()));
    failed.sort_by_key(|(index, _)| index);
    let first = failed.iter().take(FAILURES_SHOWN);
    let mut sections = Vec::from_iter(first.map(|&&(index, result)| {
        let case = &problem.cases[index];
        let title = format!("Case {}", escape_control(&case.name));
        let cause = words::cause(case, result, submission.limits);
        failure(problem, submission, &title, cause, case, result)
    }));
    if let more @ 1.. = failed.len() - sections.len() {
        sections.push(format!(
            "{} failed too. Start with those above: one fix often mends many.\n",
            counted(more, "other visible case")
        ));
    }
    sections
}

fn failure(
    problem: &ProblemSummary,
    submission: &Submission,
    title: &str,
    cause: Option<String>,
    case: &CaseSummary,
    result: &CaseResult,
) -> String {
    let mut text = format!("{title}: {}\n", words::verdict(result.verdict));
    text.extend(cause.map(|cause| format!("  {cause}\n")));
    let PlainEvidence { diff, stderr } = PlainEvidence::of(result, Audience::Student);
    let diff_title = match result.evidence.as_deref() {
        _ if !problem.protocols.is_none() => "what was judged".into(),
        Some(Evidence {
            mismatch: None,
            rendered: None,
            ..
        }) => "what happened".into(),
        _ => format!("your {}, against what was expected", compared_part(result)),
    };
    let input = visible::head_or_empty(&case.input, INPUT_LINES, words::WIDTH, Style::new());
    let repeat = Repeat::of(case, submission.commands.as_ref());
    let repeat_title = repeat.as_ref().map(Repeat::title).unwrap_or_default();
    for (title, body) in [
        ("input", shows_input(case).then_some(input)),
        (&diff_title, diff),
        (
            if is_unbuilt(result) {
                "compiler"
            } else {
                "your standard error"
            },
            stderr,
        ),
        (&repeat_title, repeat.map(|it| it.script)),
    ] {
        let Some(body) = body else { continue };
        text += &format!("  {title}\n");
        text.extend(body.lines().map(|line| format!("    {line}\n")));
    }
    for hint in &result.hints {
        text += &format!("  hint: {}\n", escape_control(&hint.cause));
    }
    text
}

fn hidden_hints(groups: &[GroupResults]) -> String {
    let mut hints = Vec::from_iter(groups.iter().flat_map(GroupResults::hidden_hints));
    hints.dedup();
    match String::from_iter(hints.iter().map(|hint| format!("  - {hint}\n"))) {
        lines if lines.is_empty() => lines,
        lines => format!("Hints for the hidden cases that failed\n{lines}"),
    }
}

fn closing(submission: &Submission, groups: &[GroupResults]) -> String {
    let mut visible = groups.iter().flat_map(|group| &group.visible_cases);
    let are_all_hidden = !visible.any(|(_, case)| case.verdict.is_failure());
    match submission.verdict {
        Verdict::Accepted => "Every case passed. Well done!\n".into(),
        verdict
            if verdict.is_failure() && are_all_hidden && submission.counterexample.is_none() =>
        {
            "Only hidden cases failed, so we can't show them. Read the task again for what the\n\
             visible cases leave out, and try the smallest and the largest inputs that it allows.\n"
                .into()
        }
        _ => String::new(),
    }
}
