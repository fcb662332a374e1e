//! The tables of cubes in the course of one step, and how room is made in them and in the store.

use super::convert::Links;
use super::medium::Medium;
use super::recursion::{Job, Task};
use crate::engine::context::Context;
use crate::engine::costs;
use crate::engine::meter::{Unwind, Watch};
use crate::engine::policy::Obstacle;
use crate::engine::resume::{Resumable, StepError, run_to_end};
use crate::error::Result;
use crate::limits::{Budget, Work};
use crate::store::faces::{Face, Faces, OpenFaces, Spare};
use crate::store::{Full, Id, Keep, Roots, Store, retry_with_remedies, retry_with_room};
use crate::tree::{Combine, Tree};

/// The store's caches and spare rows are dropped for the faces if it has more than one part in this many of the budget.
const STORE_PARTS: usize = 4;
/// The faces leave at least one part in this many of the budget, for the tree and its links to grow in.
const HEADROOM_PARTS: usize = 16;
/// The trees of earlier steps are of little use to cubes. They are dropped when the store has this many bytes, and has
/// grown by this factor since they last were.
const LEAST_BYTES_TO_SHED: usize = 1 << 29;
const GROWTH_BEFORE_SHEDDING: usize = 4;

/// Two layers and their union, whose ids hold until the store's next collection.
#[derive(Clone, Copy)]
pub(super) struct LastLayers {
    pub layers: [Tree; 2],
    pub union: Tree,
    pub collections: u64,
}

pub(super) struct Tables {
    pub faces: Faces,
    pub links: Links,
    /// A slab that the end of a slice interrupted. It lasts until the faces are renumbered.
    pub paused: Option<Task>,
    /// How the last step ended.
    pub last_layers: Option<LastLayers>,
    /// How often the faces have been renumbered.
    pub renumberings: u64,
    /// The bytes of the store when it last held nothing but the cells.
    bytes_of_cells: usize,
}

impl Tables {
    pub fn new(budget: &Budget) -> Self {
        Self {
            faces: Faces::new(budget),
            links: Links::new(budget),
            paused: None,
            last_layers: None,
            renumberings: 0,
            bytes_of_cells: 0,
        }
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.faces.bytes() + self.links.leased()
    }
}

pub(super) struct Step<'a, 'engine> {
    pub tables: &'a mut Tables,
    pub context: &'a mut Context<'engine>,
    pub medium: Medium<'a>,
    /// The cells. Any collection of the store renumbers these trees.
    pub tree: &'a mut Tree,
    /// The same cells, padded, in one layer or two.
    pub layers: [Tree; 2],
    /// The cells as they were once they had been padded.
    pub start: Tree,
    has_shed_store: bool,
}

impl<'a, 'engine> Step<'a, 'engine> {
    pub fn new(
        tables: &'a mut Tables,
        context: &'a mut Context<'engine>,
        medium: Medium<'a>,
        tree: &'a mut Tree,
    ) -> Self {
        Self { tables, context, medium, tree, layers: [Tree::EMPTY; 2], start: Tree::EMPTY, has_shed_store: false }
    }

    /// The top faces of some `squares` of one level, which are taken from the layers.
    pub fn import(
        &mut self,
        level: u32,
        squares: impl Fn(&Store, [Tree; 2]) -> Vec<Id>,
    ) -> Result<Vec<Face>, StepError> {
        self.build_faces(&mut [], |step, []| {
            let store = &*step.context.store;
            let faces = &mut step.tables.faces.open().writer();
            step.tables.links.import(store, faces, step.medium, &squares(store, step.layers), level)
        })
    }

    /// Replaces the cells by the union of the layers that `assemble` makes of the squares of some `tops` of one level.
    pub fn export(
        &mut self,
        mut tops: Vec<Face>,
        level: u32,
        assemble: impl Fn(&mut Store, Vec<Id>) -> Result<[Tree; 2]>,
    ) -> Result<(), StepError> {
        let export = |(step, tops): &mut (&mut Self, &mut Vec<Face>)| {
            let Tables { faces, links, .. } = &mut *step.tables;
            let squares = links.export(step.context.store, faces.open(), step.medium, tops, level)?;
            let store = &mut *step.context.store;
            let layers @ [first, second] = assemble(store, squares)?;
            let before = store.additions();
            let union = if second.is_empty() { first } else { store.combine(Combine::Union, first, second)? };
            step.context.limits.count(costs::BUILT_NODE * (store.additions() - before));
            step.tables.last_layers = Some(LastLayers { layers, union, collections: store.collections() });
            Ok(union)
        };
        // First the store drops its garbage, and then the faces give up more and more.
        let remedies = [None, Some(Spare::UsefulMemos), Some(Spare::Nothing)];
        *self.tree = retry_with_remedies(&mut (&mut *self, &mut tops), export, remedies, |(step, tops), remedy| {
            if let Some(spare) = remedy {
                step.tables.faces.headroom = step.context.limits.budget.leasable() / 2;
                step.collect(*tops, spare);
            }
            step.shed_store();
            true
        })?;
        Ok(())
    }

    /// Runs `build`, which has to start again after a collection, until it has room.
    pub fn build_faces<T, const N: usize>(
        &mut self,
        roots: &mut [Face; N],
        build: impl Fn(&mut Self, [Face; N]) -> Result<T, Full>,
    ) -> Result<T, StepError> {
        let mut remedies = [Spare::UsefulMemos, Spare::Nothing].into_iter();
        let mut may_collect_early = true;
        retry_with_room(
            &mut (self, roots),
            |(step, roots)| build(step, **roots),
            |(step, roots), Full| {
                if !step.make_room_below_cap(*roots, &mut may_collect_early) {
                    step.collect(*roots, remedies.next().ok_or(Obstacle::NoRoom)?);
                }
                Ok(())
            },
        )
    }

    /// Runs a recursion, which can go on after it unwinds, until it is done.
    pub fn solve<R: Roots<Face>, T>(
        &mut self,
        recursion: &mut R,
        run: impl FnMut(&mut R, &Job<'_>, OpenFaces<'_>) -> Result<T, Unwind>,
    ) -> Result<T, StepError> {
        run_to_end(&mut Solving { step: self, recursion, run })
    }

    /// Grows the tables or collects early, whichever pays. It fails once the cap is reached.
    fn make_room_below_cap(&mut self, roots: &mut dyn Roots<Face>, may_collect_early: &mut bool) -> bool {
        self.grow() || (std::mem::take(may_collect_early) && self.collect_early(roots)) || self.grow_beyond_allowance()
    }

    /// Makes room for faces without losing any, if that can be done.
    fn grow(&mut self) -> bool {
        let leasable = self.context.limits.budget.leasable();
        if self.context.store.leased() > leasable / STORE_PARTS && !self.has_shed_store {
            self.shed_store();
        }
        let for_tree = self.context.store.leased() + self.tables.links.leased();
        self.tables.faces.headroom = for_tree.max(leasable / HEADROOM_PARTS);
        self.tables.faces.grow(self.context.threads)
    }

    fn grow_beyond_allowance(&mut self) -> bool {
        while self.tables.faces.is_held_back() {
            self.tables.faces.allow_more();
            if self.grow() {
                return true;
            }
        }
        false
    }

    /// Makes room by a collection that the cap does not force, unless more memory would pay.
    /// It is no sign that memory is short, so the policy does not hear of it.
    fn collect_early(&mut self, roots: &mut dyn Roots<Face>) -> bool {
        let rows = self.tables.faces.row_count();
        if !self.tables.faces.is_held_back() || !self.tables.faces.collect_early(roots, self.context.threads) {
            return false;
        }
        self.after_collection(rows);
        !self.tables.faces.is_crowded()
    }

    pub fn drop_old_trees(&mut self) {
        if self.context.store.bytes() > LEAST_BYTES_TO_SHED.max(GROWTH_BEFORE_SHEDDING * self.tables.bytes_of_cells) {
            self.shed_store();
        }
    }

    /// Frees all of the store but the cells.
    fn shed_store(&mut self) {
        let Context { store, kept, limits, .. } = &mut *self.context;
        limits.count(costs::COLLECTED_ROW * store.node_count() as Work);
        store.collect(&mut (([&mut *self.tree, &mut self.start], &mut self.layers), &mut **kept), Keep::Roots, 1);
        self.tables.links.forget();
        self.tables.bytes_of_cells = store.bytes();
        self.has_shed_store = true;
    }

    fn collect(&mut self, roots: &mut dyn Roots<Face>, spare: Spare) -> bool {
        self.context.collections += 1;
        let rows = self.tables.faces.row_count();
        let has_room = self.tables.faces.collect(roots, spare, self.context.threads);
        self.after_collection(rows);
        has_room
    }

    /// Counts a collection of this many rows, and forgets what names faces by their old numbers.
    fn after_collection(&mut self, rows: usize) {
        self.context.limits.count(costs::COLLECTED_ROW * rows as Work);
        self.tables.links.forget();
        self.tables.paused = None;
        self.tables.renumberings += 1;
    }
}

/// A recursion on cubes, with the step that it is part of.
struct Solving<'s, 'a, 'engine, R, Run> {
    step: &'s mut Step<'a, 'engine>,
    recursion: &'s mut R,
    run: Run,
}

impl<'engine, R: Roots<Face>, T, Run> Resumable<'engine> for Solving<'_, '_, 'engine, R, Run>
where
    Run: FnMut(&mut R, &Job<'_>, OpenFaces<'_>) -> Result<T, Unwind>,
{
    type Output = T;

    fn context(&mut self) -> &mut Context<'engine> {
        self.step.context
    }

    fn run(&mut self, pause_at: Work) -> Result<T, Unwind> {
        let watch = Watch::new(self.step.context.limits, pause_at);
        let job = Job { medium: self.step.medium, watch, renumberings: self.step.tables.renumberings };
        (self.run)(self.recursion, &job, self.step.tables.faces.open())
    }

    fn bytes(&self) -> usize {
        self.step.context.store.bytes() + self.step.tables.bytes()
    }

    fn make_room(&mut self) -> Result<bool> {
        let Self { step, recursion, .. } = self;
        Ok(step.make_room_below_cap(*recursion, &mut true) || step.collect(*recursion, Spare::UsefulMemos))
    }
}
