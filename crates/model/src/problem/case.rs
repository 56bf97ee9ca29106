//! One case: what goes into a run, and what must come out of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Check, Comparison, Step, UnitBuild, UnitTest};

/// One thing that a submission is judged on. Paths start at the problem's `root`.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The name is unique within a problem. A file's case is named by its path with no extension.
    pub name: Arc<str>,
    /// The file that makes the case, if that isn't its standard input.
    pub defined_in: Option<Box<Path>>,
    pub kind: CaseKind,
    pub input: Input,
    pub expected: Expected,
    /// An index into the problem's groups.
    pub group: Option<usize>,
    /// The further groups that the case counts in. Only `group` decides its limits and its secrecy.
    pub also_in: Box<[usize]>,
    /// An index into the problem's rules.
    pub rules: usize,
    /// The case's position among all of a package's cases, by which the package scores it.
    pub index: usize,
    /// What the case is worth. Without this, it takes an equal share of its group's other points.
    pub points: Option<f64>,
    /// Whether the case is kept out of students' feedback. Without this, its group decides.
    pub hidden: Option<bool>,
    /// What a student who fails the case is told.
    pub hint: Option<Arc<str>>,
}

/// How a case is judged.
#[derive(Clone, Debug, Default)]
pub enum CaseKind {
    /// The program is run on the input, and must produce what is expected.
    #[default]
    Run,
    /// The program runs on a pseudo-terminal, where its input is typed and standard error is part of
    /// its output. What it prints before it waits for the last of several lines may be left out.
    Typed,
    /// The input's shell line is run on the submission's files, and builds whatever it needs.
    Command,
    /// One of the teacher's unit tests is run on the submission.
    UnitTest(Arc<UnitTest>),
    /// The submission's code, or its use of memory, is examined.
    Check(Arc<Check>),
    /// The program is run on a pseudo-terminal, and must follow these steps.
    Dialogue(Arc<[Step]>),
}

/// What a submission is built for. Each purpose that a problem's cases have gets a build of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    #[default]
    Program,
    /// Nothing is built, and shell lines get the files as they are.
    Files,
    UnitTests(UnitBuild),
    /// The program is built to be run under Valgrind.
    Memory,
    /// Checks get the files, less the settings by which a student could switch a linter off.
    Lint,
}

impl Purpose {
    /// The purpose that this one is a variant of, whose included files and shell lines it has.
    pub fn base(self) -> Self {
        match self {
            Self::Memory => Self::Program,
            Self::Lint => Self::Files,
            other => other,
        }
    }
}

/// The bytes of an input or of an expected output.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File(Box<Path>),
    Inline(Arc<[u8]>),
}

/// Files in a program's working folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileSet {
    #[default]
    None,
    /// The files in this folder.
    Folder(Box<Path>),
    /// Each file's path in the working folder, and its content. A path that ends in `/` is an empty folder.
    Listed(Arc<[(PathBuf, Content)]>),
}

/// What a program is given.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub args: Box<[String]>,
    /// A shell line that is run in place of the program.
    pub shell: Option<Box<str>>,
    pub stdin: Content,
    /// These are copied, writable, into the working folder.
    pub files: FileSet,
}

/// What a program must produce.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expected {
    pub stdout: Answer,
    /// Other outputs that are right too. Only a typed case has any.
    pub alternatives: Box<[Alternative]>,
    /// Standard error is ignored if this is absent.
    pub stderr: Option<Content>,
    pub exit: ExpectedExit,
    /// These must be in the working folder afterwards.
    pub files: FileSet,
}

/// The expected standard output.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Answer {
    Stored(Content),
    /// The reference must supply it. It belongs in this file, or else where the case is defined.
    Missing(Option<Box<Path>>),
    /// Any output will do.
    #[default]
    Ignored,
}

/// An answer that has a comparison of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    pub answer: Content,
    pub comparison: Comparison,
}

/// How a program must end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ExpectedExit {
    /// The case states no exit code, so it must be 0.
    #[default]
    Success,
    Code(i32),
    /// Any exit code will do, but not death by a signal.
    AnyCode,
    /// This code passes whatever was printed, and any other passes if the output is right.
    Suffices(i32),
    /// Even a crash will do.
    Any,
}

impl Case {
    /// A case of standard input and standard output, in no group and under the common rules.
    pub fn new(name: &str, input: &Path, answer: &Path, has_answer: bool) -> Self {
        let mut case = Self {
            name: name.into(),
            ..Self::default()
        };
        case.input.stdin = Content::File(input.into());
        case.expected.stdout = match has_answer {
            true => Answer::Stored(Content::File(answer.into())),
            false => Answer::Missing(Some(answer.into())),
        };
        case
    }

    /// A case that `file` lists, which as yet has no input and expects only exit code 0.
    pub fn listed(name: &str, file: &Path) -> Self {
        Self {
            name: name.into(),
            defined_in: Some(file.into()),
            ..Self::default()
        }
    }

    /// The file that makes the case.
    pub fn path(&self) -> &Path {
        let stated = self.defined_in.as_deref();
        stated.or(self.input.stdin.path()).unwrap_or(Path::new(""))
    }

    /// Every group that the case counts in.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.group.iter().chain(&self.also_in).copied()
    }

    /// Whether the case can be judged without the reference.
    pub fn has_answer(&self) -> bool {
        !matches!(self.expected.stdout, Answer::Missing(_))
    }

    /// Whether repeating the case by hand takes more than giving the program its input.
    pub fn is_more_than_an_input(&self) -> bool {
        let input = &self.input;
        (self.kind.has_outputs() || matches!(self.kind, CaseKind::Dialogue(_)))
            && (!input.args.is_empty() || input.shell.is_some() || !input.files.is_empty())
    }

    pub fn purpose(&self) -> Purpose {
        match self.kind {
            CaseKind::Run | CaseKind::Typed | CaseKind::Dialogue(_) => Purpose::Program,
            CaseKind::Command => Purpose::Files,
            CaseKind::UnitTest(ref test) => Purpose::UnitTests(test.build),
            CaseKind::Check(ref check) => check.purpose(),
        }
    }

    /// The files and folders that the case's inputs and expected outputs come from, or belong in.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (input, expected) = (&self.input, &self.expected);
        let stderr = expected.stderr.as_ref().and_then(Content::path);
        let defined_in = self.defined_in.as_deref();
        let texts = [
            defined_in,
            input.stdin.path(),
            expected.stdout.path(),
            stderr,
        ];
        let files = input.files.paths().chain(expected.files.paths());
        texts.into_iter().flatten().chain(files)
    }
}

impl CaseKind {
    /// Whether the case's points come on top of those that the other cases share.
    pub fn adds_to_total(&self) -> bool {
        matches!(self, Self::Check(_))
    }

    /// Whether the case is one run, whose outputs the reference can supply.
    pub fn has_outputs(&self) -> bool {
        matches!(self, Self::Run | Self::Command)
    }
}

impl Content {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Inline(_) => None,
        }
    }

    pub fn inline(bytes: impl AsRef<[u8]>) -> Self {
        Self::Inline(bytes.as_ref().into())
    }
}

impl Default for Content {
    fn default() -> Self {
        Self::Inline(Arc::default())
    }
}

impl FileSet {
    pub fn is_empty(&self) -> bool {
        *self == Self::None
    }

    /// The files and folders that the set is read from.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (folder, listed) = match self {
            Self::None => (None, &[][..]),
            Self::Folder(folder) => (Some(&**folder), &[][..]),
            Self::Listed(files) => (None, &files[..]),
        };
        let listed = listed.iter().filter_map(|(_, content)| content.path());
        folder.into_iter().chain(listed)
    }
}

impl FromIterator<(PathBuf, Content)> for FileSet {
    fn from_iter<T: IntoIterator<Item = (PathBuf, Content)>>(files: T) -> Self {
        match Arc::<[_]>::from_iter(files) {
            files if files.is_empty() => Self::None,
            files => Self::Listed(files),
        }
    }
}

impl ExpectedExit {
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Success => Some(0),
            Self::Code(code) => Some(code),
            Self::AnyCode | Self::Suffices(_) | Self::Any => None,
        }
    }
}

impl Answer {
    pub fn stored(&self) -> Option<&Content> {
        match self {
            Self::Stored(content) => Some(content),
            _ => None,
        }
    }

    /// The file that the answer is in, or belongs in.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stored(content) => content.path(),
            Self::Missing(path) => path.as_deref(),
            Self::Ignored => None,
        }
    }
}

/// A package's test of its own validators. No solution is judged on it.
pub struct Example {
    pub case: Case,
    pub kind: ExampleKind,
    /// The output that the checker must accept or reject.
    pub output: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExampleKind {
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}
