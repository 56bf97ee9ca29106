//! The build copy: what a compiler is given in place of the user's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::gather::Gatherer;
use super::own_files::OwnFiles;
use super::{entry, layout};
use crate::program::language::{Assembly, pattern};
use crate::program::spec::Head;
use crate::program::{Language, Languages, ProgramError, Spec};

#[derive(Clone)]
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
    /// For a script that needs no change: its path in the working folder, where it runs among all
    /// its own files.
    pub(super) in_place: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct SourceFile {
    pub content: Vec<u8>,
    /// It is named on the compiler's command line.
    pub compiled: bool,
    pub converted: bool,
}

impl Sources {
    /// A folder's Makefile or Cargo.toml decides its language only if `heed_manifests`.
    pub(super) fn choose(
        spec: &Spec,
        own: OwnFiles,
        table: &Languages,
        heed_manifests: bool,
    ) -> Result<(Language, Self), ProgramError> {
        let folder = spec.own_folder();
        let (language, entry, listed) = match &spec.head {
            Head::Source { file, language } => ((**language).clone(), file.clone(), None),
            Head::Folder { language, .. } => {
                let files = own.below(folder);
                let is_manifest = |file: &Path| table.iter().any(|l| l.is_manifest(file));
                let relative: Vec<_> = files
                    .iter()
                    .filter_map(|file| file.strip_prefix(folder).ok())
                    .filter(|file| heed_manifests || !is_manifest(file))
                    .map(Into::into)
                    .collect();
                let (language, entry) =
                    entry::of_folder(folder, &relative, language.as_deref(), table)?;
                (language, folder.join(entry), Some(files))
            }
            _ => unreachable!("only sources and folders are built"),
        };
        let mut gatherer = Gatherer::new(table, own, &language, folder);
        gatherer.gather(&entry, listed.as_deref())?;
        let sources = layout::arrange(&language, folder, &entry, gatherer.files, gatherer.outside);
        Ok((language, sources))
    }

    /// The same copy with only the entry point compiled, if we had chosen other sources for it.
    pub(super) fn entry_alone(&self, language: &Language) -> Option<Self> {
        if language.is_interpreted() || self.compiled().count() == 1 {
            return None;
        }
        let mut alone = self.clone();
        // Left in the copy, javac would find them by itself.
        alone
            .files
            .retain(|path, file| !file.compiled || *path == self.entry);
        Some(alone)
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
