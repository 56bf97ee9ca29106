//! Finds the loops in a format: `A_1 A_2 ... A_N` within a line, and the same from line to line.

use super::syntax::{Name, Syntax};
use super::{Result, fault};
use crate::expr::Op;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Unit {
    /// With `true`, no blank parts the variable from what comes before it.
    Variable(Name, bool),
    Literal(String),
    /// An ellipsis at this position. With `true`, no blank comes before it.
    Dots(usize, bool),
    Line(Vec<Unit>),
    Repeat(Box<Repeat>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Repeat {
    /// The index is [`Syntax::unnamed_index`] of this, which exceeds that of every loop inside.
    pub height: usize,
    pub ends: [Syntax; 2],
    pub body: Vec<Unit>,
    pub spacing: Spacing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spacing {
    Blanks,
    /// `A_1...A_N`, which has blanks if its values are numbers.
    JoinedIfLetters,
    Joined,
}

impl Unit {
    pub(super) fn variables(&self) -> Vec<&Name> {
        match self {
            Self::Variable(name, _) => vec![name],
            Self::Line(units) => units.iter().flat_map(Self::variables).collect(),
            Self::Repeat(repeat) => repeat.body.iter().flat_map(Self::variables).collect(),
            Self::Literal(_) | Self::Dots(..) => Vec::new(),
        }
    }

    fn height(&self) -> usize {
        match self {
            Self::Line(units) => units.iter().map(Self::height).max().unwrap_or(0),
            Self::Repeat(repeat) => repeat.height,
            _ => 0,
        }
    }
}

/// Whether two blocks hold the same variables, all with subscripts.
fn are_alike(a: &[Unit], b: &[Unit]) -> bool {
    let is_alike = |(a, b): (&Unit, &Unit)| {
        let (own, others) = (a.variables(), b.variables());
        let is_same = |(a, b): (&&Name, &&Name)| a.text == b.text && !a.subscripts.is_empty();
        own.len() == others.len()
            && own.iter().zip(&others).all(is_same)
            && (!own.is_empty() || (a == b && !matches!(a, Unit::Dots(..))))
    };
    a.iter().zip(b).all(is_alike) && a.iter().any(|unit| !unit.variables().is_empty())
}

/// Replaces each run of like blocks with a loop, the shortest blocks first.
pub(super) fn fold(mut units: Vec<Unit>) -> Result<Vec<Unit>> {
    const LONGEST_BLOCK: usize = 12;
    for period in 1..=LONGEST_BLOCK {
        let mut start = 0;
        while start + 2 * period <= units.len() {
            let (first, mut blocks) = (&units[start..start + period], vec![start]);
            loop {
                let end = blocks[blocks.len() - 1] + period;
                let next = end
                    + units[end..]
                        .iter()
                        .take_while(|unit| matches!(unit, Unit::Dots(..)))
                        .count();
                match units.get(next..next + period) {
                    Some(block) if are_alike(first, block) => blocks.push(next),
                    _ => break,
                }
            }
            // The subscripts of `s_x s_y` are no indices.
            let is_lettered = |unit: &Unit| {
                unit.variables()
                    .iter()
                    .all(|name| name.subscripts.iter().all(|it| it.letter().is_some()))
            };
            if let [_, .., last] = blocks[..]
                && (last > start + period * (blocks.len() - 1) || !first.iter().all(is_lettered))
            {
                let repeat = repeat_of(&units[start..last + period], period, blocks.len())?;
                units.splice(start..last + period, [Unit::Repeat(Box::new(repeat))]);
            }
            start += 1;
        }
    }
    match units.iter().find(|unit| matches!(unit, Unit::Dots(..))) {
        Some(Unit::Dots(position, _)) => fault(
            *position,
            "the same variables must stand before and after these dots, as in `A_1 ... A_N`",
        ),
        _ => Ok(units),
    }
}

fn repeat_of(run: &[Unit], period: usize, blocks: usize) -> Result<Repeat> {
    let (first, last) = (&run[..period], &run[run.len() - period..]);
    let height = 1 + run.iter().map(Unit::height).max().unwrap_or(0);
    let [from, to] = [first, last].map(|block| {
        block
            .iter()
            .flat_map(Unit::variables)
            .next()
            .expect("a block has a variable")
    });
    let mut pairs = from.subscripts.iter().zip(&to.subscripts);
    let ends = pairs
        .find(|(a, b)| a != b)
        .map(|(a, b)| [a.clone(), b.clone()]);
    let has_dots = run.len() > period * blocks;
    let is_complete = |[a, b]: &[Syntax; 2]| {
        has_dots
            || (a.offset().0 == b.offset().0
                && b.offset().1.saturating_sub(a.offset().1) == blocks as i128 - 1)
    };
    let repeat = ends.filter(is_complete).and_then(|ends| {
        let body = Generaliser {
            ends: &ends,
            height,
        }
        .units(first, last)?;
        let spacing = run[1..].iter().zip(run).map(|pair| match pair {
            (Unit::Variable(_, true), Unit::Variable(..)) if period == 1 => Spacing::Joined,
            (Unit::Dots(_, true), _) if period == 1 => Spacing::JoinedIfLetters,
            _ => Spacing::Blanks,
        });
        Some(Repeat {
            height,
            spacing: spacing.max()?,
            ends,
            body,
        })
    });
    match repeat {
        Some(repeat) => Ok(repeat),
        None => fault(
            to.position.0,
            format!(
                "this `{0}` doesn't continue the first; they must differ in one index, with `...` for any that are left out, as in `{0}_1 ... {0}_N`",
                to.text
            ),
        ),
    }
}

/// Makes a loop's body from its first and last block.
struct Generaliser<'a> {
    ends: &'a [Syntax; 2],
    height: usize,
}

impl Generaliser<'_> {
    fn units(&self, first: &[Unit], last: &[Unit]) -> Option<Vec<Unit>> {
        let pairs = first.iter().zip(last);
        (first.len() == last.len()).then(|| pairs.map(|(a, b)| self.unit(a, b)).collect())?
    }

    fn unit(&self, first: &Unit, last: &Unit) -> Option<Unit> {
        Some(match (first, last) {
            (Unit::Variable(a, _), Unit::Variable(b, _)) => Unit::Variable(self.name(a, b)?, false),
            (Unit::Line(a), Unit::Line(b)) => Unit::Line(self.units(a, b)?),
            (Unit::Repeat(a), Unit::Repeat(b)) => Unit::Repeat(Box::new(Repeat {
                height: a.height,
                ends: [
                    self.syntax(&a.ends[0], &b.ends[0])?,
                    self.syntax(&a.ends[1], &b.ends[1])?,
                ],
                body: self.units(&a.body, &b.body)?,
                spacing: a.spacing.max(b.spacing),
            })),
            (Unit::Variable(name, _), Unit::Repeat(other)) => {
                self.unit(&single(name, other)?, last)?
            }
            (Unit::Repeat(other), Unit::Variable(name, _)) => {
                self.unit(first, &single(name, other)?)?
            }
            _ => (first == last).then(|| first.clone())?,
        })
    }

    fn name(&self, first: &Name, last: &Name) -> Option<Name> {
        let subscripts = self.all(&first.subscripts, &last.subscripts)?;
        (first.text == last.text).then(|| Name {
            subscripts,
            ..first.clone()
        })
    }

    fn all(&self, first: &[Syntax], last: &[Syntax]) -> Option<Vec<Syntax>> {
        let pairs = first.iter().zip(last);
        (first.len() == last.len()).then(|| pairs.map(|(a, b)| self.syntax(a, b)).collect())?
    }

    fn syntax(&self, first: &Syntax, last: &Syntax) -> Option<Syntax> {
        let shift = |own: &Syntax, end: &Syntax| {
            (own.offset().0 == end.offset().0)
                .then(|| own.offset().1.saturating_sub(end.offset().1))
        };
        let index = Syntax::unnamed_index(self.height);
        Some(
            match (
                first,
                last,
                shift(first, &self.ends[0]),
                shift(last, &self.ends[1]),
            ) {
                _ if first == last => first.clone(),
                (.., Some(0), Some(0)) => index,
                (.., Some(a), Some(b)) if a == b => {
                    Syntax::binary(Op::Add, index, Syntax::whole(a))
                }
                (Syntax::Name(a), Syntax::Name(b), ..) => Syntax::Name(self.name(a, b)?),
                (Syntax::Apply(op, a), Syntax::Apply(other, b), ..) if op == other => {
                    Syntax::Apply(*op, self.all(a, b)?)
                }
                _ => return None,
            },
        )
    }
}

/// The one value at the tip of a triangle, as a loop like that of the other rows.
fn single(name: &Name, like: &Repeat) -> Option<Unit> {
    let index = name.subscripts.last()?;
    Some(Unit::Repeat(Box::new(Repeat {
        ends: [index.clone(), index.clone()],
        body: vec![Unit::Variable(
            name.at(Syntax::unnamed_index(like.height)),
            false,
        )],
        ..*like
    })))
}
