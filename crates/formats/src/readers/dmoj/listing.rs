//! The cases and batches of init.yml, in the order in which DMOJ judges them.

use super::config::Config;
use super::files::DataFiles;
use super::patterns;
use crate::error::Result;
use crate::readers::values::{points, unsupported};
use crate::scan::yaml::{Node, Value};

/// A batch, or one case that is in none.
pub(super) struct Entry<'a> {
    pub node: &'a Node,
    /// The batch's number, from 1.
    pub batch: Option<usize>,
    pub points: f64,
    /// The numbers of the batches that must pass first.
    pub dependencies: Vec<usize>,
    pub cases: Vec<ListedCase<'a>>,
}

pub(super) struct ListedCase<'a> {
    pub config: Config<'a>,
    pub input: Option<String>,
    pub answer: Option<String>,
}

pub(super) fn read<'a>(config: &Config<'a>, files: &DataFiles) -> Result<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    for node in config
        .read("pretest_test_cases", Node::items)?
        .unwrap_or_default()
    {
        let mut entry = listed(config, node)?;
        // DMOJ takes away the points of a lone pretest, but not those of a batch's cases.
        if entry.batch.is_none() {
            entry.points = 0.0;
        }
        entries.push(entry);
    }
    match config.get("test_cases") {
        Some(Node {
            value: Value::List(nodes),
            ..
        }) => {
            for node in nodes {
                entries.push(listed(config, node)?);
            }
        }
        formats => entries.extend(patterns::find(config, formats, files)?),
    }
    let batches = entries.iter_mut().filter(|entry| entry.batch.is_some());
    for (number, entry) in (1..).zip(batches) {
        entry.batch = Some(number);
        if let Some(wrong) = entry
            .dependencies
            .iter()
            .find(|it| !(1..number).contains(it))
        {
            return Err(entry.node.error(format!("batch {number} depends on {wrong}, which is no earlier batch; batches are numbered from 1")));
        }
    }
    Ok(entries)
}

pub(super) fn points_of(config: &Config) -> Result<f64> {
    Ok(config.read("points", points)?.unwrap_or(1.0))
}

/// A batch is not numbered yet.
fn listed<'a>(top: &Config<'a>, node: &'a Node) -> Result<Entry<'a>> {
    let config = top.inside(node)?;
    let Some(batched) = node.get("batched") else {
        return Ok(Entry {
            node,
            batch: None,
            points: points_of(&config)?,
            dependencies: Vec::new(),
            cases: vec![case(config)?],
        });
    };
    let (mut cases, mut worth) = (Vec::new(), None);
    for inner in batched.items()? {
        if inner.has("batched") {
            return Err(inner.error("a batch can't hold another; move this one out"));
        }
        let own = config.inside(inner)?;
        let points = points_of(&own)?;
        if *worth.get_or_insert(points) != points {
            return Err(unsupported(
                inner,
                "a batch whose cases have different `points`",
                "state them once, beside `batched`",
            ));
        }
        cases.push(case(own)?);
    }
    let dependencies = config
        .read("dependencies", Node::items)?
        .unwrap_or_default();
    Ok(Entry {
        node,
        batch: Some(0),
        points: worth.ok_or_else(|| batched.is_not("a list of one case or more"))?,
        dependencies: dependencies
            .iter()
            .map(|it| it.count(u32::MAX as usize))
            .collect::<Result<_>>()?,
        cases,
    })
}

fn case(config: Config) -> Result<ListedCase> {
    let name = |key| {
        let name = config
            .read(key, Node::text)?
            .filter(|name| !name.is_empty());
        Ok::<_, crate::ProblemError>(name.map(Into::into))
    };
    Ok(ListedCase {
        input: name("in")?,
        answer: name("out")?,
        config,
    })
}
