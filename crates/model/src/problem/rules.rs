//! What may differ from one case of a problem to the next.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Case, Check, Comparison, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// The comparison is unused if the problem has a checker or an interactor.
    pub comparison: Comparison,
    /// Whether the comparison is the case's own, which the problem's doesn't replace.
    pub has_own_comparison: bool,
    /// A time limit in place of the problem's and the language's.
    pub time: Option<Duration>,
    /// The arguments for checkers and the interactor, besides those of their protocol.
    pub checker_args: Vec<String>,
    /// The arguments for each validator, by its name.
    pub validator_args: BTreeMap<String, Vec<String>>,
}

impl Problem {
    /// The rules for an input that is no case, such as a generated one.
    pub fn common_rules(&self) -> &Rules {
        &self.rules[0]
    }

    pub fn rules(&self, case: &Case) -> &Rules {
        &self.rules[case.rules]
    }

    /// The time limit that a case has in place of the program's. It gives way only to the flag, and
    /// a check's command ignores even that, since a solution's limits aren't meant for a linter.
    pub fn own_time(&self, case: &Case, has_time_flag: bool) -> Option<Duration> {
        const COMMAND_TIME: Duration = Duration::from_secs(60);
        let stated = self.rules(case).time;
        match case.check() {
            Some(Check::Command) => Some(stated.unwrap_or(COMMAND_TIME)),
            _ => stated.filter(|_| !has_time_flag),
        }
    }

    /// Adds a case's rules and gives their index. Equal rules are shared if they are common or recent.
    pub fn add_rules(&mut self, rules: Rules) -> usize {
        const RECENT: usize = 64;
        let recent = (1..self.rules.len()).rev().take(RECENT);
        let known = (0..1).chain(recent).find(|&i| self.rules[i] == rules);
        known.unwrap_or_else(|| {
            self.rules.push(rules);
            self.rules.len() - 1
        })
    }
}
