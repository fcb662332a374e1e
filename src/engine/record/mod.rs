//! Records the history of a region while an engine advances, however it does so.
//!
//! Each way of stepping has a `record.rs` of its own. Cubes and squares fold over the memos that a step has made, and so
//! cost only what is new along the region's path. Tiles are looked at in each generation in which the region may change.

mod histories;
mod laps;
mod recorder;
mod tape;

pub(crate) use histories::Histories;
pub(super) use recorder::{Halt, Numbering};
pub(crate) use recorder::{Recorder, Recording};
pub(crate) use tape::Loop;
