//! Shares out the points among groups and cases.

use std::path::Path;

use grader_model::{Case, Group, SharedPoints, Weights, round_points, some_of};

use crate::error::{ProblemError, Result};

const DEFAULT_TOTAL: f64 = 100.0;
pub(crate) const MAX_POINTS: f64 = 1e6;

/// The cases of one group, or those that have no group.
#[derive(Clone, Copy, Default)]
struct Members {
    /// The number of cases with no points of their own.
    sharing: usize,
    /// The sum of the other cases' points.
    own_points: f64,
    /// The number of cases whose points come on top of the total, and of those whose points don't.
    extra: usize,
    ordinary: usize,
}

impl Members {
    fn is_extra(self) -> bool {
        self.extra > 0 && self.ordinary == 0
    }
}

/// Sets each group's points, given the points that `file` has `stated` for it.
///
/// Cases with no stated points share 100 if nothing else is worth anything. Otherwise they are worth
/// nothing, which the result says.
pub(super) fn share(
    groups: &mut [Group],
    stated: &[Option<f64>],
    cases: &mut [Case],
    file: &Path,
) -> Result<Weights> {
    let (mut members, mut ungrouped) = (vec![Members::default(); groups.len()], Members::default());
    for case in &*cases {
        for &group in &case.also_in {
            members[group].sharing += 1;
            members[group].ordinary += 1;
        }
        let members = case.group.map_or(&mut ungrouped, |it| &mut members[it]);
        members.sharing += usize::from(case.points.is_none());
        members.own_points += case.points.unwrap_or(0.0);
        match case.kind.adds_to_total() {
            true => members.extra += 1,
            false => members.ordinary += 1,
        }
    }
    let all = || members.iter().zip(stated).chain([(&ungrouped, &None)]);
    let has_points = all()
        .any(|(members, stated)| !members.is_extra() && stated.unwrap_or(members.own_points) > 0.0);
    let unpriced = all().filter(|(_, stated)| stated.is_none());
    let sharing = unpriced
        .map(|(members, _)| members.sharing)
        .sum::<usize>()
        .max(1) as f64;
    let total = if has_points { 0.0 } else { DEFAULT_TOTAL };

    let mut weights = Weights {
        ungrouped_case: total / sharing,
        ..Weights::default()
    };
    let mut without_points = Vec::new();
    let mut scales = vec![1.0; groups.len()];
    for (index, (group, members)) in groups.iter_mut().zip(&members).enumerate() {
        let (own, cases) = (members.own_points, members.sharing);
        let points = match stated[index] {
            None => total * cases as f64 / sharing,
            // The cases' own points then say only how they weigh against each other.
            Some(points) if cases == 0 && members.extra + members.ordinary > 0 && own > 0.0 => {
                scales[index] = points / own;
                0.0
            }
            Some(points) if round_points(points - own) >= 0.0 => (points - own).max(0.0),
            Some(points) => {
                let why = format!(
                    "group `{}` has {points} points, and some of its cases have {own} between them; \
                     raise the group's points, or remove them",
                    group.name
                );
                return Err(ProblemError::in_file(file, why));
            }
        };
        if stated[index].is_none() && (cases > 0 || members.extra + members.ordinary == 0) {
            without_points.push(format!("`{}`", group.name));
        }
        group.points = stated[index].unwrap_or(points + own);
        weights.shared.push(SharedPoints { points, cases });
    }
    let mut has_case_points = false;
    for case in cases {
        let scale = case.group.map_or(1.0, |group| scales[group]);
        case.points = case.points.map(|points| points * scale);
        has_case_points |= case.points.is_some() && !case.kind.adds_to_total();
    }

    if ungrouped.sharing > 0 {
        without_points.push("the top folder".to_owned());
    }
    let places = some_of(&without_points);
    weights.without_points = (has_points && !without_points.is_empty()).then(|| match has_case_points {
        true => format!(
            "some cases in {places} have no points, so they are run but earn nothing; give them \
             `points` (0 will do) in problem.toml"
        ),
        false => format!(
            "the cases in {places} are run but earn nothing; give each a group with `points` \
             (0 will do) in problem.toml"
        ),
    });
    Ok(weights)
}
