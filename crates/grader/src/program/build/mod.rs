//! Builds a source or a folder: choose its files, look in the cache, and else compile a copy.
//!
//! The compiler sees nothing of the user's but that copy and what the key names, so a build can't
//! depend on a file that the key misses.

mod compile;
mod encoding;
mod entry;
mod java;
mod products;
mod references;
mod sources;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(super) use products::is_shared_library;
pub(super) use sources::Sources;

use super::cache::Entry;
use super::language::Assembly;
use super::template::{self, BuildValues, Word};
use super::workshop::Draft;
use super::{Invocation, Language, ProgramError, Spec, Workshop, arguments};

/// Where a build puts its products, in its working folder.
const OUT: &str = ".out";
const EXECUTABLE: &str = "main";
/// How much of `--allow-read` we hash. Beyond it, we build afresh each time.
const MOST_HASHED: u64 = 32 << 20;

pub(super) struct Built {
    pub language: Language,
    /// The command that runs it.
    pub run: Vec<Word>,
    pub entry: Option<Entry>,
    /// The files that hold its code.
    pub sources: Vec<PathBuf>,
}

pub(super) fn build(
    workshop: &Workshop,
    spec: &Spec,
    run: &mut Draft,
    on_build: &dyn Fn(&Language),
) -> Result<Built, ProgramError> {
    let (language, sources) = Sources::choose(spec, &run.view, workshop)?;
    build_sources(workshop, language, sources, run, on_build)
}

/// Adds what the result needs to `run`.
pub(super) fn build_sources(
    workshop: &Workshop,
    language: Language,
    sources: Sources,
    run: &mut Draft,
    on_build: &dyn Fn(&Language),
) -> Result<Built, ProgramError> {
    let plan = Plan::new(workshop, &language, &sources, Some(run))?;
    let entry = match workshop.cache.find(&plan.key) {
        Some(entry) => entry,
        None => {
            on_build(&language);
            compile::compile(workshop, &language, &sources, &plan)?
        }
    };
    run.view.reveal(&entry.files, &workshop.secrets);
    let exe = entry.files.join(&entry.manifest.executable);
    run.use_libraries_beside(&exe);
    let copies: Vec<_> = sources
        .compiled()
        .map(|path| entry.files.join(path))
        .collect();
    let source = match sources.in_place() {
        Some(original) => original.to_owned(),
        None => entry.files.join(&sources.entry),
    };
    let values = BuildValues {
        source: &source,
        sources: if sources.in_place().is_some() {
            vec![&source]
        } else {
            copies.iter().map(AsRef::as_ref).collect()
        },
        out: &entry.files,
        exe: &exe,
        class: &sources.class,
    };
    let (words, _) = command(workshop, &language, &language.run, &values, run)?;
    // What was compiled says more than its source, of which a part may be for local use only.
    let code = match language.is_interpreted() {
        true => sources.originals,
        false => walkdir::WalkDir::new(&entry.files)
            .into_iter()
            .flatten()
            .map(|e| e.into_path())
            .collect(),
    };
    Ok(Built {
        language,
        run: words,
        entry: Some(entry),
        sources: code,
    })
}

/// A build, ready to be looked up or run.
struct Plan {
    /// Absent if the language has no build command.
    invocation: Option<Invocation>,
    key: blake3::Hash,
}

impl Plan {
    fn new(
        workshop: &Workshop,
        language: &Language,
        sources: &Sources,
        mut run: Option<&mut Draft>,
    ) -> Result<Self, ProgramError> {
        let mut key = Key::default();
        key.add(format!(
            "{} {} {:?}",
            workshop.level,
            language.run,
            sources.in_place().is_some()
        ));
        for (path, file) in &sources.files {
            key.add(path.as_os_str().as_encoded_bytes());
            key.add(&file.content);
        }
        let Some(build) = &language.build else {
            return Ok(Self {
                invocation: None,
                key: key.0.finalize(),
            });
        };
        let mut draft = workshop.draft();
        let exe = Path::new(OUT).join(EXECUTABLE);
        let values = BuildValues {
            source: &sources.entry,
            sources: sources.compiled().collect(),
            out: OUT.as_ref(),
            exe: &exe,
            class: &sources.class,
        };
        let (words, named) = command(workshop, language, build, &values, &mut draft)?;
        for tool in &language.tools {
            draft.use_tool(tool.as_ref(), true)?;
        }
        if let Some(run) = run.as_mut().filter(|_| !language.is_interpreted()) {
            // What a compiler links against, such as conda's libstdc++, lies in its prefix.
            let compiler = template::split(build).swap_remove(0);
            let _ = run.use_tool(&compiler, language.customised_in.is_none());
        }
        if language.assembly == Assembly::Make {
            let makefile = &sources.files[&sources.entry].content;
            draft.use_tools_named_in(makefile);
            run.into_iter()
                .for_each(|run| run.use_tools_named_in(makefile));
            let _ = draft.use_tool("g++".as_ref(), true);
        }
        for store in compile::cargo_stores(language) {
            draft.view.show(&store, &workshop.secrets);
        }
        for path in &sources.outside {
            draft.view.show(path, &workshop.secrets);
        }
        for path in workshop
            .allowed
            .iter()
            .chain(&sources.outside)
            .chain(&named)
        {
            key.add_tree(path);
        }
        key.add(format!(
            "{:?} {:?} {:?}",
            draft.stamps, language.build_time, language.build_memory
        ));
        let invocation = draft.finish(words, Some(language));
        let env = invocation.env.iter().filter(|(name, _)| *name != "PATH");
        key.add(format!(
            "{:?} {:?}",
            invocation.args,
            env.collect::<Vec<_>>()
        ));
        Ok(Self {
            invocation: Some(invocation),
            key: key.0.finalize(),
        })
    }
}

/// The words of one of a language's commands, and the problem's files that it names.
fn command(
    workshop: &Workshop,
    language: &Language,
    command: &str,
    values: &BuildValues,
    draft: &mut Draft,
) -> Result<(Vec<Word>, Vec<PathBuf>), ProgramError> {
    let mut words = template::split(command);
    let mut named = Vec::new();
    if let Some(folder) = &language.customised_in {
        let is_path = |index, word: &OsString| match index {
            0 => word.as_encoded_bytes().contains(&b'/'),
            // By "." a command means the copy of the sources.
            _ => !["-I.", "-L.", "."].iter().any(|here| word == here),
        };
        for (_, word) in words
            .iter_mut()
            .enumerate()
            .filter(|(index, word)| is_path(*index, word))
        {
            named.extend(
                arguments::paths_in(word, folder)
                    .into_iter()
                    .map(|found| found.path),
            );
            *word = arguments::relocate(word, folder, false);
        }
        named.retain(|path| !super::view::is_system(path));
        named
            .iter()
            .for_each(|path| draft.view.show(path, &workshop.secrets));
    }
    let starts_with_tool = !words[0].as_encoded_bytes().contains(&b'{');
    let mut expanded = values.expand(&words);
    if starts_with_tool {
        let tool = draft.use_tool(&words[0], language.customised_in.is_none())?;
        expanded.splice(..1, tool);
    }
    Ok((expanded, named))
}

#[derive(Default)]
struct Key(blake3::Hasher);

impl Key {
    fn add(&mut self, part: impl AsRef<[u8]>) {
        let part = part.as_ref();
        self.0
            .update(&(part.len() as u64).to_le_bytes())
            .update(part);
    }

    fn add_tree(&mut self, root: &Path) {
        let mut budget = MOST_HASHED;
        for entry in walkdir::WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            let size = entry.metadata().map_or(0, |file| file.len());
            let Some(left) = budget.checked_sub(size.max(4096)) else {
                return self.add(format!(
                    "{:?} {}",
                    std::time::SystemTime::now(),
                    std::process::id()
                ));
            };
            budget = left;
            self.add(entry.path().as_os_str().as_encoded_bytes());
            if entry.path().is_file() {
                self.add(std::fs::read(entry.path()).unwrap_or_default());
            }
        }
    }
}
