//! The engine: every job of the grader, on one scheduler. It emits events and never prints.
//!
//! [`Engine::new`] resolves the options into [`Settings`], which never change afterwards. Each job is
//! then one call: [`Engine::judge`], `expect`, `generate`, `verify` or `stress`. A module imports
//! only those after it in this list:
//!
//! - `suite` gives each of many problems an engine, on threads that they all share.
//! - `jobs` has one module for each of those calls.
//! - `session` builds programs at one sandbox level, and holds the job's scheduler.
//! - `settings` reads the problem and finds its programs.
//! - `case` takes one case to its verdict.
//! - `run` runs one program once, or twice if the result is in doubt.
//! - `scheduler` spreads the work over threads.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod case;
pub mod containment;
mod error;
mod event;
mod jobs;
mod keys;
mod made_cases;
mod run;
mod scheduler;
mod session;
mod settings;
mod store;
mod suite;
#[cfg(test)]
mod tests;
mod time_limit;

use std::sync::Mutex;

pub use case::FailedCase;
pub use error::{EngineError, Responsibility};
pub use event::{Event, Setup, Stage};
use grader_model::{Framework, Notices, Report};
pub use jobs::add::{AddOptions, Added};
pub use jobs::expect::{AnswerStatus, Writes};
pub use jobs::generate::{GenerateOptions, Generated};
pub use jobs::judge::{JudgeOptions, NamedProgram, Source, Submissions};
pub use jobs::kit::WrittenKit;
pub use jobs::run::{RunOptions, RunReport, RunSource};
#[cfg(feature = "fuzzing")]
pub use jobs::stress::fuzzing;
pub use jobs::stress::{
    Finding, Measurement, SavedFinding, SeedRange, Slowest, StressInput, StressOptions,
    StressReport, StressResult,
};
pub use jobs::tools::ToolFailure;
pub use jobs::verify::{
    Check, CheckStatus, CheckedSolution, MutantOptions, Mutants, Remark, Survivor, Topic,
    Verification, VerifyOptions,
};
use oj_sandbox::{Level, Sandbox, WarmUp};
pub use run::{Machine, Role, Runnable};
pub use scheduler::default_jobs;
pub use session::{open_cache, stack_notice};
pub use settings::{Job, Options, Settings};
pub use store::{
    EvidencePool, Journal, KeyedResult, SavedProgram, SavedResults, SavedSearch, Store, StoreError,
};
pub use suite::{Changed, Suite};

use crate::run::{OpenExecutor, Sandboxed};
use crate::scheduler::lock;

pub struct Engine<'a> {
    settings: Settings,
    on_event: &'a (dyn Fn(Event) + Sync),
    interrupted: fn() -> bool,
    open_executor: Box<OpenExecutor>,
    /// The notices that have been emitted, for the report.
    notices: Mutex<Notices>,
    /// The sandbox level that is in use, once one is known to work.
    level: Mutex<Option<Level>>,
    _warm_up: Option<WarmUp>,
}

impl<'a> Engine<'a> {
    /// Reads the problem, and finds the programs that `job` needs. Nothing is built or run yet,
    /// unless that is how the problem's unit tests are listed.
    pub fn new(
        options: Options,
        job: Job,
        on_event: &'a (dyn Fn(Event) + Sync),
        interrupted: fn() -> bool,
    ) -> Result<Self, EngineError> {
        // The first sandbox starts while the problem is being read.
        let warm_up = options.machine.is_none().then(Sandbox::warm_up);
        let mut settings = Settings::resolve(options, job)?;
        let start = |settings, on_event| {
            Self::with_executor(settings, on_event, interrupted, Box::new(Sandboxed::open))
        };
        if (settings.problem.unit.as_ref())
            .is_some_and(|suite| suite.framework == Framework::Command)
        {
            settings = start(settings, &|_| {}).settle_command_tests()?;
        }
        let mut engine = start(settings, on_event);
        engine._warm_up = warm_up;
        Ok(engine)
    }

    fn with_executor(
        settings: Settings,
        on_event: &'a (dyn Fn(Event) + Sync),
        interrupted: fn() -> bool,
        open_executor: Box<OpenExecutor>,
    ) -> Self {
        let engine = Self {
            settings,
            on_event,
            interrupted,
            open_executor,
            notices: Mutex::default(),
            level: Mutex::default(),
            _warm_up: None,
        };
        for notice in &engine.settings.notices {
            engine.notice(notice.clone());
        }
        engine
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A report with the notices so far, and no submissions.
    pub fn report(&self) -> Report {
        Report {
            sandbox: *lock(&self.level),
            notices: lock(&self.notices).clone(),
            interrupted: (self.interrupted)(),
            ..Report::of_summary(
                self.settings.summary(),
                vec![self.settings.problem.folder.clone()],
            )
        }
    }

    fn emit(&self, event: Event) {
        (self.on_event)(event);
    }

    /// Shows a notice about the problem or a program, and keeps it for the report.
    fn notice(&self, notice: String) {
        self.add_notice(&mut lock(&self.notices).opening, notice);
    }

    /// Shows a notice about how the cases were run, and keeps it for the report.
    fn closing_notice(&self, notice: String) {
        self.add_notice(&mut lock(&self.notices).closing, notice);
    }

    fn add_notice(&self, notices: &mut Vec<String>, notice: String) {
        if !notices.contains(&notice) {
            self.emit(Event::Notice(&notice));
            notices.push(notice);
        }
    }

    /// Shows a warning, and keeps it for the report.
    fn warn(&self, warning: String) {
        self.emit(Event::Warning(&warning));
        lock(&self.notices).opening.push(warning);
    }
}
