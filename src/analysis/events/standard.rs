//! What a region is held against, in true states.

use crate::engine::{Engine, Histories, Loop, Observer, Recorder, Recording};
use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::number::Int;
use crate::store::{Id, Roots};
use crate::tree::Snapshot;

/// An engine, and the region's history as far as it has been recorded.
pub(super) struct Run {
    pub engine: Engine,
    pub recording: Recording,
}

impl Run {
    pub fn new(engine: Engine) -> Self {
        Self { recording: Recording::new(engine.generation().clone()), engine }
    }

    /// Records some more generations, up to and with the `last`.
    pub fn record(&mut self, histories: &mut Histories, last: &Int, observe: Observer<'_>) -> Result<()> {
        let recorder = &mut Recorder { histories, recording: &mut self.recording };
        if self.engine.generation() == last {
            self.engine.record_present(recorder)
        } else {
            self.engine.advance_recorded(last, recorder, observe)
        }
    }
}

/// The question that is asked about a region.
pub(crate) enum Question {
    /// When it differs from the same phase of its first so many generations.
    Changes { period: Int },
    /// When it has any cell that differs from the background.
    Occupied,
    /// When it holds just what this pattern, which is under the same rule, has there.
    Matches(Snapshot),
    /// When it differs from that of this pattern, which is at the same generation.
    Differs(Snapshot),
}

pub(super) enum Standard {
    /// The first lap, which is still being recorded.
    FirstLap {
        period: Int,
    },
    Laps(Loop),
    /// Another run, with the room that is set aside for it.
    Run(Box<Run>, #[expect(dead_code, reason = "it holds the room")] Lease),
}

impl Roots for Standard {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        match self {
            Self::FirstLap { .. } => {}
            Self::Laps(laps) => laps.visit_roots(visit),
            Self::Run(run, _) => run.recording.tape.visit_roots(visit),
        }
    }
}

/// A budget of its own for a part of a job, whatever the rest takes.
pub(super) fn set_aside(budget: &Budget, purpose: &'static str, bytes: usize) -> Result<(Budget, Lease)> {
    Ok((Budget::of_room(bytes, budget), budget.take(purpose, bytes)?))
}
