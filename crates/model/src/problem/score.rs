//! Turns what each case earned into points.

use std::collections::HashMap;

use grader_files::Key;
use serde::{Deserialize, Serialize};

use super::group::Scoring;
use super::{Case, Credit, Problem};
use crate::tree::{Aggregate, Branch, CaseScoring, Tree};

/// The points of one run. The maximum covers only the cases that were part of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub points: f64,
    pub max_points: f64,
    /// The groups that had a case in the run.
    pub groups: Vec<GroupScore>,
    /// Why the package rules this score out, which is JE.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupScore {
    /// An index into the problem's groups.
    pub group: usize,
    pub points: f64,
    pub max_points: f64,
    /// A group with a failed case that this one requires, directly or through others.
    pub blocked_by: Option<usize>,
}

/// What scoring must know of the whole problem, whichever cases are kept.
#[derive(Debug, Default)]
pub struct Weights {
    /// For each group, what its cases with no points of their own share.
    pub shared: Vec<SharedPoints>,
    /// The points of each case that has no group and no points of its own.
    pub ungrouped_case: f64,
    /// If this is set, the cases that have no group are worth this in all, and each failure takes
    /// its case's points from it, down to zero.
    pub deducted_from: Option<f64>,
    /// Every group, each after those it requires.
    pub order: Vec<usize>,
    /// Says which cases earn nothing because no group gives them points.
    pub without_points: Option<String>,
    /// What each case of a scoring package earns, by its `index`. Other problems have none.
    pub case_scorings: Vec<CaseScoring>,
    /// A package's own scoring, with the group of each branch. It overrules the fields above.
    pub tree: Option<(Tree, Vec<Option<usize>>)>,
    /// The number of decimals that the total is rounded to, if it is rounded.
    pub decimals: Option<u8>,
}

/// Points that some cases share equally.
#[derive(Clone, Copy, Debug, Default)]
pub struct SharedPoints {
    pub points: f64,
    pub cases: usize,
}

/// What the cases of one group earned.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The lowest fraction earned. It is absent if no case was part of the run.
    worst: Option<f64>,
    /// The product of the fractions earned. It is absent if `worst` is.
    product: Option<f64>,
    /// The number of cases that share points, and the sum of the fractions that they earned.
    sharing: usize,
    fractions: f64,
    /// The worth of the cases with points of their own, and what they earned of it.
    own_points: f64,
    own_earned: f64,
}

impl Tally {
    fn add(&mut self, fraction: f64, own_points: Option<f64>) {
        self.worst = Some(self.worst.unwrap_or(1.0).min(fraction));
        self.product = Some(self.product.unwrap_or(1.0) * fraction);
        if let Some(points) = own_points {
            self.own_points += points;
            self.own_earned += points * fraction;
        } else {
            self.sharing += 1;
            self.fractions += fraction;
        }
    }
}

impl Problem {
    /// A sentence on the cases that problem.toml's points leave out, if there are any.
    pub fn cases_without_points(&self) -> Option<&str> {
        self.weights.without_points.as_deref()
    }

    /// A hash of the scoring that the groups don't tell. Shards store it.
    pub fn scoring_key(&self) -> Option<String> {
        let mut key = Key::default();
        for case in &self.weights.case_scorings {
            case.add_to(&mut key);
        }
        if let Some((tree, _)) = &self.weights.tree {
            tree.add_to(&mut key);
        }
        if let Some(total) = self.weights.deducted_from {
            key.add("deducted from").add(total.to_string());
        }
        if let Some(decimals) = self.weights.decimals {
            key.add("decimals").add([decimals]);
        }
        if let Some(better) = self.better {
            key.add(better.name());
        }
        for case in &self.cases {
            for &group in &case.also_in {
                key.add(&*case.name)
                    .add("also in")
                    .add(&self.groups[group].name);
            }
            if let Some(points) = case.points {
                key.add(&*case.name).add(points.to_string());
            }
        }
        (!key.is_empty()).then(|| key.finish())
    }

    /// Scores a run. `earned` gives what `cases[i]` earned, or `None` if it is no part of the run.
    /// A case skipped after a failure is part of the run, and earned nothing.
    pub fn score(&self, earned: impl Fn(usize) -> Option<Credit>) -> Score {
        // An objective's value is no number of points.
        let earned = |index| match earned(index) {
            Some(Credit::Points(_)) if self.better.is_some() => Some(Credit::Full),
            credit => credit,
        };
        let mut score = match &self.weights.tree {
            Some((tree, group_of)) => self.score_in_tree(tree, group_of, earned),
            None => self.score_by_groups(earned),
        };
        if let Some(decimals) = self.weights.decimals.map(usize::from) {
            for total in [&mut score.points, &mut score.max_points] {
                // Formatting rounds a tie to the even digit.
                *total = format!("{total:.decimals$}").parse().unwrap_or(*total);
            }
        }
        score
    }

    fn score_by_groups(&self, earned: impl Fn(usize) -> Option<Credit>) -> Score {
        let mut ungrouped = Tally::default();
        let mut tallies = vec![ungrouped; self.groups.len()];
        for (index, case) in self.cases.iter().enumerate() {
            let Some(earned) = earned(index) else {
                continue;
            };
            let fraction = self.share_of_worth(Some(case), earned).unwrap_or(0.0);
            let tally = case.group.map_or(&mut ungrouped, |g| &mut tallies[g]);
            tally.add(fraction, case.points);
            for &group in &case.also_in {
                tallies[group].add(fraction, None);
            }
        }

        let mut blockers = vec![None; self.groups.len()];
        for &group in &self.weights.order {
            blockers[group] = self.groups[group].requires.iter().find_map(|&required| {
                let failed = tallies[required].worst.is_some_and(|worst| worst < 1.0);
                failed.then_some(required).or(blockers[required])
            });
        }

        let mut points = ungrouped.fractions * self.weights.ungrouped_case + ungrouped.own_earned;
        let mut max_points =
            ungrouped.sharing as f64 * self.weights.ungrouped_case + ungrouped.own_points;
        if let Some(total) = self.weights.deducted_from {
            let is_ungrouped = |case: &Case| case.group.is_none();
            let mut cases = self.cases.iter().enumerate();
            let is_whole = !self.left_out.iter().any(is_ungrouped)
                && cases.all(|(index, case)| !is_ungrouped(case) || earned(index).is_some());
            let most = if is_whole {
                total
            } else {
                total.min(max_points)
            };
            (points, max_points) = ((most - (max_points - points)).max(0.0), most);
        }
        let mut groups = Vec::new();
        for (index, (group, tally)) in self.groups.iter().zip(tallies).enumerate() {
            let Some(worst) = tally.worst else { continue };
            let SharedPoints { points: all, cases } = self.weights.shared[index];
            let shared = all * (tally.sharing as f64 / cases.max(1) as f64);
            let most = shared + tally.own_points;
            let earned = match group.scoring {
                _ if blockers[index].is_some() => 0.0,
                Scoring::Each => {
                    shared * (tally.fractions / tally.sharing.max(1) as f64) + tally.own_earned
                }
                Scoring::All => most * worst,
                Scoring::Product => most * tally.product.unwrap_or(0.0),
            };
            points += earned;
            max_points += most;
            groups.push(GroupScore {
                group: index,
                points: round_points(earned),
                max_points: round_points(most),
                blocked_by: blockers[index],
            });
        }
        Score {
            points: round_points(points),
            max_points: round_points(max_points),
            groups,
            fault: None,
        }
    }

    /// The score of a program that never ran. It lacks even what a package gives for a failed case.
    pub fn no_score(&self) -> Score {
        let mut score = self.score(|_| Some(Credit::Nothing));
        (score.points, score.fault) = (0.0, None);
        score.groups.iter_mut().for_each(|group| group.points = 0.0);
        score
    }

    fn score_in_tree(
        &self,
        tree: &Tree,
        group_of: &[Option<usize>],
        earned: impl Fn(usize) -> Option<Credit>,
    ) -> Score {
        let mut credits = vec![None; tree.case_scorings().len()];
        for (index, case) in self.cases.iter().enumerate() {
            credits[case.index] = earned(index);
        }
        let outcome = tree.outcome(&credits);
        let best = tree.best(|case| credits[case].is_some());
        let group_score = |branch: usize| {
            let share = outcome.shares[branch]?;
            Some(GroupScore {
                group: group_of[branch]?,
                points: round_points(share.points),
                max_points: round_points(best.shares[branch]?.points),
                blocked_by: share.blocked_by.and_then(|blocker| group_of[blocker]),
            })
        };
        let mut groups = Vec::from_iter((0..group_of.len()).filter_map(group_score));
        groups.sort_by_key(|score| score.group);
        Score {
            points: round_points(outcome.points),
            max_points: round_points(best.points),
            groups,
            fault: outcome.fault,
        }
    }

    /// Makes `tree` give the marks. Each group takes its terms from the branch of its name.
    pub fn score_by(&mut self, tree: Tree) {
        let names = self.groups.iter().map(|group| &*group.name);
        let index: HashMap<&str, usize> = names.zip(0..).collect();
        let group_of_branch = |branch: &Branch| index.get(&*branch.name).copied();
        let group_of = Vec::from_iter(tree.branches().iter().map(group_of_branch));
        let best = tree.best(|_| true);
        for ((branch, group), share) in tree.branches().iter().zip(&group_of).zip(best.shares) {
            let (Some(group), Some(share)) = (group, share) else {
                continue;
            };
            let group = &mut self.groups[*group];
            group.points = round_points(share.points);
            let required = branch.requires.iter();
            group.requires = required.filter_map(|&other| group_of[other]).collect();
            group.scoring = match branch.aggregate {
                Aggregate::Min | Aggregate::AllOrNothing(_) | Aggregate::TimesMin(_) => {
                    Scoring::All
                }
                Aggregate::TimesProduct(_) => Scoring::Product,
                Aggregate::Sum | Aggregate::Average | Aggregate::Max => group.scoring,
            };
        }
        self.weights.tree = Some((tree, group_of));
    }
}

/// Rounds away floating-point error, so that seven sevenths of 100 is 100. Adding 0 turns -0 into 0.
pub fn round_points(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}
