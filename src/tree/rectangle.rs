//! Rectangles as trees, at a cost that follows their levels: filling, cropping, and replacing cells.

use foldhash::HashMap;

use super::algebra::Combine;
use super::quadtree::{LEAF_LEVEL, Tree, check_level};
use crate::cells::encode;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};

impl Store {
    /// A rectangle of cells in one state.
    pub fn rectangle(&mut self, area: &Rect, state: u8) -> Result<Tree> {
        if area.is_empty() {
            return Ok(Tree::EMPTY);
        }
        let first = area.corner();
        let last = Point { x: area.right() - 1, y: area.bottom() - 1 };
        let level = Tree::level_for(&first).max(Tree::level_for(&last));
        check_level(level)?;
        self.lease_levels(level)?;
        let corner = Tree { root: EMPTY, level }.corner();
        let columns = Span::new(first.x - &corner.x, last.x - corner.x, level);
        let rows = Span::new(first.y - &corner.y, last.y - corner.y, level);

        // At each level, a square is known by which ends of the two spans it holds.
        let rows = &rows;
        let kinds = |level: u32| columns.kinds(level).flat_map(move |x| rows.kinds(level).map(move |y| (x, y)));
        let mut squares = [[EMPTY; 4]; 4];
        for (x, y) in kinds(LEAF_LEVEL) {
            let filled = std::array::from_fn(|row| if rows.cells(y) >> row & 1 == 1 { columns.cells(x) } else { 0 });
            squares[x][y] =
                self.make_leaf(|_, plane| if encode(state) >> plane & 1 == 1 { filled } else { [0; 32] })?;
        }
        for level in LEAF_LEVEL + 1..=level {
            let below = squares;
            for (x, y) in kinds(level) {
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
        self.combine(Combine::Inside, tree, mask)
    }

    /// Copies the cells within a rectangle from another store with as many planes, and visits no others.
    pub fn import_within(&mut self, source: &Self, tree: Tree, area: &Rect) -> Result<Tree> {
        let mask = self.rectangle(area, 1)?;
        let mask = self.middle(mask, tree.level)?;
        let root = self.import_masked(source, (tree.root, mask.root), tree.level, &mut HashMap::default())?;
        Ok(Tree { root, ..tree })
    }

    fn import_masked(
        &mut self,
        source: &Self,
        (id, mask): (Id, Id),
        level: u32,
        memo: &mut HashMap<(Id, Id), Id>,
    ) -> Result<Id> {
        if id == EMPTY || mask == EMPTY {
            return Ok(EMPTY);
        }
        if let Some(&done) = memo.get(&(id, mask)) {
            return Ok(done);
        }
        let copy = if level == LEAF_LEVEL {
            self.make_leaf(|store, plane| std::array::from_fn(|y| source.leaf(id)[plane][y] & store.leaf(mask)[0][y]))?
        } else {
            let mut children = source.children(id);
            for (child, part) in children.iter_mut().zip(self.children(mask)) {
                *child = deeper(level, || self.import_masked(source, (*child, part), level - 1, memo))?;
            }
            self.join(children)?
        };
        memo.insert((id, mask), copy);
        Ok(copy)
    }

    /// Replaces all the cells of a rectangle with those of `patch`, which lie within it.
    pub fn replace_within(&mut self, tree: Tree, area: &Rect, patch: Tree) -> Result<Tree> {
        let mask = self.rectangle(area, 1)?;
        let rest = self.combine(Combine::Outside, tree, mask)?;
        self.combine(Combine::Union, patch, rest)
    }

    pub fn set_state(&mut self, tree: Tree, cell: &Point, state: u8) -> Result<Tree> {
        let dot = self.rectangle(&Rect::new(&cell.x, &cell.y, 1, 1), state.max(1))?;
        if state == 0 { self.combine(Combine::Outside, tree, dot) } else { self.combine(Combine::Union, dot, tree) }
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
