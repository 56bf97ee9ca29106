//! Chooses one value: the one that the pattern calls for, or else a nearby one that the rules allow.

use super::SMALL;
use super::attempt::{Attempt, Stuck};
use super::pattern::{Column, Pattern};
use crate::expr::{Expr, Op};
use crate::hints::Role;
use crate::instance::{Value, open_brackets_after};
use crate::layout::{Indices, Kind, LoopId, VarId};
use crate::ratio::Ratio;

const RANDOM_TRIES: usize = 8;
/// Longer than any gap between primes below 2^64.
const LONGEST_SCAN: i128 = 1600;

impl Attempt<'_> {
    pub(super) fn draw(&mut self, var: VarId, at: Indices) -> Result<(), Stuck> {
        let (variable, hints) = (
            &self.description.layout.variables[var],
            &self.description.hints.variables[var],
        );
        self.count_value()?;
        match &variable.kind {
            Kind::Word(words) => self.one_of(var, at, words.len(), |choice| {
                Some(Value::Text(words[choice].clone()))
            }),
            Kind::Text { alphabet, letters } => self.string(var, at, alphabet, *letters),
            _ if hints.choices.is_empty() => self.number(var, at),
            _ => {
                let interval = self.description.hints.interval(&self.instance, var, at);
                let in_steps = |choice| {
                    (self.instance.number(choice, at)? * Ratio::whole(variable.steps_per_one()))
                        .integer()
                };
                let mut choices = Vec::from_iter(hints.choices.iter().filter_map(in_steps));
                choices.retain(|&it| {
                    interval.low.is_none_or(|low| low <= it)
                        && interval.high.is_none_or(|high| it <= high)
                });
                if choices.is_empty() {
                    return Err(Stuck::Rule(interval.source));
                }
                choices.sort_unstable();
                self.one_of(var, at, choices.len(), |choice| {
                    choices[choice]
                        .checked_mul(variable.step())
                        .map(Value::Number)
                })
            }
        }
    }

    /// What the variable's pattern calls for in the current iteration.
    fn patterned(&mut self, var: VarId, range: [i128; 2]) -> i128 {
        let column = if self.is_retry {
            Column::RANDOM
        } else {
            self.columns[var]
        };
        let (position, count) = self.progress.last().copied().unwrap_or((0, 1));
        column.value(&mut self.random, range, position, count)
    }

    /// Stores a value, and says which constraint it breaks if it breaks any.
    fn try_value(&mut self, var: VarId, at: Indices, value: Value) -> Result<Option<usize>, Stuck> {
        *self.instance.slot(var, at) = value;
        let objection = self.objection(var, at);
        objection.map(|source| self.fail(source)).transpose()?;
        Ok(objection)
    }

    fn one_of(
        &mut self,
        var: VarId,
        at: Indices,
        count: usize,
        value: impl Fn(usize) -> Option<Value>,
    ) -> Result<(), Stuck> {
        let wish = self.patterned(var, [0, count as i128 - 1]) as usize;
        let (start, mut source) = (self.random.below(count), 0);
        for value in [wish]
            .into_iter()
            .chain((0..count).map(|step| (start + step) % count))
            .filter_map(value)
        {
            match self.try_value(var, at, value)? {
                Some(objection) => source = objection,
                None => return Ok(()),
            }
        }
        Err(Stuck::Rule(source))
    }

    /// The part of a range that this input's values are drawn from. Small values are easier to read,
    /// and more often equal.
    pub(super) fn window(
        &self,
        var: VarId,
        [low, high]: [i128; 2],
        least_width: i128,
    ) -> [i128; 2] {
        let steps = self.description.layout.variables[var].steps_per_one();
        let (centre, reach) = (
            0.clamp(low, high),
            self.magnitude.saturating_mul(steps).max(least_width),
        );
        [
            centre.saturating_sub(reach).max(low),
            centre.saturating_add(reach).min(high),
        ]
    }

    /// A size within the recipe's, and more often than not at its top.
    fn size(&mut self, var: VarId, [low, high]: [i128; 2]) -> i128 {
        let top = high.min(low + i128::from(self.recipe.size));
        if self.description.hints.variables[var].role == Role::OuterSize && !self.random.one_in(4) {
            let few = self.random.between(0, 3) * i128::from(self.random.one_in(2));
            return top.min(low.max(1) + few);
        }
        let is_large = self.recipe.size > SMALL || self.recipe.theme.is_some();
        match self.random.below(4) {
            _ if self.is_retry => self.random.between(low, top),
            _ if self.recipe.theme.is_some() => top,
            0 if is_large => self.random.between(top - (top - low) / 4, top),
            0 | 1 if !is_large => self.random.between(low, top),
            _ => top,
        }
    }

    fn number(&mut self, var: VarId, at: Indices) -> Result<(), Stuck> {
        let (variable, hints) = (
            &self.description.layout.variables[var],
            &self.description.hints,
        );
        let interval = hints.interval(&self.instance, var, at);
        let Some((low, high)) = interval
            .low
            .zip(interval.high)
            .filter(|(low, high)| low <= high)
        else {
            return Err(Stuck::Rule(interval.source));
        };
        let position = self.progress.last().map_or(0, |&(position, _)| position);
        let planned = self.planned[var]
            .get(position)
            .filter(|it| !self.is_retry && (low..=high).contains(it));
        let is_size = hints.variables[var].role != Role::Value;
        let (wish, window) = match planned {
            Some(&planned) => (planned, [low, high]),
            None if is_size => (
                self.size(var, [low, high]),
                [low, high.min(low + i128::from(self.recipe.size))],
            ),
            None => {
                let window = self.window(var, [low, high], 0);
                (self.patterned(var, window), window)
            }
        };
        let mut source = 0;
        let mut fits = |attempt: &mut Self, steps: i128| {
            let objection = attempt.try_value(var, at, Value::Number(steps * variable.step()))?;
            source = objection.unwrap_or(source);
            Ok(objection.is_none())
        };
        if fits(self, wish)? {
            return Ok(());
        }
        // A rule such as `N * N <= 10^6` holds up to some value, which is the one most worth testing.
        if (is_size || at.is_empty()) && wish > low && fits(self, low)? {
            let (mut good, mut bad) = (low, wish);
            if fits(self, wish - 1)? {
                return Ok(());
            }
            while good + 1 < bad {
                let middle = good + (bad - good) / 2;
                *(if fits(self, middle)? {
                    &mut good
                } else {
                    &mut bad
                }) = middle;
            }
            if is_size || good - low > (wish - low) / 1024 || self.random.one_in(4) {
                return fits(self, good).map(drop);
            }
        }
        let nearby = (1..=LONGEST_SCAN).flat_map(|distance| [wish - distance, wish + distance]);
        let mut nearby = nearby
            .take((high - low).min(LONGEST_SCAN) as usize * 2)
            .filter(|it| (low..=high).contains(it));
        for tries in 0.. {
            let other = match tries {
                0..RANDOM_TRIES if !at.is_empty() => self.random.between(window[0], window[1]),
                RANDOM_TRIES..32 if !at.is_empty() && !is_size => {
                    let reach = 1_i128 << ((tries - RANDOM_TRIES + 1) * 5).min(120);
                    self.random
                        .between((wish - reach).max(low), (wish + reach).min(high))
                }
                _ if let Some(next) = nearby.next() => next,
                _ => break,
            };
            if fits(self, other)? {
                return Ok(());
            }
        }
        Err(Stuck::Rule(source))
    }

    fn string(
        &mut self,
        var: VarId,
        at: Indices,
        alphabet: &[u8],
        letters: LoopId,
    ) -> Result<(), Stuck> {
        let interval = self.description.hints.interval(&self.instance, var, at);
        let high = interval.high.unwrap_or(-1);
        // A statement that gives no least length seldom means to allow none.
        let low = interval.low.unwrap_or(high.min(1)).max(0);
        if low > high {
            return Err(Stuck::Rule(interval.source));
        }
        let (mut source, mut column) = (0, self.columns[var]);
        let mut checks = self.description.hints.variables[var].checks.iter();
        let is_balanced = checks.any(|check| {
            matches!(check.expr, Expr::Apply(Op::Balanced, _)) && check.guards.is_empty()
        });
        for tries in 0..RANDOM_TRIES {
            let length = match tries {
                0 => self.size(var, [low, high]),
                _ => self.random.between(
                    low,
                    high.min(low + i128::from(self.recipe.size) + tries as i128),
                ),
            };
            if self.is_retry || tries > 0 {
                column = Column::RANDOM;
            } else if !at.is_empty() && !matches!(column.pattern, Pattern::Equal | Pattern::Few) {
                column = Column::new(column.pattern, &mut self.random);
            }
            let length = length
                - if is_balanced && alphabet == b"()" && length > low {
                    length % 2
                } else {
                    0
                };
            let length = usize::try_from(length).map_err(|_| Stuck::TooLarge)?;
            self.reserve(letters, length)?;
            *self.instance.slot(var, at) = Value::Text(String::new());
            let mut open = is_balanced.then_some(0);
            self.iterate(letters, at, 1, length, &mut |attempt, at| {
                attempt.letter(var, at, alphabet, column, &mut open)
            })?;
            match self.objection(var, at) {
                Some(objection) => source = objection,
                None => return Ok(()),
            }
            self.fail(source)?;
            self.instance.forget_aggregates();
        }
        Err(Stuck::Rule(source))
    }

    /// `open` counts the open brackets of a string in which they must be matched.
    fn letter(
        &mut self,
        var: VarId,
        at: Indices,
        alphabet: &[u8],
        column: Column,
        open: &mut Option<usize>,
    ) -> Result<(), Stuck> {
        self.count_value()?;
        let (position, length) = self.progress[self.progress.len() - 1];
        // A small input uses few letters, so that they repeat.
        let used = self
            .magnitude
            .max(i128::from(self.recipe.size > 0))
            .min(alphabet.len() as i128 - 1);
        let used = if alphabet.len() <= 4 {
            alphabet.len() as i128 - 1
        } else {
            used
        };
        let wish = column.value(&mut self.random, [0, used], position, length) as usize;
        let (start, mut source) = (self.random.below(alphabet.len()), 0);
        for choice in [wish]
            .into_iter()
            .chain((0..alphabet.len()).map(|step| (start + step) % alphabet.len()))
        {
            // A blank at either end of a line would be lost.
            if alphabet[choice] == b' ' && (position == 0 || position + 1 == length) {
                continue;
            }
            let still_open = open.map(|open| {
                open_brackets_after(open, alphabet[choice]).filter(|&open| open < length - position)
            });
            if still_open == Some(None) {
                continue;
            }
            if let Value::Text(text) = self.instance.slot(var, at.outer(at.len() - 1)) {
                text.truncate(position);
                text.push(alphabet[choice].into());
            }
            match self.objection(var, at) {
                Some(objection) => source = objection,
                None => {
                    *open = still_open.flatten();
                    return Ok(());
                }
            }
        }
        Err(Stuck::Rule(source))
    }
}
