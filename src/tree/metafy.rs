//! Replacing each cell by a tile.

use foldhash::HashMap;

use super::algebra::Combine;
use super::metadata::Metadata;
use super::quadtree::{LEAF_LEVEL, QUADRANTS, Tree};
use super::snapshot::Snapshot;
use crate::cells::occupied;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits::JobLimits;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};

/// Lays out one tile for each cell of a square, memoised on the square.
struct Tiler<'a> {
    source: &'a Store,
    tile: Tree,
    pitch: &'a Point,
    squares: HashMap<Id, Tree>,
    /// Parts of leaves, by their rows.
    parts: HashMap<Vec<u32>, Tree>,
}

impl Tiler<'_> {
    /// Joins four laid-out quadrants of a square of this level.
    fn join(&self, store: &mut Store, level: u32, quadrants: [Tree; 4]) -> Result<Tree> {
        let mut whole = Tree::EMPTY;
        for (quadrant, (x, y)) in quadrants.into_iter().zip(QUADRANTS) {
            if !quadrant.is_empty() {
                let offset = Point { x: (&self.pitch.x * x) << (level - 1), y: (&self.pitch.y * y) << (level - 1) };
                let moved = store.translate(quadrant, &offset)?;
                whole = store.combine(Combine::Union, whole, moved)?;
            }
        }
        Ok(whole)
    }

    /// The tiles of the square within a leaf that has these rows.
    fn part(&mut self, store: &mut Store, rows: Vec<u32>) -> Result<Tree> {
        if rows.iter().all(|&row| row == 0) {
            return Ok(Tree::EMPTY);
        }
        if rows.len() == 1 {
            return Ok(self.tile);
        }
        if let Some(&done) = self.parts.get(&rows) {
            return Ok(done);
        }
        let half = rows.len() / 2;
        let mut quadrants = [Tree::EMPTY; 4];
        for (quadrant, tree) in quadrants.iter_mut().enumerate() {
            let cut = |row: &u32| row >> (quadrant % 2 * half) & ((1 << half) - 1);
            *tree = self.part(store, rows[quadrant / 2 * half..][..half].iter().map(cut).collect())?;
        }
        let whole = self.join(store, rows.len().ilog2(), quadrants)?;
        self.parts.insert(rows, whole);
        Ok(whole)
    }

    /// The tiles of a square whose top left cell is (0, 0).
    fn square(&mut self, store: &mut Store, id: Id, level: u32) -> Result<Tree> {
        if id == EMPTY {
            return Ok(Tree::EMPTY);
        }
        if let Some(&done) = self.squares.get(&id) {
            return Ok(done);
        }
        let whole = if level == LEAF_LEVEL {
            self.part(store, (0..32).map(|y| occupied(self.source.leaf(id), y)).collect())?
        } else {
            let mut quadrants = [Tree::EMPTY; 4];
            for (tree, child) in quadrants.iter_mut().zip(self.source.children(id)) {
                *tree = deeper(level, || self.square(store, child, level - 1))?;
            }
            self.join(store, level, quadrants)?
        };
        self.squares.insert(id, whole);
        Ok(whole)
    }
}

/// A copy of `tile` for each of the cells, at the cell's position times the pitch.
fn lay_out(store: &mut Store, cells: &Snapshot, tile: Tree, pitch: &Point) -> Result<Tree> {
    let mut tiler = Tiler { source: &cells.store, tile, pitch, squares: HashMap::default(), parts: HashMap::default() };
    let laid = tiler.square(store, cells.tree.root, cells.tree.level)?;
    let corner = cells.tree.corner();
    store.translate(laid, &Point { x: corner.x * &pitch.x, y: corner.y * &pitch.y })
}

/// A copy of `stamp` for each of the `places`, moved by that cell's position.
pub(crate) fn stamped(places: &Snapshot, stamp: &Snapshot, limits: &JobLimits) -> Result<Snapshot> {
    let metadata = Metadata::of_rule(stamp.rule().clone());
    Snapshot::derive([stamp], metadata, limits, |store, [stamp]| lay_out(store, places, stamp, &(1, 1).into()))
}

/// Replaces each cell within the bounding box, and `padding` cells around it, by `on` if it is not dead, and otherwise
/// by `off`.
pub(crate) fn metafy(
    cells: &Snapshot,
    [on, off]: [&Snapshot; 2],
    pitch: Option<Point>,
    padding: &Int,
    limits: &JobLimits,
) -> Result<Snapshot> {
    let tile_box = [on, off].into_iter().filter_map(Snapshot::bounds).reduce(|a, b| a.union(&b));
    let pitch = pitch.or(tile_box.map(|both| Point { x: both.width, y: both.height })).unwrap_or((1, 1).into());
    if pitch.x <= 0 || pitch.y <= 0 {
        return Err(Error::invalid("the pitch must be positive"));
    }
    if *padding < 0 {
        return Err(Error::invalid("the padding must not be negative"));
    }
    let rule = on.common_rule(off)?;
    let union = Combine::Union.under(&rule);
    // A background that flips must stay in step with the tiles.
    let generation = u8::from(rule.shape().is_odd(on.generation())).into();
    // The padding may reach past a bounded grid.
    let dead = Snapshot::derive([cells], Metadata::of_rule(cells.rule().unbounded()), limits, |store, [live]| {
        let Some(bounds) = store.bounds(live) else { return Ok(Tree::EMPTY) };
        let whole = store.rectangle(&bounds.grown(padding), 1)?;
        store.combine(Combine::Outside, whole, live)
    })?;
    Snapshot::derive([on, off], Metadata { generation, ..Metadata::of_rule(rule) }, limits, |store, [on, off]| {
        let on_tiles = lay_out(store, cells, on, &pitch)?;
        let off_tiles = lay_out(store, &dead, off, &pitch)?;
        store.combine(union, on_tiles, off_tiles)
    })
}
