//! Which students a shard grades.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MOST_SHARDS: u32 = 10_000;

/// The Kth of N, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Share {
    count: u32,
    number: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("write K/N, such as 2/8, with K from 1 to N and N at most {MOST_SHARDS}")]
pub(crate) struct BadShare;

impl Share {
    /// It goes by the id alone, so no one moves when the class changes. Shards from different
    /// releases are merged, so the rule must never change.
    pub(crate) fn holds(self, student: &str) -> bool {
        let hash = blake3::hash(student.as_bytes());
        let start = hash.as_bytes().first_chunk().expect("a hash has 32 bytes");
        u64::from_le_bytes(*start) % u64::from(self.count) == u64::from(self.number - 1)
    }

    pub(super) fn count(self) -> u32 {
        self.count
    }

    /// This share and the others that make up the class with it.
    pub(super) fn all(self) -> impl Iterator<Item = Self> {
        (1..=self.count).map(move |number| Self { number, ..self })
    }
}

impl FromStr for Share {
    type Err = BadShare;

    fn from_str(text: &str) -> Result<Self, BadShare> {
        let (number, count) = text.split_once('/').ok_or(BadShare)?;
        match [number, count].map(|part| part.trim().parse()) {
            [Ok(number @ 1..), Ok(count @ ..=MOST_SHARDS)] if number <= count => {
                Ok(Self { count, number })
            }
            _ => Err(BadShare),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Share {
    type Error = BadShare;

    fn try_from(text: String) -> Result<Self, BadShare> {
        text.parse()
    }
}

impl From<Share> for String {
    fn from(share: Share) -> Self {
        share.to_string()
    }
}

/// Such as "shard 2/9", or "shards 1/9, 4/9 to 7/9". `shares` are in order.
pub(super) fn named(shares: &[Share]) -> String {
    let runs = shares.chunk_by(|a, b| (a.count, a.number + 1) == (b.count, b.number));
    let runs = runs.map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => Vec::from_iter(run.iter().map(Share::to_string)).join(", "),
    });
    let noun = if shares.len() == 1 { "shard" } else { "shards" };
    format!("{noun} {}", Vec::from_iter(runs).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(text: &str) -> Share {
        text.parse().unwrap()
    }

    #[test]
    fn only_k_from_one_to_n_is_a_share() {
        assert_eq!(share("03/12").to_string(), "3/12");
        for text in [
            "", "2", "0/3", "4/3", "1/0", "-1/3", "1/2/3", "a/b", "1/10001", "1.0/2",
        ] {
            assert!(text.parse::<Share>().is_err(), "{text}");
        }
    }

    #[test]
    fn everyone_is_in_one_share_and_shares_are_about_even() {
        let ids = Vec::from_iter((0..2000).map(|n| format!("2026{n:04}")));
        for id in &ids {
            assert_eq!(share("1/8").all().filter(|s| s.holds(id)).count(), 1);
        }
        for share in share("1/8").all() {
            let size = ids.iter().filter(|id| share.holds(id)).count();
            assert!((200..300).contains(&size), "{share} has {size}");
        }
    }

    #[test]
    fn runs_of_shards_are_named_by_their_ends() {
        let shares = ["1/9", "2/9", "4/9", "5/9", "6/9", "9/9"].map(share);
        assert_eq!(named(&shares), "shards 1/9, 2/9, 4/9 to 6/9, 9/9");
        assert_eq!(named(&shares[..1]), "shard 1/9");
    }
}
