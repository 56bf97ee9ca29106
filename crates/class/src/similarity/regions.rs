//! The stretches of code that two submissions share, by greedy string tiling: the longest first, and none twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use grader_model::Region;
use itertools::Itertools;

use super::code::{Code, LONG};
use super::scores::Index;

/// Code that repeats itself matches in more ways than are worth trying.
const MOST_REPEATS: usize = 32;

pub(super) fn between(codes: [&Code; 2], index: &Index) -> Vec<[Region; 2]> {
    let whole =
        |code: &Code, start| (code.run(start, LONG).len() == LONG).then(|| code.gram(start, LONG));
    let [ours, theirs] =
        codes.map(|code| Vec::from_iter((0..code.tokens.len()).map(|start| whole(code, start))));
    let places = theirs
        .iter()
        .enumerate()
        .filter_map(|(start, gram)| Some(((*gram)?, start)))
        .into_group_map();
    let agree = |a: usize, b: usize| {
        ours.get(a)
            .is_some_and(|gram| gram.is_some() && Some(gram) == theirs.get(b))
    };
    let mut matches = BinaryHeap::new();
    for (a, gram) in ours.iter().enumerate() {
        for &b in gram
            .and_then(|gram| places.get(&gram))
            .into_iter()
            .flatten()
            .take(MOST_REPEATS)
        {
            if a == 0 || b == 0 || !agree(a - 1, b - 1) {
                let grams = (0..).take_while(|step| agree(a + step, b + step)).count();
                matches.push((grams + LONG - 1, Reverse([a, b])));
            }
        }
    }

    let (mut is_taken, mut tiles) = (codes.map(|code| vec![false; code.tokens.len()]), Vec::new());
    while let Some((length, Reverse([a, b]))) = matches.pop() {
        let is_free = Vec::from_iter(
            (0..length).map(|step| !is_taken[0][a + step] && !is_taken[1][b + step]),
        );
        if is_free.iter().all(|&is_free| is_free) {
            is_taken[0][a..a + length].fill(true);
            is_taken[1][b..b + length].fill(true);
            let is_telling = ours[a..=a + length - LONG]
                .iter()
                .flatten()
                .any(|&gram| index.is_telling(gram));
            tiles.extend(is_telling.then_some(([a, b], length)));
            continue;
        }
        // What longer matches have left of this one may still be long enough.
        let mut step = 0;
        for piece in is_free.chunk_by(|x, y| x == y) {
            matches.extend(
                (piece[0] && piece.len() >= LONG)
                    .then_some((piece.len(), Reverse([a + step, b + step]))),
            );
            step += piece.len();
        }
    }
    let region = |code: &Code, start: usize, length: usize| {
        let (first, last) = (code.tokens[start], code.tokens[start + length - 1]);
        Region {
            file: first.file.into(),
            lines: first.line as usize..=last.line as usize,
        }
    };
    tiles
        .into_iter()
        .sorted()
        .map(|(starts, length)| [0, 1].map(|side| region(codes[side], starts[side], length)))
        .collect()
}
