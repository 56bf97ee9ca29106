use grader_model::{Penalty, show_date_time};

use super::Fixture;

const DUE: &str = "[late]\ndue = '2026-03-01 23:59 Europe/Berlin'\n";

fn problem(settings: &str) -> Fixture {
    Fixture::of("1.in 1.out").toml(settings)
}

#[test]
fn values_may_be_text_or_tomls_own() {
    let settings = "late = { due = 2026-03-01T23:59:00+01:00, penalty = 2.5, grace = 0 }\nmanual.style.points = 10";
    let rules = problem(settings).load("").marking;
    let late = rules.late.unwrap();
    assert_eq!(show_date_time(&late.due), "2026-03-01 23:59");
    assert_eq!(
        (&*late.zone_name(), late.penalty),
        ("+01:00", Penalty::Points(2.5))
    );
    assert_eq!(
        (&*rules.manual[0].heading(), rules.manual[0].points),
        ("manual:style", 10.0)
    );
}

#[test]
fn a_mistake_is_named_with_its_remedy() {
    for (line, words) in [
        ("penalty = '110%'", "in late.penalty, `110%` is no penalty"),
        ("penalty = -5", "is no penalty"),
        ("penalty = 10%", "write penalty = \"10%\""),
        ("grace = 15", "in late.grace, `15` is no length of time"),
        ("per = '1 day'", "`per` and no penalty"),
        ("penalty = 1\nper = '0 days'", "no time at all"),
        ("cutof = '1 day'", "did you mean `cutoff`?"),
        (
            "[manual.style]\npoints = 0",
            "[manual.style] needs `points` above 0",
        ),
        (
            "[manual.a_b]\npoints = 1\n[manual.AB]\npoints = 1",
            "only in case or punctuation",
        ),
    ] {
        problem(&format!("{DUE}{line}")).refuses("", words);
    }
    problem("late.due = '2026-03-01 23:59'").refuses("", "has no time zone");
    problem("late.due = '2026-07-01 23:59 EST'").refuses("", "unknown or unclear");
    problem("late.penalty = 1").refuses("", "has no deadline");
}
