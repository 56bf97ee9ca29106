//! Runs one program on one input, and again alone if the first result is in doubt.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::Ordering;

use oj_sandbox::{Bytes, Command, Input, Outcome, Sandbox, Stop, host};

use super::ending::{self, Doubt, Failure};
use super::{Entrant, Judge, Limits, Role, Seed, Verdict};
use crate::problem::{Case, CaseFileError, Content, NamedFiles};
use crate::program::Diagnosis;

/// After this many, a slow program no longer holds up the rest.
const FAILED_RERUNS: u32 = 3;

/// Why a case has no verdict of the candidate's own.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    CaseFile(#[from] CaseFileError),
    #[error("the sandbox failed: {0}; `grader doctor` shows what works here")]
    Sandbox(#[from] oj_sandbox::Error),
    #[error("could not keep the output: {0}; check that TMPDIR has room")]
    Output(io::Error),
    #[error("the reference failed ({verdict}): {message}")]
    Reference {
        verdict: Verdict,
        message: String,
        stderr: oj_sandbox::Captured,
    },
    #[error("the {role} failed ({verdict}): {message}")]
    Tool {
        role: Role,
        verdict: Verdict,
        message: String,
        stderr: oj_sandbox::Captured,
    },
    #[error("cancelled")]
    Cancelled,
}

/// One worker's sandbox for one program.
pub(crate) struct Runner<'a> {
    pub(super) judge: &'a Judge<'a>,
    pub(super) entrant: &'a Entrant,
    warm: Option<(Sandbox, Command)>,
}

pub(super) struct Attempt<T> {
    pub outcome: Outcome,
    /// Decided without regard to the output.
    pub failure: Option<Failure>,
    /// What the reader made of the output. Absent if a named output file wasn't written.
    pub output: Option<T>,
    pub rerun: bool,
}

/// What a run reads.
#[derive(Clone, Copy)]
pub(crate) enum Feed<'a> {
    Case(&'a Case),
    Bytes(&'a [u8]),
}

/// How a program is spoken to.
#[derive(Clone, Copy)]
pub(super) enum Call {
    /// Through the problem's named files, if it has any.
    Solution,
    Validator,
    Generator(Seed),
}

/// One run's needs. `read` is called once for each attempt.
pub(super) struct Job<'a, T> {
    pub feed: Feed<'a>,
    pub call: Call,
    pub answer_size: Bytes,
    pub cancelled: &'a dyn Fn() -> bool,
    pub read: &'a mut dyn FnMut(&mut dyn Read) -> Result<T, Fault>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(judge: &'a Judge<'a>, entrant: &'a Entrant) -> Self {
        Self {
            judge,
            entrant,
            warm: None,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        self.entrant.limits
    }

    pub(super) fn diagnosis(&self) -> &'a Diagnosis {
        let Entrant {
            diagnosis, program, ..
        } = self.entrant;
        diagnosis.get_or_init(|| Diagnosis::of(program, self.judge.languages))
    }

    pub(super) fn run<T>(&mut self, mut job: Job<T>) -> Result<Attempt<T>, Fault> {
        let entrant = self.entrant;
        let shared = &self.judge.shared;
        let first = {
            let _turn = shared.turns.read();
            self.attempt(&mut job)?
        };
        let Some(doubt) = ending::doubt(&first.outcome, entrant.limits) else {
            return Ok(first);
        };
        let failed_reruns = match doubt {
            Doubt::Time => &entrant.slow_again,
            Doubt::Killed => &entrant.killed_again,
        };
        let exhausted = || failed_reruns.load(Ordering::Relaxed) >= FAILED_RERUNS;
        // Asked again once we have the turn, since others may have been waiting for it too.
        let Some(_alone) = (!exhausted())
            .then(|| shared.turns.write())
            .filter(|_| !exhausted())
        else {
            return Ok(self.blame_host(first, shared.oom_kills_at_start));
        };
        let oom_kills = host::oom_kills();
        let second = self.attempt(&mut job)?;
        let is_slow = |attempt: &Attempt<T>| {
            attempt
                .failure
                .as_ref()
                .is_some_and(|f| matches!(f.verdict, Verdict::TimeLimit | Verdict::JudgeError))
        };
        if is_slow(&second) || ending::doubt(&second.outcome, entrant.limits).is_some() {
            failed_reruns.fetch_add(1, Ordering::Relaxed);
        }
        let first_is_better = doubt == Doubt::Time
            && is_slow(&second)
            && first.outcome.stop.is_none()
            && (second.outcome.stop.is_some() || first.outcome.cpu < second.outcome.cpu);
        let better = if first_is_better { first } else { second };
        Ok(Attempt {
            rerun: true,
            ..self.blame_host(better, oom_kills)
        })
    }

    /// A kill from outside is our failure if the kernel has been killing for memory.
    fn blame_host<T>(&self, mut attempt: Attempt<T>, oom_kills_before: Option<u64>) -> Attempt<T> {
        let killed = ending::doubt(&attempt.outcome, self.entrant.limits) == Some(Doubt::Killed);
        if killed && host::oom_kills() > oom_kills_before {
            let message =
                "was killed because this machine ran out of memory; free some, or lower --jobs";
            attempt.failure = Some(Failure {
                verdict: Verdict::JudgeError,
                message: message.into(),
            });
        }
        attempt
    }

    fn attempt<T>(&mut self, job: &mut Job<T>) -> Result<Attempt<T>, Fault> {
        if (job.cancelled)() {
            return Err(Fault::Cancelled);
        }
        // A sandbox that fails isn't put back, so the next case gets a new one.
        let (mut sandbox, command) = self
            .warm
            .take()
            .map_or_else(|| self.entrant.sandbox(), Ok)?;
        let attempt = self.attempt_in(&mut sandbox, &command, job)?;
        self.warm = Some((sandbox, command));
        Ok(attempt)
    }

    fn attempt_in<T>(
        &self,
        sandbox: &mut Sandbox,
        command: &Command,
        job: &mut Job<T>,
    ) -> Result<Attempt<T>, Fault> {
        let entrant = self.entrant;
        let judge = self.judge;
        let (streams, seeded) = (NamedFiles::default(), job.call.seeded(command));
        let command = seeded.as_ref().unwrap_or(command);
        let files = match job.call {
            Call::Solution => &judge.problem.files,
            Call::Validator | Call::Generator(_) => &streams,
        };
        let kill_points = entrant.limits.kill_points(job.answer_size);
        let (path, mut input) = match job.feed {
            Feed::Case(case) => {
                let path = judge.problem.input_path(case);
                let input = judge.open(&path)?;
                (Some(path), input)
            }
            Feed::Bytes(bytes) => (None, bytes.to_vec().into()),
        };
        sandbox.clear()?;
        // The sandbox reads a large input for us, and would take the blame for damage inside it.
        let blame = |error: oj_sandbox::Error| {
            let Some(path) = &path else {
                return error.into();
            };
            let reread = judge
                .open(path)
                .map(|mut file| io::copy(&mut file, &mut io::sink()));
            match reread {
                Ok(Ok(_)) => error.into(),
                Ok(Err(cause)) => judge.unreadable(path, cause),
                Err(fault) => fault,
            }
        };
        let mut content = match &files.input {
            Some(name) => sandbox
                .put(Path::new(name), &mut input)
                .map(|()| Content::Memory(Vec::new()))
                .map_err(blame)?,
            None => input.into_content(),
        };
        let stdin = match (&mut content, &path) {
            (Content::Memory(bytes), _) => Input::Bytes(bytes),
            (Content::Untouched(_), Some(path)) => Input::File(path),
            (Content::Untouched(file), None) => Input::Stream(file),
            (Content::Converted(text), _) => Input::Stream(text),
        };
        let mut running = sandbox
            .start(command, kill_points, stdin)
            .map_err(blame)?
            .cancel_when(job.cancelled);
        let mut output = match files.output {
            None => Some((job.read)(&mut running)?),
            Some(_) => None,
        };
        let mut outcome = running.finish()?;
        if outcome.stop == Some(Stop::Cancelled) {
            return Err(Fault::Cancelled);
        }
        if let Some(name) = &files.output
            && let Some(mut file) = sandbox.take(Path::new(name))?
        {
            // A flood of output fills the scratch folder too, and this is the better reason.
            if file.metadata().map_err(Fault::Output)?.len() > kill_points.output.0 {
                outcome.stop = Some(Stop::Output);
            } else {
                output = Some((job.read)(&mut file)?);
            }
        }
        let failure = ending::failure(&outcome, entrant.limits, kill_points.output, || {
            self.diagnosis()
        });
        Ok(Attempt {
            outcome,
            failure,
            output,
            rerun: false,
        })
    }
}
