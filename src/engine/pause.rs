//! A request that is served a slice of work at a time.
//!
//! The policy hears nothing of a pause. A step that was paused is taken up again as the same attempt, so the run takes
//! nearly the path of one that is not sliced.

use super::policy::{Algorithm, Attempt};
use crate::limits::{MILLISECOND, Work};
use crate::number::Int;

/// Enough to get past the lookups that lead back to where a recursion was.
const LEAST_SLICE: Work = MILLISECOND;

/// A step of a tree, and what it has taken in earlier slices.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub attempt: Attempt,
    pub work: Work,
    pub collections: u32,
}

/// Where a slice ended.
pub(super) struct Pause {
    pub target: Int,
    pub algorithm: Algorithm,
    /// Absent between two steps.
    pub step: Option<Effort>,
}

/// The counts of work at which something started, and at which its slice ends.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub start: Work,
    pub end: Work,
}

impl Turn {
    pub fn is_sliced(self) -> bool {
        self.end != Work::MAX
    }

    /// When a recursion that starts `now` pauses. What came before it may have to be done again in each slice, so it
    /// gets at least as much work as that took, and some more.
    pub fn pause_at(self, now: Work) -> Work {
        self.end.max(now + (now - self.start).max(LEAST_SLICE))
    }
}
