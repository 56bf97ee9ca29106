//! One command, with the tools, the environment and the view of the machine that it needs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use oj_sandbox::{Bytes, Command, Level};

use crate::language::Tool;
use crate::language::template::{RunValues, Template, Word};
use crate::paths::{entries, is_shared_library};
use crate::spec::shebang;
use crate::toolchain::{Toolchain, on_path};
use crate::view::{SYSTEM_PATH, View, is_system};
use crate::{BuildError, Builder, Language};

/// A larger file is not searched for the names of tools.
const LARGEST_SCRIPT: u64 = 64 << 10;

/// The name by which programs tell that they are being judged.
const JUDGE_FLAG: &str = "ONLINE_JUDGE";

/// A command that lacks only the values which depend on its limits and its sandbox.
pub(crate) struct CommandSpec {
    pub executable: PathBuf,
    pub args: Vec<Word>,
    pub env: BTreeMap<OsString, Word>,
    pub view: View,
    /// Identifies each tool that the command may start.
    pub tool_stamps: Vec<String>,
}

impl CommandSpec {
    pub(crate) fn command(&self, memory: Bytes, temp_dir: &Path) -> Command {
        let values = RunValues { memory, temp_dir };
        let mut command = Command::new(&self.executable);
        command.args = self.args.iter().map(|word| word.fill(&values)).collect();
        command.env = (self.env.iter())
            .map(|(name, word)| (name.clone(), word.fill(&values)))
            .collect();
        command
    }
}

impl fmt::Display for CommandSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.executable.display().fmt(f)?;
        (self.args.iter()).try_for_each(|word| write!(f, " {}", word.text().display()))
    }
}

/// Collects what a [`CommandSpec`] needs.
pub(crate) struct CommandBuilder<'a> {
    builder: &'a Builder<'a>,
    pub view: View,
    env: BTreeMap<OsString, Word>,
    /// The tools in use, in the order in which they were asked for.
    tools: Vec<UsedTool<'a>>,
    /// A folder that is searched for tools before any other.
    pub first_on_path: Option<PathBuf>,
}

struct UsedTool<'a> {
    name: OsString,
    toolchain: Toolchain,
    settings: Option<&'a Tool>,
}

impl<'a> CommandBuilder<'a> {
    pub(crate) fn new(builder: &'a Builder<'a>) -> Self {
        let mut invocation = Self {
            builder,
            view: builder.shared_view.clone(),
            env: BTreeMap::new(),
            tools: Vec::new(),
            first_on_path: None,
        };
        invocation.set_all(builder.languages.env());
        invocation
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.into(), Word::Template(value.into()));
    }

    pub(crate) fn set_literal(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.into(), Word::Literal(value.into()));
    }

    fn set_all(&mut self, env: &BTreeMap<String, String>) {
        for (name, value) in env {
            self.set(name, value);
        }
    }

    /// Makes the tool of exactly this name available, and gives its executable.
    pub(crate) fn use_tool(&mut self, name: &OsStr) -> Result<PathBuf, BuildError> {
        self.use_first_of(name, vec![name.into()])
    }

    /// Makes available this tool or an equivalent one, such as clang for gcc.
    pub(crate) fn use_tool_like(&mut self, name: &OsStr) -> Result<PathBuf, BuildError> {
        match self.settings_of(name) {
            Some(tool) => self.use_first_of(name, tool.names.iter().map(Into::into).collect()),
            None => self.use_tool(name),
        }
    }

    /// Makes available the tool `name` that starts a language's command. A command that
    /// problem.toml wrote means exactly the tool that it names.
    pub(crate) fn use_tool_of(
        &mut self,
        command: &Template,
        name: &OsStr,
    ) -> Result<PathBuf, BuildError> {
        match command.problem_folder {
            Some(_) => self.use_tool(name),
            None => self.use_tool_like(name),
        }
    }

    fn settings_of(&self, name: &OsStr) -> Option<&'a Tool> {
        let name = Path::new(name).file_name()?.to_str()?;
        Some(self.builder.languages.tool(name)?.1)
    }

    fn use_first_of(
        &mut self,
        name: &OsStr,
        mut names: Vec<OsString>,
    ) -> Result<PathBuf, BuildError> {
        let settings = self.settings_of(name);
        // An older `java` earlier on PATH couldn't load what this javac makes.
        if let Some(partner) = settings.and_then(|tool| tool.comes_with.as_deref())
            && let Some(partner) = self.tools.iter().rfind(|used| used.name == partner)
            && let beside = partner.toolchain.executable.with_file_name(name)
            && beside.exists()
        {
            names = vec![beside.into()];
        }
        if settings.is_none()
            && !name.as_encoded_bytes().contains(&b'/')
            && let Some(real) = self.behind_shim(name)
        {
            names = vec![real.into()];
        }
        let toolchain = Toolchain::find(&names, settings, &self.builder.cache)?;
        let executable = toolchain.executable.clone();
        self.builder.note_inputs([&executable]);
        // An unknown tool may be a launcher script, such as kotlinc, which starts java.
        if settings.is_none()
            && let Some(script) = read_script(&executable)
            && let Some(interpreter) = shebang(&script)
        {
            if Path::new(&interpreter[0]).is_absolute() {
                let toolchain = Toolchain::find(&interpreter[..1], None, &self.builder.cache);
                toolchain
                    .iter()
                    .for_each(|it| it.show_in(&mut self.view, None, &self.builder.secrets));
            }
            self.use_tools_named_in(&script);
        }
        toolchain.show_in(&mut self.view, settings, &self.builder.secrets);
        for (name, value) in &toolchain.env {
            self.set_literal(name, value);
        }
        if let Some(tool) = settings {
            self.set_all(&tool.env);
        }
        let name = name.into();
        self.tools.push(UsedTool {
            name,
            toolchain,
            settings,
        });
        Ok(executable)
    }

    /// Makes available whichever known tools a script or a Makefile mentions.
    pub(crate) fn use_tools_named_in(&mut self, text: &[u8]) {
        for name in self
            .builder
            .languages
            .tools_named_in(&String::from_utf8_lossy(text))
        {
            // If the tool is missing and needed, the script will say so.
            let _ = self.use_tool(name.as_ref());
        }
    }

    /// The real tool of this name, if PATH has only a version manager's shim for it. It lies beside
    /// the runtime that installed it, as pytest does beside pyenv's Python.
    fn behind_shim(&mut self, name: &OsStr) -> Option<PathBuf> {
        let shim = on_path(name).next().filter(|found| !is_system(found))?;
        let builder = self.builder;
        builder
            .languages
            .locatable_tools()
            .find_map(|(runtime, tool)| {
                on_path(runtime.as_ref())
                    .next()
                    .filter(|it| it.parent() == shim.parent())?;
                let real = Toolchain::find(&[runtime.into()], Some(tool), &builder.cache).ok()?;
                let beside = Some(real.executable.with_file_name(name)).filter(|it| it.exists())?;
                self.use_tool(runtime.as_ref()).ok().map(|_| beside)
            })
    }

    /// Puts Java's libraries on the class path, after `first`.
    pub(crate) fn use_jars(&mut self, first: &str, jars: &[PathBuf]) {
        for jar in jars {
            self.view.reveal(jar, &self.builder.secrets);
        }
        self.set_literal("CLASSPATH", joined(first.as_ref(), jars));
    }

    /// Lets an executable find the libraries beside it, since the user's LD_LIBRARY_PATH is
    /// dropped.
    pub(crate) fn use_libraries_beside(&mut self, executable: &Path) {
        if let Some(folder) = executable.parent()
            && !is_system(folder)
            && entries(folder).any(|entry| is_shared_library(&entry.path()))
        {
            self.set_literal("LD_LIBRARY_PATH", folder);
        }
    }

    /// Identifies each tool in use. The result changes when one of them is replaced.
    pub(crate) fn tool_stamps(&self) -> Vec<String> {
        let stamp = |tool: &Toolchain| format!("{} {}", tool.executable.display(), tool.stamp);
        Vec::from_iter(self.tools.iter().map(|used| stamp(&used.toolchain)))
    }

    /// Completes the command `words`, the first of which is the executable's path.
    pub(crate) fn finish(
        mut self,
        mut words: Vec<Word>,
        language: Option<&Language>,
    ) -> CommandSpec {
        self.set_literal("PATH", self.search_path());
        let is_debug = language.is_some_and(|language| language.is_debug);
        if let Some(language) = language {
            if is_debug {
                self.env.remove(OsStr::new(JUDGE_FLAG));
                self.set_all(&language.debug.env);
            }
            self.set_all(&language.env);
        }
        let executable = PathBuf::from(words.remove(0).text());
        let started = (self.tools.iter()).rfind(|used| used.toolchain.executable == executable);
        if let Some(tool) = started.and_then(|used| used.settings) {
            // A runtime also takes options from variables, such as JAVA_TOOL_OPTIONS.
            let given = words.iter().chain(self.env.values()).map(Word::text);
            let mut options = tool.options_before(&Vec::from_iter(given));
            options.retain(|option| !is_debug || !option.to_string_lossy().contains(JUDGE_FLAG));
            words.splice(..0, options.into_iter().map(Word::Template));
        }
        CommandSpec {
            tool_stamps: self.tool_stamps(),
            executable,
            args: words,
            env: self.env,
            view: self.view,
        }
    }

    fn search_path(&self) -> OsString {
        let executables = self.tools.iter().map(|used| &used.toolchain.executable);
        let mut folders =
            Vec::from_iter(executables.filter_map(|path| Some(path.parent()?.into())));
        // A tool from the system must not push the system ahead of a tool from elsewhere.
        folders.retain(|folder: &OsString| !SYSTEM_PATH.iter().any(|system| folder == system));
        folders.splice(..0, self.first_on_path.iter().map(Into::into));
        folders.extend(SYSTEM_PATH.map(OsString::from));
        if self.builder.level == Level::Off {
            folders.extend(std::env::var_os("PATH"));
        }
        folders.join(OsStr::new(":"))
    }
}

/// A search path of `first` and then the `others`.
pub(crate) fn joined(first: &OsStr, others: &[PathBuf]) -> OsString {
    let others = others.iter().map(|path| path.as_os_str());
    Vec::from_iter([first].into_iter().chain(others)).join(":".as_ref())
}

/// The content of a file that is small enough to be a script.
pub(crate) fn read_script(path: &Path) -> Option<Vec<u8>> {
    if fs::metadata(path).ok()?.len() > LARGEST_SCRIPT {
        return None;
    }
    fs::read(path).ok()
}
