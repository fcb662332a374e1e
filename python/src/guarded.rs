//! Values that Python's threads share. A call that finds one in use waits, without the GIL, and Ctrl-C ends the wait.

use std::ops::{Deref, DerefMut};
use std::sync::{
    Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError, TryLockResult,
};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// A call that waits tries again at this interval.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

fn wait_for<T>(py: Python<'_>, mut attempt: impl FnMut() -> PyResult<Option<T>>) -> PyResult<T> {
    loop {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        py.detach(|| thread::sleep(RETRY_INTERVAL));
        py.check_signals()?;
    }
}

/// A panic has been raised as an exception already, and is no reason to refuse later calls.
fn acquired<G>(outcome: TryLockResult<G>) -> Option<G> {
    match outcome {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// The thread, if any, whose call is changing a value.
#[derive(Default)]
pub struct Changer(Mutex<Option<ThreadId>>);

/// The sole right to change a value, until it is dropped.
pub struct Turn<'a>(&'a Changer);

impl Changer {
    fn thread(&self) -> MutexGuard<'_, Option<ThreadId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A callback or a signal handler would wait for ever for the call that it is part of.
    fn check_other_thread(&self) -> PyResult<()> {
        if *self.thread() == Some(thread::current().id()) {
            let cause = "this must wait for a call that it is itself part of, as a callback or a signal handler";
            return Err(PyRuntimeError::new_err(cause));
        }
        Ok(())
    }

    pub fn turn(&self, py: Python<'_>) -> PyResult<Turn<'_>> {
        let own = thread::current().id();
        wait_for(py, || {
            self.check_other_thread()?;
            let is_taken = *self.thread().get_or_insert(own) == own;
            Ok(is_taken.then(|| Turn(self)))
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.thread() = None;
    }
}

/// A value that any number of calls read, or one changes.
pub struct Guarded<T> {
    value: RwLock<T>,
    changer: Changer,
}

pub struct Changing<'a, T> {
    value: RwLockWriteGuard<'a, T>,
    _turn: Turn<'a>,
}

impl<T> Guarded<T> {
    pub fn new(value: T) -> Self {
        Self { value: value.into(), changer: Changer::default() }
    }

    pub fn read(&self, py: Python<'_>) -> PyResult<RwLockReadGuard<'_, T>> {
        // A reader lets go of the GIL only while it holds the lock, so a loop of reads would shut a change out for ever.
        if self.changer.thread().is_some() {
            py.detach(|| thread::sleep(2 * RETRY_INTERVAL));
        }
        wait_for(py, || match acquired(self.value.try_read()) {
            None => self.changer.check_other_thread().map(|()| None),
            guard => Ok(guard),
        })
    }

    pub fn change(&self, py: Python<'_>) -> PyResult<Changing<'_, T>> {
        let turn = self.changer.turn(py)?;
        Ok(Changing { value: wait_for(py, || Ok(acquired(self.value.try_write())))?, _turn: turn })
    }
}

impl<T> Deref for Changing<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Changing<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
