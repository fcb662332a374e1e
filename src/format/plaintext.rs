//! Plaintext (.cells): a picture of `.` and `O` under `!` comments.

use std::io::{Read, Write, repeat};

use nom::Parser;
use nom::bytes::complete::is_a;

use super::reader::{Cells, Reader};
use super::text::{Text, after};
use super::writer::{check_size, comment_lines};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::tree::{Builder, Runs, Subject, View};

/// Reads one row of a picture, of any length, whose first cell is `start`.
pub(super) fn read_row(text: &mut Text<'_>, builder: &mut Builder, start: &Point) -> Result<()> {
    let mut x = start.x.clone();
    loop {
        let Ok((_, row)) = is_a::<_, _, ()>(".Oo*").parse(text.ahead()?) else { break };
        for column in (0..row.len()).filter(|&column| row[column] != b'.') {
            builder.cell(&(&x + column, &start.y).into(), 1)?;
        }
        let length = row.len();
        text.consume(length);
        x += length;
    }
    text.skip_blanks()?;
    if !text.at_end()? && !text.line()?.is_empty() {
        return Err(text.unexpected("a row of cells"));
    }
    Ok(())
}

/// `indent` is that of the first row, if the text has already been moved past it.
pub(super) fn read(reader: &mut Reader<'_>, mut indent: Option<usize>) -> Result<Cells> {
    let mut builder = reader.builder(Point::default());
    let (mut y, mut blanks, mut any_row) = (0u64, indent.unwrap_or(0), false);
    while !reader.text.at_end()? {
        let line = reader.text.line()?;
        if line.starts_with(b"!") {
            let tags = [("!Name:", Subject::Name), ("!Author:", Subject::Author), ("!", Subject::Other)];
            let (tag, subject) = tags.into_iter().find(|(tag, _)| after(line, tag).is_some()).unwrap_or(tags[2]);
            reader.comment(tag.len(), subject)?;
        } else {
            if !line.is_empty() && *indent.get_or_insert(blanks) != blanks {
                return Err(Error::syntax("the rows are not indented alike; write dead cells as `.`"));
            }
            read_row(&mut reader.text, &mut builder, &(0, y).into())?;
            y += 1;
            any_row = true;
            if !reader.text.at_end()? {
                reader.text.skip_line()?;
            }
        }
        blanks = reader.text.skip_blanks()?;
    }
    if any_row { builder.finish() } else { Err(Error::syntax("no pattern found")) }
}

pub(super) fn check(bounds: &Rect) -> Result<()> {
    check_size((&bounds.width + 1).to_f64() * bounds.height.to_f64(), "plaintext")
}

pub(super) fn write(view: View<'_>, bounds: &Rect, output: &mut impl Write) -> Result<()> {
    if view.metadata.comments.is_empty() {
        writeln!(output, "!")?;
    }
    comment_lines(view.metadata, ["!Name:", "!Author:", "!"], output)?;
    let mut fill =
        |byte: u8, count: Int| Ok::<_, Error>(std::io::copy(&mut repeat(byte).take(count.try_into()?), output)?);
    let (mut x, mut y) = (bounds.left.clone(), bounds.top.clone());
    for run in Runs::new(view.store, view.tree, bounds) {
        while y < run.y {
            fill(b'.', bounds.right() - x)?;
            fill(b'\n', 1.into())?;
            x = bounds.left.clone();
            y += 1;
        }
        fill(b'.', &run.x - x)?;
        x = run.x + &run.length;
        fill(b'O', run.length)?;
    }
    fill(b'.', if bounds.is_empty() { 1.into() } else { bounds.right() - x })?;
    fill(b'\n', 1.into()).map(drop)
}
