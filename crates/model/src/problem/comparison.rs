//! The rules by which an output counts as equal to the answer.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How outputs are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Comparison {
    pub mode: Mode,
    /// The E in |out - ans| <= E * max(1, |ans|).
    pub float_tolerance: Option<Tolerance>,
    pub ignore_case: bool,
    #[serde(skip)]
    pub dialect: Dialect,
    /// The E in |out - ans| <= E. Never set together with `float_tolerance`.
    #[serde(skip)]
    pub absolute_tolerance: Option<Tolerance>,
    /// The E in |out - ans| <= E * |ans|. Never set together with `float_tolerance`.
    #[serde(skip)]
    pub relative_tolerance: Option<Tolerance>,
    /// Whether the answer stands for only the end of the output. Only VPL's dialect has this.
    #[serde(skip)]
    pub at_end: bool,
    /// Whether a POSIX pattern is matched line by line, as under `REG_NEWLINE`.
    #[serde(skip)]
    pub by_line: bool,
}

impl Comparison {
    /// How far apart two numbers may be, or `None` if they are compared as text.
    #[inline]
    pub fn margin(&self) -> Option<Margin> {
        let or_zero = |tolerance: Option<Tolerance>| tolerance.map_or(0.0, Tolerance::get);
        let (absolute, relative) = (self.absolute_tolerance, self.relative_tolerance);
        match self.float_tolerance {
            Some(both) => Some(Margin::uniform(both.get())),
            None => absolute.or(relative).map(|_| Margin {
                absolute: or_zero(absolute),
                relative: or_zero(relative),
            }),
        }
    }

    /// Whether both texts are compared as they arrive, and so may be of any size.
    pub fn is_streamed(&self) -> bool {
        matches!(
            self.dialect,
            Dialect::Native | Dialect::Icpc | Dialect::Cms | Dialect::Dmoj(LineRule::Standard)
        ) && Mode::STREAMED.contains(&self.mode)
    }

    /// Whether a stored answer may say less than a right program prints, or say it in other words.
    /// A program's output must then never replace it.
    pub fn has_handwritten_answers(&self) -> bool {
        matches!(self.mode, Mode::Contains | Mode::Regex)
    }

    /// Refuses a tolerance that the mode would ignore.
    pub fn check(&self) -> Result<(), UnusedTolerance> {
        match self.float_tolerance.is_none() || self.mode.takes_tolerance() {
            true => Ok(()),
            false => Err(UnusedTolerance(self.mode)),
        }
    }

    /// Replaces every tolerance.
    pub fn set_tolerance(&mut self, tolerance: Option<Tolerance>) {
        self.float_tolerance = tolerance;
        (self.absolute_tolerance, self.relative_tolerance) = (None, None);
    }

    /// A few words on each rule in force, for a header line.
    pub fn facts(&self) -> Vec<String> {
        let mut facts = vec![match self.dialect {
            Dialect::Native => format!("compare {}", self.mode),
            Dialect::Icpc => format!("compare {} (ICPC)", self.mode),
            Dialect::Classroom => format!("compare {} (GitHub Classroom)", self.mode),
            Dialect::Vpl => format!("compare {} (Moodle VPL)", self.mode),
            Dialect::Cms => "compare white diff (CMS)".into(),
            Dialect::Dmoj(rule) => format!("compare {} (DMOJ)", rule.name()),
        }];
        for (name, tolerance) in [
            ("tolerance", self.float_tolerance),
            ("absolute tolerance", self.absolute_tolerance),
            ("relative tolerance", self.relative_tolerance),
        ] {
            facts.extend(tolerance.map(|tolerance| format!("{name} {:e}", tolerance.get())));
        }
        if self.ignore_case {
            facts.push("any letter case".into());
        }
        facts
    }

    /// What the key of a saved result covers. Keys are stored, so these never change: a new
    /// setting adds parts, and only when it is in use.
    pub fn key_parts(&self) -> Vec<Vec<u8>> {
        let part = |tolerance: Option<Tolerance>| {
            tolerance.map_or_else(Vec::new, |tolerance| format!("={}", tolerance.get()).into())
        };
        // Every field is named, so that a new one can't be left out of the key unnoticed.
        let Self {
            mode,
            float_tolerance,
            ignore_case,
            dialect,
            absolute_tolerance,
            relative_tolerance,
            at_end,
            by_line,
        } = *self;
        let mut parts = vec![
            mode.name().into(),
            part(float_tolerance),
            vec![ignore_case.into()],
        ];
        if let Some(name) = dialect.name() {
            parts.push(name.into());
            parts.extend([absolute_tolerance, relative_tolerance].map(part));
        }
        if let Dialect::Dmoj(rule) = dialect {
            parts.push(rule.name().into());
        }
        parts.extend(at_end.then(|| "at end".into()));
        parts.extend(by_line.then(|| "by line".into()));
        parts
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the mode `{0}` compares text, so a float tolerance can't apply; leave it out, or use the mode `lines`, `tokens` or `numbers`"
)]
pub struct UnusedTolerance(pub Mode);

/// Whose idea of a mode, a letter and a number applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Any Unicode letter has a case. `inf` and `nan` are numbers, and two integers must be equal.
    #[default]
    Native,
    /// Only A to Z have a case. `inf` and `nan` are words, and integers get the tolerance too.
    Icpc,
    /// Both texts are trimmed, with CRLF as LF. `contains` looks for a plain substring, and `regex`
    /// searches with a JavaScript pattern. The only other mode is `exact`.
    Classroom,
    /// CR in the output is ignored. `exact` allows a final newline, `tokens` looks only at the last
    /// runs of letters and digits, `numbers` finds them as VPL does, and `regex` searches with a
    /// POSIX pattern. There are no other modes.
    Vpl,
    /// Each line must have the answer's tokens, and only blank lines at the end are ignored.
    Cms,
    /// CR ends a line too, and the rule takes the place of the mode.
    Dmoj(LineRule),
}

/// How DMOJ's dialect compares. Unless a rule says otherwise, empty lines are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineRule {
    /// Each line has the answer's tokens.
    Standard,
    /// The same, with a tolerance for numbers.
    Floats,
    /// The texts have the same characters, in any order and letter case.
    Easy,
    /// Lines are equal but for the space at their ends. Empty lines count.
    Rstripped,
    /// The same, without empty lines.
    RstrippedFiltered,
    SortedLines,
    SortedTokens,
    /// Each line is right if it is equal but for the space around it. Extra lines make all wrong.
    LineCount,
    /// Each line is right if it is equal. Another number of lines makes all wrong.
    LineMatches,
    /// The same, with any number of lines.
    LineMatchesWithoutFiller,
}

impl LineRule {
    /// The names are part of stored keys.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Floats => "floats",
            Self::Easy => "easy",
            Self::Rstripped => "rstripped",
            Self::RstrippedFiltered => "rstripped, no empty lines",
            Self::SortedLines => "sorted lines",
            Self::SortedTokens => "sorted tokens",
            Self::LineCount => "linecount",
            Self::LineMatches => "linematches",
            Self::LineMatchesWithoutFiller => "linematches, no filler lines",
        }
    }
}

impl Dialect {
    /// The grader's own dialect has no name.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Native => None,
            Self::Icpc => Some("icpc"),
            Self::Classroom => Some("classroom"),
            Self::Vpl => Some("vpl"),
            Self::Cms => Some("cms"),
            Self::Dmoj(_) => Some("dmoj"),
        }
    }
}

/// Accepts |out - ans| <= max(absolute, relative * |ans|). A bound that wasn't given is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margin {
    pub absolute: f64,
    pub relative: f64,
}

impl Margin {
    pub fn uniform(tolerance: f64) -> Self {
        Self {
            absolute: tolerance,
            relative: tolerance,
        }
    }

    pub fn is_uniform(self) -> bool {
        self.absolute == self.relative
    }
}

/// What about an output matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every byte matters.
    Exact,
    /// Line-end style, blanks that end a line and blank lines at the end are ignored.
    #[default]
    Lines,
    /// Only the tokens matter, and not the space between them.
    Tokens,
    /// Only the numbers matter.
    Numbers,
    /// The answer's lines must occur in the output, in order.
    Contains,
    /// The answer is a pattern to find in the output.
    Regex,
    /// The lines may come in any order.
    Unordered,
}

impl Mode {
    pub const ALL: [Self; 7] = [
        Self::Exact,
        Self::Lines,
        Self::Tokens,
        Self::Numbers,
        Self::Contains,
        Self::Regex,
        Self::Unordered,
    ];
    /// The modes that differ only in how much of the layout matters.
    pub const STREAMED: [Self; 3] = [Self::Exact, Self::Lines, Self::Tokens];

    pub fn takes_tolerance(self) -> bool {
        matches!(self, Self::Lines | Self::Tokens | Self::Numbers)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Lines => "lines",
            Self::Tokens => "tokens",
            Self::Numbers => "numbers",
            Self::Contains => "contains",
            Self::Regex => "regex",
            Self::Unordered => "unordered",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A bound on the error of a number, which is finite and not negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Tolerance(f64);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a tolerance is a number that is zero or more, such as 1e-6")]
pub struct BadTolerance;

impl Tolerance {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Tolerance {
    type Error = BadTolerance;

    fn try_from(value: f64) -> Result<Self, BadTolerance> {
        let is_valid = value.is_finite() && value >= 0.0;
        is_valid.then_some(Self(value)).ok_or(BadTolerance)
    }
}

impl FromStr for Tolerance {
    type Err = BadTolerance;

    fn from_str(text: &str) -> Result<Self, BadTolerance> {
        text.parse::<f64>().map_err(|_| BadTolerance)?.try_into()
    }
}
