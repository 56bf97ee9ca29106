//! One run of a program against an interactor of the cms protocol, which talks through named pipes.
//!
//! Nothing relays the bytes, since the two programs settle between them which pipe goes which way.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use grader_model::{Cause, Hint};
use oj_sandbox::{Bytes, Exit, Signal};

use super::checker::{self, CheckerResult, MESSAGE_BYTES};
use super::interaction::{ended_too_soon, flush_hint};
use super::passes::{Checked, Pass};
use crate::run::{
    Execution, Invocation, Pipes, ReadyChecker, RunArgs, RunError, Runner, Text, read_all,
};

/// The manager finds the case's input in this file, and on its standard input.
const INPUT_FILE: &str = "input.txt";
const BROKEN_PIPE: Exit = Exit::Signal(Signal(rustix::process::Signal::PIPE.as_raw()));

/// The manager's run and its standard output. It is absent if the manager was stopped.
type ManagerRun = Option<(Execution, Vec<u8>)>;

/// Runs `solution` against `manager`, whose runner is `partner`.
pub(super) fn run(
    solution: &mut Runner,
    partner: &mut Runner,
    manager: &ReadyChecker,
    pass: Pass,
) -> Result<(Execution, Checked), RunError> {
    let (context, program, limits) = (solution.context, solution.runnable, solution.limits);
    let (problem, pipes) = (context.problem, partner.connect(solution)?);
    let own_args = [Pipes::TO_PROGRAM, Pipes::TO_MANAGER].map(String::from);
    let mut invocation = Invocation::solution(problem, pass.input, Text::EMPTY, Bytes(0));
    if problem.submission_rules.takes_pipe_names {
        invocation.args = RunArgs::Words(&own_args, &[]);
    } else {
        invocation.streams.stdin = Some(Pipes::TO_PROGRAM);
        invocation.streams.stdout = Some(Pipes::TO_MANAGER);
    }
    let args = [Pipes::TO_MANAGER, Pipes::TO_PROGRAM].map(String::from);
    let mut partner_invocation = Invocation::new(RunArgs::Words(&args, &[]), pass.stdin);
    partner_invocation
        .files
        .push((INPUT_FILE.into(), pass.stdin));
    // The manager's limits start where the program's end, so no program can use them up.
    partner.limits.time = manager.runnable.limits.time + limits.wall();

    let attempt = || loop {
        let invocations = [&invocation, &partner_invocation];
        let (run, managed) = run_both(solution, partner, &pipes, invocations, pass)?;
        let must_repeat = managed
            .iter()
            .any(|(it, _)| partner.redirect_tmp_after(&it.outcome));
        if solution.redirect_tmp_after(&run.outcome) | must_repeat {
            continue;
        }
        return decide(solution, partner, manager, run, managed);
    };
    context.machine.with_rerun(&program.reruns, limits, attempt)
}

fn run_both(
    solution: &mut Runner,
    partner: &mut Runner,
    pipes: &Pipes,
    [invocation, partner_invocation]: [&Invocation; 2],
    pass: Pass,
) -> Result<(Execution, ManagerRun), RunError> {
    let (has_one_ended, stops_manager) = (AtomicBool::new(false), AtomicBool::new(false));
    let has_manager_failed = AtomicBool::new(false);
    let interrupted = solution.context.interrupted;
    // A sandbox asks often whether its run is cancelled, which is the moment to end a wait in `open`.
    let is_stopped = |stop: &AtomicBool| {
        if has_one_ended.load(Ordering::Relaxed) {
            pipes.wake();
        }
        stop.load(Ordering::Relaxed) || interrupted()
    };
    let (run, managed) = thread::scope(|scope| {
        let managing = scope.spawn(|| {
            let read = &mut |output: &mut dyn Read| read_all(&mut output.take(MESSAGE_BYTES));
            let managed = partner.attempt(partner_invocation, &|| is_stopped(&stops_manager), read);
            has_manager_failed.store(managed.is_err(), Ordering::Relaxed);
            has_one_ended.store(true, Ordering::Relaxed);
            managed
        });
        let cancelled = || is_stopped(&has_manager_failed) || (pass.cancelled)();
        let run = solution
            .attempt(invocation, &cancelled, &mut |_| Ok(()))
            .map(|(run, _)| run);
        let needs_decision = run
            .as_ref()
            .is_ok_and(|run| run.failure.is_none() || run.outcome.exit == BROKEN_PIPE);
        stops_manager.store(!needs_decision, Ordering::Relaxed);
        has_one_ended.store(true, Ordering::Relaxed);
        (run, managing.join().expect("no worker panics"))
    });
    match managed {
        Ok((ended, stdout)) => Ok((run?, Some((ended, stdout.unwrap_or_default())))),
        Err(RunError::Cancelled) if !interrupted() => Ok((run?, None)),
        Err(error) => Err(error),
    }
}

/// The program's own failure comes first, unless it only lost its pipe to a manager that had rejected it.
fn decide(
    solution: &Runner,
    partner: &mut Runner,
    manager: &ReadyChecker,
    mut run: Execution,
    managed: ManagerRun,
) -> Result<(Execution, Checked), RunError> {
    let lost_pipe = run.outcome.exit == BROKEN_PIPE;
    let result = match managed {
        Some(_) if run.failure.is_some() && !lost_pipe => None,
        Some((ended, _)) if ended.outcome.exit == BROKEN_PIPE && !lost_pipe => {
            Some(ended_too_soon())
        }
        Some((ended, stdout)) => Some(checker::read_result(
            partner,
            manager,
            &ended.outcome,
            ended.failure,
            &stdout,
        )?),
        None => None,
    };
    if lost_pipe && result.as_ref().is_some_and(CheckerResult::rejects) {
        run.failure = None;
    }
    let was_idle = run.outcome.cpu < run.outcome.wall / 2;
    let is_stuck = was_idle && matches!(run.failure, Some(Cause::WallTime { .. }));
    let hint = is_stuck.then(|| Hint::new(flush_hint(solution)));
    Ok((
        run,
        Checked {
            result,
            hint,
            ..Checked::default()
        },
    ))
}
