//! Questions about a tree, answered in time proportional to its distinct nodes.
//!
//! They take `&self` and bring their own working memory, so a node holds only what stepping needs.

use ahash::{AHashMap, AHashSet};

use super::{EMPTY, Id, LEAF, LEAF_LEVEL, Store, Tree, occupied, state_at};
use crate::geometry::{Point, Rect};
use crate::number::Int;

/// A number below `u32::MAX` for some of the ids that a store has when the memo is made. It
/// starts as a hash map, and becomes an array once that is the smaller of the two.
pub(crate) struct Memo {
    sparse: AHashMap<Id, u32>,
    /// Each value plus one: the nodes, then the leaves.
    dense: Vec<u32>,
    nodes: usize,
    rows: usize,
}

impl Memo {
    pub fn new(store: &Store) -> Self {
        let nodes = store.nodes.len();
        Self { sparse: AHashMap::new(), dense: Vec::new(), nodes, rows: nodes + store.leaves.len() }
    }

    #[inline]
    fn place(&self, id: Id) -> usize {
        if id < LEAF { id as usize } else { self.nodes + (id & !LEAF) as usize }
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<u32> {
        if self.dense.is_empty() { self.sparse.get(&id).copied() } else { self.dense[self.place(id)].checked_sub(1) }
    }

    /// Returns the value.
    #[inline]
    pub fn insert(&mut self, id: Id, value: u32) -> u32 {
        if !self.dense.is_empty() {
            let place = self.place(id);
            self.dense[place] = value + 1;
        } else if self.sparse.insert(id, value).is_none() && self.sparse.len() > (self.rows / 64).min(100_000) {
            self.dense = vec![0; self.rows];
            for (id, value) in std::mem::take(&mut self.sparse) {
                self.insert(id, value);
            }
        }
        value
    }
}

/// Up to this level, a sum of at most one for each cell fits in a [`Memo`].
const SMALL_LEVEL: u32 = 15;

impl Store {
    pub fn state(&self, tree: Tree, cell: &Point) -> u8 {
        if Tree::level_for(cell) > tree.level {
            return 0;
        }
        let corner = tree.corner();
        let (x, y) = (&cell.x - corner.x, &cell.y - corner.y);
        let quadrant = |level: u32| usize::from(x.bit(level)) + 2 * usize::from(y.bit(level));
        let leaf = (LEAF_LEVEL..tree.level).rev().fold(tree.root, |node, level| self.children(node)[quadrant(level)]);
        state_at(self.rows(leaf), x.modulo(32) as usize, y.modulo(32) as usize)
    }

    pub fn population(&self, tree: Tree) -> Int {
        self.sum(tree, LEAF_LEVEL, |leaf| self.leaf_population(leaf))
    }

    #[inline]
    pub fn leaf_population(&self, leaf: Id) -> u32 {
        match self.rows(leaf) {
            rows if self.planes() == 1 => rows.iter().map(|row| row.count_ones()).sum(),
            rows => (0..32).map(|y| occupied(rows, y).count_ones()).sum(),
        }
    }

    /// Adds up `weigh` over every occupied square of level `unit`. A weight is at most the
    /// square's area.
    pub fn sum(&self, tree: Tree, unit: u32, weigh: impl Fn(Id) -> u32) -> Int {
        // Large numbers travel down as multiplicities, so that only one level of them is held.
        let mut copies = AHashMap::from([(tree.root, Int::from(1))]);
        for _ in SMALL_LEVEL..tree.level {
            let mut below = AHashMap::<Id, Int>::with_capacity(copies.len());
            for (node, count) in copies {
                for child in self.children(node).into_iter().filter(|&child| child != EMPTY) {
                    *below.entry(child).or_default() += &count;
                }
            }
            copies = below;
        }
        let (mut memo, height) = (Memo::new(self), tree.level.min(SMALL_LEVEL) - unit);
        let mut total = Int::ZERO;
        for (node, count) in copies {
            total += count * self.small_sum(node, height, &weigh, &mut memo);
        }
        total
    }

    fn small_sum(&self, id: Id, height: u32, weigh: &impl Fn(Id) -> u32, memo: &mut Memo) -> u32 {
        if id == EMPTY {
            return 0;
        }
        if height == 0 {
            return weigh(id);
        }
        memo.get(id).unwrap_or_else(|| {
            let children = self.children(id);
            children.iter().for_each(|&child| {
                if Self::is_leaf(child) { self.prefetch_leaf(child) } else { self.prefetch_node(child) }
            });
            let total = children.into_iter().map(|child| self.small_sum(child, height - 1, weigh, memo)).sum();
            memo.insert(id, total)
        })
    }

    pub fn bounds(&self, tree: Tree) -> Option<Rect> {
        if tree.root == EMPTY {
            return None;
        }
        let columns = |leaf: &[u32]| leaf.iter().fold(0, |columns, row| columns | row);
        let rows = |leaf: &[u32]| (0..32).map(|y| u32::from(occupied(leaf, y) != 0) << y).sum::<u32>();
        let left = self.inset(tree, [0, 2], |leaf| columns(leaf).trailing_zeros());
        let right = self.inset(tree, [1, 3], |leaf| columns(leaf).leading_zeros());
        let top = self.inset(tree, [0, 1], |leaf| rows(leaf).trailing_zeros());
        let bottom = self.inset(tree, [2, 3], |leaf| rows(leaf).leading_zeros());
        let (corner, side) = (tree.corner(), Int::power_of_two(tree.level));
        Some(Rect::new(corner.x + &left, corner.y + &top, &side - left - right, side - top - bottom))
    }

    /// The distance from the side with the `near` quadrants to the first cell that is not dead.
    fn inset(&self, tree: Tree, near: [usize; 2], in_leaf: impl Fn(&[u32]) -> u32) -> Int {
        let mut front = AHashSet::from([tree.root]);
        let mut distance = Int::ZERO;
        for level in (LEAF_LEVEL..tree.level).rev() {
            let half = |quadrants: [usize; 2]| -> AHashSet<Id> {
                let children = front.iter().flat_map(|&node| quadrants.map(|quadrant| self.children(node)[quadrant]));
                children.filter(|&child| child != EMPTY).collect()
            };
            let mut next = half(near);
            if next.is_empty() {
                next = half(near.map(|quadrant| 3 - quadrant));
                distance += Int::power_of_two(level);
            }
            front = next;
        }
        distance + front.iter().map(|&leaf| in_leaf(self.rows(leaf))).min().unwrap_or(0)
    }

    /// Whether two trimmed trees, perhaps of different stores, hold the same cells.
    pub fn same_cells(&self, tree: Tree, other: &Self, other_tree: Tree) -> bool {
        let mut twins = Memo::new(self);
        let mut pending = vec![(tree.root, other_tree.root)];
        while let Some((ours, theirs)) = pending.pop() {
            let alike = match twins.get(ours) {
                _ if ours == EMPTY || theirs == EMPTY => ours == theirs,
                _ if Self::is_leaf(ours) != Self::is_leaf(theirs) => false,
                Some(twin) => twin == theirs,
                None if Self::is_leaf(ours) => {
                    let (a, b) = (self.rows(ours), other.rows(theirs));
                    let common = a.len().min(b.len());
                    a[..common] == b[..common] && a[common..].iter().chain(&b[common..]).all(|&row| row == 0)
                }
                None => {
                    pending.extend(self.children(ours).into_iter().zip(other.children(theirs)));
                    true
                }
            };
            if !alike {
                return false;
            }
            twins.insert(ours, theirs);
        }
        true
    }

    /// Calls `visit` with every distinct leaf.
    pub fn for_each_leaf(&self, tree: Tree, mut visit: impl FnMut(&[u32])) {
        let mut seen = Memo::new(self);
        let mut pending = vec![tree.root];
        while let Some(id) = pending.pop() {
            if id != EMPTY && seen.get(id).is_none() {
                seen.insert(id, 0);
                if Self::is_leaf(id) { visit(self.rows(id)) } else { pending.extend(self.children(id)) }
            }
        }
    }

    pub fn highest_state(&self, tree: Tree) -> u8 {
        let mut highest = 0;
        self.for_each_leaf(tree, |leaf| {
            highest = (0..1024).map(|cell| state_at(leaf, cell % 32, cell / 32)).fold(highest, u8::max)
        });
        highest
    }
}
