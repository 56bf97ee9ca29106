//! Reads a constraint: comparisons and their chains, and the conditions under which they apply.

use super::parser::{Parser, RELATIONS};
use super::syntax::{Name, Syntax};
use super::token::{Kind, tokens};
use super::{Result, fault, resolve};
use crate::expr::Op;
use crate::layout::{Item, Layout};

const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];
/// The most comparisons that one chain with lists may stand for.
const MOST_COMPARISONS: usize = 200;

/// One claim of a constraint.
pub(super) struct Statement {
    pub source: usize,
    pub guards: Vec<Syntax>,
    pub claim: Syntax,
}

/// A comparison. If it `is_reversed`, the operands change places.
#[derive(Clone, Copy, PartialEq)]
struct Relation {
    op: Op,
    is_reversed: bool,
}

/// The terms between two relations. There are none for `...`.
type Link = Vec<Syntax>;

pub(super) fn read(text: &str, source: usize, layout: &Layout) -> Result<Vec<Statement>> {
    let is_bulleted = text.trim_start().starts_with("- ") || text.trim_start().starts_with("* ");
    let tokens = tokens(text, 0)?;
    let mut parser = Parser::new(
        &tokens[usize::from(is_bulleted)..],
        text.trim_end().len(),
        layout,
    );
    let mut statements = Vec::new();
    while parser.peek().is_some() {
        let (guards, claim) = parser.guarded()?;
        let spell = |syntax: &Syntax| resolve::respell(layout, syntax);
        let guards = Vec::from_iter(guards.iter().flat_map(conjuncts).map(spell));
        let claims = conjuncts(&claim).into_iter();
        statements.extend(claims.map(|claim| Statement {
            source,
            guards: guards.clone(),
            claim: spell(claim),
        }));
        if !parser.take(". ; ,") && parser.peek().is_some() {
            return fault(
                parser.position(),
                "the constraint should end here; if this starts another, write it by itself",
            );
        }
    }
    Ok(statements)
}

fn conjuncts(syntax: &Syntax) -> Vec<&Syntax> {
    match syntax {
        Syntax::Apply(Op::And, parts) => parts.iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

pub(super) fn all_of(mut claims: Vec<Syntax>) -> Syntax {
    match claims.len() {
        1 => claims.remove(0),
        _ => Syntax::Apply(Op::And, claims),
    }
}

impl Relation {
    fn between(self, left: &Syntax, right: &Syntax) -> Syntax {
        let (left, right) = if self.is_reversed {
            (right, left)
        } else {
            (left, right)
        };
        Syntax::binary(self.op, left.clone(), right.clone())
    }
}

impl Parser<'_> {
    /// A claim, and the conditions that stand before and after it.
    fn guarded(&mut self) -> Result<(Vec<Syntax>, Syntax)> {
        let mut guards = Vec::new();
        if self.take("if") {
            guards.push(self.condition()?);
            self.skip(", then");
        } else if self.take("for in") {
            guards.extend(self.quantifier()?);
            self.take(", :");
        }
        let mut claim = self.condition()?;
        if self.take("=> implies") {
            guards.push(std::mem::replace(&mut claim, self.condition()?));
        }
        loop {
            let start = self.next;
            self.take(",");
            if self.take("for") {
                guards.extend(self.quantifier()?);
            } else if self.take("if when") {
                guards.push(self.condition()?);
            } else if self.take("(") {
                self.take("for");
                guards.extend(self.quantifier()?);
                self.expect(")")?;
            } else {
                self.next = start;
                return Ok((guards, claim));
            }
        }
    }

    /// Reads `all i`, `each query of the first kind`, `1 <= i < N` or `i = 1, 2, ..., N`.
    fn quantifier(&mut self) -> Result<Option<Syntax>> {
        self.skip("all each every any the a");
        if self.sees("query queries operation operations event events") {
            return self.kind_of_query();
        }
        if self.take("test tests") | self.take("case cases") {
            return Ok(None);
        }
        let start = self.next;
        let is_index = |parser: &Self| {
            parser
                .peek()
                .and_then(|it| it.name())
                .is_some_and(|name| name.len() == 1 && parser.layout.find(name).is_none())
        };
        while is_index(self) {
            self.next += 1;
            let after = self.next;
            if !(self.take(", and")
                && is_index(self)
                && !self.rest().get(1).is_some_and(|it| it.is_any(RELATIONS)))
            {
                self.next = after;
                break;
            }
        }
        if self.next > start && !self.sees(RELATIONS) && !self.sees("in + -") {
            return Ok(None);
        }
        self.next = start;
        let mut ranges = vec![self.condition()?];
        let count =
            |parser: &Self, sign| parser.rest().iter().filter(|token| token.is(sign)).count();
        let is_in_brackets = count(self, ")") > count(self, "(");
        while is_in_brackets && self.take(",") {
            ranges.push(self.condition()?);
        }
        Ok(Some(all_of(ranges)))
    }

    /// Reads `query of the first kind` or `queries of type 2` as a test of the query's first word.
    pub(super) fn kind_of_query(&mut self) -> Result<Option<Syntax>> {
        let position = self.position();
        self.next += 1;
        if !self.take("of") {
            return Ok(None);
        }
        self.skip("the type kind");
        let ordinal = ORDINALS.iter().position(|word| self.sees(word));
        let choice = self
            .layout
            .loops
            .iter()
            .flat_map(|each| &each.body)
            .find_map(|item| match item {
                Item::Line(items) if let [Item::Choice(var, alternatives)] = &items[..] => {
                    Some((*var, alternatives))
                }
                _ => None,
            });
        let Some((var, alternatives)) = choice else {
            return fault(
                position,
                "the format has no kinds of query; write the condition out, as in `if t_i = 1 then ...`",
            );
        };
        let tag = match self.peek().map(|token| &token.kind) {
            Some(Kind::Number(number)) => Some(number.to_string()),
            Some(Kind::Quoted(word)) => Some(word.clone()),
            _ => ordinal
                .and_then(|ordinal| alternatives.get(ordinal))
                .map(|(tag, _)| tag.clone()),
        };
        let Some(tag) = tag.filter(|tag| alternatives.iter().any(|(own, _)| own == tag)) else {
            return fault(
                self.position(),
                "expected the first word of one of the format's kinds of query here",
            );
        };
        self.next += 1;
        self.skip("- st nd rd th type kind");
        let variable = &self.layout.variables[var];
        let value = match tag.parse() {
            Ok(number) if variable.is_number() => Syntax::whole(number),
            _ => Syntax::Text(tag),
        };
        Ok(Some(Syntax::binary(
            Op::Equal,
            Syntax::Name(Name::plain(&variable.name, position)),
            value,
        )))
    }

    pub(super) fn condition(&mut self) -> Result<Syntax> {
        let mut alternatives = Vec::new();
        loop {
            let mut claims = vec![self.nested(Self::claim)?];
            while self.take("and") || self.phrase(", and") {
                claims.push(self.nested(Self::claim)?);
            }
            alternatives.push(all_of(claims));
            if !(self.take("or") || self.phrase(", or")) {
                return Ok(any_of(alternatives));
            }
        }
    }

    fn claim(&mut self) -> Result<Syntax> {
        if self.take("not") {
            return Ok(Syntax::Apply(Op::Not, vec![self.nested(Self::claim)?]));
        }
        if let Some(sentence) = self.sentence()? {
            return Ok(sentence);
        }
        let (mut links, mut relations) = (vec![self.link(None)?], Vec::new());
        if self.take("in") {
            return self.membership(&links[0]);
        }
        while self.sees(RELATIONS) {
            let op = [("< >", Op::Less), ("<= >=", Op::AtMost), ("=", Op::Equal)]
                .into_iter()
                .find(|(signs, _)| self.sees(signs));
            relations.push(Relation {
                op: op.map_or(Op::Unequal, |(_, op)| op),
                is_reversed: self.sees("> >="),
            });
            self.next += 1;
            if relations.len() == 1
                && relations[0].op == Op::Equal
                && let Some(range) = self.enumeration(&links[0])?
            {
                return Ok(range);
            }
            links.push(self.link(Some(&links))?);
        }
        let position = self.position();
        if links
            .windows(2)
            .map(|pair| pair[0].len() * pair[1].len())
            .sum::<usize>()
            > MOST_COMPARISONS
        {
            return fault(
                position,
                format!("this stands for over {MOST_COMPARISONS} comparisons; split it"),
            );
        }
        match links.iter().position(Vec::is_empty) {
            Some(dots) => monotone(&links, &relations, dots, position),
            None if relations.is_empty() => Ok(all_of(links.remove(0))),
            None => Ok(all_of(comparisons(&links, &relations))),
        }
    }

    /// Reads `A, B` in `1 <= A, B <= 9`, but stops at the comma in `1 <= A <= 5, 1 <= B`.
    fn link(&mut self, before: Option<&[Link]>) -> Result<Link> {
        if self.take("...") {
            return Ok(Vec::new());
        }
        let is_constant = |term: &Syntax| term.names().is_empty();
        let mut terms = vec![self.sum()?];
        loop {
            let (start, position) = (self.next, self.position());
            let term = (self.take(",") && !self.sees("for and or then if"))
                .then(|| self.sum().ok())
                .flatten();
            let continues = self.sees(RELATIONS);
            match (term, before) {
                (Some(term), None) => terms.push(term),
                // The comma of `for i != j, A_i != A_j` ends the condition on the indices.
                (_, Some([subjects]))
                    if subjects
                        .iter()
                        .filter_map(Syntax::letter)
                        .any(|it| self.layout.find(it).is_none()) =>
                {
                    self.next = start;
                    return Ok(terms);
                }
                (Some(term), Some(before))
                    if !is_constant(&term)
                        && !is_constant(&terms[0])
                        && !self.sees("in is are") =>
                {
                    if continues && (!before[0].iter().all(is_constant) || self.repeats(&terms[0]))
                    {
                        return fault(
                            position,
                            "this comma may join a list or start another constraint; write each constraint by itself",
                        );
                    }
                    terms.push(term);
                }
                _ => {
                    self.next = start;
                    return Ok(terms);
                }
            }
        }
    }

    /// Whether `term` also follows the next relation, as `N` does in `1 <= a <= N, b <= N`.
    fn repeats(&mut self, term: &Syntax) -> bool {
        let start = self.next;
        self.next += 1;
        let repeats = self.sum().is_ok_and(|next| next == *term);
        self.next = start;
        repeats
    }

    /// Reads `1, 2, ..., N` as the range that the subjects lie in, if that comes next.
    fn enumeration(&mut self, subjects: &[Syntax]) -> Result<Option<Syntax>> {
        let start = self.next;
        if let Ok(first) = self.sum() {
            let mut expected = first.offset();
            while self.take(",") && !self.sees("...") {
                expected.1 = expected.1.saturating_add(1);
                if !self.sum().is_ok_and(|next| next.offset() == expected) {
                    self.next = start;
                    return Ok(None);
                }
            }
            if self.take("...") {
                self.take(",");
                return Ok(Some(between(subjects, &first, &self.sum()?)));
            }
        }
        self.next = start;
        Ok(None)
    }

    /// Reads the set, the interval or the class of characters after `in`.
    fn membership(&mut self, subjects: &[Syntax]) -> Result<Syntax> {
        let each = |op, rest: &[Syntax]| {
            let claim = |subject: &Syntax| {
                Syntax::Apply(op, [std::slice::from_ref(subject), rest].concat())
            };
            all_of(subjects.iter().map(claim).collect())
        };
        if let Some(Kind::Class(letters)) = self.peek().map(|token| &token.kind) {
            self.next += 1;
            return Ok(each(Op::Within, &[Syntax::Text(letters.clone())]));
        }
        if self.take("[") {
            let first = self.sum()?;
            self.take(", ...");
            let last = self.sum()?;
            return self.expect("]").map(|()| between(subjects, &first, &last));
        }
        if !self.take("{") {
            return fault(
                self.position(),
                "expected a set such as `{0, 1}`, an interval such as `[1, N]` or characters such as `[a-z]`",
            );
        }
        if let Some(range) = self.enumeration(subjects)? {
            return self.expect("}").map(|()| range);
        }
        let mut members = self.list("}")?;
        // In `{L, R}` the letters are words, unless they all name variables.
        if members
            .iter()
            .filter_map(Syntax::letter)
            .any(|name| self.layout.find(name).is_none())
        {
            for member in &mut members {
                if let Some(word) = member.letter() {
                    *member = Syntax::Text(word.into());
                }
            }
        }
        Ok(each(Op::OneOf, &members))
    }
}

pub(super) fn between(subjects: &[Syntax], first: &Syntax, last: &Syntax) -> Syntax {
    let at_most = Relation {
        op: Op::AtMost,
        is_reversed: false,
    };
    all_of(comparisons(
        &[vec![first.clone()], subjects.to_vec(), vec![last.clone()]],
        &[at_most; 2],
    ))
}

/// Joins alternatives. `x = 0 or x = 1` becomes a set, from which the generator can draw.
fn any_of(mut alternatives: Vec<Syntax>) -> Syntax {
    if alternatives.len() == 1 {
        return alternatives.remove(0);
    }
    let mut set: Vec<Syntax> = Vec::new();
    for alternative in &alternatives {
        match alternative {
            Syntax::Apply(Op::Equal, sides) if set.is_empty() => set.extend(sides.clone()),
            Syntax::Apply(Op::Equal, sides) if set[0] == sides[0] => set.push(sides[1].clone()),
            _ => return Syntax::Apply(Op::Or, alternatives),
        }
    }
    Syntax::Apply(Op::OneOf, set)
}

fn comparisons(links: &[Link], relations: &[Relation]) -> Vec<Syntax> {
    let mut all = Vec::new();
    for (pair, relation) in links.windows(2).zip(relations) {
        for left in &pair[0] {
            all.extend(pair[1].iter().map(|right| relation.between(left, right)));
        }
    }
    all
}

/// Expands `1 <= A_1 < A_2 < ... < A_N <= M`, or `L_1 < R_1 < ... < L_N < R_N`, into claims on every element.
fn monotone(
    links: &[Link],
    relations: &[Relation],
    dots: usize,
    position: usize,
) -> Result<Syntax> {
    let unclear = || {
        fault(
            position,
            "this chain's `...` must stand between elements of one list, as in `A_1 < A_2 < ... < A_N`",
        )
    };
    let element = |at: usize| match &links.get(at)?[..] {
        [Syntax::Name(name)] if !name.subscripts.is_empty() => Some(name),
        _ => None,
    };
    let lists = |name: &Name| {
        (0..links.len())
            .filter_map(element)
            .filter(|other| other.text == name.text)
            .count()
            > 1
    };
    let is_listed = |at: &usize| element(*at).is_some_and(lists);
    let start = (0..dots).rev().take_while(is_listed).last();
    let end = (dots + 1..links.len()).take_while(is_listed).last();
    let (Some(start), Some(end)) = (start, end) else {
        return unclear();
    };
    let left = Vec::from_iter((start..dots).filter_map(element));
    let period = &left[..1 + left[1..]
        .iter()
        .take_while(|name| name.text != left[0].text)
        .count()];
    let (first, last) = (period[0], element(end).expect("it is listed"));
    let steps = &relations[start..start + period.len()];
    let is_order = |step: &Relation| {
        matches!(step.op, Op::Less | Op::AtMost) && step.is_reversed == steps[0].is_reversed
    };
    if last.text != period[period.len() - 1].text || !steps.iter().all(is_order) {
        return unclear();
    }
    let index = Syntax::unnamed_index(0);
    let mut chain = Vec::from_iter(
        period
            .iter()
            .map(|name| vec![Syntax::Name(name.at(index.clone()))]),
    );
    chain.push(vec![Syntax::Name(first.at(Syntax::binary(
        Op::Add,
        index,
        Syntax::whole(1),
    )))]);
    let ends = [first, last].map(|name| name.subscripts[name.subscripts.len() - 1].clone());
    let mut claims = vec![Syntax::Spans(first.clone(), Box::new(ends))];
    claims.extend(comparisons(&chain, steps));
    claims.extend(comparisons(&links[..=start], &relations[..start]));
    claims.extend(comparisons(&links[end..], &relations[end..]));
    // A bound on an end of the list bounds every element.
    let outward = |relation: Relation| match relation.op {
        Op::Equal => Some(Relation {
            op: Op::AtMost,
            ..steps[0]
        }),
        _ => is_order(&relation).then_some(relation),
    };
    if let Some(relation) = start.checked_sub(1).and_then(|at| outward(relations[at])) {
        claims.extend(comparisons(
            &[links[start - 1].clone(), chain[0].clone()],
            &[relation],
        ));
    }
    if let Some(relation) = relations.get(end).copied().and_then(outward) {
        claims.extend(comparisons(
            &[chain[period.len() - 1].clone(), links[end + 1].clone()],
            &[relation],
        ));
    }
    Ok(all_of(claims))
}
