//! The one model of a problem, and how files become it.

mod comparison;

pub(crate) use comparison::{Comparison, Mode, Tolerance};
