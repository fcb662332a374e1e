//! One generation of a stack of boards, a band of rows at a time, on the engine's kernels.
//!
//! The boards' rows pass through the band in order, with the rows beyond each board's edges between
//! them. So small boards share a band, and a large one needs no more memory than that.

use std::ops::Range;

use super::cell::Cell;
use super::packing::{BAND_ROWS, Band};
use super::rows::Rows;
use crate::cells::{Block, Parity};
use crate::kernel::{Kernel, Scratch, with_backend};

/// Some rows of the boards, and the row of the band at which they start.
struct Run {
    rows: Range<usize>,
    y: usize,
}

/// Steps boards of one width.
pub(super) struct Sweep<'a> {
    kernel: &'a Kernel,
    wraps: bool,
    /// Its first and last rows are there only to be seen by the others.
    band: Band,
    filled: usize,
    /// The rows in the band that are yet to be written.
    runs: Vec<Run>,
    next: Band,
    /// Three neighbouring tiles of the band, each in the place of its column modulo 3, and a tile that is stepped.
    tiles: Vec<Block>,
    scratch: Scratch,
}

impl<'a> Sweep<'a> {
    pub fn new(kernel: &'a Kernel, width: usize, wraps: bool) -> Self {
        let [band, next] = [(); 2].map(|()| Band::new(width, kernel.planes()));
        let tiles = vec![Block::EMPTY; 4 * kernel.planes()];
        Self { kernel, wraps, band, filled: 0, runs: Vec::new(), next, tiles, scratch: kernel.scratch() }
    }

    /// Steps whole boards of this height.
    pub fn step_boards<T: Cell>(&mut self, rows: &mut impl Rows<T>, height: usize) {
        // A board's first row may be overwritten before its last is stepped.
        let mut ends = [Vec::new(), Vec::new()];
        for top in (0..rows.count()).step_by(height) {
            if self.wraps {
                rows.source(top + height - 1).clone_into(&mut ends[0]);
                rows.source(top).clone_into(&mut ends[1]);
            }
            self.add(rows, top..top + height, ends.each_ref().map(|end| self.wraps.then_some(&end[..])));
        }
        self.finish(rows);
    }

    /// Steps a piece of a board, given the rows above and below it unless those are dead.
    pub fn step_piece<T: Cell>(&mut self, rows: &mut impl Rows<T>, beyond: [Option<&[T]>; 2]) {
        self.add(rows, 0..rows.count(), beyond);
        self.finish(rows);
    }

    fn add<T: Cell>(&mut self, rows: &mut impl Rows<T>, mut rest: Range<usize>, [above, below]: [Option<&[T]>; 2]) {
        self.add_beyond(rows, above);
        while !rest.is_empty() {
            self.make_room(rows);
            let run = rest.start..rest.end.min(rest.start + BAND_ROWS - self.filled);
            self.load(rows.sources(run.clone()));
            rest.start = run.end;
            self.runs.push(Run { rows: run.clone(), y: self.filled });
            self.filled += run.len();
        }
        self.add_beyond(rows, below);
    }

    fn add_beyond<T: Cell>(&mut self, rows: &mut impl Rows<T>, cells: Option<&[T]>) {
        self.make_room(rows);
        match cells {
            Some(cells) => self.load(std::iter::once(cells)),
            None => self.band.clear(self.filled),
        }
        self.filled += 1;
    }

    #[inline(never)]
    fn load<'r, T: Cell>(&mut self, rows: impl Iterator<Item = &'r [T]>) {
        with_backend!(self.kernel.instructions, backend => self.band.load(backend, self.filled, rows));
    }

    /// Writes a band that is full, and moves its last two rows to the top.
    fn make_room<T: Cell>(&mut self, rows: &mut impl Rows<T>) {
        if self.filled < BAND_ROWS {
            return;
        }
        let mut waiting = None;
        if let Some(last) = self.runs.last_mut().filter(|run| run.y + run.rows.len() == BAND_ROWS) {
            waiting = Some(Run { rows: last.rows.end - 1..last.rows.end, y: 1 });
            last.rows.end -= 1;
        }
        self.finish(rows);
        self.band.move_to_top(BAND_ROWS - 2);
        self.runs.extend(waiting);
        self.filled = 2;
    }

    #[inline(never)]
    fn finish<T: Cell>(&mut self, rows: &mut impl Rows<T>) {
        self.step_band();
        with_backend!(self.kernel.instructions, backend => {
            for run in &self.runs {
                self.next.store(backend, run.y, rows.targets(run.rows.clone()));
            }
        });
        self.runs.clear();
        self.filled = 0;
    }

    fn step_band(&mut self) {
        if self.wraps {
            self.band.wrap();
        }
        let planes = self.kernel.planes();
        let (window, stepped) = self.tiles.split_at_mut(3 * planes);
        let place = |column: usize| column % 3 * planes..(column % 3 + 1) * planes;
        let last = self.band.columns();
        for column in 0..=last + 1 {
            if self.wraps || (1..=last).contains(&column) {
                self.band.read_tile(column, &mut window[place(column)]);
            } else {
                window[place(column)].fill(Block::EMPTY);
            }
            if column >= 2 {
                let around = std::array::from_fn(|side| &window[place(column - 2 + side % 3)]);
                self.kernel.step_tile(around, Parity::Even, stepped, &mut self.scratch);
                self.next.write_tile(column - 1, stepped);
            }
        }
    }
}
