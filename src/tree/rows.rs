//! Reads a tree row by row, as runs of equal cells, in time proportional to the runs.
//!
//! A band is a horizontal strip of the tree, listed as the occupied squares across it. Splitting
//! a band into its upper and lower halves, down to the leaves, visits the rows in order.

use std::ops::{Deref, Range};
use std::rc::Rc;

use super::quadtree::{LEAF_LEVEL, Tree};
use crate::cells::{LeafPlane, LiveCell, occupied, state_at};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::store::{EMPTY, Id, Store};

/// Bands with more stretches than this are not listed, but walked from an earlier list.
const LISTED: usize = 1 << 13;

/// Cells in one state that is not dead, from (x, y) rightwards. Runs may touch.
pub(crate) struct Run {
    pub x: Int,
    pub y: Int,
    pub length: Int,
    pub state: u8,
}

/// Copies of one square, side by side.
#[derive(Clone)]
struct Stretch {
    x: Int,
    square: Id,
    copies: Int,
    level: u32,
}

#[derive(Clone)]
struct Band {
    /// Stretches of this band's level or above that cover it.
    cover: Rc<[Stretch]>,
    /// The top row, counted from the top of the tree.
    top: Int,
    level: u32,
}

/// A walk along a band, from left to right, that yields stretches of the band's own level.
struct Walk {
    band: Band,
    next: usize,
    pending: Vec<Stretch>,
}

impl Walk {
    fn new(band: Band) -> Self {
        Self { band, next: 0, pending: Vec::new() }
    }

    /// Skips what lies outside the columns `span`.
    fn next(&mut self, store: &Store, span: &Range<Int>) -> Option<Stretch> {
        loop {
            let mut stretch = self.pending.pop().or_else(|| {
                self.next += 1;
                self.band.cover.get(self.next - 1).cloned()
            })?;
            if stretch.square == EMPTY || stretch.x >= span.end {
                continue;
            }
            if stretch.x < span.start {
                let skipped = (&span.start - &stretch.x) >> stretch.level;
                if skipped >= stretch.copies {
                    continue;
                }
                stretch.x += &skipped << stretch.level;
                stretch.copies -= skipped;
            }
            if stretch.level == self.band.level {
                return Some(stretch);
            }
            let level = stretch.level - 1;
            let half = 2 * usize::from(self.band.top.bit(level));
            let children = store.children(stretch.square);
            let (left, right) = (children[half], children[half + 1]);
            if left == right {
                self.pending.push(Stretch { square: left, copies: stretch.copies << 1, level, x: stretch.x });
                continue;
            }
            let (x, side) = (stretch.x.clone(), Int::power_of_two(level));
            if stretch.copies > 1 {
                self.pending.push(Stretch { x: &x + (&side << 1), copies: &stretch.copies - 1, ..stretch });
            }
            if right != EMPTY {
                self.pending.push(Stretch { x: &x + side, square: right, copies: 1.into(), level });
            }
            self.pending.push(Stretch { x, square: left, copies: 1.into(), level });
        }
    }
}

/// The runs within a rectangle, in reading order.
pub(crate) struct Runs<S> {
    store: S,
    /// The rectangle's columns, and its rows counted from the top of the tree.
    columns: Range<Int>,
    rows: Range<Int>,
    tree_top: Int,
    bands: Vec<Band>,
    /// The walk along the current row, and the row's place in its leaves.
    row: Option<(Walk, usize)>,
    /// The current stretch of leaves, and the cells of its first copy that are still to come.
    stretch: Option<(Stretch, u32)>,
}

impl<S: Deref<Target = Store>> Runs<S> {
    pub fn new(store: S, tree: Tree, area: &Rect) -> Self {
        let corner = tree.corner();
        let cover = Rc::new([Stretch { x: corner.x, square: tree.root, copies: 1.into(), level: tree.level }]);
        let bands = if area.is_empty() { Vec::new() } else { vec![Band { cover, top: Int::ZERO, level: tree.level }] };
        let columns = area.left.clone()..area.right();
        let rows = &area.top - &corner.y..area.bottom() - &corner.y;
        Self { store, columns, rows, tree_top: corner.y, bands, row: None, stretch: None }
    }

    /// The cells of the runs, one by one.
    pub fn cells(self) -> impl Iterator<Item = (Point, u8)> {
        self.flat_map(|Run { mut x, y, length, state }| {
            let end = &x + length;
            std::iter::from_fn(move || {
                let cell = (x < end).then(|| (Point { x: x.clone(), y: y.clone() }, state));
                x += 1;
                cell
            })
        })
    }

    /// The cells, counted from `origin`, unless a coordinate then has more than so many bits.
    pub fn listed(self, origin: &Point, most_bits: u32) -> Option<Vec<LiveCell>> {
        let near = |offset: Int| offset.small().filter(|_| offset.bits() <= most_bits);
        let listed = |(cell, state): (Point, u8)| {
            Some(LiveCell { x: near(cell.x - &origin.x)?, y: near(cell.y - &origin.y)?, state })
        };
        self.cells().map(listed).collect()
    }

    /// The next occupied band of leaves.
    fn next_band(&mut self) -> Option<Band> {
        loop {
            let mut band = self.bands.pop()?;
            if band.top >= self.rows.end || &band.top + Int::power_of_two(band.level) <= self.rows.start {
                continue;
            }
            let mut walk = Walk::new(band.clone());
            let listed: Vec<_> = std::iter::from_fn(|| walk.next(&self.store, &self.columns)).take(LISTED).collect();
            let is_listed = listed.len() < LISTED;
            match listed.len() {
                0 => continue,
                LISTED => {}
                _ => band.cover = listed.into(),
            }
            if band.level == LEAF_LEVEL {
                return Some(band);
            }
            // An empty half is not kept waiting, as on each level of a deep tree it would hold long numbers.
            let fills_lower_half = |stretch: &Stretch| self.store.children(stretch.square)[2..] != [EMPTY; 2];
            let may_be_occupied = !is_listed || band.cover.iter().any(fills_lower_half);
            band.level -= 1;
            if may_be_occupied {
                self.bands.push(Band { top: &band.top + Int::power_of_two(band.level), ..band.clone() });
            }
            self.bands.push(band);
        }
    }

    /// Moves to the next stretch of leaves that has cells in the current row, or in a later one.
    fn next_stretch(&mut self) -> Option<()> {
        loop {
            let Some((walk, y)) = &mut self.row else {
                self.row = Some((Walk::new(self.next_band()?), 0));
                continue;
            };
            let row = &walk.band.top + *y;
            if self.rows.contains(&row) {
                while let Some(stretch) = walk.next(&self.store, &self.columns) {
                    if let cells @ 1.. = occupied(self.store.leaf(stretch.square), *y) {
                        self.stretch = Some((stretch, cells));
                        return Some(());
                    }
                }
            }
            walk.next = 0;
            *y += 1;
            if *y == 32 {
                self.row = None;
            }
        }
    }
}

impl<S: Deref<Target = Store>> Iterator for Runs<S> {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        loop {
            let (Some((stretch, cells)), Some((walk, y))) = (&mut self.stretch, &self.row) else {
                self.next_stretch()?;
                continue;
            };
            let leaf = self.store.leaf(stretch.square);
            if *cells == 0 {
                stretch.x += 32;
                stretch.copies -= 1;
                *cells = occupied(leaf, *y);
                if stretch.copies == 0 || stretch.x >= self.columns.end {
                    self.stretch = None;
                }
                continue;
            }
            let start = cells.trailing_zeros();
            let state = state_at(leaf, start as usize, *y);
            let alike = |plane: &LeafPlane| if plane[*y] >> start & 1 == 1 { plane[*y] } else { !plane[*y] };
            let count = (leaf.iter().fold(u32::MAX, |cells, plane| cells & alike(plane)) >> start).trailing_ones();
            *cells &= u32::MAX.checked_shl(start + count).unwrap_or(0);
            let mut x = &stretch.x + start;
            let mut length = Int::from(count);
            if count == 32 {
                length = std::mem::replace(&mut stretch.copies, 1.into()) << 5;
            }
            if x < self.columns.start {
                length -= &self.columns.start - x;
                x = self.columns.start.clone();
            }
            let length = length.min(&self.columns.end - &x);
            if length > 0 {
                return Some(Run { x, y: &self.tree_top + &walk.band.top + *y, length, state });
            }
        }
    }
}
