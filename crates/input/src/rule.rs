//! What must hold of an input.

use crate::expr::Expr;
use crate::layout::{LoopId, VarId};

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The position of the constraint that the rule comes from.
    pub source: usize,
    /// The rule holds in every iteration of these nested loops.
    pub path: Vec<LoopId>,
    pub demand: Demand,
}

#[derive(Clone, Debug)]
pub(crate) enum Demand {
    /// The test holds wherever all the guards do, and all its subscripts are in range.
    Test { guards: Vec<Expr>, test: Expr },
    /// No two iterations of the loops from depth `from` on give the same tuple.
    Distinct {
        from: usize,
        items: Vec<Expr>,
        is_unordered: bool,
    },
    /// No value of the later variable is one of the earlier's, within the loops before depth `from`.
    Disjoint {
        from: usize,
        earlier: VarId,
        later: VarId,
    },
    /// The innermost loop lists the edges of a connected graph.
    Connected(Graph),
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub ends: [VarId; 2],
    /// The numbers of the first and the last vertex.
    pub vertices: [Expr; 2],
}

impl Rule {
    /// The test, if the rule is one that applies everywhere.
    pub(crate) fn unguarded(&self) -> Option<&Expr> {
        match &self.demand {
            Demand::Test { guards, test } if guards.is_empty() => Some(test),
            _ => None,
        }
    }
}

/// Disjoint sets of the numbers below some count.
pub(crate) struct Components(Vec<usize>);

impl Components {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least member of the set.
    pub(crate) fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
