//! One worker's means of running one program.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use grader_compare::results::TestResult;
use grader_files::CaseFile;
use grader_model::{Cause, ExpectedExit, Limits, Sample, Seed};
use oj_sandbox::{Bytes, Denial, Outcome, Stop};

use super::context::Context;
use super::ending;
use super::error::{Role, RunError};
use super::executor::{Executor, Invocation, RunArgs};
use super::pipes::Pipes;
use super::runnable::Runnable;
use super::sandboxed::kill_limits;
use super::text::{Text, read_all};
use crate::scheduler::Cancelled;

pub(crate) struct Runner<'a> {
    pub context: &'a Context<'a>,
    pub runnable: &'a Runnable,
    pub limits: Limits,
    executor: Option<Box<dyn Executor>>,
    /// The memory limit that the executor is opened for, which a managed runtime sizes its heap by.
    memory: Bytes,
    pipes: Option<Arc<Pipes>>,
}

/// How one run ended.
pub(crate) struct Execution {
    pub outcome: Outcome,
    /// A failure that was decided without regard to the output.
    pub failure: Option<Cause>,
    pub rerun: bool,
}

/// One run of the command that reports on unit tests.
pub(crate) struct CommandRun {
    pub run: Execution,
    pub results: Vec<TestResult>,
    /// How many tests TAP's plan announced.
    pub planned: Option<usize>,
    pub output: Sample,
}

impl Execution {
    pub(crate) fn new(outcome: Outcome, failure: Option<Cause>) -> Self {
        Self {
            outcome,
            failure,
            rerun: false,
        }
    }
}

impl<'a> Runner<'a> {
    pub(crate) fn new(context: &'a Context<'a>, runnable: &'a Runnable) -> Self {
        Self {
            context,
            runnable,
            limits: runnable.limits,
            executor: None,
            memory: runnable.limits.memory,
            pipes: None,
        }
    }

    /// Sets the limits of the runs from now on.
    pub(crate) fn set_limits(&mut self, limits: Limits) {
        if limits.memory != self.memory {
            (self.executor, self.memory) = (None, limits.memory);
        }
        self.limits = limits;
    }

    /// Gives this program and `other` a pair of named pipes in common.
    pub(crate) fn connect(&mut self, other: &mut Runner) -> Result<Arc<Pipes>, RunError> {
        let pipes = self
            .pipes
            .clone()
            .map_or_else(|| Pipes::new().map(Arc::new), Ok)?;
        for (own, executor) in [
            (&mut self.pipes, &mut self.executor),
            (&mut other.pipes, &mut other.executor),
        ] {
            if own.replace(pipes.clone()).is_none() {
                *executor = None;
            }
        }
        Ok(pipes)
    }

    /// Runs the program, and gives what `read` makes of its output. That is `None` if the output
    /// belongs in a file that wasn't written. `read` is called again for a rerun.
    pub(crate) fn run<T>(
        &mut self,
        invocation: &Invocation,
        cancelled: Cancelled,
        mut read: impl FnMut(&mut dyn Read) -> Result<T, RunError>,
    ) -> Result<(Execution, Option<T>), RunError> {
        let (machine, budget) = (&self.context.machine, &self.runnable.reruns);
        machine.with_rerun(budget, self.limits, || {
            loop {
                let (run, output) = self.attempt(invocation, cancelled, &mut read)?;
                if !self.redirect_tmp_after(&run.outcome) {
                    return Ok((run, output));
                }
            }
        })
    }

    /// Runs one of the problem's own programs, and gives at most `kept` bytes of its output.
    pub(crate) fn capture(
        &mut self,
        invocation: &Invocation,
        kept: u64,
        cancelled: Cancelled,
    ) -> Result<(Execution, Vec<u8>), RunError> {
        let read = |output: &mut dyn Read| read_all(&mut output.take(kept));
        let (run, output) = self.run(invocation, cancelled, read)?;
        Ok((run, output.unwrap_or_default()))
    }

    /// Runs the program once, with no rerun and without waiting for its turn on the machine.
    pub(crate) fn attempt<T>(
        &mut self,
        invocation: &Invocation,
        cancelled: Cancelled,
        read: &mut dyn FnMut(&mut dyn Read) -> Result<T, RunError>,
    ) -> Result<(Execution, Option<T>), RunError> {
        if cancelled() {
            return Err(RunError::Cancelled);
        }
        let (context, program) = (self.context, self.runnable);
        let kill = kill_limits(self.limits, invocation.answer_size);
        let mut output = None;
        let on_stdout = &mut |stdout: &mut dyn Read| {
            if invocation.output_file.is_none() {
                output = Some(read(stdout)?);
            }
            Ok(())
        };
        let mut outcome = self.with_executor(|executor| {
            executor.execute(context, program, invocation, kill, cancelled, on_stdout)
        })?;
        if outcome.stop == Some(Stop::Cancelled) {
            return Err(RunError::Cancelled);
        }
        if let Some(name) = invocation.output_file
            && let Some(mut file) = self.file(name.as_ref())?
        {
            // A flood of output fills the scratch folder too, and this is the better reason.
            if file.metadata().map_err(RunError::Output)?.len() > kill.output.0 {
                outcome.stop = Some(Stop::Output);
            } else {
                output = Some(read(&mut file)?);
            }
        }
        if let RunArgs::Shell(_) = invocation.args {
            outcome.exit = ending::of_shell(outcome.exit, invocation.exit);
        }
        let failure = self.failure(&outcome, self.limits, kill.output, invocation.exit);
        Ok((Execution::new(outcome, failure), output))
    }

    /// How a run of this program failed, if it did, whatever it printed.
    pub(crate) fn failure(
        &self,
        outcome: &Outcome,
        limits: Limits,
        output: Bytes,
        exit: ExpectedExit,
    ) -> Option<Cause> {
        ending::failure(outcome, limits, output, exit, || {
            self.crash(outcome, limits)
        })
    }

    /// Why a run of this program that ended badly did so.
    pub(crate) fn crash(&self, outcome: &Outcome, limits: Limits) -> Cause {
        let (diagnosis, limit) = (self.runnable.diagnosis(self.context), limits.memory);
        if diagnosis.ran_out_of_heap(&outcome.stderr) {
            return Cause::Heap { limit };
        }
        let exception = diagnosis.exception(&outcome.stderr).map(|text| {
            let shown = self.runnable.program.with_user_paths(text.as_bytes());
            String::from_utf8_lossy(&shown).into()
        });
        let exit = outcome.exit;
        Cause::Crash { exit, exception }
    }

    /// Whether a run must be thrown away because it needed a /tmp of its own. The next run has one.
    pub(crate) fn redirect_tmp_after(&mut self, outcome: &Outcome) -> bool {
        let is_needed = outcome.denial == Some(Denial::TmpNotRedirected);
        if is_needed {
            let program = &self.runnable.name;
            tracing::debug!(program, "running again with /tmp redirected");
            self.redirect_tmp();
        }
        is_needed
    }

    /// Gives every later run a /tmp of its own.
    pub(crate) fn redirect_tmp(&mut self) {
        self.runnable.redirects_tmp.store(true, Ordering::Relaxed);
        self.runnable.drop_first_executor();
        self.executor = None;
    }

    /// Lends the executor to `work`. One that fails is dropped, so the next run gets a new sandbox.
    pub(crate) fn with_executor<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Executor) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        let mut executor = match self.executor.take() {
            Some(warm) => warm,
            None => self
                .runnable
                .executor(self.context, self.memory, self.pipes.as_deref())?,
        };
        let result = work(&mut *executor)?;
        self.executor = Some(executor);
        Ok(result)
    }

    /// Opens a file that the run that has just ended left in its working folder.
    pub(crate) fn file(&self, name: &Path) -> Result<Option<File>, RunError> {
        self.executor.as_ref().expect("a run has ended").file(name)
    }

    /// The names of the files that the run that has just ended made or changed.
    pub(crate) fn written_files(&self) -> Result<Vec<PathBuf>, RunError> {
        self.executor
            .as_ref()
            .expect("a run has ended")
            .written_files()
    }

    /// The input that a generator makes from `seed`, as a program would read it from a case file.
    pub(crate) fn generate(
        &mut self,
        seed: Seed,
        cancelled: Cancelled,
    ) -> Result<Vec<u8>, RunError> {
        let program = self.runnable;
        let invocation = Invocation::new(RunArgs::Seed(seed), Text::EMPTY);
        let (run, output) = self.capture(&invocation, u64::MAX, cancelled)?;
        match run.failure {
            Some(cause) => Err(program.failed_as(Role::Generator, cause, &run.outcome)),
            None => Ok(CaseFile::plain(output, self.context.raw)),
        }
    }
}
