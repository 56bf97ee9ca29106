//! The solutions that come with a problem, and what each must get.

mod domjudge;
mod folders;
mod glob;
mod grader;
mod outcomes;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub(super) use domjudge::tagged;
pub(super) use folders::{Found, found_in, partial};
pub(crate) use glob::Glob;
pub(crate) use grader::Grader;
pub(super) use grader::{Blame, GroupGrader};
pub(crate) use outcomes::Outcomes;

use super::error::ProblemError;
use super::{Format, Packaged, Problem, icpc, polygon};

#[derive(Debug, Default)]
pub(crate) struct KnownSolutions {
    /// Those with the same label are together.
    pub solutions: Vec<Known>,
    /// Canonical. What holds them, if that is `submissions/`.
    pub folder: Option<PathBuf>,
    /// Names the solutions of which nothing is demanded, and says why.
    pub unchecked: Option<String>,
    /// One sentence for each rule that applies to nothing.
    pub idle_rules: Vec<String>,
    /// For the solutions that have an `overall`.
    pub grader: Grader,
}

#[derive(Clone, Debug)]
pub(crate) struct Known {
    /// Its folder or tag, a `/` and its file's name.
    pub id: String,
    pub program: Packaged,
    /// Every one must be met.
    pub demands: Vec<Demand>,
    /// Where a label speaks of the verdict on the whole solution, those that it allows. One of
    /// them excuses what `demands` ask of single cases, which a lazy judge never ran.
    pub overall: Option<Outcomes>,
}

/// What a solution must get on some of the cases.
#[derive(Clone, Debug)]
pub(crate) struct Demand {
    /// Who asks, for messages: "wrong_answer/".
    pub origin: String,
    /// Absent for all the cases.
    pub cases: Option<Glob>,
    /// Every case must have one of these.
    pub permitted: Outcomes,
    /// Some case must have one of these.
    pub required: Outcomes,
    /// Of each group that `cases` names, or else of the whole solution.
    pub score: Option<ScoreDemand>,
    /// The checker must say this on some case.
    pub message: Option<String>,
    pub bound: Option<Bound>,
}

#[derive(Clone, Debug)]
pub(crate) enum ScoreDemand {
    Within(RangeInclusive<f64>),
    AboveZero,
    ShortOfBest,
}

/// What the slowest of a demand's cases says of the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    /// The limit lies well above it.
    Lower,
    /// The limit lies well below it.
    Upper,
}

impl Problem {
    /// Read on demand, since most commands have no use for them.
    pub(crate) fn known_solutions(&self) -> Result<KnownSolutions, ProblemError> {
        let read = || {
            let icpc = match self.package.as_ref().map(|package| package.format) {
                None => return folders::native(self),
                Some(Format::Polygon) => return polygon::solutions(&self.folder),
                Some(Format::IcpcLegacy) => folders::legacy(self)?,
                Some(Format::Icpc2025) => icpc::submissions::read(self)?,
            };
            let grader = icpc::overall::grader(self)?;
            Ok(KnownSolutions { grader, ..icpc })
        };
        read().map_err(|error| self.as_shown(error))
    }

    /// Names the zip in place of the folder that it was unpacked into.
    pub(super) fn as_shown(&self, error: ProblemError) -> ProblemError {
        match self.zipped.as_ref().zip(self.unpacked.as_ref()) {
            Some((zip, unpacked)) => ProblemError::InsideZip {
                zip: self.shown(zip),
                unpacked: unpacked.folder.clone(),
                error: Box::new(error),
            },
            None => error,
        }
    }
}

impl Known {
    /// Its folder or tag, and its own name.
    pub(crate) fn label_and_name(&self) -> (&str, &str) {
        self.id.split_once('/').unwrap_or(("", &self.id))
    }

    /// Whether it must pass every case.
    pub(crate) fn is_right(&self) -> bool {
        let passes = |demand: &Demand| Outcomes::PASSED.covers(demand.permitted);
        (self.demands.iter()).any(|demand| demand.cases.is_none() && passes(demand))
    }

    /// The demands that some case fail.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Demand> {
        self.demands.iter().filter(|demand| {
            demand.sought().meets(Outcomes::ANY) && !demand.sought().covers(Outcomes::ACCEPTED)
        })
    }

    pub(crate) fn bounding(&self, bound: Bound) -> impl Iterator<Item = &Demand> {
        (self.demands.iter()).filter(move |demand| demand.bound == Some(bound))
    }

    /// Whether the time limit must leave room for its run on this case.
    pub(crate) fn needs_time_for(&self, case: &str) -> bool {
        self.bounding(Bound::Lower)
            .any(|demand| demand.applies_to(case))
    }
}

impl Demand {
    /// Of all the cases, and of nothing but their verdicts.
    pub(super) fn new(origin: String, permitted: Outcomes, required: Outcomes) -> Self {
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

    pub(crate) fn applies_to(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|glob| glob.covers(case))
    }

    /// What some case must have, given what all may.
    pub(crate) fn sought(&self) -> Outcomes {
        self.required.among(self.permitted)
    }
}
