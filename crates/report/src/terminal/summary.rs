//! What comes before and after the lines of a program's cases.

use std::collections::BTreeSet;

use grader_engine::Setup;
use grader_model::{
    Answer, Audience, Case, CaseAndResult, CaseResult, CaseSummary, GroupScore, Problem, Report,
    Sample, Submission, Usage, Verdict, counted, escape_control, points, show_limit, show_time,
};
use unicode_width::UnicodeWidthStr;

use super::failure::{case_details, section};
use super::{
    BAD, BOLD, DIM, GOOD, bold, compile_failure, explanation, labelled, padded, verdict_code,
    verdict_counts, widest,
};
use crate::visible;

const FAILURES_DETAILED: usize = 3;
/// Beyond this, a table of groups is no summary.
const MOST_GROUPS: usize = 24;

pub fn header(id: &str, setup: &Setup, width: usize) -> String {
    let (id, name) = (bold(id), bold(&setup.problem.name));
    let cases = counted(setup.problem.cases.len(), "case");
    format!("{id} on {name}, {cases}\n{}", conditions(setup, width))
}

/// The limits, the comparison and the sandbox.
pub fn conditions(setup: &Setup, width: usize) -> String {
    let runs = setup.problem.cases.iter().filter(|case| !case.is_check());
    let mut times = BTreeSet::from_iter(runs.map(|case| setup.time_on(case)));
    let time = match (
        times.pop_first().unwrap_or(setup.limits.time),
        times.pop_last(),
    ) {
        (least, Some(most)) => format!("{} to {}", show_limit(least), show_limit(most)),
        (only, None) => show_limit(only),
    };
    let sizes = || setup.problem.cases.iter().map(|case| setup.memory_on(case));
    let memory = match (sizes().min(), sizes().max()) {
        (Some(least), Some(most)) if least < most => format!("{least} to {most}"),
        (only, _) => only.unwrap_or(setup.limits.memory).to_string(),
    };
    let mut facts = match setup.problem.submission_rules.is_output_only {
        true => vec!["output only".into()],
        false => vec![format!("{time} CPU"), memory],
    };
    facts.extend(judging_facts(setup.problem));
    facts.push(format!("sandbox {}", setup.sandbox));
    facts.push(counted(setup.jobs, "job"));
    format!("{DIM}{}{DIM:#}\n", wrap_facts(&facts, width))
}

/// How outputs are judged, for a heading.
fn judging_facts(problem: &Problem) -> Vec<String> {
    let (used, mut facts) = (problem.protocols(), Vec::new());
    facts.extend(used.interactor.map(|name| format!("{name} interactor")));
    facts.extend(used.checker.map(|name| format!("{name} checker")));
    if problem.passes.get() > 1 {
        facts.push(format!("up to {} passes", problem.passes));
    }
    if facts.is_empty() {
        return comparison_facts(problem);
    }
    facts
}

/// The comparison that the cases have in common. Cases with no stored text, such as unit tests, have none.
fn comparison_facts(problem: &Problem) -> Vec<String> {
    let compares = |case: &&Case| case.expected.stdout != Answer::Ignored;
    let mut all = problem
        .cases
        .iter()
        .filter(compares)
        .map(|case| problem.rules(case).comparison);
    match all.next() {
        _ if problem.cases.is_empty() || problem.package.is_some() => {
            problem.common_rules().comparison.facts()
        }
        Some(first) if all.all(|other| other == first) => first.facts(),
        Some(_) => vec!["compare by case".into()],
        None => Vec::new(),
    }
}

/// Details of the first failures, the groups and the verdict. `rerun` gives the command for one case.
pub fn summary(
    report: &Report,
    submission: &Submission,
    rerun: &dyn Fn(&str) -> String,
    width: usize,
) -> String {
    let all = report.cases(submission);
    let failures = Vec::from_iter(all.filter(|(_, result)| result.verdict.is_failure()));
    let mut blocks = passing_stderr(report, submission, width);
    if let Some(error) = &submission.compile_error {
        let verdict = Verdict::CompileError;
        blocks.push(compile_failure(verdict, &submission.id, error, width));
    }
    let detailed = worth_detailing(&failures);
    for (case, result) in detailed.iter().map(|&index| failures[index]) {
        blocks.push(explained(&case.name, case, submission, result, width));
    }
    if let more @ 1.. = failures.len() - detailed.len() {
        let more = counted(more, "more failure");
        blocks.push(format!("{DIM}… and {more} not shown in detail{DIM:#}\n"));
    }
    if submission.reason.is_none() && (2..=MOST_GROUPS).contains(&submission.score.groups.len()) {
        blocks.push(groups(report, submission));
    }
    let mut closing = verdict_line(submission, report.interrupted) + &extremes(report, submission);
    if report.cases_kept > 0 {
        closing += &labelled(
            "cases",
            &format!(
                "{} run, {} kept from before",
                report.cases_run, report.cases_kept
            ),
        );
    }
    // The case to rerun is the one that the submission's verdict comes from.
    let decides = |(_, result): &&CaseAndResult| result.verdict == submission.verdict;
    if let Some((case, _)) = failures.iter().find(decides) {
        closing += &labelled("rerun", &escape_control(&rerun(&case.name)));
    }
    blocks.push(closing);
    blocks.join("\n")
}

/// Why a program didn't pass: its compile error, its first failed case, or what kept it from running.
pub fn first_failure(report: &Report, submission: &Submission, width: usize) -> String {
    let failed = report
        .cases(submission)
        .find(|(_, result)| result.verdict.is_failure());
    match (&submission.compile_error, failed) {
        (Some(error), _) => compile_failure(Verdict::CompileError, &submission.id, error, width),
        (None, Some((case, result))) => explained(&case.name, case, submission, result, width),
        (None, None) => verdict_line(submission, report.interrupted),
    }
}

/// What the cases that passed wrote to standard error, which is kept only if it was asked for.
pub(super) fn passing_stderr(
    report: &Report,
    submission: &Submission,
    width: usize,
) -> Vec<String> {
    let block = |(case, result): CaseAndResult| {
        let Sample { bytes, size } = &result
            .evidence
            .as_ref()
            .filter(|_| result.verdict == Verdict::Accepted)?
            .stderr;
        let text = visible::tail(bytes, *size, usize::MAX, width.saturating_sub(4));
        Some(case_details(
            &case.name,
            result,
            &section("stderr", &text),
            width,
        ))
    };
    report.cases(submission).filter_map(block).collect()
}

/// The indices of the failures to show. The first of each verdict is preferred, and JE above all.
fn worth_detailing(failures: &[CaseAndResult]) -> BTreeSet<usize> {
    let mut seen = BTreeSet::new();
    let rank = |(index, (_, result)): (usize, &CaseAndResult)| {
        let is_repeat = !seen.insert(result.verdict);
        (is_repeat, result.verdict != Verdict::JudgeError, index)
    };
    let ranked = BTreeSet::from_iter(failures.iter().enumerate().map(rank));
    let indices = ranked.into_iter().map(|(.., index)| index);
    indices.take(FAILURES_DETAILED).collect()
}

/// Joins facts into lines, which are broken only between facts.
pub(super) fn wrap_facts(facts: &[String], width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for fact in facts {
        match lines.last_mut() {
            Some(line) if line.width() + 3 + fact.width() <= width => {
                *line += &format!(" · {fact}")
            }
            _ => lines.push(fact.clone()),
        }
    }
    lines.join("\n")
}

fn groups(report: &Report, submission: &Submission) -> String {
    let problem = &report.problem;
    let mut tallies = vec![(0, 0, 0); problem.groups.len()];
    for (case, result) in report.cases(submission) {
        for group in case.groups() {
            let (passed, failed, all) = &mut tallies[group];
            *passed += usize::from(result.verdict == Verdict::Accepted);
            *failed += usize::from(result.verdict.is_failure());
            *all += 1;
        }
    }
    let scores = &submission.score.groups;
    let name_width = widest(scores.iter().map(|each| &problem.groups[each.group].name));
    let digits = submission.cases.len().to_string().len();
    let row = |score: &GroupScore| {
        let (passed, failed, all) = tallies[score.group];
        let (style, sign) = match failed {
            1.. => (BAD, '✗'),
            0 if passed == all && score.blocked_by.is_none() => (GOOD, '✓'),
            0 => (DIM, '-'),
        };
        let name = padded(&problem.groups[score.group].name, name_width);
        let mut row =
            format!("{style}{sign}{style:#}    {name}  {passed:>digits$} of {all:<digits$}");
        if submission.is_scored() && score.max_points > 0.0 {
            let earned = points::earned(score.points, score.max_points);
            let most = points::worth(score.max_points);
            row += &format!("  {DIM}{earned:>5} of {most} points{DIM:#}");
        }
        if let Some(blocker) = score.blocked_by {
            row += &format!("  needs {}", escape_control(&problem.groups[blocker].name));
        }
        format!("{}\n", row.trim_end())
    };
    scores.iter().map(row).collect()
}

fn verdict_line(submission: &Submission, interrupted: bool) -> String {
    let verdict = verdict_code(submission.verdict);
    if let Some(reason) = &submission.reason {
        return format!("{verdict} {}\n", escape_control(reason));
    }
    let verdicts = submission.cases.iter().map(|case| case.verdict);
    let others = verdict_counts(verdicts.filter(|&verdict| verdict != Verdict::Accepted));
    let mark = match (submission.points(), submission.score.max_points) {
        (None, _) => " · no mark, since the judge failed".into(),
        (Some(_), 0.0) => String::new(),
        (Some(earned), most) => format!(" · {} points", points::out_of(earned, most)),
    };
    let (passed, all) = (submission.count(Verdict::Accepted), submission.cases.len());
    let cut_short = if interrupted { " · interrupted" } else { "" };
    format!("{verdict} {BOLD}{passed} of {all} passed{BOLD:#}{others}{mark}{cut_short}\n")
}

/// The total of an optimisation task's scores.
fn objective_line(report: &Report, submission: &Submission) -> Option<String> {
    let better = report
        .problem
        .better
        .filter(|_| submission.reason.is_none())?
        .name();
    let text = match report.problem.total_objective(submission) {
        Some(total) => format!(
            "{} {DIM}in all, and {better} is better{DIM:#}",
            points::decimal(total)
        ),
        None => format!("{DIM}no total until every case passes{DIM:#}"),
    };
    Some(labelled("score", &text))
}

fn extremes(report: &Report, submission: &Submission) -> String {
    // The cases are reversed, so that the first of equals is named.
    let cases = || report.cases(submission).rev();
    let measured = || cases().filter_map(|(case, run)| Some((case, run.verdict, run.usage?)));
    let mut text = objective_line(report, submission).unwrap_or_default();
    let mut row = |label: &str, figure: String, case: &CaseSummary| {
        let name = escape_control(&case.name);
        text += &labelled(label, &format!("{figure} {DIM}on case {name}{DIM:#}"));
    };
    let slowness =
        |&(_, verdict, usage): &(_, Verdict, Usage)| (verdict == Verdict::TimeLimit, usage.cpu);
    if let Some((case, _, usage)) = measured().max_by_key(slowness) {
        let (cpu, wall) = (show_time(usage.cpu), show_time(usage.wall));
        row("slowest", format!("{cpu} CPU, {wall} wall"), case);
    }
    if let Some((case, _, usage)) = measured().max_by_key(|(.., usage)| usage.memory) {
        row("memory", format!("{} peak resident", usage.memory), case);
    }
    let errors = cases().filter_map(|(case, result)| Some((case, result.largest_error?)));
    if let Some((case, error)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)) {
        row("error", format!("{error:.1e} at most"), case);
    }
    text
}
/// A failed case in full, under `title`.
pub(super) fn explained(
    title: &str,
    case: &CaseSummary,
    submission: &Submission,
    result: &CaseResult,
    width: usize,
) -> String {
    let body = explanation(
        case,
        submission.commands.as_ref(),
        result,
        Audience::Judge,
        width,
    );
    case_details(title, result, &body, width)
}
