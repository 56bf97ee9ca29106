//! Suggests a time limit from the right solutions' times, and checks the room on both sides of it.

use std::time::Duration;

use grader_model::{Bound, Requirement, Submission, TimeMargins, Verdict, show_limit, show_time};

use super::{Check, CheckStatus, CheckedSolution, Remark, Topic};
use crate::case::CaseJudge;
use crate::run::{Context, Runnable};
use crate::time_limit::{SlowestRun, has_own_limit};

/// The legacy ICPC format's margins, which serve for a problem whose format has no rule.
const USUAL_MARGINS: TimeMargins = TimeMargins {
    right_to_limit: 5.0,
    limit_to_slow: 2.0,
    resolution: Duration::from_secs(1),
};
/// With less room than this, a slower machine fails a right solution.
const LEAST_MARGIN: f64 = 2.0;

/// The slowest run that the limit must leave room for.
pub(super) struct Timing {
    run: SlowestRun,
    limit: Duration,
    margins: Option<TimeMargins>,
}

impl Timing {
    /// The timing of a limit that was made to fit `run`. A second measurement would only add noise.
    pub(super) fn inferred_from(context: &Context, run: &SlowestRun) -> Option<Self> {
        let margins = context.problem.time_margins()?;
        Some(Self {
            run: run.clone(),
            limit: margins.limit_for(run.cpu),
            margins: Some(margins),
        })
    }

    pub(super) fn of_solutions(context: &Context, solutions: &[CheckedSolution]) -> Option<Self> {
        let timings = solutions.iter().filter_map(|solution| {
            let counts = |case: &str| solution.known.needs_time_for(case);
            Self::of(context, &solution.submission, counts)
        });
        timings.max_by_key(|timing| timing.run.cpu)
    }

    pub(super) fn of(
        context: &Context,
        solution: &Submission,
        counts: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let margins = context.problem.time_margins();
        // A format with a rule of its own also times solutions that are wrong.
        if (margins.is_none() && solution.verdict != Verdict::Accepted)
            || has_own_limit(context, solution.language.as_deref())
        {
            return None;
        }
        let cases = context.problem.cases.iter().zip(&solution.cases);
        let cases = cases.filter(|(case, _)| counts(&case.name));
        Some(Self {
            run: SlowestRun::among(&solution.id, cases)?,
            limit: solution.limits?.time,
            margins,
        })
    }

    pub(super) fn suggestion(&self) -> Duration {
        let margins = self.margins.unwrap_or(USUAL_MARGINS);
        margins.limit_for(self.run.cpu)
    }
}

/// A warning if a solution that must time out would finish with the extra time that the package's
/// margin stands for. Runs it again on the cases where it timed out or was stopped, until it times out.
pub(super) fn near_the_limit(
    context: &Context,
    solution: &CheckedSolution,
    runnable: &Runnable,
) -> Option<Remark> {
    let margin = context.problem.time_margins()?.limit_to_slow;
    if solution.status() != CheckStatus::Passed || margin <= 1.0 {
        return None;
    }
    let limit = runnable.limits.time;
    Duration::try_from_secs_f64(limit.as_secs_f64() * margin).ok()?;
    let mut judge = CaseJudge::new(context, runnable);
    judge.time_factor = margin;
    let finishes = |rule: &Requirement| {
        let cases = context.problem.cases.iter().zip(&solution.submission.cases);
        let slow = cases.filter(|(case, result)| {
            matches!(result.verdict, Verdict::TimeLimit | Verdict::Skipped)
                && rule.applies_to(&case.name)
        });
        let results = slow.map(|(case, _)| {
            let result = judge.judge_case(case, None, &context.interrupted)?;
            (!matches!(result.verdict, Verdict::TimeLimit | Verdict::JudgeError))
                .then_some((case, result))
        });
        let results = results.collect::<Option<Vec<_>>>()?;
        let results = results.iter().map(|(case, result)| (*case, result));
        SlowestRun::among(&solution.known.id, results)
    };
    let run = solution.known.bounding(Bound::Upper).find_map(finishes)?;
    let (cpu, case, limit) = (show_time(run.cpu), run.case, show_limit(limit));
    let message = format!(
        "needs only {cpu} (on {case}), and should need {margin} times the limit of {limit}; add a harder case"
    );
    Some(solution.remark(CheckStatus::Warning, message))
}

/// The check of the time limit. `near` has the remarks of [`near_the_limit`].
pub(super) fn check(timing: Option<&Timing>, mut near: Vec<Remark>) -> Check {
    let Some(timing) = timing else {
        let mut check = Check::skipped(Topic::TimeLimit, "no right solution was timed");
        check.remarks = near;
        return check;
    };
    let (run, limit) = (&timing.run, show_limit(timing.limit));
    let suggested = show_limit(timing.suggestion());
    let summary =
        format!("{suggested} suggested (now {limit}); the slowest run that must fit is {run}");
    let (margin, warning) = match timing.margins.map(|margins| margins.right_to_limit) {
        Some(own) => (own, format!("the limit is under {own} times a right run")),
        None => (LEAST_MARGIN, "over half the limit is used".into()),
    };
    if run.cpu.as_secs_f64() * margin > timing.limit.as_secs_f64() {
        let warning = Remark::general(CheckStatus::Warning, format!("{warning}: {summary}"));
        near.insert(0, warning);
    }
    Check::made(Topic::TimeLimit, summary, near)
}
