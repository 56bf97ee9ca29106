//! Likely causes of a wrong answer, in words. Each states a checked fact; a guess is a question.

use std::fmt;

use crate::problem::{Comparison, Mode};

/// One short, inert sentence about a mismatch.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hint {
    /// The whole output matches under `loose`.
    Looser {
        strict: Comparison,
        loose: Comparison,
    },
    NoOutput,
    StopsEarly,
    /// The output's last `lines` match the whole answer.
    AnswerComesLast {
        lines: usize,
    },
    AnswerComesFirst,
    /// Without `text`, already made inert, the first wrong line would be right.
    Prompt {
        text: String,
    },
    ByteOrderMark,
    Nul,
    InvalidUtf8,
    NarrowMiss {
        absolute: f64,
        /// `None` if the answer is zero.
        relative: Option<f64>,
        tolerance: f64,
    },
    /// Rounding the answer could alone have caused the miss.
    CoarseAnswer {
        tolerance: f64,
    },
    /// Within the tolerance, but both are written as integers.
    UnequalIntegers,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Looser { strict, loose } => write_looser(f, strict, loose),
            Self::NoOutput => f.write_str("the program wrote nothing to standard output"),
            Self::StopsEarly => f.write_str("the output stops before the end of the answer"),
            Self::AnswerComesLast { lines: 1 } => {
                f.write_str("your last line is the answer: debug output?")
            }
            Self::AnswerComesLast { lines } => {
                write!(f, "your last {lines} lines are the answer: debug output?")
            }
            Self::AnswerComesFirst => {
                f.write_str("the answer comes first, then extra lines: debug output?")
            }
            Self::Prompt { text } => {
                write!(f, "\"{text}\" comes before the expected text: a prompt?")
            }
            Self::ByteOrderMark => f.write_str("the output starts with a byte-order mark"),
            Self::Nul => f.write_str("the output contains a NUL byte"),
            Self::InvalidUtf8 => f.write_str("the output is not valid UTF-8"),
            Self::NarrowMiss {
                absolute,
                relative,
                tolerance,
            } => {
                write!(f, "the absolute error is {}", excess(*absolute, *tolerance))?;
                if let Some(relative) = relative {
                    write!(
                        f,
                        " and the relative error {}",
                        excess(*relative, *tolerance)
                    )?;
                }
                write!(f, "; the tolerance is {tolerance:e}")
            }
            Self::CoarseAnswer { tolerance } => write!(
                f,
                "if the answer was rounded, it has too few digits for a tolerance of {tolerance:e}"
            ),
            Self::UnequalIntegers => {
                f.write_str("the tolerance doesn't apply when both numbers are written as integers")
            }
        }
    }
}

fn write_looser(
    f: &mut fmt::Formatter<'_>,
    strict: &Comparison,
    loose: &Comparison,
) -> fmt::Result {
    let (mut causes, mut flags) = (Vec::new(), Vec::new());
    if loose.mode != strict.mode {
        causes.push("whitespace");
        flags.push(format!("--compare {}", loose.mode));
    } else if loose.mode == Mode::Exact && loose.float_tolerance.is_some() {
        // A tolerance is refused under `exact`.
        flags.push(format!("--compare {}", Mode::Lines));
    }
    if loose.ignore_case != strict.ignore_case {
        causes.push("letter case");
        flags.push("--ignore-case".to_owned());
    }
    let mut verb = if causes.len() == 1 {
        "differs"
    } else {
        "differ"
    };
    if let Some(tolerance) = loose.float_tolerance
        && loose.float_tolerance != strict.float_tolerance
    {
        causes.push("numbers");
        flags.push(format!("--float-tolerance {:e}", tolerance.get()));
        verb = "differ, and only a little";
    }
    let causes = match causes.as_slice() {
        [first, second, third] => format!("{first}, {second} and {third}"),
        fewer => fewer.join(" and "),
    };
    write!(
        f,
        "only {causes} {verb}; {} would accept it",
        flags.join(" ")
    )
}

/// Three digits of an error, or as many more as show that it is above the tolerance.
fn excess(error: f64, tolerance: f64) -> String {
    let rounded = |places: usize| format!("{error:.places$e}").parse::<f64>().ok();
    match (2..14).filter_map(rounded).find(|&shown| shown > tolerance) {
        Some(shown) => format!("{shown:e}"),
        None => format!("just over {tolerance:e}"),
    }
}
