//! Decides whether a folder holds one problem or several, and which of several is meant.
//!
//! With no problem file, cases are different problems if they have different solutions and no cases
//! in common. Any other folder is judged whole.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use grader_model::Case;
use tracing::debug;

use super::Loader;
use super::answers::other_owners;
use super::labels::{in_one_series, prefixes};
use super::parts::{self, Part, Solutions, has_side, label_folder, lowercase_name};
use crate::error::{ProblemError, Result, ignored};
use crate::filter;
use crate::readers::plain::Discovery;
use crate::scan::kinds::is_case_folder;
use crate::scan::listing::{ListedDir, Listing, Location, sorted_names};

pub(super) enum Choice {
    /// All the cases found are one problem.
    Whole,
    /// The canonical subfolder that must be loaded by itself, and a notice of that.
    Folder(PathBuf, Option<String>),
    /// The name of a problem that shares its folders with others, whose cases have been dropped.
    Named(String),
}

impl Loader<'_> {
    /// Chooses by problem files if there are any, and otherwise by where the solutions are.
    pub(super) fn choose(
        &self,
        location: &Location,
        listing: &Listing,
        found: &mut Discovery,
        has_problem_file: bool,
    ) -> Result<Choice> {
        let has_cases = found.has_cases_in(location);
        let marked = listing.other_problems();
        let marked = Vec::from_iter(marked.filter(|folder| location.covers(&folder.path)));
        let mut problems = BTreeSet::from_iter(marked.iter().map(|folder| &*folder.path));
        if has_cases && has_problem_file {
            (found.notices).extend(ignored(&sorted_names(problems), "a problem of its own"));
            return Ok(Choice::Whole);
        }
        if let ([only], false) = (&marked[..], has_cases) {
            debug!(folder = ?only.real, "chose the only problem");
            return Ok(Choice::Folder(only.real.clone(), None));
        }
        if has_cases {
            problems.extend(top_folders(found, !marked.is_empty()));
        }
        let solutions = Solutions::new(listing, &location.root, &self.program);
        if problems.len() > 1 {
            let paths = problems.iter().copied().chain(top_folders(found, true));
            let folders = (paths.filter(|path| *path != ".")).map(|path| solutions.folder(path));
            return match program_folder(folders.collect(), &solutions) {
                Some(real) => Ok(Choice::Folder(real, None)),
                None => Err(several(location, sorted_names(&problems), "-p")),
            };
        }
        if !has_cases || location.target().is_file() {
            return Ok(Choice::Whole);
        }
        self.choose_by_solutions(location, found, &solutions, Path::new(""))
    }

    /// Chooses among the parts of the cases under `top`, a folder given from the root.
    fn choose_by_solutions(
        &self,
        location: &Location,
        found: &mut Discovery,
        solutions: &Solutions,
        top: &Path,
    ) -> Result<Choice> {
        let (mut parts, has_common_cases) = parts::split(found, location, solutions, top);
        parts.extend(part_without_cases(&parts, solutions, top));
        // A lone folder may hold several problems further down.
        if !has_common_cases && let Some(folder) = only(&parts).and_then(|part| part.folder) {
            return self.choose_by_solutions(location, found, solutions, &folder.path);
        }
        let own = program_part(&parts, solutions);

        // A pattern that selects nothing is reported later.
        let has_filter = !self.options.filter.is_empty();
        let filter = filter::matcher(&self.options.filter, &location.root, &found.cases, &[]).ok();
        let selects = |case: &Case| !has_filter || filter.iter().any(|selects| selects(case));
        let is_selected = |part: &&Part| part.cases.iter().any(|&i| selects(&found.cases[i]));
        let chosen = only(parts.iter().filter(is_selected));
        let filter_chooses =
            has_filter && chosen.is_some_and(|it| own.is_none_or(|own| own.name == it.name));
        debug!(filter_chooses, has_common_cases, "split the cases");

        if !filter_chooses && !has_common_cases && are_problems(&parts, found, solutions) {
            if let Some(own) = own {
                return Ok(take(own, found));
            }
            if needs_choice(&parts, solutions, top) {
                let flags = match parts.iter().all(|it| it.folder.is_some() || !it.is_solved) {
                    true => "-p",
                    false => "--filter or by naming its solution",
                };
                let names = sorted_names(parts.iter().map(|part| shown_name(part, found)));
                return Err(several(location, names, flags));
            }
        }
        if self.options.replaces_answers {
            let is_replaced = |case: &&Case| location.covers(case.path()) && selects(case);
            let cases = Vec::from_iter(found.cases.iter().filter(is_replaced));
            let problems = other_owners(&cases, solutions, top, has_filter);
            if !problems.is_empty() {
                let path = location.target();
                return Err(ProblemError::PossiblySeveralProblems { path, problems });
            }
        }
        Ok(Choice::Whole)
    }
}

fn several(location: &Location, problems: Vec<String>, flags: &'static str) -> ProblemError {
    ProblemError::SeveralProblems {
        path: location.target(),
        flags,
        problems,
    }
}

/// The innermost of `folders` that holds the program, or else the one that it is named after.
fn program_folder(folders: Vec<&ListedDir>, solutions: &Solutions) -> Option<PathBuf> {
    let holder = |path: &PathBuf| {
        let holders = folders.iter().filter(|f| path.starts_with(&f.real));
        holders.map(|folder| &folder.real).max()
    };
    let mut chosen = BTreeSet::from_iter(solutions.program.iter().filter_map(holder));
    if chosen.is_empty() {
        let names = Vec::from_iter(folders.iter().map(|f| lowercase_name(&f.path)));
        let own = namesake(solutions, |name| names.iter().any(|each| each == name))?;
        let named = folders.iter().zip(&names).filter(|(_, name)| *name == own);
        chosen.extend(named.map(|(folder, _)| &folder.real));
    }
    debug!(?chosen, "looked for the program's problem");
    only(chosen).cloned()
}

/// The one part whose folder holds the program, or else the one that the program is named after.
fn program_part<'p, 'a>(parts: &'p [Part<'a>], solutions: &Solutions) -> Option<&'p Part<'a>> {
    let program = solutions.program;
    let holds = |folder: &ListedDir| program.iter().any(|path| path.starts_with(&folder.real));
    let holders = Vec::from_iter(parts.iter().filter(|part| part.folder.is_some_and(holds)));
    if !holders.is_empty() {
        return only(holders);
    }
    let named = |name: &str| parts.iter().find(|part| part.name == name);
    named(namesake(solutions, |name| named(name).is_some())?)
}

/// The program's folder, if that has no cases yet and is `C` beside a solved `B`.
fn part_without_cases<'a>(
    parts: &[Part],
    solutions: &Solutions<'a>,
    top: &Path,
) -> Option<Part<'a>> {
    let holder = solutions.program_folder.filter(|it| it.starts_with(top))?;
    let folder = solutions.folder(label_folder(holder, top)?);
    let name = lowercase_name(&folder.path);
    let is_sibling = |part: &Part| {
        let is_beside = part.folder.is_some_and(|it| it.parent == folder.parent);
        is_beside && part.is_solved && in_one_series(&part.name, &name)
    };
    let is_new = parts.iter().all(|part| part.name != name) && parts.iter().any(is_sibling);
    is_new.then_some(Part {
        name,
        folder: Some(folder),
        cases: Vec::new(),
        is_solved: true,
    })
}

/// The top folders of the cases: `all` of them, or only those like `a` in `a/tests`.
fn top_folders(found: &Discovery, all: bool) -> impl Iterator<Item = &Path> {
    found.folders.iter().filter_map(move |folder| {
        let mut names = folder.path.iter();
        let (top, next) = (names.next(), names.next());
        let is_project = top.is_some_and(|top| !is_case_folder(top.as_bytes()))
            && next.is_some_and(|next| is_case_folder(next.as_bytes()));
        (all || is_project).then(|| top.map_or(Path::new("."), Path::new))
    })
}

/// The one name that `exists` and that the program's name starts with, as `a` for `a_slow.py`.
fn namesake<'s>(solutions: &'s Solutions, exists: impl Fn(&str) -> bool) -> Option<&'s str> {
    let names = solutions.program_names.iter();
    let found = names.filter_map(|name| prefixes(name).find(|prefix| exists(prefix)));
    only(BTreeSet::from_iter(found))
}

/// Whether two or more parts each have a solution, or are named as `B` beside a solved `A` is.
fn are_problems(parts: &[Part], found: &Discovery, solutions: &Solutions) -> bool {
    let solved = Vec::from_iter(parts.iter().filter(|part| part.is_solved));
    let has_sibling = |part: &Part| solved.iter().any(|it| in_one_series(&it.name, &part.name));
    let problems = Vec::from_iter(parts.iter().filter(|it| it.is_solved || has_sibling(it)));
    // Solutions may be named after a few of many cases, as `greedy.py` after `greedy_1.in`.
    let cases: usize = problems.iter().map(|part| part.cases.len()).sum();
    let mut folders = solved.iter().filter_map(|part| part.folder);
    problems.len() > 1
        && (2 * cases >= found.cases.len() || folders.any(|f| solutions.solved.contains(&*f.path)))
}

/// Whether a program that belongs to no part must be told which to take. A solution that belongs to
/// no part is one for them all, unless they are lettered as a contest's problems are.
fn needs_choice(parts: &[Part], solutions: &Solutions, top: &Path) -> bool {
    let solved = Vec::from_iter(parts.iter().filter(|part| part.is_solved));
    let is_lettered = |part: &&Part| matches!(part.name.as_bytes(), [b'a'..=b'z']);
    let is_for =
        |name: &str, part: &str| prefixes(name).any(|it| it == part) || in_one_series(name, part);
    let is_for_a_part = |name: &String| parts.iter().any(|part| is_for(name, &part.name));
    solved.len() > 1
        && (solved.iter().all(is_lettered) || solutions.names(top).iter().all(is_for_a_part))
}

/// Makes one part the problem.
fn take(part: &Part, found: &mut Discovery) -> Choice {
    let name = shown_name(part, found);
    debug!(name, "chose the program's problem");
    let notice = format!(
        "took only {name}, the program's own problem; if the other cases belong to it too, put a \
         problem.toml above them all"
    );
    if let Some(folder) = part.folder.filter(|folder| !has_side(&folder.path)) {
        return Choice::Folder(folder.real.clone(), Some(notice));
    }
    found.retain(&part.cases);
    found.notices.push(notice);
    Choice::Named(name)
}

/// A part's name in the letter case that its files have.
fn shown_name(part: &Part, found: &Discovery) -> String {
    if let Some(folder) = part.folder.filter(|folder| !has_side(&folder.path)) {
        return folder.path.display().to_string();
    }
    let case = &found.cases[part.cases[0]].name;
    let mut labels = case.split('/').flat_map(prefixes);
    let written = labels.find(|prefix| prefix.to_lowercase() == part.name);
    written.unwrap_or(&part.name).to_owned()
}

fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next();
    if items.next().is_some() { None } else { first }
}
