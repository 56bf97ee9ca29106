//! Adds cases to a problem: never one that it has, and never over a file.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use grader_files::{CaseFile, CaseFileError, atomic, digest};
use grader_formats::{CasePaths, NewCases, new_cases, whole_problem};
use grader_model::Case;
use grader_model::Problem;

use crate::case::Validators;
use crate::error::EngineError;
use crate::settings::{Settings, Tools};

pub(crate) struct CaseWriter<'a> {
    problem: &'a Problem,
    names: NewCases,
    /// The first file that holds each input.
    inputs: HashMap<blake3::Hash, PathBuf>,
}

impl<'a> CaseWriter<'a> {
    /// New cases go `into` a folder under the cases' root, or else with the others or into `usual`.
    pub(crate) fn open(
        settings: &'a Settings,
        into: Option<&Path>,
        usual: &str,
    ) -> Result<Self, EngineError> {
        let problem = &settings.problem;
        let names = new_cases(problem, into, usual)?;
        let whole = whole_problem(problem);
        let whole = whole.as_ref().unwrap_or(problem);
        remove_abandoned_files(whole);
        atomic::remove_abandoned(names.folder());
        let mut inputs = HashMap::new();
        for path in whole.cases.iter().filter_map(|case| whole.input_path(case)) {
            let hash = digest(CaseFile::open(&path, settings.options.raw)?).map_err(|cause| {
                let path = whole.shown(&path);
                CaseFileError { path, cause }
            })?;
            inputs.entry(hash).or_insert(path);
        }
        Ok(Self {
            problem,
            names,
            inputs,
        })
    }

    /// Holds the inputs that `tools` make and check to the constraints of the group that they will join.
    pub(crate) fn aim<T>(&self, mut tools: Tools<T>) -> Result<Tools<T>, EngineError> {
        self.aim_validators(&mut tools.validators);
        tools.check_satisfiable().map(|()| tools)
    }

    pub(crate) fn aim_validators<T>(&self, validators: &mut Validators<T>) {
        validators.aim_at(self.problem, self.names.folder());
    }

    /// The file that holds this input already, if any does.
    pub(crate) fn find(&self, input: &[u8]) -> Option<PathBuf> {
        Some(self.problem.shown(self.inputs.get(&blake3::hash(input))?))
    }

    /// Writes both files or neither, and gives the input's path.
    pub(crate) fn add(
        &mut self,
        label: &str,
        input: &[u8],
        answer: &[u8],
    ) -> Result<PathBuf, EngineError> {
        Ok(self.add_named(Some(label), input, Some(answer))?.input)
    }

    /// Adds a case that may have no answer yet. With no `label`, it takes the first free number.
    pub(crate) fn add_named(
        &mut self,
        label: Option<&str>,
        input: &[u8],
        answer: Option<&[u8]>,
    ) -> Result<CasePaths, EngineError> {
        let paths = match label {
            Some(label) => self.names.reserve(label),
            None => self
                .names
                .reserve_numbered(self.problem.all_cases().count() + 1),
        };
        let write = |path: &Path, mut content: &[u8]| {
            let written = atomic::create_synced(path, &mut content);
            written.map_err(|cause| EngineError::Unwritable(self.problem.shown(path), cause))
        };
        // If we are killed in between, an input with no answer is still a case.
        write(&paths.input, input)?;
        // A package has an answer's file even where it is empty.
        if let Some(answer) = answer
            && (self.problem.takes_answers_from_reference() || self.problem.package.is_some())
        {
            write(&paths.answer, answer).inspect_err(|_| drop(fs::remove_file(&paths.input)))?;
        }
        let shown = CasePaths {
            input: self.problem.shown(&paths.input),
            answer: self.problem.shown(&paths.answer),
        };
        self.inputs.insert(blake3::hash(input), paths.input);
        Ok(shown)
    }

    pub(crate) fn folder(&self) -> PathBuf {
        let folder = self.problem.shown(self.names.folder());
        match folder.as_os_str().is_empty() {
            true => ".".into(),
            false => folder,
        }
    }

    /// A notice if the cases that were added have landed in a folder that earns nothing.
    pub(crate) fn points_notice(&self) -> Option<String> {
        let after = whole_problem(self.problem)?;
        let unpriced = after.cases_without_points()?;
        (Some(unpriced) != self.problem.cases_without_points())
            .then(|| format!("{unpriced}, or choose a folder with --into"))
    }
}

/// Removes the temporary files that a killed grader has left among the cases.
pub(crate) fn remove_abandoned_files(problem: &Problem) {
    let paths = problem.all_cases().flat_map(Case::paths);
    for folder in BTreeSet::from_iter(paths.filter_map(Path::parent)) {
        atomic::remove_abandoned(&problem.root.join(folder));
    }
}
