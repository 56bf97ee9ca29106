//! Which of the cases' files go into a kit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use grader_files::{is_one_of, resolved};
use grader_model::{Case, CaseKind, Content, Problem, SETTINGS_FILE, counted};

use super::settings::becomes_plain;
use super::{KitError, Packer};
use crate::scan::kinds::{VPL_FILE, split_extension};
use crate::scan::locate::name_of;
use crate::scan::text::read_text;

/// The extensions of files whose settings bear on every case in their folder.
const GROUP_SETTINGS: &str = "yaml yml ini sh";

/// A unit test's file is left to the suite, which has a copy without the hidden tests.
fn own_paths<'a>(problem: &'a Problem, case: &'a Case) -> impl Iterator<Item = PathBuf> + use<'a> {
    let paths = case.paths().filter(|path| {
        !matches!(case.kind, CaseKind::UnitTest(_)) && !path.ends_with(SETTINGS_FILE)
    });
    paths.map(|path| problem.root.join(path))
}

/// The canonical files and folders that only hidden cases and tests use.
pub(super) fn hidden_paths(problem: &Problem) -> BTreeSet<PathBuf> {
    let paths = |hidden: bool| {
        let cases = problem
            .cases
            .iter()
            .filter(|case| problem.is_hidden(case) == hidden);
        BTreeSet::from_iter(
            cases
                .flat_map(|case| own_paths(problem, case))
                .map(|path| resolved(&path)),
        )
    };
    let mut hidden = &paths(true) - &paths(false);
    let tests = problem
        .unit
        .iter()
        .flat_map(|suite| &suite.files)
        .filter(|file| file.visible.as_ref() != Some(&file.content));
    hidden.extend(tests.map(|file| resolved(&problem.folder.join(&file.name))));
    hidden
}

/// One line for each kind of hidden case.
pub(super) fn hidden_counts(problem: &Problem) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for case in problem.cases.iter().filter(|case| problem.is_hidden(case)) {
        let kind = match case.kind {
            CaseKind::UnitTest(_) => "hidden test",
            CaseKind::Check(_) => "hidden check",
            _ => "hidden case",
        };
        *counts.entry(kind).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|(kind, count)| counted(count, kind))
        .collect()
}

impl Packer<'_> {
    pub(super) fn add_cases(&mut self) -> Result<(), KitError> {
        let problem = self.problem;
        let (hidden, visible): (Vec<_>, Vec<_>) = problem
            .cases
            .iter()
            .partition(|case| problem.is_hidden(case));
        let with_hidden = BTreeSet::from_iter(
            hidden
                .iter()
                .filter_map(|case| Some(problem.root.join(case.defined_in.as_ref()?))),
        );
        for path in BTreeSet::from_iter(visible.iter().flat_map(|case| own_paths(problem, case))) {
            if with_hidden.contains(&path) {
                let text = without_hidden_cases(problem, &path)?;
                self.kit
                    .files
                    .insert(super::place_in_kit(problem, &path), Content::inline(text));
            } else if path.exists() {
                self.add_needed("a visible case", &path)?;
            }
        }
        let unit_files = Vec::from_iter(problem.unit.iter().flat_map(|suite| &suite.files));
        for file in &unit_files {
            self.kit.files.extend(
                file.visible
                    .clone()
                    .map(|text| (file.name.clone(), Content::Inline(text))),
            );
        }

        let key = |path: &Path| {
            path.with_file_name(
                String::from_utf8_lossy(split_extension(name_of(path)).0).to_lowercase(),
            )
        };
        let keys = |cases: &[&Case]| {
            BTreeSet::from_iter(cases.iter().map(|case| key(&problem.case_path(case))))
        };
        let (hidden_keys, visible_keys) = (keys(&hidden), keys(&visible));
        for path in problem.settings_files.iter().filter(|path| path.is_file()) {
            let name = name_of(path);
            let is_of_group = (is_one_of(split_extension(name).1, GROUP_SETTINGS)
                || name == b".timelimit")
                && !becomes_plain(problem)
                && !hidden_keys.contains(&key(path))
                && visible_keys
                    .iter()
                    .any(|case| case.starts_with(path.with_file_name("")));
            let is_unit_file = unit_files.iter().any(|file| path.ends_with(&file.name));
            if (visible_keys.contains(&key(path)) || is_of_group)
                && !is_unit_file
                && !self.is_secret(path)
            {
                self.add_file(path);
            }
        }
        Ok(())
    }
}

/// The text of a file that lists visible and hidden cases. Only VPL's can be divided.
fn without_hidden_cases(problem: &Problem, path: &Path) -> Result<String, KitError> {
    let starts_case = |line: &&str| {
        line.split_once('=')
            .is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("case"))
    };
    let text = read_text(path)?.unwrap_or_default();
    let mut cases = problem
        .cases
        .iter()
        .filter(|case| problem.case_path(case) == path);
    if !path.ends_with(VPL_FILE)
        || text.lines().filter(starts_case).count() != cases.clone().count()
    {
        return Err(KitError::MixedFile(problem.shown(path)));
    }
    let mut is_visible = true;
    let keeps = |line: &&str| {
        if starts_case(line) {
            is_visible = cases.next().is_some_and(|case| !problem.is_hidden(case));
        }
        is_visible
    };
    Ok(text.split_inclusive('\n').filter(keeps).collect())
}
