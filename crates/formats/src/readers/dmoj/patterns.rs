//! Finds the cases in the archive by their names, if init.yml doesn't list them.

use std::collections::BTreeMap;

use regex_lite::{Regex, RegexBuilder};

use super::config::Config;
use super::files::DataFiles;
use super::listing::{Entry, ListedCase, points_of};
use crate::error::Result;
use crate::readers::values::{points, unsupported};
use crate::scan::yaml::Node;

/// By default, a name ends with the case's number, and may have a batch's number before that.
const NUMBERS: &str = r"^.*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

const MOST_BRACKETS: usize = 20;

/// What a pattern captured. Words sort before numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Word(String),
    Number(u128),
}

/// The names of a case's input and answer.
type Pair<'a> = [Option<&'a String>; 2];

/// A pattern, and the look-ahead that it starts with, if any.
struct NamePattern {
    condition: Option<Regex>,
    whole: Regex,
}

/// `formats` is the value of `test_cases`, which may hold patterns and points.
pub(super) fn find<'a>(
    config: &Config<'a>,
    formats: Option<&'a Node>,
    files: &DataFiles,
) -> Result<Vec<Entry<'a>>> {
    let own = formats.map_or(Ok(config.clone()), |it| config.inside(it))?;
    let node = own.node();
    let Some((_, names)) = &files.archive else {
        return Err(node.error("there is no list of `test_cases`, and no `archive` to find them in; add one of the two"));
    };
    let mut found = BTreeMap::<Label, (bool, BTreeMap<Label, Pair>)>::new();
    for (side, (key, word)) in [("input_format", "in"), ("output_format", "out")]
        .into_iter()
        .enumerate()
    {
        let default = format!(r"^(?=.*?\.{word}|{word}){NUMBERS}");
        let pattern = NamePattern::new(own.read(key, Node::text)?.unwrap_or(&default)).ok_or_else(|| {
let what = format!("this `{key}`");
unsupported(own.get(key).unwrap_or(node), &what, "write a valid pattern with no back-reference, and no look-around but at its start")
})?;
        for name in names {
            let Some([batch, case]) = pattern.labels(name) else {
                continue;
            };
            let case = case.ok_or_else(|| {
                node.error(format!(
                    "`{key}` gives {name:.200?} no number; add a group (?P<case>...) to it"
                ))
            })?;
            let (is_batch, cases) = found
                .entry(batch.clone().unwrap_or(case.clone()))
                .or_default();
            *is_batch |= batch.is_some();
            cases.entry(case).or_default()[side] = Some(name);
        }
    }
    let listed = own
        .read("case_points", Node::items)?
        .filter(|it| !it.is_empty());
    if listed.is_some_and(|listed| listed.len() < found.len()) {
        return Err(node.error(format!(
            "`case_points` is too short; list the points of all {} batches and lone cases",
            found.len()
        )));
    }
    let entry = |(index, (is_batch, cases)): (usize, (bool, BTreeMap<Label, Pair>))| {
        let case = |[input, answer]: Pair| ListedCase {
            config: config.clone(),
            input: input.cloned(),
            answer: answer.cloned(),
        };
        Ok(Entry {
            node,
            batch: is_batch.then_some(0),
            points: listed.map_or_else(|| points_of(config), |listed| points(&listed[index]))?,
            dependencies: Vec::new(),
            cases: cases.into_values().map(case).collect(),
        })
    };
    found.into_values().enumerate().map(entry).collect()
}

impl NamePattern {
    /// Reads one of Python's patterns, which matches from the start of a name in any letter case.
    fn new(text: &str) -> Option<Self> {
        let compile = |text: &str| {
            let anchored = format!("^(?:{})", text.replace(r"\Z", r"\z"));
            RegexBuilder::new(&anchored)
                .case_insensitive(true)
                .build()
                .ok()
        };
        let Some(rest) = text.trim_start_matches('^').strip_prefix("(?=") else {
            return Some(Self {
                condition: None,
                whole: compile(text)?,
            });
        };
        // The look-ahead ends at the first bracket before which it is a pattern by itself.
        let mut ends = rest
            .match_indices(')')
            .map(|(end, _)| end)
            .take(MOST_BRACKETS);
        let end = ends.find(|&end| Regex::new(&rest[..end]).is_ok())?;
        Some(Self {
            condition: Some(compile(&rest[..end])?),
            whole: compile(&rest[end + 1..])?,
        })
    }

    /// The batch and the case in a name that matches.
    fn labels(&self, name: &str) -> Option<[Option<Label>; 2]> {
        let is_met = self.condition.iter().all(|it| it.is_match(name));
        let found = self.whole.captures(name).filter(|_| is_met)?;
        Some(["batch", "case"].map(|group| {
            let text = found.name(group)?.as_str();
            Some(
                text.parse()
                    .map_or_else(|_| Label::Word(text.into()), Label::Number),
            )
        }))
    }
}
