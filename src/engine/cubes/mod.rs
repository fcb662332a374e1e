//! Hashlife on cubes of sheared space-time, which do not overlap.
//!
//! Between steps the cells are a tree in the store, so all that is here is a cache.

mod convert;
mod lanes;
mod layers;
mod medium;
mod paging;
mod pipeline;
mod places;
mod record;
mod recursion;
mod sharing;
mod ships;
mod step;
mod tables;
mod tally;
mod wavefront;

pub(super) use convert::{Links, Unshear};
pub(super) use lanes::Axis;
pub(super) use medium::{Medium, MetacellKernel, State};
pub(super) use recursion::{Job, Part, Worker, parts_of};
pub(super) use ships::find_streams;
pub(super) use step::Cubes;

#[cfg(test)]
mod tests;
