//! One step of a tree on squares: pads it, runs the recursion, and makes room when that unwinds.

use super::helpers::Helpers;
use super::job::{BASE_LEVEL, Job};
use super::recursion::{Worker, Workspace};
use super::{record, tiling};
use crate::engine::context::Context;
use crate::engine::costs;
use crate::engine::meter::{Unwind, Watch};
use crate::engine::record::{Halt, Numbering, Recorder};
use crate::engine::resume::{Resumable, StepError, run_to_end};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::limits::{MILLISECOND, Work};
use crate::platform::threads::Pool;
use crate::rule::{Grid, Shape};
use crate::store::{Id, Keep, Store};
use crate::tree::Tree;

/// A step stays on the calling thread until it has done this much.
const WORK_ALONE: Work = MILLISECOND / 2;
/// Batches overlap no more cache misses above the upper end, and are not worth making below the lower.
const LEAST_BATCH: usize = 8;
const MOST_BATCH: usize = 128;
/// The buffers of one thread, on all levels of a typical tree, for each square in a batch.
const BUFFER_BYTES_PER_SQUARE: usize = 16 << 10;
const TYPICAL_LEVELS: u32 = 32;
/// A square's centre has a border of one part in 2^this of its side.
const BORDER_LEVELS: u32 = 2;

/// The smallest squares take 2^this generations at once. `None` if they cannot run the rule: they must take two, for
/// a background that flips, and they do not know where they lie.
pub(in crate::engine) fn base_exponent(shape: &Shape) -> Option<u32> {
    BASE_LEVEL.checked_sub(shape.spread(BORDER_LEVELS)).filter(|&exponent| exponent > 0 && !shape.is_checkered)
}

/// How many squares go through the stages together, in a step of a square of this level.
fn batch(context: &Context<'_>, level: u32) -> usize {
    let affordable = context.limits.budget.for_buffers() / BUFFER_BYTES_PER_SQUARE / context.threads;
    if context.attempt.low_memory {
        1
    } else if context.store.recursion_bytes() > 0 {
        (affordable / (level / TYPICAL_LEVELS).max(1) as usize).clamp(1, MOST_BATCH)
    } else {
        affordable.clamp(LEAST_BATCH, MOST_BATCH)
    }
}

fn job<'a>(context: &Context<'a>, level: u32, pause_at: Work) -> Job<'a> {
    let step_depth = context.shape.spread(BORDER_LEVELS);
    let base_generations = (context.attempt.length.to_f64() as u32).min(1 << (BASE_LEVEL - step_depth));
    let kernel_work = Work::from(base_generations) * context.kernel.block_work() * costs::BASE_GENERATION_TENTHS / 10;
    Job {
        kernel: context.kernel,
        watch: Watch::new(context.limits, pause_at),
        length: context.attempt.length,
        parity: context.parity,
        step_depth,
        batch: batch(context, level),
        base_generations,
        base_work: costs::BASE_SQUARE + kernel_work,
    }
}

/// The same cells, in a square whose centre holds all of them after they have spread by 2^`spread`.
fn padded(store: &mut Store, tree: Tree, spread: u32) -> Result<Tree> {
    store.pad(tree, tree.level.max(spread + 1).max(BASE_LEVEL) + 2)
}

/// Steps trees. A step that fails leaves the cells as they were.
pub(in crate::engine) struct Squares {
    space: Workspace,
    helpers: Helpers<Workspace>,
    /// Whether the last step was long enough to share.
    was_long: bool,
}

impl Squares {
    pub fn new(kernel: &Kernel) -> Self {
        Self { space: Workspace::new(kernel), helpers: Helpers::new(), was_long: false }
    }

    /// With `torus`, the tree is one copy in a tiling. Otherwise nothing lies around it.
    pub fn step(
        &mut self,
        context: &mut Context<'_>,
        tree: &mut Tree,
        torus: Option<&Grid>,
        mut recorder: Option<&mut Recorder<'_>>,
    ) -> Result<(), StepError> {
        let spread = context.spread();
        let square = context.build(tree, |store, &tree| match torus {
            Some(grid) => tiling::tiled(store, grid, tree, spread),
            None => padded(store, tree, spread),
        })?;
        context.limits.count(costs::STEP);
        self.helpers.prepare(context.threads);
        let start = context.limits.work();
        let mut jump = Jump {
            squares: self,
            context,
            square,
            cells: tree,
            recorder: recorder.as_deref_mut(),
            start,
            threads: 1,
            in_flight: Vec::new(),
        };
        let (root, history) = run_to_end(&mut jump)??;
        let result = Tree { root, level: square.level - 1 };
        self.was_long = context.limits.work() > start + WORK_ALONE;
        *tree = context.build(&mut (result, &mut *tree), |store, &(result, _)| match torus {
            Some(grid) => tiling::untiled(store, grid, result),
            None => store.trim(result),
        })?;
        if let Some((recorder, history)) = recorder.zip(history) {
            recorder.recording.tape.add_step(history, context.attempt.length.exponent);
        }
        Ok(())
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
}

/// The search for one square's result.
struct Jump<'a, 'engine, 'watch> {
    squares: &'a mut Squares,
    context: &'a mut Context<'engine>,
    square: Tree,
    /// They must survive any collection.
    cells: &'a mut Tree,
    recorder: Option<&'a mut Recorder<'watch>>,
    /// The count of work when it began.
    start: Work,
    /// What the last run used, and what it left unfinished.
    threads: usize,
    in_flight: Vec<Id>,
}

impl<'engine> Resumable<'engine> for Jump<'_, 'engine, '_> {
    /// The result, and the region's history if that is recorded.
    type Output = Result<(Id, Option<Id>), StepError>;

    fn context(&mut self) -> &mut Context<'engine> {
        self.context
    }

    fn run(&mut self, mut pause_at: Work) -> Result<Self::Output, Unwind> {
        let Self { squares, context, square, recorder, .. } = self;
        self.threads = if context.attempt.low_memory { 1 } else { context.threads };
        if self.threads > 1 && !squares.was_long && context.limits.work() < self.start + WORK_ALONE {
            self.threads = 1;
            pause_at = pause_at.min(self.start + WORK_ALONE);
        }
        let pool = Pool::of(self.threads);
        let job = job(context, square.level, pause_at);
        let helpers = pool.is_parallel().then_some(&squares.helpers);
        let numbering = Numbering::Squares(context.store.collections());
        let mut worker = Worker::new(&job, context.store.open(pool.is_parallel()), &mut squares.space, helpers);
        let outcome = pool.run(|| {
            let history = recorder.as_deref_mut().map(|recorder| {
                let name = recorder.name_for(numbering);
                record::history(&job, &mut worker, *square, recorder.histories, name)
            });
            let history = history.transpose()?;
            Ok((worker.result(square.level, square.root)?, history))
        });
        self.in_flight = squares.take_in_flight();
        Halt::sorted(outcome)
    }

    fn bytes(&self) -> usize {
        self.context.store.bytes()
    }

    fn make_room(&mut self) -> Result<bool> {
        let Context { store, kept, limits, collections, .. } = &mut *self.context;
        if store.grow(self.threads)? {
            return Ok(true);
        }
        limits.count(costs::COLLECTED_ROW * (store.node_count() + store.leaf_count()) as Work);
        let roots = &mut ((&mut self.square, &mut *self.cells), &mut **kept);
        if store.is_held_back() {
            // That is no sign that memory is short, so the policy does not hear of it.
            return store.make_room_early(roots, &self.in_flight, self.threads).map(|()| true);
        }
        *collections += 1;
        Ok(store.collect(roots, Keep::Results(&self.in_flight), self.threads))
    }
}
