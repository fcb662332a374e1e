//! What work may take, and when it stops.

use crate::engine::{Algorithm, Settings};
use crate::error::Result;
use crate::limits::{Budget, CancelToken, JobLimits, Lease};
use crate::number::Int;
use crate::platform::clock::Instant;
use crate::platform::{memory, threads};

const MOST_THREADS: usize = 256;

/// The memory, threads and time that work may take.
///
/// A pattern, a universe and a search each have their own. Whatever is made from one keeps its cap, threads and
/// algorithm. The deadline and the token stop only the work of the value that they were given to, and of a
/// [`Universe`](crate::Universe) that is started from it, so a result can be used after its time is up.
///
/// ```
/// use std::time::Instant;
///
/// use macrolife::{ErrorKind, Limits, Universe};
///
/// let mut life = Universe::open("patterns/acorn.rle")?;
/// life.set_limits(Limits::new().memory(64 << 20).deadline(Instant::now()));
/// assert_eq!(life.advance(5206).unwrap_err().kind(), ErrorKind::Deadline);
///
/// let mut later = Universe::new(life.to_pattern()?)?;
/// later.advance_to(5206)?;
/// assert_eq!(later.population(), 633);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Limits {
    memory: Option<u64>,
    threads: usize,
    algorithm: Algorithm,
    deadline: Option<Instant>,
    cancel: Option<CancelToken>,
}

impl Limits {
    /// The defaults: half of the memory, all cores, no deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps memory, in bytes. The default is half of what the machine or its cgroup allows.
    /// Memory is taken only as it is needed. Under `ulimit -v`, the cap is lowered to what fits.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Sets the number of threads, up to 256. The default, 0, means one for each core.
    ///
    /// Universes with the same number share one pool. A call from within a rayon pool of no more
    /// threads than this uses that pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.min(MOST_THREADS);
        self
    }

    /// Forces a way of stepping.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Makes work fail with [`ErrorKind::Deadline`](crate::ErrorKind::Deadline) from this moment on. Saving
    /// obeys it only through [`save_with`](crate::Pattern::save_with), so that stopped work can be saved.
    ///
    /// On WebAssembly, the `Instant` is that of the `web-time` crate.
    pub fn deadline(mut self, deadline: impl Into<Option<Instant>>) -> Self {
        self.deadline = deadline.into();
        self
    }

    /// Lets `token` stop work, as a [`deadline`](Self::deadline) does.
    pub fn cancel_token(mut self, token: impl Into<Option<CancelToken>>) -> Self {
        self.cancel = token.into();
        self
    }

    /// The same cap and threads, without the deadline and the token.
    pub(super) fn without_stops(&self) -> Self {
        Self { deadline: None, cancel: None, ..self.clone() }
    }

    fn cap(&self) -> u64 {
        let cap = self.memory.unwrap_or_else(memory::default_cap);
        memory::address_limit().map_or(cap, |limit| cap.min(limit.cap))
    }

    fn thread_count(&self) -> usize {
        let threads = if self.threads == 0 { threads::cores() } else { self.threads };
        memory::address_limit().map_or(threads, |limit| threads.min(limit.threads))
    }

    /// A new budget, for one job.
    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.cap())
    }

    /// The limits of a new job.
    pub(super) fn for_job(&self) -> JobLimits {
        let mut limits = JobLimits::new(self.budget());
        limits.deadline = self.deadline;
        limits.cancel = self.cancel.clone();
        limits
    }

    /// The settings of a new job.
    pub(super) fn settings(&self) -> Settings {
        Settings { algorithm: self.algorithm, threads: self.thread_count(), limits: self.for_job() }
    }

    /// Changes the settings of a job that is under way.
    pub(super) fn apply_to(&self, settings: &mut Settings) {
        settings.algorithm = self.algorithm;
        settings.threads = self.thread_count();
        settings.limits.budget.set_cap(self.cap());
        settings.limits.deadline = self.deadline;
        settings.limits.cancel = self.cancel.clone();
    }
}

/// Fails unless the cap has room for a list of the first so many of `count` items.
pub(super) fn lease_list(count: &Int, listed: usize, bytes_each: usize, limits: &JobLimits) -> Result<Lease> {
    let length = usize::try_from(count).map_or(listed, |count| count.min(listed));
    limits.budget.take("so long a list", length.saturating_mul(bytes_each))
}
