//! What the `#` lines above a pattern say, before its format is known.

use nom::Parser;

use super::header::key;
use super::life::{Section, Start, check_no_include};
use super::reader::{Reader, integer_pair};
use super::rule_choice::RuleText;
use crate::error::{Error, Result};
use crate::format::container::markup::after;
use crate::format::container::text::{LINE, decode};
use crate::format::embedded::named_rule;
use crate::geometry::Point;

#[derive(Default)]
pub(crate) struct Preamble {
    /// From `#CXRLE`.
    pub position: Option<Point>,
    /// From `#r`, which is RLE's line for the rule.
    rle_rule: Option<RuleText>,
    /// From `#R`, which is Life 1.05's line for the rule, and to RLE a position.
    block_rule: Option<RuleText>,
    /// From any line that is seen to name a rule.
    named_rule: Option<RuleText>,
    /// From `#P`, `#R x y`, `#A` or a `#Life` line. RLE ignores it.
    pub section: Option<Section>,
    /// How far the last line was indented.
    pub margin: usize,
    /// Whether `#P` or `#R` gave a position.
    pub has_corner: bool,
    /// What is wrong with these lines if they turn out to be Xlife's, and are no comments.
    xlife_fault: Option<Error>,
}

impl Preamble {
    /// The rule that the lines above RLE name. There `#R` may also start a comment of several words.
    pub fn rule_above_rle(&self) -> Option<&RuleText> {
        let is_name = |rule: &&RuleText| rule.text.split_whitespace().count() == 1;
        self.rle_rule.as_ref().or(self.named_rule.as_ref()).or(self.block_rule.as_ref().filter(is_name))
    }

    pub fn into_life_start(self) -> Result<Start> {
        let start = Start { section: self.section.unwrap_or(Section::Undecided), margin: self.margin };
        self.xlife_fault.map_or(Ok(start), Err)
    }

    /// Takes the rule for a format other than RLE. In the Life formats, `#R` can be nothing but a rule.
    pub fn apply_rule(&self, reader: &mut Reader<'_>, is_life_format: bool) {
        let certain = if is_life_format { self.block_rule.as_ref().or(self.rle_rule.as_ref()) } else { None };
        if let Some(rule) = certain.or(self.named_rule.as_ref()) {
            reader.set_rule_from(rule);
        }
    }

    pub fn look_for_rule(&mut self, reader: &Reader<'_>, line: &[u8]) {
        if let Some(text) = named_rule(line) {
            self.named_rule = Some(reader.rule_text(text));
        }
    }

    pub fn read_line(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let line = reader.text.line()?.to_vec();
        if let Some(fields) = after(&line, "#CXRLE") {
            if line.len() == LINE {
                return Err(Error::too_large("the #CXRLE line is too long"));
            }
            self.read_fields(reader, fields)?;
            return reader.text.skip_line();
        }
        self.look_for_rule(reader, &line);
        if let Err(fault) = check_no_include(&line) {
            self.xlife_fault.get_or_insert(fault.at(reader.text.place().0, 1));
        }
        let (tag, rest) = line.split_at(line.len().min(2));
        if let Some(section) = Section::started_by(&line) {
            self.section = Some(section?);
            self.has_corner |= !rest.trim_ascii().is_empty();
            return reader.text.skip_line();
        }
        if line.trim_ascii_end().eq_ignore_ascii_case(b"#Life") {
            self.section = Some(Section::Undecided);
        }
        let is_word = rest.first().is_some_and(u8::is_ascii_lowercase) && named_rule(&line).is_none();
        if !matches!(tag, b"#r" | b"#R") || is_word || rest.trim_ascii().is_empty() {
            return reader.hash_comment();
        }
        let rule = Some(reader.rule_text(named_rule(&line).unwrap_or_else(|| decode(rest))));
        if tag == b"#R" {
            self.block_rule = rule;
            return reader.hash_comment();
        }
        self.rle_rule = rule;
        reader.text.skip_line()
    }

    fn read_fields(&mut self, reader: &mut Reader<'_>, mut fields: &[u8]) -> Result<()> {
        let word_end = |text: &[u8]| text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        while !fields.trim_ascii().is_empty() {
            fields = fields.trim_ascii_start();
            if after(fields, "Pos").is_some() {
                let pair = key("Pos")
                    .parse(fields)
                    .ok()
                    .and_then(|(value, ())| integer_pair(value))
                    .filter(|pair| word_end(pair.1) == 0);
                let (position, rest) = pair.ok_or_else(|| Error::syntax("Pos must be two integers, as in Pos=-3,4"))?;
                self.position = Some(position?);
                fields = rest;
                continue;
            }
            if let Ok((value, ())) = key("Gen").parse(fields) {
                reader.set_generation(&value[..word_end(value)])?;
                fields = value;
            }
            fields = &fields[word_end(fields)..];
        }
        Ok(())
    }
}
