//! Saving a long job at intervals.

use std::fmt::Display;
use std::time::{Duration, Instant};

use macrolife::Error;

use crate::console;

/// With less between checkpoints, no step would finish.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

pub struct Schedule {
    interval: Duration,
    last: Instant,
    is_failing: bool,
}

impl Schedule {
    pub fn new(interval: Duration) -> Self {
        Self { interval: interval.max(SHORTEST_INTERVAL), last: Instant::now(), is_failing: false }
    }

    pub fn next(&self) -> Option<Instant> {
        self.last.checked_add(self.interval)
    }

    pub fn is_due(&self) -> bool {
        self.last.elapsed() >= self.interval
    }

    /// Notes how the save at `place` went. A failure leaves the last good checkpoint, and is no reason to lose the job too.
    pub fn record(&mut self, place: impl Display, saved: Result<(), Error>) {
        match (&saved, self.is_failing) {
            (Err(error), false) => console::warn(format_args!(
                "the checkpoint at {place} failed: {error}; the run goes on, any earlier checkpoint is kept, and it is \
                 tried again at each interval"
            )),
            (Ok(()), true) => console::notes([format_args!("the checkpoint at {place} was saved")]),
            _ => {}
        }
        self.is_failing = saved.is_err();
        self.last = Instant::now();
    }
}
