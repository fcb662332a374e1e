//! Finds the line at which a pattern starts, and hands the text to that format's parser.
//!
//! A signature starts a pattern, and so does any line that could hold cells. Only comments, prose, and lines that
//! cannot be rows of the pattern below them are passed over.

use super::header::is_header;
use super::life::Section;
use super::lines::{self, has_live_cells, is_bare_rle, may_hold_cells};
use super::preamble::Preamble;
use super::reader::{Cells, Reader, whole_pair};
use super::signature::{Signature, is_apgcode, is_signature, start_of_json, starts_general_format, starts_rule_text};
use super::title::{self, Above};
use super::{apgcode, life, macrocell, mcell, plaintext, rle};
use crate::error::{Error, ErrorKind, Result};
use crate::format::container::magic::is_bitmap;
use crate::format::container::markup::{after, block_lines, first_line, is_fence, opening_tag};
use crate::format::container::text::{LINE, Place, decode};

/// Text has no zero byte among this many.
const BINARY_SAMPLE: usize = 512;

#[derive(Clone, Copy, PartialEq)]
enum Parser {
    Rle,
    Macrocell,
    /// Life 1.05, Life 1.06 and Xlife.
    Life,
    MCell,
    Apgcode,
    Picture,
    Table,
    Json,
    Bitmap,
}

/// What has been passed over so far.
#[derive(Default)]
struct Front {
    preamble: Preamble,
    /// The first and the last line of prose since the start of the text or of a code block.
    first_prose: Option<Place>,
    heading: Vec<u8>,
    above: Above,
    is_in_block: bool,
    /// Whether the text of a rule has started, and its code block has not ended.
    is_in_rule: bool,
    /// Whether the next thing with live cells is known to be announced.
    is_announced: Option<bool>,
}

/// How much of the line opens a code block. A fence either names a language or has RLE's header on its line.
fn opening_of_block(line: &[u8]) -> Option<usize> {
    const FENCE: usize = 3;
    match opening_tag(line) {
        Some(end) if !line.starts_with(b"#") && !line.starts_with(b"!") => Some(end),
        _ if is_fence(line) => Some(if is_header(&line[FENCE..]) { FENCE } else { line.len() }),
        _ => None,
    }
}

/// What a line further down shows.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// A signature, or cells at the start of a code block.
    Announcement,
    LiveCells,
}

fn signs(ahead: &[u8]) -> impl Iterator<Item = Option<Sign>> {
    let mut starts_block = false;
    ahead.split(|&byte| byte == b'\n').map(move |line| {
        let opening = opening_of_block(line.trim_ascii());
        let line = first_line(&line.trim_ascii()[opening.unwrap_or(0)..]);
        starts_block |= opening.is_some();
        let has_cells = has_live_cells(line);
        let is_announced =
            is_signature(line) || (starts_block && (has_cells || line.starts_with(b"!") || is_apgcode(line)));
        starts_block &= line.is_empty() || line.starts_with(b"#");
        if is_announced { Some(Sign::Announcement) } else { has_cells.then_some(Sign::LiveCells) }
    })
}

/// Whether a pattern announces itself before any live cells come.
fn is_announced(ahead: &[u8]) -> bool {
    signs(ahead).flatten().next() == Some(Sign::Announcement)
}

/// The text below any empty lines and `!` comments.
fn below_comments(ahead: &[u8]) -> &[u8] {
    let is_comment = |line: &&[u8]| line.trim_ascii().first().is_none_or(|&first| first == b'!');
    &ahead[ahead.split_inclusive(|&byte| byte == b'\n').take_while(is_comment).map(<[u8]>::len).sum()..]
}

/// The parser for the rows below some `!` comments. To dblife, `2.` is two dead cells.
fn parser_below_comments(ahead: &[u8]) -> Parser {
    let row = first_line(below_comments(ahead));
    let has_counts = row.iter().any(|byte| b".O@".contains(byte)) && !row.iter().any(|byte| b" \t,;e".contains(byte));
    if !row.is_empty() && lines::is_table_row(row) && !has_counts { Parser::Table } else { Parser::Picture }
}

impl Front {
    /// The parser for a pattern that has no signature, and starts at the line ahead.
    fn parser_for_cells(&mut self, ahead: &[u8]) -> Result<Parser> {
        let line = first_line(ahead);
        let is_list = whole_pair(line).is_some();
        if is_list && lines::is_coordinate_heading(&self.heading) {
            self.preamble.section = Some(Section::absolute_list());
        }
        let is_drawn = !line.iter().any(|byte| byte.is_ascii_digit() || lines::SEPARATORS.contains(byte));
        let fits_section = match self.preamble.section {
            Some(Section::Undecided | Section::Block { .. }) => is_list || is_drawn,
            Some(Section::List { .. }) => is_list,
            None => false,
        };
        Ok(match line {
            [b'!', ..] => parser_below_comments(ahead),
            _ if is_apgcode(line) => Parser::Apgcode,
            _ if is_bitmap(ahead, "P1") => Parser::Bitmap,
            _ if start_of_json(ahead).is_some() => Parser::Json,
            _ if is_bare_rle(line) && self.first_prose.is_some() => {
                return Err(Error::syntax(
                    "this is RLE without a header, so the text above it could be a title, or a header or cells that are \
                     damaged; add a header such as `x = 0, y = 0`, or delete that text",
                ));
            }
            _ if is_bare_rle(line) => Parser::Rle,
            _ if fits_section => Parser::Life,
            _ if lines::is_table_row(line) => Parser::Table,
            _ => Parser::Picture,
        })
    }

    /// Whether the line ahead, which looks like cells, is the first of the pattern.
    fn is_first_row(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        let ahead = reader.text.ahead()?.trim_ascii_start();
        let line = first_line(ahead);
        if line.starts_with(b"!") {
            return Ok(!is_announced(below_comments(ahead)));
        }
        // Either could be a live cell, but is more likely all that a cut has left of a comment or of RLE's header.
        let is_stump = matches!(ahead.trim_ascii(), b"#" | b"x");
        if is_stump || (!has_live_cells(line) && *self.is_announced.get_or_insert_with(|| is_announced(ahead))) {
            return Ok(false);
        }
        if starts_general_format(ahead) || (self.preamble.section.is_some() && !line.starts_with(b"#")) {
            return Ok(true);
        }
        if let Some(sizes) = title::stated_size(ahead) {
            reader.state_size(sizes);
            return Ok(false);
        }
        title::is_decoration(ahead, self.above).map(|is_decoration| !is_decoration)
    }

    /// A board has no mark at its end, so one above another pattern may only illustrate that.
    fn check_no_rival(&self, reader: &mut Reader<'_>) -> Result<()> {
        let number = reader.text.place().0;
        let ahead = reader.text.ahead()?;
        let lines = if self.is_in_block { block_lines(ahead).count() } else { usize::MAX };
        let rival = signs(ahead).take(lines).position(|sign| sign == Some(Sign::Announcement));
        rival.map_or(Ok(()), |distance| {
            let rival = number + distance as u64;
            Err(Error::syntax(format!(
                "these cells could be the pattern, or text above the one that starts on line {rival}; delete one of them"
            )))
        })
    }

    /// Keeps a line that is part of a rule above the pattern.
    fn keep_rule_text(&mut self, reader: &mut Reader<'_>, line: &[u8]) -> Result<()> {
        if reader.text.line()?.len() == LINE {
            return Err(Error::too_large("the line is too long for a rule above a pattern; put the rule below it"));
        }
        let line = decode(line);
        let before_tag = line.split_once("[/code]").map(|(text, _)| text);
        self.is_in_rule = before_tag.is_none();
        reader.choice.embed(reader.text.place().0, before_tag.unwrap_or(&line))
    }

    fn pass_over(&mut self, reader: &mut Reader<'_>, line: Vec<u8>) -> Result<()> {
        if self.is_in_rule || starts_rule_text(&line) {
            self.keep_rule_text(reader, &line)?;
        }
        self.above = Above { has_text: true, is_comment: line.starts_with(b"#"), adjacent: Some(line.len()) };
        let indent = reader.text.skip_blanks()?;
        if line.starts_with(b"#") {
            self.preamble.margin = indent;
            return self.preamble.read_line(reader);
        }
        self.first_prose = self.first_prose.or_else(|| Some(reader.text.place()));
        self.preamble.look_for_rule(reader, &line);
        self.heading = line;
        if !reader.choice.has_embedded_rule() {
            reader.leave_unread("the text above the pattern");
        }
        reader.text.skip_line()
    }

    /// The parser for what starts on the line ahead, which is `line` once it is trimmed. Otherwise passes over some of it.
    fn look_at(&mut self, reader: &mut Reader<'_>, line: Vec<u8>) -> Result<Option<Parser>> {
        if let Some(length) = opening_of_block(&line) {
            reader.text.skip_blanks()?;
            reader.text.consume(length);
            reader.leave_unread("the text around the pattern");
            *self = Self { preamble: std::mem::take(&mut self.preamble), is_in_block: true, ..Self::default() };
            return Ok(None);
        }
        if let Some(signature) = Signature::of(&line) {
            return self.parser_for_signature(reader, signature).map(Some);
        }
        if ["<!doctype", "<html", "<?xml"].iter().any(|start| after(&line, start).is_some()) {
            return Err(Error::syntax("this is an HTML page, not a pattern"));
        }
        let row = first_line(&line);
        let looks_like_cells = (may_hold_cells(row) && !lines::is_coordinate_heading(row))
            || row.starts_with(b"!")
            || starts_general_format(reader.text.ahead()?.trim_ascii_start());
        if !looks_like_cells || self.is_in_rule || !self.is_first_row(reader)? {
            return self.pass_over(reader, line).map(|()| None);
        }
        let parser = self.parser_for_cells(reader.text.ahead()?.trim_ascii_start())?;
        if matches!(parser, Parser::Picture | Parser::Table) && !row.starts_with(b"!") {
            self.check_no_rival(reader)?;
        }
        Ok(Some(parser))
    }

    fn parser_for_signature(&mut self, reader: &mut Reader<'_>, signature: Signature) -> Result<Parser> {
        let section = match signature {
            Signature::Rle => return Ok(Parser::Rle),
            Signature::Macrocell => return Ok(Parser::Macrocell),
            Signature::MCell => return Ok(Parser::MCell),
            Signature::Plaintext => return Ok(parser_below_comments(reader.text.ahead()?)),
            Signature::Life105 => Section::Undecided,
            Signature::Life106 => Section::absolute_list(),
        };
        self.preamble.section = Some(section);
        self.preamble.margin = reader.text.skip_blanks()?;
        reader.pass_over_signature().map(|()| Parser::Life)
    }

    /// Leaves the text at the start of a line, before any indentation.
    fn find_parser(&mut self, reader: &mut Reader<'_>) -> Result<Parser> {
        while !reader.text.ahead()?.is_empty() {
            let line = reader.text.line()?.trim_ascii().to_vec();
            if line.is_empty() {
                self.above.adjacent = None;
                reader.text.skip_blanks()?;
                reader.text.skip_while(|byte| byte == b'\n')?;
            } else if let Some(parser) = self.look_at(reader, line)? {
                return Ok(parser);
            }
        }
        let Some((line, column)) = self.first_prose else { return Err(Error::syntax("no pattern found")) };
        let cause = "format not recognised: expected RLE, macrocell, Life 1.05 or 1.06, MCell, an apgcode, a picture of \
                     `.` and `O`, or a board as CSV, JSON or PBM";
        Err(Error::syntax(cause).at(line, column))
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let start = reader.text.ahead()?;
    let mut front = Front::default();
    let parser = if start.is_empty() {
        return Err(Error::syntax("the file is empty"));
    } else if is_bitmap(start, "P4") {
        Parser::Bitmap
    } else if start.iter().take(BINARY_SAMPLE).any(|&byte| byte == 0) {
        return Err(Error::syntax("format not recognised: this is binary data, or UTF-16 without a byte-order mark"));
    } else {
        front.find_parser(reader)?
    };
    if !matches!(parser, Parser::Life | Parser::Picture | Parser::Table) {
        reader.text.skip_blanks()?;
    }
    if parser != Parser::Rle {
        front.preamble.apply_rule(reader, parser == Parser::Life);
    }
    let first_line = reader.text.place().0;
    let may_be_title =
        matches!(parser, Parser::Picture | Parser::Table) && !reader.text.line()?.trim_ascii().starts_with(b"!");
    let cells = match parser {
        Parser::Rle => rle::read(reader, front.preamble),
        Parser::Macrocell => macrocell::read(reader),
        Parser::Life => life::read(reader, front.preamble.into_life_start()?),
        Parser::MCell => mcell::read(reader),
        Parser::Apgcode => apgcode::read(reader),
        Parser::Picture => plaintext::read(reader),
        #[cfg(feature = "boards")]
        Parser::Table => super::boards::table::read(reader, &front.heading),
        #[cfg(feature = "boards")]
        Parser::Json => super::boards::json::read(reader),
        #[cfg(feature = "boards")]
        Parser::Bitmap => super::boards::pbm::read(reader),
        #[cfg(not(feature = "boards"))]
        Parser::Table | Parser::Json | Parser::Bitmap => {
            Err(Error::missing_feature("a board as a table, JSON or PBM", "boards"))
        }
    };
    cells.map_err(|error| {
        let is_on_first_line = error.line().unwrap_or_else(|| reader.text.place().0) == first_line;
        if may_be_title && is_on_first_line && error.kind() == ErrorKind::Syntax {
            error.remedy("if this line is a title and no row, start it with `#C`")
        } else {
            error
        }
    })
}
