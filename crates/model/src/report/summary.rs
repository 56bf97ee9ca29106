//! What the report keeps of the problem. It names no file.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::evidence::Sample;
use crate::encoding::is_default;
use crate::marks::MarkingRules;
use crate::problem::{
    Better, Case, Comparison, Dialect, Group, GroupScore, Mode, Problem, Protocols, Score,
    Tolerance,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProblemSummary {
    pub name: String,
    /// Where the problem lies in a folder of many, if it was found there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Option<String>,
    /// The problems of a homework. Their cases, one problem after another, are this summary's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parts: Vec<ProblemSummary>,
    #[serde(with = "StoredComparison")]
    pub comparison: Comparison,
    #[serde(default, skip_serializing_if = "Protocols::is_none")]
    pub protocols: Protocols,
    pub groups: Vec<Group>,
    pub cases: Vec<CaseSummary>,
    /// How many of the problem's cases were no part of the run.
    pub left_out: usize,
    /// The score of a submission that earns nothing.
    pub unearned: Score,
    #[serde(default, skip_serializing_if = "is_default")]
    pub marking: MarkingRules,
    /// Set if the checker gives each output a score with no maximum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub better: Option<Better>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseSummary {
    pub name: Arc<str>,
    /// An index into the groups.
    pub group: Option<usize>,
    /// The further groups that the case counts in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub also_in: Box<[usize]>,
    /// The start of the input. It is read for every case of a class, and otherwise only for failed cases.
    #[serde(flatten, with = "StoredInput")]
    pub input: Sample,
    /// The start of the stored answer, which is read when the input is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<Sample>,
    /// Whether the case is kept out of students' feedback, if its group doesn't decide that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: Option<bool>,
    /// What a student who fails the case is told, even if it is hidden.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<Arc<str>>,
    /// Whether the case is something other than a run on an input, such as a unit test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_no_input: bool,
    /// What the program is given besides its input, if anything. It is read when the input is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub command: Option<Box<CaseCommand>>,
    /// A time limit in place of the submission's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_limit: Option<Duration>,
}

/// What a person needs, besides the input, to repeat a case by hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseCommand {
    pub args: Vec<String>,
    pub shell: Option<String>,
    /// The name and the start of each file in the working folder.
    pub files: Vec<(String, Sample)>,
}

/// `Comparison` deserialises as problem.toml writes it, which can't state a package's rules.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Comparison")]
pub(super) struct StoredComparison {
    mode: Mode,
    float_tolerance: Option<Tolerance>,
    ignore_case: bool,
    dialect: Dialect,
    absolute_tolerance: Option<Tolerance>,
    relative_tolerance: Option<Tolerance>,
    #[serde(default, skip_serializing_if = "is_default")]
    at_end: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    by_line: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Sample")]
struct StoredInput {
    #[serde(rename = "input_base64", with = "crate::encoding::base64")]
    bytes: Vec<u8>,
    #[serde(rename = "input_size")]
    size: u64,
}

impl CaseSummary {
    /// A summary whose input and files have not been read.
    pub fn of(case: &Case) -> Self {
        Self {
            name: Arc::clone(&case.name),
            group: case.group,
            also_in: case.also_in.clone(),
            input: Sample::default(),
            answer: None,
            command: None,
            time_limit: None,
            hidden: case.hidden,
            hint: case.hint.clone(),
            has_no_input: !case.kind.has_outputs(),
        }
    }

    /// Every group that the case counts in.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.group.iter().chain(&self.also_in).copied()
    }

    /// The summary of an input that is no case, such as a generated one.
    pub fn of_input(input: Sample) -> Self {
        Self {
            input,
            ..Self::default()
        }
    }
}

impl ProblemSummary {
    /// A summary whose inputs have not been read.
    pub fn of(problem: &Problem) -> Self {
        Self {
            name: problem.name.clone(),
            path: None,
            parts: Vec::new(),
            comparison: problem.common_rules().comparison,
            protocols: problem.protocols(),
            groups: problem.groups.clone(),
            cases: problem.cases.iter().map(CaseSummary::of).collect(),
            left_out: problem.left_out.len(),
            unearned: problem.no_score(),
            marking: problem.marking.clone(),
            better: problem.better,
        }
    }

    /// The problem's path among many, or else its name.
    pub fn label(&self) -> &str {
        self.path.as_ref().unwrap_or(&self.name)
    }

    pub fn group_of(&self, case: &CaseSummary) -> Option<&Group> {
        Some(&self.groups[case.group?])
    }

    pub fn is_hidden(&self, case: &CaseSummary) -> bool {
        let of_group = || self.group_of(case).is_some_and(|group| group.hidden);
        case.hidden.unwrap_or_else(of_group)
    }

    /// Whether every group that `score` refers to exists. Only a damaged file breaks this.
    pub fn fits(&self, score: &Score) -> bool {
        let named = |score: &GroupScore| score.group.max(score.blocked_by.unwrap_or(0));
        let mut groups = score.groups.iter().map(named);
        groups.all(|group| group < self.groups.len())
    }

    /// Whether every index in the summary is in range. Only a damaged file breaks this.
    pub fn is_valid(&self) -> bool {
        let mut groups = self.cases.iter().flat_map(CaseSummary::groups);
        let in_parts: usize = self.parts.iter().map(|part| part.cases.len()).sum();
        self.fits(&self.unearned)
            && groups.all(|group| group < self.groups.len())
            && (self.parts.is_empty()
                || (in_parts == self.cases.len() && self.parts.iter().all(Self::is_valid)))
    }
}
