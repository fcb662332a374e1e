//! Builds a tree from cells that arrive in any order, holding only a bounded number of them.

use ahash::AHashMap;

use super::{Combine, Keep, LEAF_LEVEL, Store, Tree};
use crate::error::{ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::encode;
use crate::number::Int;

/// The most planes of leaves that are open for writing: 2 MiB of them.
const OPEN_PLANES: usize = 1 << 14;
/// Longer runs, and cells further out, go into the tree directly.
const LONG_RUN: u128 = 2048;
const NEAR: i128 = 1 << 60;

/// Positions are counted from an origin, and each cell is given at most one state.
pub(crate) struct Builder {
    store: Store,
    tree: Tree,
    origin: Point,
    /// The origin's place within its leaf. The rest of it is added to the finished tree, which
    /// then keeps its leaves.
    skew: (i128, i128),
    /// Where each open leaf starts in `words`.
    open: AHashMap<(i64, i64), usize>,
    words: Vec<u32>,
    /// The store's cost after the last collection.
    live_cost: usize,
}

impl Builder {
    pub fn new(store: Store, origin: Point) -> Self {
        let skew = (origin.x.modulo(32).into(), (&origin.y - 1).modulo(32).into());
        Self { store, tree: Tree::EMPTY, origin, skew, open: AHashMap::new(), words: Vec::new(), live_cost: 0 }
    }

    /// The column of the origin within its leaf. Words that start on a leaf's edge are cheapest.
    pub fn skew(&self) -> u32 {
        self.skew.0 as u32
    }

    /// Sets the cells from (x, y) rightwards whose bits are set. The position is within 2^120.
    #[inline]
    pub fn word(&mut self, x: i128, y: i128, cells: u32, state: u8) -> Result<()> {
        if x.abs().max(y.abs()) > NEAR {
            return crate::kernel::set_bits(cells.into())
                .try_for_each(|bit| self.cell(&(x + bit as i128, y).into(), state));
        }
        let (x, y) = ((x + self.skew.0) as i64, (y + self.skew.1) as i64);
        let spread = u64::from(cells) << (x & 31);
        for (column, cells) in [(x >> 5, spread as u32), ((x >> 5) + 1, (spread >> 32) as u32)] {
            if cells == 0 {
                continue;
            }
            let planes = self.store.planes();
            if self.words.len() >= 32 * OPEN_PLANES {
                self.flush()?;
            }
            let start = *self.open.entry((column, y >> 5)).or_insert_with(|| {
                self.words.resize(self.words.len() + 32 * planes, 0);
                self.words.len() - 32 * planes
            });
            for plane in crate::kernel::set_bits(encode(state).into()) {
                self.words[start + 32 * plane + (y & 31) as usize] |= cells;
            }
        }
        Ok(())
    }

    /// Sets `length` cells from (x, y) rightwards.
    pub fn run(&mut self, x: i128, y: i128, length: u128, state: u8) -> Result<()> {
        if length >= LONG_RUN || x.abs().max(y.abs()) > NEAR {
            return self.rectangle(&(x, y).into(), length.into(), state);
        }
        (0..length)
            .step_by(32)
            .try_for_each(|done| self.word(x + done as i128, y, u32::MAX >> (32 - (length - done).min(32)), state))
    }

    pub fn cell(&mut self, cell: &Point, state: u8) -> Result<()> {
        match (cell.x.small().map(i128::from), cell.y.small().map(i128::from)) {
            (Some(x), Some(y)) if x.abs().max(y.abs()) <= NEAR => self.word(x, y, 1, state),
            _ => self.rectangle(cell, 1.into(), state),
        }
    }

    fn rectangle(&mut self, start: &Point, length: Int, state: u8) -> Result<()> {
        let area = Rect::new(&start.x + self.skew.0, &start.y + self.skew.1 + 1, length, 1);
        self.update(|store, tree| {
            let cells = store.rectangle(&area, state)?;
            store.combine(Combine::Union, tree, cells)
        })
    }

    fn flush(&mut self) -> Result<()> {
        let (mut open, mut words) = (std::mem::take(&mut self.open), std::mem::take(&mut self.words));
        let mut starts: Vec<_> = open.drain().collect();
        starts.sort_unstable_by_key(|leaf| leaf.1);
        self.update(|store, tree| {
            let leaves = starts
                .iter()
                .map(|&(place, start)| Ok((place, store.add_leaf(&words[start..])?)))
                .collect::<Result<_>>()?;
            let cells = store.assemble(leaves, LEAF_LEVEL)?;
            store.combine(Combine::Union, tree, cells)
        })?;
        words.clear();
        (self.open, self.words) = (open, words);
        Ok(())
    }

    /// Replaces the tree, collecting the earlier ones often enough that they never dominate.
    fn update(&mut self, change: impl Fn(&mut Store, Tree) -> Result<Tree>) -> Result<()> {
        if self.store.cost() > 4 * self.live_cost + (8 << 20) {
            self.collect()?;
        }
        self.tree = match change(&mut self.store, self.tree) {
            Err(error) if error.kind() == ErrorKind::Memory => {
                self.collect()?;
                change(&mut self.store, self.tree)?
            }
            changed => changed?,
        };
        Ok(())
    }

    fn collect(&mut self) -> Result<()> {
        self.store.collect(std::slice::from_mut(&mut self.tree.root), Keep::Roots)?;
        self.live_cost = self.store.cost();
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Store, Tree)> {
        self.flush()?;
        let offset = Point { x: &self.origin.x - self.skew.0, y: &self.origin.y - 1 - self.skew.1 };
        self.update(|store, tree| store.translate(tree, &offset))?;
        Ok((self.store, self.tree))
    }
}
