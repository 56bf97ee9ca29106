//! Graphs in the shapes that tend to break programs: paths, stars, and all that lies between.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::random::Random;
use crate::hints::Pairs;

/// Up to `count` edges between the vertices below `vertices`. None repeats, if there are enough.
pub(super) fn edges(
    random: &mut Random,
    pattern: Pattern,
    pairs: &Pairs,
    vertices: usize,
    count: usize,
) -> Vec<[usize; 2]> {
    let key = |[a, b]: [usize; 2]| {
        if pairs.is_directed {
            [a, b]
        } else {
            [a.min(b), a.max(b)]
        }
    };
    let mut edges = Vec::new();
    if pairs.connected.is_some() || pattern != Pattern::Random {
        edges.extend(
            (1..vertices)
                .take(count)
                .map(|vertex| [parent(random, pattern, vertex, vertices), vertex]),
        );
    }
    let mut seen: HashSet<_> = edges.iter().copied().map(key).collect();
    let mut add = |edges: &mut Vec<_>, edge: [usize; 2]| {
        if edges.len() < count
            && (pairs.allows_loops || edge[0] != edge[1])
            && seen.insert(key(edge))
        {
            edges.push(edge);
        }
    };
    if vertices.saturating_mul(vertices) <= 6 * count {
        // Most random edges of a dense graph would be there already.
        let mut all =
            Vec::from_iter((0..vertices * vertices).map(|both| [both / vertices, both % vertices]));
        random.shuffle(&mut all);
        all.into_iter().for_each(|edge| add(&mut edges, edge));
    } else {
        while edges.len() < count {
            add(&mut edges, [random.below(vertices), random.below(vertices)]);
        }
    }
    // A path is deepest for a program that starts at its first vertex, so some shapes keep their numbers.
    if !matches!(
        pattern,
        Pattern::Rising | Pattern::Highest | Pattern::Lowest
    ) {
        let mut numbers = Vec::from_iter(0..vertices);
        random.shuffle(&mut numbers);
        random.shuffle(&mut edges);
        for edge in &mut edges {
            *edge = edge.map(|vertex| numbers[vertex]);
            if !pairs.is_directed && random.one_in(2) {
                edge.reverse();
            }
        }
    }
    if pairs.is_ordered {
        edges.iter_mut().for_each(|edge| edge.sort_unstable());
    }
    edges
}

/// An earlier vertex for `vertex` to hang from.
fn parent(random: &mut Random, pattern: Pattern, vertex: usize, vertices: usize) -> usize {
    match pattern {
        Pattern::Highest | Pattern::Falling => vertex - 1,
        Pattern::Lowest | Pattern::Equal => 0,
        Pattern::Rising => (vertex - 1) / 2,
        // A caterpillar, and a broom.
        Pattern::Alternating => (vertex - 1) / 2 * 2,
        Pattern::Extremes => (vertex - 1).min(vertices / 2),
        Pattern::NearHighest => vertex - 1 - random.below(vertex.min(4)),
        Pattern::Few => random.below(vertex.min(3)),
        Pattern::Random => random.below(vertex),
    }
}
