//! Tiles by themselves, for analyses that watch a list of cells one generation at a time.

use super::tiles::Tiles;
use crate::cells::{LiveCell, cells_of_tile};
use crate::engine::costs;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::limits::Limits;

/// Cells on the unbounded plane.
pub(crate) struct Sandbox<'a> {
    kernel: &'a Kernel,
    limits: &'a Limits,
    tiles: Tiles,
    /// Whether the generation is odd.
    pub odd: bool,
}

impl<'a> Sandbox<'a> {
    pub fn new(kernel: &'a Kernel, cells: &[LiveCell], odd: bool, limits: &'a Limits) -> Result<Self> {
        let mut tiles = Tiles::new(kernel, None, Point::default(), &limits.budget);
        for cell in cells {
            tiles.set_at(cell.position(), cell.state)?;
        }
        Ok(Self { kernel, limits, tiles, odd })
    }

    /// Advances one generation, unless the limits say to stop.
    pub fn step(&mut self) -> Result<()> {
        self.limits.check()?;
        self.limits.count(self.tiles.step(self.kernel, self.odd, false)?);
        self.odd = !self.odd;
        Ok(())
    }

    pub fn population(&self) -> u64 {
        self.tiles.population(self.kernel)
    }

    /// The cells, sorted.
    pub fn cells(&self) -> Result<Vec<LiveCell>> {
        let population = self.population() as usize;
        let _lease = self.limits.budget.take("the list of cells", population * size_of::<LiveCell>())?;
        let mut cells = Vec::with_capacity(population);
        cells.extend(self.tiles.occupied().flat_map(|(place, planes)| cells_of_tile(place, planes)));
        cells.sort_unstable();
        self.limits.count(costs::LISTED_CELL * cells.len() as u64);
        Ok(cells)
    }
}
