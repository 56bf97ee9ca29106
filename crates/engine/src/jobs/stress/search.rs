//! The course of a stress test: search, shrink, and start again from further failures.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU32;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use grader_input::Description;
use grader_model::{Limits, Seed};

use super::finding::{FailureKind, Finding, StressResult};
use super::shrink::{self, Effort, Proposals, is_smaller};
use super::worker::{TimeRule, Worker};
use crate::case::CaseJudge;
use crate::event::Event;
use crate::jobs::tools::{NoVerdict, ToolRunners};
use crate::run::{Context, Runnable};
use crate::scheduler::{Cancelled, Scheduler, lock};
use crate::settings::Tools;

/// Shrinking ends after this many further failures in a row have led to nothing smaller.
const FRUITLESS_RESTARTS: usize = 6;
/// How many seeds after the first failure are tried, unless a number of runs was given.
const FURTHER_SEEDS: usize = 2000;

/// Which seeds to try. The search ends at whichever bound it meets first.
#[derive(Clone, Copy)]
pub struct SeedRange {
    pub first: Seed,
    /// The most seeds to try, counting those tried for a smaller failure.
    pub runs: Option<NonZeroU32>,
    /// No seed is begun after this long without a failure, but those begun are finished.
    pub duration: Option<Duration>,
}

pub(crate) struct StressSearch<'a> {
    scheduler: &'a Scheduler,
    /// One for each of the scheduler's threads. They keep their sandboxes from one round to the next.
    workers: Vec<Worker<'a>>,
    limits: Limits,
    can_shrink: bool,
    /// Tells the shrinker the structure of the inputs that fit it.
    description: Option<&'a Description>,
    /// The first run on each input, by a part of its hash.
    first_runs: Mutex<HashMap<u64, usize>>,
    clock: Clock,
    on_event: &'a (dyn Fn(Event) + Sync),
    /// Hashes of the shrunk inputs that are invalid, or don't fail in the right way.
    dead_ends: Mutex<HashSet<blake3::Hash>>,
    result: StressResult,
}

#[derive(Clone, Copy)]
struct Clock {
    /// When the time for shrinking ends. It is set at the first failure.
    deadline: Option<Instant>,
    interrupted: fn() -> bool,
}

impl<'a> StressSearch<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        scheduler: &'a Scheduler,
        tools: &'a Tools<Runnable>,
        candidate: &'a Runnable,
        on_event: &'a (dyn Fn(Event) + Sync),
    ) -> Self {
        let worker = |_| Worker {
            tools: ToolRunners::new(context, tools),
            candidate: CaseJudge::new(context, candidate),
            time_rule: None,
        };
        Self {
            scheduler,
            workers: (0..scheduler.jobs()).map(worker).collect(),
            limits: candidate.limits,
            can_shrink: tools.validators.can_run(),
            description: tools.description(),
            first_runs: Mutex::default(),
            clock: Clock {
                deadline: None,
                interrupted: context.interrupted,
            },
            on_event,
            dead_ends: Mutex::default(),
            result: StressResult::default(),
        }
    }

    /// Takes the program's time limit on each input from the reference's time there.
    pub(crate) fn timed_by(mut self, rule: TimeRule) -> Self {
        self.workers
            .iter_mut()
            .for_each(|worker| worker.time_rule = Some(rule));
        self
    }

    /// Tries generated inputs until the program fails, and shrinks the failure.
    pub(crate) fn over_seeds(mut self, seeds: SeedRange, shrink_time: Duration) -> StressResult {
        self.search(seeds, shrink_time);
        // Runs past the last that counts may have been begun, on more threads or fewer.
        let distinct_inputs = lock(&self.first_runs)
            .values()
            .filter(|&&run| run < self.result.runs)
            .count();
        let outgrew_reference = self
            .workers
            .iter()
            .any(|worker| worker.tools.has_outgrown_reference());
        StressResult {
            distinct_inputs,
            outgrew_reference,
            ..self.result
        }
    }

    fn search(&mut self, seeds: SeedRange, shrink_time: Duration) {
        let allowed = seeds.runs.map(|runs| runs.get() as usize);
        let last_start = seeds.duration.map(|duration| Instant::now() + duration);
        let Some(first) = self.next_failure(seeds.first, allowed.unwrap_or(usize::MAX), last_start)
        else {
            return;
        };
        let (tools, interrupted) = (&mut self.workers[0].tools, self.clock.interrupted);
        let again = first
            .seed
            .map(|seed| tools.generate_cold(seed, &interrupted));
        self.result.ignores_seed = matches!(again, Some(Ok(input)) if input != first.input);

        let end = allowed.unwrap_or(self.result.runs + FURTHER_SEEDS);
        self.clock.deadline = Some(Instant::now() + shrink_time);
        self.shrink(first);
        let mut fruitless = 0;
        while fruitless < FRUITLESS_RESTARTS
            && let Some(further) = self.next_failure(seeds.first, end, None)
        {
            let is_smallest = self.shrink(further);
            fruitless = if is_smallest { 0 } else { fruitless + 1 };
        }
    }

    /// Shrinks `input`, if the program fails on it.
    pub(crate) fn starting_at(mut self, input: Vec<u8>, shrink_time: Duration) -> StressResult {
        match self.workers[0].try_input(input, &self.clock.interrupted) {
            Ok(Some(failure)) => {
                self.clock.deadline = Some(Instant::now() + shrink_time);
                self.shrink(failure);
            }
            Ok(None) | Err(NoVerdict::Cancelled) => {}
            Err(NoVerdict::Failed(failure)) => self.result.tool_failure = Some(failure),
        }
        self.result
    }

    /// The next failure of the kind wanted, among the first `end` seeds from `first`.
    fn next_failure(
        &mut self,
        first: Seed,
        end: usize,
        last_start: Option<Instant>,
    ) -> Option<Finding> {
        let (clock, limits, on_event) = (self.clock, self.limits, self.on_event);
        let best = self.result.finding.as_ref();
        let kind = best.map(|best| best.kind(limits));
        // An input that can't be shrunk is only worth running if it is smaller already.
        let to_beat = if self.can_shrink { None } else { best };
        let seeds = (self.result.runs..end)
            .take_while(|&run| !clock.is_over() && (run == 0 || !has_passed(last_start)))
            .map_while(|run| Some((run, first.plus(run)?)));
        let first_runs = &self.first_runs;
        let finished = AtomicUsize::new(0);
        let try_seed = |worker: &mut Worker, (run, seed): (usize, Seed), beaten: Cancelled| {
            let cancelled = || beaten() || clock.is_over();
            let try_input = |worker: &mut Worker, input: Vec<u8>| {
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&input);
                let failure = match to_beat {
                    Some(best) if !is_smaller(&input, &best.input) => None,
                    _ => worker.try_input(input, &cancelled)?,
                };
                lock(first_runs)
                    .entry(hash)
                    .and_modify(|first| *first = run.min(*first))
                    .or_insert(run);
                Ok(failure)
            };
            let tried = match worker.tools.is_too_large(seed) {
                true => Ok(None),
                false => worker
                    .tools
                    .generate(seed, &cancelled)
                    .and_then(|input| try_input(worker, input)),
            };
            let tried = worker
                .tools
                .excuse_reference(seed, tried)
                .map(Option::flatten);
            let found = match tried.map_err(|why| why.on_seed(seed)) {
                Err(NoVerdict::Cancelled) => return None,
                Err(NoVerdict::Failed(failure)) => Some(Err(failure)),
                Ok(Some(mut failure)) if kind.iter().all(|kind| failure.kind(limits) == *kind) => {
                    failure.seed = Some(seed);
                    Some(Ok(failure))
                }
                Ok(_) => None,
            };
            finished.fetch_add(1, Ordering::Relaxed);
            on_event(Event::CaseFinished);
            found
        };
        let found = self
            .scheduler
            .find_first(&mut self.workers, seeds, try_seed);

        let Some((position, found)) = found else {
            self.result.runs += finished.into_inner();
            self.result.timed_out |=
                self.result.runs < end && has_passed(clock.deadline.or(last_start));
            return None;
        };
        self.result.runs += position + 1;
        // The deadline may have cut off an earlier seed.
        self.result.timed_out |= has_passed(clock.deadline);
        found
            .map_err(|failure| self.result.tool_failure = Some(failure))
            .ok()
    }

    /// Shrinks a failure as far as it goes. Says whether that gave the smallest so far.
    fn shrink(&mut self, failure: Finding) -> bool {
        let (seed, original_size) = (failure.seed, failure.original_size);
        let kind = failure.kind(self.limits);
        let mut input = failure.input.clone();
        let mut is_smallest = self.keep_if_smallest(failure);
        if !self.can_shrink {
            return is_smallest;
        }
        let description = self.description.filter(|it| it.validate(&input).is_ok());
        for effort in [Effort::Rough, Effort::Fine] {
            // The time is better spent on another start than on polishing one that has lost.
            if effort == Effort::Fine && !is_smallest {
                break;
            }
            let shrunk = shrink::shrink_with(description, input, effort, |proposals| {
                let found = self.first_that_fails(proposals, &kind);
                let step = found.map(|(position, mut failure)| {
                    let input = failure.input.clone();
                    (failure.seed, failure.original_size) = (seed, original_size);
                    is_smallest |= self.keep_if_smallest(failure);
                    (position, input)
                });
                match self.clock.is_over() {
                    true => Break(()),
                    false => Continue(step),
                }
            });
            let Some(shrunk) = shrunk else {
                self.result.timed_out |= has_passed(self.clock.deadline);
                break;
            };
            input = shrunk;
        }
        is_smallest
    }

    fn keep_if_smallest(&mut self, failure: Finding) -> bool {
        let best = &mut self.result.finding;
        let beats = |best: &Finding| is_smaller(&failure.input, &best.input);
        let is_smallest = best.as_ref().is_none_or(beats);
        if is_smallest {
            (self.on_event)(Event::SmallestFailure(best.insert(failure)));
        }
        is_smallest
    }

    fn first_that_fails(
        &mut self,
        proposals: Proposals,
        kind: &FailureKind,
    ) -> Option<(usize, Finding)> {
        let (clock, limits, dead_ends) = (self.clock, self.limits, &self.dead_ends);
        let passed_over = Mutex::new(&mut self.result.passed_over);
        let proposals = proposals.take_while(|_| !clock.is_over());
        let try_proposal = |worker: &mut Worker, input: Option<Vec<u8>>, beaten: Cancelled| {
            let input = input?;
            let hash = blake3::hash(&input);
            if lock(dead_ends).contains(&hash) {
                return None;
            }
            match worker.try_input(input, &|| beaten() || clock.is_over()) {
                Ok(Some(failure)) if failure.kind(limits) == *kind => return Some(failure),
                Err(NoVerdict::Cancelled) => return None,
                Err(NoVerdict::Failed(failure)) if !failure.is_invalid => {
                    lock(&passed_over).get_or_insert(failure);
                }
                _ => {}
            }
            lock(dead_ends).insert(hash);
            None
        };
        self.scheduler
            .find_first(&mut self.workers, proposals, try_proposal)
    }
}

impl Clock {
    fn is_over(self) -> bool {
        (self.interrupted)() || has_passed(self.deadline)
    }
}

fn has_passed(moment: Option<Instant>) -> bool {
    moment.is_some_and(|moment| Instant::now() >= moment)
}
