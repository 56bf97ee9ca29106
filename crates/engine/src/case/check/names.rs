//! `forbid` and `uses`.

use grader_build::{OwnSource, Program};
use grader_model::{SourceLine, Violation};
use grader_syntax::{Code, Grammar, Mention, Origin, Source};

use super::CheckError;

/// How many uses of forbidden names are listed.
const MOST_LISTED: usize = 5;

pub(super) fn judge(
    program: &Program,
    own: &[OwnSource],
    forbid: &[String],
    uses: &[Vec<String>],
) -> Result<Option<Violation>, CheckError> {
    let sources = own.iter().map(|source| parse(program, own, source));
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    violation(&Code::new(&sources), forbid, uses)
}

/// Whether the submission holds nothing but comments and white space.
pub(super) fn is_blank(program: &Program, own: &[OwnSource]) -> bool {
    own.iter().all(|source| {
        source.text.trim().is_empty() || parse(program, own, source).is_ok_and(|it| it.is_blank())
    })
}

fn parse<'a>(
    program: &Program,
    all: &[OwnSource],
    source: &'a OwnSource,
) -> Result<Source<'a>, CheckError> {
    let of_program = (program.language.as_ref()).and_then(|it| Grammar::named(&it.name));
    let of_file = |source: &OwnSource| Grammar::of_file(&source.name);
    let has_cpp = || {
        all.iter()
            .map(of_file)
            .chain([of_program])
            .any(|it| it == Some(Grammar::Cpp))
    };
    let name = || source.name.display().to_string();
    let grammar = match of_file(source).or(of_program) {
        // A header is in the language of the sources that include it.
        Some(Grammar::C) if source.name.extension() != Some("c".as_ref()) && has_cpp() => {
            Grammar::Cpp
        }
        // What defines or imports a name in these isn't known, so a check could be wrong.
        None | Some(Grammar::CSharp | Grammar::Kotlin) => {
            return Err(CheckError::UnknownLanguage(name()));
        }
        Some(grammar) => grammar,
    };
    Source::parse(&source.name, grammar, &source.text)
        .map_err(|why| CheckError::Unparsed(name(), why))
}

/// A doubt matters only if nothing else decides the check.
fn violation(
    code: &Code,
    forbid: &[String],
    uses: &[Vec<String>],
) -> Result<Option<Violation>, CheckError> {
    let mentions = |names: &[String]| {
        let mut all = Vec::new();
        for name in names {
            let found = code.mentions(&name.parse()?).into_iter();
            all.extend(found.map(|Mention { file, line, origin }| {
                let file = file.display().to_string();
                (origin, name.clone(), SourceLine { file, line })
            }));
        }
        Ok::<_, CheckError>(all)
    };
    let (mut forbidden, mut missing, mut doubt) = (Vec::new(), Vec::new(), None);
    for (origin, name, line) in mentions(forbid)? {
        match origin {
            Origin::Own => {}
            Origin::Outside => forbidden.push((name, line)),
            Origin::Unknown | Origin::Unparsed => _ = doubt.get_or_insert((name, line)),
        }
    }
    for alternatives in uses {
        let found = mentions(alternatives)?;
        if found.iter().all(|(origin, ..)| *origin == Origin::Unparsed) {
            match found.into_iter().next() {
                Some((_, name, line)) => _ = doubt.get_or_insert((name, line)),
                None => missing.push(alternatives.clone()),
            }
        }
    }
    if forbidden.is_empty() && missing.is_empty() {
        return doubt.map_or(Ok(None), |(name, line)| {
            Err(CheckError::InDoubt(name, line))
        });
    }
    forbidden.sort_by(|(_, a), (_, b)| a.cmp(b));
    forbidden.dedup();
    let more = forbidden.len().saturating_sub(MOST_LISTED);
    forbidden.truncate(MOST_LISTED);
    Ok(Some(Violation::Names {
        forbidden,
        more,
        missing,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(text: &str, forbid: &[&str], uses: &[&str]) -> Result<Option<String>, CheckError> {
        let sources = [Source::parse("a.py".as_ref(), Grammar::Python, text).unwrap()];
        let forbid = Vec::from_iter(forbid.iter().map(ToString::to_string));
        let uses = Vec::from_iter(
            uses.iter()
                .map(|it| it.split('|').map(Into::into).collect()),
        );
        let violation = violation(&Code::new(&sources), &forbid, &uses)?;
        Ok(violation.map(|it| it.to_string()))
    }

    #[test]
    fn every_entry_of_uses_is_wanted_and_any_of_its_alternatives_will_do() {
        let text = "def swap(a):\n    while a: pass\n";
        assert_eq!(
            judged(text, &["swap"], &["swap", "for|while"]).unwrap(),
            None
        );
        assert_eq!(
            judged(text, &["while"], &["def", "class|lambda"])
                .unwrap()
                .unwrap(),
            "the code must not use `while` at a.py:2; it must use `class` or `lambda`"
        );
    }

    #[test]
    fn only_the_first_uses_are_listed_in_order() {
        let message = judged(&"min(a)\nmax(a, max(a))\n".repeat(4), &["max", "min"], &[]);
        assert_eq!(
            message.unwrap().unwrap(),
            "the code must not use `min` at a.py:1, `max` at a.py:2, `min` at a.py:3, `max` at a.py:4, `min` at a.py:5, and 3 other places"
        );
    }

    #[test]
    fn code_that_does_not_parse_is_a_judge_error_only_if_the_verdict_hangs_on_it() {
        let text = "while a: pass\nx = ?? 'eval'\n";
        assert_eq!(judged(text, &["exec"], &["while"]).unwrap(), None);
        assert!(judged(text, &["eval", "while"], &[]).unwrap().is_some());
        assert!(matches!(
            judged(text, &["eval"], &[]),
            Err(CheckError::InDoubt(..))
        ));
        assert!(matches!(
            judged(text, &[], &["eval"]),
            Err(CheckError::InDoubt(..))
        ));
    }
}
