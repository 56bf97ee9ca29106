//! Drops the folders that only wrap a student's work, so that a Makefile comes out on top, and the
//! empty ones that nothing uses.

use std::collections::BTreeSet;
use std::path::PathBuf;

use grader_build::imports_package;
use grader_files::{is_one_of, to_utf8};

use super::kinds::{FileClassifier, FileKind, PLACEHOLDER, extension, file_name};
use super::refusal::DEEPEST_FOLDER;
use super::unpack::FileContents;

/// Keeps a placeholder only for a folder that is empty and that the program names.
pub(super) fn drop_unused_folders(files: &mut FileContents, classifier: &FileClassifier) {
    let placeholders = files.keys().filter(|path| file_name(path) == PLACEHOLDER);
    let placeholders = Vec::from_iter(placeholders.cloned());
    files.retain(|path, _| file_name(path) != PLACEHOLDER);
    let mut known = None;
    for path in placeholders.into_iter().rev() {
        let folder = path.trim_end_matches(PLACEHOLDER);
        let is_empty = !files
            .range(folder.to_owned()..)
            .next()
            .is_some_and(|(other, _)| other.starts_with(folder));
        let names = || names_in_programs(files, classifier);
        if is_empty
            && known
                .get_or_insert_with(names)
                .contains(file_name(folder.trim_end_matches('/')))
        {
            files.insert(path, Vec::new());
        }
    }
}

/// The words in the hand-in's sources and Makefiles that a quote or a slash follows.
fn names_in_programs(files: &FileContents, classifier: &FileClassifier) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (_, content) in files.iter().filter(|(path, _)| classifier.is_program(path)) {
        let is_break = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
        let text = to_utf8(content);
        let words = text
            .split_inclusive(is_break)
            .filter_map(|word| word.strip_suffix(['"', '\'', '/', '\\']));
        names.extend(words.map(str::to_owned));
    }
    names
}

/// Also gives the folders that were removed.
pub(super) fn remove(
    mut files: FileContents,
    classifier: &FileClassifier,
) -> (FileContents, PathBuf) {
    let mut removed = PathBuf::new();
    for _ in 0..DEEPEST_FOLDER {
        let Some(wrapper) = wrapper(&files, classifier) else {
            break;
        };
        let lift = |path: &str| path.strip_prefix(&wrapper).unwrap_or(path).to_owned();
        files =
            FileContents::from_iter(files.into_iter().map(|(path, bytes)| (lift(&path), bytes)));
        removed.push(wrapper);
    }
    (files, removed)
}

/// The top folder, with its slash, that holds the whole program and whose name it can't depend on.
fn wrapper(files: &FileContents, classifier: &FileClassifier) -> Option<String> {
    let mut others = files.keys().filter(|path| !classifier.is_optional(path));
    let program = (files.keys().find(|path| classifier.is_program(path))).or(others.next())?;
    let wrapper = &program[..=program.find('/')?];
    let inside = Vec::from_iter(files.keys().filter_map(|path| path.strip_prefix(wrapper)));
    let top = |path: &str| path.split('/').next().unwrap_or_default().to_owned();
    let lifted: BTreeSet<_> = inside.iter().map(|path| top(path)).collect();

    let is_project = (inside.iter()).any(|path| classifier.kind(path) == FileKind::Manifest);
    let is_unaffected = |path: &String| {
        let is_prose = !path.contains('/') && is_one_of(extension(path), "txt md log");
        let is_unused = (is_project || is_prose) && !lifted.contains(&top(path));
        classifier.is_optional(path) || (!classifier.is_program(path) && is_unused)
    };
    let imports_it = |(path, content): (&String, &Vec<u8>)| {
        let name = wrapper.trim_end_matches('/');
        is_one_of(extension(path), "py") && imports_package(&to_utf8(content), name)
    };
    let is_package = inside.contains(&"__init__.py") || files.iter().any(imports_it);
    // An IDE starts `src/Main.java` in the folder above, from where it opens "src/data.txt".
    let name = wrapper.trim_end_matches('/');
    let mut sources = files.iter().filter(|(path, _)| classifier.is_source(path));
    let is_opened = !is_project
        && !lifted.contains(name)
        && sources.any(|(_, content)| starts_a_path(&to_utf8(content), name, &lifted));
    let mut outside = files.keys().filter(|path| !path.starts_with(wrapper));
    (!is_package && !is_opened && outside.all(is_unaffected)).then(|| wrapper.to_owned())
}

/// Whether a string in `code` is a path that starts with `folder`, or is joined to one of its `entries`.
fn starts_a_path(code: &str, folder: &str, entries: &BTreeSet<String>) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    code.match_indices(folder).any(|(at, _)| {
        let (before, after) = (&code[..at], &code[at + folder.len()..]);
        let is_joined = || {
            let next = after.split(QUOTES).nth(2).unwrap_or_default();
            after.starts_with(QUOTES) && entries.contains(next)
        };
        let start = before.trim_end_matches(['.', '/', '\\']);
        // A doc string may well begin with the path of its own file.
        let is_first =
            start.ends_with(QUOTES) && !start.ends_with("\"\"\"") && !before.ends_with("../");
        is_first && (after.starts_with(['/', '\\']) || is_joined())
    })
}
