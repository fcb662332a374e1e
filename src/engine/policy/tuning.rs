//! The policy's settings, each with its reason. `api/cliffs.rs` checks them together by counted work, and
//! `benches/cliffs.py` by the clock.

use crate::limits::{MILLISECOND, Work};

const MS: f64 = MILLISECOND as f64;

// Tree or tiles.

/// How the credit follows the share of new tiles. It slides between the two ends.
pub(super) struct Terms {
    /// Up to this share a pattern is promising for Hashlife, and from the next it is chaos.
    pub promising_novelty: f64,
    pub chaotic_novelty: f64,
    /// What Hashlife may lose on a promising pattern, as a share of what the whole job would take in
    /// tiles. A failure must still leave the job within twice that.
    pub promising_share: f64,
}

/// The sample is small and misses most repeats in space, so only a high share shows chaos.
pub(super) const FOR_LONG_REQUESTS: Terms =
    Terms { promising_novelty: 0.2, chaotic_novelty: 0.9, promising_share: 0.9 };
/// In requests shorter than its smallest full step, Hashlife wins only where nearly everything repeats, and not always.
pub(super) const FOR_SHORT_REQUESTS: Terms =
    Terms { promising_novelty: 0.0, chaotic_novelty: 0.15, promising_share: 0.55 };
pub(super) const LEAST_LONG_REQUEST: f64 = 16.0;
/// Chaos gets just enough to catch what the sample of tiles misses.
pub(super) const CHAOTIC_SHARE: f64 = 0.06;
/// The share to assume before any has been seen. Most patterns that people keep have structure.
pub(super) const FIRST_NOVELTY: f64 = 0.6;
/// The number of sampled tiles over which the share of new ones is averaged.
pub(super) const NOVELTY_MEMORY: f64 = 128.0;
/// Even a tiny pattern may lose this much for each generation, up to [`MOST_GRACE`], as it may be about to grow.
pub(super) const GRACE_PER_GENERATION: f64 = 1500.0;
pub(super) const MOST_GRACE: f64 = 10.0 * MS;
/// However long the job, Hashlife starts with no more credit than this, so that early chaos soon goes to tiles.
pub(super) const FIRST_CREDIT: f64 = 100.0 * MS;
/// Beyond that it may lose these shares of the work done in promising tiles, and in chaotic ones.
pub(super) const SHARE_OF_PROMISING_WORK: f64 = 4.0;
pub(super) const SHARE_OF_CHAOTIC_WORK: f64 = 0.2;
/// The tree keeps its gains, up to this share of its work, so that one step that is cut short does not end it.
pub(super) const MOST_GAINS_IN_HAND: f64 = 0.5;
/// A trial that cannot lose this many generations of tiles ends before anything has repeated.
pub(super) const LEAST_TRIAL: f64 = 500.0;
/// Tiles this full, and nearly all distinct, are a young soup, which gets no first trial.
pub(super) const SOUP_CELLS_PER_TILE: f64 = 400.0;
pub(super) const SOUP_DISTINCT_SHARE: f64 = 0.6;
/// A change wakes the neighbours of its tile too, some of which a survey does not count.
pub(super) const WOKEN_PER_CHANGED_TILE: f64 = 1.4;
/// A tree is surveyed again after this many times the work of the last survey.
pub(super) const WORK_PER_SURVEY: f64 = 100.0;
/// A step is given up at this many times what it may lose, since giving up wastes all of it.
pub(super) const QUOTA_FACTOR: f64 = 2.0;

// Refusals.

/// On a bounded grid, a tree is worth having only if it can jump over this many cells.
pub(super) const LEAST_MARGIN: i64 = 64;
/// A pattern may leave an edge at any time, and finding out costs little. So the tree rests for only this much.
pub(super) const REST_NEAR_EDGE: f64 = MS;
/// To find that something has no room costs the caches, which count as this share of the work so far.
pub(super) const SHARE_IN_CACHES: f64 = 0.01;

// The length of a step.

/// Steps double from 2^this generations, so that a run shows progress early.
pub(super) const FIRST_EXPONENT: u32 = 6;
/// Any step of a tree makes something new of every node, so a large one is first tried with 2^this.
pub(super) const BOLD_EXPONENT: u32 = 14;
/// That step may take this much for each node, and at most this share of what it would take in tiles.
pub(super) const BOLD_WORK_PER_NODE: f64 = 10_000.0;
pub(super) const BOLD_SHARE_OF_TILES: f64 = 0.25;
/// A smaller tree loses nothing by short steps, and a larger one would show no progress for too long.
pub(super) const BOLD_NODES: std::ops::Range<usize> = 1000..100_000;
/// Steps stop doubling once they take this much, so that a stop loses little.
pub(super) const LONG_STEP: Work = 1000 * MILLISECOND;
pub(super) const OVERLONG_STEP: Work = 4 * LONG_STEP;
/// Under watch they stop at this much, and this share of the work so far, since an event wastes the rest of its step.
pub(super) const LEAST_WATCHED_STEP: Work = 40 * MILLISECOND;
pub(super) const WATCHED_STEP_SHARE: f64 = 0.2;
/// A step with this many collections keeps losing results that it needs, so the next is shorter.
pub(super) const THRASHING_COLLECTIONS: u32 = 8;
/// A change of length is undone if it made a generation take this many times as much.
pub(super) const WORSE_PACE: f64 = 1.1;

// Cubes or squares.

/// A step of fewer than 2^this generations only aligns longer ones, and says nothing about them.
pub(super) const SHORT_STEP_EXPONENT: u32 = 4;
/// A step of fewer than 2^this generations is too thin to pay for making faces of the tree.
pub(super) const LEAST_CUBE_EXPONENT: u32 = 6;
/// Nor does a shorter request, in which most of a large pattern is new to either recursion.
pub(super) const LEAST_CUBE_REQUEST: f64 = 256.0;
/// A run that repeats no work under a quarter of its natural memory takes fewer collections than this.
pub(super) const COLLECTIONS_BEFORE_TRIAL: u32 = 48;
/// The other recursion is then tried for this many collections.
pub(super) const RIVAL_TRIAL: u32 = 4;

// Two layers.

/// Streams are first looked for after this much work, when the cache has had time to help.
pub(super) const FIRST_LOOK: f64 = 20.0 * MS;
/// The next look comes after half as much work again, within these bounds.
pub(super) const LEAST_BETWEEN_LOOKS: f64 = 100.0 * MS;
pub(super) const MOST_BETWEEN_LOOKS: f64 = 5000.0 * MS;
/// Layers start cold, so they may fall behind by a stake of this much work, and this share of the work so far.
pub(super) const LEAST_STAKE: f64 = 60.0 * MS;
pub(super) const STAKE_SHARE: f64 = 0.05;
pub(super) const STAKES_FOR_FIRST_STEP: f64 = 3.0;
/// Steps in layers are not shortened below this where threads could share them.
pub(super) const LEAST_SHARED_LAYERS: Work = 25 * MILLISECOND;
/// A trial needs a job that has this many stakes to go.
pub(super) const STAKES_AHEAD: f64 = 30.0;
/// While a generation takes less than this share of its recent mean, Hashlife is speeding up and needs no help.
pub(super) const LEAST_STEADY_PACE: f64 = 0.75;
/// A trial needs this share of the work to be on opposed ships.
pub(super) const LEAST_OPPOSED_SHARE: f64 = 0.3;

// A lattice.

/// A search for a lattice may take this share of the work so far. It takes far less unless it finds a pitch.
pub(super) const SEARCH_SHARE: f64 = 0.15;
/// The first comes after this much work. Any sooner, that share would not cover finding a long period.
pub(super) const FIRST_SEARCH: f64 = 750.0 * MS;
/// After a search in vain, the next waits until the work so far is this many times as much.
pub(super) const SEARCH_SPACING: f64 = 2.0;
/// A lattice may lose this share of the work so far. Ordinary steps may be about to become free, and the run must then
/// still be less than a fifth slower, although threads share those steps and not the learning.
pub(super) const LATTICE_SHARE: f64 = 0.05;
/// It may also lose this much for each tick that is sure to come, which is less than ordinary steps take for a machine.
pub(super) const CREDIT_PER_TICK: f64 = 0.05 * MS;
/// A lattice is taken to run for this many ticks for each of its metacells before it repeats.
pub(super) const TICKS_PER_METACELL: f64 = 1.0 / 32.0;
/// That comes to at most this much, by when the largest known lattices are ahead.
pub(super) const MOST_ADVANCE: f64 = 2000.0 * MS;
/// A search or a trial starts with at least this share of the credit left, and a job that has this many credits to go.
pub(super) const LEAST_CREDIT_LEFT: f64 = 0.25;
pub(super) const CREDITS_AHEAD: f64 = 8.0;
/// In a request of fewer ticks, the ordinary steps before and after them would take most of the time.
pub(super) const LEAST_TRIAL_TICKS: f64 = 16.0;
/// The pace of ordinary steps is a mean over about this share of the work so far.
pub(super) const RECENT_SHARE: f64 = 0.25;

// Tiles.

/// Tiles come back to the policy, and report progress, after this much.
pub(super) const SLICE: Work = 3 * MILLISECOND;
/// Outside a pass, threads meet after every generation, so a smaller one is faster alone.
pub(super) const SHARED_PACE: f64 = 15_000.0;
/// Waking the threads is not worth it for a smaller request.
pub(super) const SHARED_REQUEST: f64 = 0.4 * MS;
