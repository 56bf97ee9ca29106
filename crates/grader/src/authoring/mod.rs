//! A setter's work on a problem.

pub(crate) mod expect;
