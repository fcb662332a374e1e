//! Whether a generation is even or odd. Under a rule whose background flips, the same cells step in two ways.

use super::position::LiveCell;
use crate::number::Int;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Parity {
    Even,
    Odd,
}

/// Cells with all that is needed to step them.
#[derive(Clone, Copy)]
pub(crate) struct Phase<'a> {
    pub cells: &'a [LiveCell],
    pub parity: Parity,
}

impl Parity {
    /// In the order of their [`index`](Self::index).
    pub const BOTH: [Self; 2] = [Self::Even, Self::Odd];

    pub fn of(generation: &Int) -> Self {
        Self::BOTH[usize::from(generation.bit(0))]
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self as usize
    }

    #[inline(always)]
    pub fn after(self, generations: u64) -> Self {
        Self::BOTH[(self.index() + generations as usize % 2) % 2]
    }

    /// These cells, at a generation of this parity.
    pub fn with(self, cells: &[LiveCell]) -> Phase<'_> {
        Phase { cells, parity: self }
    }
}
