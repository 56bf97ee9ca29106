//! Holds a solution's results against what is required of it.

use std::collections::HashMap;

use grader_model::{
    Audience, Case, CaseResult, KnownSolution, Problem, Requirement, Score, ScoreRequirement,
    Submission, Verdict, VerdictSet, VerdictTree,
};

use super::CheckStatus;

/// Scores are kept to six decimals, and a setter writes fewer.
const SCORE_SLACK: f64 = 1e-6;

pub(super) fn verdict_set(verdict: Verdict) -> VerdictSet {
    match verdict {
        Verdict::Accepted => VerdictSet::ACCEPTED,
        Verdict::Partial => VerdictSet::PARTIAL,
        Verdict::WrongAnswer => VerdictSet::WRONG,
        Verdict::TimeLimit => VerdictSet::TIME,
        Verdict::MemoryLimit => VerdictSet::MEMORY,
        Verdict::OutputLimit => VerdictSet::OUTPUT,
        Verdict::RuntimeError => VerdictSet::CRASH,
        Verdict::CompileError => VerdictSet::UNBUILT,
        Verdict::JudgeError | Verdict::Skipped | Verdict::NoSubmission => VerdictSet::NONE,
    }
}

/// How a solution that has been judged contradicts what is known of it, if it does.
pub(super) fn violation_of(
    problem: &Problem,
    known: &KnownSolution,
    submission: &Submission,
    tree: &VerdictTree,
) -> Option<(CheckStatus, String)> {
    let mut all = Vec::from_iter(problem.cases.iter().zip(&submission.cases));
    all.retain(|(_, result)| result.verdict != Verdict::Skipped);
    let first = |violation: &dyn Fn(&Requirement, &[JudgedCase]) -> Option<Violation>| {
        let violations = known.requirements.iter().filter_map(|rule| {
            // What the cases that ran lack, one of the others may have.
            let is_open = problem.package.is_some()
                && (problem.left_out.iter()).any(|case| rule.applies_to(&case.name));
            let mut cases = all.clone();
            cases.retain(|(case, _)| rule.applies_to(&case.name));
            // A solution that is known to crash or time out may well fail a check for the same reason.
            if !rule
                .wanted_verdicts()
                .meets(verdict_set(Verdict::WrongAnswer))
                && known.required_failures().next().is_some()
            {
                cases.retain(|(case, _)| !case.is_check());
            }
            Some(match violation(rule, &cases)? {
                Violation::Lacking(message) if is_open => (
                    CheckStatus::Warning,
                    format!("{message}, though some cases were left out"),
                ),
                Violation::Certain(message) | Violation::Lacking(message) => {
                    (CheckStatus::Failed, message)
                }
            })
        });
        // Of the gravest violations, the earliest is reported.
        violations.rev().max_by_key(|(status, _)| *status)
    };
    let of_cases =
        first(&|rule, cases| forbidden_verdict(rule, cases).or(missing_verdict(rule, cases)));
    let of_verdicts = match known.overall {
        None => of_cases,
        Some(allowed) => match deciding_case(tree, &all) {
            case if allowed.meets(case.map_or(VerdictSet::ACCEPTED, of_case)) => None,
            None => of_cases.or(Some((CheckStatus::Failed, "is accepted as a whole".into()))),
            Some(case) => of_cases.or_else(|| Some(misleading(known, case, allowed))),
        },
    };
    let of_rest = first(&|rule, cases| {
        let wrong_score = wrong_score(problem, rule, &submission.score, &all);
        wrong_score
            .or(missing_message(rule, cases))
            .map(Violation::Lacking)
    });
    let both = of_rest.into_iter().chain(of_verdicts);
    both.max_by_key(|(status, _)| *status)
}

/// A case with a solution's result on it.
type JudgedCase<'a> = (&'a Case, &'a CaseResult);

enum Violation {
    /// No further case could mend it.
    Certain(String),
    Lacking(String),
}

fn of_case((_, result): JudgedCase) -> VerdictSet {
    verdict_set(result.verdict)
}

/// The case whose verdict a lazy judge gives the whole solution. `None` if it is accepted.
fn deciding_case<'a>(tree: &VerdictTree, all: &[JudgedCase<'a>]) -> Option<JudgedCase<'a>> {
    let by_name: HashMap<_, _> = all.iter().map(|&each| (&*each.0.name, each)).collect();
    let of_name = |name: &str| by_name.get(name).copied().map(of_case);
    Some(by_name[tree.deciding_case(&of_name)?])
}

/// The finding for a solution that meets its format's text, and would still fail with that format's tools.
fn misleading(
    known: &KnownSolution,
    case: JudgedCase,
    allowed: VerdictSet,
) -> (CheckStatus, String) {
    let message = format!("{}, which decides its verdict", got(case));
    if known.required_failures().next().is_none() {
        let message = format!("{message}, and that must be {allowed}");
        return (CheckStatus::Failed, message);
    }
    let message = format!("{message}; the format allows that, but its judges expect {allowed}");
    (CheckStatus::Warning, message)
}

fn got((case, result): JudgedCase) -> String {
    let (verdict, name) = (result.verdict, &case.name);
    match result.message(Audience::Judge) {
        Some(message) => format!("gets {verdict} on {name} ({message})"),
        None => format!("gets {verdict} on {name}"),
    }
}

fn first_failure<'a>(cases: &[JudgedCase<'a>]) -> Option<JudgedCase<'a>> {
    let is_failure = |(_, result): &JudgedCase| result.verdict.is_failure();
    cases.iter().copied().find(is_failure)
}

fn forbidden_verdict(rule: &Requirement, cases: &[JudgedCase]) -> Option<Violation> {
    let is_forbidden = |&case: &JudgedCase| !rule.permitted.meets(of_case(case));
    let case = cases.iter().copied().find(is_forbidden)?;
    let message = format!("{}, which {} doesn't allow", got(case), rule.origin);
    Some(Violation::Certain(message))
}

fn missing_verdict(rule: &Requirement, cases: &[JudgedCase]) -> Option<Violation> {
    let (required, origin) = (rule.required, &rule.origin);
    if required == VerdictSet::ANY || cases.iter().any(|&case| required.meets(of_case(case))) {
        return None;
    }
    let asked = format!("{}, which {origin} requires", rule.wanted_verdicts());
    Some(Violation::Lacking(
        match (first_failure(cases), &rule.cases) {
            (Some(case), _) => format!("{}, but never {asked}", got(case)),
            (None, None) => "passes every case".into(),
            (None, Some(_)) => format!("never gets {asked}"),
        },
    ))
}

fn wrong_score(
    problem: &Problem,
    rule: &Requirement,
    score: &Score,
    all: &[JudgedCase],
) -> Option<String> {
    let origin = &rule.origin;
    let range = match rule.score.as_ref()? {
        ScoreRequirement::Within(range) => range,
        ScoreRequirement::AboveZero => {
            let failure = first_failure(all)?;
            return (score.points == 0.0).then(|| format!("{}, and earns no points", got(failure)));
        }
        ScoreRequirement::ShortOfBest => {
            let is_best = score.points >= score.max_points;
            return is_best.then(|| format!("earns the best score, which {origin} doesn't allow"));
        }
    };
    let earned = match &rule.cases {
        None => vec![score.points],
        Some(glob) => {
            let groups = score.groups.iter();
            let named = groups.filter(|own| glob.names(&problem.groups[own.group].name));
            // Samples never score, so `secret` has all the points.
            let all = (problem.package.is_some() && glob.names("secret")).then_some(score.points);
            named.map(|group| group.points).chain(all).collect()
        }
    };
    let (&least, &most) = (range.start(), range.end());
    let allowed = least - SCORE_SLACK..=most + SCORE_SLACK;
    let points = earned.iter().find(|&points| !allowed.contains(points))?;
    let place = rule
        .cases
        .as_ref()
        .map(|groups| format!(" in {groups}"))
        .unwrap_or_default();
    Some(match least == most {
        true => format!("earns {points} points{place}, and {origin} requires {least}"),
        false => format!("earns {points} points{place}, and {origin} requires {least} to {most}"),
    })
}

fn missing_message(rule: &Requirement, cases: &[JudgedCase]) -> Option<String> {
    let (words, origin) = (rule.message.as_ref()?, &rule.origin);
    let mut comments = cases.iter().flat_map(|(_, result)| &result.comment);
    let is_there = comments.any(|own| own.private.contains(words) || own.public.contains(words));
    (!is_there).then(|| format!("no judge message has {words:?}, which {origin} requires"))
}
