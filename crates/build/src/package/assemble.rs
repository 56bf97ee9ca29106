//! Makes one folder, in the cache, of a program and the files that its problem adds to it.

use std::path::{Path, PathBuf};

use grader_files::read_source;
use grader_model::{PackagedProgram, Problem, names_file};

use super::bundle::FileBundle;
use super::entry_point::AssembledFiles;
use super::included::Placed;
use super::{detect, names};
use crate::cache::CacheEntry;
use crate::language::Assembly;
use crate::paths::names_in;
use crate::sources::{Manifests, SourceSet, entry, named_entry};
use crate::spec::SpecKind;
use crate::user_paths::UserPaths;
use crate::{BuildError, Builder, Language, ProgramSpec, dependencies};

/// A program and its included files, as one folder in the cache.
pub(crate) struct Assembled {
    /// A spec that names the folder in the cache.
    pub spec: ProgramSpec,
    pub entry: CacheEntry,
    pub notice: Option<String>,
}

/// Assembles the program, and records in `paths` where its files came from. Gives nothing if it is
/// to be built where it lies.
pub(crate) fn assemble(
    builder: &Builder,
    spec: &ProgramSpec,
    paths: &mut UserPaths,
) -> Result<Option<Assembled>, BuildError> {
    let Some(problem) = builder.problem else {
        return Ok(None);
    };
    let bundle = match (&spec.packaged, spec.target.language()) {
        (Some(packaged), Some(language)) => Some(of_package(
            builder,
            problem,
            packaged,
            spec.settings_of(language),
        )?),
        _ if has_includes(problem, spec) || has_listed_includes(problem, spec) => {
            of_candidate(builder, problem, spec)?
        }
        _ => None,
    };
    let Some(mut bundle) = bundle else {
        return Ok(None);
    };
    if let Some(name) = bundle
        .start
        .as_ref()
        .and_then(|it| builder.required_name_for(spec, it))
    {
        bundle.rename_start(name);
    }
    if spec.is_solution {
        bundle.fit_to_driver(&problem.submission_rules);
    }
    let own = bundle.names();
    let own_contents = Vec::from_iter(own.iter().map(|name| blake3::hash(bundle.content(name))));
    let mut placed = Placed::default();
    if has_listed_includes(problem, spec) {
        if let Some((_, project)) = builder.included_project(spec.purpose) {
            bundle.language = project.clone();
        }
        placed = bundle.add_included(spec)?;
        check_driver_has_a_solution(builder, spec, &bundle.language, &own, &placed)?;
    }
    let (language, start) = (bundle.language.clone(), bundle.start.take());
    let mut included = match includes(problem, &language) {
        Some(folder) if spec.is_solution => bundle.add_package_folder(&folder)?,
        _ => Vec::new(),
    };
    included.extend(placed.names.iter().cloned());
    let is_replaced = |(name, content): &(&PathBuf, _)| {
        included.contains(name)
            && builder.languages.is_source(name)
            && blake3::hash(bundle.content(name)) != *content
    };
    let replaced = own.iter().zip(own_contents).filter(is_replaced);
    let replaced = Vec::from_iter(replaced.map(|(name, _)| name.clone()));
    let notice = (!replaced.is_empty() && spec.packaged.is_none()).then(|| {
        let whose = if problem.package.is_some() {
            "package"
        } else {
            "problem"
        };
        format!(
            "the {whose}'s included files replace the program's own {}",
            entry::list(&replaced)
        )
    });
    // A student's Makefile may give no program, and their sources are then built without it.
    let is_own_project = language.is_project()
        && spec.target.language().is_none()
        && problem.package.is_none()
        && builder.included_project(spec.purpose).is_none();
    let (entry, folder) = bundle.store()?;
    paths.add(&folder, spec.own_folder());
    if let (Some(start), Some(file)) = (&start, spec.target.path()) {
        paths.add(&folder.join(start), file);
    }
    let files = AssembledFiles {
        folder: &folder,
        language: &language,
        own: &own,
        included: &included,
        start,
        spec,
        placed,
    };
    let entry_point = files.entry_point(builder).map_err(|mut error| {
        if let BuildError::NoProgram { folder, .. } = &mut error {
            *folder = problem.shown(spec.target.path().unwrap_or(folder));
        }
        error
    })?;
    let spec = ProgramSpec {
        target: SpecKind::folder(&folder, (!is_own_project).then_some(language)),
        entry_point: Some(entry_point),
        ..spec.clone()
    };
    Ok(Some(Assembled {
        spec,
        entry,
        notice,
    }))
}

/// Refuses a solution that has nothing for the problem's included sources to call.
fn check_driver_has_a_solution(
    builder: &Builder,
    spec: &ProgramSpec,
    language: &Language,
    own: &[PathBuf],
    placed: &Placed,
) -> Result<(), BuildError> {
    let table = builder.languages;
    let mut code = own.to_vec();
    code.retain(|name| table.is_code(name));
    if !code.is_empty() && code.iter().all(|name| placed.names.contains(name)) {
        return Err(BuildError::rejected(format!(
            "the problem's own files replace {}, which leaves nothing of the solution; hand it in under another name",
            entry::list(&code)
        )));
    }
    let mut drivers = builder.drivers(spec.purpose);
    match drivers.next() {
        Some(driver) if placed.driver.is_none() && !language.is_project() => {
            Err(BuildError::rejected(format!(
                "the problem starts from its own {}, which can't call a program in {}",
                driver.name.display(),
                language.title
            )))
        }
        _ => Ok(()),
    }
}

/// The notice for a solution that isn't built, and so can't be given the package's included files.
pub(crate) fn notice_of_missing_includes(
    builder: &Builder,
    spec: &ProgramSpec,
    language: Option<&Language>,
) -> Result<Option<String>, BuildError> {
    let is_built = matches!(
        spec.target,
        SpecKind::Source { .. } | SpecKind::Folder { .. }
    );
    let Some(problem) = builder.problem else {
        return Ok(None);
    };
    if !is_built
        && spec.is_solution
        && let Some(driver) = builder.drivers(spec.purpose).next()
        && problem.package.is_none()
    {
        let driver = driver.name.display();
        return Ok(Some(format!(
            "this program runs as it is, since only a source file or a folder can be built with {driver}"
        )));
    }
    if is_built || matches!(spec.target, SpecKind::Grader) || !has_includes(problem, spec) {
        return Ok(None);
    }
    match language.and_then(|language| own_includes(problem, language)) {
        Some(folder) => Err(BuildError::usage(
            format!(
                "the package adds {} to every solution, and can't add it to a command",
                problem.shown(&folder).display()
            ),
            "name the source file or its folder",
        )),
        None => Ok(Some(
            "the package's included files go only with a source file or a folder, so this program \
             runs without them"
                .into(),
        )),
    }
}

fn has_includes(problem: &Problem, spec: &ProgramSpec) -> bool {
    spec.is_solution && problem.package.iter().any(|it| it.includes.is_some())
}

fn has_listed_includes(problem: &Problem, spec: &ProgramSpec) -> bool {
    spec.is_solution && problem.included(spec.purpose).next().is_some()
}

fn own_includes(problem: &Problem, language: &Language) -> Option<PathBuf> {
    let root = problem.package.as_ref()?.includes.as_ref()?;
    let allowed = problem.submission_rules.languages.as_deref();
    let listed = allowed.and_then(|codes| names::listed_as(language, codes));
    let codes = listed.into_iter().chain(names::codes_of(language));
    let mut folders = codes.map(|code| root.join(code));
    folders.find(|folder| folder.is_dir())
}

/// The folder of included files for a language: its own, or else the default one.
fn includes(problem: &Problem, language: &Language) -> Option<PathBuf> {
    let package = problem.package.as_ref()?;
    let default = package.includes.as_ref()?.join("default");
    let has_default = package.has_default_includes && default.is_dir();
    own_includes(problem, language).or(has_default.then_some(default))
}

/// The files of one of the package's own programs.
fn of_package<'a>(
    builder: &'a Builder,
    problem: &'a Problem,
    packaged: &PackagedProgram,
    language: Language,
) -> Result<FileBundle<'a>, BuildError> {
    let path = &packaged.path;
    let mut bundle;
    if !path.is_dir()
        && let Some((folder, name)) = path.parent().zip(path.file_name())
    {
        let start = match language.assembly {
            Assembly::Scripts => PathBuf::from(Language::RUN_SCRIPT),
            _ => name.into(),
        };
        bundle = FileBundle::new(builder, problem, folder, language);
        bundle.add_package_file(&start, path)?;
        bundle.start = Some(start);
    } else {
        bundle = FileBundle::new(builder, problem, path, language);
        bundle.add_package_folder(path)?;
    }
    for file in &packaged.other_files {
        bundle.add_package_file(file.file_name().unwrap_or_default().as_ref(), file)?;
    }
    bundle.add_headers()?;
    Ok(bundle)
}

/// A submission's own files. Absent if the problem has no included files for its language.
fn of_candidate<'a>(
    builder: &'a Builder,
    problem: &'a Problem,
    spec: &ProgramSpec,
) -> Result<Option<FileBundle<'a>>, BuildError> {
    let mut view = builder.shared_view.clone();
    view.show_program(spec, builder.languages, &builder.secrets);
    let (visible, folder) = (view.own_files(builder.level), spec.own_folder());
    let has_listed = has_listed_includes(problem, spec);
    match &spec.target {
        SpecKind::Source { file, language }
            if has_listed || includes(problem, language).is_some() =>
        {
            let (language, sources) = SourceSet::choose(spec, visible, builder, Manifests::Use)?;
            let mut bundle = FileBundle::new(builder, problem, folder, language);
            bundle.start = Some(sources.entry.file_name().unwrap_or_default().into());
            let (text, required) = (read_source(file), builder.required_files(spec));
            let is_required = |path: &Path| required.iter().any(|name| names_file(name, path));
            for path in visible.below(folder).iter().filter(|_| has_listed) {
                let name = path.file_name().unwrap_or_default().as_ref();
                let is_part = match builder.languages.is_code(path) {
                    true => is_required(path) && is_required(file),
                    false => is_required(path) || dependencies::names(&text, name, false, false),
                };
                if is_part {
                    bundle.put(path, bundle.read(path)?);
                }
            }
            for (name, file) in sources.files {
                bundle.put(&sources.root.join(name), file.content);
            }
            Ok(Some(bundle))
        }
        SpecKind::Folder { language, .. } => {
            let files = visible.below(folder);
            let language = language_of(problem, builder, spec, &files, language.as_deref())?;
            if !has_listed && includes(problem, &language).is_none() {
                return Ok(None);
            }
            let mut bundle = FileBundle::new(builder, problem, folder, language);
            for file in &files {
                bundle.put(file, bundle.read(file)?);
            }
            Ok(Some(bundle))
        }
        _ => Ok(None),
    }
}

/// The language of a submitted folder. Sources for which the package has files are built with
/// them, whatever a Makefile would do.
fn language_of(
    problem: &Problem,
    builder: &Builder,
    spec: &ProgramSpec,
    files: &[PathBuf],
    asked: Option<&Language>,
) -> Result<Language, BuildError> {
    let (table, folder) = (builder.languages, spec.own_folder());
    if let Some((_, project)) = builder.included_project(spec.purpose) {
        return Ok(project.clone());
    }
    let names = names_in(folder, files);
    let mut drivers = builder.drivers(spec.purpose).filter_map(|driver| {
        asked
            .filter(|it| it.owns(&driver.name))
            .or(table.of_source(&driver.name))
    });
    if let Some(language) = drivers.find(|it| {
        names.iter().any(|name| {
            it.owns(name) || (it.is_header(name) && !names.iter().any(|name| table.is_source(name)))
        })
    }) {
        return Ok(language.clone());
    }
    let mut sources = names.clone();
    sources.retain(|name| table.is_source(name));
    let plain = asked.filter(|language| !language.is_project());
    let of_sources = match entry::of_folder(folder, &sources, plain, builder) {
        Ok((language, _)) => Some(language),
        // Beside a driver, no file of its own need stand out.
        Err(_) => (plain.cloned()).or_else(|| detect::of_files(folder, files, false, table).ok()),
    };
    let has_files = |language: &Language| {
        let has_source = builder
            .included(spec.purpose)
            .any(|file| language.owns(&file.name));
        let has_manifest = names.iter().any(|name| table.project_of(name).is_some());
        own_includes(problem, language).is_some()
            || builder.has_driver_for(spec.purpose, language)
            || (has_source && !has_manifest)
    };
    match of_sources.filter(has_files) {
        Some(language) => Ok(language),
        None => Ok(named_entry::of_folder(builder, spec, folder, &names, asked)?.0),
    }
}
