//! What an engine is lent while it advances under watch.

use super::histories::Histories;
use super::tape::Tape;
use crate::engine::meter::Unwind;
use crate::engine::policy::Obstacle;
use crate::engine::resume::StepError;
use crate::error::{Error, ErrorKind, Result};
use crate::number::Int;
use crate::store::{Full, Id};

/// Which ids the memos of a fold are about, and how often those have been renumbered.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Numbering {
    Faces(u64),
    Squares(u64),
}

/// What has been recorded of one engine's run.
pub(crate) struct Recording {
    pub tape: Tape,
    /// A generation from which the cells are known to repeat, if one lap from there is being recorded.
    pub(super) lap_start: Option<Int>,
    /// For faces and for squares, the last count of renumberings and the name of the memos that go with it.
    names: [Option<(u64, Id)>; 2],
}

impl Recording {
    pub fn new(start: Int) -> Self {
        Self { tape: Tape::new(start), lap_start: None, names: [None; 2] }
    }

    /// Says that earlier generations will not be read again.
    pub fn forget_before(&mut self, generation: &Int, histories: &mut Histories) -> Result<()> {
        self.tape.forget_before(self.lap_start.as_ref().map_or(generation, |start| start.min(generation)));
        self.tape.compact(histories)
    }
}

pub(crate) struct Recorder<'a> {
    pub histories: &'a mut Histories,
    /// Its tape ends at the engine's generation.
    pub recording: &'a mut Recording,
}

impl Recorder<'_> {
    /// The name that keeps a fold's memos apart from those of other engines, and from those whose ids are void.
    pub(in crate::engine) fn name_for(&mut self, numbering: Numbering) -> Id {
        let (last, count) = match numbering {
            Numbering::Faces(count) => (&mut self.recording.names[0], count),
            Numbering::Squares(count) => (&mut self.recording.names[1], count),
        };
        last.take_if(|&mut (last_count, _)| last_count != count);
        last.get_or_insert_with(|| (count, self.histories.new_name())).1
    }
}

/// Why a fold stops: for the engine's tables, or for those of the histories.
pub(in crate::engine) enum Halt {
    Unwind(Unwind),
    Failed(Error),
}

impl Halt {
    /// The form that a [resumable](crate::engine::resume::Resumable) recursion returns.
    pub fn sorted<T>(outcome: Result<T, Self>) -> Result<Result<T, StepError>, Unwind> {
        match outcome {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Unwind(unwind)) => Err(unwind),
            Err(Self::Failed(error)) if error.kind() == ErrorKind::Memory => {
                Ok(Err(StepError::Blocked(Obstacle::NoRoomToRecord, Some(error))))
            }
            Err(Self::Failed(error)) => Ok(Err(StepError::Failed(error))),
        }
    }
}

impl From<Unwind> for Halt {
    fn from(unwind: Unwind) -> Self {
        Self::Unwind(unwind)
    }
}

impl From<Full> for Halt {
    fn from(full: Full) -> Self {
        Self::Unwind(full.into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
