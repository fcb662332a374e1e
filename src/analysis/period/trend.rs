//! How a population seems to grow, from its size at doubling times. Nothing here is proved.

use crate::names::names;
use crate::number::Int;

/// The first and the last sample are taken after 2 to these powers generations.
const FIRST_EXPONENT: u32 = 6;
const LAST_EXPONENT: u32 = 26;
/// Growth is judged on this many of the latest samples.
const JUDGED: usize = 4;
/// How far the measured power of the time may be from a whole one.
const TOLERANCE: f64 = 0.12;
/// A population is level if it stays within this factor of the most that it had been.
const LEVEL_FACTOR: f64 = 1.1;

/// The way in which a population was seen to change. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Growth {
    /// It had stopped reaching new heights.
    Level,
    /// In proportion to the time.
    Linear,
    /// With the square of the time, as a breeder's does.
    Quadratic,
    /// In some other way.
    Irregular,
}

names!(Growth, "the growth", {
    Level => "level",
    Linear => "linear",
    Quadratic => "quadratic",
    Irregular => "irregular",
});

/// What was seen of a pattern whose kind was not proved. It may go on quite differently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Estimate {
    /// How the population changed over the last three doublings of the time.
    pub growth: Growth,
    /// The last generation that was looked at.
    pub generation: Int,
    /// The population then.
    pub population: Int,
}

#[derive(Default)]
pub(crate) struct Trend {
    populations: Vec<Int>,
}

impl Trend {
    fn age_of(sample: usize) -> Int {
        Int::power_of_two(FIRST_EXPONENT + sample as u32)
    }

    /// The age at which the next sample is due, unless there are enough.
    pub fn next_age(&self) -> Option<Int> {
        let taken = self.populations.len();
        (FIRST_EXPONENT + taken as u32 <= LAST_EXPONENT).then(|| Self::age_of(taken))
    }

    pub fn add(&mut self, population: Int) {
        self.populations.push(population);
    }

    /// For a pattern that started at this generation.
    pub fn estimate(&self, start: &Int) -> Option<Estimate> {
        let (earlier, latest) = self.populations.split_last_chunk::<JUDGED>()?;
        let increments: Vec<_> = latest.windows(2).map(|pair| (&pair[1] - &pair[0]).to_f64()).collect();
        let has_power = |power: f64| {
            let fits = |pair: &[f64]| pair[0] > 0.0 && ((pair[1] / pair[0]).log2() - power).abs() < TOLERANCE;
            increments.windows(2).all(fits)
        };
        let height = earlier.iter().chain(&latest[..1]).max()?.to_f64();
        let growth = if has_power(1.0) {
            Growth::Linear
        } else if has_power(2.0) {
            Growth::Quadratic
        } else if latest.iter().all(|population| population.to_f64() <= LEVEL_FACTOR * height) {
            Growth::Level
        } else {
            Growth::Irregular
        };
        let generation = start + Self::age_of(self.populations.len() - 1);
        Some(Estimate { growth, generation, population: latest[JUDGED - 1].clone() })
    }
}
