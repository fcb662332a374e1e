//! The fields of a table, one at a time, so that a row may be of any length.

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::error::Result;
use crate::format::container::markup::is_end;
use crate::format::container::text::Text;
use crate::format::read::lines::{is_comment, ruler};
use crate::format::read::signature::is_signature;

/// A longer field comes in pieces. Only a row of bare digits has a use for one.
const LONGEST_FIELD: usize = 4096;

pub(crate) struct Field<'a> {
    pub bytes: &'a [u8],
    /// Whether the next is a further piece of the same field.
    pub goes_on: bool,
    pub ends_row: bool,
    pub line: u64,
}

/// Hands the text to the parser no more than a line at a time, without comments, up to the table's end.
pub(crate) struct Fields<'r, 'a> {
    text: &'r mut Text<'a>,
    parser: csv_core::Reader,
    /// Whether `#` is a cell, so that no line is a comment.
    is_drawn: bool,
    /// The number of the line that was handed over last.
    line: u64,
    is_mid_line: bool,
    /// How many of the bytes ahead are known to be of that line and of the table.
    cleared: usize,
    field: Vec<u8>,
}

impl<'r, 'a> Fields<'r, 'a> {
    pub fn new(text: &'r mut Text<'a>, delimiter: u8, is_drawn: bool) -> Self {
        let (parser, line) = (ReaderBuilder::new().delimiter(delimiter).build(), text.place().0 - 1);
        Self { text, parser, is_drawn, line, is_mid_line: false, cleared: 0, field: vec![0; LONGEST_FIELD] }
    }

    /// Clears no bytes at the end of the table.
    fn clear_more(&mut self) -> Result<()> {
        while !self.is_mid_line {
            let line = self.text.line()?.trim_ascii();
            if is_signature(line) {
                return Ok(());
            }
            self.line += 1;
            self.is_mid_line = self.is_drawn || !line.starts_with(b"#") || (!is_comment(line) && ruler(line).is_none());
            if !self.is_mid_line {
                self.text.skip_line()?;
            }
        }
        let ahead = self.text.ahead()?;
        while self.cleared < LONGEST_FIELD && self.is_mid_line && !is_end(&ahead[self.cleared..]) {
            self.is_mid_line = ahead[self.cleared] != b'\n';
            self.cleared += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Field<'_>>> {
        let mut length = 0;
        loop {
            if self.cleared == 0 {
                self.clear_more()?;
            }
            let input = &self.text.ahead()?[..self.cleared];
            let (result, read, written) = self.parser.read_field(input, &mut self.field[length..]);
            self.text.consume(read);
            self.cleared -= read;
            length += written;
            let (goes_on, ends_row) = match result {
                ReadFieldResult::InputEmpty => continue,
                ReadFieldResult::End => return Ok(None),
                ReadFieldResult::OutputFull => (true, false),
                ReadFieldResult::Field { record_end } => (false, record_end),
            };
            return Ok(Some(Field { bytes: &self.field[..length], goes_on, ends_row, line: self.line }));
        }
    }
}
