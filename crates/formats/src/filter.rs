//! `--filter`: which cases a pattern selects.

use std::path::{Path, PathBuf};

use glob::Pattern;
use grader_model::{Case, Group, Problem};

use crate::error::{ProblemError, Result};

/// A way to read a pattern. The first that selects a case wins, so `1` doesn't also select `10`.
enum Selector<'a> {
    Case(&'a str),
    Folder(String),
    /// The index of a group, and the folder of its name.
    Group(usize, String),
    /// Globs for the whole name, and for what follows a `/`.
    Glob([Pattern; 2]),
    Text(&'a str),
    /// The canonical path of a case's file, or of a folder of them.
    Path(PathBuf),
}

impl<'a> Selector<'a> {
    /// Gives `None` if the pattern selects no case, however it is read.
    fn new(pattern: &'a str, root: &Path, cases: &[Case], groups: &[Group]) -> Option<Self> {
        let mut selectors = vec![
            Self::Case(pattern),
            Self::Case(pattern.strip_suffix(".in").unwrap_or(pattern)),
            Self::Folder(format!("{}/", pattern.trim_end_matches('/'))),
        ];
        if pattern.contains(['*', '?', '[']) {
            let mut signs: Vec<char> = pattern.chars().collect();
            // One `*` already matches `/`, and the library gives `**` another meaning.
            signs.dedup_by(|a, b| *a == '*' && *b == '*');
            let glob = String::from_iter(signs);
            if let (Ok(whole), Ok(end)) = (Pattern::new(&glob), Pattern::new(&format!("*/{glob}")))
            {
                selectors.push(Self::Glob([whole, end]));
            }
        }
        selectors.push(Self::Text(pattern));
        selectors.extend(Path::new(pattern).canonicalize().map(Self::Path));
        let name = pattern.trim_end_matches('/');
        if let Some(group) = groups.iter().position(|group| group.name == name) {
            // A group that has cases from elsewhere is more than its folder.
            let is_more = cases.iter().any(|case| case.also_in.contains(&group));
            let rank = if is_more { 2 } else { selectors.len() };
            selectors.insert(rank, Self::Group(group, format!("{name}/")));
        }
        let fits = |selector: &Self| cases.iter().any(|case| selector.selects(root, case));
        selectors.into_iter().find(fits)
    }

    fn selects(&self, root: &Path, case: &Case) -> bool {
        let name = &*case.name;
        match self {
            Self::Case(case) => name == *case,
            Self::Folder(folder) => name.starts_with(folder),
            Self::Group(group, folder) => {
                case.groups().any(|it| it == *group) || name.starts_with(folder)
            }
            Self::Glob(globs) => globs.iter().any(|glob| glob.matches(name)),
            Self::Text(text) => name.contains(text),
            Self::Path(path) => [Some(case.path()), case.expected.stdout.path()]
                .into_iter()
                .flatten()
                .flat_map(|file| root.join(file).canonicalize())
                .any(|file| file.starts_with(path)),
        }
    }
}

/// The cases that a pattern selects.
pub fn select_cases<'a>(pattern: &str, problem: &'a Problem) -> Vec<&'a Case> {
    let selector = Selector::new(pattern, &problem.root, &problem.cases, &problem.groups);
    let selects = |case: &&Case| selector.iter().any(|it| it.selects(&problem.root, case));
    problem.cases.iter().filter(selects).collect()
}

/// Tells whether any of the patterns selects a case. A pattern that selects none is an error.
pub(crate) fn matcher<'a>(
    patterns: &'a [String],
    root: &Path,
    cases: &[Case],
    groups: &[Group],
) -> Result<impl Fn(&Case) -> bool + use<'a>> {
    let mut selectors = Vec::new();
    for pattern in patterns {
        let Some(selector) = Selector::new(pattern, root, cases, groups) else {
            let examples = Vec::from_iter(cases.iter().take(3).map(|case| &*case.name));
            return Err(ProblemError::Flag(format!(
                "--filter {pattern} matches no case; the names look like {}",
                examples.join(", ")
            )));
        };
        selectors.push(selector);
    }
    let root = root.to_owned();
    Ok(move |case: &Case| selectors.iter().any(|each| each.selects(&root, case)))
}
