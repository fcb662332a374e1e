//! Checks that boards are whole and hold only cell states, before any of them is changed.

use super::cell::Cell;
use super::sharing::{CACHED_CELLS, threads_for};
use crate::error::{Error, Result};
use crate::kernel::{InstructionSet, with_backend};

fn all_within<T: Cell>(cells: &[T], states: u16) -> bool {
    with_backend!(InstructionSet::best(), _backend => T::all_within(cells, (states - 1) as u8))
}

pub(super) fn check_row<T: Cell>(row: &[T], y: usize, width: usize, states: u16) -> Result<()> {
    if row.len() != width {
        return Err(Error::invalid(format!("row {y} has {} cells, but row 0 has {width}", row.len())));
    }
    if all_within(row, states) {
        return Ok(());
    }
    let x = row.iter().position(|&cell| !all_within(&[cell], states)).unwrap_or(0);
    let allowed = if states == 2 { "0 or 1".into() } else { format!("from 0 to {}", states - 1) };
    Err(Error::invalid(format!("row {y}, column {x} holds {:?}, but a cell must be {allowed}", row[x])))
}

/// Whether rows have two states. It goes backwards, so that the rows stepped first are still in the cache.
pub(super) fn are_binary<T: Cell, R: AsMut<[T]>>(rows: &mut [R], width: usize) -> bool {
    rows.iter_mut().rev().all(|row| check_row(row.as_mut(), 0, width, 2).is_ok())
}

/// Checks boards that lie end to end. If there are several, the error names the board.
pub(super) fn check_stack<T: Cell>(boards: &[T], width: usize, height: usize, states: u16) -> Result<()> {
    if states - 1 > T::HIGHEST.into() {
        return Err(Error::invalid(format!(
            "cells of type {} cannot hold {states} states",
            std::any::type_name::<T>()
        )));
    }
    let size = width.saturating_mul(height);
    if !boards.len().is_multiple_of(size) {
        return Err(Error::invalid(format!("{} cells do not make whole boards of {width}x{height}", boards.len())));
    }
    let (pool, shares) = threads_for(boards.len());
    let shares = boards.chunks(boards.len().div_ceil(shares).max(1)).collect();
    if !pool.map(shares, |share| share.rchunks(CACHED_CELLS).all(|part| all_within(part, states))).contains(&false) {
        return Ok(());
    }
    for (index, row) in boards.chunks(width).enumerate() {
        check_row(row, index % height, width, states).map_err(|error| {
            if boards.len() == size { error } else { Error::invalid(format!("board {}, {error}", index / height)) }
        })?;
    }
    Ok(())
}
