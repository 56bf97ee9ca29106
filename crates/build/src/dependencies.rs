//! The files that decide what a program does, as far as its text tells.
//!
//! The program's whole folder won't do, since a change to the notes or the roster beside a checker
//! must not rerun a class. Saved results are keyed by these files, so their order must not change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use grader_files::{Key, digest_tree, read_source};
use memchr::memmem;

use crate::Program;
use crate::paths::files_at;
use crate::sources::{UsedFile, files_used_by};
use crate::view::is_system;

/// The extensions of files that an interpreter finds by their stem alone.
const MODULES: [&str; 7] = ["cjs", "js", "json", "mjs", "pm", "py", "rb"];
const IMPORTS: [&str; 4] = ["import ", "from ", "require ", "use "];

impl Program {
    /// The program's sources, and the files that they use, directly or through others.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let mut found = Vec::from_iter(self.sources().iter().flat_map(|path| files_at(path)));
        let mut unnamed = self.invocation.view.own_entries();
        unnamed.retain(|(path, _)| !found.contains(path));
        let scripts = found.clone();
        let mut start = 0;
        while start < found.len() {
            self.add_named_entries(&mut found, start, &mut unnamed);
            let used = self.files_used_by(&found[start..], &scripts);
            start = found.len();
            add_new(&mut found, used);
        }
        add_new(&mut found, self.build.implicit_files.iter().cloned());
        found
    }

    /// The files that count as the program's only because a word in it is like their name.
    pub fn files_merely_mentioned(&self) -> Vec<PathBuf> {
        let mut pending = Vec::from_iter(self.sources().iter().flat_map(|path| files_at(path)));
        let mut rest = if self.is_folder {
            Vec::new()
        } else {
            self.dependencies()
        };
        rest.retain(|path| !pending.contains(path) && !self.build.implicit_files.contains(path));
        let script = pending.first().cloned().unwrap_or_default();
        while let Some(file) = pending.pop() {
            let (text, used) = (
                read_source(&file),
                files_used_by(&file, &script, &self.languages),
            );
            let is_used = |path: &mut PathBuf| {
                let name = path.file_name().unwrap_or_default().as_encoded_bytes();
                used.iter().any(|it| it.is_imported && it.path == *path)
                    || memmem::find(&text, name).is_some()
            };
            pending.extend(Vec::from_iter(rest.extract_if(.., is_used)));
        }
        rest
    }

    /// The files that the program may read as it is built or run. A folder's are all its own.
    pub(crate) fn files_read(&self) -> Vec<PathBuf> {
        // A manifest names the package's other binaries too.
        if self.language.as_ref().is_some_and(|it| it.binary.is_some()) {
            return self.sources().to_vec();
        }
        let mut files = self.dependencies();
        if let (true, Some(folder)) = (self.is_folder, &self.invocation.view.own_folder) {
            add_new(&mut files, self.own_files().below(folder));
        }
        files
    }

    /// A key that changes with the program's code, its data, its commands and its toolchain.
    pub fn key(&self) -> String {
        let (mut key, command) = (Key::default(), &self.invocation);
        key.add_optional(self.build.key).add(format!(
            "{command} {:?} {:?}",
            command.env, command.tool_stamps
        ));
        for file in self.files_read() {
            key.add(file.as_os_str().as_encoded_bytes())
                .add_optional(digest_tree(&file).ok());
        }
        key.finish()
    }

    /// Adds the entries of the program's folder that the files from `start` on name, and so on.
    fn add_named_entries(
        &self,
        found: &mut Vec<PathBuf>,
        start: usize,
        unnamed: &mut Vec<(PathBuf, PathBuf)>,
    ) {
        let is_compiled = (self.language.as_ref()).is_some_and(|known| !known.is_interpreted());
        let mut next = start;
        while let Some(text) = found.get(next).map(|file| read_source(file)) {
            next += 1;
            let named = unnamed.extract_if(.., |(path, top)| {
                let is_folder = path.is_dir() || !path.ends_with(&*top);
                names(&text, top, is_folder, !is_compiled && is_module(path))
            });
            add_new(found, named.flat_map(|(path, _)| files_at(&path)));
        }
    }

    /// What `files` find relative to themselves or to the first of `scripts`, in whatever folder.
    fn files_used_by(&self, files: &[PathBuf], scripts: &[PathBuf]) -> BTreeSet<PathBuf> {
        let own = self.own_files();
        let used = files.iter().flat_map(|file| {
            let holds_file =
                |script: &&PathBuf| script.parent().is_some_and(|it| file.starts_with(it));
            let script = scripts.iter().find(holds_file).unwrap_or(file);
            files_used_by(file, script, &self.languages)
        });
        // With no sandbox every file can be read, so a mere mention of a hidden one doesn't count.
        let counts = |used: &UsedFile| {
            own.view.shows(&used.path) || (used.is_imported && own.may_read(&used.path))
        };
        let paths = used.filter(counts).map(|used| used.path);
        paths.filter(|path| !is_system(path)).collect()
    }
}

/// Appends the `files` that `found` doesn't hold yet, in order of path.
fn add_new(found: &mut Vec<PathBuf>, files: impl IntoIterator<Item = PathBuf>) {
    let mut files = BTreeSet::from_iter(files);
    for known in found.iter() {
        files.remove(known);
    }
    found.extend(files);
}

fn is_module(path: &Path) -> bool {
    (path.extension()).is_some_and(|found| MODULES.iter().any(|known| found == *known))
}

/// Whether `text` names the entry `top` of the program's folder.
pub(crate) fn names(text: &[u8], top: &Path, is_folder: bool, is_module: bool) -> bool {
    let name = match (is_module && !is_folder, top.file_stem()) {
        (true, Some(stem)) => stem,
        _ => top.as_os_str(),
    };
    let name = name.as_encoded_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    memmem::find_iter(text, name).any(|at| {
        let (before, after) = (&text[..at], text.get(at + name.len()));
        let is_word = !before.last().is_some_and(is_letter) && !after.is_some_and(is_letter);
        // A folder's name is often a common word as well.
        let is_imported = || {
            let line = before.rsplit(|byte| b"\n;:".contains(byte)).next();
            let line = line.unwrap_or_default().trim_ascii_start();
            IMPORTS.iter().any(|word| line.starts_with(word.as_bytes()))
        };
        let is_path = after.is_some_and(|byte| b"/\"'`".contains(byte));
        is_word && (!is_folder || is_path || is_imported())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_by_an_import_or_a_path() {
        let named = |text: &str| names(text.as_bytes(), "rules".as_ref(), true, false);
        for text in [
            "import sys, rules",
            "x = 1\n  from rules.a import b",
            "try: import rules",
            "require(`./rules`)",
            "open('rules/a.txt')",
        ] {
            assert!(named(text), "{text}");
        }
        for text in ["import sys\n# by the rules above", "import rules2"] {
            assert!(!named(text), "{text}");
        }
    }
}
