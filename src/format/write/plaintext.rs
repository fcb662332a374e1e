//! Writes plaintext (.cells): a picture of `.` and `O` under `!` comments.

use std::io::{Read, Write, repeat};

use super::common::{check_size, comment_lines, needs_generation};
use super::rule_text;
use crate::error::{Error, Result};
use crate::format::embedded::named_rule;
use crate::geometry::Rect;
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::{Comment, Metadata, Runs, View};

/// What is drawn of cells with these bounds: all of a bounded grid, or else the cells.
fn picture_area(rule: &Rule, cells: &Rect) -> Rect {
    let mut area = rule.whole_grid(Some(cells.clone())).unwrap_or(Rect::EMPTY);
    // The picture is read back from (0, 0), where triangles must point as they do now.
    if !rule.is_bounded() && !rule.shape().allows_move(&area.corner()) {
        area.left -= 1;
        area.width += 1;
    }
    area
}

fn write_header(view: View<'_>, output: &mut impl Write) -> Result<()> {
    let Metadata { rule, comments, .. } = view.metadata;
    let seems_to_name_rule = |comment: &Comment| named_rule(comment.text.trim().as_bytes()).is_some();
    if *rule != Rule::default() || comments.iter().any(seems_to_name_rule) {
        rule_text::write_text_as_comments(rule, "!", output)?;
        writeln!(output, "!Rule: {rule}")?;
    } else if comments.is_empty() {
        writeln!(output, "!")?;
    }
    if needs_generation(view) {
        writeln!(output, "!#G {}", view.generation)?;
    }
    comment_lines(view.metadata, ["!Name:", "!Author:", "!"], output)
}

pub(super) fn write(view: View<'_>, cells: &Rect, output: &mut impl Write) -> Result<()> {
    let bounds = &picture_area(&view.metadata.rule, cells);
    check_size((&bounds.width + 1).to_f64() * bounds.height.to_f64(), "plaintext")?;
    write_header(view, output)?;
    let mut fill =
        |byte: u8, count: Int| Ok::<_, Error>(std::io::copy(&mut repeat(byte).take(count.try_into()?), output)?);
    let mut x = bounds.left.clone();
    let mut y = bounds.top.clone();
    for run in Runs::new(view.store, view.tree, bounds).map(Some).chain([None]) {
        let row = run.as_ref().map_or_else(|| bounds.bottom(), |run| run.y.clone());
        while y < row {
            fill(b'.', bounds.right() - x)?;
            fill(b'\n', 1.into())?;
            x = bounds.left.clone();
            y += 1;
        }
        if let Some(run) = run {
            fill(b'.', &run.x - x)?;
            x = run.x + &run.length;
            fill(b'O', run.length)?;
        }
    }
    if bounds.is_empty() {
        writeln!(output, ".")?;
    }
    Ok(())
}
