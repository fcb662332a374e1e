//! Advances a pattern: gathers facts, asks the policy for a plan, converts the field, runs, and records.
//!
//! Between steps, and after any failure, the cells are those of [`Engine::generation`].

mod context;
mod costs;
mod cubes;
mod dense;
mod field;
mod length;
mod meter;
mod policy;
mod repeat;
mod squares;
mod survey;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use context::Context;
use cubes::Cubes;
pub(crate) use dense::Sandbox;
use dense::{Novelty, PASS, Tiles};
use field::Field;
use length::Length;
pub use policy::Algorithm;
use policy::{Attempt, Ending, Facts, Outcome, Plan, Policy, Recursion, Refusal, Request, Sample, Slice};
use repeat::{Repeat, Scene};
use squares::{Squares, tiling};

use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::{CubeKernel, Kernel};
use crate::limits::{Budget, Limits, Work};
use crate::number::{Int, MAX_DIGITS};
use crate::platform::threads::Pool;
use crate::rule::{Grid, Shape};
use crate::store::{Keep, Store};
use crate::tree::{Metadata, Snapshot, Tree, Window};

/// Told the generation reached and the bytes in use.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&Int, usize);

/// How an engine may work.
#[derive(Clone)]
pub(crate) struct Settings {
    pub algorithm: Algorithm,
    pub threads: usize,
    pub limits: Limits,
}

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

pub(crate) struct Engine {
    /// Its budget must stay the one that the engine was made with.
    pub settings: Settings,
    /// Its generation is the one that the engine started at.
    metadata: Arc<Metadata>,
    generation: Int,
    shape: Shape,
    grid: Option<Grid>,
    kernel: Kernel,
    store: Store,
    field: Field,
    policy: Policy,
    cubes: Cubes,
    squares: Squares,
    /// The store's rows when the last step began, and its count of collections then.
    before_step: (usize, u64),
    novelty: Novelty,
    repeat: Repeat,
    /// The questions about all the cells since the last request.
    queries: AtomicU32,
    /// A generation that the caller has said it will go on to.
    announced: Option<Int>,
}

impl Engine {
    /// The cells are copied only if the snapshot has been cloned.
    pub fn new(snapshot: Snapshot, settings: Settings) -> Result<Self> {
        let Snapshot { store, mut tree, metadata } = snapshot;
        let budget = &settings.limits.budget;
        let mut store = Arc::try_unwrap(store).or_else(|shared| {
            let mut copy = Store::new(shared.planes(), budget);
            tree = copy.import(&shared, tree)?;
            Ok::<_, Error>(copy)
        })?;
        store.move_to(budget);
        let kernel = Kernel::new(&metadata.rule);
        Ok(Self {
            cubes: Cubes::new(budget),
            before_step: (0, 0),
            settings,
            generation: metadata.generation.clone(),
            shape: metadata.rule.shape(),
            grid: metadata.rule.grid,
            metadata,
            store,
            field: Field::Tree(tree),
            policy: Policy::new(kernel.block_work()),
            squares: Squares::new(&kernel),
            novelty: Novelty::default(),
            repeat: Repeat::default(),
            queries: 0.into(),
            announced: None,
            kernel,
        })
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    pub fn generation(&self) -> &Int {
        &self.generation
    }

    pub fn get(&self, cell: &Point) -> u8 {
        self.field.get(&self.store, cell)
    }

    pub fn population(&self) -> Int {
        self.queries.fetch_add(1, Relaxed);
        self.field.population(&self.store, &self.kernel)
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.field.bounds(&self.store)
    }

    /// At least the cells within `area`, or all of them.
    pub fn window(&self, area: Option<&Rect>) -> Result<Window<'_>> {
        let (store, tree) = self.field.window(&self.store, area)?;
        Ok(Window { store, tree, metadata: &self.metadata, generation: &self.generation })
    }

    fn current_metadata(&self) -> Metadata {
        Metadata { generation: self.generation.clone(), ..Metadata::clone(&self.metadata) }
    }

    fn drop_dated_comments(&mut self) {
        if self.metadata.has_dated_comments() {
            self.metadata = Arc::new(self.metadata.for_other_cells());
        }
    }

    /// A copy of the cells, made within `budget`.
    pub fn snapshot(&self, budget: &Budget) -> Result<Snapshot> {
        let mut store = Store::new(self.shape.planes(), budget);
        let tree = self.field.export(&self.store, &mut store)?;
        Snapshot::new(store, tree, self.current_metadata())
    }

    /// The cells, in a store that holds nothing else.
    pub fn into_snapshot(mut self) -> Result<Snapshot> {
        self.cubes.clear();
        let mut tree = self.field.make_tree(&mut self.store, &mut self.repeat)?;
        self.store.collect(&mut tree, Keep::Roots, 1);
        let metadata = self.current_metadata();
        Snapshot::new(self.store, tree, metadata)
    }

    pub fn set(&mut self, cell: &Point, state: u8) -> Result<()> {
        self.repeat = Repeat::default();
        self.drop_dated_comments();
        self.with_caches_as_reserve(|engine| engine.field.set(&mut engine.store, &mut engine.repeat, cell, state))
    }

    /// Replaces all the cells of a rectangle with those of `patch`, which lie within it.
    pub fn replace(&mut self, area: &Rect, patch: &Snapshot) -> Result<()> {
        self.repeat = Repeat::default();
        self.drop_dated_comments();
        self.with_caches_as_reserve(|engine| engine.field.replace(&mut engine.store, &mut engine.repeat, area, patch))
    }

    /// Goes to other cells under the same rule, and keeps the caches.
    pub fn restart(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.repeat = Repeat::default();
        self.field = Field::Tree(Tree::EMPTY);
        self.generation = snapshot.generation().clone();
        let import = |store: &mut Store, _| store.import(&snapshot.store, snapshot.tree);
        self.with_caches_as_reserve(|engine| engine.field.change(&mut engine.store, &mut engine.repeat, import))
    }

    /// Says that requests will go on to this generation, which helps the policy with short ones.
    pub fn announce(&mut self, generation: Int) {
        self.announced = Some(generation);
    }

    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_to(&(&self.generation + generations), &mut |_, _| {})
    }

    pub fn advance_to(&mut self, target: &Int, observe: Observer<'_>) -> Result<()> {
        self.begin(target)?;
        let mut objection = None;
        while self.generation < *target {
            self.settings.limits.check()?;
            self.with_caches_as_reserve(|engine| engine.skip_repeats(target))?;
            let remaining = target - &self.generation;
            if remaining == 0 {
                break;
            }
            let facts = self.gather_facts(&remaining);
            let Some(plan) = self.policy.plan(&facts) else {
                return Err(objection.unwrap_or_else(|| self.store.out_of_room()));
            };
            let start = self.settings.limits.work();
            let ran = self.convert(&plan, &remaining).and_then(|()| self.run(plan, &remaining, start, observe));
            let outcome = self.outcome_of(ran, plan, start, &mut objection)?;
            self.policy.record(&outcome);
            observe(&self.generation, self.bytes());
        }
        Ok(())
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

    /// Checks a request, obeys a cap that has been lowered, and tells the policy.
    fn begin(&mut self, target: &Int) -> Result<()> {
        let algorithm = self.settings.algorithm;
        if *target < self.generation {
            return Err(Error::invalid(format!("cannot go back to generation {target} from {}", self.generation)));
        }
        if !target.is_writable() {
            return Err(Error::too_large(format!("a generation has at most {MAX_DIGITS} digits")));
        }
        if algorithm == Algorithm::Stream && !self.shape.is_life {
            return Err(Error::invalid(format!("the stream algorithm runs only B3/S23, not {}", self.metadata.rule)));
        }
        if self.store.budget().is_overdrawn() {
            self.drop_caches();
        }
        if *target > self.generation {
            self.drop_dated_comments();
            self.policy.begin(Request {
                algorithm,
                generations: (target - &self.generation).to_f64(),
                announced: self.announced.as_ref().filter(|&last| last >= target).map(|last| (last - target).to_f64()),
                queries: std::mem::take(self.queries.get_mut()),
                room_for_tiles: (self.store.budget().leasable() / Tiles::cost_per_tile(self.shape.planes())) as f64,
                may_layer: self.shape.is_life && self.grid.is_none(),
            });
        }
        Ok(())
    }

    /// Frees the cubes, and all of the store but the cells. Returns whether that gave anything back.
    fn drop_caches(&mut self) -> bool {
        let before = self.store.leased() + self.cubes.leased();
        self.cubes.clear();
        self.repeat = Repeat::default();
        self.settings.limits.count(costs::COLLECTED_ROW * self.store.node_count() as Work);
        self.store.collect(&mut self.field, Keep::Roots, 1);
        self.store.leased() + self.cubes.leased() < before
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
            may_cube: self.tiled_torus(remaining).is_none(),
            survey: None,
            opposed_share: None,
        };
        let Some(tree) = self.field.tree() else { return facts };
        if self.policy.wants_survey(facts.remaining) {
            facts.survey = Some(survey::survey(&self.store, tree, &self.kernel, self.shape.radius, self.grid.as_ref()));
        }
        if self.policy.wants_opposed_share(facts.remaining) {
            let streams = cubes::find_streams(&self.store, &self.kernel, self.recent_nodes());
            self.cubes.axis = streams.axis;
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

    /// Runs `work`, and again without the caches if memory runs out.
    fn with_caches_as_reserve<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        match work(self) {
            Err(error) if error.kind() == ErrorKind::Memory && self.drop_caches() => work(self),
            outcome => outcome,
        }
    }

    /// `start` is the count of work before the conversion.
    fn run(&mut self, plan: Plan, remaining: &Int, start: Work, observe: Observer<'_>) -> Result<Outcome, Setback> {
        match plan {
            Plan::Step(attempt) => {
                let attempt = self.clear_of_edges(attempt, remaining)?;
                Ok(self.step_tree(attempt, remaining, start, observe)?)
            }
            Plan::Tiles(slice) => Ok(self.with_caches_as_reserve(|engine| engine.step_tiles(slice, remaining, start))?),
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

    fn step_tree(&mut self, attempt: Attempt, remaining: &Int, start: Work, observe: Observer<'_>) -> Result<Outcome> {
        self.before_step = (self.store.node_count(), self.store.collections());
        let torus = self.tiled_torus(remaining);
        // Near an edge, a step may have been cut to less than a leaf.
        let on_cubes = attempt.recursion != Recursion::Squares && attempt.length.exponent >= self.kernel.leaf_level();
        if !on_cubes && attempt.length.exponent >= self.kernel.leaf_level() && self.cubes.leased() > self.store.room() {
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
            collections: 0,
            heartbeat: &mut |bytes| observe(&self.generation, bytes),
        };
        let stepped = match &mut self.field {
            Field::Tree(tree) if on_cubes => self.cubes.step(context, &self.kernel, tree),
            Field::Tree(tree) => self.squares.step(context, tree, torus.as_ref()),
            Field::Tiles(_) => unreachable!("the field was converted to a tree"),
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
        let squares_lack_room = !on_cubes && (collections > 1 || ending == Ending::NoRoom);
        if squares_lack_room {
            self.cubes.clear();
        }
        Ok(Outcome::Step { attempt, ending, work: self.work_since(start), collections })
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
    fn skip_repeats(&mut self, target: &Int) -> Result<()> {
        if self.field.is_empty() {
            self.generation = target.clone();
        }
        let Some(grid) = &self.grid else { return Ok(()) };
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
