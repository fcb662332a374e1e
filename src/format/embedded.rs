//! What a saved file holds so that it needs no rule file and no flag.
//!
//! RLE has a rule's text after the cells, where Golly 5 and LifeViewer look for it. Golly would take that for nodes
//! in a macrocell file, so there it is in comments.

use std::io::Write;

use super::writer::pieces;
use crate::error::Result;
use crate::rule::{Origin, Rule};

/// What a comment starts with that holds a line of a rule's text, or the end of one, and one that holds its start.
pub(super) const RULE_LINE: &str = "#@ ";
pub(super) const UNFINISHED_RULE_LINE: &str = "#@+";
/// The comment that says that the marks of a History or Super rule count.
pub(super) const MARKS_KEPT: &str = "#MARKS kept";

pub(super) fn write_marks(rule: &Rule, output: &mut impl Write) -> Result<()> {
    if matches!(rule.origin(), Origin::Marked) {
        writeln!(output, "{MARKS_KEPT}")?;
    }
    Ok(())
}

fn text_of(rule: &Rule) -> &[String] {
    match rule.origin() {
        Origin::File(lines) => lines,
        Origin::BuiltIn | Origin::Marked => &[],
    }
}

pub(super) fn write_text(rule: &Rule, output: &mut impl Write) -> Result<()> {
    Ok(text_of(rule).iter().try_for_each(|line| writeln!(output, "{line}"))?)
}

pub(super) fn write_text_as_comments(rule: &Rule, output: &mut impl Write) -> Result<()> {
    for line in text_of(rule) {
        let mut pieces = pieces(line).peekable();
        while let Some(piece) = pieces.next() {
            writeln!(output, "{}{piece}", if pieces.peek().is_some() { UNFINISHED_RULE_LINE } else { RULE_LINE })?;
        }
    }
    Ok(())
}
