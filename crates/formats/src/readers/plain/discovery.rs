//! Finds the cases in a folder.

use std::collections::{HashMap, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grader_files::is_one_of;
use grader_model::{Case, LimitSettings, NamedFiles, Rules};

use super::new_answers::NewAnswers;
use super::pairing::{self, FilePairs, ListedFile, Pair};
use super::private::private_paths;
use super::sidecars::Sidecars;
use super::sides;
use crate::error::{ProblemError, Result, ignored};
use crate::scan::kinds::is_case_folder;
use crate::scan::listing::{Listing, Location, sorted_names};
use crate::scan::names::{Naming, case_order, fold_case, has_digit, readable};
use crate::settings::ProblemToml;
use crate::settings::groups::CaseFolder;
use crate::unit::UnitTests;

/// The cases under a location's root, in or out of its scope. Errors and notices keep to the scope.
#[derive(Default)]
pub(crate) struct Discovery {
    /// The problem's name, if the suite has one.
    pub name: Option<String>,
    /// The cases, in natural order with samples first. Each one's `group` is an index into `folders`.
    pub cases: Vec<Case>,
    pub folders: Vec<CaseFolder>,
    pub private: Vec<PathBuf>,
    pub notices: Vec<String>,
    /// The rules of the cases that have their own, by the case's name.
    pub rules: HashMap<Arc<str>, Rules>,
    /// The mark from which the points of failed cases are taken, if marks aren't added up.
    pub deducted_from: Option<f64>,
    /// Files besides problem.toml that settings were read from.
    pub settings_files: Vec<PathBuf>,
    /// Whether some case has arguments, a shell line or an exit code.
    pub has_commands: bool,
    pub unit: Option<UnitTests>,
    /// The limits that the suite sets, which problem.toml may replace.
    pub limits: LimitSettings,
    /// The paths of a new case's input and answer, if the suite fixes them.
    pub case_patterns: Option<[String; 2]>,
}

impl Discovery {
    pub(crate) fn has_cases_in(&self, location: &Location) -> bool {
        (self.cases.iter()).any(|case| location.covers(case.path()))
    }

    /// Adds cases that a settings file lists, after the others. A slash in a name puts the case in a
    /// group, and a name that is taken is an error in the file that defines the case.
    pub(crate) fn add(
        &mut self,
        root: &Path,
        cases: impl IntoIterator<Item = (Case, Rules)>,
    ) -> Result<()> {
        let mut names = HashSet::<Arc<str>>::from_iter(self.cases.iter().map(|it| it.name.clone()));
        let known = self.folders.iter().map(|folder| folder.name.clone());
        let mut folders = HashMap::<String, usize>::from_iter(known.zip(0..));
        for (mut case, rules) in cases {
            if !names.insert(case.name.clone()) {
                let why = format!("two cases are named `{}`; rename one", case.name);
                return Err(ProblemError::in_file(&root.join(case.path()), why));
            }
            let name = case.name.rsplit_once('/').map_or("", |(group, _)| group);
            case.group = Some(*folders.entry(name.to_owned()).or_insert_with(|| {
                let (name, path) = (name.to_owned(), name.into());
                self.folders.push(CaseFolder { name, path });
                self.folders.len() - 1
            }));
            if rules != Rules::default() {
                self.rules.insert(case.name.clone(), rules);
            }
            self.cases.push(case);
        }
        Ok(())
    }

    /// Keeps the cases at these sorted indices, and the folders that hold them.
    pub(crate) fn retain(&mut self, kept: &[usize]) {
        self.cases = Vec::from_iter(kept.iter().map(|&index| self.cases[index].clone()));
        let mut folders = Vec::new();
        let mut moved = HashMap::new();
        for group in self.cases.iter_mut().filter_map(|case| case.group.as_mut()) {
            *group = *moved.entry(*group).or_insert_with(|| {
                folders.push(self.folders[*group].clone());
                folders.len() - 1
            });
        }
        self.folders = folders;
    }
}

/// Finds and pairs the cases. If the root `is_problem`, their names may start one folder down.
/// With `bare_cases`, only inputs and answers are read.
pub(crate) fn discover(
    listing: &Listing,
    location: &Location,
    files: &NamedFiles,
    settings: &ProblemToml,
    is_problem: bool,
    bare_cases: bool,
) -> Result<Discovery> {
    let places = sides::places(listing);
    let (mut listed, special) = pairing::case_files(listing, &places, location)?;
    let mut sidecars = Sidecars::find(listing, &places, &mut listed);
    let hidden_sidecars = sidecars.entries();
    if bare_cases {
        sidecars = Sidecars::default();
    }
    sidecars.add_commands_as_inputs(&mut listed);
    let FilePairs {
        mut pairs,
        mut strays,
    } = FilePairs::of(&listed, location)?;
    let case_files = (pairs.iter()).flat_map(|pair| pair.answer.into_iter().chain([pair.input]));
    let entries = case_files
        .chain(strays.iter().copied())
        .map(ListedFile::position);
    let private = private_paths(listing, &places, entries.chain(hidden_sidecars));

    if settings.output_only == Some(true) {
        // A folder of outputs with no inputs is someone's submission.
        let with_cases = HashSet::<_>::from_iter(
            pairs
                .iter()
                .flat_map(|pair| pair.answer.into_iter().chain([pair.input]))
                .map(|file| file.position().0),
        );
        strays.retain(|stray| with_cases.contains(&stray.position().0));
    }
    let scratch = sorted_names(remove_scratch_files(&mut pairs, files, location));
    let strays = sorted_names(check_strays(&strays, &pairs, location)?);
    let notices = [
        ignored(&sorted_names(special), "not a regular file"),
        ignored(&scratch, "named like an input, but unlike the other cases"),
        ignored(&strays, "named like an answer, but with no input"),
    ];

    let cases_root = if is_problem { cases_root(&pairs) } else { None };
    let (cases, folders) = build_cases(&pairs, listing, location, cases_root)?;
    let mut found = Discovery {
        cases,
        folders,
        private,
        notices: notices.into_iter().flatten().collect(),
        ..Discovery::default()
    };
    sidecars.attach(&pairs, &mut found, &location.root)?;
    found
        .cases
        .sort_by_cached_key(|case| case_order(&case.name));
    check_names(&found.cases, location)?;
    Ok(found)
}

/// Removes what is only named like an input, such as `input-format.txt` beside `1.in`, or the
/// `input.txt` that a solution was last tried on. Alone, or asked for by name, it is a case.
fn remove_scratch_files(
    pairs: &mut Vec<Pair<'_>>,
    files: &NamedFiles,
    location: &Location,
) -> Vec<PathBuf> {
    let is_loose = |input: &ListedFile<'_>| match input.name.layout {
        Naming::Word => true,
        Naming::Folder => !input.place.mirrored,
        Naming::Extension | Naming::Number => false,
    };
    let is_named_file = |input: &ListedFile<'_>| {
        input.folder_index == 0 && files.input.iter().any(|name| input.entry.name == **name)
    };
    let has_scratch_name =
        |input: &ListedFile| is_one_of(input.entry.name.as_bytes(), "input.txt in.txt");
    let is_sure = |pair: &Pair<'_>| {
        !is_named_file(pair.input)
            && (!is_loose(pair.input)
                || (pair.answer.is_some() && !has_scratch_name(pair.input))
                || has_digit(pair.input.path().as_os_str().as_bytes()))
    };
    let mut sure_layouts = Vec::new();
    for pair in pairs.iter() {
        if !sure_layouts.contains(&pair.input.name.layout) && is_sure(pair) {
            sure_layouts.push(pair.input.name.layout);
        }
    }
    if sure_layouts.is_empty() {
        return Vec::new();
    }
    pairs
        .extract_if(.., |Pair { input, .. }| {
            (is_named_file(input) || !sure_layouts.contains(&input.name.layout))
                && input.path() != location.scope
        })
        .map(|pair| pair.input.path())
        .filter(|path| location.covers(path))
        .collect()
}

/// Returns the answers in scope that have no input. One that is named like a case is an error.
fn check_strays(
    strays: &[&ListedFile<'_>],
    pairs: &[Pair<'_>],
    location: &Location,
) -> Result<Vec<PathBuf>> {
    let strays = Vec::from_iter(strays.iter().filter(|stray| location.covers(&stray.path())));
    if strays.is_empty() {
        return Ok(Vec::new());
    }
    let known: HashSet<_> = pairs.iter().flat_map(|pair| patterns(pair.input)).collect();
    let is_like_a_case = |stray: &ListedFile| patterns(stray).any(|it| known.contains(&it));
    let lost = strays.iter().filter(|stray| is_like_a_case(stray));
    match lost.map(|stray| location.root.join(stray.path())).min() {
        Some(path) => Err(ProblemError::StrayAnswer(path)),
        None => Ok(strays.iter().map(|stray| stray.path()).collect()),
    }
}

/// Cuts a name at its first number, so that `test3` is like `test12`, and `07-wide` like
/// `01-small`.
fn patterns(file: &ListedFile<'_>) -> impl Iterator<Item = Vec<u8>> {
    let keys = [Some(file.name.key()), file.name.wordless_key()];
    keys.into_iter().flatten().map(|mut key| {
        if let Some(digit) = key.iter().position(u8::is_ascii_digit) {
            let goes_on = !key[digit..].iter().all(u8::is_ascii_digit);
            key.truncate(digit);
            key.extend([b'0', u8::from(goes_on)]);
        }
        fold_case(key)
    })
}

/// The one folder such as `tests` or `data` that holds every case, if there is one.
fn cases_root<'a>(pairs: &[Pair<'a>]) -> Option<&'a Path> {
    let top = pairs.first()?.input.folder.path.iter().next()?;
    let holds = |pair: &Pair<'_>| pair.input.folder.path.starts_with(top);
    (is_case_folder(top.as_bytes()) && pairs.iter().all(holds)).then(|| Path::new(top))
}

/// Makes one case of each pair, in the same order.
fn build_cases(
    pairs: &[Pair<'_>],
    listing: &Listing,
    location: &Location,
    cases_root: Option<&Path>,
) -> Result<(Vec<Case>, Vec<CaseFolder>)> {
    let from_cases_root = |path: &Path| {
        let below = cases_root.and_then(|root| path.strip_prefix(root).ok());
        readable(below.unwrap_or(path).as_os_str().as_bytes())
    };
    let mut new_answers = None;
    let mut folders = Vec::new();
    let mut seen = HashMap::new();
    let mut cases = Vec::with_capacity(pairs.len());
    for &Pair { input, answer } in pairs {
        let (index, prefix) = seen.entry(input.folder_index).or_insert_with(|| {
            folders.push(CaseFolder {
                name: from_cases_root(&input.place.group),
                path: input.folder.path.clone(),
            });
            (folders.len() - 1, from_cases_root(&input.folder.path))
        });

        let slash = if prefix.is_empty() { "" } else { "/" };
        let answer_path = match answer {
            Some(answer) => answer.path(),
            None => new_answers
                .get_or_insert_with(|| NewAnswers::new(listing, pairs))
                .reserve(input)
                .ok_or_else(|| ProblemError::NoAnswerName(location.root.join(input.path())))?,
        };
        let name = [prefix, slash, &readable(&input.name.key())].concat();
        cases.push(Case {
            group: Some(*index),
            ..Case::new(&name, &input.path(), &answer_path, answer.is_some())
        });
    }
    Ok((cases, folders))
}

/// Refuses two of the sorted cases that have one name, if either is in scope.
fn check_names(cases: &[Case], location: &Location) -> Result<()> {
    let clash = cases.windows(2).find(|two| {
        two[0].name == two[1].name && two.iter().any(|case| location.covers(case.path()))
    });
    match clash {
        Some([a, b]) => Err(ProblemError::SameName {
            name: a.name.to_string(),
            inputs: [a, b].map(|case| location.root.join(case.path())),
        }),
        _ => Ok(()),
    }
}
