//! A package's own way of scoring: groups within groups, each with its rule.

mod key;
mod scorer;

use self::scorer::Scorer;
use crate::problem::{Credit, CreditError, share_of};

/// Points may be off by this much, since validators print few decimals.
const TOLERANCE: f64 = 1e-6;

#[derive(Debug)]
pub struct Tree {
    /// Each branch follows those that it holds or requires, so the last is the whole problem.
    branches: Vec<Branch>,
    /// What each case earns, by its `index`.
    case_scorings: Vec<CaseScoring>,
}

#[derive(Debug)]
pub struct Branch {
    /// The name of the group that the branch's own cases form, if it has any.
    pub name: String,
    pub items: Vec<Item>,
    pub aggregate: Aggregate,
    pub passes: PassRule,
    /// Whether the items after a failed one earn nothing.
    pub stops_at_failure: bool,
    /// An item that gives no points, and matters only if its failure stops the rest.
    pub ignored: Option<usize>,
    /// Branches that must pass before this one earns anything.
    pub requires: Vec<usize>,
    /// The least and the greatest score. Passing with any other is a judge error.
    pub range: (f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    /// A case's `index`.
    Case(usize),
    Branch(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    Sum,
    Average,
    Min,
    Max,
    /// The branch earns these points if it passes, and otherwise none.
    AllOrNothing(f64),
    /// The branch earns these points times the least of its items, which are fractions.
    TimesMin(f64),
    /// The branch earns these points times the product of its items, which are fractions.
    TimesProduct(f64),
}

/// When a branch passes, given which of its items do. A partial score is a pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PassRule {
    IfAll,
    IfAny,
    Always,
}

/// What one case earns.
#[derive(Clone, Copy, Debug)]
pub struct CaseScoring {
    /// The points for a pass with no score reported.
    pub full: f64,
    pub failed: f64,
    pub reported: ReportedScore,
}

/// What becomes of a score that a checker reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReportedScore {
    Ignored,
    Forbidden,
    UpToFull,
    /// Any number counts as it is. One below `par` is partial credit.
    Free {
        par: Option<f64>,
    },
}

/// What a run earned.
pub struct TreeScore {
    pub points: f64,
    /// The score of each branch that had a case of its own in the run.
    pub shares: Vec<Option<BranchScore>>,
    /// Why the package rules this score out, if it does.
    pub fault: Option<String>,
}

/// What a branch's own cases add to the total, unless a minimum or maximum is taken above it.
#[derive(Clone, Copy, Default)]
pub struct BranchScore {
    pub points: f64,
    /// The branch whose failed case made these worthless.
    pub blocked_by: Option<usize>,
}

impl CaseScoring {
    pub fn new(full: f64, reported: ReportedScore) -> Self {
        Self {
            full,
            failed: 0.0,
            reported,
        }
    }

    /// The fraction of the case's worth that `credit` is. See [`super::Problem::share`].
    pub fn share(self, credit: Credit) -> Result<f64, CreditError> {
        match (credit, self.reported) {
            (Credit::Nothing, _) => Ok(0.0),
            (Credit::Full, _) | (_, ReportedScore::Ignored) => Ok(1.0),
            (_, ReportedScore::Forbidden) => Err(CreditError::PassFailGroup),
            (Credit::Share(share), _) => Ok(share),
            (Credit::Points(points), ReportedScore::UpToFull) => share_of(points, self.full),
            (Credit::Points(points), ReportedScore::Free { par }) => Ok(match par {
                Some(par) if par > 0.0 && points < par - TOLERANCE => (points / par).max(0.0),
                _ => 1.0,
            }),
        }
    }

    fn points(self, credit: Credit) -> f64 {
        match (credit, self.reported) {
            (Credit::Nothing, _) => self.failed,
            (Credit::Points(points), ReportedScore::Free { .. }) => points,
            _ => self.full * self.share(credit).unwrap_or(0.0),
        }
    }
}

impl Branch {
    pub fn new(name: &str, aggregate: Aggregate) -> Self {
        Self {
            name: name.to_owned(),
            items: Vec::new(),
            aggregate,
            passes: PassRule::IfAll,
            stops_at_failure: false,
            ignored: None,
            requires: Vec::new(),
            range: (f64::NEG_INFINITY, f64::INFINITY),
        }
    }
}

impl Aggregate {
    /// Combines the points of some or all of a branch's `count` items.
    fn of(self, points: impl Iterator<Item = f64>, count: usize, passed: bool) -> f64 {
        match self {
            Self::Sum => points.sum(),
            Self::Average => points.sum::<f64>() / count.max(1) as f64,
            Self::Min => points.reduce(f64::min).unwrap_or(0.0),
            Self::Max => points.reduce(f64::max).unwrap_or(0.0),
            Self::AllOrNothing(points) if passed => points,
            Self::AllOrNothing(_) => 0.0,
            Self::TimesMin(worth) => worth * points.reduce(f64::min).unwrap_or(0.0),
            Self::TimesProduct(worth) => worth * points.product::<f64>(),
        }
    }
}

impl Tree {
    pub fn new(cases: usize) -> Self {
        Self {
            branches: Vec::new(),
            case_scorings: vec![CaseScoring::new(0.0, ReportedScore::Ignored); cases],
        }
    }

    pub fn add_case(&mut self, case: usize, scoring: CaseScoring) -> Item {
        self.case_scorings[case] = scoring;
        Item::Case(case)
    }

    pub fn add(&mut self, branch: Branch) -> Item {
        self.branches.push(branch);
        Item::Branch(self.branches.len() - 1)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.branches.iter().position(|branch| branch.name == name)
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// What each case earns, by its `index`.
    pub fn case_scorings(&self) -> &[CaseScoring] {
        &self.case_scorings
    }

    /// The name of each case's branch, by the case's `index`.
    pub fn groups_of_cases(&self) -> Vec<&str> {
        let mut names = vec![""; self.case_scorings.len()];
        for branch in &self.branches {
            for item in &branch.items {
                if let Item::Case(case) = *item {
                    names[case] = &branch.name;
                }
            }
        }
        names
    }

    /// The best score on the whole problem, which may be infinite.
    pub fn most(&self) -> f64 {
        self.best(|_| true).points
    }

    /// Whether the problem and each of its groups have a best score.
    pub fn is_bounded(&self) -> bool {
        let best = self.best(|_| true);
        let shares = best.shares.iter().flatten().map(|share| share.points);
        shares.chain([best.points]).all(f64::is_finite)
    }

    /// Scores a run. `credits` goes by a case's `index`, and has `None` for one that wasn't run.
    pub fn outcome(&self, credits: &[Option<Credit>]) -> TreeScore {
        let earned = |case: usize| {
            let credit = credits[case]?;
            Some((
                self.case_scorings[case].points(credit),
                credit != Credit::Nothing,
            ))
        };
        Scorer::score(self, &earned, false)
    }

    /// The best possible score on the cases whose `index` satisfies `is_run`.
    pub fn best(&self, is_run: impl Fn(usize) -> bool) -> TreeScore {
        let earned = |case: usize| {
            let points = match self.case_scorings[case].reported {
                ReportedScore::Free { .. } => f64::INFINITY,
                _ => self.case_scorings[case].full,
            };
            is_run(case).then_some((points, true))
        };
        Scorer::score(self, &earned, true)
    }
}
