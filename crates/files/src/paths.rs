//! Works out where a path leads, and how to show it.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// The canonical path that a file has, or will have once it and its folders are made.
pub fn resolved(path: &Path) -> PathBuf {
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

/// `path` with each `..` taken out by its spelling alone, whatever links lie on the way.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

/// Whether `path` names something below the folder that it is joined to.
pub fn stays_inside(path: &Path) -> bool {
    let is_name = |part| matches!(part, Component::Normal(_));
    path.file_name().is_some() && path.components().all(is_name)
}

/// Makes `path` relative if it lies in the current folder.
pub fn from_current_folder(path: &Path) -> &Path {
    let current = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path)
}

/// The remedy for a failed write, which is `otherwise` unless the disk is full.
pub fn write_remedy<'a>(cause: &io::Error, otherwise: &'a str) -> &'a str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space there",
        _ => otherwise,
    }
}

/// Finds an existing file whose name is a typo away from `wanted`, a path relative to `base`.
pub fn near_name(wanted: &Path, base: &Path) -> Option<PathBuf> {
    let name = wanted.file_name()?.to_str()?.to_lowercase();
    let entries = fs::read_dir(base.join(wanted.parent()?)).ok()?.flatten();
    let distance = |entry: fs::DirEntry| {
        let found = entry.file_name().into_string().ok()?;
        // A far longer name is no typo, and its distance takes memory for every pair of letters.
        if name.len() > 2 * found.len() + 8 {
            return None;
        }
        let distance = strsim::damerau_levenshtein(&found.to_lowercase(), &name);
        (wanted.file_name()? != &*found).then_some((distance, found))
    };
    let (distance, found) = entries.filter_map(distance).min()?;
    (distance <= 2 && distance < name.len() / 2).then(|| wanted.with_file_name(found))
}

/// Whether `word` is in a space-separated list, in any letter case.
pub fn is_one_of(word: impl AsRef<[u8]>, list: &str) -> bool {
    let mut items = list.as_bytes().split(|&byte| byte == b' ');
    items.any(|item| word.as_ref().eq_ignore_ascii_case(item))
}
