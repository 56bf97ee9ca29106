//! Where a path leads, and how it is shown.

use std::path::{Component, Path, PathBuf};

/// The canonical path that a file has, or will have once it and its folders are made.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Whether it names something below the folder that it is joined to.
pub(crate) fn stays_inside(path: &Path) -> bool {
    let is_name = |part| matches!(part, Component::Normal(_));
    path.file_name().is_some() && path.components().all(is_name)
}

/// Relative, if it lies in the current folder.
pub(crate) fn from_current_folder(path: &Path) -> &Path {
    let current = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path)
}
