//! Tells the format from the content, passing over titles, forum tags and Markdown fences.
//!
//! A format with a signature is believed wherever it starts, and so is one that plainly starts the text or
//! a code block. A board of other symbols or of numbers is read only if no such pattern lies ahead.

use super::preamble::Preamble;
use super::reader::{Cells, Reader, integer_pair};
use super::signs::{self, Layout, block_lines};
use super::survey::{self, Finding};
use super::text::{LINE, Place, after, decode, is_fence};
use super::{apgcode, header, json, life105, life106, macrocell, magic, mcell, pbm, plaintext, rle, table};
use crate::error::{Error, Result};

/// Text has no zero byte among this many.
const BINARY_SAMPLE: usize = 512;
/// The most lines of a title. Further down in prose, what looks like a board is more likely something else.
const TITLE_LINES: usize = 16;

/// What a line starts.
#[derive(Clone, Copy)]
enum Start {
    Rle,
    Macrocell,
    Life105,
    Life106,
    MCell,
    Apgcode,
    Json,
    Bitmap,
    Coordinates,
    Board(Layout),
}

/// What has been passed over so far.
#[derive(Default)]
struct Search {
    preamble: Preamble,
    /// The first line of prose since the start of the text or of a code block.
    prose: Option<Place>,
    prose_lines: usize,
    /// The last line of prose.
    heading: Vec<u8>,
    /// Whether a pattern that needs no guessing is known to lie ahead.
    is_announced: Option<bool>,
    /// Whether the text of a rule has started, and its code block has not ended.
    is_in_rule: bool,
}

/// Whether an RLE header comes before any pattern could have ended, which makes this line a title.
fn header_follows(ahead: &[u8]) -> bool {
    let lines = ahead.split(|&byte| byte == b'\n').take(TITLE_LINES).map(<[u8]>::trim_ascii);
    lines.take_while(|line| line.starts_with(b"#") || !line.contains(&b'!')).any(header::is_header)
}

/// The layout of the first line below any `!` comments, if that is a row.
fn layout_under_comments(ahead: &[u8]) -> Option<Layout> {
    let mut lines = ahead.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with(b"!")) else {
        // The comments go on past the text in hand.
        return (ahead.len() >= LINE).then_some(Layout::Picture);
    };
    let row = block_lines(line).next()?;
    // To dblife, `2.` is two dead cells.
    let is_counted = row.iter().any(|byte| b".O".contains(byte)) && !row.iter().any(|byte| b" \t,;e".contains(byte));
    if is_counted { Some(Layout::Picture) } else { signs::row_layout(row) }
}

/// Whether a line of digits is a run's count, which a line break has parted from its letter.
fn is_parted_count(ahead: &[u8]) -> bool {
    let is_count = |line: &&[u8]| line.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    let mut lines = block_lines(ahead).take(TITLE_LINES).peekable();
    lines.peek().is_some_and(is_count)
        && lines.find(|line| !is_count(line)).is_some_and(|line| signs::is_bare_rle(line, false))
}

fn signature(line: &[u8]) -> Option<Start> {
    match signs::life_version(line) {
        Some(version) if version.starts_with(b"1.05") => Some(Start::Life105),
        Some(version) if version.starts_with(b"1.06") => Some(Start::Life106),
        _ if after(line, "[M2]").is_some() => Some(Start::Macrocell),
        _ if after(line, "#MCell").is_some() => Some(Start::MCell),
        _ => header::is_header(line).then_some(Start::Rle),
    }
}

impl Search {
    /// What plainly starts on this line, given that no title came before.
    fn plain_start(&self, line: &[u8], ahead: &[u8], has_comments: bool) -> Option<Start> {
        if line.starts_with(b"!") {
            Some(Start::Board(layout_under_comments(ahead).unwrap_or(Layout::Picture)))
        } else if signs::is_apgcode(line) {
            Some(Start::Apgcode)
        } else if signs::is_classic_row(line) && (self.preamble.has_blocks() || !survey::is_banner(ahead)) {
            Some(Start::Board(Layout::Picture))
        } else if signs::is_bare_rle(line, has_comments || self.preamble.names_rule()) || is_parted_count(ahead) {
            Some(Start::Rle)
        } else {
            None
        }
    }

    /// What seems to start on this line.
    fn likely_start(&mut self, reader: &mut Reader<'_>, line: &[u8]) -> Result<Option<Start>> {
        let is_under_text = self.prose.is_some() || !reader.metadata.comments.is_empty();
        let ahead = reader.text.ahead()?;
        let lists_cells = self.preamble.lists_cells || table::is_coordinate_heading(&self.heading);
        let may_start = line.starts_with(b"!")
            || line.starts_with(b"P1")
            || line.contains(&b'[')
            || line.iter().any(u8::is_ascii_digit)
            || signs::loose_fields(line).next().is_none()
            || signs::row_layout(line).is_some();
        if !may_start || self.prose_lines > TITLE_LINES || self.is_announced == Some(true) {
            return Ok(None);
        }
        let finding = if magic::is_bitmap(ahead.trim_ascii_start(), "P1") {
            Ok(Some(Start::Bitmap))
        } else if json::start_of_rows(ahead).is_some() {
            Ok(Some(Start::Json))
        } else if lists_cells && integer_pair(line).is_some() {
            Ok(Some(Start::Coordinates))
        } else {
            match survey::examine(ahead, is_under_text) {
                Ok(Finding::Board(layout)) => Ok(Some(Start::Board(layout))),
                Ok(Finding::Size(sizes)) => {
                    reader.state_size(sizes);
                    return Ok(None);
                }
                Ok(Finding::Text) => return Ok(None),
                Err(error) => Err(error),
            }
        };
        if *self.is_announced.insert(signs::is_pattern_announced(ahead)) { Ok(None) } else { finding }
    }

    /// Passes over an opening tag or a fence, and returns whether there was one.
    fn enter_block(&mut self, reader: &mut Reader<'_>, line: &[u8]) -> Result<bool> {
        let is_comment = line.starts_with(b"#")
            || (line.starts_with(b"!") && layout_under_comments(reader.text.ahead()?) == Some(Layout::Picture));
        let length = match signs::opening_tag(line) {
            Some(end) if !is_comment => end,
            // A fence either names a language or has the pattern on the same line.
            _ if is_fence(line) && header::is_header(&line[3..]) => 3,
            _ if is_fence(line) => line.len(),
            _ => return Ok(false),
        };
        reader.text.skip_blanks()?;
        reader.text.consume(length);
        reader.leave_unread("the text around the pattern");
        self.prose = None;
        self.prose_lines = 0;
        self.heading.clear();
        self.is_in_rule = false;
        Ok(true)
    }

    /// Keeps a line that is passed over, if it is part of a rule that stands above the pattern.
    fn keep_rule_text(&mut self, reader: &mut Reader<'_>, line: &[u8]) -> Result<()> {
        self.is_in_rule |= signs::starts_rule_text(line);
        if !self.is_in_rule {
            return Ok(());
        }
        if reader.text.line()?.len() == LINE {
            return Err(Error::too_large("the line is too long for a rule above a pattern; put the rule below it"));
        }
        let line = decode(line);
        let before_tag = line.split_once("[/code]").map(|(text, _)| text);
        self.is_in_rule = before_tag.is_none();
        reader.choice.embed(reader.text.place().0, before_tag.unwrap_or(&line))
    }

    /// What starts on the line ahead, which is `line` once it is trimmed. Otherwise passes over some of it.
    fn look_at(&mut self, reader: &mut Reader<'_>, line: Vec<u8>) -> Result<Option<Start>> {
        if self.enter_block(reader, &line)? {
            return Ok(None);
        }
        if let Some(start) = signature(&line) {
            return Ok(Some(start));
        }
        if ["<!doctype", "<html", "<?xml"].iter().any(|start| after(&line, start).is_some()) {
            return Err(Error::syntax("this is an HTML page, not a pattern"));
        }
        let has_comments = !reader.metadata.comments.is_empty();
        let ahead = reader.text.ahead()?;
        let is_comment = signs::starts_like_comment(&line);
        let is_title = is_comment || self.prose.is_some() || header_follows(ahead);
        if (!is_title || after(&line, "!Name").is_some())
            && let Some(start) = self.plain_start(&line, ahead, has_comments)
        {
            return Ok(Some(start));
        }
        let row = block_lines(&line).next().unwrap_or_default();
        // Either could be a live cell, but is more likely all that a cut has left of a comment or of RLE's header.
        let is_stump = matches!(ahead.trim_ascii(), b"#" | b"x");
        if (!is_comment || signs::is_hash_row(row))
            && !is_stump
            && !row.is_empty()
            && let Some(start) = self.likely_start(reader, row)?
        {
            return Ok(Some(start));
        }
        self.keep_rule_text(reader, &line)?;
        reader.text.skip_blanks()?;
        if is_comment {
            self.preamble.read_line(reader)?;
        } else {
            self.prose = self.prose.or_else(|| Some(reader.text.place()));
            self.preamble.look_for_rule(reader, &line);
            // The tables in one of Golly's rule files are no boards.
            self.prose_lines += if after(&line, "@RULE").is_some() { TITLE_LINES + 1 } else { 1 };
            self.heading = line;
            reader.pass_over_line()?;
        }
        Ok(None)
    }

    /// Leaves the text at the start of the pattern's first line, before any indentation.
    fn find_start(&mut self, reader: &mut Reader<'_>) -> Result<Start> {
        loop {
            reader.text.skip_while(|byte| byte == b'\n')?;
            if reader.text.ahead()?.is_empty() {
                let Some((line, column)) = self.prose else { return Err(Error::syntax("no pattern found")) };
                let cause = "format not recognised: expected RLE, macrocell, Life 1.05 or 1.06, MCell, an apgcode, \
                             a picture of `.` and `O`, or a board as CSV, JSON or PBM";
                return Err(Error::syntax(cause).at(line, column));
            }
            let line = reader.text.line()?.trim_ascii().to_vec();
            if line.is_empty() {
                reader.text.skip_blanks()?;
            } else if let Some(start) = self.look_at(reader, line)? {
                return Ok(start);
            }
        }
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let start = reader.text.ahead()?;
    if start.is_empty() {
        return Err(Error::syntax("the file is empty"));
    }
    if magic::is_bitmap(start, "P4") {
        return pbm::read(reader);
    }
    if start.iter().take(BINARY_SAMPLE).any(|&byte| byte == 0) {
        return Err(Error::syntax("format not recognised: this is binary data"));
    }
    let mut search = Search::default();
    let start = search.find_start(reader)?;
    let Search { preamble, heading, .. } = search;
    if !matches!(start, Start::Board(_)) {
        reader.text.skip_blanks()?;
    }
    let has_blocks = matches!(start, Start::Board(Layout::Picture))
        && preamble.has_blocks()
        && !reader.text.line()?.trim_ascii().starts_with(b"!");
    if !matches!(start, Start::Rle) {
        preamble.apply_rule(reader, has_blocks || matches!(start, Start::Coordinates));
    }
    match start {
        Start::Rle => rle::read(reader, preamble),
        Start::Macrocell => macrocell::read(reader),
        Start::Life105 => reader.pass_over_signature().and_then(|()| life105::read(reader, Default::default())),
        Start::Life106 => reader.pass_over_signature().and_then(|()| life106::read(reader)),
        Start::MCell => mcell::read(reader),
        Start::Apgcode => apgcode::read(reader),
        Start::Json => json::read(reader),
        Start::Bitmap => pbm::read(reader),
        Start::Coordinates => life106::read(reader),
        Start::Board(_) if has_blocks => life105::read(reader, preamble.block_corner.unwrap_or_default()),
        Start::Board(Layout::Picture) => plaintext::read(reader),
        Start::Board(Layout::Table) => table::read(reader, &heading),
    }
}
