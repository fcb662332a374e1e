//! Life 1.05: blocks of `.` and `*`, each placed by a `#P` line.

use super::plaintext::RowReader;
use super::preamble::{generation_on, named_rule};
use super::reader::{Cells, Reader, integer_pair};
use super::signs::is_signature;
use super::text::decode;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::tree::Builder;

/// Reads a `#` line of the Life formats as a rule or a comment.
pub(super) fn read_directive(reader: &mut Reader<'_>, has_cells: bool) -> Result<()> {
    let line = reader.text.line()?.trim_ascii_end();
    if let Some(generation) = generation_on(line).map(<[u8]>::to_vec) {
        reader.set_generation(&generation)?;
        return reader.text.skip_line();
    }
    let rule = match line {
        [_, b'R', next, ..] if !next.is_ascii_lowercase() && integer_pair(&line[2..]).is_none() => {
            Some(named_rule(line).unwrap_or_else(|| decode(&line[2..])))
        }
        _ => named_rule(line),
    };
    let Some(rule) = rule else {
        if line.len() > 1 && line.iter().all(|byte| b"#.".contains(byte)) && has_cells {
            return Err(Error::syntax("this line could be a row of cells or a comment; write live cells as `*`"));
        }
        return reader.hash_comment();
    };
    reader.change_rule(&rule, has_cells)?;
    reader.text.skip_line()
}

/// `row` is where rows go until a `#P` line says otherwise.
pub(super) fn read(reader: &mut Reader<'_>, mut row: Point) -> Result<Cells> {
    let mut builder: Option<Builder> = None;
    let mut rows = RowReader::of_life_105();
    while let Some(first) = reader.text.next_item()? {
        if first != b'#' {
            let builder = builder.get_or_insert_with(|| reader.builder(Point::default()));
            rows.read(&mut reader.text, builder, &row)?;
            row.y += 1;
            continue;
        }
        let line = reader.text.line()?.trim_ascii_end();
        if builder.is_some() && is_signature(line) {
            break;
        }
        match line {
            [_, b'P' | b'p'] => row = Point::default(),
            [_, b'P' | b'p', corner @ ..] => {
                let corner = integer_pair(corner).filter(|pair| pair.1.is_empty());
                row = corner.ok_or_else(|| Error::syntax("two integers expected after #P"))?.0?;
            }
            [_, b'N' | b'n'] => reader.change_rule("B3/S23", builder.is_some())?,
            // Here, unlike in Life 1.06, nothing else starts so.
            [_, b'r', b' ', ..] if named_rule(line).is_none() => {
                let rule = decode(&line[2..]);
                reader.set_rule(&rule);
            }
            _ => {
                read_directive(reader, builder.is_some())?;
                continue;
            }
        }
        reader.text.skip_line()?;
    }
    builder.unwrap_or_else(|| reader.builder(row)).finish()
}
