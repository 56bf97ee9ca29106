//! Groups and points. A batch earns what its worst case does, and a failed case that is worth nothing
//! stops all that follows.

use grader_model::tree::{Aggregate, Branch, CaseScoring, PassRule, ReportedScore, Tree};
use grader_model::{Group, Problem};

use super::listing::Entry;
use crate::error::Result;
use crate::readers::values::unsupported;

const MAX_GROUPS: usize = 1000;

/// Puts the problem's cases into groups: one for each batch, and one for each run of lone cases.
pub(super) fn tree(problem: &mut Problem, entries: &[Entry]) -> Result<Tree> {
    let are_alike = |a: &Entry, b: &Entry| {
        a.batch.or(b.batch).is_none() && (a.points == 0.0) == (b.points == 0.0)
    };
    let runs = Vec::from_iter(entries.chunk_by(are_alike));
    if let Some(extra) = runs.get(MAX_GROUPS) {
        return Err(extra[0].node.error(format!(
            "there are over {MAX_GROUPS} batches and runs of lone cases; join some of them"
        )));
    }
    let (mut tree, mut top) = (
        Tree::new(problem.cases.len()),
        Branch::new("", Aggregate::Sum),
    );
    top.passes = PassRule::Always;
    let (mut cases, mut last_gate, mut batches) = (
        problem.cases.iter_mut().peekable(),
        None,
        Vec::<usize>::new(),
    );
    for (group, run) in runs.iter().enumerate() {
        let (first, number) = (&run[0], cases.peek().map_or(0, |case| case.index + 1));
        let mut branch = match (first.batch, run.len()) {
            (Some(batch), _) => Branch::new(&format!("batch{batch}"), Aggregate::Min),
            _ if runs.len() == 1 => Branch::new("cases", Aggregate::Sum),
            (None, 1) => Branch::new(&format!("case{number}"), Aggregate::Sum),
            (None, count) => Branch::new(
                &format!("cases{number}-{}", number + count - 1),
                Aggregate::Sum,
            ),
        };
        branch
            .requires
            .extend(first.dependencies.iter().map(|&batch| batches[batch - 1]));
        let gate = last_gate.filter(|gate| !branch.requires.contains(gate));
        branch.requires.extend(gate);
        if first.points == 0.0 {
            if !first.dependencies.is_empty() {
                return Err(unsupported(
                    first.node,
                    "a batch of 0 points with `dependencies`",
                    "remove them, or give it points",
                ));
            }
            last_gate = Some(group);
        }
        batches.extend(first.batch.map(|_| group));
        for entry in *run {
            for case in cases.by_ref().take(entry.cases.len()) {
                case.group = Some(group);
                let scoring = CaseScoring::new(entry.points, ReportedScore::UpToFull);
                branch.items.push(tree.add_case(case.index, scoring));
            }
        }
        // DMOJ shows no case's input or answer.
        problem.groups.push(Group {
            hidden: true,
            ..Group::named(&branch.name)
        });
        top.items.push(tree.add(branch));
    }
    tree.add(top);
    Ok(tree)
}
