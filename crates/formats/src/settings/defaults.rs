//! grader.toml, which holds defaults for the problems in and below its folder.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::ProblemToml;
use crate::error::{ProblemError, Result};
use crate::readers::plain::patterns::CasePatterns;
use crate::scan::text::read_text;
use grader_model::{DEFAULTS_FILE, LimitSettings};

/// The keys that a package inherits. The rest are for its own format to decide.
const FOR_PACKAGES: [&str; 5] = ["languages", "library", "solutions", "late", "manual"];
/// Only one of these tables can judge a problem's outputs, unless an interactor has a checker.
const WAYS_OF_JUDGING: [&str; 3] = ["compare", "checker", "interactor"];
/// The tables whose keys make sense only together, and so are never mixed from several files.
const WHOLE_TABLES: [&str; 6] = ["checker", "interactor", "unit", "files", "cases", "input"];
/// The keys, at any depth, whose values may hold paths.
const PATH_KEYS: [&str; 9] = [
    "reference",
    "generator",
    "validator",
    "solutions",
    "include",
    "program",
    "build",
    "run",
    "library",
];

#[derive(Default)]
pub(crate) struct Defaults {
    /// Every place where a grader.toml is or could be.
    places: Vec<PathBuf>,
    /// Each file that exists, the farthest first.
    layers: Vec<(ProblemToml, Table)>,
}

impl Defaults {
    /// Reads the files in the canonical `folder` and above it, up to the root of its repository.
    pub(crate) fn above(folder: &Path) -> Result<Self> {
        let mut defaults = Self::default();
        for above in folder.ancestors() {
            // Anyone could put a file in a folder such as /tmp.
            const STICKY: u32 = 0o1000;
            if above != folder && above.metadata().is_ok_and(|it| it.mode() & STICKY != 0) {
                break;
            }
            defaults.places.push(above.join(DEFAULTS_FILE));
            defaults.layers.splice(..0, read(above)?);
            if above.join(".git").exists() {
                break;
            }
        }
        Ok(defaults)
    }

    /// The nearest `[cases]` table.
    pub(crate) fn case_patterns(&self) -> Option<CasePatterns> {
        self.layers
            .iter()
            .rev()
            .find_map(|(settings, _)| settings.cases.clone())
    }

    /// Adds what a problem's `own` settings, which were read from `table`, leave unsaid.
    pub(super) fn fill_in(
        self,
        own: ProblemToml,
        table: Table,
        is_package: bool,
    ) -> Result<ProblemToml> {
        if self.layers.is_empty() {
            return Ok(ProblemToml {
                defaults_files: self.places,
                table,
                ..own
            });
        }
        let folder = own.path.parent().expect("a file has a folder");
        let (mut merged, mut inherited, mut default_limits) =
            (Table::new(), BTreeMap::new(), LimitSettings::default());
        for (settings, mut layer) in self.layers {
            default_limits = settings.limits.or(default_limits);
            layer.retain(|key, _| key != "limits" && (!is_package || FOR_PACKAGES.contains(&key)));
            let base = Base {
                problem: folder,
                own: settings.path.parent().expect("a file has a folder"),
            };
            each_path_setting(&mut layer, &mut |key, text| {
                *text = base.relocate(key, text)
            });
            inherited.extend(layer.keys().map(|key| (key.clone(), settings.path.clone())));
            override_with(&mut merged, layer);
        }
        inherited.retain(|key, _| !table.contains_key(key));
        override_with(&mut merged, table);
        let invalid = |error: toml::de::Error| {
            own.error(format!(
                "with the defaults of {DEFAULTS_FILE}, {}",
                error.message()
            ))
        };
        let mut settings: ProblemToml = merged.clone().try_into().map_err(invalid)?;
        for (name, group) in &mut settings.groups {
            group.is_default = !own.groups.contains_key(name);
        }
        Ok(ProblemToml {
            path: own.path,
            inherited,
            default_limits,
            defaults_files: self.places,
            table: merged,
            ..settings
        })
    }
}

/// Reads and checks the grader.toml in `folder`, if there is one.
fn read(folder: &Path) -> Result<Option<(ProblemToml, Table)>> {
    let path = folder.join(DEFAULTS_FILE);
    let Some(text) = read_text(&path)? else {
        return Ok(None);
    };
    let (settings, table) = ProblemToml::parse(&text, path.clone())?;
    if let Some(key) = ["name", "case"]
        .into_iter()
        .find(|key| table.contains_key(*key))
    {
        let why = format!(
            "`{key}` belongs to one problem, and this file is for many; move it to that problem's problem.toml"
        );
        return Err(ProblemError::in_file(&path, why));
    }
    settings.check()?;
    settings.library_folders()?;
    Ok(Some((settings, table)))
}

fn override_with(settings: &mut Table, nearer: Table) {
    if WAYS_OF_JUDGING.iter().any(|key| nearer.contains_key(*key)) {
        settings.retain(|key, _| !WAYS_OF_JUDGING.contains(&key) || nearer.contains_key(key));
    }
    // A tolerance is meant for the mode beside it.
    if nearer
        .get("compare")
        .is_some_and(|compare| compare.get("mode").is_some())
    {
        settings.remove("compare");
    }
    settings.retain(|key, _| !(WHOLE_TABLES.contains(&key) && nearer.contains_key(key)));
    merge(settings, nearer);
}

fn merge(table: &mut Table, nearer: Table) {
    for (key, value) in nearer {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(value)) => merge(inner, value),
            (_, value) => _ = table.insert(key, value),
        }
    }
}

/// Visits each text that may hold paths, with its key.
pub(crate) fn each_path_setting(table: &mut Table, visit: &mut impl FnMut(&str, &mut String)) {
    fn enter(key: &str, value: &mut Value, visit: &mut impl FnMut(&str, &mut String)) {
        match value {
            Value::Table(table) => each_path_setting(table, visit),
            Value::Array(items) => items.iter_mut().for_each(|item| enter(key, item, visit)),
            Value::String(text) if PATH_KEYS.contains(&key) => visit(key, text),
            _ => {}
        }
    }
    table
        .iter_mut()
        .for_each(|(key, value)| enter(key, value, visit));
}

/// The two folders at which a path in a grader.toml may start.
struct Base<'a> {
    problem: &'a Path,
    /// The folder of the grader.toml.
    own: &'a Path,
}

impl Base<'_> {
    /// A setting, with its paths rewritten to start at the problem's folder.
    fn relocate(&self, key: &str, text: &str) -> String {
        match key {
            "library" => self.own.join(text).to_string_lossy().into(),
            _ => self.path(text).unwrap_or_else(|| self.command(text)),
        }
    }

    /// The path from the problem's folder, if the file lies only beside the grader.toml.
    fn path(&self, written: &str) -> Option<String> {
        let fixed = written.split(['*', '?']).next()?;
        let fixed = if fixed == written {
            written
        } else {
            fixed.rsplit_once('/')?.0
        };
        let is_shared = !fixed.is_empty()
            && !self.problem.join(fixed).exists()
            && self.own.join(fixed).exists();
        let depth = self.problem.strip_prefix(self.own).ok()?.iter().count();
        is_shared.then(|| {
            format!(
                "{}{}",
                "../".repeat(depth),
                written.trim_start_matches("./")
            )
        })
    }

    fn command(&self, text: &str) -> String {
        let mut follows_option = false;
        let is_break = |c: char| c.is_whitespace() || "'\"=:".contains(c);
        let relocate = |piece: &str| {
            let word = piece.trim_end_matches(is_break);
            let (option, path) =
                word.split_at(if word.starts_with("-I") || word.starts_with("-L") {
                    2
                } else {
                    0
                });
            // In `go build`, the word is no folder, even if there is one of that name.
            let may_be_path = follows_option || !option.is_empty() || path.contains(['/', '.']);
            follows_option = word.starts_with('-') && (option.is_empty() || path.is_empty());
            match self.path(path).filter(|_| may_be_path) {
                Some(path) => format!("{option}{path}{}", &piece[word.len()..]),
                None => piece.to_owned(),
            }
        };
        text.split_inclusive(is_break).map(relocate).collect()
    }
}
