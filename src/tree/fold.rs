//! Questions about a tree, answered in time proportional to its distinct nodes.
//!
//! They take `&self` and bring their own working memory, so a node holds only what stepping needs.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::memo::Memo;
use super::quadtree::{LEAF_LEVEL, QUADRANTS, Tree};
use crate::cells::{LeafPlane, in_state, occupied, state_at, states_in_row};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};

/// Up to this level, a sum of at most one for each cell fits in a [`Memo`].
pub(crate) const SMALL_LEVEL: u32 = 15;

impl Store {
    pub fn state(&self, tree: Tree, cell: &Point) -> u8 {
        let leaf = self.square_at(tree, cell, LEAF_LEVEL);
        state_at(self.leaf(leaf), cell.x.modulo(32) as usize, (&cell.y - 1).modulo(32) as usize)
    }

    /// The square that holds a cell, of a level below the tree's.
    pub fn square_at(&self, tree: Tree, cell: &Point, level: u32) -> Id {
        if Tree::level_for(cell) > tree.level {
            return EMPTY;
        }
        let corner = tree.corner();
        let (x, y) = (&cell.x - corner.x, &cell.y - corner.y);
        let quadrant = |level: u32| usize::from(x.bit(level)) + 2 * usize::from(y.bit(level));
        (level..tree.level).rev().fold(tree.root, |node, level| self.children(node)[quadrant(level)])
    }

    pub fn population(&self, tree: Tree) -> Int {
        self.sum(tree, |leaf| self.leaf_population(leaf))
    }

    #[inline]
    pub fn leaf_population(&self, leaf: Id) -> u32 {
        match self.leaf(leaf) {
            [rows] => rows.iter().map(|row| row.count_ones()).sum(),
            planes => (0..32).map(|y| occupied(planes, y).count_ones()).sum(),
        }
    }

    /// Adds up `weigh` over every occupied leaf. A weight is at most a leaf's area.
    pub fn sum(&self, tree: Tree, weigh: impl Fn(Id) -> u32) -> Int {
        let mut memo = Memo::new(self);
        self.sum_of_small_squares(tree, |square| self.small_sum(square, &weigh, &mut memo))
    }

    /// Adds up `weigh` over the squares of [`SMALL_LEVEL`], or for the root if that is smaller.
    pub fn sum_of_small_squares(&self, tree: Tree, mut weigh: impl FnMut(Id) -> u32) -> Int {
        // Large numbers travel down as multiplicities, so that only one level of them is held.
        let mut copies = HashMap::from_iter([(tree.root, Int::from(1))]);
        for _ in SMALL_LEVEL..tree.level {
            let mut below = HashMap::<Id, Int>::with_capacity_and_hasher(copies.len(), Default::default());
            for (node, count) in copies {
                for child in self.children(node).into_iter().filter(|&child| child != EMPTY) {
                    *below.entry(child).or_default() += &count;
                }
            }
            copies = below;
        }
        let mut total = Int::ZERO;
        for (node, count) in copies {
            total += count * weigh(node);
        }
        total
    }

    fn small_sum(&self, id: Id, weigh: &impl Fn(Id) -> u32, memo: &mut Memo<u32>) -> u32 {
        if id == EMPTY {
            return 0;
        }
        if id.is_leaf() {
            return weigh(id);
        }
        memo.get(id).unwrap_or_else(|| {
            let children = self.children(id);
            for child in children {
                self.prefetch(child);
            }
            let total = children.into_iter().map(|child| self.small_sum(child, weigh, memo)).sum();
            memo.insert(id, total)
        })
    }

    pub fn bounds(&self, tree: Tree) -> Option<Rect> {
        if tree.root == EMPTY {
            return None;
        }
        let columns = |leaf: &[LeafPlane]| leaf.as_flattened().iter().fold(0, |columns, row| columns | row);
        let rows = |leaf: &[LeafPlane]| (0..32).map(|y| u32::from(occupied(leaf, y) != 0) << y).sum::<u32>();
        let left = self.inset(tree, [0, 2], |leaf| columns(leaf).trailing_zeros());
        let right = self.inset(tree, [1, 3], |leaf| columns(leaf).leading_zeros());
        let top = self.inset(tree, [0, 1], |leaf| rows(leaf).trailing_zeros());
        let bottom = self.inset(tree, [2, 3], |leaf| rows(leaf).leading_zeros());
        let corner = tree.corner();
        let side = Int::power_of_two(tree.level);
        Some(Rect::new(corner.x + &left, corner.y + &top, &side - left - right, side - top - bottom))
    }

    /// The distance from the side with the `near` quadrants to the first cell that is not dead.
    fn inset(&self, tree: Tree, near: [usize; 2], in_leaf: impl Fn(&[LeafPlane]) -> u32) -> Int {
        let mut front = HashSet::from_iter([tree.root]);
        let mut distance = Int::ZERO;
        for level in (LEAF_LEVEL..tree.level).rev() {
            let half = |quadrants: [usize; 2]| -> HashSet<Id> {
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
        distance + front.iter().map(|&leaf| in_leaf(self.leaf(leaf))).min().unwrap_or(0)
    }

    /// Whether two trimmed trees, perhaps of different stores, hold the same cells.
    pub fn same_cells(&self, tree: Tree, other: &Self, other_tree: Tree) -> bool {
        let mut twins = Memo::new(self);
        let mut pending = vec![(tree.root, other_tree.root)];
        while let Some((ours, theirs)) = pending.pop() {
            let alike = match twins.get(ours) {
                _ if ours == EMPTY || theirs == EMPTY => ours == theirs,
                _ if ours.is_leaf() != theirs.is_leaf() => false,
                Some(twin) => twin == theirs,
                None if ours.is_leaf() => {
                    let (a, b) = (self.leaf(ours), other.leaf(theirs));
                    let common = a.len().min(b.len());
                    a[..common] == b[..common] && a[common..].iter().chain(&b[common..]).all(|plane| *plane == [0; 32])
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

    /// A hash that is equal for trees with the [same cells](Self::same_cells).
    pub fn digest(&self, tree: Tree) -> u32 {
        self.digest_square(tree.root, tree.level, &mut Memo::new(self))
    }

    fn digest_square(&self, id: Id, level: u32, memo: &mut Memo<u32>) -> u32 {
        if id == EMPTY {
            return 0;
        }
        memo.get(id).unwrap_or_else(|| {
            let hasher = FixedState::default();
            let hash = if id.is_leaf() {
                let planes = self.leaf(id);
                let used = planes.iter().rposition(|plane| *plane != [0; 32]).map_or(0, |last| last + 1);
                hasher.hash_one(planes[..used].as_flattened())
            } else {
                let digest = |child| deeper(level, || self.digest_square(child, level - 1, memo));
                hasher.hash_one(self.children(id).map(digest))
            };
            // A memo cannot hold all ones.
            memo.insert(id, hash as u32 >> 1)
        })
    }

    /// Feeds `hash` a text that only trimmed trees with the same cells share. Checkpoints hold a digest of it, so it
    /// must never change. Each distinct square comes once, in preorder, and is later referred to by its turn.
    pub fn describe(&self, tree: Tree, mut hash: impl FnMut(&[u8])) {
        hash(&tree.level.to_le_bytes());
        let (mut turns, mut last_turn) = (Memo::new(self), 0u32);
        let mut pending = vec![tree.root];
        while let Some(id) = pending.pop() {
            if let Some(turn) = if id == EMPTY { Some(0) } else { turns.get(id) } {
                hash(&u32::to_le_bytes(turn));
                continue;
            }
            last_turn += 1;
            hash(&turns.insert(id, last_turn).to_le_bytes());
            if id.is_leaf() {
                for plane in self.leaf(id) {
                    hash(plane.map(u32::to_le_bytes).as_flattened());
                }
            } else {
                pending.extend(self.children(id));
            }
        }
    }

    /// The top left cell of an occupied leaf, reached by random turns, and the odds against reaching it. The tree has cells.
    pub fn random_leaf(&self, tree: Tree, random: &mut fastrand::Rng) -> (Point, f64) {
        let (mut square, mut corner, mut odds) = (tree.root, tree.corner(), 1.0);
        for level in (LEAF_LEVEL..tree.level).rev() {
            let occupied: Vec<_> =
                self.children(square).into_iter().zip(QUADRANTS).filter(|part| part.0 != EMPTY).collect();
            let (child, (east, south)) = occupied[random.usize(..occupied.len())];
            square = child;
            odds *= occupied.len() as f64;
            corner.x += Int::from(east) << level;
            corner.y += Int::from(south) << level;
        }
        (corner, odds)
    }

    /// The top left cells of the occupied squares of one level that occur just once, unless they are more than `most`.
    pub fn unique_squares(&self, tree: Tree, unit: u32, most: usize) -> Option<Vec<Point>> {
        // Each distinct square of a level, with its corner unless it occurs several times.
        let mut squares = HashMap::from_iter([(tree.root, Some(tree.corner()))]);
        for level in (unit..tree.level).rev() {
            let side = Int::power_of_two(level);
            let mut below = HashMap::default();
            for (square, corner) in squares {
                for (child, (east, south)) in self.children(square).into_iter().zip(QUADRANTS) {
                    let moved = |corner: &Point| Point { x: &side * east + &corner.x, y: &side * south + &corner.y };
                    below.entry(child).and_modify(|known| *known = None).or_insert_with(|| corner.as_ref().map(moved));
                }
            }
            below.remove(&EMPTY);
            if below.values().flatten().count() > most {
                return None;
            }
            squares = below;
        }
        let mut corners: Vec<_> = squares.into_values().flatten().collect();
        corners.sort_unstable_by(|a, b| (&a.y, &a.x).cmp(&(&b.y, &b.x)));
        Some(corners)
    }

    /// Calls `visit` with every distinct leaf.
    fn for_each_leaf(&self, tree: Tree, mut visit: impl FnMut(&[LeafPlane])) {
        let mut seen = Memo::new(self);
        let mut pending = vec![tree.root];
        while let Some(id) = pending.pop() {
            if id != EMPTY && seen.get(id).is_none() {
                seen.insert(id, 0u32);
                if id.is_leaf() { visit(self.leaf(id)) } else { pending.extend(self.children(id)) }
            }
        }
    }

    /// The states other than 0 that some cell is in, from the lowest.
    pub fn states(&self, tree: Tree) -> impl Iterator<Item = u8> {
        let mut is_present = [false; 256];
        self.for_each_leaf(tree, |leaf| {
            for (state, _) in (0..32).flat_map(|y| states_in_row(leaf, y, u32::MAX)) {
                is_present[usize::from(state)] = true;
            }
        });
        (1..=u8::MAX).filter(move |&state| is_present[usize::from(state)])
    }

    pub fn highest_state(&self, tree: Tree) -> u8 {
        self.states(tree).last().unwrap_or(0)
    }

    /// The population of each state other than 0 that has any.
    pub fn populations(&self, tree: Tree) -> BTreeMap<u8, Int> {
        let count = |leaf: Id, state: u8| (0..32).map(|y| in_state(self.leaf(leaf), y, state).count_ones()).sum();
        self.states(tree).map(|state| (state, self.sum(tree, |leaf| count(leaf, state)))).collect()
    }
}
