//! The build copy: which of the user's files go into it, under what names, and in what form.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use oj_sandbox::{Bytes, Level};

use super::references::Scanner;
use super::{encoding, entry, java};
use crate::program::language::{Assembly, has_extension, pattern};
use crate::program::spec::{Head, is_native};
use crate::program::view::View;
use crate::program::{CompileError, Language, ProgramError, Spec, Workshop};

/// A larger file is data, and stays out of the copy.
const LARGEST_FILE: Bytes = Bytes::mib(16);
const LARGEST_COPY: Bytes = Bytes::mib(256);

pub(in crate::program) struct Sources {
    /// By relative path.
    pub(super) files: BTreeMap<PathBuf, SourceFile>,
    /// The entry point's path in the copy, or a project's manifest.
    pub(super) entry: PathBuf,
    /// Java's main class.
    pub(super) class: String,
    /// Files that are included by absolute path, and so are read where they lie.
    pub(super) outside: BTreeSet<PathBuf>,
    /// Where the user's sources are.
    pub(super) originals: Vec<PathBuf>,
    pub(super) is_hello: bool,
    in_place: Option<PathBuf>,
}

pub(super) struct SourceFile {
    pub content: Vec<u8>,
    /// It is named on the compiler's command line.
    compiled: bool,
    converted: bool,
}

impl Sources {
    /// `view` shows the program's own files.
    pub(super) fn choose(
        spec: &Spec,
        view: &View,
        workshop: &Workshop,
    ) -> Result<(Language, Self), ProgramError> {
        let folder = spec.own_folder();
        let (language, entry, listed) = match &spec.head {
            Head::Source { file, language } => ((**language).clone(), file.clone(), None),
            Head::Folder { language, .. } => {
                let files = files_below(folder, view);
                let relative: Vec<_> = files
                    .iter()
                    .filter_map(|f| f.strip_prefix(folder).ok())
                    .map(Into::into)
                    .collect();
                let (language, entry) =
                    entry::of_folder(folder, &relative, language.as_deref(), workshop.languages)?;
                (language, folder.join(entry), Some(files))
            }
            _ => unreachable!("only sources and folders are built"),
        };
        let mut gatherer = Gatherer {
            workshop,
            view,
            language: &language,
            folder,
            files: BTreeMap::new(),
            outside: BTreeSet::new(),
            size: 0,
        };
        gatherer.gather(&entry, listed.as_deref())?;
        let sources = gatherer.arrange(&entry);
        Ok((language, sources))
    }

    pub(in crate::program) fn hello(language: &Language) -> Option<Self> {
        let file = |content: &str| SourceFile {
            content: content.into(),
            compiled: true,
            converted: false,
        };
        let by_extension = || Some(format!("Main.{}", language.extensions.first()?));
        let entry = PathBuf::from(language.manifests.first().cloned().or_else(by_extension)?);
        let mut files = BTreeMap::from([(entry.clone(), file(language.hello.as_ref()?))]);
        if language.assembly == Assembly::Cargo {
            files.insert(
                "hello.rs".into(),
                file(r#"fn main() { println!("hello"); }"#),
            );
        }
        let (outside, originals) = Default::default();
        Some(Self {
            files,
            entry,
            class: "Main".into(),
            outside,
            originals,
            is_hello: true,
            in_place: None,
        })
    }

    /// The entry point first.
    pub(super) fn compiled(&self) -> impl Iterator<Item = &Path> {
        let others = self
            .files
            .iter()
            .filter(|(path, file)| file.compiled && **path != self.entry);
        [&self.entry]
            .into_iter()
            .chain(others.map(|(path, _)| path))
            .map(PathBuf::as_path)
    }

    /// For a script that needs no conversion: its path in the working folder, where it runs among
    /// all its own files.
    pub(super) fn in_place(&self) -> Option<&Path> {
        self.in_place.as_deref()
    }

    /// The names that a project's manifest gives to what it builds, the likeliest first.
    pub(super) fn declared_executables(&self, language: &Language) -> Vec<String> {
        let manifest = String::from_utf8_lossy(&self.files[&self.entry].content);
        let patterns: &[_] = match language.assembly {
            Assembly::Cargo => &[
                r#"(?m)^default-run\s*=\s*"(.*)""#,
                r#"(?m)^name\s*=\s*"(.*)""#,
            ],
            _ => &[r"(?m)^(\w[\w.-]*)\s*:(?:[^=]|$)"],
        };
        patterns
            .iter()
            .filter_map(|source| Some(pattern(source).captures(&manifest)?[1].to_owned()))
            .collect()
    }
}

/// The regular files that `view` shows below a canonical folder. Packages that it uses don't count.
fn files_below(folder: &Path, view: &View) -> Vec<PathBuf> {
    let roots: Vec<_> = if view.shows(folder) {
        vec![folder]
    } else {
        view.below(folder).collect()
    };
    let walk = |root| {
        let entries = walkdir::WalkDir::new(root)
            .follow_root_links(false)
            .sort_by_file_name()
            .into_iter();
        entries.filter_entry(|entry| {
            entry.file_name() != "node_modules" && entry.file_name() != "site-packages"
        })
    };
    let files = roots
        .into_iter()
        .flat_map(walk)
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

struct Gatherer<'a> {
    workshop: &'a Workshop<'a>,
    view: &'a View,
    language: &'a Language,
    folder: &'a Path,
    /// By canonical path.
    files: BTreeMap<PathBuf, SourceFile>,
    outside: BTreeSet<PathBuf>,
    size: u64,
}

impl Gatherer<'_> {
    /// `listed` holds all the files of a program that is a folder.
    fn gather(&mut self, entry: &Path, listed: Option<&[PathBuf]>) -> Result<(), ProgramError> {
        let language = self.language;
        if !self.load(entry, true)? {
            let summary = format!(
                "{} is larger than {LARGEST_FILE}, or is not text",
                entry.display()
            );
            return Err(ProgramError::Compile(CompileError::without_log(summary)));
        }
        self.follow(entry)?;
        let beside = language
            .beside
            .iter()
            .map(|name| entry.with_file_name(name));
        for path in beside
            .filter(|path| path.is_file() && self.view.shows(path))
            .collect::<Vec<_>>()
        {
            self.load(&path, false)?;
        }
        if language.assembly == Assembly::Java {
            return self.gather_java(entry, listed);
        }
        let Some(listed) = listed else {
            return if language.assembly == Assembly::Linked {
                self.gather_companions()
            } else {
                Ok(())
            };
        };
        if language.is_interpreted() {
            return Ok(());
        }
        let is_unit = |path: &&PathBuf| {
            let compiled_together = match language.assembly {
                Assembly::Package => {
                    path.parent() == entry.parent() && !path.to_string_lossy().ends_with("_test.go")
                }
                Assembly::Linked => true,
                // A language from problem.toml, of whose imports we know nothing.
                _ => language.references.is_empty(),
            };
            compiled_together && language.owns(path) && !entry::is_entry(path, language)
        };
        for path in listed.iter().filter(is_unit) {
            if !self.files.contains_key(path) && self.load(path, true)? {
                self.follow(path)?;
            }
        }
        listed
            .iter()
            .try_for_each(|path| self.load(path, false).map(drop))
    }

    /// Beside an included `util.h`, `util.c` is compiled too.
    fn gather_companions(&mut self) -> Result<(), ProgramError> {
        let language = self.language;
        loop {
            let headers = self
                .files
                .keys()
                .filter(|path| has_extension(path, &language.headers));
            let mut companions =
                headers.flat_map(|h| language.extensions.iter().map(|e| h.with_extension(e)));
            let is_new = |path: &PathBuf| {
                !self.files.contains_key(path)
                    && self.may_read(path)
                    && path.is_file()
                    && !path.is_symlink()
            };
            let Some(path) =
                companions.find(|path| is_new(path) && !entry::is_entry(path, language))
            else {
                break;
            };
            if !self.load(&path, true)? {
                break;
            }
            self.follow(&path)?;
        }
        Ok(())
    }

    /// Adds the sources that declare a type which those so far use and lack. The siblings of a lone
    /// file may be other solutions, so they count only by their file name, as with javac.
    fn gather_java(
        &mut self,
        entry: &Path,
        listed: Option<&[PathBuf]>,
    ) -> Result<(), ProgramError> {
        let parse = |bytes: &[u8]| java::Unit::parse(&encoding::to_utf8(bytes));
        let mut used = vec![parse(&self.files[entry].content)];
        let siblings = listed.map_or_else(
            || Cow::Owned(files_below(self.folder, self.view)),
            Cow::Borrowed,
        );
        let mut unused: Vec<(&PathBuf, Option<java::Unit>)> = siblings
            .iter()
            .filter(|path| self.language.owns(path) && *path != entry)
            .map(|path| (path, None))
            .collect();
        loop {
            let is_used = |name: &str| used.iter().any(|unit| unit.words.contains(name));
            let needed = unused.iter_mut().position(|(path, unit)| {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                if listed.is_none() && !is_used(&stem) {
                    return false;
                }
                let unit = unit.get_or_insert_with(|| parse(&fs::read(path).unwrap_or_default()));
                let neighbours = || used.iter().filter(|other| other.package == unit.package);
                let imported = unit
                    .package
                    .as_ref()
                    .is_some_and(|package| package.split('.').all(is_used));
                let clashes = neighbours()
                    .any(|other| other.types.iter().any(|name| unit.types.contains(name)));
                let offers = |name: &String| is_used(name) && (listed.is_some() || *name == stem);
                // Another solution's `class Queue` must not shadow java.util's.
                let is_rival = unit.has_main()
                    && !unit.types.iter().any(|name| *name == stem && is_used(name));
                (neighbours().next().is_some() || imported)
                    && !clashes
                    && !is_rival
                    && unit.types.iter().any(offers)
            });
            let Some((path, unit)) = needed.map(|index| unused.remove(index)) else {
                return Ok(());
            };
            self.load(path, true)?;
            used.extend(unit);
        }
    }

    fn may_read(&self, path: &Path) -> bool {
        self.workshop.level == Level::Off || self.view.shows(path)
    }

    /// Adds all that `file` refers to, and so on.
    fn follow(&mut self, file: &Path) -> Result<(), ProgramError> {
        let scanner = Scanner::new(self.language);
        let root = file.parent().unwrap_or(self.folder);
        let mut pending = vec![(file.to_owned(), false)];
        while let Some((file, is_outside)) = pending.pop() {
            let bytes = match self.files.get(&file) {
                Some(known) => Cow::Borrowed(&known.content[..]),
                None => Cow::Owned(read_if_small(&file)?.unwrap_or_default()),
            };
            for found in scanner.scan(&file, &String::from_utf8_lossy(&bytes), root) {
                let is_folder = found.path.is_dir();
                let paths = match is_folder {
                    true if found.absolute || root.starts_with(&found.path) => continue,
                    true => files_below(&found.path, self.view),
                    false => vec![found.path],
                };
                for path in paths {
                    let is_wanted = !is_folder || self.language.owns(&path);
                    if !is_wanted
                        || !path.is_file()
                        || !self.may_read(&path)
                        || crate::program::view::is_system(&path)
                    {
                        continue;
                    }
                    // An interpreter checks each module. A compiler reads it by itself.
                    let compiled =
                        self.language.is_interpreted() && !is_folder && self.language.owns(&path);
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
        Ok(())
    }

    /// Reads a file into the copy. False if it is left out, as stale products of other builds are.
    fn load(&mut self, path: &Path, compiled: bool) -> Result<bool, ProgramError> {
        if self.files.contains_key(path) {
            return Ok(true);
        }
        let Some(bytes) = read_if_small(path)? else {
            return Ok(false);
        };
        if is_native(&bytes) && !super::is_shared_library(path) {
            return Ok(false);
        }
        self.size += bytes.len() as u64;
        if self.size > LARGEST_COPY.0 {
            let folder = self.folder.display();
            return Err(ProgramError::Usage(format!(
                "{folder} holds more than {LARGEST_COPY} to build; move the program to a folder of its own"
            )));
        }
        let is_text = |language: &Language| {
            language.owns(path)
                || has_extension(path, &language.headers)
                || language.manifests.iter().any(|name| path.ends_with(name))
        };
        let file = match compiled || self.workshop.languages.iter().any(is_text) {
            true => self.convert(path, bytes, compiled),
            false => SourceFile {
                content: bytes,
                compiled,
                converted: false,
            },
        };
        self.files.insert(path.to_owned(), file);
        Ok(true)
    }

    fn convert(&self, path: &Path, bytes: Vec<u8>, compiled: bool) -> SourceFile {
        let text = encoding::to_utf8(&bytes);
        let converted = matches!(text, Cow::Owned(_));
        let mut text = text.into_owned();
        let declaration = self
            .language
            .declared_encoding
            .as_deref()
            .filter(|_| converted)
            .map(pattern);
        if let Some(declared) =
            declaration.and_then(|regex| Some(regex.captures(&text)?.get(1)?.range()))
        {
            let claims_unicode = text[declared.clone()].to_lowercase().starts_with("utf");
            if !claims_unicode && !bytes.contains(&0) {
                // Its own word is better than our guess.
                return SourceFile {
                    content: bytes,
                    compiled,
                    converted: false,
                };
            }
            text.replace_range(declared, "utf-8");
        }
        if self.language.assembly == Assembly::Make
            && self
                .language
                .manifests
                .iter()
                .any(|name| path.ends_with(name))
        {
            text = text.replace("\r\n", "\n");
        }
        SourceFile {
            content: text.into_bytes(),
            compiled,
            converted,
        }
    }

    /// Lays the files out below their common folder, under names that the compiler will take.
    fn arrange(self, entry: &Path) -> Sources {
        let Self {
            language,
            folder,
            files,
            outside,
            ..
        } = self;
        let holds_all = |root: &&Path| files.keys().all(|path| path.starts_with(root));
        let root = folder.ancestors().find(holds_all).unwrap_or(folder);
        let runs_as_saved = language.is_interpreted() && files.values().all(|file| !file.converted);
        let mut sources = Sources {
            originals: files
                .iter()
                .filter(|(_, file)| file.compiled)
                .map(|(path, _)| path.clone())
                .collect(),
            in_place: entry
                .strip_prefix(folder)
                .ok()
                .filter(|_| runs_as_saved)
                .map(Into::into),
            files: BTreeMap::new(),
            entry: PathBuf::new(),
            class: String::new(),
            outside,
            is_hello: false,
        };
        let taken: BTreeSet<_> = files.keys().cloned().collect();
        for (path, file) in files {
            let mut name = path.clone();
            if language.assembly == Assembly::Java && file.compiled {
                let unit = java::Unit::parse(&String::from_utf8_lossy(&file.content));
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                name.set_file_name(format!("{}.java", unit.file_stem(&stem)));
                if path == entry {
                    sources.class = unit.main_class(&stem);
                }
            } else if file.compiled && !language.is_project() {
                name = acceptable_name(&path, language);
                if taken.contains(&name) && name != path {
                    name.set_file_name(format!(
                        "copy-of-{}",
                        name.file_name().unwrap_or_default().display()
                    ));
                }
            }
            let name = name.strip_prefix(root).unwrap_or(&name).to_owned();
            if path == entry {
                sources.entry.clone_from(&name);
            }
            sources.files.insert(name, file);
        }
        sources
    }
}

/// Compilers go by a lower-case extension, and Go gives meaning to some names.
fn acceptable_name(path: &Path, language: &Language) -> PathBuf {
    let own = path.extension().and_then(|found| {
        language
            .extensions
            .iter()
            .find(|e| found.eq_ignore_ascii_case(e))
    });
    let Some(extension) = own.or(language.extensions.first()) else {
        return path.to_owned();
    };
    let mut stem = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    if language.assembly == Assembly::Package && !stem.chars().all(char::is_alphanumeric) {
        stem = format!("go-{}", stem.replace(|c: char| !c.is_alphanumeric(), "-"));
    }
    path.with_file_name(format!("{stem}.{extension}"))
}

fn read_if_small(path: &Path) -> Result<Option<Vec<u8>>, ProgramError> {
    let read = || {
        if fs::metadata(path)?.len() > LARGEST_FILE.0 {
            Ok(None)
        } else {
            fs::read(path).map(Some)
        }
    };
    read().map_err(|cause| ProgramError::unreadable(path, cause))
}
