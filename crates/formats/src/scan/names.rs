//! What a file's name says about its part in a case.

use std::ops::Range;

use grader_files::is_one_of;

use super::kinds::{is_code_extension, is_junk, is_project_file, is_template, split_extension};

/// The role words that count even at the end of a longer word. They outrank `SHORT_WORDS`.
const LONG_WORDS: [(&str, FileRole); 4] = [
    ("input", FileRole::Input),
    ("expected_output", FileRole::Answer),
    ("expected-output", FileRole::Answer),
    ("output", FileRole::Answer),
];
const SHORT_WORDS: [(&str, FileRole); 5] = [
    ("in", FileRole::Input),
    ("out", FileRole::Answer),
    ("ans", FileRole::Answer),
    ("answer", FileRole::Answer),
    ("expected", FileRole::Answer),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Input,
    Answer,
}

/// What gives a file its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Naming {
    /// `1.in`, `1.in.txt`, `name.in.1`
    Extension,
    /// `01`, `01.a`
    Number,
    /// `input1.txt`
    Word,
    /// `input/1.txt`
    Folder,
}

/// The name of a case's file, which is `stem`, `suffix` and `number` in a row.
#[derive(Clone, Debug)]
pub(crate) struct FileName<'a> {
    pub role: FileRole,
    pub layout: Naming,
    pub stem: &'a [u8],
    /// The extensions, with their dots.
    pub suffix: &'a [u8],
    /// The `.1` of `name.in.1`.
    pub number: &'a [u8],
    /// Where the stem has a word that states the role.
    pub word: Option<Range<usize>>,
    /// The file more likely serves another purpose, unless it has a partner.
    pub doubtful: bool,
}

impl<'a> FileName<'a> {
    /// Parses a file's name. `side` is the role of the file's folder, if that has one.
    pub(crate) fn parse(name: &'a [u8], side: Option<FileRole>) -> Option<Self> {
        let parsed = Self::by_extension(name).or_else(|| match side {
            Some(role) => Self::by_folder(name, role),
            None => Self::by_number(name)
                .or_else(|| Self::by_letter(name))
                .or_else(|| Self::by_word(name)),
        })?;
        (!is_junk(name)).then_some(parsed)
    }

    pub(crate) fn new(name: &'a [u8], stem: &'a [u8], role: FileRole, layout: Naming) -> Self {
        Self {
            role,
            layout,
            stem,
            suffix: &name[stem.len()..],
            number: &[],
            word: None,
            doubtful: false,
        }
    }

    fn by_extension(name: &'a [u8]) -> Option<Self> {
        let (rest, last) = split_extension(name);
        // The number of `A.in1` is a part of its extension.
        let digits = last
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let (stem, marker, number) = if is_number(last) || is_one_of(last, "txt") {
            let (stem, marker) = split_extension(rest);
            (stem, marker, if digits > 0 { 1 + digits } else { 0 })
        } else {
            (rest, &last[..last.len() - digits], digits)
        };
        let role = match marker {
            _ if is_one_of(marker, "in inp") => FileRole::Input,
            _ if is_one_of(marker, "out ans expected sol ok") => FileRole::Answer,
            _ => return None,
        };
        let (unnumbered, number) = name.split_at(name.len() - number);
        // Other tools use these extensions too, as a build's `done.ok` and a program's `run.out2` do.
        let is_rare = is_one_of(marker, "inp ok") || (digits > 0 && !is_number(last));
        let is_numbered_input = role == FileRole::Input && has_digit(name);
        Some(Self {
            number,
            // Short words don't count here, since `all-in.in` and `all-out.out` are two cases.
            word: find_word(stem, &LONG_WORDS)
                .and_then(|(range, stated)| (stated == role).then_some(range)),
            doubtful: (role == FileRole::Input && is_template(stem))
                || (is_rare && !is_numbered_input),
            ..Self::new(unnumbered, stem, role, Naming::Extension)
        })
    }

    fn by_number(name: &'a [u8]) -> Option<Self> {
        let (stem, extension) = split_extension(name);
        let role = match extension {
            b"" => FileRole::Input,
            b"a" | b"A" => FileRole::Answer,
            _ => return None,
        };
        is_number(stem).then(|| Self::new(name, stem, role, Naming::Number))
    }

    /// `I.1` and `O.1`, as USACO names them.
    fn by_letter(name: &'a [u8]) -> Option<Self> {
        let role = match name {
            [b'I' | b'i', b'.', number @ ..] if is_number(number) => FileRole::Input,
            [b'O' | b'o', b'.', number @ ..] if is_number(number) => FileRole::Answer,
            _ => return None,
        };
        Some(Self {
            word: Some(0..1),
            ..Self::new(name, name, role, Naming::Word)
        })
    }

    fn by_word(name: &'a [u8]) -> Option<Self> {
        let (stem, extension) = split_stem(name);
        let doubtful = is_one_of(extension, "bin csv json");
        if !(extension.is_empty() || is_one_of(extension, "txt dat") || doubtful) {
            return None;
        }
        let (word, role) = role_word(stem)?;
        Some(Self {
            word: Some(word),
            doubtful,
            ..Self::new(name, stem, role, Naming::Word)
        })
    }

    fn by_folder(name: &'a [u8], role: FileRole) -> Option<Self> {
        let (stem, extension) = split_stem(name);
        let doubtful = is_code_extension(extension);
        // A project's `input/mod.rs` and `output/mod.rs` must not pair up.
        if is_project_file(stem) || (doubtful && role == FileRole::Answer && !has_digit(stem)) {
            return None;
        }
        Some(Self {
            word: role_word(stem).and_then(|(range, stated)| (stated == role).then_some(range)),
            doubtful,
            ..Self::new(name, stem, role, Naming::Folder)
        })
    }

    /// The name without its extensions, which `1.in` shares with `1.out`.
    pub(crate) fn key(&self) -> Vec<u8> {
        [self.stem, self.number].concat()
    }

    /// The key less its role word, which `input1.txt` shares with `output1.txt`.
    pub(crate) fn wordless_key(&self) -> Option<Vec<u8>> {
        Some([&self.stem_with(b"/")?, self.number].concat())
    }

    /// The stem with `word` in place of its role word.
    pub(crate) fn stem_with(&self, word: &[u8]) -> Option<Vec<u8>> {
        let old = self.word.clone()?;
        Some([&self.stem[..old.start], word, &self.stem[old.end..]].concat())
    }

    pub(crate) fn role_word(&self) -> Option<&'a [u8]> {
        Some(&self.stem[self.word.clone()?])
    }
}

/// The role that a folder's name suggests for the files in it.
pub(crate) fn folder_role(name: &[u8]) -> Option<FileRole> {
    const ANSWERS: &str = "out output outputs ans answer answers expected expected_output \
         expected_outputs expected-output expected-outputs";
    if is_one_of(name, "in input inputs") {
        Some(FileRole::Input)
    } else {
        is_one_of(name, ANSWERS).then_some(FileRole::Answer)
    }
}

/// Turns the first "in" into "out" in the same letter case, so `Input` becomes `Output`.
pub(crate) fn counterpart(text: &[u8]) -> Option<Vec<u8>> {
    let at = text.windows(2).position(|two| is_one_of(two, "in"))?;
    let out: &[u8] = match &text[at..at + 2] {
        b"IN" => b"OUT",
        b"In" => b"Out",
        _ => b"out",
    };
    Some([&text[..at], out, &text[at + 2..]].concat())
}

pub(crate) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

/// A spelling that is the same for every letter case.
pub(crate) fn fold_case(mut text: Vec<u8>) -> Vec<u8> {
    if !text.is_ascii()
        && let Ok(text) = str::from_utf8(&text)
    {
        return text.to_lowercase().into_bytes();
    }
    text.make_ascii_lowercase();
    text
}

/// Shows bytes that aren't UTF-8 as `\xNN`, so that different names stay different.
pub(crate) fn readable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            text.push_str(&format!("\\x{byte:02X}"));
        }
    }
    text
}

/// The natural order, with samples first, since their failures are the easiest to read.
pub(crate) fn case_order(name: &str) -> (bool, Vec<u8>) {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let is_sample = words.any(|word| {
        word.len() >= "sample".len() && is_one_of(word, "sample samples example examples")
    });
    (!is_sample, natural_key(name))
}

/// Sorts 2 before 10, ignores letter case, and keeps a folder's contents together.
pub(crate) fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 8);
    let is_one_number = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
    for run in name.as_bytes().chunk_by(is_one_number) {
        match run[0] {
            b'/' => key.push(1),
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
                key.extend(digits);
            }
            byte => key.push(byte.to_ascii_lowercase()),
        }
    }
    // Ties, as between `1` and `01`, go by bytes.
    key.push(0);
    key.extend(name.as_bytes());
    key
}

pub(crate) fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Splits off the extension, unless it is a number as in `input.2`.
fn split_stem(name: &[u8]) -> (&[u8], &[u8]) {
    match split_extension(name) {
        (_, extension) if is_number(extension) => (name, &[]),
        parts => parts,
    }
}

fn role_word(stem: &[u8]) -> Option<(Range<usize>, FileRole)> {
    find_word(stem, &LONG_WORDS).or_else(|| find_word(stem, &SHORT_WORDS))
}

fn find_word(stem: &[u8], words: &[(&str, FileRole)]) -> Option<(Range<usize>, FileRole)> {
    let is_border = |at: usize| match (at.checked_sub(1).map(|i| stem[i]), stem.get(at)) {
        (Some(a), Some(b)) if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() => {
            a.is_ascii_lowercase() && b.is_ascii_uppercase()
        }
        _ => true,
    };
    (0..stem.len()).find_map(|start| {
        words.iter().find_map(|&(word, role)| {
            let end = start + word.len();
            let found = stem.get(start..end)?.eq_ignore_ascii_case(word.as_bytes())
                && is_border(end)
                && (is_border(start) || word.ends_with("put"));
            found.then_some((start..end, role))
        })
    })
}
