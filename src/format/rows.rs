//! Builds a pattern from the rows of a board, for the formats that keep boards as numbers.

use super::reader::{Cells, Reader};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::tree::Builder;

/// Rows of two numbers are coordinates or cells. This many rows of 0 and 1 must repeat, as coordinates do not.
const MOST_PAIRS: usize = 5;

pub(super) struct Rows {
    builder: Builder,
    states: u16,
    /// The true state of empty space.
    background: u8,
    /// That of the first row, which all must have.
    width: Option<usize>,
    height: u64,
    /// The first rows, if they have two numbers each and so may be coordinates.
    pairs: Option<Vec<[u8; 2]>>,
}

fn pairs_are_ambiguous() -> Error {
    Error::syntax(
        "rows of two numbers could be the coordinates of live cells, or a board two cells wide; for coordinates, \
         write one `x y` on each line under `#Life 1.06`, and for a board, add a column of 0",
    )
}

impl Rows {
    /// With `may_be_coordinates`, a board that is two cells wide is read only if it repeats a row.
    pub fn new(reader: &Reader<'_>, may_be_coordinates: bool) -> Self {
        let rule = &reader.metadata.rule;
        Self {
            builder: reader.builder(Point::default()),
            states: rule.states(),
            background: rule.background(reader.metadata.generation.bit(0)),
            width: None,
            height: 0,
            pairs: may_be_coordinates.then(Vec::new),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.height == 0
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    fn state(&self, row: &[f64], x: usize) -> Result<u8> {
        let number = row[x];
        if f64::from(number as u8) == number && u16::from(number as u8) < self.states {
            return Ok(number as u8);
        }
        if row.len() == 2 && self.pairs.is_some() && number.fract() == 0.0 {
            return Err(pairs_are_ambiguous());
        }
        let states = if self.states == 2 { "0 or 1".into() } else { format!("from 0 to {}", self.states - 1) };
        Err(Error::syntax(format!("cell {} of row {} is {number}, but must be {states}", x + 1, self.height + 1)))
    }

    pub fn push(&mut self, row: &[f64]) -> Result<()> {
        let width = *self.width.get_or_insert(row.len());
        if row.len() != width {
            let cause = format!("row {} has {} cells, but the first has {width}", self.height + 1, row.len());
            return Err(Error::syntax(cause));
        }
        let mut x = 0;
        while x < width {
            let length = row[x..].iter().take_while(|&&number| number == row[x]).count();
            if let state @ 1.. = self.state(row, x)? ^ self.background {
                self.builder.run(x as i128, self.height.into(), length as u128, state)?;
            }
            x += length;
        }
        match (&mut self.pairs, row) {
            (Some(pairs), &[x, y]) if !pairs.contains(&[x as u8, y as u8]) => {
                if pairs.len() < MOST_PAIRS {
                    pairs.push([x as u8, y as u8]);
                }
            }
            _ => self.pairs = None,
        }
        self.height += 1;
        Ok(())
    }

    pub fn finish(self, reader: &mut Reader<'_>) -> Result<Cells> {
        let width = self.width.unwrap_or(0) as u64;
        if width == 0 {
            return Err(Error::syntax("the board has no cells"));
        }
        if self.pairs.is_some() {
            return Err(pairs_are_ambiguous());
        }
        reader.check_size(width, self.height..=self.height)?;
        reader.place_board(self.builder.finish()?, [width, self.height])
    }
}
