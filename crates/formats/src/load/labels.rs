//! What the name of a folder, a case or a source says about the problem that it belongs to.
//!
//! All names here are in lower case. The word lists keep one problem from being judged as several.
//! They never hide the reference's own cases from the check in `answers`.

use grader_files::is_one_of;

use crate::scan::kinds::{is_source_extension, split_extension};

/// Words for a part of any problem. A name made of these is never a problem's own.
const PART_WORDS: &str = "subtask subtasks group groups batch sample samples example examples \
     secret hidden public private visible pretest pretests test tests testcase testcases testdata \
     testset case cases data in input inputs small medium large generated regression stress \
     src bin main sol solve solution solutions";
/// Abbreviations that stand for a subtask if a number follows.
const SUBTASK_ABBREVIATIONS: &str = "s g st sub grp set";

/// Words in the names of programs that make or check cases.
const TOOL_WORDS: &str = "gen generate generator gens gentest gentests testgen maker make mk build \
     check checker chk spj validate validator interactor grader judge brute bruteforce naive slow \
     run runner cmd setup test tests conftest init rand tempcoderunnerfile";
/// Words that may come before a problem's letter, as in `sol_a.py` and `sample_a_1.in`.
const FILLER_WORDS: &str = "solution solve sol problem task main sample input test";

fn words(name: &str) -> impl Iterator<Item = &str> {
    (name.split(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty())
}

/// Whether a name is one like `secret`, `test_data`, `group_a`, `subtask2_trees` or `s1`.
pub(super) fn is_generic(name: &str) -> bool {
    let Some(first) = words(name).next() else {
        return false;
    };
    let rest = name.split_once(first).map_or("", |(_, rest)| rest);
    let is_numbered = (rest.trim_start_matches(is_separator)).starts_with(char::is_numeric);
    if is_numbered {
        return is_one_of(first, PART_WORDS) || is_one_of(first, SUBTASK_ABBREVIATIONS);
    }
    is_one_of(first, PART_WORDS)
        && words(rest).all(|word| word.len() == 1 || is_one_of(word, PART_WORDS))
}

/// Whether a name is a short number, which is how the cases of one problem are usually named.
pub(super) fn is_case_number(name: &str) -> bool {
    name.len() < 4 && name.chars().all(char::is_numeric)
}

/// Whether a program's name says that it makes or checks cases, and so solves no problem.
pub(super) fn is_tool(stem: &str) -> bool {
    words(stem).any(|word| is_one_of(word, TOOL_WORDS))
}

/// The stem of a source that may be a solution. `file` may be in any letter case.
pub(super) fn solution_stem(file: &[u8]) -> Option<String> {
    let (stem, extension) = split_extension(file);
    if !is_source_extension(extension) || file.starts_with(b".") {
        return None;
    }
    Some(String::from_utf8_lossy(stem).to_lowercase()).filter(|stem| !is_tool(stem))
}

/// Drops a word that only introduces a problem's letter, so that `sol_a` becomes `a`.
pub(super) fn without_filler(name: &str) -> &str {
    let after = |word| name.strip_prefix(word)?.strip_prefix(is_separator);
    let mut rests = FILLER_WORDS.split(' ').filter_map(after);
    let is_letter = |rest: &&str| {
        rest.starts_with(char::is_alphabetic) && words(rest).next().is_some_and(|w| w.len() == 1)
    };
    rests.find(is_letter).unwrap_or(name)
}

/// The beginnings of a name that end with a whole word or number, longest first. For `p1_2` they
/// are `p1_2`, `p1` and `p`.
pub(super) fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    let mut next: Option<char> = None;
    name.char_indices().rev().filter_map(move |(at, last)| {
        let goes_on = next
            .replace(last)
            .is_some_and(|next| next.is_alphanumeric() && next.is_numeric() == last.is_numeric());
        (!goes_on && !is_separator(last)).then(|| &name[..at + last.len_utf8()])
    })
}

/// Whether two names differ only in their last letter or number, as `a` and `b` or `p1` and `p12`.
pub(super) fn in_one_series(a: &str, b: &str) -> bool {
    fn series(name: &str) -> (&str, bool) {
        match name.strip_suffix(char::is_alphabetic) {
            Some(rest) => (rest, false),
            None => (name.trim_end_matches(char::is_numeric), true),
        }
    }
    a != b && series(a) == series(b)
}

fn is_separator(sign: char) -> bool {
    !sign.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_generic_only_if_it_could_be_in_any_problem() {
        for name in "secret test_data group_a subtask2_trees s1 sub-3 01-sample".split(' ') {
            assert!(is_generic(name), "{name}");
        }
        for name in "a s sub 1 1000 p1 part1 group_anagrams secret_santa 정렬".split(' ') {
            assert!(!is_generic(name), "{name}");
        }
    }

    #[test]
    fn prefixes_end_with_a_word_or_a_number() {
        assert_eq!(Vec::from_iter(prefixes("p12_big")), ["p12_big", "p12", "p"]);
        assert_eq!(Vec::from_iter(prefixes("정렬1")), ["정렬1", "정렬"]);
    }
}
