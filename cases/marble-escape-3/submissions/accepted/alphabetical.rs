//! Keeps, for each position of a level, the route that comes first in the alphabet.

use std::collections::BTreeMap;

fn shortest_route(cells: &[u8], width: isize) -> Option<String> {
    let find = |symbol| cells.iter().position(|&cell| cell == symbol).unwrap() as isize;
    let hole = find(b'O');
    let roll = |mut at: isize, step: isize| {
        while at != hole && cells[(at + step) as usize] != b'#' {
            at += step;
        }
        at
    };
    let mut level = BTreeMap::from([((find(b'R'), find(b'B')), String::new())]);
    for _ in 0..10 {
        let mut next = BTreeMap::new();
        for (&(red, blue), route) in &level {
            for (letter, step) in [('D', width), ('L', -1), ('R', 1), ('U', -width)] {
                let marbles = match (roll(red, step), roll(blue, step)) {
                    (_, b) if b == hole => continue,
                    (r, b) if r != b => (r, b),
                    (r, b) if red * step < blue * step => (r - step, b),
                    (r, b) => (r, b - step),
                };
                let route = format!("{route}{letter}");
                if next.get(&marbles).map_or(true, |known| route < *known) {
                    next.insert(marbles, route);
                }
            }
        }
        let wins = next.iter().filter(|((red, _), _)| *red == hole);
        if let Some(route) = wins.map(|(_, route)| route).min() {
            return Some(route.clone());
        }
        level = next;
    }
    None
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<&str> = input.split_whitespace().collect();
    match shortest_route(words[2..].concat().as_bytes(), words[1].parse().unwrap()) {
        Some(route) => println!("{}\n{route}", route.len()),
        None => println!("-1"),
    }
}
