//! Tells when a soup is not worth following further, and how it seems to grow. Nothing here is proved.

use std::ops::Range;

use crate::engine::Activity;
use crate::names::names;

/// A soup has exploded if this many of its cells are in tiles that are awake, and that is this many times as many as at
/// half its age.
const EXPLOSION_CELLS: u32 = 1 << 14;
const EXPLOSION_FACTOR: u32 = 3;
/// A replicator is followed from when it has come this far, through this many doublings of the distance. The last that
/// can be judged then ends just within the largest square of tiles.
const FIRST_REACH: i64 = 60;
const DOUBLINGS: usize = 3;
/// At a steady speed, each doubling takes about twice as long as the last.
const STEADY_FACTOR: Range<f64> = 1.5..2.7;
/// In each, a replicator's outskirts rise to a higher peak, and then fall below a share of it. A puffer's and a ship's
/// stay level, and a rake's never fall.
const PEAK_FACTOR: f64 = 1.2;
const FALLEN_SHARE: f64 = 0.6;
/// The least power of the time with which the population grows in each class.
const LEAST_POWERS: [(f64, GrowthClass); 3] =
    [(1.3, GrowthClass::Explosive), (0.75, GrowthClass::Linear), (0.15, GrowthClass::Replicator)];

/// How a soup that was given up seemed to grow, which is an estimate. It displays as Catagolue's name for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum GrowthClass {
    /// More slowly than the time, and with falls, as a row of replicators does: `zz_REPLICATOR`.
    Replicator,
    /// In proportion to the time: `zz_LINEAR`.
    Linear,
    /// Faster than that: `zz_EXPLOSIVE`.
    Explosive,
}

names!(GrowthClass, "the class of growth", {
    Replicator => "zz_REPLICATOR",
    Linear => "zz_LINEAR",
    Explosive => "zz_EXPLOSIVE",
});

impl GrowthClass {
    /// By the populations at each generation, unless they have stopped growing.
    pub(super) fn of(populations: &[u32]) -> Option<Self> {
        let mean = |some: &[u32]| some.iter().map(|&cells| f64::from(cells)).sum::<f64>() / some.len() as f64;
        let (earlier, later) = populations.split_at(populations.len() / 2);
        let power = (mean(later) / mean(&earlier[earlier.len() / 2..])).log2();
        LEAST_POWERS.into_iter().find(|&(least, _)| power >= least).map(|(_, class)| class)
    }
}

/// The samples of a soup's outskirts while its reach doubles.
#[derive(Default)]
struct Doubling {
    samples: u32,
    peak: u32,
    has_fallen: bool,
}

impl Doubling {
    fn continues(&self, earlier: &Self) -> bool {
        STEADY_FACTOR.contains(&(f64::from(self.samples) / f64::from(earlier.samples)))
            && f64::from(self.peak) >= PEAK_FACTOR * f64::from(earlier.peak)
            && self.has_fallen
    }
}

/// What has been seen of one soup, at even intervals.
#[derive(Default)]
pub(super) struct Samples {
    /// The cells in the tiles that were awake.
    pub populations: Vec<u32>,
    /// The last is not finished.
    doublings: Vec<Doubling>,
}

impl Samples {
    pub fn clear(&mut self) {
        self.populations.clear();
        self.doublings.clear();
    }

    /// Returns a class if the soup is to be given up.
    pub fn add(&mut self, Activity { population, outskirts }: Activity, reach: i64) -> Option<GrowthClass> {
        self.populations.push(population);
        let at_half_age = self.populations[self.populations.len() / 2];
        if population >= EXPLOSION_CELLS && population >= EXPLOSION_FACTOR * at_half_age {
            return Some(GrowthClass::Explosive);
        }
        if reach >= FIRST_REACH << self.doublings.len() {
            let latest = self.doublings.last_chunk::<DOUBLINGS>();
            if latest.is_some_and(|latest| latest.windows(2).all(|pair| pair[1].continues(&pair[0]))) {
                return Some(GrowthClass::Replicator);
            }
            self.doublings.push(Doubling::default());
        }
        if let Some(doubling) = self.doublings.last_mut() {
            doubling.samples += 1;
            doubling.peak = doubling.peak.max(outskirts);
            doubling.has_fallen |= f64::from(outskirts) < FALLEN_SHARE * f64::from(doubling.peak);
        }
        None
    }
}
