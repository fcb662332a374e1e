//! Chooses the form of the cells and the length of each step.
//!
//! The policy is pure: it has no clock and no store, and sees only counts of work. So a run on one
//! thread takes the same path every time. Its history carries over from one request to the next.
//! Only the time taken depends on its choices.

mod chooser;
mod credit;
mod lattice;
mod layering;
mod stride;
mod terms;
mod tuning;

use chooser::RecursionChooser;
use credit::{Credit, Outlook};
use lattice::LatticeChooser;
use layering::LayerChooser;
use stride::Stride;
pub use terms::Algorithm;
pub(super) use terms::{
    Attempt, Facts, Form, LEAST_TICKS_EXPONENT, Obstacle, Outcome, Plan, Recursion, Request, RuleCosts, Sample, Slice,
    Survey, Ticks, Tiling,
};
use tuning::*;

use super::backoff::Backoff;
use super::length::Length;
use crate::limits::Work;

/// Whether the cells can be had in a form.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// Why it was refused, if nothing has advanced since.
    obstacle: Option<Obstacle>,
    /// While it rests, it is tried only if nothing else is left.
    backoff: Backoff,
}

pub(super) struct Policy {
    rule_costs: RuleCosts,
    request: Request,
    /// How many requests there have been.
    requests: f64,
    /// All the work so far.
    work: f64,
    /// The form and the outlook when the last plan was made.
    form: Form,
    outlook: Outlook,
    tree: Standing,
    tiles: Standing,
    /// Cubes rest after they ran out of memory.
    cubes: Backoff,
    credit: Credit,
    stride: Stride,
    /// Whether the last plan was a first, long step.
    is_bold: bool,
    /// Whether tiles have run, or a step on cubes has been tried.
    has_stepped: bool,
    layering: LayerChooser,
    lattice: LatticeChooser,
    chooser: RecursionChooser,
}

/// Whether a few odd generations come before long steps. Tiles do those for far less than a tree.
fn is_unaligned(facts: &Facts) -> bool {
    facts.longest_step.exponent < FIRST_EXPONENT && facts.remaining > f64::from(2u32 << FIRST_EXPONENT)
}

impl Policy {
    pub fn new(rule_costs: RuleCosts) -> Self {
        Self {
            rule_costs,
            request: Request::default(),
            requests: 0.0,
            work: 0.0,
            form: Form::Tree,
            outlook: Outlook::default(),
            tree: Standing::default(),
            tiles: Standing::default(),
            cubes: Backoff::default(),
            credit: Credit::new(rule_costs),
            stride: Stride::new(),
            is_bold: false,
            has_stepped: false,
            layering: LayerChooser::default(),
            lattice: LatticeChooser::default(),
            chooser: RecursionChooser::default(),
        }
    }

    /// One for the same rule that has learnt nothing.
    pub fn fresh(&self) -> Self {
        Self::new(self.rule_costs)
    }

    pub fn begin(&mut self, request: Request) {
        if request.algorithm != self.request.algorithm || request.room_for_tiles > self.request.room_for_tiles {
            self.tree = Standing::default();
            self.tiles = Standing::default();
            self.cubes = Backoff::default();
            self.chooser = RecursionChooser::default();
            self.lattice = LatticeChooser::default();
        }
        self.forget_refusals();
        if self.form != Form::Tiles && self.requests > 0.0 {
            self.credit.tree_queried(request.queries, self.request.generations);
        }
        self.request = request;
        self.requests += 1.0;
    }

    fn forget_refusals(&mut self) {
        self.tree.obstacle = None;
        self.tiles.obstacle = None;
    }

    fn is_auto(&self) -> bool {
        self.request.algorithm == Algorithm::Auto
    }

    /// A caller that has asked often, and announced nothing, is taken to be halfway.
    fn outlook(&self, remaining: f64) -> Outlook {
        let Request { generations, announced, room_for_tiles, .. } = self.request;
        let promised = (remaining + announced.unwrap_or(0.0)).min(f64::MAX);
        let repeats =
            if announced.is_none() && self.requests > 1.0 { generations * (self.requests - 1.0) } else { 0.0 };
        Outlook { promised, expected: (promised + repeats).min(f64::MAX), request: generations, room_for_tiles }
    }

    /// Whether the facts about a tree should have a survey.
    pub fn wants_survey(&self, remaining: f64) -> bool {
        self.is_auto() && self.credit.wants_survey(self.outlook(remaining))
    }

    /// Whether the facts about a tree should have the share of opposed ships.
    pub fn wants_opposed_share(&self, remaining: f64) -> bool {
        let wants_look = match self.request.algorithm {
            Algorithm::Auto => self.layering.wants_look(self.outlook(remaining).expected),
            // The look also finds the axes of the streams.
            Algorithm::Stream => self.layering.is_look_due(),
            Algorithm::Hashlife | Algorithm::Dense | Algorithm::Lattice => false,
        };
        self.request.may_layer && wants_look
    }

    /// `None` if every form that the algorithm allows has been refused.
    pub fn plan(&mut self, facts: &Facts) -> Option<Plan> {
        self.form = facts.form;
        self.outlook = self.outlook(facts.remaining);
        if let Some(survey) = facts.survey {
            self.credit.surveyed(survey, self.outlook);
        }
        if let Some(exponent) = facts.opposed_share.and_then(|share| self.layering.looked(share))
            && self.is_auto()
        {
            self.stride.exponent = exponent;
        }
        if let Some(attempt) = self.lattice.attempt(facts, &self.request, self.outlook.expected) {
            return Some(Plan::Step(attempt));
        }
        let facts = &Facts { longest_step: self.lattice.longest_step(facts), ..*facts };
        match self.choose_form(facts)? {
            Form::Tiles => Some(Plan::Tiles(self.slice(facts))),
            Form::Tree => Some(Plan::Step(self.attempt(facts))),
        }
    }

    fn prefers_tiles(&self, facts: &Facts) -> bool {
        match self.request.algorithm {
            Algorithm::Hashlife | Algorithm::Stream | Algorithm::Lattice => false,
            Algorithm::Dense => true,
            Algorithm::Auto if facts.form == Form::Tiles => {
                !self.credit.leaves_tiles(self.outlook) || is_unaligned(facts)
            }
            Algorithm::Auto => self.credit.leaves_tree(self.outlook),
        }
    }

    fn choose_form(&self, facts: &Facts) -> Option<Form> {
        let tree = (Form::Tree, self.tree);
        let tiles = (Form::Tiles, self.tiles);
        let [(first, preferred), (second, other)] =
            if self.prefers_tiles(facts) { [tiles, tree] } else { [tree, tiles] };
        match (preferred.obstacle, other.obstacle) {
            // A forced algorithm hands over what it cannot do at all, but not what it lacks memory for.
            (Some(Obstacle::NoRoom), _) if !self.is_auto() => None,
            (None, None) if !preferred.backoff.is_due(self.work) => Some(second),
            (None, _) => Some(first),
            (Some(_), None) => Some(second),
            (Some(_), Some(_)) => (self.tree.obstacle == Some(Obstacle::NearEdge)).then_some(Form::Tree),
        }
    }

    fn attempt(&mut self, facts: &Facts) -> Attempt {
        if facts.form == Form::Tiles {
            self.stride = Stride::new();
        }
        let (mut recursion, mut length) = self.step_within(facts, self.stride.exponent);
        let may_give_up = self.is_auto() && self.tiles.obstacle.is_none() && self.tiles.backoff.is_due(self.work);
        let mut quota = if may_give_up { self.credit.quota(length.to_f64(), self.outlook) } else { Work::MAX };

        if recursion == Recursion::Layers && self.is_auto() {
            quota = quota.min(self.layering.quota(length.to_f64()));
        }

        let (bold_recursion, bold_length) = self.step_within(facts, BOLD_EXPONENT);
        self.is_bold = !self.has_stepped
            && BOLD_NODES.contains(&facts.nodes)
            && bold_recursion == Recursion::Cubes
            && bold_length.span() > self.stride.exponent;
        if self.is_bold {
            recursion = bold_recursion;
            length = bold_length;
            let for_size = BOLD_WORK_PER_NODE * facts.nodes as f64;
            quota = self.credit.bold_quota(length.to_f64(), self.outlook).min(for_size) as Work;
        }
        let least_margin = if self.tiles.obstacle.is_some() { 0 } else { LEAST_MARGIN };
        Attempt { length, recursion, quota, low_memory: self.stride.low_memory, least_margin }
    }

    /// The next step, of at most 2^`exponent` generations.
    fn step_within(&self, facts: &Facts, exponent: u32) -> (Recursion, Length) {
        let wants_layers =
            if self.is_auto() { self.layering.is_on() } else { self.request.algorithm == Algorithm::Stream };
        let mut length = facts.longest_step.within(exponent);
        // While the tree loses to tiles, short steps let the credit act sooner.
        if self.is_auto() && self.has_stepped && length.exponent >= SHORT_STEP_EXPONENT && self.credit.is_losing() {
            length = length.lowest_bit();
        }
        let RuleCosts { square_exponent, cube_exponent, favours_cubes, .. } = self.rule_costs;
        let may_cube = facts.may_cube && length.exponent >= cube_exponent && self.cubes.is_due(self.work);
        let is_long = length.span() >= LEAST_CUBE_EXPONENT && self.request.generations >= LEAST_CUBE_REQUEST;
        let wants_cubes = favours_cubes || (is_long && !self.chooser.prefers_squares);
        let shortest_leaf = if facts.may_cube { cube_exponent } else { square_exponent };
        if may_cube && wants_layers && self.request.may_layer {
            (Recursion::Layers, length)
        } else if may_cube && wants_cubes {
            (Recursion::Cubes, length)
        } else if length.exponent < shortest_leaf {
            (Recursion::Squares, length.within(shortest_leaf))
        } else {
            (Recursion::Squares, length.lowest_bit())
        }
    }

    fn slice(&self, facts: &Facts) -> Slice {
        let pace = self.credit.tile_pace();
        let shared = pace >= SHARED_PACE && pace * facts.remaining >= SHARED_REQUEST;
        let is_aligning = self.is_auto() && is_unaligned(facts) && self.credit.leaves_tiles(self.outlook);
        let generations = if is_aligning { 1 << facts.longest_step.exponent } else { u64::MAX };
        Slice { quota: SLICE, generations, shared, sampled: self.is_auto() && Credit::wants_sample(self.outlook) }
    }

    pub fn record(&mut self, outcome: &Outcome) {
        if let Outcome::Step { attempt, obstacle, work, collections } = *outcome {
            self.lattice.stepped(&attempt, obstacle, work, collections, &self.request);
        }
        match *outcome {
            Outcome::Step { attempt, work, .. } if !attempt.recursion.is_ordinary() => self.work += work as f64,
            Outcome::Step { obstacle, work, .. } if self.is_bold && obstacle.is_some() => {
                // The cubes that it solved serve the shorter steps, so this is no loss to the credit.
                self.work += work as f64;
                self.has_stepped = true;
            }
            Outcome::Step { attempt, obstacle, work, collections } => {
                self.has_stepped |= attempt.recursion == Recursion::Cubes;
                self.record_step(&attempt, obstacle, work);
                self.stride.stepped(&attempt, obstacle, work, collections, &self.request);
                self.chooser.stepped(&attempt, obstacle, work, collections);
                let did_not_fit = obstacle == Some(Obstacle::NoRoom) && collections < THRASHING_COLLECTIONS;
                if did_not_fit && attempt.recursion != Recursion::Squares {
                    self.cubes.settle(self.work, self.loss_by_refusal(work));
                }
            }
            Outcome::Tiles { generations, work, stepping, tiles, sample } => {
                self.work += work as f64;
                self.form = Form::Tiles;
                self.has_stepped = true;
                self.credit.tiles_stepped(generations, stepping, tiles, sample);
                self.forget_refusals();
            }
            Outcome::Refused { form, obstacle, work } => {
                self.work += work as f64;
                self.refuse(form, obstacle, work);
            }
        }
    }

    fn record_step(&mut self, attempt: &Attempt, obstacle: Option<Obstacle>, work: Work) {
        self.work += work as f64;
        self.form = Form::Tree;
        let generations = attempt.length.to_f64();
        // Layers that fail say nothing against the plain tree.
        if obstacle.is_none() || attempt.recursion != Recursion::Layers {
            self.credit.tree_stepped(generations, obstacle.is_none(), work);
        }
        self.layering.stepped(attempt, obstacle, work);
        if obstacle.is_none() {
            self.forget_refusals();
        }
    }

    /// What it has cost to find, with this much work, that something has no room.
    fn loss_by_refusal(&self, work: Work) -> f64 {
        work as f64 + SHARE_IN_CACHES * self.work
    }

    fn refuse(&mut self, form: Form, obstacle: Obstacle, work: Work) {
        let (now, loss, is_auto) = (self.work, self.loss_by_refusal(work), self.is_auto());
        let standing = if form == Form::Tiles { &mut self.tiles } else { &mut self.tree };
        standing.obstacle = Some(obstacle);
        match obstacle {
            Obstacle::NearEdge | Obstacle::AtEdge => standing.backoff.rest(now, REST_NEAR_EDGE),
            Obstacle::TooWide => standing.backoff.rest(now, f64::INFINITY),
            Obstacle::NoRoom if !is_auto => standing.backoff.rest(now, 0.0),
            _ => standing.backoff.settle(now, loss),
        }
    }
}

#[cfg(test)]
mod tests;
