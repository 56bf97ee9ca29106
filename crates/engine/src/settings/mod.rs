//! The flags and the problem's files, resolved once into what a job works from.

mod access;
mod inputs;
mod programs;
mod solutions;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grader_build::{DebugBuild, Languages, ProgramSpec};
use grader_files::resolved;
use grader_formats::{
    FoundProblem, LoadOptions, ProblemError, load_problem, settings_alone, validator_examples,
};
use grader_input::Description;
use grader_model::{
    Example, LimitSettings, Limits, Problem, ProblemSummary, Purpose, SETTINGS_FILE, Seed,
    first_line,
};
use oj_sandbox::Level;

use crate::case::Validators;
use crate::error::EngineError;
use crate::jobs::expect::Writes;
use crate::run::Machine;

/// What the command line says about the problem and about running programs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub problem: LoadOptions,
    pub reference: Option<OsString>,
    pub generator: Option<OsString>,
    pub validator: Option<OsString>,
    /// The language of the programs under test, in place of detection.
    pub language: Option<String>,
    /// Whether `verify` will try mutants, for which it needs the generator.
    pub mutates: bool,
    /// Whether case files are used byte for byte.
    pub raw: bool,
    pub limits: LimitSettings,
    pub jobs: Option<NonZeroUsize>,
    /// Without this, the strongest level that works is used.
    pub sandbox: Option<Level>,
    pub allow_read: Vec<PathBuf>,
    pub no_cache: bool,
    /// Whether every compiler and program starts afresh, with nothing prepared ahead.
    pub cold: bool,
    /// The canonical paths that reports will be written to, which programs must not read.
    pub report_files: Vec<PathBuf>,
    /// Whether the programs under test are built for debugging, under limits that suit that.
    pub debug: bool,
    /// Whether a case that passes keeps its standard error too.
    pub keeps_stderr: bool,
    /// Where to record the files that results depend on, if that is wanted.
    pub inputs: Option<Arc<Mutex<BTreeSet<PathBuf>>>>,
    /// Present if other engines run beside this one, so that a rerun waits for their cases too.
    pub machine: Option<Arc<Machine>>,
    /// Present if the problem is one of many.
    pub found: Option<FoundProblem>,
}

/// What the engine will be asked to do, which decides the programs that the problem must have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// With `live`, the reference gives the answer even where one is stored.
    Test {
        live: bool,
    },
    /// `counterexamples` is how long to search for each student's.
    Grade {
        counterexamples: Option<Duration>,
    },
    Expect(Writes),
    /// One run that isn't judged.
    Run,
    Add,
    Generate,
    Stress {
        has_input: bool,
    },
    Verify,
}

impl Job {
    pub(crate) fn is_class(self) -> bool {
        matches!(self, Self::Grade { .. })
    }

    /// How long to search for each student's counterexample, if the job searches.
    pub(crate) fn search_time(self) -> Option<Duration> {
        match self {
            Self::Grade { counterexamples } => counterexamples,
            _ => None,
        }
    }
}

pub struct Settings {
    pub problem: Problem,
    pub languages: Languages,
    pub(crate) options: Options,
    pub(crate) job: Job,
    /// The problem's own programs that the job runs.
    pub(crate) tools: Tools<ProgramSpec>,
    /// All of the problem's own programs that can be found. They are kept secret even if they aren't run.
    own_programs: Vec<ProgramSpec>,
    /// A package's tests of its validators. They are read only for `verify`.
    pub(crate) examples: Vec<Example>,
    /// Absolute paths that every program may read.
    pub(crate) allow_read: Vec<PathBuf>,
    pub(crate) notices: Vec<String>,
    has_generator: bool,
    /// Whether the reference is only one of a package's known solutions, chosen for want of another.
    pub(crate) reference_is_known_solution: bool,
    /// Whether the reference is only the solution that lies among the cases.
    pub(crate) reference_is_a_guess: bool,
}

/// The reference, the generator and the validators, as specs or ready to run.
pub(crate) struct Tools<T> {
    pub reference: Option<T>,
    pub generator: Option<T>,
    pub validators: Validators<T>,
}

impl<T> Tools<T> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        let singles = self.reference.iter().chain(&self.generator);
        singles.chain(self.validators.programs())
    }

    /// What `[input]` says of the inputs that the job makes.
    pub(crate) fn description(&self) -> Option<&Description> {
        let described = self.validators.described.as_ref()?;
        Some(
            described
                .destination
                .as_ref()
                .map_or(&described.input.common, |(_, own)| own),
        )
    }

    /// The description that makes the inputs, if no program does.
    pub(crate) fn described_generator(&self) -> Option<&Description> {
        self.description().filter(|_| self.generator.is_none())
    }

    pub(crate) fn can_generate(&self) -> bool {
        self.generator.is_some() || self.description().is_some()
    }

    /// Fails if `[input]` is the generator, and its constraints can't be met.
    pub(crate) fn check_satisfiable(&self) -> Result<(), EngineError> {
        let (Some(description), Some(described)) =
            (self.described_generator(), &self.validators.described)
        else {
            return Ok(());
        };
        let place = match &described.destination {
            Some((group, _)) => format!("{}: group `{group}`", described.input.origin),
            None => format!("{}: [input]", described.input.origin),
        };
        let generated = description.generate(description.recipe(Seed::FIRST.into()));
        generated
            .map(drop)
            .map_err(|cause| EngineError::Unsatisfied(place, cause))
    }
}

impl Settings {
    pub(crate) fn resolve(mut options: Options, job: Job) -> Result<Self, EngineError> {
        if matches!(job, Job::Generate | Job::Stress { .. }) {
            if !options.problem.filter.is_empty() {
                return Err(EngineError::FilterWithoutCases);
            }
            options.problem.allow_no_cases = true;
        }
        options.problem.allow_no_cases |= matches!(job, Job::Run | Job::Add);
        options.problem.replaces_answers = job == Job::Expect(Writes::MissingAndStale);
        let mut problem = match load_problem(&options.problem) {
            // A program can be run by hand whatever state the cases around it are in.
            Err(error)
                if job == Job::Run
                    && options.problem.path.is_none()
                    && !matches!(error, ProblemError::Settings { .. } | ProblemError::Flag(_)) =>
            {
                let mut problem = settings_alone(&resolved(".".as_ref()), &options.problem)?;
                problem.notices.push(format!(
                    "no cases were read: {}",
                    first_line(&error.to_string())
                ));
                problem
            }
            loaded => loaded?,
        };
        let examples = match job {
            Job::Verify => validator_examples(&mut problem)?,
            _ => Vec::new(),
        };
        Self::of_problem(problem, examples, options, job)
    }

    pub(crate) fn of_problem(
        mut problem: Problem,
        examples: Vec<Example>,
        mut options: Options,
        job: Job,
    ) -> Result<Self, EngineError> {
        if matches!(job, Job::Expect(_) | Job::Generate | Job::Stress { .. }) {
            // These jobs are about inputs and answers, and a check has neither.
            problem.cases.retain(|case| !case.is_check());
        }
        if job == Job::Run {
            problem
                .cases
                .retain(|case| case.kind.has_outputs() && case.purpose() == Purpose::Program);
            (problem.unit, problem.checkers) = (None, Vec::new());
            problem.left_out.clear();
            if problem.interactor.take().is_some() {
                problem.cases.clear();
            }
        }
        if options.debug {
            options.limits = options.limits.or(debug_limits(&problem));
        }
        let languages = Languages::built_in()
            .with_compiler_flags(&problem.submission_rules.compiler_flags)
            .customise(&problem.languages, &problem.folder)?;
        let reference_is_a_guess = match &options.found {
            Some(found) => solutions::adopt(found, &mut problem, &languages, job)?,
            None => false,
        };
        if let Some(name) = &options.language {
            languages.named(name)?;
            problem.submission_rules.language = None;
        }
        if let Some(name) = &problem.submission_rules.language {
            let file = problem.shown(&problem.folder.join(SETTINGS_FILE));
            languages
                .named(name)
                .map_err(|error| error.in_setting("language", &file))?;
        }
        let finder = programs::ToolFinder {
            problem: &problem,
            languages: &languages,
            options: &options,
        };
        let (tools, own_programs) = (finder.tools_for(job)?, finder.all());
        let absolute = |path: &PathBuf| {
            let absolute = path.metadata().and_then(|_| std::path::absolute(path));
            absolute.map_err(|cause| EngineError::AllowRead(path.clone(), cause))
        };
        let allow_read = options.allow_read.iter().map(absolute);
        let mut settings = Self {
            notices: problem.notices.clone(),
            allow_read: allow_read.collect::<Result<_, _>>()?,
            has_generator: finder
                .generator()
                .map_or(problem.input.is_some(), |found| found.is_ok()),
            reference_is_known_solution: finder.reference_is_known_solution(),
            reference_is_a_guess,
            problem,
            languages,
            options,
            job,
            tools,
            own_programs,
            examples,
        };
        settings.notices.extend(settings.unused_settings());
        settings.note_inputs();
        Ok(settings)
    }

    /// Finds the program that a PROGRAM argument names.
    pub fn program(&self, text: &OsStr) -> Result<ProgramSpec, EngineError> {
        let language = self.options.language.as_deref();
        let spec = ProgramSpec::candidate(text, language, &self.problem, &self.languages)?;
        if spec.outputs().is_some() && matches!(self.job, Job::Run | Job::Stress { .. }) {
            return Err(EngineError::OutputsCannotRun(spec.display_name()));
        }
        Ok(self.as_asked(spec))
    }

    /// A program under test, to be built as the flags ask.
    fn as_asked(&self, spec: ProgramSpec) -> ProgramSpec {
        match self.options.debug {
            true => spec.for_debugging(DebugBuild::Local),
            false => spec,
        }
    }

    /// What a report keeps of the problem.
    pub fn summary(&self) -> ProblemSummary {
        let path = self.options.found.as_ref().map(|found| found.label.clone());
        ProblemSummary {
            path,
            ..ProblemSummary::of(&self.problem)
        }
    }

    /// Whether the problem or the flags name a generator, and a reference, that can be found.
    pub fn has_generator_and_reference(&self) -> (bool, bool) {
        (self.has_generator, self.tools.reference.is_some())
    }

    /// Notices for what the user has given or left out to no effect.
    fn unused_settings(&self) -> Vec<String> {
        let (problem, options) = (&self.problem, &self.options);
        let mut notices = Vec::new();
        let has_reference = options.reference.is_some() || problem.reference.is_some();
        if problem.takes_answers_from_reference()
            && problem.unanswered(has_reference).next().is_none()
            && problem.cases.iter().any(|case| !case.has_answer())
        {
            notices.push("no case has an answer and there is no reference, so the checker gets an empty answer".into());
        }
        if options.reference.is_some() && self.tools.reference.is_none() {
            let other_use = match self.job {
                Job::Grade { .. } => "--counterexamples would run it",
                _ => "--live compares with it instead",
            };
            notices.push(format!(
                "every case has a stored answer, so --reference isn't run; {other_use}"
            ));
        }
        let mut unused = |flags: &[(bool, &str)], reason| {
            let given = flags.iter().filter(|(is_given, _)| *is_given);
            notices.extend(given.map(|(_, flag)| format!("{flag} isn't used, since {reason}")));
        };
        let generator = (options.generator.is_some(), "--generator");
        match self.job {
            Job::Grade { .. } if self.job.search_time().is_none() => {
                let flags = [generator, (options.validator.is_some(), "--validator")];
                unused(&flags, "only --counterexamples makes inputs");
            }
            Job::Generate => {
                let flags = options.problem.overrides.comparison_flags();
                unused(&flags, "`generate` compares no outputs");
            }
            Job::Stress { has_input: true } => unused(&[generator], "--from gives the input"),
            Job::Verify if !options.mutates => unused(
                &[generator],
                "`verify` checks only the stored cases; it goes into any `stress` command that is suggested",
            ),
            _ => {}
        }
        notices
    }
}

/// The limits under `--debug`, which suit the slowest language and case.
fn debug_limits(problem: &Problem) -> LimitSettings {
    let mut most = Limits::resolve(&[problem.limits]);
    for own in problem.languages.values() {
        most = most.max(Limits::resolve(&[
            LimitSettings {
                time: own.time,
                memory: own.memory,
                output: None,
            },
            problem.limits,
        ]));
    }
    most.time = problem
        .rules
        .iter()
        .filter_map(|rules| rules.time)
        .fold(most.time, Duration::max);
    let sizes = problem.rules.iter().filter_map(|rules| rules.memory);
    most.memory = sizes.fold(most.memory, Ord::max);
    let Limits { time, memory, .. } = most.for_debugging();
    LimitSettings {
        time: Some(time),
        memory: Some(memory),
        output: None,
    }
}
