//! From flags to what every command that runs programs needs: a problem, a workshop and a judge.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use oj_sandbox::{Bytes, Level, Sandbox, WarmUp};

use super::options::{ProblemOptions, RunOptions};
use super::screen::{self, Screen};
use super::time_limit::{self, Inferred};
use super::{filter, interrupt, referees};
use crate::judge::{self, Appointed, Entrant, Judge, Limits, Role, Verdict, containment};
use crate::problem::{Comparison, Dialect, Mode, Problem, parse_size};
use crate::program::{Cache, Languages, Program, ProgramError, Secrets, Spec, Workshop};
use crate::report::terminal;

/// The least CPU time that a generator or validator gets.
const TOOL_TIME: Duration = Duration::from_secs(10);

pub(super) struct Session<'a> {
    options: &'a ProblemOptions,
    run: &'a RunOptions,
    pub problem: Problem,
    pub languages: Languages,
    /// Those shown so far, for the report.
    pub notices: Vec<String>,
    /// A time limit that is inferred comes from a new measurement, whatever the cache holds.
    pub times_afresh: bool,
    referees: OnceCell<Vec<Appointed>>,
    inferred: OnceCell<Inferred>,
    _warm_up: WarmUp,
}

impl<'a> Session<'a> {
    pub(super) fn open(options: &'a ProblemOptions, run: &'a RunOptions) -> anyhow::Result<Self> {
        Self::open_without(options, run, &[])
    }

    /// Nothing at or below the canonical paths in `not_cases` is taken for a case.
    pub(super) fn open_without(
        options: &'a ProblemOptions,
        run: &'a RunOptions,
        not_cases: &[PathBuf],
    ) -> anyhow::Result<Self> {
        Self::open_with(options, run, |path| {
            Ok(Problem::load_without(path, not_cases)?)
        })
    }

    /// For commands that make inputs, and so need no cases.
    pub(super) fn open_unfinished(
        options: &'a ProblemOptions,
        run: &'a RunOptions,
    ) -> anyhow::Result<Self> {
        if !options.filter.is_empty() {
            bail!(
                "--filter chooses among the cases, and this command makes its own inputs; leave it out (`stress --from CASE` starts from a case)"
            );
        }
        Self::open_with(options, run, |path| Ok(Problem::load_unfinished(path)?))
    }

    fn open_with(
        options: &'a ProblemOptions,
        run: &'a RunOptions,
        load: impl FnOnce(Option<&Path>) -> anyhow::Result<Problem>,
    ) -> anyhow::Result<Self> {
        interrupt::listen()?;
        let warm_up = Sandbox::warm_up();
        let mut problem = load(options.problem.as_deref())?;
        filter::apply(&options.filter, &mut problem)?;
        referees::override_with(options, &mut problem)?;
        for rules in problem.all_rules_mut() {
            override_comparison(&mut rules.comparison, options)?;
        }
        let has_reference = options.reference.is_some() || problem.reference.is_some();
        if problem.takes_answers_from_reference()
            && problem.unanswered(has_reference).next().is_none()
            && problem.cases.iter().any(|case| !case.has_answer())
        {
            problem.notices.push("no case has an answer and there is no reference, so the checker gets an empty answer".into());
        }
        let languages = Languages::built_in().customise(&problem.languages, &problem.folder)?;
        let notices = std::mem::take(&mut problem.notices);
        notices.iter().for_each(|notice| screen::notice(notice));
        Ok(Self {
            options,
            run,
            problem,
            languages,
            notices,
            times_afresh: false,
            referees: OnceCell::new(),
            inferred: OnceCell::new(),
            _warm_up: warm_up,
        })
    }

    pub(super) fn candidate(
        &self,
        text: &OsStr,
        language: Option<&str>,
    ) -> Result<Spec, ProgramError> {
        Spec::candidate(text, language, &self.problem, &self.languages)
    }

    /// From the flag, or else from problem.toml.
    pub(super) fn reference(&self) -> Option<Result<Spec, ProgramError>> {
        let spec = self.own_program(Role::Reference, self.options.reference.as_deref())?;
        Some(spec.map(Spec::solving))
    }

    /// The program in a role: from its `flag`, or else from problem.toml.
    pub(super) fn own_program(
        &self,
        role: Role,
        flag: Option<&OsStr>,
    ) -> Option<Result<Spec, ProgramError>> {
        let problem = &self.problem;
        if let Some(text) = flag {
            let spec = Spec::parse(text, Path::new("."), None, &self.languages);
            let named = |error| ProgramError::Usage(format!("--{role}: {error}"));
            return Some(spec.map(Spec::of_problem).map_err(named));
        }
        let stated = match role {
            Role::Reference => problem.reference.as_ref(),
            Role::Generator => problem.generator.as_ref(),
            Role::Checker | Role::Interactor => None,
            Role::Validator => problem.validators.first().map(|first| &first.program),
        };
        Some(Spec::own(stated?, problem, &self.languages))
    }

    /// The reference, if `live` or a case with no stored answer calls for it.
    pub(super) fn reference_if_needed(&self, live: bool) -> anyhow::Result<Option<Spec>> {
        let problem = &self.problem;
        let reference = self.reference();
        let unanswered: Vec<_> = problem.unanswered(reference.is_some()).collect();
        if live && !problem.takes_answers_from_reference() {
            bail!(
                "--live has nothing to compare, since this problem's answers aren't a program's output; leave it out"
            );
        }
        let remedy = "pass --reference PROGRAM or set `reference` in problem.toml";
        match (reference, unanswered.first()) {
            // Only a run that needs problem.toml's reference depends on its being there.
            (Some(Err(error)), None) if !live && self.options.reference.is_some() => {
                Err(error.into())
            }
            (_, None) if !live => Ok(None),
            (Some(reference), _) => Ok(Some(reference?)),
            (None, Some(first)) if !live => bail!(
                "no answer and no reference for {} of {}, such as {}; add {}, or {remedy}",
                unanswered.len(),
                terminal::counted(problem.cases.len(), "case"),
                problem.shown(&problem.input_path(first)).display(),
                problem
                    .new_answer_path(first)
                    .file_name()
                    .unwrap_or_default()
                    .display(),
            ),
            (None, _) => bail!("--live compares with the reference, and there is none; {remedy}"),
        }
    }

    /// Those of the programs in problem.toml that can be found.
    pub(super) fn stated_programs(&self) -> Vec<Spec> {
        let parse = |program| Spec::own(program, &self.problem, &self.languages).ok();
        self.problem.own_programs().filter_map(parse).collect()
    }

    /// Does `prepare` at the level that was asked for, or else at the strongest that works.
    ///
    /// The programs' own sandboxes are the trial, so a host that allows the first level pays for no probe.
    pub(super) fn contained<T>(
        &self,
        secrets: Secrets,
        screen: &Screen,
        prepare: impl Fn(&Workshop) -> Result<T, ProgramError>,
    ) -> anyhow::Result<(Level, Result<T, ProgramError>)> {
        let asked = self.run.sandbox.level();
        let mut workshop = self.workshop(asked.unwrap_or(Level::ALL[0]), secrets)?;
        loop {
            self.exposure(workshop.level)
                .inspect(|exposure| screen::warning(exposure));
            let prepared = self
                .appoint(&workshop, screen)
                .and_then(|()| prepare(&workshop));
            let refusal = match &prepared {
                Ok(_)
                | Err(
                    ProgramError::Usage(_)
                    | ProgramError::NoProgram { .. }
                    | ProgramError::Compile(_),
                ) => None,
                Err(_) => containment::probe(workshop.level).err(),
            };
            let Some(refusal) = refusal else {
                return Ok((workshop.level, prepared));
            };
            let weaker = Level::ALL
                .iter()
                .skip_while(|&&level| level != workshop.level)
                .nth(1);
            workshop.level = *weaker.filter(|_| asked.is_none()).ok_or(refusal)?;
        }
    }

    /// Readies the checkers and the interactor, and settles the time limit. It comes before any judging.
    pub(super) fn appoint(&self, workshop: &Workshop, screen: &Screen) -> Result<(), ProgramError> {
        if self.referees.get().is_none() {
            let under = Limits::new(self.run.limits(), None, self.problem.limits);
            let appointed = referees::appoint(&self.problem, under, workshop, screen)?;
            self.referees.get_or_init(|| appointed);
        }
        let stated = self.run.limits().time.or(self.problem.limits.time);
        if let (Some(margins), None, None) = (self.problem.time_margins(), stated, self.inferred())
        {
            let inferred = time_limit::infer(self, workshop, margins, screen)?;
            self.inferred.get_or_init(|| inferred);
        }
        Ok(())
    }

    /// Present once the time limit has been left to the package's solutions.
    pub(super) fn inferred(&self) -> Option<&Inferred> {
        self.inferred.get()
    }

    /// The problem's, with the time limit that was inferred.
    pub(super) fn problem_limits(&self) -> crate::problem::Limits {
        let mut limits = self.problem.limits;
        limits.time = limits.time.or(self.inferred().and_then(|own| own.limit));
        limits
    }

    /// A warning if `level` gives less than the user would assume.
    pub(super) fn exposure(&self, level: Level) -> Option<String> {
        (level == Level::Off && self.run.sandbox.level().is_none()).then(|| {
            "no sandbox works here, so programs can read the answers and all your files; \
             `grader doctor` says why, and --sandbox off accepts this"
                .into()
        })
    }

    /// Readies a program under the limits that the flags and the problem give it.
    pub(super) fn enter(&self, program: Program, level: Level) -> Result<Entrant, ProgramError> {
        let limits = self.limits(&program);
        Ok(Entrant::new(program, limits, &self.problem, level)?)
    }

    /// Likewise for a reference, which must not fail because flags tighten a candidate's limits.
    pub(super) fn enter_beside_a_candidate(
        &self,
        reference: Program,
        level: Level,
    ) -> Result<Entrant, ProgramError> {
        let own = Limits::new(
            Default::default(),
            reference.language.as_ref(),
            self.problem_limits(),
        );
        let limits = self.limits(&reference).max(own);
        Ok(Entrant::new(reference, limits, &self.problem, level)?)
    }

    /// Likewise for a generator or validator, which no solution's limits are meant for.
    pub(super) fn enter_tool(&self, tool: Program, level: Level) -> Result<Entrant, ProgramError> {
        let roomy = Limits {
            time: TOOL_TIME,
            ..Limits::new(Default::default(), None, Default::default())
        };
        let stated = Limits::new(
            Default::default(),
            tool.language.as_ref(),
            self.problem_limits(),
        );
        let limits = self.limits(&tool).max(stated).max(roomy);
        Ok(Entrant::new(tool, limits, &self.problem, level)?)
    }

    pub(super) fn workshop(&self, level: Level, secrets: Secrets) -> anyhow::Result<Workshop<'_>> {
        let allow = |path: &PathBuf| {
            let exists = path.metadata().and_then(|_| std::path::absolute(path));
            exists.map_err(|cause| {
                anyhow!(
                    "--allow-read {}: {cause}; name a file or folder that exists",
                    path.display()
                )
            })
        };
        let allowed = self
            .run
            .allow_read
            .iter()
            .map(allow)
            .collect::<Result<_, _>>()?;
        let cache = open_cache(self.run.no_cache)?;
        Ok(Workshop::new(
            level,
            &self.languages,
            cache,
            secrets,
            allowed,
            interrupt::requested,
        )
        .for_problem(&self.problem))
    }

    fn limits(&self, program: &Program) -> Limits {
        Limits::new(
            self.run.limits(),
            program.language.as_ref(),
            self.problem_limits(),
        )
    }

    /// `memory` is the most that one run may use.
    pub(super) fn judge(&self, level: Level, memory: Bytes) -> Judge<'_> {
        let cases = self
            .problem
            .cases
            .len()
            .try_into()
            .unwrap_or(std::num::NonZeroUsize::MIN);
        let default = || {
            if cases.get() == 1 {
                cases
            } else {
                judge::default_jobs(memory)
            }
        };
        Judge {
            problem: &self.problem,
            languages: &self.languages,
            referees: self.referees.get().expect("the referees were appointed"),
            level,
            jobs: self.run.jobs.unwrap_or_else(default).min(cases),
            raw: self.options.raw || self.problem.package.is_some(),
            interrupted: interrupt::requested,
            shared: Default::default(),
        }
    }

    /// Like [`Self::judge`], for work that the number of cases doesn't bound.
    pub(super) fn judge_beyond_cases(&self, level: Level, memory: Bytes) -> Judge<'_> {
        let jobs = self.run.jobs.unwrap_or_else(|| judge::default_jobs(memory));
        Judge {
            jobs,
            ..self.judge(level, memory)
        }
    }
}

fn override_comparison(rules: &mut Comparison, options: &ProblemOptions) -> anyhow::Result<()> {
    // A package's `space_change_sensitive` is exact about layout alone, so it takes a tolerance.
    let bytes = match rules.dialect {
        Dialect::Native => options.compare.unwrap_or(rules.mode) == Mode::Exact,
        Dialect::Icpc => options.compare == Some(Mode::Exact),
    };
    if bytes {
        if options.float_tolerance.is_some() {
            bail!(
                "`exact` compares bytes, so --float-tolerance can't apply; use --compare lines or tokens"
            );
        }
        rules.set_tolerance(None);
        // A package ignores case without anyone having asked for it.
        rules.ignore_case &= rules.dialect == Dialect::Native;
    }
    rules.mode = options.compare.unwrap_or(rules.mode);
    rules.ignore_case |= options.ignore_case;
    if options.float_tolerance.is_some() {
        rules.set_tolerance(options.float_tolerance);
    }
    Ok(())
}

pub(super) fn open_cache(bypass: bool) -> anyhow::Result<Cache> {
    let capacity = match std::env::var("GRADER_CACHE_SIZE") {
        Ok(size) => parse_size(&size).map_err(|error| anyhow!("GRADER_CACHE_SIZE: {error}"))?,
        Err(_) => Cache::DEFAULT_CAPACITY,
    };
    Ok(Cache::open(
        Cache::usual_place().filter(|_| !bypass).as_deref(),
        capacity,
    )?)
}

/// Builds with a spinner.
pub(super) fn prepare(
    workshop: &Workshop,
    spec: &Spec,
    screen: &Screen,
) -> Result<Program, ProgramError> {
    let program = workshop.prepare(spec, &|language| {
        screen.waiting(format!("building ({})", language.title))
    });
    screen.clear_progress();
    program
}

/// Like [`prepare`], but a reference that doesn't compile is our failure.
pub(super) fn prepare_reference(
    workshop: &Workshop,
    spec: &Spec,
    screen: &Screen,
) -> Result<Program, ProgramError> {
    prepare_own(workshop, Role::Reference, spec, screen)
}

/// Likewise for any of the problem's own programs.
pub(super) fn prepare_own(
    workshop: &Workshop,
    role: Role,
    spec: &Spec,
    screen: &Screen,
) -> Result<Program, ProgramError> {
    prepare(workshop, spec, screen).map_err(|error| match error {
        ProgramError::Compile(error) => {
            let name = spec
                .named_paths()
                .first()
                .and_then(|path| path.file_name())
                .map(|name| name.display().to_string());
            let name = name.unwrap_or_else(|| "program".into());
            let label = (
                terminal::style_of(Verdict::JudgeError),
                Verdict::JudgeError.code(),
            );
            let body = terminal::compiler_output(&error, screen.width());
            screen.line(&terminal::details(
                label,
                &name,
                None,
                &body,
                screen.width(),
            ));
            ProgramError::Toolchain(format!(
                "the {role} {name} can't be used: {}; mend it, or pass another with --{role}",
                error.summary
            ))
        }
        other => other,
    })
}
