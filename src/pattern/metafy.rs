//! Replacing each cell by a tile.

use ahash::AHashMap;

use super::{About, Pattern};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::tree::{Combine, EMPTY, Id, LEAF_LEVEL, Store, Tree, deeper, occupied};

/// Lays out one tile for each cell of a square, memoised on the square.
struct Tiler<'a> {
    source: &'a Store,
    tile: Tree,
    pitch: &'a Point,
    squares: AHashMap<Id, Tree>,
    /// Parts of leaves, by their level and their rows.
    parts: AHashMap<(u32, Vec<u32>), Tree>,
}

impl Tiler<'_> {
    /// Joins four laid-out quadrants of a square of this level.
    fn join(&self, store: &mut Store, level: u32, quadrants: [Tree; 4]) -> Result<Tree> {
        let mut whole = quadrants[0];
        for (quadrant, (x, y)) in
            quadrants[1..].iter().zip([(1, 0), (0, 1), (1, 1)]).filter(|part| part.0.root != EMPTY)
        {
            let moved = store.translate(
                *quadrant,
                &((&self.pitch.x * x) << (level - 1), (&self.pitch.y * y) << (level - 1)).into(),
            )?;
            whole = store.combine(Combine::Union, whole, moved)?;
        }
        Ok(whole)
    }

    fn part(&mut self, store: &mut Store, level: u32, rows: Vec<u32>) -> Result<Tree> {
        if rows.iter().all(|&row| row == 0) {
            return Ok(Tree::EMPTY);
        }
        let key = (level, rows);
        if let Some(&done) = if level == 0 { Some(&self.tile) } else { self.parts.get(&key) } {
            return Ok(done);
        }
        let (half, mut quadrants) = (1 << (level - 1), [Tree::EMPTY; 4]);
        for (quadrant, tree) in quadrants.iter_mut().enumerate() {
            let rows =
                key.1[quadrant / 2 * half..][..half].iter().map(|row| row >> (quadrant % 2 * half) & ((1 << half) - 1));
            *tree = self.part(store, level - 1, rows.collect())?;
        }
        let whole = self.join(store, level, quadrants)?;
        self.parts.insert(key, whole);
        Ok(whole)
    }

    /// The tiles of a square whose top left cell is (0, 0).
    fn square(&mut self, store: &mut Store, id: Id, level: u32) -> Result<Tree> {
        if let Some(&done) = if id == EMPTY { Some(&Tree::EMPTY) } else { self.squares.get(&id) } {
            return Ok(done);
        }
        let whole = if level == LEAF_LEVEL {
            self.part(store, level, (0..32).map(|y| occupied(self.source.rows(id), y)).collect())?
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

impl Pattern {
    /// Replaces each cell within the bounding box by a tile: `on` if it is not dead, else `off`.
    ///
    /// The tile of the cell (x, y) is moved by (x, y) times `pitch`, and tiles may overlap. The
    /// default pitch is the size of the box around both tiles. The result has the rule of `on`.
    pub fn metafy(&self, on: &Self, off: &Self, pitch: Option<Point>) -> Result<Self> {
        let tile_size = [on, off]
            .into_iter()
            .filter_map(Self::bounds)
            .reduce(|a, b| a.union(&b))
            .map(|both| (both.width, both.height).into());
        let pitch = pitch.or(tile_size).unwrap_or((1, 1).into());
        if pitch.x <= 0 || pitch.y <= 0 {
            return Err(Error::invalid("the pitch must be positive"));
        }
        let dead = self.derive(&[], |store, trees| {
            let whole = store.bounds(trees[0]).map_or(Ok(Tree::EMPTY), |bounds| store.rectangle(&bounds, 1))?;
            store.combine(Combine::Difference, whole, trees[0])
        })?;
        let about = About { rule: on.rule().clone(), ..About::default() };
        on.clone().with_options(self.options().clone()).derive_as(about, &[off], |store, tiles| {
            let mut whole = Tree::EMPTY;
            for (cells, &tile) in [self, &dead].into_iter().zip(tiles) {
                let mut tiler = Tiler {
                    source: &cells.store,
                    tile,
                    pitch: &pitch,
                    squares: AHashMap::new(),
                    parts: AHashMap::new(),
                };
                let laid = tiler.square(store, cells.tree.root, cells.tree.level)?;
                let corner = cells.tree.corner();
                let placed = store.translate(laid, &(corner.x * &pitch.x, corner.y * &pitch.y).into())?;
                whole = store.combine(Combine::Union, whole, placed)?;
            }
            Ok(whole)
        })
    }
}
