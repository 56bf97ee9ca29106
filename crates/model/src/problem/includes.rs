//! The problem's own files that are put beside every submission, such as a driver.

use std::path::{Path, PathBuf};

use super::{Framework, Problem, Purpose};

/// A file that every solution gets, in place of any of its own of that name.
#[derive(Clone, Debug, PartialEq)]
pub struct IncludedFile {
    /// The absolute path of the problem's file.
    pub path: PathBuf,
    /// The file's path from the submission's folder.
    pub name: PathBuf,
    /// The name without the folders that lead to what was listed: `a.h` for `lib/a.h`, but `lib/a.h`
    /// if all of `lib` was listed. The file is found under this name too.
    pub short_name: PathBuf,
    /// The one build that gets the file. Without this, all do.
    pub purpose: Option<Purpose>,
}

impl IncludedFile {
    /// The file at `path`, under one name and for every build.
    pub fn new(path: PathBuf, name: PathBuf) -> Self {
        Self {
            path,
            short_name: name.clone(),
            name,
            purpose: None,
        }
    }

    pub fn is_called(&self, name: &Path) -> bool {
        self.name == name || self.short_name == name
    }
}

/// Whether `stated`, from `entry` or `require`, means `file`. It may leave out the folders above the
/// file, and its extension.
pub fn names_file(stated: &Path, file: &Path) -> bool {
    file.ends_with(stated) || file.with_extension("").ends_with(stated)
}

impl Problem {
    /// The files that a solution gets when it is built for `purpose`.
    pub fn included(&self, purpose: Purpose) -> impl Iterator<Item = &IncludedFile> + Clone {
        let all = self.submission_rules.include.iter();
        all.filter(move |file| file.purpose.is_none_or(|only| only == purpose))
    }

    /// Whether a hand-in can be judged though it has no source in a known language.
    pub fn takes_any_files(&self) -> bool {
        let has_command = (self.unit.as_ref()).is_some_and(|it| it.framework == Framework::Command);
        let is_unbuilt = |purpose: &Purpose| {
            purpose.base() == Purpose::Files
                || (has_command && matches!(purpose, Purpose::UnitTests(_)))
        };
        self.submission_rules.is_output_only
            || !self.submission_rules.include.is_empty()
            || self.purposes().iter().all(is_unbuilt)
    }
}
