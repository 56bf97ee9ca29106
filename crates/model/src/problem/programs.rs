//! The programs that belong to a problem, as it names them.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Case, LimitSettings, Problem};

#[derive(Clone, Debug, PartialEq)]
pub struct ProblemProgram {
    pub source: ProgramSource,
    /// Where the problem names the program, for messages: "`checker` in a/problem.toml".
    pub origin: String,
}

impl ProblemProgram {
    /// A program from the command line. `flag` is the name of the option, without its dashes.
    pub fn given(flag: impl fmt::Display, text: &OsStr) -> Self {
        Self {
            source: ProgramSource::Given(text.into()),
            origin: format!("--{flag}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramSource {
    /// A PROGRAM string, whose relative paths start at the problem's folder.
    Written(String),
    /// A PROGRAM string from the command line.
    Given(OsString),
    Packaged(PackagedProgram),
}

/// A file or folder of a foreign package, which is built by that format's rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackagedProgram {
    /// The absolute path.
    pub path: PathBuf,
    /// The language in the package's own words, such as `python3` or `cpp.g++17`.
    pub language: Option<String>,
    pub entry_point: Option<String>,
    /// The absolute paths of further files, which are put beside `path`.
    pub other_files: Vec<PathBuf>,
    /// Further arguments for a C or C++ compiler.
    pub compiler_flags: Vec<String>,
}

/// A program that says whether an input is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Validator {
    pub program: ProblemProgram,
    /// The validator's key in [`Rules::validator_args`](super::Rules).
    pub name: String,
    pub valid: ValidExit,
}

/// The exit codes by which a validator accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValidExit {
    ZeroOr42,
    Zero,
    FortyTwo,
}

/// A checker or an interactor.
#[derive(Clone, Debug, PartialEq)]
pub struct Checker {
    pub program: ProblemProgram,
    pub protocol: Protocol,
    pub scale: Scale,
    /// The limits set for this program. Unset ones take the judge's defaults.
    pub limits: LimitSettings,
    /// Arguments in place of the protocol's, in which [`Checker::PLACEHOLDERS`] stand for the files.
    pub args: Option<Vec<String>>,
    /// Whether an interactor's standard output is made unbuffered.
    pub is_unbuffered: bool,
}

impl Checker {
    /// What stands for the input, the output and the answer in `args`.
    pub const PLACEHOLDERS: [&str; 3] = ["{input_file}", "{output_file}", "{answer_file}"];

    /// A checker that is called as its protocol says, under the judge's default limits.
    pub fn new(program: ProblemProgram, protocol: Protocol, scale: Scale) -> Self {
        Self {
            program,
            protocol,
            scale,
            limits: LimitSettings::default(),
            args: None,
            is_unbuffered: false,
        }
    }
}

/// How a checker or an interactor is called, and how it gives its decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
    #[serde(alias = "hustoj")]
    Boj,
    Oj,
    Dmoj,
    Coci,
    Peg,
}

/// The unit of the score that a checker reports, where its protocol has none. Saved results
/// depend on this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    #[default]
    Fraction,
    Percent,
    Points,
    /// The problem has no partial credit, so a score is no part of the decision.
    #[serde(skip)]
    PassFail,
    /// The number is taken as it is, and not even zero is a rejection.
    #[serde(skip)]
    Raw,
}

/// The protocols of a problem's checker and interactor. With neither, outputs are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Protocols {
    pub checker: Option<Protocol>,
    pub interactor: Option<Protocol>,
}

impl Protocols {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

impl Problem {
    pub fn protocols(&self) -> Protocols {
        Protocols {
            checker: self.checkers.first().map(|each| each.protocol),
            interactor: self.interactor.as_ref().map(|each| each.protocol),
        }
    }

    pub fn all_checkers(&self) -> impl Iterator<Item = &Checker> {
        self.interactor.iter().chain(&self.checkers)
    }

    /// An interactor with no checker, or one of several passes, has answers of a kind of its own.
    pub fn takes_answers_from_reference(&self) -> bool {
        self.passes.get() == 1 && (self.interactor.is_none() || !self.checkers.is_empty())
    }

    /// The cases that can't be judged until they have an answer. A checker may need none at all.
    pub fn unanswered(&self, has_reference: bool) -> impl Iterator<Item = &Case> {
        let mut all = self.all_cases();
        let needs_answers = self.takes_answers_from_reference()
            && (self.checkers.is_empty()
                || has_reference
                || all.any(|case| case.expected.stdout.stored().is_some()));
        let is_unanswered = move |case: &&Case| needs_answers && !case.has_answer();
        self.cases.iter().filter(is_unanswered)
    }

    pub fn own_programs(&self) -> impl Iterator<Item = &ProblemProgram> {
        let validators = self.validators.iter().map(|validator| &validator.program);
        let checkers = self.all_checkers().map(|checker| &checker.program);
        let others = self.reference.iter().chain(&self.generator);
        let of_cases = self.case_generators.iter().map(|it| &it.program);
        others.chain(validators).chain(checkers).chain(of_cases)
    }
}

impl Protocol {
    pub const ALL: [Self; 8] = [
        Self::Testlib,
        Self::Kattis,
        Self::Cms,
        Self::Boj,
        Self::Oj,
        Self::Dmoj,
        Self::Coci,
        Self::Peg,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
            Self::Boj => "boj",
            Self::Oj => "oj",
            Self::Dmoj => "dmoj",
            Self::Coci => "coci",
            Self::Peg => "peg",
        }
    }

    /// Lists the names of the protocols that can be used, for a message.
    pub fn choices(for_interactor: bool) -> String {
        let fitting = Self::ALL
            .into_iter()
            .filter(|each| !for_interactor || each.can_interact());
        Vec::from_iter(fitting.map(Self::name)).join(", ")
    }

    pub fn can_interact(self) -> bool {
        !matches!(self, Self::Boj | Self::Oj | Self::Peg)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
