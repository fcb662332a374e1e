//! History rules on bit planes: the circuit of the base rule, and a few gates for the marks.

use std::ops::{BitAnd, BitOr, Not};

use super::blocks::{HistoryCircuits, Scratch};
use crate::cells::{Block, Parity};

/// Cells under a History rule.
///
/// | State | 0 | 1 | 2 | 3 | 4 | 5 | 6 |
/// |---|---|---|---|---|---|---|---|
/// | `alive` | | x | | x | | x | |
/// | `marked` | | | | x | x | x | x |
/// | `flagged` | | | x | | | x | x |
#[derive(Clone, Copy)]
pub(super) struct Marks<T> {
    pub alive: T,
    pub marked: T,
    pub flagged: T,
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + Not<Output = T>> Marks<T> {
    /// From the planes of a tree or a tile: state 1, and three bits of the other states less 1.
    #[inline(always)]
    pub fn of_planes([first, low, middle, high]: [T; 4]) -> Self {
        let marked = middle | high;
        Self { alive: first | (marked & !low), marked, flagged: high | (low & !middle) }
    }

    #[inline(always)]
    pub fn planes(self) -> [T; 4] {
        let Self { alive, marked, flagged } = self;
        [alive & !marked, !alive & (marked | flagged), marked & !flagged, marked & flagged]
    }

    #[inline(always)]
    pub fn walls(self) -> T {
        !self.alive & self.marked & self.flagged
    }

    /// The next generation, given the cells that the base rule says are alive then, and those that are beside a wall.
    #[inline(always)]
    pub fn next(self, verdicts: T, is_walled: T) -> Self {
        let Self { alive, marked, flagged } = self;
        let lives = verdicts & !self.walls() & !(alive & is_walled);
        let is_trail = !marked & !lives & (alive | flagged);
        Self { alive: lives, marked, flagged: self.walls() | is_trail | (marked & flagged & lives) }
    }
}

#[inline(always)]
fn marks_at(planes: &[Block], word: usize) -> Marks<u64> {
    Marks::of_planes([planes[0].0[word], planes[1].0[word], planes[2].0[word], planes[3].0[word]])
}

impl HistoryCircuits {
    /// The planes of the middle one of nine tiles, one generation on.
    #[inline(always)]
    pub fn step(&self, around: [&[Block]; 9], scratch: &mut Scratch) -> [Block; 4] {
        let [mut alive, mut walls] = [[Block::EMPTY; 9]; 2];
        let mut any_wall = 0;
        for (side, planes) in around.into_iter().enumerate() {
            for word in 0..64 {
                let marks = marks_at(planes, word);
                alive[side].0[word] = marks.alive;
                walls[side].0[word] = marks.walls();
                any_wall |= marks.walls();
            }
        }
        let [mut verdicts, mut is_walled] = [[Block::EMPTY]; 2];
        self.base.step_block(&alive.each_ref(), &alive[4..=4], Parity::Even, &mut verdicts, scratch);
        if any_wall != 0 {
            self.beside.step_block(&walls.each_ref(), &walls[4..=4], Parity::Even, &mut is_walled, scratch);
        }
        let mut next = [Block::EMPTY; 4];
        for word in 0..64 {
            let planes = marks_at(around[4], word).next(verdicts[0].0[word], is_walled[0].0[word]).planes();
            for (block, cells) in next.iter_mut().zip(planes) {
                block.0[word] = cells;
            }
        }
        next
    }
}
