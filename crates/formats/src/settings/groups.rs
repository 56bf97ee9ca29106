//! Sorts a problem's folders into groups.

use std::collections::{BTreeMap, HashMap};
use std::iter;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use grader_model::{
    Case, Group, LimitSettings, Scoring, Weights, deserialize_size, deserialize_time, some_of,
};
use oj_sandbox::Bytes;
use serde::Deserialize;

use super::group_limits::GroupLimits;
use super::group_members;
use super::input::Constraints;
use super::points::{self, MAX_POINTS};
use crate::error::{ProblemError, Result, nearest};
use crate::scan::kinds::is_secret;
use crate::scan::names::{case_order, readable};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [groups.FOLDER] table")]
pub(crate) struct GroupSettings {
    pub points: Option<f64>,
    pub scoring: Option<Scoring>,
    pub requires: Vec<String>,
    pub hidden: Option<bool>,
    pub constraints: Constraints,
    /// Whether only a grader.toml declares the group, which a problem then need not have.
    #[serde(skip)]
    pub is_default: bool,
    /// The groups, cases and patterns whose cases count in this group too.
    pub cases: Vec<String>,
    #[serde(deserialize_with = "deserialize_time")]
    time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    memory: Option<Bytes>,
}

impl GroupSettings {
    pub(crate) fn changes_marks(&self) -> bool {
        self.points.is_some()
            || self.scoring.is_some()
            || !self.requires.is_empty()
            || !self.cases.is_empty()
    }

    fn limits(&self) -> LimitSettings {
        LimitSettings {
            time: self.time,
            memory: self.memory,
            output: None,
        }
    }
}

/// A folder that holds inputs.
#[derive(Clone)]
pub(crate) struct CaseFolder {
    /// The path from the cases' root, less any `input` component.
    pub name: String,
    /// The path from the problem's root.
    pub path: PathBuf,
}

pub(crate) struct Grouping {
    /// The groups, in the order of their cases.
    pub groups: Vec<Group>,
    /// The group of each folder.
    pub of_folder: Vec<Option<usize>>,
    pub weights: Weights,
    pub limits: GroupLimits,
}

type Declared<'a> = BTreeMap<&'a str, &'a GroupSettings>;

/// Puts each folder in a group, by the `settings` in `file`, and turns each case's `group` from the
/// index of its folder into that of its group. A declared group may be empty only with `allow_empty`.
pub(crate) fn assign(
    settings: &BTreeMap<String, GroupSettings>,
    file: &Path,
    folders: &[CaseFolder],
    cases: &mut [Case],
    allow_empty: bool,
) -> Result<Grouping> {
    let declared = declarations(settings, file)?;
    let path = |folder: &CaseFolder| readable(folder.path.as_os_str().as_bytes());
    let paths = Vec::from_iter(folders.iter().map(path));
    // A group may be named from the cases' root or from the problem's folder.
    let enclosing = |folder: usize| {
        let mut names: Vec<&str> = ancestors(&folders[folder].name)
            .chain(ancestors(&paths[folder]))
            .filter(|name| declared.contains_key(name))
            .collect();
        names.sort_by_key(|name| std::cmp::Reverse(depth_in(&paths[folder], name)));
        names
    };
    let enclosing: Vec<Vec<&str>> = (0..folders.len()).map(enclosing).collect();
    let owners = folders.iter().zip(&enclosing).map(|(folder, declared)| {
        let own = Some(folder.name.as_str()).filter(|name| !name.is_empty());
        declared.first().copied().or(own)
    });
    let owners: Vec<Option<&str>> = owners.collect();

    let mut names: Vec<&str> = owners.iter().flatten().copied().collect();
    for (&name, group) in &declared {
        if names.contains(&name) {
            continue;
        }
        let is_parent = enclosing.iter().any(|names| names.contains(&name));
        if (is_parent && !group.changes_marks())
            || (!is_parent && group.is_default && group.cases.is_empty())
        {
            continue;
        }
        if !allow_empty && group.cases.is_empty() {
            let why = no_cases(name, is_parent, folders);
            return Err(ProblemError::in_file(file, why));
        }
        names.push(name);
    }
    names.sort_by_cached_key(|name| case_order(name));
    names.dedup();
    let index: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let of_folder = Vec::from_iter(owners.iter().map(|owner| owner.map(|name| index[name])));

    let mut groups = Vec::with_capacity(names.len());
    for &name in &names {
        let settings = declared.get(name);
        let find = |other: &String| {
            index.get(trim_name(other)).copied().ok_or_else(|| {
                let advice = advice(other, &names);
                let why = format!("requires `{other}`, which is not a group with cases; {advice}");
                ProblemError::in_file(file, format!("group `{name}` {why}"))
            })
        };
        let required = settings.iter().flat_map(|group| &group.requires);
        groups.push(Group {
            name: name.to_owned(),
            points: 0.0,
            scoring: settings.and_then(|group| group.scoring).unwrap_or_default(),
            requires: required.map(find).collect::<Result<_>>()?,
            hidden: is_hidden(name, &declared),
        });
    }
    for (folder, &group) in folders.iter().zip(&of_folder) {
        // A declared group may hold a secret folder, and then none of it is shown.
        if let Some(group) = group {
            groups[group].hidden |= is_hidden(&folder.name, &declared);
        }
    }
    let folder_of_case = Vec::from_iter(cases.iter().map(|case| case.group));
    for case in &mut *cases {
        case.group = case.group.and_then(|folder| of_folder[folder]);
        let others = case.also_in.iter().filter_map(|&folder| of_folder[folder]);
        case.also_in = others.filter(|&group| Some(group) != case.group).collect();
    }
    let list = |name| declared.get(name).map_or(&[][..], |group| &group.cases);
    let lists = Vec::from_iter(names.iter().map(list));
    group_members::add(&groups, &lists, cases, allow_empty)
        .map_err(|why| ProblemError::in_file(file, why))?;

    let (mut limits, mut unused) = (GroupLimits::default(), declared.clone());
    for (case, folder) in iter::zip(&*cases, folder_of_case) {
        let above = folder.iter().flat_map(|&folder| &enclosing[folder]);
        let nearest_first = case.group.iter().map(|&own| &names[own]).chain(above);
        nearest_first
            .clone()
            .for_each(|name| _ = unused.remove(name));
        limits.add(
            &case.name,
            nearest_first.filter_map(|name| Some(declared.get(name)?.limits())),
        );
    }
    unused.retain(|_, group| {
        group.limits() != LimitSettings::default() && !group.is_default && !allow_empty
    });
    if let Some(name) = unused.keys().next() {
        let why = "has limits, but each of its cases is run once, under the limits of another group that it belongs to; set them there";
        return Err(ProblemError::in_file(file, format!("group `{name}` {why}")));
    }
    let stated = Vec::from_iter(names.iter().map(|name| declared.get(name)?.points));
    let weights = Weights {
        order: requirement_order(&groups, file)?,
        ..points::share(&mut groups, &stated, cases, file)?
    };
    Ok(Grouping {
        groups,
        of_folder,
        weights,
        limits,
    })
}

fn declarations<'a>(all: &'a BTreeMap<String, GroupSettings>, file: &Path) -> Result<Declared<'a>> {
    let mut declared = Declared::new();
    for (name, group) in all {
        let refuse = |why: &str| Err(ProblemError::in_file(file, format!("group `{name}` {why}")));
        if let Some(points) = group.points.filter(|p| !(0.0..=MAX_POINTS).contains(p)) {
            return refuse(&format!(
                "has {points} points; give it from 0 to {MAX_POINTS}"
            ));
        }
        if declared.insert(trim_name(name), group).is_some() {
            return refuse("is declared twice; remove one");
        }
    }
    Ok(declared)
}

/// Strips what a shell's completion adds to a folder's name.
pub(crate) fn trim_name(name: &str) -> &str {
    name.trim_start_matches("./").trim_end_matches('/')
}

/// Yields `a/b/c`, `a/b` and `a` for the name `a/b/c`.
fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(name), |name| Some(name.rsplit_once('/')?.0)).filter(|n| !n.is_empty())
}

/// How far down `path` the folder of group `name` lies, though `name` may skip some components.
fn depth_in(path: &str, name: &str) -> Option<usize> {
    let mut components = path.split('/').enumerate();
    let depth_of = |part| components.find(|&(_, each)| each == part);
    Some(name.split('/').map(depth_of).last()??.0)
}

/// Whether a group is hidden. The nearest folder with a `hidden` setting or a secret name decides.
fn is_hidden(name: &str, declared: &Declared<'_>) -> bool {
    let decision = ancestors(name).find_map(|folder| {
        let last = folder.rsplit('/').next().unwrap_or(folder);
        let stated = declared.get(folder).and_then(|group| group.hidden);
        stated.or(is_secret(last.as_bytes()).then_some(true))
    });
    decision.unwrap_or(false)
}

/// Sorts the groups so that each comes after those that it requires.
fn requirement_order(groups: &[Group], file: &Path) -> Result<Vec<usize>> {
    let mut order = Vec::with_capacity(groups.len());
    let mut placed = vec![false; groups.len()];
    for start in 0..groups.len() {
        let mut stack = vec![start];
        while !placed[start]
            && let Some(&group) = stack.last()
        {
            let Some(&next) = groups[group].requires.iter().find(|&&next| !placed[next]) else {
                placed[group] = true;
                order.extend(stack.pop());
                continue;
            };
            if let Some(first) = stack.iter().position(|&earlier| earlier == next) {
                let circle = stack[first..].iter().chain([&next]);
                let circle = Vec::from_iter(circle.map(|&group| &*groups[group].name)).join(" -> ");
                let why = format!("`requires` goes in a circle ({circle}); remove one of these");
                return Err(ProblemError::in_file(file, why));
            }
            stack.push(next);
        }
    }
    Ok(order)
}

fn no_cases(name: &str, is_parent: bool, folders: &[CaseFolder]) -> String {
    if is_parent {
        return format!(
            "group `{name}` has no cases, as they all belong to deeper groups; \
             move its points, scoring and requires to those"
        );
    }
    let mut known: Vec<&str> = folders.iter().map(|folder| folder.name.as_str()).collect();
    known.retain(|name| !name.is_empty());
    known.sort_unstable();
    format!("group `{name}` has no cases; {}", advice(name, &known))
}

fn advice(name: &str, known: &[&str]) -> String {
    match nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "a group is a folder, so put its cases in one".to_owned(),
        None => format!("name one of the folders {}", some_of(known)),
    }
}
