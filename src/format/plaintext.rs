//! Plaintext (.cells): a picture of `.` and `O` under `!` comments. Other symbols are read too, and
//! under a `!` line so are the repeat counts of dblife.

use std::io::{Read, Write, repeat};

use super::embedded;
use super::preamble::{generation_on, named_rule};
use super::reader::{Cells, Reader};
use super::symbols::{Alphabet, Symbol};
use super::text::{Text, after, decode};
use super::writer::{check_size, comment_lines, needs_generation};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::{Builder, Comment, Metadata, Runs, Subject, View};

/// Reads the rows of one picture.
#[derive(Default)]
pub(super) struct RowReader {
    alphabet: Alphabet,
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
pub(super) fn read_comments(reader: &mut Reader<'_>) -> Result<()> {
    while reader.text.line()?.trim_ascii().starts_with(b"!") {
        read_comment(reader, false)?;
    }
    Ok(())
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let has_comments = reader.text.line()?.trim_ascii().starts_with(b"!");
    read_comments(reader)?;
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
        if rows.has_met_counts {
            reader.mark_doubt();
        }
        y += 1;
        if !reader.text.at_end()? {
            reader.text.skip_line()?;
        }
    }
    if y == 0 {
        return Err(Error::syntax("no pattern found"));
    }
    reader.check_size(width, height..=y)?;
    reader.place_board(builder.finish()?, [width, height])
}

/// What is drawn of cells with these bounds: all of a bounded grid, or else the cells.
fn picture_area(rule: &Rule, cells: &Rect) -> Rect {
    let mut area = rule.whole_grid(Some(cells.clone())).unwrap_or(Rect::EMPTY);
    // The picture is read back from (0, 0), where triangles must point as they do now.
    if !rule.is_bounded() && !rule.shape().allows_move(&area.corner()) {
        area.left -= 1;
        area.width += 1;
    }
    area
}

fn write_header(view: View<'_>, output: &mut impl Write) -> Result<()> {
    let Metadata { rule, comments, .. } = view.metadata;
    let seems_to_name_rule = |comment: &Comment| named_rule(comment.text.trim().as_bytes()).is_some();
    if *rule != Rule::default() || comments.iter().any(seems_to_name_rule) {
        embedded::write_text_as_comments(rule, "!", output)?;
        writeln!(output, "!Rule: {rule}")?;
    } else if comments.is_empty() {
        writeln!(output, "!")?;
    }
    if needs_generation(view) {
        writeln!(output, "!#G {}", view.generation)?;
    }
    comment_lines(view.metadata, ["!Name:", "!Author:", "!"], output)
}

pub(super) fn write(view: View<'_>, cells: &Rect, output: &mut impl Write) -> Result<()> {
    let bounds = &picture_area(&view.metadata.rule, cells);
    check_size((&bounds.width + 1).to_f64() * bounds.height.to_f64(), "plaintext")?;
    write_header(view, output)?;
    let mut fill =
        |byte: u8, count: Int| Ok::<_, Error>(std::io::copy(&mut repeat(byte).take(count.try_into()?), output)?);
    let mut x = bounds.left.clone();
    let mut y = bounds.top.clone();
    for run in Runs::new(view.store, view.tree, bounds).map(Some).chain([None]) {
        let row = run.as_ref().map_or_else(|| bounds.bottom(), |run| run.y.clone());
        while y < row {
            fill(b'.', bounds.right() - x)?;
            fill(b'\n', 1.into())?;
            x = bounds.left.clone();
            y += 1;
        }
        if let Some(run) = run {
            fill(b'.', &run.x - x)?;
            x = run.x + &run.length;
            fill(b'O', run.length)?;
        }
    }
    if bounds.is_empty() {
        writeln!(output, ".")?;
    }
    Ok(())
}
