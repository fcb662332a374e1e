//! Shearing a tree, which is what turning hexagons does to their square cells.

use foldhash::HashMap;

use super::motion::{FREE_MEMO_ENTRIES, MEMO_ENTRY_COST};
use super::quadtree::{LEAF_LEVEL, Tree, check_level};
use crate::error::Result;
use crate::geometry::Point;
use crate::limits::Lease;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};

struct Shear {
    memo: HashMap<[Id; 2], Id>,
    lease: Lease,
}

impl Shear {
    /// What is in the place of the `east` square when each row of it and of its neighbour has moved right by as many
    /// cells as there are rows above it.
    fn square(&mut self, store: &mut Store, [west, east]: [Id; 2], level: u32) -> Result<Id> {
        if [west, east] == [EMPTY; 2] {
            return Ok(EMPTY);
        }
        if let Some(&done) = self.memo.get(&[west, east]) {
            return Ok(done);
        }
        let result = if level == LEAF_LEVEL {
            store.make_leaf(|store, plane| {
                let (west, east) = (&store.leaf(west)[plane], &store.leaf(east)[plane]);
                std::array::from_fn(|y| ((u64::from(west[y]) | u64::from(east[y]) << 32) >> (32 - y)) as u32)
            })?
        } else {
            let [_, west_ne, west_sw, west_se] = store.children(west);
            let [east_nw, east_ne, east_sw, _] = store.children(east);
            let pairs = [[west_ne, east_nw], [east_nw, east_ne], [west_sw, west_se], [west_se, east_sw]];
            let mut children = [EMPTY; 4];
            for (child, pair) in children.iter_mut().zip(pairs) {
                *child = deeper(level, || self.square(store, pair, level - 1))?;
            }
            store.join(children)?
        };
        if self.memo.len() > FREE_MEMO_ENTRIES {
            store.lease_beside(&mut self.lease, self.memo.len() * MEMO_ENTRY_COST)?;
        }
        self.memo.insert([west, east], result);
        Ok(result)
    }
}

impl Store {
    /// Takes each cell from (x, y) to (x + y, y).
    pub(super) fn shear(&mut self, tree: Tree) -> Result<Tree> {
        check_level(tree.level + 1)?;
        let mut shear = Shear { memo: HashMap::default(), lease: self.budget().lease("turning the pattern") };
        let west = shear.square(self, [EMPTY, tree.root], tree.level)?;
        let east = shear.square(self, [tree.root, EMPTY], tree.level)?;
        let sheared = Tree { root: self.join([west, east, EMPTY, EMPTY])?, level: tree.level + 1 };
        let (old, new) = (tree.corner(), sheared.corner());
        self.translate(sheared, &Point { x: old.x + &old.y - new.x, y: old.y - new.y })
    }
}
