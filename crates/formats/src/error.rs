//! Why a problem can't be loaded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use grader_files::TempFolder;
use grader_files::archive::ExtractError;
use grader_model::{Problem, some_of};

const LAYOUTS: &str = "Looked, in any letter case, for:
  1.in or 1.inp with 1.out, 1.ans, 1.ok, 1.expected or 1.sol (also 1.in.txt, name.in.1 and name.in1)
  input1.txt with output1.txt (also in1.txt, input.txt and sample-input-1.txt)
  input/ beside output/ (also in/ beside out/)
  01 with 01.a, or I.1 with O.1
  any of these in one zip
For other names, set [cases] in problem.toml.";

pub(crate) type Result<T, E = ProblemError> = std::result::Result<T, E>;

/// Something wrong with a problem's files. Each message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum ProblemError {
    /// A flag doesn't fit the problem. The text includes the remedy.
    #[error("{0}")]
    Flag(String),

    #[error("can't read {}: {cause}; check the path and its permissions", .0.display(), cause = .1)]
    Unreadable(PathBuf, io::Error),

    #[error("there is no {}; did you mean {}?", path.display(), near.display())]
    Misspelt { path: PathBuf, near: PathBuf },

    #[error("{}{}: {message}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    Settings {
        path: PathBuf,
        line: Option<usize>,
        message: String,
    },

    #[error("no cases in {}{}. {LAYOUTS}\nName the folder of cases with -p.", path.display(), holds(seen))]
    NoCases { path: PathBuf, seen: Vec<String> },

    #[error(
        "no cases in {} or in its folders cases, tests, test or data. {LAYOUTS}\n\
         Name the folder of cases with -p.",
        .0.display()
    )]
    NoDefault(PathBuf),

    #[error("no problem in or under {}. {LAYOUTS}\nName the folder that holds the problems with -p.", .0.display())]
    NoProblems(PathBuf),
    #[error("{} is not a case's input, a problem.toml or a zip. {LAYOUTS}", .0.display())]
    NotAnInput(PathBuf),

    #[error(
        "{} holds more than one problem: {}; choose one with {flags}, take them all with --all, or put a problem.toml \
         above them if they are parts of one problem", path.display(), some_of(problems)
    )]
    SeveralProblems {
        path: PathBuf,
        flags: &'static str,
        problems: Vec<String>,
    },

    #[error(
        "{} may hold more than one problem ({}), so no answer was replaced; choose one with -p, \
         or put a problem.toml there if it is one problem (an empty file will do)",
        path.display(), some_of(problems)
    )]
    PossiblySeveralProblems {
        path: PathBuf,
        problems: Vec<String>,
    },

    #[error(
        "{} belongs to {}, which grader doesn't read yet, so verdicts and marks would ignore its \
         {}; pass --bare-cases to judge the inputs and answers alone, or {}",
        .0.path.display(), .0.format, .0.ignored, .0.instead
    )]
    UnsupportedFormat(FormatMarker),

    #[error("{} holds more than one zip of cases: {}; choose one with -p", path.display(), some_of(zips))]
    SeveralZips { path: PathBuf, zips: Vec<String> },

    #[error(
        "{} has two answers, {} and {}; remove or rename one. {LAYOUTS}",
        input.display(), answers[0].display(), answers[1].display()
    )]
    TwoAnswers {
        input: PathBuf,
        answers: [PathBuf; 2],
    },

    #[error(
        "{} could be the answer to {} or to {}; remove or rename one. {LAYOUTS}",
        answer.display(), inputs[0].display(), inputs[1].display()
    )]
    TwoInputs {
        answer: PathBuf,
        inputs: [PathBuf; 2],
    },

    #[error(
        "{} and {} would both be the case `{name}`; remove or rename one",
        inputs[0].display(), inputs[1].display()
    )]
    SameName { name: String, inputs: [PathBuf; 2] },

    #[error("{} is named like the other answers but has no input; add the input, or remove this file", .0.display())]
    StrayAnswer(PathBuf),

    #[error("every name for the answer to {} is taken; rename that input", .0.display())]
    NoAnswerName(PathBuf),

    #[error("{} is a link that leads to no file; mend or remove it", .0.display())]
    BrokenLink(PathBuf),

    /// A file or folder breaks the rules of a package's format.
    #[error("{} {cause}", .0.display(), cause = .1)]
    Layout(PathBuf, String),

    #[error("no cases in {}, which belongs to a package: {layout}", path.display())]
    EmptyPackage { path: PathBuf, layout: &'static str },

    #[error("{} holds over {limit} files; name the folder of cases with -p", path.display())]
    TooManyFiles { path: PathBuf, limit: usize },

    #[error("cases can't be added to {}; unpack it first", .0.display())]
    AddingToZip(PathBuf),

    #[error("cases can't be added to {0}")]
    AddingToPackage(&'static str),

    #[error("can't unpack {}: {cause}", .0.display(), cause = .1)]
    Zip(PathBuf, ExtractError),

    /// An error among unpacked files, with the archive's path in place of the temporary one.
    #[error("{}", error.to_string().replace(&*unpacked.to_string_lossy(), &zip.to_string_lossy()))]
    InsideZip {
        zip: PathBuf,
        unpacked: PathBuf,
        error: Box<ProblemError>,
    },
}

/// A file that shows its cases to be in a format that isn't read.
#[derive(Debug)]
pub struct FormatMarker {
    pub(crate) path: PathBuf,
    pub(crate) format: &'static str,
    /// What judging the bare cases leaves out.
    pub(crate) ignored: &'static str,
    /// How to have the problem judged in full.
    pub(crate) instead: &'static str,
}

impl ProblemError {
    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unreadable(path.to_owned(), cause)
    }

    /// `cause` follows the path in a sentence, and ends with the remedy.
    pub(crate) fn layout(path: PathBuf, cause: impl Into<String>) -> Self {
        Self::Layout(path, cause.into())
    }

    /// An error in a settings file that lies on no single line.
    pub(crate) fn in_file(path: &Path, message: impl fmt::Display) -> Self {
        Self::on_line(path, None, message)
    }

    pub(crate) fn on_line(path: &Path, line: Option<usize>, message: impl fmt::Display) -> Self {
        let (path, message) = (path.to_owned(), message.to_string());
        Self::Settings {
            path,
            line,
            message,
        }
    }

    /// Names the problem's zip, if it has one, in place of the folder that it was unpacked into.
    pub(crate) fn for_problem(self, problem: &Problem) -> Self {
        match (&problem.zipped, &problem.unpacked) {
            (Some(zip), Some(unpacked)) => self.in_zip(&problem.shown(zip), unpacked),
            _ => self,
        }
    }

    pub(crate) fn in_zip(self, zip: &Path, unpacked: &TempFolder) -> Self {
        Self::InsideZip {
            zip: zip.to_owned(),
            unpacked: unpacked.folder.clone(),
            error: Box::new(self),
        }
    }

    pub(crate) fn is_lack_of_cases(&self) -> bool {
        match self {
            Self::InsideZip { error, .. } => error.is_lack_of_cases(),
            _ => matches!(self, Self::NoCases { .. } | Self::EmptyPackage { .. }),
        }
    }
}

/// The name in `known` that `word` most likely misspells.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name))
        .filter(|&(likeness, _)| likeness >= 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The notice that `names` were ignored, unless there are none.
pub(crate) fn ignored(names: &[String], why: &str) -> Option<String> {
    (!names.is_empty()).then(|| format!("ignored {}: {why}", some_of(names)))
}

fn holds(seen: &[String]) -> String {
    match seen {
        [] => String::new(),
        _ => format!(", which holds {}", some_of(seen)),
    }
}
