//! Checks a problem: its inputs, its answers, its points, and the solutions whose verdicts it knows.

mod cases;
mod check;
mod examples;
mod mutants;
mod proof;
mod requirements;
mod solutions;
mod timing;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use check::{Check, CheckStatus, Remark, Topic};
use grader_build::{BuildError, ProgramSpec};
use grader_formats::known_solutions;
use grader_model::{
    KnownSolution, KnownSolutions, NotRun, Problem, ProblemSummary, Report, Submission, some_of,
};
use mutants::Original;
pub use mutants::{MutantOptions, Mutants, Survivor};
pub(super) use proof::Proof;
pub use solutions::CheckedSolution;
use timing::Timing;

use super::case_writer::CaseWriter;
use super::judge::{Judging, Source, Submissions};
use crate::Engine;
use crate::case::Validators;
use crate::error::EngineError;
use crate::event::{Event, Stage};
use crate::run::{Role, Runnable};
use crate::scheduler::lock;
use crate::session::Session;
use crate::store::StoreError;

#[derive(Default)]
pub struct Verification {
    /// The problem and the notices. The solutions' results are in `solutions`.
    pub report: Report,
    pub solutions: Vec<CheckedSolution>,
    pub checks: Vec<Check>,
    /// Absent if no right solution was timed.
    pub suggested_time_limit: Option<Duration>,
    pub mutants: Option<Mutants>,
}

#[derive(Clone, Copy, Default)]
pub struct VerifyOptions<'a> {
    /// The name or the path of the one solution to run, on every case and with no other checks.
    pub solution: Option<&'a str>,
    /// Whether a slow solution goes on after it has failed as its label says.
    pub runs_every_case: bool,
    pub mutants: Option<MutantOptions<'a>>,
}

/// Programs that have been built already, or that can't be, by id. Then the solutions that may be stopped early.
struct BuiltPrograms<'a>(
    Vec<(String, Result<Arc<Runnable>, NotRun>)>,
    &'a [KnownSolution],
);

impl Submissions for BuiltPrograms<'_> {
    fn proof(&self, id: &str, time_limit: Duration) -> Option<Proof> {
        Proof::of(self.1.iter().find(|known| known.id == id)?, time_limit)
    }

    fn count(&self) -> usize {
        self.0.len()
    }

    fn load(
        &self,
        index: usize,
        problem: &ProblemSummary,
    ) -> Result<(Submission, Source), StoreError> {
        let (id, program) = &self.0[index];
        let source = program.clone().map_or_else(Source::Missing, Source::Ready);
        Ok((Submission::new(id, problem), source))
    }
}

impl Engine<'_> {
    /// The files of the problem's known solutions, which no report may replace.
    pub fn known_solution_paths(&self) -> Result<Vec<PathBuf>, EngineError> {
        let known = known_solutions(&self.settings.problem)?.solutions;
        let paths = known.iter().map(|known| known.program.path.canonicalize());
        Ok(paths.flatten().collect())
    }

    pub fn verify(&self, options: VerifyOptions) -> Result<Verification, EngineError> {
        let (problem, languages) = (&self.settings.problem, &self.settings.languages);
        let mut known = known_solutions(problem)?;
        if let Some(name) = options.solution {
            keep_only(&mut known, name)?;
        }
        let saving = options.mutants.filter(|mutants| mutants.save);
        let writer = saving
            .map(|it| CaseWriter::open(&self.settings, it.into, "regression"))
            .transpose()?
            .map(Mutex::new);
        if let Some(warning) = &known.unchecked {
            self.warn(warning.clone());
        }
        let mut specs = Vec::new();
        for KnownSolution { program, .. } in &known.solutions {
            let spec = match problem.package {
                Some(_) => ProgramSpec::packaged(program, problem, languages).map_err(Into::into),
                None => (self.settings.program(program.path.as_os_str())).map(ProgramSpec::known),
            };
            specs.push(unless_own_failure(problem, spec)?);
        }
        let found = Vec::from_iter(specs.iter().flatten().cloned());
        let tasks = options
            .mutants
            .is_none()
            .then_some(problem.cases.len() * specs.len().max(1));
        self.in_session(&found, known.folder.as_slice(), tasks, |session| {
            let reference = reference(session)?.map(Arc::new);
            let validators = session.validators()?;
            let original = options
                .mutants
                .map(|_| Original::read(session, reference.as_deref()))
                .transpose()?;
            let stops_early = options.solution.is_none() && !options.runs_every_case;
            let mut built =
                BuiltPrograms(Vec::new(), if stops_early { &known.solutions } else { &[] });
            for (solution, spec) in known.solutions.iter().zip(&specs) {
                let runnable = match spec {
                    Ok(spec) => unless_own_failure(problem, session.solution(spec))?,
                    Err(why) => Err(why.clone()),
                };
                built.0.push((solution.id.clone(), runnable.map(Arc::new)));
            }
            session.announce(session.limits(None), built.count());
            let mut verification = match options.solution {
                Some(_) => check_solutions_alone(session, &known, &built, reference.as_deref())?,
                None => run_checks(session, &known, &built, reference, &validators)?,
            };
            if let Some((options, original)) = options.mutants.zip(original) {
                let tools = match &writer {
                    Some(writer) => lock(writer).aim(session.tools()?)?,
                    None => session.tools()?,
                };
                let (mutants, check) =
                    mutants::run(session, &original, &tools, options, writer.as_ref())?;
                verification.checks.push(check);
                verification.mutants = Some(mutants);
            }
            if (self.interrupted)() {
                verification.checks.iter_mut().for_each(Check::cut_short);
            }
            session.finish();
            Ok(Verification {
                report: self.report(),
                ..verification
            })
        })
    }
}

fn run_checks(
    session: &Session,
    known: &KnownSolutions,
    built: &BuiltPrograms,
    reference: Option<Arc<Runnable>>,
    validators: &Validators,
) -> Result<Verification, EngineError> {
    let (engine, context, problem) = (session.engine, &session.context, session.problem);
    let judge =
        |programs: &BuiltPrograms| Judging::new(session, programs, reference.as_deref()).run();
    let run_reference = |stage| {
        engine.emit(Event::Stage(stage));
        Some(cases::run_reference(session, reference.as_deref()?))
    };
    engine.emit(Event::Stage(Stage::Inputs));
    let mut checks = Vec::from(cases::inputs(session, validators));
    let examples = &session.settings.examples;
    if !examples.is_empty() {
        checks.push(examples::check(context, validators, examples));
    }
    let first_run = run_reference(Stage::Answers);

    let solutions = judge_solutions(session, known, built, reference.as_deref())?;
    let with_programs = solutions.iter().zip(&built.0);
    let too_fast = Vec::from_iter(with_programs.filter_map(|(solution, (_, program))| {
        timing::near_the_limit(context, solution, program.as_ref().ok()?)
    }));

    // This comes as late as it can, so that a reference that reads the clock gets another reading.
    let second_run = run_reference(Stage::AnswersAgain);
    let mut answers = cases::answers(context, first_run.zip(second_run));
    let is_known_solution = session.settings.reference_is_known_solution;
    if is_known_solution {
        answers.iter_mut().for_each(Check::downgrade_to_warnings);
    }
    let inferred = session.inferred.as_ref();
    let mut timing = inferred
        .and_then(|inferred| Timing::inferred_from(context, inferred.slowest.as_ref()?))
        .or_else(|| Timing::of_solutions(context, &solutions));
    if let (None, Some(reference), false) = (&timing, &reference, is_known_solution) {
        let alone = BuiltPrograms(
            vec![("the reference".into(), Ok(Arc::clone(reference)))],
            &[],
        );
        timing = Timing::of(context, &judge(&alone)?[0], |_| true);
    }
    checks.extend(answers);
    checks.extend([
        solutions::points(problem, &solutions),
        solutions::verdicts(&solutions, &known.unused_rules),
        solutions::coverage(problem, &solutions),
        timing::check(timing.as_ref(), too_fast),
    ]);
    Ok(Verification {
        solutions,
        checks,
        suggested_time_limit: timing.as_ref().map(Timing::suggestion),
        ..Verification::default()
    })
}

fn judge_solutions(
    session: &Session,
    known: &KnownSolutions,
    built: &BuiltPrograms,
    reference: Option<&Runnable>,
) -> Result<Vec<CheckedSolution>, EngineError> {
    session.engine.emit(Event::Stage(Stage::Solutions));
    let judged = known
        .solutions
        .iter()
        .zip(Judging::new(session, built, reference).run()?);
    let is_interrupted = (session.context.interrupted)();
    Ok(Vec::from_iter(judged.map(|(solution, submission)| {
        CheckedSolution::new(
            session.problem,
            solution.clone(),
            submission,
            &known.grader,
            is_interrupted,
        )
    })))
}

fn check_solutions_alone(
    session: &Session,
    known: &KnownSolutions,
    built: &BuiltPrograms,
    reference: Option<&Runnable>,
) -> Result<Verification, EngineError> {
    let solutions = judge_solutions(session, known, built, reference)?;
    let checks = vec![
        solutions::verdicts(&solutions, &[]),
        solutions::coverage(session.problem, &solutions),
    ];
    Ok(Verification {
        solutions,
        checks,
        ..Verification::default()
    })
}

/// Drops the solutions that `name` doesn't stand for.
fn keep_only(known: &mut KnownSolutions, name: &str) -> Result<(), EngineError> {
    let path = Path::new(name).canonicalize().ok();
    let is_meant = |each: &KnownSolution| {
        each.is_called(name) || (path.is_some() && each.program.path.canonicalize().ok() == path)
    };
    if !known.solutions.iter().any(is_meant) {
        let remedy = match &Vec::from_iter(known.solutions.iter().map(|each| &each.id))[..] {
            _ if Path::new(name).is_dir() => format!("to name the problem, write -p {name}"),
            [] => "put it in a folder of submissions/, such as accepted or wrong_answer".into(),
            ids => format!("name one of {}", some_of(ids)),
        };
        return Err(EngineError::NoSuchSolution(name.into(), remedy));
    }
    known.solutions.retain(is_meant);
    known.unchecked = None;
    Ok(())
}

/// The reference. One that is only a known solution, and that no case needs, may fail to build: that
/// is reported of it as a solution, and the other checks go on.
fn reference(session: &Session) -> Result<Option<Runnable>, EngineError> {
    let (settings, problem) = (session.settings, session.problem);
    let is_needed = problem.unanswered(true).next().is_some();
    match &settings.tools.reference {
        Some(spec) if settings.reference_is_known_solution && !is_needed => {
            let program = session.build(spec).map_err(EngineError::from);
            let ready = program.and_then(|built| session.ready_tool(Role::Reference, spec, built));
            Ok(unless_own_failure(problem, ready)?.ok())
        }
        _ => session.reference(),
    }
}

/// Separates one solution's failure, which is no reason to leave the others unchecked, from errors that stop all.
fn unless_own_failure<T>(
    problem: &Problem,
    result: Result<T, EngineError>,
) -> Result<Result<T, NotRun>, EngineError> {
    let Err(error @ EngineError::Build(cause)) = &result else {
        return result.map(Ok);
    };
    let is_package = problem.package.is_some();
    Ok(Err(match cause {
        BuildError::NotInstalled { .. } => NotRun::Skipped(error.to_string()),
        BuildError::NoProgram { .. } | BuildError::Usage(_) if is_package => {
            NotRun::Skipped(error.to_string())
        }
        // The problem lists it as a solution, so it is no one's missing work.
        BuildError::NoProgram { .. } => NotRun::JudgeError(error.to_string()),
        BuildError::Sandbox(_) | BuildError::Interrupted | BuildError::Usage(_) => {
            return result.map(Ok);
        }
        _ => error.not_run(),
    }))
}
