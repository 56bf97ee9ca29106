//! Finds the files that a source uses, by reading its text.
//!
//! Finding too many only makes the build copy larger. One that is missed is a visible compile
//! error.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use grader_files::without_dots;

use super::text_of;
use crate::language::Assembly;
use crate::paths::files_at;
use crate::pattern::regex;
use crate::spec::{first_bytes, shebang};
use crate::{Language, Languages, package};

/// Comments, and the literals within which their marks mean nothing. Escapes and an unclosed
/// comment match too, or each quote and opening in them would search to the end again.
const COMMENT: &str = r#"(?s)""".*?"""|\x27{3}.*?\x27{3}|/\*.*?\*/|(?://|#)[^\n]*|(/\*.*|\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#;

/// What an include or an import names.
pub(crate) struct Reference {
    /// A file or folder. Links stay unresolved, since the copy must have it under this name.
    pub path: PathBuf,
    /// The path is named from the root, so a copy would not be used.
    pub absolute: bool,
}

/// A file that a source uses in some way.
pub(crate) struct UsedFile {
    pub path: PathBuf,
    /// The file is included or imported, and not merely mentioned.
    pub is_imported: bool,
}

/// What the `text` of `file` includes or imports, looked for beside it and in `root`.
pub(crate) fn references_in(
    language: &Language,
    file: &Path,
    text: &str,
    root: &Path,
) -> Vec<Reference> {
    let mut places = vec![file.parent().unwrap_or(root), root];
    places.dedup();
    let mut found = Vec::new();
    for capture in (language.references.iter()).flat_map(|pattern| pattern.captures_iter(text)) {
        let absolute = capture[1].starts_with('/');
        for name in file_names(language, &capture[1]) {
            let paths = places.iter().map(|place| place.join(&name));
            found.extend(paths.filter(|path| path.exists()).map(|path| Reference {
                path: without_dots(&path),
                absolute,
            }));
        }
    }
    found
}

/// The files and folders that the operand of an include or an import may mean.
fn file_names(language: &Language, written: &str) -> Vec<String> {
    let mut modules = Vec::new();
    if language.is_interpreted() && !written.contains('/') {
        // `import a.b as c, d` names a and d.
        let items = written.split(',');
        modules.extend(items.filter_map(|item| item.trim().split([' ', '.']).next()));
    }
    modules.push(written);
    modules.retain(|name| !name.is_empty());
    modules.dedup();
    let mut names = Vec::new();
    for module in modules {
        // `#include <stack>` doesn't mean stack.cpp.
        if language.assembly != Assembly::Linked {
            names.extend(language.extensions.iter().map(|e| format!("{module}.{e}")));
        }
        names.push(module.into());
    }
    names
}

/// The files that `file` imports, or mentions outside comments, as part of the program `script`.
/// Data files use none.
pub(crate) fn files_used_by(file: &Path, script: &Path, languages: &Languages) -> Vec<UsedFile> {
    let (Some(folder), Some(root)) = (file.parent(), script.parent()) else {
        return Vec::new();
    };
    let mut language = languages.iter().find(|language| language.is_code(file));
    if language.is_none() && !package::has_source_extension(file) {
        let Some(interpreter) = shebang(&first_bytes(file).unwrap_or_default()) else {
            return Vec::new();
        };
        language = languages.run_by(&interpreter[0]);
    }
    let text = text_of(file);

    let mut used = Vec::new();
    let mut add = |path: &Path, is_imported: bool| {
        let is_folder = path.is_dir();
        // `require("../")` and `from . import x` name a folder that holds the importer too.
        if is_folder && file.starts_with(path) {
            return;
        }
        // An import takes a folder's code, and a mention takes its data.
        for path in files_at(path) {
            if !is_folder || languages.is_code(&path) == is_imported {
                used.push(UsedFile { path, is_imported });
            }
        }
    };
    let references = language.map(|language| references_in(language, file, &text, root));
    for reference in references.unwrap_or_default() {
        add(&reference.path, true);
    }
    let code = without_comments(&text);
    for name in regex!(r"[\w./-]*\w\.\w+").find_iter(&code) {
        // A leading slash follows the script's folder, as in "$(dirname $0)/k.sh".
        let path = without_dots(&folder.join(name.as_str().trim_start_matches('/')));
        if path.is_file() {
            add(&path, false);
        }
    }
    if language.is_none_or(Language::is_interpreted) {
        for word in regex!(r#"["'](?:\./)?(\w+)["'/]"#).captures_iter(&code) {
            let path = folder.join(&word[1]);
            let module = path.with_extension(file.extension().unwrap_or_default());
            add(&module, false);
            add(&path, false);
        }
    }
    used
}

/// Source text in any C-like or script language, less its comments and doc strings.
pub(crate) fn without_comments(text: &str) -> Cow<'_, str> {
    regex!(COMMENT).replace_all(text, "$1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_never_closed_is_read_once_and_kept() {
        for opening in ["/* ", "\\\"", "\\'"] {
            let text = opening.repeat(20_000);
            assert!(without_comments(&text) == text);
        }
    }
}
