//! One step of a plain 2D array, and the way between arrays and trees.

mod cell;
mod sweep;

use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::limits::Limits;
use crate::rule::Rule;
use crate::tree::{Runs, Snapshot, View};
pub use cell::Cell;

/// What lies beyond the edges of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that are always dead.
    #[default]
    Dead,
    /// The opposite edge: the board is a torus.
    Wrap,
}

/// Advances a board of 0s and 1s by one generation of Life, in place, with dead cells all around.
///
/// The board may be a `Vec` of `Vec`s, an array of arrays, or any other slice of rows. The extra
/// memory is in proportion to one row. Ragged rows, or a value other than 0 or 1, give an error
/// that names the place and leave the board unchanged.
///
/// ```
/// let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// macrolife::game_of_life(&mut board)?;
/// assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), macrolife::Error>(())
/// ```
pub fn game_of_life<T: Cell, R: AsMut<[T]>>(board: &mut [R]) -> Result<()> {
    let width = board.first_mut().map_or(0, |row| row.as_mut().len());
    // Backwards, so that the rows stepped first are the ones still in the cache.
    if board.iter_mut().rev().any(|row| check_row(row.as_mut(), 0, width, 2).is_err()) {
        for (y, row) in board.iter_mut().enumerate() {
            check_row(row.as_mut(), y, width, 2)?;
        }
    }
    if width > 0 {
        sweep::step(board, board.len(), &Kernel::for_true_states(&Rule::default()), false);
    }
    Ok(())
}

fn check_row<T: Cell>(row: &[T], y: usize, width: usize, states: u16) -> Result<()> {
    let highest = (states - 1) as u8;
    if row.len() != width {
        return Err(Error::invalid(format!("row {y} has {} cells, but row 0 has {width}", row.len())));
    }
    if sweep::all_within(row, highest) {
        return Ok(());
    }
    let x = row.iter().position(|&cell| !T::all_within(&[cell], highest)).unwrap_or(0);
    let allowed = if highest == 1 { "0 or 1".into() } else { format!("from 0 to {highest}") };
    Err(Error::invalid(format!("row {y}, column {x} holds {}, but a cell must be {allowed}", row[x])))
}

/// Steps flat, row-major boards under any rule, with dead or wrapping edges.
///
/// A board holds true cell states, under B0 too. Making a stepper derives the rule's circuit, so
/// keep it for all the steps.
///
/// ```
/// use macrolife::{BoardStepper, Edges};
///
/// let stepper = BoardStepper::new(&"B2/S".parse()?, Edges::Wrap)?;
/// let mut board = [1u8, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/// stepper.step(&mut board, 4)?;
/// assert_eq!(board, [0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0]);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BoardStepper {
    kernel: Kernel,
    states: u16,
    edges: Edges,
}

impl BoardStepper {
    /// The rule must not name a grid, since the board is the grid.
    pub fn new(rule: &Rule, edges: Edges) -> Result<Self> {
        if rule.grid.is_some() {
            return Err(Error::invalid(format!(
                "the rule {rule} names a grid, but a board has its own size and edges"
            )));
        }
        Ok(Self { kernel: Kernel::for_true_states(rule), states: rule.states(), edges })
    }

    /// Advances rows of `width` cells by one generation, in place. On error the board is unchanged.
    pub fn step<T: Cell>(&self, board: &mut [T], width: usize) -> Result<()> {
        self.advance(board, width, 1)
    }

    /// Like [`step`](Self::step), for any number of generations, one at a time.
    pub fn advance<T: Cell>(&self, board: &mut [T], width: usize, generations: u64) -> Result<()> {
        if self.states - 1 > T::HIGHEST.into() {
            return Err(Error::invalid(format!(
                "cells of type {} cannot hold {} states",
                std::any::type_name::<T>(),
                self.states
            )));
        }
        if board.is_empty() {
            return Ok(());
        }
        if !board.len().is_multiple_of(width) {
            return Err(Error::invalid(format!("{} cells do not make whole rows of {width}", board.len())));
        }
        let (height, highest) = (board.len() / width, (self.states - 1) as u8);
        if !board.rchunks(1 << 16).all(|part| sweep::all_within(part, highest)) {
            for (y, row) in board.chunks(width).enumerate() {
                check_row(row, y, width, self.states)?;
            }
        }
        for _ in 0..generations {
            sweep::step(&mut sweep::Flat(board, width), height, &self.kernel, self.edges == Edges::Wrap);
        }
        Ok(())
    }
}

/// The true states in these rows, the first cell at (0, 0), amid the background of generation 0.
pub(crate) fn read_rows<T: Cell, R: AsRef<[T]>>(board: &[R], rule: &Rule, limits: &Limits) -> Result<Snapshot> {
    let width = board.first().map_or(0, |row| row.as_ref().len());
    let background = rule.background(false);
    Snapshot::build(rule, Point::default(), limits, |builder| {
        for (y, row) in board.iter().map(R::as_ref).enumerate() {
            check_row(row, y, width, rule.states())?;
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if let state @ 1.. = run[0].state() ^ background {
                    builder.run(x, y as i128, run.len() as u128, state)?;
                }
                x += run.len() as i128;
            }
        }
        Ok(())
    })
}

/// The true states of a rectangle's cells, as rows that take at most `cap` bytes.
pub(crate) fn write_rows(view: View<'_>, window: &Rect, cap: usize) -> Result<Vec<Vec<u8>>> {
    if window.width < 0 || window.height < 0 {
        return Err(Error::invalid("a window cannot have a negative size"));
    }
    if (&window.width + size_of::<Vec<u8>>()) * (&window.height + 1) > cap {
        return Err(Error::memory("the window", cap).with_kind(ErrorKind::TooLarge));
    }
    let background = view.metadata.rule.background(view.generation.bit(0));
    let mut board = vec![vec![background; (&window.width).try_into()?]; (&window.height).try_into()?];
    for run in Runs::new(view.store, view.tree, window) {
        let row = &mut board[usize::try_from(run.y - &window.top)?];
        row[(run.x - &window.left).try_into()?..][..run.length.try_into()?].fill(run.state ^ background);
    }
    Ok(board)
}
