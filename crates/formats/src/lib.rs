//! Reads a problem from a folder of cases, a zip or a package.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.
//!
//! Each module imports only from those below it:
//!
//! | Module | Job |
//! | --- | --- |
//! | `kit` | The part of a problem that students may have |
//! | `load` | [`load_problem`]: finds the problem, reads it, then applies problem.toml and the flags |
//! | `filter` | `--filter` |
//! | `readers` | One reader for plain folders, and one for each package format |
//! | `unit` | The teacher's unit tests: their files, the list of tests, and what is hidden |
//! | `submissions` | The known solutions in `submissions/` |
//! | `settings` | problem.toml, and the flags that replace its settings |
//! | `archive` | Unpacking a problem's zip |
//! | `scan` | File names, folder listings, and settings files as text or YAML |
//! | `error` | Why a problem can't be loaded |
//!
//! To add a package format, implement `readers::package::Format`, list it in `readers::FORMATS`,
//! add the file that marks it to `scan::kinds::PROBLEM_FILES` or `scan::markers`, and remove its entry, if it has
//! one, from `readers::unsupported`.

mod answers;
mod archive;
mod error;
mod filter;
mod kit;
mod load;
mod readers;
mod scan;
mod settings;
mod submissions;
#[cfg(test)]
mod tests;
mod unit;

pub use crate::answers::{WriteError, write_answers};
pub use error::{FormatMarker, ProblemError};
pub use filter::select_cases;
pub use kit::{KNOWN_SOLUTIONS, Kit, KitError, KitPrograms, check_kit, place_in_kit};
pub use load::{
    FoundProblem, LoadOptions, SharedFolderPart, find_problems, load_problem, settings_alone,
    whole_problem,
};
pub use readers::{CasePaths, NewCases, known_solutions, new_cases, validator_examples};
pub use settings::JudgingFlags;
