//! Reads the files that a program needs, from its entry point outwards, as UTF-8.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use grader_files::{LARGEST_SOURCE, is_native, to_utf8, without_dots};

use super::references::Reference;
use super::{OwnFiles, SourceFile, entry, java_siblings, references_in, text_of};
use crate::compile::LARGEST_BUILD;
use crate::language::Assembly;
use crate::paths::{entries, is_shared_library};
use crate::pattern::regex;
use crate::view::is_system;
use crate::{BuildError, Language, Languages};

/// Collects the files of one program.
pub(super) struct Gatherer<'a> {
    table: &'a Languages,
    own: OwnFiles<'a>,
    language: &'a Language,
    folder: &'a Path,
    /// The files, each under the absolute path by which the program knows it.
    pub files: BTreeMap<PathBuf, SourceFile>,
    /// Files that are included by absolute path, and so are not copied.
    pub outside: BTreeSet<PathBuf>,
    /// Files beside the entry point that change its meaning, such as package.json.
    pub beside: Vec<PathBuf>,
    /// Sources that another includes, and that therefore must not be compiled again.
    included: BTreeSet<PathBuf>,
    size: u64,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(
        table: &'a Languages,
        own: OwnFiles<'a>,
        language: &'a Language,
        folder: &'a Path,
    ) -> Self {
        Self {
            table,
            own,
            language,
            folder,
            files: BTreeMap::new(),
            outside: BTreeSet::new(),
            beside: Vec::new(),
            included: BTreeSet::new(),
            size: 0,
        }
    }

    /// `listed` holds all the files of a program that is a folder.
    pub(super) fn gather(
        &mut self,
        entry: &Path,
        required: &[PathBuf],
        listed: Option<&[PathBuf]>,
    ) -> Result<(), BuildError> {
        let language = self.language;
        if !self.load_and_follow(entry)? {
            let summary = format!(
                "{} is larger than {LARGEST_SOURCE}, or is not text; hand in a smaller source file",
                entry.display()
            );
            return Err(BuildError::rejected(summary));
        }
        for path in required.iter().filter(|path| path.is_file()) {
            self.load_and_follow(path)?;
            if let Some(file) = self.files.get_mut(path) {
                file.required = true;
            }
        }
        for name in &language.beside {
            let path = entry.with_file_name(name);
            if self.own.may_read(&path) {
                self.load(&path, false)?;
                self.beside.push(path);
            }
        }
        match (language.assembly, listed) {
            (Assembly::Java, _) => {
                // A driver may reach a solution by reflection, so each is a root.
                self.gather_java(entry, listed)?;
                for root in required {
                    self.gather_java(root, listed)?;
                }
            }
            (Assembly::Linked, None) => self.gather_companions()?,
            (_, Some(listed)) if !language.is_interpreted() => self.gather_folder(entry, listed)?,
            _ => {}
        }
        if language.assembly == Assembly::Linked {
            for (path, file) in &mut self.files {
                file.compiled &= path == entry || !self.included.contains(path);
            }
        }
        Ok(())
    }

    fn gather_folder(&mut self, entry: &Path, listed: &[PathBuf]) -> Result<(), BuildError> {
        let language = self.language;
        let is_unit = |path: &&PathBuf| {
            let compiled_together = match language.assembly {
                Assembly::Package => {
                    path.parent() == entry.parent() && !path.to_string_lossy().ends_with("_test.go")
                }
                Assembly::Linked => true,
                // Nothing is known of the imports of a language from problem.toml.
                _ => language.references.is_empty(),
            };
            compiled_together && language.owns(path) && !entry::has_main(&text_of(path), language)
        };
        for path in listed.iter().filter(is_unit) {
            if !self.files.contains_key(path) {
                self.load_and_follow(path)?;
            }
        }
        for path in listed {
            self.load(path, false)?;
            if language.is_project() && self.table.is_code(path) {
                self.forward_misspelt_includes(path, &text_of(path));
            }
        }
        Ok(())
    }

    /// Windows and macOS find `Add.h` for `#include "add.h"`. For each such spelling in `file`, this
    /// adds a header that includes the real one, and gives those.
    fn forward_misspelt_includes(&mut self, file: &Path, text: &str) -> Vec<Reference> {
        let mut found = Vec::new();
        for include in regex!(r#"(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)""#).captures_iter(text) {
            let (folder, written) = (file.parent().unwrap_or(file), &include[1]);
            let spelt = without_dots(&folder.join(written));
            if spelt.exists() || !spelt.starts_with(self.folder) {
                continue;
            }
            let step = |above: PathBuf, part: &str| match part {
                "." | ".." => Some(without_dots(&above.join(part))),
                _ => entries(&above)
                    .map(|it| it.path())
                    .filter(|it| {
                        it.file_name()
                            .is_some_and(|name| name.eq_ignore_ascii_case(part))
                    })
                    .min(),
            };
            let real = written.split(['/', '\\']).try_fold(folder.to_owned(), step);
            if let Some(path) = real.filter(|real| self.own.may_read(real))
                && let (Ok(from), Ok(to)) = (
                    spelt.strip_prefix(self.folder),
                    path.strip_prefix(self.folder),
                )
            {
                let up = "../".repeat(from.iter().count() - 1);
                let line = format!("#include \"{up}{}\"\n", to.display());
                self.files
                    .insert(spelt, SourceFile::new(line.into(), false));
                found.push(Reference {
                    path,
                    absolute: false,
                });
            }
        }
        found
    }

    /// Adds sources such as the `util.c` beside an included `util.h`.
    fn gather_companions(&mut self) -> Result<(), BuildError> {
        let language = self.language;
        loop {
            let headers = self.files.keys().filter(|path| language.is_header(path));
            let mut companions =
                headers.flat_map(|h| language.extensions.iter().map(|e| h.with_extension(e)));
            let is_new = |path: &PathBuf| !self.files.contains_key(path) && self.own.may_read(path);
            match companions.find(|path| is_new(path) && !entry::has_main(&text_of(path), language))
            {
                Some(path) if self.load_and_follow(&path)? => {}
                _ => return Ok(()),
            }
        }
    }

    fn gather_java(&mut self, entry: &Path, listed: Option<&[PathBuf]>) -> Result<(), BuildError> {
        let mut others = listed.map_or_else(|| self.own.below(self.folder), <[_]>::to_vec);
        others.retain(|path| self.language.owns(path) && path != entry);
        let needed = java_siblings::needed_by(entry, others, listed.is_some());
        (needed.iter()).try_for_each(|path| self.load(path, true).map(drop))
    }

    /// Adds a source to compile, and all that it refers to. Gives false if it is left out.
    fn load_and_follow(&mut self, file: &Path) -> Result<bool, BuildError> {
        if !self.load(file, true)? {
            return Ok(false);
        }
        let root = file.parent().unwrap_or(self.folder);
        let mut pending = vec![(file.to_owned(), false)];
        while let Some((file, is_outside)) = pending.pop() {
            let bytes = match self.files.get(&file) {
                Some(known) => Cow::Borrowed(&known.content[..]),
                None => Cow::Owned(read_if_small(&file)?.unwrap_or_default()),
            };
            let text = String::from_utf8_lossy(&bytes).into_owned();
            let mut references = references_in(self.language, &file, &text, root);
            if self.language.assembly == Assembly::Linked && !is_outside {
                references.extend(self.forward_misspelt_includes(&file, &text));
            }
            for found in references {
                let is_folder = found.path.is_dir();
                let paths = match is_folder {
                    true if found.absolute || root.starts_with(&found.path) => continue,
                    true => self.own.below(&found.path),
                    false => vec![found.path],
                };
                for path in paths {
                    let is_wanted = !is_folder || self.language.owns(&path);
                    if !is_wanted || !self.own.may_read(&path) || is_system(&path) {
                        continue;
                    }
                    // An interpreter checks each module. A compiler reads it by itself.
                    let compiled =
                        self.language.is_interpreted() && !is_folder && self.language.owns(&path);
                    if !is_folder {
                        self.included.insert(path.clone());
                    }
                    if is_outside || found.absolute {
                        if self.outside.insert(path.clone()) {
                            pending.push((path, true));
                        }
                    } else if !self.files.contains_key(&path) && self.load(&path, compiled)? {
                        pending.push((path, false));
                    }
                }
            }
        }
        Ok(true)
    }

    /// Reads a file into the copy. Gives false if it is left out, as products of other builds are.
    fn load(&mut self, path: &Path, compiled: bool) -> Result<bool, BuildError> {
        if self.files.contains_key(path) {
            return Ok(true);
        }
        let Some(bytes) = read_if_small(path)? else {
            return Ok(false);
        };
        if is_native(&bytes) && !is_shared_library(path) {
            return Ok(false);
        }
        self.size += bytes.len() as u64;
        if self.size > LARGEST_BUILD.0 {
            return Err(BuildError::too_large(self.folder));
        }
        let is_text = |language: &Language| language.is_code(path) || language.is_manifest(path);
        let file = match compiled || self.table.iter().any(is_text) {
            true => converted(self.language, path, bytes, compiled),
            false => SourceFile::new(bytes, false),
        };
        self.files.insert(path.to_owned(), file);
        Ok(true)
    }
}

/// A source as UTF-8, unless it declares an encoding of its own.
pub(crate) fn converted(
    language: &Language,
    path: &Path,
    bytes: Vec<u8>,
    compiled: bool,
) -> SourceFile {
    let text = to_utf8(&bytes);
    let converted = matches!(text, Cow::Owned(_));
    let mut text = text.into_owned();
    if converted
        && let Some(declaration) = &language.declared_encoding
        && let Some(declared) =
            (declaration.captures(&text)).and_then(|found| Some(found.get(1)?.range()))
    {
        let claims_unicode = text[declared.clone()].to_lowercase().starts_with("utf");
        if !claims_unicode && !bytes.contains(&0) {
            // The source's own declaration is better than a guess.
            return SourceFile::new(bytes, compiled);
        }
        text.replace_range(declared, "utf-8");
    }
    if language.assembly == Assembly::Make && language.is_manifest(path) {
        text = text.replace("\r\n", "\n");
    }
    SourceFile {
        converted,
        ..SourceFile::new(text.into_bytes(), compiled)
    }
}

fn read_if_small(path: &Path) -> Result<Option<Vec<u8>>, BuildError> {
    let unreadable = |cause| BuildError::unreadable(path, cause);
    if fs::metadata(path).map_err(unreadable)?.len() > LARGEST_SOURCE.0 {
        return Ok(None);
    }
    fs::read(path).map(Some).map_err(unreadable)
}
