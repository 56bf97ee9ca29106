//! What the engine tells its caller while a job runs. Events come from any thread.

use std::path::Path;

use std::time::Duration;

use grader_model::{Case, CaseResult, CompileError, Limits, Problem, Submission};
use oj_sandbox::{Bytes, Level};

use crate::jobs::expect::AnswerStatus;
use crate::jobs::stress::Finding;

pub enum Event<'a> {
    Notice(&'a str),
    Warning(&'a str),

    /// A build that the cache doesn't have has begun, in the language with this title.
    BuildStarted {
        language: &'a str,
    },
    BuildFinished,
    /// One of the problem's own programs didn't compile.
    ToolCompileError {
        name: &'a str,
        error: &'a CompileError,
    },

    /// The problem's own programs are ready, and the job's runs are about to begin.
    Started(&'a Setup<'a>),
    Stage(Stage<'a>),
    /// The job's runs have ended.
    Finished,

    /// A submission has been built, and its cases are about to run.
    SubmissionStarted {
        id: &'a str,
        setup: &'a Setup<'a>,
    },
    /// A case or a generated input has been run. These come in any order.
    CaseFinished,
    /// The next case in a submission's running order has its final result.
    CaseSettled {
        case: &'a Case,
        result: &'a CaseResult,
    },
    SubmissionFinished(&'a Submission),

    /// `expect` has dealt with the next case in order.
    AnswerSettled {
        case: &'a Case,
        status: &'a AnswerStatus,
    },
    /// `generate` has written the case with this input file.
    CaseAdded(&'a Path),
    /// `stress` has found its first failure, or one smaller than any before.
    SmallestFailure(&'a Finding),
}

/// The conditions under which programs run.
pub struct Setup<'a> {
    pub problem: &'a Problem,
    pub limits: Limits,
    pub(crate) has_time_flag: bool,
    pub(crate) has_memory_flag: bool,
    pub sandbox: Level,
    pub jobs: usize,
    /// The number of programs that will be judged.
    pub programs: usize,
}

/// A part of a job that takes a while.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Timing this known solution, to infer the time limit.
    Timing(&'a str),
    Counterexamples,
    Inputs,
    Answers,
    Solutions,
    AnswersAgain,
    Mutants,
}

impl Setup<'_> {
    /// The memory limit on one of the problem's cases.
    pub fn memory_on(&self, case: &Case) -> Bytes {
        let own = self.problem.own_memory(case, self.has_memory_flag);
        own.unwrap_or(self.limits.memory)
    }

    /// The time limit on one of the problem's cases.
    pub fn time_on(&self, case: &Case) -> Duration {
        self.problem
            .own_time(case, self.has_time_flag)
            .unwrap_or(self.limits.time)
    }
}
