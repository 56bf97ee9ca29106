//! Runs a compiler in a sandbox.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use grader_model::CompileError;
use oj_sandbox::{
    Bytes, Captured, Command, Denial, Exit, Input, Limits, Outcome, Sandbox, Signal, Stop,
};

use super::failure::{BuildFailure, StepError};
use super::{OUT, Plan, cargo, hints};
use crate::BuildError;
use crate::cache::CacheEntry;
use crate::invocation::CommandSpec;
use crate::language::BuildScript;
use crate::pattern::regex;
use crate::sources::SourceSet;
use crate::view::View;

const TIME: Duration = Duration::from_secs(60);
const MEMORY: Bytes = Bytes::mib(2048);
const SCRATCH: Bytes = Bytes::mib(2048);
pub(super) const TASKS: u32 = 1024;

/// A build that has succeeded.
pub(super) struct Finished {
    pub output: Output,
    pub warning: Option<String>,
}

/// Where a build's products are.
pub(super) enum Output {
    Sandbox(Box<Sandbox>),
    /// The files that a javac server has sent, by name.
    Classes(Vec<(PathBuf, Vec<u8>)>),
}

impl Finished {
    pub(super) fn in_sandbox((sandbox, warning): (Sandbox, Option<String>)) -> Self {
        let output = Output::Sandbox(Box::new(sandbox));
        Self { output, warning }
    }
}

/// Changes a build's working folder or its command just before it starts.
pub(super) type Adjust<'a> =
    &'a dyn Fn(&mut Sandbox, &mut Command) -> Result<(), oj_sandbox::Error>;

impl Plan<'_> {
    /// Runs the build, and keeps its products in the cache.
    pub(super) fn compile(&self) -> Result<CacheEntry, StepError> {
        let mut result = self.run();
        // The other sources were a guess, and a wrong guess must not cost a CE.
        if result.as_ref().is_err_and(StepError::is_rejection)
            && let Some(alone) = self.sources.entry_alone(self.language)
        {
            tracing::debug!("building the entry point without the sources beside it");
            let retry = self.run_with(&alone);
            if !matches!(retry, Err(StepError::Failed { .. })) {
                result = retry;
            }
        }
        self.store(result.map_err(|error| self.attribute(error))?)
    }

    /// Runs the same language's build on other sources.
    pub(super) fn run_with(&self, sources: &SourceSet) -> Result<Option<Finished>, StepError> {
        Plan::new(self.builder, self.language, sources)?.run()
    }

    /// Runs the build command, if there is one.
    pub(super) fn run(&self) -> Result<Option<Finished>, StepError> {
        let Some(invocation) = &self.invocation else {
            return Ok(None);
        };
        let cold = || {
            self.run_command(invocation, &invocation.view, self.limits(), &|_, _| Ok(()))
                .map(Finished::in_sandbox)
        };
        self.run_warm(invocation).unwrap_or_else(cold).map(Some)
    }

    /// Gives the sandbox that holds the products, and the compiler's warning.
    pub(super) fn run_command(
        &self,
        invocation: &CommandSpec,
        view: &View,
        limits: Limits,
        adjust: Adjust,
    ) -> Result<(Sandbox, Option<String>), StepError> {
        let (builder, language) = (self.builder, self.language);
        let mut policy = view.policy(builder.level);
        (policy.scratch, policy.tasks) = (SCRATCH, TASKS);
        let (sandbox, outcome, stdout) = loop {
            let mut sandbox = Sandbox::open(policy.clone())?;
            let (outcome, stdout) = self.execute(invocation, &mut sandbox, limits, adjust)?;
            if outcome.denial != Some(Denial::TmpNotRedirected) || policy.redirect_tmp {
                break (sandbox, outcome, stdout);
            }
            tracing::debug!("building again with /tmp redirected");
            policy.redirect_tmp = true;
        };
        let Some(failure) = failure(&outcome, limits)? else {
            let log = String::from_utf8_lossy(outcome.stderr.head());
            let warning = match language.is_debug {
                true => hints::all_warnings(&log, self.sources),
                false => hints::warning(&log, self.sources),
            };
            return Ok((sandbox, warning));
        };
        if let Some(denial) = outcome.denial {
            let remedy = "grade where the `namespaces` sandbox works (see `grader doctor`)";
            return Err(BuildError::toolchain(denial.to_string(), remedy).into());
        }
        let log = [outcome.stderr.head(), stdout.head()].concat();
        // These are the shell's codes for a command that is missing or can't be run.
        if matches!(outcome.exit, Exit::Code(126 | 127)) && language.has_custom_build() {
            let log = String::from_utf8_lossy(&log);
            let line = log.lines().last().unwrap_or_default();
            let section = language.section();
            let cause = format!("`build` {section} can't start a command ({line})");
            let remedy = "install it, or open it with --allow-read";
            return Err(BuildError::toolchain(cause, remedy).into());
        }
        let dropped = outcome.stderr.total() + stdout.total() - log.len() as u64;
        let log = without_random_names(log, &sandbox);
        let error = Box::new(CompileError {
            summary: failure.to_string(),
            hint: hints::for_log(&String::from_utf8_lossy(&log), language, builder.level),
            log_total: log.len() as u64 + dropped,
            log,
            language: None,
        });
        Err(StepError::Failed { failure, error })
    }

    pub(super) fn limits(&self) -> Limits {
        let language = self.language;
        // A package's limits are what its programs are promised at least.
        let promised = (self.builder.problem).map(|problem| problem.submission_rules.build_limits);
        let promised = promised.unwrap_or_default();
        let time = (language.build_time).unwrap_or(TIME.max(promised.time.unwrap_or(TIME)));
        let memory = MEMORY.max(promised.memory.unwrap_or(MEMORY));
        Limits::new(time, time * 3, language.build_memory.unwrap_or(memory))
    }

    /// Gives how the compiler ended, and its standard output.
    fn execute(
        &self,
        invocation: &CommandSpec,
        sandbox: &mut Sandbox,
        limits: Limits,
        adjust: Adjust,
    ) -> Result<(Outcome, Captured), oj_sandbox::Error> {
        self.sources.put_in(sandbox)?;
        sandbox.make_folder(Path::new(OUT))?;
        cargo::set_up_home(sandbox, self.language)?;
        if let Some(script) = self.language.script() {
            sandbox.put(BuildScript::FILE.as_ref(), &mut script.text().as_bytes())?;
        }
        tracing::debug!(command = %invocation, "building");
        let mut command = invocation.command(limits.memory, sandbox.temp_dir());
        adjust(sandbox, &mut command)?;
        let running = sandbox.start(&command, limits, Input::Bytes(&[]))?;
        let mut running = running.cancel_when(&self.builder.interrupted);
        let mut stdout = Captured::default();
        let mut chunk = [0; 8192];
        while let Ok(count @ 1..) = running.read(&mut chunk) {
            stdout.push(&chunk[..count]);
        }
        let outcome = running.finish()?;
        tracing::debug!(exit = ?outcome.exit, stop = ?outcome.stop, cpu = ?outcome.cpu, "the build ended");
        Ok((outcome, stdout))
    }
}

/// Removes the names of temporary files, or feedback would change with every build.
fn without_random_names(log: Vec<u8>, sandbox: &Sandbox) -> Vec<u8> {
    let Ok(text) = str::from_utf8(&log) else {
        return log;
    };
    let text = text
        .replace(&format!("{}/", sandbox.work_dir().display()), "")
        .replace(&format!("{}/", sandbox.temp_dir().display()), "/tmp/");
    let random = regex!(r"\b(cc)\w{6}(\.[os]\b)|\b(rustc)\w{6}(/)|\b(go-build|go-link)-?\d+");
    random.replace_all(&text, "$1$2$3$4$5").into_owned().into()
}

/// How the build failed, if it did. An error means that the machine was at fault.
fn failure(outcome: &Outcome, limits: Limits) -> Result<Option<BuildFailure>, BuildError> {
    let remedy = "try again when the machine is less busy";
    let busy = |cause| Err(BuildError::toolchain(cause, remedy));
    Ok(Some(match (outcome.stop, outcome.exit) {
        (None, Exit::Code(0)) => return Ok(None),
        (Some(Stop::Cancelled), _) => return Err(BuildError::Interrupted),
        (Some(Stop::Starved | Stop::Delayed), _) => {
            return busy("the compiler ran out of time while waiting for a core");
        }
        (None, Exit::Signal(Signal::KILL)) => return busy("the compiler was killed from outside"),
        (None, Exit::Code(_)) => BuildFailure::Rejected,
        (None, Exit::Signal(signal)) => BuildFailure::Crashed(signal),
        (Some(Stop::Cpu | Stop::Wall), _) => BuildFailure::OverTime(limits.cpu),
        (Some(Stop::Memory), _) => BuildFailure::OverMemory(limits.memory),
        (Some(Stop::Tasks), _) => BuildFailure::TooManyProcesses,
        (Some(_), _) => BuildFailure::TooMuchOutput,
    }))
}
