//! One submission's code as tokens, and as hashes of short runs of them (n-grams).

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::{replace, take};
use std::path::PathBuf;

use grader_files::to_utf8;
use grader_syntax::{Grammar, Role};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The most bytes of one submission that are compared.
pub(super) const LARGEST_CODE: usize = 512 << 10;
/// A short n-gram outlasts edits to a statement, and a long one spans a few statements.
pub(super) const SHORT: usize = 4;
pub(super) const LONG: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Token {
    /// The hash of the token's text.
    text: u64,
    /// Whether the submission chose the text itself, so that only its repeats mean anything.
    is_own_name: bool,
    /// Whether no n-gram joins this token to the one before it.
    starts_anew: bool,
    pub file: u16,
    pub line: u32,
}

/// A run of tokens, whatever its names are spelt like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Gram {
    /// The language's place among the grammars. C counts as C++.
    pub language: u8,
    hash: u64,
}

#[derive(Default)]
pub(super) struct Code {
    /// The name and text of each source.
    pub files: Vec<(String, String)>,
    languages: Vec<u8>,
    pub tokens: Vec<Token>,
    /// The starter code's short n-grams that are here too.
    given: FxHashSet<Gram>,
    /// Whether some source was left out.
    pub is_partial: bool,
}

/// The n-grams of the code that everyone was given.
#[derive(Default)]
pub(super) struct Starter(FxHashSet<Gram>);

impl Starter {
    pub(super) fn of(given: &[Files]) -> Self {
        let files = || {
            given
                .iter()
                .filter(|files| files.len() > 1)
                .flatten()
                .map(|(name, bytes)| Files::from([(name.clone(), bytes.clone())]))
        };
        // Whether a called name is the program's own depends on the files that it comes with.
        let codes = given
            .iter()
            .map(Code::of)
            .chain(files().map(|file| Code::of(&file)));
        Self(codes.flat_map(|code| code.grams()).collect())
    }
}

impl Code {
    pub(super) fn of(files: &Files) -> Self {
        let has_cpp = files
            .keys()
            .any(|name| Grammar::of_file(name) == Some(Grammar::Cpp));
        let (mut code, mut room, mut calls, mut own_names) = (
            Self::default(),
            LARGEST_CODE,
            Vec::new(),
            FxHashSet::default(),
        );
        // The smallest go first, so that a library that was handed in too is what is left out.
        for (name, bytes) in files.iter().sorted_by_key(|(_, bytes)| bytes.len()) {
            let Some(grammar) = Grammar::of_file(name) else {
                continue;
            };
            let family = if grammar == Grammar::C {
                Grammar::Cpp
            } else {
                grammar
            };
            let text = (bytes.len() <= room && code.files.len() < usize::from(u16::MAX))
                .then(|| to_utf8(bytes).replace("\r\n", "\n").replace('\r', "\n"));
            let Some((text, Ok(tokens))) = text.as_ref().map(|text| {
                (
                    text,
                    if has_cpp { family } else { grammar }.normal_tokens(text),
                )
            }) else {
                code.is_partial = true;
                continue;
            };
            let mut starts_anew = true;
            for token in tokens {
                let (Role::Fixed(word) | Role::Name(word) | Role::Call(word)) = token.role else {
                    starts_anew = true;
                    continue;
                };
                let (text, is_own_name) = (
                    FxBuildHasher.hash_one(word),
                    matches!(token.role, Role::Name(_)),
                );
                own_names.extend(is_own_name.then_some(text));
                calls.extend(matches!(token.role, Role::Call(_)).then_some(code.tokens.len()));
                code.tokens.push(Token {
                    text,
                    is_own_name,
                    starts_anew: take(&mut starts_anew),
                    file: code.files.len() as u16,
                    line: token.line as u32,
                });
            }
            room -= bytes.len();
            code.languages.push(family as u8);
            code.files.push((name.display().to_string(), text.clone()));
        }
        // A name that is only ever called is a library's, and can't be changed.
        for place in calls {
            let token = &mut code.tokens[place];
            token.is_own_name = own_names.contains(&token.text);
        }
        code.tokens.shrink_to_fit();
        code
    }

    /// Cuts out the stretches that the starter code has too.
    pub(super) fn without(mut self, starter: &Starter) -> Self {
        if starter.0.is_empty() {
            return self;
        }
        let mut given_until = 0;
        let is_given = Vec::from_iter((0..self.tokens.len()).map(|start| {
            let length = self.run(start, LONG).len();
            if (length == LONG || self.tokens[start].starts_anew)
                && starter.0.contains(&self.gram(start, LONG))
            {
                given_until = start + length;
            }
            start < given_until
        }));
        let mut follows_cut = false;
        let own = self
            .tokens
            .iter()
            .zip(is_given)
            .filter_map(|(&token, is_given)| {
                let starts_anew = replace(&mut follows_cut, is_given) || token.starts_anew;
                (!is_given).then_some(Token {
                    starts_anew,
                    ..token
                })
            });
        self.tokens = own.collect();
        self.given = self
            .grams()
            .into_iter()
            .filter(|gram| starter.0.contains(gram))
            .collect();
        self
    }

    /// Up to `length` tokens from `start`, within one function.
    pub(super) fn run(&self, start: usize, length: usize) -> &[Token] {
        let rest = self.tokens[start + 1..]
            .iter()
            .take(length - 1)
            .take_while(|token| !token.starts_anew);
        &self.tokens[start..=start + rest.count()]
    }

    /// A name is replaced by its first place in the run, which keeps `a = a + b` apart from `a = b + c`.
    pub(super) fn gram(&self, start: usize, length: usize) -> Gram {
        let (run, mut hasher) = (self.run(start, length), FxHasher::default());
        for token in run {
            match token.is_own_name {
                true => run
                    .iter()
                    .position(|first| first.is_own_name && first.text == token.text)
                    .hash(&mut hasher),
                false => token.text.hash(&mut hasher),
            }
        }
        (run.len(), length).hash(&mut hasher);
        Gram {
            language: self.languages[usize::from(run[0].file)],
            hash: hasher.finish(),
        }
    }

    /// Each n-gram once, in order.
    pub(super) fn grams(&self) -> Vec<Gram> {
        let all = (0..self.tokens.len())
            .flat_map(|start| [SHORT, LONG].map(|length| self.gram(start, length)));
        all.filter(|gram| !self.given.contains(gram))
            .sorted_unstable()
            .dedup()
            .collect()
    }
}
