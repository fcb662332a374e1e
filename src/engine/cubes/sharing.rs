//! Chooses whether a step is shared among threads as a grid of cubes, and at which level.
//!
//! A lower level has more independent cubes. But it has more places to look up, and it goes through memory in a
//! worse order than the plain recursion. So the level follows what the last grid showed: it falls while threads lack
//! work, and rises while they have plenty. Many patterns do nearly all their new work in one spot, so a grid is
//! given up as soon as it is seen to lose.

use super::tally::Tally;
use crate::cells::Position;
use crate::engine::backoff::Backoff;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::limits::{MILLISECOND, Work};
use crate::store::{Id, Store};
use crate::tree::{LEAF_LEVEL, Tree};

/// The grid has at most 2^this places along each axis, so that a position fits in one word.
const MOST_GRID_LEVELS: u32 = 30;
/// A shorter step is not worth waking threads for.
const LEAST_SHARED_STEP: f64 = 3.0 * MILLISECOND as f64;
/// The lookups may add this share to a step for each thread. Threads share them too, and more threads need a lower level.
const LOOKUP_SHARE_PER_THREAD: f64 = 0.05;
/// The policy compares ways of stepping by all their work, which more lookups than this would distort.
const MOST_LOOKUP_SHARE: f64 = 0.25;
/// Whatever stands still crosses about this many sheared cubes in the time of one.
const PLACES_PER_SQUARE: f64 = 3.0;
/// What each place may take in all the lists, while they double.
const BYTES_PER_PLACE: usize = 256;
/// Most patterns take more for a longer step, but few take more than this many times as much.
const MOST_GROWTH: f64 = 2.0;
/// What a first step may be expected to make, for each node of the pattern.
const FIRST_CUBES_PER_NODE: Work = 10;
/// Smaller cubes are too little work to hand to a thread.
const LOWEST_LEVEL: u32 = LEAF_LEVEL + 2;
/// A grid is judged when it has had time to widen: after this much, and this share of the work that is expected.
const WORK_BEFORE_JUDGING: Work = 10 * MILLISECOND;
const SHARE_BEFORE_JUDGING: f64 = 0.2;
/// Threads slow each other down, so a smaller gain in counted work is no gain in time.
const LEAST_GAIN: f64 = 1.15;
/// The level falls if the work would keep fewer than this many times the threads busy, and rises above the second.
const LEAST_SLACK: f64 = 2.0;
const MOST_SLACK: f64 = 5.0;
/// The cubes that a poor grid solves are not lost, so it loses only about this share of its time.
const LOST_SHARE: f64 = 0.25;

/// How a step is to be shared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// That of its cubes.
    pub level: u32,
    pub threads: usize,
    /// The most places that the lists have room for.
    pub most_places: usize,
    /// The work before which it is not judged.
    pub patience: Work,
}

impl Grid {
    fn is_poor(&self, tally: &Tally) -> bool {
        tally.gain(self.threads) < LEAST_GAIN
    }

    /// Whether the plain recursion would be faster, or the lists take too much memory.
    pub fn is_not_worth(&self, tally: &Tally) -> bool {
        tally.places() > self.most_places || (tally.elapsed(self.threads) > self.patience && self.is_poor(tally))
    }
}

fn lookup_share(threads: usize) -> f64 {
    (LOOKUP_SHARE_PER_THREAD * threads as f64).min(MOST_LOOKUP_SHARE)
}

/// The occupied squares of one level, each with its layer and its place from the centre.
pub(super) fn squares_of(store: &Store, layers: [Tree; 2], level: u32) -> impl Iterator<Item = (usize, Position, Id)> {
    let occupied = layers.into_iter().enumerate().filter(|(_, tree)| !tree.is_empty());
    occupied.flat_map(move |(layer, tree)| store.squares(tree, level).map(move |(place, id)| (layer, place, id)))
}

#[derive(Default)]
pub(super) struct Sharing {
    /// The length and the work of the last step, if it finished.
    last_step: Option<(Length, Work)>,
    work: Work,
    backoff: Backoff,
    /// The level that the last grid suggests.
    level: u32,
    /// The time of poor grids that were too short to be judged alone.
    unjudged: Work,
    /// The work that threads would do side by side, if each had a core.
    #[cfg(test)]
    pub overlapped: Work,
}

impl Sharing {
    /// A grid over the padded layers, if one is worth trying.
    pub fn grid(&self, store: &Store, layers: [Tree; 2], length: Length, threads: usize) -> Option<Grid> {
        let expected = match self.last_step {
            Some((last_length, work)) => work as f64 * (length.to_f64() / last_length.to_f64()).min(MOST_GROWTH),
            None if self.work == 0 => (FIRST_CUBES_PER_NODE * costs::CUBE) as f64 * store.node_count() as f64,
            None => return None,
        };
        if threads < 2 || expected < LEAST_SHARED_STEP || !self.backoff.is_due(self.work as f64) {
            return None;
        }
        let most_places = store.budget().for_buffers() / BYTES_PER_PLACE;
        let place_work = if layers[1].is_empty() { costs::PLACE } else { costs::PROBLEM + costs::LAYERED_LOOKUP };
        let affordable = expected * lookup_share(threads) / place_work as f64;
        let is_affordable = |&level: &u32| {
            let depth = Length { exponent: length.exponent - level, ..length }.to_f64();
            let squares = ((affordable / (PLACES_PER_SQUARE * depth)) as usize).min(most_places / 2);
            squares_of(store, layers, level).nth(squares).is_none()
        };
        let wanted = self.level.min(length.exponent);
        let lowest = wanted.max(LOWEST_LEVEL).max(layers[0].level.saturating_sub(MOST_GRID_LEVELS));
        let level = (lowest..=length.exponent).rev().take_while(is_affordable).last()?;
        let patience = WORK_BEFORE_JUDGING.max((expected * SHARE_BEFORE_JUDGING) as Work);
        Some(Grid { level, threads, most_places, patience })
    }

    pub fn note_grid(&mut self, grid: Grid, tally: &Tally) {
        #[cfg(test)]
        {
            self.overlapped += tally.work().saturating_sub(tally.elapsed(grid.threads));
        }
        let slack = tally.parallelism() / grid.threads as f64;
        self.level = if slack > MOST_SLACK || tally.share_of_lookups() > lookup_share(grid.threads) {
            grid.level + 1
        } else {
            grid.level - u32::from(slack < LEAST_SLACK)
        };
        self.unjudged += tally.elapsed(grid.threads);
        if !grid.is_poor(tally) {
            self.unjudged = 0;
            self.backoff = Backoff::default();
        } else if self.unjudged > WORK_BEFORE_JUDGING {
            self.backoff.settle(self.work as f64, LOST_SHARE * std::mem::take(&mut self.unjudged) as f64);
        }
    }

    /// A step that is interrupted again and again must not be a grid, which starts over each time.
    pub fn note_step(&mut self, length: Length, work: Work, finished: bool) {
        self.work += work;
        self.last_step = finished.then_some((length, work));
    }
}
