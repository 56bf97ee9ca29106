//! DMOJ's built-in checkers, apart from `standard` and `identical`, which work on streams.

use std::iter::zip;

use grader_model::scan::{common_prefix, is_space, leading, trim_end};
use grader_model::{Comparison, Dialect, LineRule, MismatchKind};

use super::{AnswerError, Decision, Miss, explain, unordered};
use crate::Compared;
use crate::letter::folded;

/// A line or a token, and its offset in the whole text.
type Piece<'a> = (usize, &'a [u8]);

pub(super) fn compare(rule: LineRule, rules: Comparison, answer: &[u8], output: &[u8]) -> Compared {
    let folded = [answer, output].map(|text| folded(text, rules.ignore_case));
    let texts = [&*folded[0], &*folded[1]];
    let decision = match rule {
        LineRule::SortedLines | LineRule::SortedTokens => {
            let [answer, output] = texts.map(|text| items_to_sort(rule, text));
            return explain(
                rules,
                &answer,
                &output,
                unordered::decide(rules, &answer, &output),
            );
        }
        LineRule::Easy => {
            let at = common_prefix(texts[0], texts[1]);
            miss(MismatchKind::Token, at, at)
                .unless(letter_counts(texts[0]) == letter_counts(texts[1]))
        }
        _ => compare_lines(rule, rules, texts),
    };
    explain(rules, answer, output, decision)
}

/// The fraction that an output's right lines earn, if the comparison gives credit by lines. With no
/// `weights`, the lines weigh the same.
pub fn share_of_lines(
    rules: Comparison,
    weights: &[f64],
    answer: &[u8],
    output: &[u8],
) -> Result<Option<f64>, AnswerError> {
    let Dialect::Dmoj(rule) = rules.dialect else {
        return Ok(None);
    };
    let [answer, output] = [answer, output].map(|text| folded(text, rules.ignore_case));
    let [expected, got] = [&answer, &output].map(|text| lines(rule, text).count());
    if !weights.is_empty() && weights.len() != expected {
        return Err(AnswerError::LineCount {
            lines: expected,
            weights: weights.len(),
        });
    }
    let has_wrong_length = match rule {
        LineRule::LineCount => got > expected,
        LineRule::LineMatches => got != expected,
        _ => false,
    };
    if has_wrong_length || expected == 0 {
        return Ok(Some(if has_wrong_length { 0.0 } else { 1.0 }));
    }
    let weight = |line: usize| weights.get(line).copied().unwrap_or(1.0);
    let pairs = zip(lines(rule, &answer), lines(rule, &output)).enumerate();
    let right = pairs.filter(|(_, (expected, got))| expected.1 == got.1);
    let earned: f64 = right.map(|(line, _)| weight(line)).sum();
    Ok(Some(earned / (0..expected).map(weight).sum::<f64>()))
}

fn miss(kind: MismatchKind, answer: usize, output: usize) -> Miss {
    Miss {
        kind,
        answer,
        output,
    }
}

fn split(
    (start, text): Piece<'_>,
    is_separator: fn(u8) -> bool,
) -> impl Iterator<Item = Piece<'_>> {
    let pieces = text.split(move |&byte| is_separator(byte));
    pieces.scan(start, |next, piece| {
        Some((std::mem::replace(next, *next + piece.len() + 1), piece))
    })
}

fn tokens(text: Piece<'_>) -> impl Iterator<Item = Piece<'_>> {
    split(text, is_space).filter(|(_, token)| !token.is_empty())
}

/// The lines that `rule` looks at, without the space that it ignores.
fn lines(rule: LineRule, text: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    let all = split((0, text), |byte| byte == b'\n' || byte == b'\r');
    let kept = all.filter(move |(_, line)| !line.is_empty() || rule == LineRule::Rstripped);
    kept.map(move |(start, line)| match rule {
        LineRule::Rstripped | LineRule::RstrippedFiltered => (start, trim_end(line, is_space)),
        LineRule::LineCount => {
            let indent = leading(line, is_space);
            (start + indent, trim_end(&line[indent..], is_space))
        }
        _ => (start, line),
    })
}

fn compare_lines(rule: LineRule, rules: Comparison, [answer, output]: [&[u8]; 2]) -> Decision {
    let (ends, pieces) = (
        [answer.len(), output.len()],
        [answer, output].map(|text| lines(rule, text)),
    );
    pair_up(pieces, ends, |expected, got| match rule {
        LineRule::Floats => {
            let ends = [expected, got].map(|(start, line)| start + line.len());
            pair_up([expected, got].map(tokens), ends, |expected, got| {
                miss(MismatchKind::Token, expected.0, got.0)
                    .unless(is_near(rules, expected.1, got.1))
            })
        }
        _ => {
            let shared = common_prefix(expected.1, got.1);
            miss(MismatchKind::Token, expected.0 + shared, got.0 + shared)
                .unless(expected.1 == got.1)
        }
    })
}

/// Decides on the pieces pair by pair. A side that runs out first is shown at its offset in `ends`.
fn pair_up<'a>(
    [mut answer, mut output]: [impl Iterator<Item = Piece<'a>>; 2],
    ends: [usize; 2],
    decide: impl Fn(Piece<'a>, Piece<'a>) -> Decision,
) -> Decision {
    loop {
        match (answer.next(), output.next()) {
            (None, None) => return Ok(None),
            (Some(expected), Some(got)) => decide(expected, got)?,
            (expected, got) => {
                let at = |piece: Option<Piece>, end| piece.map_or(end, |(start, _)| start);
                return Err(miss(
                    MismatchKind::Gap,
                    at(expected, ends[0]),
                    at(got, ends[1]),
                ));
            }
        };
    }
}

/// Whether two tokens are equal words or near numbers. NaN equals nothing, not even itself.
fn is_near(rules: Comparison, expected: &[u8], got: &[u8]) -> bool {
    let Some(answer) = python_float(expected) else {
        return expected == got;
    };
    let Some(output) = python_float(got) else {
        return false;
    };
    if let Some(relative) = rules.relative_tolerance {
        let [one, other] =
            [1.0 - relative.get(), 1.0 + relative.get()].map(|factor| answer * factor);
        return (one.min(other)..=one.max(other)).contains(&output);
    }
    let epsilon = rules.margin().map_or(0.0, |margin| margin.absolute);
    let is_relatively_near = answer.abs() >= epsilon && (1.0 - output / answer).abs() <= epsilon;
    (output - answer).abs() <= epsilon || (rules.float_tolerance.is_some() && is_relatively_near)
}

/// Reads a number as Python's `float` does, which allows `_` between digits.
fn python_float(token: &[u8]) -> Option<f64> {
    let text = str::from_utf8(token).ok()?;
    let is_digit = |sign: char| sign.is_ascii_digit();
    let mut separators = text.match_indices('_');
    let is_grouped = separators
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit));
    text.parse()
        .ok()
        .or_else(|| text.replace('_', "").parse().ok().filter(|_| is_grouped))
}

fn letter_counts(text: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    for &byte in text.iter().filter(|&&byte| !is_space(byte)) {
        counts[usize::from(byte.to_ascii_lowercase())] += 1;
    }
    counts
}

/// The lines or the tokens that may come in any order, one to a line.
fn items_to_sort(rule: LineRule, text: &[u8]) -> Vec<u8> {
    let separator = if rule == LineRule::SortedLines {
        b' '
    } else {
        b'\n'
    };
    let mut items = Vec::with_capacity(text.len() + 1);
    for line in lines(rule, text) {
        let start = items.len();
        for (_, token) in tokens(line) {
            items.extend(token);
            items.push(separator);
        }
        // A line of nothing but blanks is an item too, so it needs a mark that no token can be.
        if items.len() == start && rule == LineRule::SortedLines {
            items.extend(b"\x0c ");
        }
        if items.len() > start {
            items.pop();
            items.push(b'\n');
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use grader_model::{Mode, Tolerance};

    use super::*;

    fn rules(rule: LineRule) -> Comparison {
        Comparison {
            dialect: Dialect::Dmoj(rule),
            mode: Mode::Exact,
            ..Comparison::default()
        }
    }

    #[test]
    fn each_rule_excuses_only_what_it_names() {
        use LineRule::*;
        for (rule, answer, right, wrong) in [
            (Easy, "Ab c\n", "CBA", "abcc"),
            (Rstripped, "a\n\nb\n", "a \n\t\nb\n", "a\n\nb"),
            (RstrippedFiltered, "a\n\nb\n", "a \nb", " a\nb\n"),
            (SortedLines, "1 2\n3\n", "3\n\n 1  2", "2 1\n3\n"),
            (SortedLines, "1\n", "1\r\n", "1\n \n"),
            (SortedTokens, "1 2\n2\n", "2 2\n \n1", "1 2 1\n"),
            (LineCount, "a\nb\n", " a \n\nb", "a\n"),
            (LineMatches, "a\nb\n", "a\n\nb", "a \nb\n"),
        ] {
            let accepts =
                |output: &str| crate::matches(rules(rule), answer.as_bytes(), output.as_bytes());
            assert!(accepts(right) && !accepts(wrong), "{rule:?}");
        }
    }

    #[test]
    fn floats_have_three_kinds_of_error() {
        let (base, tolerance) = (rules(LineRule::Floats), Tolerance::try_from(0.01).ok());
        let kinds = [
            Comparison {
                float_tolerance: tolerance,
                ..base
            },
            Comparison {
                absolute_tolerance: tolerance,
                ..base
            },
            Comparison {
                relative_tolerance: tolerance,
                ..base
            },
        ];
        for (answer, output, accepted) in [
            ("x 1000", "x 1_005", [true, false, true]),
            ("0.1", "0.105", [true, true, false]),
            ("-2", "-2.005", [true; 3]),
            ("nan", "nan", [false; 3]),
            ("1 2", "1\n2", [false; 3]),
            ("x 1", "y 1", [false; 3]),
            ("1", "1_", [false; 3]),
        ] {
            let accepts = |rules| crate::matches(rules, answer.as_bytes(), output.as_bytes());
            assert_eq!(kinds.map(accepts), accepted, "{output}");
        }
    }

    #[test]
    fn right_lines_earn_their_weight() {
        let share = |rule, weights: &[f64], output: &str| {
            share_of_lines(rules(rule), weights, b"a\nb\n", output.as_bytes())
        };
        assert_eq!(share(LineRule::LineCount, &[], " a").unwrap(), Some(0.5));
        assert_eq!(
            share(LineRule::LineCount, &[], "a\nb\nc").unwrap(),
            Some(0.0)
        );
        assert_eq!(
            share(LineRule::LineMatches, &[1.0, 3.0], "x\nb").unwrap(),
            Some(0.75)
        );
        assert_eq!(
            share(LineRule::LineMatches, &[1.0, 3.0], "a").unwrap(),
            Some(0.0)
        );
        assert_eq!(
            share(LineRule::LineMatchesWithoutFiller, &[1.0, 3.0], "a").unwrap(),
            Some(0.25)
        );
        assert!(share(LineRule::LineMatches, &[1.0], "a").is_err());
    }
}
