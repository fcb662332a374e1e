//! The pitch and the period of a lattice.

use std::ops::RangeInclusive;

use crate::engine::length::Length;
use crate::number::Int;
use crate::tree::LEAF_LEVEL;

/// A period is a multiple of this, so that a tick is a whole number of any kernel's smallest cubes.
pub(super) const PERIOD_UNIT: u64 = 16;
/// A metacell is a square of the store. In a larger one, the end of a tick might not fit in the length of a slab.
pub(super) const LEVELS: RangeInclusive<u32> = LEAF_LEVEL..=14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scale {
    /// That of a metacell.
    pub level: u32,
    /// The generations of a tick.
    pub period: u64,
}

impl Scale {
    pub fn pitch(self) -> u64 {
        1 << self.level
    }

    /// A tick as layers of cubes that are as wide as a metacell. The last may be a layer of slabs.
    pub fn layers(self) -> impl Iterator<Item = Length> {
        let whole = std::iter::repeat_n(Length::power_of_two(self.level), (self.period >> self.level) as usize);
        let rest = self.period % self.pitch();
        whole.chain((rest > 0).then(|| Length::low_bits_of(&Int::from(rest))))
    }
}
