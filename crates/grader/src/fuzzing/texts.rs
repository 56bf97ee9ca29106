//! Outputs, sources, and the short texts of flags and checkers.

use std::sync::LazyLock;
use std::time::Duration;

use grader_build::{Languages, ProgramSpec};
use grader_compare::protocol::{CheckerOutput, decide};
use grader_compare::{Compared, IcpcVersion, default_validator};
use grader_files::archive::names::{NameDecoder, leads_out, parts};
use grader_model::{Comparison, Credit, Mode, Protocol, Scale, glyph, parse_size, parse_time};
use grader_report::diff;
use unicode_width::UnicodeWidthStr;

use super::scratch::{Scratch, confined, sections};

pub(super) static LANGUAGES: LazyLock<Languages> = LazyLock::new(Languages::built_in);

fn pick<T: Clone>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()].clone()
}

/// Any bytes, as a case file, a source, text to show, and the names of an archive's entries.
pub(super) fn encodings(data: &[u8]) {
    grader_files::fuzzing::check_conversion(data);
    let source = grader_files::to_utf8(data);
    if let Some(plain) = str::from_utf8(data)
        .ok()
        .filter(|text| !text.contains('\0'))
    {
        assert_eq!(source, plain.strip_prefix('\u{feff}').unwrap_or(plain));
    }
    let shown = glyph::escape_bytes(data);
    assert!(!shown.contains(|sign: char| sign.is_control() && !"\n\t".contains(sign)));

    let names = || data.split(|&byte| byte == b'\n');
    let decoder = NameDecoder::for_all(names());
    for raw in names() {
        let name = decoder.path(raw);
        assert!(
            str::from_utf8(raw)
                .ok()
                .is_none_or(|own| own.replace('\\', "/") == name)
        );
        let path = std::path::PathBuf::from_iter(parts(&name));
        let is_plain = |part| matches!(part, std::path::Component::Normal(_));
        assert!(leads_out(&name) || path.components().all(is_plain));
    }
}

/// Five bytes that choose the rules and the chunks, the answer, a `|` and the output.
pub(super) fn comparison(data: &[u8]) {
    const FLAGS: [&str; 4] = [
        "",
        "float_tolerance 1e-4",
        "float_absolute_tolerance 1e-3",
        "float_absolute_tolerance 1e-4 float_relative_tolerance 1e-3",
    ];
    let Some((&[mode, case, numbers, first, second], texts)) = data.split_first_chunk() else {
        return;
    };
    let mut choices = Vec::from(
        [None, "1e-3".parse().ok()].map(|float_tolerance| Comparison {
            float_tolerance,
            ..Comparison::default()
        }),
    );
    choices.extend(FLAGS.map(|flags| {
        let words = Vec::from_iter(flags.split_whitespace().map(String::from));
        default_validator(&words, IcpcVersion::V2025).unwrap()
    }));
    let rules = Comparison {
        mode: pick(&Mode::ALL, mode),
        ignore_case: case % 2 == 1,
        ..pick(&choices, numbers)
    };
    let mut sides = texts.splitn(2, |&byte| byte == b'|');
    let [answer, output] = [(); 2].map(|()| sides.next().unwrap_or_default());
    let chunks = [first, second].map(|size| usize::from(size % 24));
    grader_compare::fuzzing::check(rules, answer, output, &chunks);

    if let Ok(Compared::Mismatch(mismatch, _)) = grader_compare::compare(rules, answer, output) {
        assert!(!mismatch.difference().to_string().contains(char::is_control));
        let drawn = diff::render(&mismatch, 60);
        assert!(!drawn.contains(|sign: char| sign.is_control() && !"\n\x1b".contains(sign)));
        let plain = anstream::adapter::strip_str(&drawn).to_string();
        // A terminal gives each character its own width.
        let width = |row: &str| row.split_inclusive(|_| true).map(str::width).sum::<usize>();
        assert!(plain.lines().all(|row| width(row) <= 60), "{plain}");
    }
}

/// A byte that chooses the language, and a source.
pub(super) fn source(data: &[u8]) {
    let Some((&language, source)) = data.split_first() else {
        return;
    };
    let scratch = Scratch::of("util.h util.py util.rs lib/a.js");
    let language = pick(&Vec::from_iter(LANGUAGES.iter()), language);
    grader_build::fuzzing::check_names(&scratch.put("whole", source), language);
    grader_build::fuzzing::check_imports(&scratch.root, &confined(source), language);
}

/// A time, a size and a PROGRAM, or a checker's exit code with its streams and files as sections.
pub(super) fn words(data: &[u8]) {
    match sections(data) {
        (word, parts) if parts.is_empty() => flag(word),
        (code, parts) => checker(code.first().copied().unwrap_or(0), &parts),
    }
}

fn flag(word: &[u8]) {
    let text = confined(word);
    if let Ok(time) = parse_time(&text) {
        assert!((Duration::from_millis(1)..=Duration::from_hours(24)).contains(&time));
        assert_eq!(parse_time(&time.as_secs_f64().to_string()).unwrap(), time);
    }
    if let Ok(size) = parse_size(&text) {
        assert!((1..=1 << 40).contains(&size.0));
        assert_eq!(parse_size(&format!("{}B", size.0)).unwrap(), size);
    }
    let scratch = Scratch::of("a.py lib/b.c");
    let parse = |text: &str| ProgramSpec::parse(text.as_ref(), &scratch.root, None, &LANGUAGES);
    if let Ok(spec) = parse(&text) {
        assert!(spec.named_paths().iter().all(|path| path.exists()));
    }
    if let Ok(quoted) = shlex::try_quote(&text)
        && let Ok(spec) = parse(&format!("a.py {quoted}"))
    {
        assert_eq!(spec.args(), [&*text]);
    }
}

/// Nothing passes that the protocol's exit code doesn't accept.
fn checker(code: u8, parts: &[(&[u8], &[u8])]) {
    let part = |wanted: &str| {
        let found = parts.iter().find(|(name, _)| *name == wanted.as_bytes());
        str::from_utf8(found?.1).ok()
    };
    let output = CheckerOutput {
        code: code.into(),
        stdout: part("out").unwrap_or_default(),
        stderr: part("err").unwrap_or_default(),
        exception: part("crash"),
        team_message: part("team").unwrap_or_default(),
        judge_message: part("said").unwrap_or_default(),
        score: part("score"),
        multiplier: part("times"),
    };
    for protocol in Protocol::ALL {
        let accepts = match protocol {
            Protocol::Kattis => code == 42,
            Protocol::Testlib => {
                [0, 7].contains(&code) || output.stderr.contains("partially correct")
            }
            Protocol::Coci => [0, 7].contains(&code),
            Protocol::Peg => code <= 1,
            _ => code == 0,
        };
        for scale in [
            Scale::Fraction,
            Scale::Percent,
            Scale::Points,
            Scale::PassFail,
        ] {
            let has_own_scale = matches!(protocol, Protocol::Coci | Protocol::Peg);
            let is_scored = accepts && (scale != Scale::PassFail || has_own_scale);
            match decide(protocol, scale, output).map(|decision| decision.credit) {
                Ok(Credit::Nothing) | Err(_) => {}
                Ok(Credit::Full) => assert!(accepts),
                Ok(Credit::Share(share)) => assert!(is_scored && (0.0..=1.0).contains(&share)),
                Ok(Credit::Points(points)) => assert!(is_scored && points.is_finite()),
            }
        }
    }
}
