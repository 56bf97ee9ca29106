//! Rules on whole lists, which can't be met by drawing one value after another.

use super::attach::{Isolated, isolate};
use super::{Builder, Check};
use crate::expr::{Aggregate, Expr, Op};
use crate::layout::{Kind, VarId};
use crate::ratio::Ratio;
use crate::rule::{Demand, Graph, Rule};

/// How a loop's values are chosen all at once.
#[derive(Clone, Debug)]
pub(crate) enum Plan {
    /// The variables rise or fall, through each iteration and on to the next. With each is whether
    /// the step after it is strict.
    Monotone {
        steps: Vec<(VarId, bool)>,
        is_falling: bool,
    },
    Distinct(VarId),
    Pairs(Pairs),
}

/// The edges of a graph, or other pairs from one range.
#[derive(Clone, Debug)]
pub(crate) struct Pairs {
    pub ends: [VarId; 2],
    pub allows_loops: bool,
    /// Whether `(a, b)` and `(b, a)` may both occur.
    pub is_directed: bool,
    /// Whether the first end is never the greater.
    pub is_ordered: bool,
    pub connected: Option<Graph>,
}

/// A bound on a sum, which the generator shares out among the terms.
#[derive(Debug)]
pub(crate) struct BoundedSum {
    pub sum: Aggregate,
    pub limit: Expr,
    pub is_upper: bool,
    /// Whether the bound before this one is the other half of an equation.
    pub completes_equation: bool,
    /// The least and the greatest that one term can be.
    pub term: [Option<Ratio>; 2],
    source: usize,
}

impl Builder<'_> {
    fn current_variable(&self, expr: &Expr) -> Option<VarId> {
        match expr {
            Expr::Var(var, _) if *expr == self.layout.current(*var) => Some(*var),
            _ => None,
        }
    }

    /// Reads `A_i < B_{i+1}` as the variables, and whether the later one is the lesser.
    fn neighbours(&self, test: &Expr) -> Option<([VarId; 2], bool)> {
        let (lesser, greater) = test.pair(Op::Less).or(test.pair(Op::AtMost))?;
        let place = |side: &Expr| {
            let Expr::Var(var, subscripts) = side else {
                return None;
            };
            let (index, shift) = subscripts.last()?.offset();
            let unshifted = [
                &subscripts[..subscripts.len() - 1],
                std::slice::from_ref(index),
            ]
            .concat();
            Some((self.current_variable(&Expr::Var(*var, unshifted))?, shift))
        };
        let ((a, a_shift), (b, b_shift)) = (place(lesser)?, place(greater)?);
        match b_shift - a_shift {
            _ if self.layout.variables[a].path != self.layout.variables[b].path => None,
            1 => Some(([a, b], false)),
            -1 => Some(([b, a], true)),
            _ => None,
        }
    }

    /// Strings are put in order once they are all made.
    pub(super) fn is_met_by_sorting(&self, test: &Expr) -> bool {
        self.neighbours(test)
            .is_some_and(|([a, b], _)| a == b && !self.layout.variables[a].is_number())
    }

    pub(super) fn plan_lists(&mut self, rules: &[Rule]) {
        let layout = self.layout;
        let states = |op: Op, a: VarId, b: VarId| {
            let test = op.of([layout.current(a), layout.current(b)]);
            rules.iter().any(|rule| rule.unguarded() == Some(&test))
        };
        let pairs = |[u, v]: [VarId; 2], is_unordered: bool| {
            let is_ordered = |a, b| states(Op::Less, a, b) || states(Op::AtMost, a, b);
            let differ = |a, b| states(Op::Less, a, b) || states(Op::Unequal, a, b);
            Pairs {
                ends: if is_ordered(v, u) { [v, u] } else { [u, v] },
                allows_loops: !differ(u, v) && !differ(v, u),
                is_directed: !is_unordered && !is_ordered(u, v) && !is_ordered(v, u),
                is_ordered: is_ordered(u, v) || is_ordered(v, u),
                connected: None,
            }
        };
        for (number, rule) in rules.iter().enumerate() {
            if let (Demand::Disjoint { later, .. }, Some(&id)) = (&rule.demand, rule.path.last()) {
                self.hints.loops[id].distinct.push((number, *later));
            }
            let (
                Demand::Distinct {
                    items,
                    from,
                    is_unordered,
                },
                Some(&id),
            ) = (&rule.demand, rule.path.last())
            else {
                continue;
            };
            let last = items.iter().flat_map(Expr::variables).max().unwrap_or(0);
            self.hints.loops[id].distinct.push((number, last));
            let is_own = |var: &VarId| {
                layout.variables[*var].kind == Kind::Integer
                    && layout.variables[*var].path == rule.path
            };
            let vars = items
                .iter()
                .map(|item| self.current_variable(item).filter(is_own));
            self.hints.loops[id].plan = match vars.collect::<Option<Vec<_>>>().as_deref() {
                _ if from + 1 < rule.path.len() => continue,
                Some(&[only]) => Some(Plan::Distinct(only)),
                Some(&[u, v]) => Some(Plan::Pairs(pairs([u, v], *is_unordered))),
                _ => continue,
            };
        }
        for rule in rules {
            let Some(&id) = rule.path.last() else {
                continue;
            };
            let plan = match &rule.demand {
                Demand::Connected(graph) => Plan::Pairs(Pairs {
                    connected: Some(graph.clone()),
                    ..pairs(graph.ends, true)
                }),
                Demand::Test { test, .. }
                    if let Some(([last, first], is_falling)) = self.neighbours(test) =>
                {
                    let is_distinct = matches!(self.hints.loops[id].plan, Some(Plan::Distinct(var)) if var == last);
                    let mut steps = vec![(last, is_distinct || test.pair(Op::Less).is_some())];
                    if first != last {
                        let (lesser, greater) = if is_falling {
                            (last, first)
                        } else {
                            (first, last)
                        };
                        steps.insert(0, (first, states(Op::Less, lesser, greater)));
                    }
                    Plan::Monotone { steps, is_falling }
                }
                _ => continue,
            };
            self.hints.loops[id].plan = Some(plan);
        }
    }

    /// Passes a bound on a sum, a minimum or a maximum on to its terms.
    pub(super) fn bound_terms(&mut self, rule: &Check, subject: &Expr) {
        let (Expr::Aggregate(aggregate), true) = (subject, rule.guards.is_empty()) else {
            return;
        };
        let start = self.layout.loops[aggregate.path[aggregate.from]]
            .variables
            .start;
        let mut bounds = isolate(&rule.expr, subject);
        bounds.retain(|bound| {
            bound.limit.variables().iter().all(|&var| var < start)
                && bound.limit.depth() <= aggregate.from
        });
        bounds.sort_by_key(|bound| !bound.is_upper);
        let is_equation = rule.expr.pair(Op::Equal).is_some() && bounds.len() == 2;
        for Isolated {
            is_upper,
            is_strict,
            limit,
        } in bounds
        {
            let is_strict = is_strict && self.is_whole(subject) && self.is_whole(&limit);
            let mut limit = limit.plus(i128::from(is_strict) * if is_upper { -1 } else { 1 });
            if aggregate.op == Op::Add {
                let (sum, completes_equation) = ((**aggregate).clone(), is_equation && !is_upper);
                self.hints.sums.push(BoundedSum {
                    sum,
                    limit,
                    is_upper,
                    completes_equation,
                    term: [None; 2],
                    source: rule.source,
                });
                limit = Expr::Allowance {
                    sum: self.hints.sums.len() - 1,
                    depth: aggregate.path.len(),
                };
            } else if is_upper != (aggregate.op == Op::Max) {
                continue;
            }
            let sides = if is_upper {
                [aggregate.body.clone(), limit]
            } else {
                [limit, aggregate.body.clone()]
            };
            self.attach(Check {
                guards: Vec::new(),
                expr: Op::AtMost.of(sides),
                path: aggregate.path.clone(),
                source: rule.source,
            });
        }
    }

    /// Derives how long a list may be: no longer than there are distinct values, or than its sum allows.
    pub(super) fn bound_lengths(&mut self, rules: &[Rule]) {
        let layout = self.layout;
        let at_most = |builder: &mut Self, id: usize, sides: [Expr; 2], source| {
            let path = layout.loops[id].path[..layout.loops[id].depth()].to_vec();
            builder.derive(Check {
                guards: Vec::new(),
                expr: Op::AtMost.of(sides),
                path,
                source,
            });
        };
        for number in 0..self.hints.sums.len() {
            let term = [false, true]
                .map(|is_upper| self.estimate(&self.hints.sums[number].sum.body, is_upper));
            let bounded = &mut self.hints.sums[number];
            bounded.term = term;
            let (id, source) = (bounded.sum.path[bounded.sum.from], bounded.source);
            if let Some(extreme) = term[usize::from(!bounded.is_upper)]
                .filter(|_| bounded.sum.path.last() == Some(&id))
            {
                let (total, limit) = (
                    Op::Mul.of([layout.loops[id].count(), Expr::Number(extreme)]),
                    bounded.limit.clone(),
                );
                let sides = if bounded.is_upper {
                    [total, limit]
                } else {
                    [limit, total]
                };
                at_most(self, id, sides, source);
            }
        }
        for (id, own) in layout.loops.iter().enumerate() {
            let Some(plan) = self.hints.loops[id].plan.clone() else {
                continue;
            };
            let in_loop = |rule: &&Rule| rule.path.last() == Some(&id);
            let source = rules.iter().rfind(in_loop).map_or(0, |rule| rule.source);
            let (lowest, highest) = match &plan {
                Plan::Monotone {
                    steps,
                    is_falling: false,
                } => (steps[0].0, steps[steps.len() - 1].0),
                Plan::Monotone {
                    steps,
                    is_falling: true,
                } => (steps[steps.len() - 1].0, steps[0].0),
                Plan::Distinct(var) => (*var, *var),
                Plan::Pairs(pairs) => (pairs.ends[0], pairs.ends[1]),
            };
            if let Plan::Pairs(Pairs {
                connected:
                    Some(Graph {
                        vertices: [first, last],
                        ..
                    }),
                ..
            }) = &plan
            {
                at_most(
                    self,
                    id,
                    [Op::Sub.of([last.clone(), first.clone()]), own.count()],
                    source,
                );
            }
            let is_pair_free =
                matches!(plan, Plan::Pairs(_)) && self.hints.loops[id].distinct.is_empty();
            if layout.variables[lowest].kind != Kind::Integer || is_pair_free {
                continue;
            }
            for width in self.widths(lowest, highest, own.depth()) {
                let most = match &plan {
                    Plan::Distinct(_) => width,
                    Plan::Monotone { steps, .. } => {
                        match steps.iter().filter(|(_, is_strict)| *is_strict).count() {
                            0 => continue,
                            strict => Op::Div.of([
                                width.plus(i128::from(steps[steps.len() - 1].1) - 1),
                                Expr::whole(strict as i128),
                            ]),
                        }
                    }
                    Plan::Pairs(pairs) if pairs.is_directed && pairs.allows_loops => {
                        let Some(first) = self.widths(lowest, lowest, own.depth()).pop() else {
                            continue;
                        };
                        Op::Mul.of([first, width])
                    }
                    Plan::Pairs(pairs) => {
                        let ordered = Op::Mul.of([
                            width.clone(),
                            width.plus(if pairs.allows_loops { 1 } else { -1 }),
                        ]);
                        Op::Div.of([ordered, Expr::whole(if pairs.is_directed { 1 } else { 2 })])
                    }
                };
                at_most(self, id, [own.count(), most], source);
            }
        }
    }

    /// How many integers lie from a lower bound on `lowest` to an upper bound on `highest`, for each
    /// two bounds that stay the same throughout the loop at `depth`.
    fn widths(&self, lowest: VarId, highest: VarId, depth: usize) -> Vec<Expr> {
        let fixed = |var, end: usize| {
            let limits = self.settled_bounds(var)[end]
                .clone()
                .into_iter()
                .map(|bound| bound.limit);
            let is_fixed = |limit: &Check| {
                limit.guards.is_empty() && limit.expr.depth() <= depth && self.is_whole(&limit.expr)
            };
            Vec::from_iter(limits.filter(is_fixed).map(|limit| limit.expr))
        };
        let (lower, upper) = (fixed(lowest, 0), fixed(highest, 1));
        let width = |low: &Expr, high: &Expr| match low.constant() {
            Some(low) => high.clone().plus(1 - low.ceil()),
            None => Op::Sub.of([high.clone(), low.clone()]).plus(1),
        };
        lower
            .iter()
            .flat_map(|low| upper.iter().map(|high| width(low, high)))
            .collect()
    }
}
