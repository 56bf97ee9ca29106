//! Fourier-Motzkin elimination: each lower bound on a variable must be at most each upper bound,
//! which is a rule on the variables before it. So `1 <= L < R <= N` gives `L <= N - 1`.

use super::{Bound, Builder, Check, Gap};
use crate::expr::{Expr, Op};
use crate::layout::VarId;
use crate::ratio::Ratio;

/// Elimination can grow without end. What it leaves undone, the generator finds by trying again.
const MOST_DERIVED: usize = 600;
const MOST_BOUNDS: usize = 12;
const LARGEST_DERIVED: usize = 60;

impl Builder<'_> {
    pub(super) fn eliminate(&mut self) -> Result<(), Gap> {
        for var in (0..self.layout.variables.len()).rev() {
            let [lower, upper] = self.settled_bounds(var);
            for low in &lower {
                for high in &upper {
                    self.combine(var, low, high)?;
                }
            }
        }
        Ok(())
    }

    /// The bounds on a variable that need only the variables before it.
    pub(super) fn settled_bounds(&self, var: VarId) -> [Vec<Bound>; 2] {
        let is_settled = |bound: &&Bound| {
            bound
                .limit
                .expr
                .variables()
                .iter()
                .all(|&other| other < var)
        };
        let settled = |all: &Vec<Bound>| {
            all.iter()
                .filter(is_settled)
                .take(MOST_BOUNDS)
                .cloned()
                .collect()
        };
        self.hints.variables[var].bounds.each_ref().map(settled)
    }

    fn combine(&mut self, var: VarId, low: &Bound, high: &Bound) -> Result<(), Gap> {
        let op = if low.is_strict || high.is_strict {
            Op::Less
        } else {
            Op::AtMost
        };
        let (low, high) = (&low.limit, &high.limit);
        let mut expr = op.of([low.expr.clone(), high.expr.clone()]);
        let guards = [&low.guards[..], &high.guards].concat();
        if guards.is_empty() && expr.constant() == Some(Ratio::ZERO) {
            return Err(Gap::Contradiction(
                low.source.max(high.source),
                low.source.min(high.source),
            ));
        }
        if low.expr == high.expr || !(low.path.is_empty() || high.path.is_empty()) {
            return Ok(());
        }
        let own_path = &self.layout.variables[var].path;
        let depth = guards
            .iter()
            .chain([&expr])
            .map(Expr::depth)
            .max()
            .unwrap_or(0);
        // A list that is empty demands nothing of the variables outside it.
        if let Some(&id) = own_path.get(depth) {
            let is_empty = Op::AtMost.of([self.layout.loops[id].count(), Expr::whole(0)]);
            expr = Op::Or.of([expr, is_empty]);
        }
        let path = [&low.path, &high.path, own_path]
            .into_iter()
            .max_by_key(|path| path.len());
        let path = path.cloned().unwrap_or_default();
        self.derive(Check {
            guards,
            expr,
            path,
            source: low.source.max(high.source),
        });
        Ok(())
    }

    pub(super) fn derive(&mut self, rule: Check) {
        let key = (rule.guards.clone(), rule.expr.clone());
        let size = rule.expr.parts().len() + rule.guards.len();
        if self.derived.len() < MOST_DERIVED
            && size <= LARGEST_DERIVED
            && !self.derived.contains(&key)
        {
            self.derived.push(key);
            self.attach(rule);
        }
    }

    pub(super) fn estimate_ranges(&mut self) {
        for var in 0..self.layout.variables.len() {
            let [lower, upper] = self.settled_bounds(var);
            let estimates = |bounds: Vec<Bound>, is_upper| {
                let certain = bounds.iter().filter(|bound| bound.limit.guards.is_empty());
                Vec::from_iter(
                    certain.filter_map(|bound| self.estimate(&bound.limit.expr, is_upper)),
                )
            };
            let (low, high) = (
                estimates(lower, false).into_iter().max(),
                estimates(upper, true).into_iter().min(),
            );
            let is_number = self.layout.variables[var].is_number();
            self.hints.variables[var].range = [low.or((!is_number).then_some(Ratio::ONE)), high];
        }
    }

    /// The greatest or the least value of an expression, with all its variables at one end or at the other.
    pub(super) fn estimate(&self, expr: &Expr, is_upper: bool) -> Option<Ratio> {
        if matches!(
            expr,
            Expr::Apply(
                Op::Equal | Op::Unequal | Op::Less | Op::AtMost | Op::OneOf | Op::And | Op::Or,
                _
            )
        ) {
            return Some(Ratio::whole(is_upper.into()));
        }
        let at_end = |end: usize| {
            let known = expr.replace(&|part| {
                let value = match part {
                    Expr::Apply(Op::Length, operands) => &operands[0],
                    Expr::Allowance { sum, .. } => {
                        let sum = &self.hints.sums[*sum];
                        let is_usable = sum.is_upper && !sum.limit.parts().contains(&part);
                        return is_usable
                            .then(|| self.estimate(&sum.limit, true))?
                            .map(Expr::Number);
                    }
                    other => other,
                };
                let Expr::Var(var, _) = value else {
                    return None;
                };
                self.hints.variables[*var].range[end].map(Expr::Number)
            });
            known.constant()
        };
        match (at_end(0), at_end(1)) {
            (Some(a), Some(b)) => Some(if is_upper { a.max(b) } else { a.min(b) }),
            (low, _) if !is_upper => low,
            (_, high) => high,
        }
    }
}
