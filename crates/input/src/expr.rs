//! Expressions whose names have been resolved.

use crate::instance::Instance;
use crate::layout::{Indices, Layout, LoopId, VarId};
use crate::ratio::Ratio;

/// A condition is the number 1 if it holds, and else 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(Ratio),
    Text(String),
    /// The index of the loop at this depth.
    Index(usize),
    /// There is one subscript for each loop around the variable, and one more for a letter of a string.
    Var(VarId, Vec<Expr>),
    Apply(Op, Vec<Expr>),
    Aggregate(Box<Aggregate>),
    /// What the generator allows the current term of the bounded sum with this number. It has a value
    /// only inside so many loops.
    Allowance {
        sum: usize,
        depth: usize,
    },
}

/// The sum, the least or the greatest value of `body` over some loops.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Aggregate {
    pub op: Op,
    pub path: Vec<LoopId>,
    /// The loops of `path` before this depth keep their index.
    pub from: usize,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    /// Has a value only if the divisor is positive, as when it moves across an inequality.
    DivByPositive,
    Rem,
    Pow,
    Min,
    Max,
    Gcd,
    Abs,
    Floor,
    Ceil,
    Length,
    Prime,
    /// The round brackets in a string are properly matched.
    Balanced,
    Less,
    AtMost,
    Equal,
    Unequal,
    /// The first operand equals one of the others.
    OneOf,
    /// Every letter of the first operand is in the second.
    Within,
    And,
    Or,
    Not,
}

impl Op {
    pub(crate) fn of(self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::Apply(self, operands.into_iter().collect())
    }
}

impl Expr {
    pub(crate) fn whole(number: i128) -> Self {
        Self::Number(Ratio::whole(number))
    }

    /// Adds a constant, and folds it into one that is there.
    pub(crate) fn plus(self, amount: i128) -> Self {
        let (base, offset) = self.offset();
        match (base, offset.saturating_add(amount)) {
            (Self::Number(number), sum) => Self::Number(*number + Ratio::new(sum, 1)),
            (base, 0) => base.clone(),
            (base, sum) => Op::Add.of([base.clone(), Self::Number(Ratio::new(sum, 1))]),
        }
    }

    /// Splits `x + 2` into `x` and 2.
    pub(crate) fn offset(&self) -> (&Self, i128) {
        if let Self::Apply(op @ (Op::Add | Op::Sub), operands) = self
            && let [base, Self::Number(number)] = &operands[..]
            && let Some(amount) = number.integer()
        {
            let (base, inner) = base.offset();
            let amount = if *op == Op::Add { amount } else { -amount };
            return (base, inner.saturating_add(amount));
        }
        (self, 0)
    }

    /// The two operands, if the expression applies `op`.
    pub(crate) fn pair(&self, op: Op) -> Option<(&Self, &Self)> {
        match self {
            Self::Apply(own, operands) if *own == op && operands.len() == 2 => {
                Some((&operands[0], &operands[1]))
            }
            _ => None,
        }
    }

    /// The expression and all its parts, apart from the bodies of aggregates.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            if let Self::Var(_, operands) | Self::Apply(_, operands) = part {
                parts.extend(operands);
            }
            next += 1;
        }
        parts
    }

    /// Every variable that the expression reads, in aggregates too.
    pub(crate) fn variables(&self) -> Vec<VarId> {
        let of_part = |part: &Self| match part {
            Self::Var(var, _) => vec![*var],
            Self::Aggregate(aggregate) => aggregate.body.variables(),
            _ => Vec::new(),
        };
        self.parts().into_iter().flat_map(of_part).collect()
    }

    /// The number of loop indices that the expression needs.
    pub(crate) fn depth(&self) -> usize {
        let of_part = |part: &Self| match part {
            Self::Index(depth) => depth + 1,
            Self::Aggregate(aggregate) => aggregate.from,
            Self::Allowance { depth, .. } => *depth,
            _ => 0,
        };
        self.parts().into_iter().map(of_part).max().unwrap_or(0)
    }

    /// Replaces the outermost parts for which `with` gives something.
    pub(crate) fn replace(&self, with: &dyn Fn(&Self) -> Option<Self>) -> Self {
        let all = |operands: &[Self]| operands.iter().map(|each| each.replace(with)).collect();
        with(self).unwrap_or_else(|| match self {
            Self::Var(var, subscripts) => Self::Var(*var, all(subscripts)),
            Self::Apply(op, operands) => Self::Apply(*op, all(operands)),
            other => other.clone(),
        })
    }

    /// The value, if it depends on nothing in the input.
    pub(crate) fn constant(&self) -> Option<Ratio> {
        let is_fixed =
            |part: &&Self| matches!(part, Self::Number(_) | Self::Text(_) | Self::Apply(..));
        if !self.parts().iter().all(is_fixed) {
            return None;
        }
        Instance::new(&Layout::default()).number(self, Indices::default())
    }
}
