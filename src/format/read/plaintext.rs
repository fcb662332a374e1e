//! Plaintext (.cells): a picture of `.` and `O` under `!` comments. Other symbols are read too, and
//! under a `!` line so are the repeat counts of dblife.

use super::reader::{Cells, Reader, generation_on};
use super::symbols::{Alphabet, Symbol};
use crate::error::{Error, Result};
use crate::format::container::markup::after;
use crate::format::container::text::{Text, decode};
use crate::format::embedded::named_rule;
use crate::geometry::Point;
use crate::tree::{Builder, Subject};

/// Reads the rows of one picture.
#[derive(Default)]
pub(crate) struct RowReader {
    alphabet: Alphabet,
    /// Whether a space between cells is a dead one.
    pub takes_spaces: bool,
    takes_counts: bool,
    has_met_counts: bool,
}

impl RowReader {
    pub fn of_life_105() -> Self {
        Self { alphabet: Alphabet::dots_and_stars(), ..Self::default() }
    }

    /// Reads the repeat count ahead.
    fn read_count(&mut self, text: &mut Text<'_>) -> Result<u64> {
        let ahead = text.ahead()?;
        let digits = ahead.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let count = decode(&ahead[..digits]).parse::<u32>().ok().filter(|&count| count > 1 && ahead[0] != b'0');
        let Some(count) = count.filter(|_| self.takes_counts && Symbol::first(&ahead[digits..]).is_some()) else {
            return Err(Error::syntax(
                "a digit in a row of cells could be a cell's state or a repeat count; states need RLE or a table of \
                 numbers, and counts need two states, a `!` line above the rows and a cell after them",
            ));
        };
        text.consume(digits);
        self.has_met_counts = true;
        Ok(count.into())
    }

    /// Reads one row, of any length, whose first cell is `start`. Returns its width.
    pub fn read(&mut self, text: &mut Text<'_>, builder: &mut Builder, start: &Point) -> Result<u64> {
        let mut width = 0u64;
        loop {
            if self.takes_spaces {
                width += text.skip_while(|byte| byte == b' ')? as u64;
            }
            let has_count = text.ahead()?.first().is_some_and(u8::is_ascii_digit);
            let count = if has_count { self.read_count(text)? } else { 1 };
            let Some(symbol) = Symbol::first(text.ahead()?) else { break };
            self.alphabet.admit(symbol)?;
            text.consume(symbol.character.len_utf8());
            if symbol.is_alive {
                builder.cells(&(&start.x + width, &start.y).into(), count, 1)?;
            }
            width = width.saturating_add(count);
        }
        let gap = text.skip_blanks()?;
        if text.at_end()? || text.line()?.is_empty() {
            return Ok(width);
        }
        if gap > 0 && Symbol::first(text.line()?).is_some() {
            return Err(Error::syntax("a space in a row could be a dead cell or a gap; write dead cells as `.`"));
        }
        Err(text.unexpected("a row of cells"))
    }
}

/// Takes the line ahead, which starts with `!`: the rule, its text, the generation, or a comment.
fn read_comment(reader: &mut Reader<'_>, has_cells: bool) -> Result<()> {
    reader.text.skip_blanks()?;
    reader.text.consume(1);
    let line = reader.text.line()?.trim_ascii_end().to_vec();
    // What follows `!Rule:` is a rule, unless it is a sentence.
    let spelt_out = after(&line, "Rule:").map(|rule| decode(rule.trim_ascii())).filter(|rule| !rule.is_empty());
    if let Some(rule) = spelt_out.filter(|rule| !rule.contains(' ') || reader.choice.has_embedded_rule()) {
        reader.change_rule(&rule, has_cells)?;
    } else if let Some(generation) = generation_on(&line) {
        reader.set_generation(generation)?;
    } else if !reader.rule_comment()? {
        if let Some(rule) = named_rule(line.trim_ascii()).filter(|_| reader.choice.in_file.is_none()) {
            reader.change_rule(&rule, has_cells)?;
        }
        let tags = [("Name:", Subject::Name), ("Author:", Subject::Author), ("", Subject::Other)];
        let (tag, subject) = tags.into_iter().find(|(tag, _)| after(&line, tag).is_some()).unwrap_or(tags[2]);
        return reader.comment(tag.len(), subject);
    }
    reader.text.skip_line()
}

/// Reads the lines above the rows that start with `!`.
pub(crate) fn read_comments(reader: &mut Reader<'_>) -> Result<()> {
    while reader.text.line()?.trim_ascii().starts_with(b"!") {
        read_comment(reader, false)?;
    }
    Ok(())
}

/// Whether this is dblife's line that moves its cursor to the first row, such as `2k2h@!`. It holds no cells, and like
/// Golly we ignore the position.
fn is_cursor_line(line: &[u8]) -> bool {
    line.strip_suffix(b"@!")
        .is_some_and(|moves| moves.iter().all(|byte| byte.is_ascii_digit() || b"hjkl".contains(byte)))
}

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let has_comments = reader.text.line()?.trim_ascii().starts_with(b"!");
    read_comments(reader)?;
    if has_comments && is_cursor_line(reader.text.line()?.trim_ascii()) {
        reader.leave_unread("the position on its cursor line");
        reader.text.skip_line()?;
    }
    let mut builder = reader.builder(Point::default());
    let mut rows = RowReader { takes_counts: has_comments && reader.metadata.rule.states() == 2, ..Default::default() };
    let mut first_indent = None;
    let (mut width, mut y) = (0, 0u64);
    // Up to the last row that is not an empty line.
    let mut height = 0;
    let mut has_name = reader.metadata.comments.iter().any(|comment| comment.subject == Subject::Name);
    loop {
        let indent = reader.text.skip_blanks()?;
        if reader.text.at_end()? {
            break;
        }
        let line = reader.text.line()?;
        if after(line, "!Name:").is_some() && std::mem::replace(&mut has_name, true) && height > 0 {
            break;
        }
        if line.starts_with(b"!") {
            rows.takes_counts = reader.metadata.rule.states() == 2;
            read_comment(reader, true)?;
            continue;
        }
        if !line.is_empty() {
            if *first_indent.get_or_insert(indent) != indent {
                return Err(Error::syntax("the rows are not indented alike; write dead cells as `.`"));
            }
            height = y + 1;
        }
        width = width.max(rows.read(&mut reader.text, &mut builder, &(0, y).into())?);
        y += 1;
        if !reader.text.at_end()? {
            reader.text.skip_line()?;
        }
    }
    if y == 0 {
        return Err(Error::syntax("no pattern found"));
    }
    reader.check_size(width, height..=y)?;
    let cells = builder.finish()?;
    if rows.has_met_counts && cells.1.is_empty() {
        return Err(Error::syntax(
            "the digits could be states, or counts of dead cells that leave no live one; write RLE",
        ));
    }
    reader.place_board(cells, [width, height])
}
