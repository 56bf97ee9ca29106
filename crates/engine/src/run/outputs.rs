//! A submission that is the cases' outputs, and no program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grader_build::BuildError;
use grader_files::archive::{Archive, ArchiveError, ArchiveLimits, EntryKind};
use grader_model::{Case, Cause, Problem, some_of};
use oj_sandbox::Bytes;

use super::error::RunError;
use crate::error::EngineError;

const LIMITS: ArchiveLimits = ArchiveLimits {
    entries: 100_000,
    inflated: Bytes::mib(4096),
    keeps: |_, _| true,
};
const ARCHIVE_EXTENSIONS: &str = "zip tar gz tgz bz2 xz";

pub(crate) struct SubmittedOutputs {
    archive: Archive,
    /// The archive's entries that may be each case's output, by the case's name.
    of_case: BTreeMap<Arc<str>, Vec<usize>>,
    /// Names the files that are no case's output.
    pub notice: Option<String>,
}

impl SubmittedOutputs {
    /// Lists the folder, archive or single file at `path`. No link in it is followed.
    pub(crate) fn open(problem: &Problem, path: &Path) -> Result<Self, EngineError> {
        let extension = path.extension().unwrap_or_default().as_encoded_bytes();
        let (archive, top) = match path.parent() {
            _ if path.is_dir() => (
                Archive::open_folder(path, LIMITS.entries, |_| true),
                Some(path),
            ),
            Some(folder) if !grader_files::is_one_of(extension, ARCHIVE_EXTENSIONS) => (
                Archive::open_folder(folder, 1, |it| it.path() == path),
                Some(folder),
            ),
            _ => (Archive::open(path, LIMITS), None),
        };
        let archive =
            archive.map_err(|cause| EngineError::UnreadableOutputs(path.into(), cause))?;
        let is_junk = |name: &str| name.starts_with('.') || name == "__MACOSX";
        let mut entries = Vec::from_iter(0..archive.entries.len());
        entries.retain(|&index| {
            let entry = &archive.entries[index];
            entry.kind != EntryKind::Folder && !entry.path.split('/').any(is_junk)
        });
        let name = |file: usize| &archive.entries[entries[file]].path;
        // The folder's own name may be that of a group.
        let top = Path::new(top.and_then(Path::file_name).unwrap_or_default());
        let files: Vec<PathBuf> = (0..entries.len())
            .map(|file| top.join(name(file)))
            .collect();
        let mut paired = problem.pair_outputs(&files);
        let unpaired = some_of(&Vec::from_iter(
            paired.unpaired.iter().map(|&file| name(file)),
        ));
        let example = problem.all_cases().next().map_or("1", |case| &case.name);
        if paired.of_case.is_empty() {
            let only = if unpaired.is_empty() { "" } else { ", only " };
            let holds = format!("no case's output{only}{unpaired}");
            let remedy = "name each output after its case, as 1.out is for the case 1";
            return Err(BuildError::no_program(path, holds, remedy).into());
        }
        paired
            .of_case
            .values_mut()
            .flatten()
            .for_each(|file| *file = entries[*file]);
        Ok(Self {
            notice: (!unpaired.is_empty()).then(|| {
                format!(
                    "ignored {unpaired}: an output is named after its one case, as {example}.out is"
                )
            }),
            of_case: paired.of_case,
            archive,
        })
    }

    /// A case's output, or the submission's fault if it has none within `limit`.
    pub(crate) fn read(
        &self,
        case: &Case,
        limit: Bytes,
    ) -> Result<Result<Vec<u8>, Cause>, RunError> {
        let mut found: Option<(&str, Vec<u8>)> = None;
        for &index in self.of_case.get(&case.name).into_iter().flatten() {
            let (name, kind) = (
                &self.archive.entries[index].path,
                &self.archive.entries[index].kind,
            );
            let fault = match (self.archive.read(index, limit), &found) {
                (Err(ArchiveError::TooLarge(_)), _) => return Ok(Err(Cause::Output { limit })),
                (Err(_), _) if *kind == EntryKind::Link => {
                    format!("{name} is a link; hand in the file itself")
                }
                (Err(cause), _) => format!("{name} can't be read: {cause}; hand it in again"),
                (Ok(bytes), Some((other, earlier))) if bytes != *earlier => {
                    format!(
                        "{other} and {name} differ, and either may be this case's output; remove one"
                    )
                }
                (Ok(bytes), _) => {
                    found = Some((name, bytes));
                    continue;
                }
            };
            return Err(RunError::SubmittedOutput(fault));
        }
        Ok(found.map(|(_, bytes)| bytes).ok_or(Cause::NotHandedIn))
    }
}
