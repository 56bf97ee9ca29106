//! Reads a format into a layout. Every variable is an integer until the constraints say otherwise.

use super::fold::{Repeat, Spacing, Unit, fold};
use super::parser::Parser;
use super::syntax::{Name, Syntax};
use super::token::{Kind as TokenKind, Token, tokens};
use super::{Result, fault, resolve};
use crate::expr::{Expr, Op};
use crate::layout::{Item, Kind, Layout, Loop, LoopId, MAX_DEPTH, VarId, Variable};

const MOST_LINES: usize = 200;
const MOST_VARIABLES: usize = 100;
/// Names that stand for lines which are given further down.
const BLOCK_NAMES: [&str; 8] = [
    "case",
    "test",
    "testcase",
    "query",
    "operation",
    "op",
    "event",
    "command",
];

pub(super) struct Draft {
    pub layout: Layout,
    /// The loops that have no blanks if their values turn out to be letters.
    pub joined_if_letters: Vec<LoopId>,
}

/// The lines below a heading such as `Each query is one of:`. The first section has no heading.
#[derive(Default)]
struct Section {
    heading: Vec<String>,
    position: usize,
    lines: Vec<Unit>,
}

struct Builder {
    draft: Draft,
    /// The sections that no name has called for yet, the next one last.
    sections: Vec<Section>,
    path: Vec<LoopId>,
    /// The index of each loop of `path`.
    indices: Vec<String>,
    /// The variables from this one on may appear again, in another kind of query.
    shared_from: Option<VarId>,
}

pub(super) fn read(text: &str) -> Result<Draft> {
    let mut sections = sections(text)?;
    sections.reverse();
    let main = sections.pop().unwrap_or_default();
    let mut builder = Builder {
        draft: Draft {
            layout: Layout::default(),
            joined_if_letters: Vec::new(),
        },
        sections,
        path: Vec::new(),
        indices: Vec::new(),
        shared_from: None,
    };
    let mut items = builder.items(&fold(main.lines)?)?;
    while let Some(section) = builder.sections.pop() {
        items.push(builder.counted_section(section)?);
    }
    if builder.draft.layout.variables.is_empty() {
        return fault(
            0,
            "the format has no variables; copy the statement's lines, such as `N` and `A_1 ... A_N`",
        );
    }
    builder.draft.layout.items = items;
    Ok(builder.draft)
}

fn is_block(name: &Name) -> bool {
    BLOCK_NAMES
        .iter()
        .any(|own| name.text.eq_ignore_ascii_case(own))
}

fn sections(text: &str) -> Result<Vec<Section>> {
    let (mut sections, mut position) = (vec![Section::default()], 0);
    let stems = stems(text);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let start = position;
        position += line.len();
        if number == MOST_LINES {
            return fault(
                start,
                format!(
                    "the format has over {MOST_LINES} lines; write `...` for those that repeat"
                ),
            );
        }
        let line = line.trim_end();
        if line.ends_with(':') && line.contains(char::is_alphabetic) {
            // A sentence above the first line only introduces the format.
            if !sections[0].lines.is_empty() {
                let heading = line
                    .split(|c: char| !c.is_alphanumeric())
                    .map(String::from)
                    .collect();
                sections.push(Section {
                    heading,
                    position: start,
                    lines: Vec::new(),
                });
            }
            continue;
        }
        let (mut tokens, lines) = (
            tokens(line, start)?,
            &mut sections.last_mut().expect("there is one").lines,
        );
        tokens.retain(|token| token.position != start || !token.is(">"));
        if tokens.iter().all(|token| token.is_any("... : .")) {
            lines.extend(
                tokens
                    .first()
                    .map(|token| Unit::Dots(token.position, false)),
            );
        } else {
            lines.push(Unit::Line(fold(units(
                &tokens,
                start + line.len(),
                &stems,
            )?)?));
        }
    }
    Ok(sections)
}

/// The names that are written like `a1 a2 ... an`, with nothing before their subscripts.
fn stems(text: &str) -> Vec<&str> {
    let words = || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let has_dots =
        text.contains("..") || text.contains("dots") || text.contains(['…', '⋮', '⋯', ':']);
    let is_continued = |stem: &&str| {
        words().any(|word| {
            word.strip_prefix(*stem)
                .is_some_and(|rest| rest.len() == 1 && rest.starts_with(char::is_alphabetic))
        })
    };
    let stems = words().filter_map(|word| word.strip_suffix(['0', '1']));
    let mut stems = Vec::from_iter(
        stems
            .filter(|stem| has_dots && !stem.is_empty() && stem.chars().all(char::is_alphabetic))
            .take(MOST_VARIABLES),
    );
    stems.retain(is_continued);
    stems
}

fn units(tokens: &[Token], end: usize, stems: &[&str]) -> Result<Vec<Unit>> {
    let no_variables = Layout::default();
    let (mut parser, mut units) = (Parser::new(tokens, end, &no_variables), Vec::new());
    while let Some(token) = parser.peek() {
        let is_glued = token.is_glued && parser.next > 0 && !tokens[parser.next - 1].is(",");
        parser.next += 1;
        units.push(match &token.kind {
            TokenKind::Symbol(",") => continue,
            TokenKind::Symbol("." | "...") if matches!(units.last(), Some(Unit::Dots(..))) => {
                continue;
            }
            TokenKind::Symbol("...") => Unit::Dots(token.position, is_glued),
            TokenKind::Symbol(".") if parser.sees(".") => Unit::Dots(token.position, false),
            _ if is_glued
                && !matches!(
                    (&token.kind, units.last()),
                    (
                        TokenKind::Name(_),
                        Some(Unit::Dots(..) | Unit::Variable(..))
                    )
                ) =>
            {
                return fault(
                    token.position,
                    "values must be parted by blanks; if this is one word, describe it as a string",
                );
            }
            TokenKind::Name(text) => {
                let mut name = parser.subscripted(text, token.position)?;
                let stem = stems.iter().find(|stem| {
                    text.strip_prefix(**stem)
                        .is_some_and(|rest| rest.len() == 1)
                });
                if let (Some(stem), true) = (stem, name.subscripts.is_empty()) {
                    name = resolve::split_subscript(&name, stem.len());
                }
                // Plain text writes `u_{N-1}` as `u_N-1`.
                if let [
                    sign,
                    Token {
                        kind: TokenKind::Number(amount),
                        ..
                    },
                    ..,
                ] = parser.rest()
                    && sign.is_glued
                    && sign.is_any("+ -")
                    && let Some(last) = name.subscripts.last().cloned()
                {
                    let op = if sign.is("+") { Op::Add } else { Op::Sub };
                    name = name.at(Syntax::binary(op, last, Syntax::Number(*amount)));
                    parser.next += 2;
                }
                Unit::Variable(name, is_glued)
            }
            TokenKind::Quoted(word) if !word.is_empty() && !word.contains(char::is_whitespace) => {
                Unit::Literal(word.clone())
            }
            TokenKind::Number(number) => Unit::Literal(number.to_string()),
            TokenKind::Symbol("-")
                if let Some(Token {
                    kind: TokenKind::Number(number),
                    is_glued: true,
                    ..
                }) = parser.peek() =>
            {
                parser.next += 1;
                Unit::Literal(format!("-{number}"))
            }
            TokenKind::Symbol(sign @ ("+" | "-" | "*" | "/" | "?" | "!" | "#" | "=" | "<")) => {
                Unit::Literal((*sign).into())
            }
            _ => {
                return fault(
                    token.position,
                    "expected a variable, `...`, a number or one word in quotes here",
                );
            }
        });
    }
    Ok(units)
}

impl Builder {
    fn items(&mut self, units: &[Unit]) -> Result<Vec<Item>> {
        let (mut items, mut rest) = (Vec::new(), units);
        while let [unit, after @ ..] = rest {
            rest = after;
            items.push(match unit {
                Unit::Variable(name, true) => return fault(name.position.0, "values must be parted by blanks, unless they are the letters of one list, as in `c_1c_2...c_N`"),
                Unit::Variable(name, false) => Item::Field(self.variable(name)?),
                Unit::Literal(word) => Item::Literal(word.clone()),
                Unit::Line(units) => Item::Line(self.items(units)?),
                Unit::Repeat(repeat) => self.repeat(repeat, &mut rest)?,
                Unit::Dots(..) => unreachable!("folding leaves none"),
            });
        }
        Ok(items)
    }

    /// A list of tests or queries with no heading further down takes the `rest` as its lines.
    fn repeat(&mut self, repeat: &Repeat, rest: &mut &[Unit]) -> Result<Item> {
        let name = repeat
            .body
            .iter()
            .flat_map(Unit::variables)
            .next()
            .expect("a block has a variable");
        let layout = &self.draft.layout;
        let [first, last] = repeat
            .ends
            .each_ref()
            .map(|end| resolve::in_format(layout, &self.path, &self.indices, end));
        let is_alone = matches!(&repeat.body[..], [Unit::Line(units)] if matches!(units[..], [Unit::Variable(..)]));
        let index = format!("#{}", repeat.height);
        self.in_loop(
            [first?, last?],
            index,
            repeat.spacing,
            name.position.0,
            |builder| {
                if !(is_alone && is_block(name)) {
                    return builder.items(&repeat.body);
                }
                let lines = match builder.sections.pop() {
                    Some(section) => fold(section.lines)?,
                    None => std::mem::take(rest).to_vec(),
                };
                builder.block(name, &lines)
            },
        )
    }

    fn in_loop(
        &mut self,
        [first, last]: [Expr; 2],
        index: String,
        spacing: Spacing,
        position: usize,
        body: impl FnOnce(&mut Self) -> Result<Vec<Item>>,
    ) -> Result<Item> {
        if self.path.len() == MAX_DEPTH - 1 {
            return fault(
                position,
                format!(
                    "lists are nested over {} deep here, which is too deep",
                    MAX_DEPTH - 1
                ),
            );
        }
        let layout = &mut self.draft.layout;
        let (id, start) = (layout.loops.len(), layout.variables.len());
        self.path.push(id);
        self.indices.push(index);
        let is_joined = spacing == Spacing::Joined;
        layout.loops.push(Loop {
            path: self.path.clone(),
            first,
            last,
            body: Vec::new(),
            variables: start..start,
            is_joined,
        });
        self.draft
            .joined_if_letters
            .extend((spacing == Spacing::JoinedIfLetters).then_some(id));
        let body = body(self)?;
        let layout = &mut self.draft.layout;
        if layout.variables.len() == start {
            return fault(
                position,
                "the lines that this stands for are missing; add them below a heading such as `Each test case is:`",
            );
        }
        (layout.loops[id].body, layout.loops[id].variables) = (body, start..layout.variables.len());
        self.path.pop();
        self.indices.pop();
        Ok(Item::Repeat(id))
    }

    /// A section whose heading says how often it repeats, as `T test cases follow:` does.
    fn counted_section(&mut self, section: Section) -> Result<Item> {
        let layout = &self.draft.layout;
        let mut named = section.heading.iter().filter_map(|word| layout.find(word));
        let Some(count) = named.find(|&var| layout.variables[var].path.is_empty()) else {
            return fault(
                section.position,
                "nothing above stands for the lines below this heading; list them as `case_1 ... case_T`, or name their count here, as in `T test cases:`",
            );
        };
        let ends = [Expr::whole(1), layout.current(count)];
        let (name, lines) = (Name::plain("query", section.position), fold(section.lines)?);
        self.in_loop(
            ends,
            String::new(),
            Spacing::Blanks,
            section.position,
            |builder| builder.block(&name, &lines),
        )
    }

    /// The lines of one test or query. If each starts with a literal, they are alternatives.
    fn block(&mut self, name: &Name, lines: &[Unit]) -> Result<Vec<Item>> {
        // The lines may show the index as a subscript, as in `x_i`.
        *self.indices.last_mut().expect("a block is in a loop") = "i".into();
        let alternatives = lines.iter().map(|line| match line {
            Unit::Line(units) if let [Unit::Literal(tag), rest @ ..] = &units[..] => {
                Some((tag, rest))
            }
            _ => None,
        });
        let Some(alternatives) = alternatives
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.len() > 1)
        else {
            return self.items(lines);
        };
        let var = self.variable(&Name::plain(&name.text, name.position.0))?;
        let tags = Vec::from_iter(alternatives.iter().map(|(tag, _)| (*tag).clone()));
        if (1..tags.len()).any(|at| tags[..at].contains(&tags[at])) {
            return fault(
                name.position.0,
                format!(
                    "two kinds of {} start with the same word; give each its own",
                    name.text
                ),
            );
        }
        if !tags.iter().all(|tag| {
            tag.parse::<i64>()
                .is_ok_and(|number| number.to_string() == *tag)
        }) {
            self.draft.layout.variables[var].kind = Kind::Word(tags);
        }
        let mut choices = Vec::new();
        for (tag, units) in alternatives {
            let names = Vec::from_iter(units.iter().flat_map(Unit::variables));
            let is_repeated = (1..names.len())
                .any(|at| names[..at].iter().any(|name| name.text == names[at].text));
            self.shared_from = (!is_repeated).then_some(var + 1);
            choices.push((tag.clone(), self.items(units)?));
        }
        self.shared_from = None;
        Ok(vec![Item::Line(vec![Item::Choice(var, choices)])])
    }

    fn variable(&mut self, name: &Name) -> Result<VarId> {
        let position = name.position.0;
        let indices = self.indices.iter().rev().map(|index| Some(&**index));
        let subscripts = name.subscripts.len();
        let is_listed = subscripts <= self.indices.len()
            && name
                .subscripts
                .iter()
                .rev()
                .map(Syntax::letter)
                .eq(indices.take(subscripts));
        let (text, subscripts) = match resolve::flat_name(name) {
            _ if is_listed => (name.text.clone(), subscripts),
            Some(flat) if !flat.contains('#') => (flat, 0),
            _ => {
                return fault(
                    position,
                    format!(
                        "the subscripts of `{}` must follow the lists that it is in: the line's index first, and then the index within the line",
                        name.text
                    ),
                );
            }
        };
        let layout = &mut self.draft.layout;
        match layout.find(&text) {
            Some(var)
                if self.shared_from.is_some_and(|from| var >= from)
                    && layout.variables[var].path == self.path =>
            {
                return Ok(var);
            }
            Some(_) => {
                return fault(
                    position,
                    format!(
                        "`{text}` stands in the format already; give this one another name, or write the list as `{0}_1 ... {0}_N`",
                        name.text
                    ),
                );
            }
            None if layout.variables.len() == MOST_VARIABLES => {
                return fault(
                    position,
                    format!("the format has over {MOST_VARIABLES} variables; write some as a list"),
                );
            }
            None => {}
        }
        layout.variables.push(Variable {
            name: text,
            position,
            path: self.path.clone(),
            subscripts,
            kind: Kind::Integer,
        });
        Ok(layout.variables.len() - 1)
    }
}
