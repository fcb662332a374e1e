//! Tiles of 16x16 cells on a fixed square, for running one small soup after another.
//!
//! In a soup, most of a tile of 64x64 cells is ash that is stepped for the sake of a spark. These tiles step a third
//! as many cells. They have no links and no index, so there is nothing to make or free as the soup spreads.

mod clusters;
mod query;
mod tiles;

pub(crate) use query::Activity;
pub(crate) use tiles::{STRIDE, SmallTiles};
