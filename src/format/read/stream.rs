//! Reads one pattern after another from the output of a search program, each as soon as it is whole.
//!
//! A pattern is RLE, with or without its header, or an apgcode at the start of a line. Whatever else such a program prints
//! is passed over.

use std::io::{BufRead, Read};
use std::path::Path;

use super::header::{Header, is_header};
use super::input::Input;
use super::lines::is_bare_rle;
use crate::error::{Error, Result};
use crate::format::apgcode;
use crate::tree::Snapshot;

/// Such programs find small things, and a stream may never end.
const MOST_BYTES: usize = 1 << 20;

pub(crate) struct PatternStream<R> {
    source: R,
    input: Input,
    /// The present line, how much of it has been used, and its number.
    line: Vec<u8>,
    used: usize,
    number: u64,
}

impl<R: BufRead> PatternStream<R> {
    pub fn new(source: R, input: Input) -> Self {
        Self { source, input, line: Vec::new(), used: 0, number: 0 }
    }

    fn too_long(&self) -> Error {
        Error::too_large("a line or a pattern in a stream may take at most 1 MiB").at(self.number, 1)
    }

    /// The rest of the line, up to and with any carriage return. It is empty only at the end.
    fn ahead(&mut self) -> Result<&[u8]> {
        if self.used == self.line.len() {
            self.line.clear();
            (self.used, self.number) = (0, self.number + 1);
            if self.source.by_ref().take(MOST_BYTES as u64).read_until(b'\n', &mut self.line)? == MOST_BYTES {
                return Err(self.too_long());
            }
        }
        Ok(self.line[self.used..].split_inclusive(|&byte| byte == b'\r').next().unwrap_or_default())
    }

    /// The text from here to the `!`, or else up to the next header.
    fn rle(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let line = self.ahead()?;
            if line.is_empty() || (!text.is_empty() && is_header(line.trim_ascii())) {
                return Ok(text);
            }
            let end = line.iter().position(|&byte| byte == b'!').filter(|_| !line.trim_ascii().starts_with(b"#"));
            let taken = end.map_or(line.len(), |end| end + 1);
            text.extend(&line[..taken]);
            self.used += taken;
            if text.len() > MOST_BYTES {
                return Err(self.too_long());
            }
            if end.is_some() {
                return Ok(text);
            }
        }
    }

    /// The next pattern's text, and the line that it starts on.
    fn next_text(&mut self) -> Result<Option<(Vec<u8>, u64)>> {
        loop {
            let whole = self.ahead()?;
            let (length, line) = (whole.len(), whole.trim_ascii());
            if length == 0 {
                return Ok(None);
            }
            // Prose may start with `x =`, but does not go on as a header does.
            if is_bare_rle(line) || (is_header(line) && Header::parse(line, true).is_ok()) {
                let number = self.number;
                return Ok(Some((self.rle()?, number)));
            }
            let code = apgcode::prefix(line).is_ok().then(|| apgcode::leading_code(line).to_vec());
            self.used += length;
            if let Some(code) = code {
                return Ok(Some((code, self.number)));
            }
        }
    }

    /// `None` at the end.
    pub fn next_pattern(&mut self) -> Result<Option<Snapshot>> {
        let Some((text, line)) = self.next_text()? else { return Ok(None) };
        self.input.read_from(&mut &text[..], Path::new(""), None).map(Some).map_err(|error| error.starting_on(line))
    }
}
