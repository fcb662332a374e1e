//! Cells as bits and as lists: planes, blocks and positions.

mod block;
mod planes;
mod position;

pub(crate) use block::{Block, cells_of_tile, occupied_in_tile, state_in_tile};
pub(crate) use planes::{EMPTY_LEAF, LeafPlane, MAX_PLANES, decode, encode, occupied, planes_for, set_bits, state_at};
pub(crate) use position::{LiveCell, Position};
