//! One step of a tree on cubes: as one slab or as a grid, in one layer or in two.

use super::convert::Unshear;
use super::lanes::Axis;
use super::layers::{Layered, Layering};
use super::medium::{Medium, MetacellKernel};
use super::paging::with_pages_ahead;
use super::pipeline::Pipeline;
use super::places::Place;
use super::recursion::{Task, Worker};
use super::sharing::{Grid, Sharing, squares_of};
use super::ships::backward_ships;
use super::tables::{Step, Tables};
use crate::engine::context::Context;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::policy::{Obstacle, Recursion};
use crate::engine::record::Recorder;
use crate::engine::resume::StepError;
use crate::error::Result;
use crate::kernel::CubeKernel;
use crate::limits::Budget;
use crate::platform::threads::Pool;
use crate::store::Store;
use crate::store::faces::Face;
use crate::tree::{Combine, Tree};

/// Steps trees. A step that fails leaves the cells as they were.
pub(in crate::engine) struct Cubes {
    budget: Budget,
    tables: Tables,
    sharing: Sharing,
    /// The axes along which a second layer flies, in the order in which streams were found on them.
    pub axes: Vec<Axis>,
}

impl Cubes {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), tables: Tables::new(budget), sharing: Sharing::default(), axes: Vec::new() }
    }

    /// An axis stays for as long as steps are in layers, since memos hold ships that were filed by it.
    pub fn add_axes(&mut self, axes: &[Axis]) {
        for axis in axes {
            if !self.axes.contains(axis) {
                self.axes.push(*axis);
            }
        }
    }

    #[cfg(test)]
    pub fn overlapped_work(&self) -> crate::limits::Work {
        self.sharing.overlapped
    }

    /// Gives all memory back.
    pub fn clear(&mut self) {
        let renumberings = self.tables.renumberings + 1;
        self.tables = Tables::new(&self.budget);
        self.tables.renumberings = renumberings;
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.tables.bytes()
    }

    /// What it counts for against the budget.
    pub fn leased(&self) -> usize {
        self.tables.faces.leased() + self.tables.links.leased()
    }

    /// Nothing lies around the tree, and the length is a whole number of the kernel's leaves.
    pub fn step(
        &mut self,
        context: &mut Context<'_>,
        kernel: &dyn CubeKernel,
        tree: &mut Tree,
        recorder: Option<&mut Recorder<'_>>,
    ) -> Result<(), StepError> {
        self.step_then(context, Medium::Cells(kernel), tree, |step, axes| match recorder {
            Some(recorder) => step.record(kernel, axes, recorder),
            None => Ok(()),
        })
    }

    /// The same for a tree of metacells, by a length in ticks. The tables must never have held another medium.
    pub fn step_metacells(
        &mut self,
        context: &mut Context<'_>,
        kernel: &dyn MetacellKernel,
        tree: &mut Tree,
    ) -> Result<(), StepError> {
        self.step_then(context, Medium::Metacells(kernel), tree, |_, _| Ok(()))
    }

    fn step_then(
        &mut self,
        context: &mut Context<'_>,
        medium: Medium<'_>,
        tree: &mut Tree,
        finish: impl FnOnce(&mut Step<'_, '_>, &[Axis]) -> Result<(), StepError>,
    ) -> Result<(), StepError> {
        let Context { limits, attempt, .. } = *context;
        limits.count(costs::STEP);
        let start = limits.work();
        if attempt.recursion != Recursion::Layers {
            self.axes.clear();
        }
        let mut step = Step::new(&mut self.tables, context, medium, tree);
        let stepped = step.run(&self.axes, &mut self.sharing).and_then(|()| finish(&mut step, &self.axes));
        limits.count(std::mem::take(&mut self.tables.links.work));
        self.sharing.note_step(attempt.length, limits.work() - start, stepped.is_ok());
        stepped
    }
}

impl Step<'_, '_> {
    fn length(&self) -> Length {
        self.context.attempt.length
    }

    /// The level of a square whose centre holds the cells, with room to the east and south for
    /// their spread and for the shear.
    fn padded_level(&self) -> u32 {
        let spread = self.length().span() + self.medium.radius().next_power_of_two().ilog2();
        self.tree.level.max(spread + 2) + 1
    }

    /// Makes the padded tree the only layer.
    pub fn pad(&mut self) -> Result<(), StepError> {
        let level = self.padded_level();
        self.layers = [self.context.build(self.tree, |store, &tree| store.pad(tree, level))?, Tree::EMPTY];
        Ok(())
    }

    /// Makes the ships that fly backward along some axes the second layer, and all else the first.
    pub fn pad_in_layers(&mut self, axes: &[Axis]) -> Result<(), StepError> {
        let Context { kernel, limits, .. } = *self.context;
        let level = self.padded_level();
        let last = self.tables.last_layers;
        self.layers = self.context.build(self.tree, |store, &tree| {
            // The union of two streams is new at each step, where each layer alone has mostly been filed before.
            let last = last.filter(|last| last.collections == store.collections() && last.union == tree);
            let [first, second] = last.map_or([tree, Tree::EMPTY], |last| last.layers);
            let newly_backward = backward_ships(store, first, axes, last.is_some(), kernel, limits)?;
            let rest = store.combine(Combine::Outside, first, newly_backward)?;
            let backward = store.combine(Combine::Union, second, newly_backward)?;
            Ok([store.pad(rest, level)?, store.pad(backward, level)?])
        })?;
        Ok(())
    }

    fn run(&mut self, axes: &[Axis], sharing: &mut Sharing) -> Result<(), StepError> {
        let Context { threads, attempt, turn, .. } = *self.context;
        let is_layered = attempt.recursion == Recursion::Layers;
        self.drop_old_trees();
        if is_layered { self.pad_in_layers(axes) } else { self.pad() }?;
        self.start = *self.tree;
        // A grid would have to start again in each slice.
        let threads = if turn.is_sliced() { 1 } else { threads };
        if let Some(grid) = sharing.grid(self.context.store, self.layers, self.length(), threads) {
            let pipeline = self.as_grid(grid, axes)?;
            sharing.note_grid(grid, &pipeline.tally);
            if pipeline.is_finished() {
                return self.export_grid(&pipeline, grid.level);
            }
        }
        if is_layered { self.as_layered_slab(axes) } else { self.as_slab() }
    }

    /// Adds the step that has been taken to the tape, or else undoes it.
    fn record(&mut self, kernel: &dyn CubeKernel, axes: &[Axis], recorder: &mut Recorder<'_>) -> Result<(), StepError> {
        let layering = Layering { kernel: self.context.kernel, axes };
        let history = self.history(kernel, layering, recorder).inspect_err(|_| *self.tree = self.start)?;
        recorder.recording.tape.add_step(history, self.length().exponent);
        Ok(())
    }

    pub fn as_slab(&mut self) -> Result<(), StepError> {
        let level = self.layers[0].level;
        let threads = self.context.threads;
        let tops = self.import(level, |_, [padded, _]| vec![padded.root])?;
        let fresh = Task::new([tops[0], Face::EMPTY, Face::EMPTY], level, self.length());
        let mut task = self.tables.paused.take().filter(|paused| paused.is_like(&fresh)).unwrap_or(fresh);
        let solved = self.solve(&mut task, |task, job, faces| {
            with_pages_ahead(threads, faces, |look_ahead| Worker::new(job, faces.writer(), look_ahead).work_on(task))
        });
        if let Err(StepError::Blocked(Obstacle::Interrupted, _)) = solved {
            self.tables.paused = Some(task);
            return solved;
        }
        solved?;
        self.export_bottoms([task.faces[0], Face::EMPTY], level)
    }

    pub fn as_layered_slab(&mut self, axes: &[Axis]) -> Result<(), StepError> {
        let Context { kernel, threads, .. } = *self.context;
        let level = self.layers[0].level;
        let mut tops = self.import(level, |_, [first, second]| vec![first.root, second.root])?;
        let length = self.length();
        let [first, second] = self.solve(&mut tops, |tops, job, faces| {
            let layers = [tops[0], tops[1]].map(|top| [top, Face::EMPTY, Face::EMPTY]);
            with_pages_ahead(threads, faces, |look_ahead| {
                let worker = &mut Worker::new(job, faces.writer(), look_ahead);
                Layered::new(worker, Layering { kernel, axes }).solve(layers, level, length)
            })
        })?;
        self.export_bottoms([first[0], second[0]], level)
    }

    /// Replaces the cells by the union of what came out of the bottom of two layers.
    fn export_bottoms(&mut self, mut bottoms: [Face; 2], level: u32) -> Result<(), StepError> {
        let length = self.length();
        let radius = self.medium.radius();
        let moved = self.build_faces(&mut bottoms, |step, bottoms| {
            let faces = &mut step.tables.faces.open().writer();
            let mut unshear = Unshear { faces, length, radius, work: &mut step.tables.links.work };
            bottoms
                .into_iter()
                .map(|bottom| unshear.window([bottom, Face::EMPTY, Face::EMPTY, Face::EMPTY], level))
                .collect()
        })?;
        self.export(moved, level, |store, roots| {
            let first = store.trim(Tree { root: roots[0], level })?;
            let second = store.trim(Tree { root: roots[1], level })?;
            Ok([first, second])
        })
    }

    /// How many places of a grid of this level lie before the tree's centre, along either axis.
    fn places_before_centre(&self, grid_level: u32) -> i64 {
        1 << (self.layers[0].level - grid_level - 1)
    }

    /// Runs a grid of cubes until it has finished, or is seen not to be worth it.
    pub fn as_grid(&mut self, grid: Grid, axes: &[Axis]) -> Result<Pipeline, StepError> {
        let Grid { level, threads, .. } = grid;
        let ids = |store: &Store, layers| squares_of(store, layers, level).map(|(_, _, id)| id).collect();
        let tops = self.import(level, ids)?;
        let half = self.places_before_centre(level);
        let place = |((layer, (x, y), _), top)| Place::with_top((x + half, y + half), layer, top);
        let places = squares_of(self.context.store, self.layers, level).zip(tops).map(place).collect();
        let mut pipeline = Pipeline::new(places, grid, self.length());
        let layering = Layering { kernel: self.context.kernel, axes };
        self.solve(&mut pipeline, |pipeline, job, faces| {
            let pool = Pool::of(threads);
            if !pool.is_parallel() {
                return Ok(());
            }
            pool.run(|| with_pages_ahead(threads, faces, |look_ahead| pipeline.run(job, faces, layering, look_ahead)))
        })?;
        Ok(pipeline)
    }

    pub fn export_grid(&mut self, pipeline: &Pipeline, level: u32) -> Result<(), StepError> {
        let half = self.places_before_centre(level);
        let layers = [0, 1].map(|layer| pipeline.bottoms(layer, self.medium.radius()));
        self.export(layers.iter().flatten().map(|&(_, bottom)| bottom).collect(), level, |store, squares| {
            let mut squares = squares.into_iter();
            let [first, second] = layers.each_ref().map(|bottoms| {
                let centred = bottoms.iter().map(|&((x, y), _)| (x - half, y - half));
                store.assemble(centred.zip(squares.by_ref()).collect(), level)
            });
            Ok([first?, second?])
        })
    }
}
