//! A hash of the cells that does not change when they are moved.
//!
//! It is the sum over the cells of X^x * Y^y * Z^plane, modulo a prime. The sums of squares are kept from one
//! generation to the next, so it costs only what is new.

use foldhash::HashMap;

use super::costs;
use super::dense::Tiles;
use super::field::Field;
use crate::cells::{Block, set_bits};
use crate::error::Result;
use crate::limits::{Budget, Lease, Work};
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::Tree;

/// A Mersenne prime, and three arbitrary numbers below it: X, Y and Z.
const MODULUS: u64 = (1 << 61) - 1;
const ACROSS: u64 = 0x0e37_79b9_7f4a_7c15;
const DOWN: u64 = 0x05eb_ca6b_c2b2_ae35;
const UP_A_PLANE: u64 = 0x07d4_eb2f_1656_67c5;
/// Stands for a sum that has not been found. One that really is this is merely found again.
const UNKNOWN: u64 = 0;

fn times(first: u64, second: u64) -> u64 {
    reduced(u128::from(first) * u128::from(second))
}

fn reduced(number: u128) -> u64 {
    let modulus = u128::from(MODULUS);
    (((number & modulus) + (number >> 61)) as u64) % MODULUS
}

fn power(base: u64, exponent: &Int) -> u64 {
    let exponent = exponent.modulo(MODULUS - 1);
    let step = |value, bit: u32| times(times(value, value), if exponent >> bit & 1 == 1 { base } else { 1 });
    (0..MODULUS.ilog2() + 1).rev().fold(1, step)
}

/// The sum for cells of any state, from that of each plane.
fn of_planes(sums: impl DoubleEndedIterator<Item = u64>) -> u64 {
    sums.rev().fold(0, |above, sum| (times(above, UP_A_PLANE) + sum) % MODULUS)
}

pub(super) struct Fingerprints {
    /// By the rows of the nodes, and of the leaves.
    sums: [Vec<u64>; 2],
    /// The count of the store's collections for which the rows hold.
    collections: u64,
    /// X and Y to the power 2^level, for each level so far.
    sides: Vec<[u64; 2]>,
    /// X to the power of each column of a tile, and Y to that of each row.
    columns: [u64; 64],
    rows: [u64; 64],
    /// The same for the columns and the rows of tiles that were met last.
    places: [HashMap<i64, u64>; 2],
    lease: Lease,
    /// The work that has not been counted yet.
    pub work: Work,
}

impl Fingerprints {
    pub fn new(budget: &Budget) -> Self {
        let [columns, rows] = [ACROSS, DOWN].map(|base| std::array::from_fn(|exponent| power(base, &exponent.into())));
        let lease = budget.lease("the search for a period");
        Self {
            sums: Default::default(),
            collections: 0,
            sides: vec![[ACROSS, DOWN]],
            columns,
            rows,
            places: Default::default(),
            lease,
            work: 0,
        }
    }

    /// Positions count from the corner of the bounding box if the cells `may_move`.
    pub fn of(&mut self, field: &Field, store: &Store, may_move: bool) -> Result<u64> {
        let (sum, mut corner) = match field {
            &Field::Tree(tree) => (self.of_tree(store, tree)?, tree.corner()),
            Field::Tiles(tiles) => (self.of_tiles(tiles), tiles.origin.clone()),
        };
        if let Some(bounds) = field.bounds(store).filter(|_| may_move) {
            corner.x -= bounds.left;
            corner.y -= bounds.top;
        }
        self.work += costs::TREE_QUERY;
        Ok(times(times(sum, power(ACROSS, &corner.x)), power(DOWN, &corner.y)))
    }

    fn of_tiles(&mut self, tiles: &Tiles) -> u64 {
        if self.places.iter().any(|powers| powers.len() > 2 * tiles.count()) {
            self.places = Default::default();
        }
        let mut total = 0;
        for ((column, row), planes) in tiles.occupied() {
            let [across, down] = [(0, ACROSS, column), (1, DOWN, row)].map(|(axis, base, place)| {
                *self.places[axis].entry(place).or_insert_with(|| power(base, &(64 * place).into()))
            });
            let sum = of_planes(planes.iter().map(|plane| self.of_block(plane)));
            total = (total + times(times(sum, across), down)) % MODULUS;
            self.work += costs::FINGERPRINTED_LEAF;
        }
        total
    }

    fn of_block(&self, block: &Block) -> u64 {
        let rows = (0..64).fold(0, |rows, y| rows | u64::from(block.row(y) != 0) << y);
        self.of_rows(set_bits(rows).map(|y| (y, block.row(y))))
    }

    /// The sum for some rows of a tile or a leaf, each after its number.
    fn of_rows(&self, rows: impl Iterator<Item = (usize, u64)>) -> u64 {
        let row = |cells: u64| reduced(set_bits(cells).map(|x| u128::from(self.columns[x])).sum());
        reduced(rows.map(|(y, cells)| u128::from(times(row(cells), self.rows[y]))).sum())
    }

    fn of_tree(&mut self, store: &Store, tree: Tree) -> Result<u64> {
        if std::mem::replace(&mut self.collections, store.collections()) != store.collections() {
            self.sums = Default::default();
        }
        let rows = [store.node_count(), store.leaf_count()];
        self.lease.resize((rows[0] + rows[1]) * size_of::<u64>())?;
        for (sums, rows) in self.sums.iter_mut().zip(rows) {
            sums.resize(rows, UNKNOWN);
        }
        while self.sides.len() < tree.level as usize {
            self.sides.push(self.sides[self.sides.len() - 1].map(|side| times(side, side)));
        }
        self.work += costs::BOUNDED_LEVEL * Work::from(tree.level);
        Ok(self.sum(store, tree.root, tree.level))
    }

    fn sum(&mut self, store: &Store, id: Id, level: u32) -> u64 {
        let table = usize::from(id.is_leaf());
        if id == EMPTY || self.sums[table][id.row()] != UNKNOWN {
            return self.sums[table][id.row()];
        }
        let sum = if id.is_leaf() {
            self.work += costs::FINGERPRINTED_LEAF;
            let of_plane = |rows: &[u32; 32]| {
                self.of_rows(rows.iter().map(|&cells| cells.into()).enumerate().filter(|row| row.1 != 0))
            };
            of_planes(store.leaf(id).iter().map(of_plane))
        } else {
            self.work += costs::FINGERPRINTED_NODE;
            let [nw, ne, sw, se] = store.children(id).map(|child| deeper(level, || self.sum(store, child, level - 1)));
            let [across, down] = self.sides[level as usize - 1];
            (nw + times(ne, across) + times((sw + times(se, across)) % MODULUS, down)) % MODULUS
        };
        self.sums[table][id.row()] = sum;
        sum
    }
}
