//! One generation of a run of tiles: steps those that are awake, and wakes those that can see a change.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use super::tiles::{Tile, UNCOUNTED};
use crate::cells::{Block, Parity};
use crate::kernel::{Kernel, Reach, Scratch, with_backend};

/// Neighbours are woken after this many tiles. Otherwise each tile's loads would wait for the one
/// before to know where its stores go.
const WAKING_BATCH: usize = 32;

/// What the runs of one generation share.
#[derive(Clone, Copy)]
pub(super) struct Generation<'a> {
    pub kernel: &'a Kernel,
    pub parity: Parity,
    pub tiles: &'a [Tile],
    pub awake: &'a [AtomicBool],
    pub next_awake: &'a [AtomicBool],
    pub next_populations: &'a [AtomicU16],
}

/// What some runs did.
#[derive(Default)]
pub(super) struct Stepped {
    pub tiles: usize,
    /// Tiles that changed next to a missing neighbour, with the sides that can see it.
    pub wanted: Vec<(u32, Reach)>,
}

impl Stepped {
    pub fn merged(mut self, other: Self) -> Self {
        self.tiles += other.tiles;
        self.wanted.extend(other.wanted);
        self
    }
}

impl Generation<'_> {
    /// Steps the tiles from `first` on into `next`, which has the planes of each. What `now` gives
    /// for a tile starts with its planes.
    #[inline]
    pub fn run<'a>(
        &self,
        now: impl Fn(usize) -> &'a [Block],
        first: usize,
        next: impl Iterator<Item = &'a mut [Block]>,
        scratch: &mut Scratch,
        stepped: &mut Stepped,
    ) {
        with_backend!(self.kernel.instructions, backend => {
            // A copy stays in registers, whatever is written.
            let generation = *self;
            let takes_blocks = generation.kernel.takes_blocks();
            // Whole words, so that it is cleared by vectors.
            let mut changes = [[0; 2]; WAKING_BATCH];
            let mut count = 0;
            for ((tile, awake), next) in (first..).zip(&generation.awake[first..]).zip(next) {
                if !awake.load(Relaxed) {
                    continue;
                }
                awake.store(false, Relaxed);
                let changed = if takes_blocks {
                    let cells = now(tile);
                    let mut live = [&cells[0]; 9];
                    for side in [0, 1, 2, 3, 5, 6, 7, 8] {
                        live[side] = &now(generation.tiles[tile].around[side] as usize)[0];
                    }
                    generation.kernel.step_block_on(backend, live, cells, generation.parity, next, scratch)
                } else {
                    let around = generation.tiles[tile].around.map(|other| now(other as usize));
                    generation.kernel.step_tile(around, generation.parity, next, scratch)
                };
                changes[count] = [tile as u32, changed.into()];
                count += 1;
                if count == WAKING_BATCH {
                    generation.wake_all(&changes, stepped);
                    count = 0;
                }
            }
            generation.wake_all(&changes[..count], stepped);
        });
    }

    #[inline(always)]
    fn wake_all(self, changes: &[[u32; 2]], stepped: &mut Stepped) {
        stepped.tiles += changes.len();
        for &[tile, changed] in changes {
            if changed != 0 {
                self.wake(tile as usize, changed as Reach, stepped);
            }
        }
    }

    #[inline(always)]
    fn wake(self, tile: usize, changed: Reach, stepped: &mut Stepped) {
        let Tile { around, missing, .. } = &self.tiles[tile];
        self.next_populations[tile].store(UNCOUNTED, Relaxed);
        let present = changed & !missing;
        for (side, &other) in around.iter().enumerate() {
            // A side that cannot see the change wakes the tile itself again, which spares a branch.
            let woken = std::hint::select_unpredictable(present >> side & 1 == 1, other as usize, tile);
            self.next_awake[woken].store(true, Relaxed);
        }
        if changed & missing != 0 {
            stepped.wanted.push((tile as u32, changed));
        }
    }
}
