//! What a PROGRAM string names: a source, a folder, an executable, a script or a command.

pub(crate) mod arguments;
mod cargo_binary;
mod target;
mod workspace;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

pub(crate) use cargo_binary::{CargoBinary, as_cargo_binary};
use grader_files::{from_current_folder, near_name};
use grader_model::{PackagedProgram, Problem, ProblemProgram, ProgramSource, Purpose};
pub(crate) use target::{SpecKind, first_bytes, shebang};
pub(crate) use workspace::whole_workspace;

use crate::{BuildError, Language, Languages, toolchain, view};

const SHELL_OPERATORS: [&str; 6] = ["|", "<", ">", "&&", "||", ";"];

/// A program as the user or the problem names it, before it is built.
#[derive(Clone, Debug)]
pub struct ProgramSpec {
    pub(crate) target: SpecKind,
    pub(crate) args: Vec<OsString>,
    /// The canonical folder where relative paths in the string start.
    pub(crate) base: PathBuf,
    /// The program is the problem's own, so it may see the other programs in its folder.
    pub(crate) of_problem: bool,
    /// The program solves the problem, so it gets a package's included files.
    pub(crate) is_solution: bool,
    /// The program is one of the problem's known solutions, which may have any name.
    pub(crate) is_known: bool,
    /// What problem.toml changes in a built-in language applies to the program.
    pub(crate) uses_overrides: bool,
    /// Present if the program is built by a package's rules.
    pub(crate) packaged: Option<PackagedProgram>,
    /// Present once a package's rules have decided where the program starts.
    pub(crate) entry_point: Option<EntryPoint>,
    /// The file or subfolder of a folder in which its entry point is to be looked for.
    pub(crate) start: Option<PathBuf>,
    /// What messages call the program's folder, if that isn't its path.
    pub(crate) shown_as: Option<PathBuf>,
    /// The [base](Purpose::base) of `exact_purpose`, which decides all but what checks need.
    pub(crate) purpose: Purpose,
    pub(crate) exact_purpose: Purpose,
    pub(crate) debug: Option<DebugBuild>,
}

/// A build with sanitizers and assertions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugBuild {
    /// The program as its author runs it: with warnings, and without `ONLINE_JUDGE`.
    Local,
    /// The very code that was judged, to find where it crashed.
    AsJudged,
}

/// Where a folder's program starts, which would otherwise be guessed. Paths are absolute.
#[derive(Clone, Debug)]
pub(crate) struct EntryPoint {
    pub file: PathBuf,
    /// Sources that must be compiled, whether or not the entry point names them.
    pub required: Vec<PathBuf>,
    /// Java's main class.
    pub class: Option<String>,
    /// The files that problem.toml includes.
    pub included: Vec<PathBuf>,
    /// Further folders in which headers or modules are looked for.
    pub search_folders: Vec<PathBuf>,
}

impl ProgramSpec {
    pub(crate) fn solution(target: SpecKind, args: Vec<OsString>, base: PathBuf) -> Self {
        Self {
            target,
            args,
            base,
            of_problem: false,
            is_solution: true,
            is_known: false,
            uses_overrides: true,
            packaged: None,
            entry_point: None,
            shown_as: None,
            start: None,
            purpose: Purpose::Program,
            exact_purpose: Purpose::Program,
            debug: None,
        }
    }

    /// Reads a PROGRAM string whose relative paths start at `base`.
    pub fn parse(
        text: &OsStr,
        base: &Path,
        language: Option<&str>,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        let base = (base.canonicalize()).map_err(|cause| BuildError::unreadable(base, cause))?;
        let language = language.map(|name| languages.named(name)).transpose()?;
        let mut words = split_words(text, &base)?;
        let first = words.remove(0);
        let path = base.join(&first);
        let bare = !first.as_bytes().contains(&b'/');
        let is_command = bare && (!words.is_empty() || !path.exists());
        let tool = first.to_str().and_then(|name| languages.tool(name));
        let target = if (is_command && first == "grader") || view::is_grader(&path) {
            SpecKind::Grader
        } else if is_command && (tool.is_some() || toolchain::on_path(&first).next().is_some()) {
            SpecKind::Tool(first)
        } else if !path.exists() {
            return Err(not_found(text, &first, &base));
        } else if is_installed_tool(&path, languages) {
            SpecKind::Tool(path.into())
        } else {
            SpecKind::of_path(&path, Path::new(&first), language, languages)?
        };
        if language.is_some() && matches!(target, SpecKind::Tool(_) | SpecKind::Grader) {
            let fault = "is a command, so --language has nothing to apply to";
            return Err(bad_string(text, fault, "leave it out"));
        }
        if let SpecKind::Tool(tool) = &target
            && let Some(language) = languages.run_by(tool)
            && let Some(source) = words.first().filter(|word| language.owns(word.as_ref()))
            && !base.join(source).exists()
        {
            return Err(not_found(source, source, &base));
        }
        Ok(Self::solution(target, words, base))
    }

    /// The same program, as Cargo must be given it if it is a part of a package or a workspace.
    pub(crate) fn in_cargo_project(mut self, languages: &Languages) -> Self {
        self.target = as_cargo_binary(&self.target, languages).unwrap_or(self.target);
        self.target = whole_workspace(&self.target, languages).unwrap_or(self.target);
        self
    }

    /// A program that the problem names.
    pub fn own(
        program: &ProblemProgram,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        let spec = match &program.source {
            ProgramSource::Written(text) => {
                Self::parse(text.as_ref(), &problem.folder, None, languages)
            }
            ProgramSource::Given(text) => Self::parse(text, Path::new("."), None, languages),
            ProgramSource::Packaged(packaged) => Self::packaged(packaged, problem, languages),
        };
        let spec = spec.map(|spec| match spec.packaged {
            Some(_) => spec,
            None => spec.in_cargo_project(languages),
        });
        spec.map(Self::of_problem).map_err(|error| match error {
            BuildError::NotInstalled { .. } => error,
            _ => {
                let mut why = error.explanation();
                why.cause = format!("{}: {}", program.origin, why.cause);
                BuildError::Usage(why)
            }
        })
    }

    /// One of the problem's `solutions`.
    pub fn listed(
        program: &ProblemProgram,
        problem: &Problem,
        languages: &Languages,
    ) -> Result<Self, BuildError> {
        let outputs = match &program.source {
            ProgramSource::Written(text) => {
                Self::of_outputs(&problem.folder.join(text), problem, languages)
            }
            ProgramSource::Given(text) => Self::of_outputs(text.as_ref(), problem, languages),
            ProgramSource::Packaged(_) => None,
        };
        if let Some(outputs) = outputs {
            return Ok(outputs);
        }
        Ok(Self {
            of_problem: false,
            ..Self::own(program, problem, languages)?.solving()
        })
    }

    /// Has a folder's program start from this file of it, or from one in this subfolder.
    pub fn starting_at(self, start: Option<&Path>) -> Self {
        Self {
            start: start.map(Into::into),
            ..self
        }
    }

    /// Marks the program as the problem's own, such as its checker.
    pub fn of_problem(self) -> Self {
        Self {
            of_problem: true,
            is_solution: false,
            uses_overrides: false,
            ..self
        }
    }

    /// Marks one of the problem's own programs as its reference.
    pub fn solving(self) -> Self {
        Self {
            is_solution: true,
            uses_overrides: true,
            ..self
        }
    }

    /// Marks a solution as one of those that the problem keeps to check its cases.
    pub fn known(self) -> Self {
        Self {
            is_known: true,
            ..self
        }
    }

    /// Whether the program is the problem's, so that the rules for what students hand in don't bind it.
    pub(crate) fn is_the_problems_own(&self) -> bool {
        self.of_problem || self.is_known || self.packaged.is_some()
    }

    /// The source file or the folder that the program is built from, if it is built.
    pub fn source_path(&self) -> Option<&Path> {
        self.target.path().filter(|_| {
            matches!(
                self.target,
                SpecKind::Source { .. } | SpecKind::Folder { .. }
            )
        })
    }

    /// The same program, built from a copy of its own folder's files in the canonical `folder`.
    pub fn moved_to(&self, folder: &Path) -> Self {
        let (mut moved, own) = (self.clone(), self.own_folder());
        if let SpecKind::Source { file: path, .. } | SpecKind::Folder { folder: path, .. } =
            &mut moved.target
        {
            *path = folder
                .iter()
                .chain(path.strip_prefix(own).unwrap_or(path))
                .collect();
            if let Some(packaged) = &mut moved.packaged {
                packaged.path.clone_from(path);
            }
        }
        moved.shown_as(from_current_folder(own))
    }

    /// Shows the program's own folder as `folder` in every message.
    pub fn shown_as(self, folder: &Path) -> Self {
        Self {
            shown_as: Some(folder.into()),
            ..self
        }
    }

    pub fn for_debugging(self, debug: DebugBuild) -> Self {
        Self {
            debug: Some(debug),
            ..self
        }
    }

    pub fn is_solution(&self) -> bool {
        self.is_solution
    }

    /// The same solution, to be built for `purpose`.
    pub fn for_purpose(&self, purpose: Purpose) -> Self {
        Self {
            purpose: purpose.base(),
            exact_purpose: purpose,
            ..self.clone()
        }
    }

    /// The program as the user knows it: its path, or its command.
    pub fn display_name(&self) -> String {
        let binary = self.target.language().and_then(|it| it.binary.as_ref());
        let first = match &self.target {
            _ if let Some(binary) = binary => &binary.source,
            SpecKind::Tool(name) => Path::new(name),
            target => target.path().unwrap_or("grader".as_ref()),
        };
        let mut name = match (&self.shown_as, first.strip_prefix(self.own_folder())) {
            (Some(folder), Ok(inside)) => PathBuf::from_iter(folder.iter().chain(inside)),
            _ => from_current_folder(first).into(),
        };
        if name == Path::new("") {
            name.push(".");
        }
        let words = [&[name.into()], &self.args[..]].concat();
        words.join(OsStr::new(" ")).to_string_lossy().into_owned()
    }

    /// `language` with the settings that apply to this program.
    pub(crate) fn settings_of(&self, language: &Language) -> Language {
        let language = match self.uses_overrides {
            true => language.clone(),
            false => language.without_overrides(),
        };
        match self.debug {
            Some(DebugBuild::Local) => language.for_debugging(),
            _ => language,
        }
    }

    pub fn args(&self) -> &[OsString] {
        &self.args
    }

    /// The canonical files and folders that the string names.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let named = self.argument_paths().flat_map(|path| path.canonicalize());
        (self.target.path().map(Into::into).into_iter().chain(named)).collect()
    }

    /// The existing paths among the arguments, with their links unresolved.
    pub(crate) fn argument_paths(&self) -> impl Iterator<Item = PathBuf> {
        let named = (self.args.iter()).flat_map(|word| arguments::paths_in(word, &self.base));
        named.map(|found| found.path)
    }

    /// Whether PATH has the compiler or interpreter of the program's language, if that is known
    /// yet.
    pub fn has_toolchain(&self, languages: &Languages) -> bool {
        let Some(language) = self.target.language() else {
            return true;
        };
        let name = language.first_command().tool();
        let tool = name.to_str().and_then(|name| languages.tool(name));
        tool.is_none_or(|(_, tool)| {
            (tool.names.iter()).any(|name| toolchain::on_path(name.as_ref()).next().is_some())
        })
    }

    /// The folder whose files are the program's own.
    pub fn own_folder(&self) -> &Path {
        match &self.target {
            SpecKind::Folder { folder, .. } => folder,
            SpecKind::Source { file, .. } => file.parent().unwrap_or(file),
            SpecKind::Executable(file) | SpecKind::Script { file, .. } if self.args.is_empty() => {
                file.parent().unwrap_or(file)
            }
            _ => &self.base,
        }
    }
}

/// The words of a PROGRAM string, of which there is at least one. An existing path is never split.
fn split_words(text: &OsStr, base: &Path) -> Result<Vec<OsString>, BuildError> {
    if !text.is_empty() && base.join(text).exists() {
        return Ok(vec![text.to_owned()]);
    }
    let Some(words) = shlex::bytes::split(text.as_bytes()) else {
        return Err(bad_string(text, "has an unclosed quote", "close it"));
    };
    if words.is_empty() {
        let remedy = "name a source file, an executable or a command";
        return Err(bad_string(text, "is empty", remedy));
    }
    let is_unquoted = |word: &&str| {
        (text.as_bytes().split(|&byte| byte == b' ')).any(|part| part == word.as_bytes())
    };
    if words.len() > 1
        && let Some(operator) = SHELL_OPERATORS.into_iter().find(is_unquoted)
        && words.iter().any(|word| word == operator.as_bytes())
    {
        return Err(bad_string(
            text,
            &format!("has `{operator}`, but no shell reads it"),
            "cases arrive on standard input by themselves, and for anything more write \"sh -c '...'\"",
        ));
    }
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

fn bad_string(text: &OsStr, fault: &str, remedy: &str) -> BuildError {
    BuildError::usage(format!("the program `{}` {fault}", text.display()), remedy)
}

/// Whether `path` is a tool such as `.venv/bin/python`, and not a solution that is called `./go`.
fn is_installed_tool(path: &Path, languages: &Languages) -> bool {
    let name = path.file_name().and_then(OsStr::to_str);
    path.parent().is_some_and(|folder| folder.ends_with("bin"))
        && name.is_some_and(|name| languages.tool(name).is_some())
}

fn not_found(text: &OsStr, first: &OsStr, base: &Path) -> BuildError {
    let near = |wanted: &OsStr| near_name(wanted.as_ref(), base);
    let remedy = match near(text).or_else(|| near(first)) {
        Some(near) => format!("did you mean {}?", near.display()),
        None => "name a source file, a project folder, an executable or a command on PATH".into(),
    };
    let cause = format!("can't find `{}` from {}", text.display(), base.display());
    BuildError::usage(cause, remedy)
}
