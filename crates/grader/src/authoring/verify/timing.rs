//! Suggests a time limit from the right solutions' times.

use std::time::Duration;

use super::{Check, Remark, Standing, Topic};
use crate::judge::{Judge, Submission, Verdict, show_limit, show_time};

/// The legacy ICPC format's `time_multiplier`.
const MULTIPLIER: u32 = 5;
/// With less room than this, a slower machine fails a right solution.
const LEAST_MARGIN: u32 = 2;

/// The slowest run of a right solution.
pub(crate) struct Timing {
    solution: String,
    case: Box<str>,
    cpu: Duration,
    limit: Duration,
}

impl Timing {
    /// Solutions in a language that has a limit of its own say nothing of the problem's.
    pub(super) fn of<'a>(
        judge: &Judge,
        right: impl IntoIterator<Item = &'a Submission>,
    ) -> Option<Self> {
        let has_own_limit = |name: &str| {
            judge
                .languages
                .named(name)
                .is_ok_and(|language| language.time.is_some())
        };
        let is_telling = |solution: &&Submission| {
            solution.verdict == Verdict::Accepted
                && !solution.language.as_deref().is_some_and(has_own_limit)
        };
        let slowest = |solution: &Submission| {
            let times = solution
                .cases
                .iter()
                .filter_map(|case| Some((case.usage?.cpu, &case.name)));
            let (cpu, case) = times.max()?;
            Some(Self {
                solution: solution.id.clone(),
                case: case.clone(),
                cpu,
                limit: solution.limits?.time,
            })
        };
        right
            .into_iter()
            .filter(is_telling)
            .filter_map(slowest)
            .max_by_key(|timing| timing.cpu)
    }

    /// In whole seconds.
    pub(crate) fn suggestion(&self) -> Duration {
        Duration::from_secs_f64((self.cpu * MULTIPLIER).as_secs_f64().ceil().max(1.0))
    }
}

pub(super) fn check(timing: Option<&Timing>) -> Check {
    let Some(
        timing @ Timing {
            solution,
            case,
            cpu,
            limit,
        },
    ) = timing
    else {
        return Check::skipped(Topic::TimeLimit, "no right solution was timed");
    };
    let summary = format!(
        "{} suggested (now {}); the slowest right run is {}, by {solution} on {case}",
        show_limit(timing.suggestion()),
        show_limit(*limit),
        show_time(*cpu),
    );
    let is_tight = *cpu * LEAST_MARGIN > *limit;
    let warning = is_tight.then(|| {
        Remark::general(
            Standing::Warning,
            format!("over half the limit is used: {summary}"),
        )
    });
    Check::made(Topic::TimeLimit, summary, warning.into_iter().collect())
}
