//! Looks up the names in an expression, and finds the loops that its indices run through.

use super::syntax::{self, Name, Over, Syntax};
use super::{Result, fault};
use crate::expr::{Aggregate, Expr, Op};
use crate::layout::{Kind, Layout, LoopId, VarId};

pub(super) const TOO_LARGE: &str = "this number has over 36 digits; describe so long a value as a string, with `in [0-9]` and a length";

/// The loops that an expression runs through, outermost first.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub layout: &'a Layout,
    pub path: Vec<LoopId>,
    /// Each named index, with the depth of its loop.
    indices: Vec<(String, usize)>,
}

/// The text of a name such as `s_x`, whose subscripts are only a part of it.
pub(super) fn flat_name(name: &Name) -> Option<String> {
    let part = |subscript: &Syntax| match subscript {
        Syntax::Number(number) => Some(number.to_string()),
        other => other.letter().map(String::from),
    };
    let parts = name
        .subscripts
        .iter()
        .map(part)
        .collect::<Option<Vec<_>>>()?;
    Some([vec![name.text.clone()], parts].concat().join("_"))
}

/// Reads a name such as `a1` or `an` as having a subscript from the byte `at` on.
pub(super) fn split_subscript(name: &Name, at: usize) -> Name {
    let (stem, rest) = name.text.split_at(at);
    let subscript = rest.parse().map_or_else(
        |_| Syntax::Name(Name::plain(rest, name.position.0)),
        Syntax::whole,
    );
    Name {
        text: stem.into(),
        subscripts: vec![subscript],
        position: name.position,
    }
}

/// Rewrites the names that only the format can explain: `s_x`, `Ai`, `A_ij` and the product `HW`.
pub(super) fn respell(layout: &Layout, syntax: &Syntax) -> Syntax {
    let dimensions = |text: &str| {
        layout
            .find(text)
            .map(|var| layout.variables[var].subscripts)
    };
    let letters = |text: &str, position| {
        Vec::from_iter(
            text.chars()
                .map(|c| Syntax::Name(Name::plain(&c.to_string(), position))),
        )
    };
    syntax.map_names(&|mut name| {
        let position = name.position.0;
        if let Some(flat) = flat_name(&name).filter(|flat| layout.find(flat).is_some()) {
            return Syntax::Name(Name::plain(&flat, position));
        }
        if name.subscripts.is_empty()
            && name.text.len() > 1
            && !name.text.starts_with('#')
            && dimensions(&name.text).is_none()
        {
            if name.text.len() <= 4
                && name
                    .text
                    .chars()
                    .all(|c| dimensions(&c.to_string()) == Some(0))
            {
                let factors = letters(&name.text, position).into_iter();
                return factors
                    .reduce(|a, b| Syntax::binary(Op::Mul, a, b))
                    .expect("it has letters");
            }
            let is_stem = |&at: &usize| dimensions(&name.text[..at]) == Some(name.text.len() - at);
            if let Some(at) = (1..name.text.len()).find(is_stem) {
                name = split_subscript(&name, at);
            }
        }
        if let [only] = &name.subscripts[..]
            && let Some(text) = only
                .letter()
                .filter(|text| text.len() == 2 && text.chars().all(|c| c.is_ascii_lowercase()))
            && layout.find(text).is_none()
        {
            name.subscripts = letters(text, position);
        }
        Syntax::Name(name)
    })
}

/// Resolves an end of a loop, which may use the variables and the indices before it.
pub(super) fn in_format(
    layout: &Layout,
    path: &[LoopId],
    indices: &[String],
    end: &Syntax,
) -> Result<Expr> {
    let end = respell(layout, end);
    let indices = indices.iter().cloned().zip(0..).collect();
    let scope = Scope {
        layout,
        path: path.to_vec(),
        indices,
    };
    for name in end.names() {
        let variable = layout.find(&name.text).map(|var| &layout.variables[var]);
        if variable.is_none() && scope.depth_of(&name.text).is_none() {
            return fault(
                name.position.0,
                format!(
                    "`{}` is not read before this list; put it on an earlier line",
                    name.text
                ),
            );
        }
        if variable.is_some_and(|it| {
            name.subscripts.len() < it.subscripts
                || !path.starts_with(&it.path[..it.path.len() - it.subscripts])
        }) {
            return fault(
                name.position.0,
                format!("`{}` has many values; say which one is meant", name.text),
            );
        }
    }
    scope.number(&end)
}

impl<'a> Scope<'a> {
    /// The scope in which all of `parts` have their indices.
    pub(super) fn of(layout: &'a Layout, parts: &[&Syntax]) -> Result<Self> {
        let mut scope = Self {
            layout,
            path: Vec::new(),
            indices: Vec::new(),
        };
        scope.bind(parts, 0)?;
        Ok(scope)
    }

    pub(super) fn depth_of(&self, index: &str) -> Option<usize> {
        let found = self.indices.iter().rev().find(|(own, _)| own == index);
        found.map(|&(_, depth)| depth)
    }

    pub(super) fn variable(&self, name: &Name) -> Result<VarId> {
        let names = || Vec::from_iter(self.layout.variables.iter().map(|it| &*it.name)).join(", ");
        match self.layout.find(&name.text) {
            Some(var) => Ok(var),
            None => fault(
                name.position.0,
                format!(
                    "`{}` is not in the format, whose variables are {}",
                    name.text,
                    names()
                ),
            ),
        }
    }

    /// A name's subscript for each loop around its variable. Those that it leaves out are `None`.
    fn aligned<'s>(&self, var: VarId, name: &'s Name) -> Result<Vec<Option<&'s Syntax>>> {
        let (variable, given) = (&self.layout.variables[var], name.subscripts.len());
        let is_letter =
            matches!(variable.kind, Kind::Text { .. }) && given == variable.subscripts + 1;
        let depth = variable.path.len();
        let skipped = match given {
            _ if is_letter || given <= variable.subscripts => depth - variable.subscripts,
            _ if given <= depth => depth - given,
            _ => {
                return fault(
                    name.position.0,
                    format!(
                        "`{}` has more subscripts here than in the format",
                        name.text
                    ),
                );
            }
        };
        let mut all = vec![None; skipped];
        all.extend(name.subscripts.iter().map(Some));
        all.resize(depth + usize::from(is_letter), None);
        Ok(all)
    }

    /// Extends the scope over the loops, from depth `from` on, that the names in `parts` run through.
    fn bind(&mut self, parts: &[&Syntax], from: usize) -> Result<()> {
        let mut uses = Vec::new();
        for part in parts {
            self.uses(part, usize::MAX, &mut uses)?;
        }
        // The variable that is read last names the loops, since the generator meets the rule there.
        uses.sort_by_key(|&(var, ..)| std::cmp::Reverse(var));
        for (var, name, limit) in uses {
            let path = self.layout.full_path(var);
            for (depth, subscript) in self
                .aligned(var, &name)?
                .into_iter()
                .enumerate()
                .take(limit)
                .skip(from)
            {
                let index = subscript.map(|it| it.offset().0.and_then(Syntax::letter));
                let is_new = |index: &str| {
                    self.layout.find(index).is_none() && self.depth_of(index).is_none()
                };
                if index.is_some_and(|index| !index.is_some_and(is_new)) {
                    continue;
                }
                let (own, other) = (
                    &self.layout.loops[path[depth]],
                    self.path.get(depth).map(|&id| &self.layout.loops[id]),
                );
                let is_parallel = other
                    .is_none_or(|other| (&other.first, &other.last) == (&own.first, &own.last));
                let is_taken =
                    index.is_some() && self.indices.iter().any(|&(_, taken)| taken == depth);
                if !is_parallel || is_taken {
                    return fault(
                        name.position.0,
                        "this compares every element with every other; write it with `distinct(A)`, `disjoint(A, B)`, `sorted(A)`, `min(A)` or `max(A)`",
                    );
                }
                if self.path.len() <= depth {
                    self.path = path[..=depth].to_vec();
                }
                self.indices
                    .extend(index.flatten().map(|index| (index.into(), depth)));
            }
        }
        Ok(())
    }

    /// Lists the variables that `syntax` names, each with the depth from which an aggregate takes over.
    fn uses(
        &self,
        syntax: &Syntax,
        limit: usize,
        uses: &mut Vec<(VarId, Name, usize)>,
    ) -> Result<()> {
        let parts = match syntax {
            Syntax::Name(name) => {
                uses.extend(
                    self.layout
                        .find(&name.text)
                        .map(|var| (var, name.clone(), limit)),
                );
                &name.subscripts
            }
            Syntax::Apply(_, parts) | Syntax::Tuple(parts) | Syntax::Property(_, parts) => parts,
            Syntax::Aggregate(aggregate) => {
                let (from, body) = self.extent(aggregate)?;
                return self.uses(&body, limit.min(from), uses);
            }
            _ => return Ok(()),
        };
        parts
            .iter()
            .try_for_each(|part| self.uses(part, limit, uses))
    }

    /// The depth of the first loop that an aggregate runs through, and its body.
    fn extent(&self, aggregate: &syntax::Aggregate) -> Result<(usize, Syntax)> {
        let (mut body, mut over) = (aggregate.body.clone(), aggregate.over.clone());
        // `count(S, "x")` counts letters: in every string of a list, or with `S_i` in one.
        if let Syntax::Apply(Op::Equal, sides) = &mut body
            && let [Syntax::Name(name), Syntax::Text(letter)] = &mut sides[..]
            && let Some(variable) = self
                .layout
                .find(&name.text)
                .map(|var| &self.layout.variables[var])
            && matches!(variable.kind, Kind::Text { .. })
            && letter.len() == 1
            && name.subscripts.len() <= variable.subscripts
        {
            if over == Over::Subscripts {
                over = Over::Index(format!("#{}", name.subscripts.len()), None);
            }
            name.subscripts
                .extend((name.subscripts.len()..=variable.subscripts).map(Syntax::unnamed_index));
        }
        let mut deepest = None;
        for name in body.names() {
            if let Some(var) = self.layout.find(&name.text) {
                let subscripts = self.aligned(var, name)?;
                let shown = self.layout.variables[var]
                    .subscripts
                    .max(name.subscripts.len());
                let from = match &over {
                    Over::Everything => Some(0),
                    Over::Subscripts if (1..shown).contains(&name.subscripts.len()) => {
                        Some(subscripts.len() - shown + name.subscripts.len())
                    }
                    Over::Subscripts => subscripts.len().checked_sub(shown.max(1)),
                    Over::Index(index, _) => subscripts
                        .iter()
                        .position(|it| it.and_then(Syntax::letter) == Some(index)),
                };
                deepest = deepest.max(
                    from.filter(|_| !subscripts.is_empty())
                        .map(|from| (subscripts.len(), from)),
                );
            }
        }
        match deepest {
            Some((_, from)) => Ok((from, body)),
            None => {
                body.names()
                    .first()
                    .map(|name| self.variable(name))
                    .transpose()?;
                fault(
                    body.position(),
                    "this runs over no list; name one, as in `sum(A)`",
                )
            }
        }
    }

    fn aggregate(&self, aggregate: &syntax::Aggregate) -> Result<Expr> {
        let (from, body) = self.extent(aggregate)?;
        let mut inner = self.clone();
        inner.path.truncate(from);
        inner.indices.retain(|&(_, depth)| depth < from);
        inner.bind(&[&body], from)?;
        let (position, body) = (body.position(), inner.number(&body)?);
        let Some(&id) = inner.path.get(from) else {
            return fault(position, "this runs over no list; name one, as in `sum(A)`");
        };
        if body
            .parts()
            .iter()
            .any(|part| matches!(part, Expr::Aggregate(_)))
        {
            return fault(
                position,
                "a sum, `min` or `max` over a list can't hold another; check this with a `validator`",
            );
        }
        if let Over::Index(_, Some(ends)) = &aggregate.over {
            inner.check_ends(id, ends, position)?;
        }
        Ok(Expr::Aggregate(Box::new(Aggregate {
            op: aggregate.op,
            path: inner.path,
            from,
            body,
        })))
    }

    /// Fails unless `ends` are the first and the last index of a loop.
    pub(super) fn check_ends(&self, id: LoopId, ends: &[Syntax; 2], position: usize) -> Result<()> {
        let (own, resolve) = (&self.layout.loops[id], |end| {
            self.number(&respell(self.layout, end))
        });
        match [resolve(&ends[0])?.plus(0), resolve(&ends[1])?.plus(0)]
            == [own.first.clone().plus(0), own.last.clone().plus(0)]
        {
            true => Ok(()),
            false => fault(
                position,
                "this must run from the first element of the list to its last, as the format has them",
            ),
        }
    }

    pub(super) fn is_text(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Text(_) => true,
            Expr::Var(var, _) => !self.layout.variables[*var].is_number(),
            _ => false,
        }
    }

    fn number(&self, syntax: &Syntax) -> Result<Expr> {
        let expr = self.resolve(syntax)?;
        match self.is_text(&expr) {
            true => fault(
                syntax.position(),
                "this is a string, where a number is needed; its length is written `|S|`",
            ),
            false => Ok(expr),
        }
    }

    pub(super) fn condition(&self, syntax: &Syntax) -> Result<Expr> {
        use Op::{And, AtMost, Equal, Less, Not, OneOf, Or, Prime, Unequal, Within};
        match self.resolve(syntax)? {
            test @ Expr::Apply(
                And
                | AtMost
                | Op::Balanced
                | Equal
                | Less
                | Not
                | OneOf
                | Or
                | Prime
                | Unequal
                | Within,
                _,
            ) => Ok(test),
            _ => fault(
                syntax.position(),
                "this is a value, and says nothing by itself; compare it with something, as in `1 <= N <= 100`",
            ),
        }
    }

    pub(super) fn resolve(&self, syntax: &Syntax) -> Result<Expr> {
        let expr = match syntax {
            Syntax::Number(number) | Syntax::Decimal(number) => Expr::Number(*number),
            Syntax::Text(text) => Expr::Text(text.clone()),
            Syntax::Name(name) => match self.depth_of(&name.text) {
                Some(depth)
                    if name.subscripts.is_empty() && self.layout.find(&name.text).is_none() =>
                {
                    Expr::Index(depth)
                }
                _ => {
                    let var = self.variable(name)?;
                    let subscripts = self.aligned(var, name)?.into_iter().enumerate();
                    let subscripts = subscripts.map(|(depth, given)| {
                        given.map_or(Ok(Expr::Index(depth)), |it| self.number(it))
                    });
                    Expr::Var(var, subscripts.collect::<Result<_>>()?)
                }
            },
            Syntax::Apply(op, operands) => self.apply(*op, operands)?,
            Syntax::Aggregate(aggregate) => self.aggregate(aggregate)?,
            Syntax::Tuple(_) => {
                return fault(
                    syntax.position(),
                    "a tuple can only be compared with another by `=` or `!=`",
                );
            }
            Syntax::Property(..) | Syntax::Spans(..) => {
                return fault(
                    syntax.position(),
                    "this speaks of whole lists, so it must be a constraint by itself",
                );
            }
        };
        Ok(expr)
    }

    fn apply(&self, op: Op, operands: &[Syntax]) -> Result<Expr> {
        let all = |resolve: fn(&Self, &Syntax) -> Result<Expr>| {
            operands
                .iter()
                .map(|it| resolve(self, it))
                .collect::<Result<Vec<_>>>()
        };
        let position = operands
            .iter()
            .map(Syntax::position)
            .find(|&it| it > 0)
            .unwrap_or(0);
        match (op, operands) {
            (Op::Equal | Op::Unequal, [Syntax::Tuple(a), Syntax::Tuple(b)])
                if a.len() == b.len() =>
            {
                let pairs = a
                    .iter()
                    .zip(b)
                    .map(|(a, b)| self.apply(op, &[a.clone(), b.clone()]));
                let join = if op == Op::Equal { Op::And } else { Op::Or };
                Ok(join.of(pairs.collect::<Result<Vec<_>>>()?))
            }
            (Op::And | Op::Or | Op::Not, _) => Ok(op.of(all(Self::condition)?)),
            (Op::Balanced, _) => match all(Self::resolve)? {
                inner if self.is_text(&inner[0]) => Ok(op.of(inner)),
                _ => fault(
                    position,
                    "only a string has brackets; say what this one is made of, as in `S in [()]`",
                ),
            },
            (Op::Abs | Op::Length, _) => match all(Self::resolve)? {
                inner if self.is_text(&inner[0]) => Ok(Op::Length.of(inner)),
                inner if op == Op::Abs => Ok(op.of(inner)),
                _ => fault(
                    position,
                    "only a string has a length; say what this one is made of, as in `S in [a-z]`",
                ),
            },
            (Op::Less | Op::AtMost | Op::Equal | Op::Unequal | Op::OneOf | Op::Within, _) => {
                match all(Self::resolve)? {
                    sides
                        if sides
                            .iter()
                            .all(|side| self.is_text(side) == self.is_text(&sides[0])) =>
                    {
                        Ok(op.of(sides))
                    }
                    _ => fault(
                        position,
                        "this compares a string with a number; a length is written `|S|`, a letter is put in quotes, and a string needs letters, as in `S in [a-z]`",
                    ),
                }
            }
            _ => {
                let expr = op.of(all(Self::number)?);
                match expr.constant() {
                    Some(number) if number.is_huge() => fault(position, TOO_LARGE),
                    Some(number) => Ok(Expr::Number(number)),
                    None if operands.iter().all(|it| it.names().is_empty()) => fault(
                        position,
                        "this has no value, since it divides by zero or needs whole numbers",
                    ),
                    None => Ok(expr),
                }
            }
        }
    }
}
