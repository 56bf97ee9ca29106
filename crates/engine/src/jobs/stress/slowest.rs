//! Looks for the input that takes a program longest, and measures how its time grows with size.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use grader_model::{Seed, Verdict};

use super::finding::{Finding, StressResult};
use super::search::SeedRange;
use crate::case::CaseJudge;
use crate::event::Event;
use crate::jobs::tools::{NoVerdict, ToolRunners};
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks};
use crate::session::Session;
use crate::settings::Tools;

/// A described input climbs through this many sizes, with a few shapes at each, and stays at the greatest.
const STEPS: usize = 10;
const SHAPES_AT_A_STEP: usize = 3;
const MOST_RUNS: usize = 1_000_000;
/// Below this, a run's time beyond that of the quickest is mostly noise.
const MEASURABLE: Duration = Duration::from_millis(10);

pub struct Slowest {
    pub input: Finding,
    /// The slowest run at each size, the smallest size first.
    pub growth: Vec<Measurement>,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    /// The greatest size in `[input]`, counted from 1 at its least value, or else the input's bytes.
    pub size: u64,
    pub bytes: usize,
    pub cpu: Duration,
    /// Whether the run went over the time limit, so that `cpu` may be too low.
    pub is_over_limit: bool,
}

impl Slowest {
    pub fn cpu(&self) -> Duration {
        self.growth
            .iter()
            .map(|each| each.cpu)
            .max()
            .unwrap_or_default()
    }

    /// The power of the size that the time grows as, by least squares on the logarithms.
    pub fn exponent(&self) -> Option<f64> {
        let start_up = self.growth.iter().map(|each| each.cpu).min()?;
        let usable = self.growth.iter().filter(|each| {
            !each.is_over_limit && each.size > 0 && each.cpu - start_up >= MEASURABLE
        });
        let points = Vec::from_iter(usable.map(|each| {
            (
                (each.size as f64).ln(),
                (each.cpu - start_up).as_secs_f64().ln(),
            )
        }));
        let mean = |part: &dyn Fn(&(f64, f64)) -> f64| {
            points.iter().map(part).sum::<f64>() / points.len() as f64
        };
        let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
        (points.len() > 1).then(|| {
            mean(&|point| (point.0 - x) * (point.1 - y)) / mean(&|point| (point.0 - x).powi(2))
        })
    }
}

/// Times the program on generated inputs, until the seeds or the time run out or the program fails.
pub(super) fn search(
    session: &Session,
    tools: &Tools<Runnable>,
    program: &Runnable,
    seeds: SeedRange,
) -> StressResult {
    let (context, described) = (&session.context, tools.described_generator());
    let deadline = seeds.duration.map(|duration| Instant::now() + duration);
    let climb = described.map_or(1, |_| STEPS * SHAPES_AT_A_STEP);
    let measure = |runners: &mut ToolRunners,
                   judge: &mut CaseJudge,
                   run: usize,
                   seed: Seed,
                   cancelled: Cancelled| {
        let recipe =
            described.map(|it| it.recipe_at_step(seed.into(), run / SHAPES_AT_A_STEP, STEPS));
        let input = match recipe {
            Some(recipe) => runners.generate_described(recipe)?,
            None => runners.generate(seed, cancelled)?,
        };
        runners.validate(&input, cancelled)?;
        let judged = judge.judge_without_answer(&input, cancelled);
        let (result, actual) = judged.map_err(|error| NoVerdict::of(error, Some(&input)))?;
        NoVerdict::unless_judged(&result, &input)?;
        let measurement = Measurement {
            size: described
                .zip(recipe)
                .map_or(input.len() as u64, |(it, recipe)| {
                    it.extent(recipe).saturating_add(1)
                }),
            bytes: input.len(),
            cpu: result.usage.map_or(Duration::ZERO, |usage| usage.cpu),
            is_over_limit: result.verdict == Verdict::TimeLimit,
        };
        Ok((
            measurement,
            Finding {
                seed: Some(seed),
                original_size: input.len(),
                input,
                expected: None,
                actual,
                result,
            },
        ))
    };
    let work = |(runners, judge): &mut (ToolRunners, CaseJudge),
                run: usize,
                cancelled: Cancelled| {
        // The climb is always finished, since without it there is no growth to show.
        let is_late = run >= climb && deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let seed = seeds.first.plus(run).filter(|_| !is_late)?;
        match measure(runners, judge, run, seed, cancelled)
            .map_err(|why: NoVerdict| why.on_seed(seed))
        {
            Ok(measured) => Some(Ok(measured)),
            Err(NoVerdict::Failed(failure)) => Some(Err(failure)),
            Err(NoVerdict::Cancelled) => None,
        }
    };
    let (mut result, mut by_size) = (StressResult::default(), BTreeMap::<u64, Measurement>::new());
    let mut seen = HashSet::new();
    let mut slowest: Option<(Duration, Finding)> = None;
    let settle = |_, measured| match measured {
        Some(Ok::<(Measurement, Finding), _>((measurement, input))) => {
            result.runs += 1;
            seen.insert(blake3::hash(&input.input));
            result.distinct_inputs = seen.len();
            session.engine.emit(Event::CaseFinished);
            // A generator's inputs have every length, so they are taken together by powers of two.
            let class = if described.is_some() {
                measurement.size
            } else {
                measurement.size.max(1).ilog2().into()
            };
            let kept = by_size.entry(class).or_insert(measurement);
            if measurement.cpu > kept.cpu {
                *kept = measurement;
            }
            if input.result.verdict.is_failure() {
                result.finding = Some(input.clone());
            }
            if slowest
                .as_ref()
                .is_none_or(|(cpu, _)| measurement.cpu > *cpu)
            {
                slowest = Some((measurement.cpu, input));
            }
        }
        Some(Err(failure)) => result.tool_failure = Some(failure),
        None => {}
    };
    let is_last = |measured: &Result<(Measurement, Finding), _>| {
        measured
            .as_ref()
            .map_or(true, |(_, input)| input.result.verdict.is_failure())
    };
    let count = seeds
        .runs
        .map_or(MOST_RUNS, |runs| runs.get() as usize)
        .min(MOST_RUNS);
    let state = || {
        (
            ToolRunners::new(context, tools),
            CaseJudge::new(context, program),
        )
    };
    session
        .scheduler
        .in_order(Tasks::until(count, is_last), state, work, settle);
    result.slowest = slowest.map(|(_, input)| Slowest {
        input,
        growth: by_size.into_values().collect(),
    });
    result
}

#[cfg(test)]
mod tests {
    use grader_model::CaseResult;

    use super::*;

    #[test]
    fn the_exponent_leaves_out_start_up_noise_and_killed_runs() {
        let run = |(size, millis)| Measurement {
            size,
            bytes: 0,
            cpu: Duration::from_millis(millis),
            is_over_limit: millis > 2000,
        };
        let exponent = |runs: &[(u64, u64)]| {
            let input = Finding {
                seed: None,
                input: Vec::new(),
                expected: None,
                actual: Vec::new(),
                result: CaseResult::default(),
                original_size: 0,
            };
            Slowest {
                input,
                growth: runs.iter().copied().map(run).collect(),
            }
            .exponent()
        };
        let quadratic = exponent(&[
            (1, 30),
            (10, 33),
            (1000, 50),
            (2000, 110),
            (8000, 1310),
            (90_000, 2500),
        ]);
        assert!((quadratic.unwrap() - 2.0).abs() < 1e-6);
        assert_eq!(exponent(&[(1, 30), (1000, 31), (9000, 90)]), None);
    }
}
