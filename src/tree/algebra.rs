//! Building trees from trees: resizing the root, copying between stores, and set operations.

use super::memo::Memo;
use super::quadtree::{LEAF_LEVEL, Tree, check_level};
use crate::cells::{LeafPlane, occupied};
use crate::error::Result;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Store};

/// A set operation on the cells that are not dead. Where both operands have a cell and the result
/// does too, it takes the first operand's state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Combine {
    Union,
    Intersection,
    Difference,
    Xor,
}

impl Store {
    /// The same cells under a root of at least this level.
    pub fn pad(&mut self, mut tree: Tree, level: u32) -> Result<Tree> {
        check_level(level)?;
        while tree.level < level {
            let mut quadrants = self.children(tree.root);
            for (quadrant, child) in quadrants.iter_mut().enumerate() {
                let mut key = [EMPTY; 4];
                key[3 - quadrant] = *child;
                *child = self.join(key)?;
            }
            tree = Tree { root: self.join(quadrants)?, level: tree.level + 1 };
        }
        Ok(tree)
    }

    /// Whether all the cells lie in the centre square of half the side.
    fn has_empty_border(&self, quadrants: [Id; 4]) -> bool {
        (0..4).all(|quadrant| {
            (0..4).all(|part| part == 3 - quadrant || self.children(quadrants[quadrant])[part] == EMPTY)
        })
    }

    /// The same cells under the smallest root. Trimmed trees are equal if their cells are.
    pub fn trim(&mut self, tree: Tree) -> Result<Tree> {
        if tree.root == EMPTY {
            return Ok(Tree::EMPTY);
        }
        let mut quadrants = self.children(tree.root);
        let mut level = tree.level;
        while level > LEAF_LEVEL + 1 && self.has_empty_border(quadrants) {
            quadrants = self.centre(quadrants);
            level -= 1;
        }
        Ok(Tree { root: self.join(quadrants)?, level })
    }

    /// The square of exactly this level in the middle of a tree.
    pub fn middle(&mut self, tree: Tree, level: u32) -> Result<Tree> {
        let padded = self.pad(tree, level)?;
        let mut quadrants = self.children(padded.root);
        for _ in level..padded.level {
            quadrants = self.centre(quadrants);
        }
        Ok(Tree { root: self.join(quadrants)?, level })
    }

    /// Rebuilds a square bottom up. `leaf` makes each leaf, and `order` names the old quadrant
    /// that goes in each place. The square is in `source`, or else in this store.
    pub(super) fn rebuild(
        &mut self,
        source: Option<&Self>,
        (id, level): (Id, u32),
        order: [usize; 4],
        leaf: &impl Fn(&mut Self, Id) -> Result<Id>,
        memo: &mut Memo<Id>,
    ) -> Result<Id> {
        if id == EMPTY {
            return Ok(EMPTY);
        }
        if let Some(done) = memo.get(id) {
            return Ok(done);
        }
        if level == LEAF_LEVEL {
            return Ok(memo.insert(id, leaf(self, id)?));
        }
        let old = source.unwrap_or(self).children(id);
        let mut new = [EMPTY; 4];
        for (child, quadrant) in new.iter_mut().zip(order) {
            *child = deeper(level, || self.rebuild(source, (old[quadrant], level - 1), order, leaf, memo))?;
        }
        Ok(memo.insert(id, self.join(new)?))
    }

    /// Copies a tree from another store. Its states must fit this store's planes.
    pub fn import(&mut self, source: &Self, tree: Tree) -> Result<Tree> {
        self.import_planes(source, tree, |leaf, plane| leaf.get(plane).copied().unwrap_or([0; 32]))
    }

    /// Copies the cells in odd states from another store, and puts them in state 1.
    pub fn import_odd_states(&mut self, source: &Self, tree: Tree) -> Result<Tree> {
        // Plane 1 holds the odd ages, which are the even states.
        let odd = |leaf: &[LeafPlane], y: usize| occupied(leaf, y) & !leaf.get(1).map_or(0, |plane| plane[y]);
        self.import_planes(source, tree, |leaf, plane| {
            std::array::from_fn(|y| if plane == 0 { odd(leaf, y) } else { 0 })
        })
    }

    /// Copies a tree from another store, with each plane of a leaf made from the leaf there.
    fn import_planes(
        &mut self,
        source: &Self,
        tree: Tree,
        make: impl Fn(&[LeafPlane], usize) -> LeafPlane,
    ) -> Result<Tree> {
        let leaf = |store: &mut Self, id: Id| store.make_leaf(|_, plane| make(source.leaf(id), plane));
        let root = self.rebuild(Some(source), (tree.root, tree.level), [0, 1, 2, 3], &leaf, &mut Memo::new(source))?;
        Ok(Tree { root, ..tree })
    }

    pub fn combine(&mut self, operation: Combine, a: Tree, b: Tree) -> Result<Tree> {
        let level = a.level.max(b.level);
        let a = self.pad(a, level)?;
        let b = self.pad(b, level)?;
        let root = self.combine_squares(operation, a.root, b.root, level)?;
        self.trim(Tree { root, level })
    }

    fn combine_squares(&mut self, operation: Combine, a: Id, b: Id, level: u32) -> Result<Id> {
        use Combine::*;
        match operation {
            Union | Intersection if a == b => return Ok(a),
            Difference | Xor if a == b => return Ok(EMPTY),
            Union | Xor if a == EMPTY => return Ok(b),
            Union | Xor | Difference if b == EMPTY => return Ok(a),
            Intersection | Difference if a == EMPTY || b == EMPTY => return Ok(EMPTY),
            _ => {}
        }
        if level == LEAF_LEVEL {
            return self.make_leaf(|store, plane| {
                let (a, b) = (store.leaf(a), store.leaf(b));
                std::array::from_fn(|y| {
                    let (ours, theirs) = (a[plane][y], b[plane][y]);
                    match operation {
                        Union => ours | theirs & !occupied(a, y),
                        Intersection => ours & occupied(b, y),
                        Difference => ours & !occupied(b, y),
                        Xor => ours & !occupied(b, y) | theirs & !occupied(a, y),
                    }
                })
            });
        }
        let memo = self.join([a, b, Id::value(operation as u32), Memoised::Combine.tag()])?;
        if let Some(known) = self.result(memo) {
            return Ok(known);
        }
        let mut children = self.children(a);
        for (child, other) in children.iter_mut().zip(self.children(b)) {
            *child = deeper(level, || self.combine_squares(operation, *child, other, level - 1))?;
        }
        let result = self.join(children)?;
        self.set_result(memo, result);
        Ok(result)
    }
}
