//! A root and its level, and where that puts it on the plane.

use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::number::Int;
use crate::store::{EMPTY, Id, Roots};

pub(crate) const LEAF_LEVEL: u32 = 5;
/// The deepest tree: enough for any coordinate or generation that can be written down. A browser's stack
/// cannot grow, and overflows at about three times the depth that is allowed there.
pub(crate) const MAX_LEVEL: u32 = if cfg!(target_family = "wasm") { 1024 } else { 40_000 };
/// The column and row of each child within its parent.
pub(crate) const QUADRANTS: [(i64, i64); 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

/// A whole pattern within some store. It is centred on the corner between the cells (-1, 0) and
/// (0, 1), where Golly centres a macrocell file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub root: Id,
    /// Above [`LEAF_LEVEL`].
    pub level: u32,
}

impl Tree {
    pub const EMPTY: Self = Self { root: EMPTY, level: LEAF_LEVEL + 1 };

    pub fn is_empty(self) -> bool {
        self.root == EMPTY
    }

    /// The cell to the south-east of every tree's centre.
    pub fn centre() -> Point {
        (0, 1).into()
    }

    /// The top left cell.
    pub fn corner(self) -> Point {
        let half = Int::power_of_two(self.level - 1);
        Point { x: -&half, y: -half + 1 }
    }

    /// The level of the smallest tree that holds the cell.
    pub(super) fn level_for(cell: &Point) -> u32 {
        let bits = |offset: Int| if offset < 0 { (offset + 1).bits() } else { offset.bits() };
        bits(cell.x.clone()).max(bits(&cell.y - 1)).max(LEAF_LEVEL) + 1
    }
}

impl Roots for Tree {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        visit(&mut self.root);
    }
}

pub(crate) fn check_level(level: u32) -> Result<()> {
    if level > MAX_LEVEL {
        return Err(Error::too_large(format!("the pattern needs a tree of more than {MAX_LEVEL} levels")));
    }
    Ok(())
}
