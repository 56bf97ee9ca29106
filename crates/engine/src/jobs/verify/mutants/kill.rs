//! Runs a mutant on the cases until one fails it, the likeliest killers first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use grader_model::{Audience, Case, CaseResult, Check, Verdict};

use super::source::{Mutant, Original};
use crate::case::CaseJudge;
use crate::error::EngineError;
use crate::event::Event;
use crate::jobs::stress::TimeRule;
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks, lock};
use crate::session::Session;
use crate::settings::Tools;

/// Scores are kept to six decimals.
const SCORE_SLACK: f64 = 1e-6;

pub(super) enum Fate {
    Killed,
    Survived,
    NotCompiled,
    /// No case failed it, but the judge gave no verdict on one.
    NotJudged(String),
}

pub(super) struct Trial<'a> {
    session: &'a Session<'a>,
    reference: Option<&'a Runnable>,
    /// The cases that the unchanged reference earns something on, with its results.
    cases: Vec<(&'a Case, CaseResult)>,
    pub time_rule: TimeRule,
    /// For each of `cases`, how many mutants of each line it has killed.
    kills: Mutex<Vec<HashMap<usize, usize>>>,
}

fn cpu(result: &CaseResult) -> Duration {
    result.usage.map_or(Duration::ZERO, |usage| usage.cpu)
}

impl<'a> Trial<'a> {
    /// Times an unchanged copy of the reference. Gives `None` if that passes no case.
    pub(super) fn new(
        session: &'a Session<'a>,
        original: &Original,
        tools: &'a Tools<Runnable>,
    ) -> Result<Option<Self>, EngineError> {
        let Some(copy) = original.build(session, None)? else {
            return Ok(None);
        };
        let mut trial = Self {
            session,
            reference: tools.reference.as_ref(),
            cases: Vec::new(),
            time_rule: TimeRule::default(),
            kills: Mutex::default(),
        };
        // A linter's verdict on a mutant says nothing about the cases.
        let tests_behaviour = |case: &&Case| {
            case.check()
                .is_none_or(|check| matches!(check, Check::Memory { .. }))
        };
        let cases = Vec::from_iter(session.problem.cases.iter().filter(tests_behaviour));
        let judges = || trial.judges(&copy.runnable);
        let judge = |judges: &mut _, index: usize, cancelled: Cancelled| {
            trial.judge(judges, cases[index], cancelled)
        };
        let results = session
            .scheduler
            .collect(Tasks::all(cases.len()), judges, judge);
        // Later runs may start warm, and a mutant's first run doesn't.
        trial.time_rule.start_up = results.iter().flatten().next().map_or(Duration::ZERO, cpu);
        let results = cases
            .into_iter()
            .zip(results)
            .filter_map(|(case, result)| Some((case, result?)));
        trial.cases = results
            .filter(|(_, result)| matches!(result.verdict, Verdict::Accepted | Verdict::Partial))
            .collect();
        trial.kills = Mutex::new(vec![HashMap::new(); trial.cases.len()]);
        Ok((!trial.cases.is_empty()).then_some(trial))
    }

    fn judges<'j>(&self, program: &'j Runnable) -> (CaseJudge<'j>, Option<CaseJudge<'j>>)
    where
        'a: 'j,
    {
        let judge = |program| CaseJudge::new(&self.session.context, program);
        (judge(program), self.reference.map(judge))
    }

    fn judge(
        &self,
        (judge, reference): &mut (CaseJudge, Option<CaseJudge>),
        case: &Case,
        cancelled: Cancelled,
    ) -> Option<CaseResult> {
        let needs_answer =
            !case.has_answer() && self.session.problem.takes_answers_from_reference();
        let result = judge.judge_case(case, reference.as_mut().filter(|_| needs_answer), cancelled);
        self.session.engine.emit(Event::CaseFinished);
        result
    }

    /// Gives `None` if the trial was cancelled.
    pub(super) fn fate_of(
        &self,
        original: &Original,
        mutant: &Mutant,
        cancelled: Cancelled,
    ) -> Result<Option<Fate>, EngineError> {
        let Some(built) = original.build(self.session, Some(mutant))? else {
            return Ok((!cancelled()).then_some(Fate::NotCompiled));
        };
        let (mut judges, mut fate, line) = (
            self.judges(&built.runnable),
            Fate::Survived,
            mutant.mutation.line,
        );
        for index in self.order(line) {
            let (case, original) = &self.cases[index];
            let limit = self
                .session
                .context
                .limits_on(case, built.runnable.limits)
                .time;
            judges.0.time_factor = match case.is_check() {
                true => 1.0,
                false => self
                    .time_rule
                    .limit(cpu(original), limit)
                    .div_duration_f64(limit),
            };
            let Some(result) = self.judge(&mut judges, case, cancelled) else {
                return Ok(None);
            };
            if result.verdict == Verdict::JudgeError {
                let message = result.message(Audience::Judge).unwrap_or_default();
                fate = Fate::NotJudged(format!("has no verdict on {}: {message}", case.name));
            } else if result.share < original.share - SCORE_SLACK {
                *lock(&self.kills)[index].entry(line).or_default() += 1;
                return Ok(Some(Fate::Killed));
            }
        }
        Ok(Some(fate))
    }

    /// First the cases that have killed mutants of this line, then those that have killed most, then the quickest.
    fn order(&self, line: usize) -> Vec<usize> {
        let (kills, mut order) = (lock(&self.kills), Vec::from_iter(0..self.cases.len()));
        order.sort_by_cached_key(|&index| {
            let (on_line, in_all) = (
                kills[index].get(&line).copied(),
                kills[index].values().sum::<usize>(),
            );
            (Reverse(on_line), Reverse(in_all), cpu(&self.cases[index].1))
        });
        order
    }
}
