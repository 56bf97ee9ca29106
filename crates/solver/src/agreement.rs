//! Tests that the two methods agree, on the route as well as on its length.

use crate::board::{Board, Cell, Marbles, Size};
use crate::{Generator, Outcome, TILT_LIMIT};

fn assert_methods_agree(board: &Board, limit: usize) {
    let route = board.shortest_route(Some(limit));
    assert_eq!(route, board.shortest_route_by_sequences(limit), "{board:?}");
}

/// Checks every valid board with an interior of this size, and says how many there were.
fn check_every_board(inner_rows: u8, inner_columns: u8) -> usize {
    let size = Size {
        rows: inner_rows + 2,
        columns: inner_columns + 2,
    };
    let mut count = 0;
    for choice in 0..1_u32 << (inner_rows * inner_columns) {
        let chosen = size
            .interior()
            .enumerate()
            .filter(|(index, _)| choice >> index & 1 == 1);
        let floor: Vec<Cell> = chosen.map(|(_, cell)| cell).collect();
        let open = floor.iter().map(|cell| cell.bit()).sum();
        for &hole in &floor {
            for &red in floor.iter().filter(|&&red| red != hole) {
                for &blue in floor.iter().filter(|&&blue| blue != hole && blue != red) {
                    let board = Board {
                        size,
                        open,
                        hole,
                        marbles: Marbles { red, blue },
                    };
                    assert_methods_agree(&board, TILT_LIMIT);
                    count += 1;
                }
            }
        }
    }
    count
}

/// The ways to place three pieces on `cells` cells and make each other cell wall or floor.
fn boards_on(cells: u8) -> usize {
    match usize::from(cells) {
        0..3 => 0,
        cells => (cells * (cells - 1) * (cells - 2)) << (cells - 3),
    }
}

#[test]
fn on_every_interior_up_to_3_by_4() {
    for rows in 1..=3 {
        for columns in 1..=4 {
            assert_eq!(check_every_board(rows, columns), boards_on(rows * columns));
        }
    }
}

#[test]
fn on_every_interior_of_4_rows_and_up_to_3_columns() {
    for columns in 1..=3 {
        assert_eq!(check_every_board(4, columns), boards_on(4 * columns));
    }
}

#[test]
fn on_seeded_boards_at_limits_either_side_of_ten() {
    for seed in 0..3000 {
        let board = Generator::new().generate(seed).unwrap();
        for limit in [0, 9, 10, 11, 13] {
            assert_methods_agree(&board, limit);
        }
    }
}

#[test]
fn a_route_wins_on_its_last_tilt_and_has_the_length_counted() {
    for seed in 0..1000 {
        let board = Generator::new().generate(seed).unwrap();
        let route = board.shortest_route(None);
        assert_eq!(route.as_ref().map(Vec::len), board.fewest_tilts(None));
        let Some(route) = route else { continue };
        let end = route.iter().fold(
            Outcome::InPlay(board),
            |outcome, &direction| match outcome {
                Outcome::InPlay(board) => board.tilt(direction),
                _ => panic!("{route:?} ends early on {board:?}"),
            },
        );
        assert_eq!(end, Outcome::Won, "{route:?} on {board:?}");
    }
}
