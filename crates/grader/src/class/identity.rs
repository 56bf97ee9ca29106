//! What a person is known by, and the spellings under which two mentions of them are equal.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(super) account: Option<Account>,
    /// The institution's number for them.
    pub(super) number: Option<String>,
    /// Logins, email addresses and further ids.
    pub(super) handles: Vec<String>,
    pub(super) names: Vec<String>,
    /// Parts of a file's name that may be a number, a login or a name.
    pub(super) hints: Vec<String>,
}

/// A course system's own number for a person. It means nothing outside that system.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Account {
    CanvasUser(String),
    /// It differs from one assignment to the next.
    MoodleParticipant(String),
}

impl Account {
    pub(super) fn number(&self) -> &str {
        let (Self::CanvasUser(number) | Self::MoodleParticipant(number)) = self;
        number
    }
}

impl Identity {
    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.number.iter().chain(&self.handles).map(String::as_str)
    }

    /// Adds what another source knows of the same person.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.account = self.account.take().or_else(|| other.account.clone());
        if other.number.is_some() {
            self.handles.extend(self.number.take());
            self.number.clone_from(&other.number);
        }
        self.handles.extend_from_slice(&other.handles);
        self.names.extend_from_slice(&other.names);
        self.hints.clear();
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn folded(text: &str) -> String {
    text.trim().nfkc().collect::<String>().to_lowercase()
}

/// An id without the leading zeros that spreadsheets drop, or an address without its domain.
pub(super) fn loose_id(id: &str) -> String {
    let id = folded(id);
    let id = id.split('@').next().unwrap_or_default();
    match is_digits(id) {
        true => format!("{:0>1}", id.trim_start_matches('0')),
        false => id.to_owned(),
    }
}

/// The words of a name, in lower case and without accents.
pub(super) fn words(name: &str) -> Vec<String> {
    // Only Latin, Greek and Cyrillic accents: in other scripts a mark makes another letter.
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    let plain: String = name.nfkd().filter(|c| !is_accent(c)).nfc().collect();
    (plain.to_lowercase())
        .split(|letter| !is_letter(letter))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

pub(super) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || is_combining_mark(letter)
}

/// A name run together as Canvas does it, starting from each word, so that the family name may
/// come first or last.
pub(super) fn name_keys(name: &str) -> Vec<String> {
    const MOST_WORDS: usize = 12;
    let words = words(name);
    // The groups of a number mean something else in another order.
    let turns = match words.iter().any(|word| is_digits(word)) {
        true => 1,
        false => words.len().min(MOST_WORDS),
    };
    (0..turns)
        .map(|start| words[start..].concat() + &words[..start].concat())
        .collect()
}

/// `label` as a file's name that every system allows.
pub(super) fn safe_id(label: &str) -> String {
    const LONGEST: usize = 100;
    let keep = |c| {
        if is_letter(c) || "-.@+".contains(c) {
            c
        } else {
            '_'
        }
    };
    let mut id: String = label.trim().nfc().map(keep).collect();
    id.truncate(id.floor_char_boundary(LONGEST));
    let id = id.trim_start_matches(['.', '-']).trim_end_matches('.');
    let lower = id.to_lowercase();
    let is_device = matches!(
        lower.split('.').next().unwrap_or_default().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    );
    match id.is_empty() || is_device {
        true => format!("_{id}"),
        false => id.to_owned(),
    }
}

/// The ids that are taken, without regard to case.
#[derive(Default)]
pub(super) struct TakenIds(HashSet<String>);

impl TakenIds {
    /// Takes `id`, or else the first free of `id~2`, `id~3` and so on.
    pub(super) fn take(&mut self, id: &str) -> String {
        let (mut free, mut count) = (id.to_owned(), 1);
        while !self.0.insert(folded(&free)) {
            count += 1;
            free = format!("{id}~{count}");
        }
        free
    }
}
