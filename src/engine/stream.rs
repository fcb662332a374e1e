//! Glider streams, after Adam Goucher's StreamLife. B3/S23 only.
//!
//! Streams that pass in opposite directions defeat Hashlife, since each relative phase is a new
//! node. So the pattern is held as two layers, with the ships that fly "backward" in the second.
//! Where each layer moves rigidly along one axis and they keep to separate lanes, they cannot
//! interact, and each is advanced alone.
//!
//! Filing cells under a layer is a guess that only affects speed. Independence is proved.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::hashlife::{BASE_LEVEL, Halt, Job, Worker, overlapping};
use crate::kernel::{Block, Kernel, Scratch, set_bits};
use crate::tree::{EMPTY, Id, Memoised, Store, VALUE, deeper};

/// The displacements in four generations: forward on each axis, backward on each, and none.
const MOVES: [(i32, i32); 9] = [(1, 1), (-1, 1), (2, 0), (0, 2), (-1, -1), (1, -1), (-2, 0), (0, -2), (0, 0)];
const FORWARD: u32 = 0b0_0000_1111;
const BACKWARD: u32 = 0b0_1111_0000;
const STILL: u32 = 0b1_0000_0000;
/// On each axis, the greatest difference in lanes between two cells of one neighbourhood.
const INTERACTION: [u32; 4] = [4, 4, 2, 2];

/// Lanes are numbered modulo 32 times this. A power of two would confuse the lanes of machines
/// that are built on a regular pitch.
const LANE_WORDS: usize = 7;

/// How a square moves. It is memoised as the rows of a leaf.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Motion {
    /// The [`MOVES`] that four generations amount to, wherever the square determines them. The
    /// light cone shrinks faster than any move, so the same then holds for all later generations.
    moves: u32,
    /// For each axis that it may move along, the lanes that any phase occupies.
    lanes: [[u32; LANE_WORDS]; 4],
    padding: [u32; 3],
}

impl Motion {
    fn empty() -> Self {
        Self { moves: FORWARD | BACKWARD | STILL, ..Self::default() }
    }

    fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(if self.moves & STILL != 0 { FORWARD } else { (self.moves | self.moves >> 4) & FORWARD }.into())
    }
}

/// The lane of a position on each axis, modulo `modulus`.
fn lanes_of(x: usize, y: usize, modulus: usize) -> [usize; 4] {
    [x + modulus - y % modulus, x + y, y, x].map(|lane| lane % modulus)
}

/// The cells of a row that are at least `margin` from both ends.
fn inner(margin: usize) -> u64 {
    u64::MAX << margin & u64::MAX >> margin
}

/// Row `y` of a block after it has been moved.
#[inline(always)]
fn moved(block: &Block, (dx, dy): (i32, i32), y: usize) -> u64 {
    block.row(y.wrapping_add_signed(-dy as isize)).rotate_left(dx as u32)
}

fn base_motion(store: &Store, kernel: &Kernel, square: Id, scratch: &mut Scratch) -> Motion {
    let leaves = store.children(square);
    let mut phase = |generations: usize| {
        kernel.advance_square(leaves.map(|leaf| store.rows(leaf)), generations as u32, false, scratch)[0]
    };
    let (start, end) = (phase(0), phase(4));
    let fits = |by: (i32, i32)| (4..60).all(|y| (end.row(y) ^ moved(&start, by, y)) & inner(4) == 0);
    let moves = (0..).zip(MOVES).map(|(bit, by)| u32::from(fits(by)) << bit).sum();
    let mut motion = Motion { moves, ..Motion::default() };
    for generations in (0..4).filter(|_| moves != 0) {
        let cells = phase(generations);
        for y in generations..64 - generations {
            for lanes in set_bits(cells.row(y) & inner(generations)).map(|x| lanes_of(x, y, 32 * LANE_WORDS)) {
                motion.axes().for_each(|axis| motion.lanes[axis][lanes[axis] / 32] |= 1 << (lanes[axis] % 32));
            }
        }
    }
    motion
}

fn motion(worker: &mut Worker, job: &Job<'_>, level: u32, square: Id) -> Result<Motion, Halt> {
    if square == EMPTY {
        return Ok(Motion::empty());
    }
    let store = job.store;
    let memo = worker.writer(job).node([square, EMPTY, EMPTY, Memoised::Lanes as Id])?;
    if let leaf @ ..VALUE = store.result(memo).load(Acquire) {
        store.note_reuse(&[memo]);
        return Ok(bytemuck::cast_slice(store.rows(leaf))[0]);
    }
    worker.count_work(job, 1)?;
    let mut whole = Motion::empty();
    if level == BASE_LEVEL {
        whole = base_motion(store, job.kernel, square, &mut worker.scratch);
    } else {
        // The parts lie 2^(level - 7) words apart, and 2^3 is 1 modulo LANE_WORDS.
        let (keys, spacing) = (overlapping(store, square), 1 << ((level - 7) % 3));
        // The corners come first, since they exist already.
        for at in [0, 2, 6, 8, 4, 1, 3, 5, 7] {
            let part = if at % 2 == 0 && at != 4 {
                store.children(square)[at / 6 * 2 + at % 6 / 2]
            } else {
                worker.writer(job).node(keys[at])?
            };
            let part = deeper(level, || motion(worker, job, level - 1, part))?;
            whole.moves &= part.moves;
            if whole.moves == 0 {
                whole = Motion::default();
                break;
            }
            let offsets = lanes_of(at % 3 * spacing, at / 3 * spacing, LANE_WORDS);
            for (axis, word) in whole.axes().flat_map(|axis| (0..LANE_WORDS).map(move |word| (axis, word))) {
                whole.lanes[axis][(word + offsets[axis]) % LANE_WORDS] |= part.lanes[axis][word];
            }
        }
    }
    store.result(memo).store(worker.writer(job).leaf(bytemuck::cast_slice(&[whole]))?, Release);
    Ok(whole)
}

/// Whether the layers of a square are filed well and cannot interact within its light cone.
pub(super) fn are_independent(
    worker: &mut Worker,
    job: &Job<'_>,
    level: u32,
    [forward, backward]: [Id; 2],
) -> Result<bool, Halt> {
    let a = motion(worker, job, level, forward)?;
    if a.moves & !BACKWARD == 0 {
        return Ok(false);
    }
    let b = motion(worker, job, level, backward)?;
    let apart = |axis: usize| {
        let pair = |motion: &Motion, word: usize| {
            u64::from(motion.lanes[axis][word]) | u64::from(motion.lanes[axis][(word + 1) % LANE_WORDS]) << 32
        };
        (0..LANE_WORDS)
            .map(|word| (pair(&a, word), pair(&b, word)))
            .all(|(a, b)| (0..=INTERACTION[axis]).all(|by| (a << by | a >> by) & b == 0))
    };
    Ok(b.moves & BACKWARD != 0 && a.axes().any(|axis| b.axes().any(|other| other == axis) && apart(axis)))
}

/// The cells of `later`, four generations after `earlier`, around which everything has made one
/// move. Only `rows` are filled in; they must be at least five from both edges.
fn ships(earlier: &Block, later: &Block, by: (i32, i32), rows: std::ops::Range<usize>, valid: u64) -> Block {
    let mut misfits = [0; 64];
    for (y, misfits) in misfits.iter_mut().enumerate().take(rows.end + 3).skip(rows.start - 3) {
        let row = (later.row(y) ^ moved(earlier, by, y)) & valid;
        let row = row | row << 1 | row >> 1;
        *misfits = row | row << 2 | row >> 2;
    }
    let mut ships = Block::EMPTY;
    for y in rows {
        *ships.row_mut(y) = later.row(y) & !misfits[y - 3..=y + 3].iter().fold(0, |all, row| all | row);
    }
    ships
}

fn quadrants(block: &Block) -> [[u32; 32]; 4] {
    [block.window(0, 0), block.window(32, 0), block.window(0, 32), block.window(32, 32)]
}

/// Merges the layers of a base square, advances it, and files its centre under the two layers.
pub(super) fn step_and_split(
    job: &Job<'_>,
    layers: [Id; 2],
    generations: u32,
    scratch: &mut Scratch,
) -> [[u32; 32]; 2] {
    let [a, b] = layers.map(|layer| job.store.block(job.store.children(layer), 0));
    let mut advance = |cells: &Block, generations: u32| {
        job.kernel.advance_square(quadrants(cells).each_ref().map(|leaf| &leaf[..]), generations, false, scratch)[0]
    };
    let merged = Block::from_rows(|y| a.row(y) | b.row(y));
    if generations < 16 {
        return [advance(&merged, generations).window(16, 16), [0; 32]];
    }
    // Ships are picked out at generation 12, while a margin around the centre is still known.
    let eighth = advance(&merged, 8);
    let twelfth = advance(&eighth, 4);
    let all = advance(&twelfth, 4).window(16, 16);
    let mut backward = [0; 32];
    for &by in &MOVES[4..8] {
        let ships = ships(&eighth, &twelfth, by, 15..49, inner(12));
        (0..32).for_each(|y| backward[y] |= all[y] & (moved(&ships, by, y + 16) >> 16) as u32);
    }
    [std::array::from_fn(|y| all[y] & !backward[y]), backward]
}

/// The share of the squares solved lately that hold nothing but ships flying in opposite
/// directions, judged from a sample. That is the work that layers would save.
pub(super) fn opposed_share(store: &Store, kernel: &Kernel, recent: std::ops::Range<usize>) -> f64 {
    const SAMPLES: usize = 96;
    const SQUARES: usize = 24;
    let (mut scratch, mut random) = (kernel.scratch(), fastrand::Rng::with_seed(0));
    let is_square = |id: &Id| store.children(*id)[3] < VALUE && store.result(*id).load(Acquire) < VALUE;
    let mut is_opposed = |node: Id| {
        let (mut seen, mut pending, mut moves, mut squares) = (ahash::AHashSet::new(), vec![node], 0, 0);
        while let Some(node) = pending.pop().filter(|_| squares < SQUARES && seen.len() < 64 * SQUARES) {
            let children = store.children(node);
            if !children.into_iter().any(Store::is_leaf) {
                pending.extend(children.into_iter().filter(|&child| child != EMPTY && seen.insert(child)));
                continue;
            }
            squares += 1;
            let earlier = store.block(children, 0);
            let later = kernel.advance_square(children.map(|leaf| store.rows(leaf)), 4, false, &mut scratch)[0];
            let mut unexplained = Block::from_rows(|y| if (8..56).contains(&y) { later.row(y) & inner(8) } else { 0 });
            for (bit, &by) in MOVES[..8].iter().enumerate() {
                let ships = ships(&earlier, &later, by, 8..56, inner(4));
                moves |= u32::from((8..56).any(|y| ships.row(y) & inner(8) != 0)) << bit;
                unexplained = Block::from_rows(|y| unexplained.row(y) & !ships.row(y));
            }
            if unexplained != Block::EMPTY {
                return false;
            }
        }
        moves & moves >> 4 != 0
    };
    let draws = (0..if recent.is_empty() { 0 } else { 8 * SAMPLES }).map(|_| random.usize(recent.clone()) as Id);
    draws.filter(is_square).take(SAMPLES).filter(|&node| is_opposed(node)).count() as f64 / SAMPLES as f64
}
