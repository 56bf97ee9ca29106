use proptest::prelude::*;

use super::*;
use crate::{Adjustment, Change, Verdict};

fn berlin(time: &str) -> ZonedDateTime {
    parse_deadline(&format!("{time} Europe/Berlin")).unwrap()
}

fn typed(text: &str, others: &[&str]) -> Result<String, TimeError> {
    let due = berlin("2026-03-01 23:59");
    let time = TimeReader::new(&due, others.iter().copied()).typed(text)?;
    Ok(show_date_time(&time))
}

fn policy(due: &str, per: &str) -> LatePolicy {
    LatePolicy {
        due: berlin(due),
        penalty: Penalty::Percent(10.0),
        per: per.parse().ok(),
        grace: "15min".parse().ok(),
        cutoff: "3 days".parse().ok(),
        trust: None,
    }
}

/// The number of periods, or `None` past the cutoff.
fn periods(policy: &LatePolicy, submitted: &str) -> Option<u64> {
    match policy.lateness(&berlin(submitted), &policy.due) {
        Lateness::OnTime => Some(0),
        Lateness::Late { periods, .. } => Some(periods),
        _ => None,
    }
}

#[test]
fn every_usual_spelling_of_a_time_is_read() {
    for text in [
        "2026-03-17 21:05",
        "2026-03-17T21:05:00",
        "2026/3/17 9:05 pm",
        "17.03.2026 21:05 Uhr",
        "17.03.26 21:05",
        "3/17/2026 9:05:00\u{202f}PM",
        "3/17/26 21:05",
        "17/03/2026 21h05",
        "17-Mar-26 21:05",
        "March 17th, 2026 at 9:05 p.m.",
        "Tuesday, 17 March 2026, 9:05 PM",
        "Dienstag, 17. März 2026, 21:05",
        "martes, 17 de marzo de 2026, 21:05",
        "2026. 3. 17. 오후 9:05",
        "화요일, 17 3월 2026, 9:05 오후",
        "2026年 03月 17日(火曜日) 21:05",
        "46098.878472",
        "46098,8784722222",
        "2026-03-17T20:05:00Z",
        "2026-03-17 20:05:00.123456000 Z",
        "2026-03-17 13:05:00 -0700",
        "2026-03-18 05:05 UTC+9",
        "2026-03-17 16:05 America/New_York",
        "2026-03-17T21:05+01:00[Europe/Berlin]",
        "2026-03-17 21:05 CET",
    ] {
        assert_eq!(
            typed(text, &[]).as_deref(),
            Ok("2026-03-17 21:05"),
            "{text}"
        );
    }
    for (text, time) in [
        ("2026-03-17 24:00", "2026-03-18 00:00"),
        ("Mar 17, 2026 12:05 AM", "2026-03-17 00:05"),
        ("mardi 7 avril 2026, 12:05", "2026-04-07 12:05"),
        ("3/3/2026 12:05:09 PM", "2026-03-03 12:05:09"),
        ("2026-10-25 02:30 CEST", "2026-10-25 02:30 +02:00"),
    ] {
        assert_eq!(typed(text, &[]).as_deref(), Ok(time));
    }
}

#[test]
fn an_unclear_time_is_never_guessed() {
    for (text, words) in [
        ("02/03/2026 10:00", "may be 2026-03-02 or 2026-02-03"),
        ("26/03/25 10:00", "may be 2025-03-26 or 2026-03-25"),
        ("2026-03-02", "no time of day"),
        ("46098", "no time of day"),
        ("46098.88", "rounded"),
        ("2026-02-30 10:00", "no date and time"),
        ("2026-03-02 13:00 AM", "no date and time"),
        ("2026-03-02 10:00 EST", "unknown or unclear"),
        ("2026-03-02 10:00 Europe/Berln", "unknown or unclear"),
        ("2026-03-29 02:30", "clocks change"),
        ("2026-10-25 02:30", "clocks change"),
    ] {
        let error = typed(text, &[]).unwrap_err().to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
    assert_eq!(parse_deadline("2026-03-01 23:59"), Err(TimeError::NoZone));
}

#[test]
fn other_dates_settle_the_order_only_if_they_agree() {
    let (unclear, day_first, month_first) =
        ("02/03/2026 10:00", "13/03/2026 10:00", "3/13/2026 10:00");
    assert_eq!(typed(unclear, &[day_first]).unwrap(), "2026-03-02 10:00");
    assert_eq!(typed(unclear, &[month_first]).unwrap(), "2026-02-03 10:00");
    assert!(typed(unclear, &[day_first, month_first]).is_err());
    assert!(typed(unclear, &["2026-03-13 10:00", "13.03.2026 10:00"]).is_err());
}

#[test]
fn each_boundary_belongs_to_the_student() {
    let policy = policy("2026-03-01 23:59", "1 day");
    for (submitted, count) in [
        ("2026-03-02 00:14:00", Some(0)),
        ("2026-03-02 00:14:01", Some(1)),
        ("2026-03-02 23:59:00", Some(1)),
        ("2026-03-02 23:59:01", Some(2)),
        ("2026-03-04 23:59:00", Some(3)),
        ("2026-03-04 23:59:01", None),
    ] {
        assert_eq!(periods(&policy, submitted), count, "{submitted}");
    }
    assert_eq!(
        periods(
            &LatePolicy {
                per: None,
                ..policy
            },
            "2026-03-04 12:00"
        ),
        Some(1)
    );
}

#[test]
fn a_day_ends_at_the_deadlines_time_when_the_clocks_change() {
    for (due, submitted, days, spans_of_24_hours) in [
        ("2026-03-28 23:59", "2026-03-30 00:30", 2, 1),
        ("2026-10-24 23:59", "2026-10-25 23:30", 1, 2),
    ] {
        assert_eq!(periods(&policy(due, "1 day"), submitted), Some(days));
        assert_eq!(
            periods(&policy(due, "24h"), submitted),
            Some(spans_of_24_hours)
        );
    }
}

#[test]
fn the_mark_is_judged_plus_manual_less_late_and_then_the_override() {
    let mark = |manual, lateness, change: Option<Change>| {
        let mut submission = Submission {
            verdict: Verdict::WrongAnswer,
            review: Some(Box::new(Review {
                manual: vec![manual],
                lateness: Some(lateness),
                ..Review::default()
            })),
            adjustment: change.map(|change| Adjustment {
                change,
                reason: String::new(),
            }),
            ..Submission::default()
        };
        submission.score.points = 72.0;
        submission.mark()
    };
    let late = |periods, penalty: &str| Lateness::Late {
        periods,
        penalty: penalty.parse().unwrap(),
    };
    let (add, set) = (Some(Change::Add(5.0)), Some(Change::Set(50.0)));
    assert_eq!(mark(Some(8.0), late(2, "10%"), add), Some(69.0));
    assert_eq!(mark(Some(8.0), late(2, "2.5 points"), None), Some(75.0));
    assert_eq!(mark(Some(8.0), late(11, "10%"), add), Some(5.0));
    assert_eq!(mark(Some(8.0), Lateness::PastCutoff, None), Some(0.0));
    assert_eq!(mark(Some(8.0), Lateness::Unknown, add), None);
    assert_eq!(mark(None, Lateness::OnTime, add), None);
    assert_eq!(mark(None, Lateness::Unknown, set), Some(50.0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_shown_time_reads_back_around_a_change_of_the_clocks(seconds in 0..20_000_i64) {
        let due = berlin("2026-10-25 00:00");
        let time = &due + jiff::SignedDuration::from_secs(seconds);
        prop_assert_eq!(TimeReader::new(&due, []).typed(&show_date_time(&time)), Ok(time));
    }
}
