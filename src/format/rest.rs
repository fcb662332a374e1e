//! Looks through the text after a pattern, for its rule and so that nothing is dropped without a word.

use super::reader::Reader;
use super::signs::{block_lines, is_apgcode, is_clearly_cells, is_signature, opening_tag, starts_rule_text};
use super::text::{decode, is_fence};
use super::{header, json, magic};
use crate::error::Result;
use crate::rule::MAX_RULE_BYTES;

/// A rule or a second pattern is looked for in this much text, as a stream may never end.
const SEARCHED_BYTES: usize = 1 << 20;

fn starts_pattern(line: &[u8], ahead: &[u8]) -> bool {
    let in_block = opening_tag(line).or(is_fence(line).then_some(3)).map_or(line, |end| &line[end..]);
    let row = block_lines(in_block).next().unwrap_or_default();
    // Prose may start with `x =`, but does not go on as a header does.
    let is_signed = is_signature(row) && (!header::is_header(row) || header::Header::parse(row, true).is_ok());
    is_signed
        || is_clearly_cells(row)
        || is_apgcode(row)
        || json::start_of_rows(ahead).is_some()
        || ["P1", "P4"].iter().any(|kind| magic::is_bitmap(ahead, kind))
}

pub(super) fn has_rule_text(ahead: &[u8]) -> bool {
    ahead.split(|&byte| byte == b'\n').any(starts_rule_text)
}

/// Reads to the end of the text, or of the code block that holds the rules.
fn read_rule_text(reader: &mut Reader<'_>) -> Result<()> {
    for number in reader.text.place().0.. {
        if reader.text.at_end()? {
            break;
        }
        let line = reader.text.take_line(MAX_RULE_BYTES + 1)?;
        let line = decode(&line);
        let before_tag = line.trim_end().strip_suffix("[/code]");
        reader.choice.embed(number, before_tag.unwrap_or(&line))?;
        if before_tag.is_some() {
            break;
        }
    }
    Ok(())
}

/// Takes in any rules, and notes a second pattern.
pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut searched = 0;
    let mut has_second_pattern = false;
    while searched < SEARCHED_BYTES {
        searched += reader.text.skip_while(|byte| byte.is_ascii_whitespace() || byte == b'!')?;
        let line = reader.text.line()?.trim_ascii_end().to_vec();
        if line.is_empty() {
            break;
        }
        let tag = opening_tag(&line).unwrap_or(0);
        if let Some(start) = [0, tag].into_iter().find(|&start| starts_rule_text(&line[start..])) {
            reader.text.consume(start);
            read_rule_text(reader)?;
            continue;
        }
        if !has_second_pattern && (starts_pattern(&line, reader.text.ahead()?) || line.starts_with(b"Name:")) {
            let line = reader.text.place().0;
            reader.note(format!("a second pattern starts on line {line}; only the first was read"));
            has_second_pattern = true;
        }
        if !has_second_pattern {
            reader.mark_doubt();
        }
        reader.text.consume(line.len());
        searched += line.len();
    }
    Ok(())
}
