//! Reads a run's measurements as a verdict, before any output is compared.

use std::sync::Arc;

use grader_model::{CaseResult, Cause, Evidence, ExpectedExit, Limits, Verdict};
use oj_sandbox::{Bytes, Exit, Outcome, Signal, Stop};

/// Checks, in order, the reason for a kill, the measured limits, and the signal or exit code. A limit
/// comes before a signal, since a program that runs out of memory often crashes too.
pub(super) fn failure(
    outcome: &Outcome,
    limits: Limits,
    output: Bytes,
    expected: ExpectedExit,
    diagnose_crash: impl FnOnce() -> Cause,
) -> Option<Cause> {
    let (time, wall, memory, cpu) = (limits.time, limits.wall(), limits.memory, outcome.cpu);
    Some(match outcome.stop {
        Some(Stop::Cpu) => Cause::CpuKilled { limit: time },
        Some(Stop::Starved) if cpu <= time => Cause::Starved { limit: wall, cpu },
        Some(Stop::Wall | Stop::Delayed | Stop::Starved) => Cause::WallTime { limit: wall, cpu },
        Some(Stop::Memory) => Cause::Memory { limit: memory },
        Some(Stop::Output) => Cause::Output { limit: output },
        Some(Stop::Scratch) => Cause::ScratchFull,
        Some(Stop::Tasks) => Cause::TooManyTasks,
        Some(other) => Cause::Other {
            message: format!("was stopped for no known reason ({other:?})"),
        },
        None if outcome.memory > memory => Cause::Memory { limit: memory },
        None if cpu > time => Cause::CpuExceeded { limit: time, cpu },
        None if matches!(outcome.exit, Exit::Signal(_)) && expected != ExpectedExit::Any => {
            diagnose_crash()
        }
        None => match (outcome.exit, expected.code()?) {
            (Exit::Code(got), expected) if got == expected => return None,
            (Exit::Code(got), expected @ 1..) => Cause::WrongExitCode { expected, got },
            _ => diagnose_crash(),
        },
    })
}

/// How a shell line's last command ended. A shell reports a signal as 128 more than its number, unless
/// it has let the command take its place.
pub(crate) fn of_shell(exit: Exit, expected: ExpectedExit) -> Exit {
    /// SIGILL, SIGTRAP, SIGABRT, SIGBUS on Linux, SIGFPE and SIGSEGV.
    const CRASHES: [i32; 6] = [4, 5, 6, 7, 8, 11];
    match (exit, expected.code()) {
        (Exit::Signal(Signal(signal)), Some(code)) if code == 128 + signal => Exit::Code(code),
        (Exit::Code(code), expected)
            if expected != Some(code) && CRASHES.contains(&(code - 128)) =>
        {
            Exit::Signal(Signal(code - 128))
        }
        _ => exit,
    }
}

/// The verdict for a failure. Any cause that isn't known to be the program's own is JE.
pub(crate) fn verdict_of(cause: &Cause) -> Verdict {
    use Cause::*;
    match cause {
        CpuKilled { .. } | CpuExceeded { .. } | WallTime { .. } => Verdict::TimeLimit,
        Memory { .. } | Heap { .. } => Verdict::MemoryLimit,
        Output { .. } | ScratchFull => Verdict::OutputLimit,
        Crash { .. } | TooManyTasks => Verdict::RuntimeError,
        Different { .. } | Rejected { .. } | Dialogue(_) | Violation(_) => Verdict::WrongAnswer,
        NotHandedIn | MissingFile { .. } | WrongExitCode { .. } => Verdict::WrongAnswer,
        PartialCredit { .. } => Verdict::Partial,
        TestFailed { .. } | TestSkipped { .. } => Verdict::WrongAnswer,
        TestRaised { .. } | NoTestResult => Verdict::RuntimeError,
        TestTimedOut { .. } => Verdict::TimeLimit,
        NotBuilt { .. } => Verdict::CompileError,
        _ => Verdict::JudgeError,
    }
}

pub(crate) fn failed(cause: Cause) -> CaseResult {
    CaseResult::failed(verdict_of(&cause), cause)
}

pub(crate) fn judge_error(message: String) -> CaseResult {
    failed(Cause::Other { message })
}

/// A result's evidence, to add to. It starts empty.
pub(crate) fn evidence_of(result: &mut CaseResult) -> &mut Evidence {
    Arc::make_mut(result.evidence.get_or_insert_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::fake::{CRASH, FakeRun};

    fn verdict(run: FakeRun, exit_code: i32, crash: Cause) -> Option<Verdict> {
        let cause = failure(
            &run.outcome,
            Limits::default(),
            Bytes::mib(1),
            ExpectedExit::Code(exit_code),
            || crash,
        );
        cause.as_ref().map(verdict_of)
    }

    fn plain(run: FakeRun) -> Option<Verdict> {
        verdict(run, 0, CRASH)
    }

    #[test]
    fn a_run_at_its_limits_passes_and_one_past_them_fails() {
        assert_eq!(plain(FakeRun::new().cpu_ms(2000).memory_mb(512)), None);
        assert_eq!(plain(FakeRun::new().cpu_ms(2001)), Some(Verdict::TimeLimit));
        assert_eq!(
            plain(FakeRun::new().memory_mb(513)),
            Some(Verdict::MemoryLimit)
        );
    }

    #[test]
    fn a_limit_outranks_the_crash_that_came_with_it() {
        assert_eq!(
            plain(FakeRun::new().signal(11)),
            Some(Verdict::RuntimeError)
        );
        assert_eq!(
            plain(FakeRun::new().signal(11).memory_mb(600)),
            Some(Verdict::MemoryLimit)
        );
        assert_eq!(
            plain(FakeRun::new().exit(1).cpu_ms(2100)),
            Some(Verdict::TimeLimit)
        );
        assert_eq!(
            verdict(FakeRun::new().exit(1), 0, Cause::Heap { limit: Bytes(1) }),
            Some(Verdict::MemoryLimit)
        );
    }

    #[test]
    fn each_reason_for_a_kill_has_its_verdict() {
        for (stop, expected) in [
            (Stop::Cpu, Verdict::TimeLimit),
            (Stop::Wall, Verdict::TimeLimit),
            (Stop::Delayed, Verdict::TimeLimit),
            (Stop::Memory, Verdict::MemoryLimit),
            (Stop::Output, Verdict::OutputLimit),
            (Stop::Scratch, Verdict::OutputLimit),
            (Stop::Tasks, Verdict::RuntimeError),
        ] {
            assert_eq!(
                plain(FakeRun::new().stopped(stop)),
                Some(expected),
                "{stop:?}"
            );
        }
    }

    #[test]
    fn waiting_for_a_core_is_our_fault_unless_the_time_was_used_up_anyway() {
        let starved = || FakeRun::new().stopped(Stop::Starved);
        assert_eq!(plain(starved().cpu_ms(500)), Some(Verdict::JudgeError));
        assert_eq!(plain(starved().cpu_ms(2200)), Some(Verdict::TimeLimit));
    }

    #[test]
    fn a_shells_code_for_a_crash_is_that_crash_unless_it_is_expected() {
        let (crash, code) = (Exit::Signal(Signal(11)), Exit::Code(139));
        for exit in [crash, code] {
            assert_eq!(of_shell(exit, ExpectedExit::Code(1)), crash);
            assert_eq!(of_shell(exit, ExpectedExit::Code(139)), code);
        }
        assert_eq!(
            of_shell(Exit::Code(129), ExpectedExit::Code(0)),
            Exit::Code(129)
        );
    }

    #[test]
    fn where_any_code_will_do_a_signal_is_still_a_crash() {
        for expected in [ExpectedExit::AnyCode, ExpectedExit::Suffices(2)] {
            let (limits, output) = (Limits::default(), Bytes::mib(1));
            let of = |run: FakeRun| failure(&run.outcome, limits, output, expected, || CRASH);
            assert_eq!(of(FakeRun::new().exit(7)), None);
            assert_eq!(of(FakeRun::new().signal(11)), Some(CRASH));
        }
    }

    #[test]
    fn an_expected_exit_code_passes_and_another_is_a_wrong_answer() {
        let expecting_2 = |run| verdict(run, 2, CRASH);
        assert_eq!(expecting_2(FakeRun::new().exit(2)), None);
        assert_eq!(expecting_2(FakeRun::new()), Some(Verdict::WrongAnswer));
        assert_eq!(
            expecting_2(FakeRun::new().signal(6)),
            Some(Verdict::RuntimeError)
        );
    }
}
