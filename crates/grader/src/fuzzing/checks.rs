//! What checks read: a student's code, and the log that Valgrind leaves beside their program.

use grader_build::{MemoryLog, OwnSource};
use grader_syntax::{Code, Grammar, Source};

/// Whatever is found in the text, as code in any language or as a log, lies on one of a source's lines.
pub(super) fn code_or_log(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for grammar in Grammar::ALL {
        let lines = Vec::from_iter(
            grammar
                .normal_tokens(&text)
                .into_iter()
                .flatten()
                .map(|token| token.line),
        );
        assert!(
            lines.is_sorted()
                && lines
                    .iter()
                    .all(|line| (1..=text.split('\n').count()).contains(line))
        );
        let sources = Vec::from_iter(Source::parse("a".as_ref(), grammar, &text).ok());
        let code = Code::new(&sources);
        for name in ["sort", "std::sort", "for", "stdlib.h"] {
            for mention in code.mentions(&name.parse().expect("it is a name")) {
                assert!(
                    (1..=text.lines().count()).contains(&mention.line),
                    "{mention:?}"
                );
            }
        }
    }
    let own = OwnSource {
        name: "list.c".into(),
        text: "a\nb\n".into(),
    };
    if let Some(line) = MemoryLog::parse(&text, &[own])
        .finding
        .and_then(|it| it.line)
    {
        assert!(
            line.file == "list.c" && (1..=2).contains(&line.line),
            "{line}"
        );
    }
}
