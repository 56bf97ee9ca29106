//! Applies problem.toml to what a reader has found.

use std::mem::take;
use std::num::NonZeroU32;
use std::path::PathBuf;

use grader_model::{LimitSettings, Problem, ProblemProgram, ProgramSource, ValidExit, Validator};

use super::checker::{check_combination, set_interactor};
use super::includes::SubmissionSettings;
use super::{ProblemToml, input, scores};
use crate::error::{ProblemError, Result};
use crate::scan::paths::outermost;

impl ProblemToml {
    /// The canonical folders that `library` names.
    pub(super) fn library_folders(&self) -> Result<Vec<PathBuf>> {
        let find = |name: &String| {
            let folder = self
                .path
                .with_file_name(name)
                .canonicalize()
                .ok()
                .filter(|it| it.is_dir());
            folder.ok_or_else(|| self.error(format!("`library` names {name}, which is no folder; write its path from the folder of this file")))
        };
        self.library.iter().map(find).collect()
    }

    /// Replaces the problem's settings with those that the file states. Readers apply its groups.
    pub(crate) fn apply(self, problem: &mut Problem) -> Result<()> {
        problem.marking = self.marking_rules()?;
        problem.library = self.library_folders()?;
        let described_in = self.inherited.get("input").unwrap_or(&self.path);
        problem.input = input::describe(self.input.as_ref(), &self.groups, described_in)?;
        problem.declared_scores =
            scores::declared(&self.scores, problem).map_err(|why| self.error(why))?;
        let stated = |key: &str, text: String| ProblemProgram {
            source: ProgramSource::Written(text),
            origin: format!(
                "`{key}` in {}",
                self.inherited.get(key).unwrap_or(&self.path).display()
            ),
        };
        problem.solutions = self.solutions.map(|mut texts| {
            // A default names the usual solution, which a problem may not have yet.
            let is_missing =
                |text: &String| !text.contains(' ') && !problem.folder.join(text).exists();
            texts.retain(|text| !self.inherited.contains_key("solutions") || !is_missing(text));
            texts
                .into_iter()
                .map(|text| stated("solutions", text))
                .collect()
        });
        let existing = self.defaults_files.iter().filter(|path| path.is_file());
        problem.private = outermost(
            take(&mut problem.private)
                .into_iter()
                .chain(existing.cloned())
                .collect(),
        );
        problem.settings_files.extend(self.defaults_files);
        let submission = SubmissionSettings {
            include: self.include.unwrap_or_default(),
            entry: self.entry,
            require: self.require,
            language: self.language,
        };
        if let Some(name) = self.name {
            problem.name = name;
        }
        if let Some(text) = self.reference {
            problem.reference = Some(stated("reference", text));
            problem.other_references.clear();
        }
        if let Some(text) = self.generator {
            problem.generator = Some(stated("generator", text));
        }
        if let Some(text) = self.validator {
            problem.validators = vec![Validator {
                program: stated("validator", text),
                name: String::new(),
                valid: ValidExit::ZeroOr42,
            }];
        }
        if let Some(comparison) = self.compare {
            if problem.interactor.is_some() || problem.passes.get() > 1 {
                let error = "[compare] can't apply, since the package's own validator has to drive \
                             the program; remove it";
                return Err(ProblemError::in_file(&self.path, error));
            }
            problem.checkers.clear();
            for rules in problem.rules.iter_mut().filter(|it| !it.has_own_comparison) {
                rules.comparison = comparison;
            }
        }
        // A package's time limit may be left to be inferred.
        let time = self
            .default_limits
            .time
            .filter(|_| problem.time_margins().is_none());
        problem.limits = self.limits.or(problem.limits).or(LimitSettings {
            time,
            ..self.default_limits
        });
        if self.files != Default::default() {
            problem.files = self.files;
        }
        problem.languages = self.languages;

        if let Some(table) = &self.checker {
            problem.checkers = vec![table.to_checker(|text| stated("checker", text))];
        }
        if let Some(table) = &self.interactor {
            set_interactor(problem, table.to_checker(|text| stated("interactor", text)));
        }
        let mut tables = self.checker.iter().chain(&self.interactor);
        problem.better = tables.clone().find_map(|table| table.better);
        if let Some(is_output_only) = self.output_only {
            problem.submission_rules.is_output_only = is_output_only;
        }
        let passes = tables.find_map(|table| table.passes);
        problem.passes = passes.and_then(NonZeroU32::new).unwrap_or(problem.passes);
        submission
            .apply(problem)
            .map_err(|error| ProblemError::in_file(&self.path, error))?;
        check_combination(problem).map_err(|error| ProblemError::in_file(&self.path, error))
    }
}
