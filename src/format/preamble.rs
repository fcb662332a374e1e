//! What the `#` lines above a pattern say, before its format is known.

use nom::Parser;

use super::choice::RuleText;
use super::header::key;
use super::reader::{Reader, integer_pair};
use super::signs::life_version;
use super::text::{LINE, after, decode};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::rule::Reading;

#[derive(Default)]
pub(super) struct Preamble {
    /// From `#CXRLE`.
    pub position: Option<Point>,
    /// From `#r`, which is RLE's line for the rule.
    rle_rule: Option<RuleText>,
    /// From `#R`, which is Life 1.05's line for the rule, and to RLE a position.
    block_rule: Option<RuleText>,
    /// From any line that is seen to name a rule.
    named_rule: Option<RuleText>,
    /// From `#P`, which RLE ignores but which places the rows of a Life 1.05 file.
    pub block_corner: Option<Point>,
    /// Whether `#P` or `#R` gave a position.
    pub has_corner: bool,
    /// Whether a `#Life` line of any version was seen.
    is_life_file: bool,
    /// Whether pairs of numbers are coordinates.
    pub lists_cells: bool,
}

/// The rule on a line such as `#R 23/36`, `#rb36s23`, `#Rule: HighLife` or Xlife's `#U 23/36`, if it is one.
pub(super) fn named_rule(line: &[u8]) -> Option<String> {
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

/// The number on a line such as `#G 41`, in a format where `#G` may also start a comment.
pub(super) fn generation_on(line: &[u8]) -> Option<&[u8]> {
    let digits = line.strip_prefix(b"#G ")?.trim_ascii();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some(digits)
}

impl Preamble {
    /// The rule that the lines above RLE name. There `#R` may also start a comment of several words.
    pub fn rule_above_rle(&self) -> Option<&RuleText> {
        let is_name = |rule: &&RuleText| rule.text.split_whitespace().count() == 1;
        self.rle_rule.as_ref().or(self.named_rule.as_ref()).or(self.block_rule.as_ref().filter(is_name))
    }

    pub fn names_rule(&self) -> bool {
        self.rle_rule.is_some()
    }

    /// Whether rows of cells belong to the blocks of Life 1.05.
    pub fn has_blocks(&self) -> bool {
        self.block_corner.is_some() || self.is_life_file
    }

    /// Takes the rule for a format other than RLE. In the Life formats, `#R` can be nothing but a rule.
    pub fn apply_rule(&self, reader: &mut Reader<'_>, is_life_format: bool) {
        let certain = if is_life_format { self.block_rule.as_ref() } else { None };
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
        let is_version = |version: &[u8]| version.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
        self.is_life_file |= life_version(line.trim_ascii_end()).is_some_and(is_version);
        let (tag, rest) = line.split_at(line.len().min(2));
        let corner = integer_pair(rest).filter(|pair| pair.1.trim_ascii().is_empty());
        let is_bare = rest.trim_ascii().is_empty();
        self.lists_cells |= self.is_life_file || (is_bare && matches!(tag, b"#A" | b"#R"));
        let is_word = rest.first().is_some_and(u8::is_ascii_lowercase) && named_rule(&line).is_none();
        match (tag, corner) {
            (b"#P" | b"#p", Some((corner, _))) => {
                self.block_corner = corner.ok();
                self.has_corner = true;
            }
            (b"#P", None) if is_bare => self.block_corner = Some(Point::default()),
            (b"#R", Some(_)) => {
                self.block_corner = None;
                self.has_corner = true;
            }
            (b"#r", _) if !is_bare && !is_word => {
                self.rle_rule = Some(reader.rule_text(named_rule(&line).unwrap_or_else(|| decode(rest))));
            }
            (b"#R", None) if !is_bare && !is_word => {
                self.block_rule = Some(reader.rule_text(named_rule(&line).unwrap_or_else(|| decode(rest))));
                return reader.hash_comment();
            }
            _ => return reader.hash_comment(),
        }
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
