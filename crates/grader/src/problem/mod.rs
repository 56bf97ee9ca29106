//! The one model of a problem, and how files become it.

mod case_file;
mod comparison;
mod converter;
mod text_format;
mod units;

pub(crate) use case_file::{CaseFile, CaseFileError, Content};
pub(crate) use comparison::{Comparison, Mode, Tolerance};
pub(crate) use text_format::SavedAs;
pub(crate) use units::{UnitError, parse_size, parse_time};
