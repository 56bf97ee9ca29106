//! Applies problem.toml to what a reader has found.

use std::num::NonZeroU32;

use grader_model::{LimitSettings, Problem, ProblemProgram, ProgramSource, ValidExit, Validator};

use super::ProblemToml;
use super::checker::{check_combination, set_interactor};
use super::includes::SubmissionSettings;
use crate::error::{ProblemError, Result};

impl ProblemToml {
    /// Replaces the problem's settings with those that the file states. Readers apply its groups.
    pub(crate) fn apply(self, problem: &mut Problem) -> Result<()> {
        problem.marking = self.marking_rules()?;
        let stated = |key: &str, text: String| ProblemProgram {
            source: ProgramSource::Written(text),
            origin: format!("`{key}` in {}", self.path.display()),
        };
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
        problem.limits = LimitSettings {
            time: self.limits.time.or(problem.limits.time),
            memory: self.limits.memory.or(problem.limits.memory),
            output: self.limits.output.or(problem.limits.output),
        };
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
        let passes = tables.find_map(|table| table.passes);
        problem.passes = passes.and_then(NonZeroU32::new).unwrap_or(problem.passes);
        submission
            .apply(problem)
            .map_err(|error| ProblemError::in_file(&self.path, error))?;
        check_combination(problem).map_err(|error| ProblemError::in_file(&self.path, error))
    }
}
