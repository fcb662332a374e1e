//! Gzip in both directions, with a guard against archives made to exhaust the reader.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::error::Error;

/// Past `UNCHECKED` bytes, data may be at most `MAX_RATIO` times its compressed size.
const UNCHECKED: u64 = 32 << 20;
const MAX_RATIO: u64 = 400;
const MAX_BYTES: u64 = 64 << 30;

/// The most that this many compressed bytes may unpack to.
pub(crate) fn most_unpacked(packed_bytes: u64) -> u64 {
    UNCHECKED.max(MAX_RATIO * packed_bytes).min(MAX_BYTES)
}

/// Counts the bytes that pass.
pub(crate) struct Counted<T> {
    pub inner: T,
    pub bytes: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.inner.write(buffer).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(crate) struct Decoder<R>(Counted<MultiGzDecoder<Counted<R>>>);

impl<R: Read> Decoder<R> {
    pub fn new(compressed: R) -> Self {
        Self(Counted { inner: MultiGzDecoder::new(Counted { inner: compressed, bytes: 0 }), bytes: 0 })
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::other(Error::syntax("the gzip data ends early, or has padding after it"))
            }
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(Error::syntax(format!("the gzip data is damaged, or has padding after it: {error}")))
            }
            _ => error,
        })?;
        if self.0.bytes > most_unpacked(self.0.inner.get_ref().bytes) {
            let cause = format!(
                "the gzip data has an expansion ratio over {MAX_RATIO}, or passes 64 GiB; if it is sound, unpack it first"
            );
            return Err(io::Error::other(Error::too_large(cause)));
        }
        Ok(read)
    }
}

/// Compresses, but never so well that [`Decoder`] would refuse the result.
pub(crate) struct Encoder<W: Write>(Counted<GzEncoder<Counted<W>>>);

impl<W: Write> Encoder<W> {
    pub fn new(output: W) -> Self {
        Self(Counted { inner: GzEncoder::new(Counted { inner: output, bytes: 0 }, Compression::new(4)), bytes: 0 })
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
