//! The threads that work is shared among: the caller's own rayon pool, or one that the whole process shares.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use rayon_core::{Scope, ThreadPool, ThreadPoolBuilder, Yield};

use super::clock::{deadline_in, has_passed};

/// Callers that ask for different numbers of threads get different pools. This many are kept.
const KEPT_POOLS: usize = 4;
/// A system may wake a thread on the core of the one that woke it, where it waits for milliseconds.
/// So between the rounds of a loop, threads stay awake for this long.
const TIME_AWAKE: Duration = Duration::from_millis(1);
/// The rows of a table in one task. A table of a few tasks is not worth waking threads for.
const ROWS_PER_TASK: usize = 1 << 14;
const LEAST_SHARED_ROWS: usize = 4 * ROWS_PER_TASK;

/// The shared pools, the one used last at the end, and the process whose threads they hold.
struct SharedPools {
    process: u32,
    pools: Vec<Arc<ThreadPool>>,
}

static SHARED: Mutex<SharedPools> = Mutex::new(SharedPools { process: 0, pools: Vec::new() });

pub(crate) fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// Threads for one stretch of work. It must not be kept between calls, as a `fork` would void it.
pub(crate) enum Pool {
    CallingThread,
    /// The rayon pool that the calling thread belongs to.
    Callers,
    Shared(Arc<ThreadPool>),
}

impl Pool {
    /// At most this many threads, and just the calling one if no others can be had.
    pub fn of(threads: usize) -> Self {
        if threads <= 1 {
            return Self::CallingThread;
        }
        if rayon_core::current_thread_index().is_some() && rayon_core::current_num_threads() <= threads {
            return Self::Callers;
        }
        shared_pool(threads).map_or(Self::CallingThread, Self::Shared)
    }

    /// Those of so many threads that are worth waking to go through a table of this many rows.
    pub fn for_table(rows: usize, threads: usize) -> Self {
        Self::of(if rows > LEAST_SHARED_ROWS { threads } else { 1 })
    }

    /// Goes through this many rows of a table, a range at a time.
    pub fn for_rows(&self, rows: usize, work: impl Fn(Range<usize>) + Sync) {
        let tasks = (0..rows).step_by(ROWS_PER_TASK).map(|start| start..rows.min(start + ROWS_PER_TASK));
        self.map(tasks.collect(), work);
    }

    pub fn is_parallel(&self) -> bool {
        !matches!(self, Self::CallingThread)
    }

    pub fn threads(&self) -> usize {
        match self {
            Self::CallingThread => 1,
            Self::Callers => rayon_core::current_num_threads(),
            Self::Shared(pool) => pool.current_num_threads(),
        }
    }

    /// Each thread takes the next task when it is free. The calling one starts at once, while the others wake.
    pub fn map<T: Send, R: Send>(&self, tasks: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.map_and_then(tasks, work, || ())
    }

    /// The same, for a caller that will soon have more tasks. The other threads stay awake for them.
    pub fn map_in_loop<T: Send, R: Send>(&self, tasks: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.map_and_then(tasks, work, || rayon_core::spawn(stay_awake))
    }

    fn map_and_then<T: Send, R: Send>(&self, tasks: Vec<T>, work: impl Fn(T) -> R + Sync, then: fn()) -> Vec<R> {
        if !self.is_parallel() {
            return tasks.into_iter().map(work).collect();
        }
        let mut results: Vec<Option<R>> = tasks.iter().map(|_| None).collect();
        let helpers = self.threads().min(tasks.len()).saturating_sub(1);
        let queue = Mutex::new(tasks.into_iter().zip(&mut results));
        let next = || queue.lock().expect("no task runs under the lock").next();
        let work_off = || {
            while let Some((task, result)) = next() {
                *result = Some(work(task));
            }
        };
        self.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    work_off();
                    then();
                });
            }
            work_off();
        });
        drop(queue);
        results.into_iter().flatten().collect()
    }

    /// Runs `here` on the calling thread, and `elsewhere` on another if there is one.
    pub fn join<A, B: Send>(&self, here: impl FnOnce() -> A, elsewhere: impl FnOnce() -> B + Send) -> (A, B) {
        if !self.is_parallel() {
            return (here(), elsewhere());
        }
        let mut second = None;
        let first = self.in_place_scope(|scope| {
            scope.spawn(|_| second = Some(elsewhere()));
            here()
        });
        (first, second.expect("a scope waits for its tasks"))
    }

    /// Runs `work` on the calling thread, with a scope whose tasks go to these threads. There must be several.
    pub fn in_place_scope<'scope, T>(&self, work: impl FnOnce(&Scope<'scope>) -> T) -> T {
        match self {
            Self::Shared(pool) => pool.in_place_scope(work),
            Self::CallingThread | Self::Callers => rayon_core::in_place_scope(work),
        }
    }

    /// Runs `work` where its rayon calls go to these threads.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Shared(pool) => pool.install(work),
            Self::CallingThread | Self::Callers => work(),
        }
    }
}

/// Waits for the pool's next task, and does it, without going to sleep.
fn stay_awake() {
    let deadline = deadline_in(TIME_AWAKE);
    while !has_passed(deadline) && rayon_core::yield_now() == Some(Yield::Idle) {
        std::thread::yield_now();
    }
}

fn shared_pool(threads: usize) -> Option<Arc<ThreadPool>> {
    // Waiting could be for ever: a `fork` may have left the lock with a thread that is gone.
    let mut shared = SHARED.try_lock().ok()?;
    let process = std::process::id();
    if shared.process != process {
        // A child has none of its parent's threads, and dropping a pool could wait for a lock that one held.
        std::mem::forget(std::mem::take(&mut shared.pools));
        shared.process = process;
    }
    let pool = match shared.pools.iter().position(|pool| pool.current_num_threads() == threads) {
        Some(place) => shared.pools.remove(place),
        None => {
            let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "macrolife".into());
            Arc::new(builder.build().ok()?)
        }
    };
    if shared.pools.len() == KEPT_POOLS {
        shared.pools.remove(0);
    }
    shared.pools.push(Arc::clone(&pool));
    Some(pool)
}

/// Does some tasks, of which there is at least one, on the threads of the pool that the caller is in. Neighbouring tasks
/// mostly go to the same thread, and their results are merged in order.
pub(crate) fn map_reduce<T: Send, R: Send>(
    tasks: &mut [T],
    work: &(impl Fn(&mut T) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    assert!(!tasks.is_empty());
    if let [task] = tasks {
        return work(task);
    }
    let (first, second) = tasks.split_at_mut(tasks.len() / 2);
    let (first, second) = rayon_core::join(|| map_reduce(first, work, merge), || map_reduce(second, work, merge));
    merge(first, second)
}
