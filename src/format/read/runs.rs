//! The run-length body that RLE and MCell share.
//!
//! This is a hand-written state machine rather than `nom`, since nearly all of a large file is here.

use super::reader::Reader;
use super::short_runs::{ShortRuns, Stretch};
use super::signature::starts_rule_text;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::tree::Builder;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Rle,
    /// One line at a time, with the prefixes `a` to `j`.
    MCell,
}

pub(crate) struct Body {
    pub builder: Builder,
    dialect: Dialect,
    x: i128,
    y: i128,
    count: Option<u64>,
    /// The number of 24s that a lower-case prefix adds to the next capital.
    prefix: Option<u32>,
    short_runs: ShortRuns,
    /// Whether the `!` was reached.
    pub is_closed: bool,
    /// For MCell, the box around all that is not state 0 in the file. That includes marks that are dropped.
    pub extent: Option<Rect>,
}

impl Body {
    pub fn new(builder: Builder, dialect: Dialect) -> Self {
        let short_runs = ShortRuns::new();
        Self { builder, dialect, x: 0, y: 0, count: None, prefix: None, short_runs, is_closed: false, extent: None }
    }

    /// The rows that have been started.
    pub fn rows(&self) -> i128 {
        self.y + i128::from(self.x > 0 || self.prefix.is_some())
    }

    /// Takes short runs of states 0 and 1 from the start of `text`, and returns the bytes taken.
    fn short_runs(&mut self, text: &[u8]) -> Result<usize> {
        let first = (self.x as u32).wrapping_add(self.builder.skew()) % 32;
        let left = self.x - i128::from(first);
        let Stretch { bytes, end, words } = self.short_runs.read(text, first as usize);
        for (at, &word) in words.iter().enumerate().filter(|&(_, &word)| word != 0) {
            self.builder.word(left + 64 * at as i128, self.y, word, 1)?;
        }
        self.x = left + end as i128;
        Ok(bytes)
    }

    fn take_count(&mut self) -> Result<i128> {
        match self.count.take() {
            Some(0) => Err(Error::syntax("a run count is 0")),
            count => Ok(count.unwrap_or(1).into()),
        }
    }

    fn run(&mut self, reader: &mut Reader<'_>, state: u32) -> Result<()> {
        let state = reader.state(state)?;
        let length = self.take_count()?;
        if self.dialect == Dialect::MCell && state != 0 {
            let run = Rect::new(self.x, self.y, length, 1);
            self.extent = Some(self.extent.as_ref().unwrap_or(&run).union(&run));
        }
        if !self.builder.can_hold(state) {
            self.builder.move_to(reader.store_for_any_state())?;
        }
        if state != 0 {
            self.builder.run(self.x, self.y, length as u128, state)?;
        }
        self.x += length;
        Ok(())
    }

    /// Reads to the end of the body or, for MCell, of the line.
    pub fn read(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let rle = self.dialect == Dialect::Rle;
        loop {
            let ahead = reader.text.ahead()?;
            let Some(&byte) = ahead.first() else { return Ok(()) };
            if rle && self.count.is_none() && self.prefix.is_none() && ShortRuns::may_start(ahead) {
                let taken = self.short_runs(ahead)?;
                if taken > 0 {
                    reader.text.consume(taken);
                    continue;
                }
            }
            // A line break may part a prefix from its capital only where prefixes are in use.
            let waits = byte.is_ascii_whitespace() && reader.file_states() > 25;
            if rle && self.prefix.is_some() && !matches!(byte, b'A'..=b'X') && !waits {
                self.prefix = None;
                self.run(reader, 1)?;
            }
            match byte {
                b'\n' if !rle => return Ok(()),
                _ if byte.is_ascii_whitespace() => {}
                b'A'..=b'X' => {
                    let state = 24 * self.prefix.take().unwrap_or(0) + u32::from(byte - b'@');
                    self.run(reader, state)?;
                }
                _ if self.prefix.is_some() => return Err(reader.text.unexpected("the cells, after a state prefix")),
                b'0'..=b'9' => {
                    let count =
                        self.count.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                    self.count =
                        Some(count.ok_or_else(|| Error::too_large("run count too large: the most is 2^64 - 1"))?);
                }
                b'a'..=b'j' if !rle => self.prefix = Some(u32::from(byte - b'a') + 1),
                b'p'..=b'y' if rle => self.prefix = Some(u32::from(byte - b'p') + 1),
                b'b' | b'.' => self.run(reader, 0)?,
                b'o' | b'z' => self.run(reader, 1)?,
                b'$' => (self.x, self.y) = (0, self.y + self.take_count()?),
                b'!' => {
                    self.count = None;
                    self.is_closed = true;
                    return Ok(());
                }
                b'#' if rle && reader.text.at_line_start() => {
                    reader.hash_comment()?;
                    continue;
                }
                b'@' if rle && starts_rule_text(reader.text.line()?) => return Ok(()),
                _ if reader.text.at_end()? => return Ok(()),
                _ => return Err(reader.text.unexpected("the cells")),
            }
            reader.text.consume(1);
        }
    }

    pub fn finish(mut self, reader: &mut Reader<'_>) -> Result<super::reader::Cells> {
        if self.prefix.is_some() && self.dialect == Dialect::Rle && reader.file_states() <= 25 {
            self.run(reader, 1)?;
        } else if self.count.is_some() || self.prefix.is_some() {
            let (line, column) = reader.text.last_place();
            return Err(Error::syntax("the file ends inside a run").at(line, column));
        }
        self.builder.finish()
    }
}
