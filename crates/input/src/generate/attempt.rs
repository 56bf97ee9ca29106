//! One try at an input: it walks the format, and starts an iteration again if a value can't be found.

use std::collections::HashSet;

use super::pattern::{Column, Pattern};
use super::random::Random;
use super::{Recipe, SMALL};
use crate::hints::{Plan, Role};
use crate::instance::{Instance, Value};
use crate::layout::{Indices, Item, LoopId, VarId};
use crate::ratio::{HUGE, Ratio};
use crate::rule::Demand;
use crate::{Description, text, validate};

/// The most values in one generated input, with every letter counted as one.
pub(super) const MOST_VALUES: usize = 10_000_000;
const TRIES_OF_AN_ITERATION: usize = 6;

pub(super) enum Stuck {
    /// No value meets the constraint at this position, though other earlier values might let one.
    Rule(usize),
    /// So many tries have failed, the last on this constraint, that the attempt is given up.
    OutOfTries(usize),
    TooLarge,
}

pub(super) struct Attempt<'a> {
    pub description: &'a Description,
    pub instance: Instance<'a>,
    pub random: Random,
    pub recipe: Recipe,
    /// How far a value that is no size may lie from zero, or from its nearer bound.
    pub magnitude: i128,
    pub columns: Vec<Column>,
    /// For each variable, the values that the plan of its loop proposes.
    pub planned: Vec<Vec<i128>>,
    /// The position and the count of each loop that is running.
    pub progress: Vec<(usize, usize)>,
    /// Whether the current iteration has failed before, so that its patterns are set aside.
    pub is_retry: bool,
    /// The values and the checks so far.
    pub work: usize,
    made: usize,
    failures: usize,
    /// For each rule of distinct tuples or disjoint lists, the hashes of the values that are taken.
    seen: Vec<HashSet<u64>>,
    /// For each bounded sum, what is left of its limit.
    left: Vec<Ratio>,
    /// Whether an early term may use up a sum.
    is_greedy: bool,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(description: &'a Description, recipe: Recipe, mut random: Random) -> Self {
        let (layout, hints) = (&description.layout, &description.hints);
        let has_sizes = hints.variables.iter().any(|each| each.role != Role::Value);
        let size = i128::from(recipe.size);
        let magnitude = match random.below(10) {
            _ if recipe.size == u64::MAX => HUGE,
            _ if recipe.is_tiny() => size,
            // With no sizes, the values decide how much work an input takes.
            roll if !has_sizes && (roll < 5 || recipe.size > SMALL || recipe.theme.is_some()) => {
                size
            }
            _ if recipe.theme.is_some() => HUGE,
            0..4 => size,
            4..6 => size.saturating_mul(size * 10),
            6 => 1 << random.below(64),
            _ => HUGE,
        };
        let mut instance = Instance::new(layout);
        instance.allowances = vec![Ratio::ZERO; hints.sums.len()];
        Self {
            description,
            instance,
            recipe,
            magnitude,
            columns: vec![Column::RANDOM; layout.variables.len()],
            planned: vec![Vec::new(); layout.variables.len()],
            progress: Vec::new(),
            is_retry: false,
            work: 0,
            made: 0,
            failures: 0,
            seen: vec![HashSet::new(); description.rules.len()],
            left: vec![Ratio::ZERO; hints.sums.len()],
            is_greedy: random.one_in(3),
            random,
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Stuck> {
        let layout = &self.description.layout;
        self.choose_patterns(0..layout.variables.len(), 0);
        self.items(&layout.items, Indices::default())?;
        self.instance.forget_aggregates();
        self.description
            .check(&self.instance)
            .map_err(|breach| Stuck::Rule(breach.source))
    }

    pub(super) fn new_column(&mut self) -> Column {
        let pattern = self
            .recipe
            .theme
            .unwrap_or_else(|| Pattern::any(&mut self.random));
        Column::new(pattern, &mut self.random)
    }

    /// Gives new patterns to the variables that have `depth` loops around them, and to the rows of grids.
    fn choose_patterns(&mut self, variables: std::ops::Range<VarId>, depth: usize) {
        for var in variables {
            let variable = &self.description.layout.variables[var];
            if depth == variable.path.len() - variable.subscripts.saturating_sub(1) {
                self.columns[var] = self.new_column();
            }
        }
    }

    fn items(&mut self, items: &[Item], at: Indices) -> Result<(), Stuck> {
        for item in items {
            match item {
                Item::Literal(_) => {}
                Item::Field(var) => self.draw(*var, at)?,
                Item::Line(items) => self.items(items, at)?,
                Item::Repeat(id) => self.repeat(*id, at)?,
                Item::Choice(var, alternatives) => {
                    self.draw(*var, at)?;
                    self.items(text::chosen(&self.instance, *var, alternatives, at), at)?;
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, id: LoopId, at: Indices) -> Result<(), Stuck> {
        let own = &self.description.layout.loops[id];
        let (first, count) = self.instance.extent(id, at).ok_or(Stuck::Rule(0))?;
        self.reserve(id, count)?;
        self.choose_patterns(own.variables.clone(), own.path.len());
        self.plan(id, at, first, count);
        self.iterate(id, at, first, count, &mut |attempt, at| {
            attempt.instance.open_iteration(id, at);
            let result = attempt.items(&own.body, at);
            if result.is_err() {
                own.variables
                    .clone()
                    .for_each(|var| *attempt.instance.slot(var, at) = Value::Absent);
            }
            result
        })?;
        if let Some(Plan::Monotone { steps, is_falling }) = &self.description.hints.loops[id].plan
            && let [(var, _)] = steps[..]
            && let Value::List(items) = self.instance.slot(var, at)
            && matches!(items.first(), Some(Value::Text(_)))
        {
            items.sort_by(|a, b| if *is_falling { b.cmp(a) } else { a.cmp(b) });
        }
        Ok(())
    }

    /// Fails at once if a loop would make the input too large, were the loops around it all like it.
    pub(super) fn reserve(&self, id: LoopId, count: usize) -> Result<(), Stuck> {
        let variables = self.description.layout.loops[id].variables.len();
        let is_shared_out = !self.description.hints.sums.is_empty();
        let outer = self
            .progress
            .iter()
            .filter(|_| !is_shared_out)
            .map(|&(position, count)| count - position);
        match outer.fold(count.saturating_mul(variables), usize::saturating_mul)
            > MOST_VALUES.saturating_sub(self.made)
        {
            true => Err(Stuck::TooLarge),
            false => Ok(()),
        }
    }

    /// Runs a loop with `body`, which must leave nothing behind if it fails.
    pub(super) fn iterate(
        &mut self,
        id: LoopId,
        at: Indices,
        first: i64,
        count: usize,
        body: &mut dyn FnMut(&mut Self, Indices) -> Result<(), Stuck>,
    ) -> Result<(), Stuck> {
        let (depth, was_retry) = (self.progress.len(), self.is_retry);
        self.open(id, at);
        let result = (0..count).try_for_each(|position| {
            let (at, left) = (at.with(first + position as i64), self.left.clone());
            for tries in 0.. {
                self.progress.truncate(depth);
                self.progress.push((position, count));
                self.is_retry = tries > 0;
                self.allot(id);
                let made = self.made;
                match body(self, at) {
                    Err(Stuck::Rule(source)) if tries < TRIES_OF_AN_ITERATION => {
                        self.failures += self.made - made;
                        self.made = made;
                        self.fail(source)?;
                    }
                    other => return other.map(|()| self.close_iteration(id, at)),
                }
                self.left.clone_from(&left);
                self.instance.forget_aggregates();
            }
            Ok(())
        });
        self.progress.truncate(depth);
        self.is_retry = was_retry;
        result?;
        let mut checks = self.description.hints.loops[id].checks.iter();
        match checks.find(|check| check.fails(&self.instance, at)) {
            Some(check) => Err(Stuck::Rule(check.source)),
            None => Ok(()),
        }
    }

    /// Starts the sums and the sets of distinct tuples whose outermost loop this is.
    fn open(&mut self, id: LoopId, at: Indices) {
        for (rule, seen) in self.description.rules.iter().zip(&mut self.seen) {
            if matches!(rule.demand, Demand::Distinct { from, .. } if rule.path[from] == id) {
                *seen = HashSet::new();
            }
            if let Demand::Disjoint { from, earlier, .. } = rule.demand
                && rule.path[from] == id
            {
                let (layout, instance) = (&self.description.layout, &self.instance);
                let (places, value) = (
                    instance.iterations(&layout.variables[earlier].path, at),
                    [layout.current(earlier)],
                );
                *seen = places
                    .into_iter()
                    .filter_map(|at| validate::hash_of_tuple(instance, &value, false, at))
                    .collect();
            }
        }
        for (bounded, left) in self.description.hints.sums.iter().zip(&mut self.left) {
            if bounded.sum.path[bounded.sum.from] == id {
                *left = self
                    .instance
                    .number(&bounded.limit, at)
                    .unwrap_or(Ratio::ZERO);
            }
        }
    }

    /// Decides how much of each bounded sum the current iteration may take, or must.
    fn allot(&mut self, id: LoopId) {
        for (number, bounded) in self.description.hints.sums.iter().enumerate() {
            if bounded.sum.path.last() != Some(&id) {
                continue;
            }
            let later = |all: i128, &(position, count): &(usize, usize)| {
                all.saturating_mul(count as i128)
                    .saturating_add((count - 1 - position) as i128)
            };
            let later = self.progress[bounded.sum.from..]
                .iter()
                .fold(0, later)
                .min(HUGE);
            let (left, unbounded) = (
                self.left[number],
                Ratio::whole(if bounded.is_upper { 0 } else { HUGE }),
            );
            let extreme = bounded.term[usize::from(!bounded.is_upper)].unwrap_or(unbounded);
            let mut allowance = left - extreme * Ratio::whole(later);
            if bounded.is_upper
                && later > 0
                && !self.is_retry
                && !(self.is_greedy && bounded.term[1] > Some(Ratio::ONE))
            {
                let spare = (allowance - extreme).floor().max(0);
                let share = (spare + self.random.between(0, later)) / (later + 1);
                let spread = if self.recipe.theme.is_some() {
                    share
                } else {
                    self.random.between(share / 2, share + share / 2)
                };
                allowance = allowance.min(extreme + Ratio::whole(spread.max(share.min(1))));
            }
            if bounded.completes_equation {
                let upper = &mut self.instance.allowances[number - 1];
                *upper = allowance.max(*upper).min(bounded.term[1].unwrap_or(*upper));
                allowance = if self.is_retry { allowance } else { *upper };
            }
            self.instance.allowances[number] = allowance;
        }
    }

    fn close_iteration(&mut self, id: LoopId, at: Indices) {
        for (bounded, left) in self.description.hints.sums.iter().zip(&mut self.left) {
            if bounded.sum.path.last() == Some(&id) {
                *left = *left
                    - self
                        .instance
                        .number(&bounded.sum.body, at)
                        .unwrap_or(Ratio::ZERO);
            }
        }
        for &(rule, _) in &self.description.hints.loops[id].distinct {
            if matches!(self.description.rules[rule].demand, Demand::Distinct { .. }) {
                let hash = self.hash_of_tuple(rule, at);
                self.seen[rule].extend(hash);
            }
        }
    }

    fn hash_of_tuple(&self, rule: usize, at: Indices) -> Option<u64> {
        match &self.description.rules[rule].demand {
            Demand::Distinct {
                items,
                is_unordered,
                ..
            } => validate::hash_of_tuple(&self.instance, items, *is_unordered, at),
            Demand::Disjoint { later, .. } => validate::hash_of_tuple(
                &self.instance,
                &[self.description.layout.current(*later)],
                false,
                at,
            ),
            _ => None,
        }
    }

    /// The constraint that the value or the letter at `at` breaks, if it breaks any.
    pub(super) fn objection(&mut self, var: VarId, at: Indices) -> Option<usize> {
        let (layout, hints) = (&self.description.layout, &self.description.hints);
        let checks = match at.len() > layout.variables[var].path.len() {
            true => &hints.variables[var].letter_checks,
            false => &hints.variables[var].checks,
        };
        self.work += 1 + checks.len();
        if let Some(check) = checks.iter().find(|check| check.fails(&self.instance, at)) {
            return Some(check.source);
        }
        let id = layout.full_path(var)[..at.len()].last()?;
        let is_seen = |rule: usize| {
            self.hash_of_tuple(rule, at)
                .is_some_and(|hash| self.seen[rule].contains(&hash))
        };
        let repeated = hints.loops[*id]
            .distinct
            .iter()
            .find(|&&(rule, last)| last == var && is_seen(rule));
        repeated.map(|&(rule, _)| self.description.rules[rule].source)
    }

    pub(super) fn count_value(&mut self) -> Result<(), Stuck> {
        self.made += 1;
        if self.made > MOST_VALUES {
            Err(Stuck::TooLarge)
        } else {
            Ok(())
        }
    }

    /// Counts a failed try, and ends the attempt once they far outnumber the values.
    pub(super) fn fail(&mut self, source: usize) -> Result<(), Stuck> {
        self.failures += 1;
        match self.failures > 5000 + 30 * self.made {
            true => Err(Stuck::OutOfTries(source)),
            false => Ok(()),
        }
    }
}
