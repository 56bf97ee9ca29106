//! The ways in which a PROGRAM can fail to become a program.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use grader_model::CompileError;

use crate::Language;
use crate::compile::LARGEST_BUILD;
use crate::user_paths::UserPaths;

/// Why a program can't be run. The variants go by whose fault that is, which decides the verdict.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The command line or a setting is wrong.
    Usage(Explanation),
    /// A folder holds no program, or none that stands out.
    NoProgram {
        folder: PathBuf,
        holds: String,
        remedy: &'static str,
    },
    /// The program itself is at fault.
    Compile(Box<CompileError>),
    /// The program's language isn't installed, or isn't a known one.
    NotInstalled {
        language: String,
        why: Explanation,
    },
    /// A toolchain, or a command in problem.toml, is broken.
    Toolchain(Explanation),
    Sandbox(#[from] oj_sandbox::Error),
    Cache {
        path: PathBuf,
        cause: io::Error,
    },
    Interrupted,
}

/// What went wrong, and what the user can do about it.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub cause: String,
    pub remedy: Option<String>,
}

impl Explanation {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            remedy: Some(remedy.into()),
        }
    }
}

impl From<String> for Explanation {
    fn from(cause: String) -> Self {
        Self {
            cause,
            remedy: None,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)?;
        (self.remedy.iter()).try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.explanation().fmt(f)
    }
}

impl BuildError {
    /// What went wrong, without the remedy.
    pub fn cause(&self) -> String {
        match self {
            Self::Usage(why) | Self::NotInstalled { why, .. } | Self::Toolchain(why) => {
                why.cause.clone()
            }
            Self::NoProgram { folder, holds, .. } => format!("{} holds {holds}", folder.display()),
            Self::Compile(error) => error.summary.clone(),
            Self::Sandbox(error) => format!("the sandbox failed: {error}"),
            Self::Cache { path, cause } => {
                format!("could not use the build cache {}: {cause}", path.display())
            }
            Self::Interrupted => "interrupted".into(),
        }
    }

    /// What the user can do about the error.
    pub fn remedy(&self) -> Option<&str> {
        match self {
            Self::Usage(why) | Self::NotInstalled { why, .. } | Self::Toolchain(why) => {
                why.remedy.as_deref()
            }
            Self::NoProgram { remedy, .. } => Some(remedy),
            Self::Sandbox(_) => Some("`grader doctor` shows what works here"),
            Self::Cache { .. } => Some("free some space there, or pass --no-cache"),
            Self::Compile(_) | Self::Interrupted => None,
        }
    }

    pub(crate) fn explanation(&self) -> Explanation {
        Explanation {
            cause: self.cause(),
            remedy: self.remedy().map(Into::into),
        }
    }

    /// The same mistake, as one in the `key` of a settings file.
    pub fn in_setting(self, key: &str, file: &Path) -> Self {
        let mut why = self.explanation();
        why.cause = format!("`{key}` in {}: {}", file.display(), why.cause);
        Self::Usage(why)
    }

    pub fn usage(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Usage(Explanation::new(cause, remedy))
    }

    pub(crate) fn toolchain(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Toolchain(Explanation::new(cause, remedy))
    }

    pub fn no_program(folder: &Path, holds: impl Into<String>, remedy: &'static str) -> Self {
        Self::NoProgram {
            folder: folder.into(),
            holds: holds.into(),
            remedy,
        }
    }

    pub(crate) fn too_large(folder: &Path) -> Self {
        let holds = format!("more than {LARGEST_BUILD} to build");
        Self::no_program(folder, holds, "move the program to a folder of its own")
    }

    /// A compile error that no compiler reported.
    pub(crate) fn rejected(summary: String) -> Self {
        Self::Compile(CompileError::without_log(summary).into())
    }

    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        let cause = format!("can't read {}: {cause}", path.display());
        Self::usage(cause, "check its name and permissions")
    }

    pub(crate) fn unknown_language(title: &str) -> Self {
        let cause = format!("{title} is not a language that grader knows");
        let why = Explanation::new(cause, "a problem.toml can add it under [languages]");
        let language = title.into();
        Self::NotInstalled { language, why }
    }

    /// Records the language that the failed build was in.
    pub(crate) fn in_language(mut self, built_as: &Language) -> Self {
        match &mut self {
            Self::NotInstalled { language, .. } => language.clone_from(&built_as.title),
            Self::Compile(error) => error.language = Some(built_as.name.clone()),
            _ => {}
        }
        self
    }

    pub(crate) fn with_user_paths(mut self, paths: &UserPaths) -> Self {
        match &mut self {
            Self::Usage(why) | Self::NotInstalled { why, .. } | Self::Toolchain(why) => {
                why.cause = paths.rewrite_str(&why.cause);
            }
            Self::Compile(error) => {
                let dropped = error.log_total - error.log.len() as u64;
                error.summary = paths.rewrite_str(&error.summary);
                error.log = paths.rewrite(&error.log).into_owned();
                error.log_total = error.log.len() as u64 + dropped;
            }
            _ => {}
        }
        self
    }
}
