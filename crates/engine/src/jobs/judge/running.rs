//! One submission's way through a judging: it is opened, its cases are run, and it is closed.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use grader_build::{BuildError, Language, ProgramSpec};
use grader_model::{
    CaseResult, Credit, Hint, Limits, ManualCommands, NotRun, Purpose, Submission, Verdict,
};

use super::staging::{self, StagedFiles, SubmittedFiles};
use super::twins::Claim;
use super::{Judging, Source};
use crate::case::CaseJudge;
use crate::error::EngineError;
use crate::event::Event;
use crate::jobs::verify::Proof;
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks, lock};
use crate::settings::Job;
use crate::store::{Journal, SavedResults};

/// Evidence is a few KB a case. Outside a class it is kept for this many failures, and for the first of each verdict.
const FAILURES_WITH_EVIDENCE: usize = 200;

pub(super) enum Opened {
    /// Nothing needs to run.
    Finished(Box<Submission>),
    Running(Box<OpenSubmission>),
    /// Another submission has the same files, and this one will take its results.
    Postponed,
}

/// A submission whose cases are being run.
pub(super) struct OpenSubmission {
    runnable: Arc<Runnable>,
    /// The indices of the cases to run, in running order. Task N is the Nth of them.
    pending: Vec<usize>,
    pub tasks: Tasks<CaseResult>,
    progress: Mutex<Progress>,
    /// What was saved before these runs, and where their results go.
    saved: Option<(SavedResults, Box<dyn Journal>)>,
    /// Set once a case has passed, which shows that the language's runtime works.
    has_passed: AtomicBool,
    /// Why no program in this language can run, if that turns out to be so.
    broken_runtime: OnceLock<BuildError>,
    _files: Option<StagedFiles>,
}

struct Progress {
    submission: Submission,
    with_evidence: usize,
    verdicts: BTreeSet<Verdict>,
    proof: Option<Proof>,
}

impl Opened {
    fn not_run(submission: Submission, why: NotRun) -> Self {
        Self::Finished(Box::new(submission.not_run(why)))
    }
}

impl Judging<'_> {
    /// Settles a submission from its saved results if they suffice, and otherwise builds its program.
    pub(super) fn open(&self, index: usize) -> Result<Opened, EngineError> {
        let (submission, source) = self.submissions.load(index, &self.summary)?;
        let runnable = match source {
            Source::Files(files) => return self.open_files(index, submission, &files, None),
            Source::FileAmong(file, files) => {
                return self.open_files(index, submission, &files, Some(&file));
            }
            Source::Missing(why) => return Ok(Opened::not_run(submission, why)),
            Source::Ready(runnable) => runnable,
            Source::Named(spec) => return self.open_named(submission, &spec),
        };
        let pending = (0..self.cases().len()).collect();
        Ok(Opened::Running(self.start(submission, runnable, pending)))
    }

    fn open_named(
        &self,
        mut submission: Submission,
        spec: &ProgramSpec,
    ) -> Result<Opened, EngineError> {
        let runnable = match self.session.solution(spec) {
            // Among many problems the sandbox is known to work, and one program must not stop the others.
            Err(error) if self.session.settings.options.found.is_some() => {
                return Ok(Opened::not_run(submission, error.not_run()));
            }
            built => Arc::new(built?),
        };
        let Some(saving) = &self.saving else {
            let pending = (0..self.cases().len()).collect();
            return Ok(Opened::Running(self.start(submission, runnable, pending)));
        };
        let saved = saving.load_built(&submission.id, &runnable);
        let journal = saving.store.begin(&submission.id, &saved)?;
        let restored = saving.restore(&saved.cases, runnable.limits);
        self.cases_kept.fetch_add(restored.kept, Ordering::Relaxed);
        submission.cases = restored.cases;
        let mut open = self.start(submission, runnable, restored.pending);
        open.saved = Some((saved, journal));
        Ok(Opened::Running(open))
    }

    fn open_files(
        &self,
        index: usize,
        mut submission: Submission,
        files: &SubmittedFiles,
        program: Option<&Path>,
    ) -> Result<Opened, EngineError> {
        let saving = self.saving.as_ref().expect("a class has a store");
        let (id, languages) = (submission.id.clone(), self.session.context.languages);
        let (mut saved, mut restored_count) = (saving.load(&id, files), &self.cases_kept);
        if saved.is_none() && !self.session.context.cold {
            match self
                .twins
                .claim(index, &id, saving.program_keys.of(files, None))
            {
                Claim::First => {}
                Claim::Wait => return Ok(Opened::Postponed),
                Claim::Copy(first) => {
                    tracing::debug!(id, first, "taking the results of an identical submission");
                    (saved, restored_count) = (saving.load(&first, files), &self.cases_run);
                    if let Some(saved) = &saved {
                        saving.store.begin(&id, saved)?;
                    }
                }
            }
        }
        if let Some(saved @ SavedResults { program, cases }) = &saved {
            if let Some(error) = program.compile_error.clone() {
                let why = NotRun::CompileError(error.into());
                return Ok(Opened::not_run(submission, why));
            }
            let name = program.language.as_ref();
            let language = name.and_then(|name| languages.named(name).ok());
            let limits = self.session.limits(language);
            let restored = saving.restore(cases, limits);
            if restored.pending.is_empty() {
                tracing::debug!(id, "every result is saved");
                restored_count.fetch_add(restored.kept, Ordering::Relaxed);
                submission.notes.extend(program.notes.clone());
                submission.commands = program.commands.clone();
                submission.cases = restored.cases;
                let fault = self.check_commands(language, &submission.cases);
                if fault.is_err() {
                    saving.forget_crashes(&id, saved.clone())?;
                }
                let submission = self.conclude(submission, language, limits, fault);
                return Ok(Opened::Finished(Box::new(submission)));
            }
        }

        let (runnable, staged) = match self.build_files(index, files, program) {
            Ok(built) => built,
            Err(why) => {
                if let NotRun::CompileError(error) = &why {
                    let mut saved = saving.blank(files, error.language.clone());
                    saved.program.compile_error = Some(*error.clone());
                    saving.store.begin(&id, &saved)?;
                }
                return Ok(Opened::not_run(submission, why));
            }
        };
        let mut current = saving.blank(files, runnable.language_name());
        current.program.notes = staging::notes(&runnable.program, files, languages);
        current.program.commands = self.manual_commands(&runnable);
        current.cases = saved.map(|saved| saved.cases).unwrap_or_default();
        let journal = saving.store.begin(&id, &current)?;
        let restored = saving.restore(&current.cases, runnable.limits);
        let (kept, to_run) = (restored.kept, restored.pending.len());
        tracing::debug!(id, kept, to_run, "restored the saved results");
        restored_count.fetch_add(kept, Ordering::Relaxed);
        submission.notes.extend(current.program.notes.clone());
        submission.cases = restored.cases;
        let mut open = self.start(submission, Arc::new(runnable), restored.pending);
        (open.saved, open._files) = (Some((current, journal)), Some(staged));
        Ok(Opened::Running(open))
    }

    /// Gives `None` if no case needs them, so that a plain problem's saved results don't grow.
    fn manual_commands(&self, runnable: &Runnable) -> Option<ManualCommands> {
        let mut cases = self.session.problem.all_cases();
        cases.find(|case| case.purpose() == Purpose::Program && case.is_more_than_an_input())?;
        let built = runnable.program.manual_commands().cloned();
        Some(built.unwrap_or_else(|| ManualCommands {
            run: runnable.name.clone(),
            ..ManualCommands::default()
        }))
    }

    fn start(
        &self,
        mut submission: Submission,
        runnable: Arc<Runnable>,
        mut pending: Vec<usize>,
    ) -> Box<OpenSubmission> {
        submission.commands = self.manual_commands(&runnable);
        if let Some(first) = self.options.run_first {
            pending.sort_by_key(|&index| !first.contains(&self.cases()[index].name));
        }
        let (session, id) = (self.session, &submission.id);
        let setup = &session.setup(runnable.limits, self.submissions.count());
        session.engine.emit(Event::SubmissionStarted { id, setup });
        let proof = self.submissions.proof(id, runnable.limits.time);
        let fails = |result: &CaseResult| result.verdict != Verdict::Accepted;
        Box::new(OpenSubmission {
            runnable,
            tasks: match self.options.fail_fast {
                true => Tasks::until(pending.len(), fails),
                false => Tasks::all(pending.len()),
            },
            pending,
            progress: Mutex::new(Progress {
                submission,
                with_evidence: 0,
                verdicts: BTreeSet::new(),
                proof,
            }),
            saved: None,
            has_passed: AtomicBool::new(false),
            broken_runtime: OnceLock::new(),
            _files: None,
        })
    }

    /// Runs the submission's cases on this thread until none is left.
    pub(super) fn work(&self, open: &OpenSubmission) {
        let (context, limits) = (&self.session.context, open.runnable.limits);
        let mut judge = CaseJudge::new(context, &open.runnable);
        let mut reference = self.reference.map(|own| CaseJudge::new(context, own));
        let is_live = self.session.settings.job == Job::Test { live: true };
        let judge_case = |task: usize, cancelled: Cancelled| {
            let index = open.pending[task];
            let case = &self.cases()[index];
            if lock(&open.progress)
                .proof
                .as_ref()
                .is_some_and(|proof| proof.skips(case))
            {
                return Some(CaseResult::default());
            }
            let needs_reference =
                (is_live || !case.has_answer()) && context.problem.takes_answers_from_reference();
            let mut once = || {
                let reference = needs_reference.then_some(reference.as_mut()).flatten();
                judge.judge_case(case, reference, cancelled)
            };
            let build = open.runnable.for_purpose(case.purpose()).ok();
            let warm = &build.unwrap_or(&open.runnable).warm;
            let mut attempt =
                || warm.confirming_failures(&mut once, |it| it.verdict == Verdict::Accepted);
            let limited = build.filter(|build| build.program.links_large_files());
            let mut result = attempt()?;
            // The program may have failed because it couldn't write to one of its large files.
            if let Some(build) = limited.filter(|_| result.verdict != Verdict::Accepted) {
                build.program.copy_large_files();
                result = attempt()?;
            }
            if !case.is_check() && self.is_runtime_broken(open, &result) {
                return None;
            }
            if let (Some(saving), Some((_, journal))) = (&self.saving, &open.saved)
                && let Err(error) = saving.save(
                    &**journal,
                    index,
                    context.limits_on(case, limits),
                    &mut result,
                )
            {
                self.stop(error.into());
            }
            self.cases_run.fetch_add(1, Ordering::Relaxed);
            self.session.engine.emit(Event::CaseFinished);
            Some(result)
        };
        let stopped = || self.is_stopped();
        let settle = |task, result| self.settle(open, task, result);
        open.tasks.work_through(&stopped, judge_case, settle);
    }

    /// A runtime that can't start would give every program in its language zero. So it is checked at
    /// a failure, before that is saved, unless this program has already shown that it works.
    fn is_runtime_broken(&self, open: &OpenSubmission, result: &CaseResult) -> bool {
        if result.credit != Credit::Nothing {
            open.has_passed.store(true, Ordering::Relaxed);
        }
        let program = &open.runnable.program;
        if result.verdict != Verdict::JudgeError
            && !open.has_passed.load(Ordering::Relaxed)
            && program.is_built()
            && let Some(language) = &program.language
        {
            let _shared = self.session.context.machine.share();
            match self.builder.check_runtime(language) {
                Ok(()) => {}
                // A check that was cut short shows nothing, and the result is dropped unsaved.
                Err(_) if self.is_stopped() => return true,
                Err(error) => _ = open.broken_runtime.set(error),
            }
        }
        open.broken_runtime.get().is_some()
    }

    fn settle(&self, open: &OpenSubmission, task: usize, result: Option<CaseResult>) {
        if open.broken_runtime.get().is_some() {
            return;
        }
        let (index, mut result) = (open.pending[task], result.unwrap_or_default());
        let mut progress = lock(&open.progress);
        if let Some(proof) = &mut progress.proof {
            // A case that another thread had begun is dropped too, so that the number of jobs changes nothing.
            match proof.skips(&self.cases()[index]) {
                true => result = CaseResult::default(),
                false => proof.record(&self.cases()[index], &result),
            }
        }
        progress.with_evidence += usize::from(result.evidence.is_some());
        let is_first_of_its_verdict = progress.verdicts.insert(result.verdict);
        let has_enough = !self.is_class() && progress.with_evidence > FAILURES_WITH_EVIDENCE;
        if has_enough && !is_first_of_its_verdict {
            result.evidence = None;
        }
        progress.submission.cases[index] = result;
        let (case, result) = (&self.cases()[index], &progress.submission.cases[index]);
        let event = Event::CaseSettled { case, result };
        self.session.engine.emit(event);
    }

    pub(super) fn close(&self, open: OpenSubmission) -> Submission {
        let settle = |task, result| self.settle(&open, task, result);
        open.tasks.finish(settle);
        let progress = open.progress.into_inner().expect("no worker panics");
        let (mut submission, program) = (progress.submission, &open.runnable.program);
        if open.broken_runtime.get().is_none()
            && let Some(index) =
                self.explain_crash(&open.runnable, &open.pending, &mut submission.cases)
            && let (Some(saving), Some((_, journal))) = (&self.saving, &open.saved)
        {
            let limits = self
                .session
                .context
                .limits_on(&self.cases()[index], open.runnable.limits);
            if let Err(error) = saving.save(&**journal, index, limits, &mut submission.cases[index])
            {
                self.stop(error.into());
            }
        }
        let language = program.language.as_ref();
        let fault = match open.broken_runtime.into_inner() {
            Some(error) => Err(error),
            None if program.is_built() => self.check_commands(language, &submission.cases),
            // problem.toml's commands have no part in running a program that wasn't built with them.
            None => Ok(()),
        };
        if let (Err(_), Some(saving), Some((saved, _))) = (&fault, &self.saving, open.saved)
            && let Err(error) = saving.forget_crashes(&submission.id, saved)
        {
            self.stop(error.into());
        }
        self.conclude(submission, language, open.runnable.limits, fault)
    }

    /// Fails if the commands of a program's language are why it crashed on every case.
    fn check_commands(
        &self,
        language: Option<&Language>,
        cases: &[CaseResult],
    ) -> Result<(), BuildError> {
        let runs = self
            .cases()
            .iter()
            .zip(cases)
            .filter(|(case, _)| !case.is_check());
        let mut run = runs
            .map(|(_, result)| result)
            .filter(|it| it.verdict != Verdict::Skipped);
        if let Some(language) = language
            && let Some(evidence) = run.clone().find_map(|case| case.evidence.as_ref())
            && run.all(|case| case.verdict == Verdict::RuntimeError)
        {
            let stderr = evidence.stderr_text();
            return self.builder.check_commands(language, stderr);
        }
        Ok(())
    }

    /// Scores a submission, unless a `fault` in its language's toolchain voids its results.
    fn conclude(
        &self,
        mut submission: Submission,
        language: Option<&Language>,
        limits: Limits,
        fault: Result<(), BuildError>,
    ) -> Submission {
        if let Err(error) = fault {
            submission.cases.fill(CaseResult::default());
            return submission.not_run(EngineError::from(error).not_run());
        }
        submission.language = language.map(|language| language.name.clone());
        submission.limits = Some(limits);
        let mut cases = std::mem::take(&mut submission.cases);
        // A case's hint is never saved with its result, so that editing it reruns nothing.
        for (case, result) in self.cases().iter().zip(&mut cases) {
            if result.verdict.is_failure() && result.verdict != Verdict::JudgeError {
                result.hints.extend(case.hint.as_deref().map(Hint::new));
            }
        }
        submission.scored(self.session.problem, cases)
    }
}
