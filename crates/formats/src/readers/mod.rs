//! The readers, and the table that chooses among them.

mod cms;
pub(crate) mod course;
mod dmoj;
mod icpc;
mod new_cases;
pub(crate) mod package;
pub(crate) mod plain;
mod polygon;
pub(crate) mod unsupported;
mod values;

use std::path::Path;

use grader_model::{Example, KnownSolutions, Problem};

pub use self::new_cases::{CasePaths, NewCases};
use self::package::Format;
use crate::error::{ProblemError, Result};
use crate::settings::scores;
use crate::submissions;

/// The package formats, in the order in which they are tried. Any other folder is a plain one.
const FORMATS: [&dyn Format; 4] = [&icpc::Icpc, &polygon::Polygon, &cms::Cms, &dmoj::Dmoj];

/// The format of the package whose top is `folder`, if it is one.
pub(crate) fn format_at(folder: &Path) -> Option<&'static dyn Format> {
    FORMATS.into_iter().find(|format| format.recognises(folder))
}

/// The format that a problem was read from, or `None` for a plain folder.
pub(crate) fn format_of(problem: &Problem) -> Option<&'static dyn Format> {
    let name = problem.package.as_ref()?.format;
    (FORMATS.into_iter()).find(|format| format.names().contains(&name))
}

/// Reads the solutions that come with a problem, and what each must get.
pub fn known_solutions(problem: &Problem) -> Result<KnownSolutions> {
    match format_of(problem) {
        Some(format) => format.known_solutions(problem),
        None => submissions::plain(problem),
    }
    .map(|known| scores::require(problem, known))
    .map_err(|error| error.for_problem(problem))
}

/// Reads the examples that test a package's validators, and adds their rules to the problem's.
pub fn validator_examples(problem: &mut Problem) -> Result<Vec<Example>> {
    let Some(format) = format_of(problem) else {
        return Ok(Vec::new());
    };
    (format.validator_examples(problem)).map_err(|error| error.for_problem(problem))
}

/// Chooses where new cases go: `into` a folder under the cases' root, if that is given. Otherwise
/// they join the cases if those are all in one folder, or else get a folder called `default`.
pub fn new_cases(problem: &Problem, into: Option<&Path>, default: &str) -> Result<NewCases> {
    if let Some(zip) = &problem.zipped {
        return Err(ProblemError::AddingToZip(zip.clone()));
    }
    match format_of(problem) {
        Some(format) => format.new_cases(problem, into),
        None => plain::new_cases(problem, into, default),
    }
}
