//! Makes inputs: tiny ones first, then ever larger, in the shapes that tend to break programs.

mod attempt;
mod draw;
mod graph;
mod pattern;
mod plan;
mod random;

use std::fmt;

use attempt::{Attempt, MOST_VALUES, Stuck};
use pattern::Pattern;
use random::Random;

use crate::layout::Kind;
use crate::{Description, Invalid, text};

/// The sizes of consecutive seeds repeat with this period.
const PERIOD: u64 = 256;
/// So many seeds of a period are all tiny.
const TINY_SEEDS: u64 = 24;
/// By this seed of a period, the sizes have grown to the largest.
const GROWN: u64 = 127;
/// A size at which an input can still be read.
const SMALL: u64 = 12;
/// How many values and checks may go into small attempts before the constraints count as unmet.
const MOST_WORK: usize = 200_000;

/// Which input to make. The same recipe and description always give the same input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    seed: u64,
    /// How far a size may lie above its least value.
    size: u64,
    /// The pattern of every list, with every size and value at its full extent.
    theme: Option<Pattern>,
}

/// No input was found that meets the constraints.
#[derive(Debug)]
pub struct Unsatisfied(Obstacle);

#[derive(Debug)]
enum Obstacle {
    /// The constraint that failed most often.
    Constraint(String),
    /// The values met the constraints, but their text reads as other values.
    Misread(Invalid),
    TooLarge,
}

impl Recipe {
    /// Whether a reference that tries every possibility should still cope with the input.
    pub fn is_tiny(self) -> bool {
        self.size <= 2
    }

    /// The same recipe with more room, for when this one's inputs have all been seen.
    pub fn loosened(self, steps: u64) -> Self {
        Self {
            size: self.size.saturating_add(steps),
            theme: self.theme.filter(|_| steps == 0),
            ..self
        }
    }
}

impl Description {
    /// The recipe of a stress test's seed. Most are small, since that is where most mistakes show.
    pub fn recipe(&self, seed: u64) -> Recipe {
        let (place, mut random) = (seed.wrapping_sub(1) % PERIOD, Random::new(!seed));
        let size = match place {
            0..TINY_SEEDS => place.div_ceil(4),
            _ if place % 4 != 3 => 2 + random.below(SMALL as usize - 1) as u64,
            _ if place <= GROWN => self.size_at(place - TINY_SEEDS, GROWN - TINY_SEEDS),
            _ if place % 32 == 31 => u64::MAX,
            _ => self.size_at(random.below(100) as u64, 100),
        };
        Recipe {
            seed,
            size,
            theme: None,
        }
    }

    /// The recipe for one place in a suite of `count` inputs, which runs from the smallest to the
    /// largest. The last quarter have the greatest size, each in another shape.
    pub fn recipe_in_suite(&self, seed: u64, place: usize, count: usize) -> Recipe {
        use Pattern::{Extremes, Falling, Few, Highest, Lowest, NearHighest, Rising};
        let themes = [
            Highest,
            Pattern::Random,
            Rising,
            Falling,
            Lowest,
            NearHighest,
            Few,
            Extremes,
        ];
        let growing = count - count.div_ceil(4);
        match place < growing {
            true => Recipe {
                seed,
                size: self.size_at(place as u64, growing as u64),
                theme: None,
            },
            false => Recipe {
                seed,
                size: u64::MAX,
                theme: themes.get(count - 1 - place).copied(),
            },
        }
    }

    /// The recipe for one of `steps` sizes that grow by equal factors up to the greatest. Every
    /// size in the input is at its full extent, and the seed picks the shape.
    pub fn recipe_at_step(&self, seed: u64, step: usize, steps: usize) -> Recipe {
        let size = self.size_at(step as u64 + 1, steps as u64);
        let theme = match seed % 4 {
            0 => Pattern::Highest,
            _ => Pattern::any(&mut Random::new(!seed)),
        };
        Recipe {
            seed,
            size,
            theme: Some(theme),
        }
    }

    /// How far the recipe lets a size lie above its least value, within what the constraints allow.
    pub fn extent(&self, recipe: Recipe) -> u64 {
        recipe.size.min(self.hints.widest)
    }

    /// The size that lies `step / steps` of the way to the greatest, on a logarithmic scale.
    fn size_at(&self, step: u64, steps: u64) -> u64 {
        if step >= steps {
            return u64::MAX;
        }
        let sixteenths = u64::from(self.hints.widest.max(1).ilog2() + 1) * 16 * step / steps;
        let power = (1_u128 << (sixteenths / 16)) * u128::from(16 + sixteenths % 16) / 16;
        (power.min(u64::MAX.into()) as u64 - 1).max(u64::from(step > 0))
    }

    /// A valid input. If none is found at the recipe's size, one of another size is given.
    pub fn generate(&self, recipe: Recipe) -> Result<Vec<u8>, Unsatisfied> {
        let mut random = Random::new(recipe.seed);
        let (mut recipe, mut work, mut is_too_large) = (recipe, 0, false);
        let mut misread = None;
        let mut failures = vec![0_usize; self.constraints.len()];
        for attempts in 1_u64.. {
            let mut attempt = Attempt::new(self, recipe, Random::new(random.next()));
            match attempt.run() {
                Ok(()) => {
                    // An empty string or one with blanks can run into its neighbours on the line.
                    let (input, mut kinds) =
                        (text::write(&attempt.instance), self.layout.variables.iter());
                    let has_strings =
                        kinds.any(|variable| matches!(variable.kind, Kind::Text { .. }));
                    match has_strings.then(|| self.validate(&input)) {
                        Some(Err(invalid)) => misread = Some(invalid),
                        _ => return Ok(input),
                    }
                }
                Err(Stuck::Rule(source) | Stuck::OutOfTries(source)) => failures
                    .iter_mut()
                    .skip(source)
                    .take(1)
                    .for_each(|count| *count += 1),
                Err(Stuck::TooLarge) => is_too_large = true,
            }
            let size = self.extent(recipe);
            if size > SMALL && work == 0 {
                recipe.theme = recipe.theme.filter(|_| attempts < 3);
                recipe.size = if attempts % 3 == 0 {
                    size / 3
                } else {
                    recipe.size
                };
                continue;
            }
            work += attempt.work + 50;
            if work > MOST_WORK {
                break;
            }
            // The smallest valid input may be larger than the recipe allows.
            recipe.theme = None;
            if attempts % 4 == 0 {
                recipe.size = 1 + random.below((attempts as usize).min(300)) as u64;
            }
        }
        let most = failures
            .iter()
            .zip(&self.constraints)
            .max_by_key(|(count, _)| **count);
        Err(Unsatisfied(match (misread, most) {
            (Some(invalid), _) => Obstacle::Misread(invalid),
            (None, Some((&count, constraint))) if count > 0 || !is_too_large => {
                Obstacle::Constraint(constraint.trim().into())
            }
            _ => Obstacle::TooLarge,
        }))
    }
}

impl fmt::Display for Unsatisfied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Obstacle::Misread(invalid) => write!(
                f,
                "a string that is empty or has blanks can't be told from its neighbours ({invalid}); put it last on its line"
            ),
            Obstacle::Constraint(constraint) => write!(
                f,
                "no input was found that meets `{constraint}` along with the other constraints; check it, or name a `generator` if such inputs exist but are rare"
            ),
            Obstacle::TooLarge => write!(
                f,
                "every input would have over {MOST_VALUES} values; lower the bounds, or name a `generator`"
            ),
        }
    }
}

impl std::error::Error for Unsatisfied {}
