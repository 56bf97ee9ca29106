//! Finds the column of a course system's sheet that takes the marks, and its maximum.

use regex_lite::Regex;

use crate::class::{Columns, Table, TableError, number};

#[derive(Debug)]
pub(super) struct MarkColumn {
    pub index: usize,
    /// As the sheet writes it.
    pub maximum: Option<String>,
}

/// The column called `wanted`, or else the only one that can take marks.
pub(super) fn choose(
    table: &Table,
    people: &Columns,
    wanted: Option<&str>,
) -> Result<MarkColumn, TableError> {
    let mut fitting = match (people.canvas_user, people.participant) {
        (Some(_), _) => of_canvas(table, people),
        (_, Some(_)) => Vec::from_iter(of_worksheet(table)),
        _ => of_export(table, people),
    };
    let heading = |column: &MarkColumn| table.header.text(column.index);
    let list = |columns: &[MarkColumn]| {
        let quoted: Vec<_> = columns
            .iter()
            .map(|column| format!("{:?}", heading(column)))
            .collect();
        quoted.join(", ")
    };
    let all = list(&fitting);
    if fitting.is_empty() {
        return Err(table.error(
            "no column can take marks; export the sheet again once the assignment exists and is graded in points",
        ));
    }
    if let Some(wanted) = wanted.map(|wanted| wanted.trim().to_lowercase()) {
        let is_exact = |column: &MarkColumn| heading(column).to_lowercase() == wanted;
        match fitting.iter().any(is_exact) {
            true => fitting.retain(is_exact),
            false => fitting.retain(|column| is_titled(&heading(column).to_lowercase(), &wanted)),
        }
    }
    match fitting.len() {
        1 => Ok(fitting.remove(0)),
        0 => Err(table.error(format!(
            "no column for marks is called {:?}; give --gradebook-column one of {all}",
            wanted.unwrap_or_default()
        ))),
        _ => Err(table.error(format!(
            "several columns can take the marks; give --gradebook-column one of {}",
            list(&fitting)
        ))),
    }
}

/// Whether `heading` is `title` with the system's additions, or has `title` as its number.
fn is_titled(heading: &str, title: &str) -> bool {
    let bare = heading
        .rsplit_once(" [")
        .or(heading.rsplit_once(" ("))
        .map_or(heading, |(bare, _)| bare);
    bare == title
        || bare.split_once(": ").is_some_and(|(_, rest)| rest == title)
        || heading.ends_with(&format!("({title})"))
}

/// Assignments are `Title (number)`. A row above the students has the points possible.
fn of_canvas(table: &Table, people: &Columns) -> Vec<MarkColumn> {
    let assignment = Regex::new(r"\(\d+\)$").expect("a valid pattern");
    let mut above = table
        .rows
        .iter()
        .take_while(|row| row.line < people.first_line);
    let points = above.find(|row| row.texts().any(|text| number(text).is_some()));
    let column = |(index, heading): (usize, &str)| {
        let maximum = points
            .map(|row| row.text(index))
            .filter(|text| !text.is_empty());
        let fits = maximum.map_or(assignment.is_match(heading), |text| number(text).is_some());
        fits.then(|| MarkColumn {
            index,
            maximum: maximum.map(str::to_owned),
        })
    };
    table
        .header
        .texts()
        .enumerate()
        .filter_map(column)
        .collect()
}

/// In every language, the grade comes just before a maximum that is the same on all rows.
fn of_worksheet(table: &Table) -> Option<MarkColumn> {
    let first = table.rows.first()?;
    let by_shape = (2..table.header.cells.len()).rev().find(|&column| {
        let maximum = first.text(column);
        number(maximum).is_some()
            && table.rows.iter().all(|row| row.text(column) == maximum)
            && holds_marks(table, column - 1)
    });
    by_shape.map(|column| MarkColumn {
        index: column - 1,
        maximum: Some(first.text(column).to_owned()),
    })
}

/// Moodle's export names the form of each grade, as in `(Real)`. Blackboard's has the maximum.
fn of_export(table: &Table, people: &Columns) -> Vec<MarkColumn> {
    let pattern = |source| Regex::new(source).expect("a valid pattern");
    let (total, form) = (
        pattern(r"\[[^\]\d]*([\d.,]+)[^\]]*\] ?\|\d+$"),
        pattern(r"[)）]$"),
    );
    let derived = pattern(
        r"(?i)\((?:percentage|letter|feedback)\)$|\btotal \(real\)$|^(?:course |weighted )?total\b|^last downloaded",
    );
    let mut columns: Vec<_> = (table.header.texts().enumerate())
        .filter(|&(index, heading)| {
            !heading.is_empty() && !people.identify(index) && !derived.is_match(heading)
        })
        .filter(|&(index, heading)| total.is_match(heading) || holds_marks(table, index))
        .map(|(index, heading)| MarkColumn {
            index,
            maximum: total.captures(heading).map(|found| found[1].to_owned()),
        })
        .collect();
    let is_item = |column: &MarkColumn| {
        column.maximum.is_some() || form.is_match(table.header.text(column.index))
    };
    if columns.iter().any(is_item) {
        columns.retain(is_item);
    }
    columns
}

fn holds_marks(table: &Table, column: usize) -> bool {
    let is_mark = |text: &str| matches!(text, "" | "-") || number(text).is_some();
    table.rows.iter().all(|row| is_mark(row.text(column)))
}
