//! The one layer between bytes and the parsers.
//!
//! It unpacks gzip, decodes UTF-16, drops a byte-order mark, turns every line end into LF and every
//! no-break space into a space, and knows where a forum post's code ends. It holds one buffer,
//! however long the lines are.

use std::io::{self, Cursor, Read};

use super::markup::is_end;
use super::{gzip, magic};
use crate::error::{Error, Result};
use crate::limits::JobLimits;
use crate::platform::encoding::as_utf8;

/// The longest line that is parsed whole. Bodies and comments may be of any length.
pub(crate) const LINE: usize = 32 << 10;
const READ: usize = 128 << 10;

/// A line and a column, from 1.
pub(crate) type Place = (u64, u64);

type Input<'a> = Box<dyn Read + 'a>;

/// The first few bytes, and the input with them put back.
pub(crate) fn sniff(mut input: Input<'_>) -> Result<(Vec<u8>, Input<'_>)> {
    let mut start = Vec::new();
    input.by_ref().take(magic::LENGTH).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// Bytes that are not UTF-8 become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) struct Text<'a> {
    input: Input<'a>,
    limits: &'a JobLimits,
    buffer: Vec<u8>,
    at: usize,
    ended: bool,
    compressed: bool,
    /// Whether the bytes are an image's, which pass unchanged.
    binary: bool,
    /// The last byte read, as it was.
    previous: u8,
    /// The place of the buffer's first byte, and whether only blanks precede it on its line.
    origin: (u64, u64, bool),
}

impl<'a> Text<'a> {
    pub fn new(input: Input<'a>, limits: &'a JobLimits) -> Result<Self> {
        let (mut start, mut input) = sniff(input)?;
        let compressed = start.starts_with(&[0x1f, 0x8b]);
        if compressed {
            (start, input) = sniff(Box::new(gzip::Decoder::new(input)))?;
        }
        magic::check(&start)?;
        let binary = magic::is_bitmap(&start, "P4");
        let input = Box::new(as_utf8(input)?);
        Ok(Self {
            input,
            limits,
            buffer: Vec::new(),
            at: 0,
            ended: false,
            compressed,
            binary,
            previous: 0,
            origin: (1, 1, true),
        })
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.limits.check()?;
        let (line, column) = self.place();
        self.origin = (line, column, self.at_line_start());
        self.buffer.drain(..std::mem::take(&mut self.at));
        while !self.ended && self.buffer.len() < LINE {
            let start = self.buffer.len();
            self.ended = self.input.by_ref().take(READ as u64).read_to_end(&mut self.buffer)? < READ;
            if self.buffer.last() == Some(&0xc2) {
                self.input.by_ref().take(1).read_to_end(&mut self.buffer)?;
            }
            if !self.binary {
                self.normalise(start);
            }
        }
        Ok(())
    }

    fn normalise(&mut self, start: usize) {
        let fresh = &self.buffer[start..];
        if self.previous != b'\r' && memchr::memchr2(b'\r', 0xa0, fresh).is_none() {
            self.previous = fresh.last().copied().unwrap_or(self.previous);
            return;
        }
        let mut end = start;
        for at in start..self.buffer.len() {
            let byte = self.buffer[at];
            let (step_back, plain) = match (std::mem::replace(&mut self.previous, byte), byte) {
                (b'\r', b'\n') => continue,
                (_, b'\r') => (0, b'\n'),
                (0xc2, 0xa0) if end > start => (1, b' '),
                _ => (0, byte),
            };
            end += 1 - step_back;
            self.buffer[end - 1] = plain;
        }
        self.buffer.truncate(end);
    }

    /// The text ahead: at least [`LINE`] bytes of it, unless it ends sooner.
    #[inline]
    pub fn ahead(&mut self) -> Result<&[u8]> {
        if self.buffer.len() - self.at < LINE && !self.ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// The rest of this line, up to [`LINE`] bytes of it.
    #[inline]
    pub fn line(&mut self) -> Result<&[u8]> {
        let ahead = self.ahead()?;
        let ahead = &ahead[..ahead.len().min(LINE)];
        Ok(&ahead[..memchr::memchr(b'\n', ahead).unwrap_or(ahead.len())])
    }

    /// Consumes the rest of this line and its end, and returns up to `most` bytes of it.
    pub fn take_line(&mut self, most: usize) -> Result<Vec<u8>> {
        let mut whole = Vec::new();
        while let line @ [_, ..] = self.line()?
            && whole.len() < most
        {
            let length = line.len();
            whole.extend_from_slice(line);
            self.consume(length);
        }
        self.skip_line().map(|()| whole)
    }

    /// Consumes bytes while they pass the test, and counts them.
    #[inline]
    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> Result<usize> {
        let mut total = 0;
        loop {
            let ahead = self.ahead()?;
            let count = ahead.iter().position(|&byte| !test(byte));
            let skipped = count.unwrap_or(ahead.len());
            self.consume(skipped);
            total += skipped;
            if count.is_some() || skipped == 0 {
                return Ok(total);
            }
        }
    }

    pub fn skip_blanks(&mut self) -> Result<usize> {
        self.skip_while(|byte| byte != b'\n' && byte.is_ascii_whitespace())
    }

    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(|byte| byte != b'\n')?;
        self.at = self.buffer.len().min(self.at + 1);
        Ok(())
    }

    /// Moves to the next thing that is not white space, and returns its first byte, unless the
    /// pattern ends there.
    #[inline]
    pub fn next_item(&mut self) -> Result<Option<u8>> {
        self.skip_while(|byte| byte.is_ascii_whitespace())?;
        Ok(if self.at_end()? { None } else { Some(self.buffer[self.at]) })
    }

    /// Whether the text, or the code block that holds the pattern, ends here.
    #[inline]
    pub fn at_end(&mut self) -> Result<bool> {
        Ok(is_end(self.ahead()?))
    }

    /// Fails unless the line has nothing more on it.
    #[inline]
    pub fn expect_line_end(&mut self, cause: &str) -> Result<()> {
        if self.ahead()?.first() != Some(&b'\n') {
            self.skip_blanks()?;
            if !self.at_end()? && self.buffer[self.at] != b'\n' {
                return Err(Error::syntax(cause));
            }
        }
        Ok(())
    }

    pub fn at_line_start(&self) -> bool {
        let before = self.buffer[..self.at].iter().rev().find(|&&byte| byte == b'\n' || !byte.is_ascii_whitespace());
        before.map_or(self.origin.2, |&byte| byte == b'\n')
    }

    pub fn place(&self) -> Place {
        self.place_after(&self.buffer[..self.at])
    }

    /// The place just after the last thing read that is not white space.
    pub fn last_place(&self) -> Place {
        self.place_after(self.buffer[..self.at].trim_ascii_end())
    }

    fn place_after(&self, before: &[u8]) -> Place {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        match memchr::memrchr(b'\n', before) {
            Some(last) => {
                (self.origin.0 + memchr::memchr_iter(b'\n', before).count() as u64, 1 + characters(&before[last + 1..]))
            }
            None => (self.origin.0, self.origin.1 + characters(before)),
        }
    }

    /// An error for the character ahead.
    pub fn unexpected(&self, within: &str) -> Error {
        let ahead = &self.buffer[self.at..self.buffer.len().min(self.at + 4)];
        let valid = ahead.utf8_chunks().next().map(|chunk| chunk.valid()).filter(|valid| !valid.is_empty());
        let character = valid.map_or_else(|| decode(ahead), str::to_owned).chars().next().unwrap_or(' ');
        Error::syntax(format!("unexpected character `{}` in {within}", character.escape_debug()))
    }

    /// Reads compressed input to its end, where the checksum is.
    pub fn finish(&mut self) -> Result<()> {
        if self.compressed {
            io::copy(&mut self.input, &mut io::sink())?;
        }
        Ok(())
    }
}

/// For the crates that read general formats. Our own errors pass through them.
impl Read for Text<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.ahead().map_err(io::Error::other)?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
