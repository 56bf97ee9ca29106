//! Files and paths, for every other module.

pub(crate) mod atomic;
mod paths;

use std::io;

pub(crate) use paths::{from_current_folder, resolved, stays_inside};

/// What to do about a failed write: `otherwise`, unless the disk is full.
pub(crate) fn remedy<'a>(cause: &io::Error, otherwise: &'a str) -> &'a str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space there",
        _ => otherwise,
    }
}
