//! One generation of the tiles that are awake.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use rayon::prelude::*;

use super::tiles::{Buffer, Tile, Tiles, UNCOUNTED};
use crate::cells::Block;
use crate::engine::costs;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Reach, Scratch, with_machine};
use crate::limits::Work;

/// The fewest tiles in a task.
const LEAST_TASK: usize = 32;
/// Enough tasks to even out the load, and few enough that a thread mostly meets the tiles in its own cache.
const TASKS_PER_THREAD: usize = 8;

/// What the tasks of one generation share.
struct Generation<'a> {
    kernel: &'a Kernel,
    odd: bool,
    planes: usize,
    tiles: &'a [Tile],
    now: &'a Buffer,
    next_awake: &'a [AtomicBool],
    next_populations: &'a [AtomicU16],
}

/// What some tasks did.
#[derive(Default)]
struct Stepped {
    tiles: usize,
    wanted: Vec<(u32, Reach)>,
}

impl Stepped {
    fn merged(mut self, other: Self) -> Self {
        self.tiles += other.tiles;
        self.wanted.extend(other.wanted);
        self
    }
}

impl Generation<'_> {
    /// Steps the tiles from `first` on whose next planes are `blocks`.
    fn run(&self, first: usize, blocks: &mut [Block], scratch: &mut Scratch, stepped: &mut Stepped) {
        let Self { planes, now, .. } = *self;
        // Any side that is not to be woken sets this flag, which nobody reads.
        let unread = AtomicBool::new(false);
        let flags = &now.awake[first..][..blocks.len() / planes];
        for (offset, awake) in flags.iter().enumerate() {
            if !awake.load(Relaxed) {
                continue;
            }
            awake.store(false, Relaxed);
            stepped.tiles += 1;
            let tile = first + offset;
            let Tile { around, missing, .. } = &self.tiles[tile];
            let live = std::array::from_fn(|side| &now.blocks[around[side] as usize * planes]);
            let cells = &now.blocks[tile * planes..][..planes];
            let changed =
                self.kernel.step_block(&live, cells, self.odd, &mut blocks[offset * planes..][..planes], scratch);
            if changed == 0 {
                continue;
            }
            self.next_populations[tile].store(UNCOUNTED, Relaxed);
            let present = changed & !missing;
            for (side, &other) in around.iter().enumerate() {
                let wakes = present >> side & 1 == 1;
                std::hint::select_unpredictable(wakes, &self.next_awake[other as usize], &unread).store(true, Relaxed);
            }
            if changed & missing != 0 {
                stepped.wanted.push((tile as u32, changed));
            }
        }
    }
}

impl Tiles {
    /// Advances one generation, and returns the work. With `shared`, it uses the current rayon pool.
    /// On failure the cells are as they were.
    pub fn step(&mut self, kernel: &Kernel, odd: bool, shared: bool) -> Result<Work> {
        self.make_wanted()?;
        self.sweep_if_due();
        let work = self.add_ghosts(kernel).map(|edge_work| {
            let awake = self.step_tiles(kernel, odd, shared) as Work;
            costs::GENERATION + costs::SCANNED_TILE * self.tiles.len() as Work + kernel.block_work() * awake + edge_work
        });
        if let Some(edges) = &self.edges {
            with_machine!(kernel.instructions, _machine => edges.clear_outside(&mut self.now.blocks, self.planes));
        }
        work
    }

    /// Copies the live cells on a bounded grid's edges to the positions outside that stand for them.
    /// Returns the work.
    fn add_ghosts(&mut self, kernel: &Kernel) -> Result<Work> {
        let Some(edges) = &self.edges else { return Ok(0) };
        let work = costs::EDGE_TILE * edges.tile_count() as Work;
        with_machine!(kernel.instructions, _machine => {
            for ghosts in self.edges.as_ref().map_or_else(Vec::new, |edges| edges.ghosts(&self.now.blocks, self.planes)) {
                let tile = self.tile_at(ghosts.place)?;
                ghosts.line.add(&mut self.now.blocks[tile * self.planes], ghosts.cells);
                self.want(tile, ghosts.line.reach(ghosts.cells));
            }
            Ok::<_, Error>(())
        })?;
        self.make_wanted()?;
        for tile in self.edges.iter().flat_map(|edges| edges.tiles_on_edge()) {
            self.now.awake[tile].store(true, Relaxed);
        }
        Ok(work)
    }

    /// Returns the number of tiles that were awake.
    fn step_tiles(&mut self, kernel: &Kernel, odd: bool, shared: bool) -> usize {
        let Buffer { blocks, awake: next_awake, populations: next_populations } = &mut self.next;
        let planes = self.planes;
        let generation =
            Generation { kernel, odd, planes, tiles: &self.tiles, now: &self.now, next_awake, next_populations };
        let mut stepped = Stepped { tiles: 0, wanted: std::mem::take(&mut self.wanted) };
        if shared {
            let task = LEAST_TASK.max(self.tiles.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()));
            let task_count = self.tiles.len().div_ceil(task);
            self.scratches.resize_with(task_count.max(self.scratches.len()), || kernel.scratch());
            let tasks = blocks.par_chunks_mut(task * planes).zip(&mut self.scratches).enumerate();
            let outcomes = tasks.map(|(number, (blocks, scratch))| {
                let mut stepped = Stepped::default();
                generation.run(number * task, blocks, scratch, &mut stepped);
                stepped
            });
            stepped = outcomes.reduce(Stepped::default, Stepped::merged);
        } else {
            generation.run(0, blocks, &mut self.scratches[0], &mut stepped);
        }
        self.wanted = stepped.wanted;
        std::mem::swap(&mut self.now, &mut self.next);
        stepped.tiles
    }
}
