//! similarity.json.

use std::io::{self, Write};

use grader_model::{Region, SimilarPair, Similarity};
use serde::Serialize;

/// The submissions of a class that are most alike.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct SimilarityJson<'a> {
    /// Always "similarity".
    kind: &'static str,
    schema: u32,
    /// The most similar come first. A pair that isn't listed has nothing in common, or isn't among the best 100,000.
    pairs: Vec<PairJson<'a>>,
    /// The ids of three or more submissions that are linked by similarities of 0.7 or more.
    clusters: Vec<Vec<&'a str>>,
    notices: &'a [String],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PairJson<'a> {
    a: &'a str,
    /// The id of an earlier class's submission starts with `earlier/`.
    b: &'a str,
    /// From 0 to 1.
    similarity: f64,
    /// The code that matches, for the pairs that the page shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    regions: Option<Vec<MatchJson<'a>>>,
    /// The cases on which both give one wrong output that few others give.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_wrong_outputs: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MatchJson<'a> {
    a: RegionJson<'a>,
    b: RegionJson<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RegionJson<'a> {
    file: &'a str,
    first_line: usize,
    last_line: usize,
}

pub fn write(found: &Similarity, out: &mut dyn Write) -> io::Result<()> {
    let id = |program: &usize| found.programs[*program].id.as_str();
    let json = SimilarityJson {
        kind: "similarity",
        schema: 1,
        pairs: found
            .pairs
            .iter()
            .map(|pair| PairJson::of(found, pair))
            .collect(),
        clusters: found
            .clusters
            .iter()
            .map(|cluster| cluster.iter().map(id).collect())
            .collect(),
        notices: &found.notices,
    };
    super::write_value(&json, true, out)
}

impl<'a> PairJson<'a> {
    fn of(found: &'a Similarity, pair: &'a SimilarPair) -> Self {
        let programs = pair.programs.map(|side| &found.programs[side]);
        let region = |side: usize, region: &Region| RegionJson {
            file: &programs[side].files[region.file].0,
            first_line: *region.lines.start(),
            last_line: *region.lines.end(),
        };
        let cases = Vec::from_iter(
            pair.same_wrong_outputs
                .iter()
                .map(|output| output.case.as_str()),
        );
        Self {
            a: &programs[0].id,
            b: &programs[1].id,
            similarity: pair.similarity,
            regions: pair.regions.as_ref().map(|all| {
                all.iter()
                    .map(|[a, b]| MatchJson {
                        a: region(0, a),
                        b: region(1, b),
                    })
                    .collect()
            }),
            same_wrong_outputs: (!cases.is_empty()).then_some(cases),
        }
    }
}
