//! Makes the stored answers agree with the reference.

use std::fs::{self, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use oj_sandbox::{Bytes, Captured};

use crate::compare::{self, CompareError, Mismatch};
use crate::judge::{CaseResult, Entrant, Evidence, Fault, Judge, Runner, in_order};
use crate::problem::{Case, CaseFile};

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
            let answer = runner.answer(case, cancelled);
            let finding = match answer
                .and_then(|(mut answer, size)| settle(judge, case, &mut answer, size, writes))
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
    answer: &mut (impl Read + Seek),
    size: Bytes,
    writes: Writes,
) -> Result<Finding, Fault> {
    let path = judge.problem.new_answer_path(case);
    let (finding, written) = if case.has_answer() {
        let Some(mismatch) = difference(judge, &path, answer)? else {
            return Ok(Finding::Current);
        };
        let evidence = Evidence::gather(judge, case, Some(mismatch), Captured::default());
        if writes != Writes::MissingAndStale {
            return Ok(Finding::Stale(evidence));
        }
        (
            Finding::Updated(evidence),
            answer.rewind().and_then(|()| replace(&path, answer)),
        )
    } else if writes == Writes::Nothing {
        return Ok(Finding::Missing);
    } else {
        (Finding::Written(size), create(&path, answer))
    };
    Ok(written.map_or_else(
        |cause| Finding::Unwritable(judge.problem.shown(&path), cause),
        |()| finding,
    ))
}

pub(super) fn difference(
    judge: &Judge,
    path: &Path,
    answer: &mut (impl Read + Seek),
) -> Result<Option<Box<Mismatch>>, Fault> {
    let mut compare = |stored: CaseFile| {
        answer.rewind().map_err(Fault::Output)?;
        match compare::compare(
            judge.problem.common_rules().comparison,
            stored,
            &mut *answer,
        ) {
            Ok(compare::Outcome::Match { .. }) => Ok(None),
            Ok(compare::Outcome::Mismatch(mismatch)) => Ok(Some(mismatch)),
            Err(CompareError::Answer(cause)) => Err(judge.unreadable(path, cause)),
            Err(CompareError::Output(cause)) => Err(Fault::Output(cause)),
        }
    };
    let stored = judge.open(path)?;
    let was_converted = stored.saved_as().is_some();
    let mismatch = compare(stored)?;
    // The reference may itself print CRLF or a byte-order mark, and no update would change that.
    if mismatch.is_some() && was_converted && compare(CaseFile::open(path, true)?)?.is_none() {
        return Ok(None);
    }
    Ok(mismatch)
}

pub(super) fn create(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    draft(path, content)?.persist_noclobber(path)?;
    Ok(())
}

/// Keeps the file's permissions, and a link a link.
fn replace(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    let path = path.canonicalize()?;
    let draft = draft(&path, content)?;
    draft
        .as_file()
        .set_permissions(fs::metadata(&path)?.permissions())?;
    draft.persist(path)?;
    Ok(())
}

/// A whole, synced copy beside `path`, under a name that discovery ignores.
fn draft(path: &Path, content: &mut dyn Read) -> io::Result<tempfile::NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .prefix(".grader-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))?;
    io::copy(content, &mut draft)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}
