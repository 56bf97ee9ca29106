//! The entry point that the problem names, which spares guessing one.

use std::path::{Path, PathBuf};

use grader_model::names_file;

use super::{entry, stubs, text_of};
use crate::shell::called_names;
use crate::{BuildError, Builder, Language, ProgramSpec};

/// The stems that the problem's `entry` and its shell lines give the program.
pub(super) fn called_stems(builder: &Builder, spec: &ProgramSpec) -> Vec<String> {
    let entry = builder.entry(spec.purpose).filter(|_| spec.is_solution);
    let stem = entry.and_then(|entry| Some(entry.file_stem()?.to_str()?.to_owned()));
    stem.into_iter()
        .chain(called_names(builder, spec))
        .collect()
}

/// The language and the entry point, or a project's manifest, among `files` relative to `folder`.
/// A source comes first if `entry`, a custom `build` or a shell line names it, and next a
/// required one that is a program.
pub(crate) fn of_folder(
    builder: &Builder,
    spec: &ProgramSpec,
    folder: &Path,
    files: &[PathBuf],
    asked: Option<&Language>,
) -> Result<(Language, PathBuf), BuildError> {
    let is_at_start = |name: &&PathBuf| {
        spec.start
            .as_ref()
            .is_some_and(|start| name.starts_with(start))
    };
    let at_start = Vec::from_iter(files.iter().filter(is_at_start).cloned());
    let files = if at_start.is_empty() {
        files
    } else {
        &at_start
    };
    let table = builder.languages;
    let guessed = entry::of_folder(folder, files, asked, builder);
    if !spec.is_solution
        || guessed
            .as_ref()
            .is_ok_and(|(language, _)| language.is_project())
    {
        return guessed;
    }
    let language_of = |name: &Path| {
        asked
            .or_else(|| table.of_source(name))
            .filter(|it| it.owns(name))
    };
    let mut sources = Vec::from_iter(
        files
            .iter()
            .filter_map(|name| Some((language_of(name)?, name))),
    );
    sources.sort_by_key(|(_, name)| name.iter().count());
    let stated = builder.own_entry(spec.purpose);
    let is_stated =
        |(_, name): &&(_, &PathBuf)| stated.is_some_and(|stated| names_file(stated, name));
    let called = called_names(builder, spec);
    let is_named = |(language, name): &&(&Language, &PathBuf)| {
        let is_called = called
            .iter()
            .any(|stem| name.file_stem() == Some(stem.as_ref()));
        let is_named = is_called || language.sources_named_by_build().contains(name);
        // A source of that name may be only a module of the program.
        is_named
            && (guessed.is_err() && language.is_interpreted()
                || entry::has_main(&text_of(&folder.join(name)), language))
    };
    match sources
        .iter()
        .find(is_stated)
        .or_else(|| sources.iter().find(is_named))
        .or_else(|| {
            let guessed = guessed.as_ref().ok().map(|(_, name)| &**name);
            required_program(&builder.required_files(spec), folder, &sources, guessed)
        }) {
        Some((language, name)) => Ok((
            entry::by_content(language, &folder.join(name), asked, table)?,
            name.into(),
        )),
        None => guessed,
    }
}

/// The one required source that is a program, so that a student's demonstration isn't run in its
/// place. It yields to a `guessed` entry point that is required too, or that uses it and reads input.
fn required_program<'s, 'a>(
    required: &[PathBuf],
    folder: &Path,
    sources: &'s [(&'a Language, &'a PathBuf)],
    guessed: Option<&Path>,
) -> Option<&'s (&'a Language, &'a PathBuf)> {
    let is_program = |(language, name): &&(&Language, &PathBuf)| {
        let text = text_of(&folder.join(name));
        entry::has_main(&text, language)
            || (language.is_interpreted() && stubs::script_reads_input(&text))
    };
    let handed_in = |wanted: &PathBuf| sources.iter().find(|(_, name)| names_file(wanted, name));
    let programs = Vec::from_iter(required.iter().filter_map(handed_in).filter(is_program));
    let [only] = programs[..] else { return None };
    let stem = only.1.file_stem()?.to_str()?;
    let is_the_start = |guessed: &Path| {
        let text = text_of(&folder.join(guessed));
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_required = (required.iter().filter_map(handed_in)).any(|(_, name)| *name == guessed);
        is_required || (stubs::reads_input(&text) && words.any(|word| word == stem))
    };
    (!guessed.is_some_and(is_the_start)).then_some(only)
}
