//! Compares a program's output with the answer, as a stream.
//!
//! The `Matcher` walks two sliding windows to the first difference that the rules don't excuse.
//! That alone decides the verdict; all that follows only explains it. The modes that search or
//! reorder can't work on a stream, and are in `whole`.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod decimal;
mod excerpt;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod hint;
mod icpc;
#[cfg(test)]
mod icpc_tests;
mod letter;
mod loosen;
mod matcher;
mod mismatch;
#[cfg(any(test, feature = "fuzzing"))]
mod model;
mod number;
mod pattern;
mod prompts;
#[cfg(test)]
mod properties;
pub mod protocol;
pub mod results;
mod spacing;
mod symptom;
#[cfg(test)]
mod tests;
mod whole;
mod window;

use std::io::{self, Read};

use grader_model::{Comparison, Mismatch};
pub use hint::MismatchHint;
pub use icpc::{FlagError, IcpcVersion, default_validator};
use matcher::Matcher;
pub use pattern::{Pattern, PatternError, Syntax};
use spacing::EvenlySpaced;
pub use whole::{
    AnswerError, answer_from, check_answer, end_of_lines, is_vpl_number, remove_colours,
    share_of_lines, with_plain_line_ends,
};
use window::Sizes;

/// Whether an output is right.
#[derive(Clone, Debug, PartialEq)]
pub enum Compared {
    Match {
        /// The largest |out - ans| / max(1, |ans|), if any numbers were written differently.
        largest_error: Option<f64>,
    },
    Mismatch(Box<Mismatch>, Vec<MismatchHint>),
}

/// One side could not be read or used, so there is no verdict.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("can't read the answer")]
    Answer(#[source] io::Error),
    #[error("can't read the program's output")]
    Output(#[source] io::Error),
    #[error(transparent)]
    BadAnswer(#[from] AnswerError),
}

/// Reads both sides to their end, in bounded memory.
pub fn compare(
    rules: Comparison,
    mut answer: impl Read,
    mut output: impl Read,
) -> Result<Compared, CompareError> {
    if !rules.is_streamed() {
        return whole::compare(rules, &mut answer, &mut output);
    }
    let Some(by_lines) = spacing::rules_after_spacing(rules) else {
        return compare_streams(rules, &mut answer, &mut output);
    };
    let answer = &mut EvenlySpaced::new(rules.dialect, answer);
    compare_streams(
        by_lines,
        answer,
        &mut EvenlySpaced::new(rules.dialect, output),
    )
}

fn compare_streams<'a>(
    rules: Comparison,
    answer: &'a mut dyn Read,
    output: &'a mut dyn Read,
) -> Result<Compared, CompareError> {
    let mut matcher = Matcher::new(Sizes::STANDARD, rules, answer, output);
    let mut compared = mismatch::find(&mut matcher)?;
    if let Compared::Mismatch(_, hints) = &mut compared
        && !(hints.iter()).any(|hint| matches!(hint, MismatchHint::Looser { .. }))
        && let (Some(answer), Some(output)) = (matcher.answer.whole(), matcher.output.whole())
        && let Some(hint) = prompts::hint(rules, answer, output)
    {
        *hints = vec![hint];
    }
    Ok(compared)
}

/// Whether two pieces of text in memory match.
pub fn matches(rules: Comparison, mut answer: &[u8], mut output: &[u8]) -> bool {
    if !rules.is_streamed() || spacing::rules_after_spacing(rules).is_some() {
        let compared = compare(rules, answer, output);
        return matches!(compared, Ok(Compared::Match { .. }));
    }
    let mut matcher = Matcher::new(Sizes::STANDARD, rules, &mut answer, &mut output);
    matches!(matcher.run(), Ok(None))
}

#[cfg(any(test, feature = "fuzzing"))]
fn compare_within<'a>(
    sizes: Sizes,
    rules: Comparison,
    answer: &'a mut dyn Read,
    output: &'a mut dyn Read,
) -> Result<Compared, CompareError> {
    mismatch::find(&mut Matcher::new(sizes, rules, answer, output))
}
