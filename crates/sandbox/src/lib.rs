//! Runs one process tree under limits, and says what happened.

mod bytes;

pub use bytes::Bytes;
