//! Picks out the ships of B3/S23 within a block, by how their cells move.
//!
//! What it finds is a guess. It decides how cells are filed under layers, which only affects speed.

use std::ops::Range;

use ahash::AHashSet;

use crate::cells::{Block, LeafPlane};
use crate::kernel::{Kernel, Scratch};
use crate::store::{EMPTY, Id, Store};

/// The displacements in [`SHIP_PERIOD`] generations: forward on each of four axes, backward on each, and none.
pub(super) const MOVES: [(i32, i32); 9] =
    [(1, 1), (-1, 1), (2, 0), (0, 2), (-1, -1), (1, -1), (-2, 0), (0, -2), (0, 0)];
pub(super) const AXES: usize = 4;
pub(super) const SHIP_PERIOD: u32 = 4;
/// A cell belongs to a ship if everything this near it has made the ship's move.
const CLEARANCE: usize = 3;

/// The cells of a row that are at least `margin` from both ends.
pub(super) fn inner(margin: usize) -> u64 {
    u64::MAX << margin & u64::MAX >> margin
}

/// Row `y` of a block after it has been moved.
#[inline(always)]
pub(super) fn moved(block: &Block, (dx, dy): (i32, i32), y: usize) -> u64 {
    block.row(y.wrapping_add_signed(-dy as isize)).rotate_left(dx as u32)
}

pub(super) fn advanced(kernel: &Kernel, cells: &Block, generations: u32, scratch: &mut Scratch) -> Block {
    scratch.square()[0] = *cells;
    kernel.advance_square(generations, false, scratch)[0]
}

/// The cells of `later`, one period after `earlier`, around which everything in the `valid` columns
/// has made one move. Only `rows` are filled in; they must be at least five from both edges.
fn ships(earlier: &Block, later: &Block, by: (i32, i32), rows: Range<usize>, valid: u64) -> Block {
    let mut near_misfits = [0; 64];
    for (y, near) in near_misfits.iter_mut().enumerate().take(rows.end + CLEARANCE).skip(rows.start - CLEARANCE) {
        let misfits = (later.row(y) ^ moved(earlier, by, y)) & valid;
        let within_one = misfits | misfits << 1 | misfits >> 1;
        *near = within_one | within_one << 2 | within_one >> 2;
    }
    let mut ships = Block::EMPTY;
    for y in rows {
        let spoilt = near_misfits[y - CLEARANCE..=y + CLEARANCE].iter().fold(0, |all, row| all | row);
        *ships.row_mut(y) = later.row(y) & !spoilt;
    }
    ships
}

/// Merges the layers of a base square, advances it, and files its centre under the two layers.
pub(super) fn step_and_split(
    kernel: &Kernel,
    [forward, backward]: &[Block; 2],
    generations: u32,
    scratch: &mut Scratch,
) -> [LeafPlane; 2] {
    let merged = Block::from_rows(|y| forward.row(y) | backward.row(y));
    if generations < 4 * SHIP_PERIOD {
        return [advanced(kernel, &merged, generations, scratch).centre(), [0; 32]];
    }
    // Ships are picked out at generation 12, while a margin around the centre is still known.
    let eighth = advanced(kernel, &merged, 2 * SHIP_PERIOD, scratch);
    let twelfth = advanced(kernel, &eighth, SHIP_PERIOD, scratch);
    let all = advanced(kernel, &twelfth, SHIP_PERIOD, scratch).centre();
    let mut backward = [0; 32];
    for &by in &MOVES[AXES..2 * AXES] {
        let ships = ships(&eighth, &twelfth, by, 15..49, inner(12));
        for (y, row) in backward.iter_mut().enumerate() {
            *row |= all[y] & (moved(&ships, by, y + 16) >> 16) as u32;
        }
    }
    [std::array::from_fn(|y| all[y] & !backward[y]), backward]
}

/// The [`MOVES`] of the ships in the middle of a block, as bits, if there is nothing else there.
fn moves_of_ships(kernel: &Kernel, earlier: &Block, scratch: &mut Scratch) -> Option<u32> {
    const MARGIN: usize = 8;
    const MIDDLE: Range<usize> = MARGIN..64 - MARGIN;

    let later = advanced(kernel, earlier, SHIP_PERIOD, scratch);
    let mut unexplained = Block::from_rows(|y| if MIDDLE.contains(&y) { later.row(y) & inner(MARGIN) } else { 0 });
    let mut moves = 0;
    for (bit, &by) in MOVES[..2 * AXES].iter().enumerate() {
        let ships = ships(earlier, &later, by, MIDDLE, inner(SHIP_PERIOD as usize));
        moves |= u32::from(ships.columns() & inner(MARGIN) != 0) << bit;
        unexplained = Block::from_rows(|y| unexplained.row(y) & !ships.row(y));
    }
    (unexplained == Block::EMPTY).then_some(moves)
}

/// Whether the first few base squares of a node hold nothing but ships, some flying in opposite directions.
fn has_opposed_ships(store: &Store, kernel: &Kernel, node: Id, scratch: &mut Scratch) -> bool {
    const MOST_SQUARES: usize = 24;
    const MOST_NODES: usize = 64 * MOST_SQUARES;

    let mut seen = AHashSet::new();
    let mut pending = vec![node];
    let mut squares = 0;
    let mut moves = 0;
    while squares < MOST_SQUARES
        && seen.len() < MOST_NODES
        && let Some(node) = pending.pop()
    {
        let children = store.children(node);
        if !children.into_iter().any(Id::is_leaf) {
            pending.extend(children.into_iter().filter(|&child| child != EMPTY && seen.insert(child)));
            continue;
        }
        squares += 1;
        let Some(found) = moves_of_ships(kernel, &store.block(children, 0), scratch) else { return false };
        moves |= found;
    }
    moves & moves >> AXES != 0
}

/// The share of the squares in these rows that hold nothing but opposed ships, judged from a
/// sample. That is the work that layers would save.
pub(in crate::engine) fn opposed_share(store: &Store, kernel: &Kernel, rows: Range<usize>) -> f64 {
    const SAMPLES: usize = 96;
    /// Many rows may be memos.
    const DRAWS: usize = 8 * SAMPLES;

    if rows.is_empty() {
        return 0.0;
    }
    let mut scratch = kernel.scratch();
    let mut random = fastrand::Rng::with_seed(0);
    let is_square = |&node: &Id| !store.children(node)[3].is_value();
    let sample = (0..DRAWS).map(|_| Id::node(random.usize(rows.clone()))).filter(is_square).take(SAMPLES);
    sample.filter(|&node| has_opposed_ships(store, kernel, node, &mut scratch)).count() as f64 / SAMPLES as f64
}
