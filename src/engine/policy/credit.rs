//! Chooses between a tree and tiles.
//!
//! The work of tiles is predictable. Hashlife starts slowly and may then win by any factor, so it
//! runs on credit: it may lose only so much, over the life of a universe, against what tiles would
//! have taken. What it gains pays its losses back. The credit is large where the pattern is seen to
//! repeat itself, and small in chaos.

use super::terms::{RuleCosts, Sample, Survey, Tiling};
use super::tuning::*;
use crate::engine::costs;
use crate::limits::Work;

/// What lies ahead.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    /// The generations that have been asked for or announced.
    pub promised: f64,
    /// Those, and the generations that the caller's habits suggest.
    pub expected: f64,
    /// The generations in the current request.
    pub request: f64,
    pub room_for_tiles: f64,
}

/// What tiles are known or expected to be like.
#[derive(Clone, Copy)]
struct Estimate {
    tiles: f64,
    /// The work of one generation.
    pace: f64,
}

impl Estimate {
    fn conversion(self) -> f64 {
        costs::CONVERTED_TILE as f64 * self.tiles
    }
}

pub(super) struct Credit {
    rule_costs: RuleCosts,
    /// `None` until the first survey, and while the cells lie too far apart.
    estimate: Option<Estimate>,
    /// The share of the tiles that show something new.
    novelty: f64,
    /// What the tree has taken beyond what tiles would have. It is negative while the tree has gains in hand.
    lost: f64,
    /// What the last step lost for each of its generations.
    last_loss: f64,
    work_on_tree: f64,
    work_in_tiles: f64,
    /// The work on the tree since the last survey, and the survey's own.
    since_survey: f64,
    survey_work: f64,
    /// The work of a question about all the cells, in a tree.
    tree_query: f64,
}

impl Credit {
    pub fn new(rule_costs: RuleCosts) -> Self {
        Self {
            rule_costs,
            estimate: None,
            novelty: FIRST_NOVELTY,
            lost: 0.0,
            last_loss: 0.0,
            work_on_tree: 0.0,
            work_in_tiles: 0.0,
            since_survey: f64::INFINITY,
            survey_work: 0.0,
            tree_query: 0.0,
        }
    }

    pub fn tile_pace(&self) -> f64 {
        self.estimate.map_or(0.0, |estimate| estimate.pace)
    }

    /// Whether the last step took more than tiles would have.
    pub fn is_losing(&self) -> bool {
        self.estimate.is_some() && self.last_loss > 0.0
    }

    /// The most that a first, long step of this many generations may take.
    pub fn bold_quota(&self, generations: f64, outlook: Outlook) -> f64 {
        self.fitting(outlook).map_or(f64::MAX, |estimate| BOLD_SHARE_OF_TILES * generations * estimate.pace)
    }

    /// What the tree may still lose.
    fn left(&self, estimate: Estimate, outlook: Outlook) -> f64 {
        let terms = if outlook.request < LEAST_LONG_REQUEST { FOR_SHORT_REQUESTS } else { FOR_LONG_REQUESTS };
        let doubtful = terms.chaotic_novelty - terms.promising_novelty;
        let promise = ((terms.chaotic_novelty - self.novelty) / doubtful).clamp(0.0, 1.0);
        let share_of_job = CHAOTIC_SHARE + promise * (terms.promising_share - CHAOTIC_SHARE);
        let share_of_work = SHARE_OF_CHAOTIC_WORK + promise * (SHARE_OF_PROMISING_WORK - SHARE_OF_CHAOTIC_WORK);
        let grace = (GRACE_PER_GENERATION * outlook.expected).min(MOST_GRACE);
        let job = (self.work_in_tiles + estimate.pace * outlook.promised).max(estimate.pace * outlook.expected);
        let for_job = grace + share_of_job * job;
        let for_work = FIRST_CREDIT + share_of_work * self.work_in_tiles;
        for_job.min(for_work) + estimate.conversion() - self.lost
    }

    /// The estimate, if tiles would fit.
    fn fitting(&self, outlook: Outlook) -> Option<Estimate> {
        self.estimate.filter(|estimate| estimate.tiles < outlook.room_for_tiles)
    }

    /// Whether the estimate is old, or is about to be acted on and may be out of date.
    pub fn wants_survey(&self, outlook: Outlook) -> bool {
        self.since_survey > WORK_PER_SURVEY * self.survey_work
            || (self.since_survey > self.survey_work && self.leaves_tree(outlook))
    }

    pub fn surveyed(&mut self, survey: Survey, outlook: Outlook) {
        self.since_survey = 0.0;
        self.survey_work = survey.work as f64;
        self.estimate = None;
        let Some(Tiling { tiles, distinct, awake_share, cells_per_tile, edge_work }) = survey.tiling else { return };
        let awake_work = self.rule_costs.tile_work as f64 * (WOKEN_PER_CHANGED_TILE * awake_share * tiles);
        let pace = costs::GENERATION as f64 + costs::SCANNED_TILE as f64 * tiles + awake_work + edge_work;
        let estimate = Estimate { tiles, pace };
        self.estimate = Some(estimate);
        self.tree_query = costs::TREE_QUERY as f64 + costs::FOLDED_SQUARE as f64 * distinct;
        // A tree shows only repeats in space. Those in time were seen in tiles, if at all.
        self.novelty = self.novelty.min(distinct / tiles);
        let is_like_soup = cells_per_tile > SOUP_CELLS_PER_TILE && distinct / tiles > SOUP_DISTINCT_SHARE;
        if self.work_on_tree + self.work_in_tiles == 0.0 && is_like_soup && !self.rule_costs.favours_cubes {
            self.novelty = 1.0;
            self.lost = self.left(estimate, outlook).next_up();
            self.last_loss = f64::INFINITY;
        }
    }

    pub fn leaves_tree(&self, outlook: Outlook) -> bool {
        self.fitting(outlook).is_some_and(|estimate| {
            self.left(estimate, outlook) < 0.0 && self.last_loss * outlook.expected > estimate.conversion()
        })
    }

    /// Whether there is credit for a trial of the tree, and time to profit from it.
    pub fn leaves_tiles(&self, outlook: Outlook) -> bool {
        self.estimate.is_some_and(|estimate| {
            let trial = 2.0 * estimate.conversion() + LEAST_TRIAL * estimate.pace;
            self.left(estimate, outlook) >= trial && estimate.pace * outlook.expected > trial
        })
    }

    /// The work after which a step of this many generations should be given up.
    pub fn quota(&self, generations: f64, outlook: Outlook) -> Work {
        let Some(estimate) = self.fitting(outlook) else { return Work::MAX };
        let may_take = self.left(estimate, outlook).max(0.0) + generations * estimate.pace;
        // Giving up must mean leaving, so a step also gets its part of what converting would cost.
        let to_leave = estimate.conversion() * (generations / outlook.expected);
        (QUOTA_FACTOR * may_take.max(to_leave)) as Work
    }

    /// `generations` is what the step was to be, and `finished` whether it got there.
    pub fn tree_stepped(&mut self, generations: f64, finished: bool, work: Work) {
        let work = work as f64;
        self.work_on_tree += work;
        self.since_survey += work;
        let Some(estimate) = self.estimate else { return };
        let loss = if finished { work - generations * estimate.pace } else { work };
        self.last_loss = loss / generations;
        self.lose(loss);
    }

    fn lose(&mut self, loss: f64) {
        self.lost = (self.lost + loss).max(-MOST_GAINS_IN_HAND * self.work_on_tree);
    }

    /// Charges the tree for questions that tiles would have answered sooner.
    pub fn tree_queried(&mut self, queries: u32, generations: f64) {
        let Some(estimate) = self.estimate else { return };
        let loss = f64::from(queries) * (self.tree_query - costs::QUERIED_TILE as f64 * estimate.tiles);
        self.since_survey += f64::from(queries) * self.tree_query;
        self.last_loss += loss / generations;
        self.lose(loss);
    }

    pub fn tiles_stepped(&mut self, generations: u64, stepping: Work, tiles: usize, sample: Sample) {
        self.work_in_tiles += stepping as f64;
        let pace = stepping as f64 / generations as f64;
        self.estimate = Some(Estimate { tiles: tiles as f64, pace });
        let sampled = sample.tiles as f64;
        self.novelty = (NOVELTY_MEMORY * self.novelty + sample.new as f64) / (NOVELTY_MEMORY + sampled);
    }

    /// Whether enough is to come for a trial ever to be due.
    pub fn wants_sample(outlook: Outlook) -> bool {
        outlook.expected > LEAST_TRIAL
    }
}
