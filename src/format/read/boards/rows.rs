//! Builds a pattern from the rows of a board, for the formats that keep boards as numbers.

use crate::cells::Parity;
use crate::error::{Error, Result};
use crate::format::read::reader::{Cells, Reader};
use crate::geometry::{Point, Rect};
use crate::store::Store;
use crate::tree::{Builder, Combine};

/// Rows of two numbers are coordinates or cells. This many rows of 0 and 1 must repeat, as coordinates do not.
const MOST_PAIRS: usize = 5;

pub(crate) struct Rows {
    builder: Builder,
    states: u16,
    /// Where the cells move if one has a state above 1, while the rule is not known.
    wider_store: Option<Store>,
    /// That of the first row, which all must have.
    width: Option<usize>,
    height: u64,
    /// The first rows, if they have two numbers each and so may be coordinates.
    pairs: Option<Vec<[u8; 2]>>,
    column: usize,
    /// Within the row in hand, the start and the number of the last run, and of the first that is no state.
    run: (usize, f64),
    fault: Option<(usize, f64)>,
    first_two: [u8; 2],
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
            wider_store: None,
            width: None,
            height: 0,
            pairs: may_be_coordinates.then(Vec::new),
            column: 0,
            run: (0, 0.0),
            fault: None,
            first_two: [0; 2],
        }
    }

    /// The same rows, for a file that may still name its rule below them. Their states are checked in the end.
    pub fn for_any_rule(self, reader: &Reader<'_>) -> Self {
        Self { states: 1 << u8::BITS, wider_store: Some(reader.store_for_any_state()), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.height == 0
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// How many cells the row in hand has so far.
    pub fn column(&self) -> usize {
        self.column
    }

    fn state_of(&self, number: f64) -> Option<u8> {
        Some(number as u8).filter(|&state| f64::from(state) == number && u16::from(state) < self.states)
    }

    fn end_run(&mut self) -> Result<()> {
        let (start, number) = self.run;
        match self.state_of(number) {
            _ if start == self.column => Ok(()),
            Some(0) => Ok(()),
            Some(state) => {
                if let Some(store) = self.wider_store.take_if(|_| !self.builder.can_hold(state)) {
                    self.builder.move_to(store)?;
                }
                self.builder.run(start as i128, self.height.into(), (self.column - start) as u128, state)
            }
            None => {
                self.fault.get_or_insert(self.run);
                Ok(())
            }
        }
    }

    /// Adds a cell to the row in hand. What is wrong with it is told at the end of the row.
    pub fn push(&mut self, number: f64) -> Result<()> {
        if number != self.run.1 {
            self.end_run()?;
            self.run = (self.column, number);
        }
        if let Some(cell) = self.first_two.get_mut(self.column) {
            *cell = number as u8;
        }
        self.column += 1;
        Ok(())
    }

    fn no_state(&self, x: usize, number: f64) -> Error {
        if self.column == 2 && self.pairs.is_some() && number.fract() == 0.0 {
            return pairs_are_ambiguous();
        }
        let states = if self.states == 2 { "0 or 1".into() } else { format!("from 0 to {}", self.states - 1) };
        Error::syntax(format!("cell {} of row {} is {number}, but must be {states}", x + 1, self.height + 1))
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.end_run()?;
        let width = *self.width.get_or_insert(self.column);
        if self.column != width {
            let cause = format!("row {} has {} cells, but the first has {width}", self.height + 1, self.column);
            return Err(Error::syntax(cause));
        }
        if let Some((x, number)) = self.fault {
            return Err(self.no_state(x, number));
        }
        match &mut self.pairs {
            Some(pairs) if width == 2 && !pairs.contains(&self.first_two) => {
                if pairs.len() < MOST_PAIRS {
                    pairs.push(self.first_two);
                }
            }
            _ => self.pairs = None,
        }
        (self.column, self.run) = (0, (0, 0.0));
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
        let (mut store, mut tree) = self.builder.finish()?;
        let rule = &reader.metadata.rule;
        if self.states > rule.states() {
            rule.check_state(store.highest_state(tree))?;
        }
        // A board holds true states, and a pattern the cells that differ from empty space.
        if rule.background(Parity::of(&reader.metadata.generation)) != 0 {
            let whole = store.rectangle(&Rect::new(0, 0, width, self.height), 1)?;
            tree = store.combine(Combine::Xor, whole, tree)?;
        }
        reader.place_board((store, tree), [width, self.height])
    }
}
