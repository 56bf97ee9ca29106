//! Solutions by groups, with the points that each earns.

use grader_engine::CheckedSolution;
use grader_model::{ProblemSummary, Submission, Verdict, escape_control, round_points};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, WIDEST_NAME, padded, style_of, widest};

/// A cell's text, and the verdict that colours it.
type Cell = (String, Verdict);

/// Draws the table, in several bands if it is wider than `width`. A problem with no groups has none.
pub(super) fn table(
    problem: &ProblemSummary,
    solutions: &[CheckedSolution],
    width: usize,
) -> Option<String> {
    let (most, ran) = (
        &problem.unearned,
        Vec::from_iter(
            solutions
                .iter()
                .filter(|each| each.submission.limits.is_some()),
        ),
    );
    if most.groups.is_empty() || ran.is_empty() {
        return None;
    }
    let column = |title: &str, points: f64, group| {
        let cells = ran
            .iter()
            .map(|each| cell(problem, &each.submission, group));
        let heads = [escape_control(title), format!("of {}", shown(points))]
            .map(|text| (text, Verdict::Skipped));
        Vec::from_iter(heads.into_iter().chain(cells))
    };
    let name_of = |group: usize| {
        let (name, last) = (&problem.groups[group].name, |name: &str| {
            name.rsplit('/').next().map(String::from)
        });
        let is_unique = problem
            .groups
            .iter()
            .filter(|other| last(&other.name) == last(name))
            .count()
            == 1;
        last(name)
            .filter(|_| is_unique)
            .unwrap_or_else(|| name.clone())
    };
    let mut columns = Vec::from_iter(
        most.groups
            .iter()
            .map(|own| column(&name_of(own.group), own.max_points, Some(own.group))),
    );
    columns.push(column("total", most.max_points, None));

    let names = Vec::from_iter(
        ["points", ""]
            .into_iter()
            .chain(ran.iter().map(|each| each.known.label_and_name().1)),
    );
    let name_width = widest(names.iter().copied()).min(WIDEST_NAME);
    let width_of = |column: &[Cell]| {
        column
            .iter()
            .map(|(text, _)| text.width() + 2)
            .max()
            .unwrap_or(0)
    };
    let (mut bands, mut rest) = (Vec::new(), &columns[..]);
    while !rest.is_empty() {
        let mut used = name_width + 2;
        let fitting = rest.iter().take_while(|column| {
            used += width_of(column);
            used <= width
        });
        let band;
        (band, rest) = rest.split_at(fitting.count().max(1));
        let line = |(row, name): (usize, &&str)| {
            let cells = band.iter().map(|column| {
                let (text, verdict) = &column[row];
                let style = if verdict.is_failure() {
                    style_of(*verdict)
                } else {
                    DIM
                };
                format!(
                    "{}{style}{text}{style:#}",
                    " ".repeat(width_of(column) - text.width())
                )
            });
            let name = match row {
                0 => format!("{BOLD}{}{BOLD:#}", padded(name, name_width + 2)),
                _ => format!("  {}", padded(name, name_width)),
            };
            format!("{name}{}\n", String::from_iter(cells))
        };
        bands.push(String::from_iter(names.iter().enumerate().map(line)));
    }
    Some(bands.join("\n"))
}

/// The points in a group or in all, after the first failure's verdict. With cases left out they are a lower bound.
fn cell(problem: &ProblemSummary, submission: &Submission, group: Option<usize>) -> Cell {
    let cases = problem.cases.iter().zip(&submission.cases);
    let verdicts = Vec::from_iter(
        cases
            .filter(|(case, _)| group.is_none() || case.groups().any(|own| Some(own) == group))
            .map(|(_, result)| result.verdict),
    );
    let own = submission
        .score
        .groups
        .iter()
        .find(|own| Some(own.group) == group);
    let points = shown(own.map_or(submission.score.points, |own| own.points));
    let bound = if verdicts.contains(&Verdict::Skipped) {
        "≥"
    } else {
        ""
    };
    match verdicts.into_iter().find(|verdict| verdict.is_failure()) {
        Some(verdict) if group.is_some() => (format!("{verdict} {bound}{points}"), verdict),
        _ => (format!("{bound}{points}"), Verdict::Accepted),
    }
}

fn shown(points: f64) -> f64 {
    round_points((points * 100.0).round() / 100.0)
}
