//! How the threads of a step count their work, and learn that they must stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::policy::Obstacle;
use crate::limits::{JobLimits, MILLISECOND, Work};
use crate::store::Full;

/// A step halts after this much, to report progress.
pub(super) const WORK_BETWEEN_REPORTS: Work = 200 * MILLISECOND;
/// A thread reports its work, and looks at the limits, after this much.
const WORK_BETWEEN_CHECKS: Work = MILLISECOND / 5;

/// Why a recursion unwinds. The results found so far stay, so going on is cheap.
/// If threads differ, the least reason counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unwind {
    /// The step cannot go on, however much room is made.
    Blocked(Obstacle),
    /// A table needs to grow or be collected.
    Full,
    /// A limit or a pause was reached, or another thread halted.
    Interrupted,
}

impl From<Full> for Unwind {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// When the threads of a step stop.
pub(super) struct Watch<'a> {
    limits: &'a JobLimits,
    /// The count of work at which to unwind.
    pause_at: Work,
    halted: AtomicBool,
}

impl<'a> Watch<'a> {
    pub fn new(limits: &'a JobLimits, pause_at: Work) -> Self {
        Self { limits, pause_at, halted: false.into() }
    }

    /// One with the same limits, for a recursion that one thread runs within this one.
    pub fn inner(&self) -> Self {
        Self::new(self.limits, self.pause_at)
    }

    /// Tells the other threads to stop.
    pub fn halt(&self) {
        self.halted.store(true, Relaxed);
    }
}

/// One thread's count of work.
#[derive(Default)]
pub(super) struct Meter {
    /// With what helpers did for this thread.
    pub total: Work,
    unreported: Work,
}

impl Meter {
    #[inline(always)]
    pub fn add(&mut self, work: Work) {
        self.total += work;
        self.unreported += work;
    }

    /// Counts work, and fails if the step should unwind.
    #[inline(always)]
    pub fn count(&mut self, watch: &Watch<'_>, work: Work) -> Result<(), Unwind> {
        self.add(work);
        if self.unreported >= WORK_BETWEEN_CHECKS {
            self.report(watch);
            if watch.limits.check().is_err() || watch.limits.work() >= watch.pause_at {
                return Err(Unwind::Interrupted);
            }
        }
        if watch.halted.load(Relaxed) { Err(Unwind::Interrupted) } else { Ok(()) }
    }

    pub fn report(&mut self, watch: &Watch<'_>) {
        watch.limits.count(std::mem::take(&mut self.unreported));
    }
}
