//! Limits and settings for loading, stepping and analysis.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::error::{Error, ErrorKind, Result};
use crate::rule::Rule;

/// How a [`Universe`](crate::Universe) steps. All choices give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Moves between the others as the pattern changes.
    #[default]
    Auto,
    /// The memoised quadtree, for patterns with structure. On a bounded grid it hands over to the
    /// dense stepper while cells are near an edge that it cannot cross.
    Hashlife,
    /// Every active tile, every generation: for chaos, bounded grids and single steps.
    Dense,
    /// Hashlife that keeps opposing glider streams apart. B3/S23 only.
    Stream,
}

/// Stops work from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes all work that holds this token fail with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Limits and settings. A pattern or universe keeps the options that it was made with, and passes
/// them on to whatever is derived from it.
///
/// ```
/// use macrolife::{Options, Pattern, Universe};
///
/// let options = Options::new().memory(64 << 20).threads(2);
/// let mut life = Universe::new(Pattern::open_with("patterns/acorn.rle", &options)?)?;
/// life.advance(5206)?;
/// assert_eq!(life.population(), 633);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    memory: Option<usize>,
    threads: usize,
    pub(crate) algorithm: Algorithm,
    pub(crate) deadline: Option<Instant>,
    cancel: Option<CancelToken>,
    pub(crate) rule: Option<Rule>,
}

impl Options {
    /// The defaults: half of the memory, all cores, no deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps memory, in bytes. The default is half of what the machine or its cgroup allows.
    /// Memory is taken only as it is needed.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(usize::try_from(bytes).unwrap_or(usize::MAX).min(usize::MAX / 8));
        self
    }

    /// Sets the number of threads, up to 256. The default, 0, means one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.min(256);
        self
    }

    /// Forces a way of stepping.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Makes work fail with [`ErrorKind::Deadline`] from this moment on. Saving is never stopped.
    pub fn deadline(mut self, deadline: impl Into<Option<Instant>>) -> Self {
        self.deadline = deadline.into();
        self
    }

    /// Lets `token` stop work. Saving is never stopped.
    pub fn cancel_token(mut self, token: impl Into<Option<CancelToken>>) -> Self {
        self.cancel = token.into();
        self
    }

    /// Reads files under this rule, whatever rule they name.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// The same options with one of so many equal parts of the memory.
    pub(crate) fn part(self, parts: u64) -> Self {
        let bytes = self.memory_cap() as u64 / parts;
        self.memory(bytes)
    }

    pub(crate) fn memory_cap(&self) -> usize {
        self.memory.unwrap_or_else(default_memory)
    }

    pub(crate) fn thread_count(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        match self.threads {
            0 => *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from)),
            threads => threads,
        }
    }

    /// Fails if work should stop.
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(ErrorKind::Deadline, "the time limit was reached"));
        }
        Ok(())
    }
}

fn default_memory() -> usize {
    use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

    /// The memory to assume where the system will not say.
    const FALLBACK: u64 = 2 << 30;
    static BYTES: OnceLock<usize> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let Ok(mut system) = System::new() else { return FALLBACK as usize / 2 };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
            system.process(pid)?.cgroup_limits()
        });
        let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
        let allowed = groups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min().unwrap_or(FALLBACK);
        (allowed / 2).min(usize::MAX as u64 / 8) as usize
    })
}
