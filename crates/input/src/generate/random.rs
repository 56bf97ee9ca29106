//! Random numbers from integer arithmetic alone, so that a seed gives the same input on every
//! platform and in every release. A library's generators and distributions may change.

/// SplitMix64.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from `low` to `high`, both included.
    pub(super) fn between(&mut self, low: i128, high: i128) -> i128 {
        let count = (high - low).max(0) as u128 + 1;
        let offset = match u64::try_from(count) {
            Ok(_) => (u128::from(self.next()) * count) >> 64,
            Err(_) => (u128::from(self.next()) << 64 | u128::from(self.next())) % count,
        };
        low + offset as i128
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.between(0, count as i128 - 1) as usize
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        for end in (1..items.len()).rev() {
            items.swap(end, self.below(end + 1));
        }
    }
}
