//! Proposes all the values of a sorted or distinct list, or of a graph, when its loop starts.

use super::attempt::Attempt;
use super::graph;
use super::pattern::Pattern;
use crate::hints::{Pairs, Plan};
use crate::layout::{Indices, LoopId, VarId};

impl Attempt<'_> {
    pub(super) fn plan(&mut self, id: LoopId, at: Indices, first: i64, count: usize) {
        let Some(plan) = &self.description.hints.loops[id].plan else {
            return;
        };
        self.description.layout.loops[id]
            .variables
            .clone()
            .for_each(|var| self.planned[var].clear());
        let ends = [at.with(first), at.with(first + count as i64 - 1)];
        // Without a plan, the values are drawn one by one.
        _ = (count > 0).then(|| match plan {
            Plan::Monotone { steps, is_falling } => self.monotone(steps, *is_falling, ends, count),
            Plan::Distinct(var) => self.distinct(*var, ends, count),
            Plan::Pairs(pairs) => self.pairs(pairs, at, ends, count),
        });
    }

    /// From the least value of one variable to the greatest of another.
    fn span(&self, lowest: (VarId, Indices), highest: (VarId, Indices)) -> Option<[i128; 2]> {
        let interval = |(var, at)| self.description.hints.interval(&self.instance, var, at);
        let is_number = self.description.layout.variables[lowest.0].is_number();
        let (low, high) = (interval(lowest).low?, interval(highest).high?);
        (is_number && low <= high).then_some([low, high])
    }

    /// Rising values in the shape of the variable's pattern, with a strict step after each `true`.
    fn rising(&mut self, var: VarId, span: [i128; 2], strict: &[bool]) -> Option<Vec<i128>> {
        let room = strict[..strict.len() - 1]
            .iter()
            .filter(|&&is_strict| is_strict)
            .count() as i128;
        let [low, high] = self.window(var, span, room + room / 2);
        if high - room < low {
            return None;
        }
        let (column, count) = (self.columns[var], strict.len());
        let value = |position| column.value(&mut self.random, [low, high - room], position, count);
        let mut values = Vec::from_iter((0..count).map(value));
        values.sort_unstable();
        let mut lift = 0;
        for (value, &is_strict) in values.iter_mut().zip(strict) {
            *value += lift;
            lift += i128::from(is_strict);
        }
        Some(values)
    }

    fn monotone(
        &mut self,
        steps: &[(VarId, bool)],
        is_falling: bool,
        ends: [Indices; 2],
        count: usize,
    ) -> Option<()> {
        let (start, end) = ((steps[0].0, ends[0]), (steps[steps.len() - 1].0, ends[1]));
        let span = if is_falling {
            self.span(end, start)
        } else {
            self.span(start, end)
        }?;
        let mut strict =
            Vec::from_iter(steps.iter().map(|&(_, is_strict)| is_strict)).repeat(count);
        if is_falling {
            let last = strict.len() - 1;
            strict[..last].reverse();
        }
        let mut values = self.rising(start.0, span, &strict)?;
        if is_falling {
            values.reverse();
        }
        for (position, value) in values.into_iter().enumerate() {
            self.planned[steps[position % steps.len()].0].push(value);
        }
        Some(())
    }

    fn distinct(&mut self, var: VarId, ends: [Indices; 2], count: usize) -> Option<()> {
        let span = self.span((var, ends[0]), (var, ends[1]))?;
        let mut values = self.rising(var, span, &vec![true; count])?;
        match self.columns[var].pattern {
            Pattern::Rising | Pattern::Lowest => {}
            Pattern::Falling | Pattern::Highest => values.reverse(),
            Pattern::Equal => values.rotate_left(1),
            _ => self.random.shuffle(&mut values),
        }
        self.planned[var] = values;
        Some(())
    }

    fn pairs(
        &mut self,
        pairs: &Pairs,
        at: Indices,
        ends: [Indices; 2],
        count: usize,
    ) -> Option<()> {
        let [u, v] = pairs.ends;
        let [low, high] = match &pairs.connected {
            Some(graph) => [
                self.instance.number(&graph.vertices[0], at)?.ceil(),
                self.instance.number(&graph.vertices[1], at)?.floor(),
            ],
            None => self.span((u, ends[0]), (v, ends[1]))?,
        };
        // Pairs from a far wider range are points more than edges, and seldom collide.
        let vertices = usize::try_from(high - low + 1)
            .ok()
            .filter(|&it| it > 0 && it <= 4 * count + 8)?;
        let edges = graph::edges(
            &mut self.random,
            self.columns[u].pattern,
            pairs,
            vertices,
            count,
        );
        for (var, end) in [(u, 0), (v, 1)] {
            self.planned[var] = edges.iter().map(|edge| low + edge[end] as i128).collect();
        }
        Some(())
    }
}
