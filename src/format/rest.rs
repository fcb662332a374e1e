//! Looks through the text after a pattern, so that nothing is dropped without a word.

use super::reader::Reader;
use super::signs::{block_lines, is_apgcode, is_clearly_cells, is_signature, opening_tag};
use super::text::is_fence;
use super::{header, json, magic};
use crate::error::Result;

/// A second pattern is looked for in this much text, as a stream may never end.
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

pub(super) fn note_second_pattern(reader: &mut Reader<'_>) -> Result<()> {
    let mut searched = 0;
    while searched < SEARCHED_BYTES {
        searched += reader.text.skip_while(|byte| byte.is_ascii_whitespace() || byte == b'!')?;
        let line = reader.text.line()?.trim_ascii_end().to_vec();
        if line.is_empty() {
            break;
        }
        if starts_pattern(&line, reader.text.ahead()?) || line.starts_with(b"Name:") {
            let line = reader.text.place().0;
            reader.note(format!("a second pattern starts on line {line}; only the first was read"));
            break;
        }
        reader.mark_doubt();
        reader.text.consume(line.len());
        searched += line.len();
    }
    Ok(())
}
