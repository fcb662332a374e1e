//! Life 1.05, Life 1.06 and Xlife. They are one family: a file is a series of sections, each started by a `#` line.

use super::lines::may_hold_cells;
use super::plaintext::RowReader;
use super::reader::{Cells, Reader, generation_on, integer_pair, whole_pair};
use super::signature::is_signature;
use crate::error::{Error, Result};
use crate::format::container::markup::first_line;
use crate::format::container::text::{LINE, decode};
use crate::format::embedded::named_rule;
use crate::geometry::Point;
use crate::tree::Builder;

const EXPECTED_PAIR: &str = "two integers expected";

/// What the lines ahead hold.
pub(super) enum Section {
    /// The first line of cells will tell.
    Undecided,
    /// Rows of `.` and `*`, after `#P x y`. The next one starts here.
    Block { row: Point },
    /// The coordinates of a live cell on each line, after `#A` or `#R x y`.
    List { offset: Option<Point> },
}

impl Section {
    pub fn absolute_list() -> Self {
        Self::List { offset: None }
    }

    /// The section that a line starts.
    pub fn started_by(line: &[u8]) -> Option<Result<Self>> {
        let (tag, rest) = line.trim_ascii_end().split_at_checked(2)?;
        match (tag, rest) {
            (b"#P" | b"#p", b"") => Some(Ok(Self::Block { row: Point::default() })),
            (b"#A" | b"#R", b"") => Some(Ok(Self::absolute_list())),
            (b"#P" | b"#p", _) => Some(whole_pair(rest)?.map(|row| Self::Block { row })),
            (b"#R", _) => Some(whole_pair(rest)?.map(|offset| Self::List { offset: Some(offset) })),
            _ => None,
        }
    }
}

/// Refuses Xlife's lines that define a named block, and that put one or another file into the pattern.
pub(super) fn check_no_include(line: &[u8]) -> Result<()> {
    if matches!(line, [b'#', b'B' | b'I', b' ' | b'\t', ..]) {
        return Err(Error::syntax(
            "Xlife's named blocks and includes (#B and #I) are not supported; save the pattern flat",
        ));
    }
    Ok(())
}

/// How things stand before the first line that the parser sees.
pub(super) struct Start {
    pub section: Section,
    /// How far the last `#` line was indented. Rows count from there.
    pub margin: usize,
}

/// Reads the rows of a block, in which Xlife takes a space for a dead cell.
#[derive(Default)]
struct Block {
    has_rows: bool,
    has_spaces: bool,
    /// The first empty line below a row, which is a row to Xlife and none in Life 1.05.
    empty_line: Option<u64>,
}

struct Parser {
    section: Section,
    margin: usize,
    /// It is made at the first cell, when the rule is known.
    builder: Option<Builder>,
    rows: RowReader,
    block: Block,
}

impl Parser {
    /// Reads a `#` line.
    fn read_directive(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let line = reader.text.line()?.trim_ascii_end().to_vec();
        let has_cells = self.builder.is_some();
        check_no_include(&line)?;
        if let Some(section) = Section::started_by(&line) {
            self.section = section?;
            self.block = Block::default();
        } else if let Some(generation) = generation_on(&line) {
            reader.set_generation(generation)?;
        } else if let Some(rule) = self.rule_on(&line) {
            reader.change_rule(&rule, has_cells)?;
        } else if matches!(line[..], [_, b'P' | b'p', b' ' | b'\t' | b'-' | b'0'..=b'9', ..]) {
            return Err(Error::syntax("two integers expected after #P"));
        } else {
            let ahead = reader.text.ahead()?;
            let next = first_line(
                ahead.get(ahead.iter().take_while(|&&byte| byte != b'\n').count() + 1..).unwrap_or_default(),
            );
            let is_among_rows = (self.builder.is_some() && matches!(self.section, Section::Block { .. }))
                || next.starts_with(b".")
                || next.starts_with(b"*");
            if line.len() > 1 && may_hold_cells(&line) && (is_among_rows || line.contains(&b'.')) {
                return Err(Error::syntax("this line could be a row of cells or a comment; write live cells as `*`"));
            }
            return reader.hash_comment();
        }
        reader.text.skip_line()
    }

    fn rule_on(&self, line: &[u8]) -> Option<String> {
        let is_list = matches!(self.section, Section::List { .. });
        named_rule(line).or_else(|| match line {
            [_, b'N' | b'n'] if !is_list => Some("B3/S23".into()),
            // Among coordinates, `#r` may start a comment.
            [_, b'r', b' ', rule @ ..] if !is_list => Some(decode(rule)),
            [_, b'R', rule @ ..] if !rule.first()?.is_ascii_lowercase() => Some(decode(rule)),
            _ => None,
        })
    }

    /// Reads a line of cells, whose indentation has been passed over.
    fn read_cells(&mut self, reader: &mut Reader<'_>, indent: usize) -> Result<()> {
        let builder = self.builder.get_or_insert_with(|| reader.builder(Point::default()));
        let line = reader.text.line()?;
        if let Section::Undecided = self.section {
            let is_list = integer_pair(line).is_some();
            self.section = if is_list { Section::absolute_list() } else { Section::Block { row: Point::default() } };
        }
        match &mut self.section {
            Section::List { offset } => {
                let pair = integer_pair(line).filter(|_| line.len() < LINE);
                let (cell, rest) = pair.ok_or_else(|| Error::syntax(EXPECTED_PAIR))?;
                let mut cell = cell?;
                if let Some(offset) = offset {
                    cell = Point { x: cell.x + &offset.x, y: cell.y + &offset.y };
                }
                builder.cell(&cell, 1)?;
                let length = line.len() - rest.len();
                reader.text.consume(length);
                reader.text.expect_line_end(EXPECTED_PAIR)
            }
            Section::Block { row } => {
                let spaces = indent.checked_sub(self.margin).ok_or_else(|| {
                    Error::syntax("the row is indented less than the `#` line above it; write dead cells as `.`")
                })?;
                self.block.read_row(reader, &mut self.rows, builder, &(&row.x + spaces, &row.y).into(), spaces > 0)?;
                row.y += 1;
                Ok(())
            }
            Section::Undecided => unreachable!("the line has decided the section"),
        }
    }
}

impl Block {
    fn read_row(
        &mut self,
        reader: &mut Reader<'_>,
        rows: &mut RowReader,
        builder: &mut Builder,
        start: &Point,
        is_indented: bool,
    ) -> Result<()> {
        let line = first_line(reader.text.line()?);
        // Beside dots, a space may only part the cells.
        rows.takes_spaces = !line.contains(&b'.');
        self.has_spaces |= is_indented || line.contains(&b' ');
        self.has_rows = true;
        if let Some(line) = self.empty_line.filter(|_| self.has_spaces) {
            let cause =
                "this line could be an empty row, as spaces are dead cells here, or no row; write `.` or delete it";
            return Err(Error::syntax(cause).at(line, 1));
        }
        rows.read(&mut reader.text, builder, start).map(drop)
    }
}

pub(super) fn read(reader: &mut Reader<'_>, Start { section, margin }: Start) -> Result<Cells> {
    let mut parser = Parser { section, margin, builder: None, rows: RowReader::of_life_105(), block: Block::default() };
    loop {
        let spaces = reader.text.skip_while(|byte| byte == b' ')?;
        let others = reader.text.skip_blanks()?;
        if reader.text.at_end()? {
            break;
        }
        let first = reader.text.ahead()?[0];
        match first {
            b'\n' if parser.block.has_rows && parser.block.empty_line.is_none() => {
                parser.block.empty_line = Some(reader.text.place().0);
            }
            b'\n' => {}
            b'#' if parser.builder.is_some() && is_signature(reader.text.line()?) => break,
            b'#' => {
                parser.margin = spaces + others;
                parser.read_directive(reader)?;
                continue;
            }
            b'.' | b'*' | b'O' | b'o' if others > 0 && spaces + others != parser.margin => {
                return Err(Error::syntax(
                    "a tab before a row could be indentation or dead cells; write dead cells as `.`",
                ));
            }
            _ => parser.read_cells(reader, spaces + others)?,
        }
        if !reader.text.at_end()? {
            reader.text.consume(1);
        }
    }
    parser.builder.unwrap_or_else(|| reader.builder(Point::default())).finish()
}
