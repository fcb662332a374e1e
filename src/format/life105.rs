//! Life 1.05: blocks of `.` and `*`, each placed by a `#P` line.

use super::plaintext::read_row;
use super::reader::{Cells, Reader, integer_pair};
use super::text::decode;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::tree::Builder;

/// `row` is where rows go until a `#P` line says otherwise.
pub(super) fn read(reader: &mut Reader<'_>, mut row: Point) -> Result<Cells> {
    let mut builder: Option<Builder> = None;
    while let Some(first) = reader.text.next_item()? {
        if first != b'#' {
            let builder = builder.get_or_insert_with(|| reader.builder(Point::default()));
            read_row(&mut reader.text, builder, &row)?;
            row.y += 1;
            continue;
        }
        let line = reader.text.line()?.trim_ascii_end().to_vec();
        let states = reader.metadata.rule.states();
        match (line.get(1).map(u8::to_ascii_uppercase), line.get(2..).unwrap_or_default()) {
            (Some(b'P'), []) => row = Point::default(),
            (Some(b'P'), corner) => {
                let corner = integer_pair(corner).filter(|pair| pair.1.is_empty());
                row = corner.ok_or_else(|| Error::syntax("two integers expected after #P"))?.0?;
            }
            (Some(b'N'), []) => reader.set_rule("B3/S23")?,
            (Some(b'R'), rule) => reader.set_rule(&decode(rule))?,
            _ => {
                reader.hash_comment()?;
                continue;
            }
        }
        if builder.is_some() && reader.metadata.rule.states() != states {
            return Err(Error::syntax("the rule must come before the cells"));
        }
        reader.text.skip_line()?;
    }
    builder.unwrap_or_else(|| reader.builder(row)).finish()
}
