//! Inputs described as a statement describes them: a format, and constraints.
//!
//! A [`Description`] validates, generates and shrinks inputs, and [`draft`] guesses one from examples.
//! `notation` reads the text into a `Layout` and `Rule`s. The rules alone decide what is valid.
//! `hints` rearranges them into the bounds from which the generator draws, and all that is generated
//! or shrunk is then validated, so a poor hint costs variety and never correctness.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod draft;
mod expr;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod generate;
mod hints;
mod instance;
mod layout;
mod notation;
mod ratio;
mod rule;
mod shrink;
#[cfg(test)]
mod tests;
mod text;
mod validate;

pub use draft::{Draft, draft};
pub use generate::{Recipe, Unsatisfied};
pub use notation::NotationError;
pub use shrink::{Edit, Parsed, Pass};
pub use validate::Invalid;

use crate::hints::Hints;
use crate::layout::Layout;
use crate::rule::Rule;

/// What a problem's inputs look like.
#[derive(Debug)]
pub struct Description {
    format: String,
    constraints: Vec<String>,
    layout: Layout,
    rules: Vec<Rule>,
    hints: Hints,
}

impl Description {
    pub fn new(format: &str, constraints: &[String]) -> Result<Self, NotationError> {
        let (layout, rules) = notation::read(format, constraints)?;
        let hints = Hints::new(&layout, &rules)
            .map_err(|gap| NotationError::of_gap(gap, &layout, format, constraints))?;
        Ok(Self {
            format: format.into(),
            constraints: constraints.to_vec(),
            layout,
            rules,
            hints,
        })
    }

    /// The format and the constraints, as they were written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let all = std::iter::once(&self.format).chain(&self.constraints);
        all.map(String::as_str)
    }
}
