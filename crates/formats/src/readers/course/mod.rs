//! Reads the suites that people keep for another test runner. Their cases then take the same groups,
//! points and problem.toml as a plain folder's.

pub(crate) mod cargo_compete;
mod classroom;
mod gradescope_diff;
mod vpl;

use std::collections::HashMap;

pub(crate) use self::vpl::VplSettings;
use crate::error::Result;
use crate::readers::plain::Discovery;
use crate::scan::listing::Location;
use crate::settings::ProblemToml;

/// What a reader is given.
pub(crate) struct Folder<'a> {
    pub location: &'a Location,

    pub settings: &'a ProblemToml,
    pub allow_no_cases: bool,
}

/// Gives the suite at the folder's root, or `None` if there is none in the reader's format.
type Reader = fn(&Folder) -> Result<Option<Discovery>>;

/// The readers, in the order in which they are tried.
const READERS: &[Reader] = &[
    cargo_compete::read,
    classroom::read,
    gradescope_diff::read,
    vpl::read,
];

pub(crate) fn read(folder: &Folder) -> Result<Option<Discovery>> {
    READERS
        .iter()
        .find_map(|read| read(folder).transpose())
        .transpose()
}

/// A test's name as a case's, which has no slash and is never repeated. `taken` has the last number
/// that was tried after each name.
fn unique_name(stated: &str, taken: &mut HashMap<String, usize>) -> String {
    let plain = stated.replace('/', "-").replace(char::is_control, " ");
    let plain = match plain.trim() {
        "" => "test",
        trimmed => trimmed,
    };
    let mut name = plain.to_owned();
    while taken.contains_key(&name) {
        let number = taken.get_mut(plain).expect("it was tried first");
        *number += 1;
        name = format!("{plain} ({number})");
    }
    taken.insert(name.clone(), 1);
    name
}
