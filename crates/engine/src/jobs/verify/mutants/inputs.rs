//! Looks for inputs that tell survivors from the reference.
//!
//! Every survivor meets the same generated inputs, so the reference answers each only once, and a
//! second run finds nothing that the first missed.

use std::collections::HashSet;
use std::time::Duration;

use grader_model::Verdict;

use super::MutantOptions;
use crate::case::CaseJudge;
use crate::event::Event;
use crate::jobs::stress::{Finding, StressSearch, TimeRule};
use crate::jobs::tools::{Answered, NoVerdict, ToolFailure, ToolRunners};
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks};
use crate::session::Session;
use crate::settings::Tools;

/// The inputs and their answers are held in memory, up to so many bytes.
const MOST_BYTES: usize = 256 << 20;
const SHRINK_TIME: Duration = Duration::from_secs(10);

pub(super) struct Inputs {
    /// Inputs that have told a survivor apart come first, and then the shortest.
    all: Vec<Answered>,
    pub failure: Option<Box<ToolFailure>>,
}

impl Inputs {
    pub(super) fn generate(
        session: &Session,
        tools: &Tools<Runnable>,
        options: MutantOptions,
    ) -> Self {
        let work = |runners: &mut ToolRunners, index: usize, cancelled: Cancelled| {
            let seed = options.first_seed.plus(index)?;
            let answered = runners.unless_too_large(seed, |runners| {
                let input = runners.generate(seed, cancelled)?;
                runners.answered(input, cancelled)
            });
            session.engine.emit(Event::CaseFinished);
            match answered.map_err(|why| why.on_seed(seed)) {
                Ok(answered) => Some(Ok(answered)),
                Err(NoVerdict::Failed(failure)) => Some(Err(failure)),
                Err(NoVerdict::Cancelled) => None,
            }
        };
        let (mut inputs, mut seen, mut bytes) = (
            Self {
                all: Vec::new(),
                failure: None,
            },
            HashSet::new(),
            0,
        );
        let settle = |_, result: Option<Result<Option<Answered>, _>>| match result {
            Some(Ok(Some(answered))) => {
                let size = answered.input.len() + answered.answer.len();
                if bytes + size <= MOST_BYTES && seen.insert(blake3::hash(&answered.input)) {
                    bytes += size;
                    inputs.all.push(answered);
                }
            }
            Some(Err(failure)) => inputs.failure = Some(failure),
            Some(Ok(None)) | None => {}
        };
        let tasks = Tasks::until(options.runs.get() as usize, Result::is_err);
        session.scheduler.in_order(
            tasks,
            || ToolRunners::new(&session.context, tools),
            work,
            settle,
        );
        inputs.all.sort_by_key(|each| each.input.len());
        inputs
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// The first input that the mutant fails, shrunk.
    pub(super) fn tell_apart(
        &mut self,
        session: &Session,
        tools: &Tools<Runnable>,
        mutant: &Runnable,
        rule: TimeRule,
    ) -> Option<Finding> {
        let (context, scheduler) = (&session.context, &session.scheduler);
        let mut judges =
            Vec::from_iter((0..scheduler.jobs()).map(|_| CaseJudge::new(context, mutant)));
        let suspect = |judge: &mut CaseJudge, answered: &Answered, beaten: Cancelled| {
            judge.solution.limits.time = rule.limit(answered.time, mutant.limits.time);
            let judged = judge.judge_input(&answered.input, &answered.answer, &|| {
                beaten() || (context.interrupted)()
            });
            session.engine.emit(Event::CaseFinished);
            judged
                .ok()
                .filter(|(result, _)| {
                    result.verdict.is_failure() && result.verdict != Verdict::JudgeError
                })
                .map(drop)
        };
        let mut start = 0;
        // A failure that doesn't happen again would make a case that proves nothing.
        while let Some((position, ())) =
            scheduler.find_first(&mut judges, self.all[start..].iter(), suspect)
        {
            let search =
                StressSearch::new(context, scheduler, tools, mutant, &|_| {}).timed_by(rule);
            let suspected = &self.all[start + position];
            if let Some(finding) = search
                .starting_at(suspected.input.clone(), SHRINK_TIME)
                .finding
            {
                let (input, answer) = (
                    finding.input.clone(),
                    finding.expected.clone().unwrap_or_default(),
                );
                self.all.insert(
                    0,
                    Answered {
                        input,
                        answer,
                        time: suspected.time,
                    },
                );
                return Some(finding);
            }
            start += position + 1;
        }
        None
    }
}
