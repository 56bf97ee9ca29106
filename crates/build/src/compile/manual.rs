//! The commands by which an author builds and starts their program, in the folder of its sources.

use std::path::Path;

use grader_model::ManualCommands;

use crate::Language;
use crate::language::Assembly;
use crate::language::template::{BuildValues, Template, Word};
use crate::pattern::regex;
use crate::sources::SourceSet;

/// The language's own commands, with the executable called `name`.
pub(super) fn commands(language: &Language, sources: &SourceSet, name: &Path) -> ManualCommands {
    let values = BuildValues {
        sources: sources.compiled().collect(),
        out: ".".as_ref(),
        exe: &Path::new(".").join(name),
        class: &sources.class,
    };
    let line = |template: &Template| {
        // A word that still has a placeholder sets a limit, which a run by hand does without.
        let is_whole = |word: &&Word| {
            matches!(word, Word::Literal(_)) || !word.text().as_encoded_bytes().contains(&b'{')
        };
        let words = values.expand(&template.words());
        let words = Vec::from_iter(
            words
                .iter()
                .filter(is_whole)
                .map(|word| word.text().to_string_lossy()),
        );
        let quoted = |word: &str| match regex!(r"\A[\w./=+,:-]+\z").is_match(word) {
            true => word.to_owned(),
            false => shlex::try_quote(word).unwrap_or_default().into_owned(),
        };
        Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
    };
    let (build, run) = match (language.assembly, &sources.module) {
        (Assembly::Cargo, _) => {
            let binary = language
                .binary
                .as_ref()
                .map(|it| format!(" --bin {}", it.name));
            (
                None,
                format!(
                    "cargo run --quiet --release{} --",
                    binary.unwrap_or_default()
                ),
            )
        }
        _ if language.script().is_some() => (None, "dotnet run --".into()),
        (_, Some(module)) => (
            None,
            format!("{} -m {module}", language.run.tool().display()),
        ),
        _ if language.is_interpreted() => (None, line(&language.run)),
        _ => (language.build_command().map(line), line(&language.run)),
    };
    ManualCommands {
        build,
        run,
        ..ManualCommands::default()
    }
}
