//! Reads a plain folder, whose cases are recognised by their names.

mod discovery;
pub(crate) mod fixtures;
mod new_answers;
mod new_cases;
mod pairing;
pub(crate) mod patterns;
mod private;
mod sidecars;
mod sides;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use grader_files::is_one_of;
use grader_model::{Problem, SETTINGS_FILE};

pub(crate) use self::discovery::{Discovery, discover};
pub(super) use self::new_cases::new_cases;
use crate::error::Result;
use crate::scan::kinds::{is_case_folder, is_problem_file, is_secret};
use crate::scan::listing::{Listing, Location};
use crate::scan::locate::{entries_in, name_of};
use crate::scan::names::readable;
use crate::scan::paths::outermost;
use crate::settings::{ProblemToml, groups};

/// The names, in any letter case, that people give problem.toml by mistake.
const MISNAMED_SETTINGS: &str = "problem.toml problem.toml.txt problems.toml";

/// What a problem has besides its cases. A zip with no problem file takes this from its folder.
pub(crate) struct ProblemHeader {
    pub folder: PathBuf,
    pub has_problem_file: bool,
    pub settings: ProblemToml,
    /// The folder that the cases were unpacked into, if they come from a zip.
    pub unpacked: Option<PathBuf>,
    /// The name to use if the settings give none.
    pub name: String,
    /// Whether a declared group may have no cases, as when only a part of the problem is asked for.
    pub allow_empty_groups: bool,
}

/// Makes a problem of the cases found, with its groups and their points.
pub(crate) fn read(
    header: &ProblemHeader,
    mut found: Discovery,
    location: &Location,
) -> Result<Problem> {
    header.settings.add_cases(&mut found, &location.root)?;
    // With no problem file above it, `-p secret` makes that folder the root.
    let root = name_of(&location.root);
    let is_all_secret = !header.has_problem_file && is_secret(root);
    for folder in &mut found.folders {
        if is_all_secret && folder.name.is_empty() {
            folder.name = readable(root);
        }
    }
    let ProblemToml { groups, path, .. } = &header.settings;
    let (folders, cases) = (&found.folders, &mut found.cases);
    let mut grouping = groups::assign(groups, path, folders, cases, header.allow_empty_groups)?;
    found
        .notices
        .extend(grouping.weights.without_points.clone());
    for group in &mut grouping.groups {
        group.hidden |= is_all_secret;
    }

    grouping.weights.deducted_from = found.deducted_from;

    let mut problem = Problem {
        groups: grouping.groups,
        limits: found.limits,
        notices: found.notices,
        root: location.root.clone(),
        weights: grouping.weights,
        private: outermost(found.private),
        settings_files: found.settings_files,
        case_patterns: found.case_patterns,
        answers_with_all_outputs: found.has_commands,
        ..Problem::blank(
            found.name.unwrap_or_else(|| header.name.clone()),
            header.folder.clone(),
        )
    };
    for mut case in found.cases {
        if let Some(rules) = found.rules.remove(&case.name) {
            case.rules = problem.add_rules(rules);
        }
        problem.cases.push(case);
    }
    if let Some(unit) = found.unit {
        unit.finish(&mut problem, &header.settings);
    }
    grouping.limits.apply(&mut problem);
    problem.retain_cases(|case| location.covers(case.path()));
    Ok(problem)
}

/// Notices about the files at the root that look like settings and aren't read.
pub(crate) fn unread_settings(listing: &Listing) -> Vec<String> {
    let names = listing.folders[0].names();
    let notice = |name: &[u8]| {
        let why = if is_one_of(name, MISNAMED_SETTINGS) {
            "rename it to problem.toml"
        } else if is_one_of(name, "problem.yaml domjudge-problem.ini") {
            "with no data/secret or data/sample this is no ICPC package, so set limits, \
             comparison and points in problem.toml"
        } else if is_problem_file(name) {
            "this is no Polygon package, so set limits, comparison and points in problem.toml"
        } else {
            return None;
        };
        Some(format!("ignored the settings in {}: {why}", readable(name)))
    };
    let others = names.filter(|name| *name != SETTINGS_FILE.as_bytes());
    others.filter_map(notice).collect()
}

/// Notices about a misnamed problem.toml beside `root`, if that is a folder such as `tests`.
pub(crate) fn misnamed_settings_above(root: &Path) -> Vec<String> {
    if !is_case_folder(name_of(root)) {
        return Vec::new();
    }
    let entries = root.parent().into_iter().flat_map(entries_in);
    let names = entries.map(|entry| readable(entry.file_name().as_bytes()));
    names
        .filter(|name| is_one_of(name, MISNAMED_SETTINGS))
        .map(|name| format!("ignored the settings in {name}: rename it to problem.toml"))
        .collect()
}
