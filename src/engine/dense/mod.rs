//! The dense stepper: 64x64 tiles, with no hashing of cells.

mod band;
mod convert;
mod edges;
mod generation;
mod novelty;
mod pass;
mod query;
mod record;
mod sandbox;
mod seams;
mod step;
mod tiles;
mod wide;

pub(super) use convert::{TILE_LEVEL, is_compact};
pub(super) use novelty::Novelty;
pub(super) use pass::PASS;
pub(super) use record::TileWatch;
pub(crate) use sandbox::Sandbox;
pub(super) use tiles::Tiles;
