//! Finds the line of the program's own code that a stack trace leads to.

use std::path::{Path, PathBuf};

use crate::pattern::regex;
use crate::sources::text_of;

/// The most characters of a source line that are shown.
const LONGEST_LINE: usize = 120;

#[derive(Debug, PartialEq)]
pub(super) struct CrashSite<'a> {
    pub file: &'a Path,
    pub line: usize,
}

impl<'a> CrashSite<'a> {
    /// The innermost frame of `trace` that lies in one of `files`.
    pub(super) fn find(trace: &str, files: &'a [PathBuf]) -> Option<Self> {
        let frames = regex!(r#"(?m)^(.*?)(?::(?:line )?|", line )(\d+)"#).captures_iter(trace);
        let mut own = frames.filter_map(|frame| {
            let before = frame[1].to_lowercase();
            let is_named = |file: &&PathBuf| {
                let name = file
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .to_lowercase();
                before.strip_suffix(&name).is_some_and(|rest| {
                    rest.is_empty() || rest.ends_with(['/', ' ', '(', '"', '\t'])
                })
            };
            let file = files
                .iter()
                .find(is_named)
                .filter(|_| !regex!(r"/usr/(?:include|lib)|/rustc/").is_match(&before))?;
            Some(Self {
                file,
                line: frame[2].parse().ok()?,
            })
        });
        // Python alone prints the innermost frame last.
        match trace.contains("most recent call last") {
            true => own.last(),
            false => own.next(),
        }
    }

    /// The line's code, if the file still has it.
    pub(super) fn code(&self) -> Option<String> {
        let text = text_of(self.file);
        let line = text.lines().nth(self.line.checked_sub(1)?)?;
        Some(line.trim().chars().take(LONGEST_LINE).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_own_frame_is_found_in_each_style_of_trace() {
        let files = [
            "/w/my sol.cpp",
            "/w/Main.java",
            "/w/a.py",
            "/w/vector",
            "/w/P.cs",
        ]
        .map(PathBuf::from);
        let line = |trace| CrashSite::find(trace, &files).map(|site| site.line);
        assert_eq!(
            line("  #0 /usr/include/c++/12/vector:3\n  #1 /x/my sol.cpp:7\n  #2 /x/my sol.cpp:20"),
            Some(7)
        );
        assert_eq!(
            line("\tat java.base/List.get(List.java:4)\n\tat Main.f(Main.java:9)"),
            Some(9)
        );
        assert_eq!(
            line(
                "Traceback (most recent call last):\n  File \"a.py\", line 8, in m\n  File \"a.py\", line 2, in f"
            ),
            Some(2)
        );
        assert_eq!(line("   at P.Main() in /x/P.cs:line 5"), Some(5));
        assert_eq!(line("  File \"data.py\", line 2"), None);
    }
}
