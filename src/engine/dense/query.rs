//! Reading and editing the cells while they stay in tiles.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

use super::edges;
use super::tiles::{Tiles, UNCOUNTED, place_of};
use crate::cells::{Block, Position, occupied_in_tile, state_in_tile};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::number::Int;
use crate::rule::Grid;

/// No cell is put further than this from the origin, so that positions are safe in 64 bits.
pub(super) const FURTHEST: i64 = 1 << 59;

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

    /// The tiles that hold cells, with their planes.
    pub(super) fn occupied(&self) -> impl Iterator<Item = (Position, &[Block])> {
        let is_occupied = |&tile: &usize| match self.now.populations[tile].load(Relaxed) {
            UNCOUNTED => self.planes_of(tile).iter().any(|plane| *plane != Block::EMPTY),
            population => population != 0,
        };
        (0..self.tiles.len()).filter(is_occupied).map(|tile| (self.tiles[tile].place, self.planes_of(tile)))
    }

    pub fn is_empty(&self) -> bool {
        self.occupied().next().is_none()
    }

    /// The tiles that may hold cells of a rectangle, found at the cost of the smaller of the two.
    pub(super) fn covering(&self, area: &Rect) -> Vec<(Position, &[Block])> {
        let places = |start: &Int, end: Int, origin: &Int| {
            let place = |cell: Int| ((cell - origin) >> 6).clamped(-FURTHEST, FURTHEST);
            place(start.clone())..place(end - 1) + 1
        };
        let columns = places(&area.left, area.right(), &self.origin.x);
        let rows = places(&area.top, area.bottom(), &self.origin.y);
        let length = |range: &std::ops::Range<i64>| (range.end - range.start).max(0) as u64;
        if area.is_empty() {
            Vec::new()
        } else if length(&columns).saturating_mul(length(&rows)) < self.count() as u64 {
            let places = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
            places.filter(|place| self.index.contains_key(place)).map(|place| (place, self.planes_at(place))).collect()
        } else {
            self.occupied().filter(|((x, y), _)| columns.contains(x) && rows.contains(y)).collect()
        }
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
