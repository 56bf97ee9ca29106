//! The comparisons that search or reorder, and so hold both texts in memory.

mod classroom;
mod contains;
mod dmoj;
mod numbers;
#[cfg(test)]
mod tests;
mod unordered;
mod vpl;

use std::borrow::Cow;
use std::io::{self, Read};

pub use contains::end_of_lines;
pub use dmoj::share_of_lines;
use grader_model::scan::{is_blank, is_space, trim_end};
use grader_model::{Comparison, Dialect, Mismatch, MismatchKind, Mode};
pub use vpl::{is_vpl_number, with_plain_line_ends};

use crate::pattern::{Pattern, PatternError, Syntax};
use crate::{CompareError, Compared, MismatchHint, excerpt, symptom};

const LARGEST_ANSWER: u64 = 32 << 20;
/// This is the default output limit for an answer of the largest size.
const LARGEST_OUTPUT: u64 = 2 * LARGEST_ANSWER;
const ESCAPE: u8 = 0x1b;

/// Why no output can be compared with an answer.
#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error("the answer is over {} MB, which is too large for the mode `{}`; use `lines`, `tokens` or a checker", LARGEST_ANSWER >> 20, .0)]
    TooLarge(Mode),
    #[error(
        "the number of its lines is {lines}, and the problem gives points for {weights}; make them agree"
    )]
    LineCount { lines: usize, weights: usize },
}

/// How an output is wrong, and the offset to show in each text.
struct Miss {
    kind: MismatchKind,
    answer: usize,
    output: usize,
}

/// The largest error of a number that passed, or else the miss.
type Decision = Result<Option<f64>, Miss>;

/// Reads an answer, and refuses it if no output could be compared with it under `rules`.
pub fn check_answer(rules: Comparison, mut answer: impl Read) -> Result<(), CompareError> {
    if !rules.is_streamed() {
        let answer = read_answer(rules, &mut answer)?;
        if rules.mode == Mode::Regex {
            pattern(rules, &answer)?;
        }
    }
    Ok(())
}

/// The answer that stands for a right program's output. Under `regex` that is the output escaped.
pub fn answer_from(rules: Comparison, output: &[u8]) -> Cow<'_, [u8]> {
    let pattern = match (rules.mode, rules.dialect) {
        (Mode::Regex, Dialect::Classroom) => Pattern::escape(&classroom::normalised(output)),
        (Mode::Regex, _) => Pattern::escape(output),
        _ => return output.into(),
    };
    pattern.into_bytes().into()
}

pub(crate) fn compare(
    rules: Comparison,
    answer: &mut dyn Read,
    output: &mut dyn Read,
) -> Result<Compared, CompareError> {
    let answer = read_answer(rules, answer)?;
    let mut kept = read_up_to(output, LARGEST_OUTPUT).map_err(CompareError::Output)?;
    if kept.len() as u64 > LARGEST_OUTPUT {
        io::copy(output, &mut io::sink()).map_err(CompareError::Output)?;
        let miss = Miss::at_start(MismatchKind::TooLong);
        return Ok(explain(rules, &answer, &kept, Err(miss)));
    }
    if rules.dialect == Dialect::Native
        && matches!(rules.mode, Mode::Numbers | Mode::Contains)
        && !answer.contains(&ESCAPE)
    {
        remove_colours(&mut kept);
    }
    let decision = match (rules.dialect, rules.mode) {
        (Dialect::Classroom, _) => return classroom::compare(rules, &answer, &kept),
        (Dialect::Vpl, _) => return vpl::compare(rules, &answer, &kept),
        (Dialect::Dmoj(rule), _) => return Ok(dmoj::compare(rule, rules, &answer, &kept)),
        (_, Mode::Numbers) => numbers::decide(rules, &answer, &kept),
        (_, Mode::Contains) => contains::decide(rules, &answer, &kept),
        (_, Mode::Regex) => search(&pattern(rules, &answer)?, &kept),
        _ => unordered::decide(rules, &answer, &kept),
    };
    Ok(explain(rules, &answer, &kept, decision))
}

/// Removes a terminal's codes for colours and the cursor, whose letters and digits would pass for text.
pub fn remove_colours(output: &mut Vec<u8>) {
    if memchr::memmem::find(output, &[ESCAPE, b'[']).is_some() {
        *output = anstream::adapter::strip_bytes(output).into_vec();
    }
}

fn read_answer(rules: Comparison, answer: &mut dyn Read) -> Result<Vec<u8>, CompareError> {
    let answer = read_up_to(answer, LARGEST_ANSWER).map_err(CompareError::Answer)?;
    if answer.len() as u64 > LARGEST_ANSWER {
        return Err(AnswerError::TooLarge(rules.mode).into());
    }
    Ok(answer)
}

/// Reads one byte more than `limit`, if the text has it.
fn read_up_to(text: &mut dyn Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    text.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn pattern(rules: Comparison, answer: &[u8]) -> Result<Pattern, AnswerError> {
    let (syntax, text) = match rules.dialect {
        Dialect::Classroom => (Syntax::JavaScript, answer.to_vec()),
        Dialect::Vpl => {
            let by_line = rules.by_line;
            (Syntax::Posix { by_line }, answer.to_vec())
        }
        _ => (Syntax::Native, without_blank_ends(answer)),
    };
    let text = str::from_utf8(&text).map_err(|_| PatternError::NotUtf8)?;
    Ok(Pattern::new(syntax, text, rules.ignore_case)?)
}

/// Searches the output both without and with a final newline, so a pattern may mention it or not.
fn search(pattern: &Pattern, output: &[u8]) -> Decision {
    let mut text = without_blank_ends(output);
    let mut is_found = pattern.is_match(&text);
    text.push(b'\n');
    is_found = is_found || pattern.is_match(&text);
    Miss::at_start(MismatchKind::NoMatch).unless(is_found)
}

/// A text without what `lines` ignores: blanks that end a line, and blank lines at the end.
fn without_blank_ends(text: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len() + 1);
    for (_, line) in lines(trim_end(text, is_space)) {
        kept.extend(line);
        kept.push(b'\n');
    }
    kept.pop();
    kept
}

/// Each line without the blanks that end it, and its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    text.split(|&byte| byte == b'\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some((start, trim_end(line, is_blank)))
    })
}

impl Miss {
    fn at_start(kind: MismatchKind) -> Self {
        Self {
            kind,
            answer: 0,
            output: 0,
        }
    }

    fn unless(self, is_right: bool) -> Decision {
        if is_right { Ok(None) } else { Err(self) }
    }
}

fn explain(rules: Comparison, answer: &[u8], output: &[u8], decision: Decision) -> Compared {
    let miss = match decision {
        Ok(largest_error) => return Compared::Match { largest_error },
        Err(miss) => miss,
    };
    let answer = excerpt::at(answer, miss.answer);
    let output = excerpt::at(output, miss.output);
    let mut hints = Vec::from_iter(symptom::encoding(&answer, &output));
    if output.total_lines == 0 {
        hints.push(MismatchHint::NoOutput);
    }
    let mismatch = Mismatch {
        kind: miss.kind,
        line: output.focus.number,
        column: output.column(),
        answer,
        output,
        rules,
    };
    Compared::Mismatch(Box::new(mismatch), hints)
}
