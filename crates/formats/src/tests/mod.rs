//! Loads problems from real folders and zips.

mod case_tables;
mod checks;
mod choosing;
mod classroom;
mod cms;
mod defaults;
mod dmoj;
mod filter;
mod finding;
mod gradescope_diff;
mod icpc;
mod icpc_scoring;
mod includes;
mod layouts;
mod limits;
mod locating;
mod marks;
mod patterns;
mod privacy;
mod scoring;
mod settings;
mod shared_cases;
mod sidecars;
mod unit_folders;
mod unit_listing;
mod unsupported;
mod vpl;
mod zips;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use grader_model::{Answer, Content, Credit, ExpectedExit, FileSet, Problem};
use tempfile::TempDir;

use crate::{LoadOptions, ProblemError, load_problem};

const ELF: &[u8] = b"\x7FELF\x02\x01\x01\0";

struct Fixture {
    _owner: TempDir,
    root: PathBuf,
}

impl Fixture {
    /// Makes each of the space-separated files, empty.
    fn of(files: &str) -> Self {
        let owner = tempfile::tempdir().unwrap();
        let fixture = Self {
            root: owner.path().canonicalize().unwrap(),
            _owner: owner,
        };
        files
            .split_whitespace()
            .fold(fixture, |fixture, file| fixture.with(file, ""))
    }

    fn with(self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn toml(self, text: &str) -> Self {
        self.with("problem.toml", text)
    }

    fn link(self, name: &str, target: &str) -> Self {
        symlink(target, self.root.join(name)).unwrap();
        self
    }

    fn options(&self, path: &str) -> LoadOptions {
        LoadOptions {
            path: Some(self.root.join(path)),
            ..LoadOptions::default()
        }
    }

    /// Loads as if the fixture's root were the current folder.
    fn load_here(&self, options: &LoadOptions) -> Result<Problem, ProblemError> {
        crate::load::load_from(&self.root, options)
    }

    fn load(&self, path: &str) -> Problem {
        load_problem(&self.options(path)).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn refuses(&self, path: &str, words: &str) {
        let error = load_problem(&self.options(path)).unwrap_err();
        let message = error
            .to_string()
            .replace(&format!("{}/", self.root.display()), "");
        assert!(message.contains(words), "no {words:?} in: {message}");
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap().display().to_string()
    }

    /// `name=answer` for each case, with `?` for none.
    fn pairs(&self, path: &str) -> String {
        let problem = self.load(path);
        let pairs = problem.cases.iter().map(|case| {
            assert!(problem.case_path(case).is_file());
            let answer = problem.answer_path(case).map(|path| self.relative(&path));
            format!("{}={}", &*case.name, answer.as_deref().unwrap_or("?"))
        });
        Vec::from_iter(pairs).join(" ")
    }
}

/// What a case gives a program and expects of it, in one line. Parts that it lacks are left out.
fn describe(problem: &Problem, name: &str) -> String {
    let case = problem
        .all_cases()
        .find(|case| *case.name == *name)
        .unwrap();
    let content = |content: &Content| match content {
        Content::File(path) => path
            .strip_prefix(&problem.root)
            .unwrap_or(path)
            .display()
            .to_string(),
        Content::Inline(bytes) => format!("'{}'", bytes.escape_ascii()),
    };
    let files = |files: &FileSet| match files {
        FileSet::None => String::new(),
        FileSet::Folder(folder) => format!("{}/*", folder.display()),
        FileSet::Listed(files) => {
            Vec::from_iter(files.iter().map(|(name, _)| name.display().to_string())).join(",")
        }
    };
    let (input, expected) = (&case.input, &case.expected);
    let parts = [
        ("args", input.args.join("|")),
        ("run", input.shell.as_deref().unwrap_or_default().into()),
        ("in", content(&input.stdin).replace("''", "")),
        ("files", files(&input.files)),
        (
            "out",
            match &expected.stdout {
                Answer::Stored(stored) => content(stored),
                Answer::Missing(_) => "?".into(),
                Answer::Ignored => String::new(),
            },
        ),
        (
            "err",
            expected.stderr.as_ref().map(content).unwrap_or_default(),
        ),
        (
            "exit",
            match expected.exit {
                ExpectedExit::Success => String::new(),
                stated => stated.code().map_or("any".into(), |code| code.to_string()),
            },
        ),
        ("writes", files(&expected.files)),
    ];
    let present = parts.iter().filter(|(_, value)| !value.is_empty());
    Vec::from_iter(present.map(|(part, value)| format!("{part}={value}"))).join(" ")
}

fn names(problem: &Problem) -> String {
    Vec::from_iter(problem.cases.iter().map(|case| &*case.name)).join(" ")
}

#[track_caller]
fn assert_notice(problem: &Problem, words: &str) {
    let notices = &problem.notices;
    assert!(
        notices.len() == 1 && notices[0].contains(words),
        "{notices:?}"
    );
}

/// The points of a program that earns `credit` on the cases named in `special`, and passes the rest.
fn points_with(problem: &Problem, special: &str, credit: Credit) -> f64 {
    let is_special = |index: usize| {
        special
            .split(' ')
            .any(|name| *name == *problem.cases[index].name)
    };
    problem
        .score(|index| {
            Some(if is_special(index) {
                credit
            } else {
                Credit::Full
            })
        })
        .points
}

fn points_failing(problem: &Problem, failed: &str) -> f64 {
    points_with(problem, failed, Credit::Nothing)
}
