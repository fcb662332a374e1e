//! PNG and GIF.

use std::io::{self, Write};
use std::time::Duration;

use super::image::Image;
use crate::error::{Error, Result};

impl Image {
    /// Writes a PNG file. Needs the `image` feature.
    pub fn write_png(&self, output: impl Write) -> Result<()> {
        let mut encoder = png::Encoder::new(output, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&self.inks).and_then(|()| writer.finish()));
        written.map_err(|error| match error {
            png::EncodingError::IoError(error) => error.into(),
            error => io::Error::other(error).into(),
        })
    }
}

/// Streams pictures into a GIF that loops for ever. Needs the `image` feature.
pub struct GifWriter<W: Write> {
    encoder: gif::Encoder<W>,
    size: (u32, u32),
    palette: [[u8; 3]; 256],
    /// In hundredths of a second.
    delay: u16,
}

fn gif_error(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        error => io::Error::other(error).into(),
    }
}

impl<W: Write> GifWriter<W> {
    /// Starts with the first frame. Each is shown for `delay`, which viewers want to be at least 20 ms.
    pub fn new(output: W, first: &Image, delay: Duration) -> Result<Self> {
        let mut encoder =
            gif::Encoder::new(output, first.width as u16, first.height as u16, first.palette.as_flattened())
                .map_err(gif_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
        let delay = (delay.as_secs_f64() * 100.0).round().max(2.0) as u16;
        let mut writer = Self { encoder, size: first.size(), palette: first.palette, delay };
        writer.add(first).map(|()| writer)
    }

    /// Adds a frame, of the same size and theme as the first.
    pub fn add(&mut self, image: &Image) -> Result<()> {
        if image.size() != self.size || image.palette != self.palette {
            return Err(Error::invalid("a frame differs from the first in size or theme"));
        }
        let (width, height) = (image.width as u16, image.height as u16);
        let frame = gif::Frame {
            width,
            height,
            delay: self.delay,
            buffer: image.inks.as_slice().into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(gif_error)
    }

    /// Ends the file, and returns the output.
    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(gif_error)
    }
}

impl<W: Write> std::fmt::Debug for GifWriter<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GifWriter").field("size", &self.size).finish_non_exhaustive()
    }
}
