//! Parts the cells of small tiles into clusters by a flood fill, with no sorting.

use super::query::columns_between;
use super::tiles::{SIDE, SmallTiles};
use crate::cells::{LiveCell, Position, set_bits};
use crate::error::Result;

/// Cells this near each other have a neighbour in common.
const NEAR: i64 = 2;
/// So many rows are looked at as one word, each in 16 bits of it.
const ROWS_IN_WORD: usize = 4;
const IN_EACH_ROW: u64 = 0x0001_0001_0001_0001;

impl SmallTiles {
    /// Marks the cells of both generations.
    fn mark(&mut self) {
        let (plane_length, next_column) = (self.layout.plane_length(), (self.layout.side() * SIDE) as usize);
        let [even, odd] = self.cells.each_ref().map(|cells| cells.rows().chunks_exact(plane_length));
        for (even, odd) in even.zip(odd).take(self.planes) {
            for (_, rows) in self.layout.rows_of(self.used) {
                let odd = odd[rows.start + 1..].iter().zip(&odd[rows.start + 1 + next_column..]);
                let marks = self.marks.rows_mut()[rows.clone()].iter_mut();
                for ((mark, even), (left, right)) in marks.zip(&even[rows]).zip(odd) {
                    *mark |= even | left >> 1 | right << (SIDE - 1);
                }
            }
        }
    }

    /// Moves the marked cells that are near one to the list.
    #[inline]
    fn take_near(&mut self, (x, y): Position, list: &mut Vec<Position>) {
        for column in (x - NEAR).div_euclid(SIDE)..=(x + NEAR).div_euclid(SIDE) {
            let columns = u64::from(columns_between(x - NEAR, x + NEAR, column));
            let rows = &mut self.marks.rows_mut()[self.layout.row_at(column, y - NEAR)..][..=2 * NEAR as usize];
            let first_rows = rows[..ROWS_IN_WORD].iter().rfold(0, |word, &row| word << SIDE | u64::from(row));
            let found = [first_rows & (columns * IN_EACH_ROW), u64::from(rows[ROWS_IN_WORD]) & columns];
            for row in rows {
                *row &= !columns as u16;
            }
            for (top, found) in [y - NEAR, y + NEAR].into_iter().zip(found) {
                list.extend(set_bits(found).map(|bit| (column * SIDE + bit as i64 % SIDE, top + bit as i64 / SIDE)));
            }
        }
    }

    /// Tells `visit` the cells of each cluster, until it returns false. Returns whether all were visited.
    ///
    /// No two clusters have a neighbour in common, now or in the next generation.
    pub fn all_clusters(&mut self, mut visit: impl FnMut(&[LiveCell]) -> Result<bool>) -> Result<bool> {
        self.step(1);
        self.mark();
        let outcome = self.visit_marked(&mut visit);
        if !matches!(outcome, Ok(true)) {
            for (_, rows) in self.layout.rows_of(self.used) {
                self.marks.rows_mut()[rows].fill(0);
            }
        }
        outcome
    }

    fn visit_marked(&mut self, visit: &mut impl FnMut(&[LiveCell]) -> Result<bool>) -> Result<bool> {
        let (mut marked, mut cells) = (Vec::new(), Vec::new());
        for (column, rows) in self.layout.rows_of(self.used) {
            let mut row = rows.start;
            while let Some(skipped) = first_marked(&self.marks.rows()[row..rows.end]) {
                row += skipped;
                let x = column * SIDE + i64::from(self.marks.rows()[row].trailing_zeros());
                marked.clear();
                self.take_near((x, self.used.first.1 * SIDE + (row - rows.start) as i64), &mut marked);
                let mut done = 0;
                while let Some(&position) = marked.get(done) {
                    self.take_near(position, &mut marked);
                    done += 1;
                }
                cells.clear();
                let with_states = marked.iter().map(|&(x, y)| LiveCell { x, y, state: self.state_at((x, y)) });
                cells.extend(with_states.filter(|cell| cell.state != 0));
                if !cells.is_empty() && !visit(&cells)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// The first row that has a mark. Most have none, so they are passed over a tile at a time.
fn first_marked(rows: &[u16]) -> Option<usize> {
    let (tiles, _) = rows.as_chunks::<{ SIDE as usize }>();
    let empty = SIDE as usize * tiles.iter().take_while(|tile| tile.iter().fold(0, |any, row| any | row) == 0).count();
    Some(empty + rows[empty..].iter().position(|&row| row != 0)?)
}
