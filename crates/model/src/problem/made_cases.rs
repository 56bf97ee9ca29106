//! Case files that are made afresh each time a problem is judged.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use grader_files::TempFolder;

use super::{Content, LimitSettings, ProblemProgram};

/// A temporary folder of case files, which lasts as long as the problem.
#[derive(Debug)]
pub struct Copies {
    pub temporary: TempFolder,
    /// The archive or the folder that messages name in its place.
    pub source: PathBuf,
}

impl Copies {
    pub(super) fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(&self.temporary.folder).ok()?;
        Some(self.source.join(inside))
    }
}

/// A program that prints a case's input on standard output, and its answer on standard error.
#[derive(Debug)]
pub struct CaseGenerator {
    pub program: ProblemProgram,
    pub limits: LimitSettings,
    pub runs: Vec<GeneratorRun>,
}

/// The run of a [`CaseGenerator`] for one case.
#[derive(Debug)]
pub struct GeneratorRun {
    pub case: Arc<str>,
    pub args: Vec<String>,
    pub stdin: Content,
    /// The absolute path at which the input belongs, unless the case has a stored one.
    pub input: Option<PathBuf>,
    /// The same for the answer.
    pub answer: Option<PathBuf>,
    /// Whether the answer's line ends are left as they are.
    pub is_binary: bool,
}
