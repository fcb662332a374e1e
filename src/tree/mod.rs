//! Quadtrees in a store, and the operations on them.
//!
//! A node of level k is a square of side 2^k. Level 5 is a leaf, which holds bit planes; higher
//! nodes hold four children, in the order NW, NE, SW, SE. Functions here take and return true cell
//! coordinates.

mod algebra;
mod builder;
pub(crate) mod find;
mod fold;
mod memo;
pub(crate) mod metafy;
mod motion;
mod placement;
mod quadtree;
mod rectangle;
mod rows;
mod snapshot;
pub(crate) mod soup;

pub(crate) use algebra::Combine;
pub(crate) use builder::Builder;
pub(crate) use memo::Memo;
pub(crate) use motion::under_window;
pub(crate) use placement::Placement;
pub(crate) use quadtree::{LEAF_LEVEL, MAX_LEVEL, QUADRANTS, Tree, check_level};
pub(crate) use rows::Runs;
pub(crate) use snapshot::{Comment, Holder, Metadata, Snapshot, Subject, View, Window};
