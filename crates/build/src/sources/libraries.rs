//! What a program is linked with besides its sources: jars, classes, objects and Java's resources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use grader_files::{is_one_of, read_source};

use super::java::JavaUnit;
use super::{OwnFiles, SourceFile, SourceSet};
use crate::compile::OUT;
use crate::language::Assembly;
use crate::paths::{is_shared_library, names_in};
use crate::pattern::regex;
use crate::spec::SpecKind;
use crate::{Builder, Language, ProgramSpec};

pub(super) fn has_extension(path: &Path, list: &str) -> bool {
    (path.extension()).is_some_and(|found| is_one_of(found.as_encoded_bytes(), list))
}

/// Whether a file is compiled code that a program may be linked with.
pub(crate) fn is_library(path: &Path) -> bool {
    has_extension(path, "a class jar o") || is_shared_library(path)
}

/// Whether a submitted file is a library that Java programs have on their class path. A jar
/// elsewhere is more likely an old build of the program itself.
pub fn is_own_jar(name: &Path) -> bool {
    let is_lib = |folder: &Path| folder.ends_with("lib") || folder.ends_with("libs");
    has_extension(name, "jar") && name.parent().is_some_and(is_lib)
}

/// The included jars, and then those among the files of the program in `folder`.
pub(crate) fn jars(builder: &Builder, spec: &ProgramSpec, own: OwnFiles) -> Vec<PathBuf> {
    let included = builder.included(spec.purpose).filter(|_| spec.is_solution);
    let mut jars = Vec::from_iter(included.map(|file| file.path.clone()));
    jars.retain(|path| has_extension(path, "jar"));
    jars.extend(
        own.below(spec.own_folder())
            .into_iter()
            .filter(|it| is_own_jar(it)),
    );
    jars
}

/// Adds the libraries that suit `language` to the copy.
pub(crate) fn supply(
    builder: &Builder,
    spec: &ProgramSpec,
    own: OwnFiles,
    language: &Language,
    sources: &mut SourceSet,
) {
    if language.assembly == Assembly::Java {
        sources.libraries = jars(builder, spec, own);
        add_resources(builder, spec, own, sources);
    }
    let included = builder.included(spec.purpose).filter(|_| spec.is_solution);
    for file in included.filter(|file| is_library(&file.name)) {
        let name = match language.assembly {
            Assembly::Linked if !has_extension(&file.name, "class jar") => {
                sources.libraries.push(file.path.clone());
                continue;
            }
            Assembly::Java if has_extension(&file.name, "class") => {
                Path::new(OUT).join(&file.short_name)
            }
            _ if language.is_project() => builder.name_in_project(file, spec.purpose).into(),
            _ => continue,
        };
        (sources.files).insert(name, SourceFile::new(read_source(&file.path), false));
    }
}

/// Puts the data among a Java program's sources beside its classes, as IDEs do, if it loads any.
fn add_resources(builder: &Builder, spec: &ProgramSpec, own: OwnFiles, sources: &mut SourceSet) {
    let texts = sources
        .files
        .iter()
        .map(|(name, file)| (name, String::from_utf8_lossy(&file.content)));
    let texts = Vec::from_iter(texts);
    if !texts
        .iter()
        .any(|(_, text)| regex!(r"[gG]et(?:System)?Resource|ResourceBundle").is_match(text))
    {
        return;
    }
    // Each pair is a folder of sources, and where in the class path its files belong.
    let mut places = BTreeSet::new();
    for (name, text) in &texts {
        let package = PathBuf::from(
            JavaUnit::parse(text)
                .package
                .unwrap_or_default()
                .replace('.', "/"),
        );
        let folder = name.parent().unwrap_or(name);
        places.insert(match folder.ancestors().nth(package.iter().count()) {
            Some(root) if folder.ends_with(&package) => (root.to_owned(), PathBuf::new()),
            _ => (folder.to_owned(), package),
        });
    }
    let mut names = names_in(&sources.root, &own.below(spec.own_folder()));
    names.retain(|name| !builder.languages.is_code(name) && !is_library(name));
    if !matches!(spec.target, SpecKind::Folder { .. }) {
        let stem = |name: &Path| {
            name.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        names.retain(|name| texts.iter().any(|(_, text)| text.contains(&stem(name))));
    }
    let folders = names.iter().flat_map(|name| name.ancestors().skip(1));
    let folders = folders.filter(|it| it.ends_with("resources") || it.ends_with("res"));
    places.extend(folders.map(|folder| (folder.to_owned(), PathBuf::new())));
    for (folder, package) in places {
        for name in &names {
            if let Ok(inside) = name.strip_prefix(&folder) {
                let file = SourceFile::new(read_source(&sources.root.join(name)), false);
                (sources.files).insert(Path::new(OUT).join(&package).join(inside), file);
            }
        }
    }
}
