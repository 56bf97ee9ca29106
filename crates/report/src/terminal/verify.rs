//! What `verify` found.

use grader_engine::{Check, CheckStatus, CheckedSolution, Remark, Setup, Topic, Verification};
use grader_model::{Audience, Verdict, counted, escape_control};

use super::failure::{details, label_of, stale_message};
use super::matrix::matrix;
use super::{
    BAD, BOLD, DIM, GOOD, WARNING, bold, compile_failure, explanation, mutants, scores, style_of,
};

/// How many cases are listed under one check.
const LISTED: usize = 10;
const TITLE_WIDTH: usize = 20;

/// Sums up the checks. `stress_command` gives what to run on a wrong solution that passes all cases.
pub fn summary(
    verification: &Verification,
    stress_command: &dyn Fn(&CheckedSolution) -> String,
    width: usize,
) -> String {
    let (checks, solutions) = (&verification.checks, &verification.solutions);
    let mut blocks = Vec::new();
    if !solutions.is_empty() {
        blocks.push(matrix(&verification.report.problem, solutions, width));
        blocks.extend(scores::table(
            &verification.report.problem,
            solutions,
            width,
        ));
    }
    let unexpected = (solutions.iter()).filter(|solution| solution.status() != CheckStatus::Passed);
    for CheckedSolution { submission, .. } in unexpected {
        if let Some(error) = &submission.compile_error {
            let (verdict, id) = (submission.verdict, &submission.id);
            blocks.push(compile_failure(verdict, id, error, width));
        }
    }
    blocks.extend(checks.iter().filter_map(|each| first_evidence(each, width)));
    blocks.extend(
        verification
            .mutants
            .iter()
            .flat_map(|all| mutants::survivors(all, width)),
    );
    blocks.push(checks.iter().map(lines).collect());
    let missed = solutions.iter().filter(|solution| solution.is_missed());
    let advice: String = missed
        .map(|solution| format!("  {}\n", escape_control(&stress_command(solution))))
        .collect();
    if !advice.is_empty() {
        blocks.push(format!(
            "To add a case that catches a solution that passes them all, run:\n{advice}"
        ));
    }
    blocks.push(tally(checks));
    blocks.join("\n")
}

fn first_evidence(check: &Check, width: usize) -> Option<String> {
    let mut remarks = check.remarks.iter();
    let (remark, failure) = remarks.find_map(|each| Some((each, each.failure.as_ref()?)))?;
    let (label, message) = match remark.status {
        CheckStatus::Failed => ((BAD, "stale"), stale_message(&failure.result)),
        _ => (label_of(Verdict::JudgeError), remark.message.clone()),
    };
    let body = explanation(&failure.case, None, &failure.result, Audience::Judge, width);
    let subject = remark.subject.as_deref()?;
    Some(details(label, subject, Some(&message), &body, width))
}

/// The lines above a verification.
pub fn header(setup: &Setup) -> String {
    format!(
        "{BOLD}{}{BOLD:#}, {}, {}\n{DIM}sandbox {} · {}{DIM:#}\n",
        escape_control(&setup.problem.name),
        counted(setup.problem.cases.len(), "case"),
        counted(setup.programs, "solution"),
        setup.sandbox,
        counted(setup.jobs, "job")
    )
}

pub(crate) fn title(topic: Topic) -> &'static str {
    match topic {
        Topic::InputsValid => "inputs valid",
        Topic::InputsDistinct => "inputs distinct",
        Topic::Validators => "validators",
        Topic::AnswersCurrent => "answers current",
        Topic::ReferenceRepeatable => "reference repeatable",
        Topic::Points => "points",
        Topic::Solutions => "solutions",
        Topic::Coverage => "coverage",
        Topic::TimeLimit => "time limit",
        Topic::Mutants => "mutants",
    }
}

pub(crate) fn lines(check: &Check) -> String {
    let title = title(check.topic);
    let sign = sign(check.status());
    if check.remarks.is_empty() {
        let summary = escape_control(&check.summary);
        return format!("{sign} {title:<TITLE_WIDTH$}  {DIM}{summary}{DIM:#}\n");
    }
    let line = |remark: &Remark| {
        let message = escape_control(&remark.message);
        match &remark.subject {
            Some(subject) => format!("    {}: {message}\n", bold(subject)),
            None => format!("    {message}\n"),
        }
    };
    let listed = match check.topic {
        Topic::Points | Topic::Solutions | Topic::Coverage | Topic::TimeLimit => usize::MAX,
        _ => LISTED,
    };
    let mut text = format!("{sign} {title}\n");
    text.extend(check.remarks.iter().take(listed).map(line));
    if let more @ 1.. = check.remarks.len().saturating_sub(listed) {
        text += &format!("    {DIM}… and {more} more, which --json lists{DIM:#}\n");
    }
    text
}

pub(super) fn sign(status: CheckStatus) -> String {
    let (style, sign) = match status {
        CheckStatus::Passed => (GOOD, '✓'),
        CheckStatus::Skipped => (DIM, '-'),
        CheckStatus::Warning => (WARNING, '!'),
        CheckStatus::Failed => (BAD, '✗'),
        CheckStatus::JudgeError | CheckStatus::BadFile => (style_of(Verdict::JudgeError), '?'),
    };
    format!("{style}{sign}{style:#}")
}

pub(super) fn tally(checks: &[Check]) -> String {
    let kinds = [
        (CheckStatus::Passed, "passed"),
        (CheckStatus::Warning, "with a warning"),
        (CheckStatus::Failed, "failed"),
        (CheckStatus::JudgeError, "with a judge error"),
        (CheckStatus::BadFile, "with a bad file"),
        (CheckStatus::Skipped, "not made"),
    ];
    let counts = kinds.into_iter().filter_map(|(status, words)| {
        let count = checks.iter().filter(|each| each.status() == status).count();
        (count > 0).then(|| format!("{count} {words}"))
    });
    let counts = Vec::from_iter(counts).join(", ");
    let checks = counted(checks.len(), "check");
    format!("{BOLD}{checks}:{BOLD:#} {counts}\n")
}
