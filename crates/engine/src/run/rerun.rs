//! Runs a case again, alone, if its first result may be due to a busy machine.

use std::sync::RwLock;
use std::sync::atomic::{AtomicU32, Ordering};

use grader_model::{Cause, Limits, Verdict};
use oj_sandbox::{Exit, Outcome, Signal, Stop};

use super::ending::verdict_of;
use super::error::RunError;
use super::runner::Execution;

/// After this many failed reruns a program gets no more, so that a slow one doesn't hold up the rest.
const MOST_FAILED_RERUNS: u32 = 3;

/// The machine that all runs share.
#[derive(Debug)]
pub struct Machine {
    /// Ordinary runs hold this for reading, and a run that must be alone holds it for writing.
    turns: RwLock<()>,
    /// Counts the processes that the kernel has killed for want of memory.
    oom_kills: fn() -> Option<u64>,
    oom_kills_at_start: Option<u64>,
}

/// One program's failed reruns. The kinds are counted apart, so that slow cases don't cost a killed one its rerun.
#[derive(Default)]
pub(crate) struct RerunBudget {
    slow: AtomicU32,
    killed: AtomicU32,
}

/// Why a result can't be trusted until the run has had the machine to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
enum RerunReason {
    Time,
    /// The run ended by a SIGKILL that we didn't send.
    Killed,
}

fn rerun_reason(outcome: &Outcome, limits: Limits) -> Option<RerunReason> {
    match outcome.stop {
        Some(Stop::Delayed | Stop::Starved) => Some(RerunReason::Time),
        Some(_) => None,
        None if outcome.memory > limits.memory => None,
        None if outcome.cpu > limits.time => Some(RerunReason::Time),
        None => (outcome.exit == Exit::Signal(Signal::KILL)).then_some(RerunReason::Killed),
    }
}

impl Default for Machine {
    fn default() -> Self {
        Self::new(oj_sandbox::host::oom_kills)
    }
}

impl Machine {
    pub(crate) fn new(oom_kills: fn() -> Option<u64>) -> Self {
        Self {
            turns: RwLock::default(),
            oom_kills,
            oom_kills_at_start: oom_kills(),
        }
    }

    /// Waits for any run that must be alone, and holds off the next until the guard is dropped.
    pub(crate) fn share(&self) -> impl Sized {
        self.turns.read()
    }

    /// Makes one attempt, and a second if the first is in doubt. Gives the better of the two.
    pub(crate) fn with_rerun<T>(
        &self,
        budget: &RerunBudget,
        limits: Limits,
        mut attempt: impl FnMut() -> Result<(Execution, T), RunError>,
    ) -> Result<(Execution, T), RunError> {
        let mut first = {
            let _shared = self.share();
            attempt()?
        };
        let Some(reason) = rerun_reason(&first.0.outcome, limits) else {
            return Ok(first);
        };
        let failed_reruns = match reason {
            RerunReason::Time => &budget.slow,
            RerunReason::Killed => &budget.killed,
        };
        let may_rerun = || failed_reruns.load(Ordering::Relaxed) < MOST_FAILED_RERUNS;
        let alone = may_rerun().then(|| self.turns.write());
        // Other runs may have used up the budget while this one waited for its turn.
        if alone.is_none() || !may_rerun() {
            self.excuse_oom_kill(&mut first.0, limits, self.oom_kills_at_start);
            return Ok(first);
        }

        tracing::debug!(?reason, "running again alone");
        let oom_kills = (self.oom_kills)();
        let second = attempt()?;
        let (old, new) = (&first.0.outcome, &second.0.outcome);
        let verdict = second.0.failure.as_ref().map(verdict_of);
        let is_slow = matches!(verdict, Some(Verdict::TimeLimit | Verdict::JudgeError));
        if is_slow || rerun_reason(new, limits).is_some() {
            failed_reruns.fetch_add(1, Ordering::Relaxed);
        }
        let first_is_better = reason == RerunReason::Time
            && is_slow
            && old.stop.is_none()
            && (new.stop.is_some() || old.cpu < new.cpu);
        let mut better = if first_is_better { first } else { second };
        better.0.rerun = true;
        self.excuse_oom_kill(&mut better.0, limits, oom_kills);
        Ok(better)
    }

    /// A kill from outside is our failure if the kernel has been killing for memory since `before`.
    fn excuse_oom_kill(&self, run: &mut Execution, limits: Limits, before: Option<u64>) {
        if rerun_reason(&run.outcome, limits) == Some(RerunReason::Killed)
            && (self.oom_kills)() > before
        {
            run.failure = Some(Cause::HostOutOfMemory);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;

    use oj_sandbox::Bytes;

    use super::*;
    use crate::run::ending::failure;
    use crate::run::fake::{CRASH, FakeRun};

    /// Gives the verdict, the CPU milliseconds, and the number of attempts that were made.
    fn judge<const N: usize>(
        machine: &Machine,
        budget: &RerunBudget,
        runs: [FakeRun; N],
    ) -> (Verdict, u128, usize) {
        let (limits, mut runs) = (Limits::default(), runs.into_iter());
        let attempt = || {
            let outcome = runs.next().unwrap().outcome;
            let failure = failure(&outcome, limits, Bytes::mib(1), Default::default(), || {
                CRASH
            });
            Ok((Execution::new(outcome, failure), ()))
        };
        let (run, ()) = machine.with_rerun(budget, limits, attempt).unwrap();
        assert_eq!(run.rerun, N - runs.len() == 2);
        (
            run.failure.as_ref().map_or(Verdict::Accepted, verdict_of),
            run.outcome.cpu.as_millis(),
            N - runs.len(),
        )
    }

    fn once<const N: usize>(runs: [FakeRun; N]) -> (Verdict, u128, usize) {
        judge(&Machine::new(|| Some(0)), &RerunBudget::default(), runs)
    }

    fn took(millis: u64) -> FakeRun {
        FakeRun::new().cpu_ms(millis)
    }

    #[test]
    fn a_near_miss_is_rerun_and_the_better_run_counts() {
        assert_eq!(once([took(2100), took(1900)]), (Verdict::Accepted, 1900, 2));
        assert_eq!(
            once([took(2100), took(2300)]),
            (Verdict::TimeLimit, 2100, 2)
        );
        assert_eq!(
            once([took(2300), took(2100)]),
            (Verdict::TimeLimit, 2100, 2)
        );
        assert_eq!(
            once([took(2100), took(2500).stopped(Stop::Cpu)]),
            (Verdict::TimeLimit, 2100, 2)
        );
    }

    #[test]
    fn a_clear_result_is_not_rerun() {
        assert_eq!(once([took(1999)]), (Verdict::Accepted, 1999, 1));
        assert_eq!(
            once([took(2500).stopped(Stop::Cpu)]),
            (Verdict::TimeLimit, 2500, 1)
        );
        assert_eq!(
            once([took(2100).memory_mb(600)]),
            (Verdict::MemoryLimit, 2100, 1)
        );
        assert_eq!(once([took(5).signal(11)]), (Verdict::RuntimeError, 5, 1));
    }

    #[test]
    fn a_run_that_is_starved_twice_is_a_judge_error() {
        let starved = || took(100).stopped(Stop::Starved);
        assert_eq!(once([starved(), took(150)]), (Verdict::Accepted, 150, 2));
        assert_eq!(once([starved(), starved()]), (Verdict::JudgeError, 100, 2));
    }

    #[test]
    fn three_failed_reruns_end_those_of_their_kind_only() {
        let (machine, budget) = (Machine::new(|| Some(0)), RerunBudget::default());
        let attempts = |runs| judge(&machine, &budget, runs).2;
        assert_eq!(attempts([took(2100), took(1900)]), 2);
        assert_eq!(
            [(); 4].map(|()| attempts([took(2100), took(2100)])),
            [2, 2, 2, 1]
        );
        assert_eq!(attempts([took(5).signal(9), took(5)]), 2);
    }

    #[test]
    fn a_kill_is_the_programs_fault_unless_the_kernel_ran_out_of_memory() {
        static KILLS: AtomicU64 = AtomicU64::new(0);
        let killed = || [took(5).signal(9), took(5).signal(9)];
        assert_eq!(once(killed()).0, Verdict::RuntimeError);
        let short_of_memory = Machine::new(|| Some(KILLS.fetch_add(1, Ordering::Relaxed)));
        assert_eq!(
            judge(&short_of_memory, &RerunBudget::default(), killed()).0,
            Verdict::JudgeError
        );
    }
}
