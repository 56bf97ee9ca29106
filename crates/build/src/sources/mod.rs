//! Chooses a program's language and files, and makes the copy that a compiler is given.

pub(crate) mod entry;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod gather;
mod java;
mod java_siblings;
mod layout;
pub(crate) mod libraries;
pub(crate) mod named_entry;
mod own_files;
mod programs;
mod python_package;
mod references;
pub(crate) mod scripts;
pub(crate) mod shared;
mod stubs;
pub(crate) mod testlib;

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;
use std::path::{Path, PathBuf};

use gather::Gatherer;
pub(crate) use gather::converted;
use grader_files::{read_source, to_utf8};
pub(crate) use java::{JavaUnit, leave_package};
pub(crate) use libraries::is_library;
pub use libraries::is_own_jar;
use oj_sandbox::{Level, Sandbox};
pub(crate) use own_files::{OwnFiles, is_foreign};
pub use programs::programs_among;
pub use python_package::imports_package;
pub(crate) use references::{UsedFile, files_used_by, references_in, without_comments};

use crate::compile::Instrumentation;
use crate::language::Assembly;
use crate::package::describe_missing;
use crate::paths::names_in;
use crate::spec::SpecKind;
use crate::{BuildError, Builder, Language, Languages, ProgramSpec};

/// The copy of a program that is built in place of the user's files.
#[derive(Clone, Default)]
pub(crate) struct SourceSet {
    /// The files of the copy, by relative path.
    pub files: BTreeMap<PathBuf, SourceFile>,
    /// The path in the copy of the entry point, or of a project's manifest.
    pub entry: PathBuf,
    /// Java's main class.
    pub class: String,
    /// The user's folder that the copy stands for.
    pub root: PathBuf,
    /// The user's file that `entry` is a copy of.
    pub original_entry: PathBuf,
    /// The user's name for each file that the compiler needs under another.
    pub renamed: BTreeMap<PathBuf, PathBuf>,
    /// The user's sources and headers.
    pub originals: Vec<PathBuf>,
    /// The user's files that were copied though no source names them by their path.
    pub implicit_files: Vec<PathBuf>,
    /// Files that are included by absolute path, and so are read where they lie.
    pub outside: BTreeSet<PathBuf>,
    /// The program comes from the language table, so it is known to be good.
    pub is_trial: bool,
    /// For a script that needs no change, its path in the working folder, where it runs among all
    /// its own files.
    pub in_place: Option<PathBuf>,
    /// The program starts from the working folder, so that a case's files can replace its own.
    pub runs_in_working_folder: bool,
    /// A folder that holds the entry point, and that Python must find by name.
    pub imported_folder: Option<PathBuf>,
    /// The entry point's dotted name, if Python must run it as a module of its package.
    pub module: Option<String>,
    /// The files of the copy that are the problem's, and not the solution's.
    pub included: Vec<PathBuf>,
    /// Further folders of the copy in which headers or modules are looked for.
    pub search_folders: Vec<PathBuf>,
    /// The problem's `library` folders, if the program uses any of their files.
    pub library_folders: Vec<PathBuf>,
    /// The jars or objects that the program is linked with, where they lie.
    pub libraries: Vec<PathBuf>,
    /// The names by which the problem starts a project's executables.
    pub called: Vec<String>,
    /// Present if the program is built for a memory check or with sanitizers.
    pub instrumentation: Option<Instrumentation>,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    pub content: Vec<u8>,
    /// The file is named on the compiler's command line.
    compiled: bool,
    /// The file is known, and not just guessed, to be part of the program.
    pub required: bool,
    /// The content was converted to UTF-8.
    converted: bool,
}

impl SourceFile {
    fn new(content: Vec<u8>, compiled: bool) -> Self {
        Self {
            content,
            compiled,
            required: false,
            converted: false,
        }
    }
}

/// Whether a Makefile or a Cargo.toml may decide a folder's language.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manifests {
    Use,
    Ignore,
}

impl SourceSet {
    /// Chooses the language and the files of the source or folder that `spec` names.
    pub(crate) fn choose(
        spec: &ProgramSpec,
        own: OwnFiles,
        builder: &Builder,
        manifests: Manifests,
    ) -> Result<(Language, Self), BuildError> {
        let folder = spec.own_folder();
        let stated = spec.entry_point.as_ref();
        let is_folder = matches!(spec.target, SpecKind::Folder { .. });
        let binary = spec.target.language().and_then(|it| it.binary.as_ref());
        let listed = match binary {
            Some(binary) => binary.needed_among(own.below(folder)),
            None if is_folder => own.below(folder),
            None => Vec::new(),
        };
        let (language, entry) = match (&spec.target, stated.zip(spec.target.language())) {
            (_, Some((stated, language))) => (language.clone(), stated.file.clone()),
            (SpecKind::Source { file, language }, _) => ((**language).clone(), file.clone()),
            _ => find_entry(spec, &listed, builder, manifests)?,
        };
        let language = spec.settings_of(&language);
        tracing::debug!(language.name, entry = %entry.display(), "chose the entry point");
        if language.assembly == Assembly::Scripts {
            let sources = scripts::sources(&language, folder, &entry, listed)?;
            return Ok((language, sources));
        }

        let named = Vec::from_iter(
            language
                .sources_named_by_build()
                .iter()
                .map(|it| folder.join(it)),
        );
        if let Some(missing) = named.iter().find(|path| !own.may_read(path)) {
            let others = names_in(folder, listed.iter().chain([&entry]));
            let missing = missing.strip_prefix(folder).unwrap_or(missing);
            return Err(
                BuildError::rejected(describe_missing(missing, &others)).in_language(&language)
            );
        }
        let mut gatherer = Gatherer::new(builder.languages, own, &language, folder);
        let required = stated.map_or(&[][..], |stated| &stated.required);
        gatherer.gather(
            &entry,
            &[required, &named].concat(),
            is_folder.then_some(&listed),
        )?;
        let mut sources = layout::arrange(&language, folder, &entry, gatherer.files);
        (sources.outside, sources.implicit_files) = (gatherer.outside, gatherer.beside);
        python_package::locate(&language, &entry, folder, &mut sources);
        if let Some(stated) = stated {
            sources.included = names_in(&sources.root, &stated.included);
            sources.search_folders = names_in(&sources.root, &stated.search_folders);
        }
        if language.is_project() {
            sources.called = Vec::from_iter(binary.map(|binary| binary.name.clone()));
            sources
                .called
                .extend(named_entry::called_stems(builder, spec));
        }
        if let Some(class) = stated.and_then(|stated| stated.class.clone()) {
            sources.class = class;
        }
        let reads_its_files = language.is_interpreted() || language.run.text.contains("{out}");
        // A script that runs from a copy can write beside itself, but can't reach above its folder.
        let sees_more = builder.level == Level::Off || !builder.allowed.is_empty();
        let is_copied = language.is_interpreted()
            && spec.is_solution
            && sources.root == folder
            && (!sees_more || sources.in_place.is_none() || !sources.included.is_empty());
        sources.runs_in_working_folder =
            is_copied || (reads_its_files && builder.shares_folder_with_case_files(spec));
        Ok((language, sources))
    }

    /// The further folders in which headers or modules are looked for.
    pub(crate) fn search_path(&self) -> Vec<PathBuf> {
        [&self.search_folders[..], &self.library_folders].concat()
    }

    /// The user's files that the build or the program reads.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let original = |name| self.root.join(self.renamed.get(name).unwrap_or(name));
        let others = self
            .outside
            .iter()
            .chain(&self.libraries)
            .chain(&self.implicit_files);
        self.files
            .keys()
            .map(original)
            .chain(others.cloned())
            .collect()
    }

    /// Adds a file that isn't named on the compiler's command line.
    pub(crate) fn add_file(&mut self, name: PathBuf, content: Vec<u8>) {
        self.files.insert(name, SourceFile::new(content, false));
    }

    /// Adds a source. A failed build is tried again without those that aren't `required`.
    pub(crate) fn add_source(&mut self, name: PathBuf, content: Vec<u8>, required: bool) {
        let source = SourceFile {
            required,
            ..SourceFile::new(content, true)
        };
        self.files.insert(name, source);
    }

    /// This copy without the sources that were only guessed at, if there are any.
    pub(crate) fn entry_alone(&self, language: &Language) -> Option<Self> {
        if language.is_interpreted() {
            return None;
        }
        let mut alone = self.clone();
        // If they were left in the copy, javac would find them by itself.
        (alone.files).retain(|path, file| !file.compiled || file.required || *path == self.entry);
        (alone.files.len() < self.files.len()).then_some(alone)
    }

    /// This copy with nothing left of the solution's code.
    pub(crate) fn included_alone(&self, languages: &Languages) -> Self {
        let mut alone = self.clone();
        for (path, file) in &mut alone.files {
            if languages.is_code(path) && self.is_solutions_own(path) {
                file.content.clear();
            }
        }
        alone
    }

    pub(crate) fn is_solutions_own(&self, name: &Path) -> bool {
        self.files.contains_key(name) && !self.included.iter().any(|it| it == name)
    }

    /// The language's program that prints "hello", if it has one.
    pub(crate) fn hello(language: &Language) -> Option<Self> {
        let by_extension = || Some(format!("Main.{}", language.extensions.first()?));
        let name = language.manifests.first().cloned().or_else(by_extension)?;
        let mut hello = Self::trial(&name, language.hello.as_ref()?);
        if language.assembly == Assembly::Cargo {
            let main = Self::trial("hello.rs", r#"fn main() { println!("hello"); }"#);
            hello.files.extend(main.files);
        }
        Some(hello)
    }

    /// A trial program of one file, which a script runs from the working folder as a student's
    /// does.
    pub(crate) fn probe(language: &Language, stem: &str, text: &str) -> Option<Self> {
        let mut probe = Self::trial(&format!("{stem}.{}", language.extensions.first()?), text);
        if language.is_interpreted() {
            probe.in_place = Some(probe.entry.clone());
        }
        Some(probe)
    }

    fn trial(name: &str, text: &str) -> Self {
        let file = SourceFile::new(text.into(), true);
        Self {
            files: BTreeMap::from([(name.into(), file)]),
            entry: name.into(),
            class: "Main".into(),
            is_trial: true,
            ..Self::default()
        }
    }

    /// The files to name on the compiler's command line, the entry point first.
    pub(crate) fn compiled(&self) -> impl Iterator<Item = &Path> {
        let others =
            (self.files.iter()).filter(|(path, file)| file.compiled && **path != self.entry);
        once(&*self.entry).chain(others.map(|(path, _)| &**path))
    }

    pub(crate) fn put_in(&self, sandbox: &mut Sandbox) -> Result<(), oj_sandbox::Error> {
        (self.files.iter()).try_for_each(|(path, file)| sandbox.put(path, &mut &file.content[..]))
    }
}

/// The language and the absolute entry point of a folder that holds `files`.
fn find_entry(
    spec: &ProgramSpec,
    files: &[PathBuf],
    builder: &Builder,
    manifests: Manifests,
) -> Result<(Language, PathBuf), BuildError> {
    let (table, folder, asked) = (builder.languages, spec.own_folder(), spec.target.language());
    let find = |manifests| {
        let mut names = names_in(folder, files);
        if manifests == Manifests::Ignore {
            names.retain(|name| !table.iter().any(|language| language.is_manifest(name)));
        }
        let (language, entry) = named_entry::of_folder(builder, spec, folder, &names, asked)?;
        Ok::<_, BuildError>((language, folder.join(entry)))
    };
    let found = find(manifests)?;
    let replaces = |language: &&Language| language.replaces_project(&found.0);
    let replacing = Vec::from_iter(table.iter().filter(replaces));
    if replacing.is_empty() || asked.is_some() || !spec.uses_overrides {
        return Ok(found);
    }
    // A student's Makefile must not go round the build that problem.toml prescribes.
    let needs_driver = |language: &&Language| {
        language.uses_problem_files() && files.iter().any(|file| language.owns(file))
    };
    match find(Manifests::Ignore) {
        Ok(plain) if plain.0.replaces_project(&found.0) => Ok(plain),
        Err(error) if replacing.iter().any(needs_driver) => Err(error),
        _ => Ok(found),
    }
}

/// A source's text as UTF-8. It is empty if the file can't be read or is too large.
pub(crate) fn text_of(path: &Path) -> String {
    to_utf8(&read_source(path)).into_owned()
}
