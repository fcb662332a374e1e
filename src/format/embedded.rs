//! What a saved file holds so that it needs no rule file.
//!
//! RLE has a rule's text after the cells, where Golly 5 and LifeViewer look for it. Golly would take that for nodes
//! in a macrocell file, so there it is in comments, as it is in the other formats.

use std::io::Write;

use super::writer::pieces;
use crate::error::Result;
use crate::rule::{Origin, Rule};

/// What a comment starts with that holds a line of a rule's text, or the end of one, and one that holds its start.
pub(super) const RULE_LINE: &str = "#@ ";
pub(super) const UNFINISHED_RULE_LINE: &str = "#@+";
/// Files of format version 2 have this line under a History or Super rule. It is no comment of the user's.
pub(super) const MARKS_KEPT: &str = "#MARKS kept";

/// A table that is cut short is another table. So the text after RLE's `!` says that its end is marked.
pub(super) const END_ANNOUNCEMENT: &str = "# The last line of this rule is: # end";
pub(super) const END_OF_RULE: &str = "# end";

pub(super) fn text_of(rule: &Rule) -> &[String] {
    match rule.origin() {
        Origin::File(lines) => lines,
        Origin::BuiltIn | Origin::Marked(_) => &[],
    }
}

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
