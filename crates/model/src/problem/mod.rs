//! The one model of a problem, whichever layout or format it was read from.

mod case;
mod check;
mod comparison;
pub mod constants;
mod credit;
mod described;
mod dialogue;
mod group;
mod includes;
mod known;
mod made_cases;
mod objective;
mod output_files;
mod package;
mod programs;
mod rules;
mod score;
mod settings;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use case::{
    Alternative, Answer, Case, CaseKind, Content, Example, ExampleKind, Expected, ExpectedExit,
    FileSet, Input, Purpose,
};
pub use check::Check;
pub use comparison::{
    BadTolerance, Comparison, Dialect, LineRule, Margin, Mode, Tolerance, UnusedTolerance,
};
pub(crate) use credit::share_of;
pub use credit::{Credit, CreditError};
pub use described::DescribedInput;
pub use dialogue::{LONGEST_TYPED_LINE, Step};
use grader_files::{TempFolder, from_current_folder};
pub use group::{Group, Scoring};
pub use includes::{IncludedFile, names_file};
pub use known::*;
pub use made_cases::{CaseGenerator, Copies, GeneratorRun};
pub use objective::Better;
pub use output_files::PairedOutputs;
pub use package::{Package, SubmissionRules, TimeMargins};
pub use programs::*;
pub use rules::Rules;
pub use score::{GroupScore, Score, SharedPoints, Weights, round_points};
pub use settings::{DEFAULTS_FILE, LanguageSettings, LimitSettings, NamedFiles, SETTINGS_FILE};
pub use unit::{Framework, ReportedTest, UnitBuild, UnitFile, UnitSuite, UnitTest};

use crate::marks::MarkingRules;

/// Cases, and the rules by which they are judged and scored.
#[derive(Debug)]
pub struct Problem {
    pub name: String,
    /// The canonical folder at which relative paths in problem.toml start.
    pub folder: PathBuf,
    /// The cases, in natural order or a package's own. Only `retain_cases` can leave none.
    pub cases: Vec<Case>,
    /// The rest of the problem's cases, if only a part of it was asked for.
    pub left_out: Vec<Case>,
    /// The groups of the whole problem, even if only a part of it was asked for.
    pub groups: Vec<Group>,
    pub limits: LimitSettings,
    pub reference: Option<ProblemProgram>,
    /// A package's other right solutions, the best first, in case the reference can't be run here.
    pub other_references: Vec<ProblemProgram>,
    pub generator: Option<ProblemProgram>,
    /// The programs that `test --all` judges, if the settings name them.
    pub solutions: Option<Vec<ProblemProgram>>,
    /// Canonical folders in which every program finds headers and modules.
    pub library: Vec<PathBuf>,
    /// Stands in for the generator and the validators where the problem names none.
    pub input: Option<Arc<DescribedInput>>,
    pub declared_scores: Vec<DeclaredScore>,
    /// Every validator must accept an input.
    pub validators: Vec<Validator>,
    /// Every checker must accept an output. With none and no interactor, the output is compared.
    pub checkers: Vec<Checker>,
    /// Only a testlib interactor goes with checkers, which then read what it wrote.
    pub interactor: Option<Checker>,
    /// How many times a checker of the kattis protocol may have the program run on one case.
    pub passes: NonZeroU32,
    pub package: Option<Package>,
    pub submission_rules: SubmissionRules,
    pub unit: Option<UnitSuite>,
    pub files: NamedFiles,
    pub languages: BTreeMap<String, LanguageSettings>,
    /// What the user should know, though it stops nothing.
    pub notices: Vec<String>,
    /// The archive that the cases came from. Files written beside them are lost on drop.
    pub zipped: Option<PathBuf>,
    /// Files besides problem.toml that settings come from, some of which may not exist.
    pub settings_files: Vec<PathBuf>,
    /// What a new case's name must start with, where several problems share one folder.
    pub case_prefix: String,
    /// The paths of a new case's input and answer, from `root`, if the settings fix them. Each has one `*`.
    pub case_patterns: Option<[String; 2]>,
    /// Where the cases' paths start.
    pub root: PathBuf,
    /// Each distinct set of rules. The common set comes first.
    pub rules: Vec<Rules>,
    /// The arguments for an input that is no case, such as a generated one.
    pub default_args: Vec<String>,
    /// Whether the reference's standard error, exit code and files are part of its answer.
    pub answers_with_all_outputs: bool,
    pub weights: Weights,
    pub marking: MarkingRules,
    pub private: Vec<PathBuf>,
    /// The private paths that hold programs, each of which must still see its own files.
    pub private_programs: BTreeSet<PathBuf>,
    /// Where `zipped` was unpacked. The folder lasts as long as the problem.
    pub unpacked: Option<TempFolder>,
    /// The case files that a reader had to unpack or convert, or that have yet to be generated.
    pub copies: Option<Copies>,
    /// The programs that write case files into `copies` before anything is judged.
    pub case_generators: Vec<CaseGenerator>,
    /// Set if the checker gives each output a score with no maximum.
    pub better: Option<Better>,
}

impl Problem {
    /// A problem with no cases and no settings. `folder` is canonical.
    pub fn blank(name: String, folder: PathBuf) -> Self {
        Self {
            name,
            root: folder.clone(),
            folder,
            cases: Vec::new(),
            left_out: Vec::new(),
            groups: Vec::new(),
            limits: LimitSettings::default(),
            reference: None,
            other_references: Vec::new(),
            generator: None,
            input: None,
            declared_scores: Vec::new(),
            solutions: None,
            library: Vec::new(),
            validators: Vec::new(),
            checkers: Vec::new(),
            interactor: None,
            passes: NonZeroU32::MIN,
            package: None,
            submission_rules: SubmissionRules::default(),
            unit: None,
            files: NamedFiles::default(),
            languages: BTreeMap::new(),
            notices: Vec::new(),
            zipped: None,
            settings_files: Vec::new(),
            case_prefix: String::new(),
            case_patterns: None,
            rules: vec![Rules::default()],
            weights: Weights::default(),
            marking: MarkingRules::default(),
            private: Vec::new(),
            private_programs: BTreeSet::new(),
            default_args: Vec::new(),
            answers_with_all_outputs: false,
            unpacked: None,
            copies: None,
            case_generators: Vec::new(),
            better: None,
        }
    }

    /// The cases of the whole problem, even if only a part of it was asked for.
    pub fn all_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().chain(&self.left_out)
    }

    /// The file that makes a case, which for most is the input.
    pub fn case_path(&self, case: &Case) -> PathBuf {
        self.root.join(case.path())
    }

    /// The file of a case's standard input, if it has one.
    pub fn input_path(&self, case: &Case) -> Option<PathBuf> {
        Some(self.root.join(case.input.stdin.path()?))
    }

    /// The file of a case's stored answer, if it has one.
    pub fn answer_path(&self, case: &Case) -> Option<PathBuf> {
        Some(self.root.join(case.expected.stdout.stored()?.path()?))
    }

    /// Where to write the case's answer: over the stored one, if any. Its folder may not exist yet.
    pub fn new_answer_path(&self, case: &Case) -> PathBuf {
        self.root
            .join(case.expected.stdout.path().unwrap_or(case.path()))
    }

    /// A case file's path as its owner knows it: through the zip, or from the current folder.
    pub fn shown(&self, path: &Path) -> PathBuf {
        let original = self.copies.as_ref().and_then(|it| it.original_of(path));
        let path = original.as_deref().unwrap_or(path);
        let in_zip = || {
            let inside = path.strip_prefix(&self.unpacked.as_ref()?.folder).ok()?;
            Some(self.zipped.as_ref()?.join(inside))
        };
        from_current_folder(in_zip().as_deref().unwrap_or(path)).to_owned()
    }

    pub fn is_hidden(&self, case: &Case) -> bool {
        let of_group = || case.group.is_some_and(|group| self.groups[group].hidden);
        case.hidden.unwrap_or_else(of_group)
    }

    /// What a submission must be built for. There is at least one purpose, and the first gives the
    /// submission its language.
    pub fn purposes(&self) -> Vec<Purpose> {
        let left_out = self.left_out.iter().filter(|case| !case.is_check());
        let purposes = BTreeSet::from_iter(self.cases.iter().chain(left_out).map(Case::purpose));
        match purposes.is_empty() {
            true => vec![Purpose::Program],
            false => Vec::from_iter(purposes),
        }
    }

    /// Drops cases from the run. The rest keep their points.
    pub fn retain_cases(&mut self, mut keep: impl FnMut(&Case) -> bool) {
        self.left_out
            .extend(self.cases.extract_if(.., |case| !keep(case)));
    }

    /// Canonical files and folders that a candidate must never see, as they were at loading.
    /// The paths cover the whole problem, and none lies within another.
    pub fn private_paths(&self) -> &[PathBuf] {
        &self.private
    }
}
