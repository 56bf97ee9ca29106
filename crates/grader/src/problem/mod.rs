//! The one model of a problem, and how files become it.
//!
//! `load` drives the steps: `locate` the problem around a path, read its `settings`, make a
//! `listing` of its files, pair them in `discovery`, and sort the cases into `groups`.
//! A `foreign` package has a reader of its own in place of the last three.

mod adopt;
mod archive;
mod case_file;
mod comparison;
pub(crate) mod constants;
mod converter;
mod credit;
mod digest;
mod discovery;
mod error;
mod file_kinds;
mod foreign;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod groups;
mod icpc;
mod known;
mod listing;
mod load;
mod locate;
mod magic;
mod naming;
mod new_answers;
mod new_cases;
mod package;
mod pairing;
mod polygon;
mod private;
mod programs;
mod referee_settings;
mod rules;
mod score;
mod settings;
mod sides;
#[cfg(test)]
mod tests;
mod text_format;
mod toml_advice;
mod tree;
mod units;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

pub(crate) use archive::names as entry_names;
pub(crate) use case_file::{CaseFile, CaseFileError, Content};
pub(crate) use comparison::{Comparison, Dialect, Margin, Mode, Tolerance};
pub(crate) use credit::Credit;
pub(crate) use digest::{Key, digest, digest_tree};
pub(crate) use error::some_of;
pub(crate) use file_kinds::listed;
pub(crate) use groups::{Group, Scoring};
pub(crate) use icpc::{Example, ExampleKind};
pub(crate) use known::{Bound, Demand, Grader, Known, KnownSolutions, Outcomes, ScoreDemand};
pub(crate) use locate::near_name;
pub(crate) use magic::{is_compiled, is_native};
pub(crate) use new_cases::{CasePaths, NewCases};
pub(crate) use package::{Admission, Format, Package, TimeMargins};
pub(crate) use programs::{
    LARGEST_SOURCE, OwnProgram, Packaged, Protocol, Protocols, Referee, Scale, Source, ValidExit,
    Validator, read_source,
};
pub(crate) use rules::Rules;
pub(crate) use score::{GroupScore, Score, without_dust};
pub(crate) use settings::{FILE_NAME as SETTINGS_FILE, LanguageSettings, Limits, NamedFiles};
pub(crate) use text_format::SavedAs;
pub(crate) use units::{deserialize_size, deserialize_time, parse_size, parse_time};

/// The folder in which `grade` keeps its state. Whatever holds one holds no cases.
pub(crate) const GRADING_STATE: &str = ".grader";

/// Cases, and the rules by which they are judged and scored.
#[derive(Debug)]
pub(crate) struct Problem {
    pub name: String,
    /// Canonical. Relative paths in problem.toml start here.
    pub folder: PathBuf,
    /// In natural order, or in a package's own. Empty only if `retain_cases` kept none.
    pub cases: Vec<Case>,
    /// The rest of the problem's cases, if only a part of it was asked for.
    pub left_out: Vec<Case>,
    /// Those of the whole problem, even if only a part of it was asked for.
    pub groups: Vec<Group>,
    pub limits: Limits,
    pub reference: Option<OwnProgram>,
    /// A package's other right solutions, the best first, in case the reference can't be run here.
    pub stand_ins: Vec<OwnProgram>,
    pub generator: Option<OwnProgram>,
    /// Every one must accept an input.
    pub validators: Vec<Validator>,
    /// Every one must accept an output. With none and no interactor, it is compared.
    pub checkers: Vec<Referee>,
    /// Only one of the testlib protocol goes with checkers, which then read what it wrote.
    pub interactor: Option<Referee>,
    /// How many times a referee of the kattis protocol may have the program run on one case.
    pub passes: NonZeroU32,
    pub package: Option<Package>,
    pub admission: Admission,
    pub files: NamedFiles,
    pub languages: BTreeMap<String, LanguageSettings>,
    /// What the user should know, though it stops nothing.
    pub notices: Vec<String>,
    /// The archive that the cases came from. Files written beside them are lost on drop.
    pub zipped: Option<PathBuf>,
    /// Those of a foreign package, some of which may not exist.
    pub settings_files: Vec<PathBuf>,
    /// Where the cases' paths start.
    root: PathBuf,
    /// The common ones come first.
    rules: Vec<Rules>,
    weights: score::Weights,
    private: Vec<PathBuf>,
    unpacked: Option<archive::Unpacked>,
}

/// One input, and perhaps its answer. The problem knows where they are.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    name: Box<str>,
    input: Box<Path>,
    /// Where the answer is, or else where it belongs.
    answer: Box<Path>,
    answer_is_stored: bool,
    group: Option<usize>,
    /// An index into the problem's rules.
    rules: usize,
    /// Its index among all the cases of a foreign package, by which that scores it.
    place: usize,
}

impl Case {
    /// The input's path from the cases' root, with no extension. Unique within a problem.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn has_answer(&self) -> bool {
        self.answer_is_stored
    }

    /// An index into the problem's groups.
    pub(crate) fn group(&self) -> Option<usize> {
        self.group
    }
}

impl Problem {
    /// With no cases and no settings. `folder` is canonical.
    fn blank(name: String, folder: PathBuf) -> Self {
        Self {
            name,
            root: folder.clone(),
            folder,
            cases: Vec::new(),
            left_out: Vec::new(),
            groups: Vec::new(),
            limits: Limits::default(),
            reference: None,
            stand_ins: Vec::new(),
            generator: None,
            validators: Vec::new(),
            checkers: Vec::new(),
            interactor: None,
            passes: NonZeroU32::MIN,
            package: None,
            admission: Admission::default(),
            files: NamedFiles::default(),
            languages: BTreeMap::new(),
            notices: Vec::new(),
            zipped: None,
            settings_files: Vec::new(),
            rules: vec![Rules::default()],
            weights: score::Weights::default(),
            private: Vec::new(),
            unpacked: None,
        }
    }

    pub(crate) fn input_path(&self, case: &Case) -> PathBuf {
        self.root.join(&case.input)
    }

    pub(crate) fn answer_path(&self, case: &Case) -> Option<PathBuf> {
        case.answer_is_stored.then(|| self.new_answer_path(case))
    }

    /// Where to write the case's answer: over the stored one, if any. Its folder may not exist yet.
    pub(crate) fn new_answer_path(&self, case: &Case) -> PathBuf {
        self.root.join(&case.answer)
    }

    /// A case file's path as its owner knows it: through the zip, or from the current folder.
    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        let in_zip = self
            .zipped
            .as_ref()
            .zip(self.unpacked.as_ref())
            .and_then(|(zip, unpacked)| Some(zip.join(path.strip_prefix(&unpacked.folder).ok()?)));
        crate::disk::from_current_folder(in_zip.as_deref().unwrap_or(path)).to_owned()
    }

    /// False if a right program need read nothing, since every input is empty.
    pub(crate) fn has_input(&self) -> bool {
        let is_empty = |case| (self.input_path(case).metadata()).is_ok_and(|file| file.len() == 0);
        self.interactor.is_some()
            || self.cases.is_empty()
            || !self.cases.iter().chain(&self.left_out).all(is_empty)
    }

    pub(crate) fn is_hidden(&self, case: &Case) -> bool {
        case.group.is_some_and(|group| self.groups[group].hidden)
    }

    /// Gives a case an answer that lies elsewhere, at an absolute path.
    pub(crate) fn supply_answer(&mut self, index: usize, path: &Path) {
        let case = &mut self.cases[index];
        (case.answer, case.answer_is_stored) = (path.into(), true);
    }

    /// Drops cases from the run. The rest keep their points.
    pub(crate) fn retain_cases(&mut self, mut keep: impl FnMut(&Case) -> bool) {
        self.left_out
            .extend(self.cases.extract_if(.., |case| !keep(case)));
    }

    /// Canonical files and folders that a candidate must never see, as they were at loading.
    /// They cover the whole problem, and none lies within another.
    pub(crate) fn private_paths(&self) -> &[PathBuf] {
        &self.private
    }

    /// Whether one of those paths holds programs, each of which must still see its own files.
    pub(crate) fn keeps_programs_in(&self, private: &Path) -> bool {
        if self.zipped.is_some() && self.folder.starts_with(private) {
            return true;
        }
        if self.package.is_none() {
            return file_kinds::listed(locate::name_of(private), file_kinds::SUBMISSIONS);
        }
        if (self.package.as_ref()).is_some_and(|package| package.format == Format::Polygon) {
            let cases = self.cases.iter().chain(&self.left_out);
            let mut files = cases.flat_map(|case| [&case.input, &case.answer]);
            return !files.any(|file| self.root.join(file).starts_with(private));
        }
        let is_program = |program: &OwnProgram| match &program.source {
            Source::Packaged(packaged) => packaged
                .path
                .canonicalize()
                .is_ok_and(|real| real == private),
            Source::Written(_) | Source::Given(_) => false,
        };
        match private.is_dir() {
            true => !private.starts_with(self.folder.join("data")),
            false => self.own_programs().any(is_program),
        }
    }
}
