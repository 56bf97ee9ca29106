//! Rewords the TOML parser's errors for someone who has never written TOML.

use std::path::Path;

use grader_files::is_one_of;
use grader_model::{parse_size, parse_time};

use crate::error::{ProblemError, nearest};

/// The depth of dotted keys or brackets at which the parser stops.
const MAX_DEPTH: usize = 80;

/// Keys that people put in the wrong table or borrow from flags, and what to write instead.
const MISPLACED_KEYS: [(&str, &str); 7] = [
    ("time timelimit timeout", "`time` under [limits]"),
    ("memory memorylimit", "`memory` under [limits]"),
    ("outputlimit", "`output` under [limits]"),
    ("mode", "`mode` under [compare]"),
    ("ignorecase", "`ignore_case` under [compare]"),
    (
        "floattolerance tolerance epsilon",
        "`float_tolerance` under [compare]",
    ),
    (
        "name reference generator validator schema include entry require language solutions library outputonly",
        "to put it above the first [table]",
    ),
];

pub(super) fn explain(error: &toml::de::Error, text: &str, path: &Path) -> ProblemError {
    let before = error.span().and_then(|span| text.get(..span.start));
    let index = before.map(|before| before.matches('\n').count());
    let line = index.and_then(|index| text.lines().nth(index));
    let cause = error.message().trim_end();
    let is_syntax = || text.parse::<toml::Table>().is_err();
    let message = match (unknown_name(cause), line.and_then(punctuation_advice)) {
        (Some(message), _) => message,
        _ if cause.starts_with("recursion limit") || cause.starts_with("cannot recurse") => {
            format!("this is nested over {MAX_DEPTH} deep, which no setting is; remove it")
        }
        _ if cause.contains("escape") && line.is_some_and(|line| line.contains('\\')) => {
            format!(
                "{cause}; to keep backslashes as they are, use single quotes (') in place of double ones (\")"
            )
        }
        (None, Some(advice)) if is_syntax() => advice,
        (None, _) => cause
            .replace("expected struct Comparison", "expected a [compare] table")
            .replace(
                "sequence, expected a map",
                "a list; give each its own table, such as [groups.sample] or [languages.java]",
            )
            .replace("expected f64", "expected a number without quotes")
            .replace("expected a sequence", "expected a list in [brackets]"),
    };
    ProblemError::on_line(path, index.map(|index| index + 1), message)
}

/// Advice for an unknown key or value. Serde gives the names that it expected only in its message.
fn unknown_name(cause: &str) -> Option<String> {
    let (kind, rest) = match cause.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("value", cause.strip_prefix("unknown variant `")?),
    };
    let (word, expected) = rest.rsplit_once("`, expected")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let bare = word.to_lowercase().replace(['_', '-'], "");
    let is_misplaced = |(words, _): &(&str, &str)| kind == "key" && is_one_of(&bare, words);
    let correction = MISPLACED_KEYS.into_iter().find(is_misplaced);
    let near = nearest(word, known.iter().copied())
        .filter(|near| correction.is_none() || bare.starts_with(&near.replace('_', "")));
    let advice = match (near, correction) {
        (Some(near), _) => format!("did you mean `{near}`?"),
        (None, Some((_, correction))) => format!("did you mean {correction}?"),
        (None, None) => format!("use one of {}", known.join(", ")),
    };
    Some(format!("unknown {kind} `{word}`; {advice}"))
}

fn punctuation_advice(line: &str) -> Option<String> {
    let code = line.split('#').next()?;
    if code.contains(['“', '”', '‘', '’', '„']) {
        return Some("this line has curly quotes; replace them with straight ones (\")".to_owned());
    }
    if code.starts_with("```") {
        return Some("this line is a Markdown fence; remove it and its partner".to_owned());
    }
    if let Some(odd) = code.chars().find(|c| c.is_whitespace() && !c.is_ascii()) {
        return Some(format!(
            "this line has a special space (U+{:04X}); type an ordinary one in its place",
            u32::from(odd)
        ));
    }
    if let Some(folder) =
        (code.trim().strip_prefix("[groups.")).and_then(|rest| rest.strip_suffix(']'))
        && !folder.contains(['"', '\''])
    {
        return Some(format!("this name needs quotes; write [groups.{folder:?}]"));
    }
    let (key, value) = code.split_once('=')?;
    let (key, value) = (key.trim(), value.trim());
    let is_quantity = value.ends_with(char::is_alphabetic)
        && (parse_time(value).is_ok() || parse_size(value).is_ok());
    let is_share = value.ends_with('%');
    let is_word = value.starts_with(char::is_alphabetic)
        && !["true", "false"].contains(&value.to_lowercase().as_str());
    (is_quantity || is_share || is_word)
        .then(|| format!("the value needs quotes; write {key} = {value:?}"))
}
