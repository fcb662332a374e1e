//! Hashlife on cubes of sheared space-time, which do not overlap.
//!
//! Between steps the cells are a tree in the store, so all that is here is a cache.

mod convert;
mod recursion;
mod sharing;
mod step;
mod wavefront;

pub(super) use step::Cubes;
