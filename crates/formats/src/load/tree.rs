//! One walk over a repository, which sorts the files of each folder by their names alone.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::labels::{is_case_number, is_generic, solution_stem};
use super::parts::lowercase_name;
use crate::archive;
use crate::error::{ProblemError, Result};
use crate::readers::course::cargo_compete;
use crate::readers::plain::patterns::CasePatterns;
use crate::readers::{self, unsupported};
use crate::scan::kinds::{
    CLASSROOM_FILE, SUBMISSIONS, VPL_FILE, is_case_folder, is_junk, is_problem_file,
    is_skipped_folder, is_zip, split_extension,
};
use crate::scan::locate::name_of;
use crate::scan::names::{FileName, FileRole, Naming, folder_role, has_digit};
use crate::settings::defaults::Defaults;
use grader_files::{GRADING_STATE, is_one_of};
use grader_model::DEFAULTS_FILE;

const MOST_ENTRIES: usize = 5_000_000;
const DEEPEST: usize = 32;
/// A folder with one of these is some tool's output.
const TOOL_MARKS: [&str; 3] = [GRADING_STATE, "CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Default)]
pub(super) struct Folder {
    pub path: PathBuf,
    /// Whether a settings file makes the folder one problem. One that can't be read counts too, so that it is reported.
    pub is_marked: bool,
    pub inputs: Vec<PathBuf>,
    /// Zips of cases.
    pub zips: Vec<PathBuf>,
    /// Files that each hold a whole problem's cases.
    pub suites: Vec<PathBuf>,
    /// The files that belong to no case.
    pub others: Vec<PathBuf>,
    pub children: Vec<Folder>,
}

struct Walk<'a> {
    root: &'a Path,
    skipped: &'a [PathBuf],
    seen: HashSet<PathBuf>,
    entries: usize,
}

impl Folder {
    /// Reads the tree at the canonical `root`.
    pub(super) fn read(root: &Path, skipped: &[PathBuf]) -> Result<Self> {
        let patterns = Defaults::above(root)?.case_patterns();
        let mut walk = Walk {
            root,
            skipped,
            seen: HashSet::from([root.to_owned()]),
            entries: 0,
        };
        walk.folder(root.to_owned(), None, patterns.as_ref())
    }

    pub(super) fn name(&self) -> String {
        lowercase_name(&self.path)
    }

    /// Whether `holds` is true of this folder or of one below it.
    pub(super) fn any(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        holds(self) || self.children.iter().any(|child| child.any(holds))
    }

    pub(super) fn has_cases(&self) -> bool {
        self.any(&|it| {
            it.is_marked || !(it.inputs.is_empty() && it.zips.is_empty() && it.suites.is_empty())
        })
    }

    pub(super) fn has_solution(&self) -> bool {
        self.any(&|it| {
            it.others
                .iter()
                .any(|file| solution_stem(name_of(file)).is_some())
        })
    }

    pub(super) fn has_unit_tests(&self) -> bool {
        let is_test = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with("Test.java")
                || (name.ends_with(".py")
                    && (name.starts_with("test_") || name.ends_with("_test.py")))
        };
        self.any(&|it| it.others.iter().any(is_test))
    }

    /// Whether the folder is named as a part of any problem is, such as `tests`, `src` or `subtask1`.
    pub(super) fn is_generic(&self) -> bool {
        let name = self.name();
        let is_one_case = is_case_number(&name) && self.inputs.len() == 1;
        is_generic(&name)
            || is_one_case
            || is_case_folder(name.as_bytes())
            || folder_role(name.as_bytes()).is_some()
    }
}

impl Walk<'_> {
    fn folder(
        &mut self,
        path: PathBuf,
        side: Option<FileRole>,
        patterns: Option<&CasePatterns>,
    ) -> Result<Folder> {
        let Ok(entries) = fs::read_dir(&path) else {
            return Ok(Folder {
                path,
                is_marked: true,
                ..Folder::default()
            });
        };
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in entries.flatten() {
            let is_folder = entry
                .file_type()
                .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
            if is_folder { &mut folders } else { &mut files }.push(entry.path());
        }
        self.entries += files.len() + folders.len();
        if self.entries > MOST_ENTRIES {
            return Err(ProblemError::TooManyFiles {
                path: self.root.into(),
                limit: MOST_ENTRIES,
            });
        }
        let has = |name: &str| {
            files
                .iter()
                .chain(&folders)
                .any(|path| path.ends_with(name))
        };
        let mut folder = Folder {
            path,
            ..Folder::default()
        };
        if folder.path != self.root && TOOL_MARKS.into_iter().any(has) {
            return Ok(folder);
        }
        let is_settings = |file: &PathBuf| unsupported::is_settings_name(name_of(file));
        let is_package = readers::format_at(&folder.path).is_some()
            || (files.iter().any(is_settings) && unsupported::settings_in(&folder.path).is_some());
        folder.is_marked = is_package
            || has(VPL_FILE)
            || has("test_data")
            || files.iter().any(|file| is_problem_file(name_of(file)))
            || (has(".github") && folder.path.join(CLASSROOM_FILE).is_file());
        if has("Cargo.toml") {
            folder.suites = cargo_compete::suites_in(&folder.path);
        }
        // A bad grader.toml is reported for each problem that it bears on.
        let own = has(DEFAULTS_FILE).then(|| Defaults::above(&folder.path).ok()?.case_patterns());
        let patterns = own.as_ref().map_or(patterns, Option::as_ref);
        files.retain(|file| !is_junk(name_of(file)) && !self.skipped.contains(file));
        folder.sort_files(files, side, patterns);
        folders.sort();
        let is_too_deep = folder.path.iter().count() > self.root.iter().count() + DEEPEST;
        for child in folders.into_iter().filter(|_| !is_package && !is_too_deep) {
            let holds_suite = folder.suites.iter().any(|suite| suite.starts_with(&child));
            if !holds_suite && self.enters(&child) {
                let side = side.or(folder_role(name_of(&child)));
                folder.children.push(self.folder(child, side, patterns)?);
            }
        }
        Ok(folder)
    }

    /// A link is followed once, and only to a folder that the walk doesn't come to by itself.
    fn enters(&mut self, folder: &Path) -> bool {
        if is_skipped_folder(name_of(folder)) || self.skipped.iter().any(|it| it == folder) {
            return false;
        }
        let is_new = |real: PathBuf| {
            !self.root.starts_with(&real) && !real.starts_with(self.root) && self.seen.insert(real)
        };
        !folder.is_symlink() || folder.canonicalize().is_ok_and(is_new)
    }
}

impl Folder {
    fn sort_files(
        &mut self,
        files: Vec<PathBuf>,
        side: Option<FileRole>,
        patterns: Option<&CasePatterns>,
    ) {
        let has_answer = files.iter().any(|file| {
            FileName::parse(name_of(file), side).is_some_and(|it| it.role == FileRole::Answer)
        });
        for file in files {
            let name = name_of(&file);
            let (stem, extension) = split_extension(name);
            let is_input = match (patterns, FileName::parse(name, side)) {
                (Some(patterns), _) => patterns.is_input(&file.to_string_lossy()),
                (None, _) if is_one_of(extension, "args run") => has_answer || has_digit(stem),
                (None, Some(parsed)) if parsed.role == FileRole::Answer => continue,
                // A lone `input.txt` is more likely a scratch file than a problem.
                (None, Some(parsed)) => match parsed.doubtful || parsed.layout == Naming::Word {
                    true => has_answer || (!parsed.doubtful && has_digit(name)),
                    false => true,
                },
                (None, None) => false,
            };
            if is_input {
                self.inputs.push(file);
            } else if is_zip(name)
                && !is_one_of(stem, SUBMISSIONS)
                && archive::may_hold_cases(&file)
            {
                self.zips.push(file);
            } else {
                self.others.push(file);
            }
        }
        self.others.sort();
    }
}
