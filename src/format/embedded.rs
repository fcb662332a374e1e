//! What a saved file holds so that it needs no rule file.
//!
//! RLE has a rule's text after the cells, where Golly 5 and LifeViewer look for it. Golly would take that for nodes
//! in a macrocell file, so there it is in comments, as it is in the other formats.

use super::container::markup::after;
use super::container::text::decode;
use crate::rule::{Origin, Reading, Rule};

/// What a comment starts with that holds a line of a rule's text, or the end of one, and one that holds its start.
pub(crate) const RULE_LINE: &str = "#@ ";
pub(crate) const UNFINISHED_RULE_LINE: &str = "#@+";
/// Files of format version 2 have this line under a History or Super rule. It is no comment of the user's.
pub(crate) const MARKS_KEPT: &str = "#MARKS kept";

/// A table that is cut short is another table. So the text after RLE's `!` says that its end is marked.
pub(crate) const END_ANNOUNCEMENT: &str = "# The last line of this rule is: # end";
pub(crate) const END_OF_RULE: &str = "# end";

pub(crate) fn text_of(rule: &Rule) -> &[String] {
    match rule.origin() {
        Origin::File(lines) => lines,
        Origin::BuiltIn | Origin::Marked(_) => &[],
    }
}

/// lifelib's line for how states are numbered: as `golly` does, or as `lifelib` keeps them.
pub(crate) const STATE_NUMBERING: &str = "#CLL state-numbering";

/// The rule on a line such as `#R 23/36`, `#rb36s23`, `#Rule: HighLife` or Xlife's `#U 23/36`, if it is one.
pub(crate) fn named_rule(line: &[u8]) -> Option<String> {
    ["#rule", "rule", "#r", "#u"].into_iter().find_map(|tag| {
        let rest = decode(after(line, tag)?);
        let rule = rest.trim_start_matches([' ', '\t', ':', '=']).trim_end();
        let is_part_of_word = rest.starts_with(rule) && !rule.contains(|symbol: char| symbol.is_ascii_digit());
        // A notation may be followed by a remark, as in `B36/S23 (HighLife)`.
        let notation = rule.split_whitespace().next().filter(|word| word.contains('/'));
        let rule = [rule].into_iter().chain(notation).find(|text| Reading::is_built_in(text))?;
        (!is_part_of_word).then(|| rule.to_owned())
    })
}
