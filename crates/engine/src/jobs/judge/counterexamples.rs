//! A small failing input for each student, made from the generator. It never changes a mark.

use std::collections::HashSet;
use std::io::Read;
use std::num::NonZeroUsize;
use std::time::Duration;

use grader_files::Key;
use grader_model::{Case, Counterexample, Sample, Seed, Submission};

use super::saved::Saving;
use super::{Judging, Source};
use crate::error::EngineError;
use crate::event::{Event, Stage};
use crate::jobs::stress::{SeedRange, StressSearch};
use crate::jobs::tools::ToolFailure;
use crate::keys;
use crate::run::{Context, Runnable, Text, read_all};
use crate::scheduler::{Cancelled, Scheduler, Tasks};
use crate::settings::Tools;
use crate::store::{SavedSearch, StoreError};

/// Cases are usually made from the first seeds, so students get inputs from far beyond them.
const SEEDS_SKIPPED: usize = 1 << 30;
/// An input that is longer than this after shrinking is cut.
const INPUT_KEPT: usize = 16 * 1024;

/// Why the search ended early.
#[derive(Debug, thiserror::Error)]
pub(super) enum SearchError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the program of {0} could not be built again")]
    Rebuild(String),
    #[error("{}", .0.message())]
    Tool(Box<ToolFailure>),
}

struct ClassSearch<'a> {
    judging: &'a Judging<'a>,
    saving: &'a Saving<'a>,
    tools: Tools<Runnable>,
    /// Covers the generator, the reference and the validators.
    tools_key: String,
    /// The time for each student's search, and again for shrinking what it finds.
    budget: Duration,
    /// The digests of the inputs that students must not be shown.
    hidden: HashSet<blake3::Hash>,
}

/// Gives each submission its counterexample, if the job asks for them. The first error ends the search.
pub(super) fn add(judging: &Judging, submissions: &mut [Submission]) -> Result<(), SearchError> {
    let (session, engine) = (judging.session, judging.session.engine);
    let budget = session.settings.job.search_time();
    let (Some(budget), Some(saving), false) = (budget, &judging.saving, judging.is_stopped())
    else {
        return Ok(());
    };
    let tools = session.tools()?;
    let helpers = tools.generator.iter().chain(&tools.reference);
    let helpers = helpers.chain(tools.validators.programs());
    let mut tools_key = keys::of_tools(session.settings.tools.iter()) + &keys::of_helpers(helpers);
    if let Some(description) = tools.description() {
        let mut key = Key::default();
        description.texts().for_each(|text| _ = key.add(text));
        tools_key += &key.finish();
    }
    // The reference is built with problem.toml's commands, as the submissions are.
    if let Some(language) = tools.reference.as_ref().and_then(Runnable::language_name) {
        tools_key.extend(saving.program_keys.of_language(&language));
    }
    let finder = ClassSearch {
        judging,
        saving,
        tools,
        tools_key,
        budget,
        hidden: hidden_inputs(&session.context),
    };

    engine.emit(Event::Stage(Stage::Counterexamples));
    let find = |(): &mut (), index: usize, cancelled: Cancelled| {
        let result = finder.find(index, &submissions[index]);
        engine.emit(Event::SubmissionFinished(&submissions[index]));
        (!cancelled()).then_some(result)
    };
    let tasks = Tasks::until(submissions.len(), Result::is_err);
    let results = session.scheduler.collect(tasks, || (), find);
    for (submission, result) in submissions.iter_mut().zip(results) {
        submission.counterexample = result.transpose()?.flatten();
    }
    Ok(())
}

impl ClassSearch<'_> {
    fn find(
        &self,
        index: usize,
        submission: &Submission,
    ) -> Result<Option<Box<Counterexample>>, SearchError> {
        let (judging, store, id) = (self.judging, self.saving.store, &submission.id);
        let (Some(limits), true) = (submission.limits, submission.is_scored()) else {
            return Ok(None);
        };
        let unbuilt = || SearchError::Rebuild(id.clone());
        let (files, file) = match judging.submissions.load(index, &judging.summary)?.1 {
            Source::Files(files) => (files, None),
            Source::FileAmong(file, files) => (files, Some(file)),
            _ => return Err(unbuilt()),
        };
        let (session, language) = (judging.session, submission.language.as_deref());
        let program = self.saving.program_keys.of(&files, language);
        let key = keys::of_search(&program, &self.tools_key, session, limits, self.budget);
        // A hidden case with the saved input may have been added since.
        let is_hidden = |found: &Counterexample| self.is_hidden(&found.input.bytes);
        if let Some(saved) = store.load_search(id)
            && saved.key == key
            && !saved.found.as_deref().is_some_and(is_hidden)
        {
            return Ok(saved.found);
        }

        let (candidate, _files) = judging
            .build_files(index, &files, file.as_deref())
            .map_err(|_| unbuilt())?;
        let found = self.search(&candidate)?;
        let saved = SavedSearch { key, found };
        if !judging.is_stopped() {
            store.save_search(id, &saved)?;
        }
        Ok(saved.found)
    }

    fn search(&self, candidate: &Runnable) -> Result<Option<Box<Counterexample>>, SearchError> {
        let context = &self.judging.session.context;
        // Students are searched side by side, so each search has one thread.
        let scheduler = Scheduler::new(NonZeroUsize::MIN, context.interrupted);
        let mut next_seed = Seed::FIRST.plus(SEEDS_SKIPPED);
        // Shrinking may arrive at a hidden case. A later failure is then shown as it was generated.
        for shrink_time in [self.budget, Duration::ZERO, Duration::ZERO, Duration::ZERO] {
            let Some(first) = next_seed else { break };
            let search = StressSearch::new(context, &scheduler, &self.tools, candidate, &|_| {});
            let seeds = SeedRange {
                first,
                runs: None,
                duration: Some(self.budget),
            };
            let result = search.over_seeds(seeds, shrink_time);
            if let Some(failure) = result.tool_failure {
                return Err(SearchError::Tool(failure));
            }
            let Some(finding) = result.finding else { break };
            if !self.is_hidden(&finding.input) {
                let (size, mut bytes) = (finding.input.len() as u64, finding.input);
                bytes.truncate(INPUT_KEPT);
                return Ok(Some(Box::new(Counterexample {
                    seed: finding.seed,
                    input: Sample { bytes, size },
                    result: finding.result,
                })));
            }
            next_seed = finding.seed.and_then(|seed| seed.plus(1));
        }
        Ok(None)
    }

    fn is_hidden(&self, input: &[u8]) -> bool {
        self.hidden.contains(&digest_as_shown(input))
    }
}

fn hidden_inputs(context: &Context) -> HashSet<blake3::Hash> {
    let problem = context.problem;
    let digest = |case: &Case| {
        let file = Text::of(&case.input.stdin).open(context).ok()?;
        let input = read_all(&mut file.take(INPUT_KEPT as u64)).ok()?;
        Some(digest_as_shown(&input))
    };
    let cases = problem.cases.iter().chain(&problem.left_out);
    let hidden = cases.filter(|case| problem.is_hidden(case));
    hidden.filter_map(digest).collect()
}

/// A hash that is the same for inputs that would look the same to a student.
fn digest_as_shown(input: &[u8]) -> blake3::Hash {
    let shown = String::from_utf8_lossy(&input[..input.len().min(INPUT_KEPT)]);
    let words = Vec::from_iter(shown.split_whitespace());
    blake3::hash(words.join(" ").as_bytes())
}
