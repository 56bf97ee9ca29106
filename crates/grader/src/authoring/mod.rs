//! A setter's work on a problem.

pub(crate) mod expect;
pub(crate) mod generate;
pub(crate) mod shelf;
pub(crate) mod time_limit;
pub(crate) mod verify;
