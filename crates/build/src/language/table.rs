//! The table of languages and tools: languages.toml, with a problem's changes on top.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use grader_model::LanguageSettings;
use serde::Deserialize;

use super::{Language, Tool, template};
use crate::pattern::regex;
use crate::toolchain::on_path;
use crate::{BuildError, Explanation};

/// Where several languages share an extension or a folder has several manifests, the first wins.
const PRECEDENCE: [&str; 3] = ["cargo", "make", "python"];

/// Every known language and tool. A clone is cheap.
#[derive(Clone, Debug)]
pub struct Languages {
    languages: Arc<Vec<Language>>,
    for_packages: Arc<[Language]>,
    tools: Arc<BTreeMap<String, Tool>>,
    env: Arc<BTreeMap<String, String>>,
}

impl Languages {
    pub fn built_in() -> Self {
        static TABLE: LazyLock<Languages> = LazyLock::new(Languages::read_table);
        TABLE.clone()
    }

    fn read_table() -> Self {
        #[derive(Deserialize)]
        struct File {
            env: BTreeMap<String, String>,
            languages: BTreeMap<String, toml::Table>,
            tools: BTreeMap<String, toml::Table>,
        }
        let file: File = toml::from_str(include_str!("../languages.toml")).expect("a valid table");
        let (for_packages, mut languages): (Vec<_>, Vec<_>) = inherit::<Language>(&file.languages)
            .map(|(name, language)| Language { name, ..language })
            .partition(|language| language.packages_only);
        let rank = |language: &Language| PRECEDENCE.iter().position(|&name| name == language.name);
        languages.sort_by_key(|language| rank(language).unwrap_or(PRECEDENCE.len()));
        Self {
            languages: languages.into(),
            for_packages: for_packages.into(),
            tools: Arc::new(inherit(&file.tools).collect()),
            env: file.env.into(),
        }
    }

    /// Gives the built-in commands of C and C++ further arguments.
    pub fn with_compiler_flags(mut self, flags: &[String]) -> Self {
        for language in Arc::make_mut(&mut self.languages) {
            language.add_compiler_flags(flags);
        }
        self
    }

    /// Applies `[languages.NAME]` tables from the problem.toml in `folder`.
    pub fn customise(
        mut self,
        changes: &BTreeMap<String, LanguageSettings>,
        folder: &Path,
    ) -> Result<Self, BuildError> {
        for (name, settings) in changes {
            if settings.extensions.is_some() && settings.run.is_some() {
                Arc::make_mut(&mut self.languages)
                    .retain(|it| !(it.is_replaceable && it.answers_to(name)));
            }
            let known = self.iter().position(|language| language.answers_to(name));
            self.check(name, settings, known.is_some())
                .map_err(|mut why| {
                    let file = folder.join("problem.toml");
                    why.cause = format!("{}: [languages.{name}] {}", file.display(), why.cause);
                    BuildError::Usage(why)
                })?;
            let languages = Arc::make_mut(&mut self.languages);
            let mut language = match known {
                Some(index) => languages.remove(index),
                None => Language {
                    name: name.clone(),
                    title: name.clone(),
                    ..Language::default()
                },
            };
            if known.is_some() && language.built_in.is_none() {
                language.built_in = Some(Box::new(language.clone()));
            }
            language.apply(settings, folder);
            // Only a claim on extensions changes which language a file gets.
            match (known, &settings.extensions) {
                (Some(index), None) => languages.insert(index, language),
                _ => languages.insert(0, language),
            }
        }
        Ok(self)
    }

    fn check(
        &self,
        name: &str,
        settings: &LanguageSettings,
        is_known: bool,
    ) -> Result<(), Explanation> {
        if !is_known && (settings.run.is_none() || settings.extensions.is_none()) {
            let cause = "is no built-in language, so it needs `extensions` and `run`";
            return Err(Explanation::new(cause, self.suggestion(name)));
        }
        if (settings.run.as_deref()).is_some_and(|run| run.trim().is_empty()) {
            let remedy = "give a command such as \"{exe}\"";
            return Err(Explanation::new("has an empty `run`", remedy));
        }
        let mut commands = settings.build.iter().chain(&settings.run);
        commands.try_for_each(|command| template::check(command))
    }

    /// Adds the languages of `other` that have extensions which none of these has.
    pub fn with_those_of(mut self, other: &Self) -> Self {
        for language in other.iter() {
            if !language
                .extensions
                .iter()
                .all(|it| self.is_source(&Path::new("a").with_extension(it)))
            {
                Arc::make_mut(&mut self.languages).push(language.clone());
            }
        }
        self
    }

    /// The variables that every build and run gets.
    pub(crate) fn env(&self) -> &BTreeMap<String, String> {
        &self.env
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.languages.iter()
    }

    /// A language that only a package's own programs can be in.
    pub(crate) fn for_packages(&self, name: &str) -> Option<&Language> {
        self.for_packages.iter().find(|own| own.name == name)
    }

    /// Whether `file` is a source or a header.
    pub fn is_code(&self, file: &Path) -> bool {
        self.iter().any(|language| language.is_code(file))
    }

    pub fn is_source(&self, file: &Path) -> bool {
        self.of_source(file).is_some()
    }

    /// The language that a file's extension stands for.
    pub(crate) fn of_source(&self, file: &Path) -> Option<&Language> {
        self.iter().find(|language| language.owns(file))
    }

    /// The kind of project that `file` is the manifest of.
    pub(crate) fn project_of(&self, file: &Path) -> Option<&Language> {
        self.iter().find(|language| language.is_manifest(file))
    }

    /// The known tools that a script or a Makefile mentions. javac comes before the java that it brings.
    pub(crate) fn tools_named_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let words = regex!(r"[\w+.]+").find_iter(text).map(|word| word.as_str());
        let mut names = Vec::from_iter(BTreeSet::from_iter(words));
        names.retain(|name| self.tool(name).is_some());
        names.sort_by_key(|name| {
            self.tool(name)
                .is_some_and(|(_, tool)| tool.comes_with.is_some())
        });
        names
    }

    /// The tools that can tell where they are really installed.
    pub(crate) fn locatable_tools(&self) -> impl Iterator<Item = (&String, &Tool)> {
        self.tools.iter().filter(|(_, tool)| tool.locate.is_some())
    }

    pub fn named(&self, name: &str) -> Result<&Language, BuildError> {
        let unknown =
            || BuildError::usage(format!("unknown language `{name}`"), self.suggestion(name));
        (self.iter().find(|language| language.answers_to(name))).ok_or_else(unknown)
    }

    fn suggestion(&self, unknown: &str) -> String {
        let mut names: Vec<_> = self.iter().map(|language| language.name.as_str()).collect();
        names.sort_unstable();
        let is_near = |name: &&&str| strsim::damerau_levenshtein(name, unknown) <= 1;
        match names.iter().find(is_near) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the languages are {}", names.join(", ")),
        }
    }

    /// The table's entry for a program such as `python3.12` or `g++-13`.
    pub(crate) fn tool(&self, program: &str) -> Option<(&str, &Tool)> {
        let unversioned =
            program.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
        let by_name =
            |name| (self.tools.iter()).find(|(_, tool)| tool.names.iter().any(|n| n == name));
        let found = (self.tools.get_key_value(program)).or_else(|| by_name(program));
        let (key, tool) = found.or_else(|| by_name(unversioned))?;
        Some((key, tool))
    }

    /// The language whose programs the tool with this name or path runs.
    pub(crate) fn run_by(&self, tool: impl AsRef<OsStr>) -> Option<&Language> {
        let key = |program| self.tool(program).map_or(program, |(key, _)| key);
        let wanted = key(Path::new(&tool).file_name()?.to_str()?);
        let runs = |language: &&Language| {
            let first = language.run.text.split_whitespace().next();
            first.is_some_and(|first| self.tool(first).map_or(first, |(key, _)| key) == wanted)
        };
        // Kotlin runs on `java` too, but a bare `java` command means Java.
        (self.iter().filter(runs))
            .min_by_key(|language| (language.name != wanted, language.hello.is_none()))
    }
}

/// Reads entries, in which `like = "other"` fills in the keys that are left out.
fn inherit<T: serde::de::DeserializeOwned>(
    entries: &BTreeMap<String, toml::Table>,
) -> impl Iterator<Item = (String, T)> {
    entries.iter().map(|(name, entry)| {
        let parent = (entry.get("like")).and_then(|like| entries.get(like.as_str()?));
        let mut merged = parent.cloned().unwrap_or_default();
        merged.extend(entry.clone());
        merged.remove("like");
        if let Some(toml::Value::Table(fallback)) = merged.remove("fallback")
            && !is_installed(&merged)
            && is_installed(&fallback)
        {
            merged.remove("build_script");
            merged.extend(fallback);
        }
        (name.clone(), merged.try_into().expect("a valid entry"))
    })
}

/// Whether PATH has the first of an entry's `tools`.
fn is_installed(entry: &toml::Table) -> bool {
    let tool = entry.get("tools").and_then(|tools| tools.get(0)?.as_str());
    tool.is_some_and(|name| on_path(name.as_ref()).next().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_and_command_of_the_table_is_valid() {
        let table = Languages::built_in();
        for language in table.iter().chain(&*table.for_packages) {
            let optional = [
                &language.entry,
                &language.exception,
                &language.code_error,
                &language.search_path,
                &language.declared_encoding,
            ];
            for pattern in optional.into_iter().flatten().chain(&language.references) {
                assert!(!pattern.is_match(""), "{pattern:?}");
            }
            for command in language.commands() {
                template::check(&command.text).unwrap();
            }
        }
        for tool in table.tools.values() {
            assert!((tool.locate.iter()).all(|command| shlex::split(command).is_some()));
            assert!(tool.pattern.iter().all(|pattern| !pattern.is_match("")));
        }
    }

    #[test]
    fn the_jvm_gets_its_heap_and_collector_unless_the_user_names_their_own() {
        let table = Languages::built_in();
        let named = |given: &str| {
            let options = table.tools["java"].options_before(&[given.as_ref()]);
            ["-XX:+UseSerialGC", "-Xms{initial_heap_mb}m"]
                .map(|option| options.contains(&option.into()))
        };
        assert_eq!(named("-cp"), [true, true]);
        assert_eq!(named("-XX:+UseG1GC"), [false, true]);
        assert_eq!(named("-Xmx32m"), [true, false]);
        assert_eq!(named("-ea -XX:+UseZGC -XX:MaxHeapSize=32m"), [false, false]);
        assert_eq!(named("@options"), [false, false]);
    }

    #[test]
    fn tools_are_known_under_their_versioned_names() {
        let table = Languages::built_in();
        let language = |program| table.run_by(program).map(|language| language.name.as_str());
        assert_eq!(language("python3.12"), Some("python"));
        assert_eq!(language("pypy3"), Some("pypy"));
        assert_eq!(language("pypy3.9"), Some("pypy"));
        assert_eq!(language("nodejs"), Some("javascript"));
        assert_eq!(language("cat"), None);
        assert_eq!(table.tool("g++-13").map(|(key, _)| key), Some("g++"));
    }
}
