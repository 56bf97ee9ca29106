//! Makes the stored answers agree with the reference.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use oj_sandbox::Bytes;

use crate::disk::atomic::{Survives, draft_for};
use crate::judge::{CaseResult, Entrant, Evidence, Fault, Judge, Kept, Runner, in_order};
use crate::problem::Case;

/// What may be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Writes {
    Nothing,
    Missing,
    MissingAndStale,
}

pub(crate) enum Finding {
    Current,
    Missing,
    Written(Bytes),
    Stale(Box<Evidence>),
    Updated(Box<Evidence>),
    /// The reference failed, or a file can't be read. Nothing was written.
    Failed(Box<CaseResult>),
    Unwritable(PathBuf, io::Error),
    /// We were interrupted first.
    Skipped,
}

/// Calls `on_finding` for every case in order, and `on_progress` as each one ends.
pub(crate) fn expect(
    judge: &Judge,
    reference: &Entrant,
    writes: Writes,
    on_progress: &(dyn Fn() + Sync),
    mut on_finding: impl FnMut(&Case, Finding) + Send,
) {
    let cases = &judge.problem.cases;
    in_order(
        judge.jobs,
        cases.len(),
        judge.interrupted,
        || Runner::new(judge, reference),
        |runner, index, cancelled| {
            let case = &cases[index];
            let review = runner.review(case, cancelled);
            let finding = match review
                .and_then(|(answer, stale)| settle(judge, case, &answer, stale, writes))
            {
                Ok(finding) => finding,
                Err(Fault::Cancelled) => return None,
                Err(fault) => Finding::Failed(Box::new(CaseResult::faulted(judge, case, fault))),
            };
            on_progress();
            Some((finding, false))
        },
        |index, finding| on_finding(&cases[index], finding.unwrap_or(Finding::Skipped)),
    );
}

fn settle(
    judge: &Judge,
    case: &Case,
    answer: &Kept,
    stale: Option<Box<Evidence>>,
    writes: Writes,
) -> Result<Finding, Fault> {
    let path = judge.problem.new_answer_path(case);
    let (finding, written) = match (stale, writes) {
        (Some(evidence), Writes::MissingAndStale) => (
            Finding::Updated(evidence),
            replace(&path, &mut answer.open()?),
        ),
        (Some(evidence), _) => return Ok(Finding::Stale(evidence)),
        (None, _) if case.has_answer() || !judge.problem.takes_answers_from_reference() => {
            return Ok(Finding::Current);
        }
        (None, Writes::Nothing) => return Ok(Finding::Missing),
        (None, _) => (
            Finding::Written(answer.size()),
            create(&path, &mut answer.open()?),
        ),
    };
    Ok(written.map_or_else(
        |cause| Finding::Unwritable(judge.problem.shown(&path), cause),
        |()| finding,
    ))
}

pub(super) fn create(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    draft_for(path, content, Survives::PowerCut)?.persist_noclobber(path)?;
    Ok(())
}

/// Keeps the file's permissions, and a link a link.
fn replace(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    let path = path.canonicalize()?;
    let draft = draft_for(&path, content, Survives::PowerCut)?;
    draft
        .as_file()
        .set_permissions(fs::metadata(&path)?.permissions())?;
    draft.persist(path)?;
    Ok(())
}
