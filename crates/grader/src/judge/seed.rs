//! The number that a generator makes an input from.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const PLACEHOLDER: &[u8] = b"{seed}";

/// Below 2^31, so that it fits an `int` in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Seed(u32);

impl Seed {
    pub(crate) const FIRST: Self = Self(1);
    const END: u32 = 1 << 31;

    /// The seed `steps` after this one, unless the seeds run out first.
    pub(crate) fn plus(self, steps: usize) -> Option<Self> {
        let seed = self.0.checked_add(steps.try_into().ok()?)?;
        (seed < Self::END).then_some(Self(seed))
    }

    /// Puts the seed wherever the arguments say `{seed}`, or else after them.
    pub(super) fn pass_in(self, args: &mut Vec<OsString>) {
        let seed = self.to_string();
        let mut is_placed = false;
        for word in args.iter_mut() {
            while let Some(at) = memchr::memmem::find(word.as_bytes(), PLACEHOLDER) {
                let (before, rest) = word.as_bytes().split_at(at);
                let parts = [before, seed.as_bytes(), &rest[PLACEHOLDER.len()..]];
                *word = OsString::from_vec(parts.concat());
                is_placed = true;
            }
        }
        args.extend((!is_placed).then(|| OsStr::new(&seed).into()));
    }
}

impl Default for Seed {
    fn default() -> Self {
        Self::FIRST
    }
}

impl FromStr for Seed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seed = text.parse().ok().and_then(|seed| Self(seed).plus(0));
        seed.ok_or_else(|| format!("give a whole number from 0 to {}", Self::END - 1))
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_goes_where_it_is_asked_for_or_else_last() {
        let passed = |words: &[&str]| {
            let mut args = words.iter().map(OsString::from).collect();
            Seed(7).pass_in(&mut args);
            args
        };
        assert_eq!(passed(&["-s={seed},{seed}", "x"]), ["-s=7,7", "x"]);
        assert_eq!(passed(&["x"]), ["x", "7"]);
    }

    #[test]
    fn seeds_end_below_two_to_the_thirty_first() {
        let last: Seed = "2147483647".parse().unwrap();
        assert_eq!(last.plus(1), None);
        assert!("2147483648".parse::<Seed>().is_err());
    }
}
