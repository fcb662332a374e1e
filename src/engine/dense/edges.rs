//! The edges of a bounded grid, for the dense stepper.
//!
//! Before a step, the cells on an edge are copied to the positions just outside that stand for them,
//! their ghosts. After the step, everything outside is cleared. Only tiles that exist cost anything.

use super::seams::{Ghosts, Line, Seam, join};
use crate::cells::{Block, Position, set_bits};
use crate::rule::Grid;

/// The room that a list of seams starts with, which only tiles at corners outgrow.
const USUAL_SEAMS: usize = 4;

/// A tile that is not wholly in the grid's interior.
struct EdgeTile {
    tile: usize,
    inside: Block,
    /// Whether it holds cells of the edge.
    touches: bool,
    seams: Vec<Seam>,
}

pub(super) struct Edges {
    grid: Grid,
    tiles: Vec<EdgeTile>,
}

/// The position of a grid's first cell.
pub(super) fn corner(grid: &Grid) -> Position {
    (grid.x.start(), grid.y.start() - 1)
}

/// Of 64 indices from `first`, those within an axis of this size, and those at its two ends.
fn masks(first: i64, size: i64) -> (u64, u64) {
    let mask = |test: &dyn Fn(i64) -> bool| (0..64).map(|bit| u64::from(test(first + bit)) << bit).sum();
    if size == 0 || (first > 0 && first + 64 < size) {
        return (u64::MAX, 0);
    }
    (mask(&|index| (0..size).contains(&index)), mask(&|index| index == 0 || index == size - 1))
}

/// The number of free cells between the tile at a place and the nearest edge.
pub(super) fn margin(grid: &Grid, (column, row): Position) -> i64 {
    let (left, top) = corner(grid);
    let margin = |first: i64, size: i64| if size == 0 { i64::MAX } else { first.min(size - first - 64) };
    margin(64 * column - left, grid.x.size).min(margin(64 * row - top, grid.y.size))
}

impl Edges {
    pub fn new(grid: Grid) -> Self {
        Self { grid, tiles: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.tiles.capacity() * (size_of::<EdgeTile>() + USUAL_SEAMS * size_of::<Seam>())
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Takes note of a new tile.
    pub fn add(&mut self, tile: usize, place: Position) {
        let (left, top) = corner(&self.grid);
        let (columns, end_columns) = masks(64 * place.0 - left, self.grid.x.size);
        let (rows, end_rows) = masks(64 * place.1 - top, self.grid.y.size);
        if columns & rows == u64::MAX && end_columns | end_rows == 0 {
            return;
        }
        let across = set_bits(end_rows).map(|y| (Line::Row(y), columns));
        let down = set_bits(end_columns).map(|x| (Line::Column(x), rows));
        let mut seams = Vec::new();
        let mut touches = false;
        for (line, cells) in across.chain(down) {
            touches |= cells != 0;
            for index in set_bits(cells) {
                let (x, y) = line.position(place, index);
                self.ghosts_of((x - left, y - top), |(i, j)| {
                    let is_beside = i == -1 || i == self.grid.x.size;
                    join(&mut seams, line, index, (i + left, j + top), is_beside && self.grid.x.size != 0);
                });
            }
        }
        let inside = Block::from_rows(|y| if rows >> y & 1 == 1 { columns } else { 0 });
        self.tiles.push(EdgeTile { tile, inside, touches, seams });
    }

    /// Visits the ghosts of a cell. All positions here count from the grid's corner.
    fn ghosts_of(&self, cell: Position, mut visit: impl FnMut(Position)) {
        self.grid.ghosts(cell, &mut visit);
        for corner in self.grid.corners().filter(|&corner| self.grid.source(corner) == Some(cell)) {
            visit(corner);
        }
    }

    pub fn retain(&mut self, exists: impl Fn(usize) -> bool) {
        self.tiles.retain(|edge| exists(edge.tile));
    }

    /// The tiles that hold cells of the edge. They never sleep, as ghosts change without notice.
    pub fn tiles_on_edge(&self) -> impl Iterator<Item = usize> {
        self.tiles.iter().filter(|edge| edge.touches).map(|edge| edge.tile)
    }

    /// The ghosts of the cells in the first `visible` of these tiles' planes.
    #[inline(always)]
    pub fn ghosts(&self, blocks: &[Block], planes: usize, visible: usize) -> Vec<Ghosts> {
        let mut ghosts = Vec::with_capacity(self.tiles.len());
        for plane in 0..visible {
            for edge in &self.tiles {
                for seam in &edge.seams {
                    if let Some(seen) = seam.ghosts(&blocks[edge.tile * planes..], plane) {
                        ghosts.push(seen);
                    }
                }
            }
        }
        ghosts
    }

    #[inline(always)]
    pub fn clear_outside(&self, blocks: &mut [Block], planes: usize) {
        for edge in &self.tiles {
            for plane in &mut blocks[edge.tile * planes..][..planes] {
                for (cells, inside) in plane.words_mut().iter_mut().zip(edge.inside.words()) {
                    *cells &= inside;
                }
            }
        }
    }
}
