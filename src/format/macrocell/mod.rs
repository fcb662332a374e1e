//! Macrocell: a quadtree written bottom up, a node to a line.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
