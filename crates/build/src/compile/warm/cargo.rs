//! A Cargo package's downloaded dependencies, compiled once for all its binaries and all their edits.
//!
//! They are built for a copy of the package whose code is empty. Each real build starts with links to
//! those products, which Cargo then finds up to date.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use grader_files::Key;
use oj_sandbox::{Command, Level, Sandbox};

use super::Attempt;
use super::prepared::{Maker, Recipe, keep_file};
use crate::compile::failure::{BuildFailure, StepError};
use crate::compile::{OUT, Plan};
use crate::invocation::CommandSpec;
use crate::paths::names_in;
use crate::pattern::regex;
use crate::sources::SourceSet;

pub(super) fn build(plan: &Plan, invocation: &CommandSpec) -> Attempt {
    // Cargo records the path of its working folder, which only this level keeps the same.
    let (Some(binary), Level::Namespaces) = (&plan.language.binary, plan.builder.level) else {
        return Attempt::NotMade;
    };
    let Some(blank) = without_code(plan.sources) else {
        return Attempt::NotMade;
    };
    let own = own_packages(&blank);
    let mut key = Key::default();
    for (name, file) in &blank.files {
        key.add(name.as_os_str().as_encoded_bytes())
            .add(&file.content);
    }
    let name_the_package = |_: &mut Sandbox, command: &mut Command| {
        command.args.extend(
            plan.language
                .member
                .iter()
                .map(|member| format!("--package={member}").into()),
        );
        command.args.push("--lib".into());
        Ok(())
    };
    let make = |maker: &Maker| {
        let step = format!("dependencies {:?}", plan.language.member);
        maker.step(&step, &name_the_package, |sandbox, folder| {
            keep_dependencies(sandbox, &own, folder)
        })
    };
    let recipe = Recipe {
        name: format!("Cargo's dependencies {}", key.finish()),
        due_at: 1,
        is_worth_waiting_for: true,
        sources: &|| Some(blank.clone()),
        find_or_make: &make,
    };
    let Some(entry) = plan.prepared(&recipe) else {
        return Attempt::NotMade;
    };
    tracing::debug!(binary.name, "building on compiled dependencies");
    let link_products = |sandbox: &mut Sandbox, _: &mut Command| {
        let names = names_in(&entry.files, &all_files(&entry.files));
        names
            .iter()
            .try_for_each(|name| sandbox.link(&Path::new(OUT).join(name), &entry.files.join(name)))
    };
    plan.attempt_with(invocation, &entry, &link_products, |result| match &result {
        Err(StepError::Failed { failure, error })
            if *failure == BuildFailure::Rejected && is_about_sources(&error.log) =>
        {
            Attempt::Decided(result)
        }
        _ => Attempt::of(result),
    })
}

/// The manifests and the lock file, with an empty library for each package. Gives `None` if a manifest
/// is no valid TOML.
fn without_code(sources: &SourceSet) -> Option<SourceSet> {
    let mut blank = SourceSet {
        entry: sources.entry.clone(),
        is_trial: true,
        ..SourceSet::default()
    };
    for (name, file) in &sources.files {
        if name.ends_with("Cargo.lock") {
            blank.add_file(name.clone(), file.content.clone());
        } else if name.ends_with("Cargo.toml") {
            let mut manifest = str::from_utf8(&file.content)
                .ok()?
                .parse::<toml::Table>()
                .ok()?;
            // Targets have no bearing on dependencies, so a new binary needs no new build of them.
            manifest
                .retain(|table, _| !["bin", "lib", "example", "test", "bench"].contains(&table));
            if let Some(package) = manifest
                .get_mut("package")
                .and_then(toml::Value::as_table_mut)
            {
                package.retain(|key, _| !["metadata", "build", "default-run"].contains(&key));
                blank.add_file(name.with_file_name("src/lib.rs"), Vec::new());
            }
            blank.add_file(name.clone(), manifest.to_string().into());
        }
    }
    Some(blank)
}

/// The names of the packages in the copy.
fn own_packages(sources: &SourceSet) -> Vec<String> {
    let name = |content: &[u8]| {
        let manifest = str::from_utf8(content).ok()?.parse::<toml::Table>().ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    };
    let manifests = sources
        .files
        .iter()
        .filter(|(name, _)| name.ends_with("Cargo.toml"));
    manifests
        .filter_map(|(_, file)| name(&file.content))
        .collect()
}

/// Keeps the products of every package but the `own` ones. Their names all hold their unit's hash.
fn keep_dependencies(sandbox: &Sandbox, own: &[String], folder: &Path) -> io::Result<()> {
    let files = sandbox.files().map_err(io::Error::other)?;
    let names = names_in(OUT.as_ref(), &files);
    let units = names.iter().filter_map(|name| {
        name.strip_prefix("release/.fingerprint")
            .ok()?
            .iter()
            .next()?
            .to_str()?
            .rsplit_once('-')
    });
    let hashes = BTreeSet::from_iter(
        units
            .filter(|(package, _)| own.iter().all(|it| it != package))
            .map(|(_, hash)| hash),
    );
    // Cargo rebuilds whatever is older than one of its dependencies.
    let now = SystemTime::now();
    for name in &names {
        if hashes
            .iter()
            .any(|hash| name.to_string_lossy().contains(hash))
        {
            keep_file(sandbox, &Path::new(OUT).join(name), &folder.join(name))?;
            File::open(folder.join(name))?.set_modified(now)?;
        }
    }
    Ok(())
}

fn all_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// Whether the compiler has rejected one of the program's own lines, as it would in a cold build too.
fn is_about_sources(log: &[u8]) -> bool {
    let log = String::from_utf8_lossy(log);
    regex!(r"(?m)^error.*\n +--> [^/]").is_match(&log)
        && !regex!(r"can't find crate|can't find `|E046\d|E0514|E0786|Read-only|Permission denied")
            .is_match(&log)
}
