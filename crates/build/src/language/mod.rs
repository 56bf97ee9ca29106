//! What the table says of one language or tool.

mod table;
pub(crate) mod template;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use grader_files::stays_inside;
use grader_model::{LanguageSettings, deserialize_size, deserialize_time};
use oj_sandbox::Bytes;
use serde::Deserialize;
pub use table::Languages;
use template::Template;

use crate::compile::warm::WarmBuild;
use crate::pattern::TableRegex;
use crate::spec::CargoBinary;

/// How programs in one language are recognised, built and run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub title: String,
    pub extensions: Vec<String>,
    /// The time limit that problem.toml gives this language in place of the problem's.
    #[serde(skip)]
    pub time: Option<Duration>,
    /// The memory limit that problem.toml gives this language in place of the problem's.
    #[serde(skip)]
    pub memory: Option<Bytes>,
    /// How a program flushes its output, for a hint.
    pub flush: Option<String>,
    pub(crate) aliases: Vec<String>,
    /// Only a package's own programs can be in this language.
    pub(crate) packages_only: bool,
    /// Extensions of further text files that sources include.
    pub(crate) headers: Vec<String>,
    /// Whether a table with `extensions` and `run` replaces the language whole. Such tables predate it.
    pub(crate) is_replaceable: bool,
    /// A folder with one of these files is a project in this language.
    pub(crate) manifests: Vec<String>,
    /// Files next to a source that change its meaning.
    pub(crate) beside: Vec<String>,
    pub(crate) build: Option<Template>,
    pub(crate) run: Template,
    /// A script of ours that the built-in build command starts.
    pub(crate) build_script: Option<BuildScript>,
    pub(crate) debug: DebugSettings,
    /// Whether `debug` is in force.
    #[serde(skip)]
    pub(crate) is_debug: bool,
    /// Tools that the commands start in turn.
    pub(crate) tools: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    #[serde(deserialize_with = "deserialize_time")]
    pub(crate) build_time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    pub(crate) build_memory: Option<Bytes>,
    pub(crate) assembly: Assembly,
    /// How the built-in build command is sped up.
    pub(crate) warm_build: Option<WarmBuild>,
    /// An option for the runtime that shortens a brief run.
    pub(crate) quick_start: Option<String>,
    /// Matches a source that is a program's entry point.
    pub(crate) entry: Option<TableRegex>,
    /// Each pattern captures the name of a file or module that a source uses.
    pub(crate) references: Vec<TableRegex>,
    /// Matches code or a variable that changes where modules are looked for.
    pub(crate) search_path: Option<TableRegex>,
    /// Captures the encoding that a source declares for itself.
    pub(crate) declared_encoding: Option<TableRegex>,
    /// Captures the line of standard error that names an uncaught exception.
    pub(crate) exception: Option<TableRegex>,
    /// Matches an exception that comes of the code itself, and that no input could cause.
    pub(crate) code_error: Option<TableRegex>,
    /// Text that comes with a real exception, and not with a like line that a program prints.
    pub(crate) trace: Option<String>,
    /// What the runtime prints as it dies for want of heap.
    pub(crate) out_of_memory: Vec<String>,
    /// How the exception for a read past the end of the input starts.
    pub(crate) end_of_input: Option<String>,
    /// A program that prints "hello", to tell a broken toolchain from a broken source.
    pub(crate) hello: Option<String>,
    /// A program that tells a broken driver from a broken source. languages.toml describes it.
    pub(crate) probe: Option<String>,
    /// The one package to build, in a Cargo workspace.
    #[serde(skip)]
    pub(crate) member: Option<String>,
    /// The one binary to build, in a Cargo package.
    #[serde(skip)]
    pub(crate) binary: Option<CargoBinary>,
    /// The language as it is built in, if problem.toml has a table for it.
    #[serde(skip)]
    pub(crate) built_in: Option<Box<Language>>,
}

/// What `--debug` changes in a language's built-in commands.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DebugSettings {
    build: Option<Template>,
    run: Option<Template>,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BuildScript {
    Dotnet,
}

impl BuildScript {
    /// The script's name in a build's working folder.
    pub(crate) const FILE: &str = ".build.sh";

    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Dotnet => include_str!("dotnet.sh"),
        }
    }
}

/// How the files of a program are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Assembly {
    /// The entry point names the rest.
    #[default]
    Imported,
    /// Every source but other entry points is compiled, and all are linked.
    Linked,
    /// The sources in the entry point's own folder are compiled together.
    Package,
    Java,
    Cargo,
    Make,
    /// A package's own `build` script makes its `run` script.
    Scripts,
}

/// A compiler, an interpreter or a build tool. languages.toml describes the fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tool {
    pub names: Vec<String>,
    /// The package that has the tool in Debian and Ubuntu.
    pub package: Option<String>,
    /// A tool whose own copy of this one must be used, once that tool is.
    pub comes_with: Option<String>,
    pub locate: Option<String>,
    /// The command that tells the tool's version, if that isn't `--version`.
    pub version: Option<String>,
    pub locate_from_root: bool,
    /// Whether the executable lies in its prefix itself, and not in a `bin` folder.
    pub lies_in_prefix: bool,
    pub pattern: Option<TableRegex>,
    /// What the tool needs from its prefix beyond the usual folders.
    pub folders: Vec<String>,
    options: String,
    defaults: Vec<DefaultOption>,
    pub env: BTreeMap<String, String>,
}

/// An option that would clash with some of the user's, and so yields to them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct DefaultOption {
    option: String,
    unless: TableRegex,
}

impl Tool {
    pub(crate) fn has_options(&self) -> bool {
        !self.options.is_empty() || !self.defaults.is_empty()
    }

    /// The options that go ahead of the words that the user has `given`.
    pub(crate) fn options_before(&self, given: &[&OsStr]) -> Vec<OsString> {
        let mut options = template::split(&self.options);
        for DefaultOption { option, unless } in &self.defaults {
            if !(given.iter()).any(|word| unless.is_match(&word.to_string_lossy())) {
                options.push(option.into());
            }
        }
        options
    }
}

impl Language {
    /// The file that starts a program whose assembly is [`Assembly::Scripts`].
    pub(crate) const RUN_SCRIPT: &str = "run";

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.name]);
        names.any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Applies a table from the problem.toml in `folder`.
    fn apply(&mut self, settings: &LanguageSettings, folder: &Path) {
        if let Some(extensions) = &settings.extensions {
            let undotted = extensions.iter().map(|e| e.trim_start_matches('.').into());
            self.extensions = undotted.collect();
        }
        if let Some(build) = &settings.build {
            self.build = Some(Template::of_problem(build, folder));
        }
        if let Some(run) = &settings.run {
            self.run = Template::of_problem(run, folder);
        }
        self.env.extend(settings.env.clone().unwrap_or_default());
        (self.time, self.memory) = (settings.time, settings.memory);
        self.build_time = settings.build_time.or(self.build_time);
        self.build_memory = settings.build_memory.or(self.build_memory);
    }

    /// Whether the language is built in and problem.toml has a table for it.
    pub(crate) fn has_overrides(&self) -> bool {
        self.built_in.is_some()
    }

    /// The language with its built-in commands. One that only problem.toml defines keeps its own.
    pub(crate) fn without_overrides(&self) -> Self {
        Self {
            extensions: self.extensions.clone(),
            time: self.time,
            memory: self.memory,
            ..self.built_in.as_deref().unwrap_or(self).clone()
        }
    }

    /// The language as `--debug` builds and runs it. problem.toml's own commands stay as they are.
    pub(crate) fn for_debugging(mut self) -> Self {
        if !self.is_customised() {
            self.build = self.debug.build.take().or(self.build);
            self.run = self.debug.run.take().unwrap_or(self.run);
        }
        self.is_debug = true;
        self
    }

    /// The script that the build command starts, if it is ours.
    pub(crate) fn script(&self) -> Option<BuildScript> {
        self.build_script.filter(|_| !self.has_custom_build())
    }

    /// The build command, unless there is none or problem.toml has emptied it.
    pub(crate) fn build_command(&self) -> Option<&Template> {
        (self.build.as_ref()).filter(|build| !build.text.trim().is_empty())
    }

    /// The build command if there is one, and then the run command.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Template> {
        self.build_command().into_iter().chain([&self.run])
    }

    /// The command that starts the language's compiler or interpreter.
    pub(crate) fn first_command(&self) -> &Template {
        self.build_command()
            .filter(|_| self.script().is_none())
            .unwrap_or(&self.run)
    }

    pub(crate) fn has_custom_build(&self) -> bool {
        self.build.as_ref().is_some_and(Template::is_custom)
    }

    /// Whether problem.toml has changed one of the commands.
    pub(crate) fn is_customised(&self) -> bool {
        self.has_custom_build() || self.run.is_custom()
    }

    /// Whether the commands use the problem's own files, such as a driver that calls the program.
    pub(crate) fn uses_problem_files(&self) -> bool {
        self.commands()
            .any(|command| !command.named_paths().is_empty())
    }

    /// Whether sources in this language are built by problem.toml's commands even if they come
    /// with the manifest of `project`. Mere flags don't replace Cargo, which fetches libraries too.
    pub fn replaces_project(&self, project: &Self) -> bool {
        let sets_flags = project.assembly == Assembly::Make && self.has_custom_build();
        project.is_project()
            && !project.is_customised()
            && !self.is_project()
            && (sets_flags || self.uses_problem_files())
    }

    /// The sources that a custom `build` names in place of `{sources}`, which a solution must have.
    pub(crate) fn sources_named_by_build(&self) -> Vec<PathBuf> {
        let Some(build) = self
            .build_command()
            .filter(|it| !it.text.contains("{source"))
        else {
            return Vec::new();
        };
        let is_the_problems =
            |name: &Path| build.problem_folder.iter().all(|it| it.join(name).exists());
        let names = build.words().into_iter().map(PathBuf::from);
        names
            .filter(|name| self.owns(name) && stays_inside(name) && !is_the_problems(name))
            .collect()
    }

    /// Where problem.toml has this language's settings, for a message.
    pub(crate) fn section(&self) -> String {
        format!("under [languages.{}] in problem.toml", self.name)
    }

    pub(crate) fn owns(&self, file: &Path) -> bool {
        has_extension(file, &self.extensions)
    }

    pub(crate) fn is_header(&self, file: &Path) -> bool {
        has_extension(file, &self.headers)
    }

    /// Whether `file` is one of the language's sources or headers.
    pub(crate) fn is_code(&self, file: &Path) -> bool {
        self.owns(file) || self.is_header(file)
    }

    pub(crate) fn is_manifest(&self, file: &Path) -> bool {
        self.manifests.iter().any(|name| file.ends_with(name))
    }

    /// Whether programs run from source, so that a build is only a check.
    pub(crate) fn is_interpreted(&self) -> bool {
        self.run.text.contains("{source")
    }

    pub(crate) fn is_project(&self) -> bool {
        !self.manifests.is_empty()
    }
}

fn has_extension(file: &Path, extensions: &[String]) -> bool {
    file.extension()
        .is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

impl Language {
    /// Gives the built-in command of C or C++ further arguments. A problem's own command stays as it is.
    pub(crate) fn add_compiler_flags(&mut self, flags: &[String]) {
        if self.assembly != Assembly::Linked || flags.is_empty() {
            return;
        }
        let words = shlex::try_join(flags.iter().map(String::as_str)).unwrap_or_default();
        let built_in = self.built_in.iter_mut().flat_map(|it| &mut it.build);
        for build in self
            .build
            .iter_mut()
            .chain(built_in)
            .filter(|it| !it.is_custom())
        {
            build.text = format!("{} {words}", build.text);
        }
    }
}
