//! Finds that a bounded grid repeats, up to translation where the grid allows it, and skips laps.
//!
//! This is Brent's cycle search on exact cells. It looks only every so many generations, since any
//! multiple of the period will do.

use super::dense::{Dense, Position, cells_of};
use super::edges::corner;
use crate::error::Result;
use crate::kernel::{Block, Kernel};
use crate::number::Int;
use crate::rule::{Grid, Topology};

/// Generations between looks. It is even, so that alternating rules keep their parity.
pub(super) const STRIDE: u64 = 64;

pub(super) struct Repeat {
    grid: Grid,
    places: Vec<Position>,
    blocks: Vec<Block>,
    population: u64,
    /// Generations since the copy was made, and how many to allow before making another.
    age: u64,
    patience: u64,
}

impl Repeat {
    pub fn new(grid: Grid) -> Self {
        Self { grid, places: Vec::new(), blocks: Vec::new(), population: u64::MAX, age: 0, patience: 0 }
    }

    /// To be called every [`STRIDE`] generations. Returns the generations skipped, at most `remaining`.
    pub fn skip(&mut self, dense: &mut Dense, kernel: &Kernel, remaining: &Int, cap: usize) -> Result<Int> {
        self.age += STRIDE;
        let population = dense.population(kernel);
        if let Some((dx, dy)) =
            (population == self.population).then(|| self.displacement(dense, kernel.planes())).flatten()
        {
            let laps = remaining / self.age;
            let skipped = &laps * self.age;
            *self = Self::new(self.grid);
            if (dx, dy) != (0, 0) && laps > 0 {
                *dense = self.translated(dense, kernel, [&laps * dx, laps * dy], cap)?;
            }
            return Ok(skipped);
        }
        if self.age >= self.patience {
            (self.population, self.patience, self.age) = (population, 2 * self.age, 0);
            self.places.clear();
            self.blocks.clear();
            for (place, planes) in dense.occupied() {
                self.places.push(place);
                self.blocks.extend(planes);
            }
        }
        Ok(Int::ZERO)
    }

    fn moved(&self, (x, y): Position, (dx, dy): Position) -> Option<Position> {
        let (left, top) = corner(&self.grid);
        self.grid.source((x + dx - left, y + dy - top)).map(|(i, j)| (i + left, j + top))
    }

    /// How far the copy has moved, if the grid holds just that. The populations are equal.
    fn displacement(&self, dense: &Dense, planes: usize) -> Option<Position> {
        let saved = || self.places.iter().copied().zip(self.blocks.chunks_exact(planes));
        if saved().all(|(place, planes)| dense.planes_at(place) == planes) {
            return Some((0, 0));
        }
        // Trying every translation costs about as much as a generation for each few cells.
        let torus = self.grid.topology == Topology::Torus;
        let (free_x, free_y) = (torus || self.grid.x.size == 0, torus || self.grid.y.size == 0);
        if !(free_x || free_y) || !self.age.is_multiple_of((self.population / 4).next_power_of_two()) {
            return None;
        }
        let old_cells = || saved().flat_map(|(place, planes)| cells_of(place, planes));
        let first: Vec<_> = old_cells().take(64).collect();
        let matches = |by: Position, (cell, state): (Position, u8)| {
            self.moved(cell, by).is_some_and(|cell| dense.state(cell) == state)
        };
        let (anchor, _) = *first.first()?;
        let new_cells = dense.occupied().flat_map(|(place, planes)| cells_of(place, planes));
        let candidates = new_cells
            .map(|((x, y), _)| (x - anchor.0, y - anchor.1))
            .filter(|&(dx, dy)| (free_x || dx == 0) && (free_y || dy == 0));
        let mut likely = candidates.filter(|&by| first.iter().all(|&cell| matches(by, cell))).take(256);
        likely.find(|&by| old_cells().all(|cell| matches(by, cell)))
    }

    fn translated(&self, dense: &Dense, kernel: &Kernel, mut by: [Int; 2], cap: usize) -> Result<Dense> {
        // Each whole trip along one axis of a shifted torus is a shift along the other.
        let axes = [self.grid.x, self.grid.y];
        for (along, across) in [(0, 1), (1, 0)].into_iter().filter(|&(along, _)| axes[along].shift != 0) {
            let rest = by[across].modulo(axes[across].size as u64);
            let trips = (&by[across] - rest) / axes[across].size;
            (by[along], by[across]) = (&by[along] + trips * axes[along].shift, rest.into());
        }
        let mut offset = dense.offset.clone();
        let reduce = |size: i64, by: &Int, offset: &mut Int| {
            if size == 0 {
                *offset += by;
                return 0;
            }
            by.modulo(size as u64) as i64
        };
        let by = (reduce(axes[0].size, &by[0], &mut offset.x), reduce(axes[1].size, &by[1], &mut offset.y));
        let mut moved = Dense::new(kernel, Some(self.grid), offset, cap);
        for (cell, state) in dense.occupied().flat_map(|(place, planes)| cells_of(place, planes)) {
            moved.set(self.moved(cell, by).expect("the translation is a symmetry of the grid"), state)?;
        }
        Ok(moved)
    }
}
