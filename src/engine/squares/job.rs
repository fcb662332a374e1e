//! One attempt at a step: what its threads share.

use crate::cells::Parity;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::meter::Watch;
use crate::kernel::Kernel;
use crate::limits::Work;
use crate::store::{EMPTY, Id, Memoised, OpenStore};
use crate::tree::LEAF_LEVEL;

/// The level that the kernel steps.
pub(super) const BASE_LEVEL: u32 = LEAF_LEVEL + 1;

pub(super) struct Job<'a> {
    pub kernel: &'a Kernel,
    pub watch: Watch<'a>,
    /// A power of two, unless it is less than the full step of the base level.
    pub length: Length,
    /// That of the first generation. Only a step of a single generation may start from an odd one.
    pub parity: Parity,
    /// A square's full step has an exponent this far below its level.
    pub step_depth: u32,
    /// How many squares go through the stages together.
    pub batch: usize,
    /// The generations by which a square of the base level advances, and the work of a new one.
    pub base_generations: u32,
    pub base_work: Work,
}

impl Job<'_> {
    #[inline(always)]
    pub fn is_full_step(&self, level: u32) -> bool {
        level - self.step_depth <= self.length.exponent
    }

    /// The work of a new square of this level, apart from the smaller ones that it needs.
    #[inline(always)]
    pub fn work_at(&self, level: u32) -> Work {
        if level == BASE_LEVEL {
            self.base_work
        } else if self.is_full_step(level) {
            costs::SQUARE
        } else {
            costs::SHORT_STEP_SQUARE + if level == BASE_LEVEL + 1 { costs::CUT_LEAVES } else { 0 }
        }
    }

    /// The key of the memo for a square that takes less than its full step.
    #[inline(always)]
    pub fn memo_key(&self, square: Id) -> [Id; 4] {
        let step = Id::value(self.length.code() << 1 | self.parity.index() as u32);
        if square == EMPTY { [EMPTY; 4] } else { [square, EMPTY, step, Memoised::Step.tag()] }
    }
}

/// The keys of the nine squares of half a node's side that tile it with overlaps, in reading order.
#[inline(always)]
pub(super) fn overlapping(store: &OpenStore<'_>, node: Id) -> [[Id; 4]; 9] {
    let [nw, ne, sw, se] = store.children(node);
    let [a, b, c, d] = [store.children(nw), store.children(ne), store.children(sw), store.children(se)];
    [
        a,
        [a[1], b[0], a[3], b[2]],
        b,
        [a[2], a[3], c[0], c[1]],
        [a[3], b[2], c[1], d[0]],
        [b[2], b[3], d[0], d[1]],
        c,
        [c[1], d[0], c[3], d[2]],
        d,
    ]
}
