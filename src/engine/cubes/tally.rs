//! What threads can gain on a grid of cubes, going by its counted work.

use crate::limits::Work;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// The work on new cubes, which the plain recursion would do too.
    pub solving: Work,
    /// The work of looking places up, and of making problems of those that are new.
    pub lookups: Work,
    /// The longest chain of work in which each part had to wait for the one before.
    pub span: Work,
    /// How many more places the lists hold.
    pub growth: isize,
}

impl Tally {
    /// Adds what was done in the same time.
    pub fn add(&mut self, other: &Self) {
        self.solving += other.solving;
        self.lookups += other.lookups;
        self.span = self.span.max(other.span);
        self.growth += other.growth;
    }

    pub fn work(&self) -> Work {
        self.solving + self.lookups
    }

    pub fn places(&self) -> usize {
        self.growth.max(0) as usize
    }

    /// What the lookups add to the work of the plain recursion.
    pub fn share_of_lookups(&self) -> f64 {
        self.lookups as f64 / self.solving.max(1) as f64
    }

    /// How many threads the work could keep busy.
    pub fn parallelism(&self) -> f64 {
        self.work() as f64 / self.span.max(1) as f64
    }

    /// The least time in which this many threads can have done it.
    pub fn elapsed(&self, threads: usize) -> Work {
        self.span.max(self.work() / threads as Work)
    }

    /// How many times as fast as the plain recursion that is.
    pub fn gain(&self, threads: usize) -> f64 {
        self.solving as f64 / self.elapsed(threads).max(1) as f64
    }
}
