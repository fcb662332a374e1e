//! Picks out the ships of B3/S23 within a block, by how their cells move.
//!
//! What it finds is a guess. It decides how cells are filed under layers, which only affects speed.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashSet;

use super::lanes::Axis;
use crate::cells::{Block, Parity};
use crate::engine::costs;
use crate::error::Result;
use crate::kernel::{Kernel, Scratch};
use crate::limits::JobLimits;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{PassName, Tree};

const SHIP_PERIOD: u32 = 4;
/// A cell belongs to a ship if everything this near it has made the ship's move.
const CLEARANCE: usize = 3;

/// The cells of a row that are at least `margin` from both ends.
fn inner(margin: usize) -> u64 {
    u64::MAX << margin & u64::MAX >> margin
}

/// Row `y` of a block after it has been moved.
#[inline(always)]
fn moved(block: &Block, (dx, dy): (i32, i32), y: usize) -> u64 {
    block.row(y.wrapping_add_signed(-dy as isize)).rotate_left(dx as u32)
}

fn advanced(kernel: &Kernel, cells: &Block, generations: u32, scratch: &mut Scratch) -> Block {
    scratch.square()[0] = *cells;
    kernel.advance_square(generations, Parity::Even, scratch)[0]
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

fn reversed((dx, dy): (i32, i32)) -> (i32, i32) {
    (-dx, -dy)
}

/// The ships of a tree that fly backward along any of these axes. It pays to memoise trees that are much alike.
pub(super) fn backward_ships(
    store: &mut Store,
    tree: Tree,
    axes: &[Axis],
    is_memoised: bool,
    kernel: &Kernel,
    limits: &JobLimits,
) -> Result<Tree> {
    /// The centre of a block is this far from its edges.
    const BORDER: usize = 16;
    /// What is known of a block after a period, when that has been moved back.
    const SPOILT: usize = SHIP_PERIOD as usize + 2;
    /// The names below this are sets of axes.
    const MOVING_BACK: PassName = PassName(1 << Axis::ALL.len());

    let scratch = RefCell::new(kernel.scratch());
    let pick_out = |store: &mut Store, leaves: [Id; 4], _, _| {
        limits.count(costs::FILED_SQUARE);
        let now = store.block(leaves, 0);
        let later = advanced(kernel, &now, SHIP_PERIOD, &mut scratch.borrow_mut());
        let mut backward = Block::EMPTY;
        for axis in axes {
            // Seen backward in time, they have flown forward.
            let ships = ships(&later, &now, axis.forward(), BORDER..64 - BORDER, inner(SPOILT));
            backward = Block::from_rows(|y| backward.row(y) | ships.row(y));
        }
        store.add_leaf(&[backward.centre()])
    };
    let border = BORDER as i64;
    let set_of_axes = axes.iter().map(|&axis| 1 << axis as u32).sum();
    let shifted =
        store.map_windows(tree, &(border, border).into(), is_memoised.then_some(PassName(set_of_axes)), &pick_out)?;
    store.translate_named(shifted, &(-border, -border).into(), is_memoised.then_some(MOVING_BACK))
}

/// The directions of the ships in the middle of a block, if there is nothing else there. They are
/// a bit for each axis forward, and then a bit for each backward.
fn moves_of_ships(kernel: &Kernel, earlier: &Block, scratch: &mut Scratch) -> Option<u32> {
    const MARGIN: usize = 8;
    const MIDDLE: Range<usize> = MARGIN..64 - MARGIN;

    let later = advanced(kernel, earlier, SHIP_PERIOD, scratch);
    let mut unexplained = Block::from_rows(|y| if MIDDLE.contains(&y) { later.row(y) & inner(MARGIN) } else { 0 });
    let mut moves = 0;
    let forward = Axis::ALL.map(Axis::forward);
    for (bit, by) in forward.into_iter().chain(forward.map(reversed)).enumerate() {
        let ships = ships(earlier, &later, by, MIDDLE, inner(SHIP_PERIOD as usize));
        moves |= u32::from(ships.columns() & inner(MARGIN) != 0) << bit;
        unexplained = Block::from_rows(|y| unexplained.row(y) & !ships.row(y));
    }
    (unexplained == Block::EMPTY).then_some(moves)
}

/// If the first few base squares of a node hold nothing but ships, the axes on which they fly both ways, as bits.
fn opposed_axes(store: &Store, kernel: &Kernel, node: Id, scratch: &mut Scratch) -> u32 {
    const MOST_SQUARES: usize = 24;
    const MOST_NODES: usize = 64 * MOST_SQUARES;

    let mut seen = HashSet::default();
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
        let Some(found) = moves_of_ships(kernel, &store.block(children, 0), scratch) else { return 0 };
        moves |= found;
    }
    moves & moves >> Axis::ALL.len()
}

/// Where ships fly past each other.
#[derive(Default)]
pub(in crate::engine) struct Streams {
    /// The busiest first.
    pub axes: Vec<Axis>,
    /// The share of some squares that hold nothing but ships, which fly both ways on one of those axes.
    pub share: f64,
}

/// Judges the squares in these rows from a sample.
pub(in crate::engine) fn find_streams(store: &Store, kernel: &Kernel, rows: Range<usize>) -> Streams {
    const SAMPLES: usize = 96;
    /// Many rows may be memos.
    const DRAWS: usize = 8 * SAMPLES;
    /// Each axis adds to the work wherever layers meet, so it must account for this many samples that others do not.
    const LEAST_SAMPLES: usize = SAMPLES / 8;

    if rows.is_empty() {
        return Streams::default();
    }
    let mut scratch = kernel.scratch();
    let mut random = fastrand::Rng::with_seed(0);
    let is_square = |&node: &Id| !store.children(node)[3].is_value();
    let sample = (0..DRAWS).map(|_| Id::node(random.usize(rows.clone()))).filter(is_square).take(SAMPLES);
    let mut opposed: Vec<u32> = sample.map(|node| opposed_axes(store, kernel, node, &mut scratch)).collect();
    let has = |axes: u32, axis: Axis| axes >> axis as u32 & 1 == 1;
    let mut streams = Streams::default();
    loop {
        let counts = Axis::ALL.map(|axis| (axis, opposed.iter().filter(|&&axes| has(axes, axis)).count()));
        let busiest = counts.into_iter().max_by_key(|&(_, count)| count);
        let Some((axis, count)) = busiest.filter(|&(_, count)| count >= LEAST_SAMPLES) else { return streams };
        opposed.retain(|&axes| !has(axes, axis));
        streams.axes.push(axis);
        streams.share += count as f64 / SAMPLES as f64;
    }
}
