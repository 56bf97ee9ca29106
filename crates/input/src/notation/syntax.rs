//! Expressions as they are written, before their names are looked up.

use crate::expr::Op;
use crate::ratio::Ratio;

/// A byte of the text. All positions are equal, so that expressions compare by what they say.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position(pub usize);

impl PartialEq for Position {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name {
    pub text: String,
    pub subscripts: Vec<Syntax>,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Syntax {
    Number(Ratio),
    /// A number that is written with a point.
    Decimal(Ratio),
    Text(String),
    Name(Name),
    Apply(Op, Vec<Syntax>),
    Tuple(Vec<Syntax>),
    Aggregate(Box<Aggregate>),
    /// A statement about whole variables, such as `tree(u, v)`.
    Property(Property, Vec<Syntax>),
    /// Two subscripts, which must be the first and the last of this variable's innermost loop.
    Spans(Name, Box<[Syntax; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Aggregate {
    pub op: Op,
    pub over: Over,
    pub body: Syntax,
}

/// The loops that an aggregate runs through.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Over {
    /// Those of the body's subscripts, or else the tests.
    Subscripts,
    /// The loop of this index, with its ends if they are written.
    Index(String, Option<[Syntax; 2]>),
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Distinct,
    Disjoint,
    Sorted,
    Permutation,
    Tree,
    Simple,
    Connected,
    Integer,
    Real {
        decimals: Option<u32>,
        is_exact: bool,
    },
}

impl Name {
    pub(super) fn plain(text: &str, position: usize) -> Self {
        Self {
            text: text.into(),
            subscripts: Vec::new(),
            position: Position(position),
        }
    }

    /// The same name with another last subscript.
    pub(super) fn at(&self, subscript: Syntax) -> Self {
        let mut name = self.clone();
        name.subscripts.pop();
        name.subscripts.push(subscript);
        name
    }
}

impl Syntax {
    pub(super) fn whole(number: i128) -> Self {
        Self::Number(Ratio::whole(number))
    }

    /// An index that the text leaves unnamed. No name that a user can write starts with `#`.
    pub(super) fn unnamed_index(number: usize) -> Self {
        Self::Name(Name::plain(&format!("#{number}"), 0))
    }

    pub(super) fn binary(op: Op, left: Self, right: Self) -> Self {
        Self::Apply(op, vec![left, right])
    }

    pub(super) fn aggregate(op: Op, over: Over, body: Self) -> Self {
        Self::Aggregate(Box::new(Aggregate { op, over, body }))
    }

    pub(super) fn name(&self) -> Option<&Name> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The text of a name that has no subscripts.
    pub(super) fn letter(&self) -> Option<&str> {
        self.name()
            .filter(|name| name.subscripts.is_empty())
            .map(|name| &*name.text)
    }

    /// Splits `N - 1` into `N` and -1, and `3` into nothing and 3.
    pub(super) fn offset(&self) -> (Option<&Self>, i128) {
        match self {
            Self::Number(number) => number
                .integer()
                .map_or((Some(self), 0), |whole| (None, whole)),
            Self::Apply(op @ (Op::Add | Op::Sub), operands) => {
                match (operands[0].offset(), operands[1].offset()) {
                    ((base, own), (None, amount)) if *op == Op::Add => {
                        (base, own.saturating_add(amount))
                    }
                    ((base, own), (None, amount)) => (base, own.saturating_sub(amount)),
                    _ => (Some(self), 0),
                }
            }
            _ => (Some(self), 0),
        }
    }

    /// Every name, those in subscripts and aggregates among them.
    pub(super) fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) => [name]
                .into_iter()
                .chain(name.subscripts.iter().flat_map(Self::names))
                .collect(),
            Self::Apply(_, parts) | Self::Tuple(parts) | Self::Property(_, parts) => {
                parts.iter().flat_map(Self::names).collect()
            }
            Self::Aggregate(aggregate) => aggregate.body.names(),
            _ => Vec::new(),
        }
    }

    /// Replaces every name, after its subscripts.
    pub(super) fn map_names(&self, map: &dyn Fn(Name) -> Self) -> Self {
        let all = |parts: &[Self]| Vec::from_iter(parts.iter().map(|part| part.map_names(map)));
        let both = |ends: &[Self; 2]| ends.each_ref().map(|end| end.map_names(map));
        match self {
            Self::Name(name) => map(Name {
                subscripts: all(&name.subscripts),
                text: name.text.clone(),
                position: name.position,
            }),
            Self::Apply(op, parts) => Self::Apply(*op, all(parts)),
            Self::Tuple(parts) => Self::Tuple(all(parts)),
            Self::Property(property, parts) => Self::Property(*property, all(parts)),
            Self::Aggregate(aggregate) => {
                let over = match &aggregate.over {
                    Over::Index(letter, ends) => {
                        Over::Index(letter.clone(), ends.as_ref().map(both))
                    }
                    other => other.clone(),
                };
                Self::aggregate(aggregate.op, over, aggregate.body.map_names(map))
            }
            other => other.clone(),
        }
    }

    /// Where the first name stands, which is the place that an error points at.
    pub(super) fn position(&self) -> usize {
        self.names().first().map_or(0, |name| name.position.0)
    }
}
