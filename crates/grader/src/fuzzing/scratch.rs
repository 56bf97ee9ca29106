//! Turns a fuzzer's bytes into files, and keeps the paths that they name in one folder.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// `== NAME` starts each file but the first, which has no name.
pub(super) fn sections(data: &[u8]) -> (&[u8], Vec<Section<'_>>) {
    const MARK: &[u8] = b"\n== ";
    let mut parts = Vec::new();
    let mut rest = data;
    while let Some(at) = memchr::memmem::rfind(rest, MARK) {
        let mut halves = rest[at + MARK.len()..].splitn(2, |&byte| byte == b'\n');
        parts.push((
            halves.next().unwrap_or_default(),
            halves.next().unwrap_or_default(),
        ));
        rest = &rest[..at];
    }
    parts.reverse();
    (rest, parts)
}

/// The text without any absolute path or `..`: a slash may only follow a name.
pub(super) fn confined(data: &[u8]) -> String {
    let mut text = String::new();
    for sign in String::from_utf8_lossy(data).chars() {
        let leads_out = match sign {
            '/' => !text.ends_with(|last| matches!(last, 'a'..='z' | '0'..='9' | '*' | '.')),
            '.' => text
                .trim_end_matches(['\'', '"', '\\', '\n'])
                .ends_with('.'),
            _ => false,
        };
        text.push(if leads_out { '_' } else { sign });
    }
    text
}

pub(super) struct Scratch {
    _owner: TempDir,
    /// Canonical.
    pub root: PathBuf,
}

impl Scratch {
    /// Makes each of the space-separated files, empty.
    pub(super) fn of(files: &str) -> Self {
        let owner = tempfile::tempdir().unwrap();
        let scratch = Self {
            root: owner.path().canonicalize().unwrap(),
            _owner: owner,
        };
        for file in files.split_whitespace() {
            scratch.put(file, b"");
        }
        scratch
    }

    /// Writes nothing if the name can't be a file's in this folder.
    pub(super) fn put(&self, name: impl AsRef<[u8]>, content: &[u8]) -> PathBuf {
        let name = Path::new(OsStr::from_bytes(name.as_ref()));
        let path = self.root.join(name);
        if name.is_relative() && !name.iter().any(|part| part == "..") && name.file_name().is_some()
        {
            let _ = path.parent().map(fs::create_dir_all);
            let _ = fs::write(&path, content);
        }
        path
    }
}

/// A name and its content.
type Section<'a> = (&'a [u8], &'a [u8]);
