//! Tells the sources that are programs from those that are only parts of one.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{entry, references_in, text_of};
use crate::Languages;

/// The `files` that are sources, that no other of them uses, and that have a `main` if they need one.
pub fn programs_among(mut files: Vec<PathBuf>, languages: &Languages) -> Vec<PathBuf> {
    files.retain(|file| languages.is_source(file));
    if files.len() < 2 {
        return files;
    }
    let (mut used, mut has_main) = (HashSet::new(), HashSet::new());
    for file in &files {
        let (language, text) = (languages.of_source(file).expect("a source"), text_of(file));
        let references = references_in(language, file, &text, file.parent().unwrap_or(file));
        used.extend(
            references
                .into_iter()
                .map(|it| it.path)
                .filter(|path| path != file),
        );
        if language.is_interpreted() || language.entry.is_none() || entry::has_main(&text, language)
        {
            has_main.insert(file.clone());
        }
    }
    // Sources with no `main` at all are judged, so that their compile error is seen.
    files.retain(|file| !used.contains(file) && (has_main.is_empty() || has_main.contains(file)));
    files
}
