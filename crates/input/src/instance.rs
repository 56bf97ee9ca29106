//! The values of one input, whole or in the making, and expressions evaluated on them.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::expr::{Aggregate, Expr, Op};
use crate::layout::{Indices, Layout, LoopId, VarId};
use crate::ratio::{Ratio, gcd, is_prime};

/// A variable has one level of lists for each loop around it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    /// Not made yet, or not part of this kind of query. It also stands for an empty list.
    #[default]
    Absent,
    Number(i128),
    Text(String),
    List(Vec<Value>),
}

/// The result of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Scalar<'a> {
    Number(Ratio),
    Text(&'a str),
}

pub(crate) struct Instance<'a> {
    pub layout: &'a Layout,
    pub values: Vec<Value>,
    /// The values of [`Expr::Allowance`].
    pub allowances: Vec<Ratio>,
    /// Each aggregate's latest result, by its address. A rule on every element may use one.
    aggregates: RefCell<HashMap<usize, (Indices, Option<Ratio>)>>,
}

impl<'a> Instance<'a> {
    pub(crate) fn new(layout: &'a Layout) -> Self {
        Self::with(layout, vec![Value::Absent; layout.variables.len()])
    }

    pub(crate) fn with(layout: &'a Layout, values: Vec<Value>) -> Self {
        Self {
            layout,
            values,
            allowances: Vec::new(),
            aggregates: RefCell::default(),
        }
    }

    /// Must follow a change to a value that an aggregate may have read.
    pub(crate) fn forget_aggregates(&mut self) {
        self.aggregates.get_mut().clear();
    }

    /// The first index of a loop, within the iteration `at` of those around it.
    pub(crate) fn first(&self, id: LoopId, at: Indices) -> Option<i64> {
        let first = match &self.layout.loops[id].first {
            Expr::Number(number) => *number,
            other => self.number(other, at)?,
        };
        i32::try_from(first.floor()).ok().map(i64::from)
    }

    /// The first index of a loop, and how many iterations the format calls for.
    pub(crate) fn extent(&self, id: LoopId, at: Indices) -> Option<(i64, usize)> {
        let first = self.first(id, at)?;
        let last = self.number(&self.layout.loops[id].last, at)?.floor();
        let count = (last + 1 - i128::from(first)).clamp(0, u32::MAX.into());
        Some((first, count as usize))
    }

    /// Where in its list the value with `at`'s index at `depth` lies.
    pub(crate) fn position(&self, var: VarId, at: Indices, depth: usize) -> Option<usize> {
        let id = *self.layout.full_path(var).get(depth)?;
        usize::try_from(at[depth].checked_sub(self.first(id, at)?)?).ok()
    }

    /// One value, or with fewer indices a list.
    pub(crate) fn get(&self, var: VarId, at: Indices) -> Option<&Value> {
        let mut value = &self.values[var];
        for depth in 0..at.len() {
            let Value::List(items) = value else {
                return None;
            };
            value = items.get(self.position(var, at, depth)?)?;
        }
        Some(value)
    }

    pub(crate) fn integer(&self, var: VarId, at: Indices) -> Option<i128> {
        match self.get(var, at)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The place of a value, for which lists grow. No index may come before its loop's first.
    pub(crate) fn slot(&mut self, var: VarId, at: Indices) -> &mut Value {
        let mut positions = Indices::default();
        for depth in 0..at.len() {
            positions = positions.with(self.position(var, at, depth).unwrap_or(0) as i64);
        }
        let mut value = &mut self.values[var];
        for &position in positions.iter() {
            if !matches!(value, Value::List(_)) {
                *value = Value::List(Vec::new());
            }
            let Value::List(items) = value else {
                unreachable!("it was just made a list")
            };
            if items.len() <= position as usize {
                items.resize(position as usize + 1, Value::Absent);
            }
            value = &mut items[position as usize];
        }
        value
    }

    /// Makes an iteration count among its loop's, even if all that it holds is empty.
    pub(crate) fn open_iteration(&mut self, id: LoopId, at: Indices) {
        self.slot(self.layout.loops[id].variables.start, at);
    }

    /// The number of iterations of a loop that are stored.
    pub(crate) fn stored(&self, id: LoopId, at: Indices) -> usize {
        match self.get(self.layout.loops[id].variables.start, at) {
            Some(Value::List(items)) => items.len(),
            Some(Value::Text(text)) => text.len(),
            _ => 0,
        }
    }

    /// Visits every stored iteration of the loops of `path` that `at` has no index for.
    pub(crate) fn try_each<E>(
        &self,
        path: &[LoopId],
        at: Indices,
        visit: &mut dyn FnMut(Indices) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(&id) = path.get(at.len()) else {
            return visit(at);
        };
        let first = self.first(id, at).unwrap_or(0);
        (first..first + self.stored(id, at) as i64)
            .try_for_each(|index| self.try_each(path, at.with(index), visit))
    }

    pub(crate) fn each(&self, path: &[LoopId], at: Indices, mut visit: impl FnMut(Indices)) {
        let Ok(()) = self.try_each::<std::convert::Infallible>(path, at, &mut |at| {
            visit(at);
            Ok(())
        });
    }

    pub(crate) fn iterations(&self, path: &[LoopId], at: Indices) -> Vec<Indices> {
        let mut all = Vec::new();
        self.each(path, at, |at| all.push(at));
        all
    }

    pub(crate) fn subscripts(&self, subscripts: &[Expr], at: Indices) -> Option<Indices> {
        subscripts.iter().try_fold(Indices::default(), |all, each| {
            Some(all.with(match each {
                Expr::Index(depth) => *at.get(*depth)?,
                other => self.number(other, at)?.integer()?.try_into().ok()?,
            }))
        })
    }

    /// Gives `None` if the expression reads a value that isn't there, or divides by zero.
    pub(crate) fn evaluate<'e>(&'e self, expr: &'e Expr, at: Indices) -> Option<Scalar<'e>> {
        Some(Scalar::Number(match expr {
            Expr::Number(number) => *number,
            Expr::Text(text) => return Some(Scalar::Text(text)),
            Expr::Index(depth) => Ratio::whole((*at.get(*depth)?).into()),
            Expr::Var(var, subscripts) => {
                return self.scalar(*var, self.subscripts(subscripts, at)?);
            }
            Expr::Apply(op, operands) => self.apply(*op, operands, at)?,
            Expr::Aggregate(aggregate) => self.aggregate(aggregate, at)?,
            Expr::Allowance { sum, .. } => *self.allowances.get(*sum)?,
        }))
    }

    /// One value, or with a further index one letter of it.
    pub(crate) fn scalar(&self, var: VarId, at: Indices) -> Option<Scalar<'_>> {
        let variable = &self.layout.variables[var];
        let depth = variable.path.len();
        if at.len() > depth {
            let Value::Text(text) = self.get(var, at.outer(depth))? else {
                return None;
            };
            let position = self.position(var, at, depth)?;
            return text.get(position..=position).map(Scalar::Text);
        }
        match self.get(var, at)? {
            Value::Number(stored) => Some(Scalar::Number(variable.number(*stored))),
            Value::Text(text) => Some(Scalar::Text(text)),
            Value::Absent | Value::List(_) => None,
        }
    }

    pub(crate) fn number(&self, expr: &Expr, at: Indices) -> Option<Ratio> {
        match self.evaluate(expr, at)? {
            Scalar::Number(number) => Some(number),
            Scalar::Text(_) => None,
        }
    }

    fn text<'e>(&'e self, expr: &'e Expr, at: Indices) -> Option<&'e str> {
        match self.evaluate(expr, at)? {
            Scalar::Text(text) => Some(text),
            Scalar::Number(_) => None,
        }
    }

    pub(crate) fn truth(&self, expr: &Expr, at: Indices) -> Option<bool> {
        Some(self.number(expr, at)? != Ratio::ZERO)
    }

    pub(crate) fn all_hold(&self, guards: &[Expr], at: Indices) -> bool {
        guards
            .iter()
            .all(|guard| self.truth(guard, at) == Some(true))
    }

    pub(crate) fn breaks(&self, guards: &[Expr], test: &Expr, at: Indices) -> bool {
        self.all_hold(guards, at) && self.truth(test, at) == Some(false)
    }

    fn apply(&self, op: Op, operands: &[Expr], at: Indices) -> Option<Ratio> {
        let number = |index: usize| self.number(&operands[index], at);
        let scalar = |index: usize| self.evaluate(&operands[index], at);
        let text = |index: usize| self.text(&operands[index], at);
        let truth = |holds: bool| Ratio::whole(holds.into());
        Some(match op {
            Op::Add | Op::Min | Op::Max | Op::Gcd => {
                let mut rest = 1..operands.len();
                rest.try_fold(number(0)?, |all, index| combine(op, all, number(index)?))?
            }
            Op::Sub => number(0)? - number(1)?,
            Op::Mul => number(0)? * number(1)?,
            Op::Div => number(0)?.checked_div(number(1)?)?,
            Op::DivByPositive => {
                number(0)?.checked_div(number(1).filter(|&it| it > Ratio::ZERO)?)?
            }
            Op::Rem => Ratio::whole(
                number(0)?
                    .integer()?
                    .checked_rem_euclid(number(1)?.integer()?)?,
            ),
            Op::Pow => number(0)?.pow(number(1)?.integer()?)?,
            Op::Abs => number(0).map(|number| number.max(-number))?,
            Op::Floor => Ratio::whole(number(0)?.floor()),
            Op::Ceil => Ratio::whole(number(0)?.ceil()),
            Op::Length => Ratio::whole(text(0)?.len() as i128),
            Op::Prime => truth(number(0)?.integer().is_some_and(is_prime)),
            Op::Balanced => {
                let mut letters = text(0)?.bytes();
                truth(letters.try_fold(0, open_brackets_after) == Some(0))
            }
            Op::Less => truth(scalar(0)? < scalar(1)?),
            Op::AtMost => truth(scalar(0)? <= scalar(1)?),
            Op::Equal => truth(scalar(0)? == scalar(1)?),
            Op::Unequal => truth(scalar(0)? != scalar(1)?),
            Op::OneOf => {
                let subject = Some(scalar(0)?);
                truth((1..operands.len()).any(|index| scalar(index) == subject))
            }
            Op::Within => {
                let alphabet = text(1)?.as_bytes();
                truth(text(0)?.bytes().all(|letter| alphabet.contains(&letter)))
            }
            Op::Not => truth(!self.truth(&operands[0], at)?),
            Op::And | Op::Or => {
                let (deciding, mut is_known) = (op == Op::Or, true);
                for operand in operands {
                    match self.truth(operand, at) {
                        Some(holds) if holds == deciding => return Some(truth(deciding)),
                        result => is_known &= result.is_some(),
                    }
                }
                is_known.then(|| truth(!deciding))?
            }
        })
    }

    fn aggregate(&self, aggregate: &Aggregate, at: Indices) -> Option<Ratio> {
        if at.len() < aggregate.from {
            return None;
        }
        let (address, at) = (
            std::ptr::from_ref(aggregate).addr(),
            at.outer(aggregate.from),
        );
        if let Some(&(known, result)) = self.aggregates.borrow().get(&address)
            && known == at
        {
            return result;
        }
        let mut result = (aggregate.op == Op::Add).then_some(Ratio::ZERO);
        self.each(&aggregate.path, at, |at| {
            if let Some(term) = self.number(&aggregate.body, at) {
                result = result.map_or(Some(term), |all| combine(aggregate.op, all, term));
            }
        });
        self.aggregates.borrow_mut().insert(address, (at, result));
        result
    }
}

/// Applies one of the operations that take any number of operands.
fn combine(op: Op, a: Ratio, b: Ratio) -> Option<Ratio> {
    Some(match op {
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Gcd => Ratio::whole(gcd(a.integer()?, b.integer()?)),
        _ => a + b,
    })
}

/// How many round brackets are open after a letter. Gives `None` if it closes one that isn't open.
pub(crate) fn open_brackets_after(open: usize, letter: u8) -> Option<usize> {
    match letter {
        b'(' => Some(open + 1),
        b')' => open.checked_sub(1),
        _ => Some(open),
    }
}
