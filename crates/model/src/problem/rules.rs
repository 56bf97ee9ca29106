//! What may differ from one case of a problem to the next.

use std::collections::BTreeMap;
use std::time::Duration;

use oj_sandbox::Bytes;

use super::{Case, Check, Comparison, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// The comparison is unused if the problem has a checker or an interactor.
    pub comparison: Comparison,
    /// Whether the comparison is the case's own, which the problem's doesn't replace.
    pub has_own_comparison: bool,
    /// A time limit in place of the problem's and the language's.
    pub time: Option<Duration>,
    /// A memory limit in place of the problem's and the language's.
    pub memory: Option<Bytes>,
    /// Set if each right line earns a part of the case, under a comparison that goes by lines.
    /// It holds each line's weight, or nothing if they weigh the same.
    pub line_weights: Option<Box<[f64]>>,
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

    /// The memory limit that a case has in place of the program's, unless a flag has set that.
    pub fn own_memory(&self, case: &Case, has_memory_flag: bool) -> Option<Bytes> {
        self.rules(case).memory.filter(|_| !has_memory_flag)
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
