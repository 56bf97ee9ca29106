//! Judges submissions on the problem's cases. `test` is a class of one with no store.

mod counterexamples;
mod debug_run;
mod missing_answers;
mod provenance;
mod running;
mod saved;
mod staging;
mod twins;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grader_build::{BuildError, Builder, ProgramSpec};
use grader_model::{Case, NotRun, ProblemSummary, Report, Submission};
use running::Opened;
use saved::Saving;
use twins::Twins;

use super::verify::Proof;
use crate::Engine;
use crate::case::{check_tools_and_driver, summary_of};
use crate::error::{EngineError, Responsibility};
use crate::event::Event;
use crate::run::Runnable;
use crate::scheduler::lock;
use crate::session::{Session, new_builder};
use crate::store::{Store, StoreError};

#[derive(Clone, Copy, Default)]
pub struct JudgeOptions<'a> {
    /// Whether a submission's cases after its first failure are skipped.
    pub fail_fast: bool,
    /// The names of cases to run before the others. The report keeps the problem's order.
    pub run_first: Option<&'a HashSet<Arc<str>>>,
    /// Whether the report records what its results depend on, as a shard's must.
    pub provenance: bool,
}

/// The programs to judge. Each is loaded only when its turn comes, since a class may be large.
pub trait Submissions: Sync {
    fn count(&self) -> usize;

    /// A new submission with what is known before judging, and where its program is.
    fn load(
        &self,
        index: usize,
        problem: &ProblemSummary,
    ) -> Result<(Submission, Source), StoreError>;

    /// The programs that the user has named, which must be able to read their own folders.
    fn named_programs(&self) -> &[ProgramSpec] {
        &[]
    }

    /// What decides that a program has been run on enough cases, if anything but the last case does.
    fn proof(&self, _id: &str, _time_limit: Duration) -> Option<Proof> {
        None
    }

    /// Canonical paths that these programs must not read, such as each other's files.
    fn private_paths(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

pub enum Source {
    /// A program that the user named. If it can't be found or built here, that ends the job.
    Named(Box<ProgramSpec>),
    /// A student's files. Whatever is wrong with them is only that student's result.
    Files(BTreeMap<PathBuf, Vec<u8>>),
    /// The same, with the one of them that is the program.
    FileAmong(PathBuf, BTreeMap<PathBuf, Vec<u8>>),
    Ready(Arc<Runnable>),
    Missing(NotRun),
}

/// The one program of `grader test`.
pub struct NamedProgram {
    pub id: String,
    pub spec: ProgramSpec,
}

impl Submissions for NamedProgram {
    fn count(&self) -> usize {
        1
    }

    fn load(&self, _: usize, problem: &ProblemSummary) -> Result<(Submission, Source), StoreError> {
        let source = Source::Named(Box::new(self.spec.clone()));
        Ok((Submission::new(&self.id, problem), source))
    }

    fn named_programs(&self) -> &[ProgramSpec] {
        std::slice::from_ref(&self.spec)
    }
}

/// The solutions of one of many problems.
pub(crate) struct NamedPrograms(pub Vec<String>, pub Vec<ProgramSpec>);

impl Submissions for NamedPrograms {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn load(
        &self,
        index: usize,
        problem: &ProblemSummary,
    ) -> Result<(Submission, Source), StoreError> {
        let source = Source::Named(Box::new(self.1[index].clone()));
        Ok((Submission::new(&self.0[index], problem), source))
    }

    fn named_programs(&self) -> &[ProgramSpec] {
        &self.1
    }
}

impl Engine<'_> {
    /// Judges every submission on every case, running only what `store` has no result for.
    ///
    /// If a checker, a toolchain or the sandbox fails before anything can run, every submission is JE.
    /// For a class that is an error instead, so that earlier results and marks are left as they are.
    pub fn judge(
        &self,
        submissions: &dyn Submissions,
        store: Option<&dyn Store>,
        options: JudgeOptions,
    ) -> Result<Report, EngineError> {
        let job = |session: &Session| judge_in(session, submissions, store, options);
        let runs = submissions.count() * self.settings.problem.cases.len();
        let tasks = self.settings.job.search_time().is_none().then_some(runs);
        match self.in_session(submissions.named_programs(), &[], tasks, job) {
            Err(error)
                if !self.settings.job.is_class()
                    && error.responsibility() != Responsibility::User =>
            {
                let mut report = self.report();
                for index in 0..submissions.count() {
                    let (submission, _) = submissions.load(index, &report.problem)?;
                    report.submissions.push(submission.not_run(error.not_run()));
                }
                Ok(report)
            }
            result => result,
        }
    }
}

fn judge_in(
    session: &Session,
    submissions: &dyn Submissions,
    store: Option<&dyn Store>,
    options: JudgeOptions,
) -> Result<Report, EngineError> {
    let (engine, settings, count) = (session.engine, session.settings, submissions.count());
    if settings.job.is_class() {
        check_tools_and_driver(session)?;
    }
    // With a store the answers are made first, since the keys of saved results cover them.
    let (reference, saving) = match store {
        Some(store) => (None, Some(Saving::new(session, store)?)),
        None => (session.reference()?, None),
    };
    let private = submissions.private_paths();
    let class_builder;
    let mut judging = Judging::new(session, submissions, reference.as_ref());
    (judging.saving, judging.options) = (saving, options);
    if !private.is_empty() {
        let secrets = settings.secrets(&[], &private);
        class_builder = new_builder(engine, session.context.level, secrets)?;
        judging.builder = &class_builder;
    }

    session.announce(session.limits(None), count);
    let mut judged = judging.run().inspect_err(|_| session.finish())?;
    if let Err(error) = counterexamples::add(&judging, &mut judged) {
        let error =
            format!("the search for counterexamples stopped, though the marks stand: {error}");
        lock(&engine.notices).errors.push(error);
    }
    // The inputs are read before `finish`, whose notice covers the files that were converted.
    let problem = judging.summary_with_inputs(&judged);
    session.finish();
    Ok(Report {
        problem,
        provenance: match (&judging.saving, options.provenance) {
            (Some(saving), true) => Some(provenance::of(session, saving, &judged)),
            _ => None,
        },
        cases_run: judging.cases_run.load(Ordering::Relaxed),
        cases_kept: judging.cases_kept.load(Ordering::Relaxed),
        submissions: judged,
        ..engine.report()
    })
}

/// What the workers of one call share.
pub(crate) struct Judging<'a> {
    session: &'a Session<'a>,
    submissions: &'a dyn Submissions,
    /// Builds the submissions. A class's builder hides more than that of the problem's own programs.
    builder: &'a Builder<'a>,
    /// Gives answers as the cases run.
    reference: Option<&'a Runnable>,
    saving: Option<Saving<'a>>,
    options: JudgeOptions<'a>,
    summary: ProblemSummary,
    twins: Twins,
    cases_run: AtomicUsize,
    cases_kept: AtomicUsize,
    /// The first error that ends the whole job.
    error: Mutex<Option<EngineError>>,
}

impl<'a> Judging<'a> {
    pub(crate) fn new(
        session: &'a Session<'a>,
        submissions: &'a dyn Submissions,
        reference: Option<&'a Runnable>,
    ) -> Self {
        Self {
            session,
            submissions,
            builder: &session.builder,
            reference,
            saving: None,
            options: JudgeOptions::default(),
            summary: session.settings.summary(),
            twins: Twins::default(),
            cases_run: AtomicUsize::new(0),
            cases_kept: AtomicUsize::new(0),
            error: Mutex::default(),
        }
    }

    /// Gives the submissions in their order. After an interruption, those that weren't reached are skipped.
    pub(crate) fn run(&self) -> Result<Vec<Submission>, EngineError> {
        let (engine, count) = (self.session.engine, self.submissions.count());
        let finished = Mutex::new(vec![None; count]);
        let finish = |index: usize, submission: Submission| {
            engine.emit(Event::SubmissionFinished(&submission));
            lock(&finished)[index] = Some(submission);
        };
        let judge = |indices: Vec<usize>| {
            let open = |position: usize| {
                let index = indices[position];
                match self.open(index).map_err(|error| self.stop(error)).ok()? {
                    Opened::Finished(submission) => finish(index, *submission),
                    Opened::Running(open) => return Some((index, open)),
                    Opened::Postponed => {}
                }
                None
            };
            self.session.scheduler.in_batches(
                indices.len(),
                &|| self.is_stopped(),
                open,
                |(_, open)| open.tasks.remaining(),
                |(_, open)| self.work(open),
                |(index, open)| finish(index, self.close(*open)),
            );
        };
        judge((0..count).collect());
        if let waiting = self.twins.waiting()
            && !waiting.is_empty()
        {
            judge(waiting);
        }
        if let Some(error) = lock(&self.error).take() {
            return Err(error);
        }
        let finished = std::mem::take(&mut *lock(&finished));
        let or_skipped = |(index, finished): (usize, Option<Submission>)| match finished {
            Some(submission) => Ok(submission),
            // A class is resumed from its store, so nothing is lost by leaving the rest unread.
            None if self.is_class() => Err(BuildError::Interrupted.into()),
            None => Ok(self.submissions.load(index, &self.summary)?.0),
        };
        finished.into_iter().enumerate().map(or_skipped).collect()
    }

    fn is_class(&self) -> bool {
        self.session.settings.job.is_class()
    }

    fn is_stopped(&self) -> bool {
        (self.session.context.interrupted)() || lock(&self.error).is_some()
    }

    fn stop(&self, error: EngineError) {
        lock(&self.error).get_or_insert(error);
    }

    /// The cases to judge, with any answers that were made for them.
    fn cases(&self) -> &[Case] {
        let made = self.saving.as_ref().map(|saving| &saving.cases);
        made.unwrap_or(&self.session.problem.cases)
    }

    /// The problem's summary, with every input for a class and otherwise those of failed cases.
    fn summary_with_inputs(&self, judged: &[Submission]) -> ProblemSummary {
        let mut summary = self.summary.clone();
        for (index, case) in self.cases().iter().enumerate() {
            let failed = |each: &Submission| each.cases[index].evidence.is_some();
            if self.is_class() || judged.iter().any(failed) {
                summary.cases[index] = summary_of(&self.session.context, case);
            }
        }
        summary
    }
}
