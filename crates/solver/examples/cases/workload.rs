//! How much work a board makes for a search, which decides between boards of the same answer.

use std::collections::{HashMap, HashSet};

use marble_escape::{Board, Direction, Outcome, TILT_LIMIT};

fn successors(board: Board) -> impl Iterator<Item = Board> {
    Direction::ALL
        .into_iter()
        .filter_map(move |direction| match board.tilt(direction) {
            Outcome::InPlay(next) => Some(next),
            Outcome::Won | Outcome::Lost => None,
        })
}

/// How many of the 4^10 sequences of ten tilts drop neither marble. A search with no visited set
/// has to follow every one of them.
pub(crate) fn live_sequences(board: &Board) -> usize {
    let mut ways = HashMap::from([(*board, 1)]);
    for _ in 0..TILT_LIMIT {
        for (board, count) in std::mem::take(&mut ways) {
            for next in successors(board) {
                *ways.entry(next).or_default() += count;
            }
        }
    }
    ways.values().sum()
}

/// How many positions are first reached after exactly `tilts` tilts.
pub(crate) fn level_width(board: &Board, tilts: usize) -> usize {
    let mut seen = HashSet::from([*board]);
    let mut level = vec![*board];
    for _ in 0..tilts {
        level = level
            .into_iter()
            .flat_map(successors)
            .filter(|&next| seen.insert(next))
            .collect();
    }
    level.len()
}
