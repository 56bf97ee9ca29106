//! One job's programs, built and made ready at one sandbox level.

use std::iter::repeat;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use grader_build::{BuildError, Builder, Cache, Language, Program, ProgramSpec, Secrets};
use grader_model::{Checker, LimitSettings, Limits, Problem, Purpose, parse_size};
use oj_sandbox::{Bytes, Level};

use crate::case::{Validators, check_answers};
use crate::error::{EngineError, Responsibility};
use crate::event::{Event, Setup};
use crate::run::{Context, ReadyChecker, Role, Runnable, SubmittedOutputs};
use crate::scheduler::{Scheduler, default_jobs, lock};
use crate::settings::{Job, Settings, Tools};
use crate::time_limit::{self, InferredLimit};
use crate::{Engine, containment, made_cases};

/// The least that a generator or a validator gets, since no solution's limits are meant for them.
const TOOL_TIME: Duration = Duration::from_secs(10);
/// The least that a checker or an interactor gets, unless the problem says.
const CHECKER_TIME: Duration = Duration::from_secs(5);
const CHECKER_MEMORY: Bytes = Bytes::mib(2048);

pub(crate) struct Session<'a> {
    pub engine: &'a Engine<'a>,
    pub settings: &'a Settings,
    pub problem: &'a Problem,
    pub builder: Builder<'a>,
    pub context: Context<'a>,
    pub scheduler: Scheduler,
    /// Present if the package leaves its time limit to be inferred.
    pub inferred: Option<InferredLimit>,
    purposes: Vec<Purpose>,
}

impl Engine<'_> {
    /// Does `job` at the sandbox level that was asked for, or else at the strongest that works.
    ///
    /// The programs' own sandboxes are the trial, so a machine that allows the first level pays for no
    /// probe. `job` must therefore ready its programs before it does anything that can't be repeated.
    /// [`Settings::secrets`] explains `candidates` and `private`, and [`Session::scheduler_for`] `tasks`.
    pub(crate) fn in_session<T>(
        &self,
        candidates: &[ProgramSpec],
        private: &[PathBuf],
        tasks: Option<usize>,
        job: impl Fn(&Session) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        let asked = self.settings.options.sandbox;
        let is_class = self.settings.job.is_class();
        // A class's failures are its students' results, so they can't serve as the trial.
        let mut level = asked.unwrap_or(Level::ALL[0]);
        if is_class {
            level = containment::choose(asked)?;
        }
        loop {
            if level == Level::Off && asked.is_none() {
                if is_class {
                    return Err(EngineError::NoSandbox);
                }
                self.warn(containment::NO_SANDBOX.into());
            }
            tracing::debug!(%level, "using this sandbox level");
            *lock(&self.level) = Some(level);
            let secrets = self.settings.secrets(candidates, private);
            let session = Session::start(self, level, secrets, tasks);
            let error = match session.and_then(|session| job(&session)) {
                Err(error) if error.responsibility() == Responsibility::Judge => error,
                result => return result,
            };
            let Err(unavailable) = containment::probe(level) else {
                return Err(error);
            };
            tracing::debug!("{unavailable}");
            *lock(&self.level) = None;
            let mut weaker = Level::ALL.iter().skip_while(|&&other| other != level);
            level = match (asked, weaker.nth(1)) {
                (None, Some(&weaker)) => weaker,
                _ => return Err(unavailable.into()),
            };
        }
    }
}

impl<'a> Session<'a> {
    /// Builds the checkers and the interactor, and settles the time limit.
    fn start(
        engine: &'a Engine<'a>,
        level: Level,
        secrets: Secrets,
        tasks: Option<usize>,
    ) -> Result<Self, EngineError> {
        let settings = &engine.settings;
        let (problem, options) = (&settings.problem, &settings.options);
        let context = Context {
            problem,
            languages: &settings.languages,
            checkers: Vec::new(),
            level,
            raw: options.raw || problem.package.is_some(),
            has_time_flag: options.limits.time.is_some(),
            has_memory_flag: options.limits.memory.is_some(),
            cold: options.cold,
            interrupted: engine.interrupted,
            open_executor: &*engine.open_executor,
            machine: options.machine.clone().unwrap_or_default(),
            keeps_stderr: options.keeps_stderr,
            conversions: Mutex::default(),
        };
        if context.cold {
            tracing::debug!("warm starts are off");
        }

        let mut session = Self {
            engine,
            settings,
            problem,
            builder: new_builder(engine, level, secrets)?,
            context,
            scheduler: Scheduler::new(NonZeroUsize::MIN, engine.interrupted),
            inferred: None,
            purposes: problem.purposes(),
        };
        session.scheduler = session.scheduler_for(tasks);
        made_cases::generate(&session)?;
        check_answers(&session.context)?;
        session.builder.check_unit_tests()?;
        let interactor = repeat(Role::Interactor).zip(&problem.interactor);
        for (role, checker) in interactor.chain(repeat(Role::Checker).zip(&problem.checkers)) {
            let ready = session.checker(role, checker)?;
            session.context.checkers.push(ready);
        }
        let stated = options.limits.time.or(problem.limits.time);
        if let (Some(margins), None) = (problem.time_margins(), stated) {
            session.inferred = Some(time_limit::infer(&session, margins)?);
        }
        Ok(session)
    }

    /// A scheduler with no more threads than `tasks`, if their number is known.
    pub(crate) fn scheduler_for(&self, tasks: Option<usize>) -> Scheduler {
        let most = NonZeroUsize::new(tasks.unwrap_or(usize::MAX)).unwrap_or(NonZeroUsize::MIN);
        let jobs = match self.settings.options.jobs {
            Some(jobs) => jobs.min(most),
            None if most == NonZeroUsize::MIN => most,
            None => default_jobs(self.most_memory()).min(most),
        };
        Scheduler::new(jobs, self.engine.interrupted)
    }

    /// The most memory that a solution may use, whatever its language.
    fn most_memory(&self) -> Bytes {
        let limits = |language| match self.settings.tools.reference {
            Some(_) => self.reference_limits(Some(language)),
            None => self.limits(Some(language)),
        };
        let all = self.settings.languages.iter().map(limits);
        let of_cases = self.problem.rules.iter().filter_map(|rules| rules.memory);
        all.map(|limits| limits.memory)
            .chain(of_cases)
            .max()
            .unwrap_or_default()
    }

    pub(crate) fn setup(&self, limits: Limits, programs: usize) -> Setup<'_> {
        Setup {
            problem: self.problem,
            limits,
            has_time_flag: self.context.has_time_flag,
            has_memory_flag: self.context.has_memory_flag,
            sandbox: self.context.level,
            jobs: self.scheduler.jobs(),
            programs,
        }
    }

    /// Announces that the job's runs begin.
    pub(crate) fn announce(&self, limits: Limits, programs: usize) {
        if let Some(notice) = stack_notice(limits) {
            self.engine.closing_notice(notice);
        }
        let setup = self.setup(limits, programs);
        self.engine.emit(Event::Started(&setup));
    }

    /// Announces that the job's runs have ended.
    pub(crate) fn finish(&self) {
        self.engine.emit(Event::Finished);
        if let Some(notice) = self.context.conversion_notice() {
            self.engine.closing_notice(notice);
        }
    }

    /// A solution's limits. Flags come first, then the language's own limits, then the problem's.
    pub(crate) fn limits(&self, language: Option<&Language>) -> Limits {
        self.limits_with(self.settings.options.limits, language)
    }

    pub(crate) fn limits_with(&self, flags: LimitSettings, language: Option<&Language>) -> Limits {
        let (mut of_language, mut of_problem) = (LimitSettings::default(), self.problem.limits);
        if let Some(language) = language {
            (of_language.time, of_language.memory) = (language.time, language.memory);
        }
        if let Some(inferred) = &self.inferred {
            of_problem.time = inferred.limit;
        }
        Limits::resolve(&[flags, of_language, of_problem])
    }

    /// The reference must not fail because flags tighten the limits of the program under test.
    fn reference_limits(&self, language: Option<&Language>) -> Limits {
        self.limits(language)
            .max(self.limits_with(LimitSettings::default(), language))
    }

    pub(crate) fn build(&self, spec: &ProgramSpec) -> Result<Program, BuildError> {
        self.build_with(&self.builder, spec)
    }

    /// Builds a program. A solution is built for the first of the problem's purposes.
    pub(crate) fn build_with(
        &self,
        builder: &Builder,
        spec: &ProgramSpec,
    ) -> Result<Program, BuildError> {
        match spec.is_solution() {
            true => self.prepare(builder, &spec.for_purpose(self.purposes[0])),
            false => self.prepare(builder, spec),
        }
    }

    fn prepare(&self, builder: &Builder, spec: &ProgramSpec) -> Result<Program, BuildError> {
        // A compiler must not run beside a case that is being rerun alone.
        let _shared = self.context.machine.share();
        let program = builder.prepare(spec, &|language| {
            let language = &language.title;
            self.engine.emit(Event::BuildStarted { language });
        });
        self.engine.emit(Event::BuildFinished);
        program
    }

    /// Readies a program that has been built. A solution is also built for the problem's other purposes.
    pub(crate) fn runnable(
        &self,
        builder: &Builder,
        spec: &ProgramSpec,
        program: Program,
        limits: Limits,
    ) -> Result<Runnable, EngineError> {
        let ready = |program| Runnable::new(&self.context, program, spec.display_name(), limits);
        let mut runnable = ready(program)?;
        runnable.spec = Some(spec.clone());
        if let Some(path) = spec.outputs() {
            let outputs = SubmittedOutputs::open(self.problem, path)?;
            runnable.program.notices.extend(outputs.notice.clone());
            runnable.outputs = Some(outputs);
            return Ok(runnable);
        }
        if !spec.is_solution() {
            return Ok(runnable);
        }
        for &purpose in &self.purposes[1..] {
            let build = match self.prepare(builder, &spec.for_purpose(purpose)) {
                Ok(program) => Ok(ready(program)?),
                Err(BuildError::Interrupted) => return Err(BuildError::Interrupted.into()),
                Err(error) => Err(EngineError::from(error).not_run()),
            };
            runnable.other_builds.push((purpose, build));
        }
        Ok(runnable)
    }

    /// Readies a program that has been built, and shows the notices from its build.
    fn ready(
        &self,
        spec: &ProgramSpec,
        program: Program,
        limits: Limits,
    ) -> Result<Runnable, EngineError> {
        let runnable = self.runnable(&self.builder, spec, program, limits)?;
        for notice in &runnable.program.notices {
            self.engine.notice(notice.clone());
        }
        if let Some(lines) = runnable
            .program
            .compiler_warning()
            .filter(|_| runnable.program.is_debug())
        {
            self.engine
                .warn(format!("the compiler warns of {}\n{lines}", runnable.name));
        }
        Ok(runnable)
    }

    /// Builds and readies a solution that the user or the problem has named.
    pub(crate) fn solution(&self, spec: &ProgramSpec) -> Result<Runnable, EngineError> {
        let program = self.build(spec)?;
        let limits = self.limits(program.language.as_ref());
        self.ready(spec, program, limits)
    }

    /// Builds and readies the reference, if the job runs one.
    pub(crate) fn reference(&self) -> Result<Option<Runnable>, EngineError> {
        let spec = self.settings.tools.reference.as_ref();
        spec.map(|spec| self.tool(Role::Reference, spec))
            .transpose()
    }

    pub(crate) fn validators(&self) -> Result<Validators, EngineError> {
        let specs = &self.settings.tools.validators;
        let validators = specs.try_map(|spec| self.tool(Role::Validator, spec))?;
        for (name, why) in &validators.skipped {
            let notice = format!("the validator {name} is not run: {why}");
            self.engine.notice(notice);
        }
        Ok(validators)
    }

    /// Builds and readies all the problem's programs that the job runs.
    pub(crate) fn tools(&self) -> Result<Tools<Runnable>, EngineError> {
        let spec = self.settings.tools.generator.as_ref();
        let generator = |spec| self.tool(Role::Generator, spec);
        Ok(Tools {
            reference: self.reference()?,
            generator: spec.map(generator).transpose()?,
            validators: self.validators()?,
        })
    }

    fn tool(&self, role: Role, spec: &ProgramSpec) -> Result<Runnable, EngineError> {
        self.ready_tool(role, spec, self.build_tool(role, spec)?)
    }

    pub(crate) fn ready_tool(
        &self,
        role: Role,
        spec: &ProgramSpec,
        program: Program,
    ) -> Result<Runnable, EngineError> {
        let language = program.language.as_ref();
        let limits = match (role, self.settings.job) {
            // In `expect` the reference is the only program, so the flags are meant for it.
            (Role::Reference, Job::Expect(_)) => self.limits(language),
            (Role::Reference, _) => self.reference_limits(language),
            _ => self.reference_limits(language).max(Limits {
                time: TOOL_TIME,
                ..Limits::default()
            }),
        };
        self.ready(spec, program, limits)
    }

    /// Builds one of the problem's own programs, whose compile error is our failure.
    pub(crate) fn build_tool(
        &self,
        role: Role,
        spec: &ProgramSpec,
    ) -> Result<Program, EngineError> {
        let (name, error) = match self.build(spec) {
            Err(BuildError::Compile(error)) => (spec.display_name(), error),
            other => return Ok(other?),
        };
        self.engine.emit(Event::ToolCompileError {
            name: &name,
            error: &error,
        });
        Err(EngineError::ToolCompileError(role, name, error.summary))
    }

    fn checker(&self, role: Role, checker: &Checker) -> Result<ReadyChecker, EngineError> {
        let spec = ProgramSpec::own(&checker.program, self.problem, self.context.languages)?;
        let program = self.build_tool(role, &spec)?;
        let (own, judged) = (checker.limits, self.limits(None));
        let limits = Limits {
            time: own.time.unwrap_or(CHECKER_TIME.max(judged.time * 2)),
            memory: own.memory.unwrap_or(CHECKER_MEMORY.max(judged.memory)),
            output: own.output,
        };
        let runnable =
            Runnable::checker(&self.context, program, spec.display_name(), limits, judged)?;
        Ok(ReadyChecker {
            role,
            settings: checker.clone(),
            spec,
            runnable,
        })
    }
}

pub(crate) fn new_builder<'a>(
    engine: &'a Engine,
    level: Level,
    secrets: Secrets,
) -> Result<Builder<'a>, EngineError> {
    let (settings, interrupted) = (&engine.settings, engine.interrupted);
    let cache = open_cache(settings.options.no_cache)?;
    let (languages, allowed) = (&settings.languages, settings.allow_read.clone());
    let mut builder = Builder::new(level, languages, cache, secrets, allowed, interrupted);
    builder.cold = settings.options.cold;
    builder.inputs = settings.options.inputs.as_deref();
    Ok(builder.for_problem(&settings.problem))
}

/// Opens the build cache, or with `bypass` a temporary one.
pub fn open_cache(bypass: bool) -> Result<Cache, EngineError> {
    let capacity = match std::env::var("GRADER_CACHE_SIZE") {
        Ok(size) => parse_size(&size).map_err(EngineError::CacheSize)?,
        Err(_) => Cache::DEFAULT_CAPACITY,
    };
    let place = if bypass { None } else { Cache::usual_place() };
    Ok(Cache::open(place.as_deref(), capacity)?)
}

/// A notice if this machine won't let the stack grow to the memory limit.
pub fn stack_notice(limits: Limits) -> Option<String> {
    let ceiling = oj_sandbox::host::stack_ceiling().filter(|&ceiling| ceiling < limits.memory)?;
    Some(format!(
        "the stack is held to {ceiling} by this shell's hard limit (ulimit -Hs), so very deep recursion may crash"
    ))
}
