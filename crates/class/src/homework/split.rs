//! Divides one student's files among the problems of a homework.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use grader_build::Languages;
use grader_engine::Source;
use grader_files::to_utf8;
use grader_model::{NotRun, Problem, names_file, some_of};

use super::names::Name;

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The names by which one problem's work is recognised.
pub(super) struct PartNames {
    label: String,
    names: Vec<Name>,
    /// The file that the problem asks for by name, if it asks for any.
    wanted: Option<PathBuf>,
    takes_any_files: bool,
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
    pub(super) fn of(label: &str, problem: &Problem) -> Self {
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
        }
    }

    /// How a file or a folder of this name fits, and by which of its words.
    fn fit(&self, name: &Name, is_file: bool) -> Option<(Fit, Range<usize>)> {
        let wanted = self.wanted.as_deref().filter(|_| is_file).map(stem);
        let fit = |own: &Name, best| {
            name.find(own)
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

    /// The claims of a problem that fit best.
    fn chosen(&self, part: usize) -> Vec<&Claim> {
        let own = Vec::from_iter(self.claims.iter().filter(|claim| claim.part == part));
        let best = own.first().map(|claim| claim.fit);
        own.into_iter()
            .filter(|claim| Some(claim.fit) == best)
            .collect()
    }

    /// What to judge for one problem.
    pub(super) fn source(mut self, part: usize) -> Source {
        let chosen = self.chosen(part);
        let Some(&first) = chosen.first() else {
            return Source::Missing(NotRun::NoProgram(self.why_missing()));
        };
        let is_copy = |other: &&Claim| {
            other.path == first.path
                || self
                    .files
                    .get(&other.path)
                    .is_some_and(|it| Some(it) == self.files.get(&first.path))
        };
        if first.fit == Fit::Doubtful || !chosen.iter().all(is_copy) {
            let names = Vec::from_iter(
                chosen
                    .iter()
                    .map(|claim| self.wrapper.join(&claim.path).display().to_string()),
            );
            let doubt = match &names[..] {
                [only] => format!("it is unclear whether {only} is meant for it"),
                _ => format!("it is unclear which of {} is meant for it", some_of(&names)),
            };
            return Source::Missing(NotRun::JudgeError(format!(
                "{doubt}; rename or remove files in the hand-in, or set the mark in overrides.csv"
            )));
        }
        let path = first.path.clone();
        if !self.files.contains_key(&path) {
            let inside = |(file, content): (PathBuf, _)| {
                Some((file.strip_prefix(&path).ok()?.to_owned(), content))
            };
            return Source::Files(self.files.into_iter().filter_map(inside).collect());
        }
        self.drop_other_work(&path);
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

    /// Drops the other attempts and the other problems' work, unless the program at `own` names them.
    fn drop_other_work(&mut self, own: &Path) {
        let is_claimed = |file: &Path| {
            self.claims
                .iter()
                .any(|claim| !claim.path.as_os_str().is_empty() && file.starts_with(&claim.path))
        };
        let mut others = Files::from_iter(
            self.files
                .extract_if(.., |file, _| file != own && is_claimed(file)),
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

    fn why_missing(&self) -> String {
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
                "{} {} named after none of the problems ({})",
                some_of(&spare),
                if spare.len() == 1 { "is" } else { "are" },
                some_of(&labels)
            ),
        }
    }
}

/// Whether `code` has the stem of `file` as a word.
fn mentions(code: &str, file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| stem == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is judged for q1 and for q2. A file is given as `NAME` or `NAME=CONTENT`, and q2 may ask for `entry`.
    fn split(files: &str, wrapper: &str, entry: Option<&str>) -> [String; 2] {
        let mut problems = ["q1", "q2"].map(|name| Problem::blank(name.into(), name.into()));
        problems[1].submission_rules.entry = entry.map(Into::into);
        let parts = problems.map(|problem| PartNames::of(&problem.name, &problem));
        let file = |text: &str| {
            let (name, content) = text.split_once('=').unwrap_or((text, ""));
            (name.into(), content.into())
        };
        let languages = Languages::built_in();
        let list = |files: Files| {
            Vec::from_iter(files.keys().map(|it| it.display().to_string())).join(",")
        };
        [0, 1].map(|part| {
            match Split::new(
                &parts,
                &languages,
                files.split(',').map(file).collect(),
                wrapper.as_ref(),
            )
            .source(part)
            {
                Source::FileAmong(file, files) => format!("{} in {}", file.display(), list(files)),
                Source::Files(files) => list(files),
                Source::Missing(NotRun::JudgeError(_)) => "doubt".into(),
                Source::Missing(why) => why.reason().into(),
                _ => unreachable!(),
            }
        })
    }

    #[test]
    fn each_problem_gets_its_own_file_or_folder() {
        const NONE: &str = "nothing was handed in for it";
        for (files, expected) in [
            (
                "Q1.py,hw3_q2.py,data.txt",
                ["Q1.py in Q1.py,data.txt", "hw3_q2.py in data.txt,hw3_q2.py"],
            ),
            (
                "q1.py,q1_old.py=x,q2 (1).py,q2.py",
                ["q1.py in q1.py", "q2 (1).py in q2 (1).py"],
            ),
            (
                "q1.py,q2.py=import q1",
                ["q1.py in q1.py", "q2.py in q1.py,q2.py"],
            ),
            (
                "Q1/main.c,Q1/list.h,hw/q2/src/Main.java",
                ["list.h,main.c", "src/Main.java"],
            ),
            (
                "q1.py=import util,util.py,q2.pdf",
                ["q1.py in q1.py,q2.pdf,util.py", NONE],
            ),
            (
                "q1.py,second.py",
                [
                    "q1.py in q1.py,second.py",
                    "second.py is named after none of the problems (q1, q2)",
                ],
            ),
        ] {
            assert_eq!(split(files, "", None), expected, "{files}");
        }
        assert_eq!(split("main.py", "hw3/q2", None), [NONE, "main.py"]);
        assert_eq!(
            split("q1.py,Stats (1).py", "", Some("stats.py")),
            ["q1.py in q1.py", "stats.py"]
        );
        assert_eq!(split("q1/main.py", "", Some("main.py"))[0], "main.py");
    }

    #[test]
    fn a_doubt_is_never_settled_by_a_guess() {
        for files in [
            "q2.py=a,q2 (1).py=b",
            "q2.py=a,q2.cpp=b",
            "q1_q2.py",
            "q2.py,q2/main.py",
            "q1/q1.py,q1/q2.py",
            "q2_a.py=a,q2_b.py=b",
        ] {
            assert_eq!(split(files, "", None)[1], "doubt", "{files}");
        }
    }
}
