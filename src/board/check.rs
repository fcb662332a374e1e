//! Checks that boards are whole and hold only cell states, before any of them is changed.

use super::cell::Cell;
use crate::error::{Error, Result};
use crate::kernel::{InstructionSet, with_machine};

/// This many cells of any type fit in a second-level cache.
pub(super) const CACHED_CELLS: usize = 1 << 15;

fn all_within<T: Cell>(cells: &[T], states: u16) -> bool {
    with_machine!(InstructionSet::best(), _machine => T::all_within(cells, (states - 1) as u8))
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

/// Checks rows of two states.
pub(super) fn check_rows<T: Cell, R: AsMut<[T]>>(board: &mut [R], width: usize) -> Result<()> {
    // Backwards, so that the rows stepped first are the ones still in the cache.
    if board.iter_mut().rev().any(|row| check_row(row.as_mut(), 0, width, 2).is_err()) {
        for (y, row) in board.iter_mut().enumerate() {
            check_row(row.as_mut(), y, width, 2)?;
        }
    }
    Ok(())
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
    if boards.rchunks(CACHED_CELLS).all(|part| all_within(part, states)) {
        return Ok(());
    }
    for (index, row) in boards.chunks(width).enumerate() {
        check_row(row, index % height, width, states).map_err(|error| {
            if boards.len() == size { error } else { Error::invalid(format!("board {}, {error}", index / height)) }
        })?;
    }
    Ok(())
}
