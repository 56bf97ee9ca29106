//! `[scores]`: the points that known solutions must earn.

use std::collections::BTreeMap;

use grader_model::{
    DeclaredScore, Glob, KnownSolutions, Problem, Requirement, SETTINGS_FILE, ScoreRequirement,
    VerdictSet,
};
use serde::Deserialize;

use super::groups::trim_name;

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected points such as 40, a range such as [20, 40], or a table of groups such as { small = 30 }"
)]
pub(super) enum ScoreSettings {
    Total(Points),
    ByGroup(BTreeMap<String, Points>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Points {
    Exactly(f64),
    Between([f64; 2]),
}

pub(super) fn declared(
    all: &BTreeMap<String, ScoreSettings>,
    problem: &Problem,
) -> Result<Vec<DeclaredScore>, String> {
    let mut declared = Vec::new();
    for (solution, settings) in all {
        let parts = match settings {
            ScoreSettings::Total(points) => vec![(None, *points)],
            ScoreSettings::ByGroup(groups) => groups
                .iter()
                .map(|(name, points)| (Some(trim_name(name)), *points))
                .collect(),
        };
        for (group, points) in parts {
            let points = match points {
                Points::Exactly(points) => points..=points,
                Points::Between([least, most]) => least..=most,
            };
            if points.is_empty() {
                return Err(format!(
                    "no score lies in the range for `{solution}` under [scores]; write it as [least, most]"
                ));
            }
            if let Some(name) =
                group.filter(|&name| !problem.groups.iter().any(|own| own.name == name))
            {
                return Err(format!(
                    "`{solution}` under [scores] names `{name}`, which is not a group with cases; if that is part of a file's name, put the whole name in quotes"
                ));
            }
            declared.push(DeclaredScore {
                solution: solution.clone(),
                group: group.map(String::from),
                points,
            });
        }
    }
    Ok(declared)
}

/// Adds the declared scores to what is required of the known solutions.
pub(crate) fn require(problem: &Problem, mut known: KnownSolutions) -> KnownSolutions {
    for DeclaredScore {
        solution,
        group,
        points,
    } in &problem.declared_scores
    {
        let cases = group.as_deref().map(Glob::literal);
        let requirement = Requirement {
            cases,
            score: Some(ScoreRequirement::Within(points.clone())),
            ..Requirement::new("[scores]".into(), VerdictSet::ANY, VerdictSet::ANY)
        };
        let mut named = known
            .solutions
            .iter_mut()
            .filter(|each| each.is_called(solution))
            .peekable();
        let unused = format!(
            "`{solution}` under [scores] in {SETTINGS_FILE} is no known solution; write its path from submissions/"
        );
        if named.peek().is_none() && !known.unused_rules.contains(&unused) {
            known.unused_rules.push(unused);
        }
        named.for_each(|each| each.requirements.push(requirement.clone()));
    }
    known
}
