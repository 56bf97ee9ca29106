//! The similarity of every pair, through an index from each n-gram to the submissions that have it.

use std::cmp::Ordering;

use grader_model::SimilarPair;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::{Code, Gram};

const MOST_PAIRS: usize = 100_000;
/// In a smaller class than this, a few friends could be most of it.
const FEWEST_FOR_A_MAJORITY: usize = 6;
/// A program with less weight than this is too plain for a match to mean much, and scores less.
const LEAST_WEIGHT: f64 = 20.0;
const MOSTLY: f64 = 0.8;

pub(super) struct Index {
    /// The places in `postings` of the n-grams that several submissions have.
    places: FxHashMap<Gram, u32>,
    postings: Vec<Posting>,
    /// Each submission's shared n-grams, as places in order, and the weight of all its n-grams.
    programs: Vec<(Vec<u32>, f64)>,
    /// For each submission, how many n-grams it has, and how many of them most of the class has.
    counts: Vec<(usize, usize)>,
}

struct Posting {
    weight: f64,
    /// In order.
    programs: Box<[u32]>,
}

/// The inverse document frequency, from 1 for an n-gram that only a pair has to 0 for one that most have.
fn weight(having: usize, class: usize) -> f64 {
    if class >= FEWEST_FOR_A_MAJORITY && having * 2 > class {
        return 0.0;
    }
    let rarity = |having: usize| ((class + 2) as f64 / having as f64).ln();
    rarity(having.max(2)) / rarity(2)
}

pub(super) fn most_similar_first(a: &SimilarPair, b: &SimilarPair) -> Ordering {
    b.similarity
        .total_cmp(&a.similarity)
        .then(a.programs.cmp(&b.programs))
}

impl Index {
    pub(super) fn of(codes: &[&Code]) -> Self {
        let sets = Vec::from_par_iter(codes.par_iter().map(|code| code.grams()));
        // Copies of one program count once, or a solution that went round the class would pass for common code.
        let mut seen = rustc_hash::FxHashSet::default();
        let is_first = Vec::from_iter(sets.iter().map(|set| seen.insert(set)));
        let class_sizes = seen
            .into_iter()
            .flat_map(|set| set.iter().map(|gram| gram.language).dedup())
            .counts();
        let mut all = Vec::with_capacity(sets.iter().map(Vec::len).sum());
        for (program, set) in (0u32..).zip(sets) {
            all.extend(set.into_iter().map(|gram| (gram, program)));
        }
        all.par_sort_unstable();
        let mut index = Self {
            places: FxHashMap::default(),
            postings: Vec::new(),
            programs: vec![(Vec::new(), 0.0); codes.len()],
            counts: vec![(0, 0); codes.len()],
        };
        for owners in all.chunk_by(|a, b| a.0 == b.0) {
            let (gram, programs) = (owners[0].0, owners.iter().map(|&(_, program)| program));
            let weight = weight(
                programs
                    .clone()
                    .filter(|&program| is_first[program as usize])
                    .count(),
                class_sizes[&gram.language],
            );
            let place = (owners.len() > 1 && weight > 0.0).then_some(index.postings.len() as u32);
            for program in programs.clone() {
                let (shared, total) = &mut index.programs[program as usize];
                shared.extend(place);
                *total += weight;
                let (all, common) = &mut index.counts[program as usize];
                (*all, *common) = (*all + 1, *common + usize::from(weight == 0.0));
            }
            index.places.extend(place.map(|place| (gram, place)));
            index.postings.extend(place.map(|_| Posting {
                weight,
                programs: programs.collect(),
            }));
        }
        index
    }

    /// Whether so much of a submission is common to the class that little is left to compare.
    pub(super) fn is_mostly_common(&self, program: usize) -> bool {
        let (all, common) = self.counts[program];
        common as f64 > all as f64 * MOSTLY
    }

    /// Whether several submissions have the n-gram, and most don't.
    pub(super) fn is_telling(&self, gram: Gram) -> bool {
        self.places.contains_key(&gram)
    }

    pub(super) fn similarity(&self, programs: [usize; 2]) -> f64 {
        let [a, b] = programs.map(|program| &self.programs[program].0);
        let shared = a.iter().filter(|place| b.binary_search(place).is_ok());
        self.cosine(
            programs,
            shared.fold(0.0, |sum, &place| {
                sum + self.postings[place as usize].weight
            }),
        )
    }

    fn cosine(&self, programs: [usize; 2], shared: f64) -> f64 {
        let [a, b] = programs.map(|program| self.programs[program].1.max(LEAST_WEIGHT));
        (shared / (a * b).sqrt() * 1e4).round() / 1e4
    }

    /// The most similar pairs that have one of the first `current` submissions, in no order.
    pub(super) fn pairs(&self, current: usize) -> Vec<SimilarPair> {
        let with_later = |first: usize| {
            let mut shared = vec![0.0; self.programs.len()];
            for &place in &self.programs[first].0 {
                let Posting { weight, programs } = &self.postings[place as usize];
                for &other in
                    &programs[programs.partition_point(|&other| other as usize <= first)..]
                {
                    shared[other as usize] += weight;
                }
            }
            let pair = |(other, shared)| SimilarPair {
                programs: [first, other],
                similarity: self.cosine([first, other], shared),
                ..SimilarPair::default()
            };
            Vec::from_iter(
                shared
                    .into_iter()
                    .enumerate()
                    .map(pair)
                    .filter(|pair| pair.similarity > 0.0),
            )
        };
        let keep_best = |pairs: &mut Vec<SimilarPair>, slack: usize| {
            if pairs.len() > MOST_PAIRS + slack {
                pairs.select_nth_unstable_by(MOST_PAIRS, most_similar_first);
                pairs.truncate(MOST_PAIRS);
            }
        };
        let join = |mut pairs: Vec<_>, more| {
            pairs.extend(more);
            keep_best(&mut pairs, MOST_PAIRS / 2);
            pairs
        };
        let mut pairs = (0..current)
            .into_par_iter()
            .map(with_later)
            .reduce(Vec::new, join);
        keep_best(&mut pairs, 0);
        pairs
    }
}
