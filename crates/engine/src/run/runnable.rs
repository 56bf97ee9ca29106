//! A program made ready for one problem: its limits, its sandbox policy and its first sandbox.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use grader_build::{Diagnosis, Program, ProgramSpec, sanitizer_excerpt};
use grader_model::{Case, Cause, Limits, NotRun, Problem, Purpose, Sample};
use oj_sandbox::{Bytes, Captured, Error as SandboxError, Outcome, Policy};

use super::context::Context;
use super::ending::verdict_of;
use super::error::{Role, RunError};
use super::executor::Executor;
use super::outputs::SubmittedOutputs;
use super::pipes::Pipes;
use super::rerun::RerunBudget;
use super::runner::CommandRun;
use super::warm::WarmStart;
use crate::scheduler::lock;

/// What a file may take in scratch space beyond its length.
const FILE_OVERHEAD: u64 = 8192;
/// The scratch space that a checker gets for a submission's files, where it is shown them.
const SUBMISSION_ROOM: Bytes = Bytes::mib(256);

pub struct Runnable {
    pub(crate) program: Program,
    /// The program as the user knows it, for messages.
    pub(crate) name: String,
    /// What the program was built from, so that it can be built again for debugging.
    pub(crate) spec: Option<ProgramSpec>,
    pub(crate) limits: Limits,
    pub(crate) reruns: RerunBudget,
    /// A solution's builds for each of the problem's purposes after the first.
    pub(crate) other_builds: Vec<(Purpose, Result<Runnable, NotRun>)>,
    /// The run of the unit tests' command, if one run reports on them all.
    pub(crate) command_run: Mutex<Option<Arc<CommandRun>>>,
    /// Set once a run has needed /tmp or /dev/shm at a level where those have to be redirected.
    pub(super) redirects_tmp: AtomicBool,
    pub(crate) warm: WarmStart,
    /// Present if outputs were handed in, and then the program is never run.
    pub(crate) outputs: Option<SubmittedOutputs>,
    policy: Policy,
    diagnosis: OnceLock<Diagnosis>,
    submitted_files: OnceLock<Vec<(PathBuf, PathBuf)>>,
    /// Opening this proved that the sandbox level works. The first worker takes it over.
    first: Mutex<Option<Box<dyn Executor>>>,
}

impl Runnable {
    /// Readies a program that is run on the problem's inputs, with room for the cases' files.
    pub(crate) fn new(
        context: &Context,
        program: Program,
        name: String,
        limits: Limits,
    ) -> Result<Self, SandboxError> {
        let (problem, mut policy) = (context.problem, program.policy(context.level));
        let named = problem.files.input.iter().chain(&problem.files.output);
        let mut taken: HashSet<OsString> = named.map(Into::into).collect();
        if !taken.is_empty() {
            policy.scratch.0 += room_for_a_case(context, limits);
        }
        let mut most_copied = 0;
        for case in problem.all_cases() {
            let mut copied = 0;
            for (name, content) in context.list(&case.input.files).unwrap_or_default() {
                taken.extend(name.iter().next().map(Into::into));
                copied += content.map_or(0, |content| context.size_of(&content).0) + FILE_OVERHEAD;
            }
            most_copied = copied.max(most_copied);
        }
        policy.scratch.0 += most_copied;
        // The program's folder may hold a file of such a name, left from a run by hand.
        let devices = &problem.submission_rules.device_links;
        taken.extend(devices.iter().map(|(name, _)| name.into()));
        policy.links.retain(|(name, _)| !taken.contains(name));
        (policy.links).extend(
            devices
                .iter()
                .map(|(name, device)| (name.into(), device.clone())),
        );
        Self::open(context, program, name, limits, policy)
    }

    /// Readies a checker or an interactor, with room for a case and the output of a solution under `judged`.
    pub(crate) fn checker(
        context: &Context,
        program: Program,
        name: String,
        limits: Limits,
        judged: Limits,
    ) -> Result<Self, SandboxError> {
        let (problem, mut policy) = (context.problem, program.policy(context.level));
        // An input or an answer that isn't stored is some program's output too.
        policy.scratch.0 +=
            room_for_a_case(context, judged) * 2 + judged.output_for(Bytes(0)).0 * 3;
        if shows_submission_to_checkers(problem) {
            policy.scratch.0 += SUBMISSION_ROOM.0;
        }
        Self::open(context, program, name, limits, policy)
    }

    fn open(
        context: &Context,
        program: Program,
        name: String,
        limits: Limits,
        policy: Policy,
    ) -> Result<Self, SandboxError> {
        let first = (context.open_executor)(policy.clone(), &program, limits.memory)?;
        tracing::debug!(program = name, ?limits, "ready to run");
        Ok(Self {
            spec: None,
            warm: match context.cold || program.is_debug() {
                true => WarmStart::default(),
                false => WarmStart::of(&program),
            },
            program,
            name,
            limits,
            reruns: RerunBudget::default(),
            other_builds: Vec::new(),
            command_run: Mutex::default(),
            outputs: None,
            redirects_tmp: AtomicBool::new(false),
            policy,
            diagnosis: OnceLock::new(),
            submitted_files: OnceLock::new(),
            first: Mutex::new(Some(first)),
        })
    }

    /// The build of this solution that serves `purpose`.
    pub(crate) fn for_purpose(&self, purpose: Purpose) -> Result<&Self, &NotRun> {
        let other = self.other_builds.iter().find(|(own, _)| *own == purpose);
        other.map_or(Ok(self), |(_, build)| build.as_ref())
    }

    /// An executor for one worker, whose runs have this much `memory` and can reach these `pipes`.
    pub(super) fn executor(
        &self,
        context: &Context,
        memory: Bytes,
        pipes: Option<&Pipes>,
    ) -> Result<Box<dyn Executor>, SandboxError> {
        if memory == self.limits.memory
            && pipes.is_none()
            && let Some(first) = lock(&self.first).take()
        {
            return Ok(first);
        }
        let mut policy = self.policy.clone();
        policy.redirect_tmp = self.redirects_tmp.load(Ordering::Relaxed);
        if let Some(pipes) = pipes {
            pipes.add_to(&mut policy);
        }
        (context.open_executor)(policy, &self.program, memory)
    }

    pub(super) fn drop_first_executor(&self) {
        lock(&self.first).take();
    }

    pub(crate) fn language_name(&self) -> Option<String> {
        Some(self.program.language.as_ref()?.name.clone())
    }

    pub(crate) fn diagnosis(&self, context: &Context) -> &Diagnosis {
        self.diagnosis
            .get_or_init(|| Diagnosis::of(&self.program, context.languages))
    }

    /// The files of this program that checkers are shown, by name. Most problems show none.
    pub(crate) fn files_for_checkers(&self, problem: &Problem) -> &[(PathBuf, PathBuf)] {
        if !shows_submission_to_checkers(problem) {
            return &[];
        }
        let find = || self.program.submitted_files();
        self.submitted_files.get_or_init(find)
    }

    /// Whether the program's own files take up this name in its working folder.
    pub(super) fn has_file(&self, name: &Path) -> bool {
        let links = &self.policy.links;
        links.iter().any(|(own, _)| name.starts_with(own))
    }

    /// The end of what a run wrote to standard error, with the user's paths in place of ours.
    pub(crate) fn stderr_sample(&self, stderr: &Captured) -> Sample {
        let raw = sanitizer_excerpt(stderr)
            .map_or_else(|| Sample::end_of(stderr), |text| Sample::whole(&text));
        let bytes = self.program.with_user_paths(&raw.bytes).into_owned();
        let size = raw.size - raw.bytes.len() as u64 + bytes.len() as u64;
        Sample { bytes, size }
    }

    /// The error for a failed run of this program in one of the problem's own roles.
    pub(crate) fn failed_as(&self, role: Role, cause: Cause, outcome: &Outcome) -> RunError {
        RunError::Tool {
            role,
            program: self.name.clone(),
            verdict: verdict_of(&cause),
            message: cause.to_string(),
            stderr: self.stderr_sample(&outcome.stderr),
        }
    }
}

fn shows_submission_to_checkers(problem: &Problem) -> bool {
    let package = problem.package.as_ref();
    package.is_some_and(|package| package.checkers_see_submission)
}

/// The space for the largest case's input and output. Conversion to UTF-8 can make an input half as large again.
fn room_for_a_case(context: &Context, limits: Limits) -> u64 {
    let room = |case: &Case| {
        let answer = case.expected.stdout.stored().map(|it| context.size_of(it));
        context.size_of(&case.input.stdin).0 * 2 + limits.output_for(answer.unwrap_or_default()).0
    };
    context.problem.cases.iter().map(room).max().unwrap_or(0)
}
