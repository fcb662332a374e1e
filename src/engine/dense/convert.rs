//! Between tiles and trees.

use foldhash::HashMap;

use super::query::{FURTHEST, too_far_apart};
use super::tiles::{BOOKKEEPING_BYTES, PURPOSE, Tiles, own_bytes};
use crate::cells::{Block, Position};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::{Kernel, reach_of_block};
use crate::number::Int;
use crate::rule::Grid;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, QUADRANTS, Snapshot, Tree};

/// The level of the squares that are tiles.
pub(in crate::engine) const TILE_LEVEL: u32 = LEAF_LEVEL + 1;
/// The highest tree that lies within [`FURTHEST`] of its centre.
const MAX_LEVEL: u32 = FURTHEST.ilog2() + 1;

/// How far to move a tree to bring it near the centre, by whole tiles and along unbounded axes.
/// `None` if its cells lie too far apart for that.
fn centring(store: &Store, tree: Tree, grid: Option<&Grid>) -> Option<Point> {
    if tree.level <= MAX_LEVEL {
        return Some(Point::default());
    }
    let cells = store.bounds(tree).filter(|cells| cells.side_bits() < MAX_LEVEL)?;
    let back = |size: i64, start: &Int, length: &Int| {
        let middle = start + (length >> 1);
        if size == 0 { -((middle >> TILE_LEVEL) << TILE_LEVEL) } else { Int::ZERO }
    };
    let x = back(grid.map_or(0, |grid| grid.x.size), &cells.left, &cells.width);
    let y = back(grid.map_or(0, |grid| grid.y.size), &cells.top, &cells.height);
    Some(Point { x, y })
}

/// Whether the cells lie close enough together for tiles.
pub(in crate::engine) fn is_compact(store: &Store, tree: Tree) -> bool {
    centring(store, tree, None).is_some()
}

/// The squares of a tree that are tiles once it is moved by `shift`, by row and column. Rows that lie end to
/// end in memory are fetched ahead by the CPU. It fails unless the budget has `bytes_each` to spare for each.
fn tile_squares(store: &mut Store, tree: Tree, shift: &Point, bytes_each: usize) -> Result<Vec<(Position, Id)>> {
    let near = store.translate(tree, shift)?;
    let near = store.pad(near, TILE_LEVEL + 1)?;
    // A small tree can have any number of squares.
    let room = store.budget().lease(PURPOSE);
    let too_many = room.most() / bytes_each + 1;
    let mut squares: Vec<_> = store.squares(near, TILE_LEVEL).take(too_many).collect();
    if squares.len() == too_many {
        return Err(room.exhausted());
    }
    squares.sort_unstable_by_key(|&((x, y), _)| (y, x));
    Ok(squares)
}

impl Tiles {
    /// Tiles with the cells of a tree, on a lease from the store's budget.
    pub fn from_tree(store: &mut Store, tree: Tree, kernel: &Kernel, grid: Option<Grid>) -> Result<Self> {
        let shift = centring(store, tree, grid.as_ref()).ok_or_else(too_far_apart)?;
        let squares = tile_squares(store, tree, &shift, own_bytes(kernel.planes()))?;
        let origin = Point { x: -shift.x, y: -shift.y + 1 };
        let mut tiles = Self::new(kernel, grid, origin, store.budget());
        for (place, square) in squares {
            let tile = tiles.tile_at(place)?;
            for plane in 0..tiles.planes {
                tiles.now.blocks[tile * tiles.planes + plane] = store.block(store.children(square), plane);
            }
            tiles.disturb(tile, tiles.reach_of_cells(tile, reach_of_block));
        }
        Ok(tiles)
    }

    /// Replaces all the cells of a rectangle with those of `patch`. On failure the cells are as they were.
    pub fn replace(&mut self, area: &Rect, patch: &Snapshot) -> Result<()> {
        let mut store = Store::new(self.planes, self.lease.budget());
        let shift = Point { x: -&self.origin.x, y: -&self.origin.y + 1 };
        let mask = store.rectangle(area, 1)?;
        let mask = store.translate(mask, &shift)?;
        if mask.level > MAX_LEVEL {
            return Err(too_far_apart());
        }
        let cells = store.import(&patch.store, patch.tree)?;
        let patches: HashMap<_, _> = tile_squares(&mut store, cells, &shift, BOOKKEEPING_BYTES)?.into_iter().collect();
        let mut masks = tile_squares(&mut store, mask, &Point::default(), BOOKKEEPING_BYTES)?;
        masks.retain(|(place, _)| patches.contains_key(place) || self.index.contains_key(place));

        let tiles = masks.iter().map(|&(place, _)| self.tile_at(place)).collect::<Result<Vec<_>>>()?;
        for ((place, mask), tile) in masks.iter().zip(tiles) {
            let mask = store.block(store.children(*mask), 0);
            let leaves = store.children(patches.get(place).copied().unwrap_or(EMPTY));
            for (plane, block) in self.now.blocks[tile * self.planes..][..self.planes].iter_mut().enumerate() {
                let cells = store.block(leaves, plane);
                *block = Block::from_rows(|y| block.row(y) & !mask.row(y) | cells.row(y));
            }
            self.disturb(tile, reach_of_block(&mask));
        }
        Ok(())
    }

    /// Builds a tree of all the cells, or of at least those within `area`.
    pub fn to_tree(&self, store: &mut Store, area: Option<&Rect>) -> Result<Tree> {
        let tree = match area {
            Some(area) => assemble(store, self.covering(area).into_iter())?,
            None => assemble(store, self.occupied())?,
        };
        store.translate(tree, &Point { x: self.origin.x.clone(), y: &self.origin.y - 1 })
    }
}

fn assemble<'a>(store: &mut Store, tiles: impl Iterator<Item = (Position, &'a [Block])>) -> Result<Tree> {
    let mut squares = Vec::new();
    for (place, planes) in tiles {
        let mut leaves = [EMPTY; 4];
        for (leaf, (x, y)) in leaves.iter_mut().zip(QUADRANTS) {
            *leaf = store.make_leaf(|_, plane| planes[plane].window(32 * x as usize, 32 * y as usize))?;
        }
        squares.push((place, store.join(leaves)?));
    }
    store.assemble(squares, TILE_LEVEL)
}
