//! Breadth-first search over the positions of both marbles, one tilt a level.

use std::collections::HashSet;
use std::io;

/// Where a lone marble stops: on the hole, or before a wall.
fn roll(cells: &[u8], mut at: isize, step: isize) -> isize {
    while cells[at as usize] != b'O' && cells[(at + step) as usize] != b'#' {
        at += step;
    }
    at
}

fn fewest_tilts(cells: &[u8], width: isize) -> Option<u32> {
    let find = |piece| cells.iter().position(|&cell| cell == piece).unwrap() as isize;
    let hole = find(b'O');
    let mut level = vec![(find(b'R'), find(b'B'))];
    let mut seen = HashSet::new();
    for tilts in 1..=10 {
        for (red, blue) in std::mem::take(&mut level) {
            for step in [-1, 1, -width, width] {
                let mut next = (roll(cells, red, step), roll(cells, blue, step));
                if next.1 == hole {
                    continue;
                }
                if next.0 == hole {
                    return Some(tilts);
                }
                // On one cell, the marble that started behind stops short.
                if next.0 == next.1 {
                    if red * step < blue * step {
                        next.0 -= step;
                    } else {
                        next.1 -= step;
                    }
                }
                if seen.insert(next) {
                    level.push(next);
                }
            }
        }
    }
    None
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let rows: Vec<&str> = input.split_whitespace().skip(2).collect();
    match fewest_tilts(rows.concat().as_bytes(), rows[0].len() as isize) {
        Some(tilts) => println!("{tilts}"),
        None => println!("-1"),
    }
}
