//! Folders of headers and modules that many programs share.
//!
//! A build's key covers only the files that its program uses, so a change to one header rebuilds just
//! the programs that include it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::libraries::has_extension;
use super::{OwnFiles, SourceSet, entry, references_in, text_of};
use crate::language::Assembly;
use crate::language::template::Template;
use crate::paths::{entries, files_at};
use crate::pattern::regex;
use crate::{Builder, Language};

/// Adds what the program uses of the problem's `library` folders.
pub(crate) fn supply(
    builder: &Builder,
    own: OwnFiles,
    language: &Language,
    sources: &mut SourceSet,
) {
    let folders = builder.library();
    if folders.is_empty() {
        return;
    }
    if language.assembly == Assembly::Java {
        for folder in folders {
            let mut files = own.below(folder);
            if files
                .iter()
                .any(|file| language.owns(file) || has_extension(file, "class"))
            {
                sources.libraries.push(folder.clone());
            }
            files.retain(|file| has_extension(file, "jar"));
            sources.libraries.extend(files);
        }
        return;
    }
    // Only C, C++ and Python have a search path. Other languages name shared files by their paths.
    let syntax = match language.assembly {
        Assembly::Make => builder.languages.named("cpp").unwrap_or(language),
        Assembly::Linked => language,
        _ if language.search_path.is_some() => language,
        _ => return,
    };
    let mut used = UsedFiles::of(syntax, sources, folders);
    if language.assembly == Assembly::Linked {
        let companions = used.add_companions(sources);
        let beside = folders
            .iter()
            .flat_map(|folder| entries(folder))
            .map(|entry| entry.path());
        let archives = BTreeSet::from_iter(beside.filter(|path| has_extension(path, "a")));
        sources.libraries.extend(
            companions
                .into_iter()
                .chain(archives)
                .filter(|path| own.may_read(path)),
        );
    }
    used.files.retain(|path| own.may_read(path));
    if !used.files.is_empty() {
        sources.library_folders = folders.to_vec();
    }
    match language.is_interpreted() {
        true => sources.implicit_files.extend(used.files),
        false => sources.outside.extend(used.files),
    }
}

/// `named` holds what problem.toml's build command names. In it, this replaces each folder of an `-I`
/// option by the headers that are included from there.
pub(crate) fn readable_by_build(
    language: &Language,
    command: &Template,
    sources: &SourceSet,
    named: Vec<PathBuf>,
) -> Vec<PathBuf> {
    let (Some(base), Assembly::Linked) = (&command.problem_folder, language.assembly) else {
        return named;
    };
    let searched =
        regex!(r"(?:^|\s)-(?:I|isystem|iquote)\s*([^\s'\x22]+)").captures_iter(&command.text);
    let mut folders = Vec::from_iter(searched.map(|found| base.join(&found[1])));
    // A folder that another option names too, such as -L, holds more than headers.
    folders.retain(|folder| named.iter().filter(|path| *path == folder).count() == 1);
    if folders.is_empty() || regex!(r"\s-(?:include|imacros)").is_match(&command.text) {
        return named;
    }
    let mut used = UsedFiles::of(language, sources, &folders);
    let others = named.iter().filter(|path| !folders.contains(path));
    for file in others
        .clone()
        .flat_map(|path| files_at(path))
        .chain(sources.outside.iter().cloned())
    {
        if language.is_code(&file) {
            used.follow(&file, &text_of(&file));
        }
    }
    match used.has_computed_include {
        true => named,
        false => others.cloned().chain(used.files).collect(),
    }
}

/// The files in some folders that a program includes or imports, directly or through others.
struct UsedFiles<'a> {
    language: &'a Language,
    folders: &'a [PathBuf],
    files: BTreeSet<PathBuf>,
    /// Whether a macro names some header, which may then be any.
    has_computed_include: bool,
}

impl<'a> UsedFiles<'a> {
    fn of(language: &'a Language, sources: &SourceSet, folders: &'a [PathBuf]) -> Self {
        let mut used = Self {
            language,
            folders,
            files: BTreeSet::new(),
            has_computed_include: false,
        };
        for file in sources.files.values() {
            // The copy's own files find each other there, so only the shared folders are searched.
            used.follow(
                &folders[0].join("source"),
                &String::from_utf8_lossy(&file.content),
            );
        }
        used
    }

    fn follow(&mut self, file: &Path, text: &str) {
        let mut pending = vec![(file.to_owned(), text.to_owned())];
        while let Some((file, text)) = pending.pop() {
            self.has_computed_include |=
                regex!(r"(?m)^[ \t]*#[ \t]*include[ \t]+\w").is_match(&text);
            let references = self
                .folders
                .iter()
                .flat_map(|folder| references_in(self.language, &file, &text, folder));
            for found in references.filter(|found| !found.absolute) {
                let is_package = self.language.is_interpreted() && !file.starts_with(&found.path);
                let paths = match found.path.is_dir() {
                    true if is_package => files_at(&found.path),
                    true => Vec::new(),
                    false => vec![found.path],
                };
                for path in paths {
                    if self.files.insert(path.clone()) {
                        let text = text_of(&path);
                        pending.push((path, text));
                    }
                }
            }
        }
    }

    /// Adds and gives the sources such as the `util.c` beside an included `util.h`.
    fn add_companions(&mut self, sources: &SourceSet) -> Vec<PathBuf> {
        let (language, mut companions) = (self.language, Vec::new());
        loop {
            let headers = self.files.iter().filter(|path| language.is_header(path));
            let mut beside = headers.flat_map(|header| {
                language
                    .extensions
                    .iter()
                    .map(|it| header.with_extension(it))
            });
            // The program's own source of that name takes the place of the shared one.
            let is_new = |path: &PathBuf| {
                !self.files.contains(path)
                    && path.is_file()
                    && sources
                        .files
                        .keys()
                        .all(|own| own.file_name() != path.file_name())
                    && !entry::has_main(&text_of(path), language)
            };
            let Some(path) = beside.find(is_new) else {
                return companions;
            };
            self.files.insert(path.clone());
            self.follow(&path, &text_of(&path));
            companions.push(path);
        }
    }
}
