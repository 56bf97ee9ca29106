//! A deadline, and what missing it costs.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::friendly::{Designator, Spacing, SpanPrinter};
use jiff::{Span, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::points::decimal;
use crate::report::Submission;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LatePolicy {
    pub due: ZonedDateTime,
    pub penalty: Penalty,
    /// The penalty is taken for each such period that has started. Without one it is taken once.
    pub per: Option<Period>,
    /// Work within this time is on time. Later work is counted from the deadline itself.
    pub grace: Option<Period>,
    pub cutoff: Option<Period>,
    pub trust: Option<TrustedTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// A share of the judged and manual points that were earned.
    Percent(f64),
    Points(f64),
}

/// A length of time. Its days are the calendar's, so one may have 23 or 25 hours.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Period(Span);

/// Times that students can set, which count only where the teacher asks for them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrustedTimes {
    Commits,
    Files,
}

/// Where a time of hand-in or an extension came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeSource {
    Blackboard,
    Brightspace,
    Gradescope,
    MoodleWorksheet,
    Commit,
    File,
    Review,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lateness {
    OnTime,
    /// `penalty` is the cost of one period.
    Late {
        periods: u64,
        penalty: Penalty,
    },
    PastCutoff,
    /// The work is or may be late, and only the teacher can say by how much.
    Unknown,
}

impl LatePolicy {
    /// How late work is that came at `submitted`, for a student whose deadline is `due`.
    pub fn lateness(&self, submitted: &ZonedDateTime, due: &ZonedDateTime) -> Lateness {
        // A time beyond the calendar's end is later than any hand-in.
        let is_within = |Period(span): Period, count: i64| {
            let end = span.checked_mul(count).and_then(|all| due.checked_add(all));
            end.map_or(true, |end| *submitted <= end)
        };
        if submitted <= due || self.grace.is_some_and(|grace| is_within(grace, 1)) {
            return Lateness::OnTime;
        }
        if self.cutoff.is_some_and(|cutoff| !is_within(cutoff, 1)) {
            return Lateness::PastCutoff;
        }
        // Periods may differ in length, so their number is searched for.
        let (mut too_few, mut enough) = (0, self.per.map_or(1, |_| 1 << 40));
        while let Some(per) = self.per
            && enough - too_few > 1
        {
            match i64::midpoint(too_few, enough) {
                count if is_within(per, count) => enough = count,
                count => too_few = count,
            }
        }
        Lateness::Late {
            periods: enough as u64,
            penalty: self.penalty,
        }
    }

    /// The student's own deadline.
    pub fn due_for<'a>(&'a self, submission: &'a Submission) -> &'a ZonedDateTime {
        let extension = submission
            .review
            .as_ref()
            .and_then(|review| review.extension.as_ref());
        extension.map_or(&self.due, |(due, _)| due)
    }

    /// The deadline's zone, as a name or an offset.
    pub fn zone_name(&self) -> String {
        self.due.strftime("%:Q").to_string()
    }
}

impl Penalty {
    pub(super) fn points_of(self, earned: f64) -> f64 {
        match self {
            Self::Percent(percent) => earned * percent / 100.0,
            Self::Points(points) => points,
        }
    }
}

impl FromStr for Penalty {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |digits: &str| digits.trim().parse::<f64>().ok();
        let points = text
            .trim()
            .trim_end_matches("points")
            .trim_end_matches("point");
        match (
            text.trim().strip_suffix('%').and_then(number),
            number(points),
        ) {
            (Some(percent @ 0.0..=100.0), _) => Ok(Self::Percent(percent)),
            (_, Some(points @ 0.0..=1e6)) => Ok(Self::Points(points)),
            _ => Err(format!(
                "`{text}` is no penalty; write a share from \"0%\" to \"100%\", or a number of points"
            )),
        }
    }
}

impl fmt::Display for Penalty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Percent(percent) => write!(f, "{}%", decimal(percent)),
            Self::Points(1.0) => f.write_str("1 point"),
            Self::Points(points) => write!(f, "{} points", decimal(points)),
        }
    }
}

impl Period {
    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }
}

impl PartialEq for Period {
    fn eq(&self, other: &Self) -> bool {
        self.0.fieldwise() == other.0.fieldwise()
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().parse::<Span>() {
            Ok(span) if !span.is_negative() => Ok(Self(span)),
            _ if text.trim() == "0" => Ok(Self(Span::new())),
            _ => Err(format!(
                "`{text}` is no length of time; write whole numbers with units, as in \"15min\", \"1 day\" or \"1 day 12 hours\""
            )),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = SpanPrinter::new().designator(Designator::Verbose);
        let printer = printer.spacing(Spacing::BetweenUnitsAndDesignators);
        f.write_str(&printer.span_to_string(&self.0))
    }
}

impl fmt::Display for TimeSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
            Self::Gradescope => "Gradescope",
            Self::MoodleWorksheet => "Moodle's worksheet",
            Self::Commit => "the last commit",
            Self::File => "the newest file",
            Self::Review => "review.csv",
        })
    }
}
