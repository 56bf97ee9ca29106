//! The limits that a program is judged by.

use std::time::Duration;

use oj_sandbox::Bytes;
use serde::{Deserialize, Serialize};

use crate::problem::LimitSettings;

const TIME: Duration = Duration::from_secs(2);
const MEMORY: Bytes = Bytes::mib(512);
const OUTPUT: Bytes = Bytes::mib(64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// CPU time.
    #[serde(rename = "time_us", with = "crate::encoding::microseconds")]
    pub time: Duration,
    pub memory: Bytes,
    /// The output limit is absent if it follows the answer's size.
    pub output: Option<Bytes>,
}

impl Default for Limits {
    fn default() -> Self {
        Self::resolve(&[])
    }
}

impl Limits {
    /// Takes each limit from the first of `settings` that has it, or else the default.
    pub fn resolve(settings: &[LimitSettings]) -> Self {
        let all = || settings.iter();
        Self {
            time: all().find_map(|each| each.time).unwrap_or(TIME),
            memory: all().find_map(|each| each.memory).unwrap_or(MEMORY),
            output: all().find_map(|each| each.output),
        }
    }

    /// The more generous of each pair of limits.
    pub fn max(self, other: Self) -> Self {
        let output = match (self.output, other.output) {
            (Some(set), None) | (None, Some(set)) => Some(set).filter(|&set| set > OUTPUT),
            (own, other) => own.max(other),
        };
        Self {
            time: self.time.max(other.time),
            memory: self.memory.max(other.memory),
            output,
        }
    }

    /// The limits for a debug build, which is slower and keeps guards around its data.
    pub fn for_debugging(self) -> Self {
        Self {
            time: self.time * 5,
            memory: Bytes(self.memory.0 * 2 + MEMORY.0),
            ..self
        }
    }

    pub fn wall(self) -> Duration {
        self.time * 3 + Duration::from_secs(1)
    }

    pub fn output_for(self, answer: Bytes) -> Bytes {
        self.output
            .unwrap_or(OUTPUT.max(Bytes(answer.0.saturating_mul(2))))
    }
}
