//! Plays a reply's tilts on the board.

use super::reply::Reply;
use crate::{Board, Direction, Outcome, TILT_LIMIT};

/// Says why `reply` is right, or why it is wrong.
pub(super) fn replay(board: &Board, reply: &Reply) -> Result<String, String> {
    let fewest = board.fewest_tilts(Some(TILT_LIMIT));
    let Reply::Route {
        count,
        tilts: route,
    } = reply
    else {
        return match fewest {
            None => Ok(format!("there is no way to win in {TILT_LIMIT} tilts")),
            Some(fewest) => Err(format!(
                "it says -1, but the board can be won in {}",
                tilts(fewest)
            )),
        };
    };
    let length = tilts(route.len());
    if usize::try_from(*count) != Ok(route.len()) {
        return Err(format!("the count is {count}, but the route has {length}"));
    }
    play(*board, route)?;
    match fewest {
        Some(fewest) if fewest == route.len() => Ok(format!("the route wins in {length}")),
        Some(fewest) => Err(format!(
            "the route wins in {length}, but the shortest has {fewest}"
        )),
        None => Err(format!(
            "the route wins in {length}, but only {TILT_LIMIT} are allowed, so the answer is -1"
        )),
    }
}

/// Succeeds if the last tilt wins.
fn play(mut board: Board, route: &[Direction]) -> Result<(), String> {
    for (number, &direction) in (1..).zip(route) {
        let tilt = format!("tilt {number} ({})", direction.letter());
        match board.tilt(direction) {
            Outcome::InPlay(next) => board = next,
            Outcome::Won if number == route.len() => return Ok(()),
            Outcome::Won => return Err(format!("{tilt} already wins, but the route goes on")),
            Outcome::Lost if board.roll_both(board.marbles, direction).red == board.hole => {
                return Err(format!("{tilt} drops both marbles"));
            }
            Outcome::Lost => return Err(format!("{tilt} drops the blue marble")),
        }
    }
    Err("the red marble is still on the board after the last tilt".into())
}

fn tilts(count: usize) -> String {
    format!("{count} tilt{}", if count == 1 { "" } else { "s" })
}
