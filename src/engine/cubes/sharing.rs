//! Chooses whether a step is shared among threads as a wavefront, and at which level.
//!
//! A lower level has more independent cubes, but also more places to look up. So the level is the
//! lowest whose lookups are a small part of the work that the last step suggests. Many patterns do
//! nearly all their new work in one spot, so a wavefront is given up as soon as it is seen to lose.
//! Those that are too short to be judged alone are judged together.

use crate::engine::costs;
use crate::engine::length::Length;
use crate::limits::{MILLISECOND, Work};
use crate::store::Store;
use crate::tree::{LEAF_LEVEL, Tree};

/// The grid has at most 2^this places along each axis, so that a position fits in one word.
const MOST_GRID_LEVELS: u32 = 30;
/// A shorter step is not worth waking threads for.
const LEAST_SHARED_STEP: f64 = 3.0 * MILLISECOND as f64;
/// The lookups may take this share of a step, and less with many threads, as one does them alone.
const LOOKUP_SHARE_TIMES_THREADS: f64 = 0.3;
/// Whatever stands still crosses about this many sheared cubes in each layer.
const PLACES_PER_SQUARE: f64 = 3.0;
/// Most patterns take more for a longer step, but few take more than this many times as much.
const MOST_GROWTH: f64 = 2.0;
/// What a first step may be expected to make, for each node of the pattern.
const FIRST_CUBES_PER_NODE: Work = 10;
/// Smaller cubes are too little work to hand to a thread.
const LOWEST_LEVEL: u32 = LEAF_LEVEL + 2;
/// Handing a task over costs about as much as one new cube, so on average it should make this many.
const LEAST_CUBES_PER_TASK: Work = 12;
/// A wavefront is judged after this much, when it has had time to widen.
const WORK_BEFORE_JUDGING: Work = 10 * MILLISECOND;
/// Threads slow each other down, so a smaller gain in counted work is no gain in time.
const LEAST_GAIN: f64 = 1.15;
/// After a loss, the next try waits until the work so far has grown by this factor.
const REST_FACTOR: Work = 3;

/// What a wavefront has gained.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The work on new cubes, by all threads.
    solving: Work,
    tasks: Work,
    /// That of the busiest thread in each wave, with all overhead.
    pub elapsed: Work,
}

impl Tally {
    /// `works` is what each thread did.
    pub fn count_wave(&mut self, tasks: usize, works: impl Iterator<Item = Work>) {
        self.tasks += tasks as Work;
        let mut most = 0;
        for work in works {
            self.solving += work;
            most = most.max(work);
        }
        self.elapsed += most + if tasks > 1 { costs::SHARED_WAVE } else { 0 };
    }

    fn add(&mut self, other: &Self) {
        self.solving += other.solving;
        self.tasks += other.tasks;
        self.elapsed += other.elapsed;
    }

    fn is_poor(&self) -> bool {
        (self.solving as f64) < LEAST_GAIN * self.elapsed as f64
    }

    pub fn is_loss(&self) -> bool {
        self.elapsed > WORK_BEFORE_JUDGING && self.is_poor()
    }
}

#[derive(Default)]
pub(super) struct Sharing {
    /// The length and the work of the last step, if it finished.
    last_step: Option<(Length, Work)>,
    work: Work,
    rests_until: Work,
    /// Below this level, cubes were too little work to hand to a thread.
    lowest_level: u32,
    /// The sum of the poor wavefronts since the last good one.
    poor: Tally,
}

impl Sharing {
    /// The level for a wavefront over a padded tree, if one is worth trying.
    pub fn level(&self, store: &Store, tree: Tree, length: Length, threads: usize, most_places: usize) -> Option<u32> {
        let expected = match self.last_step {
            Some((last_length, work)) => work as f64 * (length.to_f64() / last_length.to_f64()).min(MOST_GROWTH),
            None if self.work == 0 => (FIRST_CUBES_PER_NODE * costs::CUBE) as f64 * store.node_count() as f64,
            None => return None,
        };
        if threads < 2 || expected < LEAST_SHARED_STEP || self.work < self.rests_until {
            return None;
        }
        let affordable = expected * LOOKUP_SHARE_TIMES_THREADS / threads as f64 / costs::PLACE as f64;
        let is_affordable = |&level: &u32| {
            let layers = Length { exponent: length.exponent - level, ..length }.to_f64();
            let squares = ((affordable / (PLACES_PER_SQUARE * layers)) as usize).min(most_places / 2);
            store.squares(tree, level).nth(squares).is_none()
        };
        let lowest = LOWEST_LEVEL.max(self.lowest_level).max(tree.level.saturating_sub(MOST_GRID_LEVELS));
        (lowest..=length.exponent).rev().take_while(is_affordable).last()
    }

    pub fn note_wavefront(&mut self, level: u32, tally: &Tally) {
        if tally.tasks > 0 && tally.solving < LEAST_CUBES_PER_TASK * costs::CUBE * tally.tasks {
            self.lowest_level = level + 1;
        } else if tally.is_poor() {
            self.poor.add(tally);
        } else {
            self.poor = Tally::default();
        }
        if self.poor.is_loss() {
            self.rests_until = REST_FACTOR * (self.work + tally.solving);
            self.poor = Tally::default();
        }
    }

    pub fn note_loss(&mut self, work: Work) {
        self.work += work;
        self.rests_until = REST_FACTOR * self.work;
    }

    /// A step that is interrupted again and again must not be a wavefront, which starts over each time.
    pub fn note_step(&mut self, length: Length, work: Work, finished: bool) {
        self.work += work;
        self.last_step = finished.then_some((length, work));
    }
}
