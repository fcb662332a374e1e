//! Tiles by themselves, for analyses that watch a list of cells one generation at a time.

use std::sync::atomic::Ordering::Relaxed;

use super::tiles::{Tiles, place_of};
use crate::cells::{
    Block, LiveCell, Parity, Phase, Position, list_tile, occupied_in, occupied_in_tile, sort_cells, state_in_tile,
};
use crate::engine::costs;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::limits::JobLimits;

/// Most small patterns never need more.
const USUAL_TILES: usize = 16;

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

    /// Gives each cell its state, which may be 0.
    pub fn set(&mut self, cells: impl IntoIterator<Item = LiveCell>) -> Result<()> {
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
        self.advance(1)
    }

    /// The same for a few generations, in which it does not stop.
    pub fn advance(&mut self, generations: i64) -> Result<()> {
        self.limits.check()?;
        let mut work = 0;
        for _ in 0..generations {
            work += self.tiles.step(self.kernel, self.parity, false)?;
            self.parity = self.parity.after(1);
        }
        self.limits.count(work);
        Ok(())
    }

    pub fn population(&self) -> u64 {
        self.tiles.population(self.kernel)
    }

    /// The number of cells within a small box, whose first and last corners are given.
    pub fn population_within(&self, [(left, top), (right, bottom)]: [Position; 2]) -> u32 {
        let mut population = 0;
        for column in left >> 6..=right >> 6 {
            let (first, last) = ((left - 64 * column).max(0), (right - 64 * column).min(63));
            let columns = u64::MAX << first & u64::MAX >> (63 - last);
            for row in top >> 6..=bottom >> 6 {
                let Some(&tile) = self.tiles.index.get(&(column, row)) else { continue };
                if self.tiles.population_of(tile as usize, self.kernel) == 0 {
                    continue;
                }
                let planes = self.tiles.planes_of(tile as usize);
                let rows = (top - 64 * row).max(0) as usize..(bottom + 1 - 64 * row).min(64) as usize;
                population += rows.map(|y| (occupied_in_tile(planes, y) & columns).count_ones()).sum::<u32>();
            }
        }
        population
    }

    /// The cells of each tile that is changing, and has from one to `most` of them.
    pub fn sparse_tiles(&self, most: u64) -> Vec<Vec<LiveCell>> {
        let tiles = &self.tiles;
        let is_sparse = |&tile: &usize| {
            tiles.now.awake[tile].load(Relaxed) && (1..=most).contains(&tiles.population_of(tile, self.kernel))
        };
        let cells_of = |tile: usize| {
            let mut cells = Vec::with_capacity(most as usize);
            list_tile(tiles.tiles[tile].place, tiles.planes_of(tile), &mut cells);
            cells
        };
        (0..tiles.tiles.len()).filter(is_sparse).map(cells_of).collect()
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
