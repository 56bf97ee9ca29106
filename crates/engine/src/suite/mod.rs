//! `--all`: every problem in a folder, each with an engine of its own, on threads that they all share.

mod changed;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use changed::Changed;
use grader_formats::{FoundProblem, LoadOptions, find_problems, load_problem, select_cases};
use grader_model::{Limits, NotRun, ProblemSummary, Report, Submission, some_of};
use oj_sandbox::Level;

use crate::error::EngineError;
use crate::event::Event;
use crate::jobs::judge::{JudgeOptions, NamedPrograms};
use crate::scheduler::{Scheduler, default_jobs};
use crate::settings::{Job, Options};
use crate::{Engine, containment};

pub struct Suite {
    /// The canonical folder that was searched.
    pub root: PathBuf,
    /// The options of each problem's engine, in the problems' natural order.
    members: Vec<Options>,
    pub sandbox: Level,
    pub jobs: NonZeroUsize,
    asked_jobs: Option<NonZeroUsize>,
    interrupted: fn() -> bool,
}

impl Suite {
    /// Finds the problems that the filter leaves, and the sandbox level for them all.
    pub fn find(mut options: Options, interrupted: fn() -> bool) -> Result<Self, EngineError> {
        let judging = &options.problem.overrides;
        let programs = [
            ("--reference", &options.reference),
            ("--generator", &options.generator),
            ("--validator", &options.validator),
            ("--checker", &judging.checker),
            ("--interactor", &judging.interactor),
        ];
        if let Some((flag, _)) = programs.into_iter().find(|(_, given)| given.is_some()) {
            return Err(EngineError::FlagForOneProblem(flag));
        }
        let (root, problems) = find_problems(&options.problem)?;
        let sandbox = containment::choose(options.sandbox)?;
        let asked_jobs = options.jobs;
        let jobs =
            asked_jobs.unwrap_or_else(|| default_jobs(Limits::resolve(&[options.limits]).memory));
        (options.sandbox, options.jobs, options.machine) =
            (Some(sandbox), Some(jobs), Some(Arc::default()));
        let filters = filters(&options, &problems)?;
        let member = |(found, filter): (FoundProblem, Option<Vec<String>>)| {
            let problem = LoadOptions {
                filter: filter?,
                ..found.options(&options.problem)
            };
            Some(Options {
                problem,
                found: Some(found),
                ..options.clone()
            })
        };
        let members = problems
            .into_iter()
            .zip(filters)
            .filter_map(member)
            .collect();
        Ok(Self {
            root,
            members,
            sandbox,
            jobs,
            asked_jobs,
            interrupted,
        })
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn problem(&self, index: usize) -> &FoundProblem {
        self.members[index]
            .found
            .as_ref()
            .expect("a member was found")
    }

    pub fn engine<'a>(
        &self,
        index: usize,
        job: Job,
        on_event: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Engine<'a>, EngineError> {
        Engine::new(self.members[index].clone(), job, on_event, self.interrupted)
    }

    /// An engine for each problem of a homework. `asked` is the sandbox level that the user has named.
    ///
    /// Any broken problem is an error, since marks without it would be wrong. Counterexamples are
    /// sought for the problems that can make inputs, of which there must be one.
    pub fn homework_engines<'a>(
        &self,
        job: Job,
        on_event: &'a (dyn Fn(Event) + Sync),
        asked: Option<Level>,
    ) -> Result<Vec<Engine<'a>>, EngineError> {
        if self.sandbox == Level::Off && asked.is_none() {
            return Err(EngineError::NoSandbox);
        }
        let (mut engines, mut without_inputs) = (Vec::new(), Vec::new());
        for (index, member) in self.members.iter().enumerate() {
            let engine = |job| {
                // Each problem has the machine to itself, so its own limits decide how many runs fit.
                let options = Options {
                    jobs: self.asked_jobs,
                    ..member.clone()
                };
                Engine::new(options, job, on_event, self.interrupted)
            };
            let in_problem =
                |error| EngineError::InProblem(self.problem(index).label.clone(), Box::new(error));
            engines.push(match engine(job) {
                Err(error @ (EngineError::MissingTool(_) | EngineError::NoProgramForInputs)) => {
                    let plain = engine(Job::Grade {
                        counterexamples: None,
                    })
                    .map_err(in_problem)?;
                    plain.notice(
                        "it lacks a generator or a reference, so it gets no counterexamples".into(),
                    );
                    without_inputs.push(in_problem(error));
                    plain
                }
                other => other.map_err(in_problem)?,
            });
        }
        match without_inputs.len() == engines.len() {
            true => Err(without_inputs.remove(0)),
            false => Ok(engines),
        }
    }

    /// Does `work` for each problem, side by side, and settles each in order. After an interruption,
    /// those that weren't begun are left out.
    pub fn for_each<T: Send>(
        &self,
        work: impl Fn(usize) -> T + Sync,
        mut settle: impl FnMut(usize, T) + Send,
    ) {
        let settle = |index, done: Option<T>| done.into_iter().for_each(|done| settle(index, done));
        Scheduler::new(self.jobs, self.interrupted).in_shared_pool(self.count(), work, settle);
    }

    /// Judges a problem's solutions. A problem that has none gets one submission that is NS.
    pub fn test(
        &self,
        index: usize,
        live: bool,
        options: JudgeOptions,
        changed: &Changed,
    ) -> Result<Report, EngineError> {
        let member = &self.members[index];
        changed.judge_problem(member, live, options, |member, store| {
            let engine = Engine::new(member, Job::Test { live }, &|_| {}, self.interrupted)?;
            let (ids, specs) = engine
                .settings
                .solutions(&self.root)?
                .into_iter()
                .map(|it| (it.id, it.spec))
                .unzip();
            let (programs, folders) = (
                NamedPrograms(ids, specs),
                engine.settings.problem.library.clone(),
            );
            if !programs.0.is_empty() {
                return Ok((engine.judge(&programs, store, options)?, folders));
            }
            let mut report = engine.report();
            let why =
                NotRun::NoProgram("it has no solution in a language that is known here".into());
            report
                .submissions
                .push(Submission::new(report.problem.label(), &report.problem).not_run(why));
            Ok((report, folders))
        })
    }

    /// The report of a problem that `error` kept from being judged.
    pub fn broken(&self, index: usize, error: &EngineError) -> Report {
        let found = self.problem(index);
        let problem = ProblemSummary {
            name: found.label.clone(),
            path: Some(found.label.clone()),
            ..ProblemSummary::default()
        };
        Report {
            error: Some(error.to_string()),
            ..Report::of_summary(problem, vec![found.path.clone()])
        }
    }
}

/// Each problem's own filter, or `None` if it is left out. A pattern names problems, or cases of one
/// problem after its name, or else cases of every problem.
fn filters(
    options: &Options,
    problems: &[FoundProblem],
) -> Result<Vec<Option<Vec<String>>>, EngineError> {
    let patterns = &options.problem.filter;
    let mut filters = vec![patterns.is_empty().then(Vec::new); problems.len()];
    let mut wholes = Vec::new();
    for pattern in patterns {
        let path = Path::new(pattern.trim_start_matches("./"));
        let before = wholes.len();
        let glob = glob::Pattern::new(&path.to_string_lossy()).ok();
        let is_named = |folder: &Path| {
            folder == path
                || (!folder.as_os_str().is_empty()
                    && glob.as_ref().is_some_and(|it| it.matches_path(folder)))
        };
        wholes.extend(
            (0..problems.len())
                .filter(|&index| Path::new(&problems[index].label).ancestors().any(is_named)),
        );
        if wholes.len() > before {
            continue;
        }
        let is_of_one = problems.iter().any(|found| path.starts_with(&found.label));
        let mut is_used = false;
        for (found, filter) in problems.iter().zip(&mut filters) {
            let own = match path.strip_prefix(&found.label) {
                Ok(rest) => rest.to_string_lossy(),
                Err(_) if is_of_one => continue,
                Err(_) => pattern.into(),
            };
            // A broken problem stays in, so that it is reported.
            let loaded = load_problem(&LoadOptions {
                filter: Vec::new(),
                ..found.options(&options.problem)
            });
            if loaded.map_or(true, |problem| !select_cases(&own, &problem).is_empty()) {
                filter.get_or_insert_default().push(own.into());
                is_used = true;
            }
        }
        if !is_used {
            let labels = Vec::from_iter(problems.iter().take(3).map(|found| &found.label));
            return Err(EngineError::FilterMatchesNothing(
                pattern.clone(),
                some_of(&labels),
            ));
        }
    }
    for index in wholes {
        filters[index] = Some(Vec::new());
    }
    Ok(filters)
}
