//! Turns what each case earned into points.

use super::groups::Scoring;
use super::{Credit, Problem};

/// The points of one run. The maximum covers only the cases that were part of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Score {
    pub points: f64,
    pub max_points: f64,
    /// The groups that had a case in the run.
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroupScore {
    /// An index into the problem's groups.
    pub group: usize,
    pub points: f64,
    pub max_points: f64,
    /// A group with a failed case that this one requires, directly or through others.
    pub blocked_by: Option<usize>,
}

/// What scoring must know of the whole problem, whichever cases are kept.
#[derive(Debug)]
pub(super) struct Weights {
    /// The number of cases in each group.
    pub sizes: Vec<usize>,
    /// The points of each case that has no group.
    pub ungrouped_case: f64,
    /// Every group, each after those it requires.
    pub order: Vec<usize>,
    /// Says which cases earn nothing because no group gives them points.
    pub unpriced: Option<String>,
}

#[derive(Clone, Copy)]
struct Tally {
    run: usize,
    sum: f64,
    worst: f64,
}

impl Problem {
    /// A sentence on the cases that problem.toml's points leave out, if there are any.
    pub(crate) fn unpriced_cases(&self) -> Option<&str> {
        self.weights.unpriced.as_deref()
    }

    /// `earned` gives what `cases[i]` earned, or `None` if it is no part of the run.
    /// A case skipped after a failure is part of the run, and earned nothing.
    pub(crate) fn score(&self, earned: impl Fn(usize) -> Option<Credit>) -> Score {
        let mut ungrouped = Tally {
            run: 0,
            sum: 0.0,
            worst: 1.0,
        };
        let mut tallies = vec![ungrouped; self.groups.len()];
        for (index, case) in self.cases.iter().enumerate() {
            let Some(earned) = earned(index) else {
                continue;
            };
            let fraction = self.share(Some(case), earned).unwrap_or(0.0);
            let tally = case.group.map_or(&mut ungrouped, |g| &mut tallies[g]);
            tally.run += 1;
            tally.sum += fraction;
            tally.worst = tally.worst.min(fraction);
        }

        let mut blockers = vec![None; self.groups.len()];
        for &group in &self.weights.order {
            blockers[group] = self.groups[group].requires.iter().find_map(|&required| {
                let failed = tallies[required].worst < 1.0;
                failed.then_some(required).or(blockers[required])
            });
        }

        let mut points = ungrouped.sum * self.weights.ungrouped_case;
        let mut max_points = ungrouped.run as f64 * self.weights.ungrouped_case;
        let mut groups = Vec::new();
        for (index, (group, tally)) in self.groups.iter().zip(tallies).enumerate() {
            if tally.run == 0 {
                continue;
            }
            let most = group.points * (tally.run as f64 / self.weights.sizes[index] as f64);
            let fraction = match group.scoring {
                _ if blockers[index].is_some() => 0.0,
                Scoring::Each => tally.sum / tally.run as f64,
                Scoring::All => tally.worst,
            };
            points += most * fraction;
            max_points += most;
            groups.push(GroupScore {
                group: index,
                points: without_dust(most * fraction),
                max_points: without_dust(most),
                blocked_by: blockers[index],
            });
        }
        Score {
            points: without_dust(points),
            max_points: without_dust(max_points),
            groups,
        }
    }
}

/// Seven sevenths of 100 must be 100. Adding zero turns -0 into 0.
fn without_dust(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}
