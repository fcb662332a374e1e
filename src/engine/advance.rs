//! Advances a pattern: gathers facts, asks the policy for a plan, has that carried out, and records the outcome.

use std::ops::Range;

use super::dense::Tiles;
use super::execute::Audience;
use super::length::Length;
use super::pause::{Effort, Pause, Turn};
use super::policy::{Algorithm, Facts, Obstacle, Outcome, Plan, Request};
use super::record::Recorder;
use super::repeat::Scene;
use super::resume::StepError;
use super::{Engine, Observer, cubes, survey};
use crate::error::{Error, Result};
use crate::limits::Work;
use crate::number::{Int, MAX_DIGITS};
use crate::rule::Grid;
use crate::store::EMPTY;

/// When a request pauses.
enum Until {
    Work(Work),
    PlanEnds,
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
        self.proceed(target, Until::Work(slice), None, observe)
    }

    /// Carries out one plan on the way to the target, for a caller that may then go no further.
    pub fn advance_once(&mut self, target: &Int, observe: Observer<'_>) -> Result<()> {
        self.proceed(target, Until::PlanEnds, None, observe).map(drop)
    }

    /// The same, and records the generations that it leaves behind.
    pub fn advance_recorded(&mut self, target: &Int, recorder: &mut Recorder<'_>, observe: Observer<'_>) -> Result<()> {
        self.proceed(target, Until::PlanEnds, Some(recorder), observe).map(drop)
    }

    /// Records the present generation, and stays there.
    pub fn record_present(&self, Recorder { histories, recording }: &mut Recorder<'_>) -> Result<()> {
        let window = self.window(Some(&histories.region))?;
        recording.tape.add_still(histories.import_frame(&window.store, window.tree)?, 1);
        Ok(())
    }

    fn proceed(
        &mut self,
        target: &Int,
        until: Until,
        mut recorder: Option<&mut Recorder<'_>>,
        observe: Observer<'_>,
    ) -> Result<bool> {
        let (slice, is_watched) = match until {
            Until::Work(slice) => (slice, false),
            Until::PlanEnds => (Work::MAX, true),
        };
        let algorithm = self.settings.algorithm;
        let pause = self.pause.take().filter(|pause| pause.target == *target && pause.algorithm == algorithm);
        self.check_request(target)?;
        if pause.is_none() && *target > self.generation {
            self.begin(target, is_watched);
        }
        let mut step = pause.and_then(|pause| pause.step);
        let end = self.settings.limits.work().saturating_add(slice);
        let mut objection = None;
        while self.generation < *target {
            self.settings.limits.check()?;
            if step.is_none() {
                self.dropping_caches_if_needed(|engine| engine.skip_repeats(target, recorder.as_deref_mut()))?;
            }
            let remaining = target - &self.generation;
            if remaining == 0 {
                break;
            }
            let Some(plan) =
                step.map(|step| Plan::Step(step.attempt)).or_else(|| self.plan(&remaining, recorder.is_some()))
            else {
                return Err(objection.unwrap_or_else(|| self.store.out_of_room()));
            };
            let turn = Turn { start: self.settings.limits.work(), end };
            let audience = Audience { observe, recorder: recorder.as_deref_mut() };
            let ran = self.convert(&plan, &remaining).and_then(|()| self.run(plan, step, &remaining, turn, audience));
            match self.outcome_of(ran, plan, turn.start, &mut objection)? {
                Outcome::Step { attempt, obstacle: Some(Obstacle::Interrupted), work, collections }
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
            let is_pause_due = is_watched || self.settings.limits.work() >= end;
            if self.generation < *target && is_pause_due && objection.is_none() {
                self.pause = Some(Pause { target: target.clone(), algorithm, step });
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn plan(&mut self, remaining: &Int, is_recorded: bool) -> Option<Plan> {
        let facts = self.gather_facts(remaining, is_recorded);
        self.policy.plan(&facts)
    }

    /// Turns a refusal into an outcome. `objection` keeps the error to report if no other plan works.
    fn outcome_of(
        &self,
        ran: Result<Outcome, StepError>,
        plan: Plan,
        start: Work,
        objection: &mut Option<Error>,
    ) -> Result<Outcome> {
        let earlier = objection.take();
        match ran {
            Ok(outcome) => Ok(outcome),
            Err(StepError::Failed(error)) => Err(error),
            Err(StepError::Blocked(obstacle, error)) => {
                // More memory is something that the user can give, so that is the better thing to hear.
                *objection = if obstacle == Obstacle::NoRoom { error } else { earlier.or(error) };
                Ok(Outcome::Refused { form: plan.form(), obstacle, work: self.work_since(start) })
            }
        }
    }

    fn bytes(&self) -> usize {
        self.store.bytes() + self.cubes.bytes() + self.lattice.bytes() + self.field.tiles().map_or(0, Tiles::bytes)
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
    fn begin(&mut self, target: &Int, is_watched: bool) {
        self.date_comments();
        self.policy.begin(Request {
            algorithm: self.settings.algorithm,
            generations: (target - &self.generation).to_f64(),
            announced: self.announced.as_ref().filter(|&last| last >= target).map(|last| (last - target).to_f64()),
            queries: std::mem::take(self.queries.get_mut()),
            room_for_tiles: (self.store.budget().leasable() / Tiles::cost_per_tile(self.shape.planes())) as f64,
            may_layer: self.shape.is_life && self.grid.is_none(),
            may_share: self.threads() > 1,
            is_watched,
        });
    }

    /// The longest ordinary step that leads on by this many generations.
    fn longest_step(&self, generations: &Int, is_recorded: bool) -> Length {
        // Low bits go first, while the pattern is small. A rule that alternates is memoised from
        // even generations only, so an odd first or last generation is taken apart.
        let period = self.shape.period;
        let is_single = self.shape.is_odd(&self.generation) || *generations < period;
        let even = (generations >> period.ilog2()) * period;
        let longest = if is_single { Length::power_of_two(0) } else { Length::low_bits_of(&even) };
        // The length of a history is a power of two.
        if is_recorded { longest.lowest_bit() } else { longest }
    }

    /// Metacells are moved and copied, so the rule must be the same everywhere. A seam is one cell thick on each side.
    fn may_be_lattice(&self) -> bool {
        let is_uniform = self.grid.is_none() && !self.shape.is_checkered && !self.shape.is_odd(&self.generation);
        is_uniform && self.shape.radius == 1 && self.cube_kernel.is_some() && self.field.tree().is_some()
    }

    fn gather_facts(&mut self, remaining: &Int, is_recorded: bool) -> Facts {
        let mut facts = Facts {
            form: self.field.form(),
            remaining: remaining.to_f64(),
            longest_step: self.longest_step(remaining, is_recorded),
            nodes: self.store.node_count(),
            // Cubes would step the cut edges of a tiling too.
            may_cube: self.cube_kernel.is_some() && self.tiled_torus(remaining).is_none(),
            may_be_lattice: self.may_be_lattice(),
            ticks: self.lattice.ticks(&self.generation, remaining, |until| self.longest_step(until, is_recorded)),
            survey: None,
            opposed_share: None,
        };
        let Some(tree) = self.field.tree() else { return facts };
        if self.policy.wants_survey(facts.remaining) && self.may_step_tree() {
            facts.survey = Some(survey::survey(&self.store, tree, &self.kernel, self.shape.radius, self.grid.as_ref()));
        }
        if self.policy.wants_opposed_share(facts.remaining) {
            let streams = cubes::find_streams(&self.store, &self.kernel, self.recent_nodes());
            self.cubes.add_axes(&streams.axes);
            facts.opposed_share = Some(streams.share);
        }
        facts
    }

    /// The rows of the nodes that the last step made, roughly.
    fn recent_nodes(&self) -> Range<usize> {
        let (first_new, collections) = self.before_step;
        let end = self.store.node_count();
        let start = if collections == self.store.collections() { first_new } else { end / 2 };
        start..end
    }

    /// Passes over generations that need no stepping: all of them without cells, and the laps of a bounded grid.
    /// Under Larger than Life, which tiles may have to run alone, it also looks for laps on the whole plane.
    fn skip_repeats(&mut self, target: &Int, mut recorder: Option<&mut Recorder<'_>>) -> Result<()> {
        if self.field.is_empty() {
            if let Some(recorder) = &mut recorder {
                recorder.recording.tape.add_still(EMPTY, target - &self.generation);
            }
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
        let remaining = target - &self.generation;
        self.repeat.look(scene, &remaining);
        let skipped = match recorder {
            Some(recorder) => recorder.skip_laps(&mut self.repeat, scene, &remaining)?,
            None => self.repeat.skip(scene, &remaining)?,
        };
        self.generation += skipped;
        Ok(())
    }
}
