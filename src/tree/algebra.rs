//! Building trees from trees: resizing the root, copying between stores, and set operations.

use super::memo::Memo;
use super::quadtree::{LEAF_LEVEL, Tree, check_level};
use crate::cells::{LeafPlane, encode, in_odd_states, in_state, occupied, states_in_row};
use crate::error::Result;
use crate::platform::stack::deeper;
use crate::rule::Rule;
use crate::store::{EMPTY, Id, Memoised, Store};

/// A way to make one tree of two. Where the result has a cell, it takes the first operand's state if there is one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Combine {
    /// The cells of either.
    Union,
    /// The same under a History or Super rule: a live cell of the second takes the place of a dead mark of the first.
    UnionOfMarks,
    /// The cells that both have in the same state.
    Intersection,
    /// The cells of the first that the second does not have in the same state.
    Difference,
    /// The cells whose states differ.
    Xor,
    /// The same under a History or Super rule, in the states that the union of marks has.
    XorOfMarks,
    /// The cells of the first where the second has one, in any state.
    Inside,
    /// The cells of the first where the second has none.
    Outside,
}

impl Combine {
    /// The form that the operation takes under a rule.
    pub fn under(self, rule: &Rule) -> Self {
        match self {
            Self::Union if rule.has_marks() => Self::UnionOfMarks,
            Self::Xor if rule.has_marks() => Self::XorOfMarks,
            _ => self,
        }
    }

    /// The cells of one row of two leaves that the result takes from the first, and those from the second.
    fn selection(self, a: &[LeafPlane], b: &[LeafPlane], y: usize) -> (u32, u32) {
        let differing = || a.iter().zip(b).fold(0, |cells, (ours, theirs)| cells | ours[y] ^ theirs[y]);
        match self {
            Self::Union => (u32::MAX, !occupied(a, y)),
            Self::UnionOfMarks => {
                let from_second = !occupied(a, y) | in_odd_states(b, y) & !in_odd_states(a, y);
                (!from_second, from_second)
            }
            Self::Intersection => (!differing(), 0),
            Self::Difference => (differing(), 0),
            Self::Xor => (differing(), !occupied(a, y)),
            Self::XorOfMarks => {
                let (from_first, from_second) = Self::UnionOfMarks.selection(a, b, y);
                (from_first & differing(), from_second)
            }
            Self::Inside => (occupied(b, y), 0),
            Self::Outside => (!occupied(b, y), 0),
        }
    }
}

impl Store {
    /// The same cells under a root of at least this level.
    pub fn pad(&mut self, mut tree: Tree, level: u32) -> Result<Tree> {
        check_level(level)?;
        self.lease_levels(level.max(tree.level))?;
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

    /// Copies the live cells of a History or Super rule from another store, and puts them in state 1.
    pub fn import_live(&mut self, source: &Self, tree: Tree) -> Result<Tree> {
        self.import_planes(source, tree, |leaf, plane| {
            std::array::from_fn(|y| if plane == 0 { in_odd_states(leaf, y) } else { 0 })
        })
    }

    /// Gives each cell that is not in state 0 a new state, which must fit this store's planes.
    pub fn map_states(&mut self, tree: Tree, new_state: impl Fn(u8) -> u8) -> Result<Tree> {
        let row = |leaf: &[LeafPlane], plane: usize, y: usize| {
            let states = states_in_row(leaf, y, u32::MAX).map(|(state, _)| state);
            let in_plane = states.filter(|&state| encode(new_state(state)) >> plane & 1 == 1);
            in_plane.fold(0, |cells, state| cells | in_state(leaf, y, state))
        };
        let leaf = |store: &mut Self, id: Id| {
            store.make_leaf(|store, plane| std::array::from_fn(|y| row(store.leaf(id), plane, y)))
        };
        let root = self.rebuild(None, (tree.root, tree.level), [0, 1, 2, 3], &leaf, &mut Memo::new(self))?;
        self.trim(Tree { root, ..tree })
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

    pub(super) fn combine_squares(&mut self, operation: Combine, a: Id, b: Id, level: u32) -> Result<Id> {
        use Combine::*;
        match operation {
            Union | UnionOfMarks | Intersection | Inside if a == b => return Ok(a),
            Difference | Xor | XorOfMarks | Outside if a == b => return Ok(EMPTY),
            Union | UnionOfMarks | Xor | XorOfMarks if a == EMPTY => return Ok(b),
            Union | UnionOfMarks | Xor | XorOfMarks | Difference | Outside if b == EMPTY => return Ok(a),
            _ if a == EMPTY || b == EMPTY => return Ok(EMPTY),
            _ => {}
        }
        if level == LEAF_LEVEL {
            let selections: [_; 32] = std::array::from_fn(|y| operation.selection(self.leaf(a), self.leaf(b), y));
            return self.make_leaf(|store, plane| {
                let (a, b) = (&store.leaf(a)[plane], &store.leaf(b)[plane]);
                std::array::from_fn(|y| {
                    let (from_first, from_second) = selections[y];
                    a[y] & from_first | b[y] & from_second
                })
            });
        }
        self.memoised([a, b, Id::value(operation as u32), Memoised::Combine.tag()], |store| {
            let mut children = store.children(a);
            for (child, other) in children.iter_mut().zip(store.children(b)) {
                *child = deeper(level, || store.combine_squares(operation, *child, other, level - 1))?;
            }
            store.join(children)
        })
    }
}
