//! `--all`: finds every problem in and under a folder.
//!
//! A folder with a settings file is one problem. Elsewhere, cases belong to the solution that they are
//! named after, or else to the nearest folder above them that is more than a part such as `tests`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use grader_files::is_one_of;

use super::LoadOptions;
use super::choice::Choice;
use super::labels::{
    in_one_series, is_case_number, is_generic, is_tool, prefixes, solution_stem, without_filler,
};
use super::loader::folder_title;
use super::parts::lowercase_name;
use super::tree::Folder;
use crate::error::{ProblemError, Result};
use crate::readers::plain::Discovery;
use crate::scan::kinds::{is_case_folder, is_source_extension, split_extension};
use crate::scan::locate::{locate, name_of};
use crate::scan::names::{FileName, natural_key, readable};

/// A problem that has been found, and not yet read.
#[derive(Clone, Debug)]
pub struct FoundProblem {
    /// Where the problem is, from the folder that was searched. No two problems have the same.
    pub label: String,
    /// The problem's folder, zip or file of cases.
    pub path: PathBuf,
    /// The files beside the cases that may be the problem's solutions.
    pub sources: Vec<PathBuf>,
    part: Option<SharedFolderPart>,
    /// The problems that lie inside this one's folder.
    inner: Vec<PathBuf>,
}

/// One of several problems whose cases lie side by side, as `A_1.in` and `B_1.in` do.
#[derive(Clone, Debug)]
pub struct SharedFolderPart {
    name: String,
    inputs: BTreeSet<PathBuf>,
}

impl FoundProblem {
    /// `options`, made to load this problem.
    pub fn options(&self, options: &LoadOptions) -> LoadOptions {
        LoadOptions {
            path: Some(self.path.clone()),
            program: None,
            part: self.part.clone(),
            skipped: [&options.skipped[..], &self.inner].concat(),
            ..options.clone()
        }
    }

    /// The folders inside this problem's that belong to other problems.
    pub fn inner(&self) -> &[PathBuf] {
        &self.inner
    }
}

impl SharedFolderPart {
    pub(super) fn keep_in(&self, found: &mut Discovery, root: &Path) -> Choice {
        let is_own = |&index: &usize| self.inputs.contains(&root.join(found.cases[index].path()));
        found.retain(&Vec::from_iter((0..found.cases.len()).filter(is_own)));
        Choice::Named(self.name.clone())
    }
}

/// The canonical folder that was searched, and its problems in natural order. There is at least one.
pub fn find_problems(options: &LoadOptions) -> Result<(PathBuf, Vec<FoundProblem>)> {
    let given = options.path.as_deref().unwrap_or(Path::new("."));
    locate(given)?;
    let root = given
        .canonicalize()
        .map_err(ProblemError::unreadable(given))?;
    if !root.is_dir() {
        let why = format!(
            "--all takes the problems in a folder, and {} is a file; name its folder, or leave out --all",
            given.display()
        );
        return Err(ProblemError::Flag(why));
    }
    let mut finder = Finder {
        root: &root,
        found: Vec::new(),
    };
    finder.visit(&Folder::read(&root, &options.skipped)?, &[]);
    let mut found = finder.found;
    found.sort_by_cached_key(|problem| natural_key(&problem.label));
    for index in 1..found.len() {
        if found[index].label == found[index - 1].label {
            found[index].label = found[index]
                .path
                .strip_prefix(&root)
                .unwrap_or(&root)
                .join(".")
                .display()
                .to_string();
        }
    }
    match found.is_empty() {
        true => Err(ProblemError::NoProblems(root)),
        false => Ok((root, found)),
    }
}

struct Finder<'a> {
    root: &'a Path,
    found: Vec<FoundProblem>,
}

/// What a folder holds, together with its generic subfolders.
#[derive(Default)]
struct Contents<'a> {
    inputs: Vec<&'a PathBuf>,
    zips: Vec<&'a PathBuf>,
    /// The files that may be solutions, each with its name in lower case.
    files: Vec<(String, &'a PathBuf)>,
    /// The other subfolders that hold cases.
    folders: Vec<&'a Folder>,
}

impl<'a> Contents<'a> {
    fn of(folder: &'a Folder) -> Self {
        let mut contents = Self::default();
        contents.add(folder, true);
        contents
    }

    fn add(&mut self, folder: &'a Folder, with_files: bool) {
        self.inputs.extend(&folder.inputs);
        self.zips.extend(&folder.zips);
        let named = |file: &'a PathBuf| {
            (
                without_filler(&lowercase_name(&file.with_extension(""))).to_owned(),
                file,
            )
        };
        self.files
            .extend(folder.others.iter().filter(|_| with_files).map(named));
        for child in &folder.children {
            let is_solved = !is_case_folder(child.name().as_bytes())
                && child.has_solution()
                && child.has_cases();
            if child.is_generic() && !child.is_marked && !is_solved {
                self.add(
                    child,
                    with_files && !child.has_cases() && !child.has_unit_tests(),
                );
            } else if child.has_cases() || child.has_unit_tests() {
                self.folders.push(child);
            }
        }
    }

    /// The names of the solutions that could be a problem's name.
    fn solution_names(&self) -> HashSet<&str> {
        let is_source =
            |(_, file): &&(String, &PathBuf)| is_source_extension(split_extension(name_of(file)).1);
        let names = self
            .files
            .iter()
            .filter(is_source)
            .map(|(name, _)| name.as_str());
        names.filter(|name| !is_generic(name)).collect()
    }

    /// The files whose names start with `name`, unless a longer one of `names` claims them.
    fn named_after(&self, name: &str, names: &BTreeSet<String>) -> Vec<PathBuf> {
        let is_own = |stem: &str| {
            stem.starts_with(name)
                && prefixes(stem).find(|it| names.contains(*it)) == Some(name)
                && !is_tool(&stem[name.len()..])
        };
        self.files
            .iter()
            .filter(|(stem, _)| is_own(stem))
            .map(|(_, file)| (*file).clone())
            .collect()
    }

    /// The files that may solve a problem called `name`: all but its tools, and other problems' solutions.
    fn solutions(&self, name: &str, others: &BTreeSet<String>) -> Vec<PathBuf> {
        let is_solution = |stem: &str| {
            stem == name || !(is_tool(stem) || stem == "template" || others.contains(stem))
        };
        self.files
            .iter()
            .filter(|(stem, _)| is_solution(stem))
            .map(|(_, file)| (*file).clone())
            .collect()
    }
}

impl Finder<'_> {
    /// `outside` holds the solutions that are named after the folder and lie beside it.
    fn visit(&mut self, folder: &Folder, outside: &[PathBuf]) {
        let contents = Contents::of(folder);
        let (before, is_root) = (self.found.len(), folder.path == self.root);
        let parts = if folder.is_marked {
            BTreeMap::new()
        } else {
            shared_folder_parts(&contents, is_root)
        };
        let inner = problems_among(
            folder,
            &contents,
            is_root,
            contents.inputs.is_empty() || !parts.is_empty(),
        );
        let stems = |paths: &[&PathBuf]| {
            Vec::from_iter(
                paths
                    .iter()
                    .map(|path| lowercase_name(&path.with_extension(""))),
            )
        };
        let suites = Vec::from_iter(&folder.suites);
        let mut names = BTreeSet::from_iter(
            parts
                .keys()
                .cloned()
                .chain(inner.iter().map(|it| it.name())),
        );
        names.extend(stems(&suites));
        for child in &inner {
            self.visit(child, &contents.named_after(&child.name(), &names));
        }
        let inner_paths = Vec::from_iter(inner.iter().map(|it| it.path.clone()));
        let mut sources = [&contents.solutions(&folder.name(), &names), outside].concat();
        let has_solution = sources
            .iter()
            .any(|file| solution_stem(name_of(file)).is_some());
        let has_groups = contents
            .folders
            .iter()
            .any(|it| !inner_paths.contains(&it.path) && it.has_cases());
        let has_own_cases = has_groups || (!contents.inputs.is_empty() && parts.is_empty());
        let owns_zip = contents.zips.len() == 1 && inner.is_empty() && (has_solution || !is_root);
        let mut files = suites;
        if !folder.is_marked && !has_own_cases && !owns_zip {
            // A package that has been unpacked beside its zip is one problem.
            files.extend(
                contents
                    .zips
                    .iter()
                    .filter(|zip| !inner_paths.contains(&zip.with_extension(""))),
            );
        }
        names.extend(stems(&files));
        for (file, name) in files.iter().zip(stems(&files)) {
            let label = self.label(&folder.path, &file.with_extension(""));
            self.add(label, file, contents.named_after(&name, &names), None, &[]);
        }
        for (name, part) in parts {
            let label = self.label(&folder.path, part.name.as_ref());
            self.add(
                label,
                &folder.path,
                contents.named_after(&name, &names),
                Some(part),
                &inner_paths,
            );
        }
        let has_only_tests = self.found.len() == before && folder.has_unit_tests();
        // A problem.toml above other problems, with no cases of its own, is reported as the mistake that it is.
        if folder.is_marked || has_own_cases || owns_zip || has_only_tests {
            if has_only_tests
                || folder
                    .others
                    .iter()
                    .any(|file| file.ends_with("Cargo.toml"))
            {
                sources = vec![folder.path.clone()];
            }
            let label = self.label(folder.path.parent().unwrap_or(self.root), &folder.path);
            self.add(
                if is_root {
                    folder_title(self.root)
                } else {
                    label
                },
                &folder.path,
                sources,
                None,
                &inner_paths,
            );
        }
    }

    /// The path to `name` in `folder`, without folders such as `tests`.
    fn label(&self, folder: &Path, name: &Path) -> String {
        let above = folder
            .strip_prefix(self.root)
            .into_iter()
            .flatten()
            .map(|part| part.as_bytes());
        let names = above
            .filter(|name| !is_case_folder(name))
            .chain([name_of(name)]);
        Vec::from_iter(names.map(readable)).join("/")
    }

    fn add(
        &mut self,
        label: String,
        path: &Path,
        sources: Vec<PathBuf>,
        part: Option<SharedFolderPart>,
        inner: &[PathBuf],
    ) {
        self.found.push(FoundProblem {
            label,
            path: path.into(),
            sources,
            part,
            inner: inner.into(),
        });
    }
}

/// The subfolders that are problems, or hold some. The rest are groups of the folder's own cases.
fn problems_among<'a>(
    folder: &Folder,
    contents: &Contents<'a>,
    is_root: bool,
    has_no_cases: bool,
) -> Vec<&'a Folder> {
    let mut folders = contents.folders.clone();
    if folder.is_marked {
        folders.retain(|it| it.any(&|it| it.is_marked));
        return folders;
    }
    let names = contents.solution_names();
    let is_problem = |it: &Folder| {
        it.any(&|it| it.is_marked || !it.suites.is_empty())
            || it.has_solution()
            || names.contains(&*it.name())
            || it
                .children
                .iter()
                .any(|child| is_case_folder(child.name().as_bytes()))
    };
    let has_solution = contents
        .files
        .iter()
        .any(|(stem, file)| stem != "template" && solution_stem(name_of(file)).is_some());
    let are_direct = folders
        .iter()
        .all(|it| it.path.parent() == Some(&folder.path));
    let are_series = folders.len() > 1
        && folders
            .windows(2)
            .all(|two| in_one_series(&two[0].name(), &two[1].name()));
    let are_all = has_no_cases
        && (folders.iter().any(|it| it.has_cases() && is_problem(it))
            || (!has_solution && (is_root || are_direct || are_series)));
    folders.retain(|it| are_all || (it.has_cases() && is_problem(it)));
    folders
}

/// Sorts inputs such as `A_1.in` and `B_1.in` by the problem that each is named after, in lower case.
/// There are no parts if the inputs are one problem's.
fn shared_folder_parts(contents: &Contents, is_root: bool) -> BTreeMap<String, SharedFolderPart> {
    let names = contents.solution_names();
    let mut parts = BTreeMap::<_, SharedFolderPart>::new();
    for &input in contents
        .inputs
        .iter()
        .filter(|input| !is_one_of(name_of(input), "input.txt in.txt"))
    {
        let key = FileName::parse(name_of(input), None).map(|name| readable(&name.key()));
        let key = key.unwrap_or_else(|| readable(split_extension(name_of(input)).0));
        let lowercase = key.to_lowercase();
        let label = without_filler(&lowercase);
        let unnumbered = || {
            Some(
                label
                    .trim_end_matches(char::is_numeric)
                    .trim_end_matches(['-', '_', '.', ' ']),
            )
        };
        let name = prefixes(label)
            .find(|it| names.contains(it))
            .or_else(unnumbered);
        let Some(name) = name.filter(|it| {
            !it.is_empty()
                && !is_generic(it)
                && (!is_case_number(it) || (names.contains(it) && *it != label))
        }) else {
            return BTreeMap::new();
        };
        let written = key
            .get(lowercase.len() - label.len()..)
            .and_then(|rest| rest.get(..name.len()))
            .unwrap_or(name);
        let blank = || SharedFolderPart {
            name: written.into(),
            inputs: BTreeSet::new(),
        };
        parts
            .entry(name.to_owned())
            .or_insert_with(blank)
            .inputs
            .insert(input.clone());
    }
    let solved = Vec::from_iter(parts.keys().filter(|name| names.contains(name.as_str())));
    let has_sibling = |name: &str| {
        parts
            .keys()
            .map(String::as_str)
            .chain(names.iter().copied())
            .any(|other| in_one_series(name, other))
    };
    let are_problems = match solved[..] {
        [] => {
            is_root
                && names.is_empty()
                && !contents
                    .files
                    .iter()
                    .any(|(_, file)| solution_stem(name_of(file)).is_some())
                && parts.keys().all(|name| has_sibling(name))
        }
        [only] => {
            has_sibling(only)
                || contents
                    .folders
                    .iter()
                    .any(|it| in_one_series(only, &it.name()))
        }
        _ => true,
    };
    if are_problems { parts } else { BTreeMap::new() }
}
