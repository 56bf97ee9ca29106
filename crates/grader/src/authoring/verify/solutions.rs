//! What the known solutions' results say about the cases and the points.

use super::{Check, Claim, Known, Remark, Standing, Topic};
use crate::judge::{Submission, Verdict};
use crate::problem::{Credit, Problem};

pub(crate) struct Judged {
    pub known: Known,
    pub submission: Submission,
}

impl Judged {
    /// It is known to be wrong, and no case shows that.
    pub(crate) fn is_missed(&self) -> bool {
        self.known.claim != Claim::Accepted && self.submission.verdict == Verdict::Accepted
    }

    /// Whether it got the verdict of its folder.
    pub(crate) fn standing(&self) -> Standing {
        self.complaint()
            .map_or(Standing::Passed, |(standing, _)| standing)
    }

    fn complaint(&self) -> Option<(Standing, String)> {
        let Self { known, submission } = self;
        let reason = submission.reason.clone().unwrap_or_default();
        let unjudged = submission
            .cases
            .iter()
            .find(|case| case.verdict == Verdict::JudgeError);
        match (submission.verdict, unjudged) {
            (_, Some(case)) => {
                let message = case.message.as_deref().unwrap_or_default();
                Some((
                    Standing::JudgeError,
                    format!("has no verdict on {}: {message}", case.name),
                ))
            }
            (Verdict::JudgeError, _) => Some((Standing::JudgeError, reason)),
            (Verdict::CompileError, _) => Some((Standing::Failed, reason)),
            _ if submission.count(Verdict::Skipped) > 0 => {
                Some((Standing::Skipped, "interrupted".into()))
            }
            _ => Some((Standing::Failed, known.claim.breach(submission)?)),
        }
    }

    fn remark(&self, standing: Standing, message: String) -> Remark {
        Remark::on(&self.known.id, standing, message)
    }
}

/// Those that are wrong in the way that their folder says.
fn caught(solutions: &[Judged]) -> impl Iterator<Item = &Judged> {
    let wrong = solutions
        .iter()
        .filter(|solution| solution.known.claim != Claim::Accepted);
    wrong.filter(|solution| solution.standing() == Standing::Passed)
}

pub(super) fn verdicts(solutions: &[Judged]) -> Check {
    if solutions.is_empty() {
        let why =
            "none in submissions/accepted, wrong_answer, time_limit_exceeded or run_time_error";
        return Check::skipped(Topic::Solutions, why);
    }
    let remarks = solutions.iter().filter_map(|solution| {
        let (standing, message) = solution.complaint()?;
        (standing != Standing::Skipped).then(|| solution.remark(standing, message))
    });
    Check::made(
        Topic::Solutions,
        "each gets the verdict of its folder",
        remarks.collect(),
    )
}

pub(super) fn coverage(solutions: &[Judged]) -> Check {
    if caught(solutions).next().is_none() {
        return Check::skipped(Topic::Coverage, "no wrong solution is caught");
    }
    let remarks = caught(solutions).filter_map(|solution| {
        let cases = solution.submission.cases.iter();
        let mut catching = cases.filter(|case| solution.known.claim.is_shown_by(case.verdict));
        let only = catching.next().filter(|_| catching.next().is_none())?;
        let message = format!("is caught by only one case, {}; add another", only.name);
        Some(solution.remark(Standing::Warning, message))
    });
    Check::made(
        Topic::Coverage,
        "each wrong solution that is caught fails two cases or more",
        remarks.collect(),
    )
}

pub(super) fn points(problem: &Problem, solutions: &[Judged]) -> Check {
    let total: f64 = problem.groups.iter().map(|group| group.points).sum();
    let most = problem.score(|_| Some(Credit::Full)).max_points;
    let mut remarks = Vec::new();
    if most == 0.0 && total == 0.0 {
        let message = "no case is worth anything; give a group `points` in problem.toml";
        remarks.push(Remark::general(Standing::Failed, message));
    }
    remarks.extend(
        problem
            .unpriced_cases()
            .map(|cases| Remark::general(Standing::Warning, cases)),
    );
    for solution in
        caught(solutions).filter(|solution| most > 0.0 && solution.submission.score.points >= most)
    {
        let message = "earns full marks, since it fails only cases that are worth nothing; give their group points, or have a group with points require it";
        remarks.push(solution.remark(Standing::Warning, message.into()));
    }
    Check::made(
        Topic::Points,
        format!("the cases are worth {most} in all"),
        remarks,
    )
}
