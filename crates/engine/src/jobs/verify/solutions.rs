//! What the known solutions' results say about the cases and the points.

use grader_model::{Audience, Credit, KnownSolution, Problem, Submission, Verdict, VerdictTree};

use super::requirements::{verdict_set, violation_of};
use super::{Check, CheckStatus, Remark, Topic};

pub struct CheckedSolution {
    pub known: KnownSolution,
    pub submission: Submission,
    violation: Option<(CheckStatus, String)>,
}

impl CheckedSolution {
    pub(super) fn new(
        problem: &Problem,
        known: KnownSolution,
        submission: Submission,
        tree: &VerdictTree,
        is_interrupted: bool,
    ) -> Self {
        Self {
            violation: violation(problem, &known, &submission, tree, is_interrupted),
            known,
            submission,
        }
    }

    /// Whether the solution is known to be wrong, and no case shows that.
    pub fn is_missed(&self) -> bool {
        self.is_known_wrong() && self.submission.verdict == Verdict::Accepted
    }

    fn is_known_wrong(&self) -> bool {
        self.known.required_failures().next().is_some()
    }

    /// Whether the solution got what is required of it.
    pub fn status(&self) -> CheckStatus {
        (self.violation.as_ref()).map_or(CheckStatus::Passed, |(status, _)| *status)
    }

    pub(super) fn remark(&self, status: CheckStatus, message: String) -> Remark {
        Remark::on(&self.known.id, status, message)
    }
}

fn violation(
    problem: &Problem,
    known: &KnownSolution,
    submission: &Submission,
    tree: &VerdictTree,
    is_interrupted: bool,
) -> Option<(CheckStatus, String)> {
    let mut cases = problem.cases.iter().zip(&submission.cases);
    if let Some((case, result)) = cases.find(|(_, result)| result.verdict == Verdict::JudgeError) {
        let message = result.message(Audience::Judge).unwrap_or_default();
        let message = format!("has no verdict on {}: {message}", case.name);
        return Some((CheckStatus::JudgeError, message));
    }
    let is_allowed = |verdict| {
        known
            .overall
            .is_some_and(|all| all.meets(verdict_set(verdict)))
    };
    match (submission.verdict, submission.reason.clone()) {
        (Verdict::JudgeError, reason) => {
            Some((CheckStatus::JudgeError, reason.unwrap_or_default()))
        }
        (Verdict::CompileError, _) if is_allowed(Verdict::CompileError) => None,
        (Verdict::CompileError, reason) => Some((CheckStatus::Failed, reason.unwrap_or_default())),
        (Verdict::Skipped, Some(reason)) => {
            Some((CheckStatus::Warning, format!("not run: {reason}")))
        }
        _ if is_interrupted && submission.count(Verdict::Skipped) > 0 => {
            Some((CheckStatus::Skipped, "interrupted".into()))
        }
        _ => violation_of(problem, known, submission, tree),
    }
}

/// The solutions that are wrong in the way that they are known to be.
fn caught(solutions: &[CheckedSolution]) -> impl Iterator<Item = &CheckedSolution> {
    solutions.iter().filter(|solution| {
        solution.is_known_wrong()
            && solution.status() == CheckStatus::Passed
            && solution.submission.reason.is_none()
    })
}

pub(super) fn verdicts(solutions: &[CheckedSolution], unused_rules: &[String]) -> Check {
    if solutions.is_empty() && unused_rules.is_empty() {
        let why =
            "none in submissions/accepted, wrong_answer, time_limit_exceeded or run_time_error";
        return Check::skipped(Topic::Solutions, why);
    }
    let remarks = solutions.iter().filter_map(|solution| {
        let (status, message) = solution.violation.clone()?;
        (status != CheckStatus::Skipped).then(|| solution.remark(status, message))
    });
    let unused = (unused_rules.iter()).map(|rule| Remark::general(CheckStatus::Failed, rule));
    let summary = "each gets the verdict that it is known for";
    Check::made(Topic::Solutions, summary, remarks.chain(unused).collect())
}

pub(super) fn coverage(problem: &Problem, solutions: &[CheckedSolution]) -> Check {
    if caught(solutions).next().is_none() {
        return Check::skipped(Topic::Coverage, "no wrong solution is caught");
    }
    let remarks = caught(solutions).filter_map(|solution| {
        let cases = problem.cases.iter().zip(&solution.submission.cases);
        let mut catching = cases.filter(|(case, result)| {
            solution.known.required_failures().any(|rule| {
                rule.applies_to(&case.name)
                    && rule.wanted_verdicts().meets(verdict_set(result.verdict))
            })
        });
        let (Some((only, _)), None) = (catching.next(), catching.next()) else {
            return None;
        };
        let message = format!("is caught by only one case, {}; add another", only.name);
        (!only.is_check()).then(|| solution.remark(CheckStatus::Warning, message))
    });
    let summary = "each wrong solution that is caught fails two cases or more";
    Check::made(Topic::Coverage, summary, remarks.collect())
}

pub(super) fn points(problem: &Problem, solutions: &[CheckedSolution]) -> Check {
    let total: f64 = problem.groups.iter().map(|group| group.points).sum();
    let most = problem.score(|_| Some(Credit::Full)).max_points;
    let mut remarks = Vec::new();
    if most == 0.0 && total == 0.0 {
        // A package's format allows it, as where scores have no upper bound.
        if problem.package.is_some() {
            return Check::skipped(Topic::Points, "the package gives its cases no fixed worth");
        }
        let message = "no case is worth anything; give a group `points` in problem.toml";
        remarks.push(Remark::general(CheckStatus::Failed, message));
    }
    if let Some(cases) = problem.cases_without_points() {
        remarks.push(Remark::general(CheckStatus::Warning, cases));
    }
    for solution in
        caught(solutions).filter(|solution| most > 0.0 && solution.submission.score.points >= most)
    {
        let message = "earns full marks, since it fails only cases that are worth nothing; give their group points, or have a group with points require it";
        remarks.push(solution.remark(CheckStatus::Warning, message.into()));
    }
    let summary = format!("the cases are worth {most} in all");
    Check::made(Topic::Points, summary, remarks)
}
