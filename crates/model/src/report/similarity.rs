//! Which submissions of a class are most alike. None of this bears on a mark.

use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Similarity {
    pub programs: Vec<ComparedProgram>,
    /// The most similar come first.
    pub pairs: Vec<SimilarPair>,
    /// Three or more programs that closely similar pairs link together, the largest group first.
    pub clusters: Vec<Vec<usize>>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ComparedProgram {
    /// The student's id. That of an earlier class's submission starts with its folder and a slash.
    pub id: String,
    pub name: Option<String>,
    /// The name and text of each source. They are kept only if a pair has regions in them.
    pub files: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimilarPair {
    /// Indices into the programs.
    pub programs: [usize; 2],
    /// From 0 to 1.
    pub similarity: f64,
    /// The stretches of code that match. Only the pairs that are shown side by side have these.
    pub regions: Option<Vec<[Region; 2]>>,
    pub same_wrong_outputs: Vec<RareOutput>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// An index into the program's files.
    pub file: usize,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
}

/// A wrong output that few students gave.
#[derive(Clone, Debug, PartialEq)]
pub struct RareOutput {
    pub case: String,
    pub message: String,
    /// How many gave it, the pair included.
    pub students: usize,
}

impl Similarity {
    /// Pairs that are at least this similar link programs into a cluster.
    pub const CLOSE: f64 = 0.7;

    /// The pairs that are worth a look, each with its regions.
    pub fn shown_pairs(&self) -> impl Iterator<Item = (&SimilarPair, &[[Region; 2]])> {
        self.pairs
            .iter()
            .filter_map(|pair| Some((pair, pair.regions.as_deref()?)))
    }
}
