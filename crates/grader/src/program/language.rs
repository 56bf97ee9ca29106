//! The table of languages and tools: languages.toml, with a problem's changes on top.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oj_sandbox::Bytes;
use serde::Deserialize;

use super::{ProgramError, template};
use crate::problem::{LanguageSettings, deserialize_size, deserialize_time};

/// Where several languages share an extension or a folder has several manifests, the first wins.
const PRECEDENCE: [&str; 3] = ["cargo", "make", "python"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Language {
    #[serde(skip)]
    pub name: String,
    pub title: String,
    pub extensions: Vec<String>,
    /// The limits that problem.toml gives this language in place of the problem's.
    #[serde(skip)]
    pub time: Option<Duration>,
    #[serde(skip)]
    pub memory: Option<Bytes>,
    pub(super) aliases: Vec<String>,
    /// Extensions of further text files that sources include.
    pub(super) headers: Vec<String>,
    /// A folder with one of these files is a project in this language.
    pub(super) manifests: Vec<String>,
    /// Files next to a source that change its meaning.
    pub(super) beside: Vec<String>,
    pub(super) build: Option<String>,
    pub(super) run: String,
    /// Tools that the commands start in turn.
    pub(super) tools: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    #[serde(deserialize_with = "deserialize_time")]
    pub(super) build_time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    pub(super) build_memory: Option<Bytes>,
    pub(super) assembly: Assembly,
    /// Matches a source that is a program's entry point.
    pub(super) entry: Option<String>,
    /// Each captures the name of a file or module that a source uses.
    pub(super) references: Vec<String>,
    /// Captures the encoding that a source declares for itself.
    pub(super) declared_encoding: Option<String>,
    /// Captures the line of standard error that names an uncaught exception.
    pub(super) exception: Option<String>,
    /// What the runtime prints as it dies for want of heap.
    pub(super) out_of_memory: Vec<String>,
    /// A program that prints "hello", to tell a broken toolchain from a broken source.
    pub(super) hello: Option<String>,
    /// Set if problem.toml changed a command: the folder that its relative paths start from.
    #[serde(skip)]
    pub(super) customised_in: Option<PathBuf>,
}

/// How the files of a program are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Assembly {
    /// The entry point names the rest.
    #[default]
    Imported,
    /// Every source but other entry points is compiled, and all are linked.
    Linked,
    /// Likewise, but only those in the entry point's own folder.
    Package,
    Java,
    Cargo,
    Make,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tool {
    pub names: Vec<String>,
    /// Its name in Debian and Ubuntu.
    pub package: Option<String>,
    pub locate: Option<String>,
    pub locate_from_root: bool,
    pub pattern: Option<String>,
    /// What it needs from its prefix beyond the usual folders.
    pub folders: Vec<String>,
    pub options: String,
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub(crate) struct Languages {
    languages: Vec<Language>,
    pub(super) tools: BTreeMap<String, Tool>,
    pub(super) env: BTreeMap<String, String>,
}

impl Languages {
    pub(crate) fn built_in() -> Self {
        #[derive(Deserialize)]
        struct File {
            env: BTreeMap<String, String>,
            languages: BTreeMap<String, toml::Table>,
            tools: BTreeMap<String, toml::Table>,
        }
        let file: File = toml::from_str(include_str!("languages.toml")).expect("a valid table");
        let mut languages: Vec<_> = inherit::<Language>(&file.languages)
            .map(|(name, language)| Language { name, ..language })
            .collect();
        languages.sort_by_key(|language| {
            PRECEDENCE
                .iter()
                .position(|&name| name == language.name)
                .unwrap_or(PRECEDENCE.len())
        });
        Self {
            languages,
            tools: inherit(&file.tools).collect(),
            env: file.env,
        }
    }

    /// Applies `[languages.NAME]` tables from the problem.toml in `folder`.
    pub(crate) fn customise(
        mut self,
        changes: &BTreeMap<String, LanguageSettings>,
        folder: &Path,
    ) -> Result<Self, ProgramError> {
        for (name, settings) in changes {
            let mistake = |what: String| {
                let file = folder.join("problem.toml");
                ProgramError::Usage(format!("{}: [languages.{name}] {what}", file.display()))
            };
            let known = self
                .languages
                .iter()
                .position(|language| language.answers_to(name));
            if known.is_none() && (settings.run.is_none() || settings.extensions.is_none()) {
                let advice = self.advice(name);
                return Err(mistake(format!(
                    "is no built-in language, so it needs `extensions` and `run`; {advice}"
                )));
            }
            let commands = [&settings.build, &settings.run].into_iter().flatten();
            for command in commands.filter(|command| !command.is_empty()) {
                template::check(command).map_err(&mistake)?;
            }
            if settings
                .run
                .as_deref()
                .is_some_and(|run| run.trim().is_empty())
            {
                return Err(mistake(
                    "has an empty `run`; give a command such as \"{exe}\"".into(),
                ));
            }
            let mut language = match known {
                Some(index) => self.languages.remove(index),
                None => Language {
                    name: name.clone(),
                    title: name.clone(),
                    ..Language::default()
                },
            };
            language.apply(settings, folder);
            // Only a claim on extensions changes which language a file gets.
            let place = known.filter(|_| settings.extensions.is_none()).unwrap_or(0);
            self.languages.insert(place, language);
        }
        Ok(self)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Language> {
        self.languages.iter()
    }

    pub(crate) fn is_source(&self, file: &Path) -> bool {
        self.iter().any(|language| language.owns(file))
    }

    pub(super) fn named(&self, name: &str) -> Result<&Language, ProgramError> {
        self.iter()
            .find(|language| language.answers_to(name))
            .ok_or_else(|| {
                ProgramError::Usage(format!("unknown language `{name}`; {}", self.advice(name)))
            })
    }

    fn advice(&self, unknown: &str) -> String {
        let mut names: Vec<_> = self.iter().map(|language| language.name.as_str()).collect();
        names.sort_unstable();
        match names
            .iter()
            .find(|name| strsim::damerau_levenshtein(name, unknown) <= 1)
        {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the languages are {}", names.join(", ")),
        }
    }

    /// The table's entry for a program such as `python3.12` or `g++-13`.
    pub(super) fn tool(&self, program: &str) -> Option<(&str, &Tool)> {
        let unversioned =
            program.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
        let by_name = |name: &str| {
            self.tools
                .iter()
                .find(|(_, tool)| tool.names.iter().any(|n| n == name))
        };
        let found = self
            .tools
            .get_key_value(program)
            .or_else(|| by_name(program));
        found
            .or_else(|| by_name(unversioned))
            .map(|(key, tool)| (key.as_str(), tool))
    }

    /// The language whose programs this tool runs.
    pub(super) fn run_by(&self, program: &str) -> Option<&Language> {
        let key = |program| self.tool(program).map_or(program, |(key, _)| key);
        let mut candidates: Vec<_> = self.iter().collect();
        // Kotlin runs on `java` too, but a bare `java` command means Java.
        candidates.sort_by_key(|language| language.hello.is_none());
        let runner =
            |language: &&Language| {
                language.run.split_whitespace().next().is_some_and(|first| {
                    self.tool(first).map_or(first, |(key, _)| key) == key(program)
                })
            };
        candidates.into_iter().find(runner)
    }
}

/// Entries in which `like = "other"` fills in the keys that they leave out.
fn inherit<T: serde::de::DeserializeOwned>(
    entries: &BTreeMap<String, toml::Table>,
) -> impl Iterator<Item = (String, T)> {
    entries.iter().map(|(name, entry)| {
        let parent = entry
            .get("like")
            .and_then(|like| entries.get(like.as_str()?));
        let mut merged = parent.cloned().unwrap_or_default();
        merged.extend(entry.clone());
        merged.remove("like");
        (name.clone(), merged.try_into().expect("a valid entry"))
    })
}

impl Language {
    fn answers_to(&self, name: &str) -> bool {
        self.aliases
            .iter()
            .chain([&self.name])
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    fn apply(&mut self, settings: &LanguageSettings, folder: &Path) {
        if let Some(extensions) = &settings.extensions {
            self.extensions = extensions
                .iter()
                .map(|e| e.trim_start_matches('.').into())
                .collect();
        }
        if let Some(build) = &settings.build {
            self.build = Some(build.clone()).filter(|build| !build.trim().is_empty());
        }
        if let Some(run) = &settings.run {
            self.run.clone_from(run);
        }
        if settings.build.is_some() || settings.run.is_some() {
            self.customised_in = Some(folder.to_owned());
        }
        self.env.extend(settings.env.clone().unwrap_or_default());
        (self.time, self.memory) = (settings.time, settings.memory);
        self.build_time = settings.build_time.or(self.build_time);
        self.build_memory = settings.build_memory.or(self.build_memory);
    }

    pub(super) fn owns(&self, file: &Path) -> bool {
        has_extension(file, &self.extensions)
    }

    /// Whether it runs from source, so that its build is only a check.
    pub(super) fn is_interpreted(&self) -> bool {
        self.run.contains("{source")
    }

    pub(super) fn is_project(&self) -> bool {
        !self.manifests.is_empty()
    }
}

pub(super) fn has_extension(file: &Path, extensions: &[String]) -> bool {
    file.extension()
        .is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// Compiles a pattern from the built-in table, all of which a test compiles too.
pub(super) fn pattern(source: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(source).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_and_command_of_the_table_is_valid() {
        let table = Languages::built_in();
        for language in table.iter() {
            let optional = [
                &language.entry,
                &language.exception,
                &language.declared_encoding,
            ];
            for source in optional.into_iter().flatten().chain(&language.references) {
                assert!(regex_lite::Regex::new(source).is_ok(), "{source}");
            }
            for command in language.build.iter().chain([&language.run]) {
                assert_eq!(template::check(command), Ok(()));
            }
        }
        for tool in table.tools.values() {
            assert!(
                tool.locate
                    .iter()
                    .all(|command| shlex::split(command).is_some())
            );
            assert!(
                tool.pattern
                    .iter()
                    .all(|source| regex_lite::Regex::new(source).is_ok())
            );
        }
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
