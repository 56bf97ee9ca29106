//! Keeps the start of an output that no verdict rests on, so that a teacher can see how far a program got.

use std::io::{self, Read};

use grader_model::{CaseResult, Sample, Unjudged};

use crate::run::evidence_of;

/// Passes a stream on, and notes its start and its size.
pub(super) struct Sampled<'a> {
    stream: &'a mut dyn Read,
    sample: &'a mut Sample,
}

impl<'a> Sampled<'a> {
    pub(super) fn new(stream: &'a mut dyn Read, sample: &'a mut Sample) -> Self {
        *sample = Sample::default();
        Self { stream, sample }
    }
}

impl Read for Sampled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let room = Sample::KEPT - self.sample.bytes.len();
        self.sample.bytes.extend(&buffer[..count.min(room)]);
        self.sample.size += count as u64;
        Ok(count)
    }
}

/// Adds the output to a failure that doesn't show it yet. `answer` is needed only for an input that is no case.
pub(super) fn keep(
    mut result: CaseResult,
    output: impl FnOnce() -> Sample,
    answer: impl FnOnce() -> Option<Sample>,
) -> CaseResult {
    let mut evidence = result.evidence.iter();
    if evidence.any(|it| it.mismatch.is_none() && it.output.is_none() && it.transcript.is_none()) {
        evidence_of(&mut result).unjudged = Some(Unjudged {
            output: output(),
            answer: answer(),
        });
    }
    result
}
