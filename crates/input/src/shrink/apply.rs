//! Makes one change, and then brings the rest of the input back within its counts and bounds.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::Change;
use crate::expr::Expr;
use crate::hints::{Plan, Role};
use crate::instance::{Instance, Value};
use crate::layout::{Indices, Item, Kind, LoopId, VarId};
use crate::rule::Components;
use crate::{Description, text};

struct Editor<'a, 'i> {
    description: &'a Description,
    instance: &'i mut Instance<'a>,
    /// Where elements go from a list that has too many.
    cut: usize,
}

pub(super) fn apply<'a>(
    description: &'a Description,
    instance: &mut Instance<'a>,
    change: Change,
) -> Option<()> {
    let mut editor = Editor {
        description,
        instance,
        cut: usize::MAX,
    };
    match change {
        Change::Remove {
            size,
            at,
            elements,
            renumbers,
        } => editor.remove(size, at, elements, renumbers)?,
        Change::Contract { id, at, edges } => editor.contract(id, at, edges)?,
        Change::Rank(variables) => editor.rank(&variables),
        Change::Cut { var, at, letters } => {
            editor.cut = letters.start;
            editor.string(var, at)?.replace_range(letters, "");
        }
        Change::Simplify { var, at, letters } => {
            let Kind::Text { alphabet, .. } = &description.layout.variables[var].kind else {
                return None;
            };
            let first = char::from(*alphabet.iter().find(|&&letter| letter != b' ')?);
            editor
                .string(var, at)?
                .replace_range(letters.clone(), &first.to_string().repeat(letters.len()));
        }
        Change::Lower { var, values, shift } => editor.lower(var, values, shift),
        Change::Halve(variables) => variables
            .into_iter()
            .for_each(|var| editor.lower(var, 0..usize::MAX, 1)),
        Change::LowerEqual { var, at, shift } => {
            let (old, new) = (
                editor.instance.get(var, at)?.clone(),
                editor.lowered(var, at, shift)?,
            );
            let is_like = |other: &VarId| {
                description.hints.variables[*other].role == Role::Value
                    && description.layout.variables[*other].kind
                        == description.layout.variables[var].kind
            };
            for other in (0..description.layout.variables.len()).filter(is_like) {
                editor.map(other, Indices::default(), |value| {
                    (Value::Number(value) == old).then(|| new.clone())
                });
            }
        }
    }
    editor.instance.forget_aggregates();
    editor.fit(&description.layout.items, Indices::default())
}

impl Editor<'_, '_> {
    fn places(&self, var: VarId, at: Indices) -> Vec<Indices> {
        self.instance
            .iterations(&self.description.layout.variables[var].path, at)
    }

    fn string(&mut self, var: VarId, at: Indices) -> Option<&mut String> {
        match self.instance.slot(var, at) {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Replaces those of a variable's numbers under `at` for which `change` gives something.
    fn map(&mut self, var: VarId, at: Indices, change: impl Fn(i128) -> Option<Value>) {
        for at in self.places(var, at) {
            if let Some(new) = self.instance.integer(var, at).and_then(&change) {
                *self.instance.slot(var, at) = new;
            }
        }
    }

    fn lower(&mut self, var: VarId, values: Range<usize>, shift: u32) {
        for at in self
            .places(var, Indices::default())
            .into_iter()
            .take(values.end)
            .skip(values.start)
        {
            if let Some(lower) = self.lowered(var, at, shift) {
                *self.instance.slot(var, at) = lower;
            }
        }
    }

    fn lowered(&self, var: VarId, at: Indices, shift: u32) -> Option<Value> {
        let variable = &self.description.layout.variables[var];
        let value = match (&variable.kind, self.instance.get(var, at)?) {
            (Kind::Word(words), Value::Text(_)) => {
                return words
                    .iter()
                    .min_by_key(|word| word.len())
                    .cloned()
                    .map(Value::Text);
            }
            (_, Value::Number(value)) => *value,
            _ => return None,
        };
        let interval = self.description.hints.interval(self.instance, var, at);
        let simplest = 0
            .max(interval.low.unwrap_or(0))
            .min(interval.high.unwrap_or(i128::MAX));
        let steps = value / variable.step();
        let mut lower = steps - (steps - simplest) / (1 << shift.min(126));
        // A real is simpler with fewer decimals.
        if shift > 0 && variable.steps_per_one() > 1 {
            let unit = 10_i128
                .pow((steps - lower).unsigned_abs().max(1).ilog10())
                .min(variable.steps_per_one());
            lower = lower / unit * unit;
        }
        lower.checked_mul(variable.step()).map(Value::Number)
    }

    fn rank(&mut self, variables: &[VarId]) {
        let mut values = BTreeSet::from([0]);
        for &var in variables {
            values.extend(
                self.places(var, Indices::default())
                    .into_iter()
                    .filter_map(|at| self.instance.integer(var, at)),
            );
        }
        let values = Vec::from_iter(values);
        let rank = |value: i128| values.partition_point(|&other| other < value) as i128;
        for &var in variables {
            let variable = &self.description.layout.variables[var];
            let one = variable.step() * variable.steps_per_one();
            self.map(var, Indices::default(), |value| {
                Some(Value::Number((rank(value) - rank(0)) * one))
            });
        }
    }

    /// The variables whose values number what `size` counts, as in `1 <= u_i <= N`, each with the first number.
    fn numbering(&self, size: VarId) -> Vec<(VarId, i128)> {
        let (layout, hints) = (&self.description.layout, &self.description.hints);
        let numbers = |(var, hints): (VarId, &crate::hints::VariableHints)| {
            let mut limits = hints.bounds[1]
                .iter()
                .map(|bound| bound.limit.expr.offset().0);
            let is_numbering = limits
                .any(|limit| *limit == layout.current(size) || matches!(limit, Expr::Index(_)));
            let is_inside = layout.variables[var]
                .path
                .starts_with(&layout.variables[size].path);
            let first = hints.range[0].map_or(1, |least| least.ceil().clamp(0, 1));
            (is_numbering
                && is_inside
                && hints.role == Role::Value
                && layout.variables[var].kind == Kind::Integer)
                .then_some((var, first))
        };
        hints
            .variables
            .iter()
            .enumerate()
            .filter_map(numbers)
            .collect()
    }

    fn remove(
        &mut self,
        size: VarId,
        at: Indices,
        elements: Range<usize>,
        renumbers: bool,
    ) -> Option<()> {
        let old = self.instance.integer(size, at)?;
        let least = self
            .description
            .hints
            .interval(self.instance, size, at)
            .low
            .unwrap_or(0);
        let (removed, numbering) = (
            (elements.len() as i128).min(old - least),
            self.numbering(size),
        );
        if removed <= 0 || (renumbers && numbering.is_empty()) {
            return None;
        }
        *self.instance.slot(size, at) = Value::Number(old - removed);
        self.cut = elements.start;
        for (var, first) in numbering.into_iter().filter(|_| renumbers) {
            let id = self.description.layout.variables[var].path.last();
            // The values of a permutation are ranked anew, once its elements have gone.
            if id.is_some_and(|&id| matches!(self.description.hints.loops[id].plan, Some(Plan::Distinct(own)) if own == var) && self.is_counted_by(id, size)) {
                self.rank_what_remains(var, at, first, elements.start..elements.start + removed as usize);
                continue;
            }
            let start = first + elements.start as i128;
            self.map(var, at, |value| {
                (value >= start).then(|| Value::Number((value - removed).max(start - 1).max(first)))
            });
        }
        Some(())
    }

    fn is_counted_by(&self, id: LoopId, size: VarId) -> bool {
        self.description.layout.loops[id]
            .last
            .variables()
            .contains(&size)
    }

    fn rank_what_remains(&mut self, var: VarId, at: Indices, first: i128, removed: Range<usize>) {
        let places = self
            .places(var, at)
            .into_iter()
            .enumerate()
            .filter(|(position, _)| !removed.contains(position));
        let mut kept = Vec::from_iter(places.filter_map(|(_, at)| self.instance.integer(var, at)));
        kept.sort_unstable();
        self.map(var, at, |value| {
            Some(Value::Number(
                first + kept.partition_point(|&other| other < value) as i128,
            ))
        });
    }

    /// Keeps the iterations of a loop for which `keep` holds.
    fn retain(&mut self, id: LoopId, at: Indices, keep: impl Fn(usize) -> bool) {
        for var in self.description.layout.loops[id].variables.clone() {
            let mut positions = 0..;
            let mut is_kept = || positions.next().is_some_and(&keep);
            if self.instance.get(var, at).is_none() {
                continue;
            }
            match self.instance.slot(var, at) {
                Value::List(items) => items.retain(|_| is_kept()),
                Value::Text(text) => text.retain(|_| is_kept()),
                _ => {}
            }
        }
    }

    fn contract(&mut self, id: LoopId, at: Indices, contracted: Range<usize>) -> Option<()> {
        let (layout, hints) = (&self.description.layout, &self.description.hints);
        let Some(Plan::Pairs(pairs)) = &hints.loops[id].plan else {
            return None;
        };
        let [u, v] = pairs.ends;
        let (size, first) = (0..u).rev().find_map(|size| {
            Some((
                size,
                self.numbering(size)
                    .into_iter()
                    .find(|&(var, _)| var == u || var == v)?
                    .1,
            ))
        })?;
        let first = hints.variables[u].range[0].map_or(first, |least| least.ceil().clamp(0, 1));
        let size_at = at.outer(layout.variables[size].path.len());
        let vertices = usize::try_from(self.instance.integer(size, size_at)?)
            .ok()
            .filter(|&count| count < 1 << 24)?;
        let vertex = |value: i128| {
            usize::try_from(value - first)
                .ok()
                .filter(|&it| it < vertices)
        };
        let places = self.places(u, at);
        let edge = |&at: &Indices| {
            Some([
                vertex(self.instance.integer(u, at)?)?,
                vertex(self.instance.integer(v, at)?)?,
            ])
        };
        let edges = places.iter().map(edge).collect::<Option<Vec<_>>>()?;

        let mut components = Components::new(vertices);
        edges[contracted.clone()]
            .iter()
            .for_each(|&[a, b]| components.join(a, b));
        let roots = Vec::from_iter((0..vertices).map(|vertex| components.root(vertex)));
        let mut kept = Vec::from_iter(match contracted.is_empty() {
            true => BTreeSet::from_iter(edges.iter().flatten().copied()),
            false => BTreeSet::from_iter(roots.iter().copied()),
        });
        if kept.is_empty() {
            kept.push(0);
        }
        let renumbered = |vertex: usize| {
            kept.partition_point(|&other| other < roots[vertex])
                .min(kept.len() - 1)
        };
        let mut seen = HashSet::new();
        let is_new = |&[a, b]: &[usize; 2]| {
            let [a, b] = [renumbered(a), renumbered(b)];
            a != b
                && seen.insert(if pairs.is_directed {
                    [a, b]
                } else {
                    [a.min(b), a.max(b)]
                })
        };
        let stays = Vec::from_iter(edges.iter().map(is_new));

        for (var, _) in self.numbering(size) {
            self.map(var, size_at, |value| {
                Some(Value::Number(first + renumbered(vertex(value)?) as i128))
            });
        }
        for at in places.into_iter().filter(|_| pairs.is_ordered) {
            let [a, b] = [self.instance.integer(u, at)?, self.instance.integer(v, at)?];
            *self.instance.slot(u, at) = Value::Number(a.min(b));
            *self.instance.slot(v, at) = Value::Number(a.max(b));
        }
        self.retain(id, at, |position| stays[position]);
        for (other, own) in layout.loops.iter().enumerate() {
            if other != id
                && own.depth() == at.len()
                && self.is_counted_by(other, size)
                && self.instance.stored(other, at) == vertices
            {
                self.retain(other, at, |vertex| kept.binary_search(&vertex).is_ok());
            }
        }
        *self.instance.slot(size, size_at) = Value::Number(kept.len() as i128);
        if let Expr::Var(count, subscripts) = &layout.loops[id].last
            && *count != size
        {
            let edges = stays.iter().filter(|&&stays| stays).count();
            *self
                .instance
                .slot(*count, self.instance.subscripts(subscripts, at)?) =
                Value::Number(edges as i128);
        }
        Some(())
    }

    /// Cuts every list to its count and moves every value within its bounds. Fails if a list is too short.
    fn fit(&mut self, items: &[Item], at: Indices) -> Option<()> {
        let layout = &self.description.layout;
        for item in items {
            match item {
                Item::Literal(_) => {}
                Item::Line(items) => self.fit(items, at)?,
                Item::Choice(var, alternatives) => {
                    self.fit(text::chosen(self.instance, *var, alternatives, at), at)?
                }
                Item::Repeat(id) => {
                    let (first, count) = self.instance.extent(*id, at)?;
                    self.shorten(*id, at, count)?;
                    (first..first + count as i64)
                        .try_for_each(|index| self.fit(&layout.loops[*id].body, at.with(index)))?;
                }
                Item::Field(var) => {
                    let (variable, interval) = (
                        &layout.variables[*var],
                        self.description.hints.interval(self.instance, *var, at),
                    );
                    if let Kind::Text { letters, .. } = variable.kind {
                        let most = interval.high.map_or(Ok(usize::MAX), |high| {
                            usize::try_from(high.min(u32::MAX.into()))
                        });
                        self.shorten(
                            letters,
                            at,
                            most.ok()?.min(self.instance.stored(letters, at)),
                        )?;
                    } else if let Value::Number(value) = self.instance.slot(*var, at) {
                        *value = interval.low.map_or(*value, |low| {
                            low.saturating_mul(variable.step()).max(*value)
                        });
                        *value = interval.high.map_or(*value, |high| {
                            high.saturating_mul(variable.step()).min(*value)
                        });
                    }
                }
            }
        }
        Some(())
    }

    fn shorten(&mut self, id: LoopId, at: Indices, count: usize) -> Option<()> {
        let excess = self.instance.stored(id, at).checked_sub(count)?;
        let start = self.cut.min(count);
        if excess > 0 {
            self.retain(id, at, |position| {
                !(start..start + excess).contains(&position)
            });
        }
        Some(())
    }
}
