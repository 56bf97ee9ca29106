//! What a package format must provide, and the steps that follow every format's reader.

use std::iter;
use std::path::Path;

use grader_model::tree::Tree;
use grader_model::{Example, KnownSolutions, Problem, Protocol};

use super::new_cases::NewCases;
use crate::error::{ProblemError, Result};
use crate::scan::listing::Location;
use crate::scan::paths::outermost;
use crate::settings::ProblemToml;
use crate::settings::groups::{self, CaseFolder, GroupSettings};

/// A format whose own files say where the cases are and how they are judged.
pub(crate) trait Format {
    /// The names that the reader puts in `Package::format`, one for each version.
    fn names(&self) -> &'static [&'static str];

    /// Whether `folder` is the top of a package in this format.
    fn recognises(&self, folder: &Path) -> bool;

    /// Reads the whole package, whichever part of it was asked for.
    fn read(&self, options: &ReadOptions) -> Result<PackageContents>;

    /// Reads the package's solutions, and what each must get.
    fn known_solutions(&self, problem: &Problem) -> Result<KnownSolutions>;

    /// Whether one of the problem's private paths holds programs, which must see their own files.
    fn holds_programs(&self, problem: &Problem, private: &Path) -> bool;

    /// Chooses where new cases go, or says why the package takes none.
    fn new_cases(&self, problem: &Problem, into: Option<&Path>) -> Result<NewCases>;

    /// Reads the examples that test the package's validators.
    fn validator_examples(&self, _: &mut Problem) -> Result<Vec<Example>> {
        Ok(Vec::new())
    }

    /// Whether `--bare-cases` judges the package's inputs and answers as a plain folder.
    fn has_bare_cases(&self) -> bool {
        false
    }

    /// Whether a zip in the package is a part of it, and not an export of the whole.
    fn reads_zips(&self) -> bool {
        false
    }

    /// Whether a checker of this protocol is given the arguments meant for the package's own.
    fn passes_args_to(&self, _: Protocol) -> bool {
        true
    }
}

/// What a reader is given.
pub(crate) struct ReadOptions<'a> {
    /// The package is at the location's root.
    pub location: &'a Location,
    /// The name to use if the package gives none.
    pub name: &'a str,
    /// Whether the package may have no cases yet, or none in some group.
    pub allow_no_cases: bool,
    /// Whether problem.toml's groups take the place of the package's scoring.
    pub has_own_marks: bool,
    /// Whether problem.toml says how outputs are judged, so that the package needs no checker.
    pub has_own_checking: bool,
    pub has_own_interactor: bool,
    /// Whether problem.toml or grader.toml states both the time limit and the memory limit.
    pub has_own_limits: bool,
}

/// What a reader makes of a package.
pub(crate) struct PackageContents {
    /// Every case has its `index` and a group. Of a group, only the name and `hidden` are set.
    pub problem: Problem,
    /// The package's scoring. Without it, cases weigh the same and total 100.
    pub tree: Option<Tree>,
    /// A group that, with no tree, is worth nothing unless problem.toml says otherwise.
    pub unscored_group: Option<&'static str>,
    /// The folder, from the package's top, at which the groups' names start.
    pub cases_folder: &'static str,
    /// Where the format keeps its cases, for the error that there are none.
    pub layout: &'static str,
}

/// Reads a package, gives its groups their points, and keeps the cases that were asked for.
pub(crate) fn read(
    format: &dyn Format,
    location: &Location,
    name: &str,
    settings: &ProblemToml,
    allow_no_cases: bool,
) -> Result<Problem> {
    let limits = settings.limits.or(settings.default_limits);
    let options = ReadOptions {
        location,
        name,
        allow_no_cases,
        has_own_marks: settings.groups.values().any(GroupSettings::changes_marks),
        has_own_checking: settings.checker.is_some() || settings.compare.is_some(),
        has_own_interactor: settings.interactor.is_some(),
        has_own_limits: limits.time.is_some() && limits.memory.is_some(),
    };
    if settings.lists_cases() || settings.has_checks() {
        let why = "a package has cases of its own, so this file can't add any; move them to a problem outside the package";
        return Err(ProblemError::in_file(&settings.path, why));
    }
    let contents = format.read(&options)?;
    let layout = contents.layout;
    let mut problem = assign_points(contents, settings, &options)?;
    problem.private = outermost(problem.private);
    problem.retain_cases(|case| location.covers(case.path()));
    if problem.cases.is_empty() && !allow_no_cases {
        let path = location.target();
        return Err(ProblemError::EmptyPackage { path, layout });
    }
    Ok(problem)
}

/// Scores by the package's tree, unless it has none or problem.toml gives the groups points.
fn assign_points(
    contents: PackageContents,
    settings: &ProblemToml,
    options: &ReadOptions,
) -> Result<Problem> {
    let (mut problem, mut declared) = (contents.problem, settings.groups.clone());
    let folders = Vec::from_iter(problem.groups.iter().map(|group| CaseFolder {
        name: group.name.clone(),
        path: Path::new(contents.cases_folder).join(&group.name),
    }));

    for (group, folder) in problem.groups.iter_mut().zip(&folders) {
        let mut places = iter::zip(Path::new(&folder.name).ancestors(), folder.path.ancestors());
        let stated = places.find_map(|(name, path)| {
            let names_it = |key: &str| [name, path].contains(&Path::new(groups::trim_name(key)));
            declared.iter().find(|(key, _)| names_it(key))?.1.hidden
        });
        group.hidden = stated.unwrap_or(group.hidden);
    }
    if let Some(name) = contents.unscored_group {
        let path = Path::new(contents.cases_folder).join(name);
        let names_it =
            |key: &&String| [Path::new(name), &path].contains(&groups::trim_name(key).as_ref());
        let key = declared.keys().find(names_it).map_or(name, String::as_str);
        let group = declared.entry(key.to_owned()).or_default();
        group.points.get_or_insert(0.0);
    }
    // This checks problem.toml's names even where the package's scoring stands.
    let (mut regrouped, file) = (problem.cases.clone(), &settings.path);
    let mut grouping = groups::assign(
        &declared,
        file,
        &folders,
        &mut regrouped,
        options.allow_no_cases,
    )?;
    let case_scorings = (contents.tree.as_ref()).map(|tree| tree.case_scorings().to_vec());
    if let Some(tree) = contents.tree
        && !options.has_own_marks
    {
        problem.score_by(tree);
    } else {
        (grouping.groups.iter_mut()).for_each(|group| group.hidden = false);
        for (own, &group) in iter::zip(&problem.groups, grouping.of_folder.iter().flatten()) {
            grouping.groups[group].hidden |= own.hidden;
        }
        problem.cases = regrouped;
        problem
            .notices
            .extend(grouping.weights.without_points.clone());
        (problem.groups, problem.weights) = (grouping.groups, grouping.weights);
    }
    problem.weights.case_scorings = case_scorings.unwrap_or_default();
    grouping.limits.apply(&mut problem);
    Ok(problem)
}
