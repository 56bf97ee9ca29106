//! The most similar pairs of a class, in a few lines.

use std::fmt::Write;

use grader_model::{Similarity, counted, escape_control, some_of};

use super::{BOLD, DIM};

const LISTED: usize = 10;

pub fn summary(found: &Similarity) -> String {
    let id = |program: &usize| escape_control(&found.programs[*program].id);
    let compared = counted(found.programs.len(), "submission");
    let shown = found.shown_pairs().count();
    if shown == 0 {
        return format!("No two of the {compared} have much code in common.\n");
    }
    let mut text = format!(
        "{BOLD}Most alike{BOLD:#} of {compared}  {DIM}a reason to read both, and no finding of misconduct{DIM:#}\n"
    );
    for (pair, _) in found.shown_pairs().take(LISTED) {
        let [a, b] = pair.programs.each_ref().map(id);
        let _ = write!(
            text,
            "{:>4.0}%  {a} and {b}",
            (pair.similarity * 100.0).floor()
        );
        if !pair.same_wrong_outputs.is_empty() {
            let _ = write!(
                text,
                "  {DIM}the same rare wrong output on {}{DIM:#}",
                counted(pair.same_wrong_outputs.len(), "case")
            );
        }
        text.push('\n');
    }
    if shown > LISTED {
        let _ = writeln!(
            text,
            "       {DIM}and {} more on the page{DIM:#}",
            shown - LISTED
        );
    }
    for cluster in found.clusters.iter().take(LISTED) {
        let _ = writeln!(
            text,
            "A cluster of {}: {}",
            cluster.len(),
            some_of(&Vec::from_iter(cluster.iter().map(id)))
        );
    }
    text
}
