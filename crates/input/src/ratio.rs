//! Exact fractions, so that a bound means the same on every platform.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

/// Arithmetic saturates at this magnitude, which no constant or value may reach.
pub(crate) const HUGE: i128 = 10_i128.pow(37);

/// A fraction in lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ratio {
    numerator: i128,
    denominator: i128,
}

pub(crate) fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}

impl Ratio {
    pub(crate) const ZERO: Self = Self::whole(0);
    pub(crate) const ONE: Self = Self::whole(1);

    pub(crate) const fn whole(numerator: i128) -> Self {
        Self {
            numerator,
            denominator: 1,
        }
    }

    /// `denominator` must not be zero.
    pub(crate) fn new(numerator: i128, denominator: i128) -> Self {
        let numerator = numerator.clamp(-HUGE, HUGE);
        if denominator == 1 {
            return Self::whole(numerator);
        }
        let denominator = denominator.clamp(-HUGE, HUGE);
        let divisor = gcd(numerator, denominator) * denominator.signum();
        Self {
            numerator: numerator / divisor,
            denominator: denominator / divisor,
        }
    }

    pub(crate) fn integer(self) -> Option<i128> {
        (self.denominator == 1).then_some(self.numerator)
    }

    pub(crate) fn is_huge(self) -> bool {
        self.numerator.abs().max(self.denominator) >= HUGE
    }

    pub(crate) fn floor(self) -> i128 {
        self.integer()
            .unwrap_or_else(|| self.numerator.div_euclid(self.denominator))
    }

    pub(crate) fn ceil(self) -> i128 {
        -(-self).floor()
    }

    pub(crate) fn checked_div(self, other: Self) -> Option<Self> {
        (other.numerator != 0).then(|| self * Self::new(other.denominator, other.numerator))
    }

    pub(crate) fn pow(self, exponent: i128) -> Option<Self> {
        let steps = exponent.unsigned_abs();
        // Any base but 0, 1 and -1 has saturated by then, and the parity gives the sign.
        let steps = steps.min(200 + steps % 2) as u32;
        let power = |part: i128| part.saturating_pow(steps);
        let result = Self::new(power(self.numerator), power(self.denominator));
        match exponent < 0 {
            true => Self::ONE.checked_div(result),
            false => Some(result),
        }
    }

    fn approximate(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.denominator == other.denominator {
            return Self::new(self.numerator + other.numerator, self.denominator);
        }
        let shared = gcd(self.denominator, other.denominator);
        let (own, others) = (self.denominator / shared, other.denominator / shared);
        let left = self.numerator.saturating_mul(others);
        let sum = left.saturating_add(other.numerator.saturating_mul(own));
        Self::new(sum, own.saturating_mul(other.denominator))
    }
}

impl Neg for Ratio {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            numerator: -self.numerator,
            ..self
        }
    }
}

impl Sub for Ratio {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Ratio {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if other == Self::ONE {
            return self;
        }
        Self::new(
            self.numerator.saturating_mul(other.numerator),
            self.denominator.saturating_mul(other.denominator),
        )
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        let left = self.numerator.checked_mul(other.denominator);
        match left.zip(other.numerator.checked_mul(self.denominator)) {
            Some((left, right)) => left.cmp(&right),
            None => self.approximate().total_cmp(&other.approximate()),
        }
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.integer() {
            Some(whole) => whole.fmt(f),
            None => self.approximate().fmt(f),
        }
    }
}

/// Miller-Rabin, with bases that decide every 64-bit number. Larger numbers count as composite.
pub(crate) fn is_prime(number: i128) -> bool {
    const BASES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    let Ok(n @ 2..) = u64::try_from(number).map(u128::from) else {
        return false;
    };
    if let Some(&base) = BASES.iter().find(|&&base| n.is_multiple_of(base)) {
        return n == base;
    }
    let twos = (n - 1).trailing_zeros();
    BASES.iter().all(|&base| {
        let (mut power, mut square, mut rest) = (1, base, (n - 1) >> twos);
        while rest > 0 {
            if rest & 1 == 1 {
                power = power * square % n;
            }
            (square, rest) = (square * square % n, rest >> 1);
        }
        let squares = std::iter::successors(Some(power), |x| Some(x * x % n));
        power == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}
