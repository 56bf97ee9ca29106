//! The pictures of `marble solve --explain`.

use crate::{Board, Direction, TILT_LIMIT};

/// Draws each tilt of `route`. With no route it says why, and draws a longer one if there is one.
pub(super) fn explain(board: &Board, route: Option<Vec<Direction>>) -> String {
    let mut marbles = board.marbles;
    let mut text = format!("\nStart\n{}", board.picture(marbles));
    let within_limit = route.is_some();
    let Some(route) = route.or_else(|| board.shortest_route(None)) else {
        return text + "\nNo sequence of tilts, however long, drops red without blue.\n";
    };

    for (number, &direction) in (1..).zip(&route) {
        marbles = board.roll_both(marbles, direction);
        let event = if marbles.red == board.hole {
            ", and red drops"
        } else {
            ""
        };
        text += &format!(
            "\nTilt {number}: {direction}{event}\n{}",
            board.picture(marbles)
        );
    }
    if !within_limit {
        let tilts = route.len();
        text +=
            &format!("\nThe shortest route takes {tilts} tilts, and the limit is {TILT_LIMIT}.\n");
    }
    text
}
