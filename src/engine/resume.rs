//! Runs a recursion to its end. It unwinds when a table is full or it must pause, and is then resumed.

use super::context::Context;
use super::meter::{Unwind, WORK_BETWEEN_REPORTS};
use super::policy::Obstacle;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Work;
use crate::store::retry_with_room;

/// A step that goes through more collections than this is taken to be thrashing.
const MOST_COLLECTIONS: u32 = 32;

/// Why a step did not get to its end.
#[derive(Debug)]
pub(super) enum StepError {
    /// Another plan may work. If none does, the user hears the error.
    Blocked(Obstacle, Option<Error>),
    Failed(Error),
}

impl From<Obstacle> for StepError {
    fn from(obstacle: Obstacle) -> Self {
        Self::Blocked(obstacle, None)
    }
}

impl From<Error> for StepError {
    fn from(error: Error) -> Self {
        if error.kind() == ErrorKind::Memory {
            Self::Blocked(Obstacle::NoRoom, Some(error))
        } else {
            Self::Failed(error)
        }
    }
}

/// A recursion that keeps what it has found when it unwinds.
pub(super) trait Resumable<'engine> {
    type Output;

    fn context(&mut self) -> &mut Context<'engine>;

    /// Goes on until it is done, a table is full, or the count of work reaches `pause_at`.
    fn run(&mut self, pause_at: Work) -> Result<Self::Output, Unwind>;

    /// The bytes that are resident.
    fn bytes(&self) -> usize;

    /// Grows a table or else collects. Returns false if the work in progress has no room.
    fn make_room(&mut self) -> Result<bool>;
}

pub(super) fn run_to_end<'engine, R: Resumable<'engine>>(recursion: &mut R) -> Result<R::Output, StepError> {
    let Context { limits, give_up_at, turn, .. } = *recursion.context();
    let slice_ends = turn.pause_at(limits.work());
    let run = |recursion: &mut R| recursion.run(give_up_at.min(slice_ends).min(limits.work() + WORK_BETWEEN_REPORTS));
    retry_with_room(recursion, run, |recursion, unwind| {
        let bytes = recursion.bytes();
        (recursion.context().heartbeat)(bytes);
        limits.check()?;
        if let Unwind::Blocked(obstacle) = unwind {
            return Err(obstacle.into());
        }
        if limits.work() >= give_up_at {
            return Err(Obstacle::OverQuota.into());
        }
        if unwind == Unwind::Full && (!recursion.make_room()? || recursion.context().collections > MOST_COLLECTIONS) {
            return Err(Obstacle::NoRoom.into());
        }
        if limits.work() >= slice_ends { Err(Obstacle::Interrupted.into()) } else { Ok(()) }
    })
}
