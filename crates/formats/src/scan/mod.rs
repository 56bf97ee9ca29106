//! What every reader needs from the file system. Nothing here knows how a format is scored.

pub(crate) mod kinds;
pub(crate) mod listing;
pub(crate) mod locate;
pub(crate) mod markers;
pub(crate) mod names;
pub(crate) mod paths;
pub(crate) mod text;
pub(crate) mod words;
pub(crate) mod yaml;
