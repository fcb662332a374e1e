//! The tables of cubes in the course of one step, and how room is made in them and in the store.

use super::convert::Links;
use super::recursion::{Job, Task};
use crate::engine::context::{Context, MOST_COLLECTIONS};
use crate::engine::costs;
use crate::engine::meter::{Unwind, WORK_BETWEEN_REPORTS, Watch};
use crate::engine::policy::Ending;
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::CubeKernel;
use crate::limits::{Budget, Work};
use crate::store::faces::{Face, Faces, OpenFaces, Spare};
use crate::store::{Full, Id, Keep, Roots, Store};
use crate::tree::Tree;

/// The store's caches and spare rows are dropped for the faces if it has more than one part in this many of the budget.
const STORE_PARTS: usize = 4;
/// The faces leave at least one part in this many of the budget, for the tree and its links to grow in.
const HEADROOM_PARTS: usize = 16;

/// Why a step did not get to its end.
pub(super) enum Stop {
    Ended(Ending),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Tables {
    pub faces: Faces,
    pub links: Links,
    /// A slab that the end of a slice interrupted. It lasts until the faces are renumbered.
    pub paused: Option<Task>,
}

impl Tables {
    pub fn new(budget: &Budget) -> Self {
        Self { faces: Faces::new(budget), links: Links::new(budget), paused: None }
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.faces.bytes() + self.links.leased()
    }
}

pub(super) struct Step<'a, 'engine> {
    pub tables: &'a mut Tables,
    pub context: &'a mut Context<'engine>,
    pub kernel: &'a dyn CubeKernel,
    /// The cells. Any collection of the store renumbers these trees.
    pub tree: &'a mut Tree,
    /// The same cells, padded, in one layer or two.
    pub layers: [Tree; 2],
    has_shed_store: bool,
}

impl<'a, 'engine> Step<'a, 'engine> {
    pub fn new(
        tables: &'a mut Tables,
        context: &'a mut Context<'engine>,
        kernel: &'a dyn CubeKernel,
        tree: &'a mut Tree,
    ) -> Self {
        Self { tables, context, kernel, tree, layers: [Tree::EMPTY; 2], has_shed_store: false }
    }

    /// The top faces of some `squares` of one level, which are taken from the layers.
    pub fn import(&mut self, level: u32, squares: impl Fn(&Store, [Tree; 2]) -> Vec<Id>) -> Result<Vec<Face>, Stop> {
        self.build_faces(&mut [], |step, []| {
            let store = &*step.context.store;
            let faces = &mut step.tables.faces.open().writer();
            step.tables.links.import(store, faces, step.kernel, &squares(store, step.layers), level)
        })
    }

    /// Replaces the cells by what `assemble` makes of the squares of some `tops` of one level.
    pub fn export(
        &mut self,
        mut tops: Vec<Face>,
        level: u32,
        assemble: impl Fn(&mut Store, Vec<Id>) -> Result<Tree>,
    ) -> Result<(), Stop> {
        // First the store drops its garbage, and then the faces give up more and more.
        let mut remedies = [None, Some(Spare::UsefulMemos), Some(Spare::Nothing)].into_iter();
        loop {
            let Tables { faces, links, .. } = &mut *self.tables;
            let store = &mut *self.context.store;
            let squares = links.export(store, faces.open(), self.kernel, &tops, level);
            let error = match squares.and_then(|squares| assemble(store, squares)) {
                Ok(tree) => {
                    *self.tree = tree;
                    return Ok(());
                }
                Err(error) => error,
            };
            let Some(remedy) = remedies.next().filter(|_| error.kind() == ErrorKind::Memory) else {
                return Err(error.into());
            };
            if let Some(spare) = remedy {
                self.tables.faces.headroom = self.context.limits.budget.leasable() / 2;
                self.collect(&mut tops, spare);
            }
            self.shed_store();
        }
    }

    /// Runs `build`, which has to start again after a collection, until it has room.
    pub fn build_faces<T, const N: usize>(
        &mut self,
        roots: &mut [Face; N],
        build: impl Fn(&mut Self, [Face; N]) -> Result<T, Full>,
    ) -> Result<T, Stop> {
        let mut remedies = [Spare::UsefulMemos, Spare::Nothing].into_iter();
        loop {
            if let Ok(built) = build(self, *roots) {
                return Ok(built);
            }
            if !self.grow() {
                let spare = remedies.next().ok_or(Stop::Ended(Ending::NoRoom))?;
                self.collect(roots, spare);
            }
        }
    }

    /// Runs a recursion, which can go on after a halt, until it is done.
    pub fn solve<R: Roots<Face>, T>(
        &mut self,
        recursion: &mut R,
        run: impl Fn(&mut R, &Job<'_>, OpenFaces<'_>) -> Result<T, Unwind>,
    ) -> Result<T, Stop> {
        let limits = self.context.limits;
        let (give_up_at, slice_ends) = (self.context.give_up_at, self.context.turn.pause_at(limits.work()));
        loop {
            let pause_at = give_up_at.min(slice_ends).min(limits.work() + WORK_BETWEEN_REPORTS);
            let job = Job { kernel: self.kernel, watch: Watch::new(limits, pause_at) };
            let halt = match run(recursion, &job, self.tables.faces.open()) {
                Ok(done) => return Ok(done),
                Err(halt) => halt,
            };
            (self.context.heartbeat)(self.context.store.bytes() + self.tables.bytes());
            limits.check()?;
            if limits.work() >= give_up_at {
                return Err(Stop::Ended(Ending::OverQuota));
            }
            if halt == Unwind::Full && !self.grow() {
                let has_room = self.collect(recursion, Spare::UsefulMemos);
                if !has_room || self.context.collections > MOST_COLLECTIONS {
                    return Err(Stop::Ended(Ending::NoRoom));
                }
            }
            if limits.work() >= slice_ends {
                return Err(Stop::Ended(Ending::Interrupted));
            }
        }
    }

    /// Makes room for faces without losing any, if that can be done.
    fn grow(&mut self) -> bool {
        let leasable = self.context.limits.budget.leasable();
        if self.context.store.leased() > leasable / STORE_PARTS && !self.has_shed_store {
            self.shed_store();
        }
        let for_tree = self.context.store.leased() + self.tables.links.leased();
        self.tables.faces.headroom = for_tree.max(leasable / HEADROOM_PARTS);
        self.tables.faces.grow()
    }

    /// Frees all of the store but the cells.
    fn shed_store(&mut self) {
        let Context { store, kept, limits, .. } = &mut *self.context;
        limits.count(costs::COLLECTED_ROW * store.node_count() as Work);
        store.collect(&mut ((&mut *self.tree, &mut self.layers), &mut **kept), Keep::Roots, 1);
        self.tables.links.forget();
        self.has_shed_store = true;
    }

    fn collect(&mut self, roots: &mut dyn Roots<Face>, spare: Spare) -> bool {
        self.context.collections += 1;
        self.context.limits.count(costs::COLLECTED_ROW * self.tables.faces.row_count() as Work);
        self.tables.links.forget();
        self.tables.paused = None;
        self.tables.faces.collect(roots, spare)
    }
}
