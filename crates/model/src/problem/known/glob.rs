//! The patterns of submissions.yaml: `*` within a name, and `{a,b}`.

use std::fmt;

use globset::{ErrorKind, GlobBuilder, GlobSet};

#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    matcher: GlobSet,
}

/// Why a pattern is invalid. Each message completes "the pattern ...".
#[derive(Debug, thiserror::Error)]
pub enum GlobError {
    #[error("has `**` or `[`, which the format doesn't have; use `*` and `{{a,b}}`")]
    Unsupported,
    #[error("has a brace without its partner; add it")]
    UnpairedBrace,
    #[error("is too intricate; split it into several")]
    TooIntricate,
}

impl Glob {
    pub fn parse(text: &str) -> Result<Self, GlobError> {
        if text.contains("**") || text.contains('[') {
            return Err(GlobError::Unsupported);
        }
        // No name in a package has a blank, so `{a, b}` means `{a,b}`. The format has no `?`.
        let pattern = text
            .trim_end_matches('/')
            .replace('?', "[?]")
            .replace(' ', "{ ,}");
        let glob = GlobBuilder::new(&pattern)
            .literal_separator(true)
            .empty_alternates(true)
            .backslash_escape(false)
            .build();
        match glob.and_then(|glob| GlobSet::new([glob])) {
            Ok(matcher) => Ok(Self {
                text: text.into(),
                matcher,
            }),
            Err(error) => Err(match error.kind() {
                ErrorKind::UnopenedAlternates | ErrorKind::UnclosedAlternates => {
                    GlobError::UnpairedBrace
                }
                _ => GlobError::TooIntricate,
            }),
        }
    }

    /// A pattern that matches only this path.
    pub fn literal(path: &str) -> Self {
        let glob = GlobBuilder::new(&globset::escape(path))
            .backslash_escape(false)
            .build();
        let matcher = glob
            .and_then(|glob| GlobSet::new([glob]))
            .unwrap_or_default();
        Self {
            text: path.into(),
            matcher,
        }
    }

    /// Whether the pattern matches this very path.
    pub fn names(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }

    /// Whether the pattern matches the path or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.names(path) || above.any(|folder| self.names(folder))
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_from_the_top() {
        for (pattern, path, expected) in [
            ("secret", "secret/big/1", true),
            ("secret/", "secret/1", true),
            ("secret/b", "secret/big/1", false),
            ("big", "secret/big/1", false),
            ("*/1", "secret/big/1", false),
            ("*/*g", "secret/big/1", true),
            ("a.py", "a-py", false),
            ("*/a.{py, c{,pp}}", "accepted/a.cpp", true),
            ("*/a.{py, c{,pp}}", "accepted/a.cc", false),
            ("a,b", "a", false),
            ("a?", "ab", false),
        ] {
            let covers = Glob::parse(pattern).unwrap().covers(path);
            assert_eq!(covers, expected, "{pattern} on {path}");
        }
        for pattern in ["**/a", "[ab]", "{a", "a}{"] {
            assert!(Glob::parse(pattern).is_err(), "{pattern}");
        }
    }
}
