//! What the page says of failed runs. A class fails in the same few ways, so each is stored once.

use std::collections::HashMap;
use std::sync::Arc;

use grader_model::{Audience, CaseResult, Evidence, Hint};
use serde::Serialize;

use super::texts::{TextId, Texts, escape_multiline};
use crate::diff::panes;
use crate::terminal::{PlainEvidence, compared_part};

/// The default says nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Finding {
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<TextId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hints: Option<TextId>,
    /// The name of what the panes show, such as "output".
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<TextId>,
    /// A pane, if the case's own answer won't do.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<TextId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<TextId>,
    /// What the panes don't show: a transcript, a checker's ruling, or a diff that version 1 drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<TextId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<TextId>,
    /// The student's allowance had no room for some of the above.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trimmed: bool,
}

/// A finding's `expected`, `actual`, `diff` and `stderr`, before they are stored.
type Drawn = [Option<String>; 4];

pub(super) struct Findings {
    table: Vec<Finding>,
    places: HashMap<Finding, usize>,
    /// Evidence that has been drawn, by its address, since a class shares most of it.
    drawn: HashMap<*const Evidence, Drawn>,
}

impl Findings {
    pub(super) fn new() -> Self {
        Self {
            table: vec![Finding::default()],
            places: HashMap::from([(Finding::default(), 0)]),
            drawn: HashMap::new(),
        }
    }

    /// Gives a result's place in the table. Once `texts` have grown to `full_at` bytes, only the details
    /// that are there already are kept.
    pub(super) fn add(&mut self, result: &CaseResult, texts: &mut Texts, full_at: usize) -> usize {
        if !result.verdict.is_failure() {
            return 0;
        }
        let drawn = match (&result.evidence, &result.comment) {
            (Some(evidence), None) if Arc::strong_count(evidence) > 1 => {
                let drawn = self.drawn.entry(Arc::as_ptr(evidence));
                drawn.or_insert_with(|| draw(result)).clone()
            }
            _ => draw(result),
        };
        let (has_room, mut trimmed) = (texts.bytes() < full_at, false);
        let [expected, actual, diff, stderr] = drawn.map(|text| {
            let id = if has_room {
                Some(texts.add(text?))
            } else {
                texts.find(&text?)
            };
            trimmed |= id.is_none();
            id
        });
        let hints = Vec::from_iter(result.hints.iter().map(Hint::to_string)).join("\n");
        let [message, hints, part] = [
            result.message(Audience::Judge),
            Some(hints).filter(|it| !it.is_empty()),
            actual.map(|_| compared_part(result)),
        ]
        .map(|text| Some(texts.add(escape_multiline(&text?).into_owned())));
        let finding = Finding {
            message,
            hints,
            part,
            expected,
            actual,
            diff,
            stderr,
            trimmed,
        };
        *self.places.entry(finding).or_insert_with(|| {
            self.table.push(finding);
            self.table.len() - 1
        })
    }

    pub(super) fn into_table(self) -> Vec<Finding> {
        self.table
    }
}

fn draw(result: &CaseResult) -> Drawn {
    let Some(mut rest) = result.evidence.as_deref().cloned() else {
        return Drawn::default();
    };
    let [expected, actual] = match (rest.mismatch.take(), rest.unjudged.take()) {
        (Some(mismatch), _) => panes::of_mismatch(&mismatch).map(Some),
        (None, Some(unjudged)) => {
            [unjudged.answer, Some(unjudged.output)].map(|it| it.as_ref().map(panes::of_sample))
        }
        (None, None) => [
            rest.answer.take().filter(|it| it.size > 0),
            rest.output.take(),
        ]
        .map(|it| it.as_ref().map(panes::of_sample)),
    };
    let rest = CaseResult {
        evidence: Some(Arc::new(rest)),
        ..result.clone()
    };
    let PlainEvidence { diff, stderr } = PlainEvidence::of(&rest, Audience::Judge);
    [expected, actual, diff, stderr]
}
