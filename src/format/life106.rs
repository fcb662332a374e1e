//! Life 1.06, and the lists of Xlife: the coordinates of one live cell on each line.

use std::io::Write;

use super::life105::read_directive;
use super::reader::{Cells, Reader, integer_pair};
use super::signs::is_signature;
use super::text::LINE;
use super::writer::{check_size, needs_generation};
use super::{embedded, length};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::rule::Rule;
use crate::tree::{Runs, View};

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    const EXPECTED: &str = "two integers expected";
    // The format has no rule, but we and some other programs add Life 1.05's line for it.
    while reader.text.next_item()? == Some(b'#') {
        read_directive(reader, false)?;
    }
    let mut builder = reader.builder(Point::default());
    while let Some(first) = reader.text.next_item()? {
        if first == b'#' {
            if is_signature(reader.text.line()?) {
                break;
            }
            read_directive(reader, true)?;
            continue;
        }
        let line = reader.text.line()?;
        let (cell, rest) = match integer_pair(line) {
            Some(pair) if line.len() < LINE => pair,
            _ => return Err(Error::syntax(EXPECTED)),
        };
        builder.cell(&cell?, 1)?;
        let length = line.len() - rest.len();
        reader.text.consume(length);
        reader.text.expect_line_end(EXPECTED)?;
    }
    builder.finish()
}

pub(super) fn check(view: View<'_>, bounds: &Rect) -> Result<()> {
    let ends = [bounds.left.clone(), bounds.top.clone(), bounds.right(), bounds.bottom()];
    if !ends.iter().all(|end| end.is_writable()) {
        return Err(Error::too_large("the coordinates have too many digits for Life 1.06; use macrocell (.mc)"));
    }
    check_size(length::of_life106(view.store, view.tree), "Life 1.06")
}

pub(super) fn write(view: View<'_>, bounds: &Rect, output: &mut impl Write) -> Result<()> {
    writeln!(output, "#Life 1.06")?;
    let rule = &view.metadata.rule;
    if *rule != Rule::default() {
        embedded::write_text_as_comments(rule, "", output)?;
        writeln!(output, "#R {rule}")?;
    }
    if needs_generation(view) {
        writeln!(output, "#G {}", view.generation)?;
    }
    for (cell, _) in Runs::new(view.store, view.tree, bounds).cells() {
        writeln!(output, "{} {}", cell.x, cell.y)?;
    }
    Ok(())
}
