//! Tells the format from the content, passing over titles, forum tags and Markdown fences.

use super::reader::{Cells, Reader};
use super::text::{after, is_fence};
use super::{apgcode, life105, life106, macrocell, mcell, plaintext, rle};
use crate::error::{Error, Result};

/// Whether a line could be the start of RLE without a header.
fn is_bare_rle(line: &[u8], after_comments: bool) -> bool {
    let body = line.split_inclusive(|&byte| byte == b'!').next().unwrap_or(line);
    let plain = |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$' | b'!' | b' ' | b'\t');
    let lettered = |byte: &u8| matches!(byte, b'.' | b'A'..=b'X' | b'p'..=b'z');
    let has = |test: fn(&u8) -> bool| body.iter().any(test);
    let marked = has(|byte| matches!(byte, b'$' | b'!'));
    if body.iter().all(plain) {
        return marked || has(u8::is_ascii_digit);
    }
    (has(|&byte| byte == b'$') || (after_comments && marked)) && body.iter().all(|byte| plain(byte) || lettered(byte))
}

/// Whether an RLE header comes before any pattern could have ended, which makes this line a title.
fn header_follows(ahead: &[u8]) -> bool {
    let lines = ahead.split(|&byte| byte == b'\n').take(16).map(<[u8]>::trim_ascii);
    lines.take_while(|line| line.starts_with(b"#") || !line.contains(&b'!')).any(rle::is_header)
}

/// The length of a forum's opening tag at the start of `line`.
fn opening_tag(line: &[u8]) -> Option<usize> {
    let rest = after(line, "[code").filter(|rest| matches!(rest.first(), Some(b']' | b'=' | b' ')))?;
    Some(line.len() - rest.len() + rest.iter().position(|&byte| byte == b']')? + 1)
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let start = reader.text.ahead()?;
    if start.is_empty() {
        return Err(Error::syntax("the file is empty"));
    }
    if start.iter().take(512).any(|&byte| byte == 0) {
        return Err(Error::syntax("format not recognised: this is binary data"));
    }
    let mut preamble = rle::Preamble::default();
    // After prose, only a format that announces itself is believed.
    let mut prose = None;
    loop {
        let text = &mut reader.text;
        text.skip_while(|byte| byte == b'\n')?;
        let indent = text.skip_blanks()?;
        if text.ahead()?.is_empty() {
            return Err(match prose {
                Some((line, column)) => Error::syntax(
                    "format not recognised: expected RLE, macrocell, Life 1.05 or 1.06, plaintext, MCell or an apgcode",
                )
                .at(line, column),
                None => Error::syntax("no pattern found"),
            });
        }
        let title = prose.is_some() || header_follows(text.ahead()?);
        let line = text.line()?.trim_ascii_end();
        let starts = |prefix: &str| after(line, prefix).is_some();
        let version = after(line, "#Life").map(<[u8]>::trim_ascii_start).unwrap_or_default();
        if line.is_empty() {
            text.skip_line()?;
        } else if line[0] != b'#'
            && let Some(end) = (0..line.len()).find_map(|at| Some(at + opening_tag(&line[at..])?))
        {
            text.consume(end);
            prose = None;
        } else if is_fence(line) {
            // A fence either names a language or has the pattern on the same line.
            if rle::is_header(&line[3..]) {
                text.consume(3)
            } else {
                text.skip_line()?
            }
            prose = None;
        } else if starts("[M2]") {
            return macrocell::read(reader);
        } else if version.starts_with(b"1.05") {
            text.skip_line()?;
            return life105::read(reader, Default::default());
        } else if version.starts_with(b"1.06") {
            return life106::read(reader);
        } else if starts("#MCell") {
            return mcell::read(reader);
        } else if starts("#") {
            preamble.read_line(reader)?;
        } else if rle::is_header(line) {
            return rle::read(reader, preamble);
        } else if starts("<!doctype") || starts("<html") || starts("<?xml") {
            return Err(Error::syntax("this is an HTML page, not a pattern"));
        } else if starts("!Name") || (!title && starts("!")) {
            return plaintext::read(reader, None);
        } else if !title && apgcode::is_code(line) {
            return apgcode::read(reader);
        } else if !title && line.iter().all(|byte| b".O*".contains(byte)) {
            return match preamble.old_position.take() {
                Some(corner) => life105::read(reader, corner),
                None => plaintext::read(reader, Some(indent)),
            };
        } else if !title && is_bare_rle(line, !reader.metadata.comments.is_empty() || preamble.names_rule()) {
            return rle::read(reader, preamble);
        } else {
            prose = prose.or_else(|| Some(reader.text.place()));
            reader.text.skip_line()?;
        }
    }
}
