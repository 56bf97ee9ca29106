//! Reads what a failed run wrote to standard error, by the conventions of its language.

mod crash_site;
mod file_use;
mod sanitizer;

use std::path::PathBuf;

use crash_site::CrashSite;
use file_use::Code;
use grader_model::{Hint, NamedFiles, Purpose, Verdict};
use oj_sandbox::{Captured, Exit, Outcome};
use regex_lite::Regex;
use sanitizer::SanitizerReport;
pub use sanitizer::sanitizer_excerpt;

use crate::pattern::regex;
use crate::user_paths::UserPaths;
use crate::{Language, Languages, Program};

/// The most characters of an exception that a message shows.
const LONGEST_EXCEPTION: usize = 160;

/// What is needed to explain the failed runs of one program.
pub struct Diagnosis {
    /// The languages that the program may be written in.
    languages: Vec<Language>,
    paths: UserPaths,
    /// The program is C with a `void main`, whose exit code is arbitrary.
    has_void_main: bool,
    /// The program runs unit tests, which give it no input.
    is_unit_test: bool,
    /// A file such as input.txt that the program always opens.
    input_file: Option<String>,
    /// A file such as output.txt that the program always opens.
    output_file: Option<String>,
    /// What the compiler warned of.
    warning: Option<String>,
    /// The user's files whose lines a crash may name.
    own_files: Vec<PathBuf>,
    is_debug: bool,
}

impl Program {
    /// Whether the program opens the file of this name whether or not it is there.
    pub(crate) fn always_opens(&self, name: &str) -> bool {
        Code::of(self).opens(name)
    }
}

impl Diagnosis {
    pub fn of(program: &Program, table: &Languages) -> Self {
        // A bare executable, or what a Makefile built, may have been written in anything.
        let languages = match &program.language {
            Some(language) if language.exception.is_some() => vec![language.clone()],
            _ => table.iter().cloned().collect(),
        };
        let code = Code::of(program);
        Self {
            paths: program.paths.clone(),
            is_unit_test: matches!(program.purpose, Purpose::UnitTests(_)),
            has_void_main: matches!(&languages[..], [only] if only.name == "c")
                && code.has_void_main(),
            input_file: code.file_opened(&file_use::INPUT),
            output_file: code.file_opened(&file_use::OUTPUT),
            warning: program
                .compiler_warning()
                .filter(|_| !program.is_debug())
                .map(Into::into),
            own_files: program.build.own_files.clone(),
            is_debug: program.is_debug(),
            languages,
        }
    }

    /// Likely causes of a failure that lie in the program. `files` are the problem's named files.
    pub fn hints(&self, verdict: Verdict, outcome: &Outcome, files: &NamedFiles) -> Vec<Hint> {
        let mut hints = Vec::new();
        if files.input.is_none()
            && let Some(name) = &self.input_file
        {
            hints.push(Hint::with_remedy(format!("the program seems to open {name}, but this problem's input comes on standard input"), format!("if the task names that file, pass --input-file {name}")));
        }
        if verdict == Verdict::WrongAnswer {
            if files.output.is_none()
                && let Some(name) = &self.output_file
            {
                hints.push(Hint::with_remedy(format!("the program seems to write {name}, but this problem's output goes to standard output"), format!("if the task names that file, pass --output-file {name}")));
            }
            // An exception that ends only one thread leaves the exit code at 0.
            if let Some(exception) = self.exception(&outcome.stderr) {
                hints.push(Hint::new(format!(
                    "standard error shows an exception: {exception}"
                )));
            }
        }
        if verdict == Verdict::RuntimeError {
            if self.is_debug
                && let Some(place) = self.place_of_crash(&outcome.stderr)
            {
                hints.push(Hint::new(format!("it crashed at {place}")));
            }
            if self.ran_out_of_input(&outcome.stderr) {
                hints.push(Hint::new(match self.is_unit_test {
                    true => "a unit test gives no input, so the code must not read any, least of all when it is imported",
                    false => "it read past the end of the input, as a program does that waits for Enter",
                }));
            }
            if self.has_void_main && matches!(outcome.exit, Exit::Code(_)) {
                hints.push(Hint::new(
                    "`void main` leaves the exit code to chance, so it must be `int main`",
                ));
            }
            if let Some(library) = self.missing_library(&outcome.stderr) {
                hints.push(Hint::with_remedy(
                    format!("it needs the shared library {library}, which it can't find"),
                    "install it, put it beside the executable, or open its folder with --allow-read",
                ));
            }
        }
        if let Some(warning) = self
            .warning
            .as_ref()
            .filter(|_| verdict != Verdict::JudgeError)
        {
            hints.push(Hint::new(format!("the compiler warned of {warning}")));
        }
        hints
    }

    /// The kind of fault that a sanitizer has reported, and the line of code that caused it.
    pub fn sanitizer_finding(&self, stderr: &Captured) -> Option<String> {
        let kind = SanitizerReport::find(stderr)?.kind;
        Some(format!("{kind} at {}", self.place_of_crash(stderr)?))
    }

    /// The innermost of the program's own lines in a crash's trace, as in "sol.c:3: a[n] = 0;".
    fn place_of_crash(&self, stderr: &Captured) -> Option<String> {
        let trace = SanitizerReport::find(stderr)
            .map(|report| report.text)
            .or_else(|| {
                // What the program logged before it crashed may name lines too.
                let text = String::from_utf8_lossy(stderr.tail());
                let mut patterns = self.languages.iter().flat_map(|it| &it.exception);
                let exception = patterns.find_map(|pattern| pattern.find_iter(&text).last())?;
                Some(text[text.rfind("Traceback (most").unwrap_or(exception.start())..].to_owned())
            })?;
        let site = CrashSite::find(&trace, &self.own_files)?;
        let file = self.paths.rewrite_str(&site.file.to_string_lossy());
        Some(format!("{file}:{}: {}", site.line, site.code()?))
    }

    /// Whether the runtime says that it died for want of heap. Ask only of a run that crashed.
    pub fn ran_out_of_heap(&self, stderr: &Captured) -> bool {
        let has = |part, sign: &String| memchr::memmem::find(part, sign.as_bytes()).is_some();
        let mut signs = self.languages.iter().flat_map(|it| &it.out_of_memory);
        signs.any(|sign| has(stderr.head(), sign) || has(stderr.tail(), sign))
    }

    fn ran_out_of_input(&self, stderr: &Captured) -> bool {
        let exception = self.exception(stderr).unwrap_or_default();
        let mut signs = self.languages.iter().flat_map(|it| &it.end_of_input);
        signs.any(|sign| exception.starts_with(sign))
    }

    /// The uncaught exception, panic, failed assertion or missing library, on one line.
    pub fn exception(&self, stderr: &Captured) -> Option<String> {
        self.find_exception(stderr, false)
    }

    /// The uncaught exception, but never a line that the program may have printed on purpose.
    pub fn crash(&self, stderr: &Captured) -> Option<String> {
        self.find_exception(stderr, true)
    }

    fn find_exception(&self, stderr: &Captured, needs_trace: bool) -> Option<String> {
        if let Some(SanitizerReport { kind, text, .. }) = SanitizerReport::find(stderr) {
            let tool = regex!(r"\w+Sanitizer")
                .find(text.lines().next()?)
                .filter(|it| !text[it.end()..].starts_with(": ABRT"));
            let line =
                tool.map_or_else(|| kind.clone(), |tool| format!("{}: {kind}", tool.as_str()));
            return Some(line.chars().take(LONGEST_EXCEPTION).collect());
        }
        let exception = [stderr.tail(), stderr.head()].into_iter().find_map(|part| {
            let text = String::from_utf8_lossy(part);
            let has_trace = |it: &Language| it.trace.iter().all(|trace| text.contains(trace));
            let line = (self.languages.iter())
                .filter(|language| !needs_trace || has_trace(language))
                .find_map(|language| last_capture(language.exception.as_ref()?, &text))?;
            // Paths are shortened first, so that the cut doesn't fall inside one of the cache's.
            let line = self.paths.rewrite_str(line.trim()).replace('\n', " ");
            Some(line.chars().take(LONGEST_EXCEPTION).collect())
        });
        exception.or_else(|| Some(format!("can't load {}", self.missing_library(stderr)?)))
    }

    /// The library that the dynamic loader of glibc, musl or macOS couldn't find.
    fn missing_library(&self, stderr: &Captured) -> Option<String> {
        let message = regex!(
            r"(?:error while loading shared libraries:|Error loading shared library|Library not loaded:) ([^:\n]+)"
        );
        let text = String::from_utf8_lossy(stderr.tail());
        Some(self.paths.rewrite_str(last_capture(message, &text)?))
    }
}

/// The first group that took part in the last match of `pattern`.
pub(crate) fn last_capture<'t>(pattern: &Regex, text: &'t str) -> Option<&'t str> {
    let found = pattern.captures_iter(text).last()?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}
