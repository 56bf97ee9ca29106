//! Checks an input against the rules, and says where it breaks the first.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::expr::{Expr, Op};
use crate::instance::{Instance, Scalar};
use crate::layout::{Indices, VarId};
use crate::rule::{Components, Demand, Graph, Rule};
use crate::{Description, text};

/// The most characters of an input that a message quotes.
const QUOTED: usize = 40;

/// Why an input doesn't fit its description.
#[derive(Debug, PartialEq)]
pub struct Invalid {
    pub line: usize,
    pub message: String,
}

/// A rule that an input breaks.
pub(crate) struct Breach {
    pub source: usize,
    /// The values at fault are this variable's, under these indices.
    culprit: Option<(VarId, Indices)>,
    facts: String,
}

impl Description {
    pub fn validate(&self, input: &[u8]) -> Result<(), Invalid> {
        self.read_valid(input).map(drop)
    }

    pub(crate) fn read_valid(&self, input: &[u8]) -> Result<Instance<'_>, Invalid> {
        let input = String::from_utf8_lossy(input);
        let instance = text::read(&self.layout, &input, &mut |_, _, _| {})?;
        let Err(breach) = self.check(&instance) else {
            return Ok(instance);
        };
        // Lines are looked up only now, so that a valid input needs no memory for them.
        let mut line = 1;
        text::read(&self.layout, &input, &mut |var, at, own| {
            let is_culprit = |(culprit, indices): (VarId, Indices)| {
                culprit == var && at.iter().zip(indices.iter()).all(|(a, b)| a == b)
            };
            if breach.culprit.is_some_and(is_culprit) {
                line = own;
            }
        })?;
        let constraint = self.constraints[breach.source].trim();
        let message = format!("{}, which breaks `{constraint}`", breach.facts);
        Err(Invalid { line, message })
    }

    pub(crate) fn check(&self, instance: &Instance) -> Result<(), Breach> {
        self.rules
            .iter()
            .try_for_each(|rule| check_rule(instance, rule))
    }
}

fn check_rule(instance: &Instance, rule: &Rule) -> Result<(), Breach> {
    let (path, start) = (&rule.path[..], Indices::default());
    let breach = |(culprit, facts)| Breach {
        source: rule.source,
        culprit,
        facts,
    };
    match &rule.demand {
        Demand::Test { guards, test } => instance.try_each(path, start, &mut |at| match instance
            .breaks(guards, test, at)
        {
            true => Err(breach(describe(instance, std::slice::from_ref(test), at))),
            false => Ok(()),
        }),
        Demand::Distinct {
            from,
            items,
            is_unordered,
        } => {
            instance.try_each(&path[..*from], start, &mut |outer| {
                // Only hashes are kept, and one that repeats is then looked into.
                let mut seen = HashSet::new();
                let tuple = |at| tuple(instance, items, *is_unordered, at);
                instance.try_each(path, outer, &mut |at| {
                    if hash_of_tuple(instance, items, *is_unordered, at)
                        .is_none_or(|hash| seen.insert(hash))
                    {
                        return Ok(());
                    }
                    let same = instance
                        .iterations(path, outer)
                        .into_iter()
                        .find(|&other| tuple(other) == tuple(at));
                    let Some(earlier) = same.filter(|&earlier| earlier != at) else {
                        return Ok(());
                    };
                    let (culprit, facts) = describe(instance, items, at);
                    let facts = format!("{facts}, and {}", describe(instance, items, earlier).1);
                    Err(breach((culprit, facts)))
                })
            })
        }
        &Demand::Disjoint {
            from,
            earlier,
            later,
        } => instance.try_each(&path[..from], start, &mut |outer| {
            let places = instance.iterations(&instance.layout.variables[earlier].path, outer);
            let taken: HashMap<_, _> = places
                .into_iter()
                .filter_map(|at| Some((instance.scalar(earlier, at)?, at)))
                .collect();
            instance.try_each(path, outer, &mut |at| {
                let Some(&other) = instance
                    .scalar(later, at)
                    .and_then(|value| taken.get(&value))
                else {
                    return Ok(());
                };
                let (culprit, facts) = describe(instance, &[instance.layout.current(later)], at);
                Err(breach((
                    culprit,
                    format!(
                        "{facts}, and so is {}",
                        instance.layout.variables[earlier].name_at(&other)
                    ),
                )))
            })
        }),
        Demand::Connected(graph) => {
            instance.try_each(
                &path[..path.len() - 1],
                start,
                &mut |at| match disconnection(instance, rule, graph, at) {
                    Some(facts) => Err(breach((Some((graph.ends[1], at)), facts))),
                    None => Ok(()),
                },
            )
        }
    }
}

pub(crate) fn hash_of_tuple(
    instance: &Instance,
    items: &[Expr],
    is_unordered: bool,
    at: Indices,
) -> Option<u64> {
    let tuple = tuple(instance, items, is_unordered, at)?;
    Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(tuple))
}

fn tuple<'a>(
    instance: &'a Instance,
    items: &'a [Expr],
    is_unordered: bool,
    at: Indices,
) -> Option<Vec<Scalar<'a>>> {
    let values = items.iter().map(|item| instance.evaluate(item, at));
    let mut tuple = values.collect::<Option<Vec<_>>>()?;
    if is_unordered {
        tuple.sort();
    }
    Some(tuple)
}

/// What shows that a graph isn't connected, if it isn't.
fn disconnection(instance: &Instance, rule: &Rule, graph: &Graph, at: Indices) -> Option<String> {
    let [first, last] = graph
        .vertices
        .each_ref()
        .map(|each| instance.number(each, at));
    let (first, last) = (first?.ceil(), last?.floor());
    let edges = instance.iterations(&rule.path, at);
    let [u, v] = graph.ends.map(|end| &instance.layout.variables[end].name);
    if last - first > edges.len() as i128 {
        let (edges, vertices) = (edges.len(), last - first + 1);
        return Some(format!(
            "the {edges} edges ({u}, {v}) are too few for {vertices} vertices"
        ));
    }
    let count = usize::try_from(last - first + 1).ok()?;
    let mut components = Components::new(count);
    for at in edges {
        let vertex = |end| {
            usize::try_from(instance.integer(end, at)? - first)
                .ok()
                .filter(|&it| it < count)
        };
        if let [Some(a), Some(b)] = graph.ends.map(vertex) {
            components.join(a, b);
        }
    }
    let apart = (0..count).find(|&vertex| components.root(vertex) != 0)? as i128 + first;
    Some(format!(
        "the edges ({u}, {v}) give no path from {first} to {apart}"
    ))
}

/// The last of the values that some expressions read, and all of them in words.
fn describe(
    instance: &Instance,
    exprs: &[Expr],
    at: Indices,
) -> (Option<(VarId, Indices)>, String) {
    let (variables, mut facts) = (&instance.layout.variables, Vec::new());
    for part in exprs.iter().flat_map(Expr::parts) {
        let (var, indices, name) = match part {
            Expr::Var(var, subscripts) => {
                let Some(indices) = instance.subscripts(subscripts, at) else {
                    continue;
                };
                (*var, indices, variables[*var].name_at(&indices))
            }
            Expr::Aggregate(aggregate) => {
                let Some(var) = aggregate.body.variables().into_iter().max() else {
                    continue;
                };
                let noun = match aggregate.op {
                    Op::Min => "minimum",
                    Op::Max => "maximum",
                    _ if aggregate.body.pair(Op::Equal).is_some() => "count",
                    _ => "sum",
                };
                (
                    var,
                    at.outer(aggregate.from),
                    format!("the {noun} over {}", variables[var].name),
                )
            }
            _ => continue,
        };
        let is_measured = |expr: &Expr| expr.parts().contains(&&Op::Length.of([part.clone()]));
        let stray = |text: &str| {
            let (_, Expr::Text(alphabet)) = exprs[0].pair(Op::Within)? else {
                return None;
            };
            text.chars().find(|&letter| !alphabet.contains(letter))
        };
        let fact = match instance.evaluate(part, at) {
            Some(Scalar::Number(number)) => format!("{name} is {number}"),
            Some(Scalar::Text(text)) if exprs.iter().any(is_measured) => {
                format!("{name} has length {}", text.len())
            }
            Some(Scalar::Text(text)) => match stray(text) {
                Some(letter) => format!("{name} has the character `{letter}`"),
                None => format!("{name} is `{}`", excerpt(text)),
            },
            None => continue,
        };
        if !facts.iter().any(|(_, _, known)| *known == fact) {
            facts.push((var, indices, fact));
        }
    }
    facts.sort_by(|a, b| (b.0, &*b.1).cmp(&(a.0, &*a.1)));
    let words = Vec::from_iter(facts.iter().map(|(_, _, fact)| &**fact)).join(" and ");
    match facts.first() {
        Some(&(var, indices, _)) => (Some((var, indices)), words),
        None => (None, "this is the input".into()),
    }
}

pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}
