//! A step as a grid of cubes that several threads solve.
//!
//! The step's time is cut into *stages*, each with a [wavefront](super::wavefront) of its own. What comes out of the
//! bottom of one goes into the top of the next. A stage runs whenever it has tops and a thread is free, so while one
//! works in the south-east of a pattern, a later one works in the north-west. A stage never waits: it returns, and
//! the one before it starts it again. Threads that find no stage to run share the problems of a wave.

use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon_core::Scope;

use super::layers::Layering;
use super::places::Place;
use super::recursion::{Job, Worker};
use super::sharing::Grid;
use super::tally::Tally;
use super::wavefront::{Batch, Passing, Problem, Wavefront};
use crate::cells::Position;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::limits::{MILLISECOND, Work};
use crate::store::Roots;
use crate::store::faces::{Face, OpenFaces};

/// Threads are idle while the first stages start and the last ones end, so there are many more stages than threads.
const STAGES_PER_THREAD: u64 = 4;
/// A stage that only looks places up hands its bottoms on after this much.
const WORK_PER_BATCH: Work = MILLISECOND / 100;
/// A thread adds to the common tally after this much.
const WORK_BETWEEN_TALLIES: Work = MILLISECOND / 10;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Inbox {
    tops: Batch,
    /// Whether the stage is running or queued, and so will look here again.
    is_started: bool,
}

/// On cache lines of its own.
#[repr(align(128))]
struct Stage {
    inbox: Mutex<Inbox>,
    wavefront: Mutex<Wavefront>,
}

pub(super) struct Pipeline {
    grid: Grid,
    /// The length of the grid in time, in cubes.
    depth: u64,
    stages: Vec<Stage>,
    pub tally: Tally,
}

impl Roots<Face> for Pipeline {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        for stage in &self.stages {
            locked(&stage.inbox).tops.visit_roots(visit);
            locked(&stage.wavefront).visit_roots(visit);
        }
    }
}

impl Pipeline {
    /// The length is a whole number of the grid's cubes.
    pub fn new(mut tops: Vec<Place>, grid: Grid, length: Length) -> Self {
        let depth = u64::from(length.multiple) << (length.exponent - grid.level);
        let count = depth.min(STAGES_PER_THREAD * grid.threads as u64);
        let stage = |number: u64| {
            let wavefront = Wavefront::new(grid.level, depth / count + u64::from(number < depth % count));
            Stage { inbox: Mutex::default(), wavefront: wavefront.into() }
        };
        let stages: Vec<_> = (0..count).map(stage).collect();
        let tally = Tally { growth: tops.len() as isize, ..Tally::default() };
        tops.sort_unstable_by_key(Place::turn);
        locked(&stages[0].inbox).tops = Batch::last(tops.into_iter().map(|place| Passing { place, span: 0 }).collect());
        Self { grid, depth, stages, tally }
    }

    fn last_wavefront(&self) -> MutexGuard<'_, Wavefront> {
        locked(&self.stages[self.stages.len() - 1].wavefront)
    }

    pub fn is_finished(&self) -> bool {
        self.last_wavefront().is_finished()
    }

    /// The bottom faces of one layer once it has finished, moved back by the shear of a rule of this radius.
    pub fn bottoms(&self, layer: usize, radius: u32) -> Vec<(Position, Face)> {
        let back = i64::from(radius) * self.depth as i64;
        let moved_back = |Passing { place, .. }: &Passing| {
            let (x, y) = place.position();
            ((x - back, y - back), place.layers[layer][0])
        };
        self.last_wavefront().bottoms.faces.iter().map(moved_back).filter(|&(_, face)| face != Face::EMPTY).collect()
    }

    /// Goes on until it has finished, is not worth finishing, or the job halts. It must be called within the pool.
    pub fn run(
        &mut self,
        job: &Job<'_>,
        faces: OpenFaces<'_>,
        layering: Layering<'_>,
        look_ahead: &(dyn Fn() + Sync),
    ) -> Result<(), Unwind> {
        let seat = |_| Seat(Mutex::new((Worker::new(job, faces.writer(), look_ahead), Tally::default())));
        let crew = Crew {
            grid: self.grid,
            stages: &self.stages,
            job,
            faces,
            layering,
            seats: (0..self.grid.threads).map(seat).collect(),
            busy: AtomicUsize::new(1),
            tally: Mutex::new(self.tally),
            halt: Mutex::new(None),
        };
        rayon_core::scope(|scope| {
            // The thread that queues them takes the last first.
            for (number, stage) in crew.stages.iter().enumerate().rev() {
                crew.start(scope, number, locked(&stage.inbox));
            }
            crew.busy.fetch_sub(1, AcqRel);
        });
        self.tally = *locked(&crew.tally);
        for Seat(seat) in &crew.seats {
            self.tally.add(&locked(seat).1);
        }
        for stage in &self.stages {
            locked(&stage.inbox).is_started = false;
        }
        match *locked(&crew.halt) {
            Some(Halt::Unwind(unwind)) => Err(unwind),
            Some(Halt::NotWorthIt) | None => Ok(()),
        }
    }
}

/// Why the stages stopped. If they differ, the least reason counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Halt {
    NotWorthIt,
    Unwind(Unwind),
}

/// One thread's worker and its share of the tally, on cache lines of their own.
#[repr(align(128))]
struct Seat<'a>(Mutex<(Worker<'a>, Tally)>);

/// What the threads share while a pipeline runs.
struct Crew<'a> {
    grid: Grid,
    stages: &'a [Stage],
    job: &'a Job<'a>,
    faces: OpenFaces<'a>,
    layering: Layering<'a>,
    seats: Vec<Seat<'a>>,
    /// The stages and the halves of waves that are running or queued, and one more while the first are being queued.
    busy: AtomicUsize,
    tally: Mutex<Tally>,
    halt: Mutex<Option<Halt>>,
}

impl<'a> Crew<'a> {
    fn seat(&self) -> MutexGuard<'_, (Worker<'a>, Tally)> {
        locked(&self.seats[rayon_core::current_thread_index().unwrap_or(0) % self.seats.len()].0)
    }

    /// Queues a stage, unless it is running or queued.
    fn start<'scope>(&'scope self, scope: &Scope<'scope>, number: usize, mut inbox: MutexGuard<'_, Inbox>) {
        if std::mem::replace(&mut inbox.is_started, true) {
            return;
        }
        drop(inbox);
        self.busy.fetch_add(1, AcqRel);
        scope.spawn(move |scope| {
            if let Err(halt) = self.run_stage(scope, number) {
                self.job.watch.halt();
                let mut least = locked(&self.halt);
                *least = Some(least.map_or(halt, |other| other.min(halt)));
            }
            self.busy.fetch_sub(1, AcqRel);
        });
    }

    fn run_stage<'scope>(&'scope self, scope: &Scope<'scope>, number: usize) -> Result<(), Halt> {
        let stage = &self.stages[number];
        let mut wavefront = locked(&stage.wavefront);
        loop {
            let size = wavefront.size();
            self.solve_wave(&mut wavefront)?;
            let lookups = self.look_up_waves(&mut wavefront);
            let growth = wavefront.size() as isize - size as isize;
            self.count(Tally { solving: 0, lookups, span: wavefront.span, growth })?;

            if let Some(next) = self.stages.get(number + 1).filter(|_| wavefront.has_reached_bottom()) {
                let mut inbox = locked(&next.inbox);
                if inbox.tops.complete_before < wavefront.bottoms.complete_before {
                    inbox.tops.extend(&mut wavefront.bottoms);
                    self.start(scope, number + 1, inbox);
                }
            }
            if lookups == 0 {
                let mut inbox = locked(&stage.inbox);
                if inbox.tops.complete_before == wavefront.tops.complete_before {
                    inbox.is_started = false;
                    return Ok(());
                }
                wavefront.tops.extend(&mut inbox.tops);
            }
        }
    }

    /// Runs waves until one has problems or a batch is done. Returns their work, which is 0 if it needs more tops.
    fn look_up_waves(&self, wavefront: &mut Wavefront) -> Work {
        let mut work = 0;
        while work < WORK_PER_BATCH
            && let Some(places) = wavefront.start_wave(self.faces)
        {
            let lookups = costs::PLACE * places as Work + costs::PROBLEM * wavefront.problems.len() as Work;
            work += lookups;
            wavefront.span += lookups;
            if !wavefront.problems.is_empty() {
                break;
            }
            wavefront.finish_wave();
        }
        work
    }

    /// Finishes a wave that has problems.
    fn solve_wave(&self, wavefront: &mut Wavefront) -> Result<(), Halt> {
        if wavefront.problems.is_empty() {
            return Ok(());
        }
        let solved = self.solve(&mut wavefront.problems);
        wavefront.span += solved.longest + if wavefront.problems.len() > 1 { costs::SHARED_WAVE } else { 0 };
        if let Some(unwind) = solved.unwind {
            return Err(Halt::Unwind(unwind));
        }
        wavefront.finish_wave();
        Ok(())
    }

    /// Solves problems in turn. Whenever a thread may be idle, it offers half of those that are left.
    fn solve(&self, mut problems: &mut [Problem]) -> Solved {
        let mut solved = Solved::default();
        let mut seat = self.seat();
        while solved.unwind.is_none() && !problems.is_empty() {
            let busy = self.busy.load(Acquire);
            if problems.len() > 1 && busy < self.seats.len() {
                drop(seat);
                return solved.and(self.solve_halves(problems));
            }
            let (worker, tally) = &mut *seat;
            // Only a busy thread makes another busy, so one that is alone stays so.
            worker.faces.shared = busy > 1;
            let problem = problems.split_off_first_mut().expect("a problem is left");
            let unwind = problem.work_on(worker, self.layering).inspect_err(|_| self.job.watch.halt()).err();
            let work = worker.take_work();
            tally.solving += work;
            solved = solved.and(Solved { unwind, longest: work });
        }
        solved
    }

    fn solve_halves(&self, problems: &mut [Problem]) -> Solved {
        let (first, second) = problems.split_at_mut(problems.len() / 2);
        let left = AtomicUsize::new(2);
        let solve = |half: &mut [Problem]| {
            let solved = self.solve(half);
            // The half that ends last goes on with the stage.
            if left.fetch_sub(1, Relaxed) == 2 {
                self.busy.fetch_sub(1, AcqRel);
            }
            solved
        };
        self.busy.fetch_add(1, AcqRel);
        let (first, second) = rayon_core::join(|| solve(first), || solve(second));
        first.and(second)
    }

    /// Counts a stage's lookups and the growth of its lists, and now and then judges the whole pipeline.
    fn count(&self, lookups: Tally) -> Result<(), Halt> {
        let (worker, own) = &mut *self.seat();
        own.add(&lookups);
        worker.count_overhead(lookups.work()).map_err(Halt::Unwind)?;
        if own.work() < WORK_BETWEEN_TALLIES {
            return Ok(());
        }
        let mut tally = locked(&self.tally);
        tally.add(&std::mem::take(own));
        if self.grid.is_not_worth(&tally) { Err(Halt::NotWorthIt) } else { Ok(()) }
    }
}

/// What came of some problems of a wave.
#[derive(Default)]
struct Solved {
    unwind: Option<Unwind>,
    /// The work of the hardest problem.
    longest: Work,
}

impl Solved {
    fn and(self, other: Self) -> Self {
        Self { unwind: self.unwind.into_iter().chain(other.unwind).min(), longest: self.longest.max(other.longest) }
    }
}
