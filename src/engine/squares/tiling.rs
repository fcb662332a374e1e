//! A torus as a periodic tiling of the plane, which Hashlife can step like any other pattern.

use super::job::BASE_LEVEL;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::{Grid, Topology};
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Combine, Tree};

/// Each level of a tiling has as many distinct squares as the product of the odd parts of the sides.
const MOST_SQUARES_PER_LEVEL: i64 = 32;
/// A run costs the square of the bits in its length. Beyond these, finding a repeat is the better hope.
const MOST_RUN_BITS: u32 = 128;

/// Whether tiling is cheap, for a run of this many generations.
pub(in crate::engine) fn suits(grid: &Grid, generations: &Int) -> bool {
    let odd_part = |size: i64| size.max(1) >> size.max(1).trailing_zeros();
    grid.topology == Topology::Torus
        && grid.x.shift == 0
        && grid.y.shift == 0
        && odd_part(grid.x.size) * odd_part(grid.y.size) <= MOST_SQUARES_PER_LEVEL
        && generations.bits() <= MOST_RUN_BITS
}

/// The distinct ways in which an aligned square that is no smaller than the pattern lies along one axis.
#[derive(Clone, Copy)]
enum Phases {
    /// Phase i starts i times `unit` cells after the centre, modulo the grid's size of `count` units.
    Repeating { unit: i64, count: usize },
    /// Phase 0 starts at the centre, and phase 1 ends there. Every other square is empty.
    Unbounded,
}

impl Phases {
    fn along(size: i64) -> Self {
        if size == 0 {
            return Self::Unbounded;
        }
        let unit = 1 << size.trailing_zeros();
        Self::Repeating { unit, count: (size / unit) as usize }
    }

    fn count(self) -> usize {
        match self {
            Self::Repeating { count, .. } => count,
            Self::Unbounded => 2,
        }
    }

    /// Where a square of this level starts.
    fn start(self, phase: usize, level: u32) -> Int {
        match self {
            Self::Repeating { unit, .. } => Int::from(phase) * unit,
            Self::Unbounded => -Int::power_of_two(level) * phase,
        }
    }

    /// The phase of the square of this level that ends at the centre.
    fn before_centre(self, level: u32) -> usize {
        match self {
            Self::Repeating { unit, count } => (-Int::power_of_two(level) / unit).modulo(count as u64) as usize,
            Self::Unbounded => 1,
        }
    }

    /// For each phase, those of its two halves, which are of this level.
    fn halves(self, level: u32) -> Vec<[Option<usize>; 2]> {
        let Self::Repeating { count, .. } = self else { return vec![[Some(0), None], [None, Some(1)]] };
        let side = count - self.before_centre(level);
        (0..count).map(|phase| [Some(phase), Some((phase + side) % count)]).collect()
    }
}

/// Copies of the grid that fill at least a tree of this level.
fn copies(store: &mut Store, grid: &Grid, mut tree: Tree, level: u32) -> Result<Tree> {
    for mut offset in [Point::from((grid.x.size, 0)), Point::from((0, grid.y.size))] {
        // Doubling to each side in turn leaves at least a quarter of the length on either.
        while (1..=level + 2).contains(&(&offset.x + &offset.y).bits()) {
            let copy = store.translate(tree, &offset)?;
            tree = store.combine(Combine::Union, tree, copy)?;
            offset = Point { x: offset.x * -2, y: offset.y * -2 };
        }
    }
    Ok(tree)
}

/// The square of this level that starts at an offset from a tree's centre.
fn window(store: &mut Store, tree: Tree, start: Point, level: u32) -> Result<Id> {
    let moved = store.translate(tree, &Point { x: -start.x, y: -start.y })?;
    let middle = store.middle(moved, level + 1)?;
    Ok(store.children(middle.root)[3])
}

/// A square, tiled throughout, whose centre is no smaller than the grid and has a border of 2^`spread` cells.
pub(super) fn tiled(store: &mut Store, grid: &Grid, tree: Tree, spread: u32) -> Result<Tree> {
    let base = tree.level.max(Int::from(grid.x.size.max(grid.y.size)).bits()).max(BASE_LEVEL);
    let level = base.max(spread + 1) + 2;
    let copies = copies(store, grid, tree, base + 2)?;
    if level == base + 2 {
        return store.middle(copies, level);
    }
    let across = Phases::along(grid.x.size);
    let down = Phases::along(grid.y.size);

    // The squares of one level, by their phases across and down.
    let mut squares = vec![vec![EMPTY; down.count()]; across.count()];
    for (x, column) in squares.iter_mut().enumerate() {
        for (y, square) in column.iter_mut().enumerate() {
            *square = window(store, copies, Point { x: across.start(x, base), y: down.start(y, base) }, base)?;
        }
    }
    for half_level in base..level - 1 {
        let halves = squares.clone();
        let rows = down.halves(half_level);
        for (column, [west, east]) in squares.iter_mut().zip(across.halves(half_level)) {
            for (square, &[north, south]) in column.iter_mut().zip(&rows) {
                let quadrants = [west.zip(north), east.zip(north), west.zip(south), east.zip(south)];
                *square = store.join(quadrants.map(|phases| phases.map_or(EMPTY, |(x, y)| halves[x][y])))?;
            }
        }
    }
    let west = across.before_centre(level - 1);
    let north = down.before_centre(level - 1);
    let root = store.join([squares[west][north], squares[0][north], squares[west][0], squares[0][0]])?;
    Ok(Tree { root, level })
}

/// The one copy that lies on the grid.
pub(super) fn untiled(store: &mut Store, grid: &Grid, tree: Tree) -> Result<Tree> {
    let corner = tree.corner();
    let side = Int::power_of_two(tree.level);
    store.crop(tree, &grid.around(&Rect::new(corner.x, corner.y, &side, &side)))
}
