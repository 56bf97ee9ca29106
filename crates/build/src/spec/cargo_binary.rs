//! A Rust source that is one binary of a Cargo package, such as `src/bin/a.rs`.

use std::path::{Path, PathBuf};

use grader_files::resolved;
use toml::{Table, Value};

use crate::paths::entries;
use crate::pattern::regex;
use crate::sources::text_of;
use crate::spec::SpecKind;
use crate::view::is_shared_folder;
use crate::{Language, Languages};

#[derive(Clone, Debug)]
pub(crate) struct CargoBinary {
    pub name: String,
    pub source: PathBuf,
    /// The sources of the package's other binaries that Cargo won't miss.
    others: Vec<PathBuf>,
}

/// The package with only this binary to build, if `target` is a binary that rustc alone may not build.
pub(crate) fn as_cargo_binary(target: &SpecKind, languages: &Languages) -> Option<SpecKind> {
    let SpecKind::Source { file, language } = target else {
        return None;
    };
    if language.name != "rust" || language.is_customised() {
        return None;
    }
    let folder = file
        .ancestors()
        .find(|folder| folder.join("Cargo.toml").is_file())?;
    let manifest = text_of(&folder.join("Cargo.toml")).parse::<Table>().ok()?;
    let mut binaries = binaries(folder, &manifest)?;
    let own = binaries.remove(binaries.iter().position(|it| it.source == *file)?);
    if is_shared_folder(folder) || !needs_cargo(&text_of(file), &manifest) {
        return None;
    }
    binaries.retain(|other| !other.must_exist);
    let binary = CargoBinary {
        name: own.name,
        source: own.source,
        others: binaries.into_iter().map(|it| it.source).collect(),
    };
    let cargo = languages.named("cargo").ok()?;
    let language = Language {
        binary: Some(binary),
        time: cargo.time.or(language.time),
        memory: cargo.memory.or(language.memory),
        ..cargo.clone()
    };
    Some(SpecKind::folder(folder, Some(language)))
}

struct Target {
    name: String,
    source: PathBuf,
    /// The manifest declares the binary with no path, so Cargo fails unless it finds the source.
    must_exist: bool,
}

/// The binaries that the manifest declares, and those that Cargo finds by itself.
fn binaries(folder: &Path, manifest: &Table) -> Option<Vec<Target>> {
    let package = manifest.get("package")?.get("name")?.as_str()?;
    let mut found = vec![(package.to_owned(), folder.join("src/main.rs"))];
    for path in entries(&folder.join("src/bin")).map(|entry| entry.path()) {
        let name = path.file_stem()?.to_string_lossy().into_owned();
        found.push((
            name,
            if path.is_dir() {
                path.join("main.rs")
            } else {
                path
            },
        ));
    }
    let mut targets = Vec::from_iter(found.into_iter().map(|(name, source)| Target {
        name,
        source,
        must_exist: false,
    }));
    for declared in manifest
        .get("bin")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
    {
        let name = declared.get("name")?.as_str()?.to_owned();
        match declared.get("path").and_then(Value::as_str) {
            Some(path) => {
                let source = resolved(&folder.join(path));
                targets.retain(|other| other.source != source && other.name != name);
                targets.push(Target {
                    name,
                    source,
                    must_exist: false,
                });
            }
            None => targets
                .iter_mut()
                .for_each(|it| it.must_exist |= it.name == name),
        }
    }
    Some(targets)
}

/// Whether a binary has modules, names one of its package's libraries, or is in an edition after 2021.
fn needs_cargo(code: &str, manifest: &Table) -> bool {
    let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let by_target = manifest
        .get("target")
        .and_then(Value::as_table)
        .into_iter()
        .flat_map(Table::values);
    let tables = by_target
        .map(|it| it.get("dependencies"))
        .chain([manifest.get("dependencies")]);
    let dependencies = tables
        .flatten()
        .filter_map(Value::as_table)
        .flat_map(Table::keys);
    let own = text("lib", "name").or(text("package", "name"));
    let names = Vec::from_iter(
        dependencies
            .map(String::as_str)
            .chain(own)
            .map(|name| name.replace('-', "_")),
    );
    let mut paths = regex!(r"(\w+)\s*::|\b(?:use|crate)\s+(\w+)").captures_iter(code);
    let edition = manifest
        .get("package")
        .and_then(|package| package.get("edition"));
    paths.any(|found| {
        found
            .iter()
            .flatten()
            .any(|word| names.iter().any(|name| name == word.as_str()))
    }) || regex!(r"\bmod\s+\w+\s*;|\binclude\w*!|\benv!").is_match(code)
        || edition.is_some_and(|edition| edition.as_str().is_none_or(|year| year > "2021"))
}

impl CargoBinary {
    /// Leaves out the other binaries and the data that this one's code doesn't name, so that a change
    /// to them rebuilds nothing.
    pub(crate) fn needed_among(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let has_build_script = files.iter().any(|file| file.ends_with("build.rs"));
        let is_rust = |file: &Path| file.extension().is_some_and(|it| it == "rs");
        let (mut needed, mut rest): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
            let is_manifest = file.ends_with("Cargo.toml") || file.ends_with("Cargo.lock");
            !self.others.contains(file) && (has_build_script || is_manifest || is_rust(file))
        });
        let mut next = 0;
        while let Some(file) = needed.get(next) {
            let code = if is_rust(file) {
                text_of(file)
            } else {
                String::new()
            };
            needed.extend(rest.extract_if(.., |other| {
                let name = other.file_name().unwrap_or_default().to_string_lossy();
                code.contains(&format!("{name}\""))
                    || code.contains(&format!("mod {};", name.trim_end_matches(".rs")))
            }));
            next += 1;
        }
        needed.sort();
        needed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_is_needed_only_for_libraries_modules_and_new_editions() {
        let manifest = |edition: &str| {
            format!("package = {{ name = 'my-lib', edition = '{edition}' }}\ndependencies.proconio = '1'").parse().unwrap()
        };
        for code in [
            "use proconio::input;",
            "extern crate proconio;",
            "fn main() { my_lib::f() }",
            "mod util;",
        ] {
            assert!(needs_cargo(code, &manifest("2021")), "{code}");
        }
        assert!(!needs_cargo(
            "use std::io; // as in proconio",
            &manifest("2018")
        ));
        assert!(needs_cargo("fn main() {}", &manifest("2024")));
    }
}
