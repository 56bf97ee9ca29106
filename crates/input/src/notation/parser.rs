//! Reads arithmetic: sums, products, powers, functions and subscripted names.

use super::syntax::{Name, Over, Position, Property, Syntax};
use super::token::{Kind, Token};
use super::{Result, fault};
use crate::expr::Op;
use crate::layout::{Layout, REAL_DECIMALS};

const DEEPEST: usize = 24;
pub(super) const RELATIONS: &str = "< <= > >= = !=";
/// Words that end an expression, and so are never a factor in it.
const KEYWORDS: &str = "and or in if then for mod is are over";

pub(super) struct Parser<'a> {
    tokens: &'a [Token],
    pub next: usize,
    /// The variables so far, which tell `NM` from a name of two letters.
    pub layout: &'a Layout,
    /// The position of the end of the text.
    end: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(tokens: &'a [Token], end: usize, layout: &'a Layout) -> Self {
        Self {
            tokens,
            next: 0,
            layout,
            end,
            depth: 0,
        }
    }

    pub(super) fn rest(&self) -> &'a [Token] {
        &self.tokens[self.next..]
    }

    pub(super) fn peek(&self) -> Option<&'a Token> {
        self.rest().first()
    }

    pub(super) fn position(&self) -> usize {
        self.peek().map_or(self.end, |token| token.position)
    }

    /// Whether one of some words comes next.
    pub(super) fn sees(&self, texts: &str) -> bool {
        self.peek().is_some_and(|token| token.is_any(texts))
    }

    /// Takes the next token if it is one of some words.
    pub(super) fn take(&mut self, texts: &str) -> bool {
        let is_there = self.sees(texts);
        self.next += usize::from(is_there);
        is_there
    }

    pub(super) fn skip(&mut self, texts: &str) {
        while self.take(texts) {}
    }

    /// Takes the words of a phrase if they all come next.
    pub(super) fn phrase(&mut self, phrase: &str) -> bool {
        let start = self.next;
        let is_there = phrase.split(' ').all(|word| self.take(word));
        if !is_there {
            self.next = start;
        }
        is_there
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        match self.take(text) {
            true => Ok(()),
            false => fault(self.position(), format!("expected `{text}` here")),
        }
    }

    /// Reads something that may hold more of its kind.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return fault(
                self.position(),
                format!("this is nested over {DEEPEST} deep; simplify it"),
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Whether the bracket that comes next holds a comparison.
    pub(super) fn brackets_hold_relation(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.rest().iter().take_while(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth > 0
        });
        inside.any(|token| token.is_any(RELATIONS) || token.is("in"))
    }

    pub(super) fn sum(&mut self) -> Result<Syntax> {
        let first = self.product()?;
        let (mut sum, mut is_series) = (first.clone(), true);
        while self.sees("+ -") {
            let op = if self.sees("+") { Op::Add } else { Op::Sub };
            self.next += 1;
            if self.sees("...") && op == Op::Add && is_series {
                sum = self.series(&first)?;
                is_series = false;
                continue;
            }
            let term = self.product()?;
            is_series &= op == Op::Add
                && generalise(&term).map(|it| it.0) == generalise(&first).map(|it| it.0);
            sum = Syntax::binary(op, sum, term);
        }
        Ok(sum)
    }

    /// Reads the end of `A_1 + A_2 + ... + A_N`.
    fn series(&mut self, first: &Syntax) -> Result<Syntax> {
        let position = self.position();
        self.expect("...")?;
        self.expect("+")?;
        match (generalise(first), generalise(&self.product()?)) {
            (Some((body, from)), Some((other, to))) if body == other => Ok(Syntax::aggregate(
                Op::Add,
                Over::Index("#0".into(), Some([from, to])),
                body,
            )),
            _ => fault(
                position,
                "the terms around `...` must differ only in their subscripts; or write `sum(A)`",
            ),
        }
    }

    fn product(&mut self) -> Result<Syntax> {
        let mut product = self.power()?;
        loop {
            let is_factor = |token: &Token| match token.kind {
                Kind::Name(_) => token.is_glued && !token.is_any(KEYWORDS),
                _ => {
                    token.is("(")
                        && !self.brackets_hold_relation()
                        && !self.rest().get(1).is_some_and(|it| it.is("inclusive"))
                }
            };
            let op = if self.peek().is_some_and(is_factor) || self.take("*") {
                Op::Mul
            } else if self.take("/") {
                Op::Div
            } else if self.take("% mod") {
                Op::Rem
            } else {
                return Ok(product);
            };
            product = Syntax::binary(op, product, self.power()?);
        }
    }

    fn power(&mut self) -> Result<Syntax> {
        self.nested(|parser| {
            if parser.take("-") {
                return Ok(match parser.power()? {
                    Syntax::Number(number) => Syntax::Number(-number),
                    Syntax::Decimal(number) => Syntax::Decimal(-number),
                    other => Syntax::binary(Op::Sub, Syntax::whole(0), other),
                });
            }
            parser.take("+");
            let base = parser.primary()?;
            match parser.take("^") {
                true => Ok(Syntax::binary(Op::Pow, base, parser.power()?)),
                false => Ok(base),
            }
        })
    }

    pub(super) fn list(&mut self, close: &str) -> Result<Vec<Syntax>> {
        let mut items = vec![self.sum()?];
        while self.take(",") {
            items.push(self.sum()?);
        }
        self.expect(close).map(|()| items)
    }

    fn primary(&mut self) -> Result<Syntax> {
        let missing = |position| fault(position, "expected a number or a variable here");
        let Some(token) = self.peek() else {
            return missing(self.end);
        };
        if token.is("(") && self.brackets_hold_relation() {
            self.next += 1;
            let condition = self.condition()?;
            return self.expect(")").map(|()| condition);
        }
        self.next += 1;
        Ok(match &token.kind {
            Kind::Number(number) => Syntax::Number(*number),
            Kind::Decimal(number) => Syntax::Decimal(*number),
            Kind::Quoted(text) => Syntax::Text(text.clone()),
            Kind::Symbol(open @ ("(" | "{")) => {
                let mut items = self.list(if *open == "(" { ")" } else { "}" })?;
                if items.len() == 1 {
                    items.remove(0)
                } else {
                    Syntax::Tuple(items)
                }
            }
            Kind::Symbol("|") => {
                let inner = self.sum()?;
                self.expect("|")?;
                Syntax::Apply(Op::Abs, vec![inner])
            }
            Kind::Name(text) => match self.layout.find(text) {
                None if let Some(call) = self.call(text, token.position)? => call,
                _ => Syntax::Name(self.subscripted(text, token.position)?),
            },
            _ => return missing(token.position),
        })
    }

    /// Reads the subscripts after a name, as in `A_i`, `A_{i,j}`, `A[i][j]` and `C_K_i`.
    pub(super) fn subscripted(&mut self, text: &str, position: usize) -> Result<Name> {
        let mut subscripts = Vec::new();
        loop {
            if self.take("[") {
                subscripts.extend(self.list("]")?);
            } else if !self.take("_") {
                return Ok(Name {
                    text: text.into(),
                    subscripts,
                    position: Position(position),
                });
            } else if self.take("{") {
                subscripts.extend(self.list("}")?);
            } else if self.take("(") {
                subscripts.extend(self.list(")")?);
            } else {
                subscripts.push(
                    match self.peek().map(|token| (&token.kind, token.position)) {
                        Some((Kind::Number(number), _)) => Syntax::Number(*number),
                        Some((Kind::Name(text), position)) => {
                            Syntax::Name(Name::plain(text, position))
                        }
                        _ => return fault(self.position(), "expected a subscript here"),
                    },
                );
                self.next += 1;
            }
        }
    }

    /// Reads a function's arguments, if `name` is a function's.
    fn call(&mut self, name: &str, position: usize) -> Result<Option<Syntax>> {
        let name = &*name.to_ascii_lowercase();
        match name {
            "frac" => {
                return Ok(Some(Syntax::binary(
                    Op::Div,
                    self.nested(Self::primary)?,
                    self.nested(Self::primary)?,
                )));
            }
            "sum" => return self.sigma().map(Some),
            _ if !self.sees("( {") => return Ok(None),
            _ => {}
        }
        let (property, apply) = (Syntax::Property, Syntax::Apply);
        let known = "min max gcd abs len length floor ceil prime odd even count balanced disjoint distinct sorted permutation tree simple connected integer real";
        if !known.split(' ').any(|own| own == name) {
            return Ok(None);
        }
        let mut arguments = match self.sees("(") {
            true if self.brackets_hold_relation() => vec![self.primary()?],
            true => self.expect("(").and_then(|()| self.list(")"))?,
            false => self.expect("{").and_then(|()| self.list("}"))?,
        };
        let extreme = if name == "min" { Op::Min } else { Op::Max };
        Ok(Some(match (name, arguments.len()) {
            ("min" | "max", 1) => Syntax::aggregate(extreme, Over::Subscripts, arguments.remove(0)),
            ("min" | "max", _) => apply(extreme, arguments),
            ("gcd", 2..) => apply(Op::Gcd, arguments),
            ("abs", 1) => apply(Op::Abs, arguments),
            ("len" | "length", 1) => apply(Op::Length, arguments),
            ("floor", 1) => apply(Op::Floor, arguments),
            ("ceil", 1) => apply(Op::Ceil, arguments),
            ("prime", 1) => apply(Op::Prime, arguments),
            ("odd" | "even", 1) => has_remainder(
                arguments.remove(0),
                Syntax::whole(2),
                (name == "odd").into(),
            ),
            ("count", 1) => Syntax::aggregate(Op::Add, Over::Subscripts, arguments.remove(0)),
            ("count", 2) => {
                Syntax::aggregate(Op::Add, Over::Subscripts, apply(Op::Equal, arguments))
            }
            ("distinct", _) => property(Property::Distinct, arguments),
            ("balanced", 1) => apply(Op::Balanced, arguments),
            ("disjoint", 2) => property(Property::Disjoint, arguments),
            ("disjoint", _) => return fault(position, "`disjoint` takes two lists"),
            ("integer", _) => property(Property::Integer, arguments),
            ("sorted", 1) => property(Property::Sorted, arguments),
            ("permutation", 1) => property(Property::Permutation, arguments),
            ("tree", 2) => property(Property::Tree, arguments),
            ("simple", 2) => property(Property::Simple, arguments),
            ("connected", 2) => property(Property::Connected, arguments),
            ("real", _) => {
                let decimals = arguments.pop_if(|last| matches!(last, Syntax::Number(_)));
                let decimals = decimals
                    .map(|count| decimal_count(&count, position))
                    .transpose()?;
                property(
                    Property::Real {
                        decimals,
                        is_exact: false,
                    },
                    arguments,
                )
            }
            ("tree" | "simple" | "connected", _) => {
                return fault(
                    position,
                    format!("`{name}` takes the two ends of an edge, as in `{name}(u, v)`"),
                );
            }
            ("count", _) => {
                return fault(
                    position,
                    "`count` takes a condition, or a variable and a value",
                );
            }
            ("gcd", _) => return fault(position, "`gcd` takes two values or more"),
            _ => return fault(position, format!("`{name}` takes one value")),
        }))
    }

    /// Reads what follows `sum`, as in `sum(A)` and `\sum_{i=1}^N A_i`.
    fn sigma(&mut self) -> Result<Syntax> {
        let mut over = Over::Subscripts;
        if self.take("_") {
            let is_braced = self.take("{");
            let Some(letter) = self.peek().and_then(Token::name) else {
                return fault(
                    self.position(),
                    "expected an index here, as in `sum_{i=1}^N A_i`",
                );
            };
            self.next += 1;
            let from = (is_braced && self.take("="))
                .then(|| self.sum())
                .transpose()?;
            if is_braced {
                self.expect("}")?;
            }
            let to = self
                .take("^")
                .then(|| self.nested(Self::primary))
                .transpose()?;
            over = Over::Index(letter.into(), from.zip(to).map(Into::into));
        }
        self.take("of");
        let body = self.nested(|parser| match parser.sees("(") {
            true => parser.primary(),
            false => parser.product(),
        })?;
        Ok(match body {
            Syntax::Aggregate(inner) if inner.op == Op::Add => Syntax::aggregate(
                Op::Add,
                match over {
                    Over::Index(..) => over,
                    _ => Over::Everything,
                },
                inner.body,
            ),
            body => Syntax::aggregate(Op::Add, over, body),
        })
    }
}

pub(super) fn has_remainder(number: Syntax, divisor: Syntax, remainder: i128) -> Syntax {
    Syntax::binary(
        Op::Equal,
        Syntax::binary(Op::Rem, number, divisor),
        Syntax::whole(remainder),
    )
}

pub(super) fn decimal_count(count: &Syntax, position: usize) -> Result<u32> {
    match count.offset() {
        (None, count) if (0..=REAL_DECIMALS.into()).contains(&count) => Ok(count as u32),
        _ => fault(
            position,
            format!("give a number of decimals from 0 to {REAL_DECIMALS}"),
        ),
    }
}

/// A term with an unnamed index for its last subscripts, and the subscript that this stands for.
fn generalise(term: &Syntax) -> Option<(Syntax, Syntax)> {
    let own = term
        .names()
        .into_iter()
        .find_map(|name| name.subscripts.last())?;
    let general = term.map_names(&|name| match name.subscripts.last() == Some(own) {
        true => Syntax::Name(name.at(Syntax::unnamed_index(0))),
        false => Syntax::Name(name),
    });
    Some((general, own.clone()))
}
