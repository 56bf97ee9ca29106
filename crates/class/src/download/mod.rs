//! What a class handed in: a folder or an archive, sorted by student.
//!
//! The `source` lists the files and reads them on demand, a `layout` says whose each one is, and
//! `unpack` makes one student's clean copy.

mod kinds;
mod layout;
mod refusal;
mod source;
#[cfg(test)]
mod tests;
mod trusted_times;
mod unpack;
mod wrappers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use grader_build::Languages;
use grader_files::GRADING_STATE;
use grader_files::archive::ArchiveError;
use grader_model::Student;
use itertools::Itertools;
use kinds::FileClassifier;
pub(crate) use refusal::NotGradable;
use source::{EntryRef, FileSource};

use crate::identity::{TakenIds, folded, safe_id};

const MOST_HAND_INS: usize = 100_000;
const SPLIT: &str = "grade it in parts, and check that it holds only the class";

pub struct Download {
    /// The layout in words, such as "a Canvas download".
    pub layout: String,
    pub notices: Vec<String>,
    /// The hand-ins, in the order of their ids.
    pub hand_ins: Vec<HandIn>,
    source: FileSource,
    classifier: FileClassifier,
}

#[derive(Clone, Debug, Default)]
pub struct HandIn {
    pub student: Student,
    /// The hand-in's name in the download, which tells apart two students with the same id.
    origin: String,
    /// The files, under the names that the student gave them.
    entries: Vec<EntryRef>,
    notes: Vec<String>,
}

impl HandIn {
    fn new(id: &str, origin: &str) -> Self {
        let mut hand_in = Self::default();
        (hand_in.student.id, hand_in.origin) = (id.into(), origin.into());
        hand_in
    }
}

/// A student's files, out of their archives and without what tools left among them.
#[derive(Debug)]
pub struct CleanCopy {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub notes: Vec<String>,
    /// The folders that only wrapped the files, and were dropped from their paths.
    pub wrapper: PathBuf,
    /// A hash that is the same for the same program, whatever its files' names, line ends and documents.
    pub fingerprint: blake3::Hash,
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("{} can't be read: {cause}; name a folder, a zip or a tarball, or download it again", path.display())]
    Unreadable { path: PathBuf, cause: ArchiveError },
    #[error(
        "{} holds no submissions; name the course system's download, or a folder with a file or a \
         folder for each student",
        .0.display()
    )]
    Empty(PathBuf),
    #[error("{} is too large, since {cause}; {SPLIT}", path.display())]
    TooLarge { path: PathBuf, cause: ArchiveError },
    #[error("{} is too large, since it has over {MOST_HAND_INS} hand-ins; {SPLIT}", .0.display())]
    TooManyHandIns(PathBuf),
}

impl Download {
    /// `skip` holds the canonical paths of files and folders that aren't students.
    pub fn open(
        path: &Path,
        languages: &Languages,
        skip: &[PathBuf],
    ) -> Result<Self, DownloadError> {
        let failure = |cause| {
            let path = path.to_owned();
            match cause {
                ArchiveError::TooLarge(_) | ArchiveError::TooMany(_) => {
                    DownloadError::TooLarge { path, cause }
                }
                _ => DownloadError::Unreadable { path, cause },
            }
        };
        let canonical = path.canonicalize().map_err(|cause| failure(cause.into()))?;
        let source = FileSource::open(&canonical, skip).map_err(failure)?;
        let classifier = FileClassifier::new(languages);
        let name = canonical.file_name().unwrap_or_default().to_string_lossy();
        let (layout, mut hand_ins, mut notices) = layout::detect(&source, &classifier, &name);
        if hand_ins.is_empty() {
            return Err(DownloadError::Empty(path.to_owned()));
        }
        if hand_ins.len() > MOST_HAND_INS {
            return Err(DownloadError::TooManyHandIns(path.to_owned()));
        }
        if source.archive.has_duplicate_names {
            notices.push(format!(
                "{name} has several entries of the same name, of which only the last can be read; \
                 check that nobody is missing"
            ));
        }
        notices.extend(source.gradings.iter().map(|folder| {
            format!(
                "{folder} holds {GRADING_STATE}/, so it is taken for the results of a grading and left out; \
                 if it is a student's, delete {folder}/{GRADING_STATE}"
            )
        }));
        make_ids_unique(&mut hand_ins, &mut notices);
        Ok(Self {
            layout: layout.to_owned(),
            notices,
            hand_ins,
            source,
            classifier,
        })
    }

    /// With `is_allowed`, a hand-in that has no source in a known language is still unpacked.
    pub fn allow_any_files(mut self, is_allowed: bool) -> Self {
        self.classifier.takes_any_files = is_allowed;
        self
    }

    pub fn students_mut(&mut self) -> Vec<&mut Student> {
        (self.hand_ins.iter_mut().map(|hand_in| &mut hand_in.student)).collect()
    }

    pub fn unpack(&self, hand_in: &HandIn) -> Result<CleanCopy, NotGradable> {
        unpack::clean_copy(&self.source, &self.classifier, hand_in)
    }
}

/// Makes the ids safe and unique. A counter would hand one student's id, and so their override, to
/// another when the class changes, so those who clash are told apart by their own origins.
fn make_ids_unique(hand_ins: &mut [HandIn], notices: &mut Vec<String>) {
    for HandIn { student, .. } in hand_ins.iter_mut() {
        student.id = safe_id(&student.id);
    }
    let uses = hand_ins.iter().counts_by(|each| folded(&each.student.id));
    hand_ins.sort_by_cached_key(|hand_in| (folded(&hand_in.student.id), hand_in.origin.clone()));
    let mut taken = TakenIds::default();
    for hand_in in hand_ins {
        let (id, origin) = (&mut hand_in.student.id, &hand_in.origin);
        if uses[&folded(id)] > 1 {
            let tagged = format!("{id}~{}", &blake3::hash(origin.as_bytes()).to_hex()[..4]);
            notices.push(format!(
                "several hand-ins are called {id}, so {origin} is graded as {tagged}"
            ));
            *id = tagged;
        }
        *id = taken.take(id);
    }
}
