//! Many generations of a band of tiles, in an order that keeps them in the cache.
//!
//! A tile can do a generation once its neighbours have done the one before. So the generations follow
//! each other through a strip of columns, each one row behind the last and one column to its left.
//! That is the shear of the cubes, counted in tiles: nothing is done twice, and tiles still sleep.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU16};

use super::generation::{Generation, Stepped};
use super::tiles::Tile;
use crate::cells::{Block, Parity};
use crate::kernel::{Kernel, Scratch};

/// The generations that a tile does for each trip through memory.
pub(super) const DEPTH: u64 = 8;
/// The planes across a strip. The rows that are in work then take about 400 KiB, which fits a second-level cache.
const STRIP_PLANES: usize = 48;
/// In a narrower strip, starting the runs costs more than the cache saves.
const LEAST_STRIP: usize = 8;

/// The state of a band's tiles at the even or the odd generations.
#[derive(Default)]
pub(super) struct Side<'a> {
    pub planes: Vec<&'a mut [Block]>,
    pub awake: Vec<AtomicBool>,
    pub populations: Vec<AtomicU16>,
}

/// Tiles that are stepped by themselves, with numbers of their own.
pub(super) struct Band<'a> {
    /// The one that stands for those missing, and then the rest by row and column.
    pub tiles: Vec<Tile>,
    /// The current generation, and the other.
    pub sides: [Side<'a>; 2],
}

/// One generation of the tiles of one row within one strip.
struct Run {
    strip: i64,
    turn: i64,
    generation: i64,
    tiles: Range<usize>,
}

/// The runs of [`DEPTH`] generations, in order.
fn schedule(tiles: &[Tile], planes: usize) -> Vec<Run> {
    let strip_level = (STRIP_PLANES / planes).max(LEAST_STRIP).ilog2();
    let mut runs = Vec::new();
    for generation in 0..DEPTH as i64 {
        let sheared = |tile: &Tile| ((tile.place.0 + generation) >> strip_level, tile.place.1 + generation);
        let mut first = 1;
        for run in tiles[first..].chunk_by(|left, right| sheared(left) == sheared(right)) {
            let (strip, turn) = sheared(&run[0]);
            runs.push(Run { strip, turn, generation, tiles: first..first + run.len() });
            first += run.len();
        }
    }
    runs.sort_by_key(|run| (run.strip, run.turn, run.generation));
    runs
}

impl Band<'_> {
    /// Advances by a multiple of [`DEPTH`].
    pub fn advance(&mut self, kernel: &Kernel, parity: Parity, generations: u64, scratch: &mut Scratch) -> Stepped {
        let runs = schedule(&self.tiles, kernel.planes());
        let mut stepped = Stepped::default();
        for run in (0..generations / DEPTH).flat_map(|_| &runs) {
            let is_swapped = run.generation % 2 == 1;
            let [first, second] = &mut self.sides;
            let (now, next) = if is_swapped { (&*second, first) } else { (&*first, second) };
            let generation = Generation {
                kernel,
                parity: parity.after(is_swapped.into()),
                tiles: &self.tiles,
                awake: &now.awake,
                next_awake: &next.awake,
                next_populations: &next.populations,
            };
            let sources = &now.planes[..];
            let targets = next.planes[run.tiles.clone()].iter_mut().map(|planes| &mut **planes);
            generation.run(move |tile| &*sources[tile], run.tiles.start, targets, scratch, &mut stepped);
        }
        stepped
    }
}
