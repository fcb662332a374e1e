//! Carries out one plan: converts the field, and steps it as a tree or as tiles.

use super::context::Context;
use super::dense::{PASS, TileWatch, Tiles};
use super::field::Field;
use super::lattice::Watched;
use super::pause::{Effort, Turn};
use super::policy::{Attempt, Obstacle, Outcome, Plan, Recursion, Sample, Slice};
use super::record::Recorder;
use super::repeat::Repeat;
use super::resume::StepError;
use super::squares::{base_exponent, tiling};
use super::{Engine, Observer, costs};
use crate::error::{ErrorKind, Result};
use crate::limits::Work;
use crate::number::Int;
use crate::platform::threads::Pool;
use crate::rule::Grid;

/// The tree that takes a step of 2^n generations has at most about this many levels more than n.
const PADDING_LEVELS: u32 = 16;

/// Ordinary steps and those of a lattice take turns. The tables of either may hold one part in this many of the budget
/// while they wait.
const WAITING_PARTS: usize = 4;

/// Who follows a plan while it is carried out.
pub(super) struct Audience<'a, 'watch> {
    pub observe: Observer<'a>,
    pub recorder: Option<&'a mut Recorder<'watch>>,
}

impl Engine {
    pub(super) fn work_since(&self, start: Work) -> Work {
        self.settings.limits.work() - start
    }

    pub(super) fn threads(&self) -> usize {
        let budget = self.store.budget();
        // The store's lease covers one recursion through a very deep tree, and the buffers any further ones.
        let recursions =
            budget.for_buffers().checked_div(self.store.recursion_bytes()).map_or(usize::MAX, |more| 1 + more);
        self.settings.threads.min(budget.most_threads()).min(recursions)
    }

    pub(super) fn may_step_tree(&self) -> bool {
        base_exponent(&self.shape).is_some()
    }

    /// The grid, if a tree is stepped as a tiling of the plane with it.
    pub(super) fn tiled_torus(&self, remaining: &Int) -> Option<Grid> {
        self.grid.filter(|grid| tiling::suits(grid, remaining))
    }

    /// The grid, if a tree must keep clear of its edges rather than tile the plane with it.
    fn edges_to_avoid(&self, remaining: &Int) -> Option<Grid> {
        self.grid.filter(|grid| !tiling::suits(grid, remaining))
    }

    /// Puts the field in the form that a plan needs. A refusal leaves it in the form that it had.
    pub(super) fn convert(&mut self, plan: &Plan, remaining: &Int) -> Result<(), StepError> {
        if matches!(plan, Plan::Step(_)) && !self.may_step_tree() {
            return Err(Obstacle::TooWide.into());
        }
        if plan.form() == self.field.form() {
            return Ok(());
        }
        let Plan::Step(attempt) = plan else { return self.make_tiles() };
        if let Some(tiles) = self.field.tiles() {
            let margin = self.edges_to_avoid(remaining).map_or(i64::MAX, |grid| tiles.margin(&grid).max(0));
            if margin < attempt.least_margin {
                return Err(Obstacle::NearEdge.into());
            }
            self.settings.limits.count(costs::CONVERTED_TILE * tiles.count() as Work);
        }
        self.field.make_tree(&mut self.store, &mut self.repeat)?;
        Ok(())
    }

    fn make_tiles(&mut self) -> Result<(), StepError> {
        let tiles = self.dropping_caches_if_needed(|engine| {
            let tree = engine.field.make_tree(&mut engine.store, &mut engine.repeat)?;
            Tiles::from_tree(&mut engine.store, tree, &engine.kernel, engine.grid)
        });
        let tiles = tiles.map_err(|error| match error.kind() {
            ErrorKind::TooLarge => StepError::Blocked(Obstacle::TooFarApart, Some(error)),
            _ => error.into(),
        })?;
        self.settings.limits.count(costs::CONVERTED_TILE * tiles.count() as Work);
        self.field = Field::Tiles(Box::new(tiles));
        Ok(())
    }

    /// The turn started before the conversion. `earlier` is the same step, if it was paused.
    pub(super) fn run(
        &mut self,
        plan: Plan,
        earlier: Option<Effort>,
        remaining: &Int,
        turn: Turn,
        mut audience: Audience<'_, '_>,
    ) -> Result<Outcome, StepError> {
        match plan {
            Plan::Step(attempt) => {
                let attempt = self.clear_of_edges(attempt, remaining)?;
                // Shorter steps would never get as far, so this is no mere refusal.
                self.store.check_levels(attempt.span() + PADDING_LEVELS).map_err(StepError::Failed)?;
                if earlier.is_none() && attempt.recursion.is_ordinary() {
                    self.before_step = (self.store.node_count(), self.store.collections());
                }
                let (work, collections) = earlier.map_or((0, 0), |earlier| (earlier.work, earlier.collections));
                Ok(self.step_tree(Effort { attempt, work, collections }, remaining, turn, audience)?)
            }
            Plan::Tiles(slice) => {
                let step = |engine: &mut Self| {
                    engine.step_tiles(slice, remaining, turn.start, audience.recorder.as_deref_mut())
                };
                Ok(self.dropping_caches_if_needed(step)?)
            }
        }
    }

    /// Shortens a step so that no cell reaches an edge that the tree cannot cross.
    fn clear_of_edges(&self, attempt: Attempt, remaining: &Int) -> Result<Attempt, StepError> {
        let Some(grid) = self.edges_to_avoid(remaining) else { return Ok(attempt) };
        let margin = self.bounds().map_or(i64::MAX, |cells| grid.margin(&cells));
        self.settings.limits.count(costs::TREE_QUERY);
        if margin < attempt.least_margin {
            return Err(Obstacle::NearEdge.into());
        }
        let longest = self.shape.longest_step_within(margin).ok_or(Obstacle::AtEdge)?;
        let length = attempt.length.within(longest.min(attempt.length.span()));
        Ok(Attempt { length, ..attempt })
    }

    fn step_tree(
        &mut self,
        effort: Effort,
        remaining: &Int,
        turn: Turn,
        audience: Audience<'_, '_>,
    ) -> Result<Outcome> {
        let Audience { observe, recorder } = audience;
        let attempt = effort.attempt;
        let torus = self.tiled_torus(remaining);
        let waiting_bytes = self.make_way_for(attempt.recursion);
        // Near an edge, a step may have been cut to less than a leaf.
        let for_cubes = self.cube_kernel.as_deref().filter(|kernel| attempt.length.exponent >= kernel.leaf_level());
        let on_cubes = for_cubes.filter(|_| attempt.recursion != Recursion::Squares);
        let is_ordinary = attempt.recursion.is_ordinary();
        if is_ordinary && on_cubes.is_none() && for_cubes.is_some() && self.cubes.leased() > self.store.room() {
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
            parity: self.shape.parity(&self.generation),
            give_up_at: self.settings.limits.work().saturating_add(attempt.quota.saturating_sub(effort.work)),
            turn,
            collections: effort.collections,
            heartbeat: &mut |bytes| observe(&self.generation, bytes + waiting_bytes),
        };
        let Field::Tree(tree) = &mut self.field else { unreachable!("the field was converted to a tree") };
        let stepped = match (attempt.recursion, on_cubes) {
            (Recursion::LatticeSearch, _) => self.lattice.search(context, &mut self.squares, tree),
            (Recursion::Lattice { .. }, _) => {
                let kernel = self.cube_kernel.as_deref().expect("only a rule with cubes has a lattice");
                let watched = recorder.map(|recorder| Watched { recorder, cubes: &mut self.cubes });
                self.lattice.step(context, kernel, tree, watched)
            }
            (_, Some(kernel)) => self.cubes.step(context, kernel, tree, recorder),
            (_, None) => self.squares.step(context, tree, torus.as_ref(), recorder),
        };
        let collections = context.collections;
        let obstacle = match stepped {
            Ok(()) => None,
            Err(StepError::Blocked(Obstacle::NoRoom, cause)) if attempt.low_memory => {
                return Err(cause.unwrap_or_else(|| self.store.out_of_room()));
            }
            Err(StepError::Blocked(Obstacle::NoRoomToRecord, Some(cause))) if attempt.length.span() == 0 => {
                return Err(cause);
            }
            Err(StepError::Blocked(obstacle, _)) => Some(obstacle),
            // The next check of the limits reports it.
            Err(StepError::Failed(error)) if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Deadline) => {
                Some(Obstacle::Interrupted)
            }
            Err(StepError::Failed(error)) => return Err(error),
        };
        match obstacle {
            None => self.generation += attempt.generations(),
            Some(Obstacle::NoRoom) if is_ordinary => {
                self.repeat = Repeat::default();
                self.lattice.clear();
            }
            Some(_) => {}
        }
        #[cfg(test)]
        if obstacle.is_none() && !is_ordinary {
            self.generations_as_lattice += attempt.generations().to_f64();
        }
        let squares_lack_room = on_cubes.is_none() && (collections > 1 || obstacle == Some(Obstacle::NoRoom));
        if is_ordinary && squares_lack_room {
            self.cubes.clear();
        }
        Ok(Outcome::Step { attempt, obstacle, work: effort.work + self.work_since(turn.start), collections })
    }

    /// Empties the tables that a step has no use for, if they hold much. Returns the bytes that they are left with.
    fn make_way_for(&mut self, recursion: Recursion) -> usize {
        let most = self.store.budget().leasable() / WAITING_PARTS;
        if let Recursion::Lattice { .. } = recursion {
            if self.cubes.leased() > most {
                self.cubes.clear();
            }
            return self.cubes.bytes();
        }
        if self.lattice.leased() > most {
            self.lattice.drop_memos();
        }
        if self.lattice.leased() > most {
            self.lattice.clear();
        }
        self.lattice.bytes()
    }

    /// Steps tiles for a short while. It fails only if not one generation can be done.
    fn step_tiles(
        &mut self,
        slice: Slice,
        remaining: &Int,
        start: Work,
        recorder: Option<&mut Recorder<'_>>,
    ) -> Result<Outcome> {
        let pool = Pool::of(if slice.shared { self.threads() } else { 1 });
        let until_look = self.repeat.until_look(&self.generation, remaining);
        let most = slice.generations.min(until_look).min(remaining.clamped(0, i64::MAX) as u64);
        let Field::Tiles(tiles) = &mut self.field else { unreachable!("the field was converted to tiles") };
        tiles.keep_room_for_copy()?;
        let mut parity = self.shape.parity(&self.generation);
        let mut sample = Sample::default();
        let mut generations = 0;
        let mut stepping = 0;
        let mut watch = TileWatch::new(tiles, recorder);
        let mut take_sample = |tiles: &Tiles, generations: u64| {
            if slice.sampled {
                self.novelty.watch(tiles, generations, &mut sample);
            }
        };
        while generations + PASS <= most && stepping < slice.quota && watch.allows_pass(tiles) {
            let Ok(frame) = watch.look(tiles) else { break };
            let Some(work) = tiles.pass(&self.kernel, parity, &pool) else { break };
            stepping += work + watch.record(frame, PASS);
            generations += PASS;
            take_sample(tiles, PASS);
        }
        if generations == 0 {
            let outcome: Result<()> = pool.run(|| {
                while generations < most && stepping < slice.quota {
                    let frame = watch.look(tiles)?;
                    stepping += tiles.step(&self.kernel, parity, pool.is_parallel())?;
                    stepping += watch.record(frame, 1);
                    generations += 1;
                    parity = parity.after(1);
                    take_sample(tiles, 1);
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
}
