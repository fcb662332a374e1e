//! Reading and editing the cells while they stay in tiles.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::edges;
use super::tiles::{Tiles, UNCOUNTED, place_of};
use crate::cells::{Block, Position, occupied_in_tile, state_in_tile};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::number::Int;
use crate::rule::Grid;
use crate::tree::{LooseTile, LooseTiles};

/// No cell is put further than this from the origin, so that positions are safe in 64 bits.
pub(super) const FURTHEST: i64 = 1 << 59;

/// The columns and the rows of some tiles.
pub(super) type Places = [Range<i64>; 2];

pub(super) fn too_far_apart() -> Error {
    Error::too_large("the cells lie too far apart to step densely: over 2^59")
}

impl Tiles {
    fn position_of(&self, cell: &Point) -> Option<Position> {
        Some(((&cell.x - &self.origin.x).small()?, (&cell.y - &self.origin.y).small()?))
    }

    pub fn state(&self, cell: &Point) -> u8 {
        let Some((x, y)) = self.position_of(cell) else { return 0 };
        state_in_tile(self.planes_at(place_of((x, y))), (x & 63) as usize, (y & 63) as usize)
    }

    /// On failure the cells are as they were.
    pub fn set(&mut self, cell: &Point, state: u8) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        let is_near = |&(x, y): &Position| [x, y].iter().all(|along| (-FURTHEST..FURTHEST).contains(along));
        self.set_at(self.position_of(cell).filter(is_near).ok_or_else(too_far_apart)?, state)
    }

    pub(super) fn population_of(&self, tile: usize, kernel: &Kernel) -> u64 {
        let known = &self.now.populations[tile];
        if known.load(Relaxed) == UNCOUNTED {
            known.store(kernel.population(self.planes_of(tile)) as u16, Relaxed);
        }
        known.load(Relaxed).into()
    }

    pub fn population(&self, kernel: &Kernel) -> u64 {
        (0..self.tiles.len()).map(|tile| self.population_of(tile, kernel)).sum()
    }

    fn is_occupied(&self, tile: usize) -> bool {
        match self.now.populations[tile].load(Relaxed) {
            UNCOUNTED => self.planes_of(tile).iter().any(|plane| *plane != Block::EMPTY),
            population => population != 0,
        }
    }

    /// The tiles that hold cells, with their planes.
    pub fn occupied(&self) -> impl Iterator<Item = (Position, &[Block])> {
        (0..self.tiles.len())
            .filter(|&tile| self.is_occupied(tile))
            .map(|tile| (self.tiles[tile].place, self.planes_of(tile)))
    }

    pub fn is_empty(&self) -> bool {
        self.occupied().next().is_none()
    }

    /// The positions of a rectangle across and down, as far as cells can get.
    pub(super) fn positions_of(&self, area: &Rect) -> [Range<i64>; 2] {
        let position = |cell: &Int, origin: &Int| (cell - origin).clamped(-2 * FURTHEST, 2 * FURTHEST);
        let axes = [(&area.left, area.right(), &self.origin.x), (&area.top, area.bottom(), &self.origin.y)];
        axes.map(|(start, end, origin)| position(start, origin)..position(&end, origin))
    }

    pub(super) fn places_of(&self, area: &Rect) -> Places {
        self.positions_of(area)
            .map(|cells| if cells.is_empty() { 0..0 } else { cells.start >> 6..(cells.end + 63) >> 6 })
    }

    /// Visits each tile at some places, at the cost of whichever are fewer, the places or the tiles.
    pub(super) fn visit_tiles_at(&self, [columns, rows]: &Places, mut visit: impl FnMut(Position, usize)) {
        let length = |range: &Range<i64>| (range.end - range.start) as u64;
        if columns.is_empty() {
            return;
        }
        if length(columns).saturating_mul(length(rows)) < self.count() as u64 {
            for place in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
                self.index.get(&place).inspect(|&&tile| visit(place, tile as usize));
            }
            return;
        }
        for (number, tile) in self.tiles.iter().enumerate() {
            if tile.exists() && columns.contains(&tile.place.0) && rows.contains(&tile.place.1) {
                visit(tile.place, number);
            }
        }
    }

    /// The tiles that hold cells and meet a rectangle.
    pub(super) fn covering(&self, area: &Rect) -> Vec<(Position, &[Block])> {
        let mut covering = Vec::new();
        self.visit_tiles_at(&self.places_of(area), |place, tile| {
            if self.is_occupied(tile) {
                covering.push((place, self.planes_of(tile)));
            }
        });
        covering
    }

    /// The same with their populations, for a picture.
    pub fn loose(&self, area: &Rect, kernel: &Kernel) -> LooseTiles<'_> {
        let mut tiles = Vec::new();
        self.visit_tiles_at(&self.places_of(area), |(column, row), tile| {
            let population = self.population_of(tile, kernel) as u32;
            if population > 0 {
                tiles.push(LooseTile { corner: (64 * column, 64 * row), planes: self.planes_of(tile), population });
            }
        });
        LooseTiles { origin: &self.origin, tiles }
    }

    /// The top left and the bottom right position of the box around the cells.
    pub(super) fn corners(&self) -> Option<[Position; 2]> {
        let places = self.occupied().map(|(place, _)| [place, place]);
        let [(first_column, first_row), (last_column, last_row)] = places.reduce(enclosing)?;
        let outermost = self
            .occupied()
            .filter(|&((x, y), _)| x == first_column || x == last_column || y == first_row || y == last_row);
        outermost.map(corners_of_cells).reduce(enclosing)
    }

    pub fn bounds(&self) -> Option<Rect> {
        let [(left, top), (right, bottom)] = self.corners()?;
        Some(Rect::new(&self.origin.x + left, &self.origin.y + top, right - left + 1, bottom - top + 1))
    }

    /// At least this many free cells lie between the cells and the nearest edge of the grid.
    pub fn margin(&self, grid: &Grid) -> i64 {
        self.occupied().map(|(place, _)| edges::margin(grid, place)).min().unwrap_or(i64::MAX)
    }

    /// A hash of the cells. Tiles that hold the same cells about the same origin have the same one.
    pub fn digest(&self) -> u64 {
        let hasher = foldhash::quality::FixedState::default();
        let hash =
            |(place, planes): (Position, &[Block])| hasher.hash_one((place, bytemuck::cast_slice::<_, u8>(planes)));
        self.occupied().map(hash).fold(hasher.hash_one(&self.origin), u64::wrapping_add)
    }
}

/// The first and last corners of the box around two boxes.
pub(super) fn enclosing(a: [Position; 2], b: [Position; 2]) -> [Position; 2] {
    let [(left, top), (right, bottom)] = a;
    let [(other_left, other_top), (other_right, other_bottom)] = b;
    [(left.min(other_left), top.min(other_top)), (right.max(other_right), bottom.max(other_bottom))]
}

/// The first and last corners of the box around the cells of a tile that has some.
pub(super) fn corners_of_cells(((column, row), planes): (Position, &[Block])) -> [Position; 2] {
    let columns = planes.iter().fold(0, |columns, plane| columns | plane.columns());
    let mut rows = (0..64).filter(|&y| occupied_in_tile(planes, y as usize) != 0);
    let top = rows.next().unwrap_or(0);
    let position = |x: u32, y: u32| (64 * column + i64::from(x), 64 * row + i64::from(y));
    [position(columns.trailing_zeros(), top), position(columns.ilog2(), rows.next_back().unwrap_or(top))]
}
