//! The boards in drawn.txt. Each entry is a name, the answer that the board is meant to have, and
//! its rows. The answers serve only to test the solver: the `.out` files come from the solver.

use crate::Case;

/// Each case, with its intended number of tilts.
pub(crate) fn cases() -> Vec<(Case, Option<usize>)> {
    let lines: Vec<&str> = include_str!("drawn.txt").lines().collect();
    let mut cases = Vec::new();
    for entry in lines.split(|line| line.is_empty()) {
        let (name, answer) = entry[0]
            .split_once(' ')
            .expect("an entry has a name and an answer");
        let mut rows: Vec<String> = entry[1..].iter().map(|&row| row.into()).collect();
        // Solutions often spell out each direction, and get only one of them wrong. A rule's
        // board is drawn so that the rule applies to a left tilt.
        let suffixes: &[&str] = if name.starts_with("secret/rules/") {
            &["-left", "-up", "-right", "-down"]
        } else {
            &[""]
        };
        for suffix in suffixes {
            let text = format!("{} {}\n{}", rows.len(), rows[0].len(), rows.join("\n"));
            let board = text
                .parse()
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            cases.push((
                Case {
                    name: format!("{name}{suffix}"),
                    board,
                },
                answer.parse().ok(),
            ));
            rows = turn_clockwise(&rows);
        }
    }
    cases
}

fn turn_clockwise(rows: &[String]) -> Vec<String> {
    (0..rows[0].len())
        .map(|column| rows.iter().rev().map(|row| &row[column..=column]).collect())
        .collect()
}
