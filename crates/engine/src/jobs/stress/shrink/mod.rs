//! Makes an input smaller.
//!
//! Without `[input]`, each pass guesses at the structure and proposes edits, the boldest first. The
//! validator refuses the wrong guesses, so a guess costs time and never correctness.

mod counts;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod graphs;
mod letters;
mod numbers;
mod removal;
mod structure;
#[cfg(test)]
mod tests;
mod text;
mod windows;

use std::ops::ControlFlow;

use grader_input::{Description, Pass};
use structure::Structure;
use text::{Edit, Tokenized};

type Edits<'a> = Box<dyn Iterator<Item = Edit> + Send + 'a>;
type Reducer = for<'a> fn(&'a Tokenized<'a>, &'a Structure) -> Edits<'a>;

/// Inputs to try in order. `None` holds the place of an edit that turned out to be no gain.
pub(super) type Proposals<'a> = Box<dyn Iterator<Item = Option<Vec<u8>>> + Send + 'a>;

/// The proposal that was taken and its position, if any was, or else the order to stop.
type Choice = ControlFlow<(), Option<(usize, Vec<u8>)>>;

const ROUGH: [Reducer; 8] = [
    removal::tests,
    counts::items,
    graphs::vertices,
    removal::lines,
    removal::tokens,
    removal::letters,
    numbers::together,
    numbers::one_by_one,
];
const FINE: [Reducer; 2] = [letters::simplify, removal::letters_of_rows];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Rough,
    /// Adds the passes that take many tries and seldom make an input shorter.
    Fine,
}

/// How many refusals in a row end a pass at first. It grows when every pass is stuck, so that a
/// wrong guess about a large input can't use up the time before a right one is tried.
const FIRST_PATIENCE: usize = 24;

/// Orders inputs by their characters other than blanks, then by length, then by bytes. No chain of
/// ever smaller inputs is endless.
pub(super) fn is_smaller(a: &[u8], b: &[u8]) -> bool {
    let visible = |bytes: &[u8]| bytes.iter().filter(|c| !c.is_ascii_whitespace()).count();
    (visible(a), a.len(), a) < (visible(b), b.len(), b)
}

/// Shrinks until no proposal is taken, and gives the result unless it was stopped.
///
/// `choose` gives the first proposal that it takes with its position, if it takes any, or breaks
/// to stop.
pub(super) fn shrink(
    input: Vec<u8>,
    effort: Effort,
    mut choose: impl FnMut(Proposals) -> Choice,
) -> Option<Vec<u8>> {
    let fine = match effort {
        Effort::Rough => &[],
        Effort::Fine => &FINE[..],
    };
    let passes = Vec::from_iter(ROUGH.iter().chain(fine));
    until_stuck(input, &passes, |input, pass, skipped, patience| {
        let text = Tokenized::new(input);
        let structure = Structure::of(&text);
        let mut edits = pass(&text, &structure).skip(skipped);
        let choice = choose(Box::new(
            edits.by_ref().take(patience).map(|edit| text.smaller(edit)),
        ));
        (choice, edits.next().is_some())
    })
}

/// As [`shrink`], but with a description it edits the input's values, and so proposes only valid inputs.
pub(super) fn shrink_with(
    description: Option<&Description>,
    input: Vec<u8>,
    effort: Effort,
    mut choose: impl FnMut(Proposals) -> Choice,
) -> Option<Vec<u8>> {
    let Some(description) = description else {
        return shrink(input, effort, choose);
    };
    let mut passes = Vec::from(Pass::ALL);
    passes.retain(|&pass| effort == Effort::Fine || pass != Pass::SingleLetters);
    until_stuck(input, &passes, |input, &pass, skipped, patience| {
        let Some(parsed) = description.parse(input) else {
            return (ControlFlow::Continue(None), false);
        };
        let mut edits = parsed.edits(pass).skip(skipped);
        let smaller = |edit| {
            parsed
                .apply(edit)
                .filter(|edited| is_smaller(edited, input))
        };
        let choice = choose(Box::new(edits.by_ref().take(patience).map(smaller)));
        (choice, edits.next().is_some())
    })
}

/// Goes through the passes until none has more to offer. `propose` gets an input, a pass, and how many
/// of its edits to skip and then to try. It gives the choice among them, and whether more edits follow.
fn until_stuck<P>(
    mut input: Vec<u8>,
    passes: &[P],
    mut propose: impl FnMut(&[u8], &P, usize, usize) -> (Choice, bool),
) -> Option<Vec<u8>> {
    let mut patience = FIRST_PATIENCE;
    loop {
        let (mut has_shrunk, mut has_more) = (false, false);
        for pass in passes {
            // After a success, the edits before it would mostly be refused again.
            let mut resume = 0;
            loop {
                let (choice, more_follow) = propose(&input, pass, resume, patience);
                let Some((position, smaller)) = choice.continue_value()? else {
                    has_more |= more_follow;
                    break;
                };
                (input, resume, has_shrunk) = (smaller, resume + position, true);
            }
        }
        match (has_shrunk, has_more) {
            (true, _) => {}
            (false, true) => patience = patience.saturating_mul(4),
            (false, false) => return Some(input),
        }
    }
}
