//! Every way of showing results: functions of the judge's events and its report.

pub(crate) mod diff;
pub(crate) mod visible;
