//! Hashlife on overlapping squares, in one layer or two.

mod buffer;
mod helpers;
mod job;
mod jump;
mod recursion;
mod ships;
mod stream;
pub(super) mod tiling;

pub(super) use jump::{Layers, Squares};
pub(super) use ships::opposed_share;
