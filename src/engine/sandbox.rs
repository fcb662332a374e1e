//! The dense stepper by itself, for analyses that watch a list of cells one generation at a time.

use super::dense::{Dense, cells_of};
use crate::error::Result;
use crate::kernel::Kernel;

/// A position and a state that is not dead.
pub(crate) type Cell = ((i64, i64), u8);

/// Cells on the unbounded plane.
pub(crate) struct Sandbox<'a> {
    kernel: &'a Kernel,
    dense: Dense,
    /// Whether the generation is odd.
    pub odd: bool,
}

impl<'a> Sandbox<'a> {
    pub fn new(kernel: &'a Kernel, cells: &[Cell], odd: bool, cap: usize) -> Result<Self> {
        let mut dense = Dense::new(kernel, None, Default::default(), cap);
        cells.iter().try_for_each(|&(position, state)| dense.set(position, state))?;
        Ok(Self { kernel, dense, odd })
    }

    pub fn step(&mut self) -> Result<()> {
        self.dense.step(self.kernel, self.odd, false)?;
        self.odd ^= true;
        Ok(())
    }

    pub fn population(&self) -> u64 {
        self.dense.population(self.kernel)
    }

    /// The cells, sorted.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells: Vec<_> = self.dense.occupied().flat_map(|(place, planes)| cells_of(place, planes)).collect();
        cells.sort_unstable();
        cells
    }
}
