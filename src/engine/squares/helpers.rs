//! The working memory of threads that take over part of a batch.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The idle memories of one thread. A thread needs several, as it steals tasks while it waits.
#[repr(align(128))]
struct Idle<T>(Mutex<Vec<T>>);

pub(super) struct Helpers<T> {
    threads: Vec<Idle<T>>,
}

impl<T> Helpers<T> {
    pub fn new() -> Self {
        Self { threads: Vec::new() }
    }

    /// Keeps memories for this many threads, and frees any others.
    pub fn prepare(&mut self, threads: usize) {
        self.threads.resize_with(threads, || Idle(Mutex::default()));
    }

    fn of_this_thread(&self) -> MutexGuard<'_, Vec<T>> {
        let Idle(idle) = &self.threads[rayon_core::current_thread_index().unwrap_or(0) % self.threads.len()];
        idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `task` with a memory that this thread has used before, or else a new one.
    pub fn with<R>(&self, new: impl FnOnce() -> T, task: impl FnOnce(&mut T) -> R) -> R {
        let idle = self.of_this_thread().pop();
        let mut memory = idle.unwrap_or_else(new);
        let outcome = task(&mut memory);
        self.of_this_thread().push(memory);
        outcome
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.threads.iter_mut().flat_map(|Idle(idle)| idle.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Whether the current rayon thread has no task on offer. It offers one at a time, so that batches
/// stay whole while every thread is busy.
#[inline(always)]
pub(super) fn may_offer_task() -> bool {
    rayon_core::current_thread_has_pending_tasks() == Some(false)
}
