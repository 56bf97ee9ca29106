//! Tells what kind of program a path is.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use grader_files::is_native;

use crate::sources::entry;
use crate::{BuildError, Language, Languages};

/// What the first word of a PROGRAM names. Paths are canonical, except a tool's.
#[derive(Clone, Debug)]
pub(crate) enum SpecKind {
    Source {
        file: PathBuf,
        language: Box<Language>,
    },
    /// A folder, whose language is told from its files unless one was asked for.
    Folder {
        folder: PathBuf,
        language: Option<Box<Language>>,
    },
    Executable(PathBuf),
    /// A file with a `#!` line, and that line's words.
    Script {
        file: PathBuf,
        interpreter: Vec<OsString>,
    },
    /// A name to look for on PATH, or the path of a known tool.
    Tool(OsString),
    /// A folder, an archive or a file that holds the outputs of an output-only problem.
    Outputs(PathBuf),
    /// The running executable.
    Grader,
}

impl SpecKind {
    pub(crate) fn folder(folder: &Path, language: Option<Language>) -> Self {
        let (folder, language) = (folder.into(), language.map(Box::new));
        Self::Folder { folder, language }
    }

    pub(crate) fn language(&self) -> Option<&Language> {
        match self {
            Self::Source { language, .. } => Some(language),
            Self::Folder { language, .. } => language.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Source { file, .. } | Self::Executable(file) | Self::Script { file, .. } => {
                Some(file)
            }
            Self::Folder { folder, .. } => Some(folder),
            Self::Outputs(path) => Some(path),
            Self::Tool(_) | Self::Grader => None,
        }
    }

    /// What the file or folder at `path` is. The user wrote it as `shown`.
    pub(super) fn of_path(
        path: &Path,
        shown: &Path,
        asked: Option<&Language>,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        let unreadable = |cause| BuildError::unreadable(shown, cause);
        let refuse = |fault: &str, remedy: &str| {
            let cause = format!("{} {fault}", shown.display());
            Err(BuildError::usage(cause, remedy))
        };
        let file = path.canonicalize().map_err(unreadable)?;
        let metadata = fs::metadata(&file).map_err(unreadable)?;
        if metadata.is_dir() {
            return Ok(Self::folder(&file, asked.cloned()));
        }
        if !metadata.is_file() {
            return refuse("is not a regular file", "save the program as one");
        }
        if let Some(project) = languages.iter().find(|it| it.is_manifest(&file)) {
            let language = asked.unwrap_or(project).clone();
            return Ok(Self::folder(file.parent().unwrap_or(&file), Some(language)));
        }
        let start = first_bytes(&file).map_err(unreadable)?;
        let interpreter = shebang(&start);
        let by_shebang = (interpreter.as_ref())
            .and_then(|words| languages.run_by(&words[0]))
            .filter(|language| language.owns(path));
        let by_extension = || languages.of_source(path);
        let executable = metadata.permissions().mode() & 0o111 != 0;
        match (asked.or(by_shebang).or_else(by_extension), interpreter) {
            _ if is_native(&start) && executable => Ok(Self::Executable(file)),
            _ if is_native(&start) => refuse(
                "is not executable",
                &format!("run chmod +x {}", shown.display()),
            ),
            (Some(language), _) if language.is_project() => refuse(
                &format!("is a file, but `{}` builds a folder", language.name),
                "name the folder",
            ),
            (Some(language), _) => Ok(Self::Source {
                file,
                language: Box::new(entry::by_content(language, path, asked, languages)?),
            }),
            (None, Some(interpreter)) => Ok(Self::Script { file, interpreter }),
            (None, None) => {
                let known = languages.iter().filter_map(|it| it.extensions.first());
                let known = BTreeSet::from_iter(known.map(|extension| format!(".{extension}")));
                let known = Vec::from_iter(known).join(" ");
                refuse(
                    &format!("is neither an executable nor a source in a known language ({known})"),
                    "pass --language, or give the whole command that runs it, in quotes",
                )
            }
        }
    }
}

/// Enough of a file to tell an executable or a `#!` line.
pub(crate) fn first_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(file)?.take(256).read_to_end(&mut start)?;
    Ok(start)
}

/// The words of a `#!` line, less any `/usr/bin/env`.
pub(crate) fn shebang(start: &[u8]) -> Option<Vec<OsString>> {
    let mut lines = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n');
    let words = lines.next()?.split(u8::is_ascii_whitespace);
    let words = words.filter(|word| !word.is_empty());
    let words = words.skip_while(|word| word.ends_with(b"/env") || word == b"-S");
    let words = Vec::from_iter(words.map(|word| OsStr::from_bytes(word).to_owned()));
    (!words.is_empty()).then_some(words)
}
