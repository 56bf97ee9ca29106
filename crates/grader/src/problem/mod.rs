//! The one model of a problem, and how files become it.

mod comparison;
mod units;

pub(crate) use comparison::{Comparison, Mode, Tolerance};
pub(crate) use units::{UnitError, parse_size, parse_time};
