//! Which of many pairs a teacher is shown, and the clusters that they form.

use std::cmp::Reverse;
use std::collections::HashSet;

use grader_model::{SimilarPair, Similarity};
use itertools::Itertools;

/// The most pairs that are shown for their code, and again for their wrong outputs.
const MOST_SHOWN: usize = 100;
const ENOUGH_PAIRS_EACH: usize = 2;
const LEAST_SHOWN_SIMILARITY: f64 = 0.2;

/// Each program's group, under the links that have been made so far.
struct Groups(Vec<usize>);

impl Groups {
    /// Gives whether the two were apart until now.
    fn link(&mut self, programs: [usize; 2]) -> bool {
        let [kept, dropped] = programs.map(|side| self.0[side]);
        if kept != dropped {
            self.0
                .iter_mut()
                .filter(|group| **group == dropped)
                .for_each(|group| *group = kept);
        }
        kept != dropped
    }
}

/// The places of the pairs to show side by side, among those of `count` programs.
pub(super) fn shown(pairs: &[SimilarPair], count: usize) -> HashSet<usize> {
    let is_alike = |place: &usize| pairs[*place].similarity >= LEAST_SHOWN_SIMILARITY;
    let outputs = |place: &usize| pairs[*place].same_wrong_outputs.len();
    // One wrong output in common, with nothing else, is too often chance.
    let telling = (0..pairs.len()).filter(|place| outputs(place) > usize::from(!is_alike(place)));
    let by_outputs = telling
        .sorted_by_key(|place| Reverse(outputs(place)))
        .collect();
    let mut shown = HashSet::new();
    for candidates in [
        by_outputs,
        Vec::from_iter((0..pairs.len()).filter(is_alike)),
    ] {
        let (mut groups, mut times) = (Groups((0..count).collect()), vec![0; count]);
        // A large cluster has too many pairs, so it gets little more than those that link it together.
        let adds_something = |place: &usize| {
            let sides = pairs[*place].programs;
            let is_shown =
                groups.link(sides) || sides.iter().all(|&side| times[side] < ENOUGH_PAIRS_EACH);
            sides
                .iter()
                .for_each(|&side| times[side] += usize::from(is_shown));
            is_shown
        };
        shown.extend(
            candidates
                .into_iter()
                .filter(adds_something)
                .take(MOST_SHOWN),
        );
    }
    shown
}

pub(super) fn clusters(pairs: &[SimilarPair], count: usize) -> Vec<Vec<usize>> {
    let mut groups = Groups((0..count).collect());
    for pair in pairs
        .iter()
        .take_while(|pair| pair.similarity >= Similarity::CLOSE)
    {
        groups.link(pair.programs);
    }
    let members = (0..count)
        .into_group_map_by(|&program| groups.0[program])
        .into_values();
    members
        .filter(|group| group.len() > 2)
        .sorted_by_key(|group| (Reverse(group.len()), group[0]))
        .collect()
}
