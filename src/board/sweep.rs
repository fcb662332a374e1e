//! One generation of a stack of boards, a band of rows at a time, on the engine's kernels.
//!
//! The boards' rows pass through the band in order, with the rows beyond each board's edges between
//! them. So small boards share a band, and a large one needs no more memory than that.

use super::cell::Cell;
use super::packing::Band;
use crate::kernel::{Kernel, Machine, Scratch, with_machine};

/// The rows of some boards, which all have the same, positive width.
pub(super) trait Rows<T> {
    fn source(&mut self, y: usize) -> &[T];

    /// Where the next generation of a row goes. It may be the row itself.
    fn target(&mut self, y: usize) -> &mut [T];
}

impl<T, R: AsMut<[T]>> Rows<T> for [R] {
    #[inline(always)]
    fn source(&mut self, y: usize) -> &[T] {
        self[y].as_mut()
    }

    #[inline(always)]
    fn target(&mut self, y: usize) -> &mut [T] {
        self[y].as_mut()
    }
}

/// Rows that lie end to end.
pub(super) struct Flat<'a, T> {
    /// `None` to step in place.
    pub source: Option<&'a [T]>,
    pub target: &'a mut [T],
    pub width: usize,
}

impl<T> Rows<T> for Flat<'_, T> {
    #[inline(always)]
    fn source(&mut self, y: usize) -> &[T] {
        &self.source.unwrap_or(self.target)[y * self.width..][..self.width]
    }

    #[inline(always)]
    fn target(&mut self, y: usize) -> &mut [T] {
        &mut self.target[y * self.width..][..self.width]
    }
}

/// Steps boards of one size.
pub(super) struct Sweep<'a, T> {
    kernel: &'a Kernel,
    height: usize,
    wraps: bool,
    /// Its first and last rows are there only to be seen by the others.
    band: Band,
    next: Band,
    /// For each row that the band has, the row of the boards that it is. `None` for one beyond an edge.
    rows: Vec<Option<usize>>,
    /// The first row of a board that wraps, which may be overwritten before its last row is stepped.
    first_row: Vec<T>,
    scratch: Scratch,
}

impl<'a, T: Cell> Sweep<'a, T> {
    pub fn new(kernel: &'a Kernel, width: usize, height: usize, wraps: bool) -> Self {
        let [band, next] = [(); 2].map(|()| Band::new(width, kernel.planes()));
        let rows = Vec::with_capacity(64);
        Self { kernel, height, wraps, band, next, rows, first_row: Vec::new(), scratch: kernel.scratch() }
    }

    /// Steps the boards that lie in the first `count` rows.
    pub fn step(&mut self, rows: &mut (impl Rows<T> + ?Sized), count: usize) {
        self.rows.clear();
        with_machine!(self.kernel.instructions, machine => {
            for top in (0..count).step_by(self.height) {
                self.add_board(machine, rows, top);
            }
        });
        self.flush(rows);
    }

    #[inline(always)]
    fn add_board(&mut self, machine: impl Machine, rows: &mut (impl Rows<T> + ?Sized), top: usize) {
        let (above, below) = (0, self.height + 1);
        if self.wraps {
            self.first_row.clear();
            self.first_row.extend_from_slice(rows.source(top));
        }
        for place in above..=below {
            if self.rows.len() == 64 {
                self.flush(rows);
            }
            let row = (place != above && place != below).then(|| top + place - 1);
            let cells = match row {
                Some(row) => Some(rows.source(row)),
                None if !self.wraps => None,
                None if place == above => Some(rows.source(top + self.height - 1)),
                None => Some(&self.first_row[..]),
            };
            match cells {
                Some(cells) => self.band.load(machine, self.rows.len(), cells, self.wraps),
                None => self.band.clear(self.rows.len()),
            }
            self.rows.push(row);
        }
    }

    /// Steps and writes the inner rows of the band, and moves its last two rows to the top.
    #[inline(never)]
    fn flush(&mut self, rows: &mut (impl Rows<T> + ?Sized)) {
        for column in self.band.columns() {
            let around = std::array::from_fn(|side| &self.band.tile(column + side % 3 - 1)[0]);
            let (cells, next) = (self.band.tile(column), self.next.tile_mut(column));
            self.kernel.step_block(&around, cells, false, next, &mut self.scratch);
        }
        let last = self.rows.len() - 1;
        with_machine!(self.kernel.instructions, machine => {
            for y in 1..last {
                if let Some(row) = self.rows[y] {
                    self.next.store(machine, y, rows.target(row));
                }
            }
        });
        self.band.copy_row(last - 1, 0);
        self.band.copy_row(last, 1);
        self.rows.drain(..last - 1);
    }
}
