//! What a step of a tree is lent by the engine, whichever recursion takes it.

use super::costs;
use super::length::Length;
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

    /// Takes a step of another tree, and of this length, as a part of this step. `kept` survives it too.
    pub fn within<T>(&mut self, kept: &mut impl Roots, length: Length, step: impl FnOnce(&mut Context<'_>) -> T) -> T {
        let mut inner = Context {
            store: self.store,
            kept: &mut (kept, &mut *self.kept),
            attempt: Attempt { length, ..self.attempt },
            heartbeat: self.heartbeat,
            ..*self
        };
        let outcome = step(&mut inner);
        self.collections = inner.collections;
        outcome
    }

    /// The exponent of how far the cells can get in this step.
    pub fn spread(&self) -> u32 {
        self.shape.spread(self.attempt.length.span())
    }
}
