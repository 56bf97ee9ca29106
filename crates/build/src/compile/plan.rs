//! A build's command, and its key in the cache.

use std::path::{Path, PathBuf};

use grader_files::Key;

use super::{EXECUTABLE, OUT, cargo};
use crate::cache::CacheEntry;
use crate::command_files::relocate_paths;
use crate::invocation::{CommandBuilder, CommandSpec, joined};
use crate::language::Assembly;
use crate::language::template::{BuildValues, Template, Word};
use crate::sources::{SourceSet, scripts, shared, testlib};
use crate::{BuildError, Builder, Language};

/// The most that is hashed of one path outside the copy. With more, every run builds afresh.
const MOST_HASHED: u64 = 32 << 20;

/// A build that is ready to be looked up or run.
pub(super) struct Plan<'a> {
    pub builder: &'a Builder<'a>,
    pub language: &'a Language,
    pub sources: &'a SourceSet,
    /// Absent if the language has no build command.
    pub invocation: Option<CommandSpec>,
    pub key: Key,
    /// Keeps the compilers' wrappers from being evicted.
    _wrappers: Option<CacheEntry>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        builder: &'a Builder<'a>,
        language: &'a Language,
        sources: &'a SourceSet,
    ) -> Result<Self, BuildError> {
        let mut key = Key::default();
        let in_place = sources.in_place.is_some();
        let (level, run) = (builder.level, &language.run.text);
        key.add(format!("{level} {run} {in_place} {:?}", sources.called));
        for (path, file) in &sources.files {
            key.add(path.as_os_str().as_encoded_bytes())
                .add(&file.content);
        }
        let mut plan = Self {
            builder,
            language,
            sources,
            invocation: None,
            key,
            _wrappers: None,
        };
        let Some(command) = language.build_command() else {
            return Ok(plan);
        };

        let mut build = CommandBuilder::new(builder);
        let values = BuildValues {
            sources: sources.compiled().collect(),
            out: OUT.as_ref(),
            exe: &Path::new(OUT).join(EXECUTABLE),
            class: &sources.class,
        };
        let (mut words, problem_files) = plan.expand(command, &values, &mut build)?;
        let problem_files = shared::readable_by_build(language, command, sources, problem_files);
        builder.note_inputs(problem_files.iter().chain(&builder.allowed));
        if let Some(script) = language.script() {
            plan.key.add(script.text());
        }
        if !sources.is_trial
            && let Some(binary) = &language.binary
        {
            words.push(Word::Literal(format!("--bin={}", binary.name).into()));
        }
        if !sources.is_trial
            && let Some(member) = &language.member
        {
            words.push(Word::Literal(format!("--package={member}").into()));
        }
        if language.assembly == Assembly::Java {
            build.use_jars(&format!(".:{OUT}"), &sources.libraries);
            add_to_class_path(&mut words, &sources.libraries);
        } else {
            // A library comes after the sources that use it, and before the system's.
            let is_system = |word: &Word| word.text().as_encoded_bytes().starts_with(b"-l");
            let end = words.iter().position(is_system).unwrap_or(words.len());
            words.splice(
                end..end,
                sources.libraries.iter().map(|it| Word::Literal(it.into())),
            );
            for library in &sources.libraries {
                build.view.reveal(library, &builder.secrets);
            }
        }
        for tool in &language.tools {
            build.use_tool_like(tool.as_ref())?;
        }
        plan.use_named_tools(&mut build)?;
        if language.assembly == Assembly::Make {
            // Make's built-in rules call g++ without naming it. Most Makefiles don't need it.
            let _ = build.use_tool_like("g++".as_ref());
        }
        if testlib::is_supplied(sources) || !sources.search_path().is_empty() {
            build.set_literal(
                "CPATH",
                joined(testlib::FOLDER.as_ref(), &sources.search_path()),
            );
        }
        for path in cargo::stores(language).iter().chain(&sources.outside) {
            build.view.show(path, &builder.secrets);
        }
        if let Some(instrumentation) = sources.instrumentation {
            plan._wrappers = Some(instrumentation.apply(builder, &mut words, &mut build)?);
        }

        let readable = builder.allowed.iter().chain(&sources.outside);
        for path in readable.chain(&problem_files).chain(&sources.libraries) {
            add_tree(&mut plan.key, path);
        }
        let (time, memory) = (language.build_time, language.build_memory);
        let invocation = build.finish(words, Some(language));
        let stamps = &invocation.tool_stamps;
        let env = Vec::from_iter(invocation.env.iter().filter(|(name, _)| *name != "PATH"));
        plan.key.add(format!("{stamps:?} {time:?} {memory:?}"));
        plan.key.add(format!("{:?} {env:?}", invocation.args));
        plan.invocation = Some(invocation);
        Ok(plan)
    }

    /// Lets the built program use those of the build's tools that it may need as it runs.
    pub(super) fn share_tools(&self, run: &mut CommandBuilder) -> Result<(), BuildError> {
        let Some(command) = self.language.build_command() else {
            return Ok(());
        };
        if !self.language.is_interpreted() {
            // What a compiler links against, such as conda's libstdc++, lies in its prefix.
            let _ = run.use_tool_of(command, &command.tool());
        }
        self.use_named_tools(run)
    }

    /// Makes available the tools that a Makefile or a package's scripts name.
    fn use_named_tools(&self, invocation: &mut CommandBuilder) -> Result<(), BuildError> {
        let (language, sources) = (self.language, self.sources);
        match language.assembly {
            Assembly::Scripts => scripts::use_tools(language, sources, invocation)?,
            Assembly::Make => invocation.use_tools_named_in(&sources.files[&sources.entry].content),
            _ => {}
        }
        Ok(())
    }

    /// Fills in one of the language's commands, and lets it read the problem's files that it uses.
    /// Gives its words and those files.
    pub(super) fn expand(
        &self,
        command: &Template,
        values: &BuildValues,
        invocation: &mut CommandBuilder,
    ) -> Result<(Vec<Word>, Vec<PathBuf>), BuildError> {
        let builder = self.builder;
        let mut words = command.words();
        let mut readable = Vec::new();
        if let Some(folder) = &command.problem_folder {
            readable = relocate_paths(&mut words, folder);
            let mut behind = builder.files_behind(command, self.language);
            // A driver that asks for a file of the entry point's name means the student's.
            behind.retain(|path| path.file_name() != self.sources.entry.file_name());
            if behind.iter().any(|path| builder.languages.is_source(path)) {
                // Python lists a script's folder to find its modules.
                for driver in &readable {
                    invocation.view.list_folder_of(driver);
                }
            }
            readable.extend(behind);
            for path in &readable {
                invocation.view.show(path, &builder.secrets);
            }
        }
        let mut expanded = values.expand(&words);
        if !words[0].as_encoded_bytes().contains(&b'{') {
            expanded[0] = Word::Literal(invocation.use_tool_of(command, &words[0])?.into());
        }
        Ok((expanded, readable))
    }
}

/// Adds `jars` to any class path that a Java command states.
pub(super) fn add_to_class_path(words: &mut [Word], jars: &[PathBuf]) {
    let is_option = |word: &Word| {
        ["-cp", "-classpath", "--class-path"]
            .iter()
            .any(|it| word.text() == *it)
    };
    if let Some(Word::Template(path)) = words
        .iter()
        .position(is_option)
        .and_then(|at| words.get_mut(at + 1))
    {
        *path = joined(path, jars);
    }
}

fn add_tree(key: &mut Key, root: &Path) {
    let mut budget = MOST_HASHED;
    let walk = walkdir::WalkDir::new(root).sort_by_file_name();
    for entry in walk.into_iter().flatten() {
        let size = entry.metadata().map_or(0, |file| file.len());
        let Some(left) = budget.checked_sub(size.max(4096)) else {
            tracing::debug!(path = %root.display(), "too large to hash, so the build is not reused");
            let now = std::time::SystemTime::now();
            key.add(format!("{now:?} {}", std::process::id()));
            return;
        };
        budget = left;
        key.add(entry.path().as_os_str().as_encoded_bytes());
        if entry.path().is_file() {
            key.add(std::fs::read(entry.path()).unwrap_or_default());
        }
    }
}
