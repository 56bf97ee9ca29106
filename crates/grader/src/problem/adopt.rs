//! Lays problem.toml over a problem, be it a folder of cases or a foreign package.

use super::error::ProblemError;
use super::settings::{self, Mistake, Settings};
use super::{Limits, OwnProgram, Problem, Source, ValidExit, Validator};

impl Problem {
    /// Whatever the file states wins. Its groups are not looked at here.
    pub(super) fn adopt(&mut self, settings: Settings) -> Result<(), ProblemError> {
        let file = self.folder.join(settings::FILE_NAME);
        let stated = |key: &str, text: String| OwnProgram {
            source: Source::Written(text),
            origin: format!("`{key}` in {}", file.display()),
        };
        if let Some(name) = settings.name {
            self.name = name;
        }
        if let Some(text) = settings.reference {
            self.reference = Some(stated("reference", text));
            self.stand_ins.clear();
        }
        if let Some(text) = settings.generator {
            self.generator = Some(stated("generator", text));
        }
        if let Some(text) = settings.validator {
            self.validators = vec![Validator {
                program: stated("validator", text),
                name: String::new(),
                valid: ValidExit::ZeroOr42,
            }];
        }
        if let Some(comparison) = settings.compare {
            if self.interactor.is_some() || self.passes.get() > 1 {
                let message = "[compare] can't apply, since the package's own validator has to \
                               drive the program; remove it";
                return Err(Mistake::from(message.to_owned()).in_folder(&self.folder));
            }
            self.checkers.clear();
            for rules in &mut self.rules {
                rules.comparison = comparison;
            }
        }
        self.limits = Limits {
            time: settings.limits.time.or(self.limits.time),
            memory: settings.limits.memory.or(self.limits.memory),
            output: settings.limits.output.or(self.limits.output),
        };
        if settings.files != Default::default() {
            self.files = settings.files;
        }
        self.languages = settings.languages;
        self.set_referees(
            settings.checker.as_ref(),
            settings.interactor.as_ref(),
            stated,
        )
        .map_err(|message| Mistake::from(message).in_folder(&self.folder))
    }
}
