//! Building trees from trees: resizing the root, copying between stores, and set operations.

use std::sync::atomic::Ordering;

use super::{EMPTY, EMPTY_LEAF, Id, LEAF_LEVEL, Memo, Memoised, Store, Tree, VALUE, check_level, deeper, occupied};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::encode;
use crate::number::Int;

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
        let (mut quadrants, mut level) = (self.children(tree.root), tree.level);
        while level > LEAF_LEVEL + 1 && self.has_empty_border(quadrants) {
            (quadrants, level) = (self.centre(quadrants), level - 1);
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
        memo: &mut Memo,
    ) -> Result<Id> {
        if let Some(done) = if id == EMPTY { Some(EMPTY) } else { memo.get(id) } {
            return Ok(done);
        }
        if level == LEAF_LEVEL {
            return Ok(memo.insert(id, leaf(self, id)?));
        }
        let (old, mut new) = (source.unwrap_or(self).children(id), [EMPTY; 4]);
        for (child, quadrant) in new.iter_mut().zip(order) {
            *child = deeper(level, || self.rebuild(source, (old[quadrant], level - 1), order, leaf, memo))?;
        }
        Ok(memo.insert(id, self.join(new)?))
    }

    /// Copies a tree from another store. Its states must fit this store's planes.
    pub fn import(&mut self, source: &Self, tree: Tree) -> Result<Tree> {
        let leaf = |store: &mut Self, id: Id| {
            store.make_leaf(|_, plane| source.rows(id).as_chunks().0.get(plane).copied().unwrap_or([0; 32]))
        };
        let root = self.rebuild(Some(source), (tree.root, tree.level), [0, 1, 2, 3], &leaf, &mut Memo::new(source))?;
        Ok(Tree { root, ..tree })
    }

    pub fn combine(&mut self, operation: Combine, a: Tree, b: Tree) -> Result<Tree> {
        let level = a.level.max(b.level);
        let (a, b) = (self.pad(a, level)?, self.pad(b, level)?);
        let root = self.combine_squares(operation, a.root, b.root, level)?;
        self.trim(Tree { root, level })
    }

    pub fn combine_squares(&mut self, operation: Combine, a: Id, b: Id, level: u32) -> Result<Id> {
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
                let (a, b) = (store.rows(a), store.rows(b));
                std::array::from_fn(|y| {
                    let (ours, theirs) = (a[32 * plane + y], b[32 * plane + y]);
                    match operation {
                        Union => ours | theirs & !occupied(a, y),
                        Intersection => ours & occupied(b, y),
                        Difference => ours & !occupied(b, y),
                        Xor => ours & !occupied(b, y) | theirs & !occupied(a, y),
                    }
                })
            });
        }
        let memo = self.join([a, b, VALUE | operation as u32, Memoised::Combine as u32])?;
        if let known @ ..VALUE = self.result(memo).load(Ordering::Relaxed) {
            return Ok(known);
        }
        let (mut children, others) = (self.children(a), self.children(b));
        for (child, other) in children.iter_mut().zip(others) {
            *child = deeper(level, || self.combine_squares(operation, *child, other, level - 1))?;
        }
        let result = self.join(children)?;
        self.result(memo).store(result, Ordering::Relaxed);
        Ok(result)
    }

    /// A rectangle of cells in one state.
    pub fn rectangle(&mut self, area: &Rect, state: u8) -> Result<Tree> {
        if area.is_empty() {
            return Ok(Tree::EMPTY);
        }
        let first = Point { x: area.left.clone(), y: area.top.clone() };
        let last = Point { x: area.right() - 1, y: area.bottom() - 1 };
        let level = Tree::level_for(&first).max(Tree::level_for(&last));
        check_level(level)?;
        let corner = Tree { root: EMPTY, level }.corner();
        let columns = Span::new(first.x - &corner.x, last.x - corner.x, level);
        let rows = Span::new(first.y - &corner.y, last.y - corner.y, level);

        // At each level, a square is known by which ends of the two spans it holds.
        let mut squares = [[EMPTY; 4]; 4];
        for (x, y) in columns.kinds(LEAF_LEVEL).flat_map(|x| rows.kinds(LEAF_LEVEL).map(move |y| (x, y))) {
            let mut leaf = EMPTY_LEAF;
            for (plane, row) in (0..self.planes()).flat_map(|plane| (0..32).map(move |row| (plane, row))) {
                let filled = encode(state) >> plane & 1 == 1 && rows.cells(y) >> row & 1 == 1;
                leaf[plane][row] = if filled { columns.cells(x) } else { 0 };
            }
            squares[x][y] = self.add_leaf(leaf.as_flattened())?;
        }
        for level in LEAF_LEVEL + 1..=level {
            let below = squares;
            for (x, y) in columns.kinds(level).flat_map(|x| rows.kinds(level).map(move |y| (x, y))) {
                let child = |quadrant: usize| {
                    Some(below[columns.half(x, level, quadrant & 1 == 1)?][rows.half(y, level, quadrant >= 2)?])
                };
                squares[x][y] = self.join([0, 1, 2, 3].map(|quadrant| child(quadrant).unwrap_or(EMPTY)))?;
            }
        }
        Ok(Tree { root: squares[Span::BOTH][Span::BOTH], level })
    }

    pub fn crop(&mut self, tree: Tree, area: &Rect) -> Result<Tree> {
        let mask = self.rectangle(area, 1)?;
        self.combine(Combine::Intersection, tree, mask)
    }

    pub fn set_state(&mut self, tree: Tree, cell: &Point, state: u8) -> Result<Tree> {
        let dot = self.rectangle(&Rect::new(&cell.x, &cell.y, 1, 1), state.max(1))?;
        if state == 0 { self.combine(Combine::Difference, tree, dot) } else { self.combine(Combine::Union, dot, tree) }
    }
}

/// The cells `first..=last` along one axis of a tree, counted from its corner. An aligned interval
/// that meets it is of one of four kinds, by whether it holds the first cell and the last.
struct Span {
    first: Int,
    last: Int,
    /// The lowest level at which one interval holds both ends.
    joined: u32,
}

impl Span {
    const FIRST: usize = 1;
    const LAST: usize = 2;
    const BOTH: usize = 3;

    fn new(first: Int, last: Int, level: u32) -> Self {
        let joined = (0..level).rev().find(|&bit| first.bit(bit) != last.bit(bit)).map_or(0, |bit| bit + 1);
        Self { first, last, joined }
    }

    fn kinds(&self, level: u32) -> std::ops::Range<usize> {
        if level >= self.joined { Self::BOTH..4 } else { 0..Self::BOTH }
    }

    /// The cells covered in a leaf of this kind.
    fn cells(&self, kind: usize) -> u32 {
        let from = if kind & Self::FIRST == 0 { 0 } else { self.first.modulo(32) };
        let to = if kind & Self::LAST == 0 { 31 } else { self.last.modulo(32) };
        u32::MAX << from & u32::MAX >> (31 - to)
    }

    /// The kind of one half of an interval, or `None` if that half misses the span.
    fn half(&self, kind: usize, level: u32, upper: bool) -> Option<usize> {
        let end = |flag: usize, cell: &Int, outside_if_upper: bool| match kind & flag {
            0 => Some(0),
            _ if cell.bit(level - 1) == upper => Some(flag),
            _ => (upper != outside_if_upper).then_some(0),
        };
        Some(end(Self::FIRST, &self.first, false)? | end(Self::LAST, &self.last, true)?)
    }
}
