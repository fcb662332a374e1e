//! Bit planes of cells.
//!
//! A cell's state is spread over planes. Plane 0 holds the cells in state 1. The other planes hold,
//! in binary, the age (state - 1) of dying cells. In every row, bit x is column x.

/// The planes that 256 states need.
pub(crate) const MAX_PLANES: usize = 9;

/// One plane of 32x32 cells.
pub(crate) type LeafPlane = [u32; 32];

/// Room for the planes of a leaf under any rule.
pub(crate) const EMPTY_LEAF: [LeafPlane; MAX_PLANES] = [[0; 32]; MAX_PLANES];

pub(crate) fn planes_for(states: u16) -> usize {
    1 + (u16::BITS - (states - 2).leading_zeros()) as usize
}

/// The state's bit in each plane.
pub(crate) fn encode(state: u8) -> u16 {
    if state < 2 { state.into() } else { u16::from(state - 1) << 1 }
}

/// The state whose planes have these bits, from plane 0 up.
pub(crate) fn decode(bits: impl Iterator<Item = bool>) -> u8 {
    let code: u16 = bits.enumerate().map(|(plane, bit)| u16::from(bit) << plane).sum();
    if code < 2 { code as u8 } else { (code >> 1) as u8 + 1 }
}

/// The positions of the set bits, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// The cells of one row of a leaf that are not dead.
#[inline]
pub(crate) fn occupied(leaf: &[LeafPlane], y: usize) -> u32 {
    leaf.iter().fold(0, |cells, plane| cells | plane[y])
}

/// The cells of one row of a leaf that are in odd states, which under a History or Super rule are the live ones.
pub(crate) fn in_odd_states(leaf: &[LeafPlane], y: usize) -> u32 {
    // Plane 1 holds the odd ages, which are the even states.
    occupied(leaf, y) & !leaf.get(1).map_or(0, |plane| plane[y])
}

/// The state of one cell of a leaf.
pub(crate) fn state_at(leaf: &[LeafPlane], x: usize, y: usize) -> u8 {
    decode(leaf.iter().map(|plane| plane[y] >> x & 1 == 1))
}

/// The cells of one row of a leaf that are in this state, which is not 0.
#[inline]
pub(crate) fn in_state(leaf: &[LeafPlane], y: usize, state: u8) -> u32 {
    let planes = leaf.iter().enumerate();
    planes
        .fold(u32::MAX, |cells, (bit, plane)| cells & if encode(state) >> bit & 1 == 1 { plane[y] } else { !plane[y] })
}

/// The states other than 0 among some columns of one row of a leaf, each with its number of cells.
pub(crate) fn states_in_row(leaf: &[LeafPlane], y: usize, columns: u32) -> impl Iterator<Item = (u8, u32)> {
    let mut left = occupied(leaf, y) & columns;
    std::iter::from_fn(move || {
        let state = state_at(leaf, left.checked_ilog2()? as usize, y);
        let cells = left & in_state(leaf, y, state);
        left &= !cells;
        Some((state, cells.count_ones()))
    })
}
