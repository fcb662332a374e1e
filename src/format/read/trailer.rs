//! Looks through the text after a pattern, for its rule and so that nothing is dropped without a word.

use super::header;
use super::lines::has_live_cells;
use super::reader::Reader;
use super::signature::{is_signature, starts_general_format, starts_rule_text};
use crate::error::{Error, Result};
use crate::format::container::markup::{first_line, is_end, is_fence, opening_tag};
use crate::format::container::text::{LINE, decode};
use crate::rule::MAX_RULE_BYTES;

/// A rule or a second pattern is looked for in this much text, as a stream may never end.
const SEARCHED_BYTES: usize = 1 << 20;

/// Prose may start with `x =`, but does not go on as a header does.
fn is_signed(line: &[u8]) -> bool {
    is_signature(line) && (!header::is_header(line) || header::Header::parse(line, true).is_ok())
}

fn starts_pattern(line: &[u8], ahead: &[u8]) -> bool {
    let in_block = opening_tag(line).or(is_fence(line).then_some(3)).map_or(line, |end| &line[end..]);
    let row = first_line(in_block);
    is_signed(row) || has_live_cells(row) || starts_general_format(row) || starts_general_format(ahead)
}

pub(crate) fn has_rule_text(ahead: &[u8]) -> bool {
    ahead.split(|&byte| byte == b'\n').any(starts_rule_text)
}

struct Trailer<'r, 'a> {
    reader: &'r mut Reader<'a>,
    is_first_empty: bool,
    has_second_pattern: bool,
    /// How many comments there were before the pattern ended. Later ones may turn out to be a second pattern's.
    own_comments: usize,
}

impl Trailer<'_, '_> {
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
            if self.is_first_empty && !is_signed(line) {
                let (line, column) = self.reader.text.place();
                let cause =
                    "these cells could be a second pattern, or belong to the first, which ends above them and has none";
                return Err(Error::syntax(cause).at(line, column));
            }
            self.note_second_pattern(self.reader.text.place().0);
        } else if !is_end(line) {
            self.reader.leave_unread("the text below the pattern");
        }
        self.reader.text.consume(line.len());
        Ok(())
    }
}

/// Takes in any rules and comments, and notes a second pattern.
pub(crate) fn read(reader: &mut Reader<'_>, is_first_empty: bool) -> Result<()> {
    let mut trailer =
        Trailer { own_comments: reader.metadata.comments.len(), reader, is_first_empty, has_second_pattern: false };
    let mut searched = 0;
    while searched < SEARCHED_BYTES {
        searched += trailer.reader.text.skip_while(|byte| byte.is_ascii_whitespace() || byte == b'!')?;
        let line = trailer.reader.text.line()?.trim_ascii_end().to_vec();
        if line.is_empty() {
            return Ok(());
        }
        trailer.look_at(&line)?;
        searched += line.len();
    }
    reader.leave_unread("the text below the pattern");
    Ok(())
}
