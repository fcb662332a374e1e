//! Cells as bits and as lists: planes, blocks and positions.

mod block;
mod parity;
mod planes;
mod position;

pub(crate) use block::{Block, list_tile, occupied_in, occupied_in_tile, state_in_tile};
pub(crate) use parity::{Parity, Phase};
pub(crate) use planes::{
    EMPTY_LEAF, LeafPlane, MAX_PLANES, decode, encode, in_odd_states, in_state, occupied, planes_for, set_bits,
    state_at, states_in_row,
};
pub(crate) use position::{LiveCell, Position, sort_cells};
