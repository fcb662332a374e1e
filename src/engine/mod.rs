//! Holds a pattern's cells and caches, and answers questions and edits. `advance` moves it on in time.
//!
//! Between steps, and after any failure, the cells are those of [`Engine::generation`].

mod advance;
mod backoff;
mod context;
mod costs;
mod cubes;
mod dense;
mod execute;
mod field;
mod fingerprint;
mod lattice;
mod length;
mod meter;
mod pause;
mod policy;
mod record;
mod repeat;
mod resume;
mod small;
mod squares;
mod survey;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cubes::{Axis, Cubes};
use dense::Novelty;
pub(crate) use dense::Sandbox;
use field::Field;
use fingerprint::Fingerprints;
use lattice::Lattice;
use pause::Pause;
pub use policy::Algorithm;
use policy::{Policy, RuleCosts};
pub(crate) use record::{Histories, Loop, Recorder, Recording};
use repeat::Repeat;
pub(crate) use small::{Activity, STRIDE, SmallTiles};
use squares::Squares;

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::{CubeKernel, Kernel};
use crate::limits::{Budget, JobLimits, Work};
use crate::number::Int;
use crate::rule::{Grid, Shape};
use crate::store::{Keep, Store, retry_with_remedies};
use crate::tree::{LooseTiles, Metadata, Snapshot, Tree, Window};

/// Told the generation reached and the bytes in use.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&Int, usize);

/// How an engine may work.
#[derive(Clone)]
pub(crate) struct Settings {
    pub algorithm: Algorithm,
    pub threads: usize,
    pub limits: JobLimits,
}

/// What the policy has learnt from one kind of request, while the engine serves another.
#[derive(Default)]
pub(crate) struct Habits {
    policy: Option<Box<Policy>>,
    axes: Vec<Axis>,
}

pub(crate) struct Engine {
    /// Its budget must stay the one that the engine was made with.
    pub settings: Settings,
    /// Its generation is the one that the engine started at.
    metadata: Arc<Metadata>,
    /// Whether the cells are still those that the comments came with.
    has_first_cells: bool,
    generation: Int,
    shape: Shape,
    /// Unless its edges make no difference.
    grid: Option<Grid>,
    kernel: Kernel,
    cube_kernel: Option<Box<dyn CubeKernel>>,
    store: Store,
    field: Field,
    policy: Policy,
    cubes: Cubes,
    squares: Squares,
    lattice: Lattice,
    /// The store's rows when the last step began, and its count of collections then.
    before_step: (usize, u64),
    novelty: Novelty,
    repeat: Repeat,
    /// Once one has been asked for.
    fingerprints: Option<Box<Fingerprints>>,
    /// The questions about all the cells since the last request.
    queries: AtomicU32,
    /// A generation that the caller has said it will go on to.
    announced: Option<Int>,
    pause: Option<Pause>,
    #[cfg(test)]
    generations_as_lattice: f64,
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
        let shape = metadata.rule.shape();
        let square_exponent = squares::base_exponent(&shape).unwrap_or(0);
        let cube_kernel = kernel.for_cubes();
        let cube_exponent = cube_kernel.as_deref().map_or(square_exponent, CubeKernel::leaf_level);
        let favours_cubes = cube_kernel.is_some() && kernel.cellwise.is_some();
        let rule_costs = RuleCosts { tile_work: kernel.block_work(), square_exponent, cube_exponent, favours_cubes };
        Ok(Self {
            cubes: Cubes::new(budget),
            lattice: Lattice::new(budget),
            before_step: (0, 0),
            settings,
            generation: metadata.generation.clone(),
            shape,
            grid: metadata.rule.grid.filter(|_| !metadata.rule.ignores_edges()),
            metadata,
            has_first_cells: true,
            store,
            field: Field::Tree(tree),
            policy: Policy::new(rule_costs),
            squares: Squares::new(&kernel),
            novelty: Novelty::default(),
            repeat: Repeat::default(),
            fingerprints: None,
            queries: 0.into(),
            announced: None,
            pause: None,
            #[cfg(test)]
            generations_as_lattice: 0.0,
            kernel,
            cube_kernel,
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
        self.population_with(Store::population)
    }

    /// The same for a caller that has a quicker way to count a tree in the engine's store.
    pub fn population_with(&self, count: impl FnOnce(&Store, Tree) -> Int) -> Int {
        self.queries.fetch_add(1, Relaxed);
        match self.field.tree() {
            Some(tree) => count(&self.store, tree),
            None => self.field.population(&self.store, &self.kernel),
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.field.bounds(&self.store)
    }

    /// A hash that is the same for the same cells: anywhere on the plane, or at the same place on a bounded grid.
    pub fn fingerprint(&mut self) -> Result<u64> {
        self.dropping_caches_if_needed(|engine| {
            let (limits, may_move) = (&engine.settings.limits, !engine.metadata.rule.is_bounded());
            let fingerprints = engine.fingerprints.get_or_insert_with(|| Fingerprints::new(&limits.budget).into());
            let fingerprint = fingerprints.of(&engine.field, &engine.store, may_move);
            limits.count(std::mem::take(&mut fingerprints.work));
            fingerprint
        })
    }

    /// At least the cells within `area`, or all of them.
    pub fn window(&self, area: Option<&Rect>) -> Result<Window<'_>> {
        let (store, tree) = self.field.window(&self.store, area)?;
        Ok(Window { store, tree, metadata: &self.metadata, generation: &self.generation })
    }

    /// The same with no copy, if the cells are in tiles.
    pub fn loose_tiles(&self, area: &Rect) -> Option<LooseTiles<'_>> {
        Some(self.field.tiles()?.loose(area, &self.kernel))
    }

    fn current_metadata(&self) -> Metadata {
        Metadata { generation: self.generation.clone(), ..Metadata::clone(&self.metadata) }
    }

    /// Called before the cells change.
    pub fn date_comments(&mut self) {
        if std::mem::take(&mut self.has_first_cells) && !self.metadata.comments.is_empty() {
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
        self.lattice.clear();
        let mut tree = self.field.make_tree(&mut self.store, &mut self.repeat)?;
        self.store.collect(&mut tree, Keep::Roots, 1);
        let metadata = self.current_metadata();
        Snapshot::new(self.store, tree, metadata)
    }

    pub fn set(&mut self, cell: &Point, state: u8) -> Result<()> {
        self.repeat = Repeat::default();
        self.date_comments();
        self.dropping_caches_if_needed(|engine| engine.field.set(&mut engine.store, &mut engine.repeat, cell, state))
    }

    /// Replaces all the cells of a rectangle with those of `patch`, which lie within it.
    pub fn replace(&mut self, area: &Rect, patch: &Snapshot) -> Result<()> {
        self.repeat = Repeat::default();
        self.date_comments();
        self.dropping_caches_if_needed(|engine| {
            engine.field.replace(&mut engine.store, &mut engine.repeat, area, patch)
        })
    }

    /// Goes to other cells under the same rule, and keeps the caches. The old cells make room first, so a failure
    /// leaves none.
    pub fn restart(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.field = Field::Tree(Tree::EMPTY);
        self.generation = snapshot.generation().clone();
        self.take_cells(snapshot)
    }

    /// Like [`restart`](Self::restart), but takes the comments too, and on failure nothing is changed.
    pub fn become_pattern(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.take_cells(snapshot)?;
        self.generation = snapshot.generation().clone();
        self.metadata = Arc::clone(&snapshot.metadata);
        self.has_first_cells = true;
        Ok(())
    }

    fn take_cells(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.repeat = Repeat::default();
        self.pause = None;
        let import = |store: &mut Store, _| store.import(&snapshot.store, snapshot.tree);
        self.dropping_caches_if_needed(|engine| engine.field.change(&mut engine.store, &mut engine.repeat, import))
    }

    /// Exchanges what the policy has learnt for what it learnt elsewhere, which at first is nothing.
    pub fn swap_habits(&mut self, habits: &mut Habits) {
        std::mem::swap(&mut self.cubes.axes, &mut habits.axes);
        let other = habits.policy.get_or_insert_with(|| self.policy.fresh().into());
        std::mem::swap(&mut self.policy, other);
    }

    pub fn is_in_tiles(&self) -> bool {
        self.field.tiles().is_some()
    }

    /// Says that requests will go on to this generation, which helps the policy with short ones.
    pub fn announce(&mut self, generation: Int) {
        self.announced = Some(generation);
    }

    /// Runs `work`, and again without the caches if memory runs out.
    fn dropping_caches_if_needed<T>(&mut self, work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        retry_with_remedies(self, work, [()], |engine, ()| engine.drop_caches())
    }

    fn leased(&self) -> usize {
        self.store.leased() + self.cubes.leased() + self.lattice.leased()
    }

    /// Frees the cubes, the lattice, and all of the store but the cells. Returns whether that gave anything back.
    pub fn drop_caches(&mut self) -> bool {
        let before = self.leased();
        self.cubes.clear();
        self.lattice.clear();
        self.repeat = Repeat::default();
        self.fingerprints = None;
        self.settings.limits.count(costs::COLLECTED_ROW * self.store.node_count() as Work);
        self.store.collect(&mut self.field, Keep::Roots, 1);
        self.leased() < before
    }
}

#[cfg(test)]
impl Engine {
    /// The counted work that threads on cubes would have done side by side, if each had a core.
    pub fn overlapped_work(&self) -> Work {
        self.cubes.overlapped_work()
    }

    pub fn generations_as_lattice(&self) -> f64 {
        self.generations_as_lattice
    }
}

#[cfg(test)]
mod tests;
