//! Advances a pattern: gathers facts, asks the policy for a plan, converts the field, runs, and records.

use std::ops::Range;

use super::context::Context;
use super::dense::{PASS, Tiles};
use super::field::Field;
use super::length::Length;
use super::pause::{Effort, Pause, Turn};
use super::policy::{Algorithm, Attempt, Ending, Facts, Outcome, Plan, Recursion, Refusal, Request, Sample, Slice};
use super::repeat::{Repeat, Scene};
use super::squares::{base_exponent, tiling};
use super::{Engine, Observer, costs, cubes, survey};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Work;
use crate::number::{Int, MAX_DIGITS};
use crate::platform::threads::Pool;
use crate::rule::Grid;

/// Why a plan came to nothing.
enum Setback {
    /// Another plan may work. If none does, the user hears the error.
    Refused(Refusal, Option<Error>),
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        if error.kind() == ErrorKind::Memory {
            Self::Refused(Refusal::NoRoom, Some(error))
        } else {
            Self::Failed(error)
        }
    }
}

impl Engine {
    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_to(&(&self.generation + generations), &mut |_, _| {})
    }

    pub fn advance_to(&mut self, target: &Int, observe: Observer<'_>) -> Result<()> {
        self.pause = None;
        self.advance_towards(target, Work::MAX, observe).map(drop)
    }

    /// Pauses after about a `slice` of work. Returns whether the target is reached.
    pub fn advance_towards(&mut self, target: &Int, slice: Work, observe: Observer<'_>) -> Result<bool> {
        let algorithm = self.settings.algorithm;
        let pause = self.pause.take().filter(|pause| pause.target == *target && pause.algorithm == algorithm);
        self.check_request(target)?;
        if pause.is_none() && *target > self.generation {
            self.begin(target);
        }
        let mut step = pause.and_then(|pause| pause.step);
        let end = self.settings.limits.work().saturating_add(slice);
        let mut objection = None;
        while self.generation < *target {
            self.settings.limits.check()?;
            if step.is_none() {
                self.with_caches_as_reserve(|engine| engine.skip_repeats(target))?;
            }
            let remaining = target - &self.generation;
            if remaining == 0 {
                break;
            }
            let Some(plan) = step.map(|step| Plan::Step(step.attempt)).or_else(|| self.plan(&remaining)) else {
                return Err(objection.unwrap_or_else(|| self.store.out_of_room()));
            };
            let turn = Turn { start: self.settings.limits.work(), end };
            let ran = self.convert(&plan, &remaining).and_then(|()| self.run(plan, step, &remaining, turn, observe));
            match self.outcome_of(ran, plan, turn.start, &mut objection)? {
                Outcome::Step { attempt, ending: Ending::Interrupted, work, collections }
                    if self.settings.limits.check().is_ok() =>
                {
                    step = Some(Effort { attempt, work, collections });
                }
                outcome => {
                    step = None;
                    self.policy.record(&outcome);
                }
            }
            observe(&self.generation, self.bytes());
            // After a refusal the next plan is tried at once, so that the objection is not lost.
            if self.generation < *target && self.settings.limits.work() >= end && objection.is_none() {
                self.pause = Some(Pause { target: target.clone(), algorithm, step });
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn plan(&mut self, remaining: &Int) -> Option<Plan> {
        let facts = self.gather_facts(remaining);
        self.policy.plan(&facts)
    }

    /// Turns a refusal into an outcome. `objection` keeps the error to report if no other plan works.
    fn outcome_of(
        &self,
        ran: Result<Outcome, Setback>,
        plan: Plan,
        start: Work,
        objection: &mut Option<Error>,
    ) -> Result<Outcome> {
        let earlier = objection.take();
        match ran {
            Ok(outcome) => Ok(outcome),
            Err(Setback::Failed(error)) => Err(error),
            Err(Setback::Refused(refusal, error)) => {
                // More memory is something that the user can give, so that is the better thing to hear.
                *objection = if refusal == Refusal::NoRoom { error } else { earlier.or(error) };
                Ok(Outcome::Refused { form: plan.form(), refusal, work: self.work_since(start) })
            }
        }
    }

    fn bytes(&self) -> usize {
        self.store.bytes() + self.cubes.bytes() + self.field.tiles().map_or(0, Tiles::bytes)
    }

    fn work_since(&self, start: Work) -> Work {
        self.settings.limits.work() - start
    }

    fn threads(&self) -> usize {
        self.settings.threads.min(self.store.budget().most_threads())
    }

    /// It also obeys a cap that has been lowered.
    fn check_request(&mut self, target: &Int) -> Result<()> {
        if *target < self.generation {
            return Err(Error::invalid(format!("cannot go back to generation {target} from {}", self.generation)));
        }
        if !target.is_writable() {
            return Err(Error::too_large(format!("a generation has at most {MAX_DIGITS} digits")));
        }
        if self.settings.algorithm == Algorithm::Stream && !self.shape.is_life {
            return Err(Error::invalid(format!("the stream algorithm runs only B3/S23, not {}", self.metadata.rule)));
        }
        if self.store.budget().is_overdrawn() {
            self.drop_caches();
        }
        Ok(())
    }

    /// Tells the policy of a new request.
    fn begin(&mut self, target: &Int) {
        self.drop_dated_comments();
        self.policy.begin(Request {
            algorithm: self.settings.algorithm,
            generations: (target - &self.generation).to_f64(),
            announced: self.announced.as_ref().filter(|&last| last >= target).map(|last| (last - target).to_f64()),
            queries: std::mem::take(self.queries.get_mut()),
            room_for_tiles: (self.store.budget().leasable() / Tiles::cost_per_tile(self.shape.planes())) as f64,
            may_layer: self.shape.is_life && self.grid.is_none(),
        });
    }

    fn gather_facts(&mut self, remaining: &Int) -> Facts {
        // Low bits go first, while the pattern is small. A rule that alternates is memoised from
        // even generations only, so an odd first or last generation is taken apart.
        let period = self.shape.period;
        let is_single = self.shape.is_odd(&self.generation) || *remaining < period;
        let even = (remaining >> period.ilog2()) * period;
        let mut facts = Facts {
            form: self.field.form(),
            remaining: remaining.to_f64(),
            longest_step: if is_single { Length::power_of_two(0) } else { Length::low_bits_of(&even) },
            nodes: self.store.node_count(),
            // Cubes would step the cut edges of a tiling too.
            may_cube: self.cube_kernel.is_some() && self.tiled_torus(remaining).is_none(),
            survey: None,
            opposed_share: None,
        };
        let Some(tree) = self.field.tree() else { return facts };
        if self.policy.wants_survey(facts.remaining) && self.may_step_tree() {
            facts.survey = Some(survey::survey(&self.store, tree, &self.kernel, self.shape.radius, self.grid.as_ref()));
        }
        if self.policy.wants_opposed_share(facts.remaining) {
            let streams = cubes::find_streams(&self.store, &self.kernel, self.recent_nodes());
            self.cubes.axis = streams.axis;
            facts.opposed_share = Some(streams.share);
        }
        facts
    }

    fn may_step_tree(&self) -> bool {
        base_exponent(&self.shape).is_some()
    }

    /// The rows of the nodes that the last step made, roughly.
    fn recent_nodes(&self) -> Range<usize> {
        let (first_new, collections) = self.before_step;
        let end = self.store.node_count();
        let start = if collections == self.store.collections() { first_new } else { end / 2 };
        start..end
    }

    /// The grid, if a tree is stepped as a tiling of the plane with it.
    fn tiled_torus(&self, remaining: &Int) -> Option<Grid> {
        self.grid.filter(|grid| tiling::suits(grid, remaining))
    }

    /// The grid, if a tree must keep clear of its edges rather than tile the plane with it.
    fn edges_to_avoid(&self, remaining: &Int) -> Option<Grid> {
        self.grid.filter(|grid| !tiling::suits(grid, remaining))
    }

    /// Puts the field in the form that a plan needs. A refusal leaves it in the form that it had.
    fn convert(&mut self, plan: &Plan, remaining: &Int) -> Result<(), Setback> {
        if matches!(plan, Plan::Step(_)) && !self.may_step_tree() {
            return Err(Setback::Refused(Refusal::TooWide, None));
        }
        if plan.form() == self.field.form() {
            return Ok(());
        }
        let Plan::Step(attempt) = plan else { return self.make_tiles() };
        if let Some(tiles) = self.field.tiles() {
            let margin = self.edges_to_avoid(remaining).map_or(i64::MAX, |grid| tiles.margin(&grid).max(0));
            if margin < attempt.least_margin {
                return Err(Setback::Refused(Refusal::NearEdge, None));
            }
            self.settings.limits.count(costs::CONVERTED_TILE * tiles.count() as Work);
        }
        self.field.make_tree(&mut self.store, &mut self.repeat)?;
        Ok(())
    }

    fn make_tiles(&mut self) -> Result<(), Setback> {
        let tiles = self.with_caches_as_reserve(|engine| {
            let tree = engine.field.make_tree(&mut engine.store, &mut engine.repeat)?;
            Tiles::from_tree(&mut engine.store, tree, &engine.kernel, engine.grid)
        });
        let tiles = tiles.map_err(|error| match error.kind() {
            ErrorKind::TooLarge => Setback::Refused(Refusal::TooFarApart, Some(error)),
            _ => error.into(),
        })?;
        self.settings.limits.count(costs::CONVERTED_TILE * tiles.count() as Work);
        self.field = Field::Tiles(Box::new(tiles));
        Ok(())
    }

    /// The turn started before the conversion. `earlier` is the same step, if it was paused.
    fn run(
        &mut self,
        plan: Plan,
        earlier: Option<Effort>,
        remaining: &Int,
        turn: Turn,
        observe: Observer<'_>,
    ) -> Result<Outcome, Setback> {
        match plan {
            Plan::Step(attempt) => {
                let attempt = self.clear_of_edges(attempt, remaining)?;
                if earlier.is_none() {
                    self.before_step = (self.store.node_count(), self.store.collections());
                }
                let (work, collections) = earlier.map_or((0, 0), |earlier| (earlier.work, earlier.collections));
                Ok(self.step_tree(Effort { attempt, work, collections }, remaining, turn, observe)?)
            }
            Plan::Tiles(slice) => {
                Ok(self.with_caches_as_reserve(|engine| engine.step_tiles(slice, remaining, turn.start))?)
            }
        }
    }

    /// Shortens a step so that no cell reaches an edge that the tree cannot cross.
    fn clear_of_edges(&self, attempt: Attempt, remaining: &Int) -> Result<Attempt, Setback> {
        let Some(grid) = self.edges_to_avoid(remaining) else { return Ok(attempt) };
        let margin = self.bounds().map_or(i64::MAX, |cells| grid.margin(&cells));
        self.settings.limits.count(costs::TREE_QUERY);
        if margin < attempt.least_margin {
            return Err(Setback::Refused(Refusal::NearEdge, None));
        }
        let longest = self.shape.longest_step_within(margin).ok_or(Setback::Refused(Refusal::AtEdge, None))?;
        let length = attempt.length.within(longest.min(attempt.length.span()));
        Ok(Attempt { length, ..attempt })
    }

    fn step_tree(&mut self, effort: Effort, remaining: &Int, turn: Turn, observe: Observer<'_>) -> Result<Outcome> {
        let attempt = effort.attempt;
        let torus = self.tiled_torus(remaining);
        // Near an edge, a step may have been cut to less than a leaf.
        let for_cubes = self.cube_kernel.as_deref().filter(|kernel| attempt.length.exponent >= kernel.leaf_level());
        let on_cubes = for_cubes.filter(|_| attempt.recursion != Recursion::Squares);
        if on_cubes.is_none() && for_cubes.is_some() && self.cubes.leased() > self.store.room() {
            self.cubes.clear();
        }
        let context = &mut Context {
            threads: self.threads(),
            store: &mut self.store,
            kept: &mut self.repeat,
            kernel: &self.kernel,
            shape: &self.shape,
            limits: &self.settings.limits,
            attempt,
            odd: self.shape.is_odd(&self.generation),
            give_up_at: self.settings.limits.work().saturating_add(attempt.quota.saturating_sub(effort.work)),
            turn,
            collections: effort.collections,
            heartbeat: &mut |bytes| observe(&self.generation, bytes),
        };
        let stepped = match (&mut self.field, on_cubes) {
            (Field::Tree(tree), Some(kernel)) => self.cubes.step(context, kernel, tree),
            (Field::Tree(tree), None) => self.squares.step(context, tree, torus.as_ref()),
            (Field::Tiles(_), _) => unreachable!("the field was converted to a tree"),
        };
        let collections = context.collections;
        let ending = stepped.or_else(|error| match error.kind() {
            // The next check of the limits reports it.
            ErrorKind::Cancelled | ErrorKind::Deadline => Ok(Ending::Interrupted),
            ErrorKind::Memory if !attempt.frugal => Ok(Ending::NoRoom),
            _ => Err(error),
        })?;
        match ending {
            Ending::Done => self.generation += attempt.length.to_int(),
            Ending::NoRoom if attempt.frugal => return Err(self.store.out_of_room()),
            Ending::NoRoom => self.repeat = Repeat::default(),
            Ending::OverQuota | Ending::Interrupted => {}
        }
        let squares_lack_room = on_cubes.is_none() && (collections > 1 || ending == Ending::NoRoom);
        if squares_lack_room {
            self.cubes.clear();
        }
        Ok(Outcome::Step { attempt, ending, work: effort.work + self.work_since(turn.start), collections })
    }

    /// Steps tiles for a short while. It fails only if not one generation can be done.
    fn step_tiles(&mut self, slice: Slice, remaining: &Int, start: Work) -> Result<Outcome> {
        let pool = Pool::of(if slice.shared { self.threads() } else { 1 });
        let until_look = self.repeat.until_look(&self.generation, remaining);
        let most = slice.generations.min(until_look).min(remaining.clamped(0, i64::MAX) as u64);
        let Field::Tiles(tiles) = &mut self.field else { unreachable!("the field was converted to tiles") };
        tiles.keep_room_for_copy()?;
        let mut odd = self.shape.is_odd(&self.generation);
        let mut sample = Sample::default();
        let mut generations = 0;
        let mut stepping = 0;
        let mut watch = |tiles: &Tiles, generations: u64| {
            if slice.sampled {
                self.novelty.watch(tiles, generations, &mut sample);
            }
        };
        while generations + PASS <= most && stepping < slice.quota {
            let Some(work) = tiles.pass(&self.kernel, odd, &pool) else { break };
            stepping += work;
            generations += PASS;
            watch(tiles, PASS);
        }
        if generations == 0 {
            let outcome: Result<()> = pool.run(|| {
                while generations < most && stepping < slice.quota {
                    stepping += tiles.step(&self.kernel, odd, pool.is_parallel())?;
                    generations += 1;
                    odd = !odd;
                    watch(tiles, 1);
                }
                Ok(())
            });
            if generations == 0 {
                outcome?;
            }
        }
        let tiles = tiles.count();
        self.generation += generations;
        self.settings.limits.count(stepping);
        Ok(Outcome::Tiles { generations, work: self.work_since(start), stepping, tiles, sample })
    }

    /// Passes over generations that need no stepping: all of them without cells, and the laps of a bounded grid.
    /// Under Larger than Life, which tiles may have to run alone, it also looks for laps on the whole plane.
    fn skip_repeats(&mut self, target: &Int) -> Result<()> {
        if self.field.is_empty() {
            self.generation = target.clone();
        }
        let Some(grid) = self.grid.as_ref().or(self.kernel.wide().map(|_| &Grid::UNBOUNDED)) else { return Ok(()) };
        let scene = &mut Scene {
            field: &mut self.field,
            store: &mut self.store,
            generation: &self.generation,
            grid,
            kernel: &self.kernel,
            shape: &self.shape,
            limits: &self.settings.limits,
        };
        let skipped = self.repeat.skip(scene, &(target - &self.generation))?;
        self.generation += skipped;
        Ok(())
    }
}
