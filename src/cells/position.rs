//! Positions that fit in a machine word, counted from an origin that their owner knows.

/// A column and a row.
pub(crate) type Position = (i64, i64);

/// A cell that is not dead. Cells sort by column, and then by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LiveCell {
    pub x: i64,
    pub y: i64,
    pub state: u8,
}

impl LiveCell {
    pub fn position(self) -> Position {
        (self.x, self.y)
    }

    pub fn at(self, (x, y): Position) -> Self {
        Self { x, y, ..self }
    }

    pub fn moved(self, (dx, dy): Position) -> Self {
        self.at((self.x + dx, self.y + dy))
    }
}

/// Sorts cells. Those near the origin are packed into a word each, which sorts with no branches.
pub(crate) fn sort_cells(cells: &mut [LiveCell]) {
    const BITS: u32 = 28;
    const OFFSET: i64 = 1 << (BITS - 1);

    if !cells.iter().all(|cell| (-OFFSET..OFFSET).contains(&cell.x) && (-OFFSET..OFFSET).contains(&cell.y)) {
        return cells.sort_unstable();
    }
    let pack = |cell: &LiveCell| (cell.x << BITS | (cell.y + OFFSET)) << u8::BITS | i64::from(cell.state);
    let mut words: Vec<i64> = cells.iter().map(pack).collect();
    words.sort_unstable();
    for (cell, word) in cells.iter_mut().zip(words) {
        let place = word >> u8::BITS;
        *cell = LiveCell { x: place >> BITS, y: place.rem_euclid(1 << BITS) - OFFSET, state: word as u8 };
    }
}
