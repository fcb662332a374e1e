//! One generation of the tiles that are awake.

use std::sync::atomic::Ordering::Relaxed;

use super::generation::{Generation, Stepped};
use super::tiles::{Buffer, Tiles};
use crate::cells::Parity;
use crate::engine::costs;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Scratch, with_backend};
use crate::limits::Work;
use crate::platform::threads::map_reduce;

/// The fewest tiles in a task.
const LEAST_TASK: usize = 32;
/// Enough tasks to even out the load, and few enough that a thread mostly meets the tiles in its own cache.
const TASKS_PER_THREAD: usize = 8;

impl Tiles {
    /// Advances one generation, and returns the work. With `shared`, it uses the current rayon pool.
    /// On failure the cells are as they were.
    pub fn step(&mut self, kernel: &Kernel, parity: Parity, shared: bool) -> Result<Work> {
        if let Some(wide) = kernel.wide() {
            let mut scratches = std::mem::take(&mut self.scratches);
            scratches.resize_with(if shared { rayon_core::current_num_threads() } else { 1 }, Scratch::default);
            let work = self.step_wide(wide, parity, &mut scratches);
            self.scratches = scratches;
            return work;
        }
        self.make_wanted()?;
        self.sweep_if_due();
        let work = self.add_ghosts(kernel).map(|edge_work| {
            self.awake = self.step_tiles(kernel, parity, shared);
            self.generation_work(kernel) + edge_work
        });
        if let Some(edges) = &self.edges {
            with_backend!(kernel.instructions, _backend => edges.clear_outside(&mut self.now.blocks, self.planes));
        }
        work
    }

    /// The work of a generation like the last, apart from any edges.
    pub(super) fn generation_work(&self, kernel: &Kernel) -> Work {
        costs::GENERATION + costs::SCANNED_TILE * self.tiles.len() as Work + kernel.block_work() * self.awake as Work
    }

    /// Copies the cells on a bounded grid's edges to the positions outside that stand for them.
    /// Returns the work.
    fn add_ghosts(&mut self, kernel: &Kernel) -> Result<Work> {
        let Some(edges) = &self.edges else { return Ok(0) };
        let work = costs::EDGE_TILE * edges.tile_count() as Work;
        with_backend!(kernel.instructions, _backend => {
            let Some(edges) = &self.edges else { return Ok(()) };
            for ghosts in edges.ghosts(&self.now.blocks, self.planes, self.visible_planes) {
                let tile = self.tile_at(ghosts.place)?;
                ghosts.line.add(&mut self.now.blocks[tile * self.planes + ghosts.plane], ghosts.cells);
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
    fn step_tiles(&mut self, kernel: &Kernel, parity: Parity, shared: bool) -> usize {
        let Buffer { blocks, awake: next_awake, populations: next_populations } = &mut self.next;
        let (planes, now) = (self.planes, &self.now.blocks[..]);
        let generation =
            Generation { kernel, parity, tiles: &self.tiles, awake: &self.now.awake, next_awake, next_populations };
        let planes_of = move |tile: usize| &now[tile * planes..];
        let mut stepped = Stepped::default();
        if shared && !self.tiles.is_empty() {
            let task = LEAST_TASK.max(self.tiles.len().div_ceil(TASKS_PER_THREAD * rayon_core::current_num_threads()));
            let task_count = self.tiles.len().div_ceil(task);
            self.scratches.resize_with(task_count.max(self.scratches.len()), || kernel.scratch());
            let mut tasks: Vec<_> = blocks.chunks_mut(task * planes).zip(&mut self.scratches).enumerate().collect();
            stepped = map_reduce(
                &mut tasks,
                &|(number, (blocks, scratch))| {
                    let mut stepped = Stepped::default();
                    generation.run(
                        |tile| planes_of(tile),
                        *number * task,
                        blocks.chunks_exact_mut(planes),
                        scratch,
                        &mut stepped,
                    );
                    stepped
                },
                &Stepped::merged,
            );
        } else {
            generation.run(planes_of, 0, blocks.chunks_exact_mut(planes), &mut self.scratches[0], &mut stepped);
        }
        if !stepped.wanted.is_empty() {
            self.wanted.append(&mut stepped.wanted);
        }
        std::mem::swap(&mut self.now, &mut self.next);
        stepped.tiles
    }
}
