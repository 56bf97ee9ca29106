//! Dates and times as people, spreadsheets and course systems write them.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, ZonedDateTime};
use regex_lite::Regex;

/// Longer text is prose.
const LONGEST: usize = 120;

/// How the months begin in English, Dutch, French, German, Italian, Portuguese and Spanish.
const MONTHS: [&str; 12] = [
    "jan jän ene gen",
    "feb fev fév",
    "mar mär maa mrt",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou aoû ago",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec déc dez dic",
];
const MORNING: [&str; 6] = ["오전", "上午", "午前", "凌晨", "清晨", "早上"];
const AFTERNOON: [&str; 4] = ["오후", "下午", "午後", "晚上"];

static DATE_AND_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?<date>.*?\D)(?<hour>\d\d?)[:h](?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?",
        r"(?i: ?(?:(?<half>[ap])\.? ?m\b\.?|uhr\b|uur\b|h\b))? ?(?<zone>.*)$",
    ))
});
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:UTC|GMT)? ?(?<sign>[-+])(?<hours>\d\d?)(?::?(?<minutes>[0-5]\d))?|(?<utc>(?i:Z|UTC|GMT))\b)?",
        r" ?[\[(]?(?<name>[A-Za-z][\w/+-]*)?[\])]?$",
    ))
});
/// A number, which is a month if the sign for one follows it, or a word.
static DATE_PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<number>\d+)(?<month>[월月])?|[^\d\s.,/()-]+"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Each message reads on from the text that was written.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error("is no date and time; write it as in 2026-03-01 23:59")]
    NotATime,
    #[error("has no time of day; add one, as in 2026-03-01 23:59")]
    NoTimeOfDay,
    #[error("is ambiguous, since it may be {0} or {1}; write the year first, as those do")]
    AmbiguousDate(Date, Date),
    #[error("is a day's number that has been rounded; format its column as dates with times")]
    Rounded,
    #[error("has no time zone; add yours, as in \"2026-03-01 23:59 Europe/Berlin\"")]
    NoZone,
    #[error(
        "has a time zone that is unknown or unclear; write one such as Europe/Berlin, UTC or +01:00"
    )]
    UnknownZone,
    #[error("is skipped or repeated when the clocks change; add its offset from UTC, such as {0}")]
    ClocksChange(String),
}

#[derive(Clone, Copy, PartialEq)]
enum DateOrder {
    Ymd,
    Dmy,
    Mdy,
}

/// The parts of a text, before its date's order and its zone are settled.
struct WrittenTime {
    /// Each date that the text may mean. Its order is given if the text leaves that open.
    dates: Vec<(Date, Option<DateOrder>)>,
    since_midnight: SignedDuration,
    offset: Option<Offset>,
    zone_name: Option<String>,
}

/// Reads the times of one file or download, in the deadline's zone.
pub struct TimeReader<'a> {
    due: &'a ZonedDateTime,
    /// The orders that fit every date.
    orders: Vec<DateOrder>,
}

impl<'a> TimeReader<'a> {
    /// `texts` are all that will be read, since one `13/03/2026` shows what `02/03/2026` means.
    pub fn new<'t>(due: &'a ZonedDateTime, texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut orders = vec![DateOrder::Ymd, DateOrder::Dmy, DateOrder::Mdy];
        for text in texts {
            if let Ok(WrittenTime { dates, .. }) = WrittenTime::parse(text, Some(due.year())) {
                orders.retain(|&order| {
                    dates
                        .iter()
                        .any(|(_, own)| own.is_none_or(|own| own == order))
                });
            }
        }
        Self { due, orders }
    }

    /// Reads a time that a person wrote, who can be asked which one they mean.
    pub fn typed(&self, text: &str) -> Result<ZonedDateTime, TimeError> {
        self.read(text, true)
    }

    /// Reads a course system's time. In the hour that the clocks repeat, it is the earlier one.
    pub fn recorded(&self, text: &str) -> Result<ZonedDateTime, TimeError> {
        self.read(text, false)
    }

    fn read(&self, text: &str, is_strict: bool) -> Result<ZonedDateTime, TimeError> {
        let zone = self.due.time_zone();
        let written = WrittenTime::parse(text, Some(self.due.year()))?;
        let time = written.resolve(&self.orders, Some(zone), is_strict)?;
        Ok(time.with_time_zone(zone.clone()))
    }
}

/// Reads a time that states its own zone.
pub fn parse_deadline(text: &str) -> Result<ZonedDateTime, TimeError> {
    WrittenTime::parse(text, None)?.resolve(&[], None, true)
}

/// The date and time that a text clearly states, whatever its zone.
pub fn wall_clock_time(text: &str) -> Option<DateTime> {
    WrittenTime::parse(text, None).ok()?.wall_clock(&[]).ok()
}

/// The standard spelling, which a [`TimeReader`] in the same zone reads back as the same time.
pub fn show_date_time(time: &ZonedDateTime) -> String {
    let seconds = if time.second() == 0 { "" } else { ":%S" };
    let is_repeated = time
        .time_zone()
        .to_ambiguous_timestamp(time.datetime())
        .is_ambiguous();
    let offset = if is_repeated { " %:z" } else { "" };
    time.strftime(&format!("%Y-%m-%d %H:%M{seconds}{offset}"))
        .to_string()
}

impl WrittenTime {
    /// A year of two digits must be next to `near_year`, if that is given.
    fn parse(text: &str, near_year: Option<i16>) -> Result<Self, TimeError> {
        if text.len() > LONGEST {
            return Err(TimeError::NotATime);
        }
        let mut text = Vec::from_iter(text.split_whitespace())
            .join(" ")
            .replace(['−', '–'], "-");
        if let Some(serial) = Self::of_serial(&text) {
            return serial;
        }
        let mut half = None;
        for (words, letter) in [(&MORNING[..], "a"), (&AFTERNOON[..], "p")] {
            if let Some(word) = words.iter().find(|word| text.contains(**word)) {
                (text, half) = (text.replace(word, " "), Some(letter.to_owned()));
            }
        }
        let Some(parts) = DATE_AND_TIME.captures(text.trim_end()) else {
            return Err(match dates(&text, near_year).is_empty() {
                true => TimeError::NotATime,
                false => TimeError::NoTimeOfDay,
            });
        };
        let half = half.or(parts.name("half").map(|it| it.as_str().to_lowercase()));
        let clock = ["hour", "minute", "second"].map(|name| number(parts.name(name)));
        let hour = match (clock, half.as_deref()) {
            ([24, 0, 0], None) => 24,
            ([hour @ ..24, ..60, ..60], None) | ([hour @ 13..24, ..60, ..60], Some("p")) => hour,
            ([hour @ ..13, ..60, ..60], Some(half)) => hour % 12 + if half == "p" { 12 } else { 0 },
            _ => return Err(TimeError::NotATime),
        };
        let dates = dates(&parts["date"], near_year);
        let zone = ZONE.captures(&parts["zone"]).filter(|_| !dates.is_empty());
        let zone = zone.ok_or(TimeError::NotATime)?;
        let east = number(zone.name("hours")) * 3600 + number(zone.name("minutes")) * 60;
        let seconds = match zone.name("sign") {
            Some(sign) if sign.as_str() == "-" => Some(-east),
            sign => sign.or(zone.name("utc")).map(|_| east),
        };
        let offset = seconds.map(Offset::from_seconds).transpose();
        Ok(Self {
            dates,
            since_midnight: SignedDuration::from_secs(
                (hour * 3600 + clock[1] * 60 + clock[2]).into(),
            ),
            offset: offset.map_err(|_| TimeError::UnknownZone)?,
            zone_name: zone.name("name").map(|name| name.as_str().into()),
        })
    }

    /// A spreadsheet's cell that has lost its format holds the days since the end of 1899.
    fn of_serial(text: &str) -> Option<Result<Self, TimeError>> {
        const THIS_CENTURY: std::ops::Range<f64> = 36_526.0..73_051.0;
        const DECIMALS_OF_A_SECOND: usize = 5;
        let days = text
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|days| THIS_CENTURY.contains(days))?;
        let seconds = f64::round(days * 86_400.0) as i64;
        Some(match text.split_once(['.', ',']) {
            _ if f64::fract(days) == 0.0 => Err(TimeError::NoTimeOfDay),
            Some((_, decimals)) if decimals.len() < DECIMALS_OF_A_SECOND && seconds % 60 != 0 => {
                Err(TimeError::Rounded)
            }
            _ => Ok(Self {
                dates: vec![(jiff::civil::date(1899, 12, 30), None)],
                since_midnight: SignedDuration::from_secs(seconds),
                offset: None,
                zone_name: None,
            }),
        })
    }

    fn wall_clock(&self, orders: &[DateOrder]) -> Result<DateTime, TimeError> {
        let fits =
            |(_, order): &(Date, Option<DateOrder>)| order.is_some_and(|it| orders.contains(&it));
        let mut dates = self.dates.clone();
        if dates.iter().any(fits) {
            dates.retain(fits);
        }
        let (date, _) = dates[0];
        if let Some(&(other, _)) = dates.iter().find(|(other, _)| *other != date) {
            return Err(TimeError::AmbiguousDate(date, other));
        }
        let time = date
            .to_datetime(Time::midnight())
            .checked_add(self.since_midnight);
        time.map_err(|_| TimeError::NotATime)
    }

    fn resolve(
        &self,
        orders: &[DateOrder],
        usual: Option<&TimeZone>,
        is_strict: bool,
    ) -> Result<ZonedDateTime, TimeError> {
        let time = self.wall_clock(orders)?;
        // An abbreviation such as CST means several zones, and often the wrong half of the year.
        let (name, abbreviation) = match self.zone_name.as_deref() {
            Some(name) if name.contains('/') => (Some(name), None),
            other => (None, other),
        };
        let named = name
            .map(TimeZone::get)
            .transpose()
            .map_err(|_| TimeError::UnknownZone)?;
        if let Some(offset) = self.offset {
            let fixed = if offset.is_zero() {
                TimeZone::UTC
            } else {
                TimeZone::fixed(offset)
            };
            let time = fixed
                .to_zoned_datetime(time)
                .map_err(|_| TimeError::NotATime)?;
            return Ok(time.with_time_zone(named.unwrap_or(fixed)));
        }
        let missing = abbreviation.map_or(TimeError::NoZone, |_| TimeError::UnknownZone);
        let both = named
            .as_ref()
            .or(usual)
            .ok_or(missing)?
            .to_ambiguous_zoned_datetime(time);
        let (Ok(earlier), Ok(later)) = (both.clone().earlier(), both.later()) else {
            return Err(TimeError::NotATime);
        };
        match abbreviation {
            Some(letters) => [earlier, later]
                .into_iter()
                .find(|time| {
                    time.strftime("%Z")
                        .to_string()
                        .eq_ignore_ascii_case(letters)
                })
                .ok_or(TimeError::UnknownZone),
            None if is_strict && earlier != later => {
                Err(TimeError::ClocksChange(earlier.strftime("%:z").to_string()))
            }
            None => Ok(earlier),
        }
    }
}

fn number(digits: Option<regex_lite::Match>) -> i32 {
    digits
        .and_then(|digits| digits.as_str().parse().ok())
        .unwrap_or(0)
}

/// Each date that a text may mean. Words other than a month's name, such as a weekday's, don't count.
fn dates(text: &str, near_year: Option<i16>) -> Vec<(Date, Option<DateOrder>)> {
    let text = text.to_lowercase();
    let (mut numbers, mut named_month) = (Vec::new(), None);
    for part in DATE_PART.captures_iter(&text) {
        let is_named = |names: &&str| names.split(' ').any(|name| part[0].starts_with(name));
        match (part.name("number"), part.name("month")) {
            (Some(digits), None) => numbers.push(digits.as_str()),
            (digits @ Some(_), Some(_)) => named_month = Some(number(digits)),
            // The last name counts, since a weekday such as "mardi" comes before its month.
            _ => {
                named_month = MONTHS
                    .iter()
                    .position(is_named)
                    .map(|at| at as i32 + 1)
                    .or(named_month)
            }
        }
    }
    let date = |year: &str, month: &str, day: &str| {
        let is_near = |year: &i16| near_year.is_none_or(|near| near.abs_diff(*year) <= 1);
        let year = match (year.len(), year.parse().ok()?) {
            (4, year @ 1970..) => year,
            (2, year) => Some(2000 + year).filter(is_near)?,
            _ => return None,
        };
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    };
    let readings = match (named_month.map(|month| month.to_string()), &numbers[..]) {
        (Some(month), &[year, day]) if year.len() == 4 => vec![(date(year, &month, day), None)],
        (Some(month), &[day, year]) => vec![(date(year, &month, day), None)],
        (None, &[year, month, day]) if year.len() == 4 => vec![(date(year, month, day), None)],
        // Nobody who puts the month first separates it with a point.
        (None, &[a, b, c]) if text.contains(&format!("{a}.")) => {
            vec![(date(c, b, a), None), (date(a, b, c), None)]
        }
        (None, &[a, b, c]) => vec![
            (date(c, b, a), Some(DateOrder::Dmy)),
            (date(c, a, b), Some(DateOrder::Mdy)),
            (date(a, b, c), Some(DateOrder::Ymd)),
        ],
        _ => Vec::new(),
    };
    readings
        .into_iter()
        .filter_map(|(date, order)| Some((date?, order)))
        .collect()
}
