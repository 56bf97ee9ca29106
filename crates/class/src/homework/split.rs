//! Divides one student's files among the problems of a homework.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use grader_build::Languages;
use grader_engine::Source;
use grader_files::{is_one_of, to_utf8};
use grader_model::{NotRun, Problem, names_file, some_of};

use super::names::Name;

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Words by which a name says that its file is not the answer, as in `test_q2.py` and `q2_old.py`.
const ASIDE: &str =
    "test tests tester old backup bak draft brute naive slow gen generator template starter";

/// The names by which one problem's work is recognised.
pub(super) struct PartNames {
    label: String,
    names: Vec<Name>,
    /// The file that the problem asks for by name, if it asks for any.
    wanted: Option<PathBuf>,
    takes_any_files: bool,
    /// Whether the student supplies the start of the program, as against a driver or unit tests.
    needs_main: bool,
}

/// How well a name fits a problem, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    WantedFile,
    Exact,
    /// The name holds the problem's, as `hw3_q2` does.
    Loose,
    /// The file fits several problems, or lies in another problem's folder.
    Doubtful,
}

/// A file or folder that may be the work on one problem.
struct Claim {
    part: usize,
    fit: Fit,
    path: PathBuf,
}

impl PartNames {
    pub(super) fn of(label: &str, problem: &Problem, languages: &Languages) -> Self {
        let rules = &problem.submission_rules;
        let is_included = |name: &Path| {
            rules
                .include
                .iter()
                .any(|file| names_file(name, &file.name))
        };
        let entry = rules.entry.iter().filter(|entry| !is_included(entry));
        let submitted = problem.unit.iter().flat_map(|suite| &suite.submitted);
        let folder = label.rsplit('/').next().unwrap_or(label);
        Self {
            label: label.into(),
            names: [label, folder, &problem.name].map(Name::new).into(),
            wanted: entry.chain(&rules.require).chain(submitted).next().cloned(),
            takes_any_files: problem.takes_any_files() && rules.include.is_empty(),
            needs_main: problem.unit.is_none()
                && !rules
                    .include
                    .iter()
                    .any(|file| languages.is_source(&file.name)),
        }
    }

    /// How a file or a folder of this name fits, and by which of its words.
    fn fit(&self, name: &Name, is_file: bool) -> Option<(Fit, Range<usize>)> {
        let wanted = self.wanted.as_deref().filter(|_| is_file).map(stem);
        let fit = |own: &Name, best| {
            name.find(own)
                .filter(|_| !name.has_any(ASIDE) || own.has_any(ASIDE))
                .map(|words| (if name.is(own) { best } else { Fit::Loose }, words))
        };
        let fits = wanted
            .iter()
            .filter_map(|own| fit(own, Fit::WantedFile))
            .chain(self.names.iter().filter_map(|own| fit(own, Fit::Exact)));
        fits.min_by_key(|(fit, words)| (*fit, Reverse(words.len())))
    }
}

fn stem(path: &Path) -> Name {
    Name::new(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// One hand-in, with what each problem claims of it.
pub(super) struct Split<'a> {
    parts: &'a [PartNames],
    languages: &'a Languages,
    files: Files,
    /// The folders that only wrapped the hand-in. They may still name a problem.
    wrapper: &'a Path,
    claims: Vec<Claim>,
}

impl<'a> Split<'a> {
    pub(super) fn new(
        parts: &'a [PartNames],
        languages: &'a Languages,
        files: Files,
        wrapper: &'a Path,
    ) -> Self {
        let mut split = Self {
            parts,
            languages,
            files,
            wrapper,
            claims: Vec::new(),
        };
        let inside = split.files.keys().flat_map(|file| split.claims_on(file));
        let mut claims = Vec::from_iter(inside);
        let folders = Vec::from_iter(
            wrapper
                .iter()
                .map(|name| Name::new(&name.to_string_lossy())),
        );
        if claims.iter().all(|claim| claim.fit >= Fit::Loose)
            && let Some([(part, fit)]) = folders
                .iter()
                .rev()
                .map(|name| split.best(name, false, None))
                .find(|it| !it.is_empty())
                .as_deref()
        {
            claims.push(Claim {
                part: *part,
                fit: *fit,
                path: PathBuf::new(),
            });
        }
        claims.sort_by(|a, b| (a.part, a.fit, &a.path).cmp(&(b.part, b.fit, &b.path)));
        claims.dedup_by(|a, b| (a.part, &a.path) == (b.part, &b.path));
        split.claims = claims;
        split
    }

    /// The problems that a name fits best, among those that take a file such as `file`.
    fn best(&self, name: &Name, is_file: bool, file: Option<&Path>) -> Vec<(usize, Fit)> {
        let takes = |part: &PartNames| {
            let is_wanted_kind = |file: &Path| {
                part.wanted
                    .as_ref()
                    .is_some_and(|it| it.extension() == file.extension())
            };
            file.is_none_or(|file| {
                part.takes_any_files || self.languages.is_source(file) || is_wanted_kind(file)
            })
        };
        let parts = self
            .parts
            .iter()
            .enumerate()
            .filter(|(_, part)| takes(part));
        let fits = Vec::from_iter(
            parts.filter_map(|(index, part)| Some((index, part.fit(name, is_file)?))),
        );
        // `merge_sort` is no `sort` where both are problems.
        let is_beaten = |(fit, words): &(Fit, Range<usize>)| {
            fits.iter().any(|(_, (other, theirs))| {
                other < fit
                    || (theirs.len() > words.len()
                        && theirs.start <= words.start
                        && words.end <= theirs.end)
            })
        };
        fits.iter()
            .filter(|(_, own)| !is_beaten(own))
            .map(|(index, (fit, _))| (*index, *fit))
            .collect()
    }

    /// The outermost folder that is named after one problem takes a file. Otherwise its own name decides.
    fn claims_on(&self, file: &Path) -> Vec<Claim> {
        let own = self.best(&stem(file), true, Some(file));
        let folders = Vec::from_iter(
            file.ancestors()
                .skip(1)
                .filter_map(|folder| Some((folder, folder.file_name()?))),
        );
        let owner = folders.into_iter().rev().find_map(|(folder, name)| {
            match self.best(&Name::new(&name.to_string_lossy()), false, Some(file))[..] {
                [(part, fit)] => Some(Claim {
                    part,
                    fit,
                    path: folder.into(),
                }),
                _ => None,
            }
        });
        let is_sure = owner.is_none() && own.len() == 1;
        // An entry such as `main.py` that lies in one problem's folder says nothing of the others.
        let counts = |&&(part, fit): &&(usize, Fit)| {
            owner.as_ref().is_none_or(|owner| {
                own.iter().all(|it| it.0 != owner.part) && part != owner.part && fit < Fit::Loose
            })
        };
        let of_name = own.iter().filter(counts).map(|&(part, fit)| Claim {
            part,
            fit: if is_sure { fit } else { Fit::Doubtful },
            path: file.into(),
        });
        let mut claims = Vec::from_iter(of_name);
        claims.extend(owner);
        claims
    }

    /// The claims of a problem that may be its program. Several mean a doubt, unless they are copies.
    fn chosen(&self, part: usize) -> Vec<&Claim> {
        let mut own = Vec::from_iter(self.claims.iter().filter(|claim| claim.part == part));
        let wanted = self.parts[part].wanted.is_some();
        let is_program = |claim: &&Claim| !self.is_helper(&claim.path, &own);
        let programs = Vec::from_iter(own.iter().copied().filter(is_program));
        let has_own_start = self.parts[part].needs_main && !wanted && !programs.is_empty();
        if has_own_start {
            own = programs;
        }
        // A file such as `q2_final.py` may well be meant in place of `q2.py`.
        let best = own.first().map(|claim| claim.fit);
        let competes = |claim: &Claim| {
            has_own_start && claim.fit == Fit::Loose && self.files.contains_key(&claim.path)
        };
        own.retain(|claim| Some(claim.fit) == best || competes(claim));
        own
    }

    /// Whether the file at `path` has no `main`, or another of a problem's `claims` uses it.
    fn is_helper(&self, path: &Path, claims: &[&Claim]) -> bool {
        let Some(content) = self.files.get(path) else {
            return false;
        };
        // `q2.cpp` beside `q2.py` is another attempt, even if it is unfinished.
        if claims
            .iter()
            .any(|claim| claim.path != path && claim.path.file_stem() == path.file_stem())
        {
            return false;
        }
        let mut others = claims.iter().filter(|claim| claim.path != path);
        (self.languages.is_source(path) && !self.languages.can_start(path, &to_utf8(content)))
            || others.any(|claim| {
                self.files
                    .get(&claim.path)
                    .is_some_and(|code| imports(&to_utf8(code), path))
            })
    }

    /// The sources that no problem claims, with their text.
    fn unclaimed_code(&self) -> impl Iterator<Item = (&PathBuf, Cow<'_, str>)> {
        let own = self
            .files
            .iter()
            .filter(|(file, _)| self.languages.is_code(file) && !self.is_claimed(file));
        own.map(|(file, content)| (file, to_utf8(content)))
    }

    fn is_claimed(&self, file: &Path) -> bool {
        self.claims
            .iter()
            .any(|claim| !claim.path.as_os_str().is_empty() && file.starts_with(&claim.path))
    }

    /// What to judge for one problem.
    pub(super) fn source(mut self, part: usize) -> Source {
        let chosen = self.chosen(part);
        let Some(&first) = chosen.first() else {
            return Source::Missing(NotRun::NoProgram(self.why_missing(part)));
        };
        let is_copy = |other: &&Claim| {
            other.path == first.path
                || self
                    .files
                    .get(&other.path)
                    .is_some_and(|it| Some(it) == self.files.get(&first.path))
        };
        // `q1_helper.py` may be only a module of a `main.py`.
        let is_module = first.fit == Fit::Loose
            && self.parts[part].needs_main
            && self.files.contains_key(&first.path)
            && self
                .unclaimed_code()
                .any(|(file, code)| !stem(file).has_any(ASIDE) && imports(&code, &first.path));
        if first.fit == Fit::Doubtful || is_module || !chosen.iter().all(is_copy) {
            let names = Vec::from_iter(
                chosen
                    .iter()
                    .map(|claim| self.wrapper.join(&claim.path).display().to_string()),
            );
            let doubt = match &names[..] {
                [only] => format!("it is unclear whether {only} is meant for it"),
                _ => format!("it is unclear which of {} is meant for it", some_of(&names)),
            };
            return Source::Missing(NotRun::JudgeError(doubt));
        }
        let path = first.path.clone();
        if !self.files.contains_key(&path) {
            if self.reaches_out_of(&path) {
                self.drop_other_work(&path, part);
                return Source::FileAmong(path, self.files);
            }
            let inside = |(file, content): (PathBuf, _)| {
                Some((file.strip_prefix(&path).ok()?.to_owned(), content))
            };
            return Source::Files(self.files.into_iter().filter_map(inside).collect());
        }
        self.drop_other_work(&path, part);
        let Some(wanted) = &self.parts[part].wanted else {
            return Source::FileAmong(path, self.files);
        };
        // The problem finds its file by name, and its tests may import it by that name.
        let mut name = path.with_file_name(wanted.file_name().unwrap_or_default());
        if name.extension().is_none() {
            name.set_extension(path.extension().unwrap_or_default());
        }
        if name
            .extension()
            .zip(path.extension())
            .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            && let Some(content) = self.files.remove(&path)
        {
            self.files.insert(name, content);
        }
        Source::Files(self.files)
    }

    /// Whether the code in `folder` imports a source that lies outside every problem's folder.
    fn reaches_out_of(&self, folder: &Path) -> bool {
        let inside = Vec::from_iter(
            self.files
                .iter()
                .filter(|(file, _)| file.starts_with(folder) && self.languages.is_code(file)),
        );
        let is_used = |outer: &PathBuf| {
            inside
                .iter()
                .all(|(file, _)| file.file_name() != outer.file_name())
                && inside
                    .iter()
                    .any(|(_, code)| imports(&to_utf8(code), outer))
        };
        self.unclaimed_code()
            .any(|(file, _)| !file.starts_with(folder) && is_used(file))
    }

    /// Drops the other attempts and the other problems' work, unless the program at `own` names them.
    fn drop_other_work(&mut self, own: &Path, part: usize) {
        let is_own_module = |file: &Path, content: &[u8]| {
            self.claims
                .iter()
                .any(|claim| claim.part == part && claim.path == file)
                && self.parts[part].needs_main
                && !self.languages.can_start(file, &to_utf8(content))
        };
        let is_other = |(file, content): &(&PathBuf, &Vec<u8>)| {
            let is_aside = self.languages.is_source(file) && stem(file).has_any(ASIDE);
            !file.starts_with(own)
                && (self.is_claimed(file) || is_aside)
                && !is_own_module(file, content)
        };
        let names = Vec::from_iter(
            self.files
                .iter()
                .filter(is_other)
                .map(|(file, _)| file.clone()),
        );
        let mut others = Files::from_iter(
            names
                .iter()
                .filter_map(|name| self.files.remove_entry(name)),
        );
        let mut pending = Vec::from_iter(
            self.files
                .keys()
                .filter(|file| self.languages.is_code(file))
                .cloned(),
        );
        while let Some(file) = pending.pop() {
            let code = to_utf8(&self.files[&file]).into_owned();
            for (other, content) in Vec::from_iter(others.extract_if(.., |other, _| {
                other.file_stem() != own.file_stem() && mentions(&code, other)
            })) {
                pending.push(other.clone());
                self.files.insert(other, content);
            }
        }
    }

    fn why_missing(&self, part: usize) -> String {
        let is_named = |file: &&PathBuf| {
            !self.languages.is_source(file) && self.parts[part].fit(&stem(file), true).is_some()
        };
        if let Some(file) = self.files.keys().find(is_named) {
            return format!("{} is no source in a known language", file.display());
        }
        let code = Vec::from_iter(
            self.files
                .iter()
                .filter(|(file, _)| self.languages.is_source(file))
                .map(|(file, content)| (file, to_utf8(content))),
        );
        let is_spare = |file: &&PathBuf| {
            self.claims
                .iter()
                .all(|claim| !file.starts_with(&claim.path))
                && code
                    .iter()
                    .all(|(other, text)| other == file || !mentions(text, file))
        };
        let spare = Vec::from_iter(
            code.iter()
                .map(|(file, _)| *file)
                .filter(is_spare)
                .map(|file| file.display()),
        );
        let labels = Vec::from_iter(self.parts.iter().map(|part| &part.label));
        match &spare[..] {
            [] => "nothing was handed in for it".into(),
            _ => format!(
                "{} {} the work on none of the problems ({}), going by the name",
                some_of(&spare),
                if spare.len() == 1 { "is" } else { "are" },
                some_of(&labels)
            ),
        }
    }
}

/// Whether a line of `code` that imports or includes something names `file`.
fn imports(code: &str, file: &Path) -> bool {
    let is_import = |line: &&str| {
        line.split(|c: char| !c.is_alphanumeric())
            .any(|word| is_one_of(word, "import include require mod"))
    };
    code.lines()
        .filter(is_import)
        .any(|line| mentions(line, file))
}

/// Whether `code` has the stem of `file` as a word.
fn mentions(code: &str, file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| stem == word)
}
