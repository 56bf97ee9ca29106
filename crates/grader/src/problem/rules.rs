//! What may differ from one case of a problem to the next.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Case, Comparison, Format, Problem, Protocol};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    /// Unused if the problem has a checker or an interactor.
    pub comparison: Comparison,
    /// For checkers and the interactor, besides those of their protocol.
    pub referee_args: Vec<String>,
    /// For the program that is judged.
    pub program_args: Vec<String>,
    /// An absolute folder, whose files are copied into the program's working folder.
    pub files: Option<PathBuf>,
    /// By the validator's name.
    pub validator_args: BTreeMap<String, Vec<String>>,
}

impl Problem {
    /// Those for an input that is no case, such as a generated one.
    pub(crate) fn common_rules(&self) -> &Rules {
        &self.rules[0]
    }

    pub(crate) fn rules(&self, case: &Case) -> &Rules {
        &self.rules[case.rules]
    }

    pub(crate) fn all_rules(&self) -> &[Rules] {
        &self.rules
    }

    pub(crate) fn all_rules_mut(&mut self) -> &mut [Rules] {
        &mut self.rules
    }

    /// An ICPC package's arguments would be file names to a referee of another protocol.
    pub(crate) fn drop_foreign_referee_args(&mut self) {
        let is_icpc = (self.package.as_ref()).is_some_and(|it| it.format != Format::Polygon);
        if is_icpc && self.referees().any(|it| it.protocol != Protocol::Kattis) {
            (self.rules.iter_mut()).for_each(|rules| rules.referee_args.clear());
        }
    }

    /// The index for a case. Equal rules are shared if they are the common or recent ones.
    pub(super) fn add_rules(&mut self, rules: Rules) -> usize {
        const RECENT: usize = 64;
        let mut known = [0]
            .into_iter()
            .chain((1..self.rules.len()).rev().take(RECENT));
        known
            .find(|&index| self.rules[index] == rules)
            .unwrap_or_else(|| {
                self.rules.push(rules);
                self.rules.len() - 1
            })
    }
}
