//! `[input]`, and the `constraints` of groups.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use grader_input::{Description, NotationError};
use grader_model::DescribedInput;
use serde::Deserialize;

use super::groups::{GroupSettings, trim_name};
use crate::error::{ProblemError, Result};
use crate::scan::text::read_text;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [input] table")]
pub(super) struct InputSettings {
    format: String,
    #[serde(default)]
    constraints: Constraints,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected constraints in quotes, as in [\"1 <= N <= 100\"]"
)]
pub(crate) enum Constraints {
    List(Vec<String>),
    /// One on each line, as they are pasted.
    Lines(String),
}

impl Default for Constraints {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl Constraints {
    fn to_vec(&self) -> Vec<String> {
        let mut all = match self {
            Self::List(all) => all.clone(),
            Self::Lines(text) => text.lines().map(String::from).collect(),
        };
        all.retain(|constraint| !constraint.trim().is_empty());
        all
    }
}

pub(super) fn describe(
    input: Option<&InputSettings>,
    groups: &BTreeMap<String, GroupSettings>,
    file: &Path,
) -> Result<Option<Arc<DescribedInput>>> {
    let own = groups
        .iter()
        .map(|(name, group)| (trim_name(name), group.constraints.to_vec()));
    let own = BTreeMap::from_iter(own.filter(|(_, constraints)| !constraints.is_empty()));
    let Some(input) = input else {
        return own.keys().next().map_or(Ok(None), |name| {
            let message = format!("group `{name}` has constraints, but there is no format for them; add an [input] table");
            Err(ProblemError::in_file(file, message))
        });
    };
    let describe = |place: &str, further: Vec<String>| {
        let description = Description::new(
            &input.format,
            &[input.constraints.to_vec(), further].concat(),
        );
        description.map(Arc::new).map_err(|error| {
            ProblemError::on_line(file, line_of(file, &error), format!("{place}: {error}"))
        })
    };
    let of_group = |&name: &&str| {
        let around = own
            .iter()
            .filter(|(outer, _)| Path::new(name).starts_with(outer));
        let constraints = around
            .flat_map(|(_, constraints)| constraints.clone())
            .collect();
        Ok((
            name.to_owned(),
            describe(&format!("group `{name}`"), constraints)?,
        ))
    };
    Ok(Some(Arc::new(DescribedInput {
        common: describe("[input]", Vec::new())?,
        groups: own.keys().map(of_group).collect::<Result<_>>()?,
        origin: file.display().to_string(),
    })))
}

/// The line of the file that has the mistake, if its text stands there as it was read.
fn line_of(file: &Path, error: &NotationError) -> Option<usize> {
    let text = read_text(file).ok()??;
    let is_quoted = |line: &str| {
        ['"', '\'']
            .iter()
            .any(|quote| line.contains(&format!("{quote}{}{quote}", error.line)))
    };
    let found = text
        .lines()
        .position(|line| line.trim() == error.line || is_quoted(line));
    found
        .filter(|_| !error.line.is_empty())
        .map(|index| index + 1)
}
