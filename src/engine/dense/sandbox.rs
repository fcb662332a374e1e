//! Tiles by themselves, for analyses that watch a list of cells one generation at a time.

use super::tiles::{Tiles, place_of};
use crate::cells::{Block, LiveCell, Parity, Phase, list_tile, occupied_in, sort_cells, state_in_tile};
use crate::engine::costs;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::limits::JobLimits;

/// Most small patterns never need more.
const USUAL_TILES: usize = 6;

/// Cells on the unbounded plane.
pub(crate) struct Sandbox<'a> {
    kernel: &'a Kernel,
    limits: &'a JobLimits,
    tiles: Tiles,
    pub parity: Parity,
}

impl<'a> Sandbox<'a> {
    pub fn new(kernel: &'a Kernel, Phase { cells, parity }: Phase<'_>, limits: &'a JobLimits) -> Result<Self> {
        let mut sandbox =
            Self { kernel, limits, tiles: Tiles::new(kernel, None, Point::default(), &limits.budget), parity };
        sandbox.tiles.reserve(USUAL_TILES);
        sandbox.set(cells.iter().copied())?;
        Ok(sandbox)
    }

    /// Gives each cell its state.
    fn set(&mut self, cells: impl IntoIterator<Item = LiveCell>) -> Result<()> {
        let mut last = None;
        for cell in cells {
            let place = place_of(cell.position());
            let tile = match last {
                Some((last_place, tile)) if last_place == place => tile,
                _ => self.tiles.tile_at(place)?,
            };
            last = Some((place, tile));
            self.tiles.set_in(tile, cell.position(), cell.state);
        }
        Ok(())
    }

    /// Advances one generation, unless the limits say to stop.
    pub fn step(&mut self) -> Result<()> {
        self.limits.check()?;
        self.limits.count(self.tiles.step(self.kernel, self.parity, false)?);
        self.parity = self.parity.after(1);
        Ok(())
    }

    pub fn population(&self) -> u64 {
        self.tiles.population(self.kernel)
    }

    /// Two opposite corners of the box around the cells, if there are any.
    pub fn corners(&self) -> Vec<LiveCell> {
        self.tiles.corners().into_iter().flatten().map(|(x, y)| LiveCell { x, y, state: 1 }).collect()
    }

    /// Whether the cells are just those of the parts and of the list, none of which overlap.
    pub fn consists_of(&self, parts: &[Self], cells: impl Iterator<Item = LiveCell>) -> bool {
        let tiles = &self.tiles;
        let mut claimed = vec![Block::EMPTY; tiles.tiles.len()];
        let mut count: u64 = parts.iter().map(Self::population).sum();
        let mut faults = 0;
        for (place, planes) in parts.iter().flat_map(|part| part.tiles.occupied()) {
            let tile = tiles.tile_or_stand_in(place);
            let in_part = occupied_in(planes);
            for (word, claimed) in claimed[tile].words_mut().iter_mut().enumerate() {
                let occupied = in_part.words()[word];
                for (own, part) in tiles.planes_of(tile).iter().zip(planes) {
                    faults |= own.words()[word] & occupied ^ part.words()[word];
                }
                faults |= *claimed & occupied;
                *claimed |= occupied;
            }
        }
        let mut last = ((0, 0), tiles.tile_or_stand_in((0, 0)));
        for cell in cells {
            let place = place_of(cell.position());
            if place != last.0 {
                last = (place, tiles.tile_or_stand_in(place));
            }
            let (x, y) = ((cell.x & 63) as usize, (cell.y & 63) as usize);
            let claimed = claimed[last.1].row_mut(y);
            faults |= *claimed & 1 << x | u64::from(state_in_tile(tiles.planes_of(last.1), x, y) != cell.state);
            *claimed |= 1 << x;
            count += 1;
        }
        self.limits.count(costs::COMPARED_TILE * claimed.len() as u64 + costs::COMPARED_CELL * count);
        faults == 0 && count == self.population()
    }

    /// The cells, sorted.
    pub fn cells(&self) -> Result<Vec<LiveCell>> {
        let population = self.population() as usize;
        let _lease =
            self.limits.budget.take("the list of cells", population * (size_of::<LiveCell>() + size_of::<i64>()))?;
        let mut cells = Vec::with_capacity(population);
        for (place, planes) in self.tiles.occupied() {
            list_tile(place, planes, &mut cells);
        }
        sort_cells(&mut cells);
        self.limits.count(costs::LISTED_CELL * cells.len() as u64);
        Ok(cells)
    }
}
