//! Gives each rule to the value that is read last of those that it speaks of.

use super::{Bound, Builder, Check};
use crate::expr::{Expr, Op};
use crate::layout::VarId;
use crate::ratio::Ratio;

/// A bound on `subject` that a test implies, and whether it is an upper one.
pub(super) struct Isolated {
    pub is_upper: bool,
    pub is_strict: bool,
    pub limit: Expr,
}

impl Builder<'_> {
    pub(super) fn attach(&mut self, rule: Check) {
        let layout = self.layout;
        let parts = Vec::from_iter(rule.guards.iter().chain([&rule.expr]).flat_map(Expr::parts));
        let mut values = Vec::from_iter(parts.iter().filter_map(|part| match part {
            Expr::Var(var, subscripts) => Some((*var, &subscripts[..])),
            _ => None,
        }));
        let last = values.iter().map(|&(var, _)| var).max();
        let aggregates = parts.iter().filter_map(|part| match part {
            Expr::Aggregate(aggregate) => Some((*part, aggregate.path[aggregate.from])),
            _ => None,
        });
        if let Some((aggregate, id)) =
            aggregates.max_by_key(|&(_, id)| layout.loops[id].variables.end)
            && last < Some(layout.loops[id].variables.end)
        {
            self.bound_terms(&rule, aggregate);
            self.hints.loops[id].checks.push(rule.clone());
            return;
        }
        let Some(last) = last else { return };
        values.retain(|&(var, _)| layout.variables[var].path == layout.variables[last].path);
        let shift = |(depth, subscript): (usize, &Expr)| match subscript.offset() {
            (Expr::Index(own), shift) if *own == depth => Some(shift),
            _ => None,
        };
        let shifts = |subscripts: &[Expr]| Vec::from_iter(subscripts.iter().enumerate().map(shift));
        let latest = values
            .iter()
            .copied()
            .max_by_key(|&(var, subscripts)| (shifts(subscripts), var));
        // Which of `A_1` and `A_K` comes later isn't known here, so each gets the rule.
        for (var, subscripts) in values {
            if (Some((var, subscripts)) == latest || shifts(subscripts).contains(&None))
                && let Some(rule) = self.about_current(&rule, var, subscripts)
            {
                self.attach_to(var, subscripts.len(), rule);
            }
        }
    }

    /// Rewrites a rule on the value with these subscripts as one on the current value.
    fn about_current(&self, rule: &Check, var: VarId, subscripts: &[Expr]) -> Option<Check> {
        let (mut shifts, mut guards) = (Vec::new(), Vec::new());
        for (depth, subscript) in subscripts.iter().enumerate() {
            match subscript.offset() {
                (Expr::Index(own), 0) if *own == depth => {}
                (Expr::Index(own), shift) if *own == depth => {
                    let first = self.layout.loops[*rule.path.get(depth)?].first.clone();
                    guards.push(Op::AtMost.of([first.plus(shift), Expr::Index(depth)]));
                    shifts.push((Expr::Index(depth), shift));
                }
                _ if subscript.depth() > depth => return None,
                _ => guards.push(Op::Equal.of([Expr::Index(depth), subscript.clone()])),
            }
        }
        let own = Expr::Var(var, subscripts.to_vec());
        let rewrite = |expr: &Expr| {
            expr.replace(&|part| {
                if *part == own {
                    return Some(Expr::Var(
                        var,
                        (0..subscripts.len()).map(Expr::Index).collect(),
                    ));
                }
                let (_, shift) = shifts.iter().find(|(index, _)| index == part.offset().0)?;
                Some(part.clone().plus(-shift))
            })
        };
        guards.extend(rule.guards.iter().map(rewrite));
        let expr = rewrite(&rule.expr);
        let is_deeper = guards
            .iter()
            .chain([&expr])
            .any(|each| each.depth() > subscripts.len());
        let path = if is_deeper {
            rule.path.clone()
        } else {
            Vec::new()
        };
        Some(Check {
            guards,
            expr,
            path,
            source: rule.source,
        })
    }

    fn attach_to(&mut self, var: VarId, depth: usize, rule: Check) {
        let (layout, subject) = (self.layout, self.layout.measure(var));
        let hints = &mut self.hints.variables[var];
        if depth > layout.variables[var].path.len() {
            return hints.letter_checks.push(rule);
        }
        let is_guarded_by_itself = rule
            .guards
            .iter()
            .any(|guard| guard.parts().contains(&&layout.current(var)));
        if is_guarded_by_itself {
            return hints.checks.push(rule);
        }
        if let Expr::Apply(Op::OneOf, operands) = &rule.expr
            && operands[0] == subject
            && layout.variables[var].is_number()
            && rule.guards.is_empty()
        {
            hints.choices = operands[1..].to_vec();
        }
        let isolated = isolate(&rule.expr, &subject);
        let is_plain = !isolated.is_empty()
            && matches!(&rule.expr, Expr::Apply(op, sides) if *op != Op::OneOf && sides.contains(&subject));
        for Isolated {
            is_upper,
            is_strict,
            limit,
        } in isolated
        {
            // `x <= min(a, b)` is two bounds, of which one may be a constant.
            let limits = match limit {
                Expr::Apply(op, limits) if op == if is_upper { Op::Min } else { Op::Max } => limits,
                limit => vec![limit],
            };
            for limit in limits {
                let is_whole = self.is_whole(&subject) && self.is_whole(&limit);
                let gap = i128::from(is_strict && is_whole) * if is_upper { -1 } else { 1 };
                let limit = Check {
                    expr: limit.plus(gap),
                    ..rule.clone()
                };
                let bound = Bound {
                    limit,
                    is_strict: is_strict && !is_whole,
                };
                let bounds = &mut self.hints.variables[var].bounds[usize::from(is_upper)];
                if !bounds.contains(&bound) {
                    bounds.push(bound);
                }
            }
        }
        if !is_plain {
            self.hints.variables[var].checks.push(rule);
        }
    }

    pub(super) fn is_whole(&self, expr: &Expr) -> bool {
        expr.parts().into_iter().all(|part| match part {
            Expr::Number(number) => number.integer().is_some(),
            Expr::Var(var, _) => self.layout.variables[*var].step() == 1,
            Expr::Aggregate(aggregate) => self.is_whole(&aggregate.body),
            Expr::Apply(Op::Div | Op::DivByPositive | Op::Pow, _) | Expr::Allowance { .. } => false,
            _ => true,
        })
    }
}

/// The bounds on `subject` that follow from a comparison by moving terms across it.
pub(super) fn isolate(test: &Expr, subject: &Expr) -> Vec<Isolated> {
    let mut found = Vec::new();
    let Expr::Apply(op, sides) = test else {
        return found;
    };
    let mut compare = |lesser: &Expr, greater: &Expr| {
        for (side, limit, is_upper) in [(lesser, greater, true), (greater, lesser, false)] {
            let is_strict = *op == Op::Less;
            solve(
                side,
                Isolated {
                    is_upper,
                    is_strict,
                    limit: limit.clone(),
                },
                subject,
                &mut found,
            );
        }
    };
    match op {
        Op::Less | Op::AtMost => compare(&sides[0], &sides[1]),
        Op::Equal => {
            compare(&sides[0], &sides[1]);
            compare(&sides[1], &sides[0]);
        }
        Op::OneOf => {
            compare(&sides[0], &Op::Max.of(sides[1..].to_vec()));
            compare(&Op::Min.of(sides[1..].to_vec()), &sides[0]);
        }
        _ => {}
    }
    found
}

/// Peels the operations off `side`, which `bound` applies to, until `subject` stands alone.
fn solve(side: &Expr, bound: Isolated, subject: &Expr, found: &mut Vec<Isolated>) {
    let holds_subject = |expr: &Expr| expr.parts().contains(&subject);
    if holds_subject(&bound.limit) {
        return;
    }
    if side == subject {
        return found.push(bound);
    }
    let Expr::Apply(op, operands) = side else {
        return;
    };
    for (position, operand) in operands
        .iter()
        .enumerate()
        .filter(|(_, it)| holds_subject(it))
    {
        let mut go_on = |limit: Expr, turns: bool| {
            let limit = limit.constant().map_or(limit, Expr::Number);
            solve(
                operand,
                Isolated {
                    is_upper: bound.is_upper != turns,
                    limit,
                    ..bound
                },
                subject,
                found,
            );
        };
        let (limit, other) = (
            bound.limit.clone(),
            operands[usize::from(position == 0) % operands.len()].clone(),
        );
        let is_negative = other.constant().is_some_and(|factor| factor < Ratio::ZERO);
        match (op, position) {
            (Op::Add, _) => go_on(Op::Sub.of([limit, other]), false),
            (Op::Sub, 0) => go_on(Op::Add.of([limit, other]), false),
            (Op::Sub, _) => go_on(Op::Sub.of([other, limit]), true),
            (Op::Mul, _) if is_negative => go_on(Op::Div.of([limit, other]), true),
            (Op::Mul, _) => go_on(Op::DivByPositive.of([limit, other]), false),
            (Op::Div | Op::DivByPositive, 0) => go_on(Op::Mul.of([limit, other]), is_negative),
            (Op::Div | Op::DivByPositive, _) => go_on(Op::DivByPositive.of([other, limit]), true),
            (Op::Abs, _) if bound.is_upper => {
                go_on(Op::Sub.of([Expr::whole(0), limit.clone()]), true);
                go_on(limit, false);
            }
            (Op::Max, _) if bound.is_upper => go_on(limit, false),
            (Op::Min, _) if !bound.is_upper => go_on(limit, false),
            _ => {}
        }
    }
}
