//! One run of a program against the interactor, and whose ending decides it.

use grader_compare::protocol::{self, CheckerOutput, Decision};
use grader_model::{Checker, Comment, Credit, ExpectedExit, Hint, Transcript, Verdict};
use oj_sandbox::{Bytes, Dialogue, Exit, Listener, Outcome, Party, Speaker, Stall, Stop};

use super::checker::{self, CheckerResult};
use super::other_outputs::both_ends;
use super::passes::{Checked, Pass};
use super::transcript::Recorder;
use crate::run::{
    Execution, Invocation, ReadyChecker, RunError, Runner, Text, kill_limits, verdict_of,
};
use crate::scheduler::Cancelled;

/// What the interactor writes is never stored, so this limit only ends a runaway.
const INTERACTOR_OUTPUT: Bytes = Bytes::mib(4096);
/// A program that the exchange held up gets this many times the wall limit in its rerun.
const RERUN_WALL_FACTOR: u32 = 3;

struct Observer<'a> {
    interactor: &'a Checker,
    recorder: Recorder,
    cancelled: Cancelled<'a>,
}

impl Listener for Observer<'_> {
    fn hear(&mut self, speaker: Speaker, bytes: &[u8]) {
        self.recorder.push(speaker, bytes);
    }

    fn lets_follower_finish(&self, interactor: &Outcome) -> bool {
        let (Exit::Code(code), None) = (interactor.exit, interactor.stop) else {
            return false;
        };
        let stderr = both_ends(&interactor.stderr);
        let output = CheckerOutput {
            code,
            stderr: &String::from_utf8_lossy(&stderr),
            ..CheckerOutput::default()
        };
        protocol::decide(self.interactor.protocol, self.interactor.scale, output)
            .is_ok_and(|decision| decision.credit != Credit::Nothing)
    }

    fn is_cancelled(&self) -> bool {
        (self.cancelled)()
    }
}

/// Runs `solution` against `interactor`, whose runner is `partner`.
pub(super) fn run(
    solution: &mut Runner,
    partner: &mut Runner,
    interactor: &ReadyChecker,
    pass: Pass,
) -> Result<(Execution, Checked), RunError> {
    let (context, problem) = (solution.context, solution.context.problem);
    let (program, partner_program) = (solution.runnable, partner.runnable);
    let mut invocation = Invocation::solution(problem, pass.input, Text::EMPTY, Bytes(0));
    invocation.streams.is_unbuffered = problem.submission_rules.is_unbuffered;
    let partner_invocation = checker::invocation(interactor, solution, pass, None);
    let (limits, mut was_held_up) = (solution.limits, false);
    let attempt = || loop {
        let mut kill = kill_limits(limits, Bytes(0));
        if was_held_up {
            kill.wall = kill.wall * RERUN_WALL_FACTOR + partner.limits.time;
        }
        // The interactor's limits start where the program's end, so no program can use them up.
        let mut partner_limits = partner.limits;
        partner_limits.time += kill.wall;
        let mut partner_kill = kill_limits(partner_limits, Bytes(0));
        partner_kill.wall = partner.limits.wall() + kill.wall;
        partner_kill.output = INTERACTOR_OUTPUT;

        let mut observer = Observer {
            interactor: &interactor.settings,
            recorder: Recorder::default(),
            cancelled: pass.cancelled,
        };
        let dialogue = solution.with_executor(|own| {
            let (sandbox, command) = own.sandboxed().prepare(context, program, &invocation)?;
            let follower = Party::new(sandbox, &command, kill);
            partner.with_executor(|other| {
                let other = other.sandboxed();
                let (sandbox, command) =
                    other.prepare(context, partner_program, &partner_invocation)?;
                let leader = Party::new(sandbox, &command, partner_kill);
                Ok(Dialogue::hold(leader, follower, &mut observer)?)
            })
        })?;
        if (pass.cancelled)() {
            return Err(RunError::Cancelled);
        }
        if solution.redirect_tmp_after(&dialogue.follower)
            | partner.redirect_tmp_after(&dialogue.leader)
        {
            continue;
        }
        was_held_up = dialogue.stall == Some(Stall::HeldUp);
        let failure = partner.failure(
            &dialogue.leader,
            partner_limits,
            INTERACTOR_OUTPUT,
            ExpectedExit::Success,
        );
        let result = checker::read_result(partner, interactor, &dialogue.leader, failure, &[]);
        let transcript = observer.recorder.finish(grader_model::Party::Interactor);
        return decide(solution, invocation.exit, dialogue, result, transcript);
    };
    context.machine.with_rerun(&program.reruns, limits, attempt)
}

/// Decides whether the program's ending or the interactor's result counts.
fn decide(
    solution: &Runner,
    exit: ExpectedExit,
    dialogue: Dialogue,
    result: Result<CheckerResult, RunError>,
    transcript: Transcript,
) -> Result<(Execution, Checked), RunError> {
    let (mut outcome, limits) = (dialogue.follower, solution.limits);
    let mut failure = match outcome.stop {
        Some(Stop::Cancelled) => None,
        _ => solution.failure(&outcome, limits, limits.output_for(Bytes(0)), exit),
    };
    // An interactor that hangs makes the program wait, but it can't make it crash.
    let program_ended_first = !dialogue.leader_ended_first
        && (dialogue.leader.stop.is_none() || dialogue.stall.is_none());
    let was_cut_off = dialogue.leader_was_cut_off;
    let result = match result {
        Ok(result) => Some(result),
        Err(error) if !matches!(error, RunError::Tool { .. } | RunError::Protocol(..)) => {
            return Err(error);
        }
        // The interactor broke down only after the program had failed.
        Err(_) if failure.is_some() && (program_ended_first || was_cut_off) => None,
        Err(_) if was_cut_off => Some(ended_too_soon()),
        Err(error) => return Err(RunError::InDialogue(error.into(), transcript.into())),
    };
    let is_rejected = result.as_ref().is_some_and(CheckerResult::rejects);
    let mut hint = None;
    if is_rejected && dialogue.leader_ended_first && !was_cut_off {
        // Nothing that the program did after its rejection calls for a rerun.
        (failure, outcome.stop) = (None, Some(Stop::Cancelled));
    } else if failure.as_ref().map(verdict_of) == Some(Verdict::TimeLimit) {
        let was_idle = outcome.cpu < outcome.wall / 2;
        match dialogue.stall {
            Some(Stall::HeldUp) => outcome.stop = Some(Stop::Delayed),
            Some(Stall::Deadlock) if was_idle => hint = Some(flush_hint(solution)),
            Some(Stall::Unread) => {
                hint = Some("it stopped reading the interactor's replies".into())
            }
            _ => {}
        }
    }
    let checked = Checked {
        result,
        transcript: Some(transcript),
        hint: hint.map(Hint::new),
        ..Checked::default()
    };
    Ok((Execution::new(outcome, failure), checked))
}

/// The rejection of a program whose early end broke the interactor's pipe.
pub(super) fn ended_too_soon() -> CheckerResult {
    let public = "the program ended while the interactor was still writing".into();
    CheckerResult {
        decision: Decision {
            credit: Credit::Nothing,
            comment: Comment {
                public,
                ..Comment::default()
            },
            scored_a_failure: false,
        },
        next_pass: None,
    }
}

pub(super) fn flush_hint(solution: &Runner) -> String {
    let language = solution.runnable.program.language.as_ref();
    let how = language.and_then(|language| language.flush.as_ref());
    format!(
        "the program and the interactor were each waiting for the other; \
         end every message with a newline and flush it{}",
        how.map(|how| format!(", with {how}")).unwrap_or_default()
    )
}
