//! Names new cases as a folder's other cases are named, so that discovery will find and pair them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use grader_files::is_one_of;
use grader_model::{Case, Problem};

use crate::error::Result;
use crate::readers::new_cases::{NamePattern, NewCases, folder_below};
use crate::scan::kinds::{CASE_FOLDERS, is_case_folder, is_secret};
use crate::scan::locate::name_of;
use crate::scan::names::{FileName, FileRole, Naming};

pub(crate) fn new_cases(problem: &Problem, into: Option<&Path>, default: &str) -> Result<NewCases> {
    if let Some(patterns) = &problem.case_patterns {
        return by_patterns(problem, patterns, into);
    }
    let all = || problem.all_cases().filter(|case| case.defined_in.is_none());
    let example = all().find(|case| case.has_answer()).or(all().next());
    let (inputs, answers) = roots(problem, example);
    let below = match into {
        Some(folder) => folder_below(folder, &inputs)?,
        None => default_folder(problem, &inputs, default),
    };
    let is_apart = inputs != answers;
    let affixes = example.and_then(|case| affixes(case, is_apart));
    let [input, answer] = affixes.unwrap_or([".in", ".out"].map(|end| (Vec::new(), end.into())));
    let pattern = |root: &Path, (prefix, suffix): (Vec<u8>, _)| NamePattern {
        folder: root.iter().chain(&below).collect(),
        prefix: [problem.case_prefix.as_bytes(), &prefix].concat(),
        suffix,
    };
    let (input, answer) = (pattern(&inputs, input), pattern(&answers, answer));
    Ok(NewCases::new(input, answer))
}

/// A pattern with no folder of its own puts new cases beside the last one, or `into` a folder.
fn by_patterns(problem: &Problem, patterns: &[String; 2], into: Option<&Path>) -> Result<NewCases> {
    let beside = problem
        .all_cases()
        .last()
        .and_then(|case| case.path().parent());
    let folder = match into {
        _ if patterns[0].contains('/') => PathBuf::new(),
        Some(folder) => folder_below(folder, &problem.root)?,
        None => beside.unwrap_or(Path::new("")).into(),
    };
    let [input, answer] = patterns.each_ref().map(|pattern| {
        let (before, suffix) = pattern.split_once('*').expect("a pattern has a star");
        let (below, prefix) = before.rsplit_once('/').unwrap_or(("", before));
        NamePattern {
            folder: problem.root.join(&folder).join(below),
            prefix: prefix.into(),
            suffix: suffix.into(),
        }
    });
    Ok(NewCases::new(input, answer))
}

/// The folders under which inputs and answers lie. They differ for `input/` beside `output/`.
fn roots(problem: &Problem, example: Option<&Case>) -> (PathBuf, PathBuf) {
    let Some(case) = example else {
        let folders = CASE_FOLDERS.map(|name| problem.root.join(name));
        let root = match folders.iter().find(|folder| folder.is_dir()) {
            _ if is_case_folder(name_of(&problem.root)) => &problem.root,
            found => found.unwrap_or(&folders[0]),
        };
        return (root.clone(), root.clone());
    };
    let (input, answer) = (
        case.path(),
        case.expected.stdout.path().unwrap_or(case.path()),
    );
    let depth = if input.parent() == answer.parent() {
        input.iter().count() - case.name.split('/').count()
    } else {
        input.iter().zip(answer).take_while(|(a, b)| a == b).count() + 1
    };
    let top = |path: &Path| problem.root.iter().chain(path.iter().take(depth)).collect();
    (top(input), top(answer))
}

fn default_folder(problem: &Problem, root: &Path, default: &str) -> PathBuf {
    let folder_of = |case| {
        let input = problem.case_path(case);
        Some(input.parent()?.strip_prefix(root).ok()?.to_owned())
    };
    let mut folders: Vec<PathBuf> = problem.cases.iter().filter_map(folder_of).collect();
    folders.dedup();
    match &folders[..] {
        [] if problem.left_out.is_empty() => PathBuf::new(),
        [only] if !is_one_of(name_of(only), "sample samples example examples") => only.clone(),
        // A new case must not reach students where the others don't.
        _ => {
            folders.extend(problem.left_out.iter().filter_map(folder_of));
            let mut tops = folders.iter().filter_map(|folder| folder.iter().next());
            let secret = tops.find(|top| is_secret(top.as_bytes()));
            secret.into_iter().chain([default.as_ref()]).collect()
        }
    }
}

/// What goes before and after a label, for an input and an answer named as the example's are.
fn affixes(example: &Case, is_apart: bool) -> Option<[(Vec<u8>, Vec<u8>); 2]> {
    let parse = |path, role| FileName::parse(name_of(path), is_apart.then_some(role));
    let input = parse(example.path(), FileRole::Input)?;
    let answer = parse(example.expected.stdout.path()?, FileRole::Answer)?;
    let is_followable = is_apart
        || (input.layout == answer.layout
            && input.layout != Naming::Number
            && input.word != Some(0..1));
    is_followable.then(|| {
        [input, answer].map(|name| {
            let prefix = match (name.layout, name.role_word()) {
                (Naming::Word, Some(word)) => [word, b"-"].concat(),
                _ => Vec::new(),
            };
            (prefix, name.suffix.to_vec())
        })
    })
}
