//! Whether a file or a folder is named after a problem, as students type names.

use std::ops::Range;

use grader_files::is_one_of;

use crate::pattern::LazyRegex;

/// Words that come before the number of the whole homework, which is no problem's number.
const HOMEWORK_WORDS: &str = "hw homework assignment lab week sheet pset";

/// A name as its words and numbers, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name(Vec<String>);

impl Name {
    /// Drops what a browser or a file manager adds to a second copy, as in `q2 (1)`.
    pub(super) fn new(name: &str) -> Self {
        static COPY: LazyRegex = LazyRegex::new(r"(?i)(?: ?\(\d+\)| - copy| copy(?: \d+)?)+$");
        let name = COPY.replace(name, "");
        let letters = Vec::from_iter(name.chars());
        let is_one_word = |a: &char, b: &char| {
            (a.is_numeric() && b.is_numeric())
                || (a.is_alphabetic()
                    && b.is_alphabetic()
                    && !(a.is_lowercase() && b.is_uppercase()))
        };
        let words = letters
            .chunk_by(is_one_word)
            .filter(|word| word[0].is_alphanumeric());
        let plain = |word: String| {
            word.parse::<u64>()
                .map_or_else(|_| word.to_lowercase(), |number| number.to_string())
        };
        Self(words.map(String::from_iter).map(plain).collect())
    }

    /// Whether one of the space-separated `words` is in the name.
    pub(super) fn has_any(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_one_of(word, words))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.find(other) == Some(0..self.0.len())
    }

    /// The words of this name that spell `other`, as `q` and `2` do in `hw3_q2`.
    pub(super) fn find(&self, other: &Self) -> Option<Range<usize>> {
        let words = &self.0;
        let spells = |range: &Range<usize>| {
            let is_homework_number = range.start > 0
                && is_one_of(&words[range.start - 1], HOMEWORK_WORDS)
                && words[range.start].starts_with(char::is_numeric);
            // `twosum` spells `two-sum`, but `q1_2` is no `q12`.
            let numbers = |words: &[String]| {
                words
                    .iter()
                    .filter(|word| word.starts_with(char::is_numeric))
                    .count()
            };
            let own = &words[range.clone()];
            own.concat() == other.0.concat()
                && numbers(own) == numbers(&other.0)
                && !is_homework_number
        };
        let mut ranges =
            (0..words.len()).flat_map(|start| (start + 1..=words.len()).map(move |end| start..end));
        ranges.find(spells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_however_it_is_typed() {
        let is = |file, problem| Name::new(file).is(&Name::new(problem));
        let holds = |file, problem| Name::new(file).find(&Name::new(problem)).is_some();
        assert!(
            ["Q2", "q2 (1)", "q_02", "Q2 - Copy (2)"]
                .into_iter()
                .all(|file| is(file, "q2"))
        );
        assert!(is("TwoSum", "two-sum") && is("twosum", "two-sum"));
        assert!(
            holds("hw3_q2", "q2")
                && holds("ProblemA", "a")
                && holds("hw3_2", "2")
                && !is("hw3_q2", "q2")
        );
        assert!(
            !holds("q21", "q2")
                && !holds("faq2", "q2")
                && !holds("q (2)", "q2")
                && !holds("q1_2", "q12")
                && !holds("hw3_2", "3")
        );
    }
}
