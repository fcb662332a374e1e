//! Where the plane is cut into metacells.

use super::scale::{LEVELS, Scale};
use crate::cells::Position;
use crate::error::Result;
use crate::geometry::Rect;
use crate::number::Int;
use crate::store::Store;
use crate::tree::{PassName, Tree};

/// Lower names belong to the passes that file ships.
const FIRST_PASS_NAME: i64 = 1 << 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    /// That of a metacell.
    level: u32,
    /// How far the metacells lie from the squares of a tree. It is at most half the pitch either way.
    offset: Position,
}

impl Cut {
    /// Along the squares of a tree.
    pub fn along_squares(scale: Scale) -> Self {
        Self { level: scale.level, offset: (0, 0) }
    }

    /// So that the cells fill their outermost metacells, or else stick out of them, equally on both sides.
    pub fn around(bounds: &Rect, scale: Scale) -> Self {
        let pitch = scale.pitch() as i64;
        let centred = |cells: &Int| (cells + pitch / 2).modulo(scale.pitch()) as i64 - pitch / 2;
        let offset = |start: &Int, size: &Int| centred(&(start + centred(size) / 2));
        let centre = Tree::centre();
        let (left, top) = (&bounds.left - centre.x, &bounds.top - centre.y);
        Self { level: scale.level, offset: (offset(&left, &bounds.width), offset(&top, &bounds.height)) }
    }

    /// The same cells as a tree whose level is 0 at a metacell.
    pub fn to_metacells(self, store: &mut Store, cells: Tree) -> Result<Tree> {
        let moved = moved(store, cells, (-self.offset.0, -self.offset.1))?;
        let Tree { root, level } = store.pad(moved, self.level + Tree::EMPTY.level)?;
        Ok(Tree { root, level: level - self.level })
    }

    /// The reverse.
    pub fn to_cells(self, store: &mut Store, Tree { root, level }: Tree) -> Result<Tree> {
        moved(store, Tree { root, level: level + self.level }, self.offset)
    }

    /// A region's cells, counted from the centre of the tree of metacells.
    pub fn locate(self, region: &Rect) -> Rect {
        let centre = Tree::centre();
        let (left, top) = (&region.left - centre.x - self.offset.0, &region.top - centre.y - self.offset.1);
        Rect::new(left, top, &region.width, &region.height)
    }
}

/// It is memoised, and so costs only what has changed since the last step.
fn moved(store: &mut Store, tree: Tree, (x, y): Position) -> Result<Tree> {
    let farthest = 1 << (LEVELS.end() - 1);
    let name = FIRST_PASS_NAME + (y + farthest) * (2 * farthest + 1) + x + farthest;
    store.translate_named(tree, &(x, y).into(), Some(PassName(name as u32)))
}
