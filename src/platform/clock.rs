//! The clock. It is read only for deadlines, and never to choose how to work.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
pub(crate) use std::time::Instant;

#[cfg(target_family = "wasm")]
pub(crate) use web_time::Instant;

pub(crate) fn has_passed(deadline: Instant) -> bool {
    Instant::now() >= deadline
}

pub(crate) fn deadline_in(time: Duration) -> Instant {
    Instant::now() + time
}
