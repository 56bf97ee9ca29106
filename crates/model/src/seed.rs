//! The number that a generator makes an input from.

use std::ffi::OsString;
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const PLACEHOLDER: &[u8] = b"{seed}";

/// A seed is below 2^31, so that it fits an `int` in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seed(u32);

impl Seed {
    pub const FIRST: Self = Self(1);
    const END: u32 = 1 << 31;

    /// The seed `steps` after this one, unless the seeds run out first.
    pub fn plus(self, steps: usize) -> Option<Self> {
        let seed = self.0.checked_add(steps.try_into().ok()?)?;
        (seed < Self::END).then_some(Self(seed))
    }

    /// Puts the seed wherever the arguments say `{seed}`, or else after them.
    pub fn add_to_args(self, args: &mut Vec<OsString>) {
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
        if !is_placed {
            args.push(seed.into());
        }
    }
}

impl From<Seed> for u64 {
    fn from(seed: Seed) -> Self {
        seed.0.into()
    }
}

impl Default for Seed {
    fn default() -> Self {
        Self::FIRST
    }
}

#[derive(Debug, thiserror::Error)]
#[error("give a whole number from 0 to {}", Seed::END - 1)]
pub struct BadSeed;

impl FromStr for Seed {
    type Err = BadSeed;

    fn from_str(text: &str) -> Result<Self, BadSeed> {
        let seed = text.parse().ok().and_then(|seed| Self(seed).plus(0));
        seed.ok_or(BadSeed)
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
            Seed(7).add_to_args(&mut args);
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
