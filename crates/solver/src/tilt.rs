//! One tilt, worked out with bit masks in constant time.

use crate::board::{Board, Cell, MAX_SIDE, Marbles};
use crate::direction::Direction;

/// Every cell of the first column. Shifted to a cell, it is the line that runs down from there.
const FIRST_COLUMN: u128 = {
    let (mut cells, mut row) = (0, 0);
    while row < MAX_SIDE {
        cells |= 1 << (row * MAX_SIDE);
        row += 1;
    }
    cells
};

/// What a tilt leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Neither marble dropped, and this is the board now.
    InPlay(Board),
    /// Red dropped and blue didn't.
    Won,
    /// Blue dropped, with or without red.
    Lost,
}

impl Board {
    /// Tilts the board once.
    pub fn tilt(&self, direction: Direction) -> Outcome {
        let marbles = self.roll_both(self.marbles, direction);
        if marbles.blue == self.hole {
            Outcome::Lost
        } else if marbles.red == self.hole {
            Outcome::Won
        } else {
            Outcome::InPlay(Self { marbles, ..*self })
        }
    }

    /// Where the marbles end up. Each rolls as if alone; if that puts both on one floor cell, the
    /// one that started further back stops a cell short.
    #[inline]
    pub(crate) fn roll_both(&self, from: Marbles, direction: Direction) -> Marbles {
        let mut red = self.roll(from.red, direction);
        let mut blue = self.roll(from.blue, direction);
        if red == blue && red != self.hole {
            let red_leads = from.red.0.abs_diff(red.0) < from.blue.0.abs_diff(blue.0);
            let follower = if red_leads { &mut blue } else { &mut red };
            *follower = step_back(*follower, direction);
        }
        Marbles { red, blue }
    }

    /// Where a lone marble ends up. The border guarantees an obstacle on every line.
    #[inline]
    fn roll(&self, from: Cell, direction: Direction) -> Cell {
        let obstacles = !self.open | self.hole.bit();
        let earlier = obstacles & (from.bit() - 1);
        let later = obstacles & !(from.bit() - 1);
        let column = FIRST_COLUMN << (from.0 % MAX_SIDE);
        let nearest = match direction {
            Direction::Left => earlier.ilog2(),
            Direction::Right => later.trailing_zeros(),
            Direction::Up => (earlier & column).ilog2(),
            Direction::Down => (later & column).trailing_zeros(),
        };
        match Cell(nearest as u8) {
            hole if hole == self.hole => hole,
            wall => step_back(wall, direction),
        }
    }
}

fn step_back(cell: Cell, direction: Direction) -> Cell {
    Cell(match direction {
        Direction::Left => cell.0 + 1,
        Direction::Right => cell.0 - 1,
        Direction::Up => cell.0 + MAX_SIDE,
        Direction::Down => cell.0 - MAX_SIDE,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A board whose interior is one line, laid so that `direction` rolls towards its start.
    fn corridor(line: &str, direction: Direction) -> Board {
        let line: String = match direction {
            Direction::Left | Direction::Up => line.into(),
            Direction::Right | Direction::Down => line.chars().rev().collect(),
        };
        let side = line.len() + 2;
        let text = if matches!(direction, Direction::Left | Direction::Right) {
            format!("3 {side}\n{0}\n#{line}#\n{0}\n", "#".repeat(side))
        } else {
            let rows: String = line.chars().map(|tile| format!("#{tile}#\n")).collect();
            format!("{side} 3\n###\n{rows}###\n")
        };
        text.parse().unwrap()
    }

    #[test]
    fn marbles_stop_at_walls_and_at_each_other() {
        for direction in Direction::ALL {
            for (before, after) in [
                ("..R..B.O", "RB.....O"),
                ("..BR...O", "BR.....O"),
                (".R#..B.O", "R.#B...O"),
                ("O#.R..B.", "O#RB...."),
                ("RBO", "RBO"),
            ] {
                let expected = Outcome::InPlay(corridor(after, direction));
                assert_eq!(corridor(before, direction).tilt(direction), expected);
            }
        }
    }

    #[test]
    fn only_red_may_drop() {
        for direction in Direction::ALL {
            for (line, expected) in [
                (".B.O..R", Outcome::Won),
                ("O.R#B", Outcome::Won),
                ("R.O.B", Outcome::Lost),
                ("O.RB", Outcome::Lost),
                ("OB...R", Outcome::Lost),
            ] {
                assert_eq!(
                    corridor(line, direction).tilt(direction),
                    expected,
                    "{line}"
                );
            }
        }
    }
}
