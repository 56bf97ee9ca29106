//! The shapes of list that tend to break programs.

use super::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pattern {
    Random,
    /// Two or three values, many times each.
    Few,
    Equal,
    Lowest,
    Highest,
    /// Large enough that sums overflow, and yet different.
    NearHighest,
    /// Only the bounds, and the values next to them.
    Extremes,
    Rising,
    Falling,
    Alternating,
}

/// One variable's pattern in one run of its loop.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub pattern: Pattern,
    /// Decides the values that recur.
    salt: u64,
}

impl Pattern {
    pub(super) fn any(random: &mut Random) -> Self {
        use Pattern::{
            Alternating, Equal, Extremes, Falling, Few, Highest, Lowest, NearHighest, Rising,
        };
        match random.one_in(2) {
            true => Self::Random,
            false => random.pick(&[
                Few,
                Few,
                Equal,
                Lowest,
                Highest,
                NearHighest,
                Extremes,
                Rising,
                Falling,
                Alternating,
            ]),
        }
    }
}

impl Column {
    pub(super) const RANDOM: Self = Self {
        pattern: Pattern::Random,
        salt: 0,
    };

    pub(super) fn new(pattern: Pattern, random: &mut Random) -> Self {
        Self {
            pattern,
            salt: random.next(),
        }
    }

    /// The value from `low` to `high` for a position among `count`.
    pub(super) fn value(
        self,
        random: &mut Random,
        [low, high]: [i128; 2],
        position: usize,
        count: usize,
    ) -> i128 {
        let recurring =
            |which: usize| Random::new(self.salt.wrapping_add(which as u64)).between(low, high);
        let (width, count) = (high - low + 1, count.max(1) as i128);
        // Where the share of this position starts, if the range is cut into `count` equal ones.
        let start =
            |position: i128| low + width / count * position + width % count * position / count;
        let mut within = |position: i128| random.between(start(position), start(position + 1) - 1);
        let value = match self.pattern {
            Pattern::Rising => within(position as i128),
            Pattern::Falling => within(count - 1 - position as i128),
            Pattern::Random => random.between(low, high),
            Pattern::Few => recurring(random.below(2 + (self.salt % 2) as usize)),
            Pattern::Equal => recurring(0),
            Pattern::Alternating => recurring(position % 2),
            Pattern::Lowest => low,
            Pattern::Highest => high,
            Pattern::NearHighest => random.between(high - width / 16 - 1, high),
            Pattern::Extremes => random.pick(&[low, low, low + 1, 0, high - 1, high, high]),
        };
        value.clamp(low, high)
    }
}
