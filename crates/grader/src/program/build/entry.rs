//! Tells a folder's language and its entry point.

use std::path::{Path, PathBuf};

use super::encoding;
use crate::program::language::pattern;
use crate::program::{Language, Languages, ProgramError};

/// The names that people give an entry point, the likeliest first.
const USUAL_NAMES: [&str; 7] = ["main", "__main__", "solution", "sol", "index", "app", "a"];

/// The only candidate, or else the one with a `declared` name or a usual one.
pub(super) fn preferred<'a>(candidates: &'a [PathBuf], declared: &[String]) -> Option<&'a PathBuf> {
    if let [only] = candidates {
        return Some(only);
    }
    declared
        .iter()
        .map(String::as_str)
        .chain(USUAL_NAMES)
        .find_map(|name| {
            let called = |path: &&PathBuf| {
                [path.file_stem(), path.file_name()]
                    .iter()
                    .flatten()
                    .any(|own| own.eq_ignore_ascii_case(name))
            };
            let mut called = candidates.iter().filter(called);
            // `a` beside `b` is one solution among several, and no entry point.
            let plausible = name != "a" || candidates.iter().any(|path| path.ends_with("a.out"));
            called
                .next()
                .filter(|_| called.next().is_none() && plausible)
        })
}

pub(super) fn list(paths: &[PathBuf]) -> String {
    let mut names: Vec<_> = paths
        .iter()
        .take(6)
        .map(|path| path.display().to_string())
        .collect();
    if paths.len() > names.len() {
        names.push(format!("and {} more", paths.len() - names.len()));
    }
    names.join(", ")
}

/// Whether a source has its language's `main`.
pub(super) fn is_entry(path: &Path, language: &Language) -> bool {
    let (Some(entry), Ok(bytes)) = (&language.entry, std::fs::read(path)) else {
        return false;
    };
    let text = encoding::to_utf8(&bytes);
    let comments = pattern(r"(?ms)^[ \t]*/\*.*?\*/|^[ \t]*//[^\n]*");
    pattern(entry).is_match(&comments.replace_all(&text, ""))
}

/// The language and the entry point (a project's manifest), among `files` relative to `folder`.
pub(super) fn of_folder(
    folder: &Path,
    files: &[PathBuf],
    asked: Option<&Language>,
    table: &Languages,
) -> Result<(Language, PathBuf), ProgramError> {
    let languages: Vec<_> = asked.map_or_else(|| table.iter().collect(), |asked| vec![asked]);
    for &language in &languages {
        if let Some(manifest) = language
            .manifests
            .iter()
            .map(PathBuf::from)
            .find(|m| files.contains(m))
        {
            return Ok((language.clone(), manifest));
        }
    }
    let language_of = |path: &Path| {
        languages
            .iter()
            .copied()
            .find(|language| language.owns(path))
    };
    let is_library = |path: &Path| {
        path.iter()
            .any(|part| part == "node_modules" || part == "site-packages")
    };
    let sources = files
        .iter()
        .filter(|path| language_of(path).is_some() && !is_library(path));
    let sources: Vec<PathBuf> = sources.cloned().collect();
    let those = |test: &dyn Fn(&Path, &Language) -> bool| -> Vec<PathBuf> {
        let passes =
            |path: &&PathBuf| language_of(path).is_some_and(|language| test(path, language));
        sources.iter().filter(passes).cloned().collect()
    };
    // A script needs no `main`, so one that nothing imports is as good a candidate.
    let imported = super::references::imported_by_any(folder, &sources, &language_of);
    let mut candidates = those(&|path, language| match language.is_interpreted() {
        true => !imported.contains(&folder.join(path)),
        false => is_entry(&folder.join(path), language),
    });
    if preferred(&candidates, &[]).is_none() {
        let marked = those(&|path, language| is_entry(&folder.join(path), language));
        candidates = [marked, candidates, sources.clone()]
            .into_iter()
            .find(|c| !c.is_empty())
            .unwrap_or_default();
    }
    // With no `main` anywhere, the compiler will say so, or needs none.
    let whole = |path: &&PathBuf| {
        language_of(path).is_some_and(|l| !l.is_interpreted() && !is_entry(&folder.join(path), l))
    };
    let entry = preferred(&candidates, &[]).or_else(|| candidates.first().filter(whole));
    if let Some((entry, language)) = entry.and_then(|entry| Some((entry, language_of(entry)?))) {
        return Ok((language.clone(), entry.clone()));
    }
    let folder = folder.display();
    Err(ProgramError::Usage(match (candidates.is_empty(), asked) {
        (true, Some(language)) => format!(
            "{folder} holds no {} program; check --language",
            language.title
        ),
        (true, None) => format!(
            "{folder} holds no Cargo.toml, Makefile or source in a known language; name the \
             program to judge, and give the cases with -p"
        ),
        (false, _) => format!(
            "{folder} holds several programs ({}); name the one to judge",
            list(&candidates)
        ),
    }))
}
