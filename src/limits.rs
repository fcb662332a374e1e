//! When to stop (a deadline, a cancellation, a quota of work), and the one memory budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result};
use crate::platform::clock::{self, Instant};
use crate::platform::memory;

/// Counted operations, each weighed by the nanoseconds that it typically takes on one core.
pub(crate) type Work = u64;

/// The work that takes about a millisecond.
pub(crate) const MILLISECOND: Work = 1_000_000;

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
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// What one job obeys. Clones share the budget and the count of work.
#[derive(Clone)]
pub(crate) struct JobLimits {
    pub budget: Budget,
    pub deadline: Option<Instant>,
    pub cancel: Option<CancelToken>,
    work: Arc<AtomicU64>,
    /// The count of work at which to stop.
    quota: Work,
    /// The count of work before which the deadline does not apply.
    deadline_from: Work,
}

impl JobLimits {
    pub fn new(budget: Budget) -> Self {
        Self { budget, deadline: None, cancel: None, work: Arc::default(), quota: Work::MAX, deadline_from: 0 }
    }

    /// The same limits, but this much more work is done whatever the deadline.
    pub fn with_grace(&self, work: Work) -> Self {
        Self { deadline_from: self.work() + work, ..self.clone() }
    }

    /// The same limits, which also stop after this much more work.
    pub fn with_quota(&self, work: Work) -> Self {
        Self { quota: self.quota.min(self.work().saturating_add(work)), ..self.clone() }
    }

    /// The same budget and cancellation, for a bounded task whose result must not depend on time.
    pub fn untimed(&self) -> Self {
        Self { deadline: None, quota: Work::MAX, ..self.clone() }
    }

    /// The same deadline and cancellation, for one of so many jobs that share the cap evenly and nothing else.
    pub fn share(&self, jobs: usize) -> Self {
        let budget = Budget::new((self.budget.cap() / jobs) as u64);
        Self { deadline: self.deadline, cancel: self.cancel.clone(), ..Self::new(budget) }
    }

    /// The work counted so far.
    pub fn work(&self) -> Work {
        self.work.load(Relaxed)
    }

    pub fn count(&self, work: Work) {
        self.work.fetch_add(work, Relaxed);
    }

    /// Fails if work should stop. A spent quota is a time limit that is the same on every machine.
    pub fn check(&self) -> Result<()> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        if self.deadline.is_some_and(clock::has_passed) && self.work() >= self.deadline_from {
            return Err(Error::new(ErrorKind::Deadline, "the time limit was reached"));
        }
        if self.work() >= self.quota {
            let cause = "the default limit on work was reached; set a time limit to look for longer";
            return Err(Error::new(ErrorKind::Deadline, cause));
        }
        Ok(())
    }
}

/// A larger cap is taken as this one, so that sums of sizes cannot overflow.
const LARGEST_CAP: usize = if usize::BITS == 32 { 1 << 30 } else { usize::MAX / 8 };
/// The buffers of a step grow with the cap, up to one part in this many of it.
const BUFFER_PARTS: usize = 16;
/// Stacks, and what the allocator keeps back, get one part in this many, up to [`MOST_OVERHEAD`].
const OVERHEAD_PARTS: usize = 6;
const MOST_OVERHEAD: usize = 6 << 20;
/// A thread keeps about a sixth of this resident, so that all of them fit in the overhead.
const CAP_PER_THREAD: usize = 1 << 20;
/// This many threads fit in the allowance for the process itself.
const FREE_THREADS: usize = 4;

/// A memory cap, and what has been leased from it. Clones share both, so a new cap applies at once.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Ledger>);

struct Ledger {
    source: Source,
    leased: AtomicUsize,
}

enum Source {
    Cap(AtomicUsize),
    HalfOf(Budget),
    /// So many bytes that a lease from the other budget has set aside.
    RoomIn(Budget, usize),
}

impl Budget {
    pub fn new(cap: u64) -> Self {
        let budget = Self::drawing_on(Source::Cap(0.into()));
        budget.set_cap(cap);
        budget
    }

    /// For memory that is accounted for elsewhere.
    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// Draws on this budget, but on no more than half. It is for a cache, which takes all it can get.
    pub fn half(&self) -> Self {
        Self::drawing_on(Source::HalfOf(self.clone()))
    }

    /// For bytes that are set aside in another budget.
    pub fn of_room(bytes: usize, whole: &Self) -> Self {
        Self::drawing_on(Source::RoomIn(whole.clone(), bytes))
    }

    fn drawing_on(source: Source) -> Self {
        Self(Arc::new(Ledger { source, leased: 0.into() }))
    }

    /// The cap that the user set.
    pub fn cap(&self) -> usize {
        match &self.0.source {
            Source::Cap(cap) => cap.load(Relaxed),
            Source::HalfOf(whole) | Source::RoomIn(whole, _) => whole.cap(),
        }
    }

    pub fn set_cap(&self, bytes: u64) {
        match &self.0.source {
            Source::Cap(cap) => cap.store(bytes.min(LARGEST_CAP as u64) as usize, Relaxed),
            Source::HalfOf(whole) | Source::RoomIn(whole, _) => whole.set_cap(bytes),
        }
    }

    /// The part of the cap that is never leased. It covers the stacks and buffers of a step.
    pub fn reserve(&self) -> usize {
        self.for_buffers() + (self.cap() / OVERHEAD_PARTS).min(MOST_OVERHEAD)
    }

    /// The most that all leases may come to.
    pub fn leasable(&self) -> usize {
        match &self.0.source {
            Source::Cap(_) => self.cap() - self.reserve(),
            Source::HalfOf(whole) => whole.leasable() / 2,
            Source::RoomIn(_, bytes) => *bytes,
        }
    }

    /// The bytes that the buffers of a step may take, on all threads together.
    pub fn for_buffers(&self) -> usize {
        self.cap() / BUFFER_PARTS
    }

    /// The most threads that the cap has room for.
    pub fn most_threads(&self) -> usize {
        (self.cap() / CAP_PER_THREAD).max(FREE_THREADS)
    }

    /// The bytes that can still be leased; negative after the cap was lowered below the leases.
    fn free(&self) -> isize {
        let own = self.leasable() as isize - self.0.leased.load(Relaxed) as isize;
        match &self.0.source {
            Source::Cap(_) | Source::RoomIn(..) => own,
            Source::HalfOf(whole) => own.min(whole.free()),
        }
    }

    pub fn is_overdrawn(&self) -> bool {
        self.free() < 0
    }

    fn exchange(&self, returned: usize, taken: usize) {
        self.0.leased.fetch_add(taken.wrapping_sub(returned), Relaxed);
        if let Source::HalfOf(whole) = &self.0.source {
            whole.exchange(returned, taken);
        }
    }

    /// A lease of no bytes yet. `purpose` names it in the message when it cannot grow.
    pub fn lease(&self, purpose: &'static str) -> Lease {
        Lease { budget: self.clone(), purpose, bytes: 0 }
    }

    /// A lease of this many bytes.
    pub fn take(&self, purpose: &'static str, bytes: usize) -> Result<Lease> {
        let mut lease = self.lease(purpose);
        lease.resize(bytes)?;
        Ok(lease)
    }
}

/// Bytes of a budget, which go back when it is dropped.
pub(crate) struct Lease {
    budget: Budget,
    purpose: &'static str,
    bytes: usize,
}

impl Lease {
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The size that this lease could have now.
    pub fn most(&self) -> usize {
        self.bytes.saturating_add_signed(self.budget.free())
    }

    /// Fails, and changes nothing, if the budget cannot cover a lease of this size.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.most() {
            return Err(self.exhausted());
        }
        self.set(bytes);
        Ok(())
    }

    /// Records memory that is held already, even if that overdraws the budget.
    pub fn set(&mut self, bytes: usize) {
        self.budget.exchange(self.bytes, bytes);
        self.bytes = bytes;
    }

    /// The error that says that this lease cannot grow.
    pub fn exhausted(&self) -> Error {
        let cap = self.budget.cap();
        match memory::address_limit() {
            Some(limit) if limit.cap <= cap as u64 => Error::addresses(self.purpose, cap, limit.bytes as usize),
            _ => Error::memory(self.purpose, cap),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_share_one_cap_that_is_read_live() {
        let budget = Budget::new(1 << 20);
        let first = budget.take("the first", 600 << 10).unwrap();
        let mut second = budget.lease("the second");
        let message = second.resize(600 << 10).unwrap_err().to_string();
        assert!(["the second", "1 MiB", "--memory"].iter().all(|part| message.contains(part)), "{message}");

        budget.set_cap(2 << 20);
        second.resize(600 << 10).unwrap();
        budget.set_cap(1 << 20);
        assert!(budget.is_overdrawn());
        drop(first);
        assert!(!budget.is_overdrawn());
    }

    #[test]
    fn a_half_leaves_the_rest_and_counts_against_the_whole() {
        let whole = Budget::new(1 << 20);
        let mut cache = whole.half().lease("a cache");
        assert!(cache.resize(600 << 10).is_err());
        cache.resize(300 << 10).unwrap();
        assert_eq!(whole.lease("the rest").most(), whole.leasable() - (300 << 10));
    }

    #[test]
    fn a_deadline_waits_for_the_work_of_its_grace() {
        let mut late = JobLimits::new(Budget::unlimited()).with_grace(100);
        late.deadline = Some(clock::deadline_in(std::time::Duration::ZERO));
        assert!(late.check().is_ok());
        late.count(100);
        assert_eq!(late.check().unwrap_err().kind(), ErrorKind::Deadline);
    }

    #[test]
    fn an_inner_quota_stops_first_and_counts_towards_the_outer() {
        let outer = JobLimits::new(Budget::unlimited()).with_quota(100);
        let inner = outer.with_quota(60);
        inner.count(70);
        assert_eq!(inner.check().unwrap_err().kind(), ErrorKind::Deadline);
        assert!(outer.check().is_ok());
        let generous = outer.with_quota(1000);
        generous.count(30);
        assert!(generous.check().is_err());
        assert!(outer.untimed().check().is_ok());
    }
}
