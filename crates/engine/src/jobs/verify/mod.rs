//! Checks a problem: its inputs, its answers, its points, and the solutions whose verdicts it knows.

mod cases;
mod check;
mod examples;
mod requirements;
mod solutions;
mod timing;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use check::{Check, CheckStatus, Remark, Topic};
use grader_build::{BuildError, ProgramSpec};
use grader_formats::known_solutions;
use grader_model::{
    KnownSolution, KnownSolutions, NotRun, Problem, ProblemSummary, Report, Submission,
};
pub use solutions::CheckedSolution;
use timing::Timing;

use super::judge::{Judging, Source, Submissions};
use crate::Engine;
use crate::case::Validators;
use crate::error::EngineError;
use crate::event::{Event, Stage};
use crate::run::{Role, Runnable};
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
}

/// Programs that have been built already, or that can't be, by id.
struct BuiltPrograms(Vec<(String, Result<Arc<Runnable>, NotRun>)>);

impl Submissions for BuiltPrograms {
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

    pub fn verify(&self) -> Result<Verification, EngineError> {
        let (problem, languages) = (&self.settings.problem, &self.settings.languages);
        let known = known_solutions(problem)?;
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
        let tasks = Some(problem.cases.len() * specs.len().max(1));
        self.in_session(&found, known.folder.as_slice(), tasks, |session| {
            let reference = reference(session)?.map(Arc::new);
            let validators = session.validators()?;
            let mut built = BuiltPrograms(Vec::new());
            for (solution, spec) in known.solutions.iter().zip(&specs) {
                let runnable = match spec {
                    Ok(spec) => unless_own_failure(problem, session.solution(spec))?,
                    Err(why) => Err(why.clone()),
                };
                built.0.push((solution.id.clone(), runnable.map(Arc::new)));
            }
            run_checks(session, &known, &built, reference, &validators)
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
    session.announce(session.limits(None), built.count());

    engine.emit(Event::Stage(Stage::Inputs));
    let mut checks = Vec::from(cases::inputs(session, validators));
    let examples = &session.settings.examples;
    if !examples.is_empty() {
        checks.push(examples::check(context, validators, examples));
    }
    let first_run = run_reference(Stage::Answers);

    engine.emit(Event::Stage(Stage::Solutions));
    let judged = known.solutions.iter().zip(judge(built)?);
    let solutions = Vec::from_iter(judged.map(|(solution, submission)| {
        CheckedSolution::new(problem, solution.clone(), submission, &known.grader)
    }));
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
        let alone = BuiltPrograms(vec![("the reference".into(), Ok(Arc::clone(reference)))]);
        timing = Timing::of(context, &judge(&alone)?[0], |_| true);
    }
    checks.extend(answers);
    checks.extend([
        solutions::points(problem, &solutions),
        solutions::verdicts(&solutions, &known.unused_rules),
        solutions::coverage(problem, &solutions),
        timing::check(timing.as_ref(), too_fast),
    ]);
    if (context.interrupted)() {
        checks.iter_mut().for_each(Check::cut_short);
    }
    session.finish();
    Ok(Verification {
        report: engine.report(),
        solutions,
        checks,
        suggested_time_limit: timing.as_ref().map(Timing::suggestion),
    })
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
