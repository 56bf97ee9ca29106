//! Makes new cases from the generator.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use grader_input::{Description, Recipe};
use grader_model::Seed;

use super::case_writer::CaseWriter;
use super::tools::{Answered, NoVerdict, ToolFailure, ToolRunners};
use crate::Engine;
use crate::error::EngineError;
use crate::event::Event;
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks, lock};
use crate::session::Session;
use crate::settings::Tools;

/// A generator that needs more seeds than these allow has few inputs left to give.
const SEEDS_PER_CASE: usize = 20;
const SPARE_SEEDS: usize = 1000;

pub struct GenerateOptions<'a> {
    pub count: NonZeroU32,
    pub first_seed: Seed,
    /// The folder to write in, from the cases' root.
    pub into: Option<&'a Path>,
}

/// What `generate` did. The cases that it added stay, even if it then failed.
#[derive(Default)]
pub struct Generated {
    pub folder: PathBuf,
    pub added: usize,
    /// The number of seeds whose input the problem had already.
    pub repeats: usize,
    pub notice: Option<String>,
    pub tool_failure: Option<Box<ToolFailure>>,
    /// Why fewer cases were added than asked for, if no program failed.
    pub error: Option<EngineError>,
}

/// What one seed gave.
enum SeedResult {
    Repeat,
    /// The seed, the input and the answer.
    Case(Seed, Vec<u8>, Vec<u8>),
    Failure(Box<ToolFailure>),
}

impl Engine<'_> {
    /// Adds valid, distinct cases in the order of their seeds, and emits [`Event::CaseAdded`] for each.
    pub fn generate(&self, options: &GenerateOptions) -> Result<Generated, EngineError> {
        let writer = Mutex::new(CaseWriter::open(&self.settings, options.into, "generated")?);
        let mut generated = self.in_session(&[], &[], None, |session| {
            let tools = lock(&writer).aim(session.tools()?)?;
            if !tools.validators.can_run() {
                self.warn("there is no validator, so the inputs aren't checked; describe the [input] in problem.toml, or pass --validator PROGRAM".into());
            }
            session.announce(session.limits(None), 1);
            let generated = add_cases(session, &tools, options, &writer);
            session.finish();
            Ok(generated)
        })?;

        let writer = writer.into_inner().expect("no worker panics");
        let (added, wanted) = (generated.added, options.count.get() as usize);
        let seeds = added + generated.repeats;
        generated.folder = writer.folder();
        if added > 0 {
            generated.notice = writer.points_notice();
        }
        if added < wanted && generated.tool_failure.is_none() && !(self.interrupted)() {
            let error = match options.first_seed.plus(seeds) {
                None => EngineError::SeedsRanOut { added, wanted },
                Some(_) => EngineError::TooFewInputs {
                    seeds,
                    added,
                    wanted,
                },
            };
            generated.error.get_or_insert(error);
        }
        Ok(generated)
    }
}

fn add_cases(
    session: &Session,
    tools: &Tools<Runnable>,
    options: &GenerateOptions,
    writer: &Mutex<CaseWriter>,
) -> Generated {
    let wanted = options.count.get() as usize;
    let is_repeat = |input: &[u8]| lock(writer).find(input).is_some();
    let suite = tools
        .described_generator()
        .map(|description| plan_suite(session, description, options, &is_repeat));
    let (is_done, mut generated) = (AtomicBool::new(false), Generated::default());
    let work = |runners: &mut ToolRunners, index, cancelled: Cancelled| {
        let cancelled = || cancelled() || is_done.load(Ordering::Relaxed);
        let seed = options.first_seed.plus(index)?;
        let input = match &suite {
            Some(suite) => match *suite.get(index)? {
                Some(recipe) => runners.generate_described(recipe),
                None => return Some(SeedResult::Repeat),
            },
            None => runners.generate(seed, &cancelled),
        };
        let result = input.and_then(|input| {
            if is_repeat(&input) {
                return Ok(SeedResult::Repeat);
            }
            let Answered { input, answer, .. } = runners.answered(input, &cancelled)?;
            Ok(SeedResult::Case(seed, input, answer))
        });
        match result.map_err(|why| why.on_seed(seed)) {
            Ok(result) => Some(result),
            Err(NoVerdict::Failed(failure)) => Some(SeedResult::Failure(failure)),
            Err(NoVerdict::Cancelled) => None,
        }
    };
    let settle = |_, result| {
        if is_done.load(Ordering::Relaxed) {
            return;
        }
        match result {
            Some(SeedResult::Case(seed, input, answer)) if !is_repeat(&input) => {
                match lock(writer).add(&format!("seed-{seed}"), &input, &answer) {
                    Ok(path) => {
                        generated.added += 1;
                        session.engine.emit(Event::CaseAdded(&path));
                    }
                    Err(error) => generated.error = Some(error),
                }
            }
            Some(SeedResult::Case(..) | SeedResult::Repeat) => generated.repeats += 1,
            Some(SeedResult::Failure(failure)) => generated.tool_failure = Some(failure),
            // Nothing is added after a seed that was cut short, so that the same seeds give the same cases.
            None => is_done.store(true, Ordering::Relaxed),
        }
        if generated.added == wanted || generated.error.is_some() {
            is_done.store(true, Ordering::Relaxed);
        }
    };
    let is_failure = |result: &SeedResult| matches!(result, SeedResult::Failure(_));
    let tasks = Tasks::until(wanted * SEEDS_PER_CASE + SPARE_SEEDS, is_failure);
    let runners = || ToolRunners::new(&session.context, tools);
    session.scheduler.in_order(tasks, runners, work, settle);
    generated
}

/// A recipe for each seed, from the smallest input to the largest. A seed whose input repeats has none.
fn plan_suite(
    session: &Session,
    description: &Description,
    options: &GenerateOptions,
    is_repeat: &dyn Fn(&[u8]) -> bool,
) -> Vec<Option<Recipe>> {
    let (wanted, mut recipes, mut seen) =
        (options.count.get() as usize, Vec::new(), HashSet::new());
    let mut repeats_in_a_row = 0;
    while seen.len() < wanted
        && repeats_in_a_row < SPARE_SEEDS as u64 / 10
        && !(session.context.interrupted)()
        && let Some(seed) = options.first_seed.plus(recipes.len())
    {
        let recipe = description
            .recipe_in_suite(seed.into(), seen.len(), wanted)
            .loosened(repeats_in_a_row);
        let is_new = description
            .generate(recipe)
            .is_ok_and(|input| !is_repeat(&input) && seen.insert(blake3::hash(&input)));
        repeats_in_a_row = if is_new { 0 } else { repeats_in_a_row + 1 };
        recipes.push(is_new.then_some(recipe));
    }
    recipes
}
