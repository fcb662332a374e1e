//! Chooses between the tree and the dense stepper, from what each has cost lately.
//!
//! Hashlife starts slowly and may then win by any factor, so it runs on credit. It spends credit
//! while it is slower than dense stepping would be, and earns it while it is faster. When the credit
//! is gone the dense stepper takes over, and sets aside a share of its own time for another try.
//! All times are in seconds.

use crate::number::Int;

/// What moving a tile to or from the tree costs.
const CONVERSION: f64 = 1e-6;
/// How many times slower than dense stepping Hashlife is when nothing repeats.
const COLD: f64 = 8.0;
/// The fewest generations in which Hashlife can show what it is worth.
const TRIAL: f64 = 256.0;

pub(super) struct Choice {
    credit: f64,
    /// What the dense stepper takes for one tile, asleep or awake, and one generation.
    tile_time: f64,
    tiles: f64,
    /// The time on the tree since the tiles were counted, and how long counting took.
    since_count: f64,
    count_time: f64,
    elapsed: f64,
    /// The credit that the last trial started with.
    last_trial: f64,
    last_request: f64,
}

impl Choice {
    pub fn new(tile_time: f64) -> Self {
        Self {
            credit: 0.0,
            tile_time,
            tiles: 1.0,
            since_count: f64::INFINITY,
            count_time: 0.0,
            elapsed: 0.0,
            last_trial: 0.0,
            last_request: 0.0,
        }
    }

    /// What one dense generation takes.
    fn dense_time(&self) -> f64 {
        self.tile_time * self.tiles + 1e-7
    }

    /// The most that Hashlife may lose with this far to go.
    fn credit_limit(&self, remaining: f64) -> f64 {
        // Even a tiny pattern gets a little for each generation, since it may be about to grow.
        ((0.05 * self.dense_time()).max(1.5e-6) * remaining).min(0.1 + self.elapsed / 2.0) + CONVERSION * self.tiles
    }

    /// Whether the count of tiles is old enough to be worth taking again.
    pub fn wants_count(&self) -> bool {
        self.since_count > 50.0 * self.count_time
    }

    pub fn counted(&mut self, tiles: &Int, time: f64) {
        (self.tiles, self.since_count, self.count_time) = (tiles.to_f64().min(1e30), 0.0, time);
    }

    pub fn tiles(&self) -> f64 {
        self.tiles
    }

    /// A request longer than those before is worth a fresh trial, unless the pattern is `noise`.
    pub fn requested(&mut self, generations: f64, noise: bool) {
        if generations >= 2.0 * self.last_request {
            self.credit = if noise { -f64::MIN_POSITIVE } else { self.credit.max(self.credit_limit(generations)) };
            (self.last_trial, self.last_request) = (0.0, generations);
        }
        self.last_request = self.last_request.min(16.0 * generations);
    }

    pub fn tree_stepped(&mut self, generations: f64, time: f64, remaining: f64) {
        self.since_count += time;
        self.elapsed += time;
        let limit = self.credit.max(self.credit_limit(remaining));
        self.credit = (self.credit + generations * self.dense_time() - time).min(limit);
    }

    pub fn dense_stepped(&mut self, generations: f64, time: f64, tiles: usize, remaining: f64) {
        self.elapsed += time;
        self.tiles = tiles.max(1) as f64;
        self.tile_time = time / generations.max(1.0) / self.tiles;
        // When the end is far off, only Hashlife can reach it, so it gets a larger share.
        let share = (0.04 * self.dense_time() * remaining / self.elapsed).clamp(0.1, 0.25);
        self.credit = self.credit.max(0.0) + share * time;
    }

    /// How long Hashlife may take over this many generations before the step is given up.
    pub fn allowance(&self, generations: f64) -> f64 {
        2.0 * (self.credit.max(0.0) + generations * self.dense_time())
    }

    pub fn leaves_tree(&self) -> bool {
        self.credit < 0.0
    }

    /// Whether to give Hashlife a trial now. Each is longer than the last, and so rarer.
    pub fn leaves_dense(&mut self, remaining: f64) -> bool {
        let trial = (2.0 * CONVERSION * self.tiles + TRIAL * COLD * self.dense_time() / 4.0).max(1.5 * self.last_trial);
        let due = remaining >= 4.0 * TRIAL && self.credit >= trial;
        if due {
            self.last_trial = trial;
        }
        due
    }
}

/// Chooses whether tree steps use two layers. Opposing streams are a reason for a short trial, and
/// the layers stay for as long as they are clearly faster than the plain tree was.
#[derive(Default)]
pub(super) struct Layering {
    elapsed: f64,
    /// When to look for streams again.
    next_look: f64,
    /// What a generation took on the plain tree, and when the layers' warm-up ends.
    trial: Option<(f64, f64)>,
}

impl Layering {
    fn budget(&self) -> f64 {
        0.06 + 0.15 * self.elapsed
    }

    /// Returns whether to use layers from now on. `opposed_share` samples the latest work.
    pub fn stepped(
        &mut self,
        generations: f64,
        time: f64,
        remaining: f64,
        opposed_share: impl FnOnce() -> f64,
    ) -> bool {
        self.elapsed += time;
        let pace = time / generations;
        match self.trial {
            Some((plain, warm)) if self.elapsed > warm && pace > 0.8 * plain => {
                (self.trial, self.next_look) = (None, 4.0 * self.elapsed)
            }
            None if self.elapsed > self.next_look.max(0.02) && pace * remaining > 30.0 * self.budget() => {
                self.next_look = self.elapsed + (self.elapsed / 2.0).min(5.0) + 0.1;
                self.trial = (opposed_share() > 0.3).then(|| (pace, self.elapsed + self.budget()));
            }
            _ => {}
        }
        self.trial.is_some()
    }
}

/// Chooses whether the dense stepper shares its tiles among threads. They meet at every generation,
/// so on a small pattern that can cost more than it saves. Both ways are timed.
#[derive(Default)]
pub(super) struct Sharing {
    /// The time for a unit of work, alone and shared.
    paces: [f64; 2],
    turns: u32,
}

impl Sharing {
    pub fn next(&mut self) -> bool {
        self.turns = self.turns.wrapping_add(1);
        (self.paces[1] <= self.paces[0]) != (self.turns % 16 == 15)
    }

    pub fn took(&mut self, shared: bool, pace: f64) {
        let known = &mut self.paces[usize::from(shared)];
        *known = if *known == 0.0 { pace } else { known.midpoint(pace.min(2.0 * *known)) };
    }
}
