//! Runs a problem's input validators, all of which must accept.

use std::path::Path;
use std::sync::Arc;

use grader_build::BuildError;
use grader_input::Description;
use grader_model::{Cause, DescribedInput, Problem, Sample, ValidExit};
use oj_sandbox::{Exit, Signal};

use crate::error::EngineError;
use crate::run::{
    Context, Invocation, Role, RunArgs, RunError, RunInput, Runnable, Runner, read_all,
};
use crate::scheduler::Cancelled;

/// How ICPC validators say that an input is valid.
const ICPC_VALID: i32 = 42;
/// A failed `assert`.
const ABORT: Signal = Signal(rustix::process::Signal::ABORT.as_raw());
/// How much of a validator's standard output is kept as its reason.
const REASON_KEPT: u64 = 4096;

/// `T` is a program at some stage between its name and its first run.
pub(crate) struct Validators<T = Runnable> {
    pub runnable: Vec<(T, ValidatorInfo)>,
    /// The name of each validator that can't be run here, and why. These never count as having accepted.
    pub skipped: Vec<(String, String)>,
    pub described: Option<DescribedValidator>,
}

#[derive(Clone)]
pub(crate) struct ValidatorInfo {
    /// The validator's file or folder. Only a package's validators are told apart by name.
    pub name: Option<String>,
    /// The validator's key in [`Rules::validator_args`].
    pub key: Option<String>,
    pub valid: ValidExit,
}

/// Checks inputs against `[input]`, in process.
#[derive(Clone)]
pub(crate) struct DescribedValidator {
    pub input: Arc<DescribedInput>,
    /// If the problem names a validator of its own, only the groups that add constraints are checked.
    pub checks_all: bool,
    /// The group that an input which is no case yet will join.
    pub destination: Option<(String, Arc<Description>)>,
}

/// A validator's refusal.
pub(crate) struct InputRejection {
    validator: Option<String>,
    /// How the validator ended.
    ending: String,
    /// The validator's standard error, or else its standard output.
    pub explanation: Sample,
}

/// One worker's sandboxes for the validators.
pub(crate) struct ValidatorRunners<'a> {
    context: &'a Context<'a>,
    programs: Vec<(Runner<'a>, &'a ValidatorInfo)>,
    described: Option<&'a DescribedValidator>,
}

impl<T> Default for Validators<T> {
    fn default() -> Self {
        Self {
            runnable: Vec::new(),
            skipped: Vec::new(),
            described: None,
        }
    }
}

impl<T> Validators<T> {
    /// A package may have validators in any language. One that the user named must run.
    pub(crate) fn add(
        &mut self,
        program: Result<T, EngineError>,
        info: ValidatorInfo,
    ) -> Result<(), EngineError> {
        match (program, info.name.clone()) {
            (Err(EngineError::Build(BuildError::NotInstalled { why, .. })), Some(name)) => {
                self.skipped.push((name, why.to_string()));
            }
            (program, _) => self.runnable.push((program?, info)),
        }
        Ok(())
    }

    /// The same validators at their next stage.
    pub(crate) fn try_map<U>(
        &self,
        advance: impl Fn(&T) -> Result<U, EngineError>,
    ) -> Result<Validators<U>, EngineError> {
        let mut next = Validators::default();
        next.skipped.clone_from(&self.skipped);
        next.described.clone_from(&self.described);
        for (program, info) in &self.runnable {
            next.add(advance(program), info.clone())?;
        }
        Ok(next)
    }

    pub(crate) fn can_run(&self) -> bool {
        !self.runnable.is_empty() || self.described.as_ref().is_some_and(|it| it.checks_all)
    }

    /// Holds new inputs to the constraints of the group that this folder is in.
    pub(crate) fn aim_at(&mut self, problem: &Problem, folder: &Path) {
        if let Some(described) = &mut self.described {
            described.destination = described.input.group_at(problem, folder).cloned();
        }
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &T> {
        self.runnable.iter().map(|(program, _)| program)
    }
}

impl<'a> ValidatorRunners<'a> {
    pub(crate) fn new(context: &'a Context<'a>, validators: &'a Validators) -> Self {
        let start = |(program, info): &'a (_, _)| (Runner::new(context, program), info);
        Self {
            context,
            programs: validators.runnable.iter().map(start).collect(),
            described: validators.described.as_ref(),
        }
    }

    /// What the first validator to refuse an input has against it.
    pub(crate) fn rejection_of(
        &mut self,
        input: RunInput,
        cancelled: Cancelled,
    ) -> Result<Option<InputRejection>, RunError> {
        if let Some(described) = self.described
            && let Some(rejection) = described.rejection_of(self.context, input)?
        {
            return Ok(Some(rejection));
        }
        let mut results = self
            .programs
            .iter_mut()
            .map(|(runner, info)| info.check(runner, input, cancelled));
        results.find_map(Result::transpose).transpose()
    }
}

impl DescribedValidator {
    fn rejection_of(
        &self,
        context: &Context,
        input: RunInput,
    ) -> Result<Option<InputRejection>, RunError> {
        let groups = match input.case() {
            Some(case) => self.input.groups_of(context.problem, case),
            None => self.destination.iter().collect(),
        };
        let common = self.checks_all.then_some((None, &self.input.common));
        let all = Vec::from_iter(
            common
                .into_iter()
                .chain(groups.iter().map(|(name, own)| (Some(name), own))),
        );
        if all.is_empty() {
            return Ok(None);
        }
        let text = read_all(&mut input.stdin().open(context)?)?;
        Ok(all.into_iter().find_map(|(group, description)| {
            Some(InputRejection {
                ending: description.validate(&text).err()?.to_string(),
                validator: group.map(|name| format!("in group `{name}`")),
                explanation: Sample::default(),
            })
        }))
    }
}

impl ValidatorInfo {
    fn check(
        &self,
        runner: &mut Runner,
        input: RunInput,
        cancelled: Cancelled,
    ) -> Result<Option<InputRejection>, RunError> {
        let (validator, problem) = (runner.runnable, runner.context.problem);
        // A Checktestdata file is read by a tool with conventions of its own.
        let is_checktestdata = validator.program.is_checktestdata();
        let all_args = &input.rules(problem).validator_args;
        let args = self.key.as_ref().and_then(|key| all_args.get(key));
        let invocation = match is_checktestdata {
            true => Invocation::new(RunArgs::Words(&[], &[]), input.stdin()),
            false => Invocation::on(problem, input, args.map_or(&[], Vec::as_slice)),
        };
        let (run, output) = runner.capture(&invocation, REASON_KEPT, cancelled)?;
        let outcome = &run.outcome;
        let ending = match (run.failure, outcome.exit) {
            (None, _) => format!("exit code 0, but only {ICPC_VALID} means valid in this package"),
            (Some(cause @ Cause::Crash { .. }), Exit::Code(_) | Exit::Signal(ABORT)) => {
                cause.to_string()
            }
            (Some(cause), _) => return Err(validator.failed_as(Role::Validator, cause, outcome)),
        };
        let accepts = match outcome.exit {
            Exit::Code(0) => is_checktestdata || self.valid != ValidExit::FortyTwo,
            Exit::Code(ICPC_VALID) => is_checktestdata || self.valid != ValidExit::Zero,
            _ => false,
        };
        Ok((!accepts).then(|| InputRejection {
            validator: self.name.clone(),
            ending,
            explanation: match outcome.stderr.total() {
                0 => Sample::whole(&output),
                _ => validator.stderr_sample(&outcome.stderr),
            },
        }))
    }
}

impl InputRejection {
    /// The validator's name, and its last line, which is where a traceback has its point.
    pub(crate) fn reason(&self) -> String {
        let explanation = String::from_utf8_lossy(&self.explanation.bytes);
        let lines = || explanation.lines().map(str::trim);
        let last = lines().rfind(|line| !line.is_empty());
        let last = match last {
            // With no message, the statement says more.
            Some("AssertionError") => lines().rfind(|line| line.starts_with("assert ")).or(last),
            _ => last,
        };
        let reason = last.unwrap_or(&self.ending);
        match &self.validator {
            Some(name) => format!("{name}: {reason}"),
            None => reason.into(),
        }
    }
}
