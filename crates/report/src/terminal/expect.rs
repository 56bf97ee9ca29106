//! What `expect` found and did.

use std::collections::BTreeMap;

use grader_engine::{AnswerStatus, FailedCase};
use grader_model::{Audience, Expected, FileSet, Verdict, counted, escape_control};
use oj_sandbox::Bytes;

use super::failure::{details, explanation, stale_message};
use super::{BAD, BOLD, DIM, GOOD, WARNING, padded, style_of};

/// How many answers are shown in detail.
const DETAILED: usize = 5;

/// Takes each case's answer as it is settled, and sums them up at the end.
#[derive(Default)]
pub struct AnswerLog {
    counts: BTreeMap<&'static str, usize>,
    details: Vec<String>,
    /// How many answers have details, shown or not.
    with_details: usize,
}

impl AnswerLog {
    /// The logs of many problems as one.
    pub fn of_all(logs: Vec<Self>) -> Self {
        let mut whole = Self::default();
        for log in logs {
            log.counts
                .into_iter()
                .for_each(|(label, count)| *whole.counts.entry(label).or_default() += count);
            whole.details.extend(log.details);
            whole.with_details += log.with_details;
        }
        whole.details.truncate(DETAILED);
        whole
    }

    /// Gives the answer's line, unless there is nothing to say.
    pub fn record(
        &mut self,
        name: &str,
        status: &AnswerStatus,
        name_width: usize,
        width: usize,
    ) -> Option<String> {
        let ours = style_of(Verdict::JudgeError);
        let (style, label) = match status {
            AnswerStatus::Current => (DIM, "current"),
            AnswerStatus::Skipped => (DIM, "skipped"),
            AnswerStatus::Written(..) => (GOOD, "written"),
            AnswerStatus::Updated(_) => (GOOD, "updated"),
            AnswerStatus::Missing => (WARNING, "missing"),
            AnswerStatus::Stale(_) => (BAD, "stale"),
            AnswerStatus::Failed(_)
            | AnswerStatus::Unwritable(_)
            | AnswerStatus::Linked(_)
            | AnswerStatus::Handwritten(_) => (ours, "failed"),
        };
        *self.counts.entry(label).or_default() += 1;
        let message = match status {
            AnswerStatus::Current | AnswerStatus::Skipped => return None,
            AnswerStatus::Written(size, expected) => match other_parts(expected) {
                // An empty answer is legal, but more often the reference writes to a file of its own.
                parts if parts.is_empty() && *size == Bytes(0) => {
                    "empty: the reference gave no output".into()
                }
                parts => parts.join(", "),
            },
            AnswerStatus::Missing => String::new(),
            AnswerStatus::Linked(other) => format!(
                "its stale answer is linked to that of {other}, whose input differs; put a copy in place of the link"
            ),
            AnswerStatus::Handwritten(mode) => format!(
                "the reference fails its answer, which is never replaced under `{mode}`; mend it, or delete it and run `grader expect`"
            ),
            AnswerStatus::Unwritable(error) => error.to_string(),
            AnswerStatus::Stale(failure)
            | AnswerStatus::Updated(failure)
            | AnswerStatus::Failed(failure) => {
                let FailedCase { case, result } = &**failure;
                let message = result.message(Audience::Judge).unwrap_or_default();
                self.with_details += usize::from(result.evidence.is_some());
                if result.evidence.is_some() && self.details.len() < DETAILED {
                    let heading = match result.verdict {
                        Verdict::JudgeError => message.clone(),
                        _ => stale_message(result),
                    };
                    let body = explanation(case, None, result, Audience::Judge, width);
                    let block = details((style, label), name, Some(&heading), &body, width);
                    self.details.push(block);
                }
                message
            }
        };
        let (name, message) = (padded(name, name_width), escape_control(&message));
        let line = format!("{style}{label:<7}{style:#} {name}  {message}");
        Some(line.trim_end().into())
    }

    /// The details of the first few answers, the counts, and what to run next.
    pub fn summary(&self) -> String {
        let mut text = String::from_iter(self.details.iter().map(|details| format!("\n{details}")));
        if let more @ 1.. = self.with_details - self.details.len() {
            text += &format!(
                "\n{DIM}… and {more} more not shown in detail; --filter shows any one{DIM:#}\n"
            );
        }
        let has_no_line = |label: &&str| matches!(*label, "current" | "skipped");
        if !self.counts.keys().all(has_no_line) {
            text.push('\n');
        }
        let count = |(label, count)| format!("{count} {label}");
        let counts = Vec::from_iter(self.counts.iter().map(count)).join(", ");
        let answers = counted(self.counts.values().sum(), "answer");
        text += &format!("{BOLD}{answers}:{BOLD:#} {counts}\n");
        for (label, advice) in [
            ("missing", "`grader expect` writes the missing ones"),
            ("stale", "--update replaces the stale ones"),
        ] {
            if self.counts.contains_key(label) {
                text += &format!("{DIM}{advice}{DIM:#}\n");
            }
        }
        text
    }
}

/// What a case expects besides standard output.
fn other_parts(expected: &Expected) -> Vec<String> {
    let code = expected.exit.code().filter(|&code| code != 0);
    let mut parts = Vec::from_iter(code.map(|code| format!("exit code {code}")));
    parts.extend(expected.stderr.iter().map(|_| "standard error".into()));
    if let FileSet::Listed(files) = &expected.files {
        parts.push(match &files[..] {
            [(name, _)] => name.display().to_string(),
            files => counted(files.len(), "file"),
        });
    }
    parts
}
