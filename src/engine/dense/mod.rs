//! The dense stepper: 64x64 tiles, one generation at a time, with no hashing of cells.

mod convert;
mod edges;
mod novelty;
mod query;
mod sandbox;
mod seams;
mod step;
mod tiles;

pub(super) use convert::{TILE_LEVEL, is_compact};
pub(super) use novelty::Novelty;
pub(crate) use sandbox::Sandbox;
pub(super) use tiles::Tiles;
