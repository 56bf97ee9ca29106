//! A group's `cases`: those that count in it besides the cases in its own folder.

use std::collections::BTreeSet;

use glob::Pattern;
use grader_model::{Case, Group};

use super::groups::trim_name;
use crate::error::nearest;

/// Adds each case to the groups whose `lists` name it, its folder or one of its groups. A case that
/// has no group of its own takes the smallest of those. Fails with a message about an item that names nothing.
pub(super) fn add(
    groups: &[Group],
    lists: &[&[String]],
    cases: &mut [Case],
    allow_empty: bool,
) -> Result<(), String> {
    if lists.iter().all(|list| list.is_empty()) {
        return Ok(());
    }
    let mut members = vec![BTreeSet::new(); groups.len()];
    for (index, case) in cases.iter().enumerate() {
        case.groups()
            .for_each(|group| _ = members[group].insert(index));
    }
    let mut inner_groups = Vec::new();
    for (group, list) in lists.iter().enumerate() {
        for item in list.iter().map(|item| trim_name(item)) {
            let inner = groups.iter().position(|other| other.name == item);
            inner_groups.extend(inner.map(|inner| (group, inner)));
            let named = cases_named(item, cases);
            if named.is_empty() && inner.is_none() && !allow_empty {
                return Err(names_nothing(&groups[group], item, groups, cases));
            }
            members[group].extend(named);
        }
    }
    // A group brings all of its cases, those from its own list too.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &(outer, inner) in &inner_groups {
            let new = &members[inner] - &members[outer];
            has_grown |= !new.is_empty();
            members[outer].extend(new);
        }
    }
    if let Some(empty) = members
        .iter()
        .position(BTreeSet::is_empty)
        .filter(|_| !allow_empty)
    {
        let name = &groups[empty].name;
        return Err(format!(
            "group `{name}` has no cases; name some in its `cases`"
        ));
    }
    for (index, case) in cases.iter_mut().enumerate() {
        let all = || (0..groups.len()).filter(|&group| members[group].contains(&index));
        let own = case
            .group
            .or_else(|| all().min_by_key(|&group| members[group].len()));
        (case.group, case.also_in) = (own, all().filter(|&group| Some(group) != own).collect());
    }
    Ok(())
}

/// The cases that `item` is the name of, a folder of or a pattern for.
fn cases_named(item: &str, cases: &[Case]) -> Vec<usize> {
    let pattern = Pattern::new(item).ok();
    let name = item.strip_suffix(".in").unwrap_or(item);
    let matches = |case: &Case| !case.is_check() && pattern.iter().any(|it| it.matches(&case.name));
    let is_named = |case: &Case| case.is_within(item) || *case.name == *name || matches(case);
    Vec::from_iter((0..cases.len()).filter(|&index| is_named(&cases[index])))
}

fn names_nothing(group: &Group, item: &str, groups: &[Group], cases: &[Case]) -> String {
    let known = groups
        .iter()
        .map(|it| &*it.name)
        .chain(cases.iter().map(|it| &*it.name));
    let advice = match nearest(item, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            "write a group's name, a case's name as `grader test` shows it, or a pattern with `*`"
                .into()
        }
    };
    format!(
        "group `{}` lists `{item}`, which names no case; {advice}",
        group.name
    )
}
