//! Tells the sources that are programs from those that are only parts of one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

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
        if languages.can_start(file, &text) {
            has_main.insert(file.clone());
        }
    }
    // Sources with no `main` at all are judged, so that their compile error is seen.
    files.retain(|file| !used.contains(file) && (has_main.is_empty() || has_main.contains(file)));
    files
}

impl Languages {
    /// Whether a source with this name and text could be started: it is a script, or it has a `main`.
    pub fn can_start(&self, file: &Path, text: &str) -> bool {
        self.of_source(file).is_some_and(|it| {
            it.is_interpreted() || it.entry.is_none() || entry::has_main(text, it)
        })
    }
}
