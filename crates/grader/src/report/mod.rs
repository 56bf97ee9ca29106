//! Every way of showing results: functions of the judge's events and its report.

mod diff;
pub(crate) mod gradebook;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod terminal;
pub(crate) mod visible;
