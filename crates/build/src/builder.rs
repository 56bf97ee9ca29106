//! Turns specs into programs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use grader_files::from_current_folder;
use grader_model::{Case, FileSet, Problem, Purpose};
use oj_sandbox::Level;

use crate::compile::warm::WarmBuilds;
use crate::compile::{self, Build, Instrument};
use crate::invocation::{CommandBuilder, read_script};
use crate::language::template::Word;
use crate::language::{Language, Languages};
use crate::paths::{files_at, names_in};
use crate::shell::{self, Shell};
use crate::sources::{entry, libraries};
use crate::spec::{SpecKind, arguments};
use crate::unit::Loaded;
use crate::user_paths::UserPaths;
use crate::view::View;
use crate::working_folder::{Overlay, WorkingFolder};
use crate::{BuildError, Cache, Explanation, Program, ProgramSpec, Secrets, package};

/// This variable tells the running executable that a problem has started it as `grader`. It may be a test harness.
pub const AS_GRADER: &str = "GRADER_AS_COMMAND";

/// Prepares programs for one problem and one sandbox level.
pub struct Builder<'a> {
    pub level: Level,
    pub languages: &'a Languages,
    pub cache: Cache,
    /// Whether every compiler and program starts afresh, with nothing prepared ahead.
    pub cold: bool,
    /// The problem's package may have files for programs, and rules for building them.
    pub(crate) problem: Option<&'a Problem>,
    pub(crate) secrets: Secrets,
    /// The paths that `--allow-read` opens.
    pub(crate) allowed: Vec<PathBuf>,
    pub(crate) interrupted: fn() -> bool,
    /// What every program may read.
    pub(crate) shared_view: View,
    /// What is wrong with each language that has been tried, by name and whether it is customised.
    pub(crate) faults: Mutex<HashMap<(String, bool), Option<Explanation>>>,
    output_names: OnceLock<HashSet<PathBuf>>,
    /// What loading the problem's Python tests has shown.
    pub(crate) loaded_tests: Mutex<Option<Loaded>>,
    pub(crate) warm_builds: WarmBuilds,
    /// Where to record the files that builds and programs read, if that is wanted.
    pub inputs: Option<&'a Mutex<BTreeSet<PathBuf>>>,
}

impl<'a> Builder<'a> {
    /// The paths in `allowed` are absolute.
    pub fn new(
        level: Level,
        languages: &'a Languages,
        cache: Cache,
        mut secrets: Secrets,
        allowed: Vec<PathBuf>,
        interrupted: fn() -> bool,
    ) -> Self {
        secrets.hide(cache.root().to_owned());
        let mut shared_view = View::of_system(&secrets);
        for path in &allowed {
            shared_view.reveal(path, &secrets);
        }
        Self {
            level,
            languages,
            problem: None,
            cache,
            cold: false,
            secrets,
            allowed,
            interrupted,
            shared_view,
            faults: Mutex::default(),
            output_names: OnceLock::new(),
            loaded_tests: Mutex::default(),
            warm_builds: WarmBuilds::default(),
            inputs: None,
        }
    }

    pub fn for_problem(self, problem: &'a Problem) -> Self {
        Self {
            problem: Some(problem),
            ..self
        }
    }

    /// Builds the program if need be. `on_build` is called before a build that the cache lacks.
    pub fn prepare(
        &self,
        spec: &ProgramSpec,
        on_build: &dyn Fn(&Language),
    ) -> Result<Program, BuildError> {
        if spec.outputs().is_some() {
            return Ok(self.no_program());
        }
        let attempt = |spec: &ProgramSpec| {
            let folder = spec.own_folder();
            let shown = spec.shown_as.as_deref();
            let mut paths = UserPaths::new(folder, shown.unwrap_or(from_current_folder(folder)));
            self.note_inputs(spec.named_paths().into_iter().filter(|path| path.is_file()));
            let program = self
                .prepare_once(spec, &mut paths, on_build)
                .map_err(|error| error.with_user_paths(&paths))?;
            if self.inputs.is_some() {
                self.note_inputs(program.files_read());
            }
            Ok(program)
        };
        match attempt(spec) {
            // A checker may need the library or the compiler that problem.toml gives solutions.
            Err(
                error @ (BuildError::Compile(_)
                | BuildError::NotInstalled { .. }
                | BuildError::Toolchain(_)),
            ) if !spec.uses_overrides && self.languages.iter().any(Language::has_overrides) => {
                tracing::debug!(%error, "trying again with problem.toml's commands");
                let mut spec = spec.clone();
                spec.uses_overrides = true;
                attempt(&spec).map_err(|second| match second {
                    BuildError::Interrupted => second,
                    _ => error,
                })
            }
            result => result,
        }
    }

    fn prepare_once(
        &self,
        submitted: &ProgramSpec,
        paths: &mut UserPaths,
        on_build: &dyn Fn(&Language),
    ) -> Result<Program, BuildError> {
        if let Some(path) = submitted.target.path()
            && submitted.packaged.is_none()
            && self.secrets.covers_data(path)
        {
            return Err(BuildError::usage(
                format!(
                    "{} holds the problem's cases, not a program",
                    path.display()
                ),
                "name the program to judge, and give the problem with -p",
            ));
        }
        // The rules come first, since a language that isn't allowed need not be installed.
        if let SpecKind::Source { language, .. } = &submitted.target {
            package::check_submission(self, submitted, Some(language))?;
        }
        let submitted = &package::apply_rules(self, submitted)?;
        if let Purpose::UnitTests(part) = submitted.purpose {
            return self.prepare_unit_tests(submitted, part, paths, on_build);
        }
        let assembled = match submitted.purpose {
            Purpose::Files => None,
            _ => package::assemble(self, submitted, paths)?,
        };
        let spec = assembled.as_ref().map_or(submitted, |whole| &whole.spec);
        let mut run = CommandBuilder::new(self);
        run.view.show_program(spec, self.languages, &self.secrets);
        for folder in self.library() {
            run.view.show_folder(folder, self.languages, &self.secrets);
        }
        if let Some(whole) = &assembled {
            run.view.show_cached(&whole.entry.files, spec.own_folder());
        }
        let mut overlay = Overlay::default();
        let mut build = match &spec.target {
            _ if spec.purpose == Purpose::Files => self.files_alone(spec, &mut run, &mut overlay),
            SpecKind::Source { .. } | SpecKind::Folder { .. } => {
                match (spec.exact_purpose, spec.debug) {
                    (Purpose::Memory, _) => {
                        self.build_for_memory_check(spec, &mut run, on_build)?
                    }
                    (_, Some(debug)) => compile::build_instrumented(
                        self,
                        spec,
                        Instrument::Sanitizers(debug),
                        &mut run,
                        on_build,
                    )?,
                    _ => compile::build(self, spec, None, &mut run, on_build)?,
                }
            }
            _ => self.without_build(spec, &mut run)?,
        };
        package::check_submission(self, submitted, build.language.as_ref())?;
        if let Some(language) = &build.language
            && spec.is_solution
            && build.entry.is_some()
        {
            self.check_driver(language)?;
        }
        let is_linked = !matches!(spec.target, SpecKind::Grader) && spec.own_folder() == spec.base;
        for word in &spec.args {
            let word = arguments::relocate(word, &spec.base, is_linked);
            build.command.push(Word::Literal(word));
        }
        for (copy, original) in &build.copies {
            paths.add(copy, original);
        }

        let mut notices = Vec::from_iter(run.view.left_out.iter().map(|folder| {
            let folder = paths.rewrite_str(&folder.to_string_lossy());
            format!("{folder} holds too many files to examine, so the program can't see it; --allow-read opens it")
        }));
        let language = build.language.as_ref();
        notices.extend(package::notice_of_missing_includes(self, spec, language)?);
        self.overlay_included(spec, assembled.is_some(), &mut run.view, &mut overlay);
        let has_lines = !self.shell_lines(spec).is_empty();
        if let Some(entry) = build
            .entry
            .as_ref()
            .filter(|_| build.runs_in_working_folder || has_lines)
        {
            overlay.add_products(&entry.files, self.languages);
        }
        let shell = Shell::prepare(self, spec, &build, &mut run, &mut overlay)?;
        if let Some(manual) = &mut build.manual {
            manual.called_as = shell::only_local_name(self, spec);
            manual.renamed = shell.as_ref().and_then(|shell| shell.renamed.clone());
            let included = self.included(spec.purpose).filter(|_| spec.is_solution);
            manual.included =
                Vec::from_iter(included.map(|it| it.short_name.display().to_string()));
        }
        let mut program = Program::new(self, build, run);
        (program.shell, program.purpose) = (shell, spec.purpose);
        if self.has_checks() && !program.is_built() {
            program.build.own_code = program.unbuilt_code(self, spec);
        }
        program.paths = paths.clone();
        program.is_folder = matches!(spec.target, SpecKind::Folder { .. });
        if spec.is_solution && self.problem.is_some() {
            program.working_folder = WorkingFolder::new(self, spec, &program, overlay);
        }
        if let Some(whole) = assembled {
            notices.extend(whole.notice);
            program.assembled = Some(whole.entry);
        }
        program.notices.splice(..0, notices);
        Ok(program)
    }

    /// Stands in for the build of a submission that shell lines get as it is.
    fn files_alone(
        &self,
        spec: &ProgramSpec,
        run: &mut CommandBuilder,
        overlay: &mut Overlay,
    ) -> Build {
        let (view, folder) = (run.view.clone(), spec.own_folder());
        let own = view.own_files(self.level);
        run.use_jars(".", &libraries::jars(self, spec, own));
        let (mut language, mut sources) = (spec.target.language().cloned(), spec.named_paths());
        match &spec.target {
            SpecKind::Folder { .. } => {
                sources = own.below(folder);
                let guessed = entry::of_folder(folder, &names_in(folder, &sources), None, self);
                language = language.or(guessed.ok().map(|(language, _)| language));
                sources.retain(|path| self.languages.is_code(path));
            }
            SpecKind::Source { file, .. } => {
                if let Some(name) = self.required_name_for(spec, file) {
                    overlay.copy(name, file.clone());
                }
            }
            _ => {}
        }
        Build {
            language,
            sources,
            command: vec![Word::Literal("/bin/false".into())],
            ..Build::default()
        }
    }

    /// Prepares an executable, a script or a command, which runs as it is.
    fn without_build(
        &self,
        spec: &ProgramSpec,
        run: &mut CommandBuilder,
    ) -> Result<Build, BuildError> {
        let mut build = Build {
            sources: spec.named_paths(),
            ..Build::default()
        };
        let (executable, args, tool) = match &spec.target {
            SpecKind::Executable(file) => {
                run.use_libraries_beside(file);
                (file.clone(), Vec::new(), None)
            }
            SpecKind::Script { file, interpreter } => {
                let args = [&interpreter[1..], &[file.into()]].concat();
                (run.use_tool(&interpreter[0])?, args, Some(&interpreter[0]))
            }
            SpecKind::Tool(name) => {
                build.runs_in_working_folder = self.shares_folder_with_case_files(spec);
                (run.use_tool(name)?, Vec::new(), Some(name))
            }
            SpecKind::Grader => {
                let own = std::env::current_exe()
                    .map_err(|cause| BuildError::unreadable("grader".as_ref(), cause))?;
                run.view.reveal(&own, &self.secrets);
                run.set(AS_GRADER, "1");
                (own, Vec::new(), None)
            }
            SpecKind::Source { .. } | SpecKind::Folder { .. } => unreachable!("sources are built"),
            SpecKind::Outputs(_) => unreachable!("outputs are never run"),
        };
        let words = [executable.into()].into_iter().chain(args);
        build.command = words.map(Word::Literal).collect();
        build.name = match &spec.target {
            SpecKind::Executable(file) => file.file_name().map(Into::into),
            _ => (build.sources.first()).and_then(|file| file.file_stem().map(Into::into)),
        };
        let language = tool.and_then(|tool| self.languages.run_by(tool));
        build.language = language.map(|language| spec.settings_of(language));
        if tool.is_some() && language.is_none() {
            // An unknown tool may be a wrapper, which starts other tools in turn.
            for word in &spec.args {
                run.use_tools_named_in(word.as_encoded_bytes());
            }
            for script in build.sources.iter().filter_map(|file| read_script(file)) {
                run.use_tools_named_in(&script);
            }
        }
        Ok(build)
    }

    /// Whether cases put files in the program's working folder, where they replace its own.
    pub(crate) fn shares_folder_with_case_files(&self, spec: &ProgramSpec) -> bool {
        spec.is_solution
            && self
                .all_cases()
                .any(|(_, case)| !case.input.files.is_empty())
    }

    /// The names of the files that cases expect a program to write.
    pub(crate) fn output_names(&self) -> &HashSet<PathBuf> {
        let names = |(problem, case): (&Problem, &Case)| match &case.expected.files {
            FileSet::None => Vec::new(),
            FileSet::Listed(files) => files.iter().map(|(name, _)| name.clone()).collect(),
            FileSet::Folder(folder) => {
                let folder = problem.root.join(folder);
                names_in(&folder, &files_at(&folder))
            }
        };
        (self.output_names).get_or_init(|| self.all_cases().flat_map(names).collect())
    }

    pub(crate) fn library(&self) -> &[PathBuf] {
        self.problem.map_or(&[], |problem| &problem.library)
    }

    /// Records that a build or a program reads these files, or those in these folders.
    pub(crate) fn note_inputs(&self, paths: impl IntoIterator<Item: AsRef<Path>>) {
        if let Some(inputs) = self.inputs {
            let files = paths.into_iter().flat_map(|path| files_at(path.as_ref()));
            let files = Vec::from_iter(files.filter(|file| !file.starts_with(self.cache.root())));
            inputs.lock().expect("no worker panics").extend(files);
        }
    }

    pub(crate) fn has_checks(&self) -> bool {
        self.problem
            .is_some_and(|problem| problem.cases.iter().any(Case::is_check))
    }

    /// The problem's cases, with those that a filter has left out.
    pub(crate) fn all_cases(&self) -> impl Iterator<Item = (&Problem, &Case)> {
        self.problem
            .into_iter()
            .flat_map(|problem| problem.all_cases().map(move |case| (problem, case)))
    }
}
