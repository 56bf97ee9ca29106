//! Finds where a program's code mentions a name, and tells its own names from a library's.
//!
//! There are no types here, so a mention that could mean the program's own definition is taken to.

mod definitions;
mod imports;
mod name;
mod preprocessor;
mod source;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use definitions::{Definition, Kind};
use imports::{Imported, Module};
pub use name::{Name, NameError};
pub use source::Source;

use crate::Grammar;

/// Of a longer chain such as `a.b.c`, the rest is ignored.
const LONGEST_PATH: usize = 16;
/// A name with more definitions is not resolved, since that would take quadratic time.
const MOST_DEFINITIONS: usize = 2000;
/// The roots of standard libraries, which a folder or a namespace may be named after.
const STANDARD: &str = "java javax std";
const RECEIVERS: &str = "Self cls crate self super this";

/// All the sources of one program.
pub struct Code<'a> {
    sources: &'a [Source<'a>],
    /// The definitions of each name, each with the index of its source.
    definitions: HashMap<&'a str, Vec<(usize, &'a Definition)>>,
    /// The names of the sources, with and without extension, and of their folders.
    modules: HashSet<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention<'a> {
    pub file: &'a Path,
    /// Counted from 1.
    pub line: usize,
    pub origin: Origin,
}

/// What a mention refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A keyword, or a name that the program doesn't define.
    Outside,
    /// Something that the program defines.
    Own,
    /// Either, since the grammar couldn't follow what may be its definition.
    Unknown,
    /// The grammar couldn't follow this line, so the word may even be in a string.
    Unparsed,
}

impl<'a> Code<'a> {
    pub fn new(sources: &'a [Source<'a>]) -> Self {
        let (mut definitions, mut modules) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for (index, source) in sources.iter().enumerate() {
            for (name, definition) in &source.definitions {
                definitions
                    .entry(*name)
                    .or_default()
                    .push((index, definition));
                if definition.kind == Kind::Module {
                    modules.insert(*name);
                }
            }
            let names = source.path.iter().chain(source.path.file_stem());
            modules.extend(names.filter_map(|name| name.to_str()));
        }
        modules.retain(|name| !is_one_of(name, STANDARD));
        Self {
            sources,
            definitions,
            modules,
        }
    }

    /// Every mention of `name`, by source and line.
    pub fn mentions(&self, name: &Name) -> Vec<Mention<'a>> {
        let mut mentions = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            let mut found = Vec::new();
            for (at, imported) in &source.imports.words {
                if let [qualifiers @ .., last] = &imported.path[..]
                    && *last == name.last
                    && name.is_qualified_by(qualifiers.iter().copied())
                {
                    found.push((*at, self.origin_of_import(imported)));
                }
            }
            for (position, token) in source.tokens.iter().enumerate() {
                let origin = match token.kind {
                    tokens::Kind::Header => self.origin_of_header(token.text, name),
                    tokens::Kind::Word if token.text == name.last => {
                        self.origin_of_word(index, position, name)
                    }
                    _ => None,
                };
                found.extend(origin.map(|origin| (token.at, origin)));
            }
            found.retain(|(at, _)| !source.is_unparsed(*at));
            let unparsed = source.unparsed_words().filter(|it| it.text == name.last);
            found.extend(unparsed.map(|word| (word.at, Origin::Unparsed)));
            found.sort_by_key(|(at, _)| *at);
            mentions.extend(found.into_iter().map(|(at, origin)| Mention {
                file: source.path,
                line: source.line_of(at),
                origin,
            }));
        }
        mentions
    }

    fn origin_of_import(&self, imported: &Imported) -> Origin {
        let is_own = match imported.module {
            Module::Relative => true,
            Module::Word => self.modules.contains(imported.path[0]),
            // Go imports a folder of the program under the name of its module.
            Module::Quoted(name) => {
                let mut folders = self
                    .sources
                    .iter()
                    .filter_map(|source| source.path.parent());
                let is_named = |folder: &Path| name.ends_with(&format!("/{}", folder.display()));
                folders.any(is_named)
            }
        };
        if is_own { Origin::Own } else { Origin::Outside }
    }

    fn origin_of_header(&self, written: &str, name: &Name) -> Option<Origin> {
        let header = written.trim_matches(['<', '>', '"']);
        let file = header.rsplit('/').next().unwrap_or(header);
        let is_own = self
            .sources
            .iter()
            .any(|source| source.path.ends_with(file));
        (header == name.text).then_some(if is_own { Origin::Own } else { Origin::Outside })
    }

    /// What the word at `position` among a source's tokens refers to, if it is qualified as `name` is.
    fn origin_of_word(&self, index: usize, position: usize, name: &Name) -> Option<Origin> {
        let source = &self.sources[index];
        let token = source.tokens[position];
        if source.is_in_import(position) {
            // The statement's names have been dealt with, which leaves its keywords.
            let is_keyword = name.qualifiers.is_empty() && imports::is_keyword(token.text);
            return is_keyword.then_some(Origin::Outside);
        }
        let qualifiers = source.qualifiers(position);
        let root = match &qualifiers {
            Some(words) => words.first().copied(),
            None => Some(token.text),
        };
        let imported = root.and_then(|root| source.imports.bound.get(root));
        let is_outside = |root: &str| {
            is_one_of(root, STANDARD)
                || !(is_one_of(root, RECEIVERS) || self.definitions.contains_key(root))
        };
        let origin = match (imported, &qualifiers) {
            _ if source.is_definition(token.at) => Origin::Own,
            (Some(imported), _) if self.origin_of_import(imported) == Origin::Outside => {
                Origin::Outside
            }
            (Some(_), None) => Origin::Own,
            (Some(_), Some(_)) => self.resolve(index, position, |_| true),
            (None, Some(_)) if root.is_some_and(is_outside) => Origin::Outside,
            (None, Some(_)) => {
                let is_scoped = source.tokens[position - 1].text == "::";
                self.resolve(index, position, |it| it.is_member || is_scoped)
            }
            (None, None) => {
                let sees_members = matches!(source.grammar, Grammar::Cpp | Grammar::Java);
                self.resolve(index, position, |it| !it.is_member || sees_members)
            }
        };

        let before = imported.map_or(&[][..], |it| &it.path[..it.path.len() - 1]);
        let path = || before.iter().chain(qualifiers.iter().flatten()).copied();
        let may_be_opened = match &qualifiers {
            Some(_) => root.is_some_and(is_outside),
            None => origin != Origin::Own,
        };
        let opens =
            |module: &Vec<&'a str>| name.is_qualified_by(module.iter().copied().chain(path()));
        let is_opened = || may_be_opened && source.imports.opened.iter().any(opens);
        (name.is_qualified_by(path()) || is_opened()).then_some(origin)
    }

    /// Whether one of the definitions that are `in_reach` explains the word at `position`.
    fn resolve(
        &self,
        index: usize,
        position: usize,
        in_reach: impl Fn(&Definition) -> bool,
    ) -> Origin {
        let source = &self.sources[index];
        let token = source.tokens[position];
        let all = self
            .definitions
            .get(token.text)
            .map_or(&[][..], Vec::as_slice);
        if all.len() > MOST_DEFINITIONS {
            return Origin::Unknown;
        }
        let arguments = source.arguments(position);
        let needs_function = arguments.is_some() || source.is_type(token.at);
        let explains = |&(owner, definition): &(usize, &Definition)| match &definition.kind {
            _ if !in_reach(definition) => false,
            Kind::Function { most_arguments } => {
                source.grammar != Grammar::Cpp || arguments.unwrap_or(0) <= *most_arguments
            }
            Kind::Module => !needs_function,
            // A variable called `max` in one function doesn't excuse a call of `max` in another.
            Kind::Variable { scope, .. } if needs_function => {
                owner == index
                    && !definition.is_member
                    && scope.contains(&token.at)
                    && arguments.is_some()
                    && source.grammar != Grammar::Java
            }
            Kind::Variable { value, .. } => owner != index || !value.contains(&token.at),
            Kind::Label | Kind::Unknown => false,
        };
        match all.iter().any(explains) {
            true => Origin::Own,
            false if all.iter().any(|(_, it)| it.kind == Kind::Unknown) => Origin::Unknown,
            false => Origin::Outside,
        }
    }
}

pub(crate) fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == word)
}
