//! Writes a rule's text into a pattern's file, in the ways that `embedded` describes.

use std::io::Write;

use super::common::pieces;
use crate::error::Result;
use crate::format::embedded::{END_ANNOUNCEMENT, END_OF_RULE, RULE_LINE, UNFINISHED_RULE_LINE, text_of};
use crate::rule::Rule;

pub(super) fn write_text(rule: &Rule, output: &mut impl Write) -> Result<()> {
    let [name, sections @ ..] = text_of(rule) else { return Ok(()) };
    writeln!(output, "{name}\n{END_ANNOUNCEMENT}")?;
    sections.iter().try_for_each(|line| writeln!(output, "{line}"))?;
    Ok(writeln!(output, "{END_OF_RULE}")?)
}

/// Each line starts with `prefix`.
pub(super) fn write_text_as_comments(rule: &Rule, prefix: &str, output: &mut impl Write) -> Result<()> {
    for line in text_of(rule) {
        let mut pieces = pieces(line).peekable();
        while let Some(piece) = pieces.next() {
            let tag = if pieces.peek().is_some() { UNFINISHED_RULE_LINE } else { RULE_LINE };
            writeln!(output, "{prefix}{tag}{piece}")?;
        }
    }
    Ok(())
}
