//! The edges of a bounded grid, for the dense stepper.
//!
//! Before a step, each live cell on an edge is copied to the positions just outside that stand
//! for it. After the step, everything outside is cleared. The cost follows the live cells.

use crate::cells::{Block, Position, set_bits};
use crate::rule::Grid;

/// A tile that is not wholly in the grid's interior.
struct EdgeTile {
    tile: usize,
    place: Position,
    inside: Block,
    on_edge: Block,
    /// Whether `on_edge` has any cell.
    touches: bool,
}

pub(super) struct Edges {
    grid: Grid,
    tiles: Vec<EdgeTile>,
}

/// The position of a grid's first cell.
fn corner(grid: &Grid) -> Position {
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
        self.tiles.capacity() * size_of::<EdgeTile>()
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Takes note of a new tile.
    pub fn add(&mut self, tile: usize, place: Position) {
        let (left, top) = corner(&self.grid);
        let (columns, end_columns) = masks(64 * place.0 - left, self.grid.x.size);
        let (rows, end_rows) = masks(64 * place.1 - top, self.grid.y.size);
        if columns & rows != u64::MAX || end_columns | end_rows != 0 {
            let inside = Block::from_rows(|y| if rows >> y & 1 == 1 { columns } else { 0 });
            let on_edge =
                Block::from_rows(|y| inside.row(y) & if end_rows >> y & 1 == 1 { u64::MAX } else { end_columns });
            self.tiles.push(EdgeTile { tile, place, inside, on_edge, touches: on_edge != Block::EMPTY });
        }
    }

    pub fn retain(&mut self, exists: impl Fn(usize) -> bool) {
        self.tiles.retain(|edge| exists(edge.tile));
    }

    /// The tiles that hold cells of the edge. They never sleep, as ghosts change without notice.
    pub fn tiles_on_edge(&self) -> impl Iterator<Item = usize> {
        self.tiles.iter().filter(|edge| edge.touches).map(|edge| edge.tile)
    }

    /// The positions outside the grid that stand for live cells.
    pub fn ghosts<'a>(&self, live: impl Fn(usize) -> &'a Block, is_live: impl Fn(Position) -> bool) -> Vec<Position> {
        let (left, top) = corner(&self.grid);
        let mut ghosts = Vec::with_capacity(256);
        for edge in self.tiles.iter().filter(|edge| edge.touches) {
            let (cells, on_edge) = (live(edge.tile).words(), edge.on_edge.words());
            let any = |vector: usize| {
                (4 * vector..4 * vector + 4).fold(0, |any, word| any | cells[word] & on_edge[word]) != 0
            };
            for word in (0..16).filter(|&vector| any(vector)).flat_map(|vector| 4 * vector..4 * vector + 4) {
                let j = 64 * edge.place.1 + (word / 4 + word % 4 * 16) as i64 - top;
                for x in set_bits(cells[word] & on_edge[word]) {
                    self.grid
                        .ghosts((64 * edge.place.0 + x as i64 - left, j), |(i, j)| ghosts.push((i + left, j + top)));
                }
            }
        }
        let corners = self
            .grid
            .corners()
            .filter(|&ghost| self.grid.source(ghost).is_some_and(|(i, j)| is_live((i + left, j + top))));
        ghosts.extend(corners.map(|(i, j)| (i + left, j + top)));
        ghosts
    }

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
