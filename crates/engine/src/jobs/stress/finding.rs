//! What a search comes back with.

use grader_model::{CaseResult, Cause, Limits, Seed, Verdict};

use super::slowest::Slowest;
use crate::jobs::tools::ToolFailure;

/// A TLE below this multiple of the time limit only just missed it. A run that had to be killed is above.
const NARROW_MISS: f64 = 1.2;

#[derive(Default)]
pub struct StressResult {
    /// How many seeds were tried.
    pub runs: usize,
    /// How many different inputs those seeds gave the program.
    pub distinct_inputs: usize,
    /// Whether the larger inputs were left out, since the reference went over a limit on one.
    pub outgrew_reference: bool,
    pub slowest: Option<Slowest>,
    /// The smallest failure seen.
    pub finding: Option<Finding>,
    /// Our own failure. It ends the search, but a finding made before it stands.
    pub tool_failure: Option<Box<ToolFailure>>,
    /// Whether a time budget ran out, so that another call may go further or less far.
    pub timed_out: bool,
    /// Whether the generator gave another input for the same seed.
    pub ignores_seed: bool,
    /// The first failure of the reference or a validator on a shrunk input, which was passed over.
    pub passed_over: Option<Box<ToolFailure>>,
}

/// An input on which the program fails.
#[derive(Clone)]
pub struct Finding {
    /// The seed of the input before it was shrunk. Absent if the input was given.
    pub seed: Option<Seed>,
    pub input: Vec<u8>,
    /// Absent if no reference was run.
    pub expected: Option<Vec<u8>>,
    pub actual: Vec<u8>,
    pub result: CaseResult,
    /// The input's length before it was shrunk.
    pub original_size: usize,
}

/// What two failures share if they are the same failure. Shrinking keeps to one kind.
#[derive(PartialEq)]
pub(super) struct FailureKind {
    verdict: Verdict,
    /// The signal, exit code or exception.
    crash: Option<Box<Cause>>,
    /// Without this, a clear TLE would be shrunk until it failed only now and then.
    is_narrow_miss: bool,
}

impl Finding {
    pub(super) fn kind(&self, limits: Limits) -> FailureKind {
        let (verdict, usage) = (self.result.verdict, self.result.usage);
        let narrow = limits.time..limits.time.mul_f64(NARROW_MISS);
        FailureKind {
            verdict,
            crash: (verdict == Verdict::RuntimeError)
                .then(|| self.result.cause.clone())
                .flatten(),
            is_narrow_miss: verdict == Verdict::TimeLimit
                && usage.is_some_and(|usage| narrow.contains(&usage.cpu)),
        }
    }
}
