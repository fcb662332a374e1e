//! Builds a tree from cells that arrive in any order, holding only a bounded number of them.

use foldhash::HashMap;

use super::algebra::Combine;
use super::quadtree::{LEAF_LEVEL, Tree};
use crate::cells::{LeafPlane, Position, encode, set_bits};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::store::{Keep, Store};

/// The most planes of leaves that are open for writing: 2 MiB of them.
const OPEN_PLANES: usize = 1 << 14;
/// Longer runs, and cells further out, go into the tree directly.
const LONG_RUN: u128 = 2048;
const NEAR: i128 = 1 << 60;
/// Earlier trees are collected once the store costs this many times the live cells, plus [`FREE_GARBAGE`].
const GARBAGE_FACTOR: usize = 4;
const FREE_GARBAGE: usize = 8 << 20;

/// Positions are counted from an origin, and each cell is given at most one state.
pub(crate) struct Builder {
    store: Store,
    tree: Tree,
    origin: Point,
    /// The origin's place within its leaf. The rest of it is added to the finished tree, which
    /// then keeps its leaves.
    skew_x: i128,
    skew_y: i128,
    /// The number of each open leaf, and by that its place and its planes.
    open: HashMap<Position, usize>,
    places: Vec<Position>,
    planes: Vec<LeafPlane>,
    /// The leaf after the one written last. In a full row of leaves it is the next to be written.
    likely: usize,
    /// The store's cost after the last collection.
    live_cost: usize,
}

impl Builder {
    pub fn new(store: Store, origin: Point) -> Self {
        let skew_x = origin.x.modulo(32).into();
        let skew_y = (&origin.y - 1).modulo(32).into();
        Self {
            store,
            tree: Tree::EMPTY,
            origin,
            skew_x,
            skew_y,
            open: HashMap::default(),
            places: Vec::new(),
            planes: Vec::new(),
            likely: 0,
            live_cost: 0,
        }
    }

    /// The column of the origin within its leaf. Words that start on a leaf's edge are cheapest.
    pub fn skew(&self) -> u32 {
        self.skew_x as u32
    }

    pub fn can_hold(&self, state: u8) -> bool {
        encode(state) >> self.store.planes() == 0
    }

    /// Goes on in a store with more planes.
    pub fn move_to(&mut self, mut store: Store) -> Result<()> {
        self.flush()?;
        self.tree = store.import(&self.store, self.tree)?;
        self.store = store;
        Ok(())
    }

    /// Sets the cells from (x, y) rightwards whose bits are set. The position is within 2^120.
    #[inline]
    pub fn word(&mut self, x: i128, y: i128, cells: u64, state: u8) -> Result<()> {
        if x.abs().max(y.abs()) > NEAR {
            for bit in set_bits(cells) {
                self.cell(&(x + bit as i128, y).into(), state)?;
            }
            return Ok(());
        }
        let (x, y) = ((x + self.skew_x) as i64, (y + self.skew_y) as i64);
        let spread = u128::from(cells) << (x & 31);
        for part in 0..3 {
            let (column, cells) = ((x >> 5) + part, (spread >> (32 * part)) as u32);
            if cells == 0 {
                continue;
            }
            let place = (column, y >> 5);
            let leaf = if self.places.get(self.likely) == Some(&place) { self.likely } else { self.leaf_at(place)? };
            self.likely = leaf + 1;
            let start = leaf * self.store.planes();
            for plane in set_bits(encode(state).into()) {
                self.planes[start + plane][(y & 31) as usize] |= cells;
            }
        }
        Ok(())
    }

    /// The number of the leaf at a place, which is opened if need be.
    fn leaf_at(&mut self, place: Position) -> Result<usize> {
        if self.planes.len() >= OPEN_PLANES {
            self.flush()?;
        }
        Ok(*self.open.entry(place).or_insert_with(|| {
            self.planes.resize(self.planes.len() + self.store.planes(), [0; 32]);
            self.places.push(place);
            self.places.len() - 1
        }))
    }

    /// Sets `length` cells from (x, y) rightwards.
    pub fn run(&mut self, x: i128, y: i128, length: u128, state: u8) -> Result<()> {
        if length >= LONG_RUN || x.abs().max(y.abs()) > NEAR {
            return self.rectangle(&(x, y).into(), length.into(), state);
        }
        for done in (0..length).step_by(64) {
            self.word(x + done as i128, y, u64::MAX >> (64 - (length - done).min(64)), state)?;
        }
        Ok(())
    }

    pub fn cell(&mut self, cell: &Point, state: u8) -> Result<()> {
        self.cells(cell, 1, state)
    }

    /// Like [`run`](Self::run), from any position.
    #[inline]
    pub fn cells(&mut self, start: &Point, length: u64, state: u8) -> Result<()> {
        match (start.x.small(), start.y.small()) {
            (Some(x), Some(y)) => self.run(x.into(), y.into(), length.into(), state),
            _ => self.rectangle(start, length.into(), state),
        }
    }

    fn rectangle(&mut self, start: &Point, length: Int, state: u8) -> Result<()> {
        let area = Rect::new(&start.x + self.skew_x, &start.y + self.skew_y + 1, length, 1);
        self.update(|store, tree| {
            let cells = store.rectangle(&area, state)?;
            store.combine(Combine::Union, tree, cells)
        })
    }

    fn flush(&mut self) -> Result<()> {
        self.open.clear();
        let places = std::mem::take(&mut self.places);
        let mut planes = std::mem::take(&mut self.planes);
        self.update(|store, tree| {
            let mut leaves = Vec::with_capacity(places.len());
            for (&place, leaf) in places.iter().zip(planes.chunks_exact(store.planes())) {
                leaves.push((place, store.add_leaf(leaf)?));
            }
            let cells = store.assemble(leaves, LEAF_LEVEL)?;
            store.combine(Combine::Union, tree, cells)
        })?;
        planes.clear();
        self.planes = planes;
        Ok(())
    }

    /// Replaces the tree, collecting the earlier ones often enough that they never dominate.
    fn update(&mut self, change: impl Fn(&mut Store, Tree) -> Result<Tree>) -> Result<()> {
        if self.store.cost() > GARBAGE_FACTOR * self.live_cost + FREE_GARBAGE {
            self.store.collect(&mut self.tree, Keep::Roots, 1);
            self.live_cost = self.store.cost();
        }
        self.tree = self.store.with_room(&mut self.tree, |store, &tree| change(store, tree))?;
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Store, Tree)> {
        self.flush()?;
        let offset = Point { x: &self.origin.x - self.skew_x, y: &self.origin.y - 1 - self.skew_y };
        self.update(|store, tree| store.translate(tree, &offset))?;
        self.store.shed_garbage(&mut self.tree);
        Ok((self.store, self.tree))
    }
}
