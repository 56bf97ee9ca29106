//! What `--all` and `--baseline` print.

use std::time::Duration;

use grader_engine::{Check, CheckStatus, Suite, Verification};
use grader_model::{
    Report, Submission, Verdict, counted, escape_control, first_line, points, show_time, some_of,
};

use super::summary::{explained, passing_stderr};
use super::{
    BAD, BOLD, DIM, GOOD, WARNING, bold, compile_failure, labelled, padded, verdict_code,
    verdict_counts, verify,
};
use crate::baseline::{CaseChange, Changes, ObjectiveChange};

/// The programs whose first failure is shown in full.
const DETAILED: usize = 3;
/// The programs that are listed under each kind of change.
const CHANGES_LISTED: usize = 20;

pub fn header(suite: &Suite) -> String {
    let root = grader_files::from_current_folder(&suite.root).to_string_lossy();
    let place = if root.is_empty() {
        String::new()
    } else {
        format!(" in {}", bold(&root))
    };
    format!(
        "{}{place}\n{DIM}sandbox {} · {}{DIM:#}\n",
        bold(&counted(suite.count(), "problem")),
        suite.sandbox,
        counted(suite.jobs.get(), "job")
    )
}

/// A program's id, after its problem unless the id shows which that is.
pub(crate) fn program_name(report: &Report, submission: &Submission) -> String {
    match &report.problem.path {
        Some(path) if !submission.id.starts_with(path) => format!("{path}: {}", submission.id),
        _ => submission.id.clone(),
    }
}

/// The line of a problem that couldn't be judged.
pub fn broken_line(report: &Report, name_width: usize) -> Option<String> {
    let error = escape_control(first_line(report.error.as_ref()?));
    Some(format!(
        "{BAD}ERR {BAD:#} {}  {error}\n",
        padded(report.problem.label(), name_width)
    ))
}

/// One program's line.
pub fn program_line(report: &Report, submission: &Submission, name_width: usize) -> String {
    let (passed, all) = (submission.count(Verdict::Accepted), submission.cases.len());
    let mut remarks = vec![
        submission
            .reason
            .as_deref()
            .map_or_else(|| format!("{passed} of {all} passed"), escape_control),
    ];
    let slowest = submission
        .cases
        .iter()
        .filter_map(|case| case.usage)
        .map(|usage| usage.cpu)
        .max();
    match report
        .cases(submission)
        .find(|(_, result)| result.verdict == submission.verdict && result.verdict.is_failure())
    {
        Some((case, _)) => remarks.push(format!("fails {}", escape_control(&case.name))),
        None => remarks.extend(slowest.map(|cpu| format!("{DIM}{}{DIM:#}", show_time(cpu)))),
    }
    if report.cases_run == 0 && report.cases_kept > 0 {
        remarks.push(format!("{DIM}kept{DIM:#}"));
    }
    format!(
        "{} {}  {}\n",
        verdict_code(submission.verdict),
        padded(&program_name(report, submission), name_width),
        remarks.join(" · ")
    )
}

/// The first failures in full, and the totals. `rerun` gives the command for one case.
pub fn summary(
    reports: &[Report],
    changes: Option<&Changes>,
    rerun: &dyn Fn(&Report, &str) -> String,
    width: usize,
) -> String {
    let programs = || {
        reports
            .iter()
            .flat_map(|report| report.submissions.iter().map(move |each| (report, each)))
    };
    let mut blocks =
        Vec::from_iter(programs().flat_map(|(report, each)| passing_stderr(report, each, width)));
    // Against a baseline, the failures that it has too are no news.
    let failure = |(report, submission): (&'_ Report, &'_ Submission)| {
        let is_news = |case: &str| {
            changes.is_none_or(|changes| {
                let mut news = changes.regressed.iter().chain(&changes.new_failures);
                news.any(|it| {
                    (&*it.problem, &*it.program, &*it.case)
                        == (report.problem.label(), &submission.id, case)
                })
            })
        };
        let name = program_name(report, submission);
        let (case, result) = report.cases(submission).find(|(case, result)| {
            (submission.compile_error.is_some() || result.verdict.is_failure())
                && is_news(&case.name)
        })?;
        Some(match &submission.compile_error {
            Some(error) => compile_failure(Verdict::CompileError, &name, error, width),
            None => {
                let command = escape_control(&rerun(report, &case.name));
                explained(
                    &format!("{name} on {}", case.name),
                    case,
                    submission,
                    result,
                    width,
                ) + &format!("  {DIM}rerun{DIM:#} {command}\n")
            }
        })
    };
    blocks.extend(programs().filter_map(failure).take(DETAILED));
    blocks.extend(changes.map(self::changes));
    let solved = || programs().filter(|(_, each)| each.verdict != Verdict::NoSubmission);
    let passed = solved()
        .filter(|(_, each)| each.verdict == Verdict::Accepted)
        .count();
    let others = verdict_counts(
        solved()
            .map(|(_, each)| each.verdict)
            .filter(|&verdict| verdict != Verdict::Accepted),
    );
    let mut closing = format!(
        "{BOLD}{passed} of {} passed{BOLD:#}{others}\n",
        counted(solved().count(), "program")
    );
    let (run, kept) = reports.iter().fold((0, 0), |(run, kept), it| {
        (run + it.cases_run, kept + it.cases_kept)
    });
    closing += &labelled("cases", &format!("{run} run, {kept} kept from before"));
    let unsolved = programs().filter(|(_, each)| each.verdict == Verdict::NoSubmission);
    closing += &named("unsolved", unsolved.map(|(report, _)| report));
    blocks.push(closing + &broken(reports.iter()));
    blocks.join("\n")
}

/// A closing line that names the problems that couldn't be judged, if there are any.
pub fn broken<'a>(reports: impl Iterator<Item = &'a Report>) -> String {
    named("broken", reports.filter(|report| report.error.is_some()))
}

/// A closing line that names some problems, if there are any.
pub fn named<'a>(label: &str, reports: impl Iterator<Item = &'a Report>) -> String {
    match &Vec::from_iter(reports.map(|report| escape_control(report.problem.label())))[..] {
        [] => String::new(),
        labels => labelled(label, &some_of(labels)),
    }
}

/// How a run differs from the baseline.
pub fn changes(changes: &Changes) -> String {
    let mut text = String::new();
    let kinds = [
        (BAD, "regressed", &changes.regressed),
        (GOOD, "mended", &changes.mended),
        (WARNING, "much slower", &changes.slower),
        (WARNING, "new and failing", &changes.new_failures),
    ];
    for (style, kind, cases) in kinds.into_iter().filter(|(.., cases)| !cases.is_empty()) {
        text += &format!("{style}{} {kind}{style:#}\n", counted(cases.len(), "case"));
        let programs = Vec::from_iter(
            cases.chunk_by(|a, b| (&a.problem, &a.program) == (&b.problem, &b.program)),
        );
        for own in programs.iter().take(CHANGES_LISTED) {
            let cases = some_of(&Vec::from_iter(own.iter().map(describe)));
            text += &format!(
                "     {}  {}\n",
                bold(&own[0].program),
                escape_control(&cases)
            );
        }
        if let more @ 1.. = programs.len().saturating_sub(CHANGES_LISTED) {
            text += &format!(
                "     {DIM}… and {}, which --json lists{DIM:#}\n",
                counted(more, "more program")
            );
        }
    }
    text.extend(changes.objectives.iter().map(objective_change));
    if !changes.gone.is_empty() {
        text += &format!(
            "{WARNING}only in the baseline:{WARNING:#} {}\n",
            escape_control(&some_of(&changes.gone))
        );
    }
    if changes.regressed.is_empty() {
        text += "No case that passed in the baseline fails now.\n";
    }
    text
}

fn objective_change(change: &ObjectiveChange) -> String {
    let percent = match 100.0 * (change.gain / change.was).abs() {
        percent if (0.01..f64::INFINITY).contains(&percent) => format!(" by {percent:.2}%"),
        _ => String::new(),
    };
    let (style, verdict) = match change.gain {
        0.0 => (DIM, "the same".into()),
        ..0.0 => (BAD, format!("worse{percent}")),
        _ => (GOOD, format!("better{percent}")),
    };
    let [was, now] = [change.was, change.now].map(points::decimal);
    let (program, cases) = (bold(&change.program), counted(change.cases, "case"));
    let mut text =
        format!("{style}score {verdict}{style:#}  {program}  {was} → {now} on {cases}\n");
    for (label, names) in [("better", &change.better), ("worse", &change.worse)] {
        if !names.is_empty() {
            text += &labelled(label, &escape_control(&some_of(names)));
        }
    }
    text
}

fn describe(change: &CaseChange) -> String {
    let time = |millis: Option<f64>| {
        show_time(Duration::from_secs_f64(
            millis.unwrap_or(0.0).clamp(0.0, 1e9) / 1e3,
        ))
    };
    match change.was {
        Some(was) if was == change.now => format!(
            "{} ({} → {})",
            change.case,
            time(change.was_cpu_ms),
            time(change.cpu_ms)
        ),
        Some(was) => format!("{} ({was} → {})", change.case, change.now),
        None => format!("{} ({})", change.case, change.now),
    }
}

/// One problem's line under `verify`, and below it the checks that have something to say.
pub fn verification_lines(verification: &Verification, name_width: usize) -> String {
    let (checks, label) = (
        &verification.checks,
        padded(verification.report.problem.label(), name_width),
    );
    let worst = checks
        .iter()
        .map(Check::status)
        .filter(|&status| status != CheckStatus::Skipped)
        .max();
    let mut text = format!(
        "{} {label}  {}",
        verify::sign(worst.unwrap_or(CheckStatus::Skipped)),
        verify::tally(checks)
    );
    for check in checks
        .iter()
        .filter(|check| check.status() >= CheckStatus::Warning)
    {
        text.extend(
            verify::lines(check)
                .lines()
                .map(|line| format!("    {line}\n")),
        );
    }
    text
}
