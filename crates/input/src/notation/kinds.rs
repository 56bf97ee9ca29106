//! Finds from the constraints which variables are reals, words or strings.

use std::collections::BTreeSet;

use super::format::Draft;
use super::statement::Statement;
use super::syntax::{Name, Property, Syntax};
use super::{Fault, Result, fault};
use crate::expr::{Expr, Op};
use crate::layout::{Kind, Layout, Loop, VarId};

/// What the constraints say of one variable.
#[derive(Default)]
struct Evidence {
    real: Option<Kind>,
    is_integer: bool,
    is_string: bool,
    /// The letters or words that always apply, and those that apply under some condition.
    certain: Option<BTreeSet<String>>,
    conditional: BTreeSet<String>,
    /// The constraint that last spoke of the variable, and where.
    place: (usize, usize),
}

pub(super) fn assign(
    draft: &mut Draft,
    statements: &[Statement],
) -> std::result::Result<(), (usize, Fault)> {
    let layout = &mut draft.layout;
    let mut evidence = Vec::from_iter(layout.variables.iter().map(|_| Evidence::default()));
    for statement in statements {
        gather(layout, statement, &mut evidence).map_err(|fault| (statement.source, fault))?;
    }
    for (var, evidence) in evidence.into_iter().enumerate() {
        let (source, position) = evidence.place;
        let innermost = layout.variables[var].path.last().copied();
        if let Some(id) = innermost.filter(|id| draft.joined_if_letters.contains(id)) {
            layout.loops[id].is_joined =
                evidence.certain.iter().flatten().map(String::len).max() == Some(1);
        }
        let kind = kind_of(layout, var, evidence, position).map_err(|fault| (source, fault))?;
        layout.variables[var].kind = kind;
    }
    Ok(())
}

fn gather(layout: &Layout, statement: &Statement, all: &mut [Evidence]) -> Result<()> {
    let mut about = |name: &Name, note: &dyn Fn(&mut Evidence, VarId)| {
        if let Some(var) = layout.find(&name.text) {
            all[var].place = (statement.source, name.position.0);
            note(&mut all[var], var);
        }
    };
    match &statement.claim {
        Syntax::Property(Property::Integer, subjects) => {
            subjects
                .iter()
                .filter_map(Syntax::name)
                .for_each(|name| about(name, &|it, _| it.is_integer = true));
        }
        &Syntax::Property(Property::Real { decimals, is_exact }, ref subjects) => {
            for name in subjects.iter().filter_map(Syntax::name) {
                about(name, &|it, _| {
                    if decimals.is_some() || it.real.is_none() {
                        it.real = Some(Kind::Real { decimals, is_exact });
                    }
                    it.is_integer = false;
                });
            }
        }
        Syntax::Apply(Op::Less | Op::AtMost, sides) => {
            if let [Syntax::Name(name), Syntax::Decimal(_)]
            | [Syntax::Decimal(_), Syntax::Name(name)] = &sides[..]
            {
                about(name, &|it, _| {
                    _ = it.real.get_or_insert(Kind::Real {
                        decimals: None,
                        is_exact: false,
                    })
                });
            }
        }
        Syntax::Apply(op @ (Op::Within | Op::OneOf | Op::Equal), operands) => {
            let texts = operands[1..].iter().map(|operand| match operand {
                Syntax::Text(text) => Some(text.clone()),
                _ => None,
            });
            let (Some(name), Some(mut words)) =
                (operands[0].name(), texts.collect::<Option<Vec<_>>>())
            else {
                return Ok(());
            };
            if *op == Op::Within {
                words = words[0].chars().map(String::from).collect();
            }
            let is_allowed = |c: char| c.is_ascii_graphic() || (c == ' ' && *op == Op::Within);
            if words
                .iter()
                .any(|word| word.is_empty() || !word.chars().all(is_allowed))
            {
                return fault(
                    name.position.0,
                    "only visible ASCII characters can be listed, and blanks only in a string; check others with a `validator`",
                );
            }
            let is_general = name.subscripts.iter().all(|each| {
                each.letter()
                    .is_some_and(|index| layout.find(index).is_none())
            });
            let is_diagonal = (1..name.subscripts.len())
                .any(|at| name.subscripts[..at].contains(&name.subscripts[at]));
            let is_certain = statement.guards.is_empty() && is_general && !is_diagonal;
            about(name, &|it, var| {
                let variable = &layout.variables[var];
                it.is_string |= *op == Op::Within
                    || (variable.subscripts == variable.path.len()
                        && name.subscripts.len() > variable.subscripts);
                let words = BTreeSet::from_iter(words.iter().cloned());
                match &it.certain {
                    _ if !is_certain => it.conditional.extend(words),
                    Some(earlier) => it.certain = Some(earlier & &words),
                    None => it.certain = Some(words),
                }
            });
        }
        _ => {}
    }
    Ok(())
}

fn kind_of(layout: &mut Layout, var: VarId, evidence: Evidence, position: usize) -> Result<Kind> {
    let (variable, is_joined) = (&layout.variables[var], layout.is_joined(var));
    let name = &variable.name;
    let is_listed = evidence.certain.is_some() || !evidence.conditional.is_empty();
    let counts =
        |each: &Loop| each.first.variables().contains(&var) || each.last.variables().contains(&var);
    if variable.kind != Kind::Integer
        || (!is_listed && (evidence.real.is_none() || evidence.is_integer))
    {
        return Ok(variable.kind.clone());
    }
    if layout.loops.iter().any(counts) {
        return fault(
            position,
            format!("{name} is a count in the format, so it must be an integer"),
        );
    }
    let words = Vec::from_iter(evidence.certain.unwrap_or(evidence.conditional));
    match evidence.real {
        Some(real) if !is_listed && !is_joined => return Ok(real),
        Some(_) => {
            return fault(
                position,
                format!("{name} can't be both a real and made of letters"),
            );
        }
        None if words.is_empty() => {
            return fault(
                position,
                format!("no letter or word meets all the constraints on {name}"),
            );
        }
        None if is_joined && words.iter().any(|word| word.len() > 1 || word == " ") => {
            return fault(
                position,
                format!(
                    "the format has no blanks between the values of {name}, so each must be one visible character"
                ),
            );
        }
        None if is_joined || !evidence.is_string => return Ok(Kind::Word(words)),
        None => {}
    }
    let letters = layout.loops.len();
    layout.loops.push(Loop {
        path: [&variable.path[..], &[letters]].concat(),
        first: Expr::whole(1),
        last: Op::Length.of([layout.current(var)]),
        body: Vec::new(),
        variables: var..var + 1,
        is_joined: true,
    });
    let alphabet = BTreeSet::from_iter(words.concat().into_bytes());
    Ok(Kind::Text {
        alphabet: alphabet.into_iter().collect(),
        letters,
    })
}
