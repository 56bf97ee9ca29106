//! Reads the English sentences that statements commonly use. A word that isn't known is an error,
//! since passing over it might drop a part of the constraint.

use super::parser::{Parser, RELATIONS, decimal_count, has_remainder};
use super::statement::{all_of, between};
use super::syntax::{Name, Over, Property, Syntax};
use super::token::Kind;
use super::{Result, fault};
use crate::expr::Op;
use crate::layout::Item;

const VERBS: &str = "is are has have consist consists contain contains does do form forms";
/// Words that add nothing to what the others say.
const FILLERS: &str = "^ , a an the all both of and or either is are has have with only english latin alphabet \
                       inclusive pairwise mutually number numbers given following two kinds from";
const LOWERCASE: &str = "abcdefghijklmnopqrstuvwxyz";
const DIGITS: &str = "0123456789";

/// What a sentence has said of its subjects so far.
#[derive(Default)]
struct Predicate {
    claims: Vec<Syntax>,
    /// The characters or the words that have been listed.
    words: Vec<String>,
    numbers: Vec<Syntax>,
    is_string: bool,
    /// Whether bounds apply to the subjects' lengths.
    is_of_length: bool,
}

impl Parser<'_> {
    /// Reads a sentence, if a verb comes before any relation.
    pub(super) fn sentence(&mut self) -> Result<Option<Syntax>> {
        let mut depth = 0;
        let mut outer = self.rest().iter().filter(|token| {
            depth += i32::from(token.is_any("( {")) - i32::from(token.is_any(") }"));
            depth <= 0
        });
        let deciding = outer
            .find(|token| token.is_any(VERBS) || token.is_any(RELATIONS) || token.is_any(". ; ∈"));
        if !deciding.is_some_and(|token| token.is_any(VERBS))
            || self.rest().get(1).is_some_and(|token| token.is("in"))
        {
            return Ok(None);
        }
        if self.phrase("there is at least one") {
            let position = self.position();
            let kind = self
                .sees("query operation event")
                .then(|| self.kind_of_query())
                .transpose()?;
            let Some(kind) = kind.flatten() else {
                return unknown(position);
            };
            let count = Syntax::aggregate(Op::Add, Over::Subscripts, kind);
            return Ok(Some(Syntax::binary(Op::AtMost, Syntax::whole(1), count)));
        }
        if self.phrase("it is guaranteed that") {
            return self.condition().map(Some);
        }
        let start = self.next;
        self.skip("all the given input");
        if self.take("values numbers inputs") || (self.next > start && self.sees("is are")) {
            self.skip("in of the input given");
            if self.take("except") {
                while self.peek().is_some() && !self.sees("is are") {
                    self.next += 1;
                }
            }
            self.skip("is are an");
            return match self.take("integer integers") {
                true => Ok(Some(Syntax::Property(Property::Integer, Vec::new()))),
                false => unknown(self.position()),
            };
        }
        if self.sees("graph G") && self.layout.find("G").is_none() {
            return self.graph().map(Some);
        }
        self.next = start;
        let mut predicate = Predicate::default();
        let subjects = self.subjects(&mut predicate)?;
        while self.peek().is_some() && !self.ends_sentence() {
            self.descriptor(&subjects, &mut predicate)?;
        }
        predicate.finish(&subjects, self.position()).map(Some)
    }

    fn ends_sentence(&self) -> bool {
        let is_qualifier = self.sees(",")
            && self
                .rest()
                .get(1)
                .is_some_and(|next| next.is_any("for then"));
        is_qualifier
            || self.sees(". ; for if then )")
            || (self.sees("(") && self.brackets_hold_relation())
    }

    /// Reads "graph is simple and connected", which speaks of the only list of pairs.
    fn graph(&mut self) -> Result<Syntax> {
        let (position, layout) = (self.position(), self.layout);
        let pairs = Vec::from_iter(layout.loops.iter().filter_map(|each| match &each.body[..] {
            [Item::Line(items)] if let [Item::Field(u), Item::Field(v), ..] = items[..] => {
                Some([u, v])
            }
            _ => None,
        }));
        let [ends] = pairs[..] else {
            return fault(
                position,
                "it isn't clear which lines are the edges; name them, as in `tree(u, v)`, `simple(u, v)` or `connected(u, v)`",
            );
        };
        let ends = ends.map(|end| Syntax::Name(Name::plain(&layout.variables[end].name, position)));
        let mut claims = Vec::new();
        loop {
            self.skip("graph G given in the input is a an and undirected ,");
            let properties = [
                ("tree", Property::Tree),
                ("simple", Property::Simple),
                ("connected", Property::Connected),
            ];
            match properties.into_iter().find(|(word, _)| self.take(word)) {
                Some((_, property)) => claims.push(Syntax::Property(property, ends.to_vec())),
                None if claims.is_empty() || !(self.peek().is_none() || self.ends_sentence()) => {
                    return unknown(self.position());
                }
                None => return Ok(all_of(claims)),
            }
        }
    }

    fn subjects(&mut self, predicate: &mut Predicate) -> Result<Vec<Syntax>> {
        self.skip("the all each every pairs");
        if self.take("character characters letter letters") {
            predicate.is_string = true;
            self.take("of in");
        }
        let is_sum = self.phrase("sum of") || self.take("total");
        self.take("the");
        let is_length = self.take("length lengths") && self.take("of");
        let mut subjects: Vec<Syntax> = Vec::new();
        loop {
            self.skip("all each");
            let position = self.position();
            let is_elided = self.take("...");
            if is_elided {
                self.skip(", and");
            }
            // In `(P_1, ..., P_N) is a permutation`, the brackets only hold the list together.
            let inside = self.rest().iter().take_while(|token| !token.is(")"));
            if self.sees("(") && inside.into_iter().any(|token| token.is("...")) {
                self.next += 1;
            }
            let subject = self.sum().or_else(|_| unknown(position))?;
            if let (true, Some(name)) = (is_elided, subject.name()) {
                subjects.retain(|earlier| {
                    earlier
                        .name()
                        .is_none_or(|earlier| earlier.text != name.text)
                });
                let mut whole = name.clone();
                whole.subscripts.pop();
                subjects.push(Syntax::Name(whole));
                self.take(")");
            } else if is_elided {
                return unknown(position);
            } else {
                subjects.push(subject);
            }
            if !(self.take(",") | self.take("and")) {
                break;
            }
        }
        let mut over = Over::Subscripts;
        if self.take("over across in") {
            self.skip("all the a single one each");
            if self.take("test tests") | self.take("case cases input") {
                over = Over::Everything;
                self.skip("in a the single one input file");
            } else {
                self.take("queries");
            }
        }
        if !self.sees(VERBS) {
            return unknown(self.position());
        }
        let wrap = |mut subject| {
            if is_length {
                subject = Syntax::Apply(Op::Length, vec![subject]);
            }
            if is_sum {
                Syntax::aggregate(Op::Add, over.clone(), subject)
            } else {
                subject
            }
        };
        Ok(subjects.into_iter().map(wrap).collect())
    }

    /// Reads one word or phrase of what is said about the subjects.
    fn descriptor(&mut self, subjects: &[Syntax], said: &mut Predicate) -> Result<()> {
        let position = self.position();
        let measures = Vec::from_iter(subjects.iter().map(|subject| match said.is_of_length {
            true => Syntax::Apply(Op::Length, vec![subject.clone()]),
            false => subject.clone(),
        }));
        let each = |claim: &dyn Fn(Syntax) -> Syntax| {
            all_of(measures.iter().cloned().map(claim).collect())
        };
        let property = |property| each(&|subject| Syntax::Property(property, vec![subject]));
        let at_most = |a, b| Syntax::binary(Op::AtMost, a, b);
        let claim = if let Some(real) = self.decimals()? {
            property(real)
        } else if self.take("between") {
            let first = self.sum()?;
            self.expect("and")?;
            between(&measures, &first, &self.sum()?)
        } else if [
            "at most",
            "does not exceed",
            "do not exceed",
            "not greater than",
            "no more than",
            "less than or equal to",
        ]
        .iter()
        .any(|it| self.phrase(it))
        {
            let bound = self.sum()?;
            each(&|subject| at_most(subject, bound.clone()))
        } else if self.phrase("at least") {
            let bound = self.sum()?;
            each(&|subject| at_most(bound.clone(), subject))
        } else if self.take("length lengths") {
            (said.is_of_length, said.is_string) = (true, true);
            self.skip("of is exactly");
            if self.sees("between at") {
                return Ok(());
            }
            let length = self.sum()?;
            each(&|subject| {
                Syntax::binary(
                    Op::Equal,
                    Syntax::Apply(Op::Length, vec![subject]),
                    length.clone(),
                )
            })
        } else if self.phrase("such that") || self.take("satisfying") {
            self.condition()?
        } else if self.phrase("multiple of") || self.phrase("divisible by") {
            let divisor = self.sum()?;
            each(&|subject| has_remainder(subject, divisor.clone(), 0))
        } else if self.take("permutation permutations") {
            let mut claims = vec![property(Property::Permutation)];
            if self.take("of") {
                let is_bracketed = self.take("( {");
                let first = self.sum()?;
                while !self.take("... to through") {
                    self.expect(",")?;
                    if !self.sees("...") {
                        self.sum()?;
                    }
                }
                self.take(",");
                claims.push(between(&measures, &first, &self.sum()?));
                _ = is_bracketed && self.take(") }");
            }
            all_of(claims)
        } else if self.take("distinct different unique") {
            let is_list = |subject: &Syntax| {
                subject.name().is_none_or(|name| {
                    self.layout
                        .find(&name.text)
                        .is_some_and(|var| self.layout.variables[var].subscripts > 0)
                })
            };
            match subjects {
                [_] => property(Property::Distinct),
                _ if !subjects.iter().any(is_list) => {
                    Syntax::Property(Property::Distinct, subjects.to_vec())
                }
                _ => {
                    return fault(
                        position,
                        "it isn't clear what differs; write `distinct(A)` for a list, `distinct(A, B)` for pairs, `disjoint(A, B)` for two lists, or `A_i != B_i`",
                    );
                }
            }
        } else if self.take("integer integers") {
            property(Property::Integer)
        } else if self.take("real reals") {
            property(Property::Real {
                decimals: None,
                is_exact: false,
            })
        } else if self.take("prime primes") {
            each(&|subject| Syntax::Apply(Op::Prime, vec![subject]))
        } else if self.take("positive") {
            each(&|subject| Syntax::binary(Op::Less, Syntax::whole(0), subject))
        } else if self.phrase("non - negative") {
            each(&|subject| at_most(Syntax::whole(0), subject))
        } else if self.phrase("non - empty") {
            each(&|subject| at_most(Syntax::whole(1), Syntax::Apply(Op::Length, vec![subject])))
        } else if self.sees("odd even") {
            let remainder = self.sees("odd").into();
            self.next += 1;
            each(&|subject| has_remainder(subject, Syntax::whole(2), remainder))
        } else {
            return self.listed(said);
        };
        said.claims.push(claim);
        Ok(())
    }

    /// Reads "at most 3 decimal places" or "exactly 2 digits after the decimal point".
    fn decimals(&mut self) -> Result<Option<Property>> {
        let (start, position) = (self.next, self.position());
        let is_exact = !(self.phrase("at most") || self.phrase("up to"));
        self.take("exactly");
        if let Some(Kind::Number(count)) = self.peek().map(|token| &token.kind) {
            self.next += 1;
            if [
                "decimal places",
                "decimal place",
                "decimals",
                "digits after the decimal point",
            ]
            .iter()
            .any(|it| self.phrase(it))
            {
                let decimals = Some(decimal_count(&Syntax::Number(*count), position)?);
                return Ok(Some(Property::Real { decimals, is_exact }));
            }
        }
        self.next = start;
        Ok(None)
    }

    /// Reads one of the characters, words or numbers that the subjects may be, or a word that says nothing.
    fn listed(&mut self, said: &mut Predicate) -> Result<()> {
        let letters = |all: &str| Vec::from_iter(all.chars().map(String::from));
        let token = &self.rest()[0];
        if self.take("string strings consisting consist consists") || self.phrase("contains only") {
            said.is_string = true;
        } else if self.take("lowercase") {
            said.words.extend(letters(LOWERCASE));
        } else if self.take("uppercase capital") {
            said.words.extend(letters(&LOWERCASE.to_ascii_uppercase()));
        } else if self.take("digit digits") {
            said.words.extend(letters(DIGITS));
        } else if self.take("spaces") {
            said.words.push(" ".into());
        } else if self.take("letter letters") {
            if !said.words.iter().any(|word| word == "a" || word == "A") {
                said.words
                    .extend(letters(&(LOWERCASE.to_ascii_uppercase() + LOWERCASE)));
            }
        } else if let Kind::Quoted(word) = &token.kind {
            said.words.push(word.clone());
            self.next += 1;
        } else if matches!(token.kind, Kind::Number(_) | Kind::Symbol("-")) {
            said.numbers.push(self.sum()?);
        } else if !(self.take(FILLERS)
            || self.take("character characters")
            || self.phrase("one of")
            || self.phrase("( inclusive )"))
        {
            return unknown(token.position);
        }
        Ok(())
    }
}

impl Predicate {
    fn finish(mut self, subjects: &[Syntax], position: usize) -> Result<Syntax> {
        let mut operands = self.numbers;
        if self.is_string {
            let digits = operands
                .drain(..)
                .map(|number| number.offset().1.to_string());
            self.words.extend(digits);
            if self.words.iter().any(|word| word.chars().count() != 1) {
                return fault(
                    position,
                    "a string consists of single characters; list each in quotes of its own",
                );
            }
            operands.extend((!self.words.is_empty()).then(|| Syntax::Text(self.words.concat())));
        } else {
            operands.extend(self.words.into_iter().map(Syntax::Text));
        }
        if !operands.is_empty() {
            let op = if self.is_string {
                Op::Within
            } else {
                Op::OneOf
            };
            let claim = |subject: &Syntax| {
                Syntax::Apply(op, [std::slice::from_ref(subject), &operands].concat())
            };
            self.claims.extend(subjects.iter().map(claim));
        }
        if self.claims.is_empty() && !self.is_string {
            return unknown(position);
        }
        Ok(all_of(self.claims))
    }
}

fn unknown<T>(position: usize) -> Result<T> {
    fault(
        position,
        "this sentence isn't understood from here on; write it as a formula, such as `1 <= N <= 100`, `distinct(A)`, `S in [a-z]` or `count(S, \"x\") = 1`, or else check it with a `validator`",
    )
}
