//! Hash-consed quadtrees: the store, its collector, and the operations on trees.
//!
//! A node of level k is a square of side 2^k. Level 5 is a leaf, which holds bit planes; higher
//! nodes hold four children, in the order NW, NE, SW, SE. Equal squares in one store have equal
//! ids, and id 0 is the empty square of every level.
//!
//! A [`Tree`] is centred on the corner between the cells (-1, 0) and (0, 1), where Golly centres
//! a macrocell file. Functions here take and return true cell coordinates.

mod algebra;
mod bucket;
mod builder;
mod collect;
mod fold;
mod motion;
mod region;
mod rows;
mod store;
mod table;

pub(crate) use algebra::Combine;
pub(crate) use builder::Builder;
pub(crate) use collect::Keep;
pub(crate) use fold::Memo;
pub(crate) use store::{Cursors, Store, Writer};
pub(crate) use table::Full;

use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::MAX_PLANES;
use crate::number::Int;

/// A node, a leaf (top bits `10`) or, within keys and results, a plain value (top bits `11`).
pub(crate) type Id = u32;

pub(crate) const EMPTY: Id = 0;
const LEAF: Id = 0b10 << 30;
/// A node with a plain value in its key is not a square but a memo: an operation on the ids in
/// the key, whose answer is the node's result. Memos share the squares' index, cap and collector.
pub(crate) const VALUE: Id = 0b11 << 30;
/// The result of a node that has none yet.
pub(crate) const UNSOLVED: Id = u32::MAX;

pub(crate) const LEAF_LEVEL: u32 = 5;
/// The deepest tree: enough for any coordinate or generation that can be written down.
pub(crate) const MAX_LEVEL: u32 = 40_000;

/// The operation that a memo records, as the last word of its key.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Memoised {
    /// A square advanced by less than its full step.
    Step = VALUE,
    /// Two layers of a square, advanced.
    LayeredStep,
    /// Just two layers, as the answer to the above.
    Layers,
    Lanes,
    Combine,
}

/// A whole pattern within some store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub root: Id,
    /// Above [`LEAF_LEVEL`].
    pub level: u32,
}

impl Tree {
    pub const EMPTY: Self = Self { root: EMPTY, level: LEAF_LEVEL + 1 };

    /// The top left cell.
    pub fn corner(self) -> Point {
        let half = Int::power_of_two(self.level - 1);
        Point { x: -&half, y: -half + 1 }
    }

    /// The level of the smallest tree that holds the cell.
    fn level_for(cell: &Point) -> u32 {
        let bits = |offset: Int| if offset < 0 { (offset + 1).bits() } else { offset.bits() };
        bits(cell.x.clone()).max(bits(&cell.y - 1)).max(LEAF_LEVEL) + 1
    }
}

/// The planes of a leaf, 32 rows each. Those beyond the store's are zero.
pub(crate) type Leaf = [[u32; 32]; MAX_PLANES];
pub(crate) const EMPTY_LEAF: Leaf = [[0; 32]; MAX_PLANES];

/// The cells of one row of a leaf that are not dead.
#[inline]
pub(crate) fn occupied(leaf: &[u32], y: usize) -> u32 {
    leaf.as_chunks::<32>().0.iter().fold(0, |cells, plane| cells | plane[y])
}

/// The state of one cell of a leaf.
pub(crate) fn state_at(leaf: &[u32], x: usize, y: usize) -> u8 {
    crate::kernel::decode(leaf.as_chunks::<32>().0.iter().map(|plane| plane[y] >> x & 1 == 1))
}

pub(crate) fn check_level(level: u32) -> Result<()> {
    match level <= MAX_LEVEL {
        true => Ok(()),
        false => Err(Error::too_large(format!("the pattern needs a tree of more than {MAX_LEVEL} levels"))),
    }
}

/// Runs one level of a recursion over a tree, on a fresh stack if this one is running out.
#[inline(always)]
pub(crate) fn deeper<T>(level: u32, recurse: impl FnOnce() -> T) -> T {
    if level.is_multiple_of(16) { stacker::maybe_grow(256 << 10, 2 << 20, recurse) } else { recurse() }
}
