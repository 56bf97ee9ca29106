//! problem.toml, and the flags that replace its settings.

mod advice;
mod apply;
mod cases;
pub(crate) mod checker;
mod checks;
pub(crate) mod defaults;
pub(crate) mod dialogue;
mod flags;
mod group_limits;
mod group_members;
pub(crate) mod groups;
pub(crate) mod includes;
mod input;
mod marks;
pub(crate) mod points;
pub(crate) mod scores;
mod task_type;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use grader_model::{Comparison, LanguageSettings, LimitSettings, NamedFiles, SETTINGS_FILE};
use serde::Deserialize;

use self::cases::CaseSettings;
use self::checker::CheckerSettings;
use self::checks::CheckSettings;
use self::defaults::Defaults;
pub use self::flags::JudgingFlags;
use self::groups::GroupSettings;
use self::marks::{LateSettings, ManualSettings};
pub(crate) use self::task_type::fit_to_task_type;
use crate::error::{ProblemError, Result};
use crate::readers::course::VplSettings;
use crate::readers::plain::Discovery;
use crate::readers::plain::patterns::CasePatterns;
use crate::scan::text::read_text;
use crate::unit::UnitSettings;

const SCHEMA: i64 = 1;

/// The contents of a problem.toml.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProblemToml {
    /// Where the file is, or would be.
    #[serde(skip)]
    pub path: PathBuf,
    /// The grader.toml that each inherited key comes from.
    #[serde(skip)]
    inherited: BTreeMap<String, PathBuf>,
    /// The limits of grader.toml, which yield to a package's or a suite's own.
    #[serde(skip)]
    pub default_limits: LimitSettings,
    /// Every place where a grader.toml is or could be.
    #[serde(skip)]
    defaults_files: Vec<PathBuf>,
    /// The settings as they are written, with the defaults filled in.
    #[serde(skip)]
    pub table: toml::Table,
    schema: Option<i64>,
    solutions: Option<Vec<String>>,
    library: Vec<String>,
    pub cases: Option<CasePatterns>,
    pub name: Option<String>,
    pub reference: Option<String>,
    pub generator: Option<String>,
    pub validator: Option<String>,
    input: Option<input::InputSettings>,
    scores: BTreeMap<String, scores::ScoreSettings>,
    pub include: Option<Vec<String>>,
    entry: Option<String>,
    pub require: Vec<String>,
    language: Option<String>,
    pub output_only: Option<bool>,
    pub limits: LimitSettings,
    pub compare: Option<Comparison>,
    pub checker: Option<CheckerSettings>,
    pub interactor: Option<CheckerSettings>,
    pub files: NamedFiles,
    pub groups: BTreeMap<String, GroupSettings>,
    pub languages: BTreeMap<String, LanguageSettings>,
    check: Vec<CheckSettings>,
    pub vpl: Option<VplSettings>,
    case: Vec<CaseSettings>,
    pub unit: Option<UnitSettings>,
    late: Option<LateSettings>,
    manual: BTreeMap<String, ManualSettings>,
}

/// Why the files that a program reads and writes can't have these names.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NameError {
    #[error("{name:?} {place} is not a plain file name; write one such as \"input.txt\"")]
    NotPlain { name: String, place: &'static str },
    #[error("input and output have one name {place}; give each its own")]
    SameName { place: &'static str },
}

impl ProblemToml {
    /// Reads the problem.toml in `folder`, if there is one, over the grader.toml files there and above.
    pub(crate) fn read(folder: &Path, is_package: bool) -> Result<Self> {
        let path = folder.join(SETTINGS_FILE);
        let text = read_text(&path)?.unwrap_or_default();
        let (own, table) = Self::parse(&text, path)?;
        let settings = Defaults::above(folder)?.fill_in(own, table, is_package)?;
        settings.check().map(|()| settings)
    }

    /// Gives the settings, and the table that they were read from.
    fn parse(text: &str, path: PathBuf) -> Result<(Self, toml::Table)> {
        let explain = |error| advice::explain(&error, text, &path);
        // A newer file may have keys that we don't know, so its version is looked at first.
        let table: toml::Table = toml::from_str(text).map_err(explain)?;
        if let Some(schema) = table.get("schema").and_then(toml::Value::as_integer)
            && schema > SCHEMA
        {
            let error = format!(
                "this file has schema {schema}, and this version reads {SCHEMA}; upgrade grader"
            );
            return Err(ProblemError::in_file(&path, error));
        }
        let settings: Self = toml::from_str(text).map_err(explain)?;
        Ok((Self { path, ..settings }, table))
    }

    /// Whether the file adds cases to those in the problem's folder, or amends them.
    pub(crate) fn lists_cases(&self) -> bool {
        !self.case.is_empty()
    }

    /// Adds the cases that the file lists to those that were found under `root`.
    pub(crate) fn add_cases(&self, found: &mut Discovery, root: &Path) -> Result<()> {
        if let Some(unit) = found.unit.take() {
            unit.add_cases(found, root)?;
            found.unit = Some(unit);
        }
        // A `[[case]]` may amend a case of any other kind, and a `[[check]]` may name any.
        self.add_case_tables(found, root)?;
        self.add_checks(found, root)
    }

    fn error(&self, message: impl Display) -> ProblemError {
        ProblemError::in_file(&self.path, message)
    }

    fn check(&self) -> Result<()> {
        if self.schema.is_some_and(|schema| schema < 1) {
            return Err(self.error(format!(
                "there is no such schema; write `schema = {SCHEMA}`"
            )));
        }
        let compare = self.compare.unwrap_or_default();
        compare.check().map_err(|why| self.error(why))?;
        for (key, value) in [
            ("name", &self.name),
            ("reference", &self.reference),
            ("generator", &self.generator),
            ("validator", &self.validator),
        ] {
            if value.as_ref().is_some_and(|text| text.trim().is_empty()) {
                return Err(self.error(format!("`{key}` is empty; fill it in or remove it")));
            }
        }
        for (table, settings) in [("checker", &self.checker), ("interactor", &self.interactor)] {
            let Some(settings) = settings else { continue };
            settings.check(table).map_err(|why| self.error(why))?;
            if self.compare.is_some() {
                let why = "judges outputs in place of [compare]; remove one of the two";
                return Err(self.error(format!("[{table}] {why}")));
            }
        }
        if let Some(patterns) = &self.cases {
            patterns.check().map_err(|why| self.error(why))?;
        }
        check_named_files(&self.files, "under [files]").map_err(|why| self.error(why))
    }
}

/// Checks the names of a program's input and output files. `place` says where they are written.
pub(crate) fn check_named_files(files: &NamedFiles, place: &'static str) -> Result<(), NameError> {
    let NamedFiles { input, output } = files;
    for name in input.iter().chain(output) {
        if matches!(name.as_str(), "" | "." | "..")
            || name.len() > 255
            || name.contains(|c: char| matches!(c, '/' | '\\') || c.is_control())
        {
            let name = name.clone();
            return Err(NameError::NotPlain { name, place });
        }
    }
    if input.is_some() && input == output {
        return Err(NameError::SameName { place });
    }
    Ok(())
}
