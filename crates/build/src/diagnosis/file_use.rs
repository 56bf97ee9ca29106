//! Spots a program that uses files such as input.txt, as some contests require.
//!
//! A false hint sends a student the wrong way, so any sign that the file is optional withholds it.

use std::fs::File;
use std::io::Read;

use regex_lite::Captures;

use crate::Program;
use crate::paths::files_at;
use crate::pattern::regex;
use crate::sources::without_comments;

/// The names that contests give to a program's input file or to its output file.
pub(super) struct FileNames {
    usual: [&'static str; 3],
    /// The extensions of files that are named after the task, as `paint.in` is.
    extensions: &'static [&'static str],
}

pub(super) const INPUT: FileNames = FileNames {
    usual: ["input.txt", "in.txt", "INPUT.TXT"],
    extensions: &["in", "inp"],
};
pub(super) const OUTPUT: FileNames = FileNames {
    usual: ["output.txt", "out.txt", "OUTPUT.TXT"],
    extensions: &["out"],
};
const MOST_SEARCHED: u64 = 8 << 20;
/// Each mention of a file takes a search through the lines above it, so their number is limited.
const MOST_MENTIONS: usize = 100;

/// Signs, anywhere in a program, that it chooses between a file and the standard streams.
const CHOOSES: &str = r#"/dev/std|(?i:exists|isfile|is_file|isatty)|\baccess\(|FileNotFoundError|[=:?]\s*(?:os\.Stdin|stdin|stdout)\s*[;\n]"#;
const CONDITIONAL: &str = r"\b(?:if|else|elif|except|catch)\b|\btry:|\s\?\s|\|\||&&";
const OPENS: &str = r"(?i)open|file|stream|read|write|scanner|path";

/// A program's source and machine code, in which to search.
pub(super) struct Code {
    /// The sources, less their comments.
    text: String,
    /// What was compiled, which lacks any part of the sources that is for local use only.
    binary: String,
}

impl Code {
    pub(super) fn of(program: &Program) -> Self {
        let entry = program.build.entry.as_ref();
        let products = entry.map_or_else(Vec::new, |entry| files_at(&entry.files));
        let (mut text, mut binary) = (String::new(), String::new());
        let files = program.sources().iter().chain(&products);
        for file in files.filter(|path| path.is_file()) {
            let room = MOST_SEARCHED.saturating_sub((text.len() + binary.len()) as u64);
            let mut bytes = Vec::new();
            let _ = File::open(file).and_then(|file| file.take(room).read_to_end(&mut bytes));
            if grader_files::is_native(&bytes) {
                binary += &String::from_utf8_lossy(&bytes);
            } else if program.sources().contains(file) {
                text += &without_comments(&grader_files::to_utf8(&bytes));
                text.push('\n');
            }
        }
        Self { text, binary }
    }

    pub(super) fn has_void_main(&self) -> bool {
        regex!(r"\bvoid\s+main\s*\(").is_match(&self.text)
    }

    /// The file of one of these names that the program always opens.
    pub(super) fn file_opened(&self, names: &FileNames) -> Option<String> {
        let quoted = regex!(r#"["']([\w-]+\.(\w+))["']"#).captures_iter(&self.text);
        let has_extension = |found: &Captures| {
            names
                .extensions
                .iter()
                .any(|it| it.eq_ignore_ascii_case(&found[2]))
        };
        let of_task = quoted
            .filter(has_extension)
            .take(MOST_MENTIONS)
            .map(|found| found[1].to_owned());
        let mut all = names.usual.into_iter().map(String::from).chain(of_task);
        all.find(|name| self.opens(name)).or_else(|| {
            // USACO's usual template joins the task's name and the extension.
            let task = regex!(r#"(?im)^\s*set_?io\("(\w+)"\)"#).captures(&self.text)?;
            let extension = names.extensions[0];
            let is_built_in = self.binary.is_empty() || self.binary.contains(&task[1]);
            (is_built_in && self.text.contains(&format!("\".{extension}\"")))
                .then(|| format!("{}.{extension}", &task[1]))
        })
    }

    pub(super) fn opens(&self, name: &str) -> bool {
        // `in.txt` must not match the end of `main.txt`. Go and Rust run strings together, so
        // longer names get no such test.
        let is_compiled_in = self.binary.match_indices(name).any(|(at, _)| {
            name.len() > "out.txt".len() || !self.binary[..at].ends_with(char::is_alphanumeric)
        });
        match (self.text.is_empty(), self.binary.is_empty()) {
            (true, _) => is_compiled_in,
            (false, true) => always_opens(&self.text, name),
            (false, false) => is_compiled_in && always_opens(&self.text, name),
        }
    }
}

fn always_opens(text: &str, name: &str) -> bool {
    let is_quoted_in = |line: &str| {
        line.match_indices(name).any(|(at, _)| {
            line[..at].ends_with(['"', '\'', '/'])
                && line[at + name.len()..].starts_with(['"', '\''])
        })
    };
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_guarded = |index: usize| {
        let own = indent(lines[index]);
        let opener = lines[..index].iter().rfind(|above| indent(above) < own);
        let opener = opener.filter(|line| !line.contains("__name__"));
        (opener.into_iter().chain([&lines[index]])).any(|line| regex!(CONDITIONAL).is_match(line))
    };
    let mentions = Vec::from_iter((0..lines.len()).filter(|&index| is_quoted_in(lines[index])));
    mentions.len() <= MOST_MENTIONS
        && (mentions.iter()).any(|&index| regex!(OPENS).is_match(lines[index]))
        && !mentions.into_iter().any(is_guarded)
        && !regex!(CHOOSES).is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_mentioned_too_often_gets_no_hint() {
        let line = "open('in.txt')\n";
        assert!(always_opens(line, "in.txt") && !always_opens(&line.repeat(101), "in.txt"));
    }
}
