//! One power-of-two step of a tree: pads it, runs the recursion, and makes room when that unwinds.

use std::ops::Range;

use super::helpers::Helpers;
use super::job::{BASE_LEVEL, Halt, Job, Step};
use super::recursion::{Worker, Workspace};
use super::{ships, tiling};
use crate::engine::costs;
use crate::engine::policy::{Attempt, Ending};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::limits::{Limits, MILLISECOND, Work};
use crate::platform::threads::Pool;
use crate::rule::{Grid, Shape};
use crate::store::{Id, Keep, Roots, Store};
use crate::tree::{Combine, Tree};

/// A step stays on the calling thread until it has done this much.
const WORK_ALONE: Work = MILLISECOND / 2;
/// A step unwinds after this much, to report progress.
const WORK_BETWEEN_REPORTS: Work = 200 * MILLISECOND;
/// A step that goes through this many collections is taken to be thrashing.
const MOST_COLLECTIONS: u32 = 32;
/// Batches overlap no more cache misses above the upper end, and are not worth making below the lower.
const LEAST_BATCH: usize = 8;
const MOST_BATCH: usize = 128;
/// The buffers of one thread, on all levels of a typical tree, for each square in a batch.
const BUFFER_BYTES_PER_SQUARE: usize = 16 << 10;

/// A pattern, and the two layers whose union it is.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Layers {
    pub whole: Tree,
    parts: [Tree; 2],
}

impl Layers {
    /// Steps sort the cells out, so any filing will do to start with.
    pub fn new(whole: Tree) -> Self {
        Self { whole, parts: [whole, Tree::EMPTY] }
    }
}

impl Roots for Layers {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        (&mut self.whole, &mut self.parts).visit_roots(visit);
    }
}

/// What a step needs from the engine.
pub(in crate::engine) struct Context<'a> {
    pub store: &'a mut Store,
    /// What must survive a collection besides the cells.
    pub kept: &'a mut dyn Roots,
    pub kernel: &'a Kernel,
    pub shape: &'a Shape,
    pub limits: &'a Limits,
    pub threads: usize,
    pub attempt: Attempt,
    /// Whether the step starts from an odd generation, under a rule that tells them apart.
    pub odd: bool,
    /// Called now and then, with the bytes in use.
    pub heartbeat: &'a mut dyn FnMut(usize),
}

impl<'a> Context<'a> {
    /// Runs `build` on some trees, making room as needed.
    fn build<R: Roots, T>(&mut self, trees: &mut R, build: impl Fn(&mut Store, &R) -> Result<T>) -> Result<T> {
        let before = self.store.additions();
        let built = self.store.with_room(&mut (trees, &mut *self.kept), |store, (trees, _)| build(store, trees));
        self.limits.count(costs::BUILT_NODE * (self.store.additions() - before));
        built
    }

    /// The exponent of how far the cells can get in this step.
    fn spread(&self) -> u32 {
        self.shape.spread(self.attempt.exponent)
    }

    fn job(&self, pause_at: Work) -> Job<'a> {
        let affordable = self.limits.budget.for_buffers() / BUFFER_BYTES_PER_SQUARE / self.threads;
        // The centre has a border of a quarter of the side.
        let step_depth = self.shape.spread(2);
        let base_generations = 1 << self.attempt.exponent.min(BASE_LEVEL - step_depth);
        let kernel_work = base_generations * self.kernel.block_work() * costs::BASE_GENERATION_TENTHS / 10;
        Job {
            kernel: self.kernel,
            limits: self.limits,
            step: Step { exponent: self.attempt.exponent, odd: self.odd },
            step_depth,
            batch: if self.attempt.frugal { 1 } else { affordable.clamp(LEAST_BATCH, MOST_BATCH) },
            base_work: costs::BASE_SQUARE + kernel_work,
            pause_at,
            halted: false.into(),
        }
    }
}

/// The same cells, in a square whose centre holds all of them after they have spread by 2^`spread`.
fn padded<const N: usize>(store: &mut Store, mut layers: [Tree; N], spread: u32) -> Result<[Tree; N]> {
    let level = layers.iter().map(|layer| layer.level).fold(spread + 1, u32::max).max(BASE_LEVEL) + 2;
    for layer in &mut layers {
        *layer = store.pad(*layer, level)?;
    }
    Ok(layers)
}

/// Steps trees. A step that does not end in [`Ending::Done`] leaves the cells as they were.
pub(in crate::engine) struct Squares {
    space: Workspace,
    helpers: Helpers<Workspace>,
    /// Whether the last step was long enough to share.
    was_long: bool,
    /// How many collections the last step took.
    pub collections: u32,
    /// The number of nodes when the last step began.
    first_new_node: usize,
}

impl Squares {
    pub fn new(kernel: &Kernel) -> Self {
        Self {
            space: Workspace::new(kernel),
            helpers: Helpers::new(),
            was_long: false,
            collections: 0,
            first_new_node: 0,
        }
    }

    /// With `torus`, the tree is one copy in a tiling. Otherwise nothing lies around it.
    pub fn step_tree(&mut self, context: &mut Context<'_>, tree: &mut Tree, torus: Option<&Grid>) -> Result<Ending> {
        let spread = context.spread();
        let mut square = context.build(tree, |store, &tree| match torus {
            Some(grid) => Ok([tiling::tiled(store, grid, tree, spread)?]),
            None => padded(store, [tree], spread),
        })?;
        let ending = self.solve(context, &mut square, tree)?;
        if ending == Ending::Done {
            *tree = context.build(&mut (square, &mut *tree), |store, &([result], _)| match torus {
                Some(grid) => tiling::untiled(store, grid, result),
                None => store.trim(result),
            })?;
        }
        Ok(ending)
    }

    pub fn step_layers(&mut self, context: &mut Context<'_>, layers: &mut Layers) -> Result<Ending> {
        let spread = context.spread();
        let mut square = context.build(layers, |store, layers| padded(store, layers.parts, spread))?;
        let ending = self.solve(context, &mut square, layers)?;
        if ending == Ending::Done {
            *layers = context.build(&mut (square, &mut *layers), |store, &([forward, backward], _)| {
                let whole = store.combine(Combine::Union, forward, backward)?;
                Ok(Layers { whole, parts: [store.trim(forward)?, store.trim(backward)?] })
            })?;
        }
        Ok(ending)
    }

    /// Replaces a square by its result, while `cells` survive.
    fn solve<const N: usize>(
        &mut self,
        context: &mut Context<'_>,
        square: &mut [Tree; N],
        cells: &mut dyn Roots,
    ) -> Result<Ending> {
        let limits = context.limits;
        let level = square[0].level;
        limits.count(costs::STEP);
        let start = limits.work();
        let give_up_at = start.saturating_add(context.attempt.quota);
        let most_threads = if context.attempt.frugal { 1 } else { context.threads };
        self.collections = 0;
        self.first_new_node = context.store.node_count();
        self.helpers.prepare(context.threads);
        loop {
            let is_short = most_threads > 1 && !self.was_long && limits.work() < start + WORK_ALONE;
            let threads = if is_short { 1 } else { most_threads };
            let pause_at = if is_short { start + WORK_ALONE } else { limits.work() + WORK_BETWEEN_REPORTS };
            let halt = match self.run(context, square, threads, pause_at.min(give_up_at)) {
                Ok(result) => {
                    self.was_long = limits.work() > start + WORK_ALONE;
                    *square = result.map(|root| Tree { root, level: level - 1 });
                    return Ok(Ending::Done);
                }
                Err(halt) => halt,
            };
            let in_flight = self.take_in_flight();
            (context.heartbeat)(context.store.bytes());
            limits.check()?;
            if limits.work() >= give_up_at {
                return Ok(Ending::OverQuota);
            }
            if halt == Halt::Full && !context.store.grow(threads)? {
                self.collections += 1;
                limits.count(costs::COLLECTED_ROW * (context.store.node_count() + context.store.leaf_count()) as Work);
                let roots = &mut ((&mut *square, &mut *cells), &mut *context.kept);
                let kept_flight = context.store.collect(roots, Keep::Results(&in_flight), threads);
                if !kept_flight || self.collections > MOST_COLLECTIONS {
                    return Ok(Ending::NoRoom);
                }
            }
        }
    }

    /// Runs the recursion until it finishes or halts.
    fn run<const N: usize>(
        &mut self,
        context: &mut Context<'_>,
        square: &[Tree; N],
        threads: usize,
        pause_at: Work,
    ) -> Result<[Id; N], Halt> {
        let pool = Pool::of(threads);
        let job = context.job(pause_at);
        let helpers = pool.is_parallel().then_some(&self.helpers);
        let worker = Worker::new(&job, context.store.open(pool.is_parallel()), &mut self.space, helpers);
        pool.run(|| worker.result(square[0].level, square.map(|layer| layer.root)))
    }

    /// The slots that unwinding passed. The outermost come first, since they took the most work.
    fn take_in_flight(&mut self) -> Vec<Id> {
        let mut slots = std::mem::take(&mut self.space.in_flight);
        for helper in self.helpers.all() {
            slots.append(&mut helper.in_flight);
        }
        slots.reverse();
        slots
    }

    /// The share of the last step's work that two layers would have saved.
    pub fn opposed_share(&self, store: &Store, kernel: &Kernel) -> f64 {
        ships::opposed_share(store, kernel, self.recent_nodes(store))
    }

    fn recent_nodes(&self, store: &Store) -> Range<usize> {
        let end = store.node_count();
        let start = if self.collections == 0 { self.first_new_node.min(end) } else { end / 2 };
        start..end
    }
}
