//! Turns specs into programs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use oj_sandbox::Level;

use super::build::{self, Built};
use super::language::pattern;
use super::spec::Head;
use super::template::{self, Word};
use super::toolchain::Toolchain;
use super::view::{SYSTEM_PATH, View};
use super::{
    Cache, Invocation, Language, Languages, Program, ProgramError, Secrets, Spec, arguments,
};

/// All that programs are prepared with.
pub(crate) struct Workshop<'a> {
    pub level: Level,
    pub languages: &'a Languages,
    pub(super) cache: Cache,
    pub(super) secrets: Secrets,
    /// What `--allow-read` opens.
    pub(super) allowed: Vec<PathBuf>,
    pub(super) interrupted: fn() -> bool,
    /// What every program may read.
    shared: View,
}

/// An invocation in the making.
pub(super) struct Draft<'a> {
    workshop: &'a Workshop<'a>,
    pub view: View,
    env: BTreeMap<OsString, Word>,
    search_path: Vec<PathBuf>,
    /// Identifies each tool that it uses.
    pub stamps: Vec<String>,
}

impl<'a> Workshop<'a> {
    /// The paths in `allowed` are absolute.
    pub(crate) fn new(
        level: Level,
        languages: &'a Languages,
        cache: Cache,
        mut secrets: Secrets,
        allowed: Vec<PathBuf>,
        interrupted: fn() -> bool,
    ) -> Self {
        secrets.hide(cache.root().to_owned());
        let mut shared = View::of_system(&secrets);
        allowed
            .iter()
            .for_each(|path| shared.reveal(path, &secrets));
        Self {
            level,
            languages,
            cache,
            secrets,
            allowed,
            interrupted,
            shared,
        }
    }

    /// Builds the program if need be. `on_build` hears of a build that the cache doesn't have.
    pub(crate) fn prepare(
        &self,
        spec: &Spec,
        on_build: &dyn Fn(&Language),
    ) -> Result<Program, ProgramError> {
        if let Some(path) = spec
            .head
            .path()
            .filter(|path| self.secrets.covers_data(path))
        {
            return Err(ProgramError::Usage(format!(
                "{} holds the problem's cases, not a program; name the program to judge, and give \
                 the problem with -p",
                path.display()
            )));
        }
        let mut draft = self.draft();
        draft.view.show_program(spec, self.languages, &self.secrets);
        let notices = draft.view.left_out.iter().map(|folder| {
            let folder = folder.display();
            format!("{folder} holds too many files to examine, so the program can't see it; --allow-read opens it")
        });
        let notices = notices.collect();

        let literal = |word: &OsStr| Word::Literal(word.into());
        let mut sources = spec.named_paths();
        let (mut language, mut entry) = (None, None);
        let mut words = match &spec.head {
            Head::Source { .. } | Head::Folder { .. } => {
                let built: Built = build::build(self, spec, &mut draft, on_build)?;
                (language, entry, sources) = (Some(built.language), built.entry, built.sources);
                built.run
            }
            Head::Executable(file) => {
                draft.use_libraries_beside(file);
                vec![literal(file.as_ref())]
            }
            Head::Grader => {
                let own = std::env::current_exe()
                    .map_err(|e| ProgramError::unreadable("grader".as_ref(), e))?;
                draft.view.reveal(&own, &self.secrets);
                vec![literal(own.as_ref())]
            }
            Head::Script { file, interpreter } => {
                language = self.language_run_by(&interpreter[0]);
                let mut words = draft.use_tool(&interpreter[0], false)?;
                words.extend(interpreter[1..].iter().map(|word| literal(word)));
                words.push(literal(file.as_ref()));
                words
            }
            Head::Tool(name) => {
                language = self.language_run_by(name);
                draft.use_tool(name, false)?
            }
        };
        if language.is_none() && matches!(spec.head, Head::Script { .. } | Head::Tool(_)) {
            // A wrapper starts other tools in turn.
            spec.args
                .iter()
                .for_each(|word| draft.use_tools_named_in(word.as_encoded_bytes()));
            sources
                .iter()
                .filter_map(|file| small_file(file))
                .for_each(|text| draft.use_tools_named_in(&text));
        }
        let linked = !matches!(spec.head, Head::Grader) && spec.own_folder() == spec.base;
        words.extend(
            spec.args
                .iter()
                .map(|word| Word::Literal(arguments::relocate(word, &spec.base, linked))),
        );
        let invocation = draft.finish(words, language.as_ref());
        Ok(Program {
            language,
            notices,
            invocation,
            sources,
            _build: entry,
        })
    }

    /// Prepares the language's own "hello" program, if it has one.
    pub(crate) fn prepare_hello(
        &self,
        language: &Language,
    ) -> Result<Option<Program>, ProgramError> {
        let Some(sources) = build::Sources::hello(language) else {
            return Ok(None);
        };
        let mut draft = self.draft();
        let built = build::build_sources(self, language.clone(), sources, &mut draft, &|_| {})?;
        let invocation = draft.finish(built.run, Some(language));
        let (language, sources) = (Some(built.language), built.sources);
        Ok(Some(Program {
            language,
            notices: Vec::new(),
            invocation,
            sources,
            _build: built.entry,
        }))
    }

    /// The compiler or interpreter that a language would use.
    pub(crate) fn locate(&self, language: &Language) -> Result<PathBuf, ProgramError> {
        let command = template::split(language.build.as_ref().unwrap_or(&language.run));
        let name = command.first().cloned().unwrap_or_default();
        Ok(self
            .draft()
            .use_tool(&name, language.customised_in.is_none())?[0]
            .text()
            .into())
    }

    fn language_run_by(&self, tool: &OsStr) -> Option<Language> {
        self.languages
            .run_by(Path::new(tool).file_name()?.to_str()?)
            .cloned()
    }

    pub(super) fn draft(&self) -> Draft<'_> {
        let view = self.shared.clone();
        let mut draft = Draft {
            workshop: self,
            view,
            env: BTreeMap::new(),
            search_path: Vec::new(),
            stamps: Vec::new(),
        };
        draft.set(&self.languages.env);
        draft
    }
}

impl Draft<'_> {
    fn set(&mut self, env: &BTreeMap<String, String>) {
        self.env.extend(
            env.iter()
                .map(|(name, value)| (name.into(), Word::Template(value.into()))),
        );
    }

    /// Makes a tool available, and gives the words that start it. With `or_like`, another tool of
    /// its kind will do, such as clang for gcc.
    pub(super) fn use_tool(
        &mut self,
        name: &OsStr,
        or_like: bool,
    ) -> Result<Vec<Word>, ProgramError> {
        let Workshop {
            languages,
            cache,
            secrets,
            ..
        } = self.workshop;
        let known = |name: &OsStr| Some(languages.tool(Path::new(name).file_name()?.to_str()?)?.1);
        let names = match known(name) {
            Some(tool) if or_like => tool.names.iter().map(Into::into).collect(),
            _ => vec![name.to_owned()],
        };
        let tool = known(name);
        let toolchain = Toolchain::find(&names, tool, cache)?;
        toolchain.show_in(&mut self.view, tool, secrets);
        self.search_path
            .extend(toolchain.executable.parent().map(Path::to_owned));
        self.stamps.push(format!(
            "{} {}",
            toolchain.executable.display(),
            toolchain.stamp
        ));
        self.env.extend(
            toolchain
                .env
                .into_iter()
                .map(|(name, value)| (name.into(), Word::Literal(value.into()))),
        );
        let mut words = vec![Word::Literal(toolchain.executable.into())];
        if let Some(tool) = tool {
            self.set(&tool.env);
            words.extend(
                template::split(&tool.options)
                    .into_iter()
                    .map(Word::Template),
            );
        }
        Ok(words)
    }

    /// Makes available whichever known tools a script or a Makefile mentions.
    pub(super) fn use_tools_named_in(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        let mut names: Vec<_> = pattern(r"[\w+.]+")
            .find_iter(&text)
            .map(|word| word.as_str())
            .collect();
        names.sort_unstable();
        names.dedup();
        for name in names
            .into_iter()
            .filter(|name| self.workshop.languages.tool(name).is_some())
        {
            // If it is missing and needed, the script will say so.
            let _ = self.use_tool(name.as_ref(), false);
        }
    }

    /// The user's LD_LIBRARY_PATH is gone with the rest of the environment.
    pub(super) fn use_libraries_beside(&mut self, executable: &Path) {
        let Some(folder) = executable
            .parent()
            .filter(|folder| !super::view::is_system(folder))
        else {
            return;
        };
        let is_library =
            |entry: std::fs::DirEntry| build::is_shared_library(entry.file_name().as_ref());
        if std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(is_library)
        {
            self.env
                .insert("LD_LIBRARY_PATH".into(), Word::Literal(folder.into()));
        }
    }

    /// The first of `words` is the executable's path.
    pub(super) fn finish(
        mut self,
        mut words: Vec<Word>,
        language: Option<&Language>,
    ) -> Invocation {
        // A tool from the system must not push the system ahead of one from elsewhere.
        self.search_path
            .retain(|folder| !SYSTEM_PATH.iter().any(|system| folder == *system));
        self.search_path.extend(SYSTEM_PATH.map(PathBuf::from));
        if self.workshop.level == Level::Off {
            self.search_path.extend(std::env::split_paths(
                &std::env::var_os("PATH").unwrap_or_default(),
            ));
        }
        let folders: Vec<_> = self
            .search_path
            .iter()
            .map(|folder| folder.as_os_str())
            .collect();
        self.env
            .insert("PATH".into(), Word::Literal(folders.join(":".as_ref())));
        if let Some(language) = language {
            self.set(&language.env);
        }
        let executable = words.remove(0).text().into();
        Invocation {
            executable,
            args: words,
            env: self.env,
            view: self.view,
        }
    }
}

fn small_file(path: &Path) -> Option<Vec<u8>> {
    std::fs::metadata(path)
        .ok()
        .filter(|file| file.len() <= 64 * 1024)?;
    std::fs::read(path).ok()
}
