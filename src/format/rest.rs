//! Looks through the text after a pattern, for its rule and so that nothing is dropped without a word.

use super::reader::Reader;
use super::signs::{block_lines, is_apgcode, is_clearly_cells, is_signature, opening_tag, starts_rule_text};
use super::text::{LINE, decode, is_end, is_fence};
use super::{header, json, magic};
use crate::error::Result;
use crate::rule::MAX_RULE_BYTES;

/// A rule or a second pattern is looked for in this much text, as a stream may never end.
const SEARCHED_BYTES: usize = 1 << 20;

/// Prose may start with `x =`, but does not go on as a header does.
fn is_signed(line: &[u8]) -> bool {
    is_signature(line) && (!header::is_header(line) || header::Header::parse(line, true).is_ok())
}

fn starts_pattern(line: &[u8], ahead: &[u8]) -> bool {
    let in_block = opening_tag(line).or(is_fence(line).then_some(3)).map_or(line, |end| &line[end..]);
    let row = block_lines(in_block).next().unwrap_or_default();
    is_signed(row)
        || is_clearly_cells(row)
        || is_apgcode(row)
        || json::start_of_rows(ahead).is_some()
        || ["P1", "P4"].iter().any(|kind| magic::is_bitmap(ahead, kind))
}

pub(super) fn has_rule_text(ahead: &[u8]) -> bool {
    ahead.split(|&byte| byte == b'\n').any(starts_rule_text)
}

struct Rest<'r, 'a> {
    reader: &'r mut Reader<'a>,
    has_second_pattern: bool,
    /// How many comments there were before the pattern ended. Later ones may turn out to be a second pattern's.
    own_comments: usize,
}

impl Rest<'_, '_> {
    fn note_second_pattern(&mut self, line: u64) {
        if !std::mem::replace(&mut self.has_second_pattern, true) {
            self.reader.note(format!("a second pattern starts on line {line}; only the first was read"));
            self.reader.unread = Some("its second pattern");
            self.reader.metadata.comments.truncate(self.own_comments);
        }
    }

    /// Reads to the end of the text, or of the code block that holds the rules.
    fn read_rule_text(&mut self) -> Result<()> {
        for number in self.reader.text.place().0.. {
            if self.reader.text.at_end()? {
                break;
            }
            let line = self.reader.text.take_line(MAX_RULE_BYTES + 1)?;
            if !line.starts_with(b"#") && line.len() < LINE && is_signed(line.trim_ascii()) {
                self.note_second_pattern(number);
            }
            let line = decode(&line);
            let before_tag = line.trim_end().strip_suffix("[/code]");
            self.reader.choice.embed(number, before_tag.unwrap_or(&line))?;
            if before_tag.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn look_at(&mut self, line: &[u8]) -> Result<()> {
        let text = &mut self.reader.text;
        if let Some(start) = [0, opening_tag(line).unwrap_or(0)].into_iter().find(|&at| starts_rule_text(&line[at..])) {
            text.consume(start);
            return self.read_rule_text();
        }
        if !self.has_second_pattern && matches!(line, [b'#', b'C' | b'c' | b'D' | b'N' | b'O', ..]) {
            return self.reader.hash_comment();
        }
        if !self.has_second_pattern && (starts_pattern(line, text.ahead()?) || line.starts_with(b"Name:")) {
            self.note_second_pattern(self.reader.text.place().0);
        } else if !is_end(line) {
            self.reader.leave_unread("the text below the pattern");
        }
        if line.iter().all(|byte| b"0123456789bo$! ".contains(byte)) || self.has_second_pattern {
            self.reader.mark_doubt();
        }
        self.reader.text.consume(line.len());
        Ok(())
    }
}

/// Takes in any rules and comments, and notes a second pattern.
pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut rest = Rest { own_comments: reader.metadata.comments.len(), reader, has_second_pattern: false };
    let mut searched = 0;
    while searched < SEARCHED_BYTES {
        searched += rest.reader.text.skip_while(|byte| byte.is_ascii_whitespace() || byte == b'!')?;
        let line = rest.reader.text.line()?.trim_ascii_end().to_vec();
        if line.is_empty() {
            return Ok(());
        }
        rest.look_at(&line)?;
        searched += line.len();
    }
    reader.leave_unread("the text below the pattern");
    Ok(())
}
