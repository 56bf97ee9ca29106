//! The solutions that come with a problem, and what each must get.

mod glob;
mod grader;
mod verdict_set;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use glob::Glob;
pub use grader::{VerdictGroup, VerdictMode, VerdictTree};
pub use verdict_set::VerdictSet;

use super::PackagedProgram;

#[derive(Debug, Default)]
pub struct KnownSolutions {
    /// The solutions, grouped by label.
    pub solutions: Vec<KnownSolution>,
    /// The canonical path of `submissions/`, if the solutions are there.
    pub folder: Option<PathBuf>,
    /// Names the solutions of which nothing is required, and says why.
    pub unchecked: Option<String>,
    /// One sentence for each rule that applies to nothing.
    pub unused_rules: Vec<String>,
    /// How the cases' verdicts combine, for the solutions that have an `overall`.
    pub grader: VerdictTree,
}

#[derive(Clone, Debug)]
pub struct KnownSolution {
    /// The solution's folder or tag, a `/` and its file's name.
    pub id: String,
    pub program: PackagedProgram,
    /// The requirements, all of which must be met.
    pub requirements: Vec<Requirement>,
    /// The verdicts that the label allows for the whole solution, if it says. Getting one excuses
    /// `requirements` on the cases that a judge which stops at the first failure would never run.
    pub overall: Option<VerdictSet>,
}

/// What a solution must get on some of the cases.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Where the requirement comes from, for messages, such as "wrong_answer/".
    pub origin: String,
    /// The cases that the requirement applies to. `None` stands for all.
    pub cases: Option<Glob>,
    /// The verdicts that a case may have.
    pub permitted: VerdictSet,
    /// The verdicts of which some case must have one.
    pub required: VerdictSet,
    /// The score required of each group that `cases` names, or else of the whole solution.
    pub score: Option<ScoreRequirement>,
    /// Text that the checker must print on some case.
    pub message: Option<String>,
    pub bound: Option<Bound>,
}

#[derive(Clone, Debug)]
pub enum ScoreRequirement {
    Within(RangeInclusive<f64>),
    AboveZero,
    ShortOfBest,
}

/// Points that problem.toml requires of a known solution, in one group or in all.
#[derive(Clone, Debug)]
pub struct DeclaredScore {
    pub solution: String,
    pub group: Option<String>,
    pub points: RangeInclusive<f64>,
}

/// What the slowest of a requirement's cases says of the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The limit lies well above that time.
    Lower,
    /// The limit lies well below that time.
    Upper,
}

impl KnownSolution {
    /// The solution's folder or tag, and its own name.
    pub fn label_and_name(&self) -> (&str, &str) {
        self.id.split_once('/').unwrap_or(("", &self.id))
    }

    /// Whether `name` is the solution's id, or its own name with or without the extension.
    pub fn is_called(&self, name: &str) -> bool {
        let (own, name) = (self.label_and_name().1, name.trim_end_matches('/'));
        name == self.id || name == own || own.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
    }

    /// Whether the solution must pass every case.
    pub fn is_right(&self) -> bool {
        let mut all = self.requirements.iter();
        all.any(|each| each.cases.is_none() && VerdictSet::PASSED.covers(each.permitted))
    }

    /// The requirements that some case must fail.
    pub fn required_failures(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(|each| {
            let wanted = each.wanted_verdicts();
            wanted.meets(VerdictSet::ANY) && !wanted.covers(VerdictSet::ACCEPTED)
        })
    }

    /// The requirements that put this bound on the time limit.
    pub fn bounding(&self, bound: Bound) -> impl Iterator<Item = &Requirement> {
        let all = self.requirements.iter();
        all.filter(move |each| each.bound == Some(bound))
    }

    /// Whether the time limit must leave room for the solution's run on this case.
    pub fn needs_time_for(&self, case: &str) -> bool {
        self.bounding(Bound::Lower)
            .any(|each| each.applies_to(case))
    }
}

impl Requirement {
    /// A requirement on the verdicts of all the cases, and on nothing else.
    pub fn new(origin: String, permitted: VerdictSet, required: VerdictSet) -> Self {
        Self {
            origin,
            cases: None,
            permitted,
            required,
            score: None,
            message: None,
            bound: None,
        }
    }

    pub fn applies_to(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|glob| glob.covers(case))
    }

    /// The verdicts that are both required and permitted.
    pub fn wanted_verdicts(&self) -> VerdictSet {
        self.required.among(self.permitted)
    }
}
