//! One run whose streams are the user's own, and whose output isn't judged.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::time::Duration;

use oj_sandbox::{Bytes, Input, Level, Stop};

use super::{CaseJudge, accepted, missing_output_file};
use crate::run::{Execution, Invocation, RunError, RunInput, failed, kill_limits};
use crate::scheduler::Cancelled;
use grader_model::{CaseResult, Credit};

/// A person at the keyboard may take as long as they like.
const WALL_WITH_LIVE_INPUT: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Streams<'a> {
    /// Standard input as it comes, in place of the input's own.
    pub live_input: Option<Box<dyn Read + Send>>,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a dyn Fn(&[u8]),
}

impl CaseJudge<'_> {
    /// The result is AC unless the program crashed or broke a limit.
    pub(crate) fn run_attached(
        &mut self,
        input: RunInput,
        streams: Streams,
        cancelled: Cancelled,
    ) -> Result<CaseResult, RunError> {
        if let Some(case) = input.case() {
            self.select_build(case)?;
        }
        // What has been shown can't be taken back, so the run can't be repeated for want of a /tmp.
        if self.context.level == Level::Landlock {
            self.solution.redirect_tmp();
        }
        let (context, program, limits) =
            (self.context, self.solution.runnable, self.solution.limits);
        let invocation = Invocation::solution(self.problem, input, input.stdin(), Bytes(0));
        let mut kill = kill_limits(limits, Bytes(0));
        let Streams {
            live_input,
            stdout,
            stderr,
        } = streams;
        let outcome = self.solution.with_executor(|executor| {
            let (sandbox, command) = executor
                .sandboxed()
                .prepare(context, program, &invocation)?;
            let running = match live_input {
                Some(source) => {
                    kill.wall = WALL_WITH_LIVE_INPUT;
                    let (running, [_, pipe]) = sandbox.start_on_pipe(&command, kill)?;
                    forward(source, pipe).map_err(RunError::Output)?;
                    running
                }
                None => sandbox.start(
                    &command,
                    kill,
                    Input::Stream(&mut invocation.stdin.open(context)?),
                )?,
            };
            let mut running = running.cancel_when(cancelled).watch_stderr(stderr);
            io::copy(&mut running, stdout).map_err(RunError::Output)?;
            Ok(running.finish()?)
        })?;
        if outcome.stop == Some(Stop::Cancelled) {
            return Err(RunError::Cancelled);
        }
        let mut failure = self
            .solution
            .failure(&outcome, limits, kill.output, invocation.exit);
        if let Some(name) = invocation.output_file {
            match self.solution.file(name.as_ref())? {
                Some(mut file) => _ = io::copy(&mut file, stdout).map_err(RunError::Output)?,
                None => _ = failure.get_or_insert(missing_output_file(self.problem)),
            }
        }
        let result = failure.map_or(accepted(Credit::Full), failed);
        self.complete(
            RunInput::Bytes(&[]),
            result,
            &Execution::new(outcome, None),
            None,
        )
    }
}

/// Copies `source` into the pipe on a thread that is never waited for, since a terminal's input need not end.
fn forward(mut source: Box<dyn Read + Send>, pipe: OwnedFd) -> io::Result<()> {
    rustix::io::ioctl_fionbio(&pipe, false)?;
    std::thread::Builder::new()
        .spawn(move || io::copy(&mut source, &mut File::from(pipe)))
        .map(drop)
}
