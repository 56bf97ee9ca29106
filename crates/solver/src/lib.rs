//! The red and blue marble puzzle (Baekjoon 13460 and its variants).
//!
//! A [`Board`] holds walls, a hole and two marbles. Each tilt rolls both marbles as far as they go.
//! The aim is to drop the red one into the hole, and not the blue one, in the fewest tilts.
//!
//! ```
//! use marble_escape::{Board, Direction, TILT_LIMIT};
//!
//! let board: Board = "4 6\n######\n#B#.R#\n##O..#\n######\n".parse()?;
//! assert_eq!(board.fewest_tilts(Some(TILT_LIMIT)), Some(2));
//! assert_eq!(board.shortest_route(None), Some(vec![Direction::Down, Direction::Left]));
//! # Ok::<(), marble_escape::ParseError>(())
//! ```

mod board;
pub mod cli;
mod direction;
mod generate;
mod parse;
mod search;
mod sequences;
mod tilt;

#[cfg(test)]
mod agreement;

pub use board::Board;
#[cfg(any(test, fuzzing))]
pub use cli::check::fuzzing;
pub use direction::Direction;
pub use generate::{Difficulty, GenerateError, Generator};
pub use parse::ParseError;
pub use tilt::Outcome;

/// The most tilts that problems 13459, 13460 and 15644 allow.
pub const TILT_LIMIT: usize = 10;
