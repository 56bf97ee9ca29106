//! The grammars, and parsing within bounds.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

/// A tree takes up to 200 times the memory of its text.
const LARGEST_TEXT: usize = 2 << 20;
/// Recovery from errors can take quadratic time.
const LONGEST_PARSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Rust,
}

/// Why a text has no tree. The message follows the file's name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("is larger than {} MB, which is too large to parse", LARGEST_TEXT >> 20)]
    TooLarge,
    #[error("takes more than {} s to parse", LONGEST_PARSE.as_secs())]
    TooSlow,
}

impl Grammar {
    pub const ALL: [Self; 9] = [
        Self::C,
        Self::Cpp,
        Self::CSharp,
        Self::Kotlin,
        Self::Go,
        Self::Java,
        Self::JavaScript,
        Self::Python,
        Self::Rust,
    ];

    /// The grammar of a language, by its name in the language table.
    pub fn named(language: &str) -> Option<Self> {
        Some(match language {
            "c" => Self::C,
            "cpp" => Self::Cpp,
            "csharp" => Self::CSharp,
            "kotlin" => Self::Kotlin,
            "go" => Self::Go,
            "java" => Self::Java,
            "javascript" => Self::JavaScript,
            "python" | "python2" | "pypy" => Self::Python,
            "rust" | "cargo" => Self::Rust,
            _ => return None,
        })
    }

    /// The grammar that a file's extension suggests. A `.h` file is taken for C.
    pub fn of_file(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "c" | "h" | "inc" => Self::C,
            "cpp" | "cc" | "cxx" | "c++" | "hpp" | "hh" | "hxx" | "ipp" | "tpp" => Self::Cpp,
            "cs" => Self::CSharp,
            "kt" => Self::Kotlin,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "py" | "py2" | "py3" => Self::Python,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    /// Parses `text`. A node's own text is `&text[node.byte_range()]`.
    pub fn parse(self, text: &str) -> Result<Tree, ParseError> {
        self.parse_within(text, LONGEST_PARSE)
    }

    fn parse_within(self, text: &str, time: Duration) -> Result<Tree, ParseError> {
        if text.len() > LARGEST_TEXT {
            return Err(ParseError::TooLarge);
        }
        let mut parser = Parser::new();
        (parser.set_language(&self.language())).expect("the grammars suit this tree-sitter");
        let started = Instant::now();
        let mut check_time = |_: &ParseState| match started.elapsed() < time {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let options = ParseOptions::new().progress_callback(&mut check_time);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        (parser.parse_with_options(&mut read, None, Some(options))).ok_or(ParseError::TooSlow)
    }

    pub(crate) fn has_preprocessor(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    pub(crate) fn language(self) -> Language {
        Language::new(match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Kotlin => tree_sitter_kotlin_ng::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_is_parsed_by_its_name_and_by_its_extension() {
        for (language, file, text) in [
            ("c", "a.c", "int main(void) { int class = 0; }"),
            ("cpp", "A.CPP", "template <class T> T f() { return {}; }"),
            ("csharp", "A.cs", "class A { int X { get; set; } }"),
            ("kotlin", "a.kt", "fun main() { val x = 1 }\n"),
            ("go", "a.go", "package main\nfunc main() {}\n"),
            ("java", "A.java", "record A(int x) {}"),
            ("javascript", "a.mjs", "const f = x => `${x}`;"),
            ("pypy", "a.py", "def f():\r\n    pass\r\n"),
            ("cargo", "a.rs", "fn main() {}"),
        ] {
            let grammar = Grammar::named(language).unwrap();
            assert_eq!(Grammar::of_file(file.as_ref()), Some(grammar));
            let has_error = |text| grammar.parse(text).unwrap().root_node().has_error();
            assert!(!has_error(text) && has_error(") ("), "{language}");
        }
        assert_eq!(Grammar::named("make"), None);
    }

    #[test]
    fn a_text_past_either_bound_is_refused() {
        let large = Grammar::C.parse(&" ".repeat(LARGEST_TEXT + 1));
        assert_eq!(large.unwrap_err(), ParseError::TooLarge);
        let slow = Grammar::C.parse_within(&"int a;".repeat(1000), Duration::ZERO);
        assert_eq!(slow.unwrap_err(), ParseError::TooSlow);
    }
}
