//! The rules by which an output counts as equal to the answer.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How outputs are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Comparison {
    pub mode: Mode,
    pub float_tolerance: Option<Tolerance>,
    pub ignore_case: bool,
}

/// How much of the layout matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Every byte.
    Exact,
    /// All but line-end style, blanks that end a line and blank lines at the end.
    #[default]
    Lines,
    /// None of it.
    Tokens,
}

impl Mode {
    pub(crate) const ALL: [Self; 3] = [Self::Exact, Self::Lines, Self::Tokens];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Lines => "lines",
            Self::Tokens => "tokens",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The E in |out - ans| <= E * max(1, |ans|). Finite and not negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Tolerance(f64);

#[derive(Debug, thiserror::Error)]
#[error("a tolerance is a number that is zero or more, such as 1e-6")]
pub(crate) struct BadTolerance;

impl Tolerance {
    pub(crate) fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Tolerance {
    type Error = BadTolerance;

    fn try_from(value: f64) -> Result<Self, BadTolerance> {
        if value.is_finite() && value >= 0.0 {
            Ok(Self(value))
        } else {
            Err(BadTolerance)
        }
    }
}

impl FromStr for Tolerance {
    type Err = BadTolerance;

    fn from_str(text: &str) -> Result<Self, BadTolerance> {
        text.parse::<f64>().map_err(|_| BadTolerance)?.try_into()
    }
}
