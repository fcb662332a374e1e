//! One power-of-two step of a tree on cubes: converts it, solves it, and makes room on the way.

use super::convert::{Links, Unshear};
use super::recursion::{Job, Task, Worker};
use super::sharing::Sharing;
use super::wavefront::{Progress, Wavefront};
use crate::engine::context::{Context, MOST_COLLECTIONS};
use crate::engine::costs;
use crate::engine::meter::{Halt, WORK_BETWEEN_REPORTS, Watch};
use crate::engine::policy::Ending;
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::CubeKernel;
use crate::limits::{Budget, MILLISECOND, Work};
use crate::platform::threads::Pool;
use crate::store::faces::{Face, Faces, OpenFaces, Spare};
use crate::store::{Full, Id, Keep, Roots, Store};
use crate::tree::Tree;

/// The store's spare rows and caches are dropped for the faces if it has more than one part in this many of the budget.
const STORE_PARTS: usize = 4;
/// The faces leave at least one part in this many of the budget, for the tree and its links to grow in.
const HEADROOM_PARTS: usize = 16;
/// A thread that works alone looks this often for memory that another could have ready.
const WORK_BETWEEN_LOOKS_AHEAD: Work = MILLISECOND / 4;
/// Smaller tables take no time to get from the system.
const LEAST_BYTES_FETCHED_AHEAD: usize = 2 << 20;

/// Why a step did not get to its end.
enum Stop {
    Ended(Ending),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Roots<Face> for () {
    fn visit_roots(&mut self, _: &mut dyn FnMut(&mut Face)) {}
}

/// Steps trees. A step that does not end in [`Ending::Done`] leaves the cells as they were.
pub(in crate::engine) struct Cubes {
    budget: Budget,
    faces: Faces,
    links: Links,
    sharing: Sharing,
}

impl Cubes {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            faces: Faces::new(budget),
            links: Links::new(budget),
            sharing: Sharing::default(),
        }
    }

    /// Gives all memory back.
    pub fn clear(&mut self) {
        *self = Self::new(&self.budget);
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.faces.bytes() + self.links.leased()
    }

    /// What it counts for against the budget.
    pub fn leased(&self) -> usize {
        self.faces.leased() + self.links.leased()
    }

    /// Nothing lies around the tree, and the step is at least as long as a tree's leaf is wide.
    pub fn step(&mut self, context: &mut Context<'_>, kernel: &dyn CubeKernel, tree: &mut Tree) -> Result<Ending> {
        let limits = context.limits;
        limits.count(costs::STEP);
        let start = limits.work();
        let give_up_at = start.saturating_add(context.attempt.quota);
        let mut step = Step { cubes: self, context, kernel, tree, give_up_at, has_shed_store: false };
        let ending = match step.run() {
            Ok(()) => Ok(Ending::Done),
            Err(Stop::Ended(ending)) => Ok(ending),
            Err(Stop::Failed(error)) => Err(error),
        };
        limits.count(std::mem::take(&mut self.links.work));
        self.sharing.note_step(context.attempt.exponent, limits.work() - start, matches!(ending, Ok(Ending::Done)));
        ending
    }
}

struct Step<'a, 'engine> {
    cubes: &'a mut Cubes,
    context: &'a mut Context<'engine>,
    kernel: &'a dyn CubeKernel,
    /// The cells. Any collection of the store may renumber them.
    tree: &'a mut Tree,
    give_up_at: Work,
    has_shed_store: bool,
}

impl Step<'_, '_> {
    fn exponent(&self) -> u32 {
        self.context.attempt.exponent
    }

    fn run(&mut self) -> Result<(), Stop> {
        // The cells lie in the centre, with room to the east and south for their spread and the shear.
        let spread = self.exponent() + self.kernel.radius().next_power_of_two().ilog2();
        let level = self.tree.level.max(spread + 2) + 1;
        let most_places = Wavefront::places_within(self.cubes.budget.for_buffers());
        let padded = self.padded(level)?;
        let Context { store, threads, limits, .. } = &*self.context;
        if let Some(grid_level) = self.cubes.sharing.level(store, padded, self.exponent(), *threads, most_places) {
            let limits = *limits;
            let start = limits.work();
            if self.run_wavefront(level, grid_level, most_places)? == Progress::Finished {
                return Ok(());
            }
            self.cubes.sharing.note_loss(limits.work() - start);
        }
        self.run_whole(level)
    }

    fn padded(&mut self, level: u32) -> Result<Tree> {
        self.context.build(self.tree, |store, &tree| store.pad(tree, level))
    }

    /// Solves the padded tree as one slab.
    fn run_whole(&mut self, level: u32) -> Result<(), Stop> {
        let tops = self.import(level, level, |_, padded| vec![padded.root])?;
        let mut task = Task::new([tops[0], Face::EMPTY, Face::EMPTY], level);
        let threads = self.context.threads;
        self.solve(&mut task, |task, job, faces, bytes| {
            solve_alone(task, job, faces, if bytes < LEAST_BYTES_FETCHED_AHEAD { 1 } else { threads })
        })?;

        let mut bottom = task.faces[0];
        let exponent = self.exponent();
        let radius = self.kernel.radius();
        let mut moved = self.build_faces(&mut bottom, |step, &bottom| {
            let faces = &mut step.cubes.faces.open().writer();
            let mut unshear = Unshear { faces, exponent, radius, work: &mut step.cubes.links.work };
            Ok(unshear.window([bottom, Face::EMPTY, Face::EMPTY, Face::EMPTY], level))
        })?;
        self.export(
            &mut moved,
            level,
            |&moved| vec![moved],
            |store, _, squares| store.trim(Tree { root: squares[0], level }),
        )
    }

    /// Solves the padded tree as a grid of cubes.
    fn run_wavefront(&mut self, level: u32, grid_level: u32, most_places: usize) -> Result<Progress, Stop> {
        let tops = self.import(level, grid_level, |store, padded| {
            store.squares(padded, grid_level).map(|(_, square)| square).collect()
        })?;
        let padded = self.padded(level)?;
        let half = 1 << (level - grid_level - 1);
        let positions = self.context.store.squares(padded, grid_level).map(|((x, y), _)| (x + half, y + half));
        let mut wavefront = Wavefront::new(positions.zip(tops), grid_level, self.exponent(), most_places);
        let threads = self.context.threads;
        let progress = self.solve(&mut wavefront, |wavefront, job, faces, _| {
            let pool = Pool::of(threads);
            if pool.is_parallel() { pool.run(|| wavefront.run(job, faces, threads)) } else { Ok(Progress::NotWorthIt) }
        })?;
        if progress == Progress::Finished {
            let back = half + (i64::from(self.kernel.radius()) << (self.exponent() - grid_level));
            let bottoms = |wavefront: &Wavefront| wavefront.bottoms().map(|(_, face)| face).collect();
            self.export(&mut wavefront, grid_level, bottoms, |store, wavefront, squares| {
                let positions = wavefront.bottoms().map(|((x, y), _)| (x - back, y - back));
                store.assemble(positions.zip(squares).collect(), grid_level)
            })?;
        }
        Ok(progress)
    }

    /// The top faces of the `squares` of one level, which are taken from the tree padded to `level`.
    fn import(
        &mut self,
        level: u32,
        square_level: u32,
        squares: impl Fn(&Store, Tree) -> Vec<Id>,
    ) -> Result<Vec<Face>, Stop> {
        self.build_faces(&mut (), |step, ()| {
            let padded = step.padded(level)?;
            let store = &*step.context.store;
            let faces = &mut step.cubes.faces.open().writer();
            Ok(step.cubes.links.import(store, faces, step.kernel, squares(store, padded).into_iter(), square_level))
        })
    }

    /// Replaces the cells by what `assemble` makes of the squares of some `tops` of one level.
    fn export<R: Roots<Face>>(
        &mut self,
        roots: &mut R,
        level: u32,
        tops: impl Fn(&R) -> Vec<Face>,
        assemble: impl Fn(&mut Store, &R, Vec<Id>) -> Result<Tree>,
    ) -> Result<(), Stop> {
        let mut tries = 0;
        loop {
            let Cubes { faces, links, .. } = &mut *self.cubes;
            let store = &mut *self.context.store;
            let squares = links.export(store, faces.open(), self.kernel, tops(roots).into_iter(), level);
            match squares.and_then(|squares| assemble(store, roots, squares)) {
                Ok(tree) => {
                    *self.tree = tree;
                    return Ok(());
                }
                Err(error) if error.kind() != ErrorKind::Memory || tries == 3 => return Err(error.into()),
                Err(_) => self.shed_store(),
            }
            match tries {
                0 => {}
                1 => {
                    self.cubes.faces.headroom = self.cubes.budget.leasable() / 2;
                    self.collect(roots, Spare::UsefulMemos);
                }
                _ => drop(self.collect(roots, Spare::Nothing)),
            }
            tries += 1;
        }
    }

    /// Runs `build`, which has to start again after a collection, until it has room.
    fn build_faces<R: Roots<Face>, T>(
        &mut self,
        roots: &mut R,
        build: impl Fn(&mut Self, &R) -> Result<Result<T, Full>>,
    ) -> Result<T, Stop> {
        let mut collections = [Spare::UsefulMemos, Spare::Nothing].into_iter();
        loop {
            if let Ok(built) = build(self, roots)? {
                return Ok(built);
            }
            if !self.grow() {
                let spare = collections.next().ok_or(Stop::Ended(Ending::NoRoom))?;
                self.collect(roots, spare);
            }
        }
    }

    /// Runs a recursion, which can go on after a halt, until it is done. It is told the bytes in use.
    fn solve<R: Roots<Face>, T>(
        &mut self,
        recursion: &mut R,
        run: impl Fn(&mut R, &Job<'_>, OpenFaces<'_>, usize) -> Result<T, Halt>,
    ) -> Result<T, Stop> {
        let limits = self.context.limits;
        loop {
            let pause_at = self.give_up_at.min(limits.work() + WORK_BETWEEN_REPORTS);
            let job = Job { kernel: self.kernel, watch: Watch::new(limits, pause_at), exponent: self.exponent() };
            let bytes = self.cubes.faces.leased();
            let halt = match run(recursion, &job, self.cubes.faces.open(), bytes) {
                Ok(done) => return Ok(done),
                Err(halt) => halt,
            };
            (self.context.heartbeat)(self.context.store.bytes() + self.cubes.bytes());
            limits.check()?;
            if limits.work() >= self.give_up_at {
                return Err(Stop::Ended(Ending::OverQuota));
            }
            if halt == Halt::Full && !self.grow() {
                let has_room = self.collect(recursion, Spare::UsefulMemos);
                if !has_room || self.context.collections > MOST_COLLECTIONS {
                    return Err(Stop::Ended(Ending::NoRoom));
                }
            }
        }
    }

    /// Makes room for faces without losing any, if that can be done.
    fn grow(&mut self) -> bool {
        let leasable = self.cubes.budget.leasable();
        let store = &*self.context.store;
        if store.leased() > leasable / STORE_PARTS && !self.has_shed_store {
            self.shed_store();
        }
        let for_tree = self.context.store.leased() + self.cubes.links.leased();
        self.cubes.faces.headroom = for_tree.max(leasable / HEADROOM_PARTS);
        self.cubes.faces.grow()
    }

    /// Frees all of the store but the cells.
    fn shed_store(&mut self) {
        let Context { store, kept, limits, .. } = &mut *self.context;
        limits.count(costs::COLLECTED_ROW * store.node_count() as Work);
        store.collect(&mut (&mut *self.tree, &mut **kept), Keep::Roots, 1);
        self.cubes.links.forget();
        self.has_shed_store = true;
    }

    fn collect(&mut self, roots: &mut dyn Roots<Face>, spare: Spare) -> bool {
        self.context.collections += 1;
        self.context.limits.count(costs::COLLECTED_ROW * self.cubes.faces.row_count() as Work);
        self.cubes.links.forget();
        self.cubes.faces.collect(roots, spare)
    }
}

/// Solves a task on this thread. If there is another, it takes the page faults of new memory.
fn solve_alone(task: &mut Task, job: &Job<'_>, faces: OpenFaces<'_>, threads: usize) -> Result<(), Halt> {
    let mut worker = Worker::new(job, faces.writer());
    let mut touched = faces.rows_ahead();
    let mut run = |touch: &dyn Fn([Option<usize>; 2])| {
        while !worker.work_on(task, worker.work() + WORK_BETWEEN_LOOKS_AHEAD)? {
            let ahead = faces.rows_ahead();
            if std::mem::replace(&mut touched, ahead) != ahead {
                touch(ahead);
            }
        }
        Ok(())
    };
    match Pool::of(threads) {
        Pool::Shared(pool) => pool.in_place_scope(|scope| run(&|rows| scope.spawn(move |_| faces.touch(rows)))),
        Pool::CallingThread | Pool::Callers => run(&|_| ()),
    }
}
