//! Glider streams, after Adam Goucher's StreamLife. B3/S23 only.
//!
//! Streams that pass in opposite directions defeat Hashlife, since each relative phase is a new
//! node. So the pattern is held as two layers, with the ships that fly "backward" in the second.
//! Where each layer moves rigidly along one axis and they keep to separate lanes, they cannot
//! interact, and each is advanced alone. This module proves that.

use super::job::{BASE_LEVEL, Job, overlapping};
use super::ships::{AXES, MOVES, SHIP_PERIOD, advanced, inner, moved};
use crate::cells::{Block, set_bits};
use crate::engine::costs;
use crate::engine::meter::{Halt, Meter};
use crate::kernel::Scratch;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Writer};

/// Sets of [`MOVES`].
const FORWARD: u32 = 0b0_0000_1111;
const BACKWARD: u32 = 0b0_1111_0000;
const STILL: u32 = 0b1_0000_0000;
/// On each axis, the greatest difference in lanes between two cells of one neighbourhood.
const INTERACTION: [u32; AXES] = [4, 4, 2, 2];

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
    lanes: [[u32; LANE_WORDS]; AXES],
    padding: [u32; 3],
}

impl Motion {
    fn empty() -> Self {
        Self { moves: FORWARD | BACKWARD | STILL, ..Self::default() }
    }

    /// The axes that it may move along, as bits.
    fn axes(&self) -> u64 {
        let axes = if self.moves & STILL != 0 { FORWARD } else { (self.moves | self.moves >> AXES) & FORWARD };
        axes.into()
    }

    /// Two neighbouring words of lanes.
    fn lanes_from(&self, axis: usize, word: usize) -> u64 {
        u64::from(self.lanes[axis][word]) | u64::from(self.lanes[axis][(word + 1) % LANE_WORDS]) << 32
    }

    fn keeps_apart_from(&self, other: &Self, axis: usize) -> bool {
        (0..LANE_WORDS).all(|word| {
            let ours = self.lanes_from(axis, word);
            let near_ours = (0..=INTERACTION[axis]).fold(0, |near, by| near | ours << by | ours >> by);
            near_ours & other.lanes_from(axis, word) == 0
        })
    }
}

/// The lane of a position on each axis, modulo `modulus`.
fn lanes_of(x: usize, y: usize, modulus: usize) -> [usize; AXES] {
    [x + modulus - y % modulus, x + y, y, x].map(|lane| lane % modulus)
}

/// What a worker lends for a proof.
pub(super) struct Prover<'a, 'store> {
    pub job: &'a Job<'a>,
    pub store: &'a mut Writer<'store>,
    pub scratch: &'a mut Scratch,
    pub meter: &'a mut Meter,
}

impl Prover<'_, '_> {
    /// Whether the layers of a square are filed well and cannot interact within its light cone.
    pub fn are_independent(&mut self, level: u32, [forward, backward]: [Id; 2]) -> Result<bool, Halt> {
        let forward = self.motion(level, forward)?;
        if forward.moves & !BACKWARD == 0 {
            return Ok(false);
        }
        let backward = self.motion(level, backward)?;
        let mut common_axes = set_bits(forward.axes() & backward.axes());
        Ok(backward.moves & BACKWARD != 0 && common_axes.any(|axis| forward.keeps_apart_from(&backward, axis)))
    }

    fn motion(&mut self, level: u32, square: Id) -> Result<Motion, Halt> {
        if square == EMPTY {
            return Ok(Motion::empty());
        }
        let memo = self.store.node([square, EMPTY, EMPTY, Memoised::Lanes.tag()])?;
        if let Some(leaf) = self.store.result(memo).solved() {
            self.store.note_reuse(&[memo]);
            return Ok(bytemuck::cast(self.store.leaf_plane(leaf, 0)));
        }
        self.meter.count(&self.job.watch, costs::SQUARE)?;
        let motion = if level == BASE_LEVEL {
            self.base_motion(&self.store.block(self.store.children(square), 0))
        } else {
            self.motion_of_parts(level, square)?
        };
        let leaf = self.store.leaf(&[bytemuck::cast(motion)])?;
        self.store.set_result(memo, leaf);
        Ok(motion)
    }

    fn base_motion(&mut self, start: &Block) -> Motion {
        let spoilt = SHIP_PERIOD as usize;
        let end = advanced(self.job.kernel, start, SHIP_PERIOD, self.scratch);
        let fits = |by| (spoilt..64 - spoilt).all(|y| (end.row(y) ^ moved(start, by, y)) & inner(spoilt) == 0);
        let moves = (0..).zip(MOVES).map(|(bit, by)| u32::from(fits(by)) << bit).sum();
        let mut motion = Motion { moves, ..Motion::default() };
        if moves == 0 {
            return motion;
        }
        for generations in 0..spoilt {
            let cells = advanced(self.job.kernel, start, generations as u32, self.scratch);
            for y in generations..64 - generations {
                for x in set_bits(cells.row(y) & inner(generations)) {
                    let lanes = lanes_of(x, y, 32 * LANE_WORDS);
                    for axis in set_bits(motion.axes()) {
                        motion.lanes[axis][lanes[axis] / 32] |= 1 << (lanes[axis] % 32);
                    }
                }
            }
        }
        motion
    }

    fn motion_of_parts(&mut self, level: u32, square: Id) -> Result<Motion, Halt> {
        /// The nine parts. The corners come first, in the order of the children, since they exist already.
        const ORDER: [usize; 9] = [0, 2, 6, 8, 4, 1, 3, 5, 7];

        let keys = overlapping(self.store, square);
        let corners = self.store.children(square);
        // The parts lie 2^(level - 7) words apart, and 2^3 is 1 modulo LANE_WORDS.
        let spacing = 1 << ((level - 7) % 3);
        let mut whole = Motion::empty();
        for (turn, at) in ORDER.into_iter().enumerate() {
            let part = match corners.get(turn) {
                Some(&corner) => corner,
                None => self.store.node(keys[at])?,
            };
            let part = deeper(level, || self.motion(level - 1, part))?;
            whole.moves &= part.moves;
            if whole.moves == 0 {
                return Ok(Motion::default());
            }
            let offsets = lanes_of(at % 3 * spacing, at / 3 * spacing, LANE_WORDS);
            for axis in set_bits(whole.axes()) {
                for word in 0..LANE_WORDS {
                    whole.lanes[axis][(word + offsets[axis]) % LANE_WORDS] |= part.lanes[axis][word];
                }
            }
        }
        Ok(whole)
    }
}
