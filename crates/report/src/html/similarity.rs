//! The similar pairs of a class, as page/similar.js reads them.

use std::collections::BTreeMap;

use grader_model::{Region, SimilarPair, Similarity, escape_control};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct SimilarityData<'a> {
    compared: usize,
    /// Only those that a pair or a cluster has.
    programs: BTreeMap<usize, Program>,
    pairs: Vec<Pair>,
    clusters: &'a [Vec<usize>],
    close: f64,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Program {
    id: String,
    name: Option<String>,
    files: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct Pair {
    programs: [usize; 2],
    similarity: f64,
    /// Each side's file, first line and last line.
    regions: Vec<[[usize; 3]; 2]>,
    /// Each case's name, its message, and how many students gave that output.
    outputs: Vec<(String, String, usize)>,
}

impl<'a> SimilarityData<'a> {
    pub(super) fn of(found: &'a Similarity) -> Self {
        let pair = |(pair, regions): (&SimilarPair, &[[Region; 2]])| Pair {
            programs: pair.programs,
            similarity: pair.similarity,
            regions: regions
                .iter()
                .map(|sides| {
                    sides
                        .each_ref()
                        .map(|it| [it.file, *it.lines.start(), *it.lines.end()])
                })
                .collect(),
            outputs: pair
                .same_wrong_outputs
                .iter()
                .map(|it| {
                    (
                        escape_control(&it.case),
                        escape_control(&it.message),
                        it.students,
                    )
                })
                .collect(),
        };
        let pairs = Vec::from_iter(found.shown_pairs().map(pair));
        let program = |&place: &usize| {
            let own = &found.programs[place];
            let files = own
                .files
                .iter()
                .map(|(name, text)| {
                    [
                        escape_control(name),
                        super::texts::escape_multiline(text).into_owned(),
                    ]
                })
                .collect();
            (
                place,
                Program {
                    id: escape_control(&own.id),
                    name: own.name.as_deref().map(escape_control),
                    files,
                },
            )
        };
        let used = std::collections::BTreeSet::from_iter(
            pairs
                .iter()
                .flat_map(|pair| &pair.programs)
                .chain(found.clusters.iter().flatten()),
        );
        Self {
            compared: found.programs.len(),
            programs: used.into_iter().map(program).collect(),
            pairs,
            clusters: &found.clusters,
            close: Similarity::CLOSE,
            notices: found
                .notices
                .iter()
                .map(|notice| escape_control(notice))
                .collect(),
        }
    }
}
