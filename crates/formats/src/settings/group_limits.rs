//! The `time` and `memory` of a group.

use std::collections::HashMap;
use std::sync::Arc;

use grader_model::{LimitSettings, Problem, Rules};

/// The limits that cases take from their groups, by the case's name.
#[derive(Default)]
pub(crate) struct GroupLimits(HashMap<Arc<str>, LimitSettings>);

impl GroupLimits {
    /// Gives a case each limit from the first of `groups` that states it.
    pub(super) fn add(&mut self, case: &Arc<str>, groups: impl Iterator<Item = LimitSettings>) {
        let nearest = groups.reduce(|near, far| LimitSettings {
            time: near.time.or(far.time),
            memory: near.memory.or(far.memory),
            output: None,
        });
        if let Some(limits) = nearest.filter(|it| *it != LimitSettings::default()) {
            self.0.insert(case.clone(), limits);
        }
    }

    /// Puts the limits into the cases' rules. A case's own time limit stays.
    pub(crate) fn apply(&self, problem: &mut Problem) {
        for index in 0..problem.cases.len() {
            let case = &problem.cases[index];
            let Some(limits) = self.0.get(&case.name) else {
                continue;
            };
            let own = problem.rules(case).clone();
            let rules = Rules {
                time: own.time.or(limits.time),
                memory: limits.memory,
                ..own
            };
            problem.cases[index].rules = problem.add_rules(rules);
        }
    }
}
