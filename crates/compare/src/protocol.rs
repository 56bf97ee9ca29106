//! How checkers and interactors are called, and what their endings mean.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::Path;

use grader_model::{Checker, Comment, Credit, CreditError, Protocol, Scale, first_line};

/// The files that a checker is given, in a folder of their own.
pub const INPUT: &str = "case.in";
pub const ANSWER: &str = "case.ans";
/// The file that a testlib interactor writes, and that a checker reads.
pub const OUTPUT: &str = "case.out";
pub const FEEDBACK: &str = "feedback";

/// The files in the feedback folder of the kattis protocol.
pub const NEXT_PASS: &str = "nextpass.in";
pub const SCORE: &str = "score.txt";
pub const MULTIPLIER: &str = "score_multiplier.txt";
pub const MESSAGES: [&str; 2] = ["teammessage.txt", "judgemessage.txt"];
pub const JUDGE_ERROR: &str = "judgeerror.txt";

/// How testlib's messages begin.
const TESTLIB_PREFIXES: [&str; 7] = [
    "ok",
    "wrong answer",
    "wrong output format",
    "unexpected eof",
    "FAIL",
    "points",
    "partially correct",
];
/// What `-DTESTSYS` adds to the exit code of `_pc(n)`.
const TESTSYS_BASE: i32 = 50;

/// All that a checker left behind, once it has exited.
#[derive(Clone, Copy, Default)]
pub struct CheckerOutput<'a> {
    pub code: i32,
    pub stdout: &'a str,
    pub stderr: &'a str,
    /// The uncaught exception that standard error shows.
    pub exception: Option<&'a str>,
    /// The contents of [`MESSAGES`], [`SCORE`] and [`MULTIPLIER`].
    pub team_message: &'a str,
    pub judge_message: &'a str,
    pub score: Option<&'a str>,
    pub multiplier: Option<&'a str>,
}

/// The arguments that a protocol gives a checker, with its files in `folder`.
pub fn arguments(protocol: Protocol, folder: &Path, extra: &[String]) -> Vec<OsString> {
    let files = |names: [&str; 3]| Vec::from(names.map(|name| folder.join(name).into()));
    let extra = Vec::from_iter(extra.iter().map(OsString::from));
    match protocol {
        Protocol::Testlib => [extra, files([INPUT, OUTPUT, ANSWER])].concat(),
        Protocol::Kattis => [files([INPUT, ANSWER, &format!("{FEEDBACK}/")]), extra].concat(),
        Protocol::Cms => [files([INPUT, ANSWER, OUTPUT]), extra].concat(),
        // The last is a submission's number.
        Protocol::Boj => [files([INPUT, ANSWER, OUTPUT]), vec!["1".into()], extra].concat(),
        Protocol::Oj | Protocol::Dmoj | Protocol::Coci => {
            [files([INPUT, OUTPUT, ANSWER]), extra].concat()
        }
        Protocol::Peg => [files([ANSWER, OUTPUT, INPUT]), extra].concat(),
    }
}

/// The arguments of a checker or an interactor, which its problem may state in place of its protocol's.
pub fn arguments_of(
    checker: &Checker,
    is_interactor: bool,
    folder: &Path,
    extra: &[String],
) -> Vec<OsString> {
    let Some(stated) = &checker.args else {
        let mut words = arguments(checker.protocol, folder, extra);
        if is_interactor && matches!(checker.protocol, Protocol::Dmoj | Protocol::Coci) {
            words.retain(|word| Path::new(word) != folder.join(OUTPUT));
        }
        return words;
    };
    let fill = |word: &String| {
        let files = Checker::PLACEHOLDERS
            .into_iter()
            .zip([INPUT, OUTPUT, ANSWER]);
        let filled = files.fold(word.clone(), |word, (placeholder, name)| {
            word.replace(placeholder, &folder.join(name).to_string_lossy())
        });
        OsString::from(filled)
    };
    stated.iter().map(fill).collect()
}

/// What a checker or an interactor decided about one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub credit: Credit,
    pub comment: Comment,
    /// Whether the checker rejected the output and yet wrote a score, which some problems rule out.
    pub scored_a_failure: bool,
}

/// A way in which a checker broke its protocol, which is JE. Each message completes "the checker ...".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ProtocolError {
    #[error("says that the fault is the problem's: {0}")]
    BlamesProblem(String),
    #[error("crashed with {0}")]
    Crashed(String),
    #[error("exited with {0}, but one of the {1} protocol exits with {2}")]
    UnknownExitCode(i32, Protocol, &'static str),
    #[error("exited with {0}, as a script does whose command failed")]
    CommandFailed(i32),
    #[error("exited with 7 but didn't write `points X` to standard error")]
    NoPoints,
    #[error(
        "exited with 7 but didn't write `partial X/Y`, with a fraction from 0 to 1, to standard error"
    )]
    NoFraction,
    #[error("wrote both {SCORE} and {MULTIPLIER}")]
    TwoScores,
    #[error("wrote {0} in {MULTIPLIER}, which takes 0 to 1")]
    BadMultiplier(f64),
    #[error("gave a score of {0}, but this problem has no points")]
    ScoreWithoutPoints(f64),
    #[error(
        "gave a score of {score}, which is not {unit} from 0 to {most}; `scale` in problem.toml may be \"fraction\", \"percent\" or \"points\""
    )]
    OutOfScale {
        score: f64,
        unit: &'static str,
        most: f64,
    },
    #[error("gave {text:?} for {place}, which is not a number")]
    NotANumber { text: String, place: &'static str },
    #[error("wrote {NEXT_PASS} for an output that it rejects")]
    PassAfterRejection,
    #[error("wrote {NEXT_PASS} in pass {last}, which is the last{}", if *is_setting { "; `passes` in problem.toml allows more" } else { "" })]
    TooManyPasses { last: NonZeroU32, is_setting: bool },
    #[error("gave a score to an output that it rejects")]
    ScoredAFailure,
    #[error(transparent)]
    Credit(#[from] CreditError),
}

pub fn decide(
    protocol: Protocol,
    scale: Scale,
    output: CheckerOutput,
) -> Result<Decision, ProtocolError> {
    let (credit, words) = match protocol {
        Protocol::Testlib => testlib(scale, output)?,
        Protocol::Kattis => (kattis(scale, output)?, output.team_message),
        Protocol::Cms => cms(scale, output)?,
        Protocol::Boj | Protocol::Oj => by_exit_code(output)?,
        Protocol::Dmoj => zero_or_one(protocol, output)?,
        Protocol::Coci => coci(output)?,
        Protocol::Peg => peg(output)?,
    };
    // In the kattis protocol, everything but the team's message is for the judges.
    let private = match protocol {
        Protocol::Kattis if words.trim().is_empty() => first_filled(
            output.judge_message,
            first_filled(output.stderr, output.stdout),
        ),
        _ => output.judge_message,
    };
    Ok(Decision {
        credit,
        comment: Comment {
            public: words.trim().into(),
            private: private.trim().into(),
        },
        scored_a_failure: credit == Credit::Nothing
            && scale != Scale::PassFail
            && output.score.or(output.multiplier).is_some(),
    })
}

/// The credit, and the comment that a student may read.
type Parsed<'a> = Result<(Credit, &'a str), ProtocolError>;

fn testlib(scale: Scale, output: CheckerOutput<'_>) -> Parsed<'_> {
    // The first line with a prefix counts, since what follows it may quote the program's output.
    let line_starts = output.stderr.match_indices('\n').map(|(end, _)| end + 1);
    let verdict = [0].into_iter().chain(line_starts).find_map(|start| {
        TESTLIB_PREFIXES.into_iter().find_map(|word| {
            let rest = output.stderr[start..].strip_prefix(word)?;
            let is_whole_word = rest.chars().next().is_none_or(char::is_whitespace);
            is_whole_word.then(|| (word, rest.trim_start()))
        })
    });
    if verdict.is_none() && output.code != 0 {
        refuse_crash(output)?;
    }
    let (word, rest) = verdict.unwrap_or(("", first_filled(output.stderr, output.stdout)));
    if word == "partially correct"
        && let Some((number, rest)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
        && let Ok(code) = number.parse::<u16>().map(i32::from)
        && [code % 256, (code + TESTSYS_BASE) % 256].contains(&output.code)
    {
        return match scale {
            Scale::Fraction => Ok((scored(number, Scale::Percent)?, rest)),
            Scale::PassFail => Ok((Credit::Nothing, rest)),
            _ => Ok((scored(number, scale)?, rest)),
        };
    }
    match output.code {
        0 => Ok((Credit::Full, rest)),
        1 | 2 | 4 | 8 => Ok((Credit::Nothing, rest)),
        3 => Err(ProtocolError::BlamesProblem(first_line(rest).into())),
        7 if word == "points" => {
            let (number, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            Ok((scored(number, scale)?, rest))
        }
        7 => Err(ProtocolError::NoPoints),
        code => {
            let known = "0 to accept, 1 or 2 to reject, and 7 with points";
            Err(ProtocolError::UnknownExitCode(
                code,
                Protocol::Testlib,
                known,
            ))
        }
    }
}

fn kattis(scale: Scale, output: CheckerOutput) -> Result<Credit, ProtocolError> {
    Ok(match (output.code, output.score, output.multiplier) {
        (43, _, _) => Credit::Nothing,
        (42, _, _) if scale == Scale::PassFail => Credit::Full,
        (42, None, None) => Credit::Full,
        (42, Some(points), None) => Credit::Points(number(points, SCORE)?),
        (42, None, Some(text)) => match number(text, MULTIPLIER)? {
            share if (0.0..=1.0).contains(&share) => Credit::Share(share),
            other => return Err(ProtocolError::BadMultiplier(other)),
        },
        (42, Some(_), Some(_)) => return Err(ProtocolError::TwoScores),
        (code, _, _) => {
            refuse_crash(output)?;
            let known = "42 to accept and 43 to reject";
            return Err(ProtocolError::UnknownExitCode(
                code,
                Protocol::Kattis,
                known,
            ));
        }
    })
}

fn cms(scale: Scale, output: CheckerOutput<'_>) -> Parsed<'_> {
    if output.code != 0 {
        refuse_crash(output)?;
        let (code, known) = (output.code, "0, and prints a score");
        return Err(ProtocolError::UnknownExitCode(code, Protocol::Cms, known));
    }
    // Later lines are for staff.
    let words = match first_line(output.stderr) {
        "translate:success" => "output is correct",
        "translate:wrong" => "output isn't correct",
        "translate:partial" => "output is partially correct",
        words => words,
    };
    match scored(first_line(output.stdout), scale)? {
        // This protocol has no other way to reject an output.
        Credit::Points(0.0) => Ok((Credit::Nothing, words)),
        credit => Ok((credit, words)),
    }
}

fn zero_or_one(protocol: Protocol, output: CheckerOutput<'_>) -> Parsed<'_> {
    let credit = match output.code {
        0 => Credit::Full,
        code => match refuse_crash(output).map(|()| code)? {
            1 => Credit::Nothing,
            _ => {
                return Err(ProtocolError::UnknownExitCode(
                    code,
                    protocol,
                    "0 to accept and 1 to reject",
                ));
            }
        },
    };
    Ok((credit, first_filled(output.stdout, output.stderr)))
}

/// As testlib, except that a partial score is a line `partial X/Y`.
fn coci(output: CheckerOutput<'_>) -> Parsed<'_> {
    let words = first_filled(output.stdout, output.stderr);
    let credit = match output.code {
        0 => Credit::Full,
        1 | 2 => refuse_crash(output).map(|()| Credit::Nothing)?,
        3 => return Err(ProtocolError::BlamesProblem(first_line(words).into())),
        7 => {
            let share = output.stderr.lines().find_map(|line| {
                let (earned, of) = line.strip_prefix("partial ")?.split_once('/')?;
                let of = of.parse::<u64>().ok().filter(|&of| of > 0)?;
                Some(earned.parse::<u64>().ok()? as f64 / of as f64)
            });
            Credit::Share(
                share
                    .filter(|&share| share <= 1.0)
                    .ok_or(ProtocolError::NoFraction)?,
            )
        }
        code => {
            let known = "0 to accept, 1 or 2 to reject, and 7 with a fraction";
            return Err(ProtocolError::UnknownExitCode(code, Protocol::Coci, known));
        }
    };
    Ok((credit, words))
}

/// Two numbers on successive lines are a fraction, which overrules either exit code.
fn peg(output: CheckerOutput<'_>) -> Parsed<'_> {
    let by_code = zero_or_one(Protocol::Peg, output)?;
    let numbers = || {
        output
            .stdout
            .lines()
            .map(|line| line.trim().parse::<f64>().ok())
    };
    let pairs = numbers().zip(numbers().skip(1));
    let mut shares = pairs.filter_map(|(earned, of)| Some(earned? / of.filter(|&of| of != 0.0)?));
    match shares.find(|&share| share > 0.0) {
        None => Ok(by_code),
        Some(share @ ..=1.0) => Ok((Credit::Share(share), "")),
        Some(score) => Err(ProtocolError::OutOfScale {
            score,
            unit: "a fraction",
            most: 1.0,
        }),
    }
}

fn by_exit_code(output: CheckerOutput<'_>) -> Parsed<'_> {
    let credit = match output.code {
        0 => Credit::Full,
        // A shell's way to say that a command couldn't run, or died by a signal.
        code @ (126 | 127 | 129..=159) => return Err(ProtocolError::CommandFailed(code)),
        _ => refuse_crash(output).map(|()| Credit::Nothing)?,
    };
    Ok((credit, first_filled(output.stderr, output.stdout)))
}

/// Many runtimes exit with 1 after an exception, which must not pass for a rejection.
fn refuse_crash(output: CheckerOutput) -> Result<(), ProtocolError> {
    output.exception.map_or(Ok(()), |exception| {
        Err(ProtocolError::Crashed(exception.into()))
    })
}

/// Reads a score in the given unit. A score of zero is a rejection.
fn scored(text: &str, scale: Scale) -> Result<Credit, ProtocolError> {
    let score = number(text, "its score")?;
    let (most, unit) = match scale {
        Scale::PassFail => return Err(ProtocolError::ScoreWithoutPoints(score)),
        Scale::Raw => return Ok(Credit::Points(score)),
        _ if score == 0.0 => return Ok(Credit::Nothing),
        Scale::Points => return Ok(Credit::Points(score)),
        Scale::Fraction => (1.0, "a fraction"),
        Scale::Percent => (100.0, "a percentage"),
    };
    match score / most {
        share if (0.0..=1.0).contains(&share) => Ok(Credit::Share(share)),
        _ => Err(ProtocolError::OutOfScale { score, unit, most }),
    }
}

fn number(text: &str, place: &'static str) -> Result<f64, ProtocolError> {
    let text = text.trim();
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| ProtocolError::NotANumber {
        text: first_line(text).chars().take(40).collect(),
        place,
    })
}

fn first_filled<'a>(first: &'a str, second: &'a str) -> &'a str {
    if first.trim().is_empty() {
        second
    } else {
        first
    }
}

#[cfg(test)]
mod tests {
    use Credit::*;
    use Protocol::*;

    use super::*;

    fn credit(protocol: Protocol, scale: Scale, code: i32, text: &str) -> Option<Credit> {
        let output = CheckerOutput {
            code,
            stdout: text,
            stderr: text,
            ..CheckerOutput::default()
        };
        decide(protocol, scale, output)
            .ok()
            .map(|decide| decide.credit)
    }

    #[test]
    fn testlib_is_read_by_its_words_where_exit_codes_collide() {
        for (code, text, expected) in [
            (0, "ok 3 numbers", Some(Full)),
            (0, "partially correct (0) none", Some(Nothing)),
            (1, "partially correct (1)", Some(Share(0.01))),
            (3, "partially correct (3)", Some(Share(0.03))),
            (90, "partially correct (40)", Some(Share(0.4))),
            (101, "partially correct (101)", None),
            (
                1,
                "wrong answer found\npartially correct (1)",
                Some(Nothing),
            ),
            (2, "wrong output format", Some(Nothing)),
            (3, "FAIL", None),
            (5, "", None),
            (7, "debugging\npoints 0.25 a quarter", Some(Share(0.25))),
            (7, "points 0", Some(Nothing)),
            (7, "points 2", None),
            (7, "points nan", None),
            (7, "points points_info=a", None),
            (7, "", None),
        ] {
            assert_eq!(
                credit(Testlib, Scale::Fraction, code, text),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_score_is_read_in_the_declared_unit() {
        let read = |scale| credit(Testlib, scale, 7, "points 20");
        assert_eq!(read(Scale::Percent), Some(Share(0.2)));
        assert_eq!(read(Scale::Points), Some(Points(20.0)));
        assert_eq!(read(Scale::PassFail), None);
    }

    #[test]
    fn exit_zero_means_something_else_in_each_protocol() {
        let read = |protocol, text| credit(protocol, Scale::Fraction, 0, text);
        assert_eq!(read(Kattis, ""), None);
        assert_eq!(read(Cms, ""), None);
        assert_eq!(read(Cms, "0.0\n"), Some(Nothing));
        assert_eq!(read(Cms, "-1"), None);
        assert_eq!(read(Boj, "0.0"), Some(Full));
    }
}
