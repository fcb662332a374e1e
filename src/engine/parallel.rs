//! Threads: a pool that starts when there is enough work, and the rule for splitting a batch.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::hashlife::{Halt, Job, Worker};
use crate::tree::Id;

/// The least work, in squares, that pays for waking another thread.
const TASK_WORK: usize = 1024;

/// The idle workers of one thread. A thread needs several, as it steals while it waits.
#[repr(align(128))]
#[derive(Default)]
struct Bench(Mutex<Vec<Worker>>);

impl Bench {
    fn lock(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Crew {
    pub pool: ThreadPool,
    benches: Vec<Bench>,
}

impl Crew {
    /// `None` if the system will not start the threads.
    pub fn new(threads: usize) -> Option<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
        Some(Self { pool, benches: (0..threads).map(|_| Bench::default()).collect() })
    }

    /// Whether to split a list of squares that each cost this much. A thread offers one task at a
    /// time, so batches stay whole while every thread is busy.
    #[inline(always)]
    pub fn wants(&self, squares: usize, cost: u32) -> bool {
        squares >= 2
            && squares * cost as usize >= TASK_WORK
            && self.pool.current_thread_has_pending_tasks() == Some(false)
    }

    /// Runs `solve` on both halves, the second perhaps on another thread.
    pub fn fork(
        &self,
        worker: &mut Worker,
        job: &Job<'_>,
        [first, second]: [&[Id]; 2],
        solve: impl Fn(&mut Worker, &[Id]) -> Result<(), Halt> + Sync,
    ) -> Result<(), Halt> {
        let run = |worker: &mut Worker, slots: &[Id]| {
            solve(worker, slots).inspect_err(|_| job.halted.store(true, Ordering::Relaxed))
        };
        let costs = worker.costs;
        let (ours, theirs) = rayon::join_context(
            |_| run(worker, first),
            |context| {
                context.migrated().then(|| {
                    let bench = &self.benches[rayon::current_thread_index().unwrap_or(0)];
                    let mut helper = bench.lock().pop().unwrap_or_else(|| Worker::new(job.kernel));
                    helper.costs = costs;
                    let before = helper.work;
                    let outcome = (run(&mut helper, second), helper.work - before);
                    bench.lock().push(helper);
                    outcome
                })
            },
        );
        let Some((theirs, work)) = theirs else { return ours.and_then(|()| run(worker, second)) };
        worker.work += work;
        if theirs == Err(Halt::Full) { theirs } else { ours.and(theirs) }
    }

    pub fn take_in_flight(&self, slots: &mut Vec<Id>) {
        self.benches
            .iter()
            .for_each(|bench| bench.lock().iter_mut().for_each(|worker| slots.append(&mut worker.in_flight)));
    }
}

/// A crew that is started on first use.
#[derive(Default)]
pub(super) struct Threads {
    started: Option<(usize, Option<Crew>)>,
}

impl Threads {
    pub fn crew(&mut self, threads: usize) -> Option<&Crew> {
        if self.started.as_ref().is_none_or(|started| started.0 != threads) {
            self.started = Some((threads, if threads > 1 { Crew::new(threads) } else { None }));
        }
        self.started.as_ref()?.1.as_ref()
    }
}

/// Runs `work` in the crew's pool, if there is one.
pub(super) fn within<T: Send>(crew: Option<&Crew>, work: impl FnOnce() -> T + Send) -> T {
    match crew {
        Some(crew) => crew.pool.install(work),
        None => work(),
    }
}
