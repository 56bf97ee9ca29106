//! Commands for the user to paste into a shell.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use grader_model::glyph;

use super::destination::REPORT_FLAGS;

/// The user's own command, narrowed to one case and without its reports.
pub(super) fn command(case: &str) -> String {
    let dropped = [&REPORT_FLAGS[..], &["--filter", "--baseline"]].concat();
    let added = ["--filter".into(), case.into()];
    amended("test", &dropped, &["--fail-fast"], &added)
}

/// The user's own command as `subcommand`, with `added`, and less the `switches` and the
/// `dropped` flags with their values.
pub(super) fn amended(
    subcommand: &str,
    dropped: &[&str],
    switches: &[&str],
    added: &[OsString],
) -> String {
    let mut given = std::env::args_os();
    let mut words: Vec<OsString> = given.next().into_iter().collect();
    words.extend(given.next().map(|_| subcommand.into()));
    let mut end_of_flags = None;
    while let Some(word) = given.next() {
        let rest_after = |flag: &&str| {
            let rest = word.as_bytes().strip_prefix(flag.as_bytes())?;
            (rest.is_empty() || rest[0] == b'=' || !flag.starts_with("--")).then_some(rest)
        };
        match dropped.iter().find_map(rest_after) {
            _ if word == "--" => {
                end_of_flags = Some(word);
                break;
            }
            _ if switches.iter().any(|switch| word == *switch) => {}
            Some([]) => drop(given.next()),
            Some(_) => {}
            None => words.push(word),
        }
    }
    words.extend_from_slice(added);
    words.extend(end_of_flags.into_iter().chain(given));
    joined(&words)
}

pub(super) fn joined(words: &[OsString]) -> String {
    let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
    words.join(" ")
}

/// A word that the screen would redraw is spelt with escapes, which bash and zsh read.
pub(super) fn quoted(word: &OsStr) -> String {
    let bytes = word.as_bytes();
    let text = glyph::escape_bytes(bytes);
    match shlex::try_quote(&text) {
        Ok(quoted) if text.as_bytes() == bytes => quoted.into(),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}
