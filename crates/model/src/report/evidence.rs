//! What a failed run left behind, in a bounded size.

use oj_sandbox::Captured;
use serde::{Deserialize, Serialize};

use super::mismatch::Mismatch;
use crate::encoding::is_default;

/// What a person needs to understand a failure, besides the case's input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(default, skip_serializing_if = "is_default")]
    pub mismatch: Option<Mismatch>,
    /// The end of standard error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stderr: Sample,
    /// The start of the output that a checker judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<Sample>,
    /// The start of the answer that the checker was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<Sample>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transcript: Option<Transcript>,
    /// The start of the input of the pass that failed, if that wasn't the first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub later_input: Option<Sample>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rendered: Option<Rendered>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unjudged: Option<Unjudged>,
}

/// What a program had printed when it failed for another reason, such as a crash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unjudged {
    pub output: Sample,
    /// The start of the answer, if the input is no case and so has no summary to hold it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<Sample>,
}

/// One end of a text, and the size of the whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    #[serde(with = "crate::encoding::base64")]
    pub bytes: Vec<u8>,
    pub size: u64,
}

/// Both ends of what a program and the interactor, or a terminal, wrote to each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub start: Vec<TranscriptLine>,
    /// The number of lines between `start` and `end`.
    pub omitted: usize,
    pub end: Vec<TranscriptLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptLine {
    pub from: Party,
    #[serde(with = "crate::encoding::base64")]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Program,
    Interactor,
    /// What a case typed on the program's terminal.
    Keyboard,
}

/// Version 1 of saved results and shards kept evidence only as drawn text. New results never have this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    pub diff: Option<String>,
    pub stderr: Option<String>,
    /// Whether `diff` may quote a checker's text for the judges.
    pub is_private: bool,
}

impl Evidence {
    /// The end of standard error, in whichever version it was saved.
    pub fn stderr_text(&self) -> &[u8] {
        let rendered = self.rendered.as_ref().and_then(|old| old.stderr.as_ref());
        rendered.map_or(&self.stderr.bytes, |text| text.as_bytes())
    }
}

impl Sample {
    /// How many bytes are kept of a text.
    pub const KEPT: usize = 4096;

    pub fn whole(bytes: &[u8]) -> Self {
        Self {
            bytes: bytes.into(),
            size: bytes.len() as u64,
        }
    }

    pub fn end_of(stream: &Captured) -> Self {
        let tail = stream.tail();
        Self {
            bytes: tail[tail.len().saturating_sub(Self::KEPT)..].into(),
            size: stream.total(),
        }
    }
}
