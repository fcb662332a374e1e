//! Moving a tree: translation, rotation and reflection.

use super::memo::Memo;
use super::quadtree::{LEAF_LEVEL, QUADRANTS, Tree};
use crate::cells::Position;
use crate::error::Result;
use crate::geometry::{Matrix, Point, SquareTurn, Transform};
use crate::limits::Lease;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Store};

/// Makes a leaf from the 64x64 cells of four leaves and a corner within the first of them.
pub(crate) trait LeafMaker: Fn(&mut Store, [Id; 4], usize, usize) -> Result<Id> {}
impl<F: Fn(&mut Store, [Id; 4], usize, usize) -> Result<Id>> LeafMaker for F {}

/// For each quadrant of a window that lies over four squares, the four of their `parts` that it
/// lies over. The window starts in the east or west, and the south or north, of the first square.
#[inline(always)]
pub(crate) fn under_window<T: Copy>(parts: [[T; 4]; 4], east: bool, south: bool) -> [[T; 4]; 4] {
    let part = |x: usize, y: usize| parts[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
    std::array::from_fn(|quadrant| {
        let x = usize::from(east) + quadrant % 2;
        let y = usize::from(south) + quadrant / 2;
        [part(x, y), part(x + 1, y), part(x, y + 1), part(x + 1, y + 1)]
    })
}

/// Stands for one offset and one [`LeafMaker`]. The store keeps the results under it, so that a pass over a later tree
/// costs only what has changed.
#[derive(Clone, Copy)]
pub(crate) struct PassName(pub u32);

struct Slide<'a, F> {
    /// The window's corner, counted from the corner of the square that it slides over.
    x: Int,
    y: Int,
    x_in_leaf: usize,
    y_in_leaf: usize,
    /// Up to this level the window is a whole quadrant, to be taken as it is.
    aligned: u32,
    leaf: &'a F,
    name: Option<PassName>,
    /// That of the whole tree, where the window's corner depends on more than the offset.
    top_level: u32,
    /// The results of a pass that has no name.
    memo: foldhash::HashMap<[Id; 4], Id>,
    lease: Lease,
}

/// The most that a [`Slide`] may hold for each entry of its memo, while the memo doubles.
pub(super) const MEMO_ENTRY_COST: usize = 72;
/// A memo of up to this many entries counts as overhead.
pub(super) const FREE_MEMO_ENTRIES: usize = 1 << 16;

impl<F: LeafMaker> Slide<'_, F> {
    /// The square of this level that the window cuts from four squares of the same level.
    fn cut(&mut self, store: &mut Store, squares: [Id; 4], level: u32) -> Result<Id> {
        if squares == [EMPTY; 4] || level <= self.aligned {
            return Ok(squares[0]);
        }
        if let Some(PassName(name)) = self.name.filter(|_| level < self.top_level) {
            let window = store.join(squares)?;
            let key = [window, Id::value(name), EMPTY, Memoised::Window.tag()];
            return store.memoised(key, |store| self.cut_afresh(store, squares, level));
        }
        if let Some(&done) = self.memo.get(&squares) {
            return Ok(done);
        }
        let result = self.cut_afresh(store, squares, level)?;
        if self.memo.len() > FREE_MEMO_ENTRIES {
            store.lease_beside(&mut self.lease, self.memo.len() * MEMO_ENTRY_COST)?;
        }
        self.memo.insert(squares, result);
        Ok(result)
    }

    #[inline(always)]
    fn cut_afresh(&mut self, store: &mut Store, squares: [Id; 4], level: u32) -> Result<Id> {
        if level == LEAF_LEVEL {
            return (self.leaf)(store, squares, self.x_in_leaf, self.y_in_leaf);
        }
        let parts = squares.map(|square| store.children(square));
        let windows = under_window(parts, self.x.bit(level - 1), self.y.bit(level - 1));
        let mut children = [EMPTY; 4];
        for (child, squares) in children.iter_mut().zip(windows) {
            *child = deeper(level, || self.cut(store, squares, level - 1))?;
        }
        store.join(children)
    }
}

impl Store {
    /// The tree whose leaf at each position p is `leaf` of the cells from p - `offset` onwards.
    /// `leaf` must make an empty leaf of empty ones.
    pub fn map_windows(
        &mut self,
        tree: Tree,
        offset: &Point,
        name: Option<PassName>,
        leaf: &impl LeafMaker,
    ) -> Result<Tree> {
        self.slide(tree, offset, 0, name, leaf)
    }

    pub fn translate(&mut self, tree: Tree, offset: &Point) -> Result<Tree> {
        self.translate_named(tree, offset, None)
    }

    pub fn translate_named(&mut self, tree: Tree, offset: &Point, name: Option<PassName>) -> Result<Tree> {
        let aligned = offset.x.trailing_zeros().min(offset.y.trailing_zeros());
        if aligned == u32::MAX {
            return self.trim(tree);
        }
        let copy = |store: &mut Self, leaves: [Id; 4], x: usize, y: usize| {
            store.make_leaf(|store, plane| {
                let [nw, ne, sw, se] = leaves.map(|leaf| &store.leaf(leaf)[plane]);
                let mut rows = [0; 64];
                for row in 0..32 {
                    let join = |left: u32, right: u32| ((u64::from(left) | u64::from(right) << 32) >> x) as u32;
                    rows[row] = join(nw[row], ne[row]);
                    rows[row + 32] = join(sw[row], se[row]);
                }
                *rows[y..].first_chunk().expect("the corner is in the first leaf")
            })
        };
        self.slide(tree, offset, aligned, name, &copy)
    }

    fn slide(
        &mut self,
        tree: Tree,
        offset: &Point,
        aligned: u32,
        name: Option<PassName>,
        leaf: &impl LeafMaker,
    ) -> Result<Tree> {
        // The result is the window at (side / 2 - offset) into the root padded to twice that side.
        let level = tree.level.max(offset.x.bits().max(offset.y.bits()) + 1) + 2;
        let padded = self.pad(tree, level + 1)?;
        let half = Int::power_of_two(level - 1);
        let lease = self.budget().lease("moving the pattern");
        let memo = Default::default();
        let x = &half - &offset.x;
        let y = half - &offset.y;
        let mut slide = Slide {
            x_in_leaf: x.modulo(32) as usize,
            y_in_leaf: y.modulo(32) as usize,
            x,
            y,
            aligned,
            leaf,
            name,
            top_level: level,
            memo,
            lease,
        };
        let root = slide.cut(self, self.children(padded.root), level)?;
        self.trim(Tree { root, level })
    }

    /// Rotates or reflects a tree, on the square grid or the hexagonal one.
    pub fn transform(&mut self, tree: Tree, matrix: Matrix) -> Result<Tree> {
        if let Some(turn) = matrix.as_square_turn() {
            return self.turn(tree, turn);
        }
        let square = Transform::ALL.map(Transform::matrix);
        let mut pairs = square.into_iter().flat_map(|before| square.map(|after| (before, after)));
        let (before, after) = pairs
            .find(|&(before, after)| before.then(Matrix::SHEAR).then(after) == matrix)
            .expect("any other symmetry of hexagons is a shear between two of squares");
        let turned = self.transform(tree, before)?;
        let sheared = self.shear(turned)?;
        self.transform(sheared, after)
    }

    fn turn(&mut self, tree: Tree, turn: SquareTurn) -> Result<Tree> {
        let SquareTurn { swaps: swap, negates_x: flip_x, negates_y: flip_y } = turn;
        let order = [0, 1, 2, 3].map(|quadrant: usize| {
            let (x, y) = ((quadrant % 2) ^ usize::from(flip_x), (quadrant / 2) ^ usize::from(flip_y));
            if swap { 2 * x + y } else { 2 * y + x }
        });
        let leaf = |store: &mut Self, id: Id| {
            store.make_leaf(|store, plane| {
                let mut rows = store.leaf(id)[plane];
                if swap {
                    rows = std::array::from_fn(|y| (0..32).map(|x| (rows[x] >> y & 1) << x).sum());
                }
                if flip_y {
                    rows.reverse();
                }
                if flip_x { rows.map(u32::reverse_bits) } else { rows }
            })
        };
        let root = self.rebuild(None, (tree.root, tree.level), order, &leaf, &mut Memo::new(self))?;
        // The root turned about its centre, which took the cell (0, 0) here; put that back.
        let (x, y) = if swap { (-1, 0) } else { (0, -1) };
        let (x, y) = (if flip_x { -1 - x } else { x }, if flip_y { -1 - y } else { y });
        self.translate(Tree { root, ..tree }, &(-x, -1 - y).into())
    }

    /// The tree with these occupied squares of one level, each at a multiple of its side from the
    /// tree's centre.
    pub fn assemble(&mut self, mut squares: Vec<(Position, Id)>, mut level: u32) -> Result<Tree> {
        let parent_of = |(x, y): Position| (x >> 1, y >> 1);
        while !squares.iter().all(|&((x, y), _)| (-1..=0).contains(&x) && (-1..=0).contains(&y)) {
            squares.sort_unstable_by_key(|&((x, y), _)| (y >> 1, x >> 1));
            let mut parents = Vec::new();
            for family in squares.chunk_by(|&(a, _), &(b, _)| parent_of(a) == parent_of(b)) {
                let mut key = [EMPTY; 4];
                for &((x, y), id) in family {
                    key[(2 * (y & 1) + (x & 1)) as usize] = id;
                }
                let (place, _) = family[0];
                parents.push((parent_of(place), self.join(key)?));
            }
            squares = parents;
            level += 1;
        }
        let mut key = [EMPTY; 4];
        for ((x, y), id) in squares {
            key[(2 * (y + 1) + (x + 1)) as usize] = id;
        }
        let root = self.join(key)?;
        self.trim(Tree { root, level: level + 1 })
    }

    /// Every occupied square of level `unit`, placed as [`assemble`](Self::assemble) places it. The
    /// tree is above that level, and at most 62 levels high.
    pub fn squares(&self, tree: Tree, unit: u32) -> impl Iterator<Item = (Position, Id)> {
        let half = 1 << (tree.level - unit - 1);
        let mut pending = vec![((-half, -half), tree.root, 2 * half)];
        std::iter::from_fn(move || {
            loop {
                let ((x, y), id, side) = pending.pop()?;
                if side == 1 {
                    return Some(((x, y), id));
                }
                for (child, (dx, dy)) in self.children(id).into_iter().zip(QUADRANTS).rev() {
                    if child != EMPTY {
                        pending.push(((x + dx * side / 2, y + dy * side / 2), child, side / 2));
                    }
                }
            }
        })
    }
}
