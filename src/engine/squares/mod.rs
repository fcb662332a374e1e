//! Hashlife on overlapping squares: for steps too short for cubes, tiled tori, and tight caps.

mod buffer;
mod helpers;
mod job;
mod jump;
mod record;
mod recursion;
pub(super) mod tiling;

pub(super) use jump::{Squares, base_exponent};
