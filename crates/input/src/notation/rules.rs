//! Turns statements into rules, and spells out what `tree`, `permutation` and the like imply.

use super::resolve::Scope;
use super::statement::Statement;
use super::syntax::{Name, Property, Syntax};
use super::{Fault, Result, fault};
use crate::expr::{Expr, Op};
use crate::layout::{Kind, Layout, LoopId, VarId};
use crate::rule::{Demand, Graph, Rule};

const MOST_RULES: usize = 2000;

struct Rules<'a> {
    layout: &'a Layout,
    all: Vec<Rule>,
    source: usize,
}

pub(super) fn of(
    layout: &Layout,
    statements: &[Statement],
) -> std::result::Result<Vec<Rule>, (usize, Fault)> {
    let mut rules = Rules {
        layout,
        all: Vec::new(),
        source: 0,
    };
    // A graph takes its vertices from the bounds on its edges, so properties come last.
    let (properties, tests): (Vec<_>, Vec<_>) = statements
        .iter()
        .partition(|it| matches!(it.claim, Syntax::Property(..)));
    for statement in tests.into_iter().chain(properties) {
        rules.source = statement.source;
        rules
            .add(statement)
            .map_err(|fault| (statement.source, fault))?;
    }
    Ok(rules.all)
}

impl Rules<'_> {
    fn push(&mut self, path: &[LoopId], demand: Demand) {
        self.all.push(Rule {
            source: self.source,
            path: path.to_vec(),
            demand,
        });
    }

    fn test(&mut self, path: &[LoopId], op: Op, sides: [Expr; 2]) {
        self.push(
            path,
            Demand::Test {
                guards: Vec::new(),
                test: op.of(sides),
            },
        );
    }

    fn add(&mut self, Statement { guards, claim, .. }: &Statement) -> Result<()> {
        if self.all.len() > MOST_RULES {
            return fault(
                0,
                format!(
                    "the constraints make over {MOST_RULES} comparisons; use lists for some variables"
                ),
            );
        }
        let speaks_of_all = || match guards.iter().all(|guard| self.is_index_range(guard)) {
            true => Ok(()),
            false => fault(
                claim.position(),
                "this speaks of whole lists, so it can't have a condition",
            ),
        };
        match claim {
            Syntax::Property(property, subjects) => {
                speaks_of_all()?;
                self.property(*property, subjects)
            }
            Syntax::Spans(name, ends) => {
                let element = Syntax::Name(name.at(Syntax::unnamed_index(0)));
                let scope = Scope::of(self.layout, &[&element])?;
                scope.resolve(&element)?;
                scope.check_ends(scope.path[scope.path.len() - 1], ends, name.position.0)
            }
            _ if let Some(items) = self.pairwise_difference(claim) => {
                speaks_of_all()?;
                self.property(Property::Distinct, &items)
            }
            _ => {
                let of_claim = Scope::of(self.layout, &[claim])?;
                // In `1 <= A_i <= 9 (1 <= i <= N, 1 <= j <= M)`, nothing depends on j.
                let is_free = |name: &&Name| {
                    self.layout.find(&name.text).is_none()
                        && of_claim.depth_of(&name.text).is_none()
                };
                let is_needed = |guard: &&Syntax| {
                    !(self.is_index_range(guard) && guard.names().iter().any(is_free))
                };
                let guards = Vec::from_iter(guards.iter().filter(is_needed));
                let scope = Scope::of(self.layout, &[&[claim], &guards[..]].concat())?;
                let mut guards = guards
                    .iter()
                    .map(|it| scope.condition(it))
                    .collect::<Result<Vec<_>>>()?;
                guards.retain(|guard| !self.restates_loop(guard, &scope.path));
                self.push(
                    &scope.path,
                    Demand::Test {
                        guards,
                        test: scope.condition(claim)?,
                    },
                );
                Ok(())
            }
        }
    }

    /// Whether a guard is like `1 <= i`, `i < j` or `j <= N`, which only say that all elements are meant.
    fn is_index_range(&self, guard: &Syntax) -> bool {
        let is_index = |side: &Syntax| {
            side.letter()
                .is_some_and(|it| it.len() == 1 && self.layout.find(it).is_none())
        };
        let is_end = |side: &Syntax| {
            is_index(side)
                || side
                    .names()
                    .iter()
                    .all(|name| self.layout.find(&name.text).is_some())
        };
        match guard {
            Syntax::Apply(Op::Less | Op::AtMost, sides) => {
                sides.iter().any(is_index) && sides.iter().all(is_end)
            }
            Syntax::Apply(Op::Unequal, sides) => sides.iter().all(|side| match side {
                Syntax::Tuple(parts) => parts.iter().all(is_index),
                other => is_index(other),
            }),
            _ => false,
        }
    }

    /// Whether a guard only keeps an index within its loop.
    fn restates_loop(&self, guard: &Expr, path: &[LoopId]) -> bool {
        let is_end = |end: &Expr, depth: usize, is_last: bool| {
            let own = &self.layout.loops[path[depth]];
            end.offset()
                == if is_last {
                    own.last.offset()
                } else {
                    own.first.offset()
                }
        };
        match guard.pair(Op::AtMost) {
            Some((Expr::Index(depth), end)) => is_end(end, *depth, true),
            Some((end, Expr::Index(depth))) => is_end(end, *depth, false),
            _ => false,
        }
    }

    /// The left side of `A_i != A_j` or of `(u_i, v_i) != (u_j, v_j)`, without the subscripts that all share.
    fn pairwise_difference(&self, claim: &Syntax) -> Option<Vec<Syntax>> {
        let Syntax::Apply(Op::Unequal, sides) = claim else {
            return None;
        };
        let [left, right] = [&sides[0], &sides[1]].map(|side| match side {
            Syntax::Tuple(parts) => &parts[..],
            other => std::slice::from_ref(other),
        });
        let is_index = |it: &Syntax| {
            it.letter()
                .is_some_and(|index| self.layout.find(index).is_none())
        };
        let item = |(a, b): (&Syntax, &Syntax)| {
            let (a, b) = (a.name()?, b.name()?);
            let shared = a
                .subscripts
                .iter()
                .zip(&b.subscripts)
                .take_while(|(a, b)| a == b)
                .count();
            let is_other = |it: &Syntax| is_index(it) && !a.subscripts.contains(it);
            let is_pairwise = a.text == b.text
                && a.subscripts.len() == b.subscripts.len()
                && shared < a.subscripts.len()
                && a.subscripts.iter().all(is_index)
                && b.subscripts[shared..].iter().all(is_other);
            let kept = if shared == 0 {
                a.subscripts.len()
            } else {
                shared
            };
            is_pairwise.then(|| {
                Syntax::Name(Name {
                    subscripts: a.subscripts[..kept].to_vec(),
                    ..a.clone()
                })
            })
        };
        (left.len() == right.len()).then(|| left.iter().zip(right).map(item).collect())?
    }

    fn property(&mut self, property: Property, subjects: &[Syntax]) -> Result<()> {
        let subjects = match subjects {
            [Syntax::Tuple(parts)] => parts,
            other => other,
        };
        if property == Property::Disjoint {
            return self.disjoint(subjects);
        }
        let scope = Scope::of(self.layout, &Vec::from_iter(subjects))?;
        let items = subjects
            .iter()
            .map(|it| scope.resolve(it))
            .collect::<Result<Vec<_>>>()?;
        if matches!(property, Property::Integer | Property::Real { .. }) {
            return Ok(());
        }
        let (layout, path, position) = (self.layout, &scope.path[..], subjects[0].position());
        let mut vars = Vec::new();
        for (item, subject) in items.iter().zip(subjects) {
            match item {
                Expr::Var(var, subscripts)
                    if subscripts
                        .iter()
                        .enumerate()
                        .all(|(depth, it)| *it == Expr::Index(depth)) =>
                {
                    vars.push(*var)
                }
                _ if property == Property::Distinct && items.len() > 1 => {}
                _ => return fault(subject.position(), "expected the name of a list here"),
            }
        }
        let shown = vars
            .iter()
            .map(|&var| layout.variables[var].subscripts)
            .max()
            .unwrap_or(0);
        if property == Property::Distinct
            && items.len() > 1
            && (shown == 0 || vars.len() < items.len())
        {
            for (at, item) in items.iter().enumerate() {
                items[..at]
                    .iter()
                    .for_each(|other| self.test(path, Op::Unequal, [other.clone(), item.clone()]));
            }
            return Ok(());
        }
        // The elements of a single string are its letters.
        let (path, items) = match layout.variables[vars[0]].kind {
            Kind::Text { letters, .. } if shown == 0 && items.len() == 1 => {
                let path = &layout.loops[letters].path[..];
                (
                    path,
                    vec![Expr::Var(
                        vars[0],
                        (0..path.len()).map(Expr::Index).collect(),
                    )],
                )
            }
            _ => (path, items),
        };
        let Some(depth) = path.len().checked_sub(1) else {
            return fault(position, "this is one value, and a list is needed here");
        };
        let given = subjects[0].name().map_or(0, |name| name.subscripts.len());
        let spanned = if (1..shown).contains(&given) {
            shown - given
        } else {
            shown.max(1)
        };
        let distinct = |from, is_unordered| Demand::Distinct {
            from,
            items: items.clone(),
            is_unordered,
        };
        if property == Property::Distinct {
            self.push(path, distinct(path.len().saturating_sub(spanned), false));
            return Ok(());
        }
        if property == Property::Sorted {
            let next = items[0]
                .replace(&|part| (*part == Expr::Index(depth)).then(|| part.clone().plus(1)));
            self.test(path, Op::AtMost, [items[0].clone(), next]);
            return Ok(());
        }
        if vars.iter().any(|&var| {
            layout.variables[var].kind != Kind::Integer || layout.variables[var].path != path
        }) {
            return fault(position, "this needs integers that stand in the same list");
        }
        let count = layout.loops[path[depth]].count();
        let [first, last] = self.stated_range(&vars, depth);
        let first = first.unwrap_or(Expr::whole(1));
        let before = first.constant().map_or(0, |first| first.ceil() - 1);
        let last = match (property, last) {
            (Property::Permutation, _) => count.plus(before),
            (Property::Tree, stated) => {
                let last = count.plus(before + 1);
                if let Some(stated) =
                    stated.filter(|it| it.constant().is_none() && it.offset() != last.offset())
                {
                    self.test(&path[..depth], Op::Equal, [stated, last.clone()]);
                }
                last
            }
            (_, Some(last)) => last,
            (Property::Simple, None) => Expr::whole(0),
            (_, None) => {
                return fault(
                    position,
                    "the number of vertices isn't known; add a constraint such as `1 <= u_i, v_i <= N`",
                );
            }
        };
        if matches!(property, Property::Permutation | Property::Tree) {
            for item in &items {
                self.test(path, Op::AtMost, [first.clone(), item.clone()]);
                self.test(path, Op::AtMost, [item.clone(), last.clone()]);
            }
        }
        match property {
            Property::Permutation => self.push(path, distinct(depth, false)),
            Property::Simple => {
                self.test(path, Op::Unequal, [items[0].clone(), items[1].clone()]);
                self.push(path, distinct(depth, true));
            }
            _ => self.push(
                path,
                Demand::Connected(Graph {
                    ends: [vars[0], vars[1]],
                    vertices: [first, last],
                }),
            ),
        }
        Ok(())
    }

    fn disjoint(&mut self, subjects: &[Syntax]) -> Result<()> {
        let (layout, mut lists) = (self.layout, Vec::new());
        for subject in subjects {
            match Scope::of(layout, &[subject])?.resolve(subject)? {
                Expr::Var(var, _) if layout.variables[var].subscripts > 0 => lists.push(var),
                _ => return fault(subject.position(), "expected the name of a list here"),
            }
        }
        lists.sort_unstable();
        let [earlier, later] = lists[..] else {
            return fault(0, "`disjoint` takes two lists");
        };
        let outer = |var: VarId| {
            layout.variables[var]
                .path
                .split_at(layout.variables[var].path.len() - layout.variables[var].subscripts)
                .0
        };
        if outer(earlier) != outer(later) {
            return fault(
                subjects[0].position(),
                "these lists must stand in the same test",
            );
        }
        self.push(
            &layout.variables[later].path,
            Demand::Disjoint {
                from: outer(later).len(),
                earlier,
                later,
            },
        );
        Ok(())
    }

    /// The first lower and upper bounds on some variables that are the same for a whole list.
    fn stated_range(&self, vars: &[VarId], depth: usize) -> [Option<Expr>; 2] {
        let is_subject = |side: &Expr| vars.iter().any(|&var| *side == self.layout.current(var));
        let mut range = [None, None];
        for test in self.all.iter().filter_map(Rule::unguarded) {
            let strict = test.pair(Op::Less).map(|sides| (sides, 1));
            let Some(((left, right), gap)) =
                strict.or(test.pair(Op::AtMost).map(|sides| (sides, 0)))
            else {
                continue;
            };
            if is_subject(right) && left.constant().is_some() {
                range[0].get_or_insert_with(|| left.clone().plus(gap));
            } else if is_subject(left)
                && right.depth() <= depth
                && range[1]
                    .as_ref()
                    .is_none_or(|it: &Expr| it.constant().is_some())
            {
                range[1] = Some(right.clone().plus(-gap));
            }
        }
        range
    }
}
