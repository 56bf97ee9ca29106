//! Makes an input smaller by editing its values. An edit that doesn't end valid is never proposed.

mod apply;

use std::ops::Range;

use crate::hints::{Plan, Role};
use crate::instance::{Instance, Value};
use crate::layout::{Indices, Kind, LoopId, VarId};
use crate::{Description, text};

/// A valid input, ready to be edited.
pub struct Parsed<'a> {
    description: &'a Description,
    values: Vec<Value>,
}

/// One kind of edit.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Elements,
    Vertices,
    Letters,
    WholeColumns,
    Values,
    SingleLetters,
}

pub struct Edit(Change);

/// Ranges count from 0: among a loop's iterations, or among all of a variable's values.
enum Change {
    /// Lowers a size, and takes these elements from all that it counts.
    Remove {
        size: VarId,
        at: Indices,
        elements: Range<usize>,
        renumbers: bool,
    },
    /// Takes these edges from a graph, and merges the ends of each.
    Contract {
        id: LoopId,
        at: Indices,
        edges: Range<usize>,
    },
    Cut {
        var: VarId,
        at: Indices,
        letters: Range<usize>,
    },
    /// Keeps the order of the values of some variables, and closes the gaps between them.
    Rank(Vec<VarId>),
    /// Halves all the values of some variables, which keeps their sums in proportion.
    Halve(Vec<VarId>),
    /// Takes values `1 / 2^shift` of the way to the simplest that their bounds allow.
    Lower {
        var: VarId,
        values: Range<usize>,
        shift: u32,
    },
    /// Lowers every number that equals this value.
    LowerEqual { var: VarId, at: Indices, shift: u32 },
    Simplify {
        var: VarId,
        at: Indices,
        letters: Range<usize>,
    },
}

type Changes<'a> = Box<dyn Iterator<Item = Change> + Send + 'a>;

impl Pass {
    /// The passes in the order to try them, the boldest first.
    pub const ALL: [Self; 6] = [
        Self::Elements,
        Self::Vertices,
        Self::Letters,
        Self::WholeColumns,
        Self::Values,
        Self::SingleLetters,
    ];
}

impl Description {
    /// Gives `None` if the input isn't valid.
    pub fn parse(&self, input: &[u8]) -> Option<Parsed<'_>> {
        let values = self.read_valid(input).ok()?.values;
        Some(Parsed {
            description: self,
            values,
        })
    }
}

/// The whole of `0..len`, then its halves, then its quarters, down to single elements.
fn pieces(len: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let widths = std::iter::successors((len > 0).then_some(len), |&width| {
        (width > 1).then(|| width.div_ceil(2))
    });
    widths.flat_map(move |width| {
        (0..len)
            .step_by(width)
            .rev()
            .map(move |start| start..len.min(start + width))
    })
}

/// Takes one item from each iterator in turn, so that every variable gets its boldest edit early.
fn in_turns<'a>(all: impl Iterator<Item = Changes<'a>>) -> Changes<'a> {
    let mut queue = std::collections::VecDeque::from_iter(all);
    Box::new(std::iter::from_fn(move || {
        loop {
            let mut changes = queue.pop_front()?;
            if let Some(change) = changes.next() {
                queue.push_back(changes);
                return Some(change);
            }
        }
    }))
}

impl Parsed<'_> {
    pub fn edits(&self, pass: Pass) -> impl Iterator<Item = Edit> + Send + use<> {
        let (layout, hints) = (&self.description.layout, &self.description.hints);
        let instance = Instance::with(layout, self.values.clone());
        let places =
            |var: VarId| instance.iterations(&layout.variables[var].path, Indices::default());
        let variables = 0..layout.variables.len();
        let numbers = variables
            .clone()
            .filter(|&var| layout.variables[var].is_number());
        let is_value = |var: &VarId| hints.variables[*var].role == Role::Value;
        let mut all: Vec<Changes> = Vec::new();
        match pass {
            Pass::Elements => {
                for size in numbers.filter(|var| !is_value(var)) {
                    let values = Vec::from_iter(
                        places(size)
                            .into_iter()
                            .map(|at| (at, instance.integer(size, at))),
                    );
                    all.push(Box::new(values.into_iter().flat_map(move |(at, value)| {
                        let count = value
                            .and_then(|value| usize::try_from(value).ok())
                            .unwrap_or(0);
                        // A size that counts nothing may be far larger than the input.
                        pieces(count).take(1 << 20).flat_map(move |elements| {
                            [true, false].map(|renumbers| Change::Remove {
                                size,
                                at,
                                elements: elements.clone(),
                                renumbers,
                            })
                        })
                    })));
                }
            }
            Pass::Vertices => {
                for (id, own) in layout
                    .loops
                    .iter()
                    .enumerate()
                    .filter(|&(id, _)| matches!(hints.loops[id].plan, Some(Plan::Pairs(_))))
                {
                    let graphs = instance.iterations(&own.path[..own.depth()], Indices::default());
                    let graphs =
                        Vec::from_iter(graphs.into_iter().map(|at| (at, instance.stored(id, at))));
                    all.push(Box::new(graphs.into_iter().flat_map(move |(at, count)| {
                        // With no edges to contract, only the vertices that have none go.
                        std::iter::once(0..0)
                            .chain(pieces(count))
                            .map(move |edges| Change::Contract { id, at, edges })
                    })));
                }
            }
            Pass::Letters | Pass::SingleLetters => {
                for var in variables {
                    let Kind::Text { letters, .. } = layout.variables[var].kind else {
                        continue;
                    };
                    let [lower, upper] = &hints.variables[var].bounds;
                    if pass == Pass::Letters && lower.iter().any(|bound| upper.contains(bound)) {
                        continue;
                    }
                    let strings = Vec::from_iter(
                        places(var)
                            .into_iter()
                            .map(|at| (at, instance.stored(letters, at))),
                    );
                    all.push(Box::new(strings.into_iter().flat_map(
                        move |(at, length)| {
                            pieces(length).map(move |letters| match pass {
                                Pass::Letters => Change::Cut { var, at, letters },
                                _ => Change::Simplify { var, at, letters },
                            })
                        },
                    )));
                }
            }
            Pass::WholeColumns => {
                let together = Vec::from_iter(numbers.filter(is_value));
                all.push(Box::new(
                    [Change::Rank(together.clone()), Change::Halve(together)].into_iter(),
                ));
                for var in variables.filter(is_value) {
                    let values = pieces(places(var).len()).map(move |values| Change::Lower {
                        var,
                        values,
                        shift: 0,
                    });
                    let halved = Change::Halve(vec![var]);
                    all.push(Box::new(
                        [Change::Rank(vec![var]), halved].into_iter().chain(values),
                    ));
                }
            }
            Pass::Values => {
                for var in numbers.filter(is_value) {
                    let bits = |at| {
                        instance
                            .integer(var, at)
                            .map_or(0, |value| 128 - value.unsigned_abs().leading_zeros())
                    };
                    let values = Vec::from_iter(places(var).into_iter().map(|at| (at, bits(at))));
                    all.push(Box::new(values.into_iter().enumerate().flat_map(
                        move |(position, (at, bits))| {
                            let values = position..position + 1;
                            (0..bits).flat_map(move |shift| {
                                [
                                    Change::LowerEqual { var, at, shift },
                                    Change::Lower {
                                        var,
                                        values: values.clone(),
                                        shift,
                                    },
                                ]
                            })
                        },
                    )));
                }
            }
        }
        in_turns(all.into_iter()).map(Edit)
    }

    /// The edited input, if it is valid and differs.
    pub fn apply(&self, Edit(change): Edit) -> Option<Vec<u8>> {
        let mut instance = Instance::with(&self.description.layout, self.values.clone());
        apply::apply(self.description, &mut instance, change)?;
        let input = (instance.values != self.values).then(|| text::write(&instance))?;
        self.description.validate(&input).ok().map(|()| input)
    }
}
