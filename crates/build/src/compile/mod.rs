//! Builds a source or a folder: looks in the cache, and else compiles a copy in a sandbox.
//!
//! The compiler sees nothing of the user's but that copy and what the cache key covers, so a build
//! can't depend on a file that the key misses.

pub(crate) mod cargo;
mod compiler;
mod failure;
mod hints;
mod included;
mod instrumentation;
mod manual;
mod plan;
mod products;
pub(crate) mod warm;

use std::path::{Path, PathBuf};

use failure::{BuildFailure, StepError};
use grader_model::ManualCommands;
use instrumentation::may_compile_c;
pub(crate) use instrumentation::{Instrument, Instrumentation, build_instrumented};
use oj_sandbox::Bytes;
use plan::Plan;
pub(crate) use products::store_files;

use crate::cache::CacheEntry;
use crate::invocation::{CommandBuilder, joined};
use crate::language::Assembly;
use crate::language::template::{BuildValues, Word};

use crate::sources::{Manifests, SourceSet, libraries, shared, testlib};
use crate::spec::SpecKind;
use crate::{BuildError, Builder, Language, OwnSource, Program, ProgramSpec, own_code};

/// The most that is copied into a build, and the most that is kept of it.
pub(crate) const LARGEST_BUILD: Bytes = Bytes::mib(256);
/// Where a build puts its products, in its working folder.
pub(crate) const OUT: &str = ".out";
const EXECUTABLE: &str = "main";

/// The result of a build, or what stands in for it if a program needs none.
#[derive(Default)]
pub(crate) struct Build {
    pub language: Option<Language>,
    /// The command that runs the program.
    pub command: Vec<Word>,
    pub entry: Option<CacheEntry>,
    /// The user's files that hold the program's code.
    pub sources: Vec<PathBuf>,
    /// Further files that the program reads though no source names them by their path.
    pub implicit_files: Vec<PathBuf>,
    /// Pairs of a path in the cache and the user's path that it stands for.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// The command expects the program's files in the working folder.
    pub runs_in_working_folder: bool,
    /// The name that the build gives the program, by which a shell line starts it.
    pub name: Option<PathBuf>,
    /// The entry point of a script, if the command finds it in the working folder.
    pub script: Option<PathBuf>,
    /// Java's main class.
    pub class: Option<String>,
    pub manual: Option<ManualCommands>,
    pub notices: Vec<String>,
    /// The build's key in the cache.
    pub key: Option<blake3::Hash>,
    /// The user's files whose lines a crash may name.
    pub own_files: Vec<PathBuf>,
    /// Present if the problem has checks.
    pub own_code: Option<Vec<OwnSource>>,
}

/// Builds the source or folder that `spec` names, and adds what the result needs to `run`.
pub(crate) fn build(
    builder: &Builder,
    spec: &ProgramSpec,
    instrumentation: Option<Instrumentation>,
    run: &mut CommandBuilder,
    on_build: &dyn Fn(&Language),
) -> Result<Build, BuildError> {
    let view = run.view.clone();
    let own = view.own_files(builder.level);
    let choose = |manifests| {
        let (language, mut sources) = SourceSet::choose(spec, own, builder, manifests)?;
        testlib::supply(builder, spec, &language, &mut sources);
        libraries::supply(builder, spec, own, &language, &mut sources);
        shared::supply(builder, own, &language, &mut sources);
        builder.note_inputs(sources.inputs());
        sources.instrumentation =
            instrumentation.filter(|_| may_compile_c(builder, &language, &sources));
        Ok::<_, BuildError>((language, sources))
    };
    let (language, sources) = choose(Manifests::Use)?;
    let make_was_guessed = language.assembly == Assembly::Make
        && matches!(spec.target, SpecKind::Folder { language: None, .. });
    let first = try_build(builder, &language, &sources, run, on_build);
    if let Err(StepError::Failed { error, .. }) = &first
        && !spec.of_problem
        && !sources.included.is_empty()
        && let Some(fault) = included::fault(builder, spec, &language, &sources, &error.log)
    {
        return Err(fault);
    }
    // A Makefile may be for another machine or only for tests, and the sources are still a program.
    if let Err(StepError::Failed { failure, .. }) = &first
        && make_was_guessed
        && !failure.is_over_limit()
        && let Ok((plain, sources)) = choose(Manifests::Ignore)
    {
        tracing::debug!(%failure, "building the sources without the Makefile");
        match try_build(builder, &plain, &sources, run, on_build) {
            Ok(mut build) => {
                build.notices.push(format!(
                    "the Makefile gave no program, so the sources were built as {}",
                    plain.title
                ));
                return Ok(build);
            }
            Err(error) if *failure == BuildFailure::NoExecutable => {
                return Err(error.into_build_error(&plain));
            }
            Err(_) => {}
        }
    }
    first.map_err(|error| error.into_build_error(&language))
}

/// Builds a program whose text comes from the language table, such as the hello program.
pub(crate) fn build_trial(
    builder: &Builder,
    language: &Language,
    sources: SourceSet,
) -> Result<Program, BuildError> {
    let mut run = CommandBuilder::new(builder);
    let build = build_sources(builder, language, &sources, &mut run, &|_| {})?;
    Ok(Program::new(builder, build, run))
}

/// Builds sources that have been chosen already, and adds what the result needs to `run`.
pub(crate) fn build_sources(
    builder: &Builder,
    language: &Language,
    sources: &SourceSet,
    run: &mut CommandBuilder,
    on_build: &dyn Fn(&Language),
) -> Result<Build, BuildError> {
    let build = try_build(builder, language, sources, run, on_build);
    build.map_err(|error| error.into_build_error(language))
}

fn try_build(
    builder: &Builder,
    language: &Language,
    sources: &SourceSet,
    run: &mut CommandBuilder,
    on_build: &dyn Fn(&Language),
) -> Result<Build, StepError> {
    let plan = Plan::new(builder, language, sources)?;
    plan.share_tools(run)?;
    let entry = match builder.cache.find(&plan.key.hash()) {
        Some(entry) => entry,
        None => {
            on_build(language);
            plan.compile()?
        }
    };
    run.view.reveal(&entry.files, &builder.secrets);
    if let Some(instrumentation) = sources.instrumentation {
        instrumentation.prepare_run(run);
    }
    if language.assembly == Assembly::Scripts {
        run.view.show_cached(&entry.files, &entry.files);
    }
    let exe = entry.files.join(&entry.manifest.executable);
    run.use_libraries_beside(&exe);

    let (out, source_folder) = match sources.runs_in_working_folder {
        true => (Path::new("."), Path::new("")),
        false => (&*entry.files, &*entry.files),
    };
    let files = match &sources.in_place {
        Some(original) => vec![original.clone()],
        None => Vec::from_iter(sources.compiled().map(|path| source_folder.join(path))),
    };
    let values = BuildValues {
        sources: files.iter().map(AsRef::as_ref).collect(),
        out,
        exe: &exe,
        class: &sources.class,
    };
    let (mut command, _) = plan.expand(&language.run, &values, run)?;
    if language.assembly == Assembly::Java {
        run.use_jars(".", &sources.libraries);
        plan::add_to_class_path(&mut command, &sources.libraries);
    }
    if language.is_interpreted()
        && (sources.imported_folder.is_some() || !sources.search_path().is_empty())
    {
        run.view.linked.clone_from(&sources.imported_folder);
        run.set_literal("PYTHONPATH", joined(".".as_ref(), &sources.search_path()));
    }
    if let Some(module) = &sources.module {
        command.splice(1.., ["-m", module].map(|word| Word::Literal(word.into())));
    }
    let name = match language.is_project() {
        true => entry.manifest.executable.file_name(),
        false => sources.original_entry.file_stem(),
    };
    let by_hand = match language.is_project() {
        true => Some(&*entry.manifest.executable),
        false => name.map(Path::new),
    };
    let manual = by_hand.map(|path| manual::commands(language, sources, path));
    let name = name.map(Into::into);
    let script = (language.is_interpreted() && files[0].is_relative()).then(|| files[0].clone());

    let own_code = builder
        .has_checks()
        .then(|| own_code::of_build(builder.languages, language, sources, &exe));
    let mut copies = vec![(entry.files.clone(), sources.root.clone())];
    if language.run.text.contains("{exe}") && !language.is_project() {
        copies.push((exe, sources.original_entry.clone()));
    }
    let mut implicit_files = sources.implicit_files.clone();
    implicit_files.extend(builder.files_behind_commands(language));
    let mut own_files = sources.inputs();
    own_files.retain(|path| language.is_code(path) || builder.languages.is_code(path));
    own_files.retain(|path| {
        sources
            .included
            .iter()
            .all(|name| sources.root.join(name) != *path)
    });
    Ok(Build {
        key: Some(plan.key.hash()),
        own_files,
        language: Some(language.clone()),
        command,
        entry: Some(entry),
        sources: sources.originals.clone(),
        implicit_files,
        copies,
        runs_in_working_folder: sources.runs_in_working_folder,
        name,
        script,
        manual,
        class: (language.assembly == Assembly::Java).then(|| sources.class.clone()),
        notices: Vec::new(),
        own_code,
    })
}
