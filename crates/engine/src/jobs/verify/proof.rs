//! Stops a slow solution once it has failed as its label says it must.

use std::collections::HashSet;
use std::time::Duration;

use grader_model::{Bound, Case, CaseResult, KnownSolution, Requirement, Verdict, VerdictSet};

use super::requirements::verdict_set;

/// A wrong solution should be caught by two cases, and the check of coverage needs to see both.
const CATCHES_NEEDED: usize = 2;

/// What one solution's results have shown so far, taken in the cases' order.
pub struct Proof {
    /// Each requirement, and how many cases have had a verdict that it asks for.
    requirements: Vec<(Requirement, usize)>,
    /// A quick solution is run to its end, since that costs little and gives its exact score.
    time_left: Duration,
    failed_groups: HashSet<Option<usize>>,
}

impl Proof {
    /// Gives `None` for a solution of which something is required that only all the cases can show.
    pub(super) fn of(known: &KnownSolution, time_limit: Duration) -> Option<Self> {
        let needs_all = |rule: &Requirement| {
            rule.score.is_some() || rule.message.is_some() || rule.bound == Some(Bound::Lower)
        };
        (known.required_failures().next().is_some() && !known.requirements.iter().any(needs_all))
            .then(|| Self {
                requirements: known
                    .requirements
                    .iter()
                    .map(|rule| (rule.clone(), 0))
                    .collect(),
                time_left: time_limit,
                failed_groups: HashSet::new(),
            })
    }

    /// Whether a case can be left out. Every group is still run until it fails, so that it has a verdict.
    pub(crate) fn skips(&self, case: &Case) -> bool {
        let is_met = |(rule, catches): &(Requirement, usize)| {
            (rule.required == VerdictSet::ANY || *catches >= CATCHES_NEEDED)
                && !(rule.cases.is_some()
                    && rule.required == VerdictSet::ANY
                    && rule.applies_to(&case.name))
        };
        self.time_left.is_zero()
            && groups_of(case).all(|group| self.failed_groups.contains(&group))
            && self.requirements.iter().all(is_met)
    }

    pub(crate) fn record(&mut self, case: &Case, result: &CaseResult) {
        let used = match result.verdict {
            Verdict::TimeLimit => Duration::MAX,
            _ => result.usage.map_or(Duration::ZERO, |usage| usage.cpu),
        };
        self.time_left = self.time_left.saturating_sub(used);
        if result.verdict.is_failure() {
            self.failed_groups.extend(groups_of(case));
        }
        for (rule, catches) in &mut self.requirements {
            *catches += usize::from(
                rule.applies_to(&case.name)
                    && rule.wanted_verdicts().meets(verdict_set(result.verdict)),
            );
        }
    }
}

/// The groups that a case counts in. The cases that have none form one of their own.
fn groups_of(case: &Case) -> impl Iterator<Item = Option<usize>> {
    [case.group]
        .into_iter()
        .chain(case.also_in.iter().copied().map(Some))
}
