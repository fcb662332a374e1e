//! Gzip in both directions, with a guard against archives made to exhaust the reader.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use crate::error::Error;

/// Past `UNCHECKED` bytes, data may be at most `MAX_RATIO` times its compressed size.
const UNCHECKED: u64 = 32 << 20;
const MAX_RATIO: u64 = 400;
const MAX_BYTES: u64 = 64 << 30;

/// The most that this many compressed bytes may unpack to.
pub(super) fn most_unpacked(packed_bytes: u64) -> u64 {
    UNCHECKED.max(MAX_RATIO * packed_bytes).min(MAX_BYTES)
}

/// Counts the bytes that pass.
pub(super) struct CountedObject<T> {
    pub inner: T,
    pub bytes: u64,
}

impl<R: Read> Read for CountedObject<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

impl<W: Write> Write for CountedObject<W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.inner.write(buffer).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// Unpacks every member in turn. Like `gzip`, it passes over the zeros that tapes and archives pad with.
struct Members<R> {
    /// `None` after the last.
    member: Option<GzDecoder<BufReader<CountedObject<R>>>>,
    packed_bytes: u64,
}

/// Returns whether anything follows the zeros.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = input.fill_buf()?;
        let zeros = ahead.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!ahead.is_empty());
        }
        input.consume(zeros);
    }
}

impl<R: Read> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let read = member.read(buffer)?;
            self.packed_bytes = member.get_ref().get_ref().bytes;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let finished = self.member.take();
            if has_more {
                self.member = finished.map(|member| GzDecoder::new(member.into_inner()));
            }
        }
        Ok(0)
    }
}

pub(super) struct Decoder<R>(CountedObject<Members<R>>);

impl<R: Read> Decoder<R> {
    pub fn new(compressed: R) -> Self {
        let first = GzDecoder::new(BufReader::new(CountedObject { inner: compressed, bytes: 0 }));
        Self(CountedObject { inner: Members { member: Some(first), packed_bytes: 0 }, bytes: 0 })
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other(Error::syntax("the gzip data ends early")),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(Error::syntax(format!("the gzip data is damaged: {error}")))
            }
            _ => error,
        })?;
        if self.0.bytes > most_unpacked(self.0.inner.packed_bytes) {
            let cause = format!(
                "the gzip data has an expansion ratio over {MAX_RATIO}, or passes 64 GiB; if it is sound, unpack it first"
            );
            return Err(io::Error::other(Error::too_large(cause)));
        }
        Ok(read)
    }
}

/// Compresses, but never so well that [`Decoder`] would refuse the result.
pub(super) struct Encoder<W: Write>(CountedObject<GzEncoder<CountedObject<W>>>);

impl<W: Write> Encoder<W> {
    pub fn new(output: W) -> Self {
        Self(CountedObject {
            inner: GzEncoder::new(CountedObject { inner: output, bytes: 0 }, Compression::new(4)),
            bytes: 0,
        })
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.inner.finish().map(drop)
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        if self.0.bytes < (UNCHECKED / 2).max(MAX_RATIO / 2 * self.0.inner.get_ref().bytes) {
            return self.0.write(buffer);
        }
        // A flush adds at least five bytes.
        let written = self.0.write(&buffer[..buffer.len().min(1024)])?;
        self.0.flush().map(|()| written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
