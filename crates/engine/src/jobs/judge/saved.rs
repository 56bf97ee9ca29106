//! Saves results as they come, and restores those that still stand.

use std::collections::{BTreeMap, HashSet};

use grader_model::{Case, CaseResult, Cause, Limits, Verdict};

use super::missing_answers;
use super::staging::SubmittedFiles;
use crate::Runnable;
use crate::keys::{CaseKeys, ProgramKeys};
use crate::run::Context;
use crate::session::Session;
use crate::store::{
    EvidencePool, Journal, KeyedResult, SavedProgram, SavedResults, Store, StoreError,
};

pub(super) struct Saving<'a> {
    pub store: &'a dyn Store,
    context: &'a Context<'a>,
    /// The problem's cases, each with an answer if the reference could make one.
    pub cases: Vec<Case>,
    /// Each case's key, or the result of everyone on a case that no one can be judged on.
    pub case_keys: Vec<Result<String, Box<CaseResult>>>,
    pub program_keys: ProgramKeys,
    evidence: EvidencePool,
}

/// What a submission's saved results come to.
#[derive(Default)]
pub(super) struct Restored {
    pub cases: Vec<CaseResult>,
    /// How many of the cases were restored.
    pub kept: usize,
    /// The indices of the cases that have to be run.
    pub pending: Vec<usize>,
}

impl<'a> Saving<'a> {
    pub(super) fn new(session: &'a Session<'a>, store: &'a dyn Store) -> Result<Self, StoreError> {
        store.prepare()?;
        let mut cases = session.problem.cases.clone();
        let mut unanswered = missing_answers::make(session, store, &mut cases);
        let keys = CaseKeys::new(session);
        let key = |(index, case)| match unanswered.remove(&index) {
            Some(result) => Err(Box::new(result)),
            None => keys.of(case).map_err(|error| error.into_result().into()),
        };
        let case_keys = cases.iter().enumerate().map(key).collect();
        Ok(Self {
            store,
            context: &session.context,
            cases,
            case_keys,
            program_keys: ProgramKeys::new(session),
            evidence: EvidencePool::default(),
        })
    }

    /// What is saved of a program before any case has run.
    pub(super) fn blank(&self, files: &SubmittedFiles, language: Option<String>) -> SavedResults {
        let program = SavedProgram {
            key: self.program_keys.of(files, language.as_deref()),
            language,
            compile_error: None,
            notes: Vec::new(),
            had_whole_tree: true,
            commands: None,
        };
        let cases = BTreeMap::new();
        SavedResults { program, cases }
    }

    /// A submission's saved results, if they are those of these files under today's settings.
    pub(super) fn load(&self, id: &str, files: &SubmittedFiles) -> Option<SavedResults> {
        let mut saved = self.store.load(id)?;
        let language = saved.program.language.as_deref();
        if saved.program.key == self.program_keys.of(files, language) {
            // What failed among several files may have failed for how they were laid out.
            if !saved.program.had_whole_tree && files.len() > 1 {
                saved.program.compile_error = None;
                saved
                    .cases
                    .retain(|_, case| case.result.verdict == Verdict::Accepted);
            }
            return Some(saved);
        }
        tracing::debug!(
            id,
            "the files or the settings have changed, so no saved result stands"
        );
        None
    }

    /// What is saved of a program that has been built, which is nothing if it has changed.
    pub(super) fn load_built(&self, id: &str, runnable: &Runnable) -> SavedResults {
        let mut current = self.blank(&SubmittedFiles::new(), runnable.language_name());
        current.program.key = self.program_keys.of_built(runnable);
        if let Some(saved) = self
            .store
            .load(id)
            .filter(|it| it.program.key == current.program.key)
        {
            current.cases = saved.cases;
        }
        if self.context.problem.left_out.is_empty() {
            let keys = HashSet::<&String>::from_iter(self.case_keys.iter().flatten());
            current.cases.retain(|key, _| keys.contains(key));
        }
        current
    }

    pub(super) fn restore(
        &self,
        saved: &BTreeMap<String, KeyedResult>,
        limits: Limits,
    ) -> Restored {
        let mut restored = Restored::default();
        restored.cases.reserve_exact(self.cases.len());
        for (index, (case, key)) in self.cases.iter().zip(&self.case_keys).enumerate() {
            let limits = self.context.limits_on(case, limits);
            // A checker's points are another share of a case whose worth has changed.
            let stands = |saved: &&KeyedResult| {
                saved.stands_under(limits)
                    && self.context.problem.share(Some(case), saved.result.credit)
                        == Ok(saved.result.share)
            };
            let result = match key.as_ref().map(|key| saved.get(key).filter(stands)) {
                Err(for_everyone) => CaseResult::clone(for_everyone),
                Ok(None) => {
                    restored.pending.push(index);
                    CaseResult::default()
                }
                Ok(Some(saved)) => {
                    restored.kept += 1;
                    let mut result = saved.result.clone();
                    if let (Verdict::Accepted, Some(usage)) = (result.verdict, result.usage) {
                        result.cause = Cause::near_limit(usage, limits).map(Box::new);
                    }
                    self.evidence.share(&mut result);
                    result
                }
            };
            restored.cases.push(result);
        }
        restored
    }

    /// Drops the crashes from what is saved, once they are known to be our failure. What caused them
    /// may be mended with no change to any key, as by installing a library.
    pub(super) fn forget_crashes(
        &self,
        id: &str,
        mut saved: SavedResults,
    ) -> Result<(), StoreError> {
        let cases = &mut saved.cases;
        cases.retain(|_, case| case.result.verdict != Verdict::RuntimeError);
        self.store.begin(id, &saved).map(drop)
    }

    /// Saves a new result, unless it is a judge error.
    pub(super) fn save(
        &self,
        journal: &dyn Journal,
        index: usize,
        limits: Limits,
        result: &mut CaseResult,
    ) -> Result<(), StoreError> {
        self.evidence.share(result);
        match &self.case_keys[index] {
            Ok(key) if result.verdict != Verdict::JudgeError => journal.append(&KeyedResult {
                key: key.clone(),
                limits,
                result: result.clone(),
            }),
            _ => Ok(()),
        }
    }
}
