//! Macrocell: a quadtree written bottom up, a node to a line.

mod nodes;
mod read;
mod signature;
mod write;

pub(super) use read::read;
pub(crate) use signature::Job;
pub(super) use write::write;
