//! Advice on command lines that people try first, where clap's own would mislead.

use clap::error::{ContextKind, ContextValue, ErrorKind};

const JUDGING: [&str; 4] = ["check", "judge", "submit", "t"];
const OTHER_NAMES: [(&[&str], &str); 3] = [
    (&["--brute", "--naive", "--oracle", "--slow"], "--reference"),
    (&["--cases", "--dir", "--tests"], "--problem"),
    (&["--timeout", "--tl"], "--time-limit"),
];

/// `words` are the arguments that led to `error`.
pub(super) fn add_to(mut error: clap::Error, words: &[String]) -> clap::Error {
    let word = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::InvalidSubcommand
            if words.first() == Some(&word(ContextKind::InvalidSubcommand)) =>
        {
            let is_program = words[0].contains(['.', '/']);
            (is_program || JUDGING.contains(&&*words[0]))
                .then(|| "to judge a program, run 'grader test PROGRAM'".to_owned())
        }
        ErrorKind::UnknownArgument => for_argument(&word(ContextKind::InvalidArg), words),
        _ => None,
    };
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}

fn for_argument(unknown: &str, words: &[String]) -> Option<String> {
    if words.windows(2).any(|pair| pair == ["--rejudge", unknown]) {
        return Some(format!(
            "to rejudge only that student, write '--rejudge={unknown}'"
        ));
    }
    let (_, flag) = OTHER_NAMES
        .iter()
        .find(|(names, _)| names.contains(&unknown))?;
    Some(format!("that is called '{flag}' here"))
}
