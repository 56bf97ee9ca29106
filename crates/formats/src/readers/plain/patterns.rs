//! `[cases]`: cases whose files are named by patterns of the problem's own.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Discovery;
use crate::error::{ProblemError, Result};
use crate::scan::kinds::{SUBMISSIONS, is_case_folder, is_junk, is_problem_file};
use crate::scan::listing::{Listing, Location};
use crate::scan::names::case_order;
use grader_files::stays_inside;
use grader_model::{Case, Content, DEFAULTS_FILE, Rules, SETTINGS_FILE};

/// What an argument has in place of the input file's name.
const INPUT: &str = "{input}";

#[derive(Clone, Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a [cases] table with `input` and `answer`; a single case is a [[case]] table"
)]
pub(crate) struct CasePatterns {
    input: String,
    answer: String,
    #[serde(default)]
    args: Vec<String>,
}

impl CasePatterns {
    pub(crate) fn check(&self) -> Result<(), String> {
        for (key, pattern) in [("input", &self.input), ("answer", &self.answer)] {
            let has_one_star = pattern
                .split_once('*')
                .is_some_and(|(_, rest)| !rest.contains(['*', '/']));
            if !has_one_star || !stays_inside(pattern.as_ref()) {
                return Err(format!(
                    "`{key}` under [cases] needs one `*`, in the file's name, and must stay in the problem's folder; write a pattern such as \"tests/*.c\""
                ));
            }
        }
        match self.input == self.answer {
            true => Err(
                "`input` and `answer` under [cases] are the same; give each its own pattern".into(),
            ),
            false => Ok(()),
        }
    }

    /// Whether the file at this path is an input.
    pub(crate) fn is_input(&self, path: &str) -> bool {
        split(&self.input, path).is_some() && !self.is_answer(path)
    }

    /// A name that fits both patterns belongs to the one that says more.
    fn is_answer(&self, path: &str) -> bool {
        split(&self.answer, path).is_some()
            && (self.answer.len() > self.input.len() || split(&self.input, path).is_none())
    }

    pub(crate) fn discover(&self, listing: &Listing, location: &Location) -> Result<Discovery> {
        let files = listing.entries().filter(|(_, entry)| {
            let name = entry.name.as_bytes();
            entry.is_file()
                && !is_junk(name)
                && !is_problem_file(name)
                && name != DEFAULTS_FILE.as_bytes()
        });
        let paths = BTreeSet::from_iter(files.filter_map(|(folder, entry)| {
            folder
                .path
                .join(&entry.name)
                .into_os_string()
                .into_string()
                .ok()
        }));
        let mut answers = BTreeSet::from_iter(paths.iter().filter(|path| self.is_answer(path)));
        let mut cases = Vec::new();
        for input in paths.iter().filter(|path| self.is_input(path)) {
            let (folder, label) = split(&self.input, input).expect("it is an input");
            let answer = format!("{folder}{}", self.answer.replace('*', label));
            let group = folder
                .split_once('/')
                .filter(|(top, _)| is_case_folder(top.as_bytes()))
                .map_or(folder, |(_, rest)| rest);
            let case = Case::new(
                &format!("{group}{label}"),
                input.as_ref(),
                answer.as_ref(),
                answers.remove(&answer),
            );
            cases.push(self.with_args(case));
        }
        if let Some(stray) = answers
            .into_iter()
            .find(|path| location.covers(path.as_ref()))
        {
            return Err(ProblemError::StrayAnswer(location.root.join(stray)));
        }
        cases.sort_by_cached_key(|case| case_order(&case.name));
        let private = cases
            .iter()
            .flat_map(Case::paths)
            .chain([SETTINGS_FILE, SUBMISSIONS].map(Path::new));
        let mut found = Discovery {
            private: private
                .flat_map(|path| location.root.join(path).canonicalize())
                .collect(),
            case_patterns: Some([self.input.clone(), self.answer.clone()]),
            ..Discovery::default()
        };
        found.add(
            &location.root,
            cases.into_iter().map(|case| (case, Rules::default())),
        )?;
        Ok(found)
    }

    /// An input that an argument names lies in the working folder, and is no standard input.
    fn with_args(&self, mut case: Case) -> Case {
        let path = case.path().to_owned();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // A name that starts with a dash must not be taken for an option.
        let word = if name.starts_with('-') {
            format!("./{name}")
        } else {
            name.to_string()
        };
        case.input.args = self
            .args
            .iter()
            .map(|arg| arg.replace(INPUT, &word))
            .collect();
        if self.args.iter().any(|arg| arg.contains(INPUT)) {
            let file: Content = std::mem::take(&mut case.input.stdin);
            case.input.files = [(PathBuf::from(&*name), file)].into_iter().collect();
            case.defined_in = Some(path.into());
        }
        case
    }
}

/// Matches the end of `path`. Gives the folders before the pattern, and what its `*` stands for.
fn split<'a>(pattern: &str, path: &'a str) -> Option<(&'a str, &'a str)> {
    let (prefix, suffix) = pattern.split_once('*')?;
    let start = path
        .rmatch_indices('/')
        .nth(prefix.matches('/').count())
        .map_or(0, |(at, _)| at + 1);
    let label = path[start..].strip_prefix(prefix)?.strip_suffix(suffix)?;
    (!label.is_empty()).then_some((&path[..start], label))
}
