//! Quadtrees in a store, and the operations on them.
//!
//! A node of level k is a square of side 2^k. Level 5 is a leaf, which holds bit planes; higher
//! nodes hold four children, in the order NW, NE, SW, SE. Functions here take and return true cell
//! coordinates.

mod algebra;
mod builder;
pub(crate) mod find;
mod fold;
mod history;
mod marks;
mod memo;
mod metadata;
pub(crate) mod metafy;
mod motion;
mod pair;
mod placement;
mod quadtree;
mod rectangle;
mod rows;
pub(crate) mod seams;
mod shear;
mod snapshot;
pub(crate) mod soup;

pub(crate) use algebra::Combine;
pub(crate) use builder::Builder;
pub(crate) use fold::SMALL_LEVEL;
pub(crate) use history::Extent;
pub(crate) use memo::Memo;
pub(crate) use metadata::{Comment, Metadata, SourceFile, Subject};
pub(crate) use motion::{PassName, under_window};
pub(crate) use placement::corner_of_board;
pub(crate) use quadtree::{LEAF_LEVEL, MAX_LEVEL, QUADRANTS, Tree, check_level};
pub(crate) use rows::Runs;
pub(crate) use snapshot::{Holder, LooseTile, LooseTiles, Snapshot, View, Window};
