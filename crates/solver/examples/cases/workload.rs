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
    ways_after(board, TILT_LIMIT).values().sum()
}

/// How many different routes win in the fewest tilts, with no limit.
pub(crate) fn shortest_routes(board: &Board) -> usize {
    let Some(tilts) = board.fewest_tilts(None) else {
        return 0;
    };
    let wins = |board: Board| {
        let outcomes = Direction::ALL.map(|direction| board.tilt(direction));
        outcomes
            .iter()
            .filter(|&&outcome| outcome == Outcome::Won)
            .count()
    };
    let ways = ways_after(board, tilts - 1).into_iter();
    ways.map(|(board, count)| count * wins(board)).sum()
}

/// How many sequences of exactly `tilts` tilts lead to each position.
fn ways_after(board: &Board, tilts: usize) -> HashMap<Board, usize> {
    let mut ways = HashMap::from([(*board, 1)]);
    for _ in 0..tilts {
        for (board, count) in std::mem::take(&mut ways) {
            for next in successors(board) {
                *ways.entry(next).or_default() += count;
            }
        }
    }
    ways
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
