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
