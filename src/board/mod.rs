//! Steps of plain 2D arrays, and the way between arrays and trees.

mod cell;
mod check;
mod packing;
mod rows;
mod sharing;
mod sweep;
mod wide;

use crate::cells::Parity;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::limits::JobLimits;
use crate::names::names;
use crate::rule::Rule;
use crate::tree::{Runs, Snapshot, View};
pub use cell::Cell;
use check::{are_binary, check_row, check_stack};
use rows::Flat;
use sharing::{Boards, threads_for};

/// Threads need a list of a board's rows. For a board no taller than this, that is in proportion to one row.
const MOST_ROWS_PER_COLUMN: usize = 16;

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

names!(Edges, "edges", {
    Dead => "dead",
    Wrap => "wrap",
});

/// Advances a board of 0s and 1s by one generation of Life, in place, with dead cells all around.
///
/// The board may be a `Vec` of `Vec`s, an array of arrays, or any other slice of rows. The extra
/// memory is in proportion to one row. Ragged rows, or a value other than 0 or 1, give an error
/// that names the place and leave the board unchanged. From a million cells on it uses every core,
/// or the caller's own rayon pool.
///
/// ```
/// let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// macrolife::game_of_life(&mut board)?;
/// assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), macrolife::Error>(())
/// ```
pub fn game_of_life<T: Cell, R: AsMut<[T]>>(board: &mut [R]) -> Result<()> {
    let width = board.first_mut().map_or(0, |row| row.as_mut().len());
    let (height, kernel) = (board.len(), Kernel::for_true_states(&Rule::default()));
    let boards = Boards { kernel: &kernel, width, height, wraps: false };
    let (pool, shares) = threads_for(width.saturating_mul(height));
    if shares > 1 && height / MOST_ROWS_PER_COLUMN <= width {
        let mut rows: Vec<&mut [T]> = board.iter_mut().map(R::as_mut).collect();
        let share = height.div_ceil(shares);
        if !pool.map(rows.chunks_mut(share).collect(), |rows| are_binary(rows, width)).contains(&false) {
            boards.step_pieces(&pool, rows.chunks_mut(share).collect());
            return Ok(());
        }
    } else if width > 0 && are_binary(board, width) {
        boards.step_alone(board);
        return Ok(());
    }
    board.iter_mut().enumerate().try_for_each(|(y, row)| check_row(row.as_mut(), y, width, 2))
}

/// Steps flat, row-major boards under any rule, with dead or wrapping edges.
///
/// A board holds true cell states, under B0 too. A rule's circuit is derived once, when the first
/// stepper for it is made. Threads are used as in [`game_of_life`].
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
        self.advance_stack(board, width, rows_in(board, width)?, generations)
    }

    /// Like [`advance`](Self::advance), for any number of boards that lie end to end. Each is stepped on its own.
    ///
    /// ```
    /// use macrolife::{BoardStepper, Edges, Rule};
    ///
    /// let stepper = BoardStepper::new(&Rule::default(), Edges::Dead)?;
    /// let mut boards = [1.0, 1.0, 1.0, 0.0, /* and */ 1.0, 1.0, 0.0, 0.0];
    /// stepper.advance_stack(&mut boards, 2, 2, 1)?;
    /// assert_eq!(boards, [1.0, 1.0, 1.0, 1.0, /* and */ 0.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn advance_stack<T: Cell>(
        &self,
        boards: &mut [T],
        width: usize,
        height: usize,
        generations: u64,
    ) -> Result<()> {
        check_stack(boards, width, height, self.states)?;
        if !boards.is_empty() {
            self.boards(width, height).advance_stack(Flat { source: None, target: boards, width }, generations);
        }
        Ok(())
    }

    /// Writes the generation after a board, or after a [stack](Self::advance_stack), to `next`. That must be
    /// as long, and on error is unchanged.
    pub fn step_into<T: Cell>(&self, boards: &[T], next: &mut [T], width: usize, height: usize) -> Result<()> {
        if next.len() != boards.len() {
            return Err(Error::invalid(format!("{} cells cannot be stepped into {}", boards.len(), next.len())));
        }
        check_stack(boards, width, height, self.states)?;
        if !boards.is_empty() {
            self.boards(width, height).advance_stack(Flat { source: Some(boards), target: next, width }, 1);
        }
        Ok(())
    }

    /// Fills `frames` with the trajectory of the board or [stack](Self::advance_stack) in its first `length`
    /// cells: each further `length` cells get the generation after those before. On error it is unchanged.
    ///
    /// ```
    /// use macrolife::{BoardStepper, Edges, Rule};
    ///
    /// let stepper = BoardStepper::new(&Rule::default(), Edges::Dead)?;
    /// let mut frames = [1u8, 1, 1, 9, 9, 9, 9, 9, 9];
    /// stepper.trajectory(&mut frames, 3, 3, 1)?;
    /// assert_eq!(frames, [1, 1, 1, /* then */ 0, 1, 0, /* then */ 0, 0, 0]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn trajectory<T: Cell>(&self, frames: &mut [T], length: usize, width: usize, height: usize) -> Result<()> {
        if frames.len() < length || !frames.len().is_multiple_of(length) {
            return Err(Error::invalid(format!("{} cells do not make whole frames of {length}", frames.len())));
        }
        check_stack(&frames[..length], width, height, self.states)?;
        if length == 0 {
            return Ok(());
        }
        for start in (length..frames.len()).step_by(length) {
            let (now, next) = frames[start - length..start + length].split_at_mut(length);
            self.boards(width, height).advance_stack(Flat { source: Some(now), target: next, width }, 1);
        }
        Ok(())
    }

    fn boards(&self, width: usize, height: usize) -> Boards<'_> {
        Boards { kernel: &self.kernel, width, height, wraps: self.edges == Edges::Wrap }
    }
}

fn rows_in<T>(board: &[T], width: usize) -> Result<usize> {
    if !board.len().is_multiple_of(width) {
        return Err(Error::invalid(format!("{} cells do not make whole rows of {width}", board.len())));
    }
    Ok(board.len().checked_div(width).unwrap_or(0))
}

/// The true states in these rows, the first cell at `corner`, amid the background of an even or odd generation.
pub(crate) fn read_rows<T: Cell, R: AsRef<[T]>>(
    board: &[R],
    corner: Point,
    rule: &Rule,
    parity: Parity,
    limits: &JobLimits,
) -> Result<Snapshot> {
    let width = board.first().map_or(0, |row| row.as_ref().len());
    let background = rule.background(parity);
    Snapshot::build(rule, corner, limits, |builder| {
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
    let background = view.metadata.rule.background(Parity::of(view.generation));
    let mut board = vec![vec![background; (&window.width).try_into()?]; (&window.height).try_into()?];
    for run in Runs::new(view.store, view.tree, window) {
        let row = &mut board[usize::try_from(run.y - &window.top)?];
        row[(run.x - &window.left).try_into()?..][..run.length.try_into()?].fill(run.state ^ background);
    }
    Ok(board)
}
