//! `--filter`: which cases a pattern selects.

use anyhow::bail;

use crate::problem::Problem;

/// The narrowest reading that fits wins, so `1` is case 1 and not also 10 and 21.
enum Reading<'a> {
    Case(&'a str),
    Folder(String),
    Glob(regex_lite::Regex),
    Text(&'a str),
}

impl<'a> Reading<'a> {
    fn candidates(pattern: &'a str) -> Vec<Self> {
        let glob = regex_lite::escape(pattern)
            .replace(r"\*", ".*")
            .replace(r"\?", ".");
        let glob = pattern
            .contains(['*', '?'])
            .then(|| regex_lite::Regex::new(&format!("(^|/){glob}$")).ok());
        let last = glob.flatten().map_or(Self::Text(pattern), Self::Glob);
        let without_extension = pattern.strip_suffix(".in").unwrap_or(pattern);
        let folder = format!("{}/", pattern.trim_end_matches('/'));
        vec![
            Self::Case(pattern),
            Self::Case(without_extension),
            Self::Folder(folder),
            last,
        ]
    }

    fn selects(&self, name: &str) -> bool {
        match self {
            Self::Case(case) => name == *case,
            Self::Folder(folder) => name.starts_with(folder),
            Self::Glob(glob) => glob.is_match(name),
            Self::Text(text) => name.contains(text),
        }
    }
}

/// Keeps the cases that any pattern selects. A pattern that selects none is a mistake.
pub(super) fn apply(patterns: &[String], problem: &mut Problem) -> anyhow::Result<()> {
    let mut readings = Vec::new();
    for pattern in patterns {
        let fits = |reading: &Reading| {
            problem
                .cases
                .iter()
                .any(|case| reading.selects(case.name()))
        };
        let Some(reading) = Reading::candidates(pattern).into_iter().find(fits) else {
            let examples: Vec<_> = problem
                .cases
                .iter()
                .take(3)
                .map(|case| case.name())
                .collect();
            bail!(
                "--filter {pattern} matches no case; the names look like {}",
                examples.join(", ")
            );
        };
        readings.push(reading);
    }
    if !readings.is_empty() {
        problem.retain_cases(|case| readings.iter().any(|reading| reading.selects(case.name())));
    }
    Ok(())
}
