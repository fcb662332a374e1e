//! Lower bounds on the length of a file, from the tree alone. They let one that is too large be refused at once.

use std::hash::Hash;

use foldhash::HashMap;

use super::common::MAX_BYTES;
use crate::cells::occupied;
use crate::geometry::Rect;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, Memo, Tree};

/// A descent ends at the level that has more distinct squares than this.
const MOST_SQUARES: usize = 20_000;
/// Those of 2^64 - 1, the longest run.
const MOST_RUN_DIGITS: u32 = 20;
/// The rows of a square of up to this level are counted exactly.
const EXACT_ROWS_LEVEL: u32 = 8;
/// RLE takes no more for a cell: three counts, their symbols and a line break.
pub(crate) const MOST_RLE_BYTES: u32 = 3 * (MOST_RUN_DIGITS + 2) + 1;

/// Sets a bit for each row of a square that has cells.
fn mark_rows(store: &Store, square: Id, rows: &mut [u32]) {
    if square == EMPTY {
        return;
    }
    if let [rows] = rows {
        *rows |= (0..32).map(|y| u32::from(occupied(store.leaf(square), y) != 0) << y).sum::<u32>();
        return;
    }
    for (&halves, rows) in store.children(square).as_chunks::<2>().0.iter().zip(rows.chunks_mut(rows.len() / 2)) {
        for child in halves {
            mark_rows(store, child, rows);
        }
    }
}

/// A figure for each square, made of those of its quadrants down to some level.
struct Fold<'a> {
    store: &'a Store,
    lowest_level: u32,
    of_lowest: fn(&Store, Id, u32) -> u32,
    of_quadrants: fn([f32; 4]) -> f32,
    memo: Memo<f32>,
}

impl<'a> Fold<'a> {
    fn population(store: &'a Store) -> Self {
        let of_lowest = |store: &Store, leaf, _| store.leaf_population(leaf);
        let of_quadrants = |quadrants: [f32; 4]| quadrants.iter().sum();
        Self { store, lowest_level: LEAF_LEVEL, of_lowest, of_quadrants, memo: Memo::new(store) }
    }

    /// A lower bound on the rows that have cells.
    fn rows(store: &'a Store) -> Self {
        let of_lowest = |store: &Store, square, level: u32| {
            let mut rows = [0; 1 << (EXACT_ROWS_LEVEL - LEAF_LEVEL)];
            mark_rows(store, square, &mut rows[..1 << (level - LEAF_LEVEL)]);
            rows.iter().map(|rows| rows.count_ones()).sum()
        };
        let of_quadrants = |[nw, ne, sw, se]: [f32; 4]| nw.max(ne) + sw.max(se);
        Self { store, lowest_level: EXACT_ROWS_LEVEL, of_lowest, of_quadrants, memo: Memo::new(store) }
    }

    fn of(&mut self, square: Id, level: u32) -> f32 {
        if square == EMPTY {
            return 0.0;
        }
        if let Some(figure) = self.memo.get(square) {
            return figure;
        }
        let figure = if level <= self.lowest_level {
            (self.of_lowest)(self.store, square, level) as f32
        } else {
            let quadrants = self.store.children(square).map(|child| deeper(level, || self.of(child, level - 1)));
            (self.of_quadrants)(quadrants)
        };
        self.memo.insert(square, figure)
    }
}

/// The occupied squares of one level, each with what is known of its place, and how many such there are.
struct Squares<Place>(HashMap<(Id, Place), f64>);

impl<Place: Eq + Hash> Squares<Place> {
    fn new() -> Self {
        Self(HashMap::default())
    }

    fn add(&mut self, square: Id, place: Place, copies: f64) {
        if square != EMPTY {
            *self.0.entry((square, place)).or_default() += copies;
        }
    }

    fn is_last(&self, level: u32) -> bool {
        level == LEAF_LEVEL || self.0.len() > MOST_SQUARES
    }
}

/// The decimal digits of a number, or one fewer right at a power of ten.
fn digits(number: &Int) -> u32 {
    const ROUNDING: f64 = 1e-9;

    (number.log2() * 2f64.log10() - ROUNDING).max(0.0) as u32 + 1
}

/// The characters of all the cells' x, if `axis` is 0, or else of their y.
fn coordinate_bytes(tree: Tree, axis: usize, populations: &mut Fold<'_>) -> f64 {
    let corner = tree.corner();
    let mut squares = Squares::new();
    squares.add(tree.root, if axis == 0 { corner.x } else { corner.y }, 1.0);
    let mut bytes = 0.0;
    for level in (LEAF_LEVEL..=tree.level).rev() {
        let (is_last, half) = (squares.is_last(level), Int::power_of_two(level - 1));
        for ((square, first), copies) in std::mem::replace(&mut squares, Squares::new()).0 {
            let middle = &first + &half;
            let last = &middle + &half - 1;
            let [at_first, at_last] = [&first, &last].map(|end| digits(end) + u32::from(*end < 0));
            let spans_zero = first < 0 && last >= 0;
            if is_last || (at_first == at_last && !spans_zero) {
                let least = if spans_zero { 1 } else { at_first.min(at_last) };
                bytes += copies * f64::from(populations.of(square, level)) * f64::from(least);
                continue;
            }
            for (quadrant, child) in populations.store.children(square).into_iter().enumerate() {
                squares.add(child, if quadrant >> axis & 1 == 0 { first.clone() } else { middle.clone() }, copies);
            }
        }
    }
    bytes
}

/// A line for each cell, with two coordinates and a space.
pub(crate) fn of_life106(store: &Store, tree: Tree) -> f64 {
    let mut populations = Fold::population(store);
    let separators = 2.0 * f64::from(populations.of(tree.root, tree.level));
    if separators > MAX_BYTES as f64 {
        return separators;
    }
    separators + coordinate_bytes(tree, 0, &mut populations) + coordinate_bytes(tree, 1, &mut populations)
}

/// What lies to the west of a square, along all its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum West {
    /// The left edge of the pattern runs through the square.
    Edge,
    /// Dead cells from that edge on, or else from a live cell on, whose count has at least so many digits.
    Margin(u32),
    Gap(u32),
}

impl West {
    fn bytes_in_each_row(self) -> u32 {
        match self {
            Self::Edge => 0,
            // No live cell has counted its symbol.
            Self::Margin(digits) => digits + 1,
            Self::Gap(digits) => digits,
        }
    }
}

/// The digits of the counts of dead cells that span empty squares. Each level gives a bound, and the best is taken.
fn gap_bytes(tree: Tree, bounds: &Rect, rows: &mut Fold<'_>) -> f64 {
    let left = &bounds.left - tree.corner().x;
    let mut squares = Squares::new();
    squares.add(tree.root, West::Edge, 1.0);
    let (mut level, mut best) = (tree.level, 0.0f64);
    while !squares.is_last(level) {
        level -= 1;
        let half = Int::power_of_two(level);
        // The first cell of a row has no count before it, and one dead cell has none either.
        let gap_digits = |width: &Int| if *width > 1 { digits(width).min(MOST_RUN_DIGITS) } else { 0 };
        let (across_half, from_edge) = (gap_digits(&half), gap_digits(&(&half - &left % &half)));
        for ((square, west), copies) in std::mem::replace(&mut squares, Squares::new()).0 {
            for &[western, eastern] in rows.store.children(square).as_chunks().0 {
                let before_eastern = match west {
                    _ if western != EMPTY => West::Gap(0),
                    West::Edge if left.bit(level) => West::Edge,
                    West::Edge => West::Margin(from_edge),
                    West::Margin(digits) => West::Margin(digits.max(across_half)),
                    West::Gap(digits) => West::Gap(digits.max(across_half)),
                };
                squares.add(western, west, copies);
                squares.add(eastern, before_eastern, copies);
            }
        }
        let bytes = |(&(square, west), copies): (&(Id, West), &f64)| {
            copies * f64::from(rows.of(square, level)) * f64::from(west.bytes_in_each_row())
        };
        best = best.max(squares.0.iter().map(bytes).sum());
    }
    best
}

/// A symbol for each run that starts within a row of a leaf, and a digit for those that are seen to need a count.
fn bytes_in_row(row: u32) -> u32 {
    let starts = (row ^ row << 1) & !1;
    let up_to_last_cell = u32::MAX.unbounded_shr(row.leading_zeros());
    let long = starts & !(starts >> 1) & up_to_last_cell >> 1;
    starts.count_ones() + long.count_ones()
}

pub(crate) fn of_rle(store: &Store, tree: Tree, bounds: &Rect) -> f64 {
    let mut rows = Fold::rows(store);
    let in_leaves = store.sum(tree, |leaf| (0..32).map(|y| bytes_in_row(occupied(store.leaf(leaf), y))).sum());
    let symbols = in_leaves.to_f64().max(2.0 * f64::from(rows.of(tree.root, tree.level)));
    symbols + gap_bytes(tree, bounds, &mut rows)
}

#[cfg(test)]
mod tests {
    use crate::{Format, Options, Pattern, Rect, Universe};

    use super::*;
    use crate::format::{Input, RuleOptions};
    use crate::limits::{Budget, JobLimits};

    #[test]
    fn the_bounds_are_below_the_lengths_and_not_far_below() {
        let after = |name: &str, generations: u32| {
            let mut life = Universe::open(name).unwrap();
            life.advance(generations).unwrap();
            life.into_pattern().unwrap()
        };
        let soup = |density| Pattern::soup(&Rect::new(-700, 9900, 900, 300), density, 1, &Options::new()).unwrap();
        let gun = after("gosper glider gun", 300_000);
        let far = gun.translate((-99_990, 1u128 << 90)).unwrap();
        for pattern in [gun, far, after("space rake", 40_000), soup(0.5), soup(0.1), soup(0.9)] {
            let text = |format| {
                let mut text = Vec::new();
                pattern.write(&mut text, format).map(|_| text).unwrap()
            };
            let input = Input { rules: RuleOptions::default(), limits: JobLimits::new(Budget::unlimited()) };
            let cells = input.read(&mut &text(Format::Macrocell)[..]).unwrap();
            let rle = of_rle(&cells.store, cells.tree, &cells.bounds().unwrap()) / text(Format::Rle).len() as f64;
            let life106 = of_life106(&cells.store, cells.tree) / text(Format::Life106).len() as f64;
            assert!((0.4..=1.0).contains(&rle) && (0.97..=1.0).contains(&life106), "{rle} {life106} {pattern:?}");
        }
    }
}
