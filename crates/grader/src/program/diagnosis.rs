//! Reads the traces that a failed run leaves, by the habits of its language.

use std::io::Read;

use oj_sandbox::Captured;
use regex_lite::Regex;

use super::language::pattern;
use super::{Language, Languages, Program};

/// Files that solutions open out of habit, from contests that work that way.
const HABITUAL_INPUTS: [&str; 3] = ["input.txt", "in.txt", "INPUT.TXT"];
const HABITUAL_OUTPUTS: [&str; 3] = ["output.txt", "out.txt", "OUTPUT.TXT"];
const MOST_SEARCHED: u64 = 4 << 20;

pub(crate) struct Diagnosis {
    exceptions: Vec<Regex>,
    out_of_memory: Vec<String>,
    /// The habitual input and output files whose names are in the program.
    pub input_file: Option<&'static str>,
    pub output_file: Option<&'static str>,
}

impl Diagnosis {
    pub(crate) fn of(program: &Program, table: &Languages) -> Self {
        // A bare executable, or what a Makefile built, may have been written in anything.
        let languages: Vec<&Language> = match &program.language {
            Some(language) if language.exception.is_some() => vec![language],
            _ => table.iter().collect(),
        };
        let mut text = Vec::new();
        for file in program
            .sources
            .iter()
            .filter_map(|path| std::fs::File::open(path).ok())
        {
            let _ = file
                .take(MOST_SEARCHED.saturating_sub(text.len() as u64))
                .read_to_end(&mut text);
        }
        let text = String::from_utf8_lossy(&text);
        // Scripts often keep such a line in a comment, or choose between the file and /dev/stdin.
        let live = |line: &&str| {
            line.contains('\0')
                || !(line.contains("/dev/stdin")
                    || ["//", "#"]
                        .iter()
                        .any(|mark| line.trim_start().starts_with(mark)))
        };
        let mentioned = |name: &&str| text.lines().filter(live).any(|line| names_file(line, name));
        Self {
            exceptions: languages
                .iter()
                .filter_map(|l| l.exception.as_deref())
                .map(pattern)
                .collect(),
            out_of_memory: languages
                .iter()
                .flat_map(|l| l.out_of_memory.clone())
                .collect(),
            input_file: HABITUAL_INPUTS.into_iter().find(mentioned),
            output_file: HABITUAL_OUTPUTS.into_iter().find(mentioned),
        }
    }

    /// Whether the runtime says that it died for want of heap. Ask only of a run that crashed.
    pub(crate) fn ran_out_of_heap(&self, stderr: &Captured) -> bool {
        let says = |part, sign: &String| memchr::memmem::find(part, sign.as_bytes()).is_some();
        self.out_of_memory
            .iter()
            .any(|sign| says(stderr.head(), sign) || says(stderr.tail(), sign))
    }

    /// The uncaught exception, panic or failed assertion, on one line.
    pub(crate) fn exception(&self, stderr: &Captured) -> Option<String> {
        [stderr.tail(), stderr.head()].into_iter().find_map(|part| {
            let text = String::from_utf8_lossy(part);
            let found = self
                .exceptions
                .iter()
                .find_map(|regex| regex.captures_iter(&text).last())?;
            let name = found.iter().skip(1).flatten().next()?.as_str();
            Some(name.trim().replace('\n', " ").chars().take(160).collect())
        })
    }
}

/// Not `in.txt` as the end of `main.txt`. Go and Rust run strings together, so longer names get no such test.
fn names_file(line: &str, name: &str) -> bool {
    line.match_indices(name)
        .any(|(at, _)| name.len() > "out.txt".len() || !line[..at].ends_with(char::is_alphanumeric))
}
