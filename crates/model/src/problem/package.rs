//! What a foreign package says, beyond what any problem may.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use oj_sandbox::Bytes;

use super::{IncludedFile, LimitSettings, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    /// The format's name. Only the crate that reads formats may make a decision by it.
    pub format: &'static str,
    /// The folder whose subfolders hold the known solutions, which are built by the package's rules.
    pub solutions_folder: Option<PathBuf>,
    /// Whether `include/default` serves the languages that have no folder of their own.
    pub has_default_includes: bool,
    /// Whether a `.py` file with no `#!` line may be Python 2.
    pub may_be_python2: bool,
    /// Whether it is a judge error if a checker rejects an output and also scores it.
    pub forbids_scoring_a_failure: bool,
    /// Whether checkers find the submitted files in their working folder.
    pub checkers_see_submission: bool,
    /// Whether `generate` and `stress --save` can add cases.
    pub takes_new_cases: bool,
    /// The absolute `include/`, whose folder for a language is copied over every submission.
    pub includes: Option<PathBuf>,
    /// What `{{name}}` stands for in the package's programs.
    pub constants: BTreeMap<String, String>,
    /// How the time limit follows from the known solutions' times, whether or not one is stated.
    pub margins: Option<TimeMargins>,
}

/// What a problem asks of a submission, and adds to it, before it is run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubmissionRules {
    /// The only languages allowed, by the format's codes.
    pub languages: Option<Vec<String>>,
    /// The limit on the total size of a submission's files.
    pub code_limit: Option<Bytes>,
    pub build_limits: LimitSettings,
    /// The one language that submissions are built as, by the grader's name for it.
    pub language: Option<String>,
    pub include: Vec<IncludedFile>,
    /// The file to start from, which is an included one or else the student's.
    pub entry: Option<PathBuf>,
    /// The files that must be handed in.
    pub require: Vec<PathBuf>,
    /// Whether what is handed in is each case's output, and not a program.
    pub is_output_only: bool,
    /// Further arguments for the built-in C and C++ compilers.
    pub compiler_flags: Vec<String>,
    /// A header that each of the submission's C and C++ sources is made to include first.
    pub forced_header: Option<String>,
    /// The name, less its extension, by which a driver imports a submission of one file.
    pub module_name: Option<String>,
    /// Whether standard output is made unbuffered while the program talks to an interactor.
    pub is_unbuffered: bool,
    /// Whether an interactor's two named pipes are given as arguments, and not as standard streams.
    pub takes_pipe_names: bool,
    /// Names in the working folder, each with the device that it links to, such as /dev/stdin.
    pub device_links: Vec<(String, PathBuf)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeMargins {
    /// The limit is at least this many times the slowest run that may not time out.
    pub right_to_limit: f64,
    /// A solution that must time out takes at least this many times the limit.
    pub limit_to_slow: f64,
    /// An inferred limit is a multiple of this.
    pub resolution: Duration,
}

impl Problem {
    pub fn time_margins(&self) -> Option<TimeMargins> {
        self.package.as_ref()?.margins
    }
}

impl TimeMargins {
    /// The least limit that leaves room for a run of this length.
    pub fn limit_for(self, slowest: Duration) -> Duration {
        // A product that is a whole number of steps must not go up for floating-point error.
        let steps = slowest.div_duration_f64(self.resolution) * self.right_to_limit - 1e-9;
        self.resolution.saturating_mul(steps.ceil().max(1.0) as u32)
    }
}
