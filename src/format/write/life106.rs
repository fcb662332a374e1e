//! Writes Life 1.06: the coordinates of one live cell on each line.

use std::io::Write;

use super::common::{check_size, needs_generation};
use super::{length, rule_text};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::rule::Rule;
use crate::tree::{Runs, View};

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
        rule_text::write_text_as_comments(rule, "", output)?;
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
