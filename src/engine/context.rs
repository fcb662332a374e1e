//! What a step of a tree is lent by the engine, whichever recursion takes it.

use super::costs;
use super::pause::Turn;
use super::policy::Attempt;
use crate::cells::Parity;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::limits::{JobLimits, Work};
use crate::rule::Shape;
use crate::store::{Roots, Store};

pub(super) struct Context<'a> {
    pub store: &'a mut Store,
    /// What must survive a collection besides the cells.
    pub kept: &'a mut dyn Roots,
    pub kernel: &'a Kernel,
    pub shape: &'a Shape,
    pub limits: &'a JobLimits,
    pub threads: usize,
    pub attempt: Attempt,
    /// The count of work at which the step is given up.
    pub give_up_at: Work,
    pub turn: Turn,
    /// That of the first generation, under a rule that tells them apart.
    pub parity: Parity,
    /// How many collections the step has taken.
    pub collections: u32,
    /// Called now and then, with the bytes in use.
    pub heartbeat: &'a mut dyn FnMut(usize),
}

impl Context<'_> {
    /// Runs `build` on some trees, making room as needed.
    pub fn build<R: Roots, T>(&mut self, trees: &mut R, build: impl Fn(&mut Store, &R) -> Result<T>) -> Result<T> {
        let before = self.store.additions();
        let built = self.store.with_room(&mut (trees, &mut *self.kept), |store, (trees, _)| build(store, trees));
        self.limits.count(costs::BUILT_NODE * (self.store.additions() - before));
        built
    }

    /// The exponent of how far the cells can get in this step.
    pub fn spread(&self) -> u32 {
        self.shape.spread(self.attempt.length.span())
    }
}
