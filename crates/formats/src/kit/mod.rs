//! The part of a problem that students may have. A file goes in only if something visible needs it.

mod cases;
mod check;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_files::{is_one_of, resolved, without_dots};
use grader_model::{Content, LimitSettings, Problem, SETTINGS_FILE, some_of};
use walkdir::WalkDir;

pub use self::check::check_kit;
use crate::error::ProblemError;
use crate::readers::known_solutions;
use crate::scan::kinds::is_junk;
use crate::scan::locate::{entries_in, name_of};
use crate::scan::names::readable;

/// The kit's folder for what lies above the problem's own.
const SHARED: &str = "shared";
/// More withheld programs of one role than this are only counted.
const NAMED_PROGRAMS: usize = 3;
/// The role of the programs that a problem keeps to check its cases.
pub const KNOWN_SOLUTIONS: &str = "known solutions";

/// Why a problem has no kit.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum KitError {
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(
        "every case of {0} is hidden, so students would have nothing to run; add a sample, or set `hidden = false` on a group"
    )]
    NothingVisible(String),
    #[error("{} lists visible and hidden cases together, so no kit was written; move the hidden ones to [[case]] tables in problem.toml", .0.display())]
    MixedFile(PathBuf),
    #[error("{user} needs {}, which is or holds what students must not have, so no kit was written; move what it uses to a place of its own", path.display())]
    NeedsSecret { user: &'static str, path: PathBuf },

    #[error(
        "a kit wouldn't judge as the problem does, since {0}, so none was written; keep what visible cases need apart from the hidden ones, in the problem's folder"
    )]
    Differs(String),
    #[error(
        "the case {case} has no answer, and the reference fails on it ({why}), so no kit was written; mend the reference, or add the answer"
    )]
    NoAnswer { case: String, why: String },
    #[error("can't copy {path}: {1}; check that it can be read, and that there is room for it", path = .0.display())]
    Copy(PathBuf, io::Error),
}

/// The canonical paths of a problem's programs, which only the engine can find.
#[derive(Default)]
pub struct KitPrograms {
    /// What the checkers and the interactor read.
    pub checkers: Vec<PathBuf>,
    /// What the languages' commands read.
    pub drivers: Vec<PathBuf>,
    /// The files and folders of the reference, the generator and the like, each with its role.
    pub secret: Vec<(PathBuf, &'static str)>,
}

/// What a kit holds, and what it doesn't.
#[derive(Default)]
pub struct Kit {
    /// Each file by its path in the kit.
    files: BTreeMap<PathBuf, Content>,
    /// What was left out, in words.
    pub withheld: Vec<String>,
}

struct Packer<'a> {
    problem: &'a Problem,
    kit: Kit,
    secret_programs: Vec<(PathBuf, &'static str)>,
    /// The canonical files and folders of hidden cases and tests.
    hidden: BTreeSet<PathBuf>,
}

impl Kit {
    /// Chooses the files, and writes nothing yet. The kit states `limits` as its own.
    pub fn of(
        problem: &Problem,
        programs: KitPrograms,
        limits: LimitSettings,
    ) -> Result<Self, KitError> {
        if problem.cases.iter().all(|case| problem.is_hidden(case)) {
            return Err(KitError::NothingVisible(problem.name.clone()));
        }
        let mut secret_programs = programs.secret;
        let known = known_solutions(problem)?.solutions.into_iter();
        secret_programs.extend(known.map(|it| (it.program.path, KNOWN_SOLUTIONS)));
        secret_programs.retain(|(path, _)| !problem.folder.starts_with(path));
        let mut packer = Packer {
            problem,
            kit: Self::default(),
            secret_programs,
            hidden: cases::hidden_paths(problem),
        };
        packer.add_cases()?;
        for file in &problem.submission_rules.include {
            // A header that is included by name is every student's, though it lies in the reference's folder.
            match packer
                .secret_programs
                .iter()
                .any(|(path, _)| file.path.canonicalize().is_ok_and(|it| it == *path))
            {
                true => packer.add_needed("`include`", &file.path)?,
                false => packer.add_file(&file.path),
            }
        }
        programs
            .checkers
            .iter()
            .try_for_each(|path| packer.add_needed("the checker", path))?;
        programs
            .drivers
            .iter()
            .try_for_each(|path| packer.add_needed("a language's command", path))?;
        let package_includes = problem.package.iter().flat_map(|it| &it.includes);
        problem
            .library
            .iter()
            .chain(package_includes)
            .try_for_each(|folder| packer.add_needed("`library`", folder))?;
        let settings = settings::for_students(problem, limits)?;
        packer
            .kit
            .files
            .insert(SETTINGS_FILE.into(), Content::inline(settings));
        packer.kit.withheld = packer.withheld();
        Ok(packer.kit)
    }

    /// Writes the files into `folder`, which is new.
    pub fn write(&self, folder: &Path) -> Result<(), KitError> {
        for (name, content) in &self.files {
            let path = folder.join(name);
            let written =
                fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| match content {
                    Content::File(source) if source.is_dir() => fs::create_dir_all(&path),
                    Content::File(source) => fs::copy(source, &path).map(drop),
                    Content::Inline(bytes) => fs::write(&path, bytes),
                });
            written
                .map_err(|cause| KitError::Copy(content.path().unwrap_or(name).into(), cause))?;
        }
        Ok(())
    }
}

impl Packer<'_> {
    fn is_secret(&self, path: &Path) -> bool {
        let path = resolved(path);
        path.ancestors().any(|above| self.hidden.contains(above))
            || self
                .secret_programs
                .iter()
                .any(|(secret, _)| path.starts_with(secret))
    }

    fn add_file(&mut self, path: &Path) {
        self.kit
            .files
            .entry(place_in_kit(self.problem, path))
            .or_insert_with(|| Content::File(path.into()));
    }

    /// Adds a folder, less secrets, editors' backups and other problems.
    fn add_folder(&mut self, folder: &Path) {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let (path, name) = (entry.path(), name_of(entry.path()));
            let is_others = is_one_of(name, "secret hidden .git __pycache__")
                || name.ends_with(b"~")
                || path.join(SETTINGS_FILE).exists();
            entry.depth() == 0 || !(is_others || self.is_secret(path))
        };
        let entries = Vec::from_iter(
            WalkDir::new(folder)
                .follow_links(true)
                .into_iter()
                .filter_entry(is_wanted)
                .flatten(),
        );
        entries.iter().for_each(|entry| self.add_file(entry.path()));
    }

    fn add_needed(&mut self, user: &'static str, path: &Path) -> Result<(), KitError> {
        // A folder that holds the problem holds its drafts too, and perhaps other problems.
        match self.is_secret(path) || self.problem.folder.starts_with(resolved(path)) {
            true => Err(KitError::NeedsSecret {
                user,
                path: resolved(path),
            }),
            false => {
                self.add_folder(path);
                Ok(())
            }
        }
    }

    fn withheld(&self) -> Vec<String> {
        let problem = self.problem;
        let mut lines = cases::hidden_counts(problem);
        let mut roles = BTreeMap::<_, BTreeSet<_>>::new();
        for (path, role) in &self.secret_programs {
            roles
                .entry(*role)
                .or_default()
                .insert(place_in_kit(problem, path).display().to_string());
        }
        lines.extend(roles.into_iter().map(|(role, names)| match names.len() {
            ..=NAMED_PROGRAMS => format!("{role}: {}", Vec::from_iter(names).join(", ")),
            count => format!("{role}: {count} files"),
        }));
        let is_listed = |path: &PathBuf| {
            let name = place_in_kit(problem, path);
            let mut secrets = self
                .hidden
                .iter()
                .chain(self.secret_programs.iter().map(|(path, _)| path));
            self.kit.files.keys().any(|file| file.starts_with(&name))
                || secrets.any(|secret| secret.starts_with(path))
        };
        let others = entries_in(&problem.folder)
            .map(|entry| entry.path())
            .filter(|path| !is_junk(name_of(path)) && !is_listed(path));
        let others = Vec::from_iter(BTreeSet::from_iter(
            others.map(|path| readable(name_of(&path))),
        ));
        lines.extend(
            (!others.is_empty())
                .then(|| format!("what no visible case needs: {}", some_of(&others))),
        );
        lines
    }
}

/// Where a file of the problem lies in the kit.
pub fn place_in_kit(problem: &Problem, path: &Path) -> PathBuf {
    let plain = without_dots(path);
    let own = problem
        .unpacked
        .iter()
        .map(|_| &problem.root)
        .chain([&problem.folder]);
    let inside = own
        .flat_map(|folder| plain.strip_prefix(folder))
        .last()
        .map(Path::to_owned);
    inside.unwrap_or_else(|| {
        Path::new(SHARED).join(
            problem
                .folder
                .ancestors()
                .find_map(|above| plain.strip_prefix(above).ok())
                .unwrap_or(&plain),
        )
    })
}
