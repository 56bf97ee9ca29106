//! The wrong outputs that a few students have in common, and nobody else.

use std::collections::{BTreeMap, HashMap};

use grader_model::{Audience, CaseResult, Cause, Difference, RareOutput, Report, Verdict};
use itertools::Itertools;

/// An output is rare if no more give it than this many, or one in twenty of a larger class.
const FEW_STUDENTS: usize = 3;
const ONE_IN: usize = 20;
/// However large the class, more than this share a misunderstanding.
const MOST_STUDENTS: usize = 10;

/// `places` gives each id's place among the programs.
pub(super) fn by_pair(
    report: &Report,
    places: &HashMap<&str, usize>,
) -> BTreeMap<[usize; 2], Vec<RareOutput>> {
    let mut pairs = BTreeMap::<_, Vec<_>>::new();
    for (index, case) in report.problem.cases.iter().enumerate() {
        let results = report
            .submissions
            .iter()
            .filter_map(|each| Some((*places.get(&*each.id)?, &each.cases[index])));
        let class = results
            .clone()
            .filter(|(_, result)| result.usage.is_some())
            .count();
        let most = (class / ONE_IN)
            .clamp(FEW_STUDENTS, MOST_STUDENTS)
            .min(class / 2);
        let groups = results
            .filter_map(|(place, result)| Some((wrong_output(result)?, (place, result))))
            .into_group_map();
        for group in groups.into_values().filter(|group| group.len() <= most) {
            for [(a, result), (b, _)] in group.iter().array_combinations() {
                let message = result.headline(Audience::Judge).unwrap_or_default();
                pairs
                    .entry([*a.min(b), *a.max(b)])
                    .or_default()
                    .push(RareOutput {
                        case: case.name.to_string(),
                        message,
                        students: group.len(),
                    });
            }
        }
    }
    pairs
}

/// All that is known of a wrong output. An empty or unfinished one says nothing of who wrote the program.
fn wrong_output(result: &CaseResult) -> Option<Vec<u8>> {
    let evidence = result
        .evidence
        .as_ref()
        .filter(|_| result.verdict == Verdict::WrongAnswer)?;
    let known = match (result.cause.as_deref(), &evidence.output) {
        (
            Some(Cause::Different {
                difference:
                    Difference::NoOutput | Difference::EndsEarly { .. } | Difference::TooLong,
                ..
            }),
            _,
        ) => return None,
        (Some(Cause::Different { difference, .. }), _) => {
            serde_json::to_vec(&(difference, &evidence.mismatch.as_ref()?.output))
        }
        (_, Some(output)) if !output.bytes.trim_ascii().is_empty() => serde_json::to_vec(output),
        _ => return None,
    };
    known.ok()
}
