//! The format of an input: its variables, and the lines and loops in which they stand.

use std::ops::{Deref, Range};

use crate::expr::{Expr, Op};
use crate::ratio::Ratio;

/// Variables are numbered in reading order.
pub(crate) type VarId = usize;
pub(crate) type LoopId = usize;

/// How deep loops may nest, counting the letters of a string as one.
pub(crate) const MAX_DEPTH: usize = 5;
/// A real is held as a whole number of units of this many decimals.
pub(crate) const REAL_DECIMALS: u32 = 18;
/// The decimals that are generated for a real whose statement doesn't say.
const USUAL_DECIMALS: u32 = 6;

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub items: Vec<Item>,
    pub variables: Vec<Variable>,
    pub loops: Vec<Loop>,
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Field(VarId),
    Literal(String),
    Line(Vec<Item>),
    Repeat(LoopId),
    /// The first word, which is the variable's value, says what follows it.
    Choice(VarId, Vec<(String, Vec<Item>)>),
}

#[derive(Debug)]
pub(crate) struct Loop {
    /// The loops around this one, outermost first, and then itself.
    pub path: Vec<LoopId>,
    pub first: Expr,
    pub last: Expr,
    pub body: Vec<Item>,
    pub variables: Range<VarId>,
    /// Whether the values are single characters with no blanks between them.
    pub is_joined: bool,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// The byte in the format at which the variable first stands.
    pub position: usize,
    /// The loops around the variable, outermost first.
    pub path: Vec<LoopId>,
    /// How many of those loops the format shows as subscripts. The others are tests or queries.
    pub subscripts: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Integer,
    Real {
        decimals: Option<u32>,
        is_exact: bool,
    },
    /// One of these words.
    Word(Vec<String>),
    /// A string, whose letters are the iterations of a loop of their own.
    Text {
        alphabet: Vec<u8>,
        letters: LoopId,
    },
}

/// The index of each loop around a value, outermost first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Indices {
    values: [i64; MAX_DEPTH],
    len: usize,
}

impl Indices {
    pub(crate) fn with(mut self, index: i64) -> Self {
        self.values[self.len] = index;
        self.len += 1;
        self
    }

    /// The outermost `len` indices.
    pub(crate) fn outer(self, len: usize) -> Self {
        let kept = self.iter().take(len);
        kept.fold(Self::default(), |all, &index| all.with(index))
    }
}

impl Deref for Indices {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.values[..self.len]
    }
}

impl Loop {
    /// The number of loops around this one.
    pub(crate) fn depth(&self) -> usize {
        self.path.len() - 1
    }

    pub(crate) fn count(&self) -> Expr {
        match self.first.constant() {
            Some(first) => self.last.clone().plus(1 - first.floor()),
            None => Op::Sub.of([self.last.clone(), self.first.clone()]).plus(1),
        }
    }
}

impl Variable {
    pub(crate) fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Real { .. })
    }

    /// How many of the values that the generator can give lie between 0 and 1.
    pub(crate) fn steps_per_one(&self) -> i128 {
        match self.kind {
            Kind::Real { decimals, .. } => 10_i128.pow(decimals.unwrap_or(USUAL_DECIMALS)),
            _ => 1,
        }
    }

    /// The stored units in one such step.
    pub(crate) fn step(&self) -> i128 {
        match self.kind {
            Kind::Real { .. } => 10_i128.pow(REAL_DECIMALS) / self.steps_per_one(),
            _ => 1,
        }
    }

    pub(crate) fn number(&self, stored: i128) -> Ratio {
        match self.kind {
            Kind::Real { .. } => Ratio::new(stored, 10_i128.pow(REAL_DECIMALS)),
            _ => Ratio::whole(stored),
        }
    }

    /// The name of one value, such as `A_3` or `c_{2,5}`.
    pub(crate) fn name_at(&self, at: &[i64]) -> String {
        let shown = at
            .get(self.path.len() - self.subscripts..)
            .unwrap_or_default();
        match &Vec::from_iter(shown.iter().map(i64::to_string))[..] {
            [] => self.name.clone(),
            [only] => format!("{}_{only}", self.name),
            several => format!("{}_{{{}}}", self.name, several.join(",")),
        }
    }
}

impl Layout {
    pub(crate) fn find(&self, name: &str) -> Option<VarId> {
        self.variables.iter().position(|each| each.name == name)
    }

    /// The variable's value in the current iteration of every loop around it.
    pub(crate) fn current(&self, var: VarId) -> Expr {
        let depths = 0..self.variables[var].path.len();
        Expr::Var(var, depths.map(Expr::Index).collect())
    }

    /// What bounds apply to: a number's value, or a string's length.
    pub(crate) fn measure(&self, var: VarId) -> Expr {
        match self.variables[var].is_number() {
            true => self.current(var),
            false => Op::Length.of([self.current(var)]),
        }
    }

    /// The loops that a variable's subscripts can name, the letters of a string among them.
    pub(crate) fn full_path(&self, var: VarId) -> &[LoopId] {
        match self.variables[var].kind {
            Kind::Text { letters, .. } => &self.loops[letters].path,
            _ => &self.variables[var].path,
        }
    }

    pub(crate) fn is_joined(&self, var: VarId) -> bool {
        let innermost = self.variables[var].path.last();
        innermost.is_some_and(|&id| self.loops[id].is_joined)
    }
}
